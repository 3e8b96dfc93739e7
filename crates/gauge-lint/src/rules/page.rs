//! What only a live page shows.

use std::collections::{BTreeMap, HashSet};

use gauge_taxonomy::page::{Capture, Support, Tool};

use super::code_point;
use crate::config::Threshold;
use crate::rule::{Check, Findings, Part, names, quoted};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[
    &REJECTED,
    &REMOVED_API,
    &STAND_IN,
    &INSECURE_ORIGIN,
    &BLOCKED,
    &THIRD_PARTY,
    &LATE,
    &FORCED,
];

static REJECTED: RuleInfo = RuleInfo {
    id: "page/rejected-registration",
    severity: Severity::Error,
    summary: "The browser refused a `registerTool` call or a `<form toolname>`, whether or not the page caught the error. An aborted registration is fine.",
    evidence: "No agent ever sees that tool.",
    fix: "fix what the browser names; before registering a name again, abort its earlier registration",
    check: Check::Page(|capture, findings| {
        let mut seen = HashSet::new();
        for rejection in capture.rejections.iter().filter(|rejection| {
            capture.support == Support::Available
                && seen.insert((&rejection.tool, &rejection.error))
        }) {
            let odd = rejection
                .tool
                .chars()
                .find(|letter| !letter.is_ascii_graphic())
                .map(|letter| format!(" (it has {})", code_point(letter)));
            let why = rejection
                .error
                .replace("Failed to execute 'registerTool' on 'ModelContext': ", "");
            findings.add_general(
                Some(&rejection.tool),
                rejection.source.as_ref(),
                format!(
                    "the browser refused {}: {why}{}",
                    quoted(&rejection.tool),
                    odd.unwrap_or_default()
                ),
            );
        }
    }),
};

static REMOVED_API: RuleInfo = RuleInfo {
    id: "page/removed-api",
    severity: Severity::Error,
    summary: "The page reaches for `navigator.modelContext` or `provideContext`, and registers no tool. Beside tools that do register, it is a fallback and no finding.",
    evidence: "Chromium 151 was the last with `navigator.modelContext`. Later builds have only `document.modelContext.registerTool`.",
    fix: "call `document.modelContext.registerTool(tool)` for each tool",
    check: Check::Page(|capture, findings| {
        if capture.manifest.tools.iter().all(|tool| tool.embedded)
            && capture.page_only.is_empty()
            && capture.rejections.is_empty()
        {
            for used in &capture.removed_apis {
                findings.add_general(
                    None,
                    used.source.as_ref(),
                    format!("the page uses `{}`, which browsers have removed", used.api),
                );
            }
        }
    }),
};

static STAND_IN: RuleInfo = RuleInfo {
    id: "page/stand-in",
    severity: Severity::Error,
    summary: "The page lists tools that the browser does not: a script has replaced `modelContext` with an object of its own.",
    evidence: "Agents ask the browser, so every trial of such a tool is `not_discovered`.",
    fix: "install the polyfill only where `document.modelContext` is missing",
    check: Check::Page(|capture, findings| {
        let hidden: Vec<_> = capture
            .page_only
            .iter()
            .filter(|tool| findings.is_on_for(tool))
            .collect();
        if !hidden.is_empty() {
            findings.add_group(
                &hidden,
                Part::Whole,
                format!(
                    "a stand-in for `modelContext` hides {} from the browser",
                    names(&hidden)
                ),
            );
        } else if capture.stand_in
            && capture.page_only.is_empty()
            && capture.manifest.tools.is_empty()
        {
            findings.add_general(
                None,
                None,
                "a stand-in has replaced `modelContext`, and no tool reaches the browser"
                    .to_owned(),
            );
        }
    }),
};

