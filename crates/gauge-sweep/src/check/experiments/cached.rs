//! Finds a reader that keeps an answer: it gives another with no read before a write, or with none between two.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use serde_json::Value;

use super::answer::{Answer, leaves, steady};
use super::around::{Around, Reading};
use super::lab::{Lab, brief};
use super::{Tried, fill};
use crate::check::plan::{Step, Subject};

/// `first` had its readers called before the write.
pub(super) async fn try_readers(lab: &mut Lab<'_>, subject: &Subject, first: &Around) -> Tried {
    let experiments = lab.experiments;
    let mut readings = Vec::from_iter(&first.readings);
    readings.retain(|reading| can_be_tried(subject, reading));
    let Some(step) = &first.step else {
        return Ok(());
    };
    // The answers after a random write differ by luck, now and then twice in a row.
    if readings.is_empty() || first.write.watched.used_randomness {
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
            let mut symptom = keeps_an_answer(reading, message);
            symptom.seen_with = Some(subject.tool.name.clone());
            experiments.log().confirm("", symptom);
        }
    }
    Ok(())
}

/// For a reader that had nothing before the `first` write, and so had nothing to keep until it was called after that one.
pub(super) async fn try_second_write(
    lab: &mut Lab<'_>,
    subject: &Subject,
    first: &Around,
) -> Tried {
    let experiments = lab.experiments;
    let has_gained_its_first_item = |reading: &&Reading| {
        can_be_tried(subject, reading) && reading.before.items() == 0 && reading.has_changed()
    };
    let readings = Vec::from_iter(first.readings.iter().filter(has_gained_its_first_item));
    let Some(step) = &first.step else {
        return Ok(());
    };
    if readings.is_empty() || !fill::creates(step) {
        return Ok(());
    }
    let each_twice = Vec::from_iter(readings.iter().flat_map(|reading| [*reading; 2]));
    let answers = write_twice(lab, subject, step, &readings, &each_twice).await?;
    for (reading, answers) in readings.into_iter().zip(answers.chunks(2)) {
        let ([Some(read), Some(again)], Some(once)) = (answers, &reading.after) else {
            continue;
        };
        // A reader of what is new, such as unread messages, gives each item once.
        if read.items() > once.items() || !read.is_like(again) {
            continue;
        }
        for _ in 0..2 {
            let unread = write_twice(lab, subject, step, &[], &[reading]).await?;
            let Some(unread) = unread[0]
                .as_ref()
                .filter(|unread| unread.items() > read.items())
            else {
                break;
            };
            let message = format!(
                "`{}` answers {} after {} twice if it was called between those too, and else {}",
                reading.call.tool,
                experiments.quote(read),
                experiments.say(&first.write.call),
                experiments.quote(unread)
            );
            let symptom = keeps_an_answer(reading, message);
            experiments.log().suspect(subject, "", symptom);
        }
    }
    Ok(())
}

/// A reader of the set-up is always called before the write. One that takes a filter shows a cache by ignoring that.
fn can_be_tried(subject: &Subject, reading: &Reading) -> bool {
    reading.after.is_some()
        && subject.set_up.iter().all(|step| step.tool != reading.tool)
        && leaves(&reading.call.arguments)
            .iter()
            .all(|leaf| leaf.is_an_id())
}

fn keeps_an_answer(reading: &Reading, message: String) -> Symptom {
    let mut symptom = Symptom::new(SymptomKind::StaleReader, &reading.call.tool, message);
    symptom.fix = Some("drop what the reader has cached whenever the state changes".to_owned());
    symptom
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
    read_write_read(lab, subject, step, before, after).await
}

/// The same with a write before all that. The two writes have texts of their own.
async fn write_twice(
    lab: &mut Lab<'_>,
    subject: &Subject,
    step: &Step,
    between: &[&Reading],
    after: &[&Reading],
) -> Tried<Vec<Option<Answer>>> {
    write_and_read(lab, subject, step, &[], &[]).await?;
    if !lab.offers(&subject.tool.name) {
        return Ok(vec![None; after.len()]);
    }
    if subject.makes_a_record() {
        lab.mark = crate::clock::new_mark();
    }
    read_write_read(lab, subject, step, between, after).await
}

async fn read_write_read(
    lab: &mut Lab<'_>,
    subject: &Subject,
    step: &Step,
    before: &[&Reading],
    after: &[&Reading],
) -> Tried<Vec<Option<Answer>>> {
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
