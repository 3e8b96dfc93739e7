//! Reads, writes, reads at once, reads again when the page is quiet, reloads, and reads.

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::suite::{ExpectedCall, ToolCall};
use gauge_taxonomy::trial::Sent;

use super::answer::{Answer, leaves};
use super::around::{Around, Reading};
use super::call_log::without_the_log;
use super::items::lines_as_records;
use super::lab::{Lab, Observed, brief};
use super::wall_clock::without_the_time;
use super::witnesses::{readers_beside, readers_elsewhere};
use super::{Tried, effects, stale_page};
use crate::check::plan::{Step, Subject};
use crate::target::Handle;

const MOST_READERS_IN_A_SERIES: usize = 2;

/// How far a write is followed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    OnThePage,
    /// Through a reload too, and to the readers of other pages.
    Everywhere,
}

/// Makes the write of `step` on the page that is open, with its readers called around it.
pub(super) async fn observe(
    lab: &mut Lab<'_>,
    subject: &Subject,
    step: &Step,
    instrument: Instrument,
    depth: Depth,
) -> Tried<Around> {
    let readers = readers_beside(lab, subject);
    observe_with(
        lab,
        subject,
        step,
        &subject.sent,
        instrument,
        depth,
        readers,
    )
    .await
}

/// The same for one write of a series, whose results no later call refers to. Where some readers have followed the `first` write, the others are not called.
pub(super) async fn observe_aside(
    lab: &mut Lab<'_>,
    subject: &Subject,
    first: &Around,
    step: &Step,
    sent: &Sent,
    instrument: &Instrument,
) -> Tried<Around> {
    let made = lab.calls().count();
    let moved = Vec::from_iter(
        first
            .readings
            .iter()
            .filter(|reading| reading.has_changed())
            .map(|reading| reading.tool),
    );
    let mut readers = readers_beside(lab, subject);
    readers.retain(|reader| moved.is_empty() || moved.contains(&reader.step.tool));
    readers.truncate(MOST_READERS_IN_A_SERIES);
    let around = observe_with(
        lab,
        subject,
        step,
        sent,
        instrument.clone(),
        Depth::OnThePage,
        readers,
    )
    .await;
    lab.keep_calls(made);
    around
}

/// Makes the call of a tool that refuses it, and gives its readers' answers around that.
pub(super) async fn observe_a_refusal(
    lab: &mut Lab<'_>,
    subject: &Subject,
) -> Tried<(Observed, Vec<Reading>)> {
    let call = lab.resolve(&subject.step)?;
    let mut readings = Vec::new();
    for reader in readers_beside(lab, subject) {
        readings.extend(read_before(lab, reader, &call, &[]).await?);
    }
    let refused = lab
        .send(
            subject.step.tool,
            call,
            &subject.sent,
            &Instrument::default(),
        )
        .await?;
    for reading in &mut readings {
        reading.after = read_again(lab, subject, reading, &refused.call).await?;
    }
    Ok((refused, readings))
}

