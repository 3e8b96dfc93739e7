//! Broken connections, deadlines and the delays that providers ask for.

use std::time::{Duration, SystemTime};

use gauge_taxonomy::trial::{Cause, Usage};
use serde_json::json;

use crate::fixtures::*;
use crate::server::{Act, Server};

#[tokio::test]
async fn a_dropped_connection_and_half_a_body_are_retried() {
    let server = Server::acting([Act::HangUp, Act::HalfABody, good()]).await;
    let answer = ask(&judge(&server, |endpoint| endpoint.retries = 2)).await;
    assert_eq!(
        (answer.requests, answer.failed_reply, server.seen().len()),
        (3, None, 3)
    );
    assert_eq!(answer.reply.unwrap().calls, [add_tea()]);
    assert_eq!(server.body(0), server.body(2));
}

#[tokio::test]
async fn a_stall_or_endless_padding_ends_at_the_deadline() {
    for act in [Act::Stall, Act::Pad] {
        let server = Server::acting([act]).await;
        let answer = ask(&judge(&server, |endpoint| {
            endpoint.timeout = Duration::from_millis(200)
        }))
        .await;
        let failure = answer.reply.unwrap_err();
        assert_eq!(failure.kind, Cause::JudgeUnavailable);
        assert_eq!(failure.hint, Some(gauge_taxonomy::Hint::RaiseJudgeTimeout));
    }
}

#[tokio::test]
async fn an_endpoint_that_is_down_is_not_measured_and_not_fatal() {
    let deaf = tokio::net::TcpSocket::new_v4().unwrap();
    deaf.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let mut endpoint =
        gauge_judge::Endpoint::new("m", format!("http://{}", deaf.local_addr().unwrap()));
    endpoint.retries = 0;
    let answer = ask(&gauge_judge::Remote::new(endpoint).unwrap()).await;
    assert_eq!(
        (cause(&answer), answer.is_fatal),
        (Some(Cause::JudgeUnavailable), false)
    );
}

#[tokio::test]
async fn an_oversized_reply_is_refused() {
    let server = Server::acting([Act::ok(" ".repeat(17 << 20))]).await;
    let failure = ask(&judge(&server, |_| {})).await.reply.unwrap_err();
    assert!(failure.cause.contains("over 16 MiB"), "{failure:?}");
}

#[tokio::test]
async fn a_delay_of_over_two_minutes_is_not_waited_for_however_it_is_written() {
    let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
    for (act, words) in [
        (
            Act::status(429, "").with("retry-after: 121.5"),
            "wait 121 s",
        ),
        (
            Act::status(429, "")
                .with("retry-after: 1")
                .with("retry-after-ms: 200000"),
            "wait 200 s",
        ),
        (
            Act::status(503, "").with(&format!("retry-after: {in_an_hour}")),
            "wait 3",
        ),
        (
            Act::status(
                429,
                json!([{ "error": { "details": [{}, { "retryDelay": "300s" }] } }]),
            ),
            "wait 300 s",
        ),
    ] {
        let server = Server::acting([act, good()]).await;
        let failure = ask(&judge(&server, |endpoint| endpoint.retries = 4))
            .await
            .reply
            .unwrap_err();
        assert!(failure.cause.contains(words), "{failure:?}");
    }
}

#[tokio::test]
async fn a_429_holds_back_other_trials_too() {
    let server = Server::acting([Act::status(429, "").with("retry-after: 0.3"), good()]).await;
    let judge = judge(&server, |_| {});
    assert_eq!(cause(&ask(&judge).await), Some(Cause::JudgeRateLimited));
    let (second, third) = tokio::join!(ask(&judge), ask(&judge));
    assert!(second.reply.is_ok() && third.reply.is_ok());
    // Lower bounds only, which a busy machine cannot break: the pause, then the gap.
    let seen = server.seen();
    assert!(seen[1].at - seen[0].at >= Duration::from_millis(300));
    assert!(seen[2].at - seen[0].at >= Duration::from_millis(320));
}

#[tokio::test]
async fn the_tokens_of_failed_attempts_count() {
    let usage = json!({ "prompt_tokens": 10, "completion_tokens": 1 });
    let answer = answer_to(Act::ok(json!({ "error": { "code": 502 }, "usage": usage }))).await;
    assert_eq!(answer.usage, Some(Usage::new(30, 3)));
}
