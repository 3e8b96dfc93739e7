//! The preset `classic` has exactly the triggers and severities of webmcp-gauge 0.1.

use gauge_lint::{Config, Linter};
use serde_json::{Value, json};

use crate::support::{
    described, lint, many, named, optional, page, parameters, required, schema, tools, with,
};

#[track_caller]
fn check(input: Value, expected: &[&str]) {
    let findings = lint(Config::preset("classic").unwrap(), &input);
    let found: Vec<_> = findings
        .iter()
        .map(|finding| format!("{} {}", finding.severity(), finding.rule()))
        .collect();
    assert_eq!(found, expected);
}

/// Words that are each 20 characters long, so that no description is thin.
fn words(letters: &str) -> String {
    letters
        .chars()
        .map(|letter| letter.to_string().repeat(20) + " ")
        .collect()
}

#[test]
fn it_has_fourteen_rules_and_none_on_pages_or_hints() {
    assert_eq!(
        Linter::rules().filter_map(|rule| rule.in_classic()).count(),
        14
    );
    check(
        page(json!({"support": "insecure_origin", "forced": true})),
        &[],
    );
    check(
        with(json!({"name": "delete_all", "annotations": {"readOnlyHint": true}})),
        &[],
    );
}

#[test]
fn names() {
    for name in ["", "a.b", "-a", "a b", "é"] {
        check(named(name), &["error name/invalid-characters"]);
    }
    check(named("2_a-B"), &[]);
    check(named(&"a".repeat(64)), &[]);
    check(named(&"a".repeat(65)), &["warning name/too-long"]);
    check(
        tools(&[
            ("a", &words("abc")),
            ("a", &words("def")),
            ("a", &words("ghi")),
        ]),
        &[
            "error name/duplicate",
            "error name/duplicate",
            "warning description/indistinguishable-pair",
            "warning description/indistinguishable-pair",
            "warning description/indistinguishable-pair",
        ],
    );
    check(
        tools(&[
            ("aaaaaaaaaaaaaaaaaaaa", &words("abc")),
            ("AAAAAAAAAAAAAAAAAAAA", &words("def")),
        ]),
        &[],
    );
}

#[test]
fn one_description() {
    check(
        with(json!({"description": 7})),
        &["error description/missing"],
    );
    check(
        tools(&[("get_tea", " "), ("get_tea_x", " ")]),
        &["error description/missing"; 2],
    );
    check(
        described(&format!(" {} ", "a".repeat(59))),
        &["warning description/thin"],
    );
    check(described(&"a".repeat(60)), &[]);
    check(described(&"🍵".repeat(30)), &[]);
}

#[test]
fn pairs_of_descriptions() {
    let same = words("abc");
    check(
        tools(&[
            ("x", &same),
            ("y", &same.to_uppercase()),
            ("z", &same.replace(' ', "\n ")),
        ]),
        &["error description/duplicate"; 3],
    );
    check(
        tools(&[("x", &words("abcdefg")), ("y", &words("abcdefghij"))]),
        &["warning description/near-duplicate"],
    );
    check(
        tools(&[("x", &words("abcdefg")), ("y", &words("abcdefghijk"))]),
        &[],
    );
    check(tools(&[("x", &words("абвг")), ("y", &words("абвгд"))]), &[]);
}

#[test]
fn pairs_of_names() {
    let pair =
        |one, other, said: &str| tools(&[(one, &(words("abc") + said)), (other, &words("def"))]);
    let fires = ["warning description/indistinguishable-pair"];
    check(pair("sum_by_kind", "sum_by_day_now", ""), &fires);
    check(pair("sum_by_kind", "sum_by_day_now_x", ""), &[]);
    check(pair("sum_by_kind", "sum_by_day", "sums by kinds"), &fires);
    check(pair("sum_by_kind", "sum_by_day", "a sum"), &[]);
    check(pair("sum_by_id", "sum_by_day", "an id"), &[]);
    check(pair("sumByKind", "sumByDay", ""), &[]);
}

#[test]
fn schemas() {
    let as_text = json!(r#"{"type": "object"}"#);
    for broken in [
        json!(null),
        as_text,
        json!({"properties": {"a": {}}}),
        json!({"type": ["object"]}),
        json!({"type": "object", "properties": [], "required": ["a"]}),
    ] {
        check(schema(broken), &["error schema/not-object"]);
    }
    let live = with(json!({"inputSchema": {"type": "object"}, "inputSchemaWire": "string"}));
    check(page(json!({"manifest": {"tools": live}})), &[]);
    check(
        required(
            "a",
            json!({"type": "string", "enum": ["x"], "description": " "}),
        ),
        &["error schema/required-without-description"],
    );
    check(
        schema(json!({"type": "object", "required": ["a", "b"]})),
        &["error schema/required-without-description"; 2],
    );
    check(
        optional("a", json!({"type": "object", "properties": {"nested": {}}})),
        &["warning schema/undocumented-property"],
    );
    for kind in [json!(null), json!(""), json!(["string", "null"])] {
        check(
            optional(
                "a",
                json!({"type": kind, "enum": ["x"], "description": "A."}),
            ),
            &["warning schema/missing-type"],
        );
    }
    check(parameters(6), &[]);
    check(parameters(7), &["warning schema/over-parameterised"]);
}

#[test]
fn the_budget() {
    check(many(63), &[]);
    for (count, limit) in [(64, "64,"), (295, "64,"), (296, "296,")] {
        check(many(count), &["warning budget/headroom"]);
        let findings = lint(Config::preset("classic").unwrap(), &many(count));
        assert!(findings[0].tools().is_empty() && findings[0].detail().contains(limit));
    }
}

#[test]
fn a_rule_on_pairs_stops_before_it_fills_the_memory() {
    let same: Value = (0..500)
        .map(|number| json!({"name": format!("t{number}"), "description": "Brews."}))
        .collect();
    let findings = lint(Config::preset("classic").unwrap(), &same);
    let pairs = findings
        .iter()
        .filter(|finding| finding.rule() == "description/duplicate");
    assert_eq!(pairs.count(), 100_000);
}
