name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: .ci/run

  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - id: lint
        uses: ./
        with: { serve: fixtures/twin, url: "index.html?variant=clean", fail-on: warning, out: lint }
      - id: check
        uses: ./
        with: { mode: check, serve: fixtures/twin, url: "index.html?variant=clean", max-pages: "1", out: check }
      - id: smoke
        uses: ./
        with: { mode: smoke, serve: fixtures/twin, url: "index.html?variant=clean", suite: fixtures/twin/suite.json, out: smoke }
      - id: clean
        uses: ./
        with: { mode: run, serve: fixtures/twin, url: "index.html?variant=clean", suite: fixtures/twin/suite.json, judge: embedded, out: clean }
      - id: degraded
        uses: ./
        continue-on-error: true
        with: { mode: run, serve: fixtures/twin, url: "index.html?variant=degraded", suite: fixtures/twin/suite.json, judge: embedded, baseline: clean, out: degraded }
      - id: dead
        uses: ./
        continue-on-error: true
        with: { serve: fixtures/twin, url: missing.html, out: dead }
      - name: Each step ended as it should
        env:
          STATUSES: ${{ steps.lint.outputs.status }} ${{ steps.check.outputs.status }} ${{ steps.smoke.outputs.status }} ${{ steps.clean.outputs.status }} ${{ steps.degraded.outputs.status }} ${{ steps.dead.outputs.status }}
          BADGE: ${{ steps.clean.outputs.badge }}
        run: |
          test "$STATUSES" = "pass pass pass pass regression not-measured"
          test -f "$BADGE"
