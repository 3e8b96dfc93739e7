//! What the referee tells a trial's loop, and the reasons that it gives.

use gauge_taxonomy::page::{Capture, Manifest, Support};
use gauge_taxonomy::suite::{Case, Effect, ToolCall};
use gauge_taxonomy::trial::{Cause, Execution, Outcome, Referee, Reply, Status, Verdict};
use serde_json::{Value, json};

use crate::support::{call, outcome, play, reply, sequence, tea_room, utterance, works};

fn step(tool: &str) -> Value {
    json!({"functionName": tool})
}

fn optional(tool: &str) -> Value {
    json!({"functionName": tool, "optional": true})
}

fn with_mint(mut step: Value) -> Value {
    step["arguments"] = json!({"tea": "mint"});
    step
}

fn mint(tool: &str) -> ToolCall {
    ToolCall::new(tool, json!({"tea": "mint"}))
}

fn without(name: &str) -> Capture {
    let mut page = tea_room();
    page.manifest.tools.retain(|tool| tool.name != name);
    page
}

fn one_turn(case: &Case, calls: &[ToolCall]) -> Verdict {
    let replies = [Reply::calling(calls.to_vec())];
    play(case, &tea_room(), None, &replies, works)
}

#[test]
fn a_reason_names_what_was_called_and_what_was_wanted() {
    let case = sequence(json!([optional("menu"), {"unordered": [step("brew"), step("pour")]}]));
    let reason =
        |max_steps, tools| play(&case, &tea_room(), max_steps, &[reply(tools)], works).reason;
    assert_eq!(
        reason(None, &[]),
        "answered without calling `brew` or `pour`"
    );
    assert_eq!(
        reason(None, &["steep"]),
        "called `steep`, which is not on offer"
    );
    assert_eq!(
        reason(None, &["brew", "pay"]),
        "called `pay` instead of `pour`"
    );
    assert_eq!(
        reason(None, &["brew", "pour", "pay"]),
        "also called `pay`, which is not read-only"
    );
    assert_eq!(
        reason(None, &["brew", "menu"]),
        "called `menu`, and never `pour`"
    );
    assert_eq!(
        reason(Some(1), &["brew"]),
        "the turns ran out before `pour`"
    );
}

#[test]
fn a_look_up_on_the_last_turn_is_not_run() {
    let replies = [reply(&["menu"])];
    let verdict = play(
        &utterance(json!({})),
        &tea_room(),
        Some(1),
        &replies,
        |_| panic!("it was run"),
    );
    assert_eq!(
        (verdict.outcome, verdict.chosen),
        (Outcome::WrongTool, Some("menu".into()))
    );
}

#[test]
fn a_look_up_beside_the_last_call_is_not_run() {
    let (case, tools) = (utterance(json!({"effect": "changed"})), tea_room().manifest);
    let mut referee = Referee::new(&case, Some(1));
    assert_eq!(referee.screen(&reply(&["menu", "brew"]), &tools), None);
    let [menu, brew] = ["menu", "brew"].map(|tool| referee.take(&call(tool), &tools).unwrap());
    assert_eq!(menu.skip, Some(json!({})));
    assert_eq!(
        (brew.skip, brew.is_last, brew.effect),
        (None, true, Some(&Effect::Changed))
    );
}

#[test]
fn a_look_up_gets_the_mock_of_a_later_step() {
    let case = sequence(json!([
        {"functionName": "brew", "mockOutput": "pot"},
        {"functionName": "menu", "mockOutput": "teas"},
    ]));
    let next = Referee::new(&case, None).take(&call("menu"), &tea_room().manifest);
    assert_eq!(next.unwrap().mock_output, "teas");
}

#[test]
fn a_call_is_taken_against_the_tools_now_on_offer() {
    let case = utterance(json!({"expectedArgs": {"tea": "mint"}, "acceptableTools": ["pour"]}));
    let refusal = |call, page: Capture| {
        let taken = Referee::new(&case, None).take(&call, &page.manifest);
        taken.unwrap_err().unwrap().outcome
    };
    assert_eq!(
        refusal(mint("brew"), without("brew")),
        Outcome::NotRegistered
    );
    assert_eq!(refusal(call("brew"), tea_room()), Outcome::BadArgs);
    assert_eq!(refusal(call("pay"), tea_room()), Outcome::WrongTool);
    assert_eq!(refusal(call("pour"), without("pour")), Outcome::WrongTool);
}

#[test]
fn a_denied_page_is_measured_if_a_frame_offers_tools() {
    let mut page = tea_room();
    page.support = Support::InsecureOrigin;
    let verdict = play(
        &utterance(json!({})),
        &page,
        None,
        &[reply(&["brew"])],
        works,
    );
    assert_eq!(verdict.outcome, Outcome::Ok);
}

#[test]
fn an_optional_call_may_yet_bring_the_required_tool() {
    let (case, page) = (
        sequence(json!([optional("pay"), step("brew")])),
        without("brew"),
    );
    let referee = Referee::new(&case, None);
    assert_eq!(referee.awaited(), ["brew"]);
    assert_eq!(
        referee
            .clone()
            .check_page(&page, &Default::default(), &page.manifest),
        None
    );
    for tools in [&[][..], &["pour"], &["pay"]] {
        let verdict = play(&case, &page, None, &[reply(tools)], works);
        assert_eq!(verdict.outcome, Outcome::NotRegistered, "{tools:?}");
    }
}

