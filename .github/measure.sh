#!/usr/bin/env bash
# The Action's second step. Its inputs come as INPUT_* variables, and are never read as code.
set -euo pipefail

mode=${INPUT_MODE:-lint}
out=${INPUT_OUT:-webmcp-gauge-out}
export WEBMCP_GAUGE_LAUNCH_TIMEOUT_MS=${WEBMCP_GAUGE_LAUNCH_TIMEOUT_MS:-90000}
export WEBMCP_GAUGE_CHROME=${WEBMCP_GAUGE_CHROME:-${CHROME_PATH:-}}
started=$(mktemp)
trap 'rm -f "$started"' EXIT

# Adds --NAME=VALUE to `options` for each of these inputs that is set.
pass_on() {
  local name variable
  for name in "$@"; do
    variable=INPUT_$(tr 'a-z-' 'A-Z_' <<<"$name")
    if [[ -n ${!variable:-} ]]; then options+=("--$name=${!variable}"); fi
  done
}

# A file that an earlier step left in the folder is not this step's result.
is_fresh() { [[ -f $out/$1 && ! $started -nt $out/$1 ]]; }

offer() { if is_fresh "$2"; then echo "$1=$out/$2" >>"$GITHUB_OUTPUT"; fi; }

summarise() { if is_fresh "$1"; then cat "$out/$1" >>"$GITHUB_STEP_SUMMARY"; fi; }

finish() {
  local code=$1 status=$2
  case $status in
    findings) echo "::error title=Lint findings::The page's tools have findings at or above the level that fails this step." ;;
    breach) echo "::error title=The page is at fault::Every trial was measured, and a threshold was crossed. The job summary says where." ;;
    regression) echo "::error title=Regression::Every trial was measured, and the page did worse than its baseline. The job summary says where." ;;
    not-measured)
      echo "::error title=Could not measure::This is no verdict on the page. The log says what stopped the measurement."
      printf '\n**webmcp-gauge could not measure.** This is no verdict on the page; the log says why.\n' >>"$GITHUB_STEP_SUMMARY"
      ;;
  esac
  printf 'status=%s\nexit-code=%s\n' "$status" "$code" >>"$GITHUB_OUTPUT"
  exit "$code"
}

if [[ $out == *$'\n'* || ! $mode =~ ^(lint|smoke|run)$ ]]; then
  echo "error: the input mode is lint, smoke or run, and the input out is one line" >&2
  finish 2 not-measured
fi

options=("--out=$out")
pass_on url serve manifest suite
if [[ $mode == lint ]]; then
  options+=(--format=github)
  pass_on fail-on
  fault=findings
else
  pass_on sessions repeats shard execute allow-host reset badge-label
  fault=breach
fi
if [[ $mode == run ]]; then
  pass_on judge base-url judge-shape fail-under max-false-positive-rate
fi

code=0
webmcp-gauge "$mode" "${options[@]}" || code=$?

if [[ $mode == lint ]]; then
  offer report lint.json
  offer sarif lint.sarif
  if is_fresh lint.txt; then
    # Indented, as text from the page could close a fence.
    { printf '# webmcp-gauge lint\n\n'; sed 's/^/    /' "$out/lint.txt"; } >>"$GITHUB_STEP_SUMMARY"
  fi
else
  offer report report.json
  offer badge badge.json
  if [[ -n ${INPUT_BASELINE:-} ]] && ((code < 2)); then
    options=("--out=$out")
    pass_on tolerance
    compared=0
    webmcp-gauge compare "${options[@]}" -- "$INPUT_BASELINE" "$out" || compared=$?
    offer comparison compare.md
    summarise compare.md
    if ((compared > 0)); then code=$compared fault=regression; fi
  fi
  summarise report.md
fi

case $code in
  0) finish 0 pass ;;
  1) finish 1 "$fault" ;;
  *) finish 2 not-measured ;;
esac
