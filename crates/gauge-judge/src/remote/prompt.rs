//! What a judge is told, apart from the wire format. Changing it changes rates, so it has a version.

use std::collections::{HashMap, HashSet};

use gauge_taxonomy::page::{Manifest, Tool, portable_name};
use gauge_taxonomy::text::abbreviate;
use serde_json::{Value, json};

use super::Mode;

pub(super) const PROMPT_VERSION: &str = "1";
const LONGEST_OUTPUT: usize = 20_000;
const LONGEST_NAME: usize = 64;

const NAMESPACES: [&str; 5] = ["functions", "function", "tools", "tool", "default_api"];
/// What is left of `<|channel|>commentary` when a server drops its special tokens.
const CHANNELS: [&str; 3] = ["commentary", "analysis", "json"];

const ROLE: &str = "You are an assistant in the user's web browser. The page that the user has open offers tools. \
     When a tool serves the user's request, call it. When none does, call nothing, and answer briefly.";

const JSON_RULES: &str = "Reply with one JSON object and nothing else: {\"tool\": NAME, \"arguments\": {...}} to call a tool, \
     or {\"tool\": null} to call nothing. The tools are:";

/// The tools of one request, under names that every provider accepts.
pub(super) struct Offer<'a> {
    pub(super) tools: Vec<(String, &'a Tool)>,
    pub(super) mode: Mode,
}

impl<'a> Offer<'a> {
    /// Of two tools with one name, the first is offered.
    pub(super) fn new(manifest: &'a Manifest, mode: Mode) -> Self {
        let mut taken: HashSet<String> = manifest
            .tools
            .iter()
            .map(|tool| tool.name.clone())
            .collect();
        let mut seen = HashSet::new();
        let mut numbers: HashMap<String, usize> = HashMap::new();
        let mut alias = |tool: &Tool| {
            let plain = portable_name(&tool.name);
            if plain == tool.name || mode == Mode::Json {
                return tool.name.clone();
            }
            let number = numbers.entry(plain.clone()).or_default();
            loop {
                *number += 1;
                let suffix = if *number == 1 {
                    String::new()
                } else {
                    format!("_{number}")
                };
                let alias = format!(
                    "{}{suffix}",
                    &plain[..plain.len().min(LONGEST_NAME - suffix.len())]
                );
                if taken.insert(alias.clone()) {
                    return alias;
                }
            }
        };
        Self {
            tools: manifest
                .tools
                .iter()
                .filter(|tool| seen.insert(&tool.name))
                .map(|tool| (alias(tool), tool))
                .collect(),
            mode,
        }
    }

    /// Whether there are tools to send as the endpoint's own.
    pub(super) fn is_native(&self) -> bool {
        self.mode == Mode::Tools && !self.tools.is_empty()
    }

    /// Each tool's name and description, and its schema under `schema_key`.
    pub(super) fn functions(&self, schema_key: &str) -> impl Iterator<Item = Value> {
        self.tools.iter().map(move |(name, tool)| {
            json!({ "name": name, "description": description(tool), schema_key: parameters(tool) })
        })
    }

    /// An offered name without what a server's parser left on it. Any other name stays as it is.
    pub(super) fn without_tokens<'n>(&self, name: &'n str) -> &'n str {
        let cut = name.split("<|").next().unwrap_or_default().trim();
        let bare = NAMESPACES
            .iter()
            .find_map(|namespace| cut.strip_prefix(namespace)?.strip_prefix(['.', ':', '/']))
            .unwrap_or(cut);
        let unnumbered = bare.trim_end_matches(|c: char| c.is_ascii_digit());
        let without_channel = CHANNELS.iter().find_map(|word| bare.strip_suffix(word));
        [name, cut, bare]
            .into_iter()
            .chain(unnumbered.strip_suffix(':'))
            .chain(without_channel)
            .find(|name| self.offers(name))
            .unwrap_or(name)
    }

    pub(super) fn alias(&self, name: &str) -> String {
        self.tools
            .iter()
            .find(|(_, tool)| tool.name == name)
            .map_or_else(|| portable_name(name), |(alias, _)| alias.clone())
    }

    pub(super) fn name(&self, alias: &str) -> String {
        self.tools
            .iter()
            .find(|(own, _)| own == alias)
            .map_or(alias, |(_, tool)| &tool.name)
            .to_owned()
    }

    pub(super) fn offers(&self, name: &str) -> bool {
        self.tools
            .iter()
            .any(|(alias, tool)| alias == name || tool.name == name)
    }

    /// `None` for a request with no tools, which is an author's.
    pub(super) fn system(&self, today: Option<&str>) -> Option<String> {
        let date = today
            .map(|today| format!(" Today is {today}."))
            .unwrap_or_default();
        let listed = |(name, tool): &(String, &Tool)| json!({ "name": name, "description": description(tool), "inputSchema": tool.input_schema });
        (!self.tools.is_empty()).then(|| match self.mode {
            Mode::Tools => format!("{ROLE}{date}"),
            Mode::Json => format!(
                "{ROLE}{date}\n\n{JSON_RULES}\n{}",
                Value::from_iter(self.tools.iter().map(listed))
            ),
        })
    }
}

/// No provider has a field for hints, so they follow the description.
fn description(tool: &Tool) -> String {
    match tool.hints().join(", ") {
        hints if hints.is_empty() => tool.description.clone(),
        hints => format!("{}\n[annotations: {hints}]", tool.description),
    }
}

/// Said outright: given no schema, llama.cpp lets a model invent arguments.
pub(super) fn no_parameters() -> Value {
    json!({ "type": "object", "properties": {} })
}

/// The schema as written, with the root that providers require.
fn parameters(tool: &Tool) -> Value {
    let written = tool.input_schema.as_ref().and_then(Value::as_object);
    let mut schema = written.cloned().unwrap_or_default();
    let says_nothing = |(key, value): (&String, &Value)| match key.as_str() {
        "type" => value == "object",
        "properties" | "required" | "additionalProperties" => {
            *value == json!({}) || *value == json!([]) || *value == false
        }
        _ => key == "$schema",
    };
    if schema.iter().all(says_nothing) {
        return no_parameters();
    }
    if *schema.entry("type").or_insert("object".into()) == "object" {
        schema.entry("properties").or_insert(json!({}));
    }
    Value::Object(schema)
}

pub(super) fn output_text(output: &Value) -> String {
    abbreviate(
        &output
            .as_str()
            .map_or_else(|| output.to_string(), str::to_owned),
        LONGEST_OUTPUT,
    )
}
