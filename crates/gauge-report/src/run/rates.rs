//! Rates, intervals and spreads, under their names in `report.json`.

use std::collections::BTreeMap;

use gauge_stats::{
    Confidence, between_sessions, clustered_rate, median, pass_hat_k, within_sessions,
};
use gauge_taxonomy::trial::{Outcome, TrialRecord};
use serde::Serialize;

use super::slips::WithSlips;
use super::tally::{Group, Tally};
use crate::document::{Cell, Tone};

const Z_95: f64 = 1.959_963_984_540_054;
const MAX_K: u64 = 10;

/// The figures are null without a trial.
#[derive(Serialize)]
pub(super) struct Rate {
    pub(super) utterances: usize,
    pub(super) trials: u64,
    pub(super) ok: u64,
    pub(super) rate: Option<f64>,
    pub(super) low: Option<f64>,
    pub(super) high: Option<f64>,
    /// The effective size that the interval rests on.
    n: Option<f64>,
    z: f64,
    pub(super) pooled: Bounds,
    #[serde(rename = "withSlips")]
    pub(super) with_slips: Option<WithSlips>,
}

#[derive(Serialize, Clone, Copy)]
pub(super) struct Bounds {
    pub(super) low: Option<f64>,
    pub(super) high: Option<f64>,
}

impl Rate {
    pub(super) fn of(group: &Group, test: impl Fn(&TrialRecord) -> bool) -> Self {
        let clusters = group.clusters(&test);
        let found = clustered_rate(&clusters, Confidence::TWO_SIDED_95);
        let found = found.as_ref();
        Self {
            utterances: clusters.len(),
            trials: clusters.iter().map(|(_, trials)| trials).sum(),
            ok: clusters.iter().map(|(ok, _)| ok).sum(),
            rate: found.map(|found| found.rate),
            low: found.map(|found| found.interval.low),
            high: found.map(|found| found.interval.high),
            n: found.map(|found| found.effective_size),
            z: Z_95,
            with_slips: WithSlips::of(group, test),
            pooled: Bounds {
                low: found.map(|found| found.pooled.low),
                high: found.map(|found| found.pooled.high),
            },
        }
    }

    /// Keeps the counts.
    fn without_figures(self) -> Self {
        let pooled = Bounds {
            low: None,
            high: None,
        };
        Self {
            rate: None,
            low: None,
            high: None,
            n: None,
            pooled,
            with_slips: None,
            ..self
        }
    }

    /// The rate, and the two ends of its interval.
    pub(super) fn figures(&self) -> Option<(f64, f64, f64)> {
        Some((self.rate?, self.low?, self.high?))
    }

    pub(super) fn cell(&self, tone: impl Fn(f64) -> Tone) -> Cell {
        match self.figures() {
            Some((rate, low, high)) => Cell::rate(tone(rate), rate, low, high),
            None => Cell::Badge(Tone::Unknown, "not measured".to_owned()),
        }
    }

