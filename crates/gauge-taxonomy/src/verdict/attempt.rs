//! Decides what a call says of its tool when `check` has chosen the arguments, which the page may be right to refuse.

use serde_json::Value;

use super::message::Message;
use crate::Hint;
use crate::page::Tool;
use crate::text::abbreviate;
use crate::trial::{
    Call, Cause, Ending, Execution, Load, Reason, Request, RequestKind, Thrown, TrialRecord,
    Unmeasured, Verdict, values,
};
use crate::words::{self, Intent};

/// Where an argument came from, the most trusted first. A failure on a guess is not the page's fault.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[expect(clippy::exhaustive_enums, reason = "each user must decide every case")]
pub enum Origin {
    /// The page gave it for this very argument: in its schema, its fields or another tool's result.
    #[default]
    FromPage,
    /// We made it up, for an argument that should take any value.
    Free,
    /// We made it up, or found it under another name.
    Guessed,
}

/// Where the arguments of a call came from.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Sent {
    /// Where the least trusted argument came from.
    pub origin: Origin,
    /// The names of the arguments that the page did not give.
    pub made_up: Vec<String>,
    /// True if one of them is an id, which most likely names nothing.
    pub guesses_an_identifier: bool,
}

/// What one attempt says of its tool. The greatest of a tool's attempts stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[expect(clippy::exhaustive_enums, reason = "each user must decide every case")]
pub enum Assessment {
    /// An earlier step failed, or the call was not made.
    NotCalled,
    /// It did not work, and the page may be right.
    Refused,
    /// It did nothing and said nothing, which is a fault unless another attempt works.
    Suspect,
    /// It answered, with nothing in the answer.
    EmptyResult,
    /// It worked.
    Works,
    /// It failed as no working page does.
    Broken,
}

impl Assessment {
    /// Assesses the last call of `record`, which is one of `tool`.
    pub fn of(record: &TrialRecord, tool: &Tool, sent: &Sent) -> Self {
        let Some(call) = last_call(record, tool) else {
            return Self::NotCalled;
        };
        Self::of_call(&call, &record.ending, &record.load, sent)
    }

    pub(super) fn of_call(call: &Call, ending: &Ending, load: &Load, sent: &Sent) -> Self {
        match ending {
            Err(_) => Self::Refused,
            Ok(verdict) if verdict.outcome.passes() => Self::of_answer(call, sent),
            Ok(_) if missing_dependency(load, call).is_some() => Self::Refused,
            Ok(verdict) => Self::of_failure(call, verdict, sent),
        }
    }

    /// The words of an answer can keep it from being measured, and can never make it a fault.
    fn of_answer(call: &Call, sent: &Sent) -> Self {
        let execution = call.execution;
        if !execution.changes.is_empty() && execution.is_empty() {
            return Self::Works;
        }
        let remark = execution.remark().unwrap_or_default();
        let result = execution.normalised();
        let reads = call
            .tool
            .is_some_and(|tool| Intent::of(tool) == Intent::Reads);
        if call.only_passes_on_an_exception() {
            return Self::Refused;
        }
        if call.has_arguments() {
            let is_not_there = result == false
                || ["found", "exists"].iter().any(|key| result[key] == false)
                || words::sounds_like_not_found(&remark)
                || says_its_value_is_unknown(call, &result);
            let is_an_empty_search =
                reads && sent.origin == Origin::Free && remark.to_lowercase().starts_with("no ");
            if is_not_there
                && !is_an_empty_search
                && execution
                    .changes
                    .iter()
                    .all(|change| reads || !change.kind.is_lasting())
            {
                return Self::Refused;
            }
            if is_not_there || result["valid"] == false || has_only_empty_lists(&result) {
                return Self::EmptyResult;
            }
        }
        // A row of a table may have any word, as a day with "nothing" planned does.
        let is_a_table = !call.has_arguments() && remark.lines().count() > 3;
        let opening = match remark.split_once('\n') {
            Some((first_line, _)) if is_a_table => first_line,
            _ => &remark,
        };
        let declines = execution.changes.is_empty()
            && (execution.returned_early || words::sounds_like_a_refusal(opening));
        if declines && (!reads || words::asks_for_sign_in(&remark)) {
            return Self::Refused;
        }
        Self::Works
    }

