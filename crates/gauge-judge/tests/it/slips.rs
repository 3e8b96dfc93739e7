//! Replies that cannot be scored, and the question that tells whether a judge can call at all.

use gauge_judge::Judge;
use gauge_taxonomy::trial::{Cause, Usage};
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::server::{Act, Server};

/// The cause of a reply that used `tokens` of the 64 that it may, from a judge that may retry.
async fn slip_of(mut body: Value, tokens: u64) -> Option<Cause> {
    body["usage"] = json!({ "prompt_tokens": 300, "completion_tokens": tokens });
    let server = Server::acting([Act::ok(&body), good()]).await;
    let judge = judge(&server, |endpoint| {
        (endpoint.retries, endpoint.max_tokens) = (3, Some(64))
    });
    let answer = ask(&judge).await;
    assert_eq!(
        (answer.requests, answer.is_fatal, &answer.usage),
        (1, false, &Some(Usage::new(300, tokens))),
        "{body}"
    );
    let slip = cause(&answer)?;
    assert!(slip.is_slip());
    assert_eq!(answer.failed_reply, Some(body.to_string()));
    Some(slip)
}

#[tokio::test]
async fn a_reply_with_nothing_in_it_is_a_slip() {
    for (body, tokens) in [
        (
            choice(json!({ "content": null, "tool_calls": [] }), "stop"),
            0,
        ),
        (saying(" \n"), 1),
        (saying("<think>Tea, then.</think>\n"), 9),
        (
            choice(json!({ "reasoning_content": "Tea, then." }), "stop"),
            9,
        ),
        (choice(json!({ "content": "" }), ""), 9),
        (choice(json!({ "content": "" }), "tool_calls"), 9),
        (choice(json!({ "content": "Adding it." }), "tool_calls"), 9),
    ] {
        assert_eq!(
            slip_of(body.clone(), tokens).await,
            Some(Cause::JudgeEmpty),
            "{body}"
        );
    }
}

#[tokio::test]
async fn a_reply_that_used_all_its_tokens_was_cut_whatever_its_label() {
    let whole = || calling("add_item", json!("{}"));
    let mut relayed = saying("I will");
    relayed["choices"][0]["native_finish_reason"] = json!("MAX_TOKENS");
    for (body, tokens, is_cut) in [
        (saying("I will"), 64, true),
        (saying("I will"), 65, true),
        (saying(""), 64, true),
        (calling("add_item", json!("{\"it")), 64, true),
        (whole(), 64, true),
        (saying("<think>The user wants"), 9, true),
        (relayed, 9, true),
        (saying("We have none."), 63, false),
        (whole(), 500, false),
    ] {
        assert_eq!(
            slip_of(body.clone(), tokens).await,
            is_cut.then_some(Cause::JudgeTruncated),
            "{tokens} for {body}"
        );
    }
}

#[tokio::test]
async fn an_offered_name_applied_to_arguments_is_a_call_in_text() {
    for text in [
        "call:add_item{item:<escape>tea<escape>}",
        "<|channel|>commentary to=functions.add_item <|constrain|>json<|message|>{\"item\":\"tea\"}",
        "add_item[ARGS]{\"item\": \"tea\"}",
        "functions.add_item:3 {\"item\": \"tea\"}",
        ">>>get_hours\n{}",
        "add_item\n```json\n{\"item\": \"tea\"}\n```",
        "I will use `add_item` with these arguments: {'item': 'tea'}",
        "Action: add_item\nAction Input: tea",
        "tool: add_item\narguments:\n  item: tea",
        "Thought: they ask when.\nAction: get_hours",
        "Sure. print(default_api.add_item(item='tea')) Done.",
        "Let me run get_hours() for you.",
        "add_item(\n  item=\"tea\",\n)",
        "add_item(tea)",
        "add_item item=\"tea\"",
        "<add_item><item>tea</item></add_item>",
        "<add_item item=\"tea\"/>",
        "<get_hours />",
        "<call name=\"add_item\"><arg>tea</arg></call>",
        "<use_tool><tool_name>get_hours</tool_name></use_tool>",
        "{\"add_item\": {\"item\": \"tea\"}}",
        "{\"action\": \"add_item\", \"item\": \"tea\"}",
        "Action: add_item[tea]",
        "```yaml\ntool: add_item\nitem: tea\n```",
        "add_item:\n  item: tea",
        "add_item --item tea",
        "<tools>{\"name\": \"brew\"",
        // Written by SmolLM3-3B, with the tool's name changed.
        "To get the number of rows in the dataset, you can call the `get_hours` tool.\n\n```\n{\n  \"name\": \"get_hours\",\n  \"arguments\": {\n    \"type\": \"object\",\n    \"properties\": {},\n    \"required\": []\n  }\n}\n```",
        "To get an overview of what the data covers, including the first and last dates, you can call:\n\n{\"name\": \"get_hours\", \"arguments\": {}}\n\nThis will return information",
        "これです：add_item{item:\"茶\"}",
    ] {
        assert_eq!(
            slip_of(saying(text), 9).await,
            Some(Cause::JudgeCallInText),
            "{text}"
        );
    }
}

#[tokio::test]
async fn words_about_a_tool_are_an_answer() {
    for text in [
        "There is add_item (it fills the cart), but which tea?",
        "I have `add_item` and `get_hours`: neither books a table.",
        "- **add_item**: adds an item\n  Parameters: item, count\n- **get_hours**",
        "Tool: add_item would not help with that.",
        "add_item cannot do it. A config looks like {size: 3}.",
        "Try readd_item(item=1) or add_items{item: 1} in your own code.",
        "Use <b>get_hours</b> for that, or tell me the add_item(s) you mean.",
        "Tell add_item {your item} and I will.",
        "Here is a sample: {\"name\": \"Bob\", \"input\": \"hi\"}",
        "Your Maven file needs <tools>jdk</tools>",
        "Use basket.add_item(\"x\") in Python.",
        "To add_item x=3 and y=4, sum them.",
        // Written by SmolLM3-3B, with the tools' names changed.
        "Sure! Here's a brief overview of the tools available:\n\n1. **add_item**: Removes all highlights and resets the view to show all expenses without any filtering.\n2. **get_hours**: Provides",
    ] {
        assert_eq!(slip_of(saying(text), 9).await, None, "{text}");
    }
}

#[tokio::test]
async fn a_judge_that_calls_nothing_when_plainly_asked_cannot_call_tools() {
    for (act, expected, is_fatal) in [
        (Act::ok(calling("get_weather", json!("{}"))), None, false),
        (
            Act::ok(saying("Mild, I guess.")),
            Some(Cause::JudgeCannotCall),
            true,
        ),
        (
            Act::ok(saying("get_weather(city=\"Oslo\")")),
            Some(Cause::JudgeCannotCall),
            true,
        ),
        (Act::status(502, ""), Some(Cause::JudgeUnavailable), false),
    ] {
        let server = Server::acting([act]).await;
        let judge: &dyn Judge = &judge(&server, |_| {});
        let answer = judge.can_call_tools().await;
        assert_eq!(
            (cause(&answer), answer.is_fatal, answer.requests),
            (expected, is_fatal, 1)
        );
        assert_eq!(
            server.body(0)["tools"][0]["function"]["name"],
            "get_weather"
        );
    }
}
