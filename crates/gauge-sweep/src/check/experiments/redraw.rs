//! Runs the page's own drawing functions after a write. One that then shows something new should have been run by the tool.

use std::collections::HashSet;
use std::time::Duration;

use gauge_cdp::{Consent, Page, Recording, Snapshot};
use gauge_taxonomy::site::{Symptom, SymptomKind};

use super::Tried;
use super::answer::{steady, steady_lines};
use super::around::Around;
use super::around_write::{self, Depth};
use super::call_log::{names_the_tool, without_the_log};
use super::lab::{Lab, brief};
use super::witnesses::readers_beside;
use crate::check::plan::{Step, Subject};

const MOST_CONFIRMED: usize = 3;
const MOST_TICKS: usize = 4;
/// A page may draw itself on a timer that repeats.
const ONE_TICK: Duration = Duration::from_millis(1200);

/// The drawing functions that change a page on which the tool has written. That page is of no use afterwards. `first` is a write of the tool.
pub(super) async fn find_suspects(
    lab: &mut Lab<'_>,
    subject: &Subject,
    first: &Around,
) -> Tried<Vec<String>> {
    // A page that may write anywhere has channels that no hold can filter.
    if lab.experiments.limits.consent == Consent::AnyHost {
        return Ok(Vec::new());
    }
    let is_unseen = first.is_seen_only_by_a_reader();
    let mut suspects = Vec::new();
    let is_open = lab.offers(&subject.tool.name);
    if is_open && !is_unseen {
        suspects = try_each(lab, subject, false).await;
    }
    // Two calls of a toggle leave nothing to draw, and a second call may draw what the first has left out.
    let has_drawn_at_once = first.step.is_some() && !first.edits.is_empty();
    if suspects.is_empty() && !(is_open && has_drawn_at_once) {
        lab.restart(subject.route(), None).await?;
        let step = first.step.as_ref().unwrap_or(&subject.step);
        lab.call(step, &subject.sent, &brief()).await?;
        suspects = try_each(lab, subject, is_unseen).await;
    }
    Ok(suspects)
}

/// Runs them on the page that is open, and closes it. A function that breaks the page has only drawn nothing.
async fn try_each(lab: &mut Lab<'_>, subject: &Subject, counts_attributes: bool) -> Vec<String> {
    let Ok(open) = lab.page() else {
        return Vec::new();
    };
    let suspects = changing_the_page(&open.page, &subject.tool.name, counts_attributes).await;
    lab.close().await;
    suspects.unwrap_or_default()
}

/// With `counts_attributes`, a change of a class is one too, and not only one of the text.
async fn changing_the_page(page: &Page, tool: &str, counts_attributes: bool) -> Tried<Vec<String>> {
    let look = async || -> Tried<String> {
        let seen = if counts_attributes {
            page.snapshot(None).await?.markup
        } else {
            page.text().await?
        };
        Ok(steady(&seen))
    };
    let mut names = Vec::new();
    page.run_timers().await?;
    let mut before = look().await?;
    for name in page.redraws(tool).await? {
        let has_run = page.redraw(&name).await?;
        let after = look().await?;
        if has_run && after != before {
            names.push(name);
        }
        before = after;
    }
    Ok(names)
}

pub(super) async fn confirm(
    lab: &mut Lab<'_>,
    subject: &Subject,
    steps: &[&Step],
    suspects: &[String],
) {
    let experiments = lab.experiments;
    let names = suspects.iter().take(MOST_CONFIRMED);
    for (name, step) in names.flat_map(|name| steps.iter().map(move |step| (name, step))) {
        if let Ok(Some(_)) = try_alone(lab, subject, step, name).await
            && let Ok(Some((around, line))) = try_alone(lab, subject, step, name).await
        {
            let (redraw, fix) = if name == Page::REACT {
                let fix = "set the state to a new array or object, as React does not see a change of the one that it holds";
                ("make React render again".to_owned(), fix.to_owned())
            } else {
                let fix = format!("call `{name}` after the change, as the page's own button does");
                (format!("run its own `{name}`"), fix)
            };
            let message = format!(
                "The page does not follow {}: it shows {} only once we {redraw}",
                experiments.say(&around.write.call),
                experiments.quote(line)
            );
            let mut symptom = Symptom::new(SymptomKind::StalePage, &subject.tool.name, message);
            symptom.fix = Some(fix);
            experiments.log().confirm("", symptom);
            break;
        }
    }
}

