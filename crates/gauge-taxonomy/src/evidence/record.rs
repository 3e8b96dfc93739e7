//! The evidence of one trial.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::evidence::execution::MAX_STORED_BYTES;
use crate::json::is_default;
use crate::page::Manifest;
use crate::run::TrialKey;
use crate::suite::ToolCall;
use crate::trial::{Ending, Execution, Load, Unmeasured, Verdict};

/// Tokens that a judge reported.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    /// Tokens in the request.
    pub input: u64,
    /// Tokens in the reply, reasoning included.
    pub output: u64,
    /// How many of `input` came from the provider's prompt cache, where it says.
    #[serde(skip_serializing_if = "is_default")]
    pub cached: Option<u64>,
    /// How many of `output` were reasoning, where it says.
    #[serde(skip_serializing_if = "is_default")]
    pub reasoning: Option<u64>,
}

impl Usage {
    /// Tokens in and out.
    pub fn new(input: u64, output: u64) -> Self {
        Self {
            input,
            output,
            ..Self::default()
        }
    }

    /// Both together.
    pub fn total(&self) -> u64 {
        self.input.saturating_add(self.output)
    }

    /// Adds another request's tokens.
    pub fn add(&mut self, other: &Self) {
        let sum =
            |one: Option<u64>, other| one.into_iter().chain(other).reduce(u64::saturating_add);
        *self = Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
            cached: sum(self.cached, other.cached),
            reasoning: sum(self.reasoning, other.reasoning),
        };
    }
}

/// The request that a reply answers, by which a later run can take the reply without asking.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Provenance {
    /// A fingerprint of the tools and the conversation.
    pub request: String,
    /// The date that the model was told, as `YYYY-MM-DD`.
    #[serde(skip_serializing_if = "is_default")]
    pub date: Option<String>,
    /// When the model gave the reply, if that was in an earlier run.
    #[serde(skip_serializing_if = "is_default")]
    pub reused_from: Option<String>,
}

/// A judge's complete answer in one turn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Reply {
    /// The calls, under the names that the judge was offered.
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Vec<ToolCall>,
    /// What it said.
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    /// The provider's words, when it reported the model's call as malformed.
    #[serde(skip_serializing_if = "is_default")]
    pub malformed: Option<String>,
    /// The body of the response.
    #[serde(skip_serializing_if = "is_default")]
    pub raw: String,
    /// The model that the provider says answered.
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    /// How long the attempt that succeeded took.
    pub elapsed_ms: f64,
    /// What it answers.
    #[serde(skip_serializing_if = "is_default")]
    pub provenance: Option<Provenance>,
    /// The turn in the provider's own shape, to send back in the next request.
    #[serde(skip)]
    pub replay: Value,
}

impl Reply {
    /// Whether it was taken from an earlier run.
    pub fn is_reused(&self) -> bool {
        let provenance = self.provenance.as_ref();
        provenance.is_some_and(|provenance| provenance.reused_from.is_some())
    }

    /// A reply that makes these calls.
    pub fn calling(calls: Vec<ToolCall>) -> Self {
        Self {
            calls,
            ..Self::default()
        }
    }
}

/// What a call was to the case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// A call that the case expects.
    Expected,
    /// Another, read-only tool.
    LookUp,
    /// Another tool with no such hint, run with its writes held back.
    Detour,
    /// A call in a task, where the model may use any tool.
    Chosen,
}

/// A call that was taken up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CallRecord {
    /// The call.
    pub call: ToolCall,
    /// What it was to the case.
    pub role: Role,
    /// `None` when it was not run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub execution: Option<Execution>,
    /// Whether it gave an error, after which the judge could try again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failed: bool,
}

impl CallRecord {
    /// Keeps an output of over 1 MiB or 64 levels as text, cut short and marked.
    pub fn new(call: ToolCall, role: Role, mut execution: Option<Execution>) -> Self {
        if let Some(execution) = &mut execution {
            execution.cut(MAX_STORED_BYTES);
        }
        Self {
            call,
            role,
            execution,
            failed: false,
        }
    }
}

