//! A JSON answer in text, for models without tool calling.

use gauge_judge::{Answer, Judge, Mode, Turn};
use gauge_taxonomy::page::{Manifest, Tool};
use gauge_taxonomy::trial::Cause;
use serde_json::json;

use crate::fixtures::*;
use crate::server::{Act, Server};

async fn reading(text: &str) -> Answer {
    let server = Server::acting([Act::ok(saying(text))]).await;
    ask(&judge(&server, |endpoint| endpoint.mode = Mode::Json)).await
}

/// A change to this request moves every rate: it needs a new prompt version.
#[tokio::test]
async fn version_1_of_the_prompt_lists_the_tools_and_turns_go_back_as_text() {
    let said = r#"{"tool": "shop.hours"}"#;
    let server = Server::acting([Act::ok(saying(said))]).await;
    let judge = judge(&server, |endpoint| endpoint.mode = Mode::Json);
    let tools = Manifest::new(vec![
        Tool::new("shop.hours", "Hours.").with_hint("readOnlyHint"),
    ]);
    let first = ask_after(&judge, &tools, &[]).await.reply.unwrap();
    ask_after(&judge, &tools, &[Turn::new(first, vec![json!("9 to 5")])]).await;
    let system = r#"You are an assistant in the user's web browser. The page that the user has open offers tools. When a tool serves the user's request, call it. When none does, call nothing, and answer briefly.

Reply with one JSON object and nothing else: {"tool": NAME, "arguments": {...}} to call a tool, or {"tool": null} to call nothing. The tools are:
[{"name":"shop.hours","description":"Hours.\n[annotations: readOnlyHint]","inputSchema":null}]"#;
    let messages = json!([
        { "role": "system", "content": system },
        { "role": "user", "content": "Some tea, please" },
        { "role": "assistant", "content": said },
        { "role": "user", "content": "The tool shop.hours returned: 9 to 5" },
    ]);
    assert_eq!(
        server.body(1),
        json!({ "model": "some-model", "messages": messages })
    );
    assert_eq!(judge.stamp().mode.as_deref(), Some("json"));
}

#[tokio::test]
async fn the_call_is_found_in_fences_prose_and_after_thinking() {
    let call = r#"{"tool": "add_item", "arguments": {"item": "tea"}}"#;
    for text in [
        call.to_owned(),
        format!("Sure {{of course}}:\n```json\n{call}\n```"),
        format!("<think>{{\"tool\": null}}?</think>{call}"),
        format!("[{call}]"),
        r#"{"name": "add_item", "arguments": "{\"item\": \"tea\"}"}"#.to_owned(),
    ] {
        assert_eq!(
            reading(&text).await.reply.unwrap().calls,
            [add_tea()],
            "{text}"
        );
    }
}

#[tokio::test]
async fn valid_calls_in_a_list_or_a_wrapper_are_not_taken_for_broken_arguments() {
    let call = json!({ "tool": "add_item", "arguments": { "item": "tea" } });
    for (answer, calls) in [
        (json!([call, call]), 2),
        (json!({ "response": call }), 1),
        (json!({ "tool_calls": [call] }), 1),
    ] {
        let reply = reading(&answer.to_string()).await.reply.unwrap();
        assert_eq!(reply.calls, vec![add_tea(); calls], "{answer}");
    }
}

#[tokio::test]
async fn a_word_for_nothing_is_no_call_unless_a_tool_has_that_name() {
    for text in [
        r#"{"tool": "none"}"#,
        r#"{"tool": "NULL", "arguments": {}}"#,
    ] {
        assert_eq!(reading(text).await.reply.unwrap().calls, [], "{text}");
    }
    let server = Server::acting([Act::ok(saying(r#"{"tool": "none"}"#))]).await;
    let judge = judge(&server, |endpoint| endpoint.mode = Mode::Json);
    let tools = Manifest::new(vec![Tool::new("none", "Clears the filters.")]);
    let reply = ask_after(&judge, &tools, &[]).await.reply.unwrap();
    assert_eq!(reply.calls.len(), 1);
}

#[tokio::test]
async fn a_broken_answer_is_not_read_from_an_argument_named_tool() {
    let text = r#"{"tool": "add_item", "arguments": {"tool": "hammer"}"#;
    let calls = reading(text).await.reply.unwrap().calls;
    assert_eq!(
        (calls[0].tool.as_str(), calls[0].unparsed),
        ("add_item", true)
    );
}

#[tokio::test]
async fn only_an_explicit_null_declines() {
    assert_eq!(reading(r#"{"tool": null}"#).await.reply.unwrap().calls, []);
    assert_eq!(cause(&reading("").await), Some(Cause::JudgeEmpty));
    for text in ["I would add the tea.", r#"{"answer": 1}"#, r#"{"tool": 7}"#] {
        assert_eq!(
            cause(&reading(text).await),
            Some(Cause::JudgeCallInText),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_named_tool_with_broken_arguments_is_the_models_attempt() {
    let calls = reading(r#"{"tool" : "add_item", "arguments": {item: tea}}"#)
        .await
        .reply
        .unwrap()
        .calls;
    assert_eq!(
        (calls[0].tool.as_str(), calls[0].unparsed),
        ("add_item", true)
    );
}
