//! Each limit holds, and its refusal names it.

use gauge_taxonomy::page::{MAX_TOOLS, Manifest};
use gauge_taxonomy::run::{Plan, Selection};
use gauge_taxonomy::text::{MAX_FILE_BYTES, parse_foreign_json};
use gauge_taxonomy::trial::{CallRecord, Execution, Role};
use gauge_taxonomy::{Error, ErrorKind};
use serde_json::{Value, json};

use crate::support::{SMALL_SUITE, assert_says, call, evals, refusal, suite};

#[track_caller]
fn assert_limit(error: Error, named: &str) {
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    assert_says(error, named);
}

fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

#[test]
fn bytes() {
    let text = " ".repeat(MAX_FILE_BYTES + 1);
    assert_limit(refusal(&text), "32 MiB");
    assert_limit(Manifest::from_json(&text).unwrap_err(), "32 MiB");
}

#[test]
fn levels() {
    let json = |levels: usize| {
        format!(
            r#"{{"notes": {}, "tools": [{{"name": "a", "utterances": ["b"]}}]}}"#,
            nested(levels - 1)
        )
    };
    let flow = |levels: usize| {
        format!(
            "tools: [{{name: a, utterances: [b]}}]\nnotes: {}",
            nested(levels - 1)
        )
    };
    let block = |levels: usize| {
        format!(
            "tools: [{{name: a, utterances: [b]}}]\nnotes:\n{}a",
            "- ".repeat(levels - 1)
        )
    };
    for write in [json, flow, block] {
        assert_eq!(suite(&write(64)).cases.len(), 1);
        assert_limit(refusal(write(65)), "64 levels");
        assert_limit(refusal(write(100_000)), "64 levels");
    }
    assert_eq!(Manifest::from_json(&nested(64)).unwrap().tools.len(), 1);
    assert_limit(Manifest::from_json(&nested(65)).unwrap_err(), "64 levels");
}

#[test]
fn yaml_aliases_cannot_multiply_without_end() {
    let doubling: String = (1..40)
        .map(|level| format!("x-{level}: &a{level} [*a{0}, *a{0}]\n", level - 1))
        .collect();
    assert_limit(
        refusal(format!("x-0: &a0 tea\n{doubling}tools: []\n")),
        "aliases",
    );
}

#[test]
fn tools() {
    let list = |count| json!(vec![json!({"name": "a"}); count]).to_string();
    assert_eq!(
        Manifest::from_json(&list(MAX_TOOLS)).unwrap().tools.len(),
        20_000
    );
    assert_limit(
        Manifest::from_json(&list(MAX_TOOLS + 1)).unwrap_err(),
        "20,000",
    );
}

#[test]
fn cases() {
    let table = |count| "text,tool\n".to_owned() + &"a,b\n".repeat(count);
    assert_eq!(suite(&table(100_000)).cases.len(), 100_000);
    assert_limit(refusal(table(100_001)), "100,000");
}

#[test]
fn calls_in_a_case() {
    assert_says(
        refusal(evals(&json!(vec![json!({"functionName": "a"}); 201]))),
        "200 calls",
    );
}

#[test]
fn a_pattern_of_endless_groups_is_refused() {
    let pattern = "(".repeat(100_000) + &")".repeat(100_000);
    assert_says(
        refusal(evals(
            &json!([{"functionName": "a", "result": {"$pattern": pattern}}]),
        )),
        "`$pattern`",
    );
}

#[test]
fn trials() {
    let plan =
        |sessions, repeats| Plan::new(&suite(SMALL_SUITE), Selection::default(), sessions, repeats);
    assert!(plan(2_500, 1_000).is_ok());
    assert_limit(plan(2_501, 1_000).unwrap_err(), "10 million");
    assert_limit(plan(u32::MAX, u32::MAX).unwrap_err(), "10 million");
}

#[test]
fn a_large_or_deep_result_is_stored_as_marked_text() {
    let stored = |output: Value| {
        CallRecord::new(call("a"), Role::Expected, Some(Execution::returned(output)))
            .execution
            .unwrap()
    };
    for output in [
        json!(["€".repeat(1 << 20)]),
        parse_foreign_json(&nested(65)).unwrap(),
        parse_foreign_json(&nested(10_000)).unwrap(),
    ] {
        let execution = stored(output);
        assert!(execution.output_cut);
        assert!(execution.output.unwrap().as_str().unwrap().len() <= 1 << 20);
    }
    assert!(!stored(parse_foreign_json(&nested(64)).unwrap()).output_cut);
}
