# A sweep in four shards, joined and gated by a last job. Copy it into .github/workflows/, and
# write the repository that you take webmcp-gauge from in the place of OWNER/webmcp-gauge.
name: Invocation rate

on: pull_request

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - run: cargo install --locked --git https://github.com/OWNER/webmcp-gauge gauge-cli --root gauge
      - uses: actions/upload-artifact@v7
        with: { name: binary, path: gauge/bin }

  shard:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        part: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with: { name: binary, path: bin }
      - run: chmod +x bin/webmcp-gauge && echo "$PWD/bin" >>"$GITHUB_PATH"
      - uses: OWNER/webmcp-gauge@main
        env:
          WEBMCP_GAUGE_JUDGE_API_KEY: ${{ secrets.JUDGE_API_KEY }}
        with:
          mode: run
          serve: dist
          suite: suite.yaml
          judge: ${{ vars.JUDGE_MODEL }}
          base-url: ${{ vars.JUDGE_BASE_URL }}
          shard: ${{ matrix.part }}/4
          out: part
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with: { name: "shard-${{ matrix.part }}", path: part }

  gate:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
      - run: chmod +x binary/webmcp-gauge
      - run: binary/webmcp-gauge merge shard-* --out whole --fail-under 0.9 --format markdown >>"$GITHUB_STEP_SUMMARY"
