//! Calls of another tool that has no `readOnlyHint`, judged by what they were seen to do.

use serde_json::Value;

use crate::suite::ToolCall;
use crate::trial::{ChangeKind, Execution, Request, RequestKind, Status};

/// A detour that changed what is shown. It is a look-up only if it turns out to have served the expected call.
#[derive(Debug, Clone)]
pub(super) struct Detour {
    pub(super) call: ToolCall,
    output: Value,
    /// Whether it moved about the page while the expected tool was not on offer.
    pub(super) led_on: bool,
}

pub(super) enum Seen {
    Nothing,
    Display(Detour),
    /// What it did that no look-up does.
    More(String),
}

/// `is_listed` is whether the case names it in `lookUps`, and `is_searching` whether the expected tool is not on offer.
pub(super) fn seen(
    call: &ToolCall,
    execution: &Execution,
    is_listed: bool,
    is_searching: bool,
) -> Seen {
    let mut requests = execution.activity.requests.iter();
    // Of a tool that the case vouches for, what it sends to another site in passing is analytics.
    let is_aside = |request: &Request| {
        request.kind == RequestKind::Beacon
            || request.is_in_passing() && request.by_another_site
            || is_listed && request.third_party && !request.awaited
    };
    let write = requests.find(|request| request.held_back && !request.idle && !is_aside(request));
    let lasting = execution
        .changes
        .iter()
        .find(|change| change.kind.is_lasting());
    match (write, execution.status, lasting) {
        (Some(write), ..) => Seen::More(format!("tried to write ({write})")),
        (_, Status::Crashed, _) => Seen::More("crashed the page".to_owned()),
        _ if is_listed => Seen::Nothing,
        (_, Status::TimedOut | Status::AwaitingUser, _) => Seen::More("did not return".to_owned()),
        (.., Some(change)) => Seen::More(format!("changed {}", change.detail)),
        _ if execution.changes.is_empty() => Seen::Nothing,
        _ => Seen::Display(Detour {
            call: call.clone(),
            output: execution.normalised(),
            led_on: is_searching
                && (execution.has_changed(&ChangeKind::Tools)
                    || execution.has_changed(&ChangeKind::Url)),
        }),
    }
}

/// Each scalar, with the key that it lies under.
fn leaves<'a>(key: &'a str, value: &'a Value, found: &mut Vec<(&'a str, &'a Value)>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| leaves(key, item, found)),
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, field)| leaves(key, field, found)),
        _ => found.push((key, value)),
    }
}

impl Detour {
    /// Whether its result holds an argument of `later`. An echo of its own arguments is none, nor is a small number under another key.
    pub(super) fn supplied(&self, later: &ToolCall) -> bool {
        let [wanted, given, own] =
            [&later.arguments, &self.output, &self.call.arguments].map(|value| {
                let mut found = Vec::new();
                leaves("", value, &mut found);
                found
            });
        let lists = |value: &Value| {
            value.is_array()
                || value
                    .as_object()
                    .is_some_and(|fields| fields.values().any(Value::is_array))
        };
        wanted.iter().any(|(key, value)| {
            let text = value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned);
            let is_an_id = crate::text::words(key)
                .last()
                .is_some_and(|word| ["id", "ids", "number", "index"].contains(&word.as_str()));
            let is_telling = (value.is_string() || value.is_number())
                && (text.len() > 2 || is_an_id && !text.is_empty());
            let is_an_echo = !lists(&self.output) && own.iter().any(|(_, own)| own == value);
            let is_it = |(own_key, given): &(&str, &Value)| {
                let is_the_same_field = given == value
                    && (own_key.contains(key) && value.is_number()
                        || !text.is_empty() && value.is_string());
                is_the_same_field || is_telling && holds(given, &text.to_lowercase())
            };
            !is_an_echo && given.iter().any(is_it)
        })
    }
}

/// As a whole word, in any letter case.
fn holds(value: &Value, wanted: &str) -> bool {
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_lowercase);
    text.match_indices(wanted).any(|(start, _)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + wanted.len()..].starts_with(char::is_alphanumeric)
    })
}
