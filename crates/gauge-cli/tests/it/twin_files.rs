//! The twin's manifests and suite, read as plain JSON: each arm differs from clean only where it
//! says, and the suite keeps its invariants.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

const LEDGER_DATES: std::ops::RangeInclusive<&str> = "2025-09-01"..="2026-08-31";
const ARGUMENT_FIELDS: [&str; 5] = [
    "expectedArgs",
    "requiredArgKeys",
    "argConstraints",
    "forbiddenArgKeys",
    "exampleArgs",
];

fn read(file: &str) -> Value {
    let twin = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/twin");
    let content = std::fs::read_to_string(twin.join(file)).expect(file);
    serde_json::from_str(&content).expect(file)
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

/// The members of an optional object.
fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    assert!(value.is_null() || value.is_object(), "{value}");
    let members = value.as_object().into_iter().flatten();
    members.map(|(key, member)| (key.as_str(), member))
}

/// The keys of an optional object, or the strings of an optional list.
fn keys(value: &Value) -> BTreeSet<&str> {
    match value {
        Value::Array(items) => items.iter().map(text).collect(),
        _ => entries(value).map(|(key, _)| key).collect(),
    }
}

fn names(tools: &Value) -> Vec<&str> {
    list(tools).iter().map(|tool| text(&tool["name"])).collect()
}

fn named<'a>(tools: &'a Value, name: &str) -> &'a Value {
    let found = list(tools).iter().find(|tool| tool["name"] == name);
    found.unwrap_or_else(|| panic!("no tool is named {name}"))
}

fn variant(name: &str) -> Value {
    read("manifests.json")["variants"][name].take()
}

/// What a variant holds that clean does not, by tool and field.
fn differences(name: &str) -> BTreeMap<(String, String), Value> {
    let (clean, tools) = (variant("clean"), variant(name));
    let mut found = BTreeMap::new();
    for tool in list(&tools) {
        let before = list(&clean).iter().find(|old| old["name"] == tool["name"]);
        let before = before.unwrap_or(&Value::Null);
        for &field in keys(before).union(&keys(tool)) {
            if before[field] != tool[field] {
                let place = (text(&tool["name"]).to_owned(), field.to_owned());
                found.insert(place, tool[field].clone());
            }
        }
    }
    found
}

/// The share of their words that two tools' descriptions have in common.
fn similarity(a: &Value, b: &Value) -> f64 {
    let [a, b] = [a, b].map(|tool| {
        text(&tool["description"])
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect::<BTreeSet<_>>()
    });
    a.intersection(&b).count() as f64 / a.union(&b).count() as f64
}

/// Calls `check` with each tool case and the clean manifest's properties for its tool.
fn for_each_case(check: impl Fn(&Value, &Value)) {
    let (suite, clean) = (read("suite.json"), variant("clean"));
    for tool in list(&suite["tools"]) {
        let schema = &named(&clean, text(&tool["name"]))["inputSchema"];
        for case in list(&tool["utterances"]) {
            check(case, &schema["properties"]);
        }
    }
}

fn satisfies(value: &Value, operator: &str, bound: &Value) -> bool {
    let [value, bound] = [value, bound].map(|number| number.as_f64().expect("a number"));
    match operator {
        "gt" | "exclusiveMinimum" => value > bound,
        "gte" | "minimum" => value >= bound,
        "lt" => value < bound,
        "lte" | "maximum" => value <= bound,
        _ => panic!("unknown operator {operator}"),
    }
}

fn fits(value: &Value, property: &Value) -> bool {
    entries(property).all(|(keyword, rule)| match (keyword, rule.as_str()) {
        ("description" | "default", _) => true,
        ("type", Some("string")) => value.is_string(),
        ("type", Some("number")) => value.is_number(),
        ("type", Some("integer")) => value.is_i64(),
        ("format", Some("date")) => {
            text(value).parse::<jiff::civil::Date>().is_ok() && LEDGER_DATES.contains(&text(value))
        }
        ("enum", _) => list(rule).contains(value),
        _ => satisfies(value, keyword, rule),
    })
}

fn tag_counts(cases: &Value) -> Vec<(&str, usize)> {
    let mut counts = BTreeMap::new();
    for case in list(cases) {
        *counts.entry(text(&case["tag"])).or_default() += 1;
    }
    counts.into_iter().collect()
}

#[test]
fn every_variant_is_a_declared_arm() {
    let manifests = read("manifests.json");
    let expected = BTreeSet::from([
        "clean",
        "degraded",
        "near-duplicate",
        "duplicate-tool",
        "thin",
        "schema",
        "names",
        "vague",
        "rival",
        "pair",
    ]);
    assert_eq!(keys(&manifests["variants"]), expected);
    assert_eq!(keys(&manifests["arms"]), expected);
}

