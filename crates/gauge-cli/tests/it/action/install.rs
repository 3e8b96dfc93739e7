//! The step that gets the binary, against a mock of GitHub's releases.

use std::process::Command;

use axum::http::{StatusCode, Uri};

use super::REPOSITORY;
use crate::support::{Project, Ran, serve};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[test]
fn a_release_is_taken_by_its_checksum_and_only_a_missing_one_is_compiled() {
    let project = Project::new();
    let name = format!("webmcp-gauge-{VERSION}-aarch64-apple-darwin");
    let release = format!("owner/gauge/releases/download/v{VERSION}");
    project
        .write(&format!("{name}/webmcp-gauge"), "released")
        .write("bin/cargo", "#!/bin/sh\necho \"cargo $1\"");
    let publish = format!(
        "chmod +x bin/cargo && mkdir -p {release} && tar -czf {release}/{name}.tar.gz {name} && cd {release} && shasum -a 256 *.gz >SHA256SUMS"
    );
    Ran::of(
        Command::new("sh")
            .args(["-c", &publish])
            .current_dir(project.path("")),
    )
    .exits(0);
    let root = project.path("");
    let file = move |uri: Uri| {
        std::future::ready(
            std::fs::read(root.join(&uri.path()[1..])).map_err(|_| StatusCode::NOT_FOUND),
        )
    };
    let (_serving, origin) = serve(axum::Router::new().fallback(file));
    let install = |version: &str, repository: &str| {
        project.write("path", "").write("outputs", "");
        let mut bash = Command::new("bash");
        bash.arg(format!("{REPOSITORY}/.github/install.sh"))
            .env_clear()
            .envs([
                (
                    "PATH",
                    &*format!("{}:/usr/bin:/bin", project.path("bin").display()),
                ),
                ("INPUT_VERSION", version),
                ("ACTION_REPOSITORY", repository),
                ("GITHUB_ACTION_PATH", REPOSITORY),
                ("GITHUB_SERVER_URL", &origin),
                ("RUNNER_OS", "macOS"),
                ("RUNNER_ARCH", "ARM64"),
            ]);
        let files = [
            ("RUNNER_TEMP", "temp"),
            ("GITHUB_PATH", "path"),
            ("GITHUB_OUTPUT", "outputs"),
        ];
        Ran::of(bash.envs(files.map(|(variable, file)| (variable, project.path(file)))))
    };
    let refused = |version, why| {
        let ran = install(version, "owner/gauge").exits(2).mentions(why);
        assert!(!ran.stdout.contains("cargo") && project.read("path").is_empty());
        assert!(project.read("outputs").contains("status=not-measured"));
    };

    for version in ["", &format!("v{VERSION}")] {
        assert_eq!(install(version, "owner/gauge").exits(0).stdout, "");
        assert_eq!(
            project.read(&format!("{}/webmcp-gauge", project.read("path").trim())),
            "released"
        );
    }
    for (version, repository) in [("", "owner/fork"), ("", ""), ("source", "owner/gauge")] {
        install(version, repository)
            .exits(0)
            .mentions("cargo install");
    }
    refused("0.0.9", "has no release v0.0.9");
    refused("../latest", "a whole version");
    project.write(&format!("{release}/{name}.tar.gz"), "changed");
    refused("", "does not match the release's checksum");
}
