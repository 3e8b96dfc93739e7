//! The size of the whole manifest.

use gauge_taxonomy::page::Tool;

use crate::config::Threshold;
use crate::rule::Check;
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[&HEADROOM, &TOOL_COUNT, &TOKENS];

pub(super) static HEADROOM: RuleInfo = RuleInfo {
    id: "budget/headroom",
    severity: Severity::Warning,
    summary: "The page has `budget-warn` (129) tools or more.",
    evidence: "OpenAI answered 400 to over 128 tools in 2025, and Gemini documents 512. Chromium 156 itself lists 20,000.",
    fix: "register only the tools that the current view needs",
    check: Check::AllTools(|tools, findings| {
        let first_too_many = findings.limit(Threshold::BudgetWarn);
        if tools.len() as f64 >= first_too_many {
            findings.add_general(
                None,
                None,
                format!(
                    "{} tools reach the budget of {first_too_many}; OpenAI takes at most 128",
                    tools.len()
                ),
            );
        }
    }),
};

static TOOL_COUNT: RuleInfo = RuleInfo {
    id: "budget/tool-count",
    severity: Severity::Note,
    summary: "The page has over `max-tools` (40) tools.",
    evidence: "Lighthouse draws its line at 40, with no published measurement. `webmcp-gauge probe budget` measures yours.",
    fix: "register only the tools that the current view needs",
    check: Check::AllTools(|tools, findings| {
        let (count, most) = (tools.len() as f64, findings.limit(Threshold::MaxTools));
        if count > most && count < findings.limit(Threshold::BudgetWarn) {
            findings.add_general(
                None,
                None,
                format!("the page has {count} tools; {most} is the advised maximum"),
            );
        }
    }),
};

static TOKENS: RuleInfo = RuleInfo {
    id: "budget/tokens",
    severity: Severity::Note,
    summary: "The definitions come to over `max-manifest-tokens` (8,000) tokens, at four bytes each.",
    evidence: "Every request of every agent carries them, and a local model's default window may hold only 4,096.",
    fix: "shorten the longest descriptions and schemas",
    check: Check::AllTools(|tools, findings| {
        let bytes = |tool: &Tool| {
            tool.name.len()
                + tool.description.len()
                + tool
                    .input_schema
                    .as_ref()
                    .map_or(0, |schema| schema.to_string().len())
        };
        let (tokens, most) = (
            tools.iter().map(bytes).sum::<usize>() / 4,
            findings.limit(Threshold::MaxTokens),
        );
        if tokens as f64 > most {
            findings.add_general(
                None,
                None,
                format!(
                    "the definitions take about {tokens} tokens; {most} is the advised maximum"
                ),
            );
        }
    }),
};
