#!/usr/bin/env bash
# The Action's measuring step. Its inputs come as INPUT_* variables, and are never read as code.
set -euo pipefail

mode=${INPUT_MODE:-lint}
out=${INPUT_OUT:-webmcp-gauge-out}
export WEBMCP_GAUGE_LAUNCH_TIMEOUT_MS=${WEBMCP_GAUGE_LAUNCH_TIMEOUT_MS:-90000}
export WEBMCP_GAUGE_CHROME=${WEBMCP_GAUGE_CHROME:-${CHROME_PATH:-}}
# Git Bash on Windows would take a page such as /cart for a path, and rewrite it.
export MSYS2_ARG_CONV_EXCL='*'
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
    breach) echo "::error title=The page is at fault::The page was measured, and a tool failed or a threshold was crossed. The job summary says where." ;;
    regression) echo "::error title=Regression::Every trial was measured, and the page did worse than its baseline. The job summary says where." ;;
    not-measured)
      echo "::error title=Could not measure::This is no verdict on the page. The log says what stopped the measurement."
      printf '\n**webmcp-gauge could not measure.** This is no verdict on the page; the log says why.\n' >>"$GITHUB_STEP_SUMMARY"
      ;;
  esac
  # Each step has a summary of its own, so the step that comments needs a copy.
  cp "$GITHUB_STEP_SUMMARY" "$RUNNER_TEMP/webmcp-gauge-summary.md"
  printf 'status=%s\nexit-code=%s\n' "$status" "$code" >>"$GITHUB_OUTPUT"
  exit "$code"
}

if [[ $out == *$'\n'* || ! $mode =~ ^(check|lint|smoke|run)$ ]]; then
  echo "error: the input mode is check, lint, smoke or run, and the input out is one line" >&2
  finish 2 not-measured
fi

baseline=${INPUT_BASELINE:-}
fault=breach
options=("--out=$out")
pass_on url serve start
if [[ ${INPUT_REUSE_SERVER:-} == true ]]; then options+=(--reuse-server); fi
case $mode in
  check)
    if [[ ${INPUT_CRAWL:-} == true ]]; then options+=(--crawl); fi
    pass_on max-pages fail-on execute allow-host reads ignore-request reset
    if [[ -n $baseline && -e $baseline ]]; then
      options+=("--baseline=$baseline")
      fault=regression
    fi
    ;;
  lint)
    options+=(--format=github)
    pass_on manifest suite fail-on
    fault=findings
    ;;
  *) pass_on manifest suite sessions repeats shard execute allow-host reads ignore-request reset badge-label ;;
esac
if [[ $mode == run ]]; then
  pass_on judge base-url judge-shape fail-under max-false-positive-rate
  if [[ -n $baseline && -e $baseline ]]; then
    # It refuses the replies of another judge or of an older release, which is no reason not to measure.
    if webmcp-gauge run "${options[@]}" "--reuse=$baseline" --dry-run >/dev/null; then
      options+=("--reuse=$baseline")
    else
      echo "::warning title=No replies reused::The judge is asked anew. The log says why."
    fi
  fi
fi

code=0
webmcp-gauge "$mode" "${options[@]}" || code=$?

offer sarif lint.sarif
if [[ $mode == lint ]]; then
  offer report lint.json
  if is_fresh lint.txt; then
    # Indented, as text from the page could close a fence.
    { printf '# webmcp-gauge lint\n\n'; sed 's/^/    /' "$out/lint.txt"; } >>"$GITHUB_STEP_SUMMARY"
  fi
else
  offer report report.json
  offer badge badge.json
  # A run that stopped at its breach can be no baseline.
  if is_fresh report.json && grep -q '^    "partial": true' "$out/report.json"; then echo partial=true >>"$GITHUB_OUTPUT"; fi
  if [[ -n $baseline && ! -e $baseline ]]; then
    echo "There is no baseline in $baseline." >&2
    printf '**There is no baseline to compare with.** The log says why.\n\n' >>"$GITHUB_STEP_SUMMARY"
    if ((code == 0)); then code=2; fi
  elif [[ -n $baseline && $mode != check ]] && ((code < 2)); then
    options=("--out=$out")
    pass_on tolerance
    compared=0
    webmcp-gauge compare "${options[@]}" -- "$baseline" "$out" || compared=$?
    offer comparison compare.md
    summarise compare.md
    # A breach stands, though the runs cannot be compared.
    if ((compared == 1 || compared > 1 && code == 0)); then code=$compared fault=regression; fi
  fi
  summarise report.md
fi

case $code in
  0) finish 0 pass ;;
  1) finish 1 "$fault" ;;
  *) finish 2 not-measured ;;
esac
