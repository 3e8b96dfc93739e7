//! Runs every rule on a check of a site, and gives the findings with the exit code.

mod ignores;
mod since;
mod snapshot;
mod status;
mod subject;

use gauge_taxonomy::Wording;
use gauge_taxonomy::page::Source;
use gauge_taxonomy::run::Run;
use gauge_taxonomy::site::{Baseline, FailOn, Symptom, ToolStatus};
use gauge_taxonomy::trial::Cause;
use serde::Serialize;

pub(crate) use self::ignores::MATCHES_NOTHING;
pub use self::since::BaselineState;
pub(crate) use self::since::{Now, Since};
pub use self::status::ToolResult;
pub(crate) use self::subject::{CheckedSite, CheckedTool, Remark};
use crate::rule::{Check, listed};
use crate::{Linter, Place, RuleInfo, Severity, finding_id};

/// One finding of a check. Its texts quote the page, so escape them for wherever they are shown.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// It stays the same from check to check.
    pub id: String,
    /// Such as `call/exec-error`.
    pub rule: String,
    /// How much it matters.
    pub severity: Severity,
    /// The tools that it is about. Several share one finding when they share its cause.
    pub tools: Vec<String>,
    /// The address of their page.
    pub page: String,
    /// What is wrong, with the evidence.
    pub message: String,
    /// The line that threw, or else the tool's definition.
    pub place: Place,
    /// The code on the line that threw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// What to do.
    pub fix: String,
    /// The command that shows it again.
    pub repeat: Option<String>,
    /// Whether the baseline has it. `None` for a check with no baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineState>,
}

impl Finding {
    /// True if the baseline has it.
    pub fn has_stood(&self) -> bool {
        self.baseline == Some(BaselineState::Stood)
    }
}

/// What a check has found.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct CheckResult {
    /// The new ones first, and among them the worst.
    pub findings: Vec<Finding>,
    /// Each tool that counts, in the order in which they were found.
    pub tools: Vec<ToolResult>,
    /// The findings that the settings have overruled.
    pub ignored: Vec<Finding>,
    /// What has changed since the baseline and fails no check, each as a sentence.
    pub changes: Vec<String>,
    /// What later checks can be held to.
    pub baseline: Baseline,
    /// 0 when all was measured and nothing is at fault, 1 when something is at fault, and 2 otherwise.
    pub exit_code: u8,
}

