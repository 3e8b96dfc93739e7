//! Tools as the browser and the page describe them.

use gauge_taxonomy::page::{Form, Source, Tool};
use serde_json::Value;

/// The protocol's name for each hint, and the page's.
const HINTS: [(&str, &str); 4] = [
    ("readOnly", "readOnlyHint"),
    ("untrustedContent", "untrustedContentHint"),
    ("consequential", "consequentialHint"),
    ("debugging", "debugging"),
];

/// Reads an entry of `getTools()`.
pub(super) fn from_page(described: &Value) -> Tool {
    let text = |key: &str| described[key].as_str().unwrap_or_default();
    let mut tool =
        Tool::new(text("name"), text("description")).with_schema(described["inputSchema"].clone());
    tool.title = Some(text("title").to_owned()).filter(|title| !title.is_empty());
    tool.output_schema = described
        .get("outputSchema")
        .filter(|schema| schema.is_object())
        .cloned();
    tool.dropped_keys =
        serde_json::from_value(described["droppedKeys"].clone()).unwrap_or_default();
    let hints = &described["annotations"];
    HINTS
        .iter()
        .filter(|(short, long)| hints[short] == true || hints[long] == true)
        .fold(tool, |tool, (_, long)| tool.with_hint(long))
}

/// Reads an entry of `WebMCP.toolsAdded`.
pub(super) fn from_browser(described: &Value) -> Tool {
    let mut tool = from_page(described);
    tool.source = stack_of(described).next();
    if tool.source.is_none()
        && described["backendNodeId"]
            .as_u64()
            .is_some_and(|node| node > 0)
    {
        tool.form = Some(Form::new(described["annotations"]["autosubmit"] == true));
    }
    tool
}

/// The calls that registered an entry of `WebMCP.toolsAdded`, innermost first. Those in our own script have no address.
pub(super) fn stack_of(described: &Value) -> impl Iterator<Item = Source> {
    let frames = described["stackTrace"]["callFrames"]
        .as_array()
        .into_iter()
        .flatten();
    frames.filter_map(|frame| {
        let url = frame["url"].as_str().filter(|url| url.contains("://"))?;
        Some(Source::new(
            url,
            frame["lineNumber"].as_u64()? + 1,
            frame["columnNumber"].as_u64()? + 1,
        ))
    })
}
