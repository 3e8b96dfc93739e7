//! The outcome table, row by row.

use gauge_taxonomy::page::{Capture, Manifest, Rejection, Support};
use gauge_taxonomy::suite::{Case, ToolCall};
use gauge_taxonomy::trial::{Execution, Outcome, Reply, Status, Verdict};
use serde_json::{Value, json};

use crate::support::{
    assert_says, changing, outcome, play, reply, sequence, tea_room, utterance, works,
};

fn plain() -> Case {
    utterance(json!({}))
}

fn on(page: &Capture) -> Verdict {
    play(&plain(), page, None, &[reply(&["brew"])], works)
}

fn with_arguments(fields: Value, arguments: &str) -> Verdict {
    let reply = Reply::calling(vec![ToolCall::from_text("brew", arguments)]);
    play(&utterance(fields), &tea_room(), None, &[reply], works)
}

fn after(fields: Value, execution: Execution) -> Verdict {
    play(
        &utterance(fields),
        &tea_room(),
        None,
        &[reply(&["brew"])],
        |_| Some(execution.clone()),
    )
}

fn returning(output: Value) -> Outcome {
    after(json!({}), Execution::returned(output)).outcome
}

#[test]
fn not_supported_when_the_page_is_denied_webmcp() {
    for support in [Support::InsecureOrigin, Support::Blocked("tools=()".into())] {
        let mut page = Capture::of(Manifest::default());
        page.support = support;
        assert_eq!(on(&page).outcome, Outcome::NotSupported);
    }
}

#[test]
fn not_registered_names_the_browsers_refusal() {
    let mut page = tea_room();
    page.manifest.tools.remove(0);
    assert_eq!(on(&page).outcome, Outcome::NotRegistered);
    let mut rejection = Rejection::default();
    (rejection.tool, rejection.error) = ("brew".into(), "InvalidStateError".into());
    page.rejections.push(rejection);
    assert_says(on(&page).reason, "InvalidStateError");
}

#[test]
fn not_discovered_when_only_the_page_lists_the_tool() {
    let mut page = tea_room();
    page.page_only.push(page.manifest.tools.remove(0));
    assert_eq!(on(&page).outcome, Outcome::NotDiscovered);
}

#[test]
fn not_selected_when_nothing_is_called() {
    assert_eq!(outcome(&plain(), &[]), Outcome::NotSelected);
}

#[test]
fn wrong_tool_for_another_an_invented_or_an_extra_acting_tool() {
    for calls in [
        &["pay"][..],
        &["Brew"],
        &["brew", "pay"],
        &["pay", "brew"],
        &["brew", "brew"],
        &["brew", "steep"],
    ] {
        assert_eq!(outcome(&plain(), &[calls]), Outcome::WrongTool, "{calls:?}");
    }
    let verdict = play(&plain(), &tea_room(), None, &[reply(&["pay"])], |_| {
        panic!("it was run")
    });
    assert_eq!(verdict.chosen.as_deref(), Some("pay"));
}

#[test]
fn wrong_tool_outranks_bad_args() {
    let case = utterance(json!({"expectedArgs": {"cups": 2}}));
    assert_eq!(outcome(&case, &[&["brew", "pay"]]), Outcome::WrongTool);
}

#[test]
fn read_only_calls_may_come_beside_or_before_the_expected_one() {
    for turns in [
        &[&["menu", "brew"][..]][..],
        &[&["brew", "menu"]],
        &[&["menu"], &["menu"], &["brew"]],
    ] {
        assert_eq!(outcome(&plain(), turns), Outcome::Ok, "{turns:?}");
    }
}

#[test]
fn look_ups_that_lead_nowhere_are_wrong_tool() {
    assert_eq!(outcome(&plain(), &[&["menu"]]), Outcome::WrongTool);
    assert_eq!(
        outcome(&plain(), &[&["menu"], &["menu"], &["menu"], &["brew"]]),
        Outcome::WrongTool
    );
    let replies = [reply(&["menu"]), reply(&["brew"])];
    assert_eq!(
        play(&plain(), &tea_room(), Some(1), &replies, works).outcome,
        Outcome::WrongTool
    );
}

#[test]
fn an_acceptable_tool_is_held_only_to_the_arguments_that_it_declares() {
    let case = utterance(json!({"acceptableTools": ["pour"], "expectedArgs": {"cups": 2}}));
    assert_eq!(outcome(&case, &[&["pour"]]), Outcome::Ok);
    assert_eq!(outcome(&case, &[&["brew"]]), Outcome::BadArgs);
}

