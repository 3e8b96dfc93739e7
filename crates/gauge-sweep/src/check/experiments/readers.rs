//! The experiments on a tool that only reads.

use std::collections::BTreeSet;

use gauge_cdp::{Edit, Snapshot};
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::Assessment;

use super::answer::{Answer, is_telling, leaves, occurrences, steady};
use super::around::parts_with_other_text;
use super::call_log::without_the_log;
use super::lab::{Lab, Observed, brief};
use super::{
    Round, Tried, arguments, broad_search, combinations, crashes, effects, empty, examples, fill,
    idle_reader_argument, input, listed_id, reader_effects, refusals, refused_tool, results,
    searches, unapplied, variants, volatile, wrong_item,
};
use crate::check::plan::Subject;

/// A pick between two answers comes up this often in a row once in 4,096 checks.
const REPEATS_OF_A_RANDOM_READER: usize = 12;
const REPEATS_FOR_A_DURATION: usize = 4;

pub(super) async fn prove(lab: &mut Lab<'_>, subject: &Subject, round: Round) -> Tried {
    let experiments = lab.experiments;
    listed_id::try_it(lab, subject).await?;
    if !subject.works() {
        return refused_tool::try_all(lab, subject).await;
    }
    let widened = match variants::without_its_filter(subject) {
        None => broad_search::find(lab, subject).await?,
        widened => widened,
    };
    let subject = widened.as_ref().unwrap_or(subject);
    if round == Round::Second {
        lab.close().await;
    }
    if fill::filled_route(lab, subject).is_some() {
        fill::restart(lab, subject, None).await?;
    } else {
        lab.share(subject.route()).await?;
    }
    let was_at_rest = lab.page()?.page.is_at_rest().await?;
    let (before, tools) = (lab.snapshot(None).await?, lab.tool_names());
    let (mut base, instrument) = input::first_call(lab, subject, round).await?;
    if base.assessment == Assessment::Suspect {
        // Its trial has passed, as the page happened to change by itself just then.
        let message = format!(
            "{} answers nothing, and changes nothing",
            experiments.say(&base.call)
        );
        let symptom = Symptom::new(SymptomKind::AlwaysEmpty, &subject.tool.name, message);
        experiments.log().suspect(subject, "", symptom);
    }
    if !base.has_worked() {
        return experiments.end_without_a_call();
    }
    experiments.note_call(subject, &base);
    effects::note_kept_tools(lab, subject, &base, &tools);
    let sources = wrong_item::sources(lab, subject);
    if !base.execution.exceptions.is_empty() && lab.offers(&subject.tool.name) {
        let after = lab.snapshot(None).await?;
        results::note_error_on_page(experiments, subject, &base, [&before.text, &after.text]);
    }
    if !base.execution.changes.is_empty() && lab.offers(&subject.tool.name) {
        let after = lab.lasting_snapshot(None).await?;
        let edits = without_the_log(&after.edits, &subject.tool.name, &[]);
        reader_effects::note_shown_item(experiments, subject, &sources, &base, &edits);
        reader_effects::note_shown_answer(experiments, subject, &base, &edits);
        wrong_item::judge_view(experiments, subject, &sources, &base, &edits);
        if agrees_with_its_view(&base, &edits) {
            let sentence = "Its answer agrees with what it draws on the page.";
            experiments
                .log()
                .note_evidence(subject, sentence.to_owned());
        }
        let is_restless = !was_at_rest || lab.page()?.page.has_timers().await?;
        let mut log = experiments.log();
        let notes = log.of(subject);
        notes.leaves_the_page = after.address == before.address && edits.is_empty();
        notes.opens_a_view = !notes.leaves_the_page && !is_restless;
        if !is_restless && subject.sends_nothing() {
            let data = [base.answer.leaves(), leaves(&base.call.arguments)].concat();
            notes
                .proof
                .behaviour
                .parts
                .extend(parts_with_other_text(&edits, &data));
        }
    }
    if let Some(sentence) = agreement(&base, &before) {
        experiments
            .log()
            .note_evidence(subject, sentence.to_owned());
    }
    experiments.log().note_tried(
        subject,
        "its answer against the page, the storage and the server's responses",
    );
    let is_repeatable = repeat(lab, subject, &base).await?;
    base.answer = experiments.answer_of(subject.step.tool, &base.execution);
    let variants = variants::try_on_a_reader(lab, subject, &instrument).await?;
    experiments.log().of(subject).sets_the_view |=
        variants.iter().any(|varied| varied.markup.is_some());
    arguments::judge_reader(experiments, subject, &base, &variants);
    idle_reader_argument::try_all(lab, subject, &base, &variants).await?;
    unapplied::note_stale_echoes(experiments, subject, &base, &variants);
    wrong_item::judge_reader(experiments, subject, &sources, &base, &variants);
    reader_effects::note(experiments, subject, &sources, &base, &variants);
    let is_in_doubt = experiments
        .log()
        .doubts(subject, &[SymptomKind::DeadExample]);
    if is_repeatable && (round == Round::First || is_in_doubt) {
        examples::try_all(lab, subject).await?;
    }
    if round == Round::First {
        let calls = Vec::from_iter(
            [&base]
                .into_iter()
                .chain(variants.iter().map(|varied| &varied.observed)),
        );
        empty::try_own_items(lab, subject, &calls).await?;
        searches::try_all(lab, subject, &base).await?;
        refusals::try_reader(lab, subject, &sources, &base).await?;
        input::judge(lab, subject, &base, &variants, None).await?;
        crashes::confirm(lab, subject, &variants).await?;
        combinations::try_all(lab, subject, None).await?;
    }
    Ok(())
}

