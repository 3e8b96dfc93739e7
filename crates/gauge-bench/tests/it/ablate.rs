//! Arms, what they cost, and the audit over them.

use gauge_bench::ablate::{Ablation, Arms};
use gauge_bench::audit::Audit;
use gauge_bench::{ErrorKind, Verdict};
use gauge_taxonomy::page::{Manifest, Tool};
use gauge_taxonomy::suite::Case;
use gauge_taxonomy::trial::Outcome;
use serde_json::json;

use crate::runs::{edited, manifest, number, once, plan, suite, sweep};

fn page() -> Manifest {
    manifest(&[("a", "Clear"), ("b", "Clear too")])
}

/// `a` fails only when it is vague beside a rival, and `b` whenever it is vague.
fn passes(case: &Case, shown: &Manifest, _: u32) -> bool {
    let is_vague = shown.tool(case.tool().unwrap()).unwrap().description == "Vague";
    !(is_vague && (case.tool() == Some("b") || shown.tool("rival").is_some()))
}

#[test]
fn it_finds_what_costs_alone_and_what_costs_only_together() {
    let arms = Arms::between(
        &page(),
        &manifest(&[("a", "Vague"), ("b", "Vague"), ("rival", "R")]),
    )
    .unwrap();
    let suite = suite(&["a", "b"], 20, 0);
    let plan = plan(&suite, 1)
        .with_arms(arms.alone_and_in_pairs().unwrap())
        .unwrap();
    let found = Ablation::of(&sweep(&suite, plan, &page(), passes)).unwrap();
    let rows: Vec<_> = found
        .arms
        .iter()
        .map(|arm| {
            (
                arm.arm.as_str(),
                arm.verdict == Verdict::Regression,
                arm.only_together,
                arm.interaction,
            )
        })
        .collect();
    assert_eq!(
        rows,
        [
            ("a:description", false, false, None),
            ("b:description", true, false, None),
            ("rival:added", false, false, None),
            ("a:description + b:description", true, false, Some(0.0)),
            ("a:description + rival:added", true, true, Some(-0.5)),
            ("b:description + rival:added", true, false, Some(0.0)),
            ("all changes", true, false, Some(-0.5)),
        ]
    );
}

#[test]
fn two_small_costs_that_merely_add_up_are_no_interaction() {
    let arms = Arms::between(&page(), &manifest(&[("a", "Vague"), ("b", "Vague")])).unwrap();
    let suite = suite(&["a", "b"], 20, 0);
    let plan = plan(&suite, 1)
        .with_arms(arms.alone_and_in_pairs().unwrap())
        .unwrap();
    let passes = |case: &Case, shown: &Manifest, _| {
        number(case) > 3 || shown.tool(case.tool().unwrap()).unwrap().description != "Vague"
    };
    let found = Ablation::of(&sweep(&suite, plan, &page(), passes)).unwrap();
    let verdicts: Vec<_> = found.arms.iter().map(|arm| arm.verdict).collect();
    assert_eq!(
        verdicts,
        [
            Verdict::Inconclusive,
            Verdict::Inconclusive,
            Verdict::Regression
        ]
    );
    assert!(!found.arms[2].only_together);
}

#[test]
fn all_the_derived_changes_together_give_the_other_manifest() {
    let typed = json!({"type": "object", "properties": {"x": {"type": "string"}}});
    let base = Manifest::new(vec![
        Tool::new("a", "A")
            .with_schema(typed.clone())
            .with_hint("readOnlyHint"),
        Tool::new("b", "B"),
        Tool::new("c", "C"),
    ]);
    let other = Manifest::new(vec![
        Tool::new("a", "A2"),
        Tool::new("b2", "B"),
        Tool::new("d", "D").with_schema(typed),
    ]);
    let arms = Arms::between(&base, &other)
        .unwrap()
        .alone_and_in_pairs()
        .unwrap();
    assert_eq!(arms.len(), 1 + 6 + 15 + 1);
    assert_eq!(
        arms.last().unwrap().apply(&base).shown().digest(),
        other.digest()
    );
    assert!(Arms::between(&base, &base).is_err());
}

#[test]
fn a_file_of_arms_is_checked_against_the_page() {
    let read = |patch| {
        Arms::from_json(
            &json!({"arms": [{"name": "x", "patches": [patch]}]}).to_string(),
            &page(),
        )
    };
    assert_eq!(
        read(json!({"tool": "a", "rename": "z"})).unwrap().alone()[1]
            .apply(&page())
            .shown()
            .tools[0]
            .name,
        "z"
    );
    for (patch, complaint) in [
        (json!({"tool": "a", "descripton": "D"}), "no `descripton`"),
        (json!({"tool": "q", "description": "D"}), "no tool `q`"),
        (json!({"tool": "a", "add": true}), "already has `a`"),
        (json!({"tool": "a"}), "changes nothing"),
    ] {
        let error = read(patch).unwrap_err().to_string();
        assert!(
            error.contains("arm `x`") && error.contains(complaint),
            "{error}"
        );
    }
    assert_eq!(
        Arms::from_json("[", &page()).unwrap_err().kind(),
        ErrorKind::Syntax
    );
}

#[test]
fn fillers_are_distinct_and_hints_can_be_taken_away() {
    let flooded = Arms::with_fillers(&[0, 200]).alone()[1].apply(&page());
    let names: std::collections::HashSet<_> = flooded
        .shown()
        .tools
        .iter()
        .map(|tool| &tool.name)
        .collect();
    assert_eq!(names.len(), 202);
    let hinted = Manifest::new(vec![Tool::new("a", "A").with_hint("readOnlyHint")]);
    assert!(
        Arms::without_hints(&hinted).unwrap().alone()[1]
            .apply(&hinted)
            .shown()
            .tools[0]
            .hints()
            .is_empty()
    );
    assert!(Arms::without_hints(&page()).is_err());
}

#[test]
fn too_many_changes_are_not_paired() {
    let many = Manifest::new(
        (0..21)
            .map(|n| Tool::new(format!("t{n}"), format!("T {n}")))
            .collect(),
    );
    let arms = Arms::between(&Manifest::default(), &many).unwrap();
    assert_eq!(arms.alone().len(), 22);
    assert_eq!(
        arms.alone_and_in_pairs().unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn the_audit_names_only_wrong_choices_that_no_manifest_rescues() {
    let suite = suite(&["a"], 4, 0);
    let first = once(&suite, |case| number(case) > 2);
    let second = sweep(&suite, plan(&suite, 1), &page(), |case, _, _| {
        number(case) > 1
    });
    let broken_handler = |run| {
        edited(
            run,
            |_| {},
            |record| {
                if record.key.case == "a-02" {
                    record.ending.as_mut().unwrap().outcome = Outcome::ExecError;
                }
            },
        )
    };
    let audit = Audit::of(&[broken_handler(&first), broken_handler(&second)]);
    assert!(audit.is_conclusive());
    assert_eq!(
        audit
            .suspects
            .iter()
            .map(|suspect| (suspect.id.as_str(), suspect.trials))
            .collect::<Vec<_>>(),
        [("a-01", 2)]
    );
    assert!(!Audit::of(&[first.clone(), first]).is_conclusive());
}
