//! Whatever befalls a run, it ends as an unbroken one does, or stops where `--resume` can go on.

#[cfg(unix)]
mod browser;
mod ceilings;
#[cfg(unix)]
mod disk;
mod judge;
mod shards;
#[cfg(unix)]
mod signals;

use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use axum::response::Response;
use serde_json::{Value, json};

use crate::support::{Asked, Project, Ran, ScriptedJudge, calls, says};

/// Trials in a session of [`shop`].
const CASES: usize = 6;
const FILE: &str = "run --manifest tools.json --suite suite.json";
const PAGE: &str = "run --serve site --suite suite.json --sessions 1";

/// A page, its manifest, and a suite on which [`choose`] is right, wrong and silent.
/// Its tools are never run as detours, so each trial is one request.
fn shop() -> Project {
    let tools = ["add", "pay"]
        .map(|name| json!({"name": name, "description": name, "inputSchema": {"type": "object"}, "annotations": {"consequentialHint": true}}));
    let page = format!(
        "<body><script>for (const tool of {}) document.modelContext.registerTool({{...tool, execute: () => document.body.id = tool.name}})</script>",
        json!(tools)
    );
    let said = |texts: &[&str]| {
        Value::from_iter(texts.iter().map(|text| json!({"id": text, "text": text})))
    };
    let suite = json!({
        "tools": [
            {"name": "add", "utterances": said(&["add tea", "add milk", "pay for more"])},
            {"name": "pay", "utterances": said(&["pay now", "settle up"])},
        ],
        "controls": {"utterances": said(&["hello"])},
    });
    let project = Project::new();
    project
        .write("tools.json", json!(tools))
        .write("site/index.html", page)
        .write("suite.json", suite);
    project
}

/// Calls the tool that the first word names.
fn choose(asked: &Asked) -> Response {
    let word = asked.utterance().split(' ').next().unwrap();
    match asked.tools().iter().any(|(name, _)| *name == word) {
        true => calls(word, json!({})),
        false => says("No."),
    }
}

/// All of a report but its times, its costs and the attempts that failed.
fn findings(project: &Project, folder: &str) -> Value {
    let mut report = project.json(&format!("{folder}/report.json"));
    let costs = "notMeasured requests retries inputTokens freshTokens outputTokens medianJudgeMs medianToolMs";
    for tool in report["invocation"]["perTool"].as_array_mut().unwrap() {
        costs.split(' ').for_each(|cost| tool[cost] = Value::Null);
    }
    json!(
        [
            "metric",
            "invocation",
            "controls",
            "cases",
            "coverage",
            "gate",
            "fixes"
        ]
        .map(|part| report.get(part).unwrap())
    )
}

/// The findings of a run that nothing befalls.
fn unbroken(project: &Project, run: &str) -> Value {
    let judge = ScriptedJudge::new(choose);
    project
        .run(&format!("{run} {} --out unbroken", judge.flags()))
        .exits(0);
    findings(project, "unbroken")
}

/// The same under a gate that it breaches, which a resumed run keeps without being told again.
fn unbroken_and_gated(project: &Project) -> Value {
    unbroken(project, FILE);
    project.run("report unbroken --fail-under 0.9").exits(1);
    findings(project, "unbroken")
}

/// How many trials the journal has measured. Every line of it must be whole.
fn measured(project: &Project, folder: &str) -> usize {
    let journal = project.read(&format!("{folder}/sweep.jsonl"));
    assert!(journal.ends_with('\n'));
    let lines = journal
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter(|line| line["outcome"].is_string()).count()
}

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came about");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A judge that gives so many answers, and keeps the rest back until it is released.
struct HeldJudge {
    judge: ScriptedJudge,
    answers: Arc<(Mutex<usize>, Condvar)>,
}

impl HeldJudge {
    fn after(answers: usize) -> Self {
        let answers = Arc::new((Mutex::new(answers), Condvar::new()));
        let shared = answers.clone();
        let judge = ScriptedJudge::new(move |asked| {
            let (left, released) = &*shared;
            *released
                .wait_while(left.lock().unwrap(), |left| *left == 0)
                .unwrap() -= 1;
            choose(asked)
        });
        Self { judge, answers }
    }

    fn wait_for_requests(&self, count: usize) {
        wait_until(|| self.judge.asked().len() >= count);
    }

    fn release(&self) {
        *self.answers.0.lock().unwrap() = usize::MAX;
        self.answers.1.notify_all();
    }
}

/// A run in the background, which does not outlive a test that fails.
struct Running(Option<Child>);

impl Running {
    fn start(command: &mut Command) -> Self {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        Self(Some(
            command
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        ))
    }

    /// To its whole group, as a terminal or a CI runner does.
    #[cfg(unix)]
    fn signal(self, signal: rustix::process::Signal) -> Ran {
        let group = rustix::process::Pid::from_child(self.0.as_ref().unwrap());
        rustix::process::kill_process_group(group, signal).unwrap();
        self.end()
    }

    fn end(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

#[test]
fn a_second_run_on_the_same_folder_is_refused_and_the_first_is_unharmed() {
    let (project, held) = (shop(), HeldJudge::after(3));
    let run = format!("{FILE} {} --concurrency 1 --out run", held.judge.flags());
    let first = Running::start(&mut project.command(&run));
    held.wait_for_requests(4);
    for second in [
        run.clone(),
        format!("{run} --resume"),
        "merge run --out run".to_owned(),
    ] {
        project
            .run(&second)
            .exits(2)
            .mentions("run is in use, as another run is writing to it");
    }
    assert_eq!(measured(&project, "run"), 3);
    held.release();
    first.end().exits(0);
    assert_eq!(findings(&project, "run"), unbroken(&project, FILE));

    let journal = project.read("run/sweep.jsonl");
    project.run(&run).exits(2).mentions("--overwrite");
    assert_eq!(project.read("run/sweep.jsonl"), journal);
    assert_eq!(held.judge.asked().len(), 3 * CASES);
}
