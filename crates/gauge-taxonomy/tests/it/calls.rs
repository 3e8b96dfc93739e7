//! The rule that decides one call, and what that says of its tool when `check` has chosen the arguments.

use gauge_taxonomy::page::Tool;
use gauge_taxonomy::run::TrialKey;
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::Reason::*;
use gauge_taxonomy::trial::{
    Assessment, Call, CallRecord, Cause, Execution, Fate, Origin, Reason, Repeat, RepeatKind,
    Reply, Request, RequestKind, ResponseBody, Role, Sent, Status, Step, Thrown, TrialRecord,
};
use serde_json::{Value, json};

use crate::support::changing;

const POT: &str = "http://localhost/pot";
const STATS: &str = "http://localhost/stats";

fn writer() -> Tool {
    Tool::new("brew", "")
}

fn reader() -> Tool {
    Tool::new("menu", "").with_hint("readOnlyHint")
}

fn with<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}

fn post(url: &str, status: u16) -> Request {
    with(Request::new("POST", url), |request| {
        request.status = Some(status);
        request.awaited = true;
    })
}

fn says(text: &str) -> Execution {
    Execution::returned(text.into())
}

fn sending(text: &str, requests: Vec<Request>) -> Execution {
    with(changing(says(text)), |execution| {
        execution.activity.requests = requests
    })
}

fn repeated(execution: Execution, kind: RepeatKind, again: &Execution) -> Execution {
    with(execution, |execution| {
        execution.repeats.push(Repeat::of(kind, again))
    })
}

fn catching(execution: Execution, change: fn(&mut Thrown)) -> Execution {
    with(execution, |execution| {
        execution.exceptions.push(with(
            Thrown::new("TypeError", "pot is null", Fate::Caught),
            change,
        ))
    })
}

fn throwing(class: &str, message: &str) -> Execution {
    with(
        Execution::stopped(Status::Threw, format!("it threw {class}: {message}")),
        |execution| {
            execution
                .exceptions
                .push(Thrown::new(class, message, Fate::EndedTheCall))
        },
    )
}

fn call_of(tool: &Tool) -> ToolCall {
    ToolCall::new(&tool.name, json!({"tea": "oolong"}))
}

#[track_caller]
fn assert_rules(table: Vec<(Tool, Execution, Result<Reason, Cause>)>) {
    for (row, (tool, execution, expected)) in table.into_iter().enumerate() {
        let ending = Call::new(&call_of(&tool), Some(&tool), &execution).ending();
        let rule = ending
            .clone()
            .map(|verdict| verdict.rule.unwrap())
            .map_err(|failure| failure.kind);
        assert_eq!(rule, expected, "row {row}: {ending:?}");
    }
}

#[test]
fn an_engine_error_is_told_from_a_deliberate_one() {
    #[rustfmt::skip]
    assert_rules(vec![
        (writer(), throwing("TypeError", "pot is null"), Ok(EngineError)),
        (writer(), throwing("DOMException", "Failed to execute 'querySelector'"), Ok(EngineError)),
        (writer(), throwing("DOMException", "The operation was aborted"), Ok(Refused)),
        (writer(), throwing("TypeError", "Failed to fetch"), Ok(Refused)),
        (writer(), throwing("Error", "Kein Wasser"), Ok(Refused)),
        (writer(), with(throwing("TypeError", "Kein Wasser"), |it| it.exceptions[0].is_deliberate = true), Ok(Refused)),
        (writer(), Execution::stopped(Status::Threw, "The site has a programming error"), Ok(EngineError)),
        (writer(), Execution::stopped(Status::TimedOut, "30 s"), Ok(TimedOut)),
        (writer(), Execution::stopped(Status::Crashed, "gone"), Ok(PageCrashed)),
    ]);
}

#[test]
fn a_caught_engine_error_counts_when_it_is_returned_or_nothing_is_done() {
    #[rustfmt::skip]
    assert_rules(vec![
        (reader(), catching(says("Hoppla: pot is null"), |_| {}), Ok(CaughtEngineError)),
        (reader(), catching(throwing("Error", "Hoppla: pot is null"), |_| {}), Ok(CaughtEngineError)),
        (reader(), catching(says("Minze"), |_| {}), Ok(Worked)),
        (writer(), catching(says("Fertig"), |_| {}), Ok(CaughtEngineError)),
        (writer(), catching(changing(says("Fertig")), |_| {}), Ok(Worked)),
        (writer(), catching(Execution::returned(json!([])), |_| {}), Ok(Worked)),
        (writer(), catching(says("Fertig"), |it| it.in_library = true), Ok(Worked)),
        (writer(), catching(says("Fertig"), |it| it.is_deliberate = true), Ok(Worked)),
        (writer(), catching(says("Fertig"), |it| it.class = "SyntaxError".into()), Ok(Worked)),
    ]);
}

