//! What only a live page shows.

use std::collections::{BTreeMap, HashSet};

use gauge_taxonomy::page::{Capture, Support, Tool};

use super::{code_point, tool_at};
use crate::config::Threshold;
use crate::rule::{Check, Findings, Part, listed, names};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[
    &REJECTED,
    &REGISTERED_TWICE,
    &WITHHELD,
    &REMOVED_API,
    &LOOK_ALIKE,
    &STAND_IN,
    &INSECURE_ORIGIN,
    &BLOCKED,
    &THIRD_PARTY,
    &LATE,
];

static WITHHELD: RuleInfo = RuleInfo {
    id: "page/withheld-tools",
    severity: Severity::Error,
    summary: "The browser has registered tools, and keeps them from its own agent. While its scan of them is pending, a check has no answer.",
    evidence: "The DevTools protocol has such an issue, with the reasons `Security`, `Throttling`, `Quality` and `ScanPending`. Chromium 156 never raises it.",
    fix: "open the Issues panel of DevTools on the page, and change what it names",
    check: Check::Page(|capture, findings| {
        for (reason, tools) in &capture.withheld {
            let message = format!(
                "the browser keeps {} from its agent, for the reason `{reason}`",
                listed(tools)
            );
            let severity = if reason == "ScanPending" {
                Severity::NotMeasured
            } else {
                Severity::Error
            };
            findings.add_as(severity, &[], Part::Whole, message);
        }
    }),
};

static REJECTED: RuleInfo = RuleInfo {
    id: "page/rejected-registration",
    severity: Severity::Error,
    summary: "The browser refused a `registerTool` call or a `<form toolname>`, whether or not the page caught the error. An aborted registration is fine.",
    evidence: "No agent ever sees that tool.",
    fix: "fix what the browser names; before registering a name again, abort its earlier registration",
    check: Check::Page(|capture, findings| {
        let (mut seen, mut by_error) = (HashSet::new(), BTreeMap::<_, Vec<_>>::new());
        for rejection in &capture.rejections {
            let tool = tool_at(&rejection.tool, rejection.source.as_ref());
            if capture.support == Support::Available
                && !rejection.repeats_live_tool
                && findings.is_on_for(&tool)
                && seen.insert((&rejection.tool, &rejection.error))
            {
                let odd = tool.name.chars().find(|letter| !letter.is_ascii_graphic());
                let odd = odd.map(|letter| format!(" (it has {})", code_point(letter)));
                let why = rejection
                    .error
                    .replace("Failed to execute 'registerTool' on 'ModelContext': ", "");
                by_error
                    .entry(why + &odd.unwrap_or_default())
                    .or_default()
                    .push(tool);
            }
        }
        for (why, tools) in &by_error {
            let tools = Vec::from_iter(tools);
            findings.add_group(
                &tools,
                Part::Whole,
                format!("the browser refused {}: {why}", names(&tools)),
            );
        }
    }),
};

static REGISTERED_TWICE: RuleInfo = RuleInfo {
    id: "page/registered-twice",
    severity: Severity::Warning,
    summary: "The page registers a tool again with the same definition, as an effect with no clean-up does under React's StrictMode.",
    evidence: "The browser refuses the second, so the tool works, but the first handler is the one that runs, with the state that it closed over.",
    fix: "pass `{ signal }` to `registerTool`, and abort it in the clean-up",
    check: Check::Page(|capture, findings| {
        let mut tools = BTreeMap::new();
        for rejection in capture
            .rejections
            .iter()
            .filter(|rejection| rejection.repeats_live_tool)
        {
            tools
                .entry(&rejection.tool)
                .or_insert_with(|| tool_at(&rejection.tool, rejection.source.as_ref()));
        }
        let tools = Vec::from_iter(tools.values().filter(|tool| findings.is_on_for(tool)));
        if !tools.is_empty() {
            findings.add_group(
                &tools,
                Part::Whole,
                format!(
                    "the page registers {} twice, and the first handler is the one that runs",
                    names(&tools)
                ),
            );
        }
    }),
};

static REMOVED_API: RuleInfo = RuleInfo {
    id: "page/removed-api",
    severity: Severity::Error,
    summary: "The page reaches for `navigator.modelContext` or `provideContext`, and loses tools by it. Such a page is loaded once more with those APIs put back, so a fallback that loses nothing is no finding.",
    evidence: "Chromium 151 was the last with `navigator.modelContext`. Later builds have only `document.modelContext.registerTool`.",
    fix: "call `document.modelContext.registerTool(tool)` for each tool",
    check: Check::Page(|capture, findings| {
        let used = Vec::from_iter(capture.removed_apis.iter().filter(|used| !used.is_fallback));
        let Some(first) = used.first() else {
            return;
        };
        let (apis, source) = (
            listed(used.iter().map(|used| &used.api)),
            first.source.as_ref(),
        );
        let lost = capture.lost_tools.iter().map(|name| tool_at(name, source));
        let lost = Vec::from_iter(lost.filter(|tool| findings.is_on_for(tool)));
        let lost = Vec::from_iter(&lost);
        if !lost.is_empty() {
            let detail = format!(
                "the page uses {apis}, which browsers have removed, and so loses {}",
                names(&lost)
            );
            findings.add_group(&lost, Part::Whole, detail);
        } else if capture.manifest.tools.iter().all(|tool| tool.embedded)
            && capture.page_only.is_empty()
            && capture.rejections.is_empty()
        {
            findings.add_general(
                None,
                source,
                format!("the page uses {apis}, which browsers have removed"),
            );
        }
    }),
};

static LOOK_ALIKE: RuleInfo = RuleInfo {
    id: "page/look-alike",
    severity: Severity::Warning,
    summary: "A page with no tools uses an API or an attribute that only looks like WebMCP, or any page has `toolname` on what is not a form.",
    evidence: "Guides and models invent such names. A browser passes over them in silence.",
    fix: "call `document.modelContext.registerTool(tool)`, or put `toolname` and `tooldescription` on a `<form>`",
    check: Check::Page(|capture, findings| {
        if !capture.look_alikes.is_empty() {
            findings.add_general(
                None,
                None,
                format!(
                    "the page uses {}, which no browser has",
                    listed(&capture.look_alikes)
                ),
            );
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
            && !capture.stand_in_lists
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
    summary: "The tools were still changing `late-ms` (1,000) milliseconds after the page had loaded, and it declared no wait.",
    evidence: "An agent or a scanner that looks once, at load, misses them.",
    fix: "register tools as the page starts, and let them wait for their data; or give the promise to `waitForToolsUntil()`",
    check: Check::Page(|capture, findings| {
        if capture.settled_at_ms as f64 > findings.limit(Threshold::LateMs)
            && !capture.declares_wait
        {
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
