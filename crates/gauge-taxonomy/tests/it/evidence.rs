//! What requests, errors and results make of a call, and of a tool that is missing.

use gauge_taxonomy::page::Capture;
use gauge_taxonomy::suite::{Case, ToolCall};
use gauge_taxonomy::trial::{
    Ending, Execution, Load, PageError, PageErrorKind, Referee, Repeat, RepeatKind, Request,
    RequestKind, Status,
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

fn request(method: &str, path: &str, status: u16) -> Request {
    let mut request = Request::new(method, format!("http://localhost:3000{path}"));
    request.status = Some(status).filter(|status| *status > 0);
    request.awaited = true;
    request
}

fn with(mut request: Request, change: impl FnOnce(&mut Request)) -> Request {
    change(&mut request);
    request
}

fn lost(method: &str, error: &str) -> Request {
    with(request(method, "/pot", 0), |it| {
        it.error = Some(format!("net::{error}"))
    })
}

fn foreign(request: Request) -> Request {
    with(request, |it| {
        (it.url, it.third_party) = ("https://api.example/pot".into(), true)
    })
}

fn held(kind: RequestKind) -> Request {
    with(foreign(request("POST", "", 0)), |it| {
        (it.held_back, it.awaited, it.kind) = (true, false, kind)
    })
}

fn script(status: u16) -> Request {
    with(request("GET", "/app.js", status), |it| {
        it.kind = RequestKind::Script
    })
}

fn sending(requests: Vec<Request>) -> Execution {
    let mut execution = changing(Execution::returned(json!("Brewed.")));
    execution.activity.requests = requests;
    execution
}

fn ending(case: &Case, page: &Capture, tool: &str, execution: &Execution) -> Ending {
    Referee::new(case, None)
        .observe(&call(tool), &page.manifest, Some(execution))
        .unwrap()
}

fn name(ending: Ending) -> String {
    ending.map_or_else(
        |failure| failure.kind.to_string(),
        |verdict| verdict.outcome.to_string(),
    )
}

fn brewed(fields: Value, execution: &Execution) -> String {
    name(ending(&utterance(fields), &tea_room(), "brew", execution))
}

#[test]
fn requests_decide_a_call_that_claims_success() {
    let idle = |request| with(request, |it| (it.idle, it.awaited) = (true, false));
    let to_sign_in = |path| {
        with(request("POST", path, 302), |it| {
            it.redirect = Some("http://localhost:3000/users/sign_in".into())
        })
    };
    #[rustfmt::skip]
    let table = [
        (vec![request("POST", "/pot", 201)], "ok"),
        (vec![request("PUT", "/pot", 400)], "unclear_result"),
        (vec![with(request("DELETE", "/pot", 500), |it| it.awaited = false)], "silent_fail"),
        (vec![lost("POST", "ERR_CONNECTION_REFUSED")], "silent_fail"),
        (vec![request("GET", "/pot", 404)], "ok"),
        (vec![request("GET", "/pot", 500)], "silent_fail"),
        (vec![lost("GET", "ERR_CONNECTION_REFUSED")], "silent_fail"),
        (vec![lost("GET", "ERR_ABORTED")], "ok"),
        (vec![request("POST", "/pot", 503), request("POST", "/pot", 200)], "ok"),
        (vec![request("POST", "/pot", 200), request("POST", "/pot", 503)], "silent_fail"),
        (vec![request("POST", "/graphql", 500), with(request("POST", "/graphql", 200), |it| it.variant = 1)], "silent_fail"),
        (vec![request("POST", "/pot", 500), request("GET", "/pot", 200)], "silent_fail"),
        (vec![foreign(request("POST", "", 500))], "ok"),
        (vec![foreign(request("GET", "", 401))], "ok"),
        (vec![with(request("POST", "/stats", 500), |it| it.kind = RequestKind::Beacon)], "ok"),
        (vec![with(request("GET", "/pot.png", 500), |it| it.kind = RequestKind::Asset)], "ok"),
        (vec![idle(request("POST", "/poll", 500))], "ok"),
        (vec![idle(request("GET", "/me", 401))], "ok"),
        (vec![with(request("GET", "/teas", 500), |it| it.idle = true)], "silent_fail"),
        (vec![with(request("POST", "/track", 404), |it| it.idle = true), request("POST", "/pot", 200)], "ok"),
        (vec![request("POST", "/pot", 401)], "signed_out"),
        (vec![request("POST", "/pot", 401), request("POST", "/refresh", 200), request("POST", "/pot", 200)], "ok"),
        (vec![to_sign_in("/pot")], "signed_out"),
        (vec![to_sign_in("/log-out")], "ok"),
        (vec![script(502)], "page_unavailable"),
        (vec![request("POST", "/pot", 0)], "unsettled"),
        (vec![held(RequestKind::Data)], "ok"),
        (vec![with(held(RequestKind::Data), |it| it.carries_arguments = true)], "selected"),
        (vec![with(held(RequestKind::Data), |it| it.to_own_api = true)], "selected"),
        (vec![with(held(RequestKind::Data), |it| it.method = "PUT".into())], "selected"),
        (vec![with(held(RequestKind::Data), |it| it.third_party = false)], "selected"),
        (vec![with(held(RequestKind::Data), |it| (it.carries_arguments, it.by_another_site) = (true, true))], "ok"),
        (vec![held(RequestKind::Socket)], "selected"),
        (vec![held(RequestKind::Beacon)], "ok"),
        (vec![held(RequestKind::Data), request("POST", "/pot", 500)], "silent_fail"),
    ];
    for (requests, expected) in table {
        let execution = sending(requests);
        assert_eq!(
            brewed(json!({}), &execution),
            expected,
            "{:?}",
            execution.activity.lines()
        );
    }
}

#[test]
fn a_held_write_excuses_only_a_failure_that_it_can_have_caused() {
    let ended = |status, request| {
        let mut execution = Execution::stopped(status, "it threw TypeError");
        execution.activity.requests = vec![request];
        brewed(json!({}), &execution)
    };
    assert_eq!(ended(Status::Threw, held(RequestKind::Data)), "exec_error");
    assert_eq!(
        ended(
            Status::Threw,
            with(held(RequestKind::Data), |it| it.awaited = true)
        ),
        "selected"
    );
    assert_eq!(ended(Status::TimedOut, held(RequestKind::Data)), "selected");
    assert_eq!(
        ended(Status::TimedOut, held(RequestKind::Beacon)),
        "exec_error"
    );

    let mut execution = Execution::returned(Value::Null);
    execution.activity.requests = vec![held(RequestKind::Beacon)];
    let verdict = ending(&utterance(json!({})), &tea_room(), "brew", &execution).unwrap();
    assert_eq!(verdict.held_back_from.as_deref(), Some("api.example"));
    let two_steps = sequence(json!([{"functionName": "brew"}, {"functionName": "pour"}]));
    assert_eq!(
        name(ending(&two_steps, &tea_room(), "brew", &execution)),
        "held_back"
    );
}

#[test]
fn only_the_calls_own_uncaught_errors_fail_it() {
    let raising = |kind, message: &str, change: fn(&mut Execution)| {
        let mut execution = sending(vec![]);
        execution
            .activity
            .errors
            .push(PageError::new(kind, message));
        change(&mut execution);
        brewed(json!({}), &execution)
    };
    use PageErrorKind::*;
    assert_eq!(raising(Exception, "x is null", |_| {}), "exec_error");
    assert_eq!(raising(Rejection, "x is null", |_| {}), "exec_error");
    assert_eq!(raising(Console, "x is null", |_| {}), "ok");
    assert_eq!(
        raising(Exception, "x is null", |it| it.activity.errors[0].idle =
            true),
        "ok"
    );
    assert_eq!(
        raising(Exception, "x is null", |it| it.activity.errors[0]
            .third_party = true),
        "ok"
    );
    let offline = |it: &mut Execution| {
        it.activity
            .requests
            .push(foreign(lost("GET", "ERR_NAME_NOT_RESOLVED")))
    };
    assert_eq!(
        raising(Rejection, "TypeError: Failed to fetch", offline),
        "ok"
    );
    assert_eq!(raising(Rejection, "x is null", offline), "exec_error");
}

#[test]
fn a_result_that_says_that_it_failed_does() {
    let text = |text: &str| json!({"content": [{"type": "text", "text": text}]});
    let (fails, works, empty) = ("exec_error", "ok", "silent_fail");
    #[rustfmt::skip]
    let table = [
        // The result, then its outcome from a tool that acts and from one that reads.
        (json!({"status": "Error"}), fails, fails),
        (json!({"status": "failed"}), fails, works),
        (json!({"status": 502}), fails, works),
        (json!({"content": [], "structuredContent": {"success": false}}), fails, fails),
        (text(r#"{"status": "error"}"#), fails, fails),
        (json!({"errors": [{"message": "No."}], "data": null}), fails, fails),
        (json!({"errors": ["Slow."], "data": {"pot": 1}}), works, works),
        (json!({"errors": [], "message": "Done"}), works, works),
        (json!({"errors": 3}), works, works),
        (json!({"message": "Error: no water"}), fails, fails),
        (json!({"title": "Error: failed to deploy", "id": 4}), works, works),
        (json!("ERROR: `tea` must be a name."), fails, fails),
        (json!("❌ **Error:** no water"), fails, fails),
        (json!("TypeError: pot is null"), fails, fails),
        (json!("Error brewing the tea: no water"), fails, fails),
        (json!("Error 503: try later"), fails, fails),
        (text("Failed to brew."), fails, fails),
        (text("Brewing failed:\nno water"), fails, fails),
        (json!("Request failed: 500"), fails, fails),
        (json!("Could not load the teas."), fails, fails),
        (json!("Payment failed."), fails, works),
        (json!("Invalid size. Use S, M or L."), "unclear_result", works),
        (json!({"error": 2, "warn": 4}), fails, works),
        (json!({"error": 404, "message": "No."}), fails, fails),
        (json!({"id": 17, "status": "error"}), fails, works),
        (json!({"status": "error", "message": "No.", "errorCode": 7, "details": ["x"]}), fails, fails),
        (json!("Couldn't find any tea like that."), works, works),
        (json!("Topping corn not found"), works, works),
        (json!("Error handling, a guide: chapter 2"), works, works),
        (json!("Errors: none"), works, works),
        (json!("Failed payments: 2"), works, works),
        (json!("Failed: 0, passed: 9"), works, works),
        (json!("2 of 9 checks failed: a, b"), works, works),
        (json!("Orders that failed: A17"), works, works),
        (json!("Last error: none"), works, works),
        (json!("Brewed.\nError: the timer is slow"), works, works),
        (text("undefined"), empty, empty),
        (json!({"content": [{"type": "audio", "data": "AAAA"}]}), works, works),
        (json!({"content": [{"type": "resource_link", "uri": "file:///menu"}]}), works, works),
        (json!({"content": [{"type": "image", "data": ""}]}), empty, empty),
    ];
    let reads = sequence(json!([{"functionName": "menu"}]));
    for (output, acting, reading) in table {
        let execution = Execution::returned(output.clone());
        let read = name(ending(&reads, &tea_room(), "menu", &execution));
        assert_eq!(
            (brewed(json!({}), &execution).as_str(), read.as_str()),
            (acting, reading),
            "{output}"
        );
    }
}

#[test]
fn a_large_result_is_judged_as_a_small_one_is() {
    let rows =
        Value::from_iter((0..40_000).map(|id| json!({"id": id, "name": "a long enough name"})));
    for (output, expected) in [
        (json!({"rows": rows, "success": true}), "ok"),
        (json!({"rows": rows, "success": false}), "exec_error"),
        (
            json!({"content": [{"type": "text", "text": json!({"rows": rows, "status": "error"}).to_string()}]}),
            "exec_error",
        ),
    ] {
        let mut execution = Execution::returned(output.to_string().into());
        assert_eq!(brewed(json!({}), &execution), expected);
        assert!(
            execution.take_large_output().unwrap().len()
                > 10 * json!(execution.output).to_string().len()
        );
        assert_eq!(brewed(json!({}), &execution), expected);
    }
}

#[test]
fn a_case_may_expect_an_error_but_not_match_one_by_chance() {
    for (result, output, status, expected) in [
        (
            json!({"status": "error"}),
            json!({"status": "error"}),
            409,
            "ok",
        ),
        (
            json!({"$contains": "sold out"}),
            json!("Error: sold out"),
            409,
            "ok",
        ),
        (
            json!({"$contains": "already"}),
            json!("It is already brewing."),
            409,
            "ok",
        ),
        (
            json!({"$contains": "order"}),
            json!("Failed to place the order"),
            200,
            "exec_error",
        ),
        (json!("Brewed."), json!("Brewed."), 409, "silent_fail"),
        (json!("No teas."), json!("No teas."), 503, "silent_fail"),
        (
            json!({"success": true}),
            json!({"success": true}),
            500,
            "silent_fail",
        ),
    ] {
        let mut execution = sending(vec![request("POST", "/pot", status)]);
        execution.output = Some(output);
        execution
            .repeats
            .push(Repeat::of(RepeatKind::Succeeding, &sending(vec![])));
        assert_eq!(
            brewed(json!({"result": result}), &execution),
            expected,
            "{result}"
        );
    }
}

#[test]
fn a_result_must_fit_the_output_schema() {
    let mut page = tea_room();
    page.manifest.tools[0].output_schema = Some(
        json!({"type": "object", "required": ["cups"], "properties": {"cups": {"type": "integer"}}}),
    );
    for (output, expected) in [
        (json!({"cups": 2}), "ok"),
        (
            json!({"content": [{"type": "text", "text": "Two cups."}], "structuredContent": {"cups": 2}}),
            "ok",
        ),
        (
            json!({"content": [{"type": "text", "text": r#"{"cups": 2}"#}]}),
            "ok",
        ),
        (json!({"cups": "2"}), "exec_error"),
        (json!("undefined"), "exec_error"),
    ] {
        let execution = changing(Execution::returned(output.clone()));
        assert_eq!(
            name(ending(&utterance(json!({})), &page, "brew", &execution)),
            expected,
            "{output}"
        );
    }
}

#[test]
fn an_effect_that_held_before_proves_nothing_unless_something_changed() {
    let fields = json!({"effect": [{"selector": "#pot"}]});
    let mut execution = Execution::returned(json!("Brewed."));
    execution.effect_held_before = true;
    assert_eq!(brewed(fields.clone(), &execution), "bad_case");
    assert_eq!(brewed(fields, &changing(execution)), "ok");
}

#[test]
fn a_missing_tool_is_the_pages_fault_only_when_the_load_was_sound() {
    let load = |requests: Vec<Request>, thrown: &str| {
        let mut load = Load::default();
        load.activity.requests = requests;
        load.activity
            .errors
            .extend((!thrown.is_empty()).then(|| PageError::new(PageErrorKind::Exception, thrown)));
        load
    };
    let at = |url: &str, password_form| {
        let mut load = Load::default();
        (load.redirected_to, load.password_form) = (Some(url.to_owned()), password_form);
        load
    };
    let mut page = tea_room();
    page.manifest.tools.remove(0);
    #[rustfmt::skip]
    let table = [
        (load(vec![], "TypeError: prefs is null"), "not_registered", "prefs is null"),
        (load(vec![script(404)], ""), "not_registered", "/app.js got 404"),
        (load(vec![script(429)], ""), "page_unavailable", "got 429"),
        (load(vec![with(lost("GET", "ERR_CONNECTION_RESET"), |it| it.kind = RequestKind::Script)], "x is null"), "page_unavailable", "RESET"),
        (load(vec![script(503), script(200)], ""), "not_registered", "`brew`"),
        (load(vec![foreign(script(503))], ""), "not_registered", "api.example"),
        (load(vec![foreign(script(503))], "ReferenceError: Vue is not defined"), "page_unavailable", "api.example"),
        (load(vec![request("GET", "/me", 401)], "x is null"), "signed_out", "/me got 401"),
        (load(vec![foreign(request("GET", "", 401))], ""), "not_registered", "`brew`"),
        (at("http://localhost:3000/#/log-in", false), "signed_out", "log-in"),
        (at("https://accounts.example/", false), "signed_out", "accounts.example"),
        (at("http://localhost:3000/authors", false), "not_registered", "`brew`"),
        (at("http://localhost:3000/welcome", true), "signed_out", "password"),
    ];
    for (load, expected, said) in table {
        let ending = Referee::new(&utterance(json!({})), None)
            .check_page(&page, &load, &page.manifest)
            .unwrap();
        assert_says(format!("{ending:?}"), said);
        assert_eq!(name(ending), expected, "{load:?}");
    }
}

#[test]
fn a_case_that_the_schema_forbids_is_bad_and_a_sound_one_never() {
    let mut page = tea_room();
    page.manifest.tools[0].input_schema = Some(
        json!({"type": "object", "required": ["cups"], "properties": {
            "cups": {"type": "integer", "maximum": 6}, "tea": {"enum": ["mint", "oolong"]}, "day": {"type": "string", "format": "date"},
            "pot": {"type": "object", "required": ["size", "lid"], "properties": {"size": {"type": "integer"}, "lid": {"type": "boolean"}}},
        }}),
    );
    for (fields, is_bad) in [
        (json!({"expectedArgs": {"cups": "2"}}), true),
        (json!({"expectedArgs": {"cups": {"$gt": 6}}}), true),
        (json!({"expectedArgs": {"cups": {"$contains": "2"}}}), true),
        (
            json!({"expectedArgs": {"tea": {"$pattern": "^black"}}}),
            true,
        ),
        (json!({"expectedArgs": {"milk": true}}), true),
        (json!({"expectedArgs": {"day": "4 March"}}), true),
        (json!({"expectedArgs": {"pot": {"size": "big"}}}), true),
        (json!({"forbiddenArgKeys": ["cups"]}), true),
        (json!({"requiredArgKeys": ["milk"]}), true),
        (
            json!({"expectedArgs": {"cups": {"$gte": 6}, "tea": " mint "}}),
            false,
        ),
        (
            json!({"expectedArgs": {"pot": {"size": 2}, "day": {"$any": true}}}),
            false,
        ),
        (json!({"argConstraints": {"milk": {"gt": 1}}}), false),
        (
            json!({"expectedArgs": {"milk": true}, "acceptableTools": ["pour"]}),
            false,
        ),
    ] {
        let ending = Referee::new(&utterance(fields.clone()), None).check_page(
            &page,
            &Load::default(),
            &page.manifest,
        );
        assert_eq!(
            ending.map(name),
            is_bad.then(|| "bad_case".to_owned()),
            "{fields}"
        );
    }
}

#[test]
fn a_pattern_that_takes_too_long_is_a_bad_case() {
    let case =
        utterance(json!({"expectedArgs": {"tea": {"$pattern": r"^((?=\w)\w+\s?)+$|(x)\2"}}}));
    let said = |tea: &str| {
        gauge_taxonomy::trial::Reply::calling(vec![ToolCall::new("brew", json!({"tea": tea}))])
    };
    assert_eq!(
        Referee::new(&case, None).screen(&said("green tea"), &tea_room().manifest),
        None
    );
    let ending = Referee::new(&case, None).screen(
        &said(&format!("{}!", "oolong".repeat(9))),
        &tea_room().manifest,
    );
    assert_eq!(ending.map(name).as_deref(), Some("bad_case"));
}

#[test]
fn arguments_that_cannot_be_checked_never_pass_in_silence() {
    let mut page = tea_room();
    page.manifest.tools[0].input_schema =
        Some(json!({"properties": {"cups": {"type": "Whole"}, "tea": {"type": "string"}}}));
    let case = utterance(json!({}));
    let ended = |arguments, execution: Option<Execution>| {
        Referee::new(&case, None)
            .observe(
                &ToolCall::new("brew", arguments),
                &page.manifest,
                execution.as_ref(),
            )
            .unwrap()
    };
    assert_eq!(name(ended(json!({"cups": "many"}), None)), "bad_case");
    assert_eq!(name(ended(json!({"tea": "mint"}), None)), "selected");
    assert_says(
        ended(json!({"cups": 2}), Some(sending(vec![])))
            .unwrap()
            .unchecked
            .unwrap(),
        "`cups`",
    );
}

fn any_request() -> impl Strategy<Value = Request> {
    let statuses = prop::sample::select(vec![0, 200, 204, 302, 400, 401, 404, 429, 500, 503]);
    (
        prop::sample::select(vec!["GET", "POST", "DELETE"]),
        0..3,
        statuses,
        any::<bool>(),
    )
        .prop_map(|(method, path, status, awaited)| {
            with(request(method, &format!("/{path}"), status), |it| {
                it.awaited = awaited
            })
        })
}

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(12),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_call_whose_last_write_failed_never_passes(earlier in prop::collection::vec(any_request(), 0..6), status in 400..600_u16) {
        let execution = sending([earlier, vec![request("POST", "/0", status)]].concat());
        let ending = ending(&utterance(json!({})), &tea_room(), "brew", &execution);
        prop_assert!(!ending.is_ok_and(|verdict| verdict.outcome.passes()));
    }

    #[test]
    fn other_sites_beacons_and_what_an_idle_page_sends_change_no_outcome(
        own in prop::collection::vec(any_request(), 0..5), noise in prop::collection::vec((any_request(), 0..3), 1..5),
    ) {
        let noise = noise.into_iter().map(|(request, sort)| match sort {
            0 => foreign(request),
            1 => with(request, |it| (it.kind, it.url) = (RequestKind::Beacon, "http://localhost:3000/stats".into())),
            _ => with(request, |it| (it.idle, it.awaited, it.url) = (true, false, "http://localhost:3000/poll".into())),
        });
        let noisy = sending(own.iter().cloned().chain(noise).collect());
        prop_assert_eq!(brewed(json!({}), &noisy), brewed(json!({}), &sending(own)));
    }

    #[test]
    fn stored_evidence_gets_the_same_ending(requests in prop::collection::vec(any_request(), 0..6)) {
        let execution = sending(requests);
        let stored = serde_json::from_str(&serde_json::to_string(&execution).unwrap()).unwrap();
        let (case, page) = (utterance(json!({})), tea_room());
        prop_assert_eq!(ending(&case, &page, "brew", &stored), ending(&case, &page, "brew", &execution));
    }
}
