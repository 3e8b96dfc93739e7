//! What particular providers and relays do in the shape of chat completions.

use gauge_judge::{Judge, Request, Turn};
use gauge_taxonomy::page::{Manifest, Tool};
use gauge_taxonomy::suite::Message;
use gauge_taxonomy::trial::{Cause, Usage};
use serde_json::json;

use crate::fixtures::*;
use crate::server::{Act, Server};

#[tokio::test]
async fn what_no_request_will_get_past_stops_the_run_even_in_a_case_with_history() {
    use Cause::{JudgeCannotCall, JudgeRefused, JudgeUnauthorized};
    let json_mode = "ask for JSON in text";
    for (status, said, expected, help) in [
        (
            400,
            "Function tools with reasoning_effort are not supported for gpt-6 in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
            JudgeRefused,
            "through the Responses API",
        ),
        (
            400,
            "acme/m is not a valid model ID",
            JudgeRefused,
            "the judge's address, name",
        ),
        (
            404,
            "model \"some-model\" not found, try pulling it first",
            JudgeRefused,
            "`ollama pull some-model`",
        ),
        (
            400,
            "Please pass a valid API key",
            JudgeUnauthorized,
            "WEBMCP_GAUGE_JUDGE_API_KEY",
        ),
        (
            404,
            "No endpoints found that support tool use.",
            JudgeCannotCall,
            json_mode,
        ),
        (
            400,
            "\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set",
            JudgeCannotCall,
            json_mode,
        ),
        (
            500,
            "tools param requires --jinja flag",
            JudgeCannotCall,
            json_mode,
        ),
        (
            400,
            "Function calling is not enabled for models/gemma-3",
            JudgeCannotCall,
            json_mode,
        ),
    ] {
        let server = Server::acting([error(status, json!({ "message": said }))]).await;
        let judge = judge(&server, |endpoint| endpoint.retries = 3);
        let history = [
            Message::Assistant("Hello".into()),
            Message::User("Tea".into()),
        ];
        let answer = judge.ask(Request::new(&shop(), &history, &[])).await;
        assert_eq!(
            (cause(&answer), answer.is_fatal, answer.requests),
            (Some(expected), true, 1),
            "{said}"
        );
        assert!(why(&answer).contains(help), "{answer:?}");
    }
}

#[tokio::test]
async fn a_definition_that_a_provider_refuses_is_sent_as_written_and_its_words_are_shown() {
    for (properties, said) in [
        (
            json!({ "tags[]": { "type": "string" } }),
            "Property keys should match pattern",
        ),
        (
            json!({ "tags": { "type": "array" } }),
            "array schema missing items",
        ),
        (
            json!({ "a": { "const": 1, "examples": [1] } }),
            "Unknown name \"const\"",
        ),
        (
            json!({ "a": { "$ref": "#/$defs/a" } }),
            "reference to component not found",
        ),
        (
            json!({ "a": { "pattern": "^(?!x)" } }),
            "regex lookaround is not supported",
        ),
        (
            json!({ "a": { "enum": ["", "b"] } }),
            "enum[0]: cannot be empty",
        ),
        (
            json!({ "a": { "items": [{}, {}] } }),
            "JSON schema is invalid",
        ),
    ] {
        // Providers name the place of what they refuse.
        let message = format!("tools[0].function.parameters: {said}");
        let server = Server::acting([error(400, json!({ "message": message }))]).await;
        let schema = json!({ "type": "object", "properties": properties });
        let tools = Manifest::new(vec![Tool::new("t", "").with_schema(schema.clone())]);
        let answer = ask_after(&judge(&server, |_| {}), &tools, &[]).await;
        assert_eq!(server.body(0)["tools"][0]["function"]["parameters"], schema);
        assert_eq!(
            (cause(&answer), answer.is_fatal),
            (Some(Cause::JudgeRefused), true)
        );
        assert!(why(&answer).contains(said) && why(&answer).contains("webmcp-gauge lint"));
    }
}

#[tokio::test]
async fn gemini_alone_gets_a_placeholder_signature_on_a_call_in_the_history() {
    let server = Server::acting([good()]).await;
    let history = [Message::Call(add_tea()), Message::User("More".into())];
    let google = named("google/tuned-7", &[("GOOGLE_GEMINI_BASE_URL", &server.url)]);
    let placeholder =
        json!({ "google": { "thought_signature": "skip_thought_signature_validator" } });
    for (judge, expected) in [(google, placeholder), (judge(&server, |_| {}), json!(null))] {
        judge.ask(Request::new(&shop(), &history, &[])).await;
        let body = server.seen().pop().unwrap().body;
        assert_eq!(
            body["messages"][1]["tool_calls"][0]["extra_content"],
            expected
        );
    }
}

