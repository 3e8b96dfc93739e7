//! Writes the manual's pages on the lint rules into a folder.

use std::collections::BTreeMap;

use gauge_lint::Linter;
use gauge_report::explain_rule;

fn main() -> std::io::Result<()> {
    let folder = std::path::PathBuf::from(std::env::args_os().nth(1).unwrap_or("rules".into()));
    std::fs::create_dir_all(&folder)?;
    for (name, page) in rule_pages() {
        std::fs::write(folder.join(name), page)?;
    }
    Ok(())
}

/// File names with their Markdown: one per family, and an index.
fn rule_pages() -> Vec<(String, String)> {
    const GENERATED: &str = "<!-- Generated from the rules by `cargo xtask generate`. -->";
    let mut families: BTreeMap<&str, String> = BTreeMap::new();
    let mut index = format!(
        "{GENERATED}\n\n# Lint rules\n\n[Linting](../lint.md) says what the levels mean and how to switch a rule off.\n\n"
    );
    index += "| Rule | Level | In `classic` | Fires when |\n|---|---|---|---|\n";
    for rule in Linter::rules() {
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
        *page += &format!("\n{}", explain_rule(id).unwrap_or_default());
    }
    let pages = families
        .into_iter()
        .map(|(family, page)| (format!("{family}.md"), page));
    [("README.md".to_owned(), index)]
        .into_iter()
        .chain(pages)
        .collect()
}
