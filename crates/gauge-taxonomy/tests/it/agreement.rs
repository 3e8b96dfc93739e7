//! The verdicts of `webmcp-evals` 0.0.3, and each place where ours differ.

use gauge_taxonomy::page::{Capture, Manifest, Tool};
use gauge_taxonomy::suite::value_matches;
use serde_json::{Value, json};

use crate::support::{assert_says, evals, play, refusal, reply, sequence, works};

fn table(text: &str) -> Vec<Value> {
    serde_json::from_str(text).unwrap()
}

#[test]
fn values_match_as_there_unless_the_suite_is_refused() {
    let refused = [
        ("dates do not compare", "`$gte` takes a number"),
        ("type integer never", "use `number`"),
        ("unknown $eq passes", "unknown operator `$eq`"),
        ("unknown $in passes", "unknown operator `$in`"),
        ("unknown beside known", "unknown operator `$regex`"),
    ];
    let rows = table(include_str!("../data/matcher-cases.json"));
    let mut refusals = 0;
    for row in &rows {
        let expected = json!([{"functionName": "a", "arguments": {"v": row["expected"]}}]);
        if let Some((_, why)) = refused.iter().find(|(note, _)| row["note"] == *note) {
            assert_says(refusal(evals(&expected)), why);
            refusals += 1;
            continue;
        }
        let case = sequence(expected);
        let pattern = &case.calls()[0].arguments.as_ref().unwrap()["v"];
        assert_eq!(
            value_matches(pattern, &row["actual"]),
            // There `$contains` never holds for a list.
            row["matches"] == true || row["note"] == "contains on array",
            "{row}"
        );
    }
    assert_eq!((rows.len(), refusals), (74, refused.len()));
}

#[test]
fn contains_takes_a_pattern_for_an_item_and_not_empty_any_content() {
    for (pattern, actual, matches) in [
        (
            json!({"$contains": {"id": 7}}),
            json!([{"id": 6}, {"id": 7, "name": "Tea"}]),
            true,
        ),
        (json!({"$contains": "tea"}), json!(["teapot"]), false),
        (
            json!({"$contains": {"$contains": "tea"}}),
            json!(["teapot"]),
            true,
        ),
        (json!({"$notEmpty": true}), json!([0]), true),
        (json!({"$notEmpty": true}), json!(0), true),
        (json!({"$notEmpty": true}), json!(" "), false),
        (json!({"$notEmpty": true}), json!({}), false),
        (json!({"$notEmpty": false}), json!([]), true),
    ] {
        assert_eq!(
            value_matches(&pattern, &actual),
            matches,
            "{pattern} {actual}"
        );
    }
    let tool = gauge_taxonomy::page::Tool::new("tag", "")
        .with_schema(json!({"properties": {"tags": {"type": "array"}}}));
    let mut call = gauge_taxonomy::suite::ExpectedCall::new("tag");
    call.arguments = Some(json!({"tags": {"$contains": "red"}}));
    let example = gauge_taxonomy::suite::Example::make(&call, &tool, "", "").unwrap();
    assert_eq!(example.call.arguments, json!({"tags": ["red"]}));
    let suite = b"tools: [{name: tag, utterances: [{text: Mark it., expectedArgs: {tags: {$contains: red}}}]}]";
    let file = gauge_taxonomy::suite::SuiteFile::parse(suite).unwrap();
    assert!(
        file.review(Some(&gauge_taxonomy::page::Manifest::new(vec![tool])))
            .is_empty()
    );
}

#[test]
fn a_number_under_contains_is_its_text() {
    assert!(value_matches(&json!({"$contains": 7}), &json!("room 17")));
    assert!(!value_matches(&json!({"$contains": 7}), &json!("room 18")));
}

#[test]
fn an_unknown_operator_never_holds() {
    assert!(!value_matches(&json!({"$eq": 1}), &json!(1)));
}

#[test]
fn sequences_pass_as_there_or_by_another_alignment() {
    let page = Capture::of(Manifest::new(
        ["a", "b", "c", "x"]
            .map(|name| Tool::new(name, "Acts."))
            .into(),
    ));
    let mut differences = Vec::new();
    for row in table(include_str!("../data/trajectory-cases.json")) {
        if row["expectedCall"] == json!([{"name": "a"}]) {
            assert_says(refusal(evals(&row["expectedCall"])), "unknown key `name`");
            continue;
        }
        let calls = row["calls"].as_array().unwrap();
        let calls: Vec<_> = calls.iter().filter_map(Value::as_str).collect();
        let case = sequence(row["expectedCall"].clone());
        let ours = play(&case, &page, None, &[reply(&calls)], works)
            .outcome
            .passes();
        if ours
            != row["rows"]
                .as_array()
                .unwrap()
                .iter()
                .all(|row| row == "pass")
        {
            differences.push((row["expectedCall"].clone(), ours));
        }
    }
    let (a, b) = (json!({"functionName": "a"}), json!({"functionName": "b"}));
    let optional = |name| json!({"functionName": name, "optional": true});
    assert_eq!(
        differences,
        [
            (json!([optional("a"), a]), true),
            (json!([{"unordered": [a, optional("x")]}, b]), true)
        ]
    );
}