impl Linter {
    /// The rules on what the calls of a check have shown.
    pub fn check_rules() -> impl Iterator<Item = &'static RuleInfo> {
        crate::rules::calls::ALL
            .iter()
            .flat_map(|family| family.iter().copied())
    }

    /// The findings of every rule on a check, and its exit code. `None` when `run` is no check.
    /// `wording` puts advice in the words of a program's own options.
    pub fn check(&self, run: &Run, wording: Wording) -> Option<CheckResult> {
        let check = CheckedSite::of(run, wording)?;
        let tools = check.tools();
        let mut findings = Vec::new();
        for rule in Self::check_rules().filter(|rule| !self.config().is_off(rule.id, None)) {
            findings.extend(self.apply(rule, &check, &tools));
        }
        let position = |name: &String| tools.iter().position(|checked| checked.tool.name == *name);
        findings.sort_by_key(|finding| {
            finding
                .tools
                .first()
                .and_then(position)
                .unwrap_or(usize::MAX)
        });
        findings.extend(self.lint_site(&check));
        let options = &check.site.options;
        findings.retain(|finding| {
            finding.tools.is_empty() || finding.tools.iter().any(|tool| options.covers(tool))
        });
        let mut result = CheckResult::default();
        ignores::overrule(&check, &mut findings, &mut result.ignored);
        result.tools = tools
            .iter()
            .map(|checked| ToolResult::of(checked, &findings))
            .collect();
        result.baseline = snapshot::take(&check, &tools, &result.tools, &findings);
        result.findings = findings;
        if let Some(before) = &options.baseline {
            self.hold_to(before, &check, &tools, &mut result);
            ignores::overrule(&check, &mut result.findings, &mut result.ignored);
            blame_tools(&mut result);
        }
        if !self.config().is_off(MATCHES_NOTHING.id, None) {
            let remarks = ignores::unmatched(&check, &result.ignored)
                .into_iter()
                .map(|remark| (remark, 0));
            result
                .findings
                .extend(self.findings_of(&MATCHES_NOTHING, &check, remarks.collect()));
        }
        for finding in &mut result.findings {
            finding.repeat = repeat_command(&check, &tools, finding);
        }
        result
            .findings
            .sort_by_key(|finding| (finding.has_stood(), std::cmp::Reverse(finding.severity)));
        result.exit_code = exit_code(&check, &result.findings);
        Some(result)
    }

    fn apply(
        &self,
        rule: &'static RuleInfo,
        check: &CheckedSite,
        tools: &[CheckedTool],
    ) -> Vec<Finding> {
        let mut remarks = Vec::new();
        match rule.check {
            Check::Call(find, _) => {
                for checked in tools {
                    remarks.extend(
                        find(checked)
                            .into_iter()
                            .map(|remark| (about(checked, remark), checked.namesakes)),
                    );
                }
            }
            Check::Site(find, _) => {
                remarks.extend(find(check).into_iter().map(|remark| (remark, 0)))
            }
            Check::Symptom(kind, _) => {
                let symptoms = check
                    .site
                    .symptoms
                    .iter()
                    .filter(|symptom| symptom.kind == kind);
                remarks.extend(symptoms.map(|symptom| (remark_on(check, symptom), 0)));
            }
            _ => {}
        }
        self.findings_of(rule, check, remarks)
    }

    /// Each remark comes with the number of earlier tools that have its tool's name.
    fn findings_of(
        &self,
        rule: &'static RuleInfo,
        check: &CheckedSite,
        mut remarks: Vec<(Remark, usize)>,
    ) -> Vec<Finding> {
        let is_off = |tool: &String| self.config().is_off(rule.id, Some(tool));
        remarks.retain(|(remark, _)| remark.tools.is_empty() || !remark.tools.iter().all(is_off));
        let mut findings: Vec<Finding> = Vec::new();
        for (remark, namesakes) in merge_by_cause(remarks) {
            let page = remark.page.unwrap_or_default();
            let mut id = finding_id(
                rule.id,
                &remark.tools,
                if remark.tools.is_empty() { &page } else { "" },
            );
            let earlier = namesakes.max(
                findings
                    .iter()
                    .filter(|other| other.id.starts_with(&id))
                    .count(),
            );
            if earlier > 0 {
                id += &format!("-{}", earlier + 1);
            }
            findings.push(Finding {
                id,
                rule: rule.id.to_owned(),
                severity: self
                    .config()
                    .level_of(rule.id)
                    .or(remark.severity)
                    .unwrap_or(rule.severity),
                place: place_in(check, remark.source.as_ref(), &page),
                tools: remark.tools,
                page,
                message: remark.message,
                // A page that its server has rendered may have the user's data in its code.
                code: if check.hides_results() {
                    None
                } else {
                    remark.code
                },
                fix: remark.fix.unwrap_or_else(|| rule.fix.to_owned()),
                repeat: None,
                baseline: None,
            });
        }
        findings
    }

    fn lint_site(&self, check: &CheckedSite) -> Vec<Finding> {
        let pages = &check.site.pages;
        let found = self
            .lint_pages(pages.iter().map(|page| &page.capture))
            .into_iter();
        let findings = found.map(|(capture, found)| {
            let page = pages
                .iter()
                .find(|page| std::ptr::eq(&page.capture, capture));
            let page = page.map(|page| page.url.clone()).unwrap_or_default();
            Finding {
                id: found.id().to_owned(),
                rule: found.rule().to_owned(),
                severity: found.severity(),
                tools: found.tools().to_vec(),
                place: place_in(check, found.source(), &page),
                page,
                message: found.message(),
                code: None,
                fix: found.fix().to_owned(),
                repeat: None,
                baseline: None,
            }
        });
        findings.collect()
    }
}

/// A tool that has lost what the baseline has is at fault, although its call works.
fn blame_tools(result: &mut CheckResult) {
    for finding in &result.findings {
        let is_a_loss = finding.severity == Severity::Error
            && !finding.has_stood()
            && ["baseline/", "proof/"]
                .iter()
                .any(|family| finding.rule.starts_with(family));
        for tool in &mut result.tools {
            if is_a_loss && tool.status != ToolStatus::Fault && finding.tools.contains(&tool.name) {
                tool.status = ToolStatus::Fault;
                tool.evidence = vec![finding.message.clone()];
            }
        }
    }
}

