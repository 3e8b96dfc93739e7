//! `--shard` and `merge`.

use super::*;

/// Writes the folders `1`, `2` and `3`.
fn sharded(more: &str) -> (Project, ScriptedJudge) {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    for shard in 1..=3 {
        project
            .run(&format!(
                "{FILE} {} --shard {shard}/3 --out {shard} {more}",
                judge.flags()
            ))
            .exits(0);
    }
    (project, judge)
}

#[test]
fn shards_merge_in_any_order_and_in_stages_to_the_report_of_one_run() {
    let (project, judge) = sharded("");
    assert_eq!(judge.asked().len(), 3 * CASES);
    let expected = unbroken(&project, FILE);
    project.run("merge 3 1 --out part").exits(2);
    for (out, parts) in ["1 2 3", "3 1 2", "2 3 1 2", "2 part"].iter().enumerate() {
        project
            .run(&format!("merge {parts} --out whole{out}"))
            .exits(0);
        let folder = format!("whole{out}");
        assert_eq!(findings(&project, &folder), expected, "{parts}");
        assert_eq!(
            project.read(&format!("{folder}/sweep.jsonl")),
            project.read("whole0/sweep.jsonl")
        );
    }
}

#[test]
fn a_gate_is_applied_to_the_whole_and_not_to_a_shard() {
    let (project, _) = sharded("--fail-under 0.9");
    project.run("merge 1 2 3 --out strict").exits(1);
    project
        .run("merge 1 2 3 --out lenient --fail-under 0.4")
        .exits(0);
}

#[test]
fn a_gap_exits_2_and_a_resume_fills_it() {
    let (project, judge) = sharded("");
    project.run("merge 1 --out alone").exits(2);
    let report = project
        .run("merge 1 3 --out whole --fail-under 0.9 --json")
        .exits(2)
        .json();
    let gap = measured(&project, "2");
    assert_eq!(report["coverage"]["missingTrials"], gap);
    project
        .run(&format!("{FILE} {} --out whole --resume", judge.flags()))
        .exits(1);
    assert_eq!(judge.asked().len(), 3 * CASES + gap);
    assert_eq!(
        findings(&project, "whole"),
        super::unbroken_and_gated(&project)
    );
}

#[test]
fn a_shard_of_another_run_is_refused_and_nothing_is_written() {
    let (project, judge) = sharded("");
    project.write(
        "other-suite.json",
        project
            .read("suite.json")
            .replace("\"text\":\"hello", "\"text\":\"good day"),
    );
    project.write(
        "other-tools.json",
        project
            .read("tools.json")
            .replace("\"description\":\"add", "\"description\":\"Adds"),
    );
    let run = format!("{FILE} {} --shard 3/3", judge.flags());
    let unlike = [
        ("suite", run.replace("suite.json", "other-suite.json")),
        ("tools", run.replace("tools.json", "other-tools.json")),
        ("judge", run.replace("scripted", "another")),
        ("sampling", format!("{run} --temperature 1")),
        ("plan", format!("{run} --repeats 2")),
    ];
    for (out, run) in unlike {
        project.run(&format!("{run} --out {out}")).exits(0);
        project
            .run(&format!("merge 1 2 {out} --out whole"))
            .exits(2)
            .mentions(&format!("{out} is no shard of the same run as 1"));
    }
    project.run(&format!("{run} --out again")).exits(0);
    project
        .run("merge 1 2 3 again --out whole")
        .exits(2)
        .mentions("another measurement");
    project
        .run("merge 1 2 absent --out whole")
        .exits(2)
        .mentions("absent");
    assert!(!project.path("whole").exists());
    let refused = project
        .run("merge 1 2 3 --out 1")
        .exits(2)
        .mentions("1 holds a run already");
    assert!(
        !refused.stderr.contains("--resume"),
        "`merge` has no such option"
    );
}

#[test]
fn a_shard_with_no_trials_is_complete() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    let plan = format!("{FILE} --sessions 1 --tools pay --no-controls");
    for shard in 1..=3 {
        project
            .run(&format!(
                "{plan} {} --shard {shard}/3 --out {shard}",
                judge.flags()
            ))
            .exits(0);
    }
    project.run("merge 3 2 1 --out whole").exits(0);
    assert_eq!(findings(&project, "whole"), unbroken(&project, &plan));
}