#[tokio::test]
async fn thinking_that_is_only_in_the_total_counts_as_output() {
    for (total, output, reasoning) in [(450, 350, Some(338)), (0, 12, None)] {
        let mut body = saying("No.");
        body["usage"] =
            json!({ "prompt_tokens": 100, "completion_tokens": 12, "total_tokens": total });
        let mut usage = Usage::new(100, output);
        usage.reasoning = reasoning;
        assert_eq!(answer_to(Act::ok(body)).await.usage, Some(usage));
    }
}

#[tokio::test]
async fn cached_and_reasoning_tokens_are_parts_of_the_whole() {
    let mut body = saying("No.");
    body["usage"] = json!({
        "prompt_tokens": 2000, "prompt_tokens_details": { "cached_tokens": 1920 },
        "completion_tokens": 70, "completion_tokens_details": { "reasoning_tokens": 64 },
    });
    let usage = answer_to(Act::ok(body)).await.usage.unwrap();
    assert_eq!(
        (usage.total(), usage.cached, usage.reasoning),
        (2070, Some(1920), Some(64))
    );
}

#[tokio::test]
async fn openrouter_is_asked_to_cache_for_claude_only() {
    let server = Server::acting([good()]).await;
    for (name, is_marked) in [
        ("openrouter/anthropic/claude", true),
        ("openrouter/acme/m", false),
    ] {
        ask(&named(name, &[("OPENROUTER_BASE_URL", &server.url)])).await;
        let system = &server.seen().pop().unwrap().body["messages"][0];
        assert_eq!(system["content"][0]["cache_control"].is_object(), is_marked);
    }
}

#[tokio::test]
async fn the_error_that_openrouter_relays_is_shown_and_classified() {
    let relaying = |raw| {
        error(
            400,
            json!({ "code": 400, "message": "Provider returned error", "metadata": { "raw": raw } }),
        )
    };
    let filtered = json!({ "error": { "code": "content_filter", "message": "It was filtered" } });
    for (raw, expected, words) in [
        (
            json!(filtered.to_string()),
            Cause::JudgeBlocked,
            "It was filtered",
        ),
        (filtered, Cause::JudgeBlocked, "It was filtered"),
        (
            json!("prompt is too long: 9 tokens"),
            Cause::JudgeRefused,
            "9 tokens; raise",
        ),
    ] {
        let answer = answer_to(relaying(raw)).await;
        assert_eq!(cause(&answer), Some(expected));
        assert!(why(&answer).contains(words), "{answer:?}");
    }
}

#[tokio::test]
async fn a_call_that_the_server_could_not_parse_or_would_not_pass_on_is_the_models_attempt() {
    let groq = |name: &str| {
        let said = format!(
            "Tool call validation failed: attempted to call tool '{name}' which was not in request.tools"
        );
        error(400, json!({ "code": "tool_use_failed", "message": said }))
    };
    let peg = "The model produced output that does not match the expected peg-gemma4 format";
    for (act, invented) in [
        (error(500, json!({ "code": 500, "message": peg })), None),
        (groq("add_item{\"item\": \"tea\"}"), None),
        (groq("add_item<|channel|>commentary"), None),
        (groq("browser.search"), Some("browser.search")),
    ] {
        let answer = answer_to(act).await;
        let reply = answer.reply.unwrap();
        let called = reply.calls.first().map(|call| call.tool.as_str());
        assert_eq!(
            (answer.requests, called, reply.malformed.is_some()),
            (1, invented, invented.is_none())
        );
        assert!(!reply.raw.is_empty());
    }
}

#[tokio::test]
async fn text_in_one_choice_and_the_call_in_the_next_are_one_reply() {
    let mut body = saying("Adding it.");
    let second = calling("add_item", json!(r#"{"item":"tea"}"#))["choices"][0].take();
    body["choices"].as_array_mut().unwrap().push(second.clone());
    let server = Server::acting([Act::ok(body)]).await;
    let judge = judge(&server, |_| {});
    let reply = ask(&judge).await.reply.unwrap();
    assert_eq!(
        (reply.text.as_str(), &reply.calls),
        ("Adding it.", &vec![add_tea()])
    );
    ask_after(&judge, &shop(), &[Turn::new(reply, vec![json!(1)])]).await;
    assert_eq!(
        server.body(1)["messages"][2],
        json!({ "role": "assistant", "content": "Adding it.", "tool_calls": second["message"]["tool_calls"] })
    );
}

#[tokio::test]
async fn a_token_or_a_namespace_on_an_offered_name_is_not_another_tool() {
    for (said, read) in [
        ("add_item<|channel|>analysis", "add_item"),
        ("functions.add_item", "add_item"),
        ("functions.add_item:0", "add_item"),
        ("default_api:add_item", "add_item"),
        ("add_itemcommentary", "add_item"),
        ("add_items", "add_items"),
        ("browser.add_item", "browser.add_item"),
    ] {
        let reply = answer_to(Act::ok(calling(said, json!("{}"))))
            .await
            .reply
            .unwrap();
        assert_eq!(reply.calls[0].tool, read);
        assert_eq!(reply.replay["tool_calls"][0]["function"]["name"], read);
    }
}
