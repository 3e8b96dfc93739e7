"use strict";

// The binary's process for one test's page, and the way to that page.

const { spawn } = require("node:child_process");
const { readFile } = require("node:fs/promises");
const { join } = require("node:path");
const { createInterface } = require("node:readline");
const { binaryPath } = require("./binary.js");

/** @typedef {import("@playwright/test").Browser} Browser */

const FEATURES = "--enable-features=";
const PORT = "--remote-debugging-port=";
/** Playwright's own list, which a second `--enable-features` replaces. */
const PLAYWRIGHTS_FEATURES = ["CDPScreenshotNewSurface", "SkipListAccountsWithoutGaiaCookies"];
const SWITCHES = `${FEATURES}WebMCP and ${PORT}0`;

/**
 * The user's switches, with WebMCP and a port for the binary.
 * @param {string[]} args
 * @returns {string[]}
 */
exports.withSwitches = function (args) {
  const own = args.filter((arg) => arg.startsWith(FEATURES)).flatMap((arg) => arg.slice(FEATURES.length).split(","));
  const features = new Set([...PLAYWRIGHTS_FEATURES, ...own, "WebMCP"]);
  const port = args.some((arg) => arg.startsWith(PORT)) ? [] : [`${PORT}0`];
  return [...args.filter((arg) => !arg.startsWith(FEATURES)), FEATURES + [...features].join(","), ...port];
};

/**
 * Playwright talks over a pipe, and does not tell the port that the browser has chosen.
 * @param {Browser} browser
 * @returns {Promise<string>}
 */
async function findAddress(browser) {
  const session = await browser.newBrowserCDPSession();
  const { commandLine } = await session.send("SystemInfo.getInfo");
  await session.detach();
  const port = commandLine.match(/ --remote-debugging-port=(\d+)/)?.[1];
  if (port === undefined) {
    throw new Error(
      `the browser was launched without ${SWITCHES}. \`test.use({ launchOptions })\` replaces the switches that the fixture adds: ` +
        "add those two to its `args`, or set `launchOptions` in playwright.config",
    );
  }
  if (port !== "0") return `http://127.0.0.1:${port}`;
  const profile = commandLine.match(/--user-data-dir="?(.+?)"?(?= "?--| about:blank|$)/)?.[1] ?? "";
  const chosen = await readFile(join(profile, "DevToolsActivePort"), "utf8").catch((cause) => {
    throw new Error("the browser's DevTools port cannot be found. The browser must run on this machine: remove `connectOptions`", { cause });
  });
  return `ws://127.0.0.1:${chosen.trim().split(/\r?\n/).join("")}`;
}

/** @type {WeakMap<Browser, Promise<string>>} */
const addresses = new WeakMap();

class Session {
  /** @type {{ resolve: (answer: any) => void, reject: (error: Error) => void }[]} */
  #waiting = [];
  #child;
  /** @type {Error | undefined} */
  #end;

  /** @param {string[]} words */
  constructor(words) {
    const env = { ...process.env, WEBMCP_GAUGE_LAUNCHER: String(process.pid) };
    this.#child = spawn(binaryPath(), ["playwright", ...words], { env });
    let said = "";
    this.#child.stderr.setEncoding("utf8").on("data", (text) => (said += text));
    createInterface({ input: this.#child.stdout }).on("line", (line) => {
      const { answer, error } = JSON.parse(line);
      const asker = this.#waiting.shift();
      if (error === undefined) asker?.resolve(answer);
      else asker?.reject(new Error(error));
    });
    this.#child.on("error", (error) => this.#fail(error));
    this.#child.on("close", () => this.#fail(new Error(said.trim() || "webmcp-gauge has ended")));
    // A write to a process that has ended is reported by "close".
    this.#child.stdin.on("error", () => {});
  }

  /** @param {Error} error */
  #fail(error) {
    this.#end ??= error;
    for (const { reject } of this.#waiting.splice(0)) reject(this.#end);
  }

  /**
   * @param {object} request
   * @returns {Promise<any>}
   */
  ask(request) {
    return new Promise((resolve, reject) => {
      if (this.#end) return reject(this.#end);
      this.#child.stdin.write(JSON.stringify(request) + "\n");
      this.#waiting.push({ resolve, reject });
    });
  }

  close() {
    // The binary owns no browser and no server here, so nothing is lost with it.
    this.#child.kill("SIGKILL");
  }
}

/**
 * Resolves once the binary has attached to the page.
 * @param {import("@playwright/test").Page} page
 * @param {string[]} options
 * @returns {Promise<Session>}
 */
exports.attach = async function (page, options) {
  const browser = page.context().browser();
  const name = browser?.browserType().name();
  if (!browser || name !== "chromium") {
    throw new Error(`${name ?? "this browser"} cannot be measured, as only Chromium reports WebMCP calls. Run this test in a Chromium project`);
  }
  if (!addresses.has(browser)) addresses.set(browser, findAddress(browser));
  const tab = await page.context().newCDPSession(page);
  const { targetInfo } = await tab.send("Target.getTargetInfo");
  await tab.detach();
  const session = new Session([String(await addresses.get(browser)), targetInfo.targetId, ...options]);
  try {
    await session.ask({ tools: {} });
  } catch (cause) {
    session.close();
    const why = cause instanceof Error ? cause.message : String(cause);
    const needs = `The fixture needs Chromium 151 or later, launched with ${SWITCHES}: run \`npx playwright@latest install chromium\`, or set \`launchOptions.executablePath\``;
    throw new Error(`${why}\n${needs}`, { cause });
  }
  return session;
};

exports.Session = Session;
