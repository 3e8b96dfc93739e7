//! The report of one run.

mod badge;
mod caveats;
mod document;
mod fixes;
mod gate;
mod json;
mod judges;
mod junit;
mod rates;
mod slips;
mod stamps;
mod summary;
mod tables;
mod tally;
mod trials;

use gauge_taxonomy::{JudgeKind, Outcome, Run, TrialRecord};

use self::gate::Gate;
pub use self::judges::Judges;
use self::rates::{Controls, Invocation};
use self::tally::Tally;

/// A run's rates and gate, and the files that show them. It depends on the run alone, so the same
/// journal gives the same bytes. Of a run with several arms, the rates are the first arm's.
pub struct Report<'a> {
    run: &'a Run,
    tally: Tally<'a>,
    metric: Metric,
    invocation: Invocation<'a>,
    controls: Option<Controls<'a>>,
    gate: Gate,
}

/// What the rates are rates of.
#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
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
            || header.settings.execute == gauge_taxonomy::Execute::None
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
        match self {
            Self::Invocation => "invocation",
            Self::Selection => "selection",
            Self::Baseline => "baseline",
            Self::Smoke => "smoke",
            Self::Agent => "agent",
        }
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

/// A reason or a cause as this run's reports may show it.
fn quotable(run: &Run, reason: &str) -> String {
    match run.header().settings.hides_results() {
        true => gauge_taxonomy::without_result(reason),
        false => reason.to_owned(),
    }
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
    pub const FILES: [&'static str; 6] = [
        "report.json",
        "report.md",
        "report.html",
        "junit.xml",
        "badge.json",
        "badge.svg",
    ];

    /// Works out the rates, and applies the gates in the run's header.
    pub fn new(run: &'a Run) -> Self {
        let tally = Tally::of(run);
        let metric = Metric::of(run, &tally);
        let invocation = Invocation::of(&tally);
        let controls = Controls::of(&tally);
        let gate = Gate::of(run, metric, &invocation, controls.as_ref());
        Self {
            run,
            tally,
            metric,
            invocation,
            controls,
            gate,
        }
    }

    /// 0 when all was measured and nothing breached, 1 for a breach, 2 for no answer.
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
        let renderers: [fn(&Report) -> String; 6] = [
            |report| report.json(),
            |report| report.overview().markdown(),
            |report| report.document().html(),
            |report| report.junit(),
            |report| report.badge().json(),
            |report| report.badge().svg(),
        ];
        Self::FILES
            .into_iter()
            .zip(renderers)
            .map(|(name, render)| (name, render(self)))
    }
}
