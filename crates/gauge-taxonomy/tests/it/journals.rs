//! Reading, resuming and merging journals.

use gauge_taxonomy::ErrorKind;
use gauge_taxonomy::run::{Header, Lines, Run, TrialKey};
use gauge_taxonomy::trial::{
    CallRecord, Cause, Execution, Outcome, Role, Step, TrialRecord, Unmeasured, Verdict,
};
use serde_json::json;

use crate::support::{assert_says, call, header, reply, tea_room};

fn measured(key: TrialKey, outcome: Outcome) -> TrialRecord {
    let mut record = TrialRecord::new(key, Some("brew"), Ok(Verdict::new(outcome, "thé")));
    let mut step = Step::new(reply(&["brew"]));
    step.reply.raw = "{}".into();
    let execution = Execution::returned(json!({"share": 0.1 + 0.2, "none": null}));
    step.made.push(CallRecord::new(
        call("brew"),
        Role::Expected,
        Some(execution),
    ));
    record.steps.push(step);
    record
}

fn passes(header: &Header) -> Vec<TrialRecord> {
    header
        .plan
        .keys()
        .map(|key| measured(key, Outcome::Ok))
        .collect()
}

pub(crate) fn journal(header: &Header, records: &[TrialRecord]) -> String {
    let lines = [json!(header)]
        .into_iter()
        .chain(records.iter().map(|record| json!(record)));
    lines.map(|line| format!("{line}\n")).collect()
}

pub(crate) fn complete() -> String {
    journal(&header(), &passes(&header()))
}

fn read(text: &str) -> Run {
    Run::read(text.as_bytes()).unwrap()
}

fn shard(part: &str) -> Run {
    let mut header = header();
    header.plan.shard = part.parse().ok();
    read(&journal(&header, &passes(&header)))
}

#[test]
fn a_journal_reads_back_as_written() {
    let run = read(&complete());
    assert_eq!(
        (run.header(), run.attempts()),
        (&header(), &passes(&header())[..])
    );
    assert_eq!((run.coverage().expected, run.coverage().missing()), (8, 0));
    assert_eq!(
        read(&format!("\u{FEFF}{}", complete().replace('\n', "\r\n\r\n"))),
        run
    );
    let abridged = Run::read_abridged(complete().as_bytes()).unwrap();
    assert_eq!(abridged.coverage(), run.coverage());
    assert_eq!(abridged.attempts()[0].steps[0].reply.raw, "");
}

#[test]
fn a_journal_cut_at_any_byte_keeps_its_whole_lines() {
    let text = complete();
    let ends: Vec<_> = text.match_indices('\n').map(|(end, _)| end).collect();
    for cut in 0..=text.len() {
        let part = &text.as_bytes()[..cut];
        let whole = ends.iter().filter(|end| **end <= cut).count();
        match Run::read(part) {
            Ok(run) => assert_eq!(run.coverage().measured as usize + 1, whole, "cut at {cut}"),
            Err(error) => assert!(
                whole == 0 && error.to_string().contains("no header"),
                "cut at {cut}: {error}"
            ),
        }
        let mut lines = Lines::new(part);
        while lines.next_entry().unwrap().is_some() {}
        assert_eq!(
            lines.whole_bytes() as usize,
            ends[..whole].last().map_or(0, |end| cut.min(end + 1))
        );
    }
}

#[test]
fn earlier_damage_is_an_error_with_its_line() {
    for damage in ["{\"arm\":", "{}", "tea"] {
        let text = complete();
        let mut lines: Vec<_> = text.lines().collect();
        lines[2] = damage;
        assert_says(
            Run::read(lines.join("\n").as_bytes()).unwrap_err(),
            "line 3 is damaged",
        );
    }
}

#[test]
fn a_missing_record_is_missing_from_the_coverage() {
    let mut records = passes(&header());
    records.remove(5);
    records.push(measured(
        TrialKey::new("main", 9, 1, "brew-01"),
        Outcome::Ok,
    ));
    let coverage = read(&journal(&header(), &records)).coverage();
    assert_eq!(
        (coverage.measured, coverage.first_missing[0].id()),
        (7, "2:1:brew-02".into())
    );
}

#[test]
fn the_first_measurement_stands() {
    let key = header().plan.keys().next().unwrap();
    let lost = TrialRecord::new(
        key.clone(),
        None,
        Err(Unmeasured::new(Cause::BrowserLost, "died")),
    );
    let records = [
        lost.clone(),
        measured(key.clone(), Outcome::BadArgs),
        measured(key.clone(), Outcome::Ok),
        lost,
    ];
    assert_eq!(
        read(&journal(&header(), &records[..1])).coverage().measured,
        0
    );
    assert_eq!(
        read(&journal(&header(), &records)).record(&key),
        Some(&records[1])
    );
}

#[test]
fn what_a_later_release_wrote_is_never_a_pass() {
    let later = complete().replacen(
        "\"outcome\":\"ok\"",
        "\"new\":1,\"outcome\":\"splendid\"",
        1,
    );
    let run = read(&later);
    assert_eq!(
        (run.coverage().missing(), run.attempts()[0].passes()),
        (1, false)
    );
    let error = Run::read(complete().replace("journal/1", "journal/2").as_bytes()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Version);
}

