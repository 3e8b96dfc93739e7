//! What the call of one tool has shown.

use gauge_taxonomy::Hint;
use gauge_taxonomy::page::Tool;
use gauge_taxonomy::text::words;
use gauge_taxonomy::trial::{Cause, Execution, Request, Status, TrialRecord};

use super::findings::{Level, Remark};
use crate::run::{Report, fixes, quotable};

/// Chrome's guidance for the output of one tool.
const ADVISED_CHARACTERS: usize = 1500;
const SLOW_MS: f64 = 2000.0;
/// A POST to an address with one of these words is a way to ask, or to count visits.
const READING_POSTS: &str = "graphql gql search query queries find lookup list get rpc trpc analytics track collect event events log metrics";

impl Report<'_> {
    pub(super) fn remarks_on(&self, tool: &Tool, record: &TrialRecord) -> Vec<Remark> {
        let name = &tool.name;
        let verdict = match &record.ending {
            Ok(verdict) => verdict,
            Err(failure) => {
                let takes_values = tool
                    .input_schema
                    .as_ref()
                    .is_some_and(|schema| schema["required"].get(0).is_some());
                let fix = match failure.kind {
                    Cause::NoArguments if !takes_values => format!(
                        "name the tool to call first in the description, or offer this one only when it can work; or {}",
                        (self.wording)(Hint::SkipTool)
                    ),
                    Cause::NoArguments => format!(
                        "give each parameter `examples` that work, or name the tool to call first in the description; or {}",
                        (self.wording)(Hint::SkipTool)
                    ),
                    Cause::HeldBack if failure.hint == Some(Hint::AllowWrites) => format!(
                        "where the server's data may change, {}; or {}",
                        (self.wording)(Hint::AllowWrites),
                        (self.wording)(Hint::SkipTool)
                    ),
                    _ => format!("remove the cause, or {}", (self.wording)(Hint::SkipTool)),
                };
                let message = format!("`{name}` is not measured: {}", self.explained(failure, 500));
                return vec![Remark::new(
                    format!("call/{}", failure.kind).replace('_', "-"),
                    Level::NotMeasured,
                    message,
                    fix,
                )];
            }
        };
        if !verdict.outcome.passes() {
            let reason = quotable(self.run, &verdict.reason);
            let [title, hint, _] = fixes::explain(name, record, verdict, &reason, None);
            let omits_some = record.made().next_back().is_some_and(|made| {
                let mut declared = tool
                    .input_schema
                    .iter()
                    .filter_map(|schema| schema["properties"].as_object())
                    .flatten();
                declared.any(|(key, _)| made.call.arguments.get(key).is_none())
            });
            let hint = match omits_some && reason.contains("undefined") {
                true => format!("{hint}, or have the schema require what it needs"),
                false => hint,
            };
            let rule = format!("call/{}", verdict.outcome).replace('_', "-");
            return vec![Remark::new(
                rule,
                Level::Error,
                format!("{title}: {reason}"),
                hint,
            )];
        }
        let Some(execution) = record
            .execution()
            .filter(|execution| execution.status == Status::Completed)
        else {
            return Vec::new();
        };
        let text = match execution.normalised() {
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        };
        let whole = execution
            .output
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default();
        let instruction = gauge_lint::instruction_in(&text).or_else(|| gauge_lint::instruction_in(&whole)).map(|phrase| {
            let quote = match self.run.header().settings.hides_results() {
                true => String::new(),
                false => format!(": “{phrase}”"),
            };
            let is_marked = tool.hints().contains(&"untrustedContentHint");
            Remark::new(
                "result/instructions",
                if is_marked { Level::Note } else { Level::Warning },
                format!("The result of `{name}` holds an instruction to the model{quote}"),
                "return data, not commands; where the text is a user's, set `untrustedContentHint`",
            )
        });
        let (size, seconds) = (text.chars().count(), execution.elapsed_ms / 1000.0);
        let level = |is_twice_over| {
            if is_twice_over {
                Level::Warning
            } else {
                Level::Note
            }
        };
        let large = (size > ADVISED_CHARACTERS).then(|| {
            let over = if execution.output_cut { "over " } else { "" };
            Remark::new(
                "result/too-large",
                level(size > 2 * ADVISED_CHARACTERS),
                format!("The result of `{name}` is large: {over}{size} characters, where Chrome advises at most 1,500"),
                "return fewer fields or items, and offer a filter or pages for the rest",
            )
        });
        let slow = (execution.elapsed_ms > SLOW_MS).then(|| {
            Remark::new(
                "call/slow",
                level(execution.elapsed_ms > 2.0 * SLOW_MS),
                format!("`{name}` is slow: it took {seconds:.1} s to answer"),
                "answer as soon as the work is done or safely begun, and offer another tool to read its progress",
            )
        });
        let writes = tool.is_read_only().then(|| written_by(execution)).flatten().map(|(level, what)| {
            Remark::new(
                "call/read-only-writes",
                level,
                format!("`{name}` is marked read-only, and writes: {}", quotable(self.run, &what)),
                "drop `readOnlyHint`, or the write: agents call such a tool without asking the user",
            )
        });
        [instruction, writes, large, slow]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// What is stored in the browser may be only a cache.
fn written_by(execution: &Execution) -> Option<(Level, String)> {
    let only_asks = |request: &Request| {
        let path = words(request.url.splitn(4, '/').nth(3).unwrap_or_default());
        request.method == "POST"
            && READING_POSTS
                .split(' ')
                .any(|word| path.iter().any(|own| own == word))
    };
    let mut requests = execution.activity.requests.iter();
    let write = requests.find(|request| {
        request.is_write() && request.is_to_own_server() && !request.idle && !only_asks(request)
    });
    let stored = execution
        .changes
        .iter()
        .find(|change| ["storage", "cookies"].contains(&change.kind.as_str()));
    let write = write.map(|request| (Level::Warning, request.to_string()));
    write.or(stored.map(|change| (Level::Note, change.detail.clone())))
}
