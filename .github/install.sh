#!/usr/bin/env bash
# The Action's first step: puts a released binary on the PATH, and compiles one only when there is none.
set -euo pipefail

stop() {
  echo "::error title=Could not measure::$1 This is no verdict on the page."
  printf 'status=not-measured\nexit-code=2\n' >>"$GITHUB_OUTPUT"
  exit 2
}

compile() {
  echo "::notice title=Compiling webmcp-gauge::$1, so it is built from source, which takes minutes."
  cargo install --locked --path "$GITHUB_ACTION_PATH/crates/gauge-cli" --root "$folder" ||
    stop "webmcp-gauge did not build. It needs Rust 1.95 or later."
  echo "$folder/bin" >>"$GITHUB_PATH"
  exit 0
}

# Compiling would give this revision, and not the version that was asked for.
unreleased() { if [[ -n $asked ]]; then stop "$1."; else compile "$1"; fi; }

# Prints the HTTP status.
download() { curl --silent --show-error --location --retry 3 --output "$1" --write-out '%{http_code}' "$release/$1"; }

asked=${INPUT_VERSION:-}
folder=$RUNNER_TEMP/webmcp-gauge
if [[ -z $asked ]] && command -v webmcp-gauge >/dev/null; then exit 0; fi
if [[ $asked == source ]]; then compile "The input version is source"; fi
version=${asked:-$(sed -n 's/^version = "\(.*\)"/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")}
version=${version#v}
[[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+[-.0-9A-Za-z]*$ ]] || stop "The input version is a whole version, such as 1.2.0, or source."
[[ -n ${ACTION_REPOSITORY:-} ]] || unreleased "The Action was taken from a folder, which has no releases"

case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) target=x86_64-unknown-linux-gnu ;;
  Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc ;;
  *) unreleased "No binary is released for $RUNNER_OS on $RUNNER_ARCH" ;;
esac
name=webmcp-gauge-$version-$target
release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version

mkdir -p "$folder"
cd "$folder"
status=$(download SHA256SUMS) || true
if [[ $status == 404 ]]; then unreleased "$ACTION_REPOSITORY has no release v$version"; fi
[[ $status == 200 && $(download "$name.tar.gz") == 200 ]] || stop "$name.tar.gz could not be downloaded from $release."
digest=$(openssl dgst -sha256 -r "$name.tar.gz")
grep -qxF "${digest%% *}  $name.tar.gz" SHA256SUMS || stop "$name.tar.gz does not match the release's checksum, and was not run."
tar -xzf "$name.tar.gz"
echo "$folder/$name" >>"$GITHUB_PATH"