#[test]
fn a_resume_takes_other_transport_and_refuses_another_experiment() {
    let mut first = header();
    first.judge.base_url = Some("http://127.0.0.1:1/v1".into());
    let resumed = |edit: fn(&mut Header)| {
        let mut later = first.clone();
        edit(&mut later);
        Run::read((journal(&first, &passes(&first)) + &journal(&later, &[])).as_bytes())
    };
    let grown = resumed(|later| {
        (later.settings.concurrency, later.plan.sessions) = (9, 3);
        later.judge.base_url = Some("http://127.0.0.1:22/v1".into());
    });
    assert_eq!(grown.unwrap().coverage().missing(), 4);
    type Edit = fn(&mut Header);
    let refused: [(Edit, &str); 7] = [
        (
            |later| later.suite.cases[0].messages.clear(),
            "another suite",
        ),
        (|later| later.subject.url.push('x'), "another page"),
        (|later| later.judge.model.push('x'), "another judge"),
        (|later| later.judge.prompt = Some("2".into()), "prompt"),
        (|later| later.settings.max_steps = Some(1), "limit on steps"),
        (|later| later.plan.sessions = 1, "2 sessions"),
        (|later| later.plan.cases.truncate(1), "left out"),
    ];
    for (edit, why) in refused {
        assert_says(resumed(edit).unwrap_err(), why);
    }
}

#[test]
fn shards_merge_into_the_whole_run_in_any_order() {
    let merge = |parts: &[&str]| {
        parts
            .iter()
            .map(|part| shard(part))
            .reduce(|all, part| all.merge(part).unwrap())
            .unwrap()
    };
    let (merged, whole) = (merge(&["1/3", "2/3", "3/3"]), read(&complete()));
    assert!(merged.records().eq(whole.records()));
    assert_eq!(merged.header(), whole.header());
    assert_eq!(merge(&["3/3", "1/3", "2/3", "1/3"]), merged);
    assert_eq!(
        merge(&["1/3", "2/3"]).coverage().missing(),
        shard("3/3").coverage().expected
    );
}

#[test]
fn a_merge_refuses_conflicts() {
    let conflict = |other: Run| read(&complete()).merge(other).unwrap_err();
    let mut other = header();
    let key = other.plan.keys().next().unwrap();
    assert_says(
        conflict(read(&journal(&other, &[measured(key, Outcome::BadArgs)]))),
        "brew-01 (session 1, repeat 1)",
    );
    other.plan.repeats = 2;
    assert_says(conflict(Run::new(other.clone())), "another plan");
    other.judge.model.push('x');
    assert_says(conflict(Run::new(other)), "another judge");
}

#[test]
fn a_merge_refuses_shards_that_saw_other_tools() {
    let saw = |index: usize| {
        let mut record = passes(&header()).remove(index);
        record.manifest = Some(gauge_taxonomy::page::Manifest::new(
            tea_room().manifest.tools.split_off(index),
        ));
        read(&journal(&header(), &[record]))
    };
    assert_says(saw(0).merge(saw(1)).unwrap_err(), "other tools");
}

#[test]
fn a_header_that_no_run_could_have_written_is_refused() {
    for (pointer, value, why) in [
        ("/settings/gates/failUnder", json!(-1), "`failUnder` is -1"),
        (
            "/settings/gates/maxFalsePositiveRate",
            json!(5),
            "between 0 and 1",
        ),
        ("/plan/cases/1", json!("brew-01"), "`brew-01` twice"),
        ("/plan/cases/1", json!("gone"), "`gone`"),
        ("/suite/cases/1/id", json!("brew-01"), "the id `brew-01`"),
        (
            "/plan/arms",
            json!([{"name": "a"}, {"name": "a"}]),
            "two arms",
        ),
        ("/plan/shard/index", json!(3), "shard 3/2"),
        ("/plan/sessions", json!(0), "no trials"),
    ] {
        let mut edited = json!(shard("1/2").header());
        *edited.pointer_mut(pointer).unwrap() = value;
        let error = Run::read(format!("{edited}\n").as_bytes()).unwrap_err();
        assert_says(&error, why);
        assert_says(&error, "line 1");
    }
}

#[test]
fn a_judge_on_this_machine_is_the_same_on_any_port() {
    use gauge_taxonomy::run::{JudgeKind, JudgeStamp};

    let at = |host: &str, port: u16| {
        let mut stamp = JudgeStamp::new(JudgeKind::Model, "tiny");
        stamp.base_url = Some(format!("http://{host}:{port}/v1"));
        stamp
    };
    let may_move = |host| at(host, 8080).is_same(&at(host, 9090));
    assert!(
        ["localhost", "llm.localhost", "127.0.0.2", "[::1]"]
            .into_iter()
            .all(may_move)
    );
    assert!(!may_move("llm.example"));
}
