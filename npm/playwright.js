"use strict";

// The `webmcp` fixture and its matchers. Every verdict is the binary's.

const { join } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const playwright = require("@playwright/test");
const { NotMeasuredError } = require("./api.js");
const { attach, withSwitches } = require("./session.js");

/**
 * @typedef {import("./types/playwright.js").WebMCP} WebMCP
 * @typedef {import("./types/playwright.js").Call} Call
 * @typedef {import("./types/index.js").CheckReport} CheckReport
 * @typedef {InstanceType<typeof import("./session.js").Session>} Session
 * @typedef {import("@playwright/test").ExpectMatcherState} Matcher
 */

const POLL_MS = 50;
const TOOL_WAIT_MS = 5000;
/** The default of `check --max-time`. */
const LONGEST_CHECK_MS = 300_000;

/** @type {WeakMap<object, Session | Error>} By page, and by `webmcp` fixture. */
const sessions = new WeakMap();
/** @type {WeakMap<object, string>} What `check` prints, by its report. */
const summaries = new WeakMap();

/**
 * @param {object} owner
 * @returns {Session}
 */
function sessionOf(owner) {
  const session = sessions.get(owner) ?? new TypeError("this takes the `webmcp` fixture, as in `expect(webmcp)`");
  if (session instanceof Error) throw session;
  return session;
}

/**
 * The names of the page's tools, once `isDone` accepts them or the time is up.
 * @param {Session} session
 * @param {(names: string[]) => boolean} isDone
 * @param {number} timeout 0 for none
 * @returns {Promise<string[]>}
 */
async function waitForTools(session, isDone, timeout) {
  const deadline = performance.now() + (timeout || Infinity);
  for (;;) {
    /** @type {{ name: string }[]} */
    const tools = await session.ask({ tools: {} });
    const names = tools.map((tool) => tool.name);
    if (isDone(names) || performance.now() >= deadline) return names;
    await sleep(POLL_MS);
  }
}

/** @param {string[]} names */
const offered = (names) => (names.length > 0 ? `The page offers: ${names.join(", ")}` : "The page offers no tools. `toPassLint()` says why");

/**
 * @param {Session} session
 * @param {import("@playwright/test").TestInfo} testInfo
 * @returns {WebMCP}
 */
function fixture(session, testInfo) {
  let checks = 0;
  return {
    tools: () => session.ask({ tools: {} }),
    async call(tool, input = {}) {
      const names = await waitForTools(session, (names) => names.includes(tool), TOOL_WAIT_MS);
      if (!names.includes(tool)) throw new Error(`\`${tool}\` cannot be called, as it was not on offer within ${TOOL_WAIT_MS} ms. ${offered(names)}`);
      const call = await session.ask({ call: { tool, arguments: input } });
      await testInfo.attach(`webmcp: ${tool}`, { body: JSON.stringify(call, null, 2), contentType: "application/json" });
      return call;
    },
    async check({ tools = [], skipTool = [], ...options } = {}) {
      const out = testInfo.outputPath(`webmcp-check-${++checks}`);
      const { timeout } = testInfo;
      const began = performance.now();
      // The check's own time is not taken from the test's.
      if (timeout) testInfo.setTimeout(timeout + LONGEST_CHECK_MS);
      const { report, summary } = await session
        .ask({ check: { ...options, out, tools: [tools].flat(), skipTool: [skipTool].flat() } })
        .finally(() => timeout && testInfo.setTimeout(timeout + Math.round(performance.now() - began)));
      await testInfo.attach("webmcp: check", { path: join(out, "report.html"), contentType: "text/html" });
      if (report.gate.code === 2) throw new NotMeasuredError(summary, report);
      summaries.set(report, summary);
      return report;
    },
  };
}

exports.test = /** @type {typeof import("./types/playwright.js").test} */ (playwright.test).extend({
  launchOptions: [
    async ({ launchOptions, browserName }, use) => {
      await use(browserName === "chromium" ? { ...launchOptions, args: withSwitches(launchOptions.args ?? []) } : launchOptions);
    },
    { scope: "worker" },
  ],
  // The binary attaches with the page, as a hook may load it before the test asks for `webmcp`.
  page: async ({ page }, use, testInfo) => {
    // A tool that hangs is reported with its evidence before the test's own time is up.
    const options = testInfo.timeout ? [`--tool-timeout=${(testInfo.timeout * 2) / 3000}`] : [];
    // Only a test that uses `webmcp` fails for lack of it.
    const session = await attach(page, options).catch((/** @type {Error} */ error) => error);
    sessions.set(page, session);
    await use(page);
    if (!(session instanceof Error)) session.close();
  },
  webmcp: async ({ page }, use, testInfo) => {
    const session = sessionOf(page);
    const webmcp = fixture(session, testInfo);
    sessions.set(webmcp, session);
    await use(webmcp);
  },
});

/**
 * What was not measured fails a matcher either way round.
 * @param {Matcher} matcher
 * @param {string} name
 * @param {boolean | undefined} holds
 * @param {string} text
 */
function result(matcher, name, holds, text) {
  const hint = matcher.utils.matcherHint(name, name === "toHaveWorked" ? "call" : "webmcp", "", { isNot: matcher.isNot });
  return { name, pass: holds ?? matcher.isNot, message: () => `${hint}\n\n${text}` };
}

exports.expect = playwright.expect.extend({
  /**
   * @param {WebMCP} webmcp
   * @param {string} tool
   * @param {{ timeout?: number }} [options]
   */
  async toHaveTool(webmcp, tool, options = {}) {
    const timeout = options.timeout ?? this.timeout;
    const names = await waitForTools(sessionOf(webmcp), (names) => names.includes(tool) !== this.isNot, timeout);
    const text = `\`${tool}\` is ${this.isNot ? "still" : "not"} on offer after ${timeout} ms. ${offered(names)}`;
    return result(this, "toHaveTool", names.includes(tool), text);
  },

  /** @param {Call | CheckReport} call */
  toHaveWorked(call) {
    if (summaries.has(call) && "gate" in call) return result(this, "toHaveWorked", call.gate.code === 0, String(summaries.get(call)));
    if (!(call instanceof Object && "summary" in call)) throw new TypeError("toHaveWorked() takes what `await webmcp.call()` or `await webmcp.check()` gives");
    return result(this, "toHaveWorked", call.status === "not_measured" ? undefined : call.status === "worked", call.summary);
  },

  /**
   * @param {WebMCP} webmcp
   * @param {{ failOn?: "error" | "warning" | "note" }} [options]
   */
  async toPassLint(webmcp, options = {}) {
    const { code, summary } = await sessionOf(webmcp).ask({ lint: options });
    return result(this, "toPassLint", code === 2 ? undefined : code === 0, summary);
  },
});
