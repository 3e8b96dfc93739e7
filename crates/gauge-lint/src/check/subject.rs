//! What a rule of `check` is given, and what it gives back.

use gauge_taxonomy::page::{Source, Tool, without_ids};
use gauge_taxonomy::run::Run;
use gauge_taxonomy::site::{Proof, Site, SitePage, ToolBaseline};
use gauge_taxonomy::suite::Case;
use gauge_taxonomy::text::{abbreviate, matches_glob};
use gauge_taxonomy::trial::{Call, Execution, Status, TrialRecord, Unmeasured, Verdict};
use gauge_taxonomy::{Hint, Wording};

use crate::Severity;

/// A whole check.
pub(crate) struct CheckedSite<'a> {
    pub(crate) run: &'a Run,
    pub(crate) site: &'a Site,
    wording: Wording,
}

/// One tool of a check, with the trial that stands for it.
pub(crate) struct CheckedTool<'a> {
    pub(crate) check: &'a CheckedSite<'a>,
    pub(crate) tool: &'a Tool,
    pub(crate) page: &'a SitePage,
    pub(crate) record: &'a TrialRecord,
    /// How many earlier tools of the site have its name, with another definition.
    pub(crate) namesakes: usize,
}

/// What a rule has found. The rule's own level and fix stand for those that it leaves open.
#[derive(Default)]
pub(crate) struct Remark {
    pub(crate) message: String,
    pub(crate) severity: Option<Severity>,
    pub(crate) fix: Option<String>,
    /// The line at fault, where that is not the tool's definition.
    pub(crate) source: Option<Source>,
    /// The code on that line.
    pub(crate) code: Option<String>,
    /// Remarks of one rule that have the same cause become one finding.
    pub(crate) cause: Option<String>,
    /// Set by a rule on the site.
    pub(crate) page: Option<String>,
    pub(crate) tools: Vec<String>,
}

impl Remark {
    pub(crate) fn new(message: String) -> Self {
        Self {
            message,
            ..Self::default()
        }
    }

    pub(crate) fn at_level(self, severity: Severity) -> Self {
        Self {
            severity: Some(severity),
            ..self
        }
    }

    pub(crate) fn on_page(self, url: &str) -> Self {
        Self {
            page: Some(url.to_owned()),
            ..self
        }
    }

    pub(crate) fn with_fix(self, fix: impl Into<String>) -> Self {
        Self {
            fix: Some(fix.into()),
            ..self
        }
    }
}

impl<'a> CheckedSite<'a> {
    pub(super) fn of(run: &'a Run, wording: Wording) -> Option<Self> {
        Some(Self {
            run,
            site: run.header().site.as_ref()?,
            wording,
        })
    }

    pub(super) fn tools(&'a self) -> Vec<CheckedTool<'a>> {
        let mut tools: Vec<CheckedTool> = Vec::new();
        for record in self.run.records() {
            let name = record.expected_tool.as_deref().unwrap_or_default();
            let namesakes = tools.iter().filter(|known| known.tool.name == name).count();
            if let Some((page, tool)) = self.home_of(name, namesakes) {
                tools.push(CheckedTool {
                    check: self,
                    tool,
                    page,
                    record,
                    namesakes,
                });
            }
        }
        tools
    }

    /// The page on which the `nth` distinct tool of this name was first seen.
    pub(super) fn home_of(&self, name: &str, nth: usize) -> Option<(&'a SitePage, &'a Tool)> {
        let mut homes: Vec<(&SitePage, &Tool)> = Vec::new();
        for page in &self.site.pages {
            if let Some(tool) = page.capture.manifest.tool(name)
                && homes.iter().all(|(_, known)| !known.is_alike(tool))
            {
                homes.push((page, tool));
            }
        }
        homes.get(nth).or(homes.first()).copied()
    }

    /// True unless the user has left this tool of a baseline, or all its pages, out of the check.
    pub(super) fn includes(&self, name: &str, entry: &ToolBaseline) -> bool {
        let options = &self.site.options;
        let is_skipped = |page: &String| {
            options
                .skipped_pages
                .iter()
                .any(|glob| matches_glob(glob, page))
        };
        let is_on_skipped_pages = !entry.pages.is_empty() && entry.pages.iter().all(is_skipped);
        options.covers(name) && !options.skips(name) && !is_on_skipped_pages
    }

    pub(crate) fn hides_results(&self) -> bool {
        self.run.header().settings.hides_results()
    }

    pub(crate) fn advice(&self, hint: Hint) -> &'static str {
        (self.wording)(hint)
    }

    /// A text that may hold the ids of a signed-in user's addresses, as a report may show it.
    pub(crate) fn address(&self, text: &str) -> String {
        if self.hides_results() {
            without_ids(text)
        } else {
            text.to_owned()
        }
    }

    /// A result or an argument, as a report may show it.
    pub(crate) fn quote(&self, text: &str) -> String {
        if self.hides_results() {
            "what is not shown".to_owned()
        } else {
            abbreviate(text, 160)
        }
    }

    pub(crate) fn reason(&self, verdict: &Verdict) -> String {
        if self.hides_results() {
            verdict.reason_without_result()
        } else {
            verdict.reason.clone()
        }
    }

    pub(crate) fn cause(&self, failure: &Unmeasured) -> String {
        if self.hides_results() {
            return failure.without_result().explain_within(600, self.wording);
        }
        failure.explain_within(600, self.wording)
    }
}

impl<'a> CheckedTool<'a> {
    /// The call that stands for the tool, if it ran.
    pub(crate) fn call(&self) -> Option<Call<'a>> {
        let made = self.record.made().next_back()?;
        Some(Call::new(
            &made.call,
            Some(self.tool),
            made.execution.as_ref()?,
        ))
    }

    pub(super) fn case(&self) -> Option<&'a Case> {
        let mut cases = self.check.run.header().suite.cases.iter();
        cases.find(|case| case.id == self.record.key.case)
    }

    pub(super) fn proof(&self) -> Option<&'a Proof> {
        let mut proofs = self.check.site.proofs.iter();
        proofs.find(|proof| proof.case == self.record.key.case)
    }

    /// Such as "`get_cart({})` answers []", as a report may show it.
    pub(crate) fn call_and_result(&self) -> String {
        let name = &self.tool.name;
        match self.record.made().next_back().zip(self.record.execution()) {
            Some((made, execution)) if !self.check.hides_results() => {
                format!(
                    "`{name}({})` answers {}",
                    self.check.quote(&made.call.arguments.to_string()),
                    execution.answer(160)
                )
            }
            _ => format!("the call of `{name}` is not shown"),
        }
    }

    /// The address of the page that the call was made on, if its case names one.
    pub(crate) fn page_of_call(&self) -> Option<String> {
        let case = self.case()?;
        let url = case
            .calls()
            .iter()
            .rev()
            .find_map(|call| call.url.as_ref())
            .or(case.url.as_ref())?;
        Some(self.check.address(url))
    }

    /// That call's evidence, if it returned and passed.
    pub(crate) fn working_call(&self) -> Option<&'a Execution> {
        let execution = self.record.execution()?;
        (self.record.passes() && execution.status == Status::Completed).then_some(execution)
    }
}
