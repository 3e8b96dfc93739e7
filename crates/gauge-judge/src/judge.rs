//! The seam between a sweep and whatever chooses the calls.

use std::pin::Pin;

use gauge_taxonomy::{JudgeStamp, Manifest, Message, Reply, Unmeasured, Usage};
use serde_json::Value;

/// Chooses calls, given a conversation and tools.
pub trait Judge: Send + Sync {
    /// Everything about it that can move a rate.
    fn stamp(&self) -> JudgeStamp;

    /// One turn, with any retries.
    fn ask<'a>(&'a self, request: Request<'a>)
    -> Pin<Box<dyn Future<Output = Answer> + Send + 'a>>;

    /// Called before each session, which is to have connections of its own.
    fn begin_session(&self) {}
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

/// An earlier reply, and what its calls gave.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Turn {
    /// The reply.
    pub reply: Reply,
    /// One for each of its calls.
    pub outputs: Vec<Value>,
}

impl Turn {
    /// A reply, and one output for each of its calls.
    pub fn new(reply: Reply, outputs: Vec<Value>) -> Self {
        Self { reply, outputs }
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
