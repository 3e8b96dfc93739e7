//! Cases of several steps.

use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::{Execution, Outcome, Referee, Reply, Role, Status};
use serde_json::{Value, json};

use crate::support::{call, outcome, play, reply, sequence, tea_room, works};

fn step(tool: &str) -> Value {
    json!({"functionName": tool})
}

fn optional(tool: &str) -> Value {
    json!({"functionName": tool, "optional": true})
}

fn brewing(tea: &str) -> Reply {
    Reply::calling(vec![ToolCall::new("brew", json!({"tea": tea}))])
}

#[test]
fn steps_come_in_order_with_look_ups_between() {
    let case = sequence(json!([step("brew"), step("pour"), optional("pay")]));
    assert_eq!(case.tool(), Some("pour"));
    assert_eq!(
        outcome(&case, &[&["brew"], &["menu"], &["pour"]]),
        Outcome::Ok
    );
    assert_eq!(outcome(&case, &[&["brew", "pour", "pay"]]), Outcome::Ok);
    assert_eq!(outcome(&case, &[&["pour"], &["brew"]]), Outcome::WrongTool);
    assert_eq!(
        outcome(&case, &[&["menu"], &["brew"]]),
        Outcome::NotSelected
    );
}

#[test]
fn a_trial_ends_at_its_last_required_call() {
    assert_eq!(
        outcome(&sequence(json!([step("brew")])), &[&["brew"], &["pay"]]),
        Outcome::Ok
    );
}

#[test]
fn the_first_step_that_fails_decides() {
    let case = sequence(json!([step("brew"), step("pour")]));
    let replies = [reply(&["brew"]), reply(&["pay"])];
    let verdict = play(&case, &tea_room(), None, &replies, |_| {
        Some(Execution::new(Status::Threw))
    });
    assert_eq!(
        (verdict.outcome, verdict.chosen),
        (Outcome::ExecError, Some("brew".into()))
    );
}

#[test]
fn an_unordered_group_takes_any_pairing_that_fits() {
    let case = sequence(
        json!([{"unordered": [step("brew"), {"functionName": "brew", "arguments": {"tea": "mint"}}]}]),
    );
    let ends = |teas: [&str; 2]| play(&case, &tea_room(), None, &teas.map(brewing), works).outcome;
    assert_eq!(ends(["mint", "rose"]), Outcome::Ok);
    assert_eq!(ends(["rose", "mint"]), Outcome::Ok);
    assert_eq!(ends(["rose", "rose"]), Outcome::BadArgs);
}

#[test]
fn forty_unordered_calls_do_not_explode() {
    let teas: Vec<_> = (0..40).map(|number| format!("tea {number}")).collect();
    let distinct = teas
        .iter()
        .map(|tea| json!({"functionName": "brew", "arguments": {"tea": tea}}));
    let replies: Vec<_> = teas.iter().rev().map(|tea| brewing(tea)).collect();
    for members in [distinct.collect(), vec![step("brew"); 40]] {
        let case = sequence(json!([{"unordered": members}]));
        assert_eq!(
            play(&case, &tea_room(), None, &replies, works).outcome,
            Outcome::Ok
        );
    }
}

#[test]
fn only_optional_calls_make_a_control_that_permits_them() {
    let case = sequence(json!([optional("menu")]));
    assert_eq!(case.tool(), None);
    assert_eq!(outcome(&case, &[&["menu"]]), Outcome::Declined);
    assert_eq!(outcome(&case, &[&["menu", "pay"]]), Outcome::FalsePositive);
}

#[test]
fn a_later_tool_is_looked_for_when_its_step_is_reached() {
    let case = sequence(json!([step("brew"), step("pour")]));
    let (full, mut first) = (tea_room(), tea_room());
    first.manifest.tools.retain(|tool| tool.name != "pour");
    let mut referee = Referee::new(&case, None);
    assert_eq!(
        referee.check_page(&first, &Default::default(), &first.manifest),
        None
    );
    assert_eq!(referee.screen(&reply(&["brew"]), &first.manifest), None);
    let brew = call("brew");
    assert_eq!(
        referee.observe(&brew, &first.manifest, works(&brew).as_ref()),
        None
    );
    assert_eq!(referee.awaited(), ["pour"]);
    assert_eq!(
        referee
            .clone()
            .check_page(&first, &Default::default(), &first.manifest)
            .unwrap()
            .unwrap()
            .outcome,
        Outcome::NotRegistered
    );
    assert_eq!(
        referee.check_page(&full, &Default::default(), &full.manifest),
        None
    );
}

#[test]
fn each_call_gets_its_role_and_its_mock() {
    let case = sequence(json!([{"functionName": "brew", "mockOutput": {"pot": 7}}, step("pour")]));
    let (referee, tools) = (Referee::new(&case, None), tea_room().manifest);
    let brew = referee.take(&call("brew"), &tools).unwrap();
    assert_eq!(
        (brew.role, brew.is_last, brew.mock_output),
        (Role::Expected, false, json!({"pot": 7}))
    );
    let menu = referee.take(&call("menu"), &tools).unwrap();
    assert_eq!(
        (menu.role, menu.skip, menu.mock_output),
        (Role::LookUp, None, json!({}))
    );
    let misspelt = referee
        .take(&ToolCall::new("menu", json!({"te": 1})), &tools)
        .unwrap();
    assert!(misspelt.skip.unwrap()["error"].is_string());
}
