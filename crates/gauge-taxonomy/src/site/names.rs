//! The names of tools that a user has typed, any of which may hold a `*` or a typo.

use super::Options;
use crate::text::{abbreviate, matches_glob, nearest};

impl Options {
    /// True if the tool counts for the verdict.
    pub fn covers(&self, tool: &str) -> bool {
        self.tools.is_empty() || self.tools.iter().any(|name| matches_glob(name, tool))
    }

    /// True if the tool is never to be called.
    pub fn skips(&self, tool: &str) -> bool {
        self.skipped_tools
            .iter()
            .any(|name| matches_glob(name, tool))
    }

    /// True if a name to skip matches none of the `known` tools, and is near this one's.
    pub fn may_mean_to_skip(&self, tool: &str, known: &[&str]) -> bool {
        unmatched(&self.skipped_tools, known).any(|name| near(name, &[tool]).is_some())
    }

    /// The first name that matches none of the `known` tools and is near one's, as a sentence that names both.
    pub fn likely_typo(&self, known: &[&str]) -> Option<String> {
        let mut names = unmatched(&self.skipped_tools, known).chain(unmatched(&self.tools, known));
        names.find_map(|name| {
            Some(format!(
                "no tool `{name}` was found; did you mean `{}`?",
                near(name, known)?
            ))
        })
    }
}

/// The first of `names` that matches none of the `known` tools, as a sentence that lists those.
pub fn unknown_name(names: &[String], known: &[&str]) -> Option<String> {
    let name = unmatched(names, known).next()?;
    let known = abbreviate(&known.join(", "), 400);
    Some(format!("no tool `{name}` was found; the site has: {known}"))
}

fn unmatched<'a>(names: &'a [String], known: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let names = names.iter().map(String::as_str);
    names.filter(|name| !known.iter().any(|tool| matches_glob(name, tool)))
}

/// The tool that `name` misspells, or is a part of.
fn near<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let stem = name.trim_matches('*');
    let is_part_of = |tool: &&str| {
        let letters = Vec::from_iter(tool.chars());
        let parts = Vec::from_iter(
            letters
                .windows(stem.chars().count().max(1))
                .map(String::from_iter),
        );
        let has_misspelt_part =
            stem != name && nearest(stem, parts.iter().map(String::as_str)).is_some();
        has_misspelt_part || stem.len() > 3 && tool.to_lowercase().contains(&stem.to_lowercase())
    };
    nearest(name, known.iter().copied()).or_else(|| known.iter().copied().find(is_part_of))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_is_near_the_tool_that_it_misspells() {
        let known = ["list_notes", "delete_note", "close_account"];
        for (name, meant) in [
            ("delete_noet", Some("delete_note")),
            ("closeAccount", Some("close_account")),
            ("delete", Some("delete_note")),
            ("delte_*", Some("delete_note")),
            ("*_acount", Some("close_account")),
            ("confirm_order", None),
            ("pay_*", None),
        ] {
            assert_eq!(super::near(name, &known), meant, "{name}");
        }
    }
}
