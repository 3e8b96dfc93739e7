//! `webmcp-gauge/playwright`, under Playwright Test with two workers.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::{Pid, test_kill_process};
use serde_json::Value;

use crate::manual::REPOSITORY;
use crate::manual::npm::{node, project};
use crate::support::{Project, Ran};

/// A project with the packages and Playwright installed, and the files of `folder` in `e2e/`.
fn project_with(folder: &str) -> Project {
    let project = project();
    let playwright = format!("{REPOSITORY}/fixtures/shop/node_modules/@playwright");
    std::os::unix::fs::symlink(playwright, project.path("node_modules/@playwright")).unwrap();
    project.write("package.json", r#"{"type": "module"}"#);
    for entry in std::fs::read_dir(format!("{REPOSITORY}/{folder}")).unwrap() {
        let entry = entry.unwrap();
        let text = std::fs::read_to_string(entry.path()).unwrap();
        project.write(&format!("e2e/{}", entry.file_name().display()), text);
    }
    project
}

fn playwright(project: &Project) -> Command {
    let browser = std::env::var_os("WEBMCP_GAUGE_CHROME").map(Into::into);
    let browser = browser.or_else(|| gauge_cdp::Launch::default().candidates().into_iter().next());
    let mut command = node(
        project,
        &[
            "node_modules/@playwright/test/cli.js",
            "test",
            "-c",
            "e2e",
            "--reporter=json",
        ],
    );
    command
        .env(
            "WEBMCP_GAUGE_CHROME",
            browser.expect("these tests need Chromium"),
        )
        .env("FORCE_COLOR", "0");
    command
}

/// Each test's errors, by its title.
fn errors_in(report: &Value) -> BTreeMap<String, String> {
    let files = report["suites"].as_array().unwrap().iter();
    let tests = files.flat_map(|file| file["specs"].as_array().unwrap());
    let errors = |test: &Value| {
        let errors = test["tests"][0]["results"][0]["errors"]
            .as_array()
            .unwrap()
            .iter();
        let messages = errors.map(|error| error["message"].as_str().unwrap());
        (
            test["title"].as_str().unwrap().to_owned(),
            messages.collect(),
        )
    };
    tests.map(errors).collect()
}

#[test]
fn the_shops_own_tests_pass() {
    let project = project_with("fixtures/shop/e2e");
    let port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let mut command = playwright(&project);
    command
        .env("PORT", port.to_string())
        .env("SHOP", format!("{REPOSITORY}/fixtures/shop"));
    let report = Ran::of(&mut command).json();
    let errors = errors_in(&report);
    assert!(errors.values().all(String::is_empty), "{errors:#?}");
    assert_eq!(report["stats"]["expected"], 7, "{}", report["errors"]);
}

#[test]
fn a_healthy_page_passes_and_each_failure_names_its_cause() {
    let project = project_with("crates/gauge-cli/tests/it/playwright");
    project.write(
        "e2e/playwright.config.js",
        r#"export default { workers: 2, fullyParallel: true, timeout: 120_000, use: {
            baseURL: "http://localhost:4321", launchOptions: { executablePath: process.env.WEBMCP_GAUGE_CHROME, args: ["--js-flags=--expose-gc"] },
        } };"#,
    );
    let errors = errors_in(&Ran::of(&mut playwright(&project)).exits(1).json());
    let failures: BTreeMap<&str, &[&str]> = BTreeMap::from([
        (
            "fails on a hidden 500",
            &[
                "POST /api/invitations got 500",
                "The mailer is down",
                "ada@example.org",
                "`response.ok`",
            ][..],
        ),
        (
            "fails on a crash",
            &[
                "`invite_member` crashes",
                "TypeError",
                "team:12:",
                "invited.all.push(email)",
            ],
        ),
        (
            "fails with not, when it was not measured",
            &["was not measured", "got 422"],
        ),
        (
            "fails on a tool that never comes",
            &["The page offers: invite_member, list_invitations"],
        ),
        (
            "fails lint on a refused registration",
            &["list invitations"],
        ),
        ("fails a check on an experiment", &["as on success"]),
        ("fails as its worker dies", &["SIGKILL"]),
        (
            "fails with no WebMCP",
            &[
                "has no WebMCP",
                "--enable-features=WebMCP",
                "playwright@latest install",
            ],
        ),
    ]);
    assert_eq!(errors.len(), failures.len() + 5);
    for (title, error) in &errors {
        let parts = failures.get(title.as_str()).copied().unwrap_or_default();
        assert!(
            parts.is_empty() == error.is_empty() && parts.iter().all(|part| error.contains(part)),
            "{title}: {error}"
        );
    }
    let orphan = project.read("orphan");
    let is_a_zombie = || {
        std::fs::read_to_string(format!("/proc/{orphan}/stat"))
            .is_ok_and(|stat| stat.contains(") Z "))
    };
    let deadline = Instant::now() + Duration::from_secs(60);
    while test_kill_process(Pid::from_raw(orphan.parse().unwrap()).unwrap()).is_ok()
        && !is_a_zombie()
    {
        assert!(Instant::now() < deadline, "the binary outlived its worker");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn login_with_no_display_points_to_a_set_up_project() {
    let project = project();
    let mut login = project.command("login --serve site");
    Ran::of(login.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"))
        .exits(2)
        .mentions("Playwright set-up project");
}