/// The write and what `name` shows of it, if that function changes nothing before the write, and nothing but the page after it.
async fn try_alone(
    lab: &mut Lab<'_>,
    subject: &Subject,
    step: &Step,
    name: &str,
) -> Tried<Option<(Around, String)>> {
    lab.restart(subject.route(), Some(&Recording::successes()))
        .await?;
    // What a reader leaves undrawn is no fault of the write.
    for reader in readers_beside(lab, subject) {
        if lab.resolve(&reader.step).is_ok() {
            lab.call_aside(reader, &reader.step).await?;
        }
    }
    let fresh = still_snapshot(lab).await?;
    let Some(idle) = draw(lab, subject, name)
        .await?
        .filter(|drawn| is_like(drawn, &fresh))
    else {
        return Ok(None);
    };
    let around = around_write::observe(lab, subject, step, brief(), Depth::OnThePage).await?;
    // A component that React has rendered may show what it was before, as with `usePrevious`, until its next render.
    let has_been_rendered = name == Page::REACT && !around.edits.is_empty();
    if !around.write.has_worked() || around.write.execution.navigated || has_been_rendered {
        return Ok(None);
    }
    // A list may be drawn only while it is in view.
    lab.page()?.page.scroll_to_end().await?;
    let written = still_snapshot(lab).await?;
    let drawn = draw(lab, subject, name).await?;
    // "Saved 2 seconds ago" is new at each drawing.
    tokio::time::sleep(ONE_TICK).await;
    let (Some(drawn), Some(again)) = (drawn, draw(lab, subject, name).await?) else {
        return Ok(None);
    };
    if drawn.stored != written.stored || !is_like(&drawn, &again) {
        return Ok(None);
    }
    if replaces_a_message(&drawn.text, &fresh.text, &written.text) {
        return Ok(None);
    }
    let mut news = news_in(&drawn.text, &fresh.text, &written.text, &subject.tool.name);
    // The write has left no mark of its own that the function could be taking away.
    if news.is_none()
        && around.is_seen_only_by_a_reader()
        && idle.edits.is_empty()
        && again.edits.is_empty()
    {
        let edits = without_the_log(&drawn.edits, &subject.tool.name, &[]);
        news = edits
            .iter()
            .find(|edit| edit.is_new)
            .map(|edit| format!("`<{}>`", edit.markup));
    }
    for reading in &around.readings {
        let Some(reader) = lab.experiments.subject(reading.tool) else {
            continue;
        };
        let observed = lab
            .send(reading.tool, reading.call.clone(), &reader.sent, &brief())
            .await?;
        if reading
            .after
            .as_ref()
            .is_some_and(|after| !after.is_like(&observed.answer))
        {
            return Ok(None);
        }
    }
    Ok(news.map(|line| (around, line)))
}

/// A snapshot once the page has stopped changing by itself, as a chart does after its animation.
async fn still_snapshot(lab: &mut Lab<'_>) -> Tried<Snapshot> {
    let mut snapshot = lab.lasting_snapshot(None).await?;
    for _ in 0..MOST_TICKS {
        tokio::time::sleep(ONE_TICK).await;
        snapshot = lab.snapshot(None).await?;
        if snapshot.edits.is_empty() {
            break;
        }
    }
    Ok(snapshot)
}

/// `None` if the function threw. Its arguments are looked up anew each time.
async fn draw(lab: &mut Lab<'_>, subject: &Subject, name: &str) -> Tried<Option<Snapshot>> {
    let page = &lab.page()?.page;
    page.redraws(&subject.tool.name).await?;
    if !page.redraw(name).await? {
        return Ok(None);
    }
    Ok(Some(lab.snapshot(None).await?))
}

fn is_like(one: &Snapshot, other: &Snapshot) -> bool {
    steady(&one.text) == steady(&other.text) && one.stored == other.stored
}

/// True if the write has put a text of its own in the place of the data, as a word of thanks for a cart, and the function takes only that away.
fn replaces_a_message(drawn: &str, fresh: &str, written: &str) -> bool {
    let [drawn, fresh, written] = [drawn, fresh, written].map(steady_lines);
    let lost = Vec::from_iter(written.iter().filter(|line| !drawn.contains(line)));
    !lost.is_empty()
        && lost.iter().all(|line| !fresh.contains(line))
        && fresh
            .iter()
            .any(|line| !written.contains(line) && !drawn.contains(line))
}

/// What `drawn` shows or lacks that the page did neither when it was `fresh` nor once it was `written` to.
/// A function that only puts the page back as it was shows no such thing.
fn news_in(drawn: &str, fresh: &str, written: &str, tool: &str) -> Option<String> {
    let [drawn, fresh, written] = [drawn, fresh, written].map(steady_lines);
    let known: HashSet<_> = fresh.iter().chain(&written).collect();
    let gained = Vec::from_iter(drawn.iter().filter(|line| !known.contains(line)));
    // It has only drawn the log of calls.
    let entries = |lines: &[String]| {
        lines
            .iter()
            .filter(|line| names_the_tool(line, tool))
            .count()
    };
    if entries(&drawn) > entries(&written) {
        return None;
    }
    let count =
        |lines: &[String], line: &String| lines.iter().filter(|other| *other == line).count();
    let is_news = |line: &&String| {
        count(&fresh, line) == count(&written, line) && count(&drawn, line) != count(&fresh, line)
    };
    match gained.first() {
        Some(line) => Some(format!("“{line}”")),
        None => fresh
            .iter()
            .find(is_news)
            .map(|line| format!("the change to “{line}”")),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn putting_the_page_back_as_it_was_is_no_news() {
        for (drawn, written, is_news) in [
            ("Ready\nTea\nMilk", "Ready\nTea", true),
            ("Ready", "Ready\nTea", true),
            ("Ready\nTea", "Added\nTea", false),
            ("Ready\nTea", "Ready", false),
            ("Ready\nTea\nCalled add_item", "Ready\nTea", false),
        ] {
            assert_eq!(
                super::news_in(drawn, "Ready\nTea", written, "add_item").is_some(),
                is_news,
                "{drawn} after {written}"
            );
        }
    }
}
