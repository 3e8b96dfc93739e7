//! Installs what a fresh machine lacks.

use std::process::Command;

use crate::shell::{Result, cargo, command, on_path, output, run};

const BROWSER_PROGRAMS: [&str; 8] = [
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "brave-browser",
];

/// Where there is no apt-get, the binary finds a browser itself, or says how to get one.
pub(crate) fn browser() -> Result {
    let present = std::env::var_os("WEBMCP_GAUGE_CHROME").is_some()
        || BROWSER_PROGRAMS.into_iter().any(on_path);
    if present || !on_path("apt-get") {
        return Ok(());
    }
    install(
        "a browser",
        "chromium chromium-headless-shell fonts-liberation",
        "Install Chrome, Chromium, Edge or Brave, version 151 or later, or set WEBMCP_GAUGE_CHROME",
    )
}

/// The TLS library has C sources.
pub(crate) fn compiler() -> Result {
    if cfg!(windows) || on_path("cc") {
        return Ok(());
    }
    install("a C compiler", "build-essential", "Install gcc or clang")
}

pub(crate) fn node() -> Result {
    if on_path("node") && on_path("npm") {
        return Ok(());
    }
    install(
        "Node",
        "nodejs npm",
        "Install Node 20.19 or later, with npm",
    )
}

pub(crate) fn rustfmt_and_clippy() -> Result {
    for (subcommand, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if output(cargo(subcommand).arg("--version")).is_err() {
            eprintln!("Installing {component}.");
            run(command("rustup", "component add").arg(component))?;
        }
    }
    Ok(())
}

fn install(what: &str, packages: &str, by_hand: &str) -> Result {
    if !on_path("apt-get") {
        return Err(format!("this needs {what}. {by_hand}.").into());
    }
    eprintln!("Installing {what} with apt-get: {packages}.");
    run(&mut apt("update -qq")?)
        .and_then(
            |()| run(apt("install -y -qq --no-install-recommends")?.args(packages.split(' '))),
        )
        .map_err(|error| format!("{error}. {by_hand}.").into())
}

fn apt(arguments: &str) -> Result<Command> {
    let is_root = output(&mut command("id", "-u"))?.trim() == "0";
    let mut apt = if is_root {
        command("apt-get", arguments)
    } else {
        command("sudo", &format!("apt-get {arguments}"))
    };
    apt.env("DEBIAN_FRONTEND", "noninteractive");
    Ok(apt)
}
