//! Whole manifests: clean, degraded and malformed.

use gauge_lint::{Config, Diagnostic, Linter, Manifest, Severity};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{lint, many, page, schema, text, with};

fn twin(preset: &str, variant: &str) -> Vec<Diagnostic> {
    let manifest = Manifest::from_json_variant(
        include_str!("../../../../fixtures/twin/manifests.json"),
        variant,
    )
    .unwrap();
    Linter::new(Config::preset(preset).unwrap()).lint(&manifest)
}

fn rules(findings: &[Diagnostic]) -> Vec<&str> {
    findings.iter().map(Diagnostic::rule).collect()
}

#[test]
fn every_rule_is_silent_on_clean_input() {
    let rich = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {"pot": {"type": "object", "description": "A pot.", "properties": {"inner": {"$ref": "#/$defs/pot"}}}},
        "properties": {
            "size": {"enum": ["cup", "pot"], "default": "cup", "description": "How much."},
            "note": {"type": ["string", "null"], "description": "For the waiter."},
            "tea": {"anyOf": [text(), {"type": "array", "items": text()}]},
            "pot": {"$ref": "#/$defs/pot"},
        },
        "required": ["size", "tea", "pot"],
        "additionalProperties": false,
    });
    for input in [
        with(json!({})),
        page(json!({})),
        many(40),
        schema(Value::Null),
        schema(rich.to_string().into()),
        schema(rich),
    ] {
        assert_eq!(rules(&lint(Config::default(), &input)), [""; 0], "{input}");
    }
}

#[test]
fn the_clean_twin_has_no_errors_or_warnings() {
    for preset in ["default", "classic"] {
        let mut findings = twin(preset, "clean");
        findings.retain(|finding| finding.severity() > Severity::Note);
        assert_eq!(rules(&findings), [""; 0], "{preset}");
    }
}

#[test]
fn the_degraded_twin_has_both_and_errors_come_first() {
    for preset in ["default", "classic"] {
        let mut levels: Vec<_> = twin(preset, "degraded")
            .iter()
            .map(Diagnostic::severity)
            .collect();
        levels.dedup();
        assert_eq!(
            levels[..2],
            [Severity::Error, Severity::Warning],
            "{preset}"
        );
    }
}

#[test]
fn each_flaw_of_the_twin_is_found() {
    for (variant, rule) in [
        ("near-duplicate", "description/near-duplicate"),
        ("duplicate-tool", "description/duplicate"),
        ("thin", "description/thin"),
        ("schema", "schema/required-without-description"),
        ("pair", "description/indistinguishable-pair"),
    ] {
        assert!(
            rules(&twin("default", variant)).contains(&rule),
            "{variant}"
        );
    }
}

#[test]
fn an_entry_that_is_no_tool_is_one_finding() {
    assert_eq!(
        rules(&lint(Config::default(), &json!([null, "tea"]))),
        ["tool/malformed"; 2]
    );
}

fn any_json() -> impl Strategy<Value = Value> {
    let words = [
        "",
        "#",
        "#/properties/type",
        "object",
        "array",
        "type",
        "é\u{200D}",
        "aB",
        "(",
    ];
    let keys = [
        "type",
        "properties",
        "required",
        "items",
        "anyOf",
        "allOf",
        "$ref",
        "$defs",
        "enum",
        "description",
        "pattern",
        "a/~",
        "readOnlyHint",
    ];
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i8>().prop_map(Value::from),
        select(words.to_vec()).prop_map(Value::from)
    ];
    leaf.prop_recursive(5, 40, 4, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            3 => prop::collection::vec((select(keys.to_vec()), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn findings_on_any_tools_point_into_their_entries(
        entries in prop::collection::vec((any::<String>(), any::<String>(), any_json(), any_json()), 0..4),
    ) {
        let input = entries.iter().map(|(name, description, schema, hints)| {
            json!({"name": name, "description": description, "inputSchema": schema, "annotations": hints})
        }).collect();
        for preset in ["default", "classic"] {
            for finding in lint(Config::preset(preset).unwrap(), &input) {
                let entry: usize = finding.pointer().unwrap().split('/').nth(1).unwrap().parse().unwrap();
                prop_assert_eq!(&finding.tools()[0], &entries[entry].0);
            }
        }
    }
}