async fn observe_with(
    lab: &mut Lab<'_>,
    subject: &Subject,
    step: &Step,
    sent: &Sent,
    mut instrument: Instrument,
    depth: Depth,
    readers: Vec<&Subject>,
) -> Tried<Around> {
    let experiments = lab.experiments;
    let call = lab.resolve(step)?;
    let earlier = Vec::from_iter(
        lab.calls()
            .filter_map(|made| Some((made.call.clone(), made.execution.clone()?))),
    );
    let tools_before = lab.tool_names();
    let latest = std::mem::take(&mut lab.latest_answers);
    let mut readings = Vec::new();
    for reader in readers {
        readings.extend(read_before(lab, reader, &call, &latest).await?);
    }
    let groups = Vec::from_iter(readings.iter().map(|reading| reading.before.shown_values()));
    let mut before = lab.lasting_snapshot(Some(&groups)).await?;
    if depth == Depth::Everywhere {
        let is_quiet = |reading: &&Reading| {
            let execution = experiments
                .subject(reading.tool)
                .filter(|reader| !experiments.log().of(reader).sets_the_view)
                .and_then(Subject::execution);
            execution.is_some_and(|execution| {
                execution.changes.is_empty()
                    && execution
                        .activity
                        .requests
                        .iter()
                        .all(|request| !request.is_write())
            })
        };
        instrument.readers = readings
            .iter()
            .filter(is_quiet)
            .map(|reading| reading.call.clone())
            .collect();
    }
    // Its timers are run for it, but a request that they would send is held back.
    instrument.is_brief = depth == Depth::OnThePage && subject.awaits_its_requests();
    let write = lab.send(step.tool, call, sent, &instrument).await?;
    let is_silent = |(call, execution): &&(ToolCall, gauge_taxonomy::trial::Execution)| {
        let is_a_writer = experiments
            .subjects
            .iter()
            .any(|other| other.tool.name == call.tool && !other.only_reads());
        is_a_writer
            && execution
                .changes
                .iter()
                .all(|change| change.kind.is_lasting())
    };
    let (text_at_once, mut after) = if write.has_worked() {
        let text = lab.page()?.page.text().await?;
        if depth == Depth::Everywhere && write.execution.has_written() {
            stale_page::wait_for_a_refresh(lab, subject).await?;
        }
        (text, lab.lasting_snapshot(None).await?)
    } else {
        before.edits.clear();
        (String::new(), before.clone())
    };
    // This comes before the readers, whose toasts would leave timers of their own.
    let has_timers =
        !write.has_worked() || depth == Depth::OnThePage || lab.page()?.page.has_timers().await?;
    // A form that gives way to a word of thanks for a moment is back by now.
    if write.has_worked() && !write.execution.navigated && lab.tool_names() != tools_before {
        lab.page()?.settle_again(&[]).await?;
    }
    if write.has_worked() && depth == Depth::Everywhere {
        effects::note_kept_tools(lab, subject, &write, &tools_before);
    }
    let toasts = after.toasts.clone();
    for snapshot in [&mut before, &mut after] {
        let lines = snapshot
            .text
            .lines()
            .filter(|line| !toasts.iter().any(|toast| toast == line.trim()));
        snapshot.text = Vec::from_iter(lines).join("\n");
    }
    let mut earlier_answers = Vec::from_iter(earlier.iter().map(|(_, made)| Answer::of(made)));
    let answers = readings.iter().map(|reading| &reading.before);
    let records = Vec::from_iter(answers.chain(&earlier_answers).filter_map(lines_as_records));
    earlier_answers.extend(records);
    let mut around = Around {
        recording: lab
            .page()
            .map_or_else(|_| Recording::successes(), |page| page.page.recording()),
        after,
        text_at_once,
        edits: Vec::new(),
        drawn_by_readers: Vec::new(),
        has_timers,
        has_other_tools: lab.tool_names() != tools_before,
        before,
        write,
        reloaded: None,
        readings,
        elsewhere: Vec::new(),
        earlier_answers,
        silent_writes: earlier
            .iter()
            .filter(is_silent)
            .map(|(call, _)| call.clone())
            .collect(),
        is_on_a_clean_page: earlier.iter().all(|(call, _)| {
            experiments
                .subjects
                .iter()
                .any(|other| other.tool.name == call.tool && other.only_reads())
        }),
        step: (earlier.len() == subject.set_up.len()).then(|| step.clone()),
    };
    if !around.write.has_worked() {
        return Ok(around);
    }
    let may_be_logged = around.readings.iter().any(|reading| {
        let reader = experiments.subject(reading.tool);
        reader
            .and_then(Subject::execution)
            .is_some_and(|execution| !execution.changes.is_empty())
    });
    let watches_its_readers =
        !may_be_logged && depth == Depth::OnThePage && around.write.execution.has_written();
    if watches_its_readers {
        stale_page::wait_for_pushes(lab, subject).await?;
    }
    for reading in &mut around.readings {
        reading.after = read_again(lab, subject, reading, &around.write.call).await?;
    }
    if watches_its_readers && around.readings.iter().any(Reading::has_changed) {
        around.drawn_by_readers = stale_page::drawn_by_readers(lab, subject).await;
    }
    let mut of_reads = Vec::new();
    // A reader that opens a view of its own replaces what the write has drawn, as it would a log's last entry.
    if may_be_logged && !around.after.edits.is_empty() && !around.has_drawn_a_view() {
        of_reads = lab.lasting_snapshot(None).await.unwrap_or_default().edits;
    }
    let edits = without_the_log(&around.after.edits, &subject.tool.name, &of_reads);
    around.edits = without_the_time(edits, &around.after.time);

    if depth == Depth::OnThePage {
        let answers = around
            .readings
            .iter()
            .filter_map(|reading| Some((reading.call.clone(), reading.after.clone()?)));
        lab.latest_answers = answers.collect();
    } else {
        // What follows is more evidence, which a page that does not load again cannot take away.
        if let Err(why) = follow_further(lab, subject, &mut around).await {
            tracing::debug!(
                "{} was not followed to its end: {}",
                subject.tool.name,
                why.cause
            );
            lab.close().await;
        }
    }
    Ok(around)
}

