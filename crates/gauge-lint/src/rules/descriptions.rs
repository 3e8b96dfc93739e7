//! One tool's description.

use gauge_taxonomy::page::Tool;

use super::length;
use crate::config::Threshold;
use crate::rule::{Check, Part, quoted};
use crate::words::{is_among, stem, words};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[&MISSING, &THIN, &TOO_LONG, &LIVE_STATE];

pub(super) const SMALL_WORDS: &str = "a an and any are as at be by can for from has in into is it its of on or some that the their them these this to \
up when which will with you your all each given";

/// Stems of words that could describe any tool.
const EMPTY_WORDS: &str = "action applic approp availa back base call carri check conten contex curren data deal detail do doe does done entr execut \
functi gener genera get giv handl help helper info inform input it item manag match method misc miscel necess need operat option out output pag perfor \
proces provid record relat releva reques requir respon result return run servic sit someth stuff suitab system tabl task thing tool us use user util utilit \
valu variou view way work kind sort useful other etc thi various";

/// Whether the description says neither what the name says nor much else.
pub(super) fn is_vague(tool: &Tool) -> bool {
    const MOST_TELLING_WORDS: usize = 2;
    let stems = |text: &str| {
        words(text)
            .into_iter()
            .filter(|word| !is_among(word, SMALL_WORDS))
            .map(|word| stem(&word))
            .collect::<Vec<_>>()
    };
    let said = stems(&tool.description);
    let telling: Vec<_> = said
        .iter()
        .filter(|word| !is_among(word, EMPTY_WORDS))
        .take(MOST_TELLING_WORDS + 1)
        .collect();
    let is_mostly_empty = telling.len() <= MOST_TELLING_WORDS && 2 * telling.len() <= said.len();
    !tool.description.trim().is_empty()
        && is_mostly_empty
        && !stems(&tool.name).iter().any(|word| telling.contains(&word))
}

pub(super) static MISSING: RuleInfo = RuleInfo {
    id: "description/missing",
    severity: Severity::Error,
    summary: "The description is missing, blank or not text.",
    evidence: "The browser refuses a missing or empty description (measured on Chromium 156). A blank one registers, and tells a model nothing.",
    fix: "say what the tool does, and when to use it",
    check: Check::EachTool(|tool, findings| {
        if tool.description.trim().is_empty() {
            findings.add(
                tool,
                Part::Description,
                format!("{} has no description", quoted(&tool.name)),
            );
        }
    }),
};

pub(super) static THIN: RuleInfo = RuleInfo {
    id: "description/thin",
    severity: Severity::Note,
    summary: "The description is under `min-description` (60) characters, or has only words that fit any tool.",
    evidence: "Alone it cost nothing in webmcp-gauge 0.1's ablation (60 of 60 trials). It starts to cost when a similar tool is added.",
    fix: "say what the tool does, what it returns, and when to use it",
    check: Check::EachTool(|tool, findings| {
        // A character of Chinese, Japanese or Korean says about as much as three Latin letters.
        let weight: f64 = tool
            .description
            .trim()
            .chars()
            .map(|letter| {
                if letter >= '\u{3040}' && letter.is_alphabetic() {
                    3.0
                } else {
                    1.0
                }
            })
            .sum();
        let (name, least) = (
            quoted(&tool.name),
            findings.limit(Threshold::MinDescription),
        );
        if weight > 0.0 && weight < least {
            let characters = length(tool.description.trim());
            findings.add(tool, Part::Description, format!("the description of {name} has {characters} characters; {least} is the advised minimum"));
        } else if is_vague(tool) {
            findings.add(
                tool,
                Part::Description,
                format!("the description of {name} could be that of any tool"),
            );
        }
    }),
};

static TOO_LONG: RuleInfo = RuleInfo {
    id: "description/too-long",
    severity: Severity::Warning,
    summary: "The description has over 1,024 characters. Over `max-description` (500) it is a note.",
    evidence: "Azure OpenAI answers 400 to a description of over 1,024 characters. Chrome's guidance advises at most 500.",
    fix: "keep what helps to choose the tool, and move the rest to its parameters or its result",
    check: Check::EachTool(|tool, findings| {
        let limits = [
            (1024.0, Severity::Warning, "Azure OpenAI's limit"),
            (
                findings.limit(Threshold::MaxDescription),
                Severity::Note,
                "the advised length",
            ),
        ];
        let characters = length(&tool.description);
        if let Some((limit, severity, whose)) =
            limits.into_iter().find(|(limit, ..)| characters > *limit)
        {
            findings.add_as(
                severity,
                &[tool],
                Part::Description,
                format!(
                    "the description of {} has {characters} characters; {whose} is {limit}",
                    quoted(&tool.name)
                ),
            );
        }
    }),
};

/// The words in which a text reports how things stand now, such as "currently holds 3".
fn live_state(text: &str) -> Option<String> {
    const MOST_WORDS: usize = 5;
    let words = Vec::from_iter(text.split_whitespace());
    let is = |at: usize, list| {
        words
            .get(at)
            .is_some_and(|word| is_among(&word.trim_matches(['(', ':', ',']).to_lowercase(), list))
    };
    (0..words.len()).find_map(|start| {
        let is_count = is(start, "there") && is(start + 1, "are is")
            || is(start, "now") && is(start + 1, "has holds contains");
        let reach = if is_count { 3 } else { MOST_WORDS };
        if !is_count && !is(start, "currently current") {
            return None;
        }
        for end in start..words.len().min(start + reach) {
            let is_number = words[end]
                .trim_start_matches(['$', '€', '£'])
                .starts_with(|c: char| c.is_ascii_digit());
            // "Current tab: cart" is a label, and "Returns the current tab: its name" is not.
            let is_label = end > start
                && words[end - 1].ends_with(':')
                && words[start].trim_start_matches('(').starts_with('C');
            let is_stated = is_count
                || is(start, "currently")
                || is(end.saturating_sub(1), "is are has holds contains");
            if is_label || is_number && is_stated {
                return Some(words[start..=end].join(" "));
            } else if words[end].ends_with(['.', ',', ';']) {
                break;
            }
        }
        None
    })
}

static LIVE_STATE: RuleInfo = RuleInfo {
    id: "description/live-state",
    severity: Severity::Note,
    summary: "The description reports how things stand now, such as a count. Only English phrases are known.",
    evidence: "An agent that has listed the tools keeps the old text. Registering the tool anew on each change also spoils a provider's prompt cache.",
    fix: "keep the description fixed, and return the state from a read-only tool",
    check: Check::EachTool(|tool, findings| {
        if let Some(phrase) = live_state(&tool.description) {
            findings.add(
                tool,
                Part::Description,
                format!(
                    "the description of {} holds live state: {}",
                    quoted(&tool.name),
                    quoted(&phrase)
                ),
            );
        }
    }),
};
