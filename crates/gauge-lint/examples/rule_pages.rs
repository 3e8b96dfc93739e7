//! Writes the manual's pages on the lint rules into a folder.

#[path = "../tests/it/examples.rs"]
mod examples;
#[path = "../tests/it/support.rs"]
mod support;

use std::collections::BTreeMap;

use gauge_lint::{Config, Linter};
use serde_json::{Value, json};

fn main() -> std::io::Result<()> {
    let folder = std::path::PathBuf::from(std::env::args_os().nth(1).unwrap_or("rules".into()));
    std::fs::create_dir_all(&folder)?;
    for (name, page) in rule_pages() {
        std::fs::write(folder.join(name), page)?;
    }
    Ok(())
}

/// The first input on which the rule's tests see it fire, and the first on which they see it silent.
fn examples_of(rule: &str) -> String {
    let all = examples::all();
    let Some(examples) = all.iter().find(|examples| examples.rule == rule) else {
        return String::new();
    };
    let (bad, good) = (&examples.fires[0].1, &examples.silent[0].1);
    let findings = support::lint(Config::default(), bad).into_iter();
    let message = findings
        .filter(|finding| finding.rule() == rule)
        .map(|finding| finding.message())
        .next();
    format!(
        "\nBad ({}):\n\n```jsonc\n{}\n```\n\nGood:\n\n```jsonc\n{}\n```\n",
        message.unwrap_or_default(),
        shown(bad),
        shown(good)
    )
}

/// A tool to a line, or what a browser saw of a page, without what every example has.
fn shown(input: &Value) -> String {
    let Some(tools) = input.as_array() else {
        let mut page = input.clone();
        let usual = support::page(json!({}));
        page.as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|key, value| usual.get(key) != Some(value)));
        return format!(
            "// What the browser saw, where it differs from a sound page\n{}",
            line(page)
        );
    };
    let usual = support::tool(json!({}));
    let mut lines: Vec<_> = tools
        .iter()
        .take(3)
        .cloned()
        .map(|mut tool| {
            tool.as_object_mut().into_iter().for_each(|fields| {
                fields.retain(|key, value| key != "inputSchema" || *value != usual[key])
            });
            line(tool)
        })
        .collect();
    if tools.len() > 3 {
        lines = vec![format!("// {} tools", tools.len())];
    }
    lines.join("\n")
}

/// With long texts cut, and hidden characters escaped. Keys are sorted, whatever features `serde_json` has.
fn line(value: Value) -> String {
    match value {
        Value::Object(fields) => {
            let mut fields = Vec::from_iter(fields);
            fields.sort_by_key(|(key, _)| (key != "name" && key != "type", key.clone()));
            let fields: Vec<_> = fields
                .into_iter()
                .map(|(key, value)| format!("{key:?}: {}", line(value)))
                .collect();
            format!("{{{}}}", fields.join(", "))
        }
        Value::Array(items) => format!(
            "[{}]",
            Vec::from_iter(items.into_iter().map(line)).join(", ")
        ),
        Value::String(text) if text.chars().count() > 100 => {
            format!(
                "\"{}…\" /* {} characters */",
                String::from_iter(text.chars().take(40)),
                text.chars().count()
            )
        }
        Value::String(text) => format!("{text:?}"),
        other => other.to_string(),
    }
}

/// File names with their Markdown: one per family, and an index.
fn rule_pages() -> Vec<(String, String)> {
    const HELPERS: &str = "In the examples of `check`'s rules, `tool(name, parameters, handler)` registers a tool, and `reader` one with `readOnlyHint`. \
        `show(text)` puts a text on the page and returns it, `post(path, body)` sends JSON, and the server answers `/works` with 200, `/refuses` with 409 and `/fails` with 500.";
    const GENERATED: &str = "<!-- Generated from the rules by `cargo xtask generate`. -->";
    let mut families: BTreeMap<&str, String> = BTreeMap::new();
    let mut index = format!(
        "{GENERATED}\n\n# Rules\n\n[Linting](../lint.md) says what the levels mean and how to switch a rule off. {HELPERS}\n\n"
    );
    index += "| Rule | Level | In `classic` | Fires when |\n|---|---|---|---|\n";
    for rule in Linter::all_rules() {
        let (id, family) = (rule.id(), rule.id().split('/').next().unwrap_or_default());
        let classic = rule
            .in_classic()
            .map(|(severity, _)| severity.to_string())
            .unwrap_or_default();
        index += &format!(
            "| [`{id}`]({family}.md#{}) | {} | {classic} | {} |\n",
            id.replace('/', ""),
            rule.severity(),
            rule.summary()
        );
        let page = families
            .entry(family)
            .or_insert_with(|| format!("{GENERATED}\n\n# Rules: {family}\n"));
        let examples = match rule.examples() {
            Some((bad, good)) => format!(
                "\nBad ([with these helpers](README.md)):\n\n```js\n{bad}\n```\n\nGood:\n\n```js\n{good}\n```\n"
            ),
            None => examples_of(id),
        };
        *page += &format!("\n{rule}{examples}");
    }
    let pages = families
        .into_iter()
        .map(|(family, page)| (format!("{family}.md"), page));
    [("README.md".to_owned(), index)]
        .into_iter()
        .chain(pages)
        .collect()
}