async fn follow_further(lab: &mut Lab<'_>, subject: &Subject, around: &mut Around) -> Tried {
    // A reload would lose the state that a test has reached.
    if lab.page()?.page.is_lent() {
        return Ok(());
    }
    // Loading the address that a form has led to could send its write again.
    let is_reloaded = around.is_lasting() && !around.write.execution.navigated;
    if is_reloaded {
        let page = lab.page()?;
        page.page.reload().await?;
        page.capture = page.page.settle_reloaded().await?;
        around.reloaded = Some(lab.snapshot(None).await?);
        for reading in &mut around.readings {
            reading.reloaded = read_again(lab, subject, reading, &around.write.call).await?;
        }
    }
    let elsewhere = readers_elsewhere(lab, subject);
    for reader in &elsewhere {
        let Some((execution, page)) = reader.execution().zip(reader.page.as_ref()) else {
            continue;
        };
        let mut place = ExpectedCall::new(&reader.tool.name);
        place.url = Some(page.clone());
        lab.go_to(&place).await?;
        let mut reading = Reading {
            tool: reader.step.tool,
            call: lab.resolve(&reader.step)?,
            before: lab.experiments.answer_of(reader.step.tool, execution),
            is_partial: !lab.experiments.log().of(reader).volatile.is_empty(),
            after: None,
            reloaded: None,
        };
        reading.after = read_again(lab, subject, &reading, &around.write.call).await?;
        around.elsewhere.push(reading);
    }
    if !elsewhere.is_empty()
        || is_reloaded && (!around.is_on_a_clean_page || subject.step.call.is_elsewhere())
    {
        lab.close().await;
    }
    Ok(())
}

/// A reader that takes an id or a choice of the same name as the write is asked about the same one.
async fn read_before(
    lab: &mut Lab<'_>,
    reader: &Subject,
    write: &ToolCall,
    latest: &[(ToolCall, Answer)],
) -> Tried<Option<Reading>> {
    let mut step = reader.step.clone();
    let slots = Slot::all_of(&reader.tool);
    for given in leaves(&write.arguments) {
        let is_a_choice = slots
            .iter()
            .any(|slot| slot.name == given.key && slot.choices.contains(given.value));
        let own = step
            .call
            .example_arguments
            .as_mut()
            .and_then(|arguments| arguments.get_mut(given.key));
        if let Some(own) = own
            && (given.is_an_id() || is_a_choice)
        {
            *own = given.value.clone();
        }
    }
    let Ok(call) = lab.resolve(&step) else {
        return Ok(None);
    };
    let before = match latest.iter().find(|(known, _)| *known == call) {
        Some((_, answer)) => answer.clone(),
        None => {
            let observed = lab
                .send(step.tool, call.clone(), &reader.sent, &brief())
                .await?;
            if !observed.has_worked() {
                return Ok(None);
            }
            observed.answer
        }
    };
    Ok(Some(Reading {
        tool: step.tool,
        call,
        before,
        is_partial: !lab.experiments.log().of(reader).volatile.is_empty(),
        after: None,
        reloaded: None,
    }))
}

async fn read_again(
    lab: &mut Lab<'_>,
    writer: &Subject,
    reading: &Reading,
    write: &ToolCall,
) -> Tried<Option<Answer>> {
    let experiments = lab.experiments;
    let Some(reader) = experiments
        .subject(reading.tool)
        .filter(|reader| lab.offers(&reader.tool.name))
    else {
        return Ok(None);
    };
    // The write may have taken away the very item that the reader is asked for.
    let mut sent = Sent::default();
    if leaves(&reading.call.arguments)
        .iter()
        .any(|leaf| leaf.is_an_id())
    {
        sent.origin = gauge_taxonomy::trial::Origin::Guessed;
        sent.guesses_an_identifier = true;
    }
    let observed = lab
        .send(reading.tool, reading.call.clone(), &sent, &brief())
        .await?;
    experiments.note_call_by(writer, reader, &observed);
    experiments
        .log()
        .note_tried(reader, &format!("a call after `{}`", writer.tool.name));
    if let Some((detail, symptom)) = experiments.crash(
        reader,
        &observed,
        &format!("after {}", experiments.say(write)),
    ) {
        experiments.log().suspect(writer, &detail, symptom);
    }
    Ok(observed
        .ending
        .as_ref()
        .is_ok_and(|verdict| {
            verdict.outcome.passes() || verdict.rule == Some(gauge_taxonomy::trial::Reason::Refused)
        })
        .then_some(observed.answer))
}
