//! What an OpenAI-compatible endpoint is sent.

use gauge_judge::{Endpoint, ErrorKind, Judge, Remote, Request, Turn};
use gauge_taxonomy::page::{Manifest, Tool};
use gauge_taxonomy::suite::Message;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::server::{Act, Server};

/// A change to this request moves every rate: it needs a new prompt version.
#[tokio::test]
async fn version_1_of_the_prompt_is_exactly_this_with_hints_and_no_sampling() {
    let server = Server::acting([good()]).await;
    let judge = judge(&server, |endpoint| {
        endpoint.today = Some("2026-03-04".into())
    });
    assert_eq!(ask(&judge).await.reply.unwrap().calls, [add_tea()]);
    assert_eq!(judge.stamp().prompt.as_deref(), Some("1"));
    assert_eq!(server.seen()[0].path, "/v1/chat/completions");
    let system = "You are an assistant in the user's web browser. The page that the user has open offers tools. \
        When a tool serves the user's request, call it. When none does, call nothing, and answer briefly. Today is 2026-03-04.";
    let expected = json!({
        "model": "some-model",
        "messages": [{ "role": "system", "content": system }, { "role": "user", "content": "Some tea, please" }],
        "tools": [
            { "type": "function", "function": { "name": "add_item", "description": "Adds an item to the cart.", "parameters": shop().tools[0].input_schema } },
            { "type": "function", "function": { "name": "get_hours", "description": "Gives the shop's opening hours.\n[annotations: readOnlyHint]", "parameters": { "type": "object", "properties": {} } } },
        ],
    });
    assert_eq!(server.body(0), expected);
}

#[tokio::test]
async fn sampling_that_is_given_is_sent_and_stamped() {
    let server = Server::acting([good()]).await;
    let judge = judge(&server, |endpoint| {
        (endpoint.temperature, endpoint.max_tokens) = (Some(0.0), Some(96));
        endpoint
            .extra
            .insert("reasoning_effort".into(), json!("none"));
    });
    ask(&judge).await;
    let expected = json!({ "temperature": 0.0, "max_tokens": 96, "reasoning_effort": "none" });
    assert_eq!(judge.stamp().sampling, expected);
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(server.body(0)[key], *value);
    }
}

#[test]
fn the_token_limit_is_named_as_each_provider_wants() {
    let sampling = |base_url: &str, extra: Value| {
        let mut endpoint = Endpoint::new("m", base_url);
        (endpoint.max_tokens, endpoint.extra) = (Some(9), extra.as_object().unwrap().clone());
        Remote::new(endpoint).unwrap().stamp().sampling
    };
    let newer = json!({ "max_completion_tokens": 9 });
    assert_eq!(sampling("https://api.openai.com/v1", json!({})), newer);
    assert_eq!(
        sampling("https://x.openai.azure.com/openai/v1", json!({})),
        newer
    );
    assert_eq!(
        sampling("http://localhost/v1", json!({})),
        json!({ "max_tokens": 9 })
    );
    assert_eq!(
        sampling(
            "http://localhost/v1",
            json!({ "max_tokens": null, "max_completion_tokens": 9 })
        ),
        newer
    );
}

#[test]
fn unusable_settings_are_refused_before_any_request() {
    let changes: [fn(&mut Endpoint); 6] = [
        |endpoint| endpoint.base_url = "localhost:11434".into(),
        |endpoint| endpoint.base_url = "ftp://localhost".into(),
        |endpoint| endpoint.model = " ".into(),
        |endpoint| endpoint.temperature = Some(f64::NAN),
        |endpoint| drop(endpoint.extra.insert("stream".into(), json!(true))),
        |endpoint| drop(endpoint.extra.insert("n".into(), json!(2))),
    ];
    for change in changes {
        let mut endpoint = Endpoint::new("m", "http://localhost/v1");
        change(&mut endpoint);
        assert_eq!(
            Remote::new(endpoint).unwrap_err().kind(),
            ErrorKind::Invalid
        );
    }
}

#[tokio::test]
async fn a_base_url_may_end_in_a_slash_the_whole_path_or_a_query() {
    let server = Server::acting([good()]).await;
    for (ending, query) in [
        ("/", ""),
        ("/chat/completions", ""),
        ("?api-version=1", "?api-version=1"),
    ] {
        let judge = judge(&server, |endpoint| endpoint.base_url += ending);
        ask(&judge).await;
        assert_eq!(
            server.seen().pop().unwrap().path,
            format!("/v1/chat/completions{query}")
        );
        assert_eq!(judge.stamp().base_url, Some(format!("{}/v1", server.url)));
    }
}

#[tokio::test]
async fn names_that_providers_refuse_get_distinct_aliases_and_are_mapped_back() {
    let (long, longer) = ("x".repeat(100), "x".repeat(101));
    let names = ["cart.add", "cart_add", "3d view", "größe", &long, &longer];
    let tools = Manifest::new(names.iter().map(|name| Tool::new(*name, "")).collect());
    let server = Server::start(|index, seen| {
        Act::ok(calling(
            seen.body["tools"][index]["function"]["name"]
                .as_str()
                .unwrap(),
            json!("{}"),
        ))
    })
    .await;
    let judge = judge(&server, |_| {});
    for name in names {
        assert_eq!(
            ask_after(&judge, &tools, &[]).await.reply.unwrap().calls[0].tool,
            name
        );
    }
    let (cut, numbered) = ("x".repeat(64), format!("{}_2", "x".repeat(62)));
    for (index, alias) in [
        "cart_add_2",
        "cart_add",
        "_3d_view",
        "gr__e",
        &cut,
        &numbered,
    ]
    .iter()
    .enumerate()
    {
        assert_eq!(server.body(0)["tools"][index]["function"]["name"], *alias);
    }
}

