//! Reads what a tool returned.

mod outline;

use serde_json::{Value, json};

pub(crate) use outline::outline;

/// What Chromium reports in the place of `undefined` and of `""`.
pub(crate) const STAND_INS: [&str; 2] = ["undefined", "Operation succeeded"];

/// JSON text becomes its value.
pub(crate) fn parsed(output: &Value) -> Value {
    output
        .as_str()
        .and_then(crate::text::parse_foreign_json)
        .unwrap_or_else(|| output.clone())
}

/// The parts of an MCP result. `None` for anything else, such as a page of search hits under `content`.
fn mcp_parts(output: &Value) -> Option<&[Value]> {
    let parts = output.get("content")?.as_array()?;
    let only_mcp_keys = output
        .as_object()?
        .keys()
        .all(|key| ["content", "isError", "structuredContent", "_meta"].contains(&key.as_str()));
    let is_mcp = parts
        .iter()
        .all(|part| part["type"].is_string() || part["text"].is_string())
        && (only_mcp_keys || parts.iter().any(|part| part["type"] == "text"));
    is_mcp.then_some(parts)
}

/// `[]`, `0` and `false` are answers, and so is a part that is an image, audio, a resource or a link.
pub(crate) fn is_empty(output: &Value) -> bool {
    let is_blank = |text: &str| text.trim().is_empty() || text.trim() == STAND_INS[0];
    let says_nothing = |part: &Value| match part["text"].as_str() {
        Some(text) => is_blank(text),
        None => ["data", "resource", "uri", "url", "source"]
            .iter()
            .all(|key| part[key].is_null() || part[key] == ""),
    };
    match output {
        Value::Null => true,
        Value::String(text) => is_blank(text) || text == STAND_INS[1],
        Value::Object(fields) if fields.is_empty() => true,
        _ => {
            mcp_parts(output).is_some_and(|parts| parts.iter().all(says_nothing))
                && output["structuredContent"].is_null()
        }
    }
}

/// As `webmcp-evals` sees it.
pub(crate) fn normalised(output: Value) -> Value {
    let text = mcp_parts(&output)
        .and_then(|parts| parts.iter().find_map(|part| part["text"].as_str()))
        .map(Value::from);
    match text {
        text if output["isError"] == true => json!({ "error": text.unwrap_or(output) }),
        Some(text) => parsed(&text),
        None if output.is_null()
            || output == ""
            || STAND_INS.iter().any(|text| output == *text) =>
        {
            "Success".into()
        }
        None => output,
    }
}
