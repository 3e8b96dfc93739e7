//! What a tool is for, going by its name.

use super::{has_any, words};
use crate::page::Tool;

/// Verbs that only ever read, between spaces.
pub const READING_VERBS: &str =
    "get list search find read describe count lookup fetch query view browse inspect";
/// Verbs that mostly read. `show_cart` may open a drawer, and `check_item` may tick a box.
const MOSTLY_READING: &str = "check show validate verify";
const WRITING: &str = "add set create update edit filter sort save place make send submit apply toggle open select change";
pub(super) const UNDOING: &str = "delete remove cancel clear empty reset destroy discard revoke unsubscribe deactivate \
    disconnect erase wipe purge trash terminate undo";
const SIGNING_OUT: &str = "logout logoff signout signoff abmelden ausloggen déconnexion deconnexion déconnecter \
    cerrarsesión cerrarsesion salir sair esci uitloggen wyloguj выйти выход 로그아웃";

/// What a tool is for. A check calls tools in this order: what is read feeds what is written, which is then undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[expect(clippy::exhaustive_enums, reason = "each user must decide every case")]
pub enum Intent {
    /// It gives information.
    Reads,
    /// It adds or changes something.
    Writes,
    /// It deletes or takes back something.
    Undoes,
    /// It ends the user's session.
    SignsOut,
}

impl Intent {
    /// By the verb in its name, or else by its `readOnlyHint`.
    pub fn of(tool: &Tool) -> Self {
        match Self::of_name(&tool.name) {
            Some(intent) => intent,
            None if tool.is_read_only() => Self::Reads,
            None => Self::Writes,
        }
    }

    /// The first known verb decides, as in `filter_search_results` and `get_cancelled_orders`.
    pub fn of_name(name: &str) -> Option<Self> {
        let name = words(name);
        if signs_out(&name) {
            return Some(Self::SignsOut);
        }
        if name
            .windows(2)
            .any(|pair| pair == ["check", "out"] || pair == ["check", "in"])
        {
            return None;
        }
        let verbs = [
            (READING_VERBS, Self::Reads),
            (MOSTLY_READING, Self::Reads),
            (WRITING, Self::Writes),
            (UNDOING, Self::Undoes),
        ];
        name.chunks(1).find_map(|word| {
            let (_, intent) = verbs.iter().find(|(list, _)| has_any(word, list))?;
            Some(*intent)
        })
    }
}

impl Tool {
    /// True if it has `readOnlyHint`, or is named for reading. Most tools that only read lack the hint.
    pub fn is_a_reader(&self) -> bool {
        self.is_read_only() || Intent::of(self) == Intent::Reads
    }
}

/// A name may be written as two words, as in `sign-out`, or as three, as in "log me out".
pub(super) fn signs_out(words: &[String]) -> bool {
    let pairs = words.windows(2).map(<[String]>::concat);
    let pairs = Vec::from_iter(
        pairs.chain(
            words
                .windows(3)
                .map(|three| format!("{}{}", three[0], three[2])),
        ),
    );
    has_any(words, SIGNING_OUT) || has_any(&pairs, SIGNING_OUT)
}
