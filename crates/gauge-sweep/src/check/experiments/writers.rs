//! The experiments on a tool that changes something.

use std::collections::{HashSet, VecDeque};

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::site::SymptomKind;
use gauge_taxonomy::trial::Cause;
use gauge_taxonomy::words::{Intent, Vocabulary, stems};

use super::answer::Answer;
use super::around::{Around, Reading};
use super::around_write::{self, Depth};
use super::call_log::TextChange;
use super::crashes::Varied;
use super::lab::{Lab, Route, brief};
use super::nouns::shares_a_noun;
use super::{
    Experiments, Round, Tried, arguments, cached, crashes, drawings, failures, input, no_effect,
    redraw, refusals, results, unapplied, write_arguments, wrong_item,
};
use crate::check::plan::{Step, Subject, Variant, Variation, WrongCall};
use crate::clock;

/// Of a tool that leaves a record behind on the server each time.
const MOST_REAL_VARIANTS: usize = 7;
const MOST_OTHER_CHOICES: usize = 2;

/// What looked wrong on the page that the variants were tried on, and is to be tried again on a fresh one.
#[derive(Default)]
struct Suspects<'s> {
    wrong_calls: Vec<&'s WrongCall>,
    redraws: Vec<String>,
}

pub(super) async fn prove(lab: &mut Lab<'_>, subject: &Subject, round: Round) -> Tried {
    let was_held = subject
        .record
        .ending
        .as_ref()
        .is_err_and(|why| why.kind == Cause::HeldBack);
    if was_held || subject.works() && subject.record.has_written() && !subject.may_write_again {
        return without_the_server(lab, subject).await;
    }
    if !subject.works() {
        return results::try_refused_tool(lab, subject).await;
    }
    let experiments = lab.experiments;
    let widened = without_its_filter(subject);
    let subject = widened.as_ref().unwrap_or(subject);
    let Some((around, subject)) = find_effect(lab, subject, round).await? else {
        return Ok(());
    };
    let subject = &subject;
    let answers = subject.record.has_written().then_some(&around.recording);
    let mark = lab.mark.clone();
    let mut variants = Vec::new();
    let mut suspects = Suspects::default();
    let has_fresh_pages = subject.stays_in_the_page() && lab.has_fresh_pages();
    if round == Round::First {
        let instrument = if around.write.watched.keys_read.is_some() {
            input::watching()
        } else {
            brief()
        };
        variants = try_variants(lab, subject, &instrument, answers).await?;
        arguments::judge_reader(
            experiments,
            subject,
            &around.write,
            if around.has_effect() { &[] } else { &variants },
        );
        unapplied::note_stale_echoes(experiments, subject, &around, &variants);
        if has_fresh_pages {
            crashes::try_twice(lab, subject).await?;
            suspects.wrong_calls = refusals::find_suspects(lab, subject, &around).await?;
            suspects.redraws = redraw::find_suspects(lab, subject).await?;
        }
        lab.mark = mark;
    }
    if round == Round::First
        || experiments
            .log()
            .doubts(subject, &[SymptomKind::IgnoredArgument])
    {
        write_arguments::compare(lab, subject, &around, round, answers).await?;
    }
    if round == Round::First {
        input::judge(lab, subject, &around.write, &variants, answers).await?;
        if has_fresh_pages {
            try_on_fresh_pages(lab, subject, &around, &suspects).await?;
        }
        failures::try_all(lab, subject, answers).await?;
        crashes::confirm(lab, subject, &variants).await?;
    }
    Ok(())
}

