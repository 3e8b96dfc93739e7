//! What a link or an address is for, going by its words.

use super::verbs::{UNDOING, signs_out};
use super::{has_any, words};
use crate::page::split_address;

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

/// True if the address is named as a place to sign in.
pub fn is_sign_in_address(url: &str) -> bool {
    let host = split_address(url).map_or(url, |(host, _)| host);
    let starts = ["login.", "auth.", "accounts.", "signin.", "sso."];
    starts.iter().any(|start| host.starts_with(start))
        || path_has(url, "login signin logon auth authorize oauth oauth2 sso")
}

/// True if a request to this address rightly ends on a sign-in page, as signing out does.
pub fn leads_to_sign_in(url: &str) -> bool {
    is_sign_in_address(url)
        || path_has(
            url,
            "logout signout logoff signup register password session",
        )
}

/// True if a POST to this address is most likely a way to ask, or to count visits.
pub fn looks_like_a_query_address(url: &str) -> bool {
    looks_like_analytics(url)
        || path_has(
            url,
            "graphql gql search query queries find lookup list get rpc trpc event events log",
        )
}

/// True if the address is named as a place that counts visits.
pub fn looks_like_analytics(url: &str) -> bool {
    path_has(url, "analytics track collect metrics telemetry insights")
}

/// A name may be written as two words, as in `sign-in`.
fn path_has(url: &str, names: &str) -> bool {
    let words = words(split_address(url).map_or("", |(_, path)| path));
    let pairs = Vec::from_iter(words.windows(2).map(<[String]>::concat));
    has_any(&words, names) || has_any(&pairs, names)
}
