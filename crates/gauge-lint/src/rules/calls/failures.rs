//! Calls that failed, and what a call that worked did wrong on the way.

use gauge_taxonomy::trial::{Call, ChangeKind, Outcome, Reason, Verdict};
use gauge_taxonomy::words::looks_like_a_query_address;

use crate::check::{CheckedTool, Remark};
use crate::rule::{Check, Example};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[
    &EXEC_ERROR,
    &SILENT_FAIL,
    &SIDE_REQUEST,
    &READ_ONLY_WRITES,
    &SLOW,
];

const SLOW_MS: f64 = 2000.0;

/// The remark on a `call` that has ended with this `verdict`.
pub(super) fn on_failure(checked: &CheckedTool, verdict: &Verdict, call: Option<Call>) -> Remark {
    let advice = verdict.advice(&checked.tool.name);
    let reason = checked.check.reason(verdict);
    let mut remark = Remark::new(format!("{}: {reason}", advice.title)).with_fix(advice.fix);
    let Some(call) = call else { return remark };
    let has_thrown = matches!(
        verdict.rule,
        Some(Reason::EngineError | Reason::CaughtEngineError | Reason::UncaughtError)
    );
    if has_thrown && let Some(thrown) = call.exception() {
        remark.cause = thrown
            .place
            .as_ref()
            .map(|place| format!("{place} {thrown}"));
        remark.source = thrown.place.clone();
        remark.code = thrown.code.clone();
    } else if has_thrown && is_about_a_forms_answer(&reason) {
        remark = remark.with_fix("in the `submit` handler, call `event.respondWith(promise)` before any `await`, and reset the form only after the call has ended");
    } else if let Some(request) = call.decisive_failures().next() {
        remark.cause = Some(format!("{request} {:?}", request.received));
    }
    remark
}

/// True if the browser has ended the call, as its form gave no answer or was reset first.
fn is_about_a_forms_answer(error: &str) -> bool {
    error.contains("respondWith()") || error.contains("form reset")
}

fn ended_as(checked: &CheckedTool, is_it: impl Fn(&Outcome) -> bool) -> Vec<Remark> {
    let verdict = checked
        .record
        .verdict()
        .filter(|verdict| is_it(&verdict.outcome));
    let mut remarks =
        Vec::from_iter(verdict.map(|verdict| on_failure(checked, verdict, checked.call())));
    for remark in &mut remarks {
        remark.page = checked.page_of_call();
    }
    remarks
}

static EXEC_ERROR: RuleInfo = RuleInfo {
    id: "call/exec-error",
    severity: Severity::Error,
    summary: "A call crashes or hangs, a request that it depends on fails, or its result is `[object Object]`, an error page or a breach of its `outputSchema`. An engine error counts even where the handler catches it.",
    evidence: "An agent that makes this call cannot finish its task.",
    fix: "correct the code at the place that the finding names",
    check: Check::Call(
        |checked| {
            ended_as(checked, |outcome| {
                !outcome.passes() && *outcome != Outcome::SilentFail
            })
        },
        Some(Example {
            bad: r#"
const cart = { lines: [] };
reader("count_items", {}, () => {
  try { return cart.items.length } catch (error) { return `Hoppla: ${error.message}` }
});"#,
            good: r#"
const cart = { lines: [] };
reader("count_items", {}, () => cart.lines.length);"#,
        }),
    ),
};

static SILENT_FAIL: RuleInfo = RuleInfo {
    id: "call/silent-fail",
    severity: Severity::Error,
    summary: "A call answers as on success although its request failed, or it returns nothing and changes nothing.",
    evidence: "The agent tells its user that the work is done.",
    fix: "await the work, check that it succeeded, and throw when it did not",
    check: Check::Call(
        |checked| ended_as(checked, |outcome| *outcome == Outcome::SilentFail),
        Some(Example {
            bad: r#"
tool("save_draft", {}, async () => {
  await post("/refuses");
  return "Saved";
});"#,
            good: r#"
tool("save_draft", {}, async () => {
  const response = await post("/works");
  if (!response.ok) throw new Error(await response.text());
  return show("Saved");
});"#,
        }),
    ),
};