/// Makes the call again, and notes what in its answer varies by itself. False if it refuses a second call, as it then may its example too.
async fn repeat(lab: &mut Lab<'_>, subject: &Subject, base: &Observed) -> Tried<bool> {
    let experiments = lab.experiments;
    let is_random = base.watched.used_randomness && subject.sends_nothing();
    let repeats = if is_random {
        REPEATS_OF_A_RANDOM_READER
    } else if volatile::may_have_a_duration(&base.answer) {
        REPEATS_FOR_A_DURATION
    } else {
        1
    };
    for _ in 0..repeats {
        if !lab.offers(&subject.tool.name) {
            break;
        }
        let again = lab
            .send(
                subject.step.tool,
                base.call.clone(),
                &subject.sent,
                &brief(),
            )
            .await?;
        experiments.note_call(subject, &again);
        if !again.has_worked() {
            return Ok(false);
        }
        let mut log = experiments.log();
        let notes = log.of(subject);
        if !again.answer.repeats(&base.answer) && !notes.volatile.learn(&base.answer, &again.answer)
        {
            notes.is_unsteady = true;
            break;
        }
    }
    Ok(true)
}

/// True if the call has drawn two or more figures of its answer, each in an element that does not just repeat that answer.
fn agrees_with_its_view(observed: &Observed, edits: &[Edit]) -> bool {
    fn figures_in(text: &str) -> BTreeSet<&str> {
        let runs = text.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
        let figures = runs.map(|run| run.trim_matches('.'));
        figures.filter(|figure| !figure.is_empty()).collect()
    }
    let (answer, given) = (
        steady(&observed.answer.text()),
        observed.call.arguments.to_string(),
    );
    let told = &figures_in(&answer) - &figures_in(&given);
    let drawn = edits
        .iter()
        .filter(|edit| edit.is_new)
        .map(|edit| figures_in(&edit.text));
    let drawn = BTreeSet::from_iter(drawn.filter(|figures| !told.is_subset(figures)).flatten());
    let shared = told.intersection(&drawn).count();
    shared >= 2 && 2 * shared > told.len()
}

/// What shows that the answer is the app's own data, and no constant.
fn agreement(observed: &Observed, before: &Snapshot) -> Option<&'static str> {
    let mut own = observed
        .execution
        .activity
        .requests
        .iter()
        .filter(|request| request.is_to_own_server() && request.awaited)
        .peekable();
    if own.peek().is_some() && own.all(|request| request.has_failed()) {
        return None;
    }
    let arguments = observed.call.arguments.to_string();
    let mut values = observed.answer.shown_values();
    if observed.answer.0.is_string() {
        // A sentence agrees by the words that the page has too.
        let text = observed.answer.text();
        let lines = before
            .text
            .lines()
            .map(str::trim)
            .filter(|line| line.len() >= 8 && is_telling(line) && occurrences(&text, line) > 0);
        values.extend(lines.take(3).map(str::to_owned));
    }
    // A page shows 12500 as "12,500".
    let figures = before.text.replace([',', '\u{a0}', '\u{202f}'], "");
    let numbers = observed
        .answer
        .leaves()
        .into_iter()
        .filter(|leaf| leaf.value.is_number())
        .map(|leaf| leaf.value.to_string());
    let shown_numbers = numbers
        .take(40)
        .filter(|number| {
            number.len() >= 3
                && !number.ends_with("00")
                && !arguments.contains(number)
                && occurrences(&figures, number) > 0
        })
        .count();
    values.retain(|value| !arguments.contains(value.as_str()));
    let is_in = |text: &str| {
        let found = values
            .iter()
            .filter(|value| occurrences(text, value) > 0)
            .count();
        found >= 2 || found == 1 && values.len() <= 3
    };
    let from_the_server = |body: &String| {
        let sent = Answer(
            gauge_taxonomy::text::parse_foreign_json(body).unwrap_or_else(|| body.as_str().into()),
        );
        is_in(&sent.text())
            || !sent.is_empty()
                && sent.is_data()
                && observed.answer.0.to_string().contains(&sent.0.to_string())
    };
    if observed.watched.received.iter().any(from_the_server) {
        Some("Its answer holds what its server sent.")
    } else if is_in(&before.text) || shown_numbers >= 2 {
        Some("Its answer agrees with what the page shows.")
    } else if is_in(&before.stored) {
        Some("Its answer agrees with what the page has stored.")
    } else {
        None
    }
}
