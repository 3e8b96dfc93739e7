"use strict";

const { execFile } = require("node:child_process");
const { mkdtemp, rm, writeFile } = require("node:fs/promises");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { binaryPath } = require("./binary.js");

/** @typedef {import("./types/index.js").ProcessOptions} ProcessOptions */

class NotMeasuredError extends Error {
  /**
   * @param {string} message
   * @param {unknown} report
   */
  constructor(message, report) {
    super(message);
    this.name = "NotMeasuredError";
    this.report = report;
  }
}

/**
 * @param {[string, unknown]} option
 * @returns {string[]}
 */
function flags([name, value]) {
  const flag = "--" + name.replace(/[A-Z]/g, (letter) => "-" + letter.toLowerCase());
  const given = [value].flat().filter((one) => one !== undefined && one !== false);
  return given.map((one) => (one === true ? flag : `${flag}=${one}`));
}

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} command
 * @param {ProcessOptions} all
 * @returns {Promise<any>}
 */
function start(command, all = {}) {
  return new Promise((resolve, reject) => {
    if (typeof all === "string") throw new TypeError(`pass the page as ${command}({ url })`);
    const { cwd, env, signal, ...options } = all;
    const isPageList = (/** @type {[string, unknown]} */ [name, value]) => name === "url" && Array.isArray(value);
    const pages = Object.entries(options).filter(isPageList).flatMap(([, urls]) => ["--", urls].flat().map(String));
    const words = [command, "--json", ...Object.entries(options).filter((option) => !isPageList(option)).flatMap(flags), ...pages];
    const settings = { cwd, env: { ...process.env, ...env, WEBMCP_GAUGE_LAUNCHER: String(process.pid) }, signal, maxBuffer: Infinity };
    const child = execFile(binaryPath(), words, settings, (error, stdout, stderr) => {
      const code = error ? error.code : 0;
      const report = parsed(stdout);
      if (typeof code === "string") reject(error);
      else if ((code === 0 || code === 1) && report) resolve(report);
      else reject(new NotMeasuredError(report?.gate?.summary ?? report?.noAnswer ?? (stderr.trim() || error?.message), report));
    });
    child.stdin?.end();
  });
}

/**
 * The binary reads a storage state from a file, so one that is an object is written to a folder that only its owner can read.
 * @param {string} command
 * @param {ProcessOptions & { storageState?: string | object }} [options]
 */
async function startSignedIn(command, options) {
  if (typeof options?.storageState !== "object") return start(command, options);
  const folder = await mkdtemp(join(tmpdir(), "webmcp-gauge-"));
  try {
    const withFile = { ...options, storageState: join(folder, "storage-state.json") };
    await writeFile(withFile.storageState, JSON.stringify(options.storageState));
    return await start(command, withFile);
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** @type {typeof import("./types/index.js").check} */
exports.check = (options) => startSignedIn("check", options);
/** @type {typeof import("./types/index.js").lint} */
exports.lint = (options) => startSignedIn("lint", options);
/** @type {typeof import("./types/index.js").run} */
exports.run = (options) => startSignedIn("run", options);
exports.NotMeasuredError = NotMeasuredError;
