//! Watches which keys of its input a handler reads, and whether it can do without its second argument.

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::Assessment;
use gauge_taxonomy::words::stems;
use serde_json::Value;

use super::arguments::answers_differ;
use super::crashes::engine_error;
use super::lab::{Lab, Observed, brief};
use super::variants::Varied;
use super::{Round, Tried};
use crate::check::plan::{Subject, Variation};

/// What the engine, `JSON.stringify` and libraries ask of any object.
const BUILT_IN: [&str; 11] = [
    "then",
    "toJSON",
    "toString",
    "valueOf",
    "constructor",
    "hasOwnProperty",
    "length",
    "catch",
    "prototype",
    "nodeType",
    "inspect",
];

pub(super) fn watching() -> Instrument {
    let mut instrument = brief();
    instrument.watches_input = true;
    instrument
}

/// Makes the call that is known to work, and gives the instrument that the tool can bear.
pub(super) async fn first_call(
    lab: &mut Lab<'_>,
    subject: &Subject,
    round: Round,
) -> Tried<(Observed, Instrument)> {
    if round == Round::First {
        let observed = lab.call(&subject.step, &subject.sent, &watching()).await?;
        if observed.has_worked() {
            return Ok((observed, watching()));
        }
        lab.restart(subject.route(), None).await?;
    }
    Ok((
        lab.call(&subject.step, &subject.sent, &brief()).await?,
        brief(),
    ))
}

fn is_given(observed: &Observed, key: &str) -> bool {
    observed.call.arguments.get(key).is_some()
}

fn has_read(observed: &Observed, key: &str) -> bool {
    let watched = &observed.watched;
    watched.serialised_input && !watched.sent.is_empty()
        || watched
            .keys_read
            .as_ref()
            .is_none_or(|keys| keys.iter().any(|read| read == key))
}

fn declared(subject: &Subject) -> Vec<&str> {
    let properties = subject
        .tool
        .input_schema
        .as_ref()
        .and_then(|schema| schema["properties"].as_object());
    properties
        .into_iter()
        .flatten()
        .map(|(key, _)| key.as_str())
        .collect()
}

/// The declared keys that some call was given, and that no call read.
fn unread<'s>(subject: &'s Subject, calls: &[&Observed]) -> Vec<&'s str> {
    let is_unread = |key: &&str| {
        calls.iter().any(|call| is_given(call, key))
            && !calls.iter().any(|call| has_read(call, key))
    };
    declared(subject).into_iter().filter(is_unread).collect()
}

/// The keys that a call read, and that its schema lacks.
pub(super) fn undeclared<'o>(subject: &Subject, observed: &'o Observed) -> Vec<&'o str> {
    let keys = observed
        .watched
        .keys_read
        .iter()
        .flatten()
        .map(String::as_str);
    keys.filter(|key| {
        !declared(subject).contains(key)
            && !BUILT_IN.contains(key)
            && !key.starts_with(['_', '$', '@'])
    })
    .collect()
}

/// With `answers`, we answer the writes of the further calls that this makes.
pub(super) async fn judge(
    lab: &mut Lab<'_>,
    subject: &Subject,
    base: &Observed,
    variants: &[Varied],
    answers: Option<&Recording>,
) -> Tried {
    let calls = Vec::from_iter(
        [base]
            .into_iter()
            .chain(variants.iter().map(|varied| &varied.observed)),
    );
    if base.watched.keys_read.is_some() && !declared(subject).is_empty() {
        lab.experiments
            .log()
            .note_tried(subject, "a watch on which arguments it reads");
    }
    // A handler may work on a copy that it has made through JSON.
    let may_read_a_copy = calls.iter().any(|call| call.watched.serialised_input)
        && calls
            .iter()
            .all(|call| undeclared(subject, call).is_empty());
    if !may_read_a_copy {
        for key in unread(subject, &calls).into_iter().take(3) {
            lab.restart(subject.route(), answers).await?;
            judge_unread(lab, subject, key, &calls, variants).await?;
        }
    }
    if base.watched.used_options {
        try_without_options(lab, subject, answers).await?;
    }
    Ok(())
}

async fn judge_unread(
    lab: &mut Lab<'_>,
    subject: &Subject,
    key: &str,
    calls: &[&Observed],
    variants: &[Varied],
) -> Tried {
    let Some(given) = calls.iter().find(|call| is_given(call, key)) else {
        return Ok(());
    };
    let value = &given.call.arguments[key];
    // A handler may read it only beside another argument, or for one value of an `enum`.
    let mut fullest = lab.resolve(&subject.step)?;
    for call in calls {
        for (other, value) in call.call.arguments.as_object().into_iter().flatten() {
            if fullest.arguments.get(other).is_none() {
                fullest.arguments[other] = value.clone();
            }
        }
    }
    let first = lab
        .send(
            subject.step.tool,
            fullest.clone(),
            &subject.sent,
            &watching(),
        )
        .await?;
    if has_read(&first, key) {
        return Ok(());
    }
    for Varied {
        variant, observed, ..
    } in variants.iter().filter(|varied| {
        varied.variant.variation == Variation::Choice && varied.variant.argument != key
    }) {
        let call = with(
            &fullest,
            &variant.argument,
            &observed.call.arguments[&variant.argument],
        );
        if !lab.offers(&subject.tool.name)
            || has_read(
                &lab.send(subject.step.tool, call, &subject.sent, &watching())
                    .await?,
                key,
            )
        {
            return Ok(());
        }
    }
    // Of several ways to name an item, a handler may read only the first that it is given.
    let alone = with_only(&fullest, key, subject);
    if alone != fullest {
        if !lab.offers(&subject.tool.name) {
            return Ok(());
        }
        if has_read(
            &lab.send(subject.step.tool, alone, &subject.sent, &watching())
                .await?,
            key,
        ) {
            return Ok(());
        }
    }
    let experiments = lab.experiments;
    let name = &subject.tool.name;
    for other in undeclared(subject, &first) {
        if !lab.offers(name) {
            break;
        }
        // An older name for another argument is read in that one's place once it is given.
        let both = lab
            .send(
                subject.step.tool,
                with(&fullest, other, value),
                &subject.sent,
                &watching(),
            )
            .await?;
        let is_an_alias = declared(subject)
            .iter()
            .any(|key| has_read(&first, key) && !has_read(&both, key));
        if !is_an_alias {
            let message = format!(
                "`{name}` reads `{other}`, which its schema lacks, and never reads `{key}`, which agents send"
            );
            experiments.log().confirm(
                key,
                Symptom::new(SymptomKind::MisnamedArgument, name, message),
            );
            return Ok(());
        }
    }
    if may_have_refused(subject, &first, key, variants) {
        // A refusal that follows an argument proves nothing.
        experiments.log().of(subject).proof.evidence.clear();
        return Ok(());
    }
    // A handler may return before it reads anything, when there is nothing to work on.
    if first.has_worked()
        && !first.watched.serialised_input
        && (!first.answer.is_empty() || !first.execution.changes.is_empty())
    {
        let message = format!(
            "`{name}` never reads its argument `{key}`, as in {}",
            experiments.say(&first.call)
        );
        experiments.log().confirm(
            key,
            Symptom::new(SymptomKind::IgnoredArgument, name, message),
        );
    }
    Ok(())
}

