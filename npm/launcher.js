#!/usr/bin/env node
"use strict";

const { spawn } = require("node:child_process");
const { binaryPath } = require("./binary.js");

/**
 * Exits 2, since 1 would blame the page.
 * @param {unknown} error
 */
function fail(error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
}

process.on("uncaughtException", fail);
const isWindows = process.platform === "win32";
/** @type {NodeJS.Signals[]} */
const signals = isWindows ? ["SIGINT", "SIGBREAK", "SIGHUP"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
for (const signal of signals) {
  // On Windows the console tells the binary too, and `kill` would end it before it wrote its report.
  process.on(signal, () => isWindows || child.kill(signal));
}

const env = { ...process.env, WEBMCP_GAUGE_LAUNCHER: String(process.pid) };
const child = spawn(binaryPath(), process.argv.slice(2), { stdio: "inherit", env });
child.on("error", (error) => fail(`cannot start the binary: ${error.message}`));
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 2;
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
});
