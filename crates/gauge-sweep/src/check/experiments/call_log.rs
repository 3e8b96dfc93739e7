//! Tells a change of the page from an entry in the log that many pages keep of their tools' calls.

use std::collections::BTreeSet;

use gauge_cdp::Edit;

/// Changed lines that lie this close together are one entry.
const WIDEST_GAP: usize = 3;

/// What a call has done to the text of its page.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum TextChange {
    None,
    /// All that has changed lies beside the tool's own name.
    OnlyLogged,
    Real,
}

impl TextChange {
    pub(super) fn of(before: &str, after: &str, tool: &str) -> Self {
        let [before, after] = [before, after].map(|text| {
            Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()))
        });
        let (gained, lost) = (only_in(&after, &before), only_in(&before, &after));
        if gained.is_empty() && lost.is_empty() {
            return if before == after {
                Self::None
            } else {
                Self::Real
            };
        }
        let entries = Vec::from_iter(gained.chunk_by(|one, next| next - one <= WIDEST_GAP));
        let is_logged =
            |entry: &&[usize]| entry.iter().any(|line| names_the_tool(after[*line], tool));
        // A log that shows only the last call loses the one before, in the same place.
        let is_replaced = |line: &usize| {
            gained
                .iter()
                .any(|new| new.abs_diff(*line) <= 2 * WIDEST_GAP)
        };
        if entries.iter().all(is_logged) && lost.iter().all(is_replaced) {
            Self::OnlyLogged
        } else {
            Self::Real
        }
    }
}

/// A name that is one plain word may be on the page as that word, so it counts only as a call, with its bracket.
pub(super) fn names_the_tool(text: &str, tool: &str) -> bool {
    let is_an_identifier = tool.contains(['_', '-', '.']) || tool.contains(char::is_uppercase);
    is_an_identifier && text.contains(tool) || text.contains(&format!("{tool}("))
}

/// Leaves out the places that now name `tool`, and those that a mere read has changed in the same way.
pub(super) fn without_the_log(edits: &[Edit], tool: &str, of_reads: &[Edit]) -> Vec<Edit> {
    let named = edits.iter().filter(|edit| is_an_entry(edit, tool));
    let mut logs = BTreeSet::from_iter(named.map(|edit| &edit.place));
    // A reader may only light up the items that it lists, which makes no log of their list.
    let read = BTreeSet::from_iter(of_reads.iter().map(|edit| &edit.place));
    logs.extend(
        read.into_iter()
            .filter(|place| has_other_text(of_reads, place) || !has_other_text(edits, place)),
    );
    let is_of_the_log = |edit: &Edit| {
        logs.iter()
            .any(|log| edit.place == **log || counts_its_entries(edit, log))
    };
    edits
        .iter()
        .filter(|edit| !is_of_the_log(edit))
        .cloned()
        .collect()
}

/// True if the texts that `place` has gained are not those that it has lost.
fn has_other_text(edits: &[Edit], place: &str) -> bool {
    let [gained, lost] = [true, false].map(|is_new| {
        let own = edits
            .iter()
            .filter(|edit| edit.place == place && edit.is_new == is_new && !edit.text.is_empty());
        let mut texts = Vec::from_iter(own.map(|edit| &edit.text));
        texts.sort();
        texts
    });
    gained != lost
}

/// True if `edit` cannot belong to the entry for `tool` among `all`, however near its line is: it is on the root element, or outside the log's panel and more than a change of class.
pub(super) fn is_apart_from_the_log(edit: &Edit, all: &[Edit], tool: &str) -> bool {
    let mut entries = all.iter().filter(|edit| is_an_entry(edit, tool));
    let is_outside = |entry: &Edit| {
        panel_around(&entry.place).is_some_and(|panel| !lies_in(edit, panel) && edit.place != panel)
    };
    // A page marks the tool that ran with a class. An inline style is most often made of data, as a colour or a width is.
    let has_only_another_class = edit.text.is_empty()
        && all.iter().any(|other| {
            other.place == edit.place
                && other.is_new != edit.is_new
                && inline_style(other) == inline_style(edit)
        });
    edit.place.is_empty()
        || !has_only_another_class && entries.clone().next().is_some() && entries.all(is_outside)
}

fn inline_style(edit: &Edit) -> Option<&str> {
    let (_, style) = edit.markup.split_once(" style=")?;
    style.rsplit_once(';').map(|(declarations, _)| declarations)
}

fn is_an_entry(edit: &Edit, tool: &str) -> bool {
    // A button's `onclick` may call a function that has the tool's name.
    names_the_tool(&edit.text, tool)
        || names_the_tool(&edit.markup, tool) && !edit.markup.contains(&format!("{tool}("))
}

/// True for a whole number in the same panel as the log at the place `log`.
fn counts_its_entries(edit: &Edit, log: &str) -> bool {
    panel_around(log).is_some_and(|panel| lies_in(edit, panel)) && edit.text.parse::<u32>().is_ok()
}

/// The place of the element around the log at the place `log`. The body is no panel.
fn panel_around(log: &str) -> Option<&str> {
    let (panel, _) = log.rsplit_once('/')?;
    panel.contains('/').then_some(panel)
}

fn lies_in(edit: &Edit, panel: &str) -> bool {
    edit.place.starts_with(&format!("{panel}/"))
}

/// The positions of the lines that `lines` has more often than `others`.
fn only_in(lines: &[&str], others: &[&str]) -> Vec<usize> {
    let mut left = std::collections::HashMap::<&str, usize>::new();
    for line in others {
        *left.entry(line).or_default() += 1;
    }
    let mut positions = Vec::new();
    for (position, line) in lines.iter().enumerate() {
        match left.get_mut(line) {
            Some(count) if *count > 0 => *count -= 1,
            _ => positions.push(position),
        }
    }
    positions
}

#[cfg(test)]
mod tests {
    use super::TextChange::{self, None, OnlyLogged, Real};

    #[test]
    fn a_line_in_a_log_is_no_change_of_the_page() {
        let page = |cart: &str, log: &str| format!("{cart}\na\nb\nc\nd\ne\nf\ng\nLog\n{log}");
        for (after, change) in [
            (page("Tea", "list_cart"), None),
            (page("Tea", "list_cart\nclear_cart\nDone"), OnlyLogged),
            (page("Tea", "clear_cart"), OnlyLogged),
            (page("Empty", "list_cart\nclear_cart"), Real),
            (page("", "clear_cart"), Real),
            (page("Tea", "list_cart\nDone"), Real),
        ] {
            assert_eq!(
                TextChange::of(&page("Tea", "list_cart"), &after, "clear_cart"),
                change,
                "{after}"
            );
        }
    }
}
