//! How a trial ended.

use serde::{Deserialize, Serialize};

use crate::Violation;
use crate::json::is_default;

/// An enum that is stored by name, and keeps a name that a later release added.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(from = "String", into = "String")]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)*
            /// A name that this release does not know.
            Unknown(String),
        }

        impl $type {
            /// Its name in files and output.
            pub fn name(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Unknown(name) => name,
                }
            }
        }

        impl From<String> for $type {
            fn from(name: String) -> Self {
                match name.as_str() {
                    $($name => Self::$variant,)*
                    _ => Self::Unknown(name),
                }
            }
        }

        impl From<$type> for String {
            fn from(value: $type) -> Self {
                value.name().to_owned()
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

named! {
    /// What a measured trial showed.
    Outcome {
        /// The browser has WebMCP, but this page is denied it.
        NotSupported = "not_supported",
        /// Neither the page nor the browser lists the expected tool.
        NotRegistered = "not_registered",
        /// The page lists it and the browser does not.
        NotDiscovered = "not_discovered",
        /// The judge answered in full and called nothing.
        NotSelected = "not_selected",
        /// The judge called another tool, or an invented one.
        WrongTool = "wrong_tool",
        /// The arguments break the schema or miss the case's expectation.
        BadArgs = "bad_args",
        /// The call is right, and was not run.
        Selected = "selected",
        /// The call now waits for the user to submit or confirm.
        AwaitingUser = "awaiting_user",
        /// The call threw, timed out, crashed the page or returned an error.
        ExecError = "exec_error",
        /// The call returned, but what it should bring about did not come.
        SilentFail = "silent_fail",
        /// The call worked.
        Ok = "ok",
        /// The judge called nothing on a control.
        Declined = "declined",
        /// The judge called a tool on a control.
        FalsePositive = "false_positive",
    }
}

impl Outcome {
    /// Whether the trial counts as a success.
    pub fn passes(&self) -> bool {
        matches!(
            self,
            Self::Selected | Self::AwaitingUser | Self::Ok | Self::Declined
        )
    }
}

named! {
    /// Why a trial could not be measured.
    Cause {
        /// The judge could not be reached, failed, or gave no usable reply.
        JudgeUnavailable = "judge_unavailable",
        /// The judge kept answering 429.
        JudgeRateLimited = "judge_rate_limited",
        /// The judge ran into its token limit.
        JudgeTruncated = "judge_truncated",
        /// A content filter stopped the reply.
        JudgeBlocked = "judge_blocked",
        /// The judge wrote its call as text.
        JudgeCallInText = "judge_call_in_text",
        /// The judge's reply had nothing in it, or lacked the call that it announced.
        JudgeEmpty = "judge_empty",
        /// The server cut the prompt to fit its context.
        JudgePromptCut = "judge_prompt_cut",
        /// The model, or its server, does not call tools.
        JudgeCannotCall = "judge_cannot_call",
        /// The endpoint refused the request or the tool definitions.
        JudgeRefused = "judge_refused",
        /// The key is bad, or the account is empty.
        JudgeUnauthorized = "judge_unauthorized",
        /// The run reached `--max-requests` or `--max-tokens-total`.
        CostCeiling = "cost_ceiling",
        /// The page or one of its scripts did not load.
        PageUnavailable = "page_unavailable",
        /// The page or the call met a sign-in.
        SignedOut = "signed_out",
        /// The call fails on what other trials left on the server.
        SharedState = "shared_state",
        /// The run's own load may have made the call fail, and it could not be made again.
        Overloaded = "overloaded",
        /// The server could not be reset.
        ResetFailed = "reset_failed",
        /// The page's tools kept changing, or a write got no answer.
        Unsettled = "unsettled",
        /// The seed call failed.
        SeedFailed = "seed_failed",
        /// The browser died or would not start, or the page's process was killed.
        BrowserLost = "browser_lost",
        /// The browser has no WebMCP.
        NoWebmcp = "no_webmcp",
        /// `--execute` held back a call that the trial needs.
        HeldBack = "held_back",
        /// No arguments could be made that fit the case and the schema.
        NoArguments = "no_arguments",
        /// The case cannot be judged as it is written.
        BadCase = "bad_case",
        /// The agent crashed or timed out before any call.
        AgentFailed = "agent_failed",
    }
}

impl Cause {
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
}

impl Unmeasured {
    /// A failure to measure.
    pub fn new(kind: Cause, cause: impl Into<String>) -> Self {
        Self {
            kind,
            cause: cause.into(),
        }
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
    /// An outcome, and why.
    pub fn new(outcome: Outcome, reason: impl Into<String>) -> Self {
        Self {
            outcome,
            reason: reason.into(),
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
            Outcome::BadArgs | Outcome::ExecError | Outcome::SilentFail
        );
        self.chosen
            .as_deref()
            .filter(|_| is_about_the_call)
            .or(self.step.as_deref())
    }
}

/// A measurement, or the failure to make one.
pub type Ending = Result<Verdict, Unmeasured>;