static INSECURE_ORIGIN: RuleInfo = RuleInfo {
    id: "page/insecure-origin",
    severity: Severity::Error,
    summary: "The page is not a secure context.",
    evidence: "The browser gives such a page no `modelContext`, and the polyfills do not install there.",
    fix: "serve the page over HTTPS, or from localhost",
    check: Check::Page(|capture, findings| {
        if capture.support == Support::InsecureOrigin {
            findings.add_general(
                None,
                None,
                "the page is on an insecure origin, so it has no WebMCP".to_owned(),
            );
        }
    }),
};

static BLOCKED: RuleInfo = RuleInfo {
    id: "page/blocked-by-header",
    severity: Severity::Error,
    summary: "A response header denies the page WebMCP.",
    evidence: "Under `Permissions-Policy: tools=()` or `Origin-Agent-Cluster: ?0`, every registration is refused (measured on Chromium 156).",
    fix: "allow `tools=(self)` in `Permissions-Policy`, and do not send `Origin-Agent-Cluster: ?0`",
    check: Check::Page(|capture, findings| {
        if let Support::Blocked(error) = &capture.support {
            let header = if error.starts_with("SecurityError") {
                "Origin-Agent-Cluster"
            } else {
                "Permissions-Policy"
            };
            findings.add_general(
                None,
                None,
                format!("the `{header}` header blocks WebMCP ({error})"),
            );
        }
    }),
};

static THIRD_PARTY: RuleInfo = RuleInfo {
    id: "page/third-party-tool",
    severity: Severity::Note,
    summary: "A frame from another origin adds tools to the page.",
    evidence: "An agent sees them beside yours and may pick them, though your own `getTools()` does not list them.",
    fix: "remove `allow=\"tools\"` from the frame unless you want its tools",
    check: Check::Page(third_parties),
};

fn third_parties(capture: &Capture, findings: &mut Findings) {
    let is_own = |origin: &str| {
        capture
            .url
            .strip_prefix(origin)
            .is_some_and(|path| path.starts_with('/'))
    };
    let mut by_origin: BTreeMap<&str, Vec<&Tool>> = BTreeMap::new();
    for tool in capture
        .manifest
        .tools
        .iter()
        .filter(|tool| tool.embedded && findings.is_on_for(tool))
    {
        tool.origin
            .iter()
            .filter(|origin| !is_own(origin))
            .for_each(|origin| by_origin.entry(origin).or_default().push(tool));
    }
    for (origin, tools) in by_origin {
        findings.add_group(
            &tools,
            Part::Whole,
            format!("a third-party frame from {origin} adds {}", names(&tools)),
        );
    }
}

static LATE: RuleInfo = RuleInfo {
    id: "page/late-registration",
    severity: Severity::Note,
    summary: "The tools were still changing `late-ms` (1,000) milliseconds after the page had loaded.",
    evidence: "An agent or a scanner that looks once, at load, misses them.",
    fix: "register tools as the page starts, and let them wait for their data",
    check: Check::Page(|capture, findings| {
        if capture.settled_at_ms as f64 > findings.limit(Threshold::LateMs) {
            findings.add_general(
                None,
                None,
                format!(
                    "the last tool was registered late, {} ms after the page had loaded",
                    capture.settled_at_ms
                ),
            );
        }
    }),
};

static FORCED: RuleInfo = RuleInfo {
    id: "page/feature-forced",
    severity: Severity::Note,
    summary: "A launch switch turned WebMCP on, and the page has no working origin-trial token.",
    evidence: "A visitor's browser has no such switch. Until WebMCP ships by default, it needs the token or a flag.",
    fix: "serve a WebMCP origin-trial token for this origin",
    check: Check::Page(|capture, findings| {
        let token = match capture.origin_trial.as_deref() {
            Some("Enabled") => return,
            Some(state) => format!("the page's origin-trial token is {state}"),
            None => "the page has no origin-trial token".to_owned(),
        };
        if capture.forced {
            findings.add_general(
                None,
                None,
                format!("WebMCP was forced on for this check, and {token}"),
            );
        }
    }),
};
