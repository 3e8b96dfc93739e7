//! `junit.xml`: a test for each case, in which a failure to measure is an error and not a failure.

use gauge_lint::{Severity, ToolStatus};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};

use super::fixes::Fix;
use super::tally::CaseTally;
use super::{Report, quotable};
use crate::words::one_line;

impl Report<'_> {
    pub(super) fn junit(&self) -> String {
        let mut report = quick_junit::Report::new(one_line(&self.title()));
        let fixes = self.fixes();
        let groups = self.tally.by_tool().into_iter().chain([
            ("tasks", self.tally.tasks()),
            ("controls", self.tally.controls()),
        ]);
        for (name, group) in groups.filter(|(_, group)| !group.0.is_empty()) {
            let mut suite = TestSuite::new(one_line(name));
            suite.add_test_cases(group.0.iter().map(|tally| {
                let mut test = TestCase::new(one_line(&tally.case.id), self.status(tally, &fixes));
                test.set_classname(one_line(name))
                    .set_system_out(one_line(tally.case.utterance()));
                test
            }));
            report.add_test_suite(suite);
        }
        // Those of lint belong to no case.
        let findings = Vec::from_iter(
            self.findings()
                .iter()
                .filter(|finding| !finding.has_stood())
                .map(|finding| in_a_line(&json!(finding))),
        );
        let gate = match self.gate.code {
            0 => TestCaseStatus::success(),
            1 => non_success(
                NonSuccessKind::Failure,
                "breach",
                &self.gate.summary,
                &findings,
            ),
            _ => non_success(
                NonSuccessKind::Error,
                "incomplete",
                &self.gate.summary,
                &findings,
            ),
        };
        let mut suite = TestSuite::new("gate");
        suite.add_test_case(TestCase::new("gate", gate));
        report.add_test_suite(suite);
        report.to_string().expect("writing to memory cannot fail")
    }

    /// The status of a check's tool, where its findings say more than its trial does.
    fn status_in_a_check(&self, tally: &CaseTally) -> Option<TestCaseStatus> {
        let tool = self
            .tools()
            .iter()
            .find(|tool| tool.case == tally.case.id)?;
        let own = self.findings().iter().filter(|finding| {
            finding.tools.contains(&tool.name) && finding.severity > Severity::Warning
        });
        let is_new = own.clone().any(|finding| !finding.has_stood());
        let updates_baseline = self.site()?.options.updates_baseline;
        if tool.status < ToolStatus::Unproven && (!is_new || updates_baseline) {
            let mut status = TestCaseStatus::skipped();
            status.set_message(one_line(&format!(
                "accepted by the baseline or the settings: {}",
                tool.evidence.join("; ")
            )));
            return Some(status);
        }
        let has_passed = tally.measured.iter().any(|(record, _)| record.passes());
        if tool.status != ToolStatus::Fault || !has_passed {
            return None;
        }
        let details = Vec::from_iter(own.map(|finding| in_a_line(&json!(finding))));
        Some(non_success(
            NonSuccessKind::Failure,
            "fault",
            &tool.evidence.join("; "),
            &details,
        ))
    }

    fn status(&self, tally: &CaseTally, fixes: &[Fix]) -> TestCaseStatus {
        let utterance = format!("Case: {}", tally.case.utterance());
        let miss = tally.measured.iter().find(|(record, _)| !record.passes());
        if let Some(status) = self.status_in_a_check(tally) {
            status
        } else if miss.is_none() && self.gate.partial && tally.trials() < tally.planned {
            let mut status = TestCaseStatus::skipped();
            status.set_message("the run stopped early, as a gate had failed");
            status
        } else if miss.is_none() && tally.slips > 0 && self.gate.code != 2 {
            let mut status = TestCaseStatus::skipped();
            status.set_message(format!(
                "the judge slipped in {} of {} trials",
                tally.slips, tally.planned
            ));
            status
        } else if tally.trials() < tally.planned && self.gate.code == 2 {
            let cause = tally
                .attempts
                .iter()
                .rev()
                .find_map(|record| record.ending.as_ref().err());
            let cause = cause.map_or("never attempted".to_owned(), |failure| {
                format!("{}: {}", failure.kind, self.explained(failure, usize::MAX))
            });
            let message = format!(
                "{} of {} trials not measured; {cause}",
                tally.planned - tally.trials(),
                tally.planned
            );
            non_success(
                NonSuccessKind::Error,
                "not_measured",
                &message,
                &[utterance],
            )
        } else if tally.case.is_control()
            && miss.is_some()
            && self.metric == super::Metric::Baseline
        {
            let mut status = TestCaseStatus::skipped();
            status.set_message("the embedded judge called a tool; its controls gate nothing");
            status
        } else if let Some((_, verdict)) = miss {
            let message = format!(
                "{} of {} trials failed; {}",
                tally.trials() - tally.ok(),
                tally.trials(),
                quotable(self.run, verdict)
            );
            let tool = tally.case.tool();
            let advice = fixes
                .iter()
                .find(|fix| {
                    (fix.case_tool, fix.tool, fix.outcome)
                        == (
                            tally.case.group(),
                            verdict.failed_step().or(tool),
                            &verdict.outcome,
                        )
                })
                .map(|fix| format!("Fix: {}", fix.advice));
            let details = Vec::from_iter([utterance].into_iter().chain(advice));
            non_success(
                NonSuccessKind::Failure,
                verdict.outcome.name(),
                &message,
                &details,
            )
        } else {
            TestCaseStatus::success()
        }
    }
}

/// GitLab shows only the body, so that says everything.
fn non_success(
    kind: NonSuccessKind,
    name: &str,
    message: &str,
    details: &[String],
) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    let opening = format!("{name}: {message}");
    let body = Vec::from_iter(
        [&opening]
            .into_iter()
            .chain(details)
            .map(|line| one_line(line)),
    );
    status
        .set_type(name)
        .set_message(one_line(message))
        .set_description(body.join("\n"));
    status
}

/// `finding` is as in `report.json`.
fn in_a_line(finding: &Value) -> String {
    let [severity, rule, message, fix, file] =
        ["/severity", "/rule", "/message", "/fix", "/place/file"].map(|field| {
            finding
                .pointer(field)
                .and_then(Value::as_str)
                .unwrap_or_default()
        });
    format!(
        "{file}:{}: {severity}[{rule}]: {message}. Fix: {fix}",
        finding["place"]["line"]
    )
}
