//! How a trial ended.

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, Display, EnumString};

use crate::json::is_default;
use crate::page::Violation;
use crate::trial::Reason;
use crate::verdict::message::Message;
use crate::{Hint, Wording};

/// What a measured trial showed.
#[derive(
    Debug,
    Clone,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    AsRefStr,
    Display,
    EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// The browser has WebMCP, but this page is denied it.
    NotSupported,
    /// Neither the page nor the browser lists the expected tool.
    NotRegistered,
    /// The page lists it and the browser does not.
    NotDiscovered,
    /// The judge answered in full and called nothing.
    NotSelected,
    /// The judge called another tool, or an invented one.
    WrongTool,
    /// The arguments break the schema or miss the case's expectation.
    BadArgs,
    /// The call is right, and was not run.
    Selected,
    /// The call now waits for the user to submit or confirm.
    AwaitingUser,
    /// The call threw, timed out, crashed the page or returned an error.
    ExecError,
    /// The call returned, but what it should bring about did not come.
    SilentFail,
    /// A task's goal does not hold in the end, and no tool was at fault.
    GoalMissed,
    /// The call worked.
    Ok,
    /// The judge called nothing on a control.
    Declined,
    /// The judge called a tool on a control.
    FalsePositive,
    /// A name that this release does not know.
    #[serde(untagged)]
    #[strum(default, transparent)]
    Unknown(String),
}

impl Outcome {
    /// Its name in files and output.
    pub fn name(&self) -> &str {
        self.as_ref()
    }

    /// Whether the trial counts as a success.
    pub fn passes(&self) -> bool {
        matches!(
            self,
            Self::Selected | Self::AwaitingUser | Self::Ok | Self::Declined
        )
    }
}

/// Why a trial could not be measured.
#[derive(
    Debug,
    Clone,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    AsRefStr,
    Display,
    EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// The judge could not be reached, failed, or gave no usable reply.
    JudgeUnavailable,
    /// The judge kept answering 429.
    JudgeRateLimited,
    /// The judge ran into its token limit.
    JudgeTruncated,
    /// A content filter stopped the reply.
    JudgeBlocked,
    /// The judge wrote its call as text.
    JudgeCallInText,
    /// The judge's reply had nothing in it, or lacked the call that it announced.
    JudgeEmpty,
    /// The server cut the prompt to fit its context.
    JudgePromptCut,
    /// The model, or its server, does not call tools.
    JudgeCannotCall,
    /// The endpoint refused the request or the tool definitions.
    JudgeRefused,
    /// The key is bad, or the account is empty.
    JudgeUnauthorized,
    /// The run reached its limit on requests or tokens.
    CostCeiling,
    /// The page or one of its scripts did not load.
    PageUnavailable,
    /// The page or the call met a sign-in.
    SignedOut,
    /// The call fails on what other trials left on the server.
    SharedState,
    /// The run's own load may have made the call fail, and it could not be made again.
    Overloaded,
    /// The server could not be reset.
    ResetFailed,
    /// The page's tools kept changing, or a write got no answer.
    Unsettled,
    /// The seed call failed.
    SeedFailed,
    /// The browser died or would not start, or the page's process was killed.
    BrowserLost,
    /// The browser has no WebMCP.
    NoWebmcp,
    /// The choice of which tools execute held back a call that the trial needs.
    HeldBack,
    /// No arguments could be made that fit the case and the schema.
    NoArguments,
    /// The result may be a refusal or a success, and nothing else shows which.
    UnclearResult,
    /// The case cannot be judged as it is written.
    BadCase,
    /// The agent crashed or timed out before any call.
    AgentFailed,
    /// A name that this release does not know.
    #[serde(untagged)]
    #[strum(default, transparent)]
    Unknown(String),
}

impl Cause {
    /// Its name in files and output.
    pub fn name(&self) -> &str {
        self.as_ref()
    }

    /// Whether the judge replied, but with nothing that can be scored. Such a trial is never asked
    /// again, since asking until a reply comes out well would raise the rate.
    pub fn is_slip(&self) -> bool {
        matches!(
            self,
            Self::JudgeEmpty | Self::JudgeCallInText | Self::JudgeTruncated | Self::JudgeBlocked
        )
    }
}

/// A trial that gave no answer. It is outside every rate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unmeasured {
    /// The sort of failure.
    pub kind: Cause,
    /// What happened, for people.
    pub cause: String,
    /// The change of a setting that would help.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hint: Option<Hint>,
    /// The cause without what it quotes of a result.
    #[serde(default, skip_serializing_if = "is_default", rename = "withoutResult")]
    pub(crate) without_result: Option<String>,
    /// The error that the judge was being shown when it failed.
    #[serde(default, skip_serializing_if = "is_default", rename = "earlierError")]
    pub(crate) earlier_error: Option<Box<Message>>,
}

impl Unmeasured {
    /// A failure to measure.
    pub fn new(kind: Cause, cause: impl Into<String>) -> Self {
        Self::because(kind, cause.into())
    }

