//! The npm packages: a launcher, and one for each binary.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::node::NPM;
use crate::setup;
use crate::shell::{Result, binary, command, host, output, remove_folder, root, target_folder};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each Rust target, with Node's names of its system and processor.
const PLATFORMS: [(&str, &str, &str); 5] = [
    ("aarch64-apple-darwin", "darwin", "arm64"),
    ("x86_64-apple-darwin", "darwin", "x64"),
    ("aarch64-unknown-linux-gnu", "linux", "arm64"),
    ("x86_64-unknown-linux-gnu", "linux", "x64"),
    ("x86_64-pc-windows-msvc", "win32", "x64"),
];

/// What the launcher's package holds, by its place in the repository and in the package.
const CONTENTS: [(&str, &str); 4] = [
    ("npm", ""),
    ("skills", "skills"),
    ("LICENSE", "LICENSE"),
    (
        "crates/gauge-taxonomy/src/suite/file/suite.schema.json",
        "suite.schema.json",
    ),
];

pub(crate) fn main(arguments: &[String]) -> Result {
    setup::node()?;
    let mut binaries = Vec::from_iter(arguments.iter().map(PathBuf::from));
    if binaries.is_empty() {
        setup::compiler()?;
        binaries.push(binary()?);
    }
    for package in pack(&binaries, &target_folder()?.join("npm"))? {
        println!("{}", package.display());
    }
    Ok(())
}

/// A binary is for the target that its path names, or else for this machine. The launcher comes last.
pub(crate) fn pack(binaries: &[PathBuf], out: &Path) -> Result<Vec<PathBuf>> {
    if let Some(missing) = binaries.iter().find(|binary| !binary.is_file()) {
        return Err(format!(
            "{} is not a file; usage: cargo xtask npm [BINARY...]",
            missing.display()
        )
        .into());
    }
    remove_folder(out)?;
    let mut launcher: Value = serde_json::from_slice(&fs::read(root().join("npm/package.json"))?)?;
    launcher["version"] = VERSION.into();
    // npm takes a package with provenance only if it names the repository that built it.
    if let Ok(repository) = std::env::var("GITHUB_REPOSITORY") {
        launcher["repository"] =
            json!({"type": "git", "url": format!("git+https://github.com/{repository}.git")});
    }
    let (staged, host) = (out.join("staged"), host()?);
    let (mut packages, mut optional) = (Vec::new(), Map::new());
    for binary in binaries {
        let named_in = |text: &str| {
            PLATFORMS
                .into_iter()
                .find(|(target, ..)| text.contains(target))
        };
        let (_, os, cpu) = named_in(&binary.to_string_lossy())
            .or(named_in(&host))
            .ok_or(format!("there is no npm package for {host}"))?;
        let name = format!("@webmcp-gauge/{os}-{cpu}");
        if optional.insert(name.clone(), VERSION.into()).is_some() {
            return Err(format!(
                "two binaries are for {os}-{cpu}; put each in a folder that names its target"
            )
            .into());
        }
        let manifest = json!({
            "name": name, "version": VERSION, "description": format!("The binary of webmcp-gauge for {os} on {cpu}"),
            "license": launcher["license"], "repository": launcher["repository"],
            "os": [os], "cpu": [cpu], "libc": (os == "linux").then_some(["glibc"]), "preferUnplugged": true,
        });
        copy(
            binary,
            &staged.join(if os == "win32" {
                "webmcp-gauge.exe"
            } else {
                "webmcp-gauge"
            }),
        )?;
        copy(&root().join("LICENSE"), &staged.join("LICENSE"))?;
        packages.push(archive(manifest, &staged, out)?);
    }
    // One that does not exist would leave a gap in users' lock files, which `npm ci` refuses.
    launcher["optionalDependencies"] = optional.into();
    for (from, to) in CONTENTS {
        copy(&root().join(from), &staged.join(to))?;
    }
    packages.push(archive(launcher, &staged, out)?);
    Ok(packages)
}

