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
/// A parameter with one of these in its name lets one GET do what a form would.
const NONCES: [&str; 6] = ["nonce", "csrf", "xsrf", "sesskey", "token", "signature"];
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
    /// Each line of `label` is one of its names. Only a whole name counts: "Annual leave" is a page.
    pub fn of_label(label: &str) -> Self {
        let of_line = |line: &str| {
            let words = words(line);
            let ends_something = has_any(&words[..words.len().min(1)], "close end")
                && has_any(&words, "account session");
            if words.len() > 10 {
                Self::None
            } else if ends_something
                || signs_out(&words[..words.len().min(3)])
                || deletes(&words)
                || is_harmful_abroad(line)
            {
                Self::Likely
            } else if words.len() <= 3
                && has_any(
                    &words[..words.len().min(1)],
                    "cancel clear empty reset discard undo exit quit leave",
                )
            {
                Self::Possible
            } else {
                Self::None
            }
        };
        label.lines().map(of_line).max().unwrap_or(Self::None)
    }

    /// `steps` are those of a path and of a route in its fragment, and `parameters` its query.
    /// Only the last step that is no id counts: `/posts/7/delete` and `/delete/7` act, and `/deleted/items` is a page.
    pub fn of_address(steps: &[String], parameters: &[(String, String)]) -> Self {
        let is_an_id = |text: &str| text.contains(|letter: char| letter.is_ascii_digit());
        let names_an_item = steps.iter().any(|step| is_an_id(step))
            || parameters.iter().any(|(_, value)| is_an_id(value));
        let acts = |text: &str| {
            let words = words(text.split('.').next().unwrap_or_default());
            let opens_with_a_verb = has_any(&words[..words.len().min(1)], UNDOING)
                || has_any(&words, "del") && words.len() == 1;
            let is_a_command = opens_with_a_verb && (words.len() == 1 || names_an_item);
            words.len() <= 3
                && (is_a_command
                    || signs_out(&words)
                    || has_any(&words, "delete destroy")
                    || is_harmful_abroad(text))
        };
        let last = steps.iter().rfind(|step| !is_an_id(step));
        let has_a_nonce = parameters.iter().any(|(key, value)| {
            let key = key.to_lowercase();
            let turns_a_page = ["page", "next", "continuation"]
                .iter()
                .any(|word| key.contains(word));
            value.len() >= 6 && !turns_a_page && NONCES.iter().any(|name| key.contains(name))
        });
        let in_query = parameters
            .iter()
            .any(|(key, value)| acts(key) || acts(value));
        if has_a_nonce || in_query || last.is_some_and(|step| acts(step)) {
            Self::Likely
        } else {
            Self::None
        }
    }
}

/// True for "Delete", "Delete this note" and "Remove from cart", and not for "Remove background" or "How to delete a note".
fn deletes(words: &[String]) -> bool {
    let Some((verb, rest)) = words.split_first() else {
        return false;
    };
    let verb = std::slice::from_ref(verb);
    let only_goes_back = has_any(verb, "cancel clear empty reset discard undo");
    let is_a_command = rest.is_empty() || has_any(rest, "from this my all item account");
    has_any(verb, "delete destroy unsubscribe")
        || has_any(verb, UNDOING) && is_a_command && !only_goes_back
}

fn is_harmful_abroad(text: &str) -> bool {
    let is_short = text.chars().count() <= 8;
    let words = words(text);
    words.len() <= 3 && has_any(&words, DELETING_ABROAD)
        || is_short && UNSPACED.iter().any(|word| text.contains(word))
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
