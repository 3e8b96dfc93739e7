//! Reads the shapes in which people keep a list of tools.

use serde_json::Value;

use crate::json::{check_depth, fix_surrogates, pointer_step};
use crate::limits::{MAX_TOOLS, check_size};
use crate::page::{Declaration, Manifest, Tool};
use crate::{Error, ErrorKind, Hint};

const SCHEMA_KEYS: [&str; 3] = ["inputSchema", "input_schema", "parameters"];

impl Manifest {
    /// Reads a bare array of tools, `{"tools": [...]}`, an MCP `tools/list` reply, or OpenAI
    /// function definitions. A malformed tool is kept, with its bad fields empty.
    ///
    /// # Errors
    /// When the text is not JSON, holds no list of tools, or is past a limit.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        read(text, None)
    }

    /// Reads one list of `{"variants": {NAME: [...]}}`.
    ///
    /// # Errors
    /// As [`Manifest::from_json`], and when there is no such variant.
    pub fn from_json_variant(text: &str, variant: &str) -> Result<Self, Error> {
        read(text, Some(variant))
    }
}

fn read(text: &str, variant: Option<&str>) -> Result<Manifest, Error> {
    check_size(text.len())?;
    if text.trim().is_empty() {
        return Err(Error::invalid(
            "the file is empty; it should hold a JSON list of tools",
        ));
    }
    check_depth(text)?;
    let document: Value = serde_json::from_str(&fix_surrogates(text)).map_err(|error| {
        let message = "not JSON (a manifest has no comments or trailing commas)";
        Error::new(ErrorKind::Syntax, message).caused_by(error)
    })?;
    let (pointer, entries) = find_list(&document, variant)?;
    if entries.len() > MAX_TOOLS {
        let message = format!(
            "{} tools is over the limit of 20,000; split the manifest",
            entries.len()
        );
        return Err(Error::new(ErrorKind::Limit, message));
    }
    let is_case = |entry: &Value| {
        ["utterances", "messages"]
            .iter()
            .any(|key| entry[key].is_array())
    };
    if !entries.is_empty() && entries.iter().all(is_case) {
        return Err(Error::invalid("this is a suite, not a manifest").with_hint(Hint::UseAsSuite));
    }
    let tools = entries
        .iter()
        .enumerate()
        .map(|(index, entry)| tool(entry, format!("{pointer}/{index}")));
    Ok(Manifest::new(tools.collect()))
}

fn find_list<'a>(
    document: &'a Value,
    variant: Option<&str>,
) -> Result<(String, &'a [Value]), Error> {
    let list_under = |base: &str| {
        ["", "/tools", "/result/tools", "/functions"]
            .into_iter()
            .find_map(|tail| {
                let pointer = format!("{base}{tail}");
                let list = document.pointer(&pointer)?.as_array()?;
                Some((pointer, list.as_slice()))
            })
    };
    let variants = document.get("variants").and_then(Value::as_object);
    let names: Vec<_> = variants
        .into_iter()
        .flatten()
        .map(|(name, _)| name.as_str())
        .collect();
    let names = names.join(", ");
    match (variant, variants) {
        (Some(name), Some(_)) => list_under(&format!("/variants/{}", pointer_step(name)))
            .ok_or_else(|| Error::invalid(format!("there is no variant `{name}` among {names}")).with_hint(Hint::PickVariant)),
        (Some(_), None) => Err(Error::invalid("the file has no `variants`").with_hint(Hint::DropVariant)),
        (None, Some(_)) => list_under("")
            .ok_or_else(|| Error::invalid(format!("the file holds the variants {names}")).with_hint(Hint::PickVariant)),
        (None, None) => list_under("").ok_or_else(|| {
            Error::invalid(r#"found no list of tools; write [...] or {"tools": [...]}, as `webmcp-gauge manifest URL` prints it"#)
        }),
    }
}

fn tool(entry: &Value, pointer: String) -> Tool {
    let (entry, pointer) = match entry.get("function") {
        Some(function) if function.is_object() => (function, pointer + "/function"),
        _ => (entry, pointer),
    };
    let text = |key| entry.get(key).and_then(Value::as_str).map(str::to_owned);
    let schema_key = SCHEMA_KEYS
        .into_iter()
        .find(|key| entry.get(key).is_some())
        .unwrap_or(SCHEMA_KEYS[0]);
    let mut tool = Tool::new(
        text("name").unwrap_or_default(),
        text("description").unwrap_or_default(),
    )
    .with_schema(entry[schema_key].clone());
    tool.title = text("title");
    tool.origin = text("origin");
    tool.output_schema = entry.get("outputSchema").cloned();
    tool.annotations = entry["annotations"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    tool.form = serde_json::from_value(entry["form"].clone()).ok().flatten();
    tool.schema_from_page = entry["schemaFromPage"] == true;
    tool.dropped_keys = serde_json::from_value(entry["droppedKeys"].clone()).unwrap_or_default();
    tool.declaration = Some(Declaration {
        pointer,
        schema_key: schema_key.to_owned(),
        written: entry.clone(),
    });
    tool
}
