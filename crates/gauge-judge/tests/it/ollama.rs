//! Ollama's own API.

use gauge_judge::{Judge, Remote, Request, Shape, Turn, ollama_models};
use gauge_taxonomy::page::{Manifest, Tool};
use gauge_taxonomy::suite::Message;
use gauge_taxonomy::trial::{Cause, Usage};
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::server::{Act, Server};

fn reply(message: Value, done_reason: &str) -> Act {
    Act::ok(
        json!({ "model": "qwen", "message": message, "done": true, "done_reason": done_reason, "prompt_eval_count": 90_000, "eval_count": 20 }),
    )
}

fn adding_tea() -> Act {
    let call =
        json!({ "function": { "index": 0, "name": "add_item", "arguments": { "item": "tea" } } });
    reply(
        json!({ "role": "assistant", "content": "", "thinking": "Hm.", "tool_calls": [call] }),
        "stop",
    )
}

fn qwen(server: &Server) -> Remote {
    named("ollama/qwen", &[("OLLAMA_HOST", &server.url)])
}

fn contexts(server: &Server) -> Vec<u64> {
    let context = |body: &Value| body["options"]["num_ctx"].as_u64().unwrap();
    server
        .seen()
        .iter()
        .map(|seen| context(&seen.body))
        .collect()
}

#[tokio::test]
async fn the_request_forbids_cutting_and_has_its_sampling_under_options() {
    let server = Server::acting([adding_tea()]).await;
    let judge = judge(&server, |endpoint| {
        (endpoint.shape, endpoint.temperature, endpoint.max_tokens) =
            (Shape::Ollama, Some(0.5), Some(300));
        endpoint.extra.insert("think".into(), json!(false));
        endpoint
            .extra
            .insert("options".into(), json!({ "top_k": 3 }));
    });
    let answer = ask(&judge).await;
    assert_eq!(
        (answer.reply.unwrap().calls, answer.usage),
        (vec![add_tea()], Some(Usage::new(90_000, 20)))
    );
    let mut seen = server.seen().remove(0);
    assert_eq!(seen.body["tools"].take()[0]["function"]["name"], "add_item");
    assert_eq!(seen.body["messages"].take()[0]["role"], "system");
    let expected = json!({
        "model": "some-model", "messages": null, "tools": null,
        "stream": false, "truncate": false, "shift": false, "think": false,
        "options": { "temperature": 0.5, "num_predict": 300, "top_k": 3, "num_ctx": 8192 },
    });
    assert_eq!((seen.path.as_str(), seen.body), ("/api/chat", expected));
}

#[tokio::test]
async fn the_context_fits_the_request_never_shrinks_and_is_no_part_of_the_stamp() {
    let server = Server::acting([adding_tea()]).await;
    let judge = qwen(&server);
    let stamp = judge.stamp();
    for words in [1, 900, 12_000, 1, 12_500] {
        let tools = Manifest::new(vec![Tool::new("add_item", "word ".repeat(words))]);
        ask_after(&judge, &tools, &[]).await;
    }
    assert_eq!(contexts(&server), [8192, 8192, 32768, 32768, 32768]);
    assert_eq!(judge.stamp(), stamp);
}

#[tokio::test]
async fn a_prompt_that_does_not_fit_gets_twice_the_context_once_unless_the_user_chose_one() {
    let too_long = || {
        error(
            400,
            json!("the prompt is longer than the context length currently available to the model"),
        )
    };
    let server = Server::acting([too_long(), adding_tea(), too_long()]).await;
    let growing = qwen(&server);
    assert!(ask(&growing).await.reply.is_ok());
    assert!(ask(&growing).await.is_fatal);
    let fixed = judge(&server, |endpoint| {
        endpoint.shape = Shape::Ollama;
        endpoint
            .extra
            .insert("options".into(), json!({ "num_ctx": 3000 }));
    });
    assert!(ask(&fixed).await.is_fatal);
    assert_eq!(contexts(&server), [8192, 16384, 16384, 3000]);
}

#[tokio::test]
async fn arguments_go_back_as_objects_and_results_name_their_tool() {
    let server = Server::acting([adding_tea()]).await;
    let judge = qwen(&server);
    let turns = [Turn::new(
        ask(&judge).await.reply.unwrap(),
        vec![json!("ok")],
    )];
    let history = [Message::Call(add_tea())];
    judge.ask(Request::new(&shop(), &history, &turns)).await;
    let result = |id: &str, content: &str| json!({ "role": "tool", "tool_call_id": id, "tool_name": "add_item", "content": content });
    assert_eq!(
        server.body(1)["messages"].as_array().unwrap()[1..],
        [
            json!({ "role": "assistant", "content": "", "tool_calls": [{ "id": "h00000000", "function": { "name": "add_item", "arguments": { "item": "tea" } } }] }),
            result("h00000000", "{}"),
            json!({ "role": "assistant", "content": "", "thinking": "Hm.", "tool_calls": [{ "id": "t00000000", "type": "function", "function": { "index": 0, "name": "add_item", "arguments": { "item": "tea" } } }] }),
            result("t00000000", "ok"),
        ]
    );
}

#[tokio::test]
async fn its_failures_and_slips_say_what_to_do() {
    for (act, expected, is_fatal, words) in [
        (
            error(404, json!("model 'qwen' not found")),
            Cause::JudgeRefused,
            true,
            "`ollama pull qwen`",
        ),
        (
            Act::status(404, "404 page not found"),
            Cause::JudgeRefused,
            true,
            "OLLAMA_HOST",
        ),
        (
            error(
                400,
                json!("registry.ollama.ai/library/qwen:latest does not support tools"),
            ),
            Cause::JudgeCannotCall,
            true,
            "ask for JSON in text",
        ),
        (
            reply(json!({ "content": "" }), "stop"),
            Cause::JudgeEmpty,
            false,
            "no text and no call",
        ),
        (
            reply(json!({ "content": "I" }), "length"),
            Cause::JudgeTruncated,
            false,
            "raise that limit",
        ),
    ] {
        let server = Server::acting([act]).await;
        let answer = ask(&qwen(&server)).await;
        assert_eq!(
            (cause(&answer), answer.is_fatal, answer.requests),
            (Some(expected), is_fatal, 1)
        );
        assert!(why(&answer).contains(words), "{answer:?}");
    }
}

#[tokio::test]
async fn the_models_that_may_call_tools_are_listed_if_ollama_answers_at_once() {
    let models = json!({ "models": [
        { "name": "nomic-embed-text:latest" },
        { "name": "prose:2b", "capabilities": ["completion"] },
        { "name": "odd; name" },
        { "name": "qwen:4b", "capabilities": ["completion", "tools"] },
        { "name": "older:latest" },
    ] });
    for (act, expected) in [
        (
            Act::ok(models),
            Some(vec!["qwen:4b".to_owned(), "older".to_owned()]),
        ),
        (Act::ok("<html>"), None),
        (Act::Stall, None),
    ] {
        let server = Server::acting([act]).await;
        let set = [
            ("OLLAMA_HOST", server.url.as_str()),
            ("OLLAMA_API_KEY", "k"),
        ];
        assert_eq!(ollama_models(&variables(&set)).await, expected);
        for seen in server.seen() {
            assert!(seen.path == "/api/tags" && !seen.headers.contains_key("authorization"));
        }
    }
}