fn copy(from: &Path, to: &Path) -> Result {
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))
        });
    }
    fs::create_dir_all(to.parent().ok_or("a file has no folder")?)?;
    Ok(fs::copy(from, to).map(drop)?)
}

/// Packs a folder, and removes it.
fn archive(mut manifest: Value, folder: &Path, out: &Path) -> Result<PathBuf> {
    let fields = manifest
        .as_object_mut()
        .ok_or("package.json is no object")?;
    fields.retain(|_, value| !value.is_null());
    fs::write(folder.join("package.json"), format!("{manifest:#}\n"))?;
    let name = output(
        command(NPM, "pack --pack-destination")
            .arg(out)
            .current_dir(folder),
    )?;
    remove_folder(folder)?;
    Ok(out.join(name.trim()))
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    use super::*;

    /// The binary's stand-in. The CLI's tests run the launcher with the real one.
    const SCRIPT: &str = r#"#!/bin/sh
case $1 in
  die) kill -s KILL $$ ;;
  wait) trap 'echo INT; exit 2' INT; trap 'echo TERM; exit 2' TERM; echo ready; while sleep 0.02; do :; done ;;
  *) printf '[%s]' "$@"; cat; exit 1 ;;
esac"#;

    #[test]
    fn the_packages_install_offline_and_the_launcher_passes_everything_through() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path: &str| folder.path().join(path);
        fs::write(at("binary"), SCRIPT).unwrap();
        fs::set_permissions(at("binary"), fs::Permissions::from_mode(0o755)).unwrap();
        fs::write(at("package.json"), "{}").unwrap();
        let packages = pack(&[at("binary")], &at("out")).unwrap();
        let mut install = command(
            NPM,
            "install --offline --ignore-scripts --no-audit --cache cache",
        );
        output(install.args(packages).current_dir(at(""))).unwrap();
        for file in [
            "suite.schema.json",
            "settings.schema.json",
            "types/results.d.ts",
            "skills/webmcp-gauge/SKILL.md",
        ] {
            assert!(
                at("node_modules/webmcp-gauge").join(file).is_file(),
                "{file}"
            );
        }
        let start = |arguments: &[&str]| {
            let mut launcher = Command::new(at("node_modules/.bin/webmcp-gauge"));
            launcher
                .args(arguments)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped());
            launcher.spawn().unwrap()
        };

        let mut echo = start(&["a b", "", "--version", "$HOME"]);
        echo.stdin.take().unwrap().write_all(b"typed").unwrap();
        let echoed = echo.wait_with_output().unwrap();
        assert_eq!(echoed.stdout, b"[a b][][--version][$HOME]typed");
        assert_eq!(echoed.status.code(), Some(1));
        assert_eq!(start(&["die"]).wait().unwrap().signal(), Some(9));
        for signal in ["INT", "TERM"] {
            let mut waiting = start(&["wait"]);
            let mut lines = BufReader::new(waiting.stdout.take().unwrap()).lines();
            assert_eq!(lines.next().unwrap().unwrap(), "ready");
            output(command("sh", "-c").arg(format!("kill -s {signal} {}", waiting.id()))).unwrap();
            assert_eq!(lines.next().unwrap().unwrap(), signal);
            assert_eq!(waiting.wait().unwrap().code(), Some(2));
        }

        let refuses = |words: &str| {
            let ended = start(&[]).wait_with_output().unwrap();
            let said = String::from_utf8(ended.stderr).unwrap();
            assert!(said.contains(words) && said.lines().count() == 1, "{said}");
            assert_eq!(ended.status.code(), Some(2));
        };
        remove_folder(&at("node_modules/@webmcp-gauge")).unwrap();
        refuses("npm install --include=optional");
        let elsewhere = json!({"optionalDependencies": {"@webmcp-gauge/win32-x64": VERSION}});
        fs::write(
            at("node_modules/webmcp-gauge/package.json"),
            elsewhere.to_string(),
        )
        .unwrap();
        refuses("only for win32-x64");
    }
}
