"use strict";

const { optionalDependencies, version } = require("./package.json");

const SCOPE = "@webmcp-gauge/";
const FROM_SOURCE = "build it from source with `cargo install`";

/**
 * The path of this platform's binary.
 * @returns {string}
 */
exports.binaryPath = function () {
  const platform = `${process.platform}-${process.arch}`;
  const name = SCOPE + platform;
  if (!(name in optionalDependencies)) {
    const known = Object.keys(optionalDependencies).join(", ").replaceAll(SCOPE, "");
    throw new Error(`webmcp-gauge has no binary for ${platform}, only for ${known}; ${FROM_SOURCE}`);
  }
  try {
    return require.resolve(`${name}/webmcp-gauge${process.platform === "win32" ? ".exe" : ""}`);
  } catch (cause) {
    const onLinux = process.platform === "linux" ? `. It needs glibc: on Alpine, ${FROM_SOURCE}` : "";
    throw new Error(
      `the optional package ${name}, which holds the binary, is not installed. That comes of --omit=optional, ` +
        `or of a node_modules from another system. Run \`npm install --include=optional\`, ` +
        `or \`npm install --no-save ${name}@${version}\`${onLinux}`,
      { cause },
    );
  }
};
