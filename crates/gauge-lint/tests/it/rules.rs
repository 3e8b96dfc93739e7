//! Every rule has a firing and a silent snapshot.

use gauge_lint::{Config, Diagnostic, Linter, Severity};

use crate::examples;
use crate::support::lint;

fn render(finding: &Diagnostic) -> String {
    let source = finding.source().map(ToString::to_string);
    let place = finding
        .pointer()
        .or(source.as_deref())
        .unwrap_or("the whole");
    let detail = finding.detail().replace('\u{200B}', "<U+200B>");
    format!("  {} at {place}: {detail}\n", finding.severity())
}

#[test]
fn every_rule_has_examples_and_is_explained() {
    let mut tested: Vec<_> = examples::all()
        .iter()
        .map(|examples| examples.rule)
        .collect();
    let mut rules: Vec<_> = Linter::rules().map(|rule| rule.id()).collect();
    tested.sort_unstable();
    rules.sort_unstable();
    assert_eq!(tested, rules);
    for rule in Linter::rules() {
        assert!(
            rule.summary().ends_with('.')
                && rule.evidence().ends_with('.')
                && !rule.cure().is_empty(),
            "{}",
            rule.id()
        );
    }
}

#[test]
fn fires() {
    for examples in examples::all() {
        let mut shown = String::new();
        for (label, input) in &examples.fires {
            let mut findings = lint(Config::default(), input);
            findings.retain(|finding| finding.rule() == examples.rule);
            assert!(!findings.is_empty(), "{} missed: {label}", examples.rule);
            shown += &format!(
                "{label}\n{}",
                String::from_iter(findings.iter().map(render))
            );
        }
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(format!("{}.fires", examples.rule), shown);
        });
    }
}

/// The snapshot holds the errors and warnings that other rules raise on each near miss.
#[test]
fn silent() {
    for examples in examples::all() {
        let mut shown = String::new();
        for (label, input) in &examples.silent {
            let findings = lint(Config::default(), input);
            assert!(
                findings
                    .iter()
                    .all(|finding| finding.rule() != examples.rule),
                "{} fired on: {label}",
                examples.rule
            );
            let serious = findings
                .iter()
                .filter(|finding| finding.severity() > Severity::Note);
            shown += &format!(
                "{label}: {:?}\n",
                Vec::from_iter(serious.map(Diagnostic::rule))
            );
        }
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(format!("{}.silent", examples.rule), shown);
        });
    }
}