/// For a `refused` call that has read a key which its schema lacks. It may have read the declared one only to quote it.
pub(super) async fn try_other_names(
    lab: &mut Lab<'_>,
    subject: &Subject,
    refused: &Observed,
    answers: &Recording,
) -> Tried {
    if refused.assessment != Assessment::Refused {
        return Ok(());
    }
    for other in undeclared(subject, refused) {
        // A key such as `force` would take any value, so only another form of a declared name counts.
        let words = stems(other);
        let is_its_twin = |key: &&str| {
            let own = stems(key);
            is_given(refused, key) && (own.ends_with(&words) || words.ends_with(&own))
        };
        let Some(key) = declared(subject).into_iter().find(is_its_twin) else {
            continue;
        };
        lab.restart(subject.route(), Some(answers)).await?;
        let usual = lab.resolve(&subject.step)?;
        let both = with(&usual, other, &usual.arguments[key]);
        let tool = subject.step.tool;
        if lab
            .send(tool, usual, &subject.sent, &brief())
            .await?
            .has_worked()
            || !lab
                .send(tool, both, &subject.sent, &brief())
                .await?
                .has_worked()
        {
            continue;
        }
        let name = &subject.tool.name;
        let message = format!(
            "`{name}` refuses `{key}`, which agents send, and takes the same value as `{other}`, which its schema lacks"
        );
        let symptom = Symptom::new(SymptomKind::MisnamedArgument, name, message);
        lab.experiments.log().confirm(key, symptom);
    }
    Ok(())
}

/// True if a reader has left `key` unread, but has read a text that we made up, and no other value for that has changed its answer.
/// Such an answer may be a refusal, in any language.
pub(super) fn may_have_refused(
    subject: &Subject,
    call: &Observed,
    key: &str,
    variants: &[Varied],
) -> bool {
    let is_never_accepted = |argument: &String| {
        let own = variants
            .iter()
            .filter(|varied| varied.variant.argument == *argument);
        let calls = Vec::from_iter(own.map(|varied| &varied.observed).chain([call]));
        call.call.arguments[argument].is_string()
            && has_read(call, argument)
            && !answers_differ(&calls, argument)
    };
    subject.only_reads()
        && !has_read(call, key)
        && subject.sent.made_up.iter().any(is_never_accepted)
}

fn with(call: &ToolCall, key: &str, value: &Value) -> ToolCall {
    let mut call = call.clone();
    call.arguments[key] = value.clone();
    call
}

/// `call` with no optional argument but `key`.
pub(super) fn with_only(call: &ToolCall, key: &str, subject: &Subject) -> ToolCall {
    let schema = subject.tool.input_schema.clone().unwrap_or_default();
    let is_required = |name: &str| {
        schema["required"]
            .as_array()
            .is_some_and(|names| names.contains(&name.into()))
    };
    let mut call = call.clone();
    if let Some(arguments) = call.arguments.as_object_mut() {
        arguments.retain(|name, _| name == key || is_required(name));
    }
    call
}

async fn try_without_options(
    lab: &mut Lab<'_>,
    subject: &Subject,
    answers: Option<&Recording>,
) -> Tried {
    let mut instrument = brief();
    instrument.omits_options = true;
    lab.experiments
        .log()
        .note_tried(subject, "a call with no second argument");
    for _ in 0..2 {
        if !subject.only_reads() || !lab.offers(&subject.tool.name) {
            lab.restart(subject.route(), answers).await?;
        }
        let observed = lab.call(&subject.step, &subject.sent, &instrument).await?;
        let Some(thrown) = engine_error(&observed) else {
            return Ok(());
        };
        let message = format!(
            "`{}` throws when its host gives it no second argument: {thrown}",
            subject.tool.name
        );
        let mut symptom = Symptom::new(
            SymptomKind::NeedsSecondArgument,
            &subject.tool.name,
            message,
        );
        symptom.source = thrown.place.clone();
        symptom.code = thrown.code.clone();
        symptom.cause = thrown.place.as_ref().map(ToString::to_string);
        lab.experiments.log().suspect(subject, "", symptom);
    }
    Ok(())
}