    fn of_failure(call: &Call, verdict: &Verdict, sent: &Sent) -> Self {
        let is_excused = match verdict.rule.unwrap_or(Reason::Unknown) {
            Reason::Refused => true,
            Reason::EngineError | Reason::CaughtEngineError | Reason::UncaughtError => {
                may_come_of_our_values(call, sent)
            }
            Reason::ServerFailure | Reason::HiddenServerFailure | Reason::PageAsResult => {
                sent.guesses_an_identifier
            }
            Reason::EmptyResult => {
                let finds_nothing = call.is_a_reader()
                    && call.has_arguments()
                    && call.execution.output == Some(Value::Null);
                return if finds_nothing || sent.origin == Origin::Guessed {
                    Self::Refused
                } else {
                    Self::Suspect
                };
            }
            _ => false,
        };
        if is_excused {
            Self::Refused
        } else {
            Self::Broken
        }
    }

    /// The ending that stands for a tool whose best attempt is `record`.
    ///
    /// # Errors
    /// When that attempt was refused, and so shows nothing of the page.
    pub fn conclude(self, record: &TrialRecord, tool: &Tool, sent: &Sent) -> Ending {
        let Some(call) = last_call(record, tool) else {
            return record.ending.clone();
        };
        let seen = match &record.ending {
            _ if self != Self::Refused => return record.ending.clone(),
            Ok(verdict) if !verdict.outcome.passes() => verdict.message(),
            Ok(_) => call.returned(),
            Err(doubt) if doubt.kind == Cause::UnclearResult && call.sounds_refused() => {
                call.returned()
            }
            Err(failure) => return Err(failure.clone()),
        };
        let unmeasured = |kind, why: &str| {
            Unmeasured::because(
                kind,
                Message::from(format!("{why}. Here ")).then(seen.clone()),
            )
        };
        if let Some(request) = missing_dependency(&record.load, &call) {
            return Err(unmeasured(
                Cause::PageUnavailable,
                &format!("the page lacks what another site should give it: {request}"),
            ));
        }
        if words::asks_for_sign_in(&call.execution.complaint()) {
            return Err(
                unmeasured(Cause::SignedOut, "the page wants a user who is signed in")
                    .with_hint(Hint::SignIn),
            );
        }
        if sent.made_up.is_empty() {
            return Err(unmeasured(
                Cause::NoArguments,
                "no call was found that the page accepts, and it may be right to refuse",
            ));
        }
        let why = format!(
            "no value was found that the page accepts for `{}`",
            sent.made_up.join("`, `")
        );
        Err(unmeasured(Cause::NoArguments, &why))
    }
}

impl Call<'_> {
    /// True if the answer is little but the message of an error that the page has thrown and caught, as `{ erreur: error.message }` is.
    fn only_passes_on_an_exception(&self) -> bool {
        const LONGEST_WRAPPING: usize = 30;
        let execution = self.execution;
        let answer = execution.answer(1000);
        let is_the_answer = |thrown: &Thrown| {
            thrown.is_deliberate
                && thrown.message.contains(' ')
                && answer.len() <= thrown.message.len() + LONGEST_WRAPPING
                && self.answer_holds(&thrown.message)
        };
        execution.exceptions.iter().any(is_the_answer)
            && !execution
                .changes
                .iter()
                .any(|change| change.kind.is_lasting())
    }

    fn has_arguments(&self) -> bool {
        self.arguments
            .as_object()
            .is_some_and(|fields| !fields.is_empty())
    }
}

impl Execution {
    /// What the page said of a call that did not work, without the keys of its result.
    pub fn complaint(&self) -> String {
        let result = self.normalised();
        let mut texts = Vec::from_iter(self.form_refusal.clone());
        let found = values::in_value("", &result).into_iter();
        let short = Vec::from_iter(
            found
                .filter(|found| !found.path.contains('#'))
                .map(|found| found.value),
        );
        let long = [
            &result,
            &result["error"],
            &result["message"],
            &result["detail"],
            &result["reason"],
        ];
        let bodies = self
            .activity
            .failed_requests()
            .filter_map(|request| request.received.as_deref())
            // The quoted words of a page of HTML are its attributes.
            .filter(|body| !body.trim_start().starts_with('<'));
        for text in short
            .iter()
            .chain(long)
            .filter_map(Value::as_str)
            .chain(bodies)
        {
            if !texts.iter().any(|known| known == text) {
                texts.push(text.to_owned());
            }
        }
        abbreviate(&texts.join(". "), 2000)
    }
}

fn last_call<'a>(record: &'a TrialRecord, tool: &'a Tool) -> Option<Call<'a>> {
    let made = record
        .made()
        .next_back()
        .filter(|made| made.call.tool == tool.name)?;
    Some(Call::new(&made.call, Some(tool), made.execution.as_ref()?))
}

