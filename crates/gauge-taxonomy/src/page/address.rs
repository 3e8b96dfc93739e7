//! Reads addresses that a browser has normalised. Without the `url` crate, so that lint stays small.

use std::net::IpAddr;

/// An address's host with its port, and all that follows it. `None` for a path.
pub(crate) fn split_address(address: &str) -> Option<(&str, &str)> {
    let (_, rest) = address.split_once("://")?;
    Some(rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len())))
}

/// Whether a host, written as in an address, is this machine to a browser.
pub fn is_local_host(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address.is_ipv4() && address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

/// Whether an address's host is this machine.
pub fn has_local_host(address: &str) -> bool {
    split_address(address).is_some_and(|(authority, _)| match authority.rsplit_once(':') {
        Some((host, port)) if port.parse::<u16>().is_ok() => is_local_host(host),
        _ => is_local_host(authority),
    })
}

/// `text`, with `…` for the query of each address or path in it, and for each step that is not made of plain words.
/// On a signed-in page such a step may be an id, an email address or a token.
pub fn without_ids(text: &str) -> String {
    let words = text.split(' ').map(|word| {
        let is_around = |letter: char| "`'\"()[],;:.\n".contains(letter);
        let bare = word
            .trim_start_matches(|letter| is_around(letter) && letter != '.')
            .trim_end_matches(is_around);
        let path = match split_address(bare) {
            Some((_, path)) => path,
            None if bare.starts_with(['/', '#']) && bare.contains('/')
                || bare.starts_with("./") =>
            {
                bare
            }
            None => "",
        };
        match word.rsplit_once(path) {
            Some((before, after)) if !path.is_empty() => {
                format!("{before}{}{after}", path_without_ids(path))
            }
            _ => word.to_owned(),
        }
    });
    Vec::from_iter(words).join(" ")
}

fn path_without_ids(path: &str) -> String {
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let steps = path
        .split('/')
        .map(|step| if is_plain_step(step) { step } else { "…" });
    let path = Vec::from_iter(steps).join("/");
    if query.is_empty() {
        path
    } else {
        format!("{path}?…")
    }
}

/// True if a step of a path is made of words, as `order-history`, `getCart`, `v2` and `index.html#` are.
pub fn is_plain_step(step: &str) -> bool {
    let is_a_word = |word: &str| {
        let is_a_version = word.len() == 2 && word.starts_with('v');
        let capitals = word.chars().filter(|letter| letter.is_uppercase()).count();
        is_a_version
            || word.chars().all(char::is_alphabetic) && word.chars().count() <= 18 && capitals <= 2
    };
    step.split(['-', '_', '.', '#', '!', '…']).all(is_a_word)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_plain_steps_of_a_path_are_kept() {
        for (text, kept) in [
            (
                "POST /api/v2/users/4711/notes got 500",
                "POST /api/v2/users/…/notes got 500",
            ),
            ("`/u/ada@example.org` is left out.", "`/u/…` is left out."),
            (
                "went to http://localhost:3000/reset/xKqPwZrTbN?a=b.",
                "went to http://localhost:3000/reset/…?….",
            ),
            ("/index.html#/orders/7", "/index.html#/orders/…"),
            ("3/4 of 12 at 127.0.0.1:80", "3/4 of 12 at 127.0.0.1:80"),
        ] {
            assert_eq!(super::without_ids(text), kept);
        }
    }
}
