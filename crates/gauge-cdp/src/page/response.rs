//! Reads the browser's answer to a call.

use std::fs::File;
use std::io::{Seek, Write};
use std::time::Instant;

use gauge_taxonomy::trial::{Change, ChangeKind, Execution, Fate, Status};
use serde_json::Value;

use super::exceptions::Raised;
use super::tab::describe_exception;

#[derive(Debug)]
pub(super) struct Response {
    pub(super) at: Instant,
    pub(super) is_canceled: bool,
    pub(super) execution: Execution,
    /// What the handler threw.
    pub(super) exception: Option<Raised>,
    /// A large output waits here while the page is watched, so that many trials in flight do not each hold one.
    pub(super) large_output: Option<File>,
}

impl Response {
    /// Reads the parameters of `WebMCP.toolResponded`.
    pub(super) fn new(params: &Value) -> Self {
        let (at, mut execution) = (Instant::now(), execution_of(params));
        let large_output = execution.take_large_output().and_then(|text| {
            let stored = tempfile::tempfile().and_then(|mut file| {
                file.write_all(text.as_bytes())?;
                file.rewind().map(|()| file)
            });
            stored
                .inspect_err(|_| execution.output = Some(text.into()))
                .ok()
        });
        Self {
            at,
            is_canceled: params["status"] == "Canceled",
            execution,
            exception: params
                .get("exception")
                .map(|exception| Raised::of(exception, Fate::EndedTheCall)),
            large_output,
        }
    }
}

fn execution_of(response: &Value) -> Execution {
    let said = response["errorText"].as_str().unwrap_or_default();
    if response["status"] == "Completed" || response["status"] == "Success" {
        Execution::returned(response["output"].clone())
    } else if said.contains("cross-origin navigation") {
        let mut execution = Execution::new(Status::Completed);
        execution
            .changes
            .push(Change::new(ChangeKind::Url, "went to another origin"));
        execution.navigated = true;
        execution
    } else if response["exception"].is_object() {
        let reason = format!("it threw {}", describe_exception(&response["exception"]));
        Execution::stopped(Status::Threw, reason)
    } else if said.is_empty() {
        Execution::stopped(
            Status::Threw,
            format!("the browser reports {}", response["status"]),
        )
    } else {
        Execution::stopped(Status::Threw, said)
    }
}
