import type {
  Expect,
  ExpectMatcherState,
  MatcherReturnType,
  PlaywrightTestArgs,
  PlaywrightTestOptions,
  PlaywrightWorkerArgs,
  PlaywrightWorkerOptions,
  TestType,
} from "@playwright/test";
import type { CheckReport } from "./index.js";

export type Level = "error" | "warning" | "note";

export interface Tool {
  name: string;
  description: string;
  inputSchema?: object;
  annotations?: Record<string, unknown>;
}

export interface Request {
  method: string;
  /** Without its query. */
  url: string;
  /** Missing if no response came. */
  status?: number;
  /** Why no response came. */
  error?: string;
  /** The body of a request that failed. */
  sent?: string;
  /** The body of its response. */
  received?: string;
}

/** One call, with its verdict and its evidence. */
export interface Call<Result = any> {
  tool: string;
  input: object;
  status: "worked" | "failed" | "not_measured";
  /** Such as `ok`, `exec_error` or `silent_fail`, or the cause of a call that was not measured. */
  outcome: string;
  reason: string;
  /** What the tool returned, with JSON in text and in MCP's `content` read. Null if it threw. */
  result: Result;
  /** The page's own message, if the tool threw or did not return. */
  error: string | null;
  requests: Request[];
  changes: { kind: string; detail: string }[];
  elapsedMs: number;
  /** All of that for a person, as `toHaveWorked` prints it. */
  summary: string;
}

export interface WebMCP {
  /** The tools that are on offer at this moment. */
  tools(): Promise<Tool[]>;
  /** Waits up to 5 s for the tool, and calls it once. It resolves for a failed call too. */
  call<Result = any>(tool: string, input?: object): Promise<Call<Result>>;
  /**
   * Calls the tools that are on offer now, and tries to prove that each does its job. A faulty page resolves.
   * @throws {NotMeasuredError}
   */
  check(options?: { tools?: string | string[]; skipTool?: string | string[]; failOn?: Level }): Promise<CheckReport>;
}

export const test: TestType<PlaywrightTestArgs & PlaywrightTestOptions & { webmcp: WebMCP }, PlaywrightWorkerArgs & PlaywrightWorkerOptions>;

export const expect: Expect<{
  /** Waits until the page offers this tool, or with `.not` until it does not. */
  toHaveTool(this: ExpectMatcherState, webmcp: WebMCP, tool: string, options?: { timeout?: number }): Promise<MatcherReturnType>;
  /** A call that was not measured fails this with and without `.not`. */
  toHaveWorked(this: ExpectMatcherState, call: Call | CheckReport): MatcherReturnType;
  /** Lints the tools that are on offer now, by the rules of `webmcp-gauge.toml`. */
  toPassLint(this: ExpectMatcherState, webmcp: WebMCP, options?: { failOn?: Level }): Promise<MatcherReturnType>;
}>;
