//! All that was seen around one write, and what kind of effect that was.

use std::collections::BTreeSet;

use gauge_cdp::{Edit, Recording, Snapshot};
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::ChangeKind;

use super::answer::{Answer, Leaf, is_telling, leaves, occurrences, steady, steady_lines};
use super::call_log::{TextChange, is_apart_from_the_log};
use super::lab::Observed;
use crate::check::plan::Step;

/// An entry in a log of calls has a few labels beside the call and its answer.
const MOST_LABELS_OF_AN_ENTRY: usize = 5;

/// One reader's answers around a write.
#[derive(Debug, Clone)]
pub(super) struct Reading {
    pub(super) tool: usize,
    pub(super) call: ToolCall,
    pub(super) before: Answer,
    /// True if its answers lack the fields that vary by themselves.
    pub(super) is_partial: bool,
    /// `None` where the reader was gone, or did not work.
    pub(super) after: Option<Answer>,
    pub(super) reloaded: Option<Answer>,
}

impl Reading {
    pub(super) fn has_changed(&self) -> bool {
        self.after
            .as_ref()
            .is_some_and(|after| !after.is_like(&self.before))
    }

    pub(super) fn is_unchanged(&self) -> bool {
        self.after
            .as_ref()
            .is_some_and(|after| after.is_like(&self.before))
    }
}

/// All that was seen around one write.
#[derive(Debug, Clone)]
pub(super) struct Around {
    pub(super) write: Observed,
    /// The responses that it and the writes before it got.
    pub(super) recording: Recording,
    pub(super) before: Snapshot,
    pub(super) after: Snapshot,
    /// The text of the page before its toasts had gone. Those are in neither snapshot.
    pub(super) text_at_once: String,
    /// How the page differs once they have, its log of calls and the time of day aside.
    pub(super) edits: Vec<Edit>,
    /// Of a write to a server, how the page differs again once its readers have run, if those change nothing on a fresh page and the write before showed the same.
    pub(super) drawn_by_readers: Vec<Edit>,
    /// False if the page is known not to have made any of those by itself.
    pub(super) has_timers: bool,
    /// False if the page has at most registered the same tools again.
    pub(super) has_other_tools: bool,
    pub(super) reloaded: Option<Snapshot>,
    /// In the order of the snapshots' regions.
    pub(super) readings: Vec<Reading>,
    /// Readers of other pages. What they answered before was seen on another load.
    pub(super) elsewhere: Vec<Reading>,
    /// Those of the calls that set the page up, and the records in the lines of any answer before the write.
    pub(super) earlier_answers: Vec<Answer>,
    /// The writes among those calls that changed nothing on the page.
    pub(super) silent_writes: Vec<ToolCall>,
    /// True if no call before the write had changed anything.
    pub(super) is_on_a_clean_page: bool,
    /// The step of the write, if it came after the tool's own set-up.
    pub(super) step: Option<Step>,
}

impl Around {
    /// True if the write changed what the user sees.
    pub(super) fn has_changed_the_page(&self) -> bool {
        if self.has_only_reloaded() {
            return false;
        }
        let changes = self.write.execution.changes.iter();
        let mut shown = changes
            .filter(|change| !change.kind.is_lasting() || change.kind == ChangeKind::Download);
        // The browser itself fills in and focuses a tool's form.
        shown.any(|change| !matches!(change.kind, ChangeKind::Form | ChangeKind::Focus))
            || self.before.text != self.after.text && !self.write.execution.changes.is_empty()
    }

    /// True if more of the write is left on the page than a toast, or a line in a log.
    pub(super) fn has_changed_the_page_for_good(&self) -> bool {
        let is_beyond_the_markup = |kind: &ChangeKind| {
            use ChangeKind::*;
            matches!(kind, Canvas | Style | Media | Download | Dialog | Url)
        };
        let mut changes = self.write.execution.changes.iter();
        self.has_changed_the_page()
            && !self.is_only_logged()
            && (!self.edits.is_empty()
                || self.has_other_tools
                || self.write.execution.navigated
                || changes.any(|change| is_beyond_the_markup(&change.kind)))
    }

    /// What the readers and the calls of the set-up had answered before the write.
    pub(super) fn answers_before(&self) -> impl Iterator<Item = &Answer> {
        self.readings
            .iter()
            .map(|reading| &reading.before)
            .chain(&self.earlier_answers)
    }

    /// The ids of the elements whose text the write has changed.
    pub(super) fn changed_parts(&self) -> Vec<String> {
        let answers = self.answers_before().chain([&self.write.answer]);
        let data = Vec::from_iter(
            answers
                .flat_map(Answer::leaves)
                .chain(leaves(&self.write.call.arguments)),
        );
        parts_with_other_text(&self.edits, &data)
    }

    pub(super) fn text_change(&self) -> TextChange {
        TextChange::of(&self.before.text, &self.after.text, &self.write.call.tool)
    }