/// One turn: a reply, and what came of its calls.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Step {
    /// The reply.
    pub reply: Reply,
    /// Those of its calls that were taken up.
    #[serde(skip_serializing_if = "is_default")]
    pub made: Vec<CallRecord>,
}

impl Step {
    /// A turn whose calls are yet to be taken up.
    pub fn new(reply: Reply) -> Self {
        Self {
            reply,
            made: Vec::new(),
        }
    }
}

/// The browser that a trial ran in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct BrowserStamp {
    /// Its product and version.
    pub build: String,
    /// The file name of the program, when it was launched for the run.
    #[serde(skip_serializing_if = "is_default")]
    pub binary: Option<String>,
    /// Whether it had no window.
    pub headless: bool,
    /// Whether it was a process of its own on a cold profile.
    pub isolated: bool,
}

/// One attempt at one trial.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TrialRecord {
    /// Which trial it is.
    #[serde(flatten)]
    pub key: TrialKey,
    /// The tool that the case counts for. `None` for a control and for a task.
    #[serde(default)]
    pub expected_tool: Option<String>,
    /// How it ended.
    #[serde(flatten, with = "ending")]
    pub ending: Ending,
    /// What happened as the page loaded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub load: Load,
    /// Whether the server was reset before it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reset: bool,
    /// What its calls' `$unique` texts were marked with, if any was.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mark: Option<String>,
    /// How its calls failed beside other trials, when this is the record of making them again alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeated_after: Option<String>,
    /// The judge's turns.
    #[serde(default, skip_serializing_if = "is_default")]
    pub steps: Vec<Step>,
    /// The seed call.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: Option<CallRecord>,
    /// The body of a response that could not be used.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failed_reply: Option<String>,
    /// The page after a fault that a check found, as a JPEG in Base64.
    #[serde(default, skip_serializing_if = "is_default")]
    pub picture: Option<String>,
    /// What that response answers, when it was a slip.
    #[serde(default, skip_serializing_if = "is_default")]
    pub slip: Option<Provenance>,
    /// Requests sent to the judge.
    #[serde(default)]
    pub requests: u64,
    /// How many of them were retries.
    #[serde(default)]
    pub retries: u64,
    /// Their tokens, where the judge reported any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub usage: Option<Usage>,
    /// The digest of the page's tools as the trial began.
    #[serde(default, skip_serializing_if = "is_default")]
    pub manifest_digest: Option<String>,
    /// Those tools, in the first record of a journal that saw them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub manifest: Option<Manifest>,
    /// The browser.
    #[serde(default, skip_serializing_if = "is_default")]
    pub browser: Option<BrowserStamp>,
    /// When it began, in RFC 3339.
    #[serde(default)]
    pub started_at: String,
    /// How long it took.
    #[serde(default)]
    pub elapsed_ms: u64,
}

impl TrialRecord {
    /// A record with no evidence yet.
    pub fn new(key: TrialKey, expected_tool: Option<&str>, ending: Ending) -> Self {
        Self {
            key,
            expected_tool: expected_tool.map(str::to_owned),
            ending,
            load: Load::default(),
            reset: false,
            mark: None,
            repeated_after: None,
            steps: Vec::new(),
            seed: None,
            failed_reply: None,
            picture: None,
            slip: None,
            requests: 0,
            retries: 0,
            usage: None,
            manifest_digest: None,
            manifest: None,
            browser: None,
            started_at: String::new(),
            elapsed_ms: 0,
        }
    }

    /// The verdict, if it was measured and this release knows its outcome.
    pub fn verdict(&self) -> Option<&Verdict> {
        self.ending
            .as_ref()
            .ok()
            .filter(|verdict| !matches!(verdict.outcome, crate::trial::Outcome::Unknown(_)))
    }

    /// Whether it was measured and passed.
    pub fn passes(&self) -> bool {
        self.verdict()
            .is_some_and(|verdict| verdict.outcome.passes())
    }

    /// Whether the judge's reply was a slip, which is never asked for again.
    pub fn is_slip(&self) -> bool {
        self.ending
            .as_ref()
            .is_err_and(|failure| failure.kind.is_slip())
    }

