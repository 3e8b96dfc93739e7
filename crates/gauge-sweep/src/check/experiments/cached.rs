//! Finds a reader that keeps an answer: it gives another with no read before a write, or lists a first new item and not a second.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::words::{Vocabulary, stems};
use serde_json::Value;

use super::Tried;
use super::answer::{Answer, leaves, steady};
use super::around::{Around, Reading};
use super::around_write::{self, Depth};
use super::lab::{Lab, brief};
use crate::check::plan::{Step, Subject};

/// `first` had its readers called before the write.
pub(super) async fn try_readers(lab: &mut Lab<'_>, subject: &Subject, first: &Around) -> Tried {
    let experiments = lab.experiments;
    // A reader of the set-up is always called before the write. One that takes a filter shows a cache by ignoring that.
    let can_be_tried = |reading: &&Reading| {
        reading.after.is_some()
            && subject.set_up.iter().all(|step| step.tool != reading.tool)
            && leaves(&reading.call.arguments)
                .iter()
                .all(|leaf| leaf.is_an_id())
    };
    let readings = Vec::from_iter(first.readings.iter().filter(can_be_tried));
    let Some(step) = &first.step else {
        return Ok(());
    };
    if readings.is_empty() {
        return Ok(());
    }
    let unread = write_and_read(lab, subject, step, &[], &readings).await?;
    for (reading, unread) in readings.into_iter().zip(unread) {
        let Some((unread, after)) = unread.zip(reading.after.as_ref()) else {
            continue;
        };
        if !has_an_old_value(&after.0, &reading.before.0, &unread.0) {
            continue;
        }
        // Once more each way, with no other reader, as random data differs between two pages too.
        let unread_again = write_and_read(lab, subject, step, &[], &[reading])
            .await?
            .remove(0);
        let after_again = write_and_read(lab, subject, step, &[reading], &[reading])
            .await?
            .remove(0);
        if unread_again.is_some_and(|again| again.is_like(&unread))
            && after_again.is_some_and(|again| again.is_like(after))
        {
            let message = format!(
                "`{}` answers {} after {} if it was called before that too, and else {}",
                reading.call.tool,
                experiments.quote(after),
                experiments.say(&first.write.call),
                experiments.quote(&unread)
            );
            let mut symptom = Symptom::new(SymptomKind::StaleReader, &reading.call.tool, message);
            symptom.fix =
                Some("drop what the reader has cached whenever the state changes".to_owned());
            symptom.seen_with = Some(subject.tool.name.clone());
            experiments.log().confirm("", symptom);
        }
    }
    Ok(())
}

/// For a tool that makes a record with a text of ours, which a list has shown after the `first` write.
pub(super) async fn try_second_write(
    lab: &mut Lab<'_>,
    subject: &Subject,
    first: &Around,
) -> Tried {
    let experiments = lab.experiments;
    let is_a_list = |reading: &Reading| {
        reading.after.as_ref().is_some_and(|after| {
            after.items() > reading.before.items()
                || stems(&reading.call.tool).iter().any(|word| word == "list")
        })
    };
    let was_empty_and_followed = |reading: &Reading| {
        reading.before.items() == 0 && reading.has_changed() && is_a_list(reading)
    };
    if !subject.makes_a_record()
        || !Vocabulary::Creating.is_in(&stems(&subject.tool.name))
        || !first.readings.iter().any(was_empty_and_followed)
    {
        return Ok(());
    }
    for _ in 0..2 {
        let mut arounds = Vec::new();
        lab.restart(subject.route(), None).await?;
        for _ in 0..2 {
            lab.mark = crate::clock::new_mark();
            arounds.push(
                around_write::observe(lab, subject, &subject.step, brief(), Depth::OnThePage)
                    .await?,
            );
        }
        let has_followed = |tool: usize| {
            arounds[0]
                .readings
                .iter()
                .any(|reading| reading.tool == tool && was_empty_and_followed(reading))
        };
        let second = &arounds[1];
        let stale = second
            .readings
            .iter()
            .find(|reading| reading.is_unchanged() && has_followed(reading.tool));
        let (Some(stale), true) = (stale, second.has_drawn(&lab.mark)) else {
            break;
        };
        let message = format!(
            "`{}` lists a first new item, and still answers {} after {}",
            stale.call.tool,
            experiments.quote(&stale.before),
            experiments.say(&second.write.call)
        );
        experiments.log().suspect(
            subject,
            "",
            Symptom::new(SymptomKind::StaleReader, &stale.call.tool, message),
        );
    }
    Ok(())
}

/// On a fresh page, the answers of the readers that come `after` the write.
async fn write_and_read(
    lab: &mut Lab<'_>,
    subject: &Subject,
    step: &Step,
    before: &[&Reading],
    after: &[&Reading],
) -> Tried<Vec<Option<Answer>>> {
    lab.restart(subject.route(), None).await?;
    for reading in before {
        read(lab, reading).await?;
    }
    let has_written = lab.call(step, &subject.sent, &brief()).await?.has_worked();
    lab.page()?.page.run_timers().await?;
    let mut answers = Vec::new();
    for reading in after {
        answers.push(if has_written {
            read(lab, reading).await?
        } else {
            None
        });
    }
    Ok(answers)
}

async fn read(lab: &mut Lab<'_>, reading: &Reading) -> Tried<Option<Answer>> {
    let Some(reader) = lab
        .experiments
        .subject(reading.tool)
        .filter(|reader| lab.offers(&reader.tool.name))
    else {
        return Ok(None);
    };
    let observed = lab
        .send(reading.tool, reading.call.clone(), &reader.sent, &brief())
        .await?;
    Ok(observed.has_worked().then_some(observed.answer))
}

/// True if a part of `answer` is as it was `before` the write, and not as it should be.
fn has_an_old_value(answer: &Value, before: &Value, wanted: &Value) -> bool {
    let is_like = |other: &Value| steady(&answer.to_string()) == steady(&other.to_string());
    let mut fields = answer.as_object().into_iter().flatten();
    let words = [answer, before, wanted].map(|value| {
        Vec::from_iter(
            value
                .as_str()
                .unwrap_or_default()
                .split_whitespace()
                .map(steady),
        )
    });
    let [own, old, new] = &words;
    let has_an_old_word = own.len() == new.len()
        && own
            .iter()
            .zip(old)
            .zip(new)
            .any(|((own, old), new)| own == old && own != new);
    is_like(before) && !is_like(wanted)
        || has_an_old_word
        || fields.any(|(key, field)| has_an_old_value(field, &before[key], &wanted[key]))
}
