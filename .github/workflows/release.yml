# A tag such as v1.2.0 builds, tries and publishes a release. Run by hand, it does all but publish.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # This image has glibc 2.28, the oldest that Node 20 runs on.
          - { os: ubuntu-24.04, image: "almalinux:8" }
          - { os: ubuntu-24.04-arm, image: "almalinux:8" }
          - { os: macos-15 }
          - { os: macos-15-intel }
          # So that it needs no Visual C++ runtime.
          - { os: windows-2025, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.image }}
    steps:
      - if: matrix.image
        run: dnf install -y gcc git gzip tar
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@1.95.0
      - run: cargo xtask dist
        env:
          RUSTFLAGS: ${{ matrix.flags }}
      - uses: actions/upload-artifact@v7
        with: { name: "archive-${{ matrix.os }}", path: target/archives/*.tar.gz, if-no-files-found: error }

  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: actions/download-artifact@v8
        with: { pattern: archive-*, merge-multiple: true, path: release }
      - name: Pack
        run: |
          mkdir unpacked
          for archive in release/*.tar.gz; do tar -xzf "$archive" -C unpacked; done
          (cd release && sha256sum -- *.tar.gz >SHA256SUMS)
          cargo xtask npm unpacked/*/webmcp-gauge unpacked/*/webmcp-gauge.exe
          mv target/npm release/npm
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: test -f "release/npm/webmcp-gauge-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v7
        with: { name: release, path: release }

  try:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with: { node-version: 24 }
      - uses: actions/download-artifact@v8
        with: { name: release, path: release }
      - name: Get a browser, where the runner has none
        if: matrix.os == 'ubuntu-24.04-arm'
        run: |
          npx --yes playwright@latest install --with-deps chromium
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .github/try-packages.sh release/npm

  publish:
    needs: try
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/setup-node@v6
        with: { node-version: 24 }
      - uses: actions/download-artifact@v8
        with: { name: release }
      # Trusted publishing needs no token, but `id-token: write` and npm 11.5.1, which Node 24 has from 24.5.
      - name: Publish on npm, the launcher last
        run: |
          for package in ./npm/webmcp-gauge-{darwin,linux,win32}-*.tgz ./npm/webmcp-gauge-[0-9]*.tgz; do
            id=$(tar -xzOf "$package" package/package.json | jq -r '.name + "@" + .version')
            # A version cannot be published twice, and this job may be run again.
            npm view "$id" version >/dev/null 2>&1 || npm publish "$package" --access public --provenance
          done
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md." ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
