//! One tool's description.

use gauge_taxonomy::page::Tool;

use super::length;
use crate::config::Threshold;
use crate::rule::{Check, Part, quoted};
use crate::words::{is_among, stem, words};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[&MISSING, &THIN, &TOO_LONG];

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