#[test]
fn junk_is_a_fault_unless_it_is_data() {
    let page = |body: &str, change: fn(&mut Request)| {
        let request = with(post(POT, 404), |request| {
            request.method = "GET".into();
            request.got_html = true;
            request.received = Some(body.into());
        });
        sending(body, vec![with(request, change)])
    };
    #[rustfmt::skip]
    assert_rules(vec![
        (reader(), says("Korb: [object Object]"), Ok(ObjectAsText)),
        (reader(), with(says("Korb: [object Object]"), |it| it.junk_in_data.push("[object Object]".into())), Ok(Worked)),
        (reader(), page("Cannot GET /pot", |_| {}), Ok(PageAsResult)),
        (reader(), page("Kein solcher Tee", |it| it.carries_arguments = true), Ok(Worked)),
        (reader(), page("<h1>404</h1>", |it| it.carries_arguments = true), Ok(PageAsResult)),
        (reader(), page("<h1>404</h1>", |it| it.got_html = false), Ok(Worked)),
        (reader(), page("<div id=app>", |it| it.status = Some(200)), Ok(Worked)),
        (reader(), page("<div id=app>", |it| (it.status, it.got_app_shell) = (Some(200), true)), Ok(PageAsResult)),
        (reader(), with(page("<h1>404</h1>", |_| {}), |it| it.output = Some("Nichts".into())), Ok(Worked)),
    ]);
}

