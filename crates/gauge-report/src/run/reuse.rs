//! How much of a run was taken from an earlier one.

use std::collections::BTreeSet;

use gauge_taxonomy::run::Run;
use gauge_taxonomy::trial::TrialRecord;
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Reuse<'a> {
    replies: usize,
    reused: usize,
    /// The days on which the model gave those.
    from: BTreeSet<&'a str>,
}

impl<'a> Reuse<'a> {
    /// `None` for a run that was not asked to reuse any.
    pub(super) fn of(run: &'a Run) -> Option<Self> {
        let all = || run.records().flat_map(TrialRecord::provenances);
        let times = || all().filter_map(|reply| reply.reused_from.as_deref());
        (run.header().settings.reuses.is_some() || times().next().is_some()).then(|| Self {
            replies: all().count(),
            reused: times().count(),
            from: times().map(|time| time.get(..10).unwrap_or(time)).collect(),
        })
    }

    pub(super) fn sentence(&self) -> String {
        let Self {
            replies,
            reused,
            from,
        } = self;
        let days = Vec::from_iter(from.iter().copied()).join(", ");
        match reused {
            0 => format!(
                "None of the {replies} replies could be reused, so the model was asked for all: the tools, the utterances or the date have changed."
            ),
            _ => format!(
                "{reused} of {replies} replies were reused, from {days}. Their calls were made anew."
            ),
        }
    }
}