#[tokio::test]
async fn schemas_go_as_written_except_for_a_root_that_providers_refuse() {
    let server = Server::acting([good()]).await;
    let judge = judge(&server, |_| {});
    let rich = json!({ "type": "object", "properties": { "z[]": { "type": "array" }, "a": { "$ref": "#/$defs/a" } }, "$defs": { "a": { "const": 1 } }, "anyOf": [{}] });
    let empty = json!({ "type": "object", "properties": {} });
    for (schema, sent) in [
        (Value::Null, &empty),
        (json!([]), &empty),
        (json!({ "type": "object" }), &empty),
        (
            json!({ "type": "object", "properties": {}, "required": [] }),
            &empty,
        ),
        (
            json!({ "additionalProperties": true }),
            &json!({ "additionalProperties": true, "type": "object", "properties": {} }),
        ),
        (rich.clone(), &rich),
    ] {
        ask_after(
            &judge,
            &Manifest::new(vec![Tool::new("t", "").with_schema(schema)]),
            &[],
        )
        .await;
        let body = server.seen().pop().unwrap().body;
        let (found, sent) = (
            body["tools"][0]["function"]["parameters"].to_string(),
            sent.to_string(),
        );
        assert_eq!(found, sent, "the order of properties counts too");
    }
}

#[tokio::test]
async fn gemini_is_sent_no_schema_for_a_tool_without_arguments() {
    let server = Server::acting([good()]).await;
    ask(&judge(&server, |endpoint| {
        endpoint.model = "google/Gemini-3-pro".into()
    }))
    .await;
    let has_schema = |index: usize| {
        server.body(0)["tools"][index]["function"]
            .get("parameters")
            .is_some()
    };
    assert_eq!([has_schema(0), has_schema(1)], [true, false]);
}

#[tokio::test]
async fn no_tool_is_dropped_and_no_description_is_cut() {
    let server = Server::acting([good()]).await;
    let long = "word ".repeat(400);
    let tools = Manifest::new(
        (0..130)
            .map(|index| Tool::new(format!("t{index}"), &long))
            .collect(),
    );
    ask_after(&judge(&server, |_| {}), &tools, &[]).await;
    assert_eq!(
        server.body(0)["tools"][129]["function"]["description"],
        long
    );
}

#[tokio::test]
async fn a_turn_is_replayed_whole_and_each_of_its_calls_is_answered() {
    let call = |id: &str, arguments: Value| json!({ "id": id, "type": "function", "function": { "name": "get_hours", "arguments": arguments }, "extra_content": { "google": { "thought_signature": "sig" } } });
    let turn = |calls: Value| json!({ "role": "assistant", "content": null, "reasoning_content": "", "reasoning_details": [{ "data": "opaque" }], "tool_calls": calls });
    let said = turn(json!([
        call("a", json!("{ }")),
        call("", json!({ "day": 1 })),
        call("c", json!(""))
    ]));
    let server = Server::acting([Act::ok(choice(said, "tool_calls")), good()]).await;
    let judge = judge(&server, |_| {});
    let first = ask(&judge).await.reply.unwrap();
    let outputs = vec![
        json!("9 to 5"),
        json!({ "open": true }),
        json!("x".repeat(50_000)),
    ];
    ask_after(&judge, &shop(), &[Turn::new(first, outputs)]).await;
    let result =
        |id: &str, content: &str| json!({ "role": "tool", "tool_call_id": id, "content": content });
    assert_eq!(
        server.body(1)["messages"].as_array().unwrap()[2..],
        [
            turn(json!([
                call("a", json!("{ }")),
                call("t00000001", json!(r#"{"day":1}"#)),
                call("c", json!("{}"))
            ])),
            result("a", "9 to 5"),
            result("t00000001", r#"{"open":true}"#),
            result("c", &format!("{}…", "x".repeat(19_999))),
        ]
    );
}

#[tokio::test]
async fn history_never_has_a_call_without_a_result_or_a_result_without_a_call() {
    let history: Vec<Message> = serde_json::from_value(json!([
        { "user": "Hello" },
        { "result": { "tool": "stray", "output": 1 } },
        { "call": { "tool": "cart.add", "arguments": { "a": 1 } } },
        { "call": { "tool": "get_hours", "arguments": {} } },
        { "result": { "tool": "get_hours", "output": "9 to 5" } },
        { "assistant": "Done" },
    ]))
    .unwrap();
    let server = Server::acting([good()]).await;
    judge(&server, |_| {})
        .ask(Request::new(&shop(), &history, &[]))
        .await;
    let call = |id: &str, name: &str, arguments: &str| json!({ "id": id, "type": "function", "function": { "name": name, "arguments": arguments } });
    assert_eq!(
        server.body(0)["messages"].as_array().unwrap()[2..],
        [
            json!({ "role": "user", "content": "The tool stray returned: 1" }),
            json!({ "role": "assistant", "content": null, "tool_calls": [call("h00020000", "cart_add", r#"{"a":1}"#), call("h00020001", "get_hours", "{}")] }),
            json!({ "role": "tool", "tool_call_id": "h00020000", "content": "{}" }),
            json!({ "role": "tool", "tool_call_id": "h00020001", "content": "9 to 5" }),
            json!({ "role": "assistant", "content": "Done" }),
        ]
    );
}

#[tokio::test]
async fn each_session_has_connections_of_its_own() {
    let server = Server::acting([good()]).await;
    let judge = judge(&server, |_| {});
    ask(&judge).await;
    judge.begin_session();
    ask(&judge).await;
    assert_ne!(server.seen()[0].connection, server.seen()[1].connection);
}
