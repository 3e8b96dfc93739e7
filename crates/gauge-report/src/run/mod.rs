//! The report of one run.

mod badge;
mod caveats;
mod document;
mod fixes;
mod gate;
mod json;
mod junit;
mod rates;
mod stamps;
mod summary;
mod tables;
mod tally;
mod trials;

use gauge_taxonomy::{JudgeKind, Outcome, Run};

use self::gate::Gate;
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

impl<'a> Report<'a> {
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
                .is_some_and(|record| record.verdict().is_some())
        };
        if keys.all(is_measured) { 0 } else { 2 }
    }

    /// Each file of a run's folder by name, made when its turn comes.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, String)> {
        type Render = fn(&Report) -> String;
        let files: [(&str, Render); 6] = [
            ("report.json", |report| report.json()),
            ("report.md", |report| report.overview().markdown()),
            ("report.html", |report| report.document().html()),
            ("junit.xml", |report| report.junit()),
            ("badge.json", |report| report.badge().json()),
            ("badge.svg", |report| report.badge().svg()),
        ];
        files.into_iter().map(|(name, render)| (name, render(self)))
    }
}