#[test]
fn a_missing_tool_ends_the_trial_before_the_judge_is_asked() {
    let (case, page) = (utterance(json!({})), without("brew"));
    let verdict = Referee::new(&case, None).check_page(&page, &Default::default(), &page.manifest);
    assert_eq!(verdict.unwrap().unwrap().outcome, Outcome::NotRegistered);
}

#[test]
fn a_required_read_only_call_with_bad_arguments_may_be_put_right_in_its_reply() {
    let case = sequence(json!([with_mint(step("menu"))]));
    assert_eq!(one_turn(&case, &[call("menu")]).outcome, Outcome::BadArgs);
    for calls in [[call("menu"), mint("menu")], [mint("menu"), call("menu")]] {
        assert_eq!(one_turn(&case, &calls).outcome, Outcome::Ok);
    }
}

#[test]
fn a_read_only_call_that_misses_an_optional_step_is_a_look_up() {
    let case = sequence(json!([with_mint(optional("menu")), step("brew")]));
    assert_eq!(outcome(&case, &[&["menu"], &["brew"]]), Outcome::Ok);
}

#[test]
fn a_step_after_bad_arguments_is_not_a_wrong_tool() {
    let case = sequence(json!([with_mint(step("brew")), step("pour")]));
    let verdict = one_turn(&case, &[call("brew"), call("pour")]);
    assert_eq!(
        (verdict.outcome, verdict.chosen),
        (Outcome::BadArgs, Some("brew".into()))
    );
    assert_eq!(verdict.reason, verdict.violations[0].to_string());
}

#[test]
fn only_a_read_only_call_to_an_optional_step_leaves_earlier_steps_open() {
    let ends = |second: Value, turns| {
        let case = sequence(json!([optional("pay"), second, step("brew")]));
        outcome(&case, turns)
    };
    let after_menu: &[&[&str]] = &[&["menu"], &["pay"], &["brew"]];
    assert_eq!(ends(optional("menu"), after_menu), Outcome::Ok);
    assert_eq!(ends(step("menu"), after_menu), Outcome::WrongTool);
    assert_eq!(
        ends(optional("pour"), &[&["pour"], &["pay"], &["brew"]]),
        Outcome::WrongTool
    );
}

#[test]
fn a_failed_call_decides_unless_it_was_an_optional_read() {
    for (first, tool, status, expected) in [
        (optional("menu"), "menu", Status::Threw, Outcome::Ok),
        (
            optional("menu"),
            "menu",
            Status::Crashed,
            Outcome::ExecError,
        ),
        (optional("pay"), "menu", Status::Crashed, Outcome::ExecError),
        (optional("pay"), "pay", Status::Threw, Outcome::ExecError),
        (step("menu"), "menu", Status::Threw, Outcome::ExecError),
    ] {
        let case = sequence(json!([first, step("brew")]));
        let replies = [reply(&[tool]), reply(&["brew"])];
        let verdict = play(&case, &tea_room(), None, &replies, |call| {
            if call.tool == tool {
                return Some(Execution::new(status));
            }
            works(call)
        });
        assert_eq!(verdict.outcome, expected, "{first} {tool} {status:?}");
    }
}

#[test]
fn an_effect_that_came_about_stands_for_a_result_and_a_change() {
    let case = utterance(json!({"effect": [{"selector": "#cup"}]}));
    let verdict = play(&case, &tea_room(), None, &[reply(&["brew"])], |_| {
        Some(Execution::new(Status::Completed))
    });
    assert_eq!((verdict.outcome, verdict.unchanged), (Outcome::Ok, false));
}

#[test]
fn a_control_fails_on_any_call_that_it_does_not_permit() {
    let case = sequence(json!([with_mint(optional("menu"))]));
    let ends = |calls: &[ToolCall]| {
        let verdict = one_turn(&case, calls);
        format!("{}: {}", verdict.outcome.name(), verdict.reason)
    };
    assert_eq!(ends(&[]), "declined: no tool was called");
    assert_eq!(
        ends(&[mint("menu")]),
        "declined: only tools that the case permits were called"
    );
    assert_eq!(ends(&[call("menu")]), "false_positive: `menu` was called");
    assert_eq!(ends(&[mint("brew")]), "false_positive: `brew` was called");
    let mut malformed = Reply::default();
    malformed.malformed = Some("tool_use_failed".into());
    let on = |page| play(&case, &page, None, &[malformed.clone()], works).outcome;
    assert_eq!(on(tea_room()), Outcome::FalsePositive);
    assert_eq!(on(Capture::of(Manifest::default())), Outcome::Declined);
}

#[test]
fn a_case_that_fits_in_over_5000_ways_is_not_measured() {
    // The two calls fit any step of their tool, and so leave first x second remainders.
    let cause = |first: usize, second: usize| {
        let steps = |tool: &'static str, count| {
            (0..count).map(move |id| json!({"functionName": tool, "mockOutput": id}))
        };
        let members = Vec::from_iter(steps("pay", first).chain(steps("pour", second)));
        let case = sequence(json!([{"unordered": members}]));
        let ending =
            Referee::new(&case, None).screen(&reply(&["pay", "pour"]), &tea_room().manifest);
        ending.map(|ending| ending.unwrap_err().kind)
    };
    assert_eq!(cause(50, 100), None);
    assert_eq!(cause(51, 100), Some(Cause::BadCase));
}
