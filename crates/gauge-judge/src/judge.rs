//! The seam between a sweep and whatever chooses the calls.

use std::pin::Pin;

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::JudgeStamp;
use gauge_taxonomy::suite::Message;
use gauge_taxonomy::trial::{Reply, Unmeasured, Usage};
use serde_json::Value;

/// Chooses calls, given a conversation and tools.
pub trait Judge: Send + Sync {
    /// Everything about it that can move a rate.
    fn stamp(&self) -> JudgeStamp;

    /// One turn, with any retries.
    fn ask<'a>(&'a self, request: Request<'a>)
    -> Pin<Box<dyn Future<Output = Answer> + Send + 'a>>;

    /// Asks for the weather, with one tool for it. The reply has a call, or else is
    /// [`Cause::JudgeCannotCall`](gauge_taxonomy::trial::Cause::JudgeCannotCall), which is fatal. Any other
    /// cause means that the judge did not answer.
    fn can_call_tools(&self) -> Pin<Box<dyn Future<Output = Answer> + Send + '_>> {
        Box::pin(crate::tool_check::ask(self))
    }

    /// Makes a reply that a journal has stored fit to be one of the turns of a later request.
    fn restore(&self, _reply: &mut Reply, _request: Request<'_>) {}

    /// The date that it tells its model, as `YYYY-MM-DD`.
    fn date(&self) -> Option<&str> {
        None
    }

    /// Called before each session, which is to have connections of its own.
    fn begin_session(&self) {}

    /// About how many tokens a request would cost.
    fn estimate_tokens(&self, _request: Request<'_>) -> u64 {
        0
    }

    /// Its key and the like, which no output may show.
    fn secrets(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A conversation, and the tools on offer.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The tools.
    pub tools: &'a Manifest,
    /// The case's messages.
    pub messages: &'a [Message],
    /// The judge's turns so far in this trial.
    pub turns: &'a [Turn],
}

impl<'a> Request<'a> {
    /// A request with these earlier turns.
    pub fn new(tools: &'a Manifest, messages: &'a [Message], turns: &'a [Turn]) -> Self {
        Self {
            tools,
            messages,
            turns,
        }
    }
}

/// An earlier reply, and what came of it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Turn {
    /// The reply.
    pub reply: Reply,
    /// One for each of its calls.
    pub outputs: Vec<Value>,
    /// What the user said next.
    pub follow_up: Option<String>,
}

impl Turn {
    /// A reply, and one output for each of its calls.
    pub fn new(reply: Reply, outputs: Vec<Value>) -> Self {
        Self {
            reply,
            outputs,
            follow_up: None,
        }
    }

    /// A reply in words, and the user's answer to it.
    pub fn answered(reply: Reply, user_text: impl Into<String>) -> Self {
        Self {
            follow_up: Some(user_text.into()),
            ..Self::new(reply, Vec::new())
        }
    }
}

/// A reply or the reason for none, and what it cost.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Answer {
    /// The reply.
    pub reply: Result<Reply, Unmeasured>,
    /// Whether every other request would fail too.
    pub is_fatal: bool,
    /// The body of the last response, when it could not be used.
    pub failed_reply: Option<String>,
    /// Requests sent.
    pub requests: u64,
    /// Their tokens, where the endpoint reported any.
    pub usage: Option<Usage>,
}

impl Answer {
    /// The answer to one request.
    pub fn new(reply: Result<Reply, Unmeasured>) -> Self {
        Self {
            reply,
            is_fatal: false,
            failed_reply: None,
            requests: 1,
            usage: None,
        }
    }
}
