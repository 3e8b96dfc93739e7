import type { CheckOptions, LintOptions, RunOptions } from "./options.js";
import type { LintResult, Report } from "./results.js";

export type * from "./options.js";
export type * from "./results.js";

export type CheckReport = Report & Required<Pick<Report, "findings" | "site">>;

export interface ProcessOptions {
  /** The working folder, from which `webmcp-gauge.toml` is looked for. */
  cwd?: string | URL;
  /** Variables to add to this process's own. */
  env?: Record<string, string | undefined>;
  /** Interrupts it. */
  signal?: AbortSignal;
}

/** There is no verdict on the page: the exit code 2. */
export class NotMeasuredError extends Error {
  /** What was measured, if anything was. */
  report: CheckReport | LintResult | Report | undefined;
}

/**
 * Walks a site, lints its tools and calls them. A faulty page resolves, with `gate.status` "breach".
 * @throws {NotMeasuredError}
 */
export function check(options?: CheckOptions & ProcessOptions): Promise<CheckReport>;

/**
 * Lints a page's tools. A faulty page resolves, with its `findings`.
 * @throws {NotMeasuredError}
 */
export function lint(options?: LintOptions & ProcessOptions): Promise<LintResult>;

/**
 * Measures each tool's invocation rate with one judge. A rate under a gate resolves, with `gate.status` "breach".
 * @throws {NotMeasuredError}
 */
export function run(options?: RunOptions & ProcessOptions): Promise<Report>;