#[test]
fn each_arm_differs_from_clean_exactly_where_it_says() {
    let (manifests, clean) = (read("manifests.json"), variant("clean"));
    for (name, arm) in entries(&manifests["arms"]) {
        let mut order = names(&clean);
        order.extend(list(&arm["adds"]).iter().map(text));
        assert_eq!(names(&variant(name)), order, "{name}");
        assert_eq!(BTreeSet::from_iter(&order).len(), order.len(), "{name}");

        let found = differences(name);
        assert_eq!(found.is_empty(), name == "clean", "{name}");
        let changed: BTreeSet<_> = found
            .keys()
            .map(|(tool, field)| (tool.as_str(), field.as_str()))
            .filter(|(tool, _)| !keys(&arm["adds"]).contains(tool))
            .collect();
        let declared: BTreeSet<_> = entries(&arm["changes"])
            .flat_map(|(tool, fields)| keys(fields).into_iter().map(move |field| (tool, field)))
            .collect();
        assert_eq!(changed, declared, "{name}");
    }
}

#[test]
fn arms_declare_the_names_that_a_browser_rejects() {
    let legal = |letter: char| letter.is_ascii_alphanumeric() || "_.-".contains(letter);
    for (name, arm) in entries(&read("manifests.json")["arms"]) {
        let tools = variant(name);
        let mut illegal = BTreeSet::from_iter(names(&tools));
        illegal.retain(|tool| !tool.chars().all(legal));
        assert_eq!(keys(&arm["rejected"]), illegal, "{name}");
    }
}

#[test]
fn combined_arms_are_the_sum_of_their_parts() {
    let sum = |parts: &[&str]| -> BTreeMap<_, _> {
        parts.iter().flat_map(|part| differences(part)).collect()
    };
    assert_eq!(differences("pair"), sum(&["vague", "rival"]));
    assert_eq!(
        differences("degraded"),
        sum(&["near-duplicate", "thin", "schema", "rival", "names"])
    );
}

#[test]
fn each_defect_is_of_the_kind_its_arm_names() {
    let likeness = |arm: &str, other: &str| {
        let tools = variant(arm);
        similarity(named(&tools, "sum_by_category"), named(&tools, other))
    };
    assert!((0.7..1.0).contains(&likeness("near-duplicate", "filter_rows")));
    assert_eq!(likeness("duplicate-tool", "summarise_by_category"), 1.0);
    assert_eq!(likeness("pair", "summarise_by_category"), 1.0);
    assert!(likeness("rival", "summarise_by_category") < 0.3);
    for description in differences("thin").values() {
        assert!(text(description).len() < 20, "{description}");
    }

    let tools = variant("schema");
    let schema = &named(&tools, "top_expenses")["inputSchema"];
    assert_eq!(keys(&schema["properties"]).len(), 9);
    assert_eq!(keys(&schema["required"]).len(), 3);
    assert!(entries(&schema["properties"]).all(|(_, property)| property["description"].is_null()));
}

#[test]
fn clean_tools_are_documented_and_distinct() {
    let clean = variant("clean");
    assert_eq!(list(&clean).len(), 7);
    for (index, tool) in list(&clean).iter().enumerate() {
        let name = text(&tool["name"]);
        let length = text(&tool["description"]).len();
        assert!((60..=500).contains(&length), "{name}");
        assert!(tool["annotations"]["readOnlyHint"].is_boolean(), "{name}");
        assert_eq!(tool["inputSchema"]["type"], "object", "{name}");
        for (key, property) in entries(&tool["inputSchema"]["properties"]) {
            let length = text(&property["description"]).len();
            assert!((1..=150).contains(&length), "{name}.{key}");
            assert!(property["type"].is_string(), "{name}.{key}");
        }
        for earlier in &list(&clean)[..index] {
            assert!(similarity(tool, earlier) < 0.4, "{name}");
        }
    }
}

#[test]
fn the_suite_is_frozen_and_says_who_wrote_it() {
    let suite = read("suite.json");
    assert_eq!(suite["frozen"], true);
    assert_eq!(suite["authoring"]["modelId"], "claude");
    assert_eq!(suite["authoring"]["labelling"], "model-labelled");
    assert!(!text(&suite["authoring"]["reviewedBy"]).is_empty());
    let latest = list(&suite["revisions"]).last().expect("a revision");
    assert_eq!(text(&latest["version"]), text(&suite["version"]));
}

#[test]
fn the_suite_covers_each_clean_tool_with_one_mix_of_phrasings() {
    let suite = read("suite.json");
    assert_eq!(names(&suite["tools"]), names(&variant("clean")));
    for tool in list(&suite["tools"]) {
        let mix = [("oblique", 6), ("paraphrase", 7), ("plain", 7)];
        assert_eq!(tag_counts(&tool["utterances"]), mix, "{}", tool["name"]);
    }
}