/// The tool without the optional argument that we gave it, if that has left nothing for its other arguments to filter.
fn without_its_filter(subject: &Subject) -> Option<Subject> {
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

/// The experiments that compare pages which start alike, as those of a tool that writes to a server do not.
async fn try_on_fresh_pages(
    lab: &mut Lab<'_>,
    subject: &Subject,
    first: &Around,
    suspects: &Suspects<'_>,
) -> Tried {
    let step = first.step.as_ref().unwrap_or(&subject.step);
    for wrong in &suspects.wrong_calls {
        if refusals::confirm(lab, subject, wrong, step).await? {
            break;
        }
    }
    redraw::confirm(lab, subject, step, &suspects.redraws).await;
    // A write that the page has not followed is compared with those of other tools, which takes a second observation.
    if first.edits.is_empty() && first.readings.iter().any(Reading::has_changed) {
        let again = write_arguments::write_afresh(lab, subject, step, None).await?;
        drawings::note(lab.experiments, subject, &again);
    }
    cached::try_readers(lab, subject, first).await?;
    wrong_item::try_among_others(lab, subject, first).await?;
    cached::try_second_write(lab, subject, first).await
}

/// For a tool whose write may not reach the server, or not again.
async fn without_the_server(lab: &mut Lab<'_>, subject: &Subject) -> Tried {
    let changes = subject
        .execution()
        .map_or(&[][..], |execution| &execution.changes);
    if subject.works()
        && changes.iter().any(|change| {
            matches!(
                change.kind,
                gauge_taxonomy::trial::ChangeKind::Dom | gauge_taxonomy::trial::ChangeKind::Url
            )
        })
    {
        lab.experiments
            .log()
            .note_evidence(subject, "Its change is seen on the page.".to_owned());
    }
    let answers = Recording::successes();
    lab.restart(subject.route(), Some(&answers)).await?;
    let observed = lab
        .call(&subject.step, &subject.sent, &input::watching())
        .await?;
    if observed.has_worked() {
        input::judge(lab, subject, &observed, &[], Some(&answers)).await?;
    }
    failures::try_all(lab, subject, Some(&answers)).await
}

/// The writes to try until one has an effect. The first value may be the present state, or there may be nothing to act on.
fn writes_to_try(subject: &Subject, round: Round) -> Vec<(Route<'_>, &Step)> {
    let is_on_the_server = subject.record.has_written();
    let is_safe = |variant: &&Variant| match variant.variation {
        Variation::Choice | Variation::Value => {
            variant.sent.origin <= subject.sent.origin.max(gauge_taxonomy::trial::Origin::Free)
        }
        Variation::Identifier => !is_on_the_server,
        _ => false,
    };
    let mut others = Vec::from_iter(subject.variants.iter().filter(is_safe));
    others.sort_by_key(|variant| {
        (
            variant.variation != Variation::Identifier,
            variant.variation != Variation::Choice,
        )
    });
    let mut writes = vec![(subject.route(), &subject.step)];
    writes.extend(
        others
            .first()
            .map(|variant| (subject.route(), &variant.step)),
    );
    // The server still has the value of the last write. A tool that always takes a list's first item is right about that one.
    let has_another_item = others
        .first()
        .is_some_and(|variant| variant.variation == Variation::Identifier);
    let repeats_itself = is_on_the_server && !subject.step.call.is_marked();
    if repeats_itself && round == Round::First || has_another_item {
        writes.reverse();
    }
    if has_another_item {
        let another_value = others
            .iter()
            .find(|variant| variant.variation != Variation::Identifier);
        writes.extend(another_value.map(|variant| (subject.route(), &variant.step)));
    }
    if !is_on_the_server {
        // Which argument has the present state for its value is not known.
        let mut arguments =
            HashSet::<&String>::from_iter(others.first().map(|variant| &variant.argument));
        let choices = others.iter().filter(|variant| {
            variant.variation == Variation::Choice && arguments.insert(&variant.argument)
        });
        for variant in choices.take(MOST_OTHER_CHOICES) {
            if writes.iter().all(|(_, step)| **step != variant.step) {
                writes.push((subject.route(), &variant.step));
            }
        }
        let searches = subject
            .variants
            .iter()
            .filter(|variant| variant.variation == Variation::Nonsense);
        writes.extend(searches.map(|variant| (subject.route(), &variant.step)));
    }
    writes.extend(
        subject
            .fuller_set_up
            .iter()
            .map(|(url, set_up, step)| (Route { url, set_up, step }, step)),
    );
    writes
}

/// The write that showed most, and the tool with the call that further experiments start from. `None` if no write worked.
async fn find_effect(
    lab: &mut Lab<'_>,
    subject: &Subject,
    round: Round,
) -> Tried<Option<(Around, Subject)>> {
    let experiments = lab.experiments;
    experiments.log().note_tried(
        subject,
        "the page and its readers before and after the write",
    );
    let mut instrument = Instrument::default();
    instrument.watches_input = round == Round::First;
    let mut tried: Vec<Around> = Vec::new();
    let mut ways = Vec::new();
    let mut writes = VecDeque::from(writes_to_try(subject, round));
    while let Some((route, step)) = writes.pop_front() {
        lab.mark = clock::new_mark();
        lab.restart(route, None).await?;
        let around =
            match around_write::observe(lab, subject, step, instrument.clone(), Depth::Everywhere)
                .await
            {
                Err(why) if why.kind == Cause::NoArguments => continue,
                around => around?,
            };
        if !around.write.has_worked() {
            let is_of_the_watch = around
                .write
                .execution
                .exceptions
                .iter()
                .any(|thrown| thrown.message.contains("could not be cloned"));
            if is_of_the_watch && std::mem::take(&mut instrument.watches_input) {
                writes.push_front((route, step));
            }
            continue;
        }
        experiments.note_call(subject, &around.write);
        results::note_error_on_page(
            experiments,
            subject,
            &around.write,
            [
                &around.before.text,
                &format!("{}\n{}", around.text_at_once, around.after.text),
            ],
        );
        let is_clear = is_clear(experiments, subject, &around);
        note_changes(experiments, subject, &around);
        experiments.log().note_helpers(subject, route);
        drawings::note(experiments, subject, &around);
        tried.push(around);
        ways.push((route, step));
        if is_clear {
            break;
        }
    }
    let arounds = Vec::from_iter(&tried);
    if arounds.is_empty() {
        return Ok(None);
    }
    if round == Round::First
        && subject.stays_in_the_page()
        && arounds.iter().all(|around| !around.has_timers)
    {
        let parts = arounds.iter().flat_map(|around| around.changed_parts());
        experiments
            .log()
            .of(subject)
            .proof
            .behaviour
            .parts
            .extend(parts);
    }
    let best = arounds
        .iter()
        .enumerate()
        .max_by_key(|(index, around)| {
            let has_moved_a_reader = around.readings.iter().any(Reading::has_changed);
            let size = if around.step.is_some() {
                around.edits.len()
            } else {
                0
            };
            (
                has_moved_a_reader,
                around.has_a_lasting_effect(),
                around.has_effect(),
                size,
                around.has_effect() || *index == 0,
            )
        })
        .map_or(0, |(index, _)| index);
    experiments.judge_state(subject, arounds[best]);
    results::note_odd_page(experiments, subject, arounds[best]);
    no_effect::judge(experiments, subject, &arounds);
    refusals::judge_without_set_up(experiments, subject, &arounds);
    // Values cannot be told apart by a call that does nothing.
    let (route, step) = ways[best];
    let starts_anew = subject.stays_in_the_page()
        && !tried[0].has_a_lasting_effect()
        && tried[best].has_a_lasting_effect()
        && !tried[best].write.execution.has_written()
        && experiments.stays_in_the_page(route);
    let mut around = tried.swap_remove(best);
    if !starts_anew {
        return Ok(Some((around, subject.clone())));
    }
    around.step = Some(step.clone());
    Ok(Some((
        around,
        subject.rebased(route.url, route.set_up, step),
    )))
}

/// Notes for the baseline the kinds of change that only an experiment can see.
fn note_changes(experiments: &Experiments, subject: &Subject, around: &Around) {
    let mut log = experiments.log();
    let changes = &mut log.of(subject).proof.behaviour.changes;
    if around.text_change() == TextChange::Real && around.has_changed_the_page_for_good() {
        changes.insert("text".to_owned());
    }
    if around.write.watched.has_asked_the_user {
        changes.insert("question".to_owned());
    }
}

/// True if no other write of this tool could show more.
fn is_clear(experiments: &Experiments, subject: &Subject, around: &Around) -> bool {
    if around.readings.iter().any(Reading::has_changed) {
        return true;
    }
    if !around.has_effect() || around.expecting_reader(subject).is_some() {
        return false;
    }
    let mut readers = around
        .readings
        .iter()
        .filter_map(|reading| experiments.subject(reading.tool));
    let has_its_own_reader = readers.any(|reader| shares_a_noun(reader, subject));
    let may_have_nothing_to_undo =
        Intent::of(&subject.tool) == Intent::Undoes && !around.readings.is_empty();
    // The write may have asked for the present state, or have had nothing to act on.
    if subject.record.has_written() {
        return !has_its_own_reader;
    }
    around.has_a_lasting_effect() && !may_have_nothing_to_undo && !has_its_own_reader
}

/// Only the variants that leave little behind reach the server. We answer the writes of the others.
async fn try_variants<'s>(
    lab: &mut Lab<'_>,
    subject: &'s Subject,
    instrument: &Instrument,
    answers: Option<&Recording>,
) -> Tried<Vec<Varied<'s>>> {
    let Some(answers) = answers else {
        return crashes::try_variants(lab, subject, &subject.variants, instrument, None).await;
    };
    let is_real = |variant: &Variant| match variant.variation {
        Variation::Choice => true,
        Variation::Identifier | Variation::Further => false,
        _ => subject.leaves_nothing,
    };
    let mut tried = Vec::new();
    let mut answered = Vec::new();
    for variant in &subject.variants {
        if is_real(variant) && (subject.leaves_nothing || tried.len() < MOST_REAL_VARIANTS) {
            tried.extend(
                crashes::try_variants(
                    lab,
                    subject,
                    std::slice::from_ref(variant),
                    instrument,
                    None,
                )
                .await?,
            );
        } else {
            answered.push(variant);
        }
    }
    if lab.offers(&subject.tool.name) {
        lab.answer_writes(answers)?;
    }
    for variant in answered {
        tried.extend(
            crashes::try_variants(
                lab,
                subject,
                std::slice::from_ref(variant),
                instrument,
                Some(answers),
            )
            .await?,
        );
    }
    Ok(tried)
}
