//! What a reader must know before trusting the figures.

use std::collections::BTreeSet;

use gauge_taxonomy::Hint;
use gauge_taxonomy::page::portable_name;

use super::{Metric, Report};
use crate::words::{counted, percent, some_of};

impl Report<'_> {
    pub(super) fn isolation_caveats(&self) -> Vec<String> {
        let mut browsers = self
            .run
            .records()
            .filter_map(|record| record.browser.as_ref());
        let caveat = "The browser was attached, not launched: its sessions shared a process and are not isolated.";
        Vec::from_iter(
            browsers
                .any(|browser| !browser.isolated)
                .then(|| caveat.to_owned()),
        )
    }

    pub(super) fn caveats(&self) -> Vec<String> {
        let header = self.run.header();
        let tools_where = |test: &dyn Fn(&super::rates::ToolRates) -> bool| {
            let tools = self.invocation.per_tool.iter().filter(|tool| test(tool));
            Some(some_of(tools.map(|tool| tool.tool))).filter(|names| !names.is_empty())
        };
        let measured = || self.tally.cases.iter().flat_map(|tally| &tally.measured);
        let bypassed = measured().filter(|(_, verdict)| verdict.bypassed).count();
        let retries: u64 = self
            .run
            .attempts()
            .iter()
            .fold(0, |sum, record| sum.saturating_add(record.retries));
        let has_one_page = self
            .tally
            .cases
            .iter()
            .all(|tally| tally.case.url.is_none());
        let first_call = &self.invocation.first_call;
        let held = || {
            measured().filter_map(|(record, verdict)| {
                Some((
                    record.expected_tool.as_deref()?,
                    verdict.held_back_from.as_deref()?,
                ))
            })
        };
        let held_back = |tool: &str| held().filter(|(own, _)| *own == tool).count() as u64;
        let hosts = BTreeSet::from_iter(held().map(|(_, host)| host));
        let unchecked =
            BTreeSet::from_iter(measured().filter_map(|(_, verdict)| {
                verdict.unchecked.as_ref().and(verdict.chosen.as_deref())
            }));
        let repeated = self
            .run
            .records()
            .filter(|record| record.repeated_after.is_some())
            .count();
        let unexecuted = match header.subject.manifest_digest {
            Some(_) => Some("No tool was run: a manifest shows only selection and arguments.".to_owned()),
            None => tools_where(&|tool| tool.not_executed > held_back(tool.tool)).map(|tools| {
                format!("Selected but not run, as it may not execute or for want of arguments: {tools}. Whether those calls work is unknown.")
            }),
        };
        let caveats = [
            super::reuse::Reuse::of(self.run).map(|reuse| reuse.sentence()),
            (self.metric == Metric::Baseline).then(|| {
                format!("The embedded judge only matches words by meaning: its figure is a baseline, not what an agent would do, and its controls gate nothing. For a real model, {}.", (self.wording)(Hint::SetJudge))
            }),
            self.invocation.overall.with_slips.map(|slips| {
                format!(
                    "With its {} counted as misses the rate is {}, and as passes {}.",
                    counted(slips.slips, "slip"),
                    percent(slips.lowest),
                    percent(slips.highest)
                )
            }),
            tools_where(&|tool| tool.by_acceptable_tool > 0).map(|tools| format!("Passed at times by one of the case's `acceptableTools`: {tools}.")),
            tools_where(&|tool| tool.recovered > 0).map(|tools| format!("Recovered from an error, by another call, in cases of {tools}.")),
            unexecuted,
            header.settings.hides_results().then(|| format!("The page is signed in, so results are not quoted; {}.", (self.wording)(Hint::ShowResults))),
            tools_where(&|tool| held_back(tool.tool) > 0).map(|tools| {
                format!(
                    "Writes to {} were held back, as that is not this machine: {tools}. Whether those calls work is unknown; {}.",
                    some_of(hosts),
                    (self.wording)(Hint::AllowHost)
                )
            }),
            (!unchecked.is_empty()).then(|| {
                format!("The arguments of {} could not be checked whole, as the schema is invalid or has too many references. Those calls were judged by running them.", some_of(unchecked))
            }),
            (repeated > 0).then(|| format!("Failed beside other trials, and made again alone: {}.", counted(repeated, "trial"))),
            tools_where(&|tool| tool.unchanged > 0)
                .map(|tools| format!("Passed without changing the page, though not marked read-only: {tools}.")),
            (bypassed > 0).then(|| format!("In {} the agent changed the page and bypassed the tools.", counted(bypassed, "trial"))),
            (first_call.ok < self.invocation.overall.ok).then(|| {
                format!("At the first call, with no look-up, question or error before it, {} of {} trials passed.", first_call.ok, first_call.trials)
            }),
            (retries > 0).then(|| format!("Retries of the judge: {retries}. They are counted per tool in the report.")),
            (has_one_page && self.run.manifests().len() > 1 && self.run.edited_tool().is_none())
                .then(|| format!("The page's tools vary from load to load: {} versions were seen.", self.run.manifests().len())),
            self.aliased_tools(),
            self.part_of_suite(),
            (header.plan.arms.len() > 1).then(|| format!("The run has {} arms; these rates are the first one's.", header.plan.arms.len())),
        ];
        caveats
            .into_iter()
            .flatten()
            .chain(self.isolation_caveats())
            .collect()
    }

    fn aliased_tools(&self) -> Option<String> {
        let judge = &self.run.header().judge;
        let is_refused = |name: &&str| portable_name(name) != *name;
        let names = self
            .run
            .manifest()?
            .tools
            .iter()
            .map(|tool| tool.name.as_str());
        let names = some_of(names.filter(is_refused));
        (!names.is_empty() && judge.mode.as_deref() == Some("tools"))
            .then(|| format!("Providers refuse the name of {names}, so the judge saw it with underscores, or cut short."))
    }

    fn part_of_suite(&self) -> Option<String> {
        let header = self.run.header();
        let (planned, all, selection) = (
            header.plan.cases.len(),
            header.suite.cases.len(),
            &header.plan.selection,
        );
        let reasons = [
            (
                !selection.tools.is_empty(),
                format!(
                    "only {}",
                    some_of(selection.tools.iter().map(String::as_str))
                ),
            ),
            (selection.no_controls, "no controls".to_owned()),
            (
                selection.no_tasks,
                "no tasks, which need a model and a live page".to_owned(),
            ),
            (
                selection.no_sequences,
                "no cases of several calls".to_owned(),
            ),
            (
                !selection.skipped.is_empty(),
                format!(
                    "without {}",
                    some_of(selection.skipped.iter().map(String::as_str))
                ),
            ),
        ];
        let reasons: Vec<_> = reasons
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, reason)| format!("; {reason}"))
            .collect();
        (planned < all).then(|| {
            format!(
                "The plan has {planned} of the suite's {all} cases{}.",
                reasons.concat()
            )
        })
    }
}
