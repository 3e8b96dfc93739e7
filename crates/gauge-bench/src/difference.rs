//! The paired difference between two arms, and its verdict.

use std::collections::HashMap;

use gauge_stats::{Confidence, paired_difference, pairs_to_settle};
use serde::Serialize;

use crate::Verdict;
use crate::results::Pair;

/// How the share of passing trials moved over one group of utterances.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Difference {
    /// The tool, when the group is one tool's utterances.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// How many utterances both sides were asked.
    pub utterances: usize,
    /// The rate before.
    pub base: f64,
    /// The rate after.
    pub head: f64,
    /// `head` less `base`.
    pub difference: f64,
    /// The lower end of the plain 95% interval.
    pub low: f64,
    /// The upper end of the plain 95% interval.
    pub high: f64,
    /// One-sided at 5%, corrected for the number of tests.
    pub verdict: Verdict,
    /// About how many utterances in all would settle an inconclusive verdict.
    pub utterances_to_settle: Option<u64>,
}

impl Difference {
    fn of(group: &Group, test: Confidence, tolerance: Option<f64>) -> Option<Self> {
        let rates = &group.rates;
        let plain = paired_difference(rates, Confidence::TWO_SIDED_95)?;
        let bounds = paired_difference(rates, test)?.interval;
        // Replies that were copied agree with themselves, which must not vouch for those that were asked for anew.
        let fresh = paired_difference(&group.fresh, Confidence::TWO_SIDED_95);
        let fresh = if group.shares_replies { fresh } else { None };
        let lowest = fresh
            .as_ref()
            .map_or(bounds.low, |fresh| fresh.estimate.min(bounds.low));
        let verdict = if bounds.low > 0.0 {
            Verdict::Improvement
        } else if tolerance.is_some_and(|tolerance| lowest >= -tolerance) {
            Verdict::NonInferior
        } else if bounds.high < 0.0 {
            Verdict::Regression
        } else {
            Verdict::Inconclusive
        };
        let widest = match fresh {
            Some(fresh) if verdict == Verdict::Inconclusive => fresh.interval,
            _ => plain.interval,
        };
        let threshold = tolerance
            .map(|tolerance| -tolerance)
            .filter(|floor| plain.estimate > *floor)
            .unwrap_or(0.0);
        let mean =
            |side: fn(&(f64, f64)) -> f64| rates.iter().map(side).sum::<f64>() / rates.len() as f64;
        Some(Self {
            tool: group.tool.map(str::to_owned),
            utterances: rates.len(),
            base: mean(|pair| pair.0),
            head: mean(|pair| pair.1),
            difference: plain.estimate,
            low: plain.interval.low.min(widest.low),
            high: plain.interval.high.max(widest.high),
            verdict,
            utterances_to_settle: (verdict == Verdict::Inconclusive)
                .then(|| pairs_to_settle(rates, threshold, test))
                .flatten()
                .filter(|count| *count > rates.len() as u64),
        })
    }
}

#[derive(Default)]
struct Group<'a> {
    tool: Option<&'a str>,
    rates: Vec<(f64, f64)>,
    /// The same, over the trials for which the model was asked anew.
    fresh: Vec<(f64, f64)>,
    shares_replies: bool,
}

impl Group<'_> {
    fn add(&mut self, pair: &Pair) {
        self.rates.push(pair.rates());
        self.fresh.extend(pair.fresh_rates());
        self.shares_replies |= pair.shares_replies();
    }
}

/// The differences between two arms: over all tools, for each, and over the controls.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Differences {
    /// Over every utterance that expects a tool.
    pub overall: Option<Difference>,
    /// For each tool, in the order of the suite.
    pub per_tool: Vec<Difference>,
    /// Over the controls. Their rate is the share declined, so higher is better here too.
    pub controls: Option<Difference>,
    /// Over the tasks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<Difference>,
    /// How many tests the verdicts are corrected for.
    pub tests: usize,
}

/// Whether verdicts allow for the number of tests.
#[derive(Clone, Copy)]
pub(crate) enum Correction {
    Bonferroni,
    None,
}

impl Differences {
    pub(crate) fn of(pairs: &[Pair], correction: Correction, tolerance: Option<f64>) -> Self {
        let (mut overall, mut controls) = (Group::default(), Group::default());
        let mut tasks = Group::default();
        let mut per_tool: Vec<Group> = Vec::new();
        let mut places = HashMap::new();
        for pair in pairs {
            if pair.base.case.is_task() {
                tasks.add(pair);
                continue;
            }
            let Some(tool) = pair.tool() else {
                controls.add(pair);
                continue;
            };
            overall.add(pair);
            let place = *places.entry(tool).or_insert_with(|| {
                per_tool.push(Group {
                    tool: Some(tool),
                    ..Group::default()
                });
                per_tool.len() - 1
            });
            per_tool[place].add(pair);
        }
        let groups = per_tool.iter().chain([&overall, &controls, &tasks]);
        let tests = match correction {
            Correction::Bonferroni => groups.filter(|group| !group.rates.is_empty()).count(),
            Correction::None => 1,
        };
        let test = Confidence::ONE_SIDED_95.bonferroni(tests);
        let judge = |group: &Group| Difference::of(group, test, tolerance);
        Self {
            overall: judge(&overall),
            per_tool: per_tool.iter().filter_map(judge).collect(),
            controls: judge(&controls),
            tasks: judge(&tasks),
            tests,
        }
    }

    /// The overall difference, each tool's, the tasks', then the controls'.
    pub fn iter(&self) -> impl Iterator<Item = &Difference> {
        self.overall
            .iter()
            .chain(&self.per_tool)
            .chain(&self.tasks)
            .chain(&self.controls)
    }

    /// The tool whose rate fell most, or rose least.
    pub fn worst_tool(&self) -> Option<&Difference> {
        self.per_tool
            .iter()
            .min_by(|a, b| a.difference.total_cmp(&b.difference))
    }

    /// `REGRESSION` if any test says so, and otherwise the overall verdict, or with only tasks theirs.
    pub(crate) fn verdict(&self, counts_controls: bool) -> Verdict {
        let controls = self.controls.iter().filter(|_| counts_controls);
        let mut tests = self
            .overall
            .iter()
            .chain(&self.per_tool)
            .chain(&self.tasks)
            .chain(controls);

        if tests.any(|test| test.verdict == Verdict::Regression) {
            Verdict::Regression
        } else {
            self.overall
                .as_ref()
                .or(self.tasks.as_ref())
                .map_or(Verdict::Inconclusive, |overall| overall.verdict)
        }
    }
}
