//! The experiments on a tool that changes something.

use gauge_cdp::Recording;
use gauge_taxonomy::site::SymptomKind;
use gauge_taxonomy::trial::Cause;

use super::around::Around;
use super::first_write::find_effect;
use super::lab::{Lab, brief};
use super::variants::{Varied, Way};
use super::{
    Round, Tried, among_others, arguments, cached, combinations, crashes, drawings, effects,
    failures, input, late_drawing, listed_id, missing_page, no_effect, read_back, redraw, refusals,
    refused_tool, series, stale_page, unapplied, unknown_id, variants, write_arguments,
};
use crate::check::plan::{Subject, Variant, Variation, WrongCall};

const MOST_OTHER_WRITES: usize = 2;

/// What looked wrong on the page that the variants were tried on, and is to be tried again on a fresh one.
#[derive(Default)]
struct Suspects<'s> {
    wrong_calls: Vec<&'s WrongCall>,
    redraws: Vec<String>,
}

pub(super) async fn prove(lab: &mut Lab<'_>, subject: &Subject, round: Round) -> Tried {
    if subject.works() && missing_page::leads_nowhere(lab, subject).await? {
        return Ok(());
    }
    listed_id::try_it(lab, subject).await?;
    let was_held = subject
        .record
        .ending
        .as_ref()
        .is_err_and(|why| why.kind == Cause::HeldBack);
    if was_held || subject.works() && subject.record.has_written() && !subject.may_write_again {
        return without_the_server(lab, subject).await;
    }
    if !subject.works() {
        return refused_tool::try_all(lab, subject).await;
    }
    let experiments = lab.experiments;
    let widened = variants::without_its_filter(subject);
    let subject = widened.as_ref().unwrap_or(subject);
    // The other experiments neither wait that long nor look that far, and would only confirm their mistake.
    if late_drawing::explains_a_doubt(lab, subject).await?
        || no_effect::is_out_of_sight(lab, subject).await?
    {
        return Ok(());
    }
    let Some((around, subject)) = find_effect(lab, subject, round).await? else {
        return experiments.end_without_a_call();
    };
    let subject = &subject;
    let answers = subject.record.has_written().then_some(&around.recording);
    let mark = lab.mark.clone();
    let mut suspects = Suspects::default();
    let has_fresh_pages = subject.stays_in_the_page() && lab.has_fresh_pages();
    let (variants, fuller) = try_variants(lab, subject, &around, round).await?;
    unapplied::note_stale_echoes(experiments, subject, &around.write, &variants);
    if round == Round::First {
        arguments::judge_reader(
            experiments,
            subject,
            &around.write,
            if around.has_effect() { &[] } else { &variants },
        );
        if has_fresh_pages {
            suspects.wrong_calls = refusals::find_suspects(lab, subject, &around).await?;
            suspects.redraws = redraw::find_suspects(lab, subject, &around).await?;
        } else if around.write.execution.has_written() {
            unknown_id::try_requests(lab, subject, &around).await?;
        }
    }
    lab.mark = mark;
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
        crashes::confirm(lab, fuller.as_ref().unwrap_or(subject), &variants).await?;
        combinations::try_all(lab, subject, Some(&around)).await?;
    }
    Ok(())
}

/// Gives the calls, and the tool with the longer set-up that they were made after, if they were.
async fn try_variants(
    lab: &mut Lab<'_>,
    subject: &Subject,
    first: &Around,
    round: Round,
) -> Tried<(Vec<Varied>, Option<Subject>)> {
    let experiments = lab.experiments;
    let is_a_series =
        subject.stays_in_the_page() && lab.has_fresh_pages() && !first.write.execution.navigated;
    if round == Round::Second && !experiments.log().doubts(subject, &series::SYMPTOMS) {
        return Ok((Vec::new(), None));
    }
    let instrument = if first.write.watched.keys_read.is_some() {
        input::watching()
    } else {
        brief()
    };
    let mut fuller = None;
    let tried = if is_a_series {
        fuller = series::start_after_other_writers(lab, subject, first).await?;
        series::follow(lab, fuller.as_ref().unwrap_or(subject), first, &instrument).await?
    } else if round == Round::Second {
        Vec::new()
    } else if subject.record.has_written() {
        effects::note_write_to_a_server(experiments, subject, first);
        unknown_id::remove_again(lab, subject, first).await?;
        variants::try_with_a_server(lab, subject, first, &instrument).await?
    } else {
        variants::try_each(lab, subject, &subject.variants, &instrument, Way::Plain).await?
    };
    let followed = tried.iter().filter_map(|varied| varied.around.as_ref());
    stale_page::note_drawn_by_readers(experiments, subject, first, followed.clone());
    drawings::note_later_writes(experiments, subject, followed.clone());
    let writes = [first]
        .into_iter()
        .chain(followed)
        .filter(|around| around.write.has_worked());
    read_back::judge(experiments, subject, &Vec::from_iter(writes));
    Ok((tried, fuller))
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
    let mut steps = vec![step];
    // With no reader and a page that does not follow, nothing has shown which write does more than ask for the present state.
    if !first.has_a_lasting_effect() {
        let is_a_choice = |variant: &&Variant| variant.variation == Variation::Choice;
        steps.extend(
            subject
                .variants
                .iter()
                .filter(is_a_choice)
                .take(MOST_OTHER_WRITES)
                .map(|variant| &variant.step),
        );
    }
    redraw::confirm(lab, subject, &steps, &suspects.redraws).await;
    // A write that the page has not followed is compared with those of other tools, which takes a second observation.
    if first.is_seen_only_by_a_reader()
        && !late_drawing::draws_late(lab, subject, subject.route(), step).await?
    {
        let again = write_arguments::write_afresh(lab, subject, step, None).await?;
        drawings::note(lab.experiments, subject, &again);
    }
    cached::try_readers(lab, subject, first).await?;
    among_others::try_it(lab, subject, first).await?;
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
