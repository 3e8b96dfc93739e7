//! Whether a call that failed shows a fault of the page, given where its arguments came from.

use serde_json::Value;

use super::candidates::Origin;
use super::intent::{Intent, has_any};
use super::{described, values};
use crate::text::{abbreviate, words};
use crate::trial::execution::RETURNED;
use crate::trial::{
    Cause, Execution, Outcome, Request, RequestKind, Status, TrialRecord, Unmeasured,
};

/// What the browser says of a form that cancels its submission and gives no answer.
const NO_RESPONSE: &str = "has a programming error";
/// What JavaScript itself throws at code that is wrong for any argument.
const BUGS: [&str; 9] = [
    "is not defined",
    "before initialization",
    "Assignment to constant",
    "is not a constructor",
    "Maximum call stack",
    "circular structure",
    NO_RESPONSE,
    "breaks the tool's `outputSchema`",
    "could not be cloned",
];
/// What it throws where a value is not what the code took for granted.
const CRASHES: [&str; 11] = [
    "Cannot read propert",
    "Cannot set propert",
    "Cannot destructure",
    "Cannot convert",
    "Cannot assign to",
    "is not a function",
    "is not iterable",
    "is not valid JSON",
    "Unexpected token",
    "Unexpected end of JSON",
    "Failed to execute",
];
const DENIALS: &str = "no not unknown invalid unrecognized unrecognised nonexistent t";
/// With no argument to deny, a denial must speak of one of these, as "No row is selected" does.
const STATES: &str = "selected active current currently open loaded started running pending found exists available you your there to in has";
const CONDITIONS: &str = "empty first before yet already nothing none must need needs require requires required missing please \
    only unless until least select choose provide specify sign login logged unavailable sold closed full insufficient exceeds \
    too expired locked over cannot wait turn stock";
const MALFUNCTIONS: [&str; 10] = [
    "not implemented",
    "not configured",
    "not respond",
    "internal ",
    "went wrong",
    "unexpected error",
    "failed to fetch",
    "service unavailable",
    "could not connect",
    "connection",
];
const WANTS_A_USER: [&str; 8] = [
    "sign in",
    "signed in",
    "log in",
    "logged in",
    "authenticat",
    "unauthori",
    "forbidden",
    "permission",
];
/// Common words of other languages in Latin letters, whose refusals cannot be told from failures.
const FOREIGN: &str = "der die das ist nicht kein keine bitte leer le la les est pas aucun vide el los es hay por il non het een niet geen \
    leeg nao nie jest ikke inte tidak";

/// What a call says of its tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lesson {
    /// An earlier step failed, or the call was not made.
    Nothing,
    /// It failed, and the page may be right.
    Refused,
    /// It failed, and the page is at fault unless another attempt works.
    Suspect,
    /// It answered, with nothing in the answer.
    Hollow,
    Works,
    /// It failed as no working page does.
    Broken,
}

