//! The body of a response, and whether it says inside a 200 that the request failed.

use serde_json::{Value, json};

use crate::text::parse_foreign_json;

/// The media type of a React server action's reply, which has one numbered row of JSON to a line.
const SERVER_ACTION: &str = "text/x-component";
const MOST_FIELDS_OF_A_REFUSAL: usize = 4;

/// The text of a response or of a WebSocket frame.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct ResponseBody {
    /// Such as `application/json`. Empty for a frame.
    pub media_type: String,
    /// The whole of it.
    pub text: String,
}

impl ResponseBody {
    /// A body of this media type.
    pub fn new(media_type: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            media_type: media_type.into(),
            text: text.into(),
        }
    }

    /// The part that says that the request failed: GraphQL `errors` with no data, a JSON-RPC `error`, or `ok` or `success` false.
    ///
    /// In the answer to a GET, `success: false` beside other data describes that data, such as a build that failed.
    pub fn failure(&self, method: &str) -> Option<Value> {
        let mut envelopes = self.envelopes().into_iter();
        envelopes.find(|envelope| {
            has_graphql_errors(envelope)
                || envelope.get("jsonrpc").is_some() && !envelope["error"].is_null()
                || has_false_flag(envelope) && (method != "GET" || !has_data(envelope))
        })
    }

    /// What the server might have answered had the request worked. A repeat gives it to the page.
    pub fn as_success(&self) -> Self {
        if self.media_type == SERVER_ACTION {
            let row = |line: &str| match line
                .split_once(':')
                .and_then(|(id, json)| Some((id, parse_foreign_json(json)?)))
            {
                Some((id, envelope)) if has_false_flag(&envelope) => {
                    format!("{id}:{}\n", succeeded(&envelope))
                }
                _ => format!("{line}\n"),
            };
            return Self::new(SERVER_ACTION, String::from_iter(self.text.lines().map(row)));
        }
        let success = match parse_foreign_json(&self.text) {
            Some(Value::Array(batch)) => batch.iter().map(succeeded).collect(),
            Some(envelope) => succeeded(&envelope),
            None => succeeded(&Value::Null),
        };
        Self::new("application/json", success.to_string())
    }

    /// The objects that could speak for the whole response.
    fn envelopes(&self) -> Vec<Value> {
        if self.media_type == SERVER_ACTION {
            let rows = self.text.lines().filter_map(|line| line.split_once(':'));
            let objects = rows.filter(|(_, json)| json.starts_with('{'));
            return objects
                .filter_map(|(_, json)| parse_foreign_json(json))
                .collect();
        }
        // Socket.IO puts digits before the JSON of a frame.
        let json = self
            .text
            .trim_start_matches(|letter: char| letter.is_ascii_digit());
        match parse_foreign_json(json) {
            // A frame's list is a message with its arguments. A response's is data, unless it is a batch of calls.
            Some(Value::Array(items)) => {
                let is_a_call = |item: &Value| {
                    item.get("jsonrpc").is_some()
                        || item.get("errors").is_some() && item.get("data").is_some()
                };
                items
                    .into_iter()
                    .filter(|item| self.media_type.is_empty() || is_a_call(item))
                    .collect()
            }
            Some(envelope) => vec![envelope],
            None => Vec::new(),
        }
    }
}

fn has_false_flag(envelope: &Value) -> bool {
    envelope["ok"] == false || envelope["success"] == false
}

fn has_data(envelope: &Value) -> bool {
    let Some(fields) = envelope.as_object() else {
        return false;
    };
    fields.len() > MOST_FIELDS_OF_A_REFUSAL || fields.contains_key("id")
}

fn has_graphql_errors(envelope: &Value) -> bool {
    let has_no_data = match &envelope["data"] {
        Value::Null => true,
        Value::Object(fields) => fields.values().all(Value::is_null),
        _ => false,
    };
    let has_only_its_keys = envelope.as_object().is_some_and(|fields| {
        fields
            .keys()
            .all(|key| ["errors", "data", "extensions"].contains(&key.as_str()))
    });
    envelope["errors"][0]["message"].is_string() && has_no_data && has_only_its_keys
}

fn succeeded(envelope: &Value) -> Value {
    if envelope.get("jsonrpc").is_some() {
        return json!({ "jsonrpc": "2.0", "id": envelope["id"], "result": {} });
    }
    if has_graphql_errors(envelope) {
        let fields = envelope["data"].as_object().into_iter().flatten();
        let data = serde_json::Map::from_iter(fields.map(|(key, _)| (key.clone(), json!({}))));
        return json!({ "data": data });
    }
    json!({ "ok": true, "success": true })
}
