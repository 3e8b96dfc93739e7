//! The replies of an earlier run, for a run that would send the same requests.

use std::collections::{HashMap, HashSet};
use std::io::BufRead;

use serde::{Deserialize, Serialize};

use super::dates::may_depend_on_the_date;
use super::{Entry, Header, JudgeKind, JudgeProof, Lines, TrialKey};
use crate::page::Manifest;
use crate::secrets::MASK;
use crate::suite::{Case, Message};
use crate::trial::{Provenance, Reply, TrialRecord, Unmeasured};
use crate::{Error, ErrorKind, digest};

/// The same for two requests that show a model the same. `tools` is [`Manifest::digest_in_order`], and `turns` all that has
/// been said and returned since `messages`. The `date` stands apart, as few replies depend on it.
pub fn fingerprint(
    tools: &str,
    messages: &[Message],
    turns: &impl Serialize,
    date: Option<&str>,
) -> Provenance {
    Provenance {
        request: digest::in_order(&(tools, messages, turns)),
        date: date.map(str::to_owned),
        reused_from: None,
    }
}

/// An answer from an earlier run.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reused {
    /// The reply, with tools under their names on the page; or the slip, which asking again must not undo.
    pub reply: Result<Reply, Unmeasured>,
    /// The body of a slip.
    pub failed_reply: Option<String>,
    /// When the model gave it.
    pub given_at: String,
    /// The date that the model was told, which a run keeps past midnight.
    date: Option<String>,
}

/// The replies of an earlier run, by the trial of the later run and the request that each answers.
#[derive(Debug, Default)]
pub struct Replies {
    /// As JSON text, which takes a fraction of the memory of a tree.
    answers: HashMap<(TrialKey, String), Box<str>>,
    /// For each case that failed, in how many trials.
    failures: HashMap<String, u32>,
    manifests: Vec<Manifest>,
    /// The server that gave them, if that is another one on this machine.
    other_server: Option<String>,
}

impl Replies {
    /// Reads a journal for the run that `later` heads.
    ///
    /// # Errors
    /// When it is damaged, or none of its replies could serve that run.
    pub fn read(journal: impl BufRead, later: &Header) -> Result<Self, Error> {
        let mut lines = Lines::new(journal);
        let Some(Entry::Header(header)) = lines.next_entry()? else {
            return Err(Error::invalid(
                "the journal has no header, so that run never began",
            ));
        };
        let later_ids = pair_cases(&header.suite.cases, &later.suite.cases);
        let mut replies = Self::default();
        let (mut measured, mut proof) = (HashSet::new(), JudgeProof::default());
        let mut could_not_call = false;
        while let Some(entry) = lines.next_entry()? {
            let Entry::Record(mut record) = entry else {
                continue;
            };
            super::upgrade::record(&header, &mut record);
            replies.manifests.extend(record.manifest.take());
            // A record with no counterpart still says whether the judge could call.
            record.key.case = later_ids.get(&record.key.case).cloned().unwrap_or_default();
            for voided in proof.note(&record) {
                could_not_call = true;
                replies.answers.retain(|(key, _), _| *key != voided);
                replies.failures.remove(&voided.case);
                measured.remove(&voided);
            }
            if !record.key.case.is_empty() && !measured.contains(&record.key) {
                measured.extend(record.verdict().map(|_| record.key.clone()));
                replies.take_in(*record);
            }
        }
        let planned = HashSet::<_>::from_iter(later.plan.keys());
        let (then, now) = (&header.judge, &later.judge);
        let why = if !matches!(then.kind, JudgeKind::Model | JudgeKind::Embedded) {
            "it asked no model".to_owned()
        } else if (then.kind, &then.model) != (now.kind, &now.model) {
            format!("it was made with another judge ({})", then.model)
        } else if then.route != now.route {
            "its requests had another query, other headers or other extra fields".to_owned()
        } else if !then.is_same(now) {
            "it was made with another endpoint, prompt, mode or sampling of the judge".to_owned()
        } else if later_ids.is_empty() {
            "it has no utterance in common with this suite".to_owned()
        } else if replies.answers.is_empty() && could_not_call {
            "its judge could not call tools".to_owned()
        } else if replies.answers.is_empty() {
            "it holds no reply with a note of its request, as a run by release 1.0.0 does not"
                .to_owned()
        } else if !replies.trials().any(|key| planned.contains(key)) {
            "it made none of this run's trials, as with another shard or other tools".to_owned()
        } else {
            if then.base_url != now.base_url {
                replies.other_server = then.base_url.clone();
            }
            return Ok(replies);
        };
        Err(Error::new(
            ErrorKind::Mismatch,
            format!("none of its replies can be reused: {why}"),
        )
        .with_hint(crate::Hint::ReuseAnother))
    }

