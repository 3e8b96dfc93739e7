//! What an endpoint's errors mean for a trial and for the run.

use gauge_judge::{Judge, Request, Turn};
use gauge_taxonomy::suite::Message;
use gauge_taxonomy::trial::Cause;
use serde_json::json;

use crate::fixtures::*;
use crate::server::{Act, Server};

#[tokio::test]
async fn a_bad_key_an_empty_account_or_refused_definitions_stop_everything() {
    use Cause::{JudgeRateLimited, JudgeRefused, JudgeUnauthorized};
    let daily = json!([{ "violations": [{ "quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier" }] }, { "retryDelay": "0s" }]);
    for (act, expected, words) in [
        (
            error(
                429,
                json!({ "message": "Quota exceeded", "details": daily }),
            ),
            JudgeRateLimited,
            "the day's quota",
        ),
        (
            error(
                429,
                json!({ "code": "rate_limit_exceeded", "message": "Request too large for the model on tokens per min" }),
            ),
            JudgeRefused,
            "offer fewer tools",
        ),
        (
            error(
                413,
                json!({ "code": "rate_limit_exceeded", "message": "Limit 6000, Requested 9000" }),
            ),
            JudgeRefused,
            "offer fewer tools",
        ),
        (
            error(
                400,
                json!({ "message": "anthropic-workspace-id is required" }),
            ),
            JudgeUnauthorized,
            "send the header",
        ),
        (
            error(
                400,
                json!({ "status": "FAILED_PRECONDITION", "message": "User location is not supported" }),
            ),
            JudgeUnauthorized,
            "this region",
        ),
        (
            Act::status(401, "Unauthorized"),
            JudgeUnauthorized,
            "WEBMCP_GAUGE_JUDGE_API_KEY",
        ),
        (
            Act::status(
                400,
                json!([{ "error": { "code": 400, "message": "API key not valid." } }]),
            ),
            JudgeUnauthorized,
            "API key not valid",
        ),
        (
            error(200, json!({ "code": 401, "message": "No auth" })),
            JudgeUnauthorized,
            "inside HTTP 200",
        ),
        (
            error(429, json!({ "type": "insufficient_quota" })),
            JudgeUnauthorized,
            "no credit",
        ),
        (
            error(429, json!({ "code": "credit_balance_exhausted" })),
            JudgeUnauthorized,
            "no credit",
        ),
        (
            error(429, json!({ "code": "project_spend_limit_exceeded" })),
            JudgeUnauthorized,
            "no credit",
        ),
        (
            error(402, json!({ "message": "Insufficient Balance" })),
            JudgeUnauthorized,
            "no credit",
        ),
        (
            error(400, json!({ "message": "Your credit balance is too low" })),
            JudgeUnauthorized,
            "no credit",
        ),
        (
            error(
                400,
                json!({ "code": "array_above_max_length", "message": "Invalid 'tools': array too long" }),
            ),
            JudgeRefused,
            "array too long",
        ),
        (
            error(
                400,
                json!({ "message": "Invalid schema for function 'moderation_queue'" }),
            ),
            JudgeRefused,
            "webmcp-gauge lint",
        ),
        (
            error(
                400,
                json!({ "type": "exceed_context_size_error", "message": "request (9000 tokens) exceeds the available context size" }),
            ),
            JudgeRefused,
            "context length",
        ),
        (
            Act::status(
                400,
                json!([{ "error": { "message": "Unknown name \"seed\"" } }]),
            ),
            JudgeRefused,
            "Unknown name \"seed\"",
        ),
        (
            Act::status(422, json!({ "detail": "bad field" })),
            JudgeRefused,
            "HTTP 422: bad field",
        ),
        (
            error(404, json!("model not found")),
            JudgeRefused,
            "the judge's address",
        ),
        (
            Act::status(
                501,
                "<!DOCTYPE HTML><html><TITLE lang=en>No\nPOST</TITLE><p>Unsupported</p></html>",
            ),
            JudgeRefused,
            "HTTP 501: a web page titled No POST; check the judge's address",
        ),
    ] {
        let server = Server::acting([act]).await;
        let judge = judge(&server, |endpoint| endpoint.retries = 4);
        for requests in [1, 0] {
            let answer = ask(&judge).await;
            assert_eq!(
                (cause(&answer), answer.is_fatal, answer.requests),
                (Some(expected.clone()), true, requests),
                "{words}"
            );
            let said = answer
                .reply
                .unwrap_err()
                .explain(gauge_taxonomy::Hint::text);
            assert!(said.contains(words), "{said}");
        }
        assert_eq!(server.seen().len(), 1);
    }
}

