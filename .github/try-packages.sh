#!/usr/bin/env bash
# Installs this platform's npm packages from the folder $1 into the shop, and checks it sound, broken and missing.
set -euo pipefail

packages=$(cd "$1" && pwd)
platform=$(node -p 'process.platform + "-" + process.arch')
cd "$(dirname "$0")/../fixtures/shop"
npm ci --no-audit --no-fund
npm install --no-save --no-audit --no-fund --ignore-scripts "$packages"/webmcp-gauge-[0-9]*.tgz "$packages/webmcp-gauge-$platform"-*.tgz

exits() {
  local code=0
  npx webmcp-gauge check "${@:2}" --out "$(mktemp -d)" || code=$?
  [[ $code == "$1" ]] || { echo "error: it exited $code, not $1" >&2 && exit 1; }
}

shop=(http://127.0.0.1:5173/ --start "npm run dev -- --host 127.0.0.1 --port 5173 --strictPort")
exits 0 "${shop[@]}"
# This also shows that the first server was ended, since one that still answered would be used.
SHOP_FAULTS=cart-500 exits 1 "${shop[@]}"
exits 2 "${shop[0]}"
