//! Every rule has a firing and a silent snapshot.

use gauge_lint::{Capture, Config, Diagnostic, Linter, Manifest, Severity, Tool};
use serde_json::json;

use crate::examples;
use crate::support::{lint, many, tool};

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
                && !rule.fix().is_empty(),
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

#[test]
fn the_good_example_of_each_rule_has_no_error_or_warning() {
    for examples in examples::all() {
        let findings = lint(Config::default(), &examples.silent[0].1);
        let serious = findings
            .iter()
            .find(|finding| finding.severity() > Severity::Note);
        assert_eq!(serious.map(ToString::to_string), None, "{}", examples.rule);
    }
}

#[test]
fn a_finding_has_a_position_a_line_of_text_and_json() {
    let json = "[\n  {\"title\": \"Thé 🍵\", \"name\": \"brew\\u001b\", \"description\": \"\"}\n]";
    let findings = Linter::default().lint_json(json).unwrap();
    let finding = findings
        .iter()
        .find(|finding| finding.rule() == "name/invalid-characters")
        .unwrap();
    let line = finding.to_string();
    assert!(
        line.starts_with("2:22: error[name/invalid-characters]: ") && !line.contains('\u{1b}'),
        "{line}"
    );
    assert_eq!(
        &json[finding.position().unwrap().span.clone().unwrap()],
        r#""name": "brew\u001b""#
    );
    let stored = serde_json::to_value(finding).unwrap();
    assert_eq!(
        (&stored["severity"], &stored["position"]),
        (
            &"error".into(),
            &serde_json::json!({"line": 2, "column": 22})
        )
    );
}

#[test]
fn one_habit_is_one_finding() {
    let bare = |count| {
        let mut tools = many(count);
        for tool in tools.as_array_mut().unwrap() {
            tool["inputSchema"] = json!({});
        }
        lint(Config::default(), &tools)
    };
    let (two, three, four) = (bare(2), bare(3), bare(4));
    assert_eq!([two.len(), three.len(), four.len()], [2, 1, 1]);
    assert_eq!(three[0].tools(), ["t0", "t1", "t2"]);
    assert!(
        three[0]
            .detail()
            .ends_with("; the same goes for `t1` and `t2`")
    );
    assert_eq!(three[0].id(), four[0].id());
}

#[test]
fn an_id_outlasts_edits_around_its_fault_and_is_unique() {
    let ids = |input| {
        Vec::from_iter(
            lint(Config::default(), &input)
                .iter()
                .map(|finding| finding.id().to_owned()),
        )
    };
    let (thin, sound) = (|text: &str| tool(json!({"description": text})), &many(1)[0]);
    let before = ids(json!([thin("Makes tea.")]));
    assert_eq!(before, ["description/thin:7865c4d0"]);
    assert_eq!(before, ids(json!([sound, thin("Makes some tea.")])));
    let both = ids(json!([thin("Makes tea."), thin("Makes some tea.")]));
    assert_eq!(both[1..], [before[0].clone(), format!("{}-2", before[0])]);
}

#[test]
fn a_finding_on_several_pages_of_a_site_comes_once() {
    let pages = [
        ("/", "Makes tea."),
        ("/menu", "Makes tea."),
        ("/shop", "Sells tea in bags."),
    ]
    .map(|(url, description)| {
        let mut capture = Capture::of(Manifest::new(vec![Tool::new("tea", description)]));
        capture.url = url.to_owned();
        capture
    });
    let found = Linter::default().lint_pages(&pages);
    assert_eq!(
        Vec::from_iter(found.iter().map(|(page, _)| &*page.url)),
        ["/", "/shop"]
    );
}