    /// True if all that the user sees of it is a line in the page's log of calls.
    pub(super) fn is_only_logged(&self) -> bool {
        let is_of_a_log = |kind: &ChangeKind| {
            matches!(kind, ChangeKind::Dom | ChangeKind::Scroll) || kind.is_lasting()
        };
        let is_apart =
            |edit: &Edit| is_apart_from_the_log(edit, &self.after.edits, &self.write.call.tool);
        self.text_change() == TextChange::OnlyLogged
            && !self.edits.iter().any(is_apart)
            && self
                .write
                .execution
                .changes
                .iter()
                .all(|change| is_of_a_log(&change.kind))
    }

    /// True if nothing is left of it once its toast has gone, on the page or anywhere else.
    pub(super) fn is_only_a_toast(&self) -> bool {
        !self.has_a_lasting_effect()
            && !self.write.execution.has_changed(&ChangeKind::Scroll)
            && !self.after.has_unseen_parts
    }

    /// True if the page has gained more text of its own, beyond the call and its answer, than an entry in a log would have.
    pub(super) fn has_drawn_a_view(&self) -> bool {
        let Observed { call, answer, .. } = &self.write;
        let told = format!("{} {} {answer}", call.tool, call.arguments);
        let known = steady_lines(&self.before.text);
        let is_the_pages_own = |line: &&String| {
            let mut words = line.split(|letter: char| !letter.is_alphanumeric());
            !known.contains(line) && words.any(|word| is_telling(word) && !told.contains(word))
        };
        let lines = steady_lines(&self.after.text);
        lines.iter().filter(is_the_pages_own).count() > MOST_LABELS_OF_AN_ENTRY
    }

    /// True if a reader has followed the write, and nothing on the page has.
    pub(super) fn is_seen_only_by_a_reader(&self) -> bool {
        self.edits.is_empty() && self.readings.iter().any(Reading::has_changed)
    }

    /// True if it led to a document that reads as the last one did.
    pub(super) fn has_only_reloaded(&self) -> bool {
        self.write.execution.navigated && steady(&self.before.text) == steady(&self.after.text)
    }

    /// True if it sent a request, or changed the storage or a reader's answer.
    pub(super) fn has_kept_something(&self) -> bool {
        !self.write.watched.sent.is_empty()
            || self.is_lasting()
            || self.readings.iter().any(Reading::has_changed)
    }

    pub(super) fn is_lasting(&self) -> bool {
        let mut changes = self.write.execution.changes.iter();
        changes.any(|change| change.kind.is_lasting() && change.kind != ChangeKind::Download)
    }

    pub(super) fn has_effect(&self) -> bool {
        self.has_changed_the_page() || self.has_a_lasting_effect()
    }

    pub(super) fn has_a_lasting_effect(&self) -> bool {
        self.has_changed_the_page_for_good()
            || self.has_kept_something()
            || self.elsewhere.iter().any(Reading::has_changed)
    }

    /// True if this write has left nothing where the effect of `working` is, which cannot be told of a canvas that may still be drawn on.
    pub(super) fn lacks_the_effect_of(&self, working: &Around) -> bool {
        let is_in_sight = !self.after.has_unseen_parts
            || !working.edits.is_empty()
            || working.has_kept_something()
            || working.elsewhere.iter().any(Reading::has_changed);
        working.has_a_lasting_effect() && !self.has_a_lasting_effect() && is_in_sight
    }

    /// True if the page holds `text` more often than it did, outside its log of calls, which may echo every argument.
    pub(super) fn has_drawn(&self, text: &str) -> bool {
        if self.write.execution.navigated {
            return self.page_gained(text);
        }
        let count = |is_new: bool| -> usize {
            let edits = self.edits.iter().filter(|edit| edit.is_new == is_new);
            edits.map(|edit| occurrences(&edit.text, text)).sum()
        };
        count(true) > count(false)
    }

    /// True if the page shows `text` more often than it did.
    pub(super) fn page_gained(&self, text: &str) -> bool {
        occurrences(&self.after.text, text) > occurrences(&self.before.text, text)
    }
}

/// The ids of the elements whose text is among `edits`. An id that is made of `data` is left out.
pub(super) fn parts_with_other_text(edits: &[Edit], data: &[Leaf]) -> Vec<String> {
    let is_data = |part: &str| {
        data.iter().any(|leaf| {
            leaf.telling()
                .is_some_and(|text| occurrences(part, text) > 0)
        })
    };
    let has_other_text = |edit: &&Edit| {
        !edit.text.is_empty()
            && !edits.iter().any(|other| {
                other.is_new != edit.is_new && other.text == edit.text && other.part == edit.part
            })
    };
    let parts = BTreeSet::from_iter(
        edits
            .iter()
            .take(200)
            .filter(has_other_text)
            .filter_map(|edit| edit.part.as_deref()),
    );
    parts
        .into_iter()
        .filter(|part| !is_data(part))
        .map(|part| format!("#{part}"))
        .collect()
}
