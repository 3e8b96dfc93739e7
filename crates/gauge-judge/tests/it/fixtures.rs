//! Tools, replies and judges that many tests share.

use gauge_judge::{Answer, Endpoint, Judge, ModelChoice, Remote, Request, Turn};
use gauge_taxonomy::page::{Manifest, Tool};
use gauge_taxonomy::suite::{Message, ToolCall};
use gauge_taxonomy::trial::Cause;
use serde_json::{Value, json};

use crate::server::{Act, Server};

pub(crate) fn shop() -> Manifest {
    let item = json!({ "type": "object", "properties": { "item": { "type": "string" }, "count": { "type": "integer" } }, "required": ["item"] });
    Manifest::new(vec![
        Tool::new("add_item", "Adds an item to the cart.").with_schema(item),
        Tool::new("get_hours", "Gives the shop's opening hours.").with_hint("readOnlyHint"),
    ])
}

pub(crate) fn add_tea() -> ToolCall {
    ToolCall::new("add_item", json!({ "item": "tea" }))
}

pub(crate) fn choice(message: Value, finish_reason: &str) -> Value {
    json!({ "choices": [{ "message": message, "finish_reason": finish_reason }] })
}

pub(crate) fn saying(text: &str) -> Value {
    choice(json!({ "role": "assistant", "content": text }), "stop")
}

pub(crate) fn calling(name: &str, arguments: Value) -> Value {
    let call = json!({ "id": "c1", "type": "function", "function": { "name": name, "arguments": arguments } });
    choice(
        json!({ "role": "assistant", "tool_calls": [call] }),
        "tool_calls",
    )
}

pub(crate) fn good() -> Act {
    Act::ok(calling("add_item", json!(r#"{"item": "tea"}"#)))
}

/// A judge at `server` that does not retry, unless `adjust` says so.
pub(crate) fn judge(server: &Server, adjust: impl FnOnce(&mut Endpoint)) -> Remote {
    let mut endpoint = Endpoint::new("some-model", format!("{}/v1", server.url));
    endpoint.retries = 0;
    adjust(&mut endpoint);
    Remote::new(endpoint).unwrap()
}

pub(crate) fn variables<'a>(set: &'a [(&str, &str)]) -> impl Fn(&str) -> Option<String> + 'a {
    |name| {
        let (_, value) = set.iter().find(|(any, _)| *any == name)?;
        Some((*value).to_owned())
    }
}

/// The judge `PROVIDER/MODEL` under these variables, which must name a server of the test's own.
pub(crate) fn named(name: &str, set: &[(&str, &str)]) -> Remote {
    let endpoint = ModelChoice::new(name).judge(&variables(set)).unwrap();
    assert!(endpoint.base_url.starts_with("http://127.0.0.1:"));
    Remote::new(endpoint).unwrap()
}

pub(crate) fn error(status: u16, error: Value) -> Act {
    Act::status(status, json!({ "error": error }))
}

pub(crate) fn why(answer: &Answer) -> String {
    answer
        .reply
        .as_ref()
        .unwrap_err()
        .explain(gauge_taxonomy::Hint::text)
}

pub(crate) async fn ask(judge: &dyn Judge) -> Answer {
    ask_after(judge, &shop(), &[]).await
}

pub(crate) async fn ask_after(judge: &dyn Judge, tools: &Manifest, turns: &[Turn]) -> Answer {
    let messages = [Message::User("Some tea, please".to_owned())];
    judge.ask(Request::new(tools, &messages, turns)).await
}

/// The answer of a judge with two retries whose server always does this.
pub(crate) async fn answer_to(act: Act) -> Answer {
    let server = Server::acting([act.retry_at_once()]).await;
    ask(&judge(&server, |endpoint| endpoint.retries = 2)).await
}

pub(crate) fn cause(answer: &Answer) -> Option<Cause> {
    answer
        .reply
        .as_ref()
        .err()
        .map(|failure| failure.kind.clone())
}
