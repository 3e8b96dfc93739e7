//! Anthropic's shape.

use gauge_judge::{Judge, Remote, Request, Shape, Turn};
use gauge_taxonomy::suite::Message;
use gauge_taxonomy::trial::{Cause, Usage};
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::server::{Act, Server};

fn message(content: Value, stop_reason: &str) -> Act {
    let usage = json!({ "input_tokens": 5, "cache_read_input_tokens": 60, "output_tokens": 7 });
    Act::ok(
        json!({ "type": "message", "content": content, "stop_reason": stop_reason, "usage": usage }),
    )
}

fn using(id: &str) -> Value {
    json!({ "type": "tool_use", "id": id, "name": "add_item", "input": { "item": "tea" } })
}

fn claude(server: &Server) -> Remote {
    judge(server, |endpoint| {
        (endpoint.shape, endpoint.key) = (Shape::Anthropic, Some("key".into()))
    })
}

#[tokio::test]
async fn the_request_has_its_headers_a_token_limit_and_a_schema_for_every_tool() {
    let server = Server::acting([message(json!([using("a")]), "tool_use")]).await;
    let answer = ask(&claude(&server)).await;
    let mut usage = Usage::new(65, 7);
    usage.cached = Some(60);
    assert_eq!(
        (answer.reply.unwrap().calls, answer.usage),
        (vec![add_tea()], Some(usage))
    );
    let mut seen = server.seen().remove(0);
    assert_eq!(
        [
            &seen.path,
            &seen.headers["x-api-key"],
            &seen.headers["anthropic-version"]
        ],
        ["/v1/messages", "key", "2023-06-01"]
    );
    let system = seen.body.as_object_mut().unwrap().remove("system").unwrap();
    let text = system[0]["text"].as_str().unwrap();
    assert!(text.starts_with("You are an assistant"));
    assert_eq!(
        system,
        json!([{ "type": "text", "text": text, "cache_control": { "type": "ephemeral" } }])
    );
    let expected = json!({
        "model": "some-model",
        "max_tokens": 4096,
        "messages": [{ "role": "user", "content": "Some tea, please" }],
        "tools": [
            { "name": "add_item", "description": "Adds an item to the cart.", "input_schema": shop().tools[0].input_schema },
            { "name": "get_hours", "description": "Gives the shop's opening hours.\n[annotations: readOnlyHint]", "input_schema": { "type": "object", "properties": {} } },
        ],
    });
    assert_eq!(seen.body, expected);
}

#[tokio::test]
async fn history_is_paired_and_a_turn_is_replayed_with_its_thinking() {
    let blocks = json!([{ "type": "thinking", "thinking": "Hm.", "signature": "sig" }, using("a"), using("b")]);
    let server = Server::acting([message(blocks.clone(), "tool_use")]).await;
    let judge = claude(&server);
    let turns = [Turn::new(
        ask(&judge).await.reply.unwrap(),
        vec![json!("one"), json!(2)],
    )];
    let history = [
        Message::User("Tea".into()),
        Message::Call(add_tea()),
        Message::User("More".into()),
    ];
    judge.ask(Request::new(&shop(), &history, &turns)).await;
    let result = |id: &str, content: &str| json!({ "type": "tool_result", "tool_use_id": id, "content": content });
    let expected = json!([
        { "role": "user", "content": "Tea" },
        { "role": "assistant", "content": [using("h00010000")] },
        { "role": "user", "content": [result("h00010000", "{}")] },
        { "role": "user", "content": "More" },
        { "role": "assistant", "content": blocks },
        { "role": "user", "content": [result("a", "one"), result("b", "2")] },
    ]);
    assert_eq!(server.body(1)["messages"], expected);
}

#[tokio::test]
async fn only_a_finished_reply_is_measured() {
    let text = |text: &str| json!([{ "type": "text", "text": text }]);
    for (act, expected) in [
        (message(text("No."), "end_turn"), None),
        (
            message(json!([using("a")]), "max_tokens"),
            Some(Cause::JudgeTruncated),
        ),
        (message(json!([]), "refusal"), Some(Cause::JudgeBlocked)),
        (
            message(text("<invoke name=\"add_item\">"), "end_turn"),
            Some(Cause::JudgeCallInText),
        ),
        (
            message(text("I will."), "tool_use"),
            Some(Cause::JudgeEmpty),
        ),
        (
            Act::ok(json!({ "type": "error", "error": { "type": "overloaded_error" } })),
            Some(Cause::JudgeUnavailable),
        ),
        (good(), Some(Cause::JudgeUnavailable)),
    ] {
        let server = Server::acting([act]).await;
        assert_eq!(cause(&ask(&claude(&server)).await), expected);
    }
}

#[tokio::test]
async fn thinking_from_before_the_tools_changed_is_dropped_when_the_model_binds_it() {
    let blocks = json!([{ "type": "thinking", "thinking": "", "signature": "sig" }, using("a")]);
    let server = Server::start(move |_, seen| {
        let has_beta = seen.headers.get("anthropic-beta").map(String::as_str)
            == Some("thinking-binding-controls-2026-08-01");
        let drops = seen.body["thinking"]
            == json!({ "type": "adaptive", "block_binding": { "prefix_mismatch_behavior": "drop_block" } });
        if seen.body["tools"].as_array().unwrap().len() == 2 || has_beta && drops {
            return message(blocks.clone(), "tool_use");
        }
        let said = "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.";
        error(400, json!({ "type": "invalid_request_error", "message": said }))
    })
    .await;
    let judge = claude(&server);
    let turns = [Turn::new(ask(&judge).await.reply.unwrap(), vec![json!(1)])];
    let mut fewer = shop();
    fewer.tools.pop();
    let answer = ask_after(&judge, &fewer, &turns).await;
    assert_eq!((cause(&answer), answer.requests), (None, 2));
    assert_eq!(server.body(1)["messages"], server.body(2)["messages"]);
    ask(&judge).await;
    assert!(server.body(3).get("thinking").is_none());
}

#[tokio::test]
async fn a_spend_cap_is_an_empty_account_and_a_ramp_limit_is_not() {
    let limited = |code: &str| {
        let details = json!({ "error_code": code });
        error(
            429,
            json!({ "type": "rate_limit_error", "message": "No.", "details": details }),
        )
    };
    let said =
        "You have reached your specified API usage limits. You will regain access on 2027-02-01.";
    for (act, expected) in [
        (
            error(
                400,
                json!({ "type": "invalid_request_error", "message": said }),
            ),
            Cause::JudgeUnauthorized,
        ),
        (
            limited("enforced_spend_limit_reached"),
            Cause::JudgeUnauthorized,
        ),
        (limited("linked_billing_required"), Cause::JudgeUnauthorized),
        (limited("ramp_limit_exceeded"), Cause::JudgeRateLimited),
    ] {
        let server = Server::acting([act]).await;
        let answer = ask(&claude(&server)).await;
        assert_eq!(answer.is_fatal, expected == Cause::JudgeUnauthorized);
        assert_eq!(cause(&answer), Some(expected));
    }
}