/// `origin` is that of the weakest argument.
pub(super) fn lesson(
    record: &TrialRecord,
    execution: &Execution,
    origin: Origin,
    takes_values: bool,
    intent: Intent,
) -> Lesson {
    let Some(verdict) = record.verdict() else {
        return Lesson::Refused;
    };
    let said = complaint(execution);
    let lower = said.to_lowercase();
    if verdict.outcome.passes() {
        let is_an_empty_search =
            origin == Origin::Free && intent == Intent::Reads && lower.starts_with("no ");
        return match execution.changes.is_empty() || !execution.is_empty() {
            true if takes_values && finds_no_such_thing(execution) && !is_an_empty_search => {
                Lesson::Refused
            }
            true if takes_values
                && (is_hollow(&execution.normalised()) || finds_no_such_thing(execution)) =>
            {
                Lesson::Hollow
            }
            _ if (intent != Intent::Reads || wants_a_user(execution)) && declines(execution) => {
                Lesson::Refused
            }
            _ => Lesson::Works,
        };
    }
    let (reason, activity) = (&verdict.reason, &execution.activity);
    let mentions = |texts: &[&str]| texts.iter().any(|text| reason.contains(text));
    let failed = activity.failed_request();
    let finds_nothing =
        intent == Intent::Reads && takes_values && execution.output == Some(Value::Null);
    let is_a_guess = origin == Origin::Guessed;
    let sent = record
        .made()
        .next_back()
        .map(|made| values::in_value("", &made.call.arguments));
    let mut sent = sent
        .iter()
        .flatten()
        .filter_map(|found| found.value.as_str());
    // As a parser does that was given text which we made up.
    let quotes_ours = origin >= Origin::Free
        && sent.any(|text| text.len() > 3 && said.contains(&text[..text.floor_char_boundary(9)]));
    if verdict.outcome == Outcome::SilentFail && failed.is_some()
        || execution.status == Status::Crashed
    {
        Lesson::Broken
    } else if lost_request(record, execution).is_some() && !reason.contains(NO_RESPONSE)
        || quotes_ours
        || finds_nothing && origin != Origin::Vouched
    {
        Lesson::Refused
    } else if mentions(&BUGS) || execution.status == Status::TimedOut {
        Lesson::Broken
    } else if mentions(&CRASHES)
        || activity.uncaught().is_some()
        || failed.is_some_and(|request| request.status.is_none_or(|status| status >= 500))
    {
        if is_a_guess {
            Lesson::Refused
        } else {
            Lesson::Broken
        }
    } else if origin >= Origin::Free && (verdict.outcome != Outcome::SilentFail || is_a_guess) {
        Lesson::Refused
    } else if verdict.outcome == Outcome::SilentFail {
        Lesson::Suspect
    } else {
        let words = words(&said);
        let is_unreadable = has_any(&words, FOREIGN)
            || said
                .chars()
                .any(|letter| letter.is_alphabetic() && !letter.is_ascii());
        let is_turned_down = activity.own_failures().any(|request| {
            request
                .status
                .is_some_and(|status| status != 404 && status != 405)
        });
        let is_conditional = has_any(&words, CONDITIONS)
            || is_unreadable
            || is_turned_down
            || wants_a_user(execution);
        // A tool that denies the very value that it asks for contradicts its own page.
        let is_a_denial = has_any(&words, DENIALS)
            && match takes_values {
                true => origin != Origin::Vouched,
                false => has_any(&words, STATES),
            };
        match is_conditional || is_a_denial {
            _ if MALFUNCTIONS.iter().any(|text| lower.contains(text)) => Lesson::Broken,
            true => Lesson::Refused,
            false => Lesson::Suspect,
        }
    }
}

fn wants_a_user(execution: &Execution) -> bool {
    let said = complaint(execution).to_lowercase();
    WANTS_A_USER.iter().any(|text| said.contains(text))
}

/// A request to another site that got no answer, where the call's failure may follow from that.
fn lost_request<'a>(record: &'a TrialRecord, execution: &'a Execution) -> Option<&'a Request> {
    let activities = [&record.load.activity, &execution.activity];
    let errors = activities.iter().flat_map(|activity| &activity.errors);
    let mut said = errors
        .map(|error| &error.message)
        .chain(record.verdict().map(|verdict| &verdict.reason));
    let lacks_a_library =
        said.any(|text| text.contains("is not defined") || text.contains("dynamically imported"));
    let is_lost = |request: &&Request| request.third_party && request.error.is_some();
    let mut scripts = activities
        .into_iter()
        .flat_map(|activity| &activity.requests)
        .filter(is_lost);
    let script = scripts.find(|request| {
        lacks_a_library && matches!(request.kind, RequestKind::Script | RequestKind::Import)
    });
    let mut data = execution.activity.requests.iter().filter(is_lost);
    let data = data.find(|request| request.kind == RequestKind::Data && request.awaited);
    script
        .or(data)
        .filter(|_| execution.activity.failed_request().is_none())
}

/// Whether a tool that acts has changed nothing, and says why.
fn declines(execution: &Execution) -> bool {
    const WORDS: &str =
        "missing invalid cannot unable must required first empty nothing already please sorry";
    let result = execution.normalised();
    let said = result
        .as_str()
        .or(result["message"].as_str())
        .unwrap_or_default();
    execution.changes.is_empty()
        && execution.status == Status::Completed
        && said.len() < 300
        && has_any(&words(said), WORDS)
}