/// The command for a finding's tool, and for the writer whose experiment has shown it.
fn repeat_command(check: &CheckedSite, tools: &[CheckedTool], finding: &Finding) -> Option<String> {
    let options = &check.site.options;
    let called = finding
        .tools
        .first()
        .filter(|name| tools.iter().any(|checked| checked.tool.name == **name));
    let Some((command, tool)) = options.command_for_tool.as_ref().zip(called) else {
        return options.command.clone();
    };
    let mut names = vec![tool.as_str()];
    let mut symptoms = check.site.symptoms.iter();
    if let Some(symptom) = symptoms.find(|symptom| symptom.message == finding.message) {
        names.extend(
            symptom
                .tools
                .iter()
                .skip(1)
                .chain(&symptom.seen_with)
                .map(String::as_str),
        );
    }
    Some(format!("{command}{}", names.join(",")))
}

/// Fills in what a rule on one tool has left open.
fn about(checked: &CheckedTool, mut remark: Remark) -> Remark {
    remark.tools = vec![checked.tool.name.clone()];
    remark.page.get_or_insert_with(|| checked.page.url.clone());
    remark.source = remark.source.or_else(|| checked.tool.source.clone());
    remark
}

fn remark_on(check: &CheckedSite, symptom: &Symptom) -> Remark {
    let home = symptom
        .tools
        .first()
        .and_then(|tool| check.home_of(tool, 0));
    Remark {
        message: symptom.message.clone(),
        severity: None,
        fix: symptom.fix.clone(),
        source: symptom.source.clone().or_else(|| home?.1.source.clone()),
        code: symptom.code.clone(),
        cause: symptom.cause.clone(),
        page: symptom.page.clone().or_else(|| Some(home?.0.url.clone())),
        tools: symptom.tools.clone(),
    }
}

fn merge_by_cause(remarks: Vec<(Remark, usize)>) -> Vec<(Remark, usize)> {
    let mut merged: Vec<(Remark, usize)> = Vec::new();
    for (remark, namesakes) in remarks {
        match merged
            .iter_mut()
            .find(|(first, _)| first.cause.is_some() && first.cause == remark.cause)
        {
            Some((first, _)) => {
                let others = Vec::from_iter(
                    remark
                        .tools
                        .into_iter()
                        .filter(|tool| !first.tools.contains(tool)),
                );
                first.tools.extend(others);
            }
            None => merged.push((remark, namesakes)),
        }
    }
    for (remark, _) in &mut merged {
        if remark.cause.is_some() && remark.tools.len() > 1 {
            remark.message += &format!(". The same goes for {}", listed(&remark.tools[1..]));
        }
    }
    merged
}

/// The place of `source`, or else the start of the page at `url`.
fn place_in(check: &CheckedSite, source: Option<&Source>, url: &str) -> Place {
    let page = check.site.pages.iter().find(|page| page.url == url);
    let file_of = |address: &str| match check.site.files.get(address) {
        Some(file) if !file.contains("://") => file.clone(),
        _ => check.address(address),
    };
    Place::of(source, page.map_or(url, |page| &page.capture.url), file_of)
}

fn exit_code(check: &CheckedSite, findings: &[Finding]) -> u8 {
    let site = check.site;
    let fail_on = match site.options.fail_on {
        FailOn::Warning => Severity::Warning,
        FailOn::Note => Severity::Note,
        _ => Severity::Error,
    };
    let has = |severity| {
        findings
            .iter()
            .any(|finding| finding.severity == severity && !finding.has_stood())
    };
    let has_tools = check.run.coverage().expected > 0;
    if site.options.updates_baseline {
        let has_seen_all = has_tools && site.stopped.is_none() && site.links_needing_consent() == 0;
        return if has_seen_all { 0 } else { 2 };
    }
    let is_at_fault = has(Severity::Error)
        || has_tools
            && [Severity::Warning, Severity::Note]
                .into_iter()
                .any(|level| level >= fail_on && has(level));
    // A name that matches no tool is a fault of the command, whatever else was found.
    let has_wrong_arguments = site
        .stopped
        .as_ref()
        .is_some_and(|why| why.kind == Cause::BadCase);
    if is_at_fault && !has_wrong_arguments {
        return 1;
    }
    let is_complete = has_tools
        && site.stopped.is_none()
        && site.links_needing_consent() == 0
        && !has(Severity::NotMeasured);
    if is_complete { 0 } else { 2 }
}
