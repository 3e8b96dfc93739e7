#!/usr/bin/env bash
# The Action's first step: builds the binary, unless the job has one already.
set -euo pipefail

if command -v webmcp-gauge >/dev/null; then
  exit 0
fi
if ! cargo install --locked --path "$GITHUB_ACTION_PATH/crates/gauge-cli" --root "$RUNNER_TEMP/webmcp-gauge"; then
  echo "::error title=Could not measure::webmcp-gauge did not build. It needs Rust 1.95 or later. This is no verdict on the page."
  exit 2
fi
echo "$RUNNER_TEMP/webmcp-gauge/bin" >>"$GITHUB_PATH"
