//! What besides the page could explain a difference between two runs.

use std::collections::{BTreeMap, BTreeSet};

use gauge_stats::between_sessions;
use gauge_taxonomy::trial::TrialRecord;

use crate::compare::Differences;
use crate::results::{ArmResult, Pair};

pub(super) fn all(
    base: &ArmResult,
    head: &ArmResult,
    pairs: &[Pair],
    differences: &Differences,
) -> Vec<String> {
    let (before, after) = (base.run.header(), head.run.header());
    let mut warnings = Vec::new();
    let shared = pairs.iter().filter(|pair| pair.shares_replies()).count();
    let has_fresh = pairs.iter().any(|pair| pair.fresh_rates().is_some());
    if shared > 0 {
        warnings.push(format!(
            "Replies to {shared} of {} utterances were reused. Those trials test the handlers again, and are no new evidence of what the model chooses.",
            pairs.len()
        ));
    }
    if before.judge.model != after.judge.model {
        warnings.push(format!(
            "The judges differ ({} and {}), so a difference may be theirs and not the page's.",
            before.judge.model, after.judge.model
        ));
    } else if !before.judge.is_same(&after.judge) {
        warnings.push(
            "The judge's endpoint, headers, prompt or sampling differs between the runs."
                .to_owned(),
        );
    }
    let browsers = [base, head].map(|arm| {
        listed(arm, |record| Some(&record.browser.as_ref()?.build)).unwrap_or("none".to_owned())
    });
    if browsers[0] != browsers[1] {
        warnings.push(format!(
            "The browsers differ ({} and {}).",
            browsers[0], browsers[1]
        ));
    }
    if let [Some(first), Some(second)] =
        [base, head].map(|arm| listed(arm, |record| record.started_at.get(..10)))
        && first != second
        && has_fresh
    {
        warnings.push(format!(
            "The runs are from different days ({first} and {second}); a hosted model can change overnight."
        ));
    }
    let lopsided = pairs.iter().filter(|pair| pair.is_lopsided()).count();
    if lopsided > 0 {
        warnings.push(format!("Only one run ran the calls of {lopsided} utterances, so those are compared by selection alone. That says nothing of whether the tools work."));
    }
    let spread = [base, head]
        .into_iter()
        .filter_map(session_spread)
        .reduce(f64::max);
    if let Some((spread, overall)) = spread.zip(differences.overall.as_ref())
        && has_fresh
        && spread > 0.0
        && spread >= overall.difference.abs()
    {
        warnings.push(format!(
            "The spread between sessions ({:.1} points) is as large as the difference ({:.1}).",
            spread * 100.0,
            overall.difference.abs() * 100.0
        ));
    }
    warnings
}

fn listed(arm: &ArmResult, value: fn(&TrialRecord) -> Option<&str>) -> Option<String> {
    let values: BTreeSet<_> = arm.records().filter_map(value).collect();
    (!values.is_empty()).then(|| Vec::from_iter(values).join(", "))
}

fn session_spread(arm: &ArmResult) -> Option<f64> {
    let mut sessions: BTreeMap<u32, (f64, f64)> = BTreeMap::new();
    for record in arm
        .records()
        .filter(|record| record.expected_tool.is_some())
    {
        let (ok, trials) = sessions.entry(record.key.session).or_default();
        *ok += f64::from(u8::from(record.passes()));
        *trials += 1.0;
    }
    let rates: Vec<_> = sessions.values().map(|(ok, trials)| ok / trials).collect();
    between_sessions(&rates)?.sigma
}
