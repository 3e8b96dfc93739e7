//! OpenAI's Responses API.

use gauge_judge::{Judge, Remote, Request, Shape, Turn};
use gauge_taxonomy::suite::Message;
use gauge_taxonomy::trial::{Cause, Usage};
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::server::{Act, Server};

fn response(output: Value) -> Value {
    let usage = json!({ "input_tokens": 80, "output_tokens": 30, "total_tokens": 110 });
    json!({ "object": "response", "status": "completed", "error": null, "output": output, "usage": usage })
}

fn function_call(id: &str) -> Value {
    json!({ "type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": "add_item", "arguments": r#"{"item":"tea"}"#, "status": "completed" })
}

fn message(part: Value) -> Value {
    json!({ "type": "message", "role": "assistant", "content": [part] })
}

fn gpt(server: &Server) -> Remote {
    judge(server, |endpoint| endpoint.shape = Shape::Responses)
}

#[tokio::test]
async fn the_request_is_not_stored_and_its_tools_are_not_strict() {
    let server = Server::acting([Act::ok(response(json!([function_call("a")])))]).await;
    let judge = judge(&server, |endpoint| {
        (endpoint.shape, endpoint.max_tokens) = (Shape::Responses, Some(900))
    });
    let answer = ask(&judge).await;
    assert_eq!(
        (answer.reply.unwrap().calls, answer.usage),
        (vec![add_tea()], Some(Usage::new(80, 30)))
    );
    let mut seen = server.seen().remove(0);
    let instructions = seen.body["instructions"].take();
    assert!(
        instructions
            .as_str()
            .unwrap()
            .starts_with("You are an assistant")
    );
    let expected = json!({
        "model": "some-model",
        "instructions": null,
        "input": [{ "role": "user", "content": "Some tea, please" }],
        "store": false,
        "include": ["reasoning.encrypted_content"],
        "max_output_tokens": 900,
        "tools": [
            { "type": "function", "strict": false, "name": "add_item", "description": "Adds an item to the cart.", "parameters": shop().tools[0].input_schema },
            { "type": "function", "strict": false, "name": "get_hours", "description": "Gives the shop's opening hours.\n[annotations: readOnlyHint]", "parameters": { "type": "object", "properties": {} } },
        ],
    });
    assert_eq!((seen.path.as_str(), seen.body), ("/v1/responses", expected));
}

#[tokio::test]
async fn output_items_go_back_in_order_with_each_call_answered() {
    let reasoning =
        json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "opaque" });
    let mut aside = message(json!({ "type": "output_text", "text": "One moment." }));
    aside["phase"] = json!("commentary");
    let output = json!([reasoning, aside, function_call("a"), function_call("b")]);
    let server = Server::acting([Act::ok(response(output))]).await;
    let judge = gpt(&server);
    let first = ask(&judge).await.reply.unwrap();
    assert_eq!(first.text, "One moment.");
    let turns = [Turn::new(first, vec![json!("one"), json!(2)])];
    let history = [Message::Call(add_tea()), Message::User("More".into())];
    judge.ask(Request::new(&shop(), &history, &turns)).await;
    let result = |id: &str, output: &str| json!({ "type": "function_call_output", "call_id": id, "output": output });
    let expected = json!([
        { "type": "function_call", "call_id": "h00000000", "name": "add_item", "arguments": r#"{"item":"tea"}"# },
        result("h00000000", "{}"),
        { "role": "user", "content": "More" },
        reasoning, aside, function_call("a"), function_call("b"),
        result("a", "one"), result("b", "2"),
    ]);
    assert_eq!(server.body(1)["input"], expected);
}

#[tokio::test]
async fn only_a_completed_response_with_something_in_it_is_measured() {
    let text = |text: &str| {
        response(json!([message(
            json!({ "type": "output_text", "text": text })
        )]))
    };
    let incomplete = |reason: &str| json!({ "status": "incomplete", "incomplete_details": { "reason": reason }, "output": [function_call("a")] });
    let failed = |code: &str| json!({ "status": "failed", "error": { "code": code, "message": "No." }, "output": [] });
    for (body, expected) in [
        (text("We have none."), None),
        (
            text("add_item({\"item\": \"tea\"})"),
            Some(Cause::JudgeCallInText),
        ),
        (
            response(json!([{ "type": "reasoning", "summary": [] }])),
            Some(Cause::JudgeEmpty),
        ),
        (
            response(json!([message(
                json!({ "type": "refusal", "refusal": "No." })
            )])),
            Some(Cause::JudgeBlocked),
        ),
        (incomplete("max_output_tokens"), Some(Cause::JudgeTruncated)),
        (
            incomplete("reasoning_deadline_exceeded"),
            Some(Cause::JudgeTruncated),
        ),
        (incomplete("content_filter"), Some(Cause::JudgeBlocked)),
        (failed("server_error"), Some(Cause::JudgeUnavailable)),
        (failed("rate_limit_exceeded"), Some(Cause::JudgeRateLimited)),
        (failed("bio_policy"), Some(Cause::JudgeBlocked)),
        (
            json!({ "status": "in_progress", "output": [] }),
            Some(Cause::JudgeUnavailable),
        ),
        (saying("In another shape."), Some(Cause::JudgeUnavailable)),
    ] {
        let server = Server::acting([Act::ok(&body)]).await;
        assert_eq!(cause(&ask(&gpt(&server)).await), expected, "{body}");
    }
}

#[tokio::test]
async fn a_model_that_does_not_reason_is_asked_for_no_encrypted_reasoning_again() {
    let server = Server::start(|_, seen| match seen.body.get("include") {
        Some(_) => error(400, json!({ "message": "Encrypted content is not supported with this model.", "param": "include" })),
        None => Act::ok(response(json!([function_call("a")]))),
    })
    .await;
    let judge = gpt(&server);
    for requests in [2, 1] {
        let answer = ask(&judge).await;
        assert_eq!((cause(&answer), answer.requests), (None, requests));
    }
}
