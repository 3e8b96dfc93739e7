//! What the value of a writer's argument has left on the page and in the app's data.

use gauge_taxonomy::trial::ChangeKind;
use gauge_taxonomy::words::stems;

use super::answer::{Answer, is_telling, leaves, occurrences, steady, without_echoes};
use super::arguments::{name_of, texts_of};
use super::around::Around;

/// What a write has left where the app keeps its data, as text.
fn kept_by(around: &Around) -> String {
    let answers = around
        .readings
        .iter()
        .filter_map(|reading| reading.after.as_ref())
        .map(Answer::text);
    let sent = around.write.watched.sent.iter().map(|sent| {
        percent_encoding::percent_decode_str(&sent.replace('+', " "))
            .decode_utf8_lossy()
            .into_owned()
    });
    Vec::from_iter(answers.chain(sent).chain([around.after.stored.clone()])).join("\n")
}

/// True if the text that a write gave `argument` has turned up in the app's data, or on the page where it keeps none.
pub(super) fn is_seen(around: &Around, argument: &str) -> bool {
    let Some(text) = around
        .write
        .value_of(argument)
        .as_str()
        .filter(|text| is_telling(text))
    else {
        return false;
    };
    if !around.has_kept_something() {
        return around.has_drawn(text);
    }
    let before = String::from_iter(
        around
            .readings
            .iter()
            .map(|reading| reading.before.text() + "\n"),
    ) + &around.before.stored;
    occurrences(&kept_by(around), text) > occurrences(&before, text)
}

/// True if what a write has kept has a field that is named for `argument`.
pub(super) fn has_a_field(around: &Around, argument: &str) -> bool {
    let changed = around
        .readings
        .iter()
        .filter(|reading| reading.has_changed())
        .filter_map(|reading| reading.after.as_ref());
    let named = around.named_item();
    let mut fields = changed.flat_map(Answer::leaves).chain(
        named
            .iter()
            .flat_map(|named| leaves(named.item))
            .filter(|leaf| !leaf.is_in_a_list()),
    );
    let mut kept = around
        .write
        .watched
        .sent
        .iter()
        .chain([&around.after.stored]);
    let key = name_of(argument);
    fields.any(|leaf| stems(leaf.key) == stems(key))
        || around.is_lasting() && kept.any(|text| text.contains(&format!("\"{key}\":")))
}

/// True if each write has left its own value on the page or in the app's data, which no timestamp could feign.
pub(super) fn differ_for_sure(one: &Around, other: &Around, argument: &str) -> bool {
    let left = |around: &Around| kept_by(around) + &edits_of(around);
    let has_more_of_its_own = |own: &Around, rival: &Around| {
        texts_of(&[&own.write], argument).iter().any(|text| {
            is_telling(text) && occurrences(&left(own), text) > occurrences(&left(rival), text)
        })
    };
    has_more_of_its_own(one, other) && has_more_of_its_own(other, one)
}

/// True if both writes have put the same text onto the page, which has the value of `one` and not that of `other`.
pub(super) fn shows_the_other_value(argument: &str, one: &Around, other: &Around) -> bool {
    let values = [one, other].map(|around| {
        around
            .write
            .value_of(argument)
            .as_str()
            .filter(|text| is_telling(text))
    });
    let [Some(first), Some(second)] = values else {
        return false;
    };
    let new_text = |around: &Around| {
        let gained = around.edits.iter().filter(|edit| edit.is_new);
        steady(&String::from_iter(gained.map(|edit| edit.text.as_str())))
    };
    let has_kept_its_own = is_seen(other, argument);
    other.write.has_worked()
        && new_text(one) == new_text(other)
        && other.has_drawn(first)
        && !other.has_drawn(second)
        && !has_kept_its_own
        && !other.write.call.arguments.to_string().contains(first)
}

fn edits_of(around: &Around) -> String {
    let edits = around
        .edits
        .iter()
        .map(|edit| format!("{} {}", edit.is_new, edit.markup));
    Vec::from_iter(edits.chain([around.after.address.clone()])).join("\n")
}

/// True if two writes are seen to differ on the page or in the app's data, for whatever reason.
pub(super) fn have_left_other_traces(one: &Around, other: &Around) -> bool {
    let left = |around: &Around| steady(&(kept_by(around) + &edits_of(around)));
    left(one) != left(other)
}

/// True if all that two writes do is to open dialogs with different texts, as with `alert`.
fn are_only_other_dialogs(one: &Around, other: &Around) -> bool {
    let dialogs = |around: &Around| {
        let changes = around.write.execution.changes.iter();
        let opened = changes.filter(|change| change.kind == ChangeKind::Dialog);
        Vec::from_iter(opened.map(|change| change.detail.clone()))
    };
    one.edits.is_empty() && !one.has_kept_something() && dialogs(one) != dialogs(other)
}

/// True if two values have left the same page and the same data behind, whatever the tool has answered.
pub(super) fn is_ignored(argument: &str, one: &Around, other: &Around) -> bool {
    let calls = [&one.write, &other.write];
    let has_changed = |kind: ChangeKind| {
        calls
            .iter()
            .any(|observed| observed.execution.has_changed(&kind))
    };
    let is_out_of_sight = [
        ChangeKind::Canvas,
        ChangeKind::Style,
        ChangeKind::Media,
        ChangeKind::Download,
    ]
    .into_iter()
    .any(has_changed);
    let have_found_nothing = calls
        .iter()
        .all(|observed| !observed.answer.lists().is_empty() && observed.answer.is_empty())
        && !one.has_kept_something();
    let keeps_it_elsewhere =
        has_changed(ChangeKind::Storage) && one.after.stored == one.before.stored;
    if !calls.iter().all(|observed| observed.has_worked())
        || one.write.value_of(argument) == other.write.value_of(argument)
        || one.after.has_unseen_parts && one.edits.is_empty() && !one.has_kept_something()
        || have_found_nothing
        || are_only_other_dialogs(one, other)
        || keeps_it_elsewhere
        || is_out_of_sight
        || calls
            .iter()
            .any(|observed| observed.watched.is_sent_in_part)
        || steady(&kept_by(one)) != steady(&kept_by(other))
    {
        return false;
    }
    let is_the_same_page = if one.write.execution.navigated {
        steady(&one.after.markup) == steady(&other.after.markup)
    } else {
        steady(&edits_of(one)) == steady(&edits_of(other))
    };
    if is_the_same_page {
        // An echo in a toast may be all that a tool is for.
        let is_only_echoed =
            one.write.answer != other.write.answer || one.text_at_once != other.text_at_once;
        let has_done_something = one.has_a_lasting_effect()
            || !is_only_echoed
                && (one.has_effect() && !one.is_only_logged() || one.write.answer.is_data());
        return has_done_something
            && (!has_changed(ChangeKind::Scroll) || one.has_kept_something());
    }
    // The page may only echo it, while the data that has a field for it stays the same.
    let values = texts_of(&calls, argument);
    let bare = |around: &Around| steady(&without_echoes(&around.after.text, &values));
    // Readers that have not moved at all may be stale, and what has no text is no echo.
    let shapes = |around: &Around| {
        let edits = around.edits.iter().filter(|edit| edit.text.is_empty());
        Vec::from_iter(edits.map(|edit| steady(&edit.markup)))
    };
    let may_be_unseen = !one.has_kept_something() && shapes(one) != shapes(other);
    has_a_field(one, argument) && bare(one) == bare(other) && !may_be_unseen
}