#[test]
fn a_repeat_shows_whether_a_refusal_is_passed_on() {
    let refused = || {
        with(post(POT, 409), |request| {
            request.received = Some(r#"{"grund": "Zu heiss", "tee": "oolong"}"#.into())
        })
    };
    let against =
        |first: Execution, again: Execution| repeated(first, RepeatKind::Succeeding, &again);
    let carrying = |request| with(request, |it: &mut Request| it.carries_arguments = true);
    #[rustfmt::skip]
    assert_rules(vec![
        (writer(), against(sending("Fertig um 12:01", vec![refused()]), says("Fertig um 12:02")), Ok(HiddenRefusal)),
        (writer(), against(sending("Status 409", vec![refused()]), says("Status 200")), Ok(Refused)),
        (writer(), against(sending("Geht nicht", vec![refused()]), says("Fertig")), Ok(Refused)),
        (writer(), sending("Zu heiss", vec![refused()]), Ok(Refused)),
        (writer(), sending("oolong", vec![refused()]), Err(Cause::UnclearResult)),
        (writer(), sending("[]", vec![with(refused(), |it| it.kind = RequestKind::Document)]), Ok(Refused)),
        (writer(), against(sending("Fertig", vec![refused(), post(STATS, 200)]), says("Fertig")), Ok(Worked)),
        (writer(), against(sending("Fertig", vec![refused(), post(STATS, 200)]), sending("Fertig", vec![post(STATS, 200)])), Ok(HiddenRefusal)),
        (writer(), against(sending("Geht nicht", vec![refused(), post(STATS, 200)]), says("Fertig")), Ok(Refused)),
        (writer(), against(sending("Ersetzt", vec![refused(), carrying(post(STATS, 200))]), says("Angelegt")), Ok(Worked)),
        (writer(), against(sending("Ersetzt", vec![refused(), post("http://localhost/pot/7", 200)]), says("Angelegt")), Ok(Worked)),
        (writer(), against(sending("Fertig", vec![with(post(POT, 200), |it| it.says_it_failed = true)]), says("Fertig")), Ok(HiddenRefusal)),
        (reader(), sending("Nichts", vec![post(POT, 404)]), Ok(Worked)),
        (writer(), with(says("Fertig"), |it| it.form_refusal = Some("Zu kurz".into())), Ok(Refused)),
    ]);
}

#[test]
fn a_request_that_the_call_does_not_depend_on_decides_nothing() {
    let aside = |url| with(post(url, 500), |it| it.awaited = false);
    let without_it =
        |first, again: Execution| repeated(first, RepeatKind::Unanswered(STATS.into()), &again);
    let both = || sending("Fertig", vec![post(STATS, 500), post(POT, 200)]);
    let get = || with(post(POT, 200), |it| it.method = "GET".into());
    #[rustfmt::skip]
    assert_rules(vec![
        (writer(), sending("Fertig", vec![aside(STATS), post(POT, 200)]), Ok(Worked)),
        (writer(), without_it(both(), says("Fertig")), Ok(Worked)),
        (writer(), without_it(both(), Execution::stopped(Status::TimedOut, "")), Ok(HiddenServerFailure)),
        (writer(), both(), Ok(HiddenServerFailure)),
        (writer(), sending("Fertig", vec![aside(POT)]), Ok(HiddenServerFailure)),
        (writer(), sending("Fertig", vec![aside("http://localhost/analytics")]), Err(Cause::UnclearResult)),
        (writer(), sending("Fertig", vec![get(), with(aside(STATS), |it| it.carries_arguments = true)]), Ok(HiddenServerFailure)),
        (reader(), sending("Minze", vec![aside(STATS)]), Ok(Worked)),
        (writer(), with(throwing("Error", "Kein Wasser"), |it| it.activity.requests.push(aside(STATS))), Ok(Refused)),
        (writer(), with(throwing("Error", "Kein Wasser"), |it| it.activity.requests.push(post(POT, 500))), Ok(ServerFailure)),
    ]);
}

#[test]
fn only_a_doubtful_call_is_repeated() {
    let (tool, call) = (writer(), call_of(&writer()));
    for (execution, expected) in [
        (sending("Fertig", vec![post(POT, 200)]), None),
        (sending("Fertig", vec![post(POT, 500)]), None),
        (
            sending("Fertig", vec![post(POT, 409)]),
            Some(RepeatKind::Succeeding),
        ),
        (sending("Error: zu heiss", vec![post(POT, 409)]), None),
        (
            repeated(
                sending("Fertig", vec![post(POT, 409)]),
                RepeatKind::Succeeding,
                &says(""),
            ),
            None,
        ),
        (
            sending("Fertig", vec![post(STATS, 500), post(POT, 200)]),
            Some(RepeatKind::Unanswered(STATS.into())),
        ),
    ] {
        assert_eq!(
            Call::new(&call, Some(&tool), &execution).next_repeat(),
            expected,
            "{:?}",
            execution.activity.lines()
        );
    }
}

#[test]
fn a_result_meets_its_schema_if_some_value_of_the_handler_would() {
    let typed = |kind: Value| {
        with(reader(), |tool| {
            tool.output_schema = Some(json!({"type": kind}))
        })
    };
    #[rustfmt::skip]
    assert_rules(vec![
        (typed(json!("string")), says("Operation succeeded"), Ok(Worked)),
        (typed(json!("string")), Execution::returned(json!({"a": 1})), Ok(Worked)),
        (typed(json!(["string", "null"])), Execution::returned(json!(90210)), Ok(Worked)),
        (typed(json!(["string", "null"])), Execution::returned(Value::Null), Ok(Worked)),
        (typed(json!("string")), says("undefined"), Ok(BreaksOutputSchema)),
        (typed(json!("object")), says("Minze"), Ok(BreaksOutputSchema)),
    ]);
}

#[test]
fn a_body_says_that_it_failed_by_its_shape() {
    #[rustfmt::skip]
    let table = [
        ("POST", "application/json", r#"{"errors": [{"message": "Nein"}], "data": {"add": null}}"#, true),
        ("POST", "application/json", r#"{"errors": [{"message": "Nein"}], "data": {"add": 1}}"#, false),
        ("POST", "application/json", r#"{"errors": [{"message": "Zeile 3"}], "imported": 9}"#, false),
        ("POST", "application/json", r#"[{"jsonrpc": "2.0", "id": 1, "error": {"code": 1}}]"#, true),
        ("POST", "application/json", r#"{"jsonrpc": "2.0", "id": 1, "result": 3}"#, false),
        ("POST", "application/json", r#"{"ok": false, "id": 7}"#, true),
        ("GET", "application/json", r#"{"success": false}"#, true),
        ("GET", "application/json", r#"{"success": false, "id": 7}"#, false),
        ("GET", "application/json", r#"[{"ok": false}]"#, false),
        ("POST", "text/x-component", "0:{\"a\":\"$@1\"}\n1:{\"ok\":false}\n", true),
        ("SEND", "", r#"431[{"success": false}]"#, true),
        ("SEND", "", r#"{"ok": true}"#, false),
    ];
    for (method, media_type, text, has_failed) in table {
        let body = ResponseBody::new(media_type, text);
        assert_eq!(body.failure(method).is_some(), has_failed, "{text}");
        assert_eq!(body.as_success().failure(method), None, "{text}");
    }
}

fn record_of(tool: &Tool, execution: Execution) -> TrialRecord {
    let call = call_of(tool);
    let ending = Call::new(&call, Some(tool), &execution).ending();
    let mut step = Step::new(Reply::default());
    step.made
        .push(CallRecord::new(call, Role::Expected, Some(execution)));
    with(
        TrialRecord::new(
            TrialKey::new("main", 1, 1, "case"),
            Some(&tool.name),
            ending,
        ),
        |record| record.steps.push(step),
    )
}

#[test]
fn a_failure_on_values_of_ours_may_be_a_refusal() {
    use Assessment::{Broken, EmptyResult, Refused, Suspect, Works};
    let lost = |kind| {
        with(Request::new("GET", "https://cdn.example/x"), |it| {
            (it.kind, it.third_party, it.awaited, it.error) =
                (kind, true, true, Some("net::ERR_FAILED".into()))
        })
    };
    // By the origin of the arguments: the page, free, guessed, and a guessed id.
    #[rustfmt::skip]
    let table = [
        (writer(), throwing("TypeError", "pot is null"), [Broken, Broken, Refused, Refused]),
        (writer(), throwing("ReferenceError", "pot is not defined"), [Broken; 4]),
        (writer(), throwing("SyntaxError", "Unexpected token"), [Broken, Refused, Refused, Refused]),
        (writer(), throwing("RangeError", "Invalid language tag: oolong"), [Broken, Refused, Refused, Refused]),
        (writer(), throwing("Error", "Datenbankfehler"), [Refused; 4]),
        (writer(), sending("Fertig", vec![post(POT, 500)]), [Broken, Broken, Broken, Refused]),
        (writer(), says("Korb: [object Object]"), [Broken; 4]),
        (writer(), says("undefined"), [Suspect, Suspect, Refused, Refused]),
        (reader(), Execution::returned(Value::Null), [Refused; 4]),
        (reader(), Execution::returned(json!({"teas": []})), [EmptyResult; 4]),
        (reader(), Execution::returned(json!({"valid": false})), [EmptyResult; 4]),
        (reader(), says("No teas found"), [Refused, EmptyResult, Refused, Refused]),
        (reader(), says("Your cart is empty"), [Works; 4]),
        (writer(), says("Please fill in the form first"), [Refused; 4]),
        (writer(), changing(says("Please enjoy")), [Works; 4]),
        (writer(), with(throwing("ReferenceError", "Vue is not defined"), |it| it.activity.requests.push(lost(RequestKind::Script))), [Refused; 4]),
        (writer(), with(throwing("TypeError", "pot is null"), |it| it.activity.requests.push(lost(RequestKind::Script))), [Broken, Broken, Refused, Refused]),
        (writer(), with(throwing("TypeError", "pot is null"), |it| it.activity.requests.push(lost(RequestKind::Data))), [Refused; 4]),
    ];
    for (row, (tool, execution, expected)) in table.into_iter().enumerate() {
        let record = record_of(&tool, execution);
        let sources = [
            (Origin::FromPage, false),
            (Origin::Free, false),
            (Origin::Guessed, false),
            (Origin::Guessed, true),
        ];
        let assessments = sources.map(|source| {
            let sent = with(Sent::default(), |sent| {
                (sent.origin, sent.guesses_an_identifier) = source
            });
            Assessment::of(&record, &tool, &sent)
        });
        assert_eq!(assessments, expected, "row {row}");
    }
}

#[test]
fn a_refusal_is_quoted_unless_results_are_hidden() {
    let refused = with(post("http://localhost/users/4711/pot", 409), |request| {
        request.received = Some("Guthaben 12".into())
    });
    let record = record_of(&writer(), sending("Error: Guthaben 12", vec![refused]));
    let failure = Assessment::Refused
        .conclude(&record, &writer(), &Sent::default())
        .unwrap_err();
    assert_eq!(failure.kind, Cause::NoArguments);
    assert_eq!(
        failure.cause.matches("Guthaben 12").count(),
        2,
        "{}",
        failure.cause
    );
    let hidden = failure.without_result().cause;
    assert!(
        hidden.contains("got 409") && !hidden.contains("Guthaben") && !hidden.contains("4711"),
        "{hidden}"
    );
}