    /// Adds those of a yet earlier run, where these have none.
    #[must_use]
    pub fn or(self, mut earlier: Self) -> Self {
        earlier.answers.extend(self.answers);
        earlier.failures.extend(self.failures);
        Self {
            manifests: self.manifests,
            other_server: self.other_server.or(earlier.other_server),
            ..earlier
        }
    }

    fn take_in(&mut self, record: TrialRecord) {
        if record.verdict().is_some() && !record.passes() {
            *self.failures.entry(record.key.case.clone()).or_default() += 1;
        }
        let replies = record
            .steps
            .into_iter()
            .map(|step| (step.reply.provenance.clone(), Ok(step.reply)));
        let slip = record.ending.err().map(|slip| {
            (
                record.slip,
                Err(Unmeasured {
                    earlier_error: None,
                    ..slip
                }),
            )
        });
        for (provenance, reply) in replies.chain(slip) {
            let Some(Provenance {
                request,
                date,
                reused_from,
            }) = provenance
            else {
                continue;
            };
            // What was masked is no longer what the model said.
            if reply.as_ref().is_ok_and(|reply| {
                serde_json::json!([reply.calls, reply.text])
                    .to_string()
                    .contains(MASK)
            }) {
                continue;
            }
            let failed_reply = record.failed_reply.clone().filter(|_| reply.is_err());
            let answer = Reused {
                reply,
                failed_reply,
                date,
                given_at: reused_from.unwrap_or(record.started_at.clone()),
            };
            let text = serde_json::to_string(&answer).unwrap_or_default();
            self.answers
                .insert((record.key.clone(), request), text.into());
        }
    }

    /// The address of the server that gave them, if it is on another port than the one that would be asked now.
    pub fn other_server(&self) -> Option<&str> {
        self.other_server.as_deref()
    }

    /// The trial of each reply.
    pub fn trials(&self) -> impl Iterator<Item = &TrialKey> {
        self.answers.keys().map(|(key, _)| key)
    }

    /// The answer to this request in this very session and repeat, unless the date has moved on under it. `today` is `YYYY-MM-DD`.
    pub fn get(
        &self,
        key: &TrialKey,
        case: &Case,
        request: &Provenance,
        today: &str,
    ) -> Option<Reused> {
        let answer = (key.clone(), request.request.clone());
        let answer: Reused = serde_json::from_str(self.answers.get(&answer)?).ok()?;
        let is_of_today = answer.given_at.starts_with(today) && answer.date == request.date;
        let is_stale = !is_of_today && may_depend_on_the_date(case, answer.reply.as_ref().ok());
        (!is_stale).then_some(answer)
    }

    /// The greater, the likelier that the case fails on a page with these tools: it failed before, or its tool has changed.
    pub fn risk_of(&self, case: &Case, tools: &Manifest) -> (u32, bool) {
        let failures = self.failures.get(&case.id);
        let now = case.tool().and_then(|name| tools.tool(name));
        let mut then = self
            .manifests
            .iter()
            .filter_map(|manifest| manifest.tool(case.tool()?))
            .peekable();
        let has_changed = case.tool().is_some()
            && (then.peek().is_none()
                || !then.any(|then| now.is_some_and(|now| now.is_alike(then))));
        (failures.copied().unwrap_or(0), has_changed)
    }
}

/// From an earlier case's id to that of the later case that says the same.
/// One to one, so that no two trials share a reply. Ids may shift when a suite is edited.
fn pair_cases(earlier: &[Case], later: &[Case]) -> HashMap<String, String> {
    let mut unpaired: HashMap<String, Vec<&String>> = HashMap::new();
    for case in earlier.iter().rev() {
        unpaired
            .entry(digest::of(&case.messages))
            .or_default()
            .push(&case.id);
    }
    let pair = |case: &Case| {
        let alike = unpaired.get_mut(&digest::of(&case.messages))?;
        let index = alike
            .iter()
            .rposition(|id| **id == case.id)
            .or(alike.len().checked_sub(1))?;
        Some((alike.remove(index).clone(), case.id.clone()))
    };
    later.iter().filter_map(pair).collect()
}
