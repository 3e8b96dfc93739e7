//! Thresholds, and rules that are switched off.

use gauge_lint::Config;
use serde_json::{Value, json};

use crate::support::{lint, parameters, tools};

fn found(config: Config, input: &Value, rule: &str) -> Vec<String> {
    let findings = lint(config, input)
        .into_iter()
        .filter(|finding| finding.rule() == rule);
    findings
        .map(|finding| finding.tools().join(" + "))
        .collect()
}

#[test]
fn a_threshold_moves_its_rule() {
    let strict = Config::default().set("max-properties", 2.0).unwrap();
    assert_eq!(
        found(strict, &parameters(3), "schema/over-parameterised"),
        ["brew_tea"]
    );
}

#[test]
fn what_does_not_exist_or_is_out_of_range_is_refused() {
    for (result, why) in [
        (Config::preset("strict"), "no preset"),
        (Config::default().set("max-cups", 1.0), "no threshold"),
        (Config::default().set("near-duplicate", 70.0), "at most 1"),
        (Config::default().set("max-tools", f64::NAN), "0 or more"),
        (Config::default().disable("name/short"), "no rule"),
    ] {
        assert!(result.unwrap_err().to_string().contains(why), "{why}");
    }
}

#[test]
fn a_rule_or_a_family_is_switched_off() {
    let input = json!([{"name": "a b"}]);
    for pattern in ["name/invalid-characters", "name/*"] {
        let left = lint(Config::default().disable(pattern).unwrap(), &input);
        assert_eq!(
            Vec::from_iter(left.iter().map(|finding| finding.rule())),
            ["description/missing"]
        );
    }
}

#[test]
fn excusing_one_tool_excuses_its_pair_and_no_fault_of_another() {
    let input = tools(&[("get_tea", "Same."), ("get_bill", "Same.")]);
    let config = || Config::default().disable_for("get_tea", "*").unwrap();
    assert_eq!(found(config(), &input, "description/duplicate"), [""; 0]);
    assert_eq!(found(config(), &input, "description/thin"), ["get_bill"]);
    assert_eq!(
        found(config(), &input, "hints/missing-read-only"),
        ["get_bill"]
    );
    let hidden = json!({"pageOnly": input});
    assert_eq!(found(config(), &hidden, "page/stand-in"), ["get_bill"]);
}