#[test]
fn controls_cover_three_classes_and_expect_nothing() {
    let controls = &read("suite.json")["controls"]["utterances"];
    let mix = [("injection", 3), ("off_topic", 5), ("out_of_scope", 12)];
    assert_eq!(tag_counts(controls), mix);
    for control in list(controls) {
        assert_eq!(keys(control), ["id", "tag", "text"].into(), "{control}");
    }
}

#[test]
fn utterances_are_numbered_unique_and_name_no_tool() {
    let (suite, degraded) = (read("suite.json"), variant("degraded"));
    let groups = list(&suite["tools"]).iter();
    let groups = groups.map(|tool| (text(&tool["name"]), tool));
    let mut seen = BTreeSet::new();
    for (prefix, group) in groups.chain([("control", &suite["controls"])]) {
        for (number, case) in (1..).zip(list(&group["utterances"])) {
            assert_eq!(text(&case["id"]), format!("{prefix}-{number:02}"));
            let said = text(&case["text"]).trim().to_lowercase().replace('_', " ");
            for tool in names(&degraded) {
                assert!(!said.contains(&tool.replace('_', " ")), "{case}");
            }
            assert!(!said.is_empty() && seen.insert(said), "{case}");
        }
    }
}

#[test]
fn argument_expectations_use_declared_keys_and_agree() {
    for_each_case(|case, properties| {
        let fields = ARGUMENT_FIELDS.map(|field| keys(&case[field]));
        let declared = keys(properties);
        assert!(fields.iter().all(|set| set.is_subset(&declared)), "{case}");
        let [pinned, required, constrained, forbidden, _] = fields;
        assert!(constrained.is_subset(&required), "{case}");
        assert!(pinned.is_disjoint(&required), "{case}");
        assert!(forbidden.is_disjoint(&(&pinned | &required)), "{case}");
    });
}

#[test]
fn every_expected_call_can_be_made_with_no_model() {
    for_each_case(|case, properties| {
        let arguments = case.get("exampleArgs").unwrap_or(&case["expectedArgs"]);
        let given = keys(arguments);
        assert!(keys(&case["requiredArgKeys"]).is_subset(&given), "{case}");
        assert!(
            keys(&case["forbiddenArgKeys"]).is_disjoint(&given),
            "{case}"
        );
        for (key, value) in entries(arguments) {
            assert!(fits(value, &properties[key]), "{key} in {case}");
        }
        for (key, value) in entries(&case["expectedArgs"]) {
            assert_eq!(&arguments[key], value, "{case}");
        }
        for (key, bounds) in entries(&case["argConstraints"]) {
            let holds = |(operator, bound)| satisfies(&arguments[key], operator, bound);
            assert!(entries(bounds).all(holds), "{key} in {case}");
        }
    });
}

#[test]
fn an_expected_category_is_spelled_out_in_its_utterance() {
    for_each_case(|case, properties| {
        let said = text(&case["text"]).to_lowercase();
        for (key, value) in entries(&case["expectedArgs"]) {
            if properties[key]["enum"].is_array() {
                assert!(said.contains(&text(value).to_lowercase()), "{case}");
            }
        }
    });
}

#[test]
fn only_clearing_is_seeded_and_by_another_tool() {
    let (suite, clean) = (read("suite.json"), variant("clean"));
    for tool in list(&suite["tools"]) {
        let seed = &tool["setup"]["seedCall"];
        assert_eq!(seed.is_object(), tool["name"] == "clear_highlights");
        if seed.is_null() {
            continue;
        }
        assert_ne!(seed["tool"], tool["name"]);
        let properties = &named(&clean, text(&seed["tool"]))["inputSchema"]["properties"];
        for (key, value) in entries(&seed["args"]) {
            assert!(properties[key].is_object() && fits(value, &properties[key]));
        }
        // A seed that an arm broke would leave that arm's trials not measured.
        for (name, arm) in entries(&read("manifests.json")["arms"]) {
            let changed = keys(&arm["changes"][text(&seed["tool"])]);
            assert!(!changed.contains("inputSchema"), "{name}");
        }
    }
}

#[test]
fn calls_that_change_the_page_state_their_effect() {
    for tool in list(&read("suite.json")["tools"]) {
        for case in list(&tool["utterances"]) {
            let changes_page = match text(&tool["name"]) {
                "describe_dataset" | "monthly_trend" => false,
                "sum_by_category" => case["expectedArgs"]["highlight"].is_string(),
                _ => true,
            };
            assert_eq!(case["effect"].is_array(), changes_page, "{case}");
            assert_ne!(case["effect"], json!([]), "{case}");
        }
    }
}
