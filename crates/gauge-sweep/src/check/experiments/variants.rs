//! Calls a tool with each value of an `enum`, each optional argument present and absent, and each bound.

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::trial::{Assessment, Cause};
use gauge_taxonomy::words::{Vocabulary, stems};

use super::answer::{Answer, steady};
use super::arguments::names;
use super::around::{Around, Reading};
use super::around_write;
use super::lab::{Lab, Observed};
use super::{Tried, effects, fill};
use crate::check::plan::{Subject, Variant, Variation};

/// A tool that leads to another page needs a new one for each variant.
const MOST_RESTARTS: usize = 8;
/// A value that a fresh page refuses too is wrong, and shows nothing of the calls before it.
const MOST_REFUSALS_RETRIED: usize = 2;
/// Of a tool that leaves a record behind on the server each time.
const MOST_REAL_VARIANTS: usize = 7;

/// A variant that was tried.
pub(super) struct Varied {
    pub(super) variant: Variant,
    pub(super) observed: Observed,
    /// What the page held afterwards, if a reader's call changed it.
    pub(super) markup: Option<String>,
    /// The page and its readers around the call, if it was made [`Way::Followed`].
    pub(super) around: Option<Around>,
}

/// How the calls are made.
#[derive(Clone, Copy)]
pub(super) enum Way<'a> {
    Plain,
    /// We answer the writes of any new page.
    Answered(&'a Recording),
    /// The page and the readers of this earlier write are read around each call.
    Followed(&'a Around),
}

/// Makes the calls one after another on the page that is open.
pub(super) async fn try_each<'s>(
    lab: &mut Lab<'_>,
    subject: &Subject,
    variants: impl IntoIterator<Item = &'s Variant>,
    instrument: &Instrument,
    way: Way<'_>,
) -> Tried<Vec<Varied>> {
    let mut tried = Vec::new();
    let mut restarts = 0;
    let mut retries = 0;
    for variant in variants {
        let is_used_up = lab.experiments.log().of(subject).uses_up_its_page;
        if is_used_up || !lab.offers(&subject.tool.name) {
            restarts += 1;
            if restarts > MOST_RESTARTS {
                break;
            }
            let answers = match way {
                Way::Answered(answers) => Some(answers),
                Way::Plain | Way::Followed(_) => None,
            };
            fill::restart(lab, subject, answers).await?;
        }
        if subject.makes_a_record() {
            lab.mark = crate::clock::new_mark();
        }
        let mut varied = match try_one(lab, subject, variant, instrument, way).await {
            Err(why) if why.kind == Cause::NoArguments => continue,
            varied => varied?,
        };
        if varied.observed.assessment == Assessment::Refused
            && matches!(way, Way::Followed(_))
            && subject.stays_in_the_page()
            && !is_used_up
            && retries < MOST_REFUSALS_RETRIED
        {
            retries += 1;
            fill::restart(lab, subject, None).await?;
            varied = try_one(lab, subject, variant, instrument, way).await?;
            lab.experiments.log().of(subject).uses_up_its_page =
                varied.observed.assessment != Assessment::Refused;
        }
        lab.experiments.note_call(subject, &varied.observed);
        if varied.observed.has_worked() {
            effects::note_choice(lab.experiments, subject, variant, true);
        } else if variant.variation == Variation::Absent {
            let mut log = lab.experiments.log();
            log.of(subject)
                .needed_options
                .insert(variant.argument.clone());
        }
        lab.experiments
            .log()
            .note_tried(subject, &format!("other values of `{}`", variant.argument));
        tried.push(varied);
    }
    Ok(tried)
}

async fn try_one(
    lab: &mut Lab<'_>,
    subject: &Subject,
    variant: &Variant,
    instrument: &Instrument,
    way: Way<'_>,
) -> Tried<Varied> {
    let Variant { step, sent, .. } = variant;
    if let Way::Followed(first) = way {
        let around =
            around_write::observe_aside(lab, subject, first, step, sent, instrument).await?;
        return Ok(Varied {
            variant: variant.clone(),
            observed: around.write.clone(),
            markup: None,
            around: Some(around),
        });
    }
    let observed = lab.call(step, sent, instrument).await?;
    let mut markup = None;
    if subject.only_reads()
        && !observed.execution.changes.is_empty()
        && lab.offers(&subject.tool.name)
    {
        markup = Some(steady(&lab.snapshot(None).await?.markup));
    }
    Ok(Varied {
        variant: variant.clone(),
        observed,
        markup,
        around: None,
    })
}

/// A form keeps what a call has put into a field that the next one leaves out. So each of its arguments is varied on a page of its own.
pub(super) async fn try_on_a_reader(
    lab: &mut Lab<'_>,
    subject: &Subject,
    instrument: &Instrument,
) -> Tried<Vec<Varied>> {
    let arguments = names(subject.variants.iter());
    let leaves_one_out = arguments
        .iter()
        .any(|argument| subject.step.argument(argument).is_none());
    if subject.tool.form.is_none() || !leaves_one_out || !lab.has_fresh_pages() {
        return try_each(lab, subject, &subject.variants, instrument, Way::Plain).await;
    }
    let mut tried = Vec::new();
    for (index, argument) in arguments.into_iter().take(MOST_RESTARTS).enumerate() {
        if index > 0 {
            fill::restart(lab, subject, None).await?;
        }
        let own = Vec::from_iter(
            subject
                .variants
                .iter()
                .filter(|variant| variant.argument == argument),
        );
        tried.extend(try_each(lab, subject, own, instrument, Way::Plain).await?);
    }
    Ok(tried)
}

/// For a tool that writes to a server. Only the variants that leave little behind reach it, and we answer the writes of the others.
pub(super) async fn try_with_a_server(
    lab: &mut Lab<'_>,
    subject: &Subject,
    first: &Around,
    instrument: &Instrument,
) -> Tried<Vec<Varied>> {
    let answers = &first.recording;
    let (mut real, mut answered) = (Vec::new(), Vec::new());
    for variant in &subject.variants {
        let is_real = match variant.variation {
            Variation::Choice => subject.leaves_nothing || real.len() < MOST_REAL_VARIANTS,
            Variation::Identifier | Variation::Further => false,
            _ => subject.leaves_nothing,
        };
        if is_real {
            real.push(variant);
        } else {
            answered.push(variant);
        }
    }
    let has_a_witness =
        first.readings.iter().any(Reading::has_changed) && !first.write.execution.navigated;
    let way = if has_a_witness {
        Way::Followed(first)
    } else {
        Way::Plain
    };
    let mut tried = try_each(lab, subject, real, instrument, way).await?;
    if lab.offers(&subject.tool.name) {
        lab.answer_writes(answers)?;
    }
    tried.extend(try_each(lab, subject, answered, instrument, Way::Answered(answers)).await?);
    Ok(tried)
}

/// The tool without the optional argument that we gave it, if that has left nothing for its other arguments to filter.
pub(super) fn without_its_filter(subject: &Subject) -> Option<Subject> {
    let absent = subject
        .variants
        .iter()
        .find(|variant| variant.variation == Variation::Absent)?;
    let answer = Answer::of(subject.execution()?);
    let is_a_filter =
        subject.stays_in_the_page() && !Vocabulary::Editing.is_in(&stems(&subject.tool.name));
    if !is_a_filter || answer.lists().is_empty() || !answer.is_empty() {
        return None;
    }
    Some(subject.rebased(&subject.url, &subject.set_up, &absent.step))
}