    pub(crate) fn because(kind: Cause, message: impl Into<Message>) -> Self {
        let Message {
            full,
            without_result,
        } = message.into();
        Self {
            kind,
            cause: full,
            hint: None,
            without_result,
            earlier_error: None,
        }
    }

    pub(crate) fn message(&self) -> Message {
        let cause = Message {
            full: self.cause.clone(),
            without_result: self.without_result.clone(),
        };
        match self.earlier_error.as_deref() {
            Some(error) => cause
                .then(". Before that, a call had failed: ")
                .then(error.clone()),
            None => cause,
        }
    }

    /// Adds what would help.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<Option<Hint>>) -> Self {
        self.hint = hint.into();
        self
    }

    /// What happened, and what would help.
    pub fn explain(&self, wording: Wording) -> String {
        self.explain_within(usize::MAX, wording)
    }

    /// As [`Unmeasured::explain`], with what happened cut to `limit` characters.
    pub fn explain_within(&self, limit: usize, wording: Wording) -> String {
        let cause = crate::text::abbreviate(&self.message().full, limit);
        match self.hint {
            Some(hint) => format!("{cause}; {}", wording(hint)),
            None => cause,
        }
    }

    /// The same, without any result of a tool that it quotes.
    #[must_use]
    pub fn without_result(&self) -> Self {
        Self::new(self.kind.clone(), self.message().private()).with_hint(self.hint)
    }
}

/// A measured trial's outcome, with its reason.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// What the trial showed.
    pub outcome: Outcome,
    /// Why, for people.
    pub reason: String,
    /// The rule that decided it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rule: Option<Reason>,
    /// The reason without what it quotes of a result.
    #[serde(default, skip_serializing_if = "is_default", rename = "withoutResult")]
    pub(crate) without_result: Option<String>,
    /// The tool whose call decided it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chosen: Option<String>,
    /// The expected tool that was missing, or was not called.
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: Option<String>,
    /// The host that the call's write was kept from.
    #[serde(default, skip_serializing_if = "is_default", rename = "heldBackFrom")]
    pub held_back_from: Option<String>,
    /// The part of the tool's schema that the arguments could not be checked against.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unchecked: Option<String>,
    /// What is wrong with the arguments.
    #[serde(default, skip_serializing_if = "is_default")]
    pub violations: Vec<Violation>,
    /// Whether a tool that is not read-only passed without changing anything.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unchanged: bool,
    /// Whether it passed on a later call, after an error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recovered: bool,
    /// Whether it passed by one of the case's `acceptableTools`.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        rename = "byAcceptableTool"
    )]
    pub by_acceptable_tool: bool,
    /// Whether the other tool that was called could not be run, to see if it only looks things up.
    #[serde(default, skip_serializing_if = "is_default", rename = "mayBeALookUp")]
    pub may_be_a_look_up: bool,
    /// Whether an agent changed the page without calling a tool.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bypassed: bool,
}

impl Verdict {
    /// A verdict that the classifier did not make, for a record that is put together by hand.
    pub fn new(outcome: Outcome, reason: impl Into<String>) -> Self {
        let verdict = Self::because(outcome.usual_reason(), reason.into());
        Self { outcome, ..verdict }
    }

    pub(super) fn because(rule: Reason, message: impl Into<Message>) -> Self {
        let Message {
            full,
            without_result,
        } = message.into();
        Self {
            outcome: rule.outcome(),
            reason: full,
            rule: Some(rule),
            without_result,
            chosen: None,
            step: None,
            held_back_from: None,
            unchecked: None,
            violations: Vec::new(),
            unchanged: false,
            recovered: false,
            by_acceptable_tool: false,
            may_be_a_look_up: false,
            bypassed: false,
        }
    }

    pub(crate) fn message(&self) -> Message {
        Message {
            full: self.reason.clone(),
            without_result: self.without_result.clone(),
        }
    }

    pub(super) fn followed_by(self, more: impl Into<Message>) -> Self {
        let Message {
            full,
            without_result,
        } = self.message().then(more);
        Self {
            reason: full,
            without_result,
            ..self
        }
    }

    /// The reason, without any result that it quotes and without the ids in its addresses.
    pub fn reason_without_result(&self) -> String {
        self.message().private()
    }

    /// True if a call ran, and did not work.
    pub fn is_failed_call(&self) -> bool {
        matches!(self.outcome, Outcome::ExecError | Outcome::SilentFail)
    }

    /// Names the tool whose call decided it.
    #[must_use]
    pub fn by(mut self, tool: &str) -> Self {
        self.chosen = Some(tool.to_owned());
        self
    }

    pub(crate) fn at_step(mut self, tool: &str) -> Self {
        self.step = Some(tool.to_owned());
        self
    }

    /// The tool of the step at which the trial failed, where the verdict names one.
    pub fn failed_step(&self) -> Option<&str> {
        let is_about_the_call = matches!(
            self.outcome,
            Outcome::BadArgs | Outcome::ExecError | Outcome::SilentFail | Outcome::GoalMissed
        );
        self.chosen
            .as_deref()
            .filter(|_| is_about_the_call)
            .or(self.step.as_deref())
    }
}

/// A measurement, or the failure to make one.
pub type Ending = Result<Verdict, Unmeasured>;
