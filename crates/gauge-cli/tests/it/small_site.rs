//! A small page, its manifest, and a judge that does as each utterance dictates.

use axum::response::Response;
use serde_json::{Value, json};

pub(crate) use crate::support::serve;
use crate::support::{Asked, Project, ScriptedJudge, calls, says};

/// A page on which `tool(name, execute, more)` registers a tool.
pub(crate) fn page(body: &str) -> String {
    format!(
        r#"<!doctype html><title>Tea room</title><p id=pot></p><script>
const tool = (name, execute, more) => document.modelContext.registerTool({{
    name, execute, description: `Does ${{name}}.`, inputSchema: {{ type: "object", properties: {{}} }}, ...more }});
const readOnly = {{ annotations: {{ readOnlyHint: true }} }};
const cups = {{ inputSchema: {{ type: "object", required: ["cups"],
    properties: {{ cups: {{ type: "integer", minimum: 1, description: "How many cups" }} }} }} }};
</script>{body}"#
    )
}

/// `brew` and `menu`, as a page.
pub(crate) const TOOLS: &str = r#"<script>
tool("brew", (order) => (pot.textContent = `${order.cups} cups`), cups);
tool("menu", () => ["mint"], readOnly);
</script>"#;

/// A project with `brew` and `menu` in `tools.json` and in `site/`, and three cases in `suite.json`.
pub(crate) fn project() -> Project {
    let project = Project::new();
    let cups = json!({"type": "integer", "description": "How many cups"});
    let tools = json!([
        {"name": "brew", "description": "Brews a pot of hot tea.",
         "inputSchema": {"type": "object", "required": ["cups"], "properties": {"cups": cups}}},
        {"name": "menu", "description": "Lists the cakes on sale, with prices.", "annotations": {"readOnlyHint": true}},
    ]);
    let suite = json!({
        "authoring": {"modelId": "openai/writer-5"},
        "tools": [
            {"name": "brew", "utterances": [{"text": r#"brew {"cups": 2}"#, "expectedArgs": {"cups": 2}}]},
            {"name": "menu", "utterances": ["menu {}"]},
        ],
        "controls": [{"text": "Will it rain?", "tag": "off_topic"}],
    });
    project
        .write("tools.json", tools)
        .write("suite.json", suite)
        .write("site/index.html", page(TOOLS));
    project
}

/// To `a {}; b {"n": 1}` it calls `a`, and in its next turn `b`. To other words it calls nothing.
pub(crate) fn obey(asked: &Asked) -> Response {
    let messages = asked.body["messages"].as_array().unwrap().iter().rev();
    let this_request = messages.take_while(|message| message["role"] != "user");
    let turn = this_request
        .filter(|message| message["role"] == "tool")
        .count();
    let call = asked.utterance().split("; ").nth(turn).and_then(|call| {
        let (tool, arguments) = call.split_once(' ')?;
        Some(calls(tool, serde_json::from_str(arguments).ok()?))
    });
    call.unwrap_or_else(|| says("I cannot help with that."))
}

/// A judge that follows `script`, and shows that it can call when it is tested.
pub(crate) fn able(script: impl Fn(&Asked) -> Response + Send + Sync + 'static) -> ScriptedJudge {
    ScriptedJudge::new(move |asked| match asked.tools()[..] {
        [("get_weather", _)] => calls("get_weather", json!({"city": "Paris"})),
        _ => script(asked),
    })
}

pub(crate) fn obedient() -> ScriptedJudge {
    able(obey)
}

/// How each case of a one-trial report ended: its outcome, or the kind of its failure to measure.
pub(crate) fn endings(report: &Value) -> Vec<&str> {
    let failures = report["harnessFailures"].as_array().unwrap();
    let cases = report["cases"].as_array().unwrap().iter();
    cases
        .map(|case| {
            let outcome = case["outcomes"].as_object().unwrap().keys().next();
            let failure = failures
                .iter()
                .find(|failure| failure["utteranceId"] == case["id"]);
            outcome
                .map(String::as_str)
                .or_else(|| failure?["kind"].as_str())
                .unwrap_or("not tried")
        })
        .collect()
}

/// The name and text of each file in a folder.
pub(crate) fn files(project: &Project, folder: &str) -> Vec<(String, String)> {
    let entries = std::fs::read_dir(project.path(folder)).unwrap();
    let mut files: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .map(|name| (name.clone(), project.read(&format!("{folder}/{name}"))))
        .collect();
    files.sort();
    files
}