/// True if working code could throw so on a value that we made up, as `find(id).name` and `JSON.parse(text)` do.
/// A name that is not defined, or a method that is not there, is a bug for any value.
fn may_come_of_our_values(call: &Call, sent: &Sent) -> bool {
    let thrown = call.exception();
    let is_wrong_for_any_value = match thrown {
        Some(thrown) => thrown.class == "ReferenceError" || lacks_a_method(&thrown.message),
        None => call
            .execution
            .error
            .as_deref()
            .is_some_and(words::browser_blames_the_page),
    };
    // A visitor can type whatever a form accepts. A lookup of a guess gives `undefined`, and one of a missing element `null`.
    let is_a_form =
        call.tool.is_some_and(|tool| tool.form.is_some()) && !sent.guesses_an_identifier;
    let lacks_an_element =
        thrown.is_some_and(|thrown| thrown.message.contains("properties of null"));
    if is_wrong_for_any_value || is_a_form && lacks_an_element {
        return false;
    }
    let message = thrown.map_or("", |thrown| &thrown.message);
    let is_quoted = |value: &Value| {
        values::in_value("", value).iter().any(|found| {
            let text = found.value.as_str().unwrap_or_default();
            text.len() > 3 && message.contains(&text[..text.floor_char_boundary(9)])
        })
    };
    let is_a_parsers = thrown.is_some_and(|thrown| {
        thrown.class == "SyntaxError"
            && call.execution.activity.requests.is_empty()
            && !thrown.message.contains("[object Object]")
    });
    sent.origin == Origin::Guessed
        || sent.origin == Origin::Free && (is_quoted(call.arguments) || is_a_parsers)
        || is_a_parsers
            && sent
                .made_up
                .iter()
                .any(|name| is_quoted(&call.arguments[name]))
}

/// True for V8's `list.push is not a function`. A function that was looked up by our value has no dot, has a bracket, or is the result of a call.
fn lacks_a_method(message: &str) -> bool {
    let callee = message.strip_suffix(" is not a function");
    callee.is_some_and(|callee| {
        callee.contains('.') && !callee.contains('[') && !callee.ends_with(')')
    })
}

/// A request to another site that got no answer, where the call's failure may follow from that.
fn missing_dependency<'a>(load: &'a Load, call: &Call<'a>) -> Option<&'a Request> {
    let execution = call.execution;
    if call.decisive_failures().next().is_some()
        || execution
            .error
            .as_deref()
            .is_some_and(words::browser_blames_the_page)
    {
        return None;
    }
    let is_lost = |request: &&Request| request.third_party && request.error.is_some();
    let activities = [&load.activity, &execution.activity];
    let errors = activities
        .iter()
        .flat_map(|activity| &activity.errors)
        .map(|error| &error.message);
    let thrown = call.exception().filter(|thrown| !thrown.is_deliberate);
    let lacks_a_library = errors
        .chain(thrown.map(|thrown| &thrown.message))
        .any(|message| words::lacks_a_library(message));
    if lacks_a_library && (thrown.is_some() || execution.activity.uncaught().is_some()) {
        let mut lost = activities
            .into_iter()
            .flat_map(|activity| &activity.requests)
            .filter(is_lost);
        if let Some(script) =
            lost.find(|request| matches!(request.kind, RequestKind::Script | RequestKind::Import))
        {
            return Some(script);
        }
    }
    let mut lost = execution.activity.requests.iter().filter(is_lost);
    lost.find(|request| request.kind == RequestKind::Data && request.awaited)
}

/// True if a small result has, under whatever key, a sentence which quotes a text of the call and says that it was not found.
fn says_its_value_is_unknown(call: &Call, result: &Value) -> bool {
    let Some(fields) = result.as_object().filter(|fields| fields.len() <= 2) else {
        return false;
    };
    let arguments = call.arguments.as_object().into_iter().flatten();
    let given = Vec::from_iter(arguments.filter_map(|(_, value)| value.as_str()));
    let is_about_it = |text: &str| {
        let mut rests = given
            .iter()
            .filter(|own| text.contains(**own))
            .map(|own| text.replace(own, " "));
        rests.any(|rest| words::sounds_like_not_found(&rest))
    };
    fields
        .values()
        .all(|field| field.is_string() || *field == false)
        && fields.values().filter_map(Value::as_str).any(is_about_it)
}

fn has_only_empty_lists(result: &Value) -> bool {
    match result {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => {
            let lists = || fields.values().filter_map(Value::as_array);
            lists().next().is_some() && lists().all(Vec::is_empty)
        }
        _ => false,
    }
}
