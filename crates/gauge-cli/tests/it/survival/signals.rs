//! SIGKILL, Ctrl-C and SIGTERM.

use std::time::Duration;

use rustix::process::Signal;

use super::browser::{browser_processes, profiles, with_own_temp};
use super::*;

#[test]
fn after_any_signal_a_resume_repeats_only_what_was_in_flight_and_no_browser_is_left() {
    let project = shop();
    let expected = unbroken(&project, PAGE);
    for (out, signal) in [
        ("int", Signal::INT),
        ("term", Signal::TERM),
        ("kill", Signal::KILL),
    ] {
        let held = HeldJudge::after(3);
        let run = format!("{PAGE} {} --concurrency 2 --out {out}", held.judge.flags());
        let running = Running::start(&mut with_own_temp(&project, &run));
        held.wait_for_requests(5);
        assert!(!browser_processes(&project).is_empty());
        let ran = running.signal(signal);
        wait_until(|| browser_processes(&project).is_empty());
        assert_eq!(measured(&project, out), 3);
        if signal == Signal::KILL {
            assert_eq!((ran.code, profiles(&project)), (None, 1));
        } else {
            ran.exits(2).mentions("--resume");
            let report = project.json(&format!("{out}/report.json"));
            assert_eq!(report["gate"]["status"], "incomplete");
            assert_eq!(report["coverage"]["measuredTrials"], 3);
            assert_eq!(profiles(&project), 0);
        }

        held.release();
        Ran::of(&mut with_own_temp(&project, &format!("{run} --resume"))).exits(0);
        assert_eq!(findings(&project, out), expected, "{out}");
        assert_eq!(held.judge.asked().len(), CASES + 2);
        assert_eq!(profiles(&project), 0);
        wait_until(|| browser_processes(&project).is_empty());
    }
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_with_the_same_report() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    let plan = format!("{FILE} --repeats 4");
    let run = format!(
        "{plan} {} --concurrency 2 --out run --resume",
        judge.flags()
    );
    // As a kill leaves it when it lands within the writing of one file, which few do.
    project.write("run/.webmcp-gauge-draft-x7Kq2p", "{");
    // Ever later, so that kills land in the start, among the trials and in the writing of the report.
    let (mut kills, mut life) = (0, Duration::from_millis(1));
    loop {
        let mut child = project
            .command(&run)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(life);
        child.kill().unwrap();
        if let Some(code) = child.wait().unwrap().code() {
            if code != 0 {
                project
                    .run(&run)
                    .exits(2)
                    .mentions("`webmcp-gauge report run`");
                project.run("report run").exits(0);
            }
            break;
        }
        (kills, life) = (kills + 1, life.mul_f64(1.15));
    }
    assert_eq!(findings(&project, "run"), unbroken(&project, &plan));
    assert_eq!(measured(&project, "run"), 12 * CASES);
    assert!(judge.asked().len() <= 12 * CASES + 2 * kills);
    let files = |folder| project.path(folder).read_dir().unwrap().count();
    assert_eq!(files("run"), files("unbroken"));
}

#[test]
fn an_interrupt_before_any_answer_still_writes_a_report() {
    let (project, held) = (shop(), HeldJudge::after(0));
    let run = format!("{FILE} {} --fail-under 0.9 --out run", held.judge.flags());
    let running = Running::start(&mut project.command(&run));
    held.wait_for_requests(1);
    running.signal(Signal::INT).exits(2);
    let report = project.json("run/report.json");
    assert_eq!(report["coverage"]["missingTrials"], 3 * CASES);
    assert_eq!(report["gate"]["breaches"], json!([]));
}

#[test]
fn an_interrupt_does_not_wait_out_the_gap_between_sessions() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    let run = format!("{FILE} {} --out run", judge.flags());
    let running = Running::start(&mut project.command(&format!("{run} --gap 3600")));
    let lines = || {
        std::fs::read_to_string(project.path("run/sweep.jsonl"))
            .map_or(0, |text| text.lines().count())
    };
    wait_until(|| lines() > CASES);
    running.signal(Signal::TERM).exits(2);
    assert_eq!(
        project.json("run/report.json")["coverage"]["measuredTrials"],
        CASES
    );
    project.run(&format!("{run} --resume")).exits(0);
    assert_eq!(judge.asked().len(), 3 * CASES);
}

#[test]
fn an_interrupted_author_keeps_the_utterances_that_were_paid_for() {
    let (project, (release, released)) = (shop(), std::sync::mpsc::channel::<()>());
    let released = Mutex::new(released);
    let is_for_pay = |asked: &Asked| asked.utterance().contains(r#"Target tool: {"name":"pay""#);
    let author = ScriptedJudge::new(move |asked| {
        if is_for_pay(asked) {
            let _ = released.lock().unwrap().recv();
        }
        says(r#"{"utterances": [{"text": "One more tea, please", "tag": "plain"}]}"#)
    });
    let init = format!(
        "init --manifest tools.json --author scribe --base-url {} --out new.json",
        author.base_url
    );
    let running = Running::start(&mut project.command(&init));
    wait_until(|| author.asked().iter().any(is_for_pay));
    let ran = running.signal(Signal::INT);
    drop(release);
    ran.exits(2)
        .mentions("the draft is not complete: interrupted");
    let tools = &project.json("new.json")["tools"];
    assert_eq!(tools[0]["utterances"][0]["text"], "One more tea, please");
}
