//! Everything that must hold before a release.

use crate::shell::{Result, cargo, command, on_path, output, remove_folder, run, target_folder};
use crate::{cross, graph, promise, test};

pub(crate) fn check(arguments: &[String]) -> Result {
    let revision = match arguments {
        [] => output(&mut command("git", "describe --tags --abbrev=0"))
            .ok()
            .map(|tag| tag.trim().to_owned()),
        [flag, revision] if flag == "--against" => Some(revision.clone()),
        _ => return Err("usage: cargo xtask release-check [--against REVISION]".into()),
    };
    test::all()?;
    run(
        cargo("doc --locked --workspace --lib --no-deps --all-features")
            .env("RUSTDOCFLAGS", "-D warnings"),
    )?;
    for library in graph::libraries() {
        run(&mut cargo(&format!(
            "clippy --locked --package {library} --no-default-features -- -D warnings"
        )))?;
    }
    packages()?;
    let mut unchecked = cross::check()?;
    unchecked.extend(workflows()?.map(str::to_owned));
    unchecked.extend(dependencies()?.map(str::to_owned));
    match revision {
        Some(revision) => promise::check(&revision)?,
        None => unchecked.push(
            "the manual of an earlier release, as there is no tag and no --against".to_owned(),
        ),
    }
    eprintln!("release-check passed");
    name_unchecked(&unchecked);
    Ok(())
}

pub(crate) fn name_unchecked(unchecked: &[String]) {
    for what in unchecked {
        eprintln!("NOT CHECKED: {what}");
    }
}

/// Cargo keeps what it once unpacked for a folder and a version, so in one folder a package would
/// be built against its siblings of an earlier commit.
fn packages() -> Result {
    let folder = target_folder()?.join("packages");
    remove_folder(&folder)?;
    let commit = output(&mut command("git", "rev-parse --short HEAD"))?;
    run(
        cargo("package --locked --workspace --exclude xtask --target-dir")
            .arg(folder.join(commit.trim()))
            .env("CARGO_PROFILE_DEV_DEBUG", "0"),
    )
}

/// Gives what could not be checked.
fn workflows() -> Result<Option<&'static str>> {
    if !on_path("actionlint") {
        return Ok(Some("the workflows, as actionlint is not installed"));
    }
    run(&mut command("actionlint", ""))?;
    let examples = "docs/examples/pull-requests.yml docs/examples/sharded.yml";
    run(&mut command("actionlint", examples)).map(|()| None)
}

/// Gives what could not be checked.
fn dependencies() -> Result<Option<&'static str>> {
    install("cargo-deny")?;
    run(&mut cargo("deny --locked check licenses bans sources"))?;
    if run(&mut cargo("deny fetch db")).is_err() {
        return Ok(Some("advisories, as their database is out of reach"));
    }
    run(&mut cargo("deny --locked check advisories --disable-fetch")).map(|()| None)
}

fn install(tool: &str) -> Result {
    if on_path(tool) {
        return Ok(());
    }
    eprintln!("Installing {tool}.");
    run(&mut cargo(&format!("install --locked {tool}")))
}
