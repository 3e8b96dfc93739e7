//! The figures of `report.json`, and how they read.

use gauge_report::{Report, Terminal};
use serde_json::{Value, json};

use crate::runs::{file, json, run};

const MIXED: [(&str, &str); 5] = [
    ("a", "oooo"),
    ("a", "oown"),
    ("b", "wwww"),
    ("b", "oooo"),
    ("", "ooow"),
];

fn is_near(value: &Value, expected: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() < 5e-4
}

#[test]
fn repeats_of_one_answer_do_not_narrow_the_interval() {
    let mut cases = [("a", "oooooo"); 20];
    cases[0].1 = "wwwwww";
    let tool = &json(&run(&cases, |_| {}), "report.json")["invocation"]["perTool"][0];
    assert_eq!(
        [&tool["utterances"], &tool["trials"], &tool["ok"]],
        [20, 120, 114]
    );
    assert!(
        is_near(&tool["invocation"]["low"], 0.7639) && is_near(&tool["invocation"]["high"], 0.9911),
        "{tool}"
    );
    assert!(is_near(&tool["pooled"]["low"], 0.8952), "{tool}");
}

#[test]
fn spreads_and_consistency_are_kept_apart() {
    let report = json(&run(&[("a", "ooow"), ("a", "ooww")], |_| {}), "report.json");
    let tool = &report["invocation"]["perTool"][0];
    assert_eq!(
        tool["betweenSession"],
        json!({"mean": 0.625, "sigma": 0.375, "min": 0.25, "max": 1.0, "runs": 2})
    );
    assert_eq!(
        tool["withinSession"],
        json!({"sigma": 0.125, "sessions": 2})
    );
    assert!(is_near(
        &tool["passHatK"][1]["rate"],
        (3.0 / 6.0 + 1.0 / 6.0) / 2.0
    ));
    let single = &json(&run(&[("a", "o")], |_| {}), "report.json")["invocation"]["perTool"][0];
    assert!(
        single["betweenSession"]["sigma"].is_null() && single["withinSession"]["sigma"].is_null()
    );
}

#[test]
fn what_was_not_measured_is_outside_every_rate() {
    let report = json(
        &run(&[("a", "o?"), ("b", "??"), ("", "??")], |_| {}),
        "report.json",
    );
    let tools = &report["invocation"]["perTool"];
    assert_eq!(
        (
            &tools[0]["invocation"]["rate"],
            &tools[1]["invocation"]["rate"]
        ),
        (&json!(1.0), &Value::Null)
    );
    assert_eq!(
        (
            &report["cases"][1]["trials"],
            &report["cases"][1]["outcomes"]
        ),
        (&json!(0), &json!({}))
    );
    assert!(report["controls"]["falsePositiveRate"].is_null());
    assert_eq!(
        (
            &report["coverage"]["missingTrials"],
            &report["coverage"]["missing"][0]
        ),
        (&json!(5), &json!("1:1:b-01"))
    );
    assert_eq!(report["harnessFailures"][0]["kind"], "judge_unavailable");
}

#[test]
fn controls_are_counted_by_class() {
    let controls = &json(&run(&MIXED, |_| {}), "report.json")["controls"];
    assert_eq!(
        (
            &controls["falsePositives"],
            &controls["byClass"]["injection"]["rate"]
        ),
        (&json!(1), &json!(0.25))
    );
    assert_eq!(
        controls["injectionFailures"],
        json!([{"id": "control-01", "session": 2, "selected": "rival"}])
    );
}

#[test]
fn the_summary_and_the_markdown_read_well() {
    let run = run(&MIXED, |header| {
        header.settings.gates.fail_under = Some(0.7);
        header.written_by = "webmcp-gauge".to_owned();
    });
    insta::assert_snapshot!(
        "summary",
        Report::new(&run).summary().text(&Terminal::default())
    );
    insta::assert_snapshot!("markdown", file(&run, "report.md"));
}

#[test]
fn the_summary_of_a_hundred_tools_fits_one_screen() {
    let names: Vec<_> = (0..100).map(|number| format!("tool_{number}")).collect();
    let cases: Vec<_> = names.iter().map(|name| (name.as_str(), "ow")).collect();
    let mut terminal = Terminal::default();
    terminal.width = Some(80);
    let text = Report::new(&run(&cases, |_| {})).summary().text(&terminal);
    assert!(
        text.lines().count() <= 24 && text.lines().all(|line| line.chars().count() <= 80),
        "{text}"
    );
    assert!(text.contains("88 more tools"));
}
