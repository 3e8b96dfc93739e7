//! What each rule says of itself.

use std::collections::BTreeMap;

use gauge_lint::{Linter, RuleInfo};

/// A rule's page as Markdown, which reads well as text too. `None` for an unknown id.
pub fn explain_rule(id: &str) -> Option<String> {
    Linter::rules().find(|rule| rule.id() == id).map(section)
}

/// The manual's pages on the rules, as file names with their Markdown: one per family, and an index.
pub fn rule_pages() -> Vec<(String, String)> {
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
        *page += &format!("\n{}", section(rule));
    }
    let pages = families
        .into_iter()
        .map(|(family, page)| (format!("{family}.md"), page));
    [("README.md".to_owned(), index)]
        .into_iter()
        .chain(pages)
        .collect()
}

fn section(rule: &RuleInfo) -> String {
    let scope = if rule.needs_page() {
        ", on a live page only"
    } else {
        ""
    };
    let classic = rule
        .in_classic()
        .map(|(severity, trigger)| format!("- In `--preset classic` ({severity}): {trigger}\n"));
    format!(
        "## {}\n\n{}\n\n- Level: {}{scope}.\n- Cure: {}.\n- Evidence: {}\n{}",
        rule.id(),
        rule.summary(),
        rule.severity(),
        rule.cure(),
        rule.evidence(),
        classic.unwrap_or_default()
    )
}
