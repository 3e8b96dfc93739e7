//! The npm package's launcher and functions, with the real binary. `xtask` tests the packing.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{Mutex, mpsc};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::json;

use super::{PAGE, REPOSITORY};
use crate::support::{Project, Ran, ScriptedJudge, calls};

/// A project with the packages installed, a page, its manifest and a suite.
pub(crate) fn project() -> Project {
    let project = Project::new();
    for file in [
        "package.json",
        "launcher.js",
        "api.js",
        "binary.js",
        "playwright.js",
        "session.js",
    ] {
        let text = std::fs::read_to_string(format!("{REPOSITORY}/npm/{file}")).unwrap();
        project.write(&format!("node_modules/webmcp-gauge/{file}"), text);
    }
    let platform = Ran::of(&mut node(
        &project,
        &["-p", "process.platform + '-' + process.arch"],
    ));
    let package = project
        .path("node_modules/@webmcp-gauge")
        .join(platform.stdout.trim());
    std::fs::create_dir_all(&package).unwrap();
    std::os::unix::fs::symlink(
        env!("CARGO_BIN_EXE_webmcp-gauge"),
        package.join("webmcp-gauge"),
    )
    .unwrap();
    project
        .write("site/index.html", PAGE)
        .write(
            "tools.json",
            json!([{"name": "add", "description": "Adds."}]),
        )
        .write("suite.csv", "text,tool\nTea,add\nMilk,add\n");
    project
}

pub(crate) fn node(project: &Project, arguments: &[&str]) -> Command {
    let mut node = Command::new("node");
    project.isolate(node.args(arguments).current_dir(project.path("")));
    node
}

#[test]
fn a_fault_resolves_and_no_answer_rejects() {
    let script = r#"
        import assert from "node:assert/strict";
        import { lint, run, NotMeasuredError } from "webmcp-gauge";
        const found = await lint({ manifest: "tools.json", failOn: "note", disable: [], headful: false, out: undefined });
        assert.ok(found.findings.length > 0);
        const rules = found.findings.map((finding) => finding.rule);
        assert.deepEqual((await lint({ manifest: "../tools.json", cwd: "site", disable: rules })).findings, []);
        const options = { manifest: "tools.json", suite: "suite.csv", judge: "scripted", baseUrl: process.argv[1], sessions: 1 };
        assert.equal((await run({ ...options, failUnder: 0.9 })).gate.status, "breach");
        await assert.rejects(run({ ...options, maxRequests: 1 }), (error) =>
          error instanceof NotMeasuredError && error.report.gate.status === "incomplete");
        await assert.rejects(lint({ serve: "site", url: "missing.html" }), { name: "NotMeasuredError", message: /404/ });
        await assert.rejects(lint({ failon: "note" }), /--failon/);
        await assert.rejects(lint("http://localhost"), /lint\(\{ url \}\)/);
    "#;
    let judge = ScriptedJudge::new(|_| calls("another", json!({})));
    Ran::of(&mut node(
        &project(),
        &["--input-type=module", "-e", script, &judge.base_url],
    ))
    .exits(0);
}

#[test]
fn ctrl_c_leaves_a_run_that_resumes() {
    interrupt_and_resume(Signal::INT);
}

#[test]
fn closing_the_terminal_leaves_a_run_that_resumes() {
    interrupt_and_resume(Signal::HUP);
}

#[test]
fn the_binary_ends_when_the_launcher_is_killed() {
    let ((asks, asked), (_release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let released = Mutex::new(released);
    let judge = ScriptedJudge::new(move |_| {
        let _ = asks.send(());
        let _ = released.lock().unwrap().recv();
        calls("add", json!({}))
    });
    let project = project();
    let words = format!(
        "node_modules/webmcp-gauge/launcher.js run --manifest tools.json --suite suite.csv {}",
        judge.flags()
    );
    let mut launcher = node(&project, &Vec::from_iter(words.split(' ')))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    asked
        .recv_timeout(std::time::Duration::from_secs(120))
        .unwrap();
    launcher.kill().unwrap();
    // The binary holds the other end of the pipe for as long as it runs.
    let printed = String::from_utf8(launcher.wait_with_output().unwrap().stdout).unwrap();
    assert!(
        printed.contains("interrupted") || printed.contains("not measured"),
        "{printed}"
    );
    assert!(!printed.contains("judge_unavailable"), "{printed}");
}

fn interrupt_and_resume(signal: Signal) {
    let ((asks, asked), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let released = Mutex::new(released);
    let judge = ScriptedJudge::new(move |request| {
        if request.utterance() == "Milk" {
            asks.send(()).unwrap();
            released.lock().unwrap().recv().unwrap_err();
        }
        calls("add", json!({}))
    });
    let project = project();
    let words = format!(
        "node_modules/webmcp-gauge/launcher.js run --manifest tools.json --suite suite.csv --sessions 1 --concurrency 1 --out run {}",
        judge.flags()
    );
    let launcher = || node(&project, &Vec::from_iter(words.split(' ')));
    let terminal = std::fs::File::create("/dev/ptmx").unwrap();
    let mut running = launcher()
        .process_group(0)
        .stdout(Stdio::null())
        .stderr(terminal)
        .spawn()
        .unwrap();
    asked
        .recv_timeout(std::time::Duration::from_secs(120))
        .unwrap();
    // A terminal signals the whole group.
    kill_process_group(Pid::from_child(&running), signal).unwrap();
    assert_eq!(running.wait().unwrap().code(), Some(2));
    assert_eq!(
        project.json("run/report.json")["gate"]["status"],
        "incomplete"
    );
    drop(release);
    Ran::of(launcher().arg("--resume")).exits(0);
    assert_eq!(
        project.json("run/report.json")["coverage"]["measuredTrials"],
        2
    );
}

#[test]
fn the_shops_own_test_passes() {
    let (project, shop) = (project(), format!("{REPOSITORY}/fixtures/shop"));
    project.write(
        "tools.test.mjs",
        std::fs::read_to_string(format!("{shop}/test/tools.test.js")).unwrap(),
    );
    let port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let mut test = node(&project, &["--test", "--test-reporter=tap"]);
    test.arg(project.path("tools.test.mjs")).current_dir(shop);
    Ran::of(
        test.env("PORT", port.to_string())
            .env("OUT", project.path("out")),
    )
    .exits(0)
    .mentions("# pass 2");
}