#[tokio::test]
async fn passing_faults_are_retried_a_bounded_number_of_times() {
    use Cause::{JudgeRateLimited, JudgeUnavailable};
    let faults = [
        (Act::status(408, ""), JudgeUnavailable),
        (Act::status(409, ""), JudgeUnavailable),
        (
            Act::status(502, "<html>Bad gateway</html>"),
            JudgeUnavailable,
        ),
        (
            error(529, json!({ "type": "overloaded_error" })),
            JudgeUnavailable,
        ),
        (
            Act::status(400, "").with("x-should-retry: true"),
            JudgeUnavailable,
        ),
        (Act::status(429, "slow down"), JudgeRateLimited),
        (
            error(
                429,
                json!({ "code": 429, "message": "You exceeded your current quota, please check your plan and billing details." }),
            ),
            JudgeRateLimited,
        ),
        (
            error(402, json!({ "message": "in-flight budget" })).with("retry-after: 0"),
            JudgeRateLimited,
        ),
        (
            error(200, json!({ "code": 502, "message": "upstream" })),
            JudgeUnavailable,
        ),
        (error(200, json!({ "code": 429 })), JudgeRateLimited),
        (
            Act::ok(
                json!({ "choices": [{ "error": { "message": "x" }, "message": { "content": "" } }] }),
            ),
            JudgeUnavailable,
        ),
        (
            Act::ok(choice(json!({ "content": "Part" }), "error")),
            JudgeUnavailable,
        ),
        (Act::ok(" \n \n"), JudgeUnavailable),
        (
            Act::ok("<html>Sign in to this network</html>"),
            JudgeUnavailable,
        ),
        (Act::ok(json!({ "choices": [] })), JudgeUnavailable),
        (
            Act::ok(json!({ "choices": [{ "finish_reason": "stop" }] })),
            JudgeUnavailable,
        ),
        (
            Act::ok(choice(json!({ "content": "" }), "")),
            JudgeUnavailable,
        ),
        (Act::ok(calling("", json!("{}"))), JudgeUnavailable),
    ];
    let checks = faults
        .into_iter()
        .enumerate()
        .map(async |(row, (act, expected))| {
            let answer = answer_to(act).await;
            assert_eq!(
                (cause(&answer), answer.requests, answer.is_fatal),
                (Some(expected), 3, false),
                "row {row}"
            );
        });
    futures_util::future::join_all(checks).await;
}

#[tokio::test]
async fn some_faults_cost_one_trial_and_no_retry() {
    for (act, expected) in [
        (
            error(400, json!({ "code": "cyber_policy", "message": "Flagged" })),
            Cause::JudgeBlocked,
        ),
        (
            error(
                403,
                json!("Content violates usage guidelines. Failed check: SAFETY_CHECK_TYPE_BIO"),
            ),
            Cause::JudgeBlocked,
        ),
        (
            error(
                400,
                json!({ "code": "content_filter", "message": "The response was filtered" }),
            ),
            Cause::JudgeBlocked,
        ),
        (
            error(
                403,
                json!({ "message": "The model requires moderation, and your input was flagged" }),
            ),
            Cause::JudgeBlocked,
        ),
        (
            Act::status(503, "").with("x-should-retry: false"),
            Cause::JudgeUnavailable,
        ),
        (
            Act::status(429, "").with("x-should-retry: false"),
            Cause::JudgeRateLimited,
        ),
        (error(200, json!({ "code": 400 })), Cause::JudgeUnavailable),
    ] {
        let server = Server::acting([act, good()]).await;
        let judge = judge(&server, |endpoint| endpoint.retries = 4);
        let answer = ask(&judge).await;
        assert_eq!(
            (cause(&answer), answer.requests, answer.is_fatal),
            (Some(expected), 1, false)
        );
        assert!(ask(&judge).await.reply.is_ok());
    }
}

#[tokio::test]
async fn a_refused_later_turn_says_nothing_of_other_trials() {
    let server = Server::acting([good(), Act::status(400, "too long"), good()]).await;
    let judge = judge(&server, |_| {});
    let turn = Turn::new(ask(&judge).await.reply.unwrap(), vec![json!("huge")]);
    let answer = ask_after(&judge, &shop(), &[turn]).await;
    assert_eq!(
        (cause(&answer), answer.is_fatal),
        (Some(Cause::JudgeRefused), false)
    );
    assert!(ask(&judge).await.reply.is_ok());
}

#[tokio::test]
async fn a_wrong_address_stops_everything_even_in_a_case_with_history() {
    let server = Server::acting([Act::status(404, "")]).await;
    let history = [
        Message::User("Hi".into()),
        Message::Assistant("Hello".into()),
        Message::User("Tea".into()),
    ];
    assert!(
        judge(&server, |_| {})
            .ask(Request::new(&shop(), &history, &[]))
            .await
            .is_fatal
    );
}
