//! `--max-requests`, `--max-tokens-total` and `--dry-run`.

use super::*;

#[test]
fn a_ceiling_stops_the_run_where_a_resume_goes_on_and_no_request_is_wasted() {
    let project = shop();
    let expected = unbroken(&project, FILE);
    // Each answer costs 110 tokens.
    for (out, ceiling) in [
        ("requests", "--max-requests 8"),
        ("tokens", "--max-tokens-total 880"),
    ] {
        let judge = ScriptedJudge::new(choose);
        let run = format!("{FILE} {} {ceiling} --out {out} --resume", judge.flags());
        for spent in [8, 16] {
            project
                .run(&run)
                .exits(2)
                .mentions(&format!(
                    "its limit of {} {out}; raise {}",
                    ceiling.split_once(' ').unwrap().1,
                    ceiling.split_once(' ').unwrap().0
                ))
                .mentions("--resume");
            assert_eq!(
                (judge.asked().len(), measured(&project, out)),
                (spent, spent)
            );
        }
        project.run(&run).exits(0);
        assert_eq!(judge.asked().len(), 3 * CASES);
        assert_eq!(findings(&project, out), expected);
    }
}

#[test]
fn a_ceiling_that_just_fits_is_no_stop() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    project
        .run(&format!(
            "{FILE} {} --max-requests {}",
            judge.flags(),
            3 * CASES
        ))
        .exits(0);
}

#[test]
fn a_dry_run_says_what_a_run_will_take_and_takes_nothing() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    let run = format!("{FILE} {} --repeats 2 --out run", judge.flags());
    let size = |more: &str| {
        project
            .run(&format!("{run} {more} --dry-run --json"))
            .exits(0)
            .json()
    };
    let count = |size: &Value, field: &str| size[field].as_u64().unwrap() as usize;

    let whole = size("");
    assert_eq!(
        (count(&whole, "trials"), count(&whole, "minRequests")),
        (6 * CASES, 6 * CASES)
    );
    assert!(count(&whole, "maxRequests") > 6 * CASES && count(&whole, "inputTokens") > 0);
    let shards = ["--shard 1/2", "--shard 2/2"].map(|shard| count(&size(shard), "trials"));
    assert_eq!(shards[0] + shards[1], 6 * CASES);
    assert!(judge.asked().is_empty() && !project.path("run").exists());

    project.run(&format!("{run} --max-requests 5")).exits(2);
    let journal = project.read("run/sweep.jsonl");
    let rest = count(&size("--resume"), "minRequests");
    assert_eq!(project.read("run/sweep.jsonl"), journal);
    project.run(&format!("{run} --resume")).exits(0);
    assert_eq!(judge.asked().len(), 5 + rest);
}