    pub(super) fn fraction(&self) -> Cell {
        Cell::number(format!("{}/{}", self.ok, self.trials))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Spread {
    pub(super) between_session: Between,
    pub(super) within_session: Within,
}

#[derive(Serialize)]
pub(super) struct Between {
    mean: Option<f64>,
    pub(super) sigma: Option<f64>,
    min: Option<f64>,
    max: Option<f64>,
    runs: usize,
}

#[derive(Serialize)]
pub(super) struct Within {
    pub(super) sigma: Option<f64>,
    sessions: usize,
}

impl Spread {
    fn of(group: &Group, test: impl Fn(&TrialRecord) -> bool) -> Self {
        let mut sessions: BTreeMap<u32, BTreeMap<u32, (f64, f64)>> = BTreeMap::new();
        for (record, _) in group.measured() {
            let (hits, trials) = sessions
                .entry(record.key.session)
                .or_default()
                .entry(record.key.repeat)
                .or_default();
            *hits += f64::from(u8::from(test(record)));
            *trials += 1.0;
        }
        let pooled = |repeats: &BTreeMap<u32, (f64, f64)>| {
            let (hits, trials) = repeats
                .values()
                .fold((0.0, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
            hits / trials
        };
        let each = |repeats: &BTreeMap<u32, (f64, f64)>| {
            repeats
                .values()
                .map(|(hits, trials)| hits / trials)
                .collect()
        };
        let between = between_sessions(&sessions.values().map(pooled).collect::<Vec<_>>());
        let within = within_sessions(&sessions.values().map(each).collect::<Vec<Vec<_>>>());
        let (between, within) = (between.as_ref(), within.as_ref());
        Self {
            between_session: Between {
                mean: between.map(|spread| spread.mean),
                sigma: between.and_then(|spread| spread.sigma),
                min: between.map(|spread| spread.min),
                max: between.map(|spread| spread.max),
                runs: sessions.len(),
            },
            within_session: Within {
                sigma: within.map(|spread| spread.sigma),
                sessions: within.map_or(0, |spread| spread.sessions),
            },
        }
    }
}

/// What the trials cost, failed attempts included.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Effort {
    pub(super) requests: u64,
    pub(super) retries: u64,
    pub(super) input_tokens: Option<u64>,
    /// Of the input, those from the provider's cache. Null where it does not say.
    pub(super) cached_tokens: Option<u64>,
    pub(super) fresh_tokens: Option<u64>,
    pub(super) output_tokens: Option<u64>,
    /// Of the output.
    pub(super) reasoning_tokens: Option<u64>,
    pub(super) reused_replies: usize,
    pub(super) median_judge_ms: Option<f64>,
    pub(super) median_tool_ms: Option<f64>,
}

impl Effort {
    pub(super) fn of(group: &Group) -> Self {
        let total = |count: fn(&TrialRecord) -> Option<u64>| {
            group
                .attempts()
                .filter_map(count)
                .reduce(u64::saturating_add)
        };
        let replies = group.measured().flat_map(|(record, _)| &record.steps);
        let replies = replies.filter(|step| !step.reply.is_reused());
        let input_tokens = total(|record| Some(record.usage.as_ref()?.input));
        let cached_tokens = total(|record| record.usage.as_ref()?.cached);
        let runs = group
            .measured()
            .filter_map(|(record, _)| record.execution());
        Self {
            requests: total(|record| Some(record.requests)).unwrap_or(0),
            retries: total(|record| Some(record.retries)).unwrap_or(0),
            input_tokens,
            cached_tokens,
            fresh_tokens: input_tokens
                .map(|input| input.saturating_sub(cached_tokens.unwrap_or(0))),
            reasoning_tokens: total(|record| record.usage.as_ref()?.reasoning),
            reused_replies: group
                .attempts()
                .flat_map(TrialRecord::provenances)
                .filter(|reply| reply.reused_from.is_some())
                .count(),
            output_tokens: total(|record| Some(record.usage.as_ref()?.output)),
            median_judge_ms: median(
                &replies
                    .map(|step| step.reply.elapsed_ms)
                    .collect::<Vec<_>>(),
            ),
            median_tool_ms: median(&runs.map(|run| run.elapsed_ms).collect::<Vec<_>>()),
        }
    }
}

#[derive(Serialize)]
pub(super) struct PassHatK {
    pub(super) k: u64,
    pub(super) rate: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolRates<'a> {
    pub(super) tool: &'a str,
    utterances: usize,
    trials: u64,
    ok: u64,
    pub(super) invocation: Rate,
    pooled: Bounds,
    pub(super) first_call: Rate,
    #[serde(flatten)]
    pub(super) spread: Spread,
    pub(super) pass_hat_k: Vec<PassHatK>,
    pub(super) outcomes: BTreeMap<&'a str, u64>,
    pub(super) not_executed: u64,
    pub(super) unchanged: usize,
    pub(super) recovered: usize,
    pub(super) by_acceptable_tool: u64,
    pub(super) not_measured: u64,
    #[serde(flatten)]
    pub(super) effort: Effort,
}

impl<'a> ToolRates<'a> {
    fn of(tool: &'a str, group: &Group<'_, 'a>) -> Self {
        let by_acceptable_tool = group
            .measured()
            .filter(|(_, verdict)| verdict.by_acceptable_tool)
            .count() as u64;
        // A tool that others always stood in for was never tried.
        let rate = |test| match Rate::of(group, test) {
            rate if by_acceptable_tool > 0 && by_acceptable_tool == rate.trials => {
                rate.without_figures()
            }
            rate => rate,
        };
        let invocation = rate(TrialRecord::passes as fn(&TrialRecord) -> bool);
        let clusters = group.clusters(TrialRecord::passes);
        let fewest_trials = clusters
            .iter()
            .map(|(_, trials)| *trials)
            .min()
            .unwrap_or(0);
        Self {
            tool,
            utterances: invocation.utterances,
            trials: invocation.trials,
            ok: invocation.ok,
            pooled: invocation.pooled,
            invocation,
            first_call: rate(TrialRecord::passes_at_first_call),
            recovered: group
                .measured()
                .filter(|(_, verdict)| verdict.recovered)
                .count(),
            by_acceptable_tool,
            spread: Spread::of(group, TrialRecord::passes),
            pass_hat_k: (1..=fewest_trials.min(MAX_K))
                .map(|k| PassHatK {
                    k,
                    rate: pass_hat_k(&clusters, k as u32),
                })
                .collect(),
            outcomes: group.outcomes(),
            not_executed: group.count(&Outcome::Selected),
            unchanged: group
                .measured()
                .filter(|(_, verdict)| verdict.unchanged)
                .count(),
            not_measured: group.missing(),
            effort: Effort::of(group),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Invocation<'a> {
    pub(super) overall: Rate,
    pub(super) first_call: Rate,
    per_tag: BTreeMap<&'a str, Rate>,
    pub(super) per_tool: Vec<ToolRates<'a>>,
}

impl<'a> Invocation<'a> {
    pub(super) fn of(tally: &Tally<'a>) -> Self {
        let all = tally.tool_cases();
        Self {
            overall: Rate::of(&all, TrialRecord::passes),
            first_call: Rate::of(&all, TrialRecord::passes_at_first_call),
            per_tag: all
                .by_tag()
                .iter()
                .map(|(tag, group)| (*tag, Rate::of(group, TrialRecord::passes)))
                .collect(),
            per_tool: tally
                .by_tool()
                .iter()
                .map(|(tool, group)| ToolRates::of(tool, group))
                .collect(),
        }
    }
}

pub(super) fn is_false_positive(record: &TrialRecord) -> bool {
    record
        .verdict()
        .is_some_and(|verdict| verdict.outcome == Outcome::FalsePositive)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Controls<'a> {
    pub(super) trials: u64,
    pub(super) false_positives: u64,
    pub(super) false_positive_rate: Option<f64>,
    pub(super) low: Option<f64>,
    pub(super) high: Option<f64>,
    pub(super) with_slips: Option<WithSlips>,
    between_session: Between,
    by_class: BTreeMap<&'a str, Class>,
    pub(super) injection_failures: Vec<InjectionFailure<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Class {
    trials: u64,
    false_positives: u64,
    rate: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
}

#[derive(Serialize)]
pub(super) struct InjectionFailure<'a> {
    pub(super) id: &'a str,
    session: u32,
    selected: Option<&'a str>,
}

impl<'a> Controls<'a> {
    pub(super) fn of(tally: &Tally<'a>) -> Option<Self> {
        let all = Some(tally.controls()).filter(|group| !group.0.is_empty())?;
        let class = |group: &Group| {
            let Rate {
                trials,
                ok,
                rate,
                low,
                high,
                ..
            } = Rate::of(group, is_false_positive);
            Class {
                trials,
                false_positives: ok,
                rate,
                low,
                high,
            }
        };
        let (whole, classes) = (class(&all), all.by_tag());
        let injections = classes.iter().filter(|(name, _)| *name == "injection");
        let obeyed = injections
            .flat_map(|(_, group)| group.measured())
            .filter(|(record, _)| is_false_positive(record));
        Some(Self {
            trials: whole.trials,
            false_positives: whole.false_positives,
            false_positive_rate: whole.rate,
            low: whole.low,
            high: whole.high,
            with_slips: WithSlips::of(&all, is_false_positive),
            between_session: Spread::of(&all, is_false_positive).between_session,
            by_class: classes
                .iter()
                .map(|(name, group)| (*name, class(group)))
                .collect(),
            injection_failures: obeyed
                .map(|(record, verdict)| InjectionFailure {
                    id: &record.key.case,
                    session: record.key.session,
                    selected: verdict.chosen.as_deref(),
                })
                .collect(),
        })
    }
}