/// Why a call that was refused says nothing of the page. `made_up` names the arguments that the page did not give.
pub(super) fn excuse(record: &TrialRecord, made_up: &[String]) -> Option<Unmeasured> {
    let (verdict, execution) = record.verdict().zip(record.execution())?;
    let reason = match verdict.outcome.passes() {
        true => format!(
            "{RETURNED}{}",
            abbreviate(&execution.normalised().to_string(), 200)
        ),
        false => verdict.reason.clone(),
    };
    let wants_a_user = wants_a_user(execution);
    // A page that says why it refuses is not missing its library for that.
    let has_crashed = BUGS
        .iter()
        .chain(&CRASHES)
        .any(|text| reason.contains(text));
    let lost = lost_request(record, execution)
        .filter(|request| has_crashed || request.kind == RequestKind::Data);
    let (kind, why) = match (lost, made_up) {
        (Some(request), _) => (
            Cause::PageUnavailable,
            format!("the page lacks what another site should give it: {request}"),
        ),
        _ if wants_a_user => (
            Cause::SignedOut,
            "the page wants a user who is signed in".to_owned(),
        ),
        (_, []) => (
            Cause::NoArguments,
            "no call was found that the page accepts, and it may be right to refuse".to_owned(),
        ),
        (_, names) => (
            Cause::NoArguments,
            format!(
                "no value was found that the page accepts for `{}`",
                names.join("`, `")
            ),
        ),
    };
    Some(
        Unmeasured::new(kind, format!("{why}. Here {reason}"))
            .with_hint(wants_a_user.then_some(crate::Hint::SignIn)),
    )
}

/// What the page said of a call that did not work, without the keys of its result.
pub(super) fn complaint(execution: &Execution) -> String {
    let found = values::in_value("", &execution.normalised());
    let texts = found.iter().filter(|found| !found.path.contains('#'));
    let mut texts =
        Vec::from_iter(texts.filter_map(|found| found.value.as_str().map(str::to_owned)));
    let result = execution.normalised();
    let long = [
        &result,
        &result["error"],
        &result["message"],
        &result["detail"],
        &result["reason"],
    ]
    .into_iter()
    .filter_map(Value::as_str);
    texts.extend(Vec::from_iter(
        long.filter(|text| !texts.iter().any(|known| known == text))
            .map(str::to_owned),
    ));
    abbreviate(&texts.join(". "), 2000)
}

/// The values that a refusal offers in the place of those that were sent.
pub(super) fn offers(execution: &Execution, sent: &Value) -> Vec<Value> {
    let found = values::in_value("", &execution.normalised()).into_iter();
    let is_listed = |path: &str| {
        !path.contains('#') && path.split('/').any(|step| step.parse::<usize>().is_ok())
    };
    let listed =
        found.filter(|found| is_listed(&found.path) && !has_any(&found.key, "error message"));
    let spelled = described::examples(&complaint(execution))
        .into_iter()
        .map(Value::from);
    let sent = sent.to_string();
    let all = listed.map(|found| found.value).chain(spelled);
    all.filter(|value| !sent.contains(&value.to_string()))
        .take(3)
        .collect()
}

fn is_hollow(result: &Value) -> bool {
    match result {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => {
            let lists = || fields.values().filter_map(Value::as_array);
            lists().next().is_some() && lists().all(Vec::is_empty)
        }
        _ => false,
    }
}

/// Whether an answer that is no error says that what was asked for is not there.
fn finds_no_such_thing(execution: &Execution) -> bool {
    const PHRASES: [&str; 9] = [
        "not found",
        "no such",
        "unknown ",
        "does not exist",
        "doesn't exist",
        "could not find",
        "couldn't find",
        "not recogni",
        "invalid ",
    ];
    let result = execution.normalised();
    let said = match &result {
        Value::Object(fields) if fields.len() <= 3 => {
            [&result["message"], &result["status"], &result["result"]]
                .into_iter()
                .find_map(Value::as_str)
        }
        other => other.as_str(),
    };
    let said = said.unwrap_or_default().to_lowercase().replace('_', " ");
    let opening = abbreviate(said.lines().next().unwrap_or_default(), 100);
    result == false
        || ["found", "exists", "valid"]
            .iter()
            .any(|key| result[key] == false)
        || PHRASES.iter().any(|phrase| opening.contains(phrase))
        || opening.starts_with("no ")
            && ["found", "match", " with ", " named "]
                .iter()
                .any(|word| opening.contains(word))
}