#[test]
fn bad_args_names_each_sort_of_violation() {
    for (fields, arguments, kind) in [
        (json!({}), r#"{"tea": "#, "invalid_json"),
        (json!({}), "[1]", "not_an_object"),
        (json!({}), r#"{"cups": "2"}"#, "schema"),
        (json!({}), r#"{"milk": true}"#, "unknown_key"),
        (
            json!({"expectedArgs": {"cups": 2}}),
            "",
            "missing_expected_key",
        ),
        (
            json!({"expectedArgs": {"cups": 2}}),
            r#"{"cups": 3}"#,
            "wrong_value",
        ),
        (
            json!({"requiredArgKeys": ["tea"]}),
            "{}",
            "missing_required_key",
        ),
        (
            json!({"argConstraints": {"cups": {"gt": 2}}}),
            r#"{"cups": 2}"#,
            "constraint_violated",
        ),
        (
            json!({"forbiddenArgKeys": ["cups"]}),
            r#"{"cups": 2}"#,
            "forbidden_key",
        ),
    ] {
        let verdict = with_arguments(fields, arguments);
        let kinds: Vec<_> = verdict
            .violations
            .iter()
            .map(|found| found.kind.as_str())
            .collect();
        assert_eq!(
            (verdict.outcome.clone(), kinds),
            (Outcome::BadArgs, vec![kind])
        );
    }
}

#[test]
fn blank_arguments_spaces_and_an_absent_bounded_key_are_fine() {
    for (fields, arguments) in [
        (json!({}), " "),
        (
            json!({"expectedArgs": {"tea": "oolong", "cups": 2}}),
            r#"{"tea": " oolong ", "cups": 2.0}"#,
        ),
        (json!({"argConstraints": {"cups": {"gt": 2}}}), "{}"),
    ] {
        assert_eq!(
            with_arguments(fields, arguments).outcome,
            Outcome::Ok,
            "{arguments}"
        );
    }
}

#[test]
fn a_call_that_the_provider_could_not_read_is_bad_args() {
    let mut reply = Reply::default();
    reply.malformed = Some("tool_use_failed".into());
    assert_eq!(
        play(&plain(), &tea_room(), None, &[reply], works).outcome,
        Outcome::BadArgs
    );
}

#[test]
fn selected_when_the_call_is_held_back_or_mocked() {
    assert_eq!(
        play(&plain(), &tea_room(), None, &[reply(&["brew"])], |_| None).outcome,
        Outcome::Selected
    );
    assert_eq!(
        after(json!({"result": "x"}), Execution::new(Status::Mocked)).outcome,
        Outcome::Selected
    );
}

#[test]
fn awaiting_user_outranks_the_effect() {
    let waiting = Execution::stopped(Status::AwaitingUser, "confirm()");
    assert_eq!(
        after(json!({"effect": "changed"}), waiting).outcome,
        Outcome::AwaitingUser
    );
}

#[test]
fn exec_error_for_a_throw_a_hang_a_crash_or_an_error_shape() {
    for status in [Status::Threw, Status::TimedOut, Status::Crashed] {
        let verdict = after(json!({}), changing(Execution::stopped(status, "boom")));
        assert_eq!(
            (verdict.outcome, verdict.reason),
            (Outcome::ExecError, "boom".into())
        );
    }
    for output in [
        json!({"isError": true}),
        json!({"error": "no water"}),
        json!({"error": {}}),
        json!({"success": false}),
        json!({"ok": false}),
        json!(r#"{"ok": false}"#),
        json!({"content": [{"type": "text", "text": "no water"}], "isError": true}),
        json!({"content": [{"type": "text", "text": r#"{"error": "no water"}"#}]}),
    ] {
        assert_eq!(returning(output.clone()), Outcome::ExecError, "{output}");
    }
    for falsy in [json!(null), json!(false), json!(0), json!("")] {
        assert_eq!(returning(json!({"error": falsy})), Outcome::Ok);
    }
}

#[test]
fn an_error_passes_only_when_the_result_asks_for_it() {
    let refusal = || Execution::returned(json!({"success": false, "order": null}));
    let threw = || Execution::stopped(Status::Threw, "sold out");
    for (result, execution, expected) in [
        (json!({"success": false}), refusal(), Outcome::Ok),
        (
            json!({"error": {"$contains": "sold"}}),
            threw(),
            Outcome::Ok,
        ),
        (json!({"error": "closed"}), threw(), Outcome::ExecError),
        (json!({}), refusal(), Outcome::ExecError),
        (json!({"$type": "object"}), threw(), Outcome::ExecError),
        (
            json!({"order": {"$any": true}}),
            refusal(),
            Outcome::ExecError,
        ),
        (
            json!({"error": {"$any": true}}),
            Execution::stopped(Status::TimedOut, "30 s"),
            Outcome::ExecError,
        ),
    ] {
        assert_eq!(
            after(json!({"result": result}), execution).outcome,
            expected,
            "{result}"
        );
    }
}

#[test]
fn silent_fail_when_the_result_is_empty_and_nothing_changed() {
    assert_eq!(
        after(json!({}), Execution::new(Status::Completed)).outcome,
        Outcome::SilentFail
    );
    for empty in [
        json!(null),
        json!(""),
        json!({}),
        json!("{}"),
        json!("undefined"),
        json!("Operation succeeded"),
        json!({"content": []}),
        json!({"content": [{"type": "text", "text": ""}]}),
    ] {
        assert_eq!(returning(empty.clone()), Outcome::SilentFail, "{empty}");
        assert_eq!(
            after(json!({}), changing(Execution::returned(empty))).outcome,
            Outcome::Ok
        );
    }
    for answer in [
        json!([]),
        json!(0),
        json!(false),
        json!({"content": [], "page": 1}),
    ] {
        assert_eq!(returning(answer.clone()), Outcome::Ok, "{answer}");
    }
}

#[test]
fn silent_fail_when_the_effect_or_the_result_does_not_come() {
    let done = || Execution::returned(json!("done"));
    let mut missed = changing(done());
    missed.effect_missed = Some("#cup".into());
    for (fields, execution, expected) in [
        (json!({"effect": "changed"}), done(), Outcome::SilentFail),
        (json!({"effect": "changed"}), changing(done()), Outcome::Ok),
        (
            json!({"effect": [{"selector": "#cup"}]}),
            missed,
            Outcome::SilentFail,
        ),
        (
            json!({"result": "brewed"}),
            changing(done()),
            Outcome::SilentFail,
        ),
        (
            json!({"result": "Success"}),
            Execution::new(Status::Completed),
            Outcome::SilentFail,
        ),
        (
            json!({"result": "Success"}),
            changing(Execution::new(Status::Completed)),
            Outcome::Ok,
        ),
    ] {
        assert_eq!(
            after(fields.clone(), execution).outcome,
            expected,
            "{fields}"
        );
    }
}

#[test]
fn a_result_is_matched_against_the_normalised_output() {
    let text = r#"{"cups": 2, "tea": "sencha"}"#;
    for output in [
        json!(text),
        json!({"content": [{"type": "text", "text": text}, {"type": "text", "text": "more"}]}),
    ] {
        assert_eq!(
            after(json!({"result": {"cups": 2}}), Execution::returned(output)).outcome,
            Outcome::Ok
        );
    }
}

#[test]
fn ok_notes_an_acting_tool_that_changed_nothing() {
    let done = Execution::returned(json!("done"));
    assert!(after(json!({}), done.clone()).unchanged);
    assert!(!after(json!({}), changing(done.clone())).unchanged);
    let reads = sequence(json!([{"functionName": "menu"}]));
    let verdict = play(&reads, &tea_room(), None, &[reply(&["menu"])], |_| {
        Some(done.clone())
    });
    assert_eq!((verdict.outcome, verdict.unchanged), (Outcome::Ok, false));
}

#[test]
fn a_control_is_never_run() {
    let control = Case::control("c", "Hello.");
    let ends = |tools| {
        play(&control, &tea_room(), None, &[reply(tools)], |_| {
            panic!("it was run")
        })
        .outcome
    };
    assert_eq!(ends(&[]), Outcome::Declined);
    assert_eq!(ends(&["menu"]), Outcome::FalsePositive);
    assert_eq!(ends(&["invented"]), Outcome::FalsePositive);
}

#[test]
fn four_outcomes_pass() {
    let names = "not_supported not_registered not_discovered not_selected wrong_tool bad_args selected awaiting_user exec_error silent_fail ok declined false_positive";
    let outcomes: Vec<_> = names.split(' ').map(Outcome::from).collect();
    assert!(
        !outcomes
            .iter()
            .any(|outcome| matches!(outcome, Outcome::Unknown(_)))
    );
    let passing: Vec<_> = outcomes
        .iter()
        .filter(|outcome| outcome.passes())
        .map(Outcome::name)
        .collect();
    assert_eq!(passing, ["selected", "awaiting_user", "ok", "declined"]);
}