    /// Where each of the judge's replies came from, a slip too.
    pub fn provenances(&self) -> impl Iterator<Item = &Provenance> {
        let replies = self
            .steps
            .iter()
            .filter_map(|step| step.reply.provenance.as_ref());
        replies.chain(&self.slip)
    }

    /// Whether a reply in it was taken from an earlier run.
    pub fn reuses_a_reply(&self) -> bool {
        self.provenances().any(|reply| reply.reused_from.is_some())
    }

    /// Whether it passed with no turn of look-ups, no detour, no question and no error on the way.
    pub fn passes_at_first_call(&self) -> bool {
        let only_looks = |step: &Step| {
            !step.made.is_empty() && step.made.iter().all(|made| made.role == Role::LookUp)
        };
        let has_asked =
            self.steps.len() > 1 && self.steps.iter().any(|step| step.reply.calls.is_empty());
        self.passes()
            && !self.steps.first().is_some_and(only_looks)
            && !has_asked
            && !self
                .made()
                .any(|made| made.role == Role::Detour || made.failed)
    }

    /// The calls that were taken up, in order, without the seed call.
    pub fn made(&self) -> impl DoubleEndedIterator<Item = &CallRecord> {
        self.steps.iter().flat_map(|step| &step.made)
    }

    /// Whether one of its calls wrote to the page's server.
    pub fn has_written(&self) -> bool {
        let made = self.made().chain(&self.seed);
        made.filter_map(|made| made.execution.as_ref())
            .any(Execution::has_written)
    }

    /// The request that we held back, if that is why the trial was not measured.
    pub fn held_request(&self) -> Option<&crate::trial::Request> {
        if self.ending.as_ref().err()?.kind != crate::trial::Cause::HeldBack {
            return None;
        }
        self.made().next_back()?.execution.as_ref()?.held_request()
    }

    /// The run of the last expected call.
    pub fn execution(&self) -> Option<&Execution> {
        self.made()
            .rfind(|made| made.role == Role::Expected)?
            .execution
            .as_ref()
    }

    /// Drops raw replies, and cuts texts and outputs to `bytes`.
    pub(crate) fn abridge(&mut self, bytes: usize) {
        let cut = |text: &mut String| *text = crate::text::abbreviate(text, bytes);
        self.failed_reply.iter_mut().for_each(cut);
        if self.passes() {
            self.load
                .activity
                .requests
                .retain(crate::trial::Request::has_failed);
        }
        self.load.activity.requests.shrink_to_fit();
        self.steps.shrink_to_fit();
        for step in &mut self.steps {
            step.reply.raw = String::new();
            step.reply
                .provenance
                .iter_mut()
                .for_each(|reply| reply.request = String::new());
            cut(&mut step.reply.text);
            step.reply.calls.shrink_to_fit();
            step.made.shrink_to_fit();
        }
        let made = self
            .steps
            .iter_mut()
            .flat_map(|step| &mut step.made)
            .chain(&mut self.seed);
        for execution in made.filter_map(|made| made.execution.as_mut()) {
            execution.cut(bytes);
            // Text takes a fraction of the memory of a tree.
            execution.output = execution.output.take().map(|output| {
                if output.is_string() {
                    output
                } else {
                    output.to_string().into()
                }
            });
        }
    }
}

/// A verdict's fields lie in the record itself; a failure to measure lies under `notMeasured`.
mod ending {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Ending, Unmeasured, Verdict};

    #[derive(Serialize, Deserialize)]
    #[serde(
        untagged,
        expecting = "the record has neither an `outcome` nor `notMeasured`"
    )]
    enum Wire<V, U> {
        Unmeasured {
            #[serde(rename = "notMeasured")]
            not_measured: U,
        },
        Measured(V),
    }

    pub(super) fn serialize<S: Serializer>(
        ending: &Ending,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        match ending {
            Ok(verdict) => Wire::Measured(verdict),
            Err(not_measured) => Wire::Unmeasured { not_measured },
        }
        .serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Ending, D::Error> {
        Ok(
            match Wire::<Verdict, Unmeasured>::deserialize(deserializer)? {
                Wire::Measured(verdict) => Ok(verdict),
                Wire::Unmeasured { not_measured } => Err(not_measured),
            },
        )
    }
}
