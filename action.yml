name: webmcp-gauge
description: Check a site's WebMCP tools, lint or smoke-test them, or measure how often an agent invokes them correctly.
branding:
  icon: activity
  color: blue

inputs:
  mode:
    description: "`check`, `lint`, `smoke` or `run`."
    default: lint
  version:
    description: The release to download, such as 1.2.0, or `source` to compile. By default a binary on the PATH, or else this Action's own version.
  url:
    description: The page. With `serve`, a path and query inside that folder.
  serve:
    description: A folder to serve on loopback.
  start:
    description: A command that starts the server of `url`. It is ended afterwards.
  reuse-server:
    description: With `true`, a server that answers at `url` already is measured in the place of `start`'s.
  crawl:
    description: With `true`, a signed-in `check` follows links on a site that it may not write to.
  max-pages:
    description: The most pages that `check` visits.
  manifest:
    description: A manifest file, in place of a page.
  suite:
    description: The cases, for `smoke` and `run`.
  baseline:
    description: The folder of an earlier run, or for `check` a baseline's file. A regression against it fails the step, and `run` reuses its replies.
  baseline-artifact:
    description: An artifact's name. A pull request takes its baseline from the base branch's latest, and any other event keeps its run under that name.
  comment:
    description: With `true`, shows the summary in one comment on the pull request, which later runs update.
    default: "false"
  tolerance:
    description: With a baseline, pass only on proof that the rate fell by no more than this, such as 0.05.
  fail-on:
    description: The level of finding that fails `check` and `lint`. By default `error`.
  fail-under:
    description: The lowest rate that any tool may have, from 0 to 1.
  max-false-positive-rate:
    description: The highest share of the controls that may call a tool.
  sessions:
    description: Browser processes, one after another.
    default: "1"
  repeats:
    description: Trials of each case in a session.
    default: "1"
  shard:
    description: Run only part I/N of the plan.
  execute:
    description: "Which tools really run: `all`, `read-only` or `none`."
  allow-host:
    description: A host that is not the runner, to which a local page's tools may write. `CI=true` lets them write to the runner's own servers.
  reads:
    description: A path or an address whose POSTs only read, where `*` stands for any text.
  ignore-request:
    description: A path or an address whose requests decide nothing, where `*` stands for any text.
  reset:
    description: A command to run, or an address to POST to, before each trial.
  judge:
    description: The model that chooses, as PROVIDER/MODEL with that provider's key variable, or `embedded`. With `base-url`, its key is the variable WEBMCP_GAUGE_JUDGE_API_KEY.
  base-url:
    description: The judge's endpoint.
  judge-shape:
    description: "`openai`, `responses`, `anthropic` or `ollama`."
  badge-label:
    description: The badge's left side.
  out:
    description: The folder to write.
    default: webmcp-gauge-out

outputs:
  status:
    description: "`pass`, `findings`, `breach`, `regression` or `not-measured`."
    value: ${{ steps.gauge.outputs.status || steps.install.outputs.status }}
  exit-code:
    description: 0, 1 or 2.
    value: ${{ steps.gauge.outputs.exit-code || steps.install.outputs.exit-code }}
  report:
    description: The path of report.json, or of lint.json. Empty when none was written.
    value: ${{ steps.gauge.outputs.report }}
  badge:
    description: The path of badge.json. Empty in the mode `lint`.
    value: ${{ steps.gauge.outputs.badge }}
  sarif:
    description: The path of lint.sarif, in the modes `check` and `lint`.
    value: ${{ steps.gauge.outputs.sarif }}
  comparison:
    description: The path of compare.md, when `smoke` or `run` had a baseline.
    value: ${{ steps.gauge.outputs.comparison }}

runs:
  using: composite
  steps:
    - name: Install webmcp-gauge
      id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/install.sh"
      env:
        INPUT_VERSION: ${{ inputs.version }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - name: Find the baseline
      id: baseline
      if: inputs.baseline-artifact && github.event.pull_request
      shell: bash
      run: node "$GITHUB_ACTION_PATH/.github/pull-request.mjs" baseline
      env:
        GITHUB_TOKEN: ${{ github.token }}
        INPUT_BASELINE_ARTIFACT: ${{ inputs.baseline-artifact }}
    - name: Download the baseline
      if: steps.baseline.outputs.run-id
      uses: actions/download-artifact@v8
      with:
        name: ${{ inputs.baseline-artifact }}
        run-id: ${{ steps.baseline.outputs.run-id }}
        github-token: ${{ github.token }}
        path: ${{ runner.temp }}/${{ inputs.baseline-artifact }}
    - name: Measure
      id: gauge
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/measure.sh"
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_SERVE: ${{ inputs.serve }}
        INPUT_START: ${{ inputs.start }}
        INPUT_REUSE_SERVER: ${{ inputs.reuse-server }}
        INPUT_CRAWL: ${{ inputs.crawl }}
        INPUT_READS: ${{ inputs.reads }}
        INPUT_IGNORE_REQUEST: ${{ inputs.ignore-request }}
        INPUT_MAX_PAGES: ${{ inputs.max-pages }}
        INPUT_MANIFEST: ${{ inputs.manifest }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_BASELINE: ${{ inputs.baseline || steps.baseline.outcome == 'success' && format('{0}/{1}', runner.temp, inputs.baseline-artifact) || '' }}
        INPUT_TOLERANCE: ${{ inputs.tolerance }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_UNDER: ${{ inputs.fail-under }}
        INPUT_MAX_FALSE_POSITIVE_RATE: ${{ inputs.max-false-positive-rate }}
        INPUT_SESSIONS: ${{ inputs.sessions }}
        INPUT_REPEATS: ${{ inputs.repeats }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_EXECUTE: ${{ inputs.execute }}
        INPUT_ALLOW_HOST: ${{ inputs.allow-host }}
        INPUT_RESET: ${{ inputs.reset }}
        INPUT_JUDGE: ${{ inputs.judge }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_JUDGE_SHAPE: ${{ inputs.judge-shape }}
        INPUT_BADGE_LABEL: ${{ inputs.badge-label }}
        INPUT_OUT: ${{ inputs.out }}
    - name: Keep the run as the baseline
      if: ${{ !cancelled() && inputs.baseline-artifact && !github.event.pull_request && steps.gauge.outputs.report && !steps.gauge.outputs.partial && steps.gauge.outputs.exit-code != '2' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.baseline-artifact }}
        path: ${{ inputs.out }}/sweep.jsonl
        include-hidden-files: true
        overwrite: true
    - name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request && steps.gauge.outputs.status }}
      shell: bash
      run: node "$GITHUB_ACTION_PATH/.github/pull-request.mjs" comment
      env:
        GITHUB_TOKEN: ${{ github.token }}
        INPUT_OUT: ${{ inputs.out }}
        STATUS: ${{ steps.gauge.outputs.status }}
        SUMMARY: ${{ runner.temp }}/webmcp-gauge-summary.md
