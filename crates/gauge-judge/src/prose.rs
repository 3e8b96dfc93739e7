//! Finds the answer in a model's free text.

use serde_json::Value;

pub(crate) fn after_thinking(text: &str) -> &str {
    text.rsplit("</think>").next().unwrap_or_default().trim()
}

/// The JSON objects and arrays in a text, whatever fences or prose surround them.
pub(crate) fn json_values(text: &str) -> impl Iterator<Item = Value> + '_ {
    const MOST_STARTS: usize = 200;
    let mut end = 0;
    text.match_indices(['{', '['])
        .filter_map(move |(start, _)| {
            let mut values =
                serde_json::Deserializer::from_str(text.get(start..).filter(|_| start >= end)?)
                    .into_iter::<Value>();
            let value = values.next().and_then(Result::ok);
            end = start
                + if value.is_some() {
                    values.byte_offset()
                } else {
                    1
                };
            Some(value)
        })
        .take(MOST_STARTS)
        .flatten()
}
