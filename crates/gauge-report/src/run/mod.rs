//! The report of one run.

mod badge;
mod breach;
mod caveats;
mod check;
mod document;
mod fixes;
mod gate;
mod json;
mod judges;
mod junit;
mod rates;
mod reuse;

mod slips;
mod stamps;
mod summary;
mod tables;
mod tally;
mod tasks;
mod tool_rate;
mod trials;

use gauge_lint::CheckResult;
use gauge_taxonomy::run::{JudgeKind, Run};
use gauge_taxonomy::trial::{Outcome, TrialRecord, Unmeasured, Verdict};
use gauge_taxonomy::{Hint, Wording};

use self::gate::Gate;
pub use self::judges::Judges;
use self::rates::{Controls, Invocation};
use self::tally::Tally;
use self::tasks::Tasks;
pub use self::tool_rate::ToolRate;

type Renderer = fn(&Report) -> String;

/// The files of a run's folder.
const FORMATS: &[(&str, Renderer)] = &[
    ("report.json", |report| report.json()),
    ("report.md", |report| report.overview().markdown()),
    ("report.html", |report| report.document().html()),
    ("junit.xml", |report| report.junit()),
    ("badge.json", |report| report.badge().json()),
    ("badge.svg", |report| report.badge().svg()),
];

/// A run's rates and gate, and the files that show them. It depends on the run alone, so the same
/// journal gives the same bytes. Of a run with several arms, the rates are the first arm's.
pub struct Report<'a> {
    run: &'a Run,
    tally: Tally<'a>,
    metric: Metric,
    invocation: Invocation<'a>,
    controls: Option<Controls<'a>>,
    tasks: Option<Tasks<'a>>,
    gate: Gate,
    wording: Wording,
    /// Empty unless the run is a check.
    checked: CheckResult,
}

/// What the rates are rates of.
#[derive(Clone, Copy, PartialEq, serde::Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Metric {
    Invocation,
    Selection,
    Baseline,
    Smoke,
    Agent,
}

impl Metric {
    fn of(run: &Run, tally: &Tally) -> Self {
        let header = run.header();
        let is_unexecuted = header.subject.manifest_digest.is_some()
            || header.settings.execute == gauge_taxonomy::run::Execute::None
            || tally.tool_cases().count(&Outcome::Selected) > 0;
        match header.judge.kind {
            JudgeKind::Embedded => Self::Baseline,
            JudgeKind::Smoke => Self::Smoke,
            JudgeKind::Agent => Self::Agent,
            _ if is_unexecuted => Self::Selection,
            _ => Self::Invocation,
        }
    }

    fn word(self) -> &'static str {
        self.into()
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Invocation => "invocation rate",
            Self::Selection => "selection rate",
            Self::Baseline => "baseline",
            Self::Smoke => "smoke pass rate",
            Self::Agent => "agent invocation rate",
        }
    }
}

/// A verdict's reason as this run's reports may show it.
fn quotable(run: &Run, verdict: &Verdict) -> String {
    if run.header().settings.hides_results() {
        verdict.reason_without_result()
    } else {
        verdict.reason.clone()
    }
}

/// Why a trial was not measured, in at most `limit` characters, and what would help.
fn explained(run: &Run, failure: &Unmeasured, limit: usize, wording: Wording) -> String {
    if run.header().settings.hides_results() {
        return failure.without_result().explain_within(limit, wording);
    }
    failure.explain_within(limit, wording)
}

/// What the judge said in a trial, unless it may repeat a result that is not to be shown.
fn judges_words(run: &Run, record: &TrialRecord) -> String {
    if run.header().settings.hides_results() && record.made().next().is_some() {
        return String::new();
    }
    let texts = record.steps.iter().map(|step| step.reply.text.as_str());
    Vec::from_iter(texts.chain(record.failed_reply.as_deref()))
        .join("\n")
        .trim()
        .to_owned()
}

impl<'a> Report<'a> {
    /// The names of the files that [`Report::files`] gives.
    pub fn file_names() -> Vec<&'static str> {
        FORMATS.iter().map(|(name, _)| *name).collect()
    }

    /// Works out the rates, and applies the gates in the run's header.
    pub fn new(run: &'a Run) -> Self {
        Self::worded(run, Hint::text)
    }

    /// The same, with its advice in the words of a program's own options.
    pub fn worded(run: &'a Run, wording: Wording) -> Self {
        let tally = Tally::of(run);
        let metric = Metric::of(run, &tally);
        let invocation = Invocation::of(&tally);
        let controls = Controls::of(&tally);
        let tasks = Tasks::of(run, &tally);
        let site = run.header().site.as_ref();
        let checked = site.and_then(|site| crate::linter(&site.options).check(run, wording));
        let gate = match site.zip(checked.as_ref()) {
            Some((site, checked)) => Gate::of_check(
                run,
                &invocation,
                checked.exit_code,
                check::summary(run, site, checked, wording),
            ),
            None => Gate::of(
                run,
                metric,
                &invocation,
                controls.as_ref(),
                tasks.as_ref(),
                wording,
            ),
        };
        Self {
            run,
            tally,
            metric,
            invocation,
            controls,
            tasks,
            gate,
            wording,
            checked: checked.unwrap_or_default(),
        }
    }

    /// What a check has shown of each tool. Any other run has none.
    pub fn tools(&self) -> &[gauge_lint::ToolResult] {
        &self.checked.tools
    }

    /// What later checks can be held to. `None` for a check that did not finish, and for any other run.
    pub fn baseline(&self) -> Option<&gauge_taxonomy::site::Baseline> {
        self.site()?
            .stopped
            .is_none()
            .then_some(&self.checked.baseline)
    }

    /// The findings of a check, the worst first. Any other run has none.
    pub fn findings(&self) -> &[gauge_lint::Finding] {
        &self.checked.findings
    }

    fn explained(&self, failure: &Unmeasured, limit: usize) -> String {
        explained(self.run, failure, limit, self.wording)
    }

    /// 0 when all was measured and every gate holds, 1 when one fails, 2 for no answer.
    pub fn exit_code(&self) -> u8 {
        self.gate.code
    }

    /// The exit code of one session alone, which applies no gate: 0 when it is complete, else 2.
    pub fn session_exit_code(&self, session: u32) -> u8 {
        let mut keys = self.run.header().plan.session_keys(session);
        let is_measured = |key| {
            self.run
                .record(&key)
                .is_some_and(|record| record.verdict().is_some() || self.run.is_slip(record))
        };
        if keys.all(is_measured) { 0 } else { 2 }
    }

    /// Each file of a run's folder by name, made when its turn comes.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, String)> {
        FORMATS.iter().map(|(name, render)| (*name, render(self)))
    }
}

/// The summary, as plain text.
impl std::fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.summary().text(&crate::Terminal::default()))
    }
}
