//! Annotations.

use gauge_taxonomy::page::Tool;

use crate::rule::{Check, Part, listed, names, quoted};
use crate::words::{is_among, stem, words};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[&CONTRADICTION, &MISSING_READ_ONLY, &UNKNOWN];

/// Verbs that cannot mean a change of view only, as `set`, `clear`, `add` and `update` can.
const ACTING_VERBS: &str = "delete remove destroy erase purge create send submit pay buy purchase cancel transfer publish upload save subscribe unsubscribe refund";
const CHANGING_VERBS: &str = "add update set edit write book place checkout";
const READING_VERBS: &str = "get list search find read describe count lookup fetch query";
const READING_OPENINGS: &str = "return show retrieve look display report estimate preview the a an";

/// The first word, or the last one of a name like `cart_delete`.
fn verb(tool: &Tool) -> Option<String> {
    let words = words(&tool.name);
    let is_verb = |word: &&String| {
        [ACTING_VERBS, CHANGING_VERBS, READING_VERBS]
            .iter()
            .any(|verbs| is_among(word, verbs))
    };
    let trailing = words.last().filter(|word| {
        is_among(
            word,
            "delete remove create send submit cancel add update get list search",
        )
    });
    words.first().filter(is_verb).or(trailing).cloned()
}

static CONTRADICTION: RuleInfo = RuleInfo {
    id: "hints/contradiction",
    severity: Severity::Warning,
    summary: "A tool is marked read-only, and also consequential or destructive, or is named for an act such as `delete` or `pay`. For a milder verb, such as `set`, it is a note.",
    evidence: "Agents run a read-only tool without asking the user, and so does webmcp-gauge on a page that is not local.",
    fix: "remove `readOnlyHint` unless the tool changes nothing",
    check: Check::EachTool(|tool, findings| {
        if !tool.is_read_only() {
            return;
        }
        let opposed = tool
            .hints()
            .into_iter()
            .find(|hint| ["consequentialHint", "destructiveHint"].contains(hint));
        // In `purchase_history` the first word is a noun, and the description shows it.
        let reads = words(&tool.description).first().is_some_and(|first| {
            let mut openings = READING_VERBS.split(' ').chain(READING_OPENINGS.split(' '));
            openings.any(|opening| stem(opening) == stem(first))
        });
        let (severity, why) = match (opposed, verb(tool).filter(|_| !reads)) {
            (Some(hint), _) => (Severity::Warning, format!("also has `{hint}`")),
            (_, Some(verb)) if is_among(&verb, ACTING_VERBS) => {
                (Severity::Warning, format!("its name says `{verb}`"))
            }
            (_, Some(verb)) if is_among(&verb, CHANGING_VERBS) => {
                (Severity::Note, format!("its name says `{verb}`"))
            }
            _ => return,
        };
        findings.add_as(
            severity,
            &[tool],
            Part::Annotations,
            format!("{} has `readOnlyHint`, but {why}", quoted(&tool.name)),
        );
    }),
};

static MISSING_READ_ONLY: RuleInfo = RuleInfo {
    id: "hints/missing-read-only",
    severity: Severity::Note,
    summary: "A tool is named for reading, such as `get` or `search`, and has no `readOnlyHint`.",
    evidence: "Chrome's guidance advises the hint. Without it an agent may ask the user first, and a look-up with the tool counts as `wrong_tool`.",
    fix: "set `annotations: { readOnlyHint: true }` if the tool changes nothing",
    check: Check::AllTools(|tools, findings| {
        let lacks_it = |tool: &&Tool| {
            findings.is_on_for(tool)
                && tool.form.is_none()
                && !tool.annotations.contains_key("readOnlyHint")
                && verb(tool).is_some_and(|verb| is_among(&verb, READING_VERBS))
        };
        let unmarked: Vec<_> = tools.iter().filter(lacks_it).collect();
        if !unmarked.is_empty() {
            findings.add_group(
                &unmarked,
                Part::Name,
                format!("there is no `readOnlyHint` on {}", names(&unmarked)),
            );
        }
    }),
};

static UNKNOWN: RuleInfo = RuleInfo {
    id: "hints/unknown",
    severity: Severity::Note,
    summary: "An annotation is not one that the browser keeps.",
    evidence: "Chromium 156 passes on `readOnlyHint`, `untrustedContentHint`, `consequentialHint` and `debugging`, and drops the rest, `destructiveHint` among them.",
    fix: "check the spelling; for a destructive tool, use `consequentialHint`",
    check: Check::EachTool(|tool, findings| {
        let dropped: Vec<_> = tool
            .annotations
            .keys()
            .filter(|hint| {
                !is_among(
                    hint,
                    "readOnlyHint untrustedContentHint consequentialHint debugging title",
                )
            })
            .collect();
        if !dropped.is_empty() {
            findings.add(
                tool,
                Part::Annotations,
                format!(
                    "the browser drops {} from {}",
                    listed(dropped),
                    quoted(&tool.name)
                ),
            );
        }
    }),
};