static SIDE_REQUEST: RuleInfo = RuleInfo {
    id: "call/side-request-failed",
    severity: Severity::Warning,
    summary: "A request that the call did not wait for failed, while the call did its work.",
    evidence: "It is most often analytics or a refresh. It is no fault of the tool.",
    fix: "look that request up in the server's log",
    check: Check::Call(
        |checked| {
            let Some(call) = checked.call() else {
                return Vec::new();
            };
            let remarks = call.side_failures().map(|request| {
                let request = checked.check.address(&request.to_string());
                let remark = Remark::new(format!(
                    "{request} beside a call of `{}`, which does not wait for it",
                    checked.tool.name
                ));
                Remark {
                    cause: Some(request),
                    ..remark
                }
            });
            remarks.collect()
        },
        Some(Example {
            bad: r#"
reader("list_teas", {}, async () => {
  post("/fails");
  return (await fetch("/works")).json();
});"#,
            good: r#"
reader("list_teas", {}, async () => (await fetch("/works")).json());"#,
        }),
    ),
};

static READ_ONLY_WRITES: RuleInfo = RuleInfo {
    id: "call/read-only-writes",
    severity: Severity::Warning,
    summary: "A tool with `readOnlyHint` wrote to its server. A POST to a search or GraphQL address does not count. A write to the browser's storage may be a cache, and is a note.",
    evidence: "Agents call such a tool without asking the user.",
    fix: "drop `readOnlyHint`, or the write",
    check: Check::Call(
        |checked| {
            let Some(execution) = checked.working_call() else {
                return Vec::new();
            };
            if !checked.tool.is_read_only() {
                return Vec::new();
            }
            let remark = |what: &str| {
                Remark::new(format!(
                    "`{}` is marked read-only, and writes: {}",
                    checked.tool.name,
                    checked.check.address(what)
                ))
            };
            let write = execution.activity.requests.iter().find(|request| {
                let only_asks =
                    request.method == "POST" && looks_like_a_query_address(&request.url);
                request.is_write()
                    && request.is_to_own_server()
                    && !request.has_failed()
                    && !request.idle
                    && !only_asks
            });
            if let Some(write) = write {
                return vec![remark(&write.to_string())];
            }
            let stored = execution
                .changes
                .iter()
                .find(|change| matches!(change.kind, ChangeKind::Storage | ChangeKind::Cookies));
            Vec::from_iter(stored.map(|change| remark(&change.detail).at_level(Severity::Note)))
        },
        Some(Example {
            bad: r#"
reader("get_offer", {}, async () => (await fetch("/works", { method: "PUT" })).json());"#,
            good: r#"
reader("get_offer", {}, async () => (await fetch("/works")).json());"#,
        }),
    ),
};

static SLOW: RuleInfo = RuleInfo {
    id: "call/slow",
    severity: Severity::Note,
    summary: "A call takes over 2 s to answer. Over 4 s it is a warning.",
    evidence: "The user waits for each call of a task in turn.",
    fix: "answer as soon as the work is done or safely begun, and offer another tool to read its progress",
    check: Check::Call(
        |checked| {
            let Some(execution) = checked
                .working_call()
                .filter(|execution| execution.elapsed_ms > SLOW_MS)
            else {
                return Vec::new();
            };
            let level = if execution.elapsed_ms > 2.0 * SLOW_MS {
                Severity::Warning
            } else {
                Severity::Note
            };
            let seconds = execution.elapsed_ms / 1000.0;
            vec![
                Remark::new(format!(
                    "`{}` is slow: it took {seconds:.1} s to answer",
                    checked.tool.name
                ))
                .at_level(level),
            ]
        },
        Some(Example {
            bad: r#"
reader("get_report", {}, async () => (await sleep(2100), "All is well"));"#,
            good: r#"
reader("get_report", {}, () => "All is well");"#,
        }),
    ),
};
