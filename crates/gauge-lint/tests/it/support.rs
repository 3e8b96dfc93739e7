//! Tools that differ from a clean one in one way.

use gauge_lint::{Config, Diagnostic, Linter, Manifest};
use serde_json::{Value, json};

/// A list is a manifest file, and an object is a capture of a live page.
pub(crate) fn lint(config: Config, input: &Value) -> Vec<Diagnostic> {
    let linter = Linter::new(config);
    match input {
        Value::Array(_) => linter.lint(&Manifest::from_json(&input.to_string()).unwrap()),
        _ => linter.lint_page(&serde_json::from_value(input.clone()).unwrap()),
    }
}

/// A clean tool, with these fields in the place of its own.
pub(crate) fn tool(fields: Value) -> Value {
    let mut tool = json!({
        "name": "brew_tea",
        "description": "Brews a pot of tea for the table, and returns the minutes until it is ready.",
        "inputSchema": {"type": "object", "properties": {}},
    });
    for (key, value) in fields.as_object().unwrap() {
        tool[key] = value.clone();
    }
    tool
}

pub(crate) fn with(fields: Value) -> Value {
    json!([tool(fields)])
}

pub(crate) fn named(name: &str) -> Value {
    with(json!({"name": name}))
}

pub(crate) fn described(description: &str) -> Value {
    with(json!({"description": description}))
}

pub(crate) fn schema(schema: Value) -> Value {
    with(json!({"inputSchema": schema}))
}

pub(crate) fn optional(key: &str, declared: Value) -> Value {
    schema(json!({"type": "object", "properties": {key: declared}}))
}

pub(crate) fn required(key: &str, declared: Value) -> Value {
    schema(json!({"type": "object", "properties": {key: declared}, "required": [key]}))
}

pub(crate) fn text() -> Value {
    json!({"type": "string", "description": "As on the menu."})
}

pub(crate) fn parameters(count: usize) -> Value {
    let properties: Value = (0..count)
        .map(|number| (format!("p{number}"), text()))
        .collect();
    schema(json!({"type": "object", "properties": properties}))
}

pub(crate) fn tools(pairs: &[(&str, &str)]) -> Value {
    pairs
        .iter()
        .map(|(name, description)| tool(json!({"name": name, "description": description})))
        .collect()
}

/// Clean tools that share no words.
pub(crate) fn many(count: usize) -> Value {
    let one = |number| {
        let words: Vec<_> = ('a'..='n')
            .map(|letter| format!("{letter}x{number:02}"))
            .collect();
        tool(json!({"name": format!("t{number}"), "description": words.join(" ")}))
    };
    (0..count).map(one).collect()
}

/// A clean page, with these fields in the place of its own.
pub(crate) fn page(mut fields: Value) -> Value {
    fields["url"] = "https://tea.example/menu".into();
    if fields["manifest"].is_null() {
        fields["manifest"] = json!({"tools": with(json!({}))});
    }
    fields
}

/// A page whose one tool has these fields.
pub(crate) fn live(fields: Value) -> Value {
    page(json!({"manifest": {"tools": with(fields)}}))
}
