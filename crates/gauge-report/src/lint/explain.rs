//! What each rule says of itself.

use gauge_lint::{Linter, RuleInfo};

/// A rule's page as Markdown, which reads well as text too. `None` for an unknown id.
pub fn explain_rule(id: &str) -> Option<String> {
    Linter::rules().find(|rule| rule.id() == id).map(section)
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
