//! How the replies of OpenAI-compatible endpoints are read.

use gauge_judge::{Mode, Shape, Turn};
use gauge_taxonomy::page::{Manifest, Tool};
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::{Cause, Usage};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::server::{Act, Server};

#[tokio::test]
async fn a_call_is_found_however_the_server_bends_the_format() {
    let function = json!({ "name": "add_item", "arguments": r#"{"item":"tea"}"# });
    let bare = json!({ "tool_calls": [{ "function": function }] });
    for body in [
        calling("add_item", json!({ "item": "tea" })).to_string(),
        choice(bare.clone(), "stop").to_string(),
        choice(bare.clone(), "").to_string(),
        choice(json!({ "function_call": function }), "function_call").to_string(),
        format!("\n\n  \n{}", choice(bare.clone(), "tool_calls")),
        format!("\u{FEFF}{}", choice(bare.clone(), "tool_calls")),
        json!({ "service_tier": "on_demand", "error": null, "usage": null, "choices": [{ "message": bare }] }).to_string(),
    ] {
        let answer = answer_to(Act::ok(&body)).await;
        assert_eq!((answer.requests, answer.usage), (1, None), "{body}");
        assert_eq!(answer.reply.unwrap().calls, [add_tea()], "{body}");
    }
}

#[tokio::test]
async fn blank_arguments_are_empty_and_broken_ones_are_the_models_attempt() {
    let call = async |arguments: Value| {
        answer_to(Act::ok(calling("add_item", arguments)))
            .await
            .reply
            .unwrap()
            .calls
            .remove(0)
    };
    for blank in [json!(""), json!(" \n"), Value::Null] {
        assert_eq!(call(blank).await, ToolCall::new("add_item", json!({})));
    }
    let broken = call(json!("{item: tea")).await;
    assert_eq!(
        (broken.unparsed, broken.arguments),
        (true, json!("{item: tea"))
    );
}

#[tokio::test]
async fn the_raw_reply_the_model_and_the_tokens_are_kept() {
    let mut body = saying("We have none.");
    body["model"] = json!("some-model-2026");
    body["usage"] = json!({ "prompt_tokens": 70, "completion_tokens": 5 });
    let answer = answer_to(Act::ok(&body)).await;
    assert_eq!(answer.usage, Some(Usage::new(70, 5)));
    let reply = answer.reply.unwrap();
    assert_eq!(
        (reply.raw, reply.model),
        (body.to_string(), Some("some-model-2026".into()))
    );
    assert_eq!(
        (reply.text.as_str(), reply.calls.len()),
        ("We have none.", 0)
    );
}

#[tokio::test]
async fn prose_that_mentions_a_tool_or_holds_json_is_an_answer_with_no_call() {
    for content in [
        json!("I could use add_item (but will not)."),
        json!(r#"In JSON: {"name": "Ada", "age": 36}"#),
        json!(r#"<think>{"name": "add_item", "arguments": {}}?</think>No."#),
        json!([{ "type": "text", "text": "No." }]),
    ] {
        let reply = answer_to(Act::ok(choice(
            json!({ "content": content, "tool_calls": [] }),
            "stop",
        )))
        .await
        .reply
        .unwrap();
        assert!(
            reply.calls.is_empty() && !reply.text.is_empty(),
            "{content}"
        );
    }
}

#[tokio::test]
async fn a_reply_that_is_no_full_answer_is_not_measured_not_retried_and_kept() {
    let call = r#"{"name": "add_item", "arguments": {"item": "tea"}}"#;
    for (body, expected) in [
        (
            choice(json!({ "content": "" }), "length"),
            Cause::JudgeTruncated,
        ),
        (
            choice(
                json!({ "tool_calls": [{ "function": { "name": "add_item", "arguments": "{\"it" } }] }),
                "length",
            ),
            Cause::JudgeTruncated,
        ),
        (
            choice(
                json!({ "tool_calls": [{ "function": { "name": "" } }] }),
                "length",
            ),
            Cause::JudgeTruncated,
        ),
        (choice(Value::Null, "content_filter"), Cause::JudgeBlocked),
        (
            choice(json!({ "refusal": "I cannot help." }), "stop"),
            Cause::JudgeBlocked,
        ),
        (saying(call), Cause::JudgeCallInText),
        (
            saying(&format!("Sure:\n```json\n[{call}]\n```")),
            Cause::JudgeCallInText,
        ),
        (
            saying("<tool_call>\n{\"name\": \"add_it"),
            Cause::JudgeCallInText,
        ),
        (saying("<tools>add_item</tools>"), Cause::JudgeCallInText),
        (saying("[add_item(item=\"tea\")]"), Cause::JudgeCallInText),
        (
            choice(json!({ "content": "", "reasoning_content": call }), "stop"),
            Cause::JudgeCallInText,
        ),
    ] {
        let answer = answer_to(Act::ok(&body)).await;
        assert_eq!(
            (cause(&answer), answer.requests, answer.is_fatal),
            (Some(expected), 1, false),
            "{body}"
        );
        assert_eq!(answer.failed_reply, Some(body.to_string()));
    }
}

#[tokio::test]
async fn a_reply_that_stopped_short_is_not_measured_whatever_the_provider_calls_that() {
    for (reason, text, expected) in [
        ("content_filter: RECITATION", "I", Some(Cause::JudgeBlocked)),
        ("guardrail_intervened", "Sorry.", Some(Cause::JudgeBlocked)),
        ("sensitive", "", Some(Cause::JudgeBlocked)),
        ("BLOCKLIST", "", Some(Cause::JudgeBlocked)),
        ("OTHER", "I will", Some(Cause::JudgeBlocked)),
        ("LANGUAGE", "I will", Some(Cause::JudgeBlocked)),
        (
            "model_context_window_exceeded",
            "I",
            Some(Cause::JudgeTruncated),
        ),
        ("max_output_tokens", "I", Some(Cause::JudgeTruncated)),
        ("network_error", "I", Some(Cause::JudgeUnavailable)),
        ("cancelled", "I", Some(Cause::JudgeUnavailable)),
        ("a_new_reason", "", Some(Cause::JudgeUnavailable)),
        ("a_new_reason", "We have none.", None),
        ("eos", "", Some(Cause::JudgeEmpty)),
        ("eos", "We have none.", None),
    ] {
        let mut body = choice(json!({ "content": text }), reason);
        body["stop_reason"] = json!(reason);
        body["content"] = json!([{ "type": "text", "text": text }]);
        let server = Server::acting([Act::ok(body)]).await;
        for shape in [Shape::OpenAi, Shape::Anthropic] {
            let answer = ask(&judge(&server, |endpoint| endpoint.shape = shape)).await;
            assert_eq!(cause(&answer), expected, "{reason} in {shape:?}");
        }
    }
}

#[tokio::test]
async fn a_malformed_call_that_the_provider_reports_is_the_models_attempt() {
    for act in [
        Act::status(
            400,
            json!({ "error": { "code": "tool_use_failed", "message": "Failed to call a function.", "failed_generation": "<function=add" } }),
        ),
        Act::status(
            500,
            json!({ "error": { "message": "error parsing tool call: raw='{'" } }),
        ),
        Act::ok(choice(
            json!({}),
            "function_call_filter: MALFORMED_FUNCTION_CALL",
        )),
        Act::ok(choice(
            json!({ "content": "I will" }),
            "UNEXPECTED_TOOL_CALL",
        )),
        Act::ok(choice(
            json!({ "content": "I will" }),
            "TOO_MANY_TOOL_CALLS",
        )),
        Act::ok(
            json!({ "choices": [{ "finish_reason": "error", "native_finish_reason": "MALFORMED_FUNCTION_CALL" }] }),
        ),
    ] {
        let answer = answer_to(act).await;
        assert_eq!((answer.requests, answer.is_fatal), (1, false));
        let reply = answer.reply.unwrap();
        assert!(
            reply.malformed.is_some() && !reply.raw.is_empty(),
            "{reply:?}"
        );
    }
}

#[tokio::test]
async fn a_prompt_that_the_server_cut_is_not_measured_and_five_in_a_row_stop_the_run() {
    let tools = Manifest::new(
        (0..70)
            .map(|index| Tool::new(format!("t{index}"), "word ".repeat(40)))
            .collect(),
    );
    for (read, is_cut) in [
        (2051, true),
        (1200, true),
        (4096, true),
        (512, true),
        (4097, false),
        (8192, false),
        (10, false),
    ] {
        let mut body = saying("No.");
        body["usage"] = json!({ "prompt_tokens": read });
        let server = Server::acting([Act::ok(body)]).await;
        let judge = judge(&server, |endpoint| endpoint.retries = 2);
        for nth in 1..=5 {
            let answer = ask_after(&judge, &tools, &[]).await;
            assert_eq!(
                (cause(&answer), answer.requests, answer.is_fatal),
                (
                    is_cut.then_some(Cause::JudgePromptCut),
                    1,
                    is_cut && nth == 5
                ),
                "{read}"
            );
        }
    }
    assert!(!Cause::JudgePromptCut.is_slip());
}

fn any_value() -> impl Strategy<Value = Value> {
    const WORDS: [&str; 16] = [
        "error",
        "code",
        "message",
        "name",
        "arguments",
        "function",
        "tool_calls",
        "type",
        "tool_use",
        "text",
        "id",
        "input",
        "stop",
        "add_item",
        "{\"tool\": \"é",
        "{\"tool\": \"add_item\"}",
    ];
    let word = || prop::sample::select(&WORDS[..]).prop_map(str::to_owned);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<u64>().prop_map(Value::from),
        word().prop_map(Value::from),
        "[{}\\[\\]\"é:( ]{0,9}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((word(), inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

/// Any part of a good body may be anything. What is read can be sent back, and what is not is kept.
#[tokio::test]
async fn no_body_makes_a_reader_panic() {
    const PLACES: [&str; 24] = [
        "/output",
        "/output/0",
        "/output/0/name",
        "/output/0/arguments",
        "/message",
        "/message/tool_calls/0",
        "/message/tool_calls/0/function",
        "/message/tool_calls/0/function/arguments",
        "",
        "/choices",
        "/choices/0",
        "/choices/0/finish_reason",
        "/choices/0/message",
        "/choices/0/message/content",
        "/choices/0/message/tool_calls",
        "/choices/0/message/tool_calls/0",
        "/choices/0/message/tool_calls/0/function",
        "/choices/0/message/tool_calls/0/function/arguments",
        "/content",
        "/content/0",
        "/content/0/input",
        "/error",
        "/usage",
        "/usage/prompt_tokens",
    ];
    let mut sound = calling("add_item", json!("{}"));
    sound["choices"][0]["message"]["content"] = json!("");
    sound["content"] = json!([{ "type": "tool_use", "id": "c1", "name": "add_item", "input": {} }]);
    sound["output"] = json!([{ "type": "function_call", "name": "add_item", "arguments": "{}" }]);
    sound["message"] = sound["choices"][0]["message"].clone();
    (sound["usage"], sound["error"]) = (
        json!({ "prompt_tokens": 1, "input_tokens": 1 }),
        Value::Null,
    );
    let bodies = prop::collection::vec((prop::sample::select(&PLACES[..]), any_value()), 1..4)
        .prop_map(|edits| {
            let mut body = sound.clone();
            for (place, value) in edits {
                if let Some(part) = body.pointer_mut(place) {
                    *part = value;
                }
            }
            body
        });
    let (mut runner, mut read, mut refused) = (TestRunner::deterministic(), 0, 0);
    for _ in 0..220 {
        let body = bodies.new_tree(&mut runner).unwrap().current();
        let server = Server::acting([Act::ok(&body)]).await;
        for (shape, mode) in [
            (Shape::OpenAi, Mode::Tools),
            (Shape::OpenAi, Mode::Json),
            (Shape::Anthropic, Mode::Tools),
            (Shape::Responses, Mode::Tools),
            (Shape::Ollama, Mode::Tools),
        ] {
            let judge = judge(&server, |endpoint| {
                (endpoint.shape, endpoint.mode) = (shape, mode)
            });
            let answer = ask(&judge).await;
            if let Ok(reply) = answer.reply {
                let outputs = vec![json!({}); reply.calls.len()];
                assert!(
                    ask_after(&judge, &shop(), &[Turn::new(reply, outputs)])
                        .await
                        .reply
                        .is_ok(),
                    "{body}"
                );
                read += 1;
            } else {
                assert_eq!(answer.failed_reply, Some(body.to_string()));
                refused += 1;
            }
        }
    }
    assert!(read > 50 && refused > 50, "{read} read, {refused} refused");
}
