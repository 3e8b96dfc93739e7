#![doc = include_str!("../README.md")]

mod capture;
mod error;
mod json;
mod keys;
mod limits;
mod manifest;
mod manifest_file;
mod schema;
mod schema_dialect;
mod text;

pub use capture::{Capture, Rejection, RemovedApiUse, Support};
pub use error::{Error, ErrorKind};
pub use json::parse_foreign_json;
pub use keys::KEY_VARIABLES;
pub use limits::{MAX_FILE_BYTES, MAX_TOOLS};
pub use manifest::{Declaration, Form, Manifest, SchemaWire, Source, Tool};
pub use schema::{Violation, argument_violations, schema_faults};
pub use text::{abbreviate, decode_text};

#[cfg(feature = "runs")]
mod activity;
#[cfg(feature = "runs")]
mod census;
#[cfg(feature = "runs")]
mod classify;
#[cfg(feature = "runs")]
mod digest;
#[cfg(feature = "runs")]
mod edits;
#[cfg(feature = "runs")]
mod example;
#[cfg(feature = "runs")]
mod execution;
#[cfg(feature = "runs")]
mod expect;
#[cfg(feature = "runs")]
mod giveaway;
#[cfg(feature = "runs")]
mod header;
#[cfg(feature = "runs")]
mod journal;
#[cfg(feature = "runs")]
mod matcher;
#[cfg(feature = "runs")]
mod model_name;
#[cfg(feature = "runs")]
mod outcome;
#[cfg(feature = "runs")]
mod output;
#[cfg(feature = "runs")]
mod patch;
#[cfg(feature = "runs")]
mod pattern;
#[cfg(feature = "runs")]
mod plan;
#[cfg(feature = "runs")]
mod record;
#[cfg(feature = "runs")]
mod run;
#[cfg(feature = "runs")]
mod shared_state;
#[cfg(feature = "runs")]
mod starter;
#[cfg(feature = "runs")]
mod suite;

#[cfg(feature = "runs")]
pub use {
    activity::{Activity, Load, PageError, PageErrorKind, Request, RequestKind},
    census::{Site, SiteRecord, Visit},
    classify::{Next, Referee},
    example::Example,
    execution::{Change, Execution, Status, without_result},
    expect::{Check, Effect, Expectation, ExpectedCall},
    header::{Execute, Gates, Header, JudgeKind, JudgeStamp, Settings, Subject},
    journal::{Entry, Lines},
    matcher::value_matches,
    outcome::{Cause, Ending, Outcome, Unmeasured, Verdict},
    patch::{Arm, Patch, Patched},
    plan::{Plan, Selection, Shard, TrialKey},
    record::{BrowserStamp, Made, Reply, Role, Step, TrialRecord, Usage},
    run::{Coverage, Run},
    shared_state::{SharedState, Suspect},
    suite::{Case, Message, Suite, ToolCall, ToolResult},
};

#[cfg(feature = "import")]
mod import;

#[cfg(feature = "import")]
pub use import::{Problem, SuiteFile, suite_schema};
