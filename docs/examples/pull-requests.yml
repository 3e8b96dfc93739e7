# Keeps main's run as the baseline, and compares each pull request with it in one comment. Copy it into
# .github/workflows/, and write the repository that you take webmcp-gauge from in the place of OWNER/webmcp-gauge.
# Name your model in the repository's variable OPENAI_MODEL.
name: WebMCP tools

on:
  push:
    branches: [main]
  pull_request:
  # The baseline is an artifact, which expires after 90 days with no push. Run this by hand to renew it.
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  measure:
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
      - run: npm ci
      - name: Do the tools work?
        uses: OWNER/webmcp-gauge@main
        with:
          mode: check
          url: http://localhost:5173
          start: npm run dev
          out: checked
      - name: Does a model use them as well as on main?
        # A pull request from a fork or from Dependabot gets no secrets.
        if: ${{ !github.event.pull_request.head.repo.fork && github.event.pull_request.user.login != 'dependabot[bot]' && github.actor != 'dependabot[bot]' }}
        uses: OWNER/webmcp-gauge@main
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        with:
          mode: run
          url: http://localhost:5173
          start: npm run dev
          suite: suite.yaml
          judge: openai/${{ vars.OPENAI_MODEL }}
          baseline-artifact: webmcp-gauge-baseline
          comment: true
