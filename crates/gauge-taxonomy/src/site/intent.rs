//! What a tool or a link is for, going by its words.

use crate::page::Tool;
use crate::text::words;

const READING: &str =
    "get list search find check read lookup query view show browse describe fetch count";
const WRITING: &str = "add set create update edit filter sort save place make send submit apply toggle open select change";
const UNDOING: &str = "delete remove cancel clear empty reset destroy discard revoke unsubscribe deactivate \
    disconnect erase wipe purge trash terminate undo";
const SIGNING_OUT: &str = "logout logoff signout signoff abmelden ausloggen déconnexion deconnexion déconnecter \
    cerrarsesión cerrarsesion salir sair esci uitloggen wyloguj выйти выход 로그아웃";
const DELETING_ABROAD: &str =
    "löschen entfernen supprimer eliminar borrar excluir elimina verwijderen usuń удалить 삭제";
/// In scripts that put no spaces between words.
const UNSPACED: [&str; 8] = [
    "退出",
    "登出",
    "注销",
    "删除",
    "刪除",
    "削除",
    "ログアウト",
    "サインアウト",
];

/// In the order in which tools are called: what is read feeds what is written, which is then undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Intent {
    Reads,
    Writes,
    Undoes,
    SignsOut,
}

impl Intent {
    pub(super) fn of(tool: &Tool) -> Self {
        let name = words(&tool.name);
        // The first verb decides, as in `filter_search_results` and `get_cancelled_orders`.
        let verbs = [
            (READING, Self::Reads),
            (WRITING, Self::Writes),
            (UNDOING, Self::Undoes),
        ];
        let is_checkout = name
            .windows(2)
            .any(|pair| pair == ["check", "out"] || pair == ["check", "in"]);
        let by_verb = name
            .chunks(1)
            .find_map(|word| verbs.iter().find(|(list, _)| has_any(word, list)));
        match by_verb.filter(|_| !is_checkout) {
            _ if signs_out(&name) => Self::SignsOut,
            Some((_, intent)) => *intent,
            None if tool.is_read_only() => Self::Reads,
            None => Self::Writes,
        }
    }
}

/// `list` has its words between spaces.
pub(super) fn has_any(words: &[String], list: &str) -> bool {
    let mut listed = list.split_whitespace();
    listed.any(|one| words.iter().any(|word| word == one))
}

/// A name may be written as two words, as in `sign-out`, or as three, as in "log me out".
fn signs_out(words: &[String]) -> bool {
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

/// What following a link or clicking a button may do. The greatest is the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Harm {
    /// Nothing speaks against it.
    None,
    /// It may undo something, or only go back, as "Cancel" does. Another link to its address says which.
    Possible,
    /// It signs out or deletes.
    Likely,
}

impl Harm {
    /// Each line of `label` is one of its names. A long one is a teaser, not a command.
    pub fn of_label(label: &str) -> Self {
        let of_line = |line: &str| {
            let words = words(line);
            let ends_something = has_any(&words, "close end") && has_any(&words, "account session");
            match has_any(
                &words,
                "cancel clear empty reset discard undo exit quit leave",
            ) {
                _ if words.len() > 10 => Self::None,
                _ if ends_something || signs_out(&words) => Self::Likely,
                true if !has_any(&words, "delete remove") => Self::Possible,
                _ if has_any(&words, UNDOING) || is_harmful_abroad(line) => Self::Likely,
                _ => Self::None,
            }
        };
        label.lines().map(of_line).max().unwrap_or(Self::None)
    }

    /// `place` is a path and a query, in which words may be run together.
    pub fn of_address(place: &str) -> Self {
        let (words, lower) = (words(place), place.to_lowercase());
        let is_harmful = ["logout", "signout", "logoff", "delete"]
            .iter()
            .any(|word| lower.contains(word))
            || signs_out(&words)
            || has_any(&words, UNDOING)
            || has_any(&words, "del") && !lower.contains("-del-")
            || is_harmful_abroad(place);
        if is_harmful { Self::Likely } else { Self::None }
    }
}

fn is_harmful_abroad(text: &str) -> bool {
    has_any(&words(text), DELETING_ABROAD) || UNSPACED.iter().any(|word| text.contains(word))
}

/// The words of a name, each in the singular.
pub(super) fn stems(text: &str) -> Vec<String> {
    let singular = |word: String| match word.strip_suffix('s') {
        Some(start) if start.ends_with("ie") && word.len() > 4 => {
            format!("{}y", &word[..word.len() - 3])
        }
        Some(start)
            if ["sse", "che", "she", "xe"]
                .iter()
                .any(|end| start.ends_with(end)) =>
        {
            word[..word.len() - 2].to_owned()
        }
        Some(start) if start.len() > 1 && !start.ends_with(['s', 'u']) => start.to_owned(),
        _ => word,
    };
    words(text).into_iter().map(singular).collect()
}
