//! An OpenAI-shaped endpoint on loopback that answers by a script.

use std::sync::{Arc, Mutex};

use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::server::{Serving, serve};

/// One request.
#[derive(Clone)]
pub(crate) struct Asked {
    pub(crate) body: Value,
    pub(crate) headers: HeaderMap,
}

impl Asked {
    /// The last thing that the user said.
    pub(crate) fn utterance(&self) -> &str {
        let mut messages = self.body["messages"].as_array().unwrap().iter();
        messages.rfind(|message| message["role"] == "user").unwrap()["content"]
            .as_str()
            .unwrap()
    }

    /// Each tool's name and description.
    pub(crate) fn tools(&self) -> Vec<(&str, &str)> {
        let functions = self.body["tools"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|tool| &tool["function"]);
        functions
            .map(|tool| {
                (
                    tool["name"].as_str().unwrap(),
                    tool["description"].as_str().unwrap_or_default(),
                )
            })
            .collect()
    }
}

pub(crate) struct ScriptedJudge {
    pub(crate) base_url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
    _serving: Serving,
}

impl ScriptedJudge {
    /// `script` has a thread of its own for each request, and may block.
    pub(crate) fn new(script: impl Fn(&Asked) -> Response + Send + Sync + 'static) -> Self {
        let (asked, script) = (Arc::new(Mutex::new(Vec::new())), Arc::new(script));
        let log = asked.clone();
        let answer = move |headers: HeaderMap, body: String| {
            let (request, script) = (
                Asked {
                    body: serde_json::from_str(&body).unwrap(),
                    headers,
                },
                script.clone(),
            );
            log.lock().unwrap().push(request.clone());
            async move {
                tokio::task::spawn_blocking(move || script(&request))
                    .await
                    .unwrap()
            }
        };
        let (serving, origin) = serve(axum::Router::new().fallback(answer));
        Self {
            base_url: format!("{origin}/v1"),
            asked,
            _serving: serving,
        }
    }

    /// The options that make it the judge.
    pub(crate) fn flags(&self) -> String {
        format!("--judge scripted --base-url {}", self.base_url)
    }

    pub(crate) fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

pub(crate) fn calls(tool: &str, arguments: Value) -> Response {
    calls_all(tool, vec![arguments])
}

/// One call for each set of arguments, in one reply.
pub(crate) fn calls_all(tool: &str, each: Vec<Value>) -> Response {
    let calls = each.iter().zip(1..).map(|(arguments, number)| {
        json!({"id": format!("call_{number}"), "type": "function", "function": {"name": tool, "arguments": arguments.to_string()}})
    });
    completion(
        json!({"role": "assistant", "content": null, "tool_calls": Vec::from_iter(calls)}),
        "tool_calls",
    )
}

pub(crate) fn says(text: &str) -> Response {
    completion(json!({"role": "assistant", "content": text}), "stop")
}

fn completion(message: Value, finish_reason: &str) -> Response {
    let body = json!({
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10},
    });
    ([("content-type", "application/json")], body.to_string()).into_response()
}
