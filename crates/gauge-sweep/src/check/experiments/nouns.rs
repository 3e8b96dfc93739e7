//! What a tool is about, going by its name.

use gauge_taxonomy::page::Tool;
use gauge_taxonomy::words::{Intent, Vocabulary, stems};

use crate::check::plan::Subject;

/// The words of a tool's name that say what it is about, the main one last: `cart` for `add_item_to_cart`.
pub(super) fn nouns_of(name: &str) -> Vec<String> {
    let is_a_noun = |word: &String| {
        Intent::of_name(word).is_none()
            && !Vocabulary::Editing.has(word)
            && !Vocabulary::Filler.has(word)
            && !["from", "in", "on", "all", "current", "my"].contains(&word.as_str())
    };
    let mut nouns = Vec::from_iter(stems(name).into_iter().filter(is_a_noun));
    // `get_cart_items` is about the cart.
    if nouns.len() > 1
        && nouns
            .last()
            .is_some_and(|last| ["item", "content", "state"].contains(&last.as_str()))
    {
        nouns.pop();
    }
    nouns
}

pub(super) fn shares_a_noun(one: &Subject, other: &Subject) -> bool {
    nouns_of(&one.tool.name)
        .iter()
        .any(|noun| nouns_of(&other.tool.name).contains(noun))
}

/// True if the first sentence of `tool`'s description has the main noun of `name`.
pub(super) fn speaks_of(tool: &Tool, name: &str) -> bool {
    nouns_of(name)
        .pop()
        .is_some_and(|noun| stems(&tool.first_sentence()).contains(&noun))
}
