//! What may be said of a user's command line, which may hold keys.

const CREDENTIALS: [&str; 7] = [
    "key",
    "token",
    "secret",
    "password",
    "auth",
    "authorization",
    "bearer",
];
const SCRIPTS: [&str; 7] = [".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".sh"];
/// A shorter variable is a setting, whatever its name.
const SHORTEST_VARIABLE: usize = 8;

/// The program, its script, and a fingerprint of all but the keys, so that two agents never share a name.
pub(crate) fn name(command: &str) -> String {
    let is_a_path = |word: &String| {
        let has_drive = cfg!(windows) && word.get(1..3) == Some(":/");
        word[if has_drive { 2 } else { 0 }..]
            .chars()
            .all(|c| c.is_alphanumeric() || " /\\._-~@+".contains(c))
    };
    // A Windows path's separator would be read as an escape.
    let plain = command
        .replace(';', " ")
        .replace(std::path::MAIN_SEPARATOR, "/");
    let mut words = shlex::split(&plain)
        .into_iter()
        .flatten()
        .filter(|word| is_a_path(word) && !["env", "exec", "export"].contains(&word.as_str()));
    let program = words.next().unwrap_or("agent".to_owned());
    let script = words
        .next()
        .filter(|word| SCRIPTS.iter().any(|end| word.ends_with(end)));
    let rest = pieces(command).filter(|(_, is_key)| !is_key);
    // FNV-1a, which no release of the standard library can change.
    let hash = rest
        .flat_map(|(piece, _)| piece.bytes().chain([0]))
        .fold(0x811c_9dc5_u32, |hash, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
    let shown: Vec<_> = [program].into_iter().chain(script).collect();
    format!(
        "{} #{:06x}",
        shown.join(" "),
        (hash >> 24) ^ (hash & 0xff_ffff)
    )
}

pub(crate) fn secrets(command: &str) -> Vec<String> {
    let inherited = std::env::vars_os().filter_map(|(name, value)| {
        let value = value.into_string().ok()?;
        (names_a_key(name.to_str()?) && value.len() >= SHORTEST_VARIABLE).then_some(value)
    });
    let written = pieces(command).filter(|(_, is_key)| *is_key);
    let in_addresses = command
        .split(|c: char| c.is_whitespace() || "\"'".contains(c))
        .flat_map(|word| {
            let start = word
                .find("://")
                .map_or(0, |end| word[..end].rfind('=').map_or(0, |at| at + 1));
            crate::secrets::in_address(&word[start..])
        });
    written
        .map(|(piece, _)| piece.to_owned())
        .chain(in_addresses)
        .chain(inherited)
        .collect()
}

/// What a command printed, without those of its own words that could be a secret: a shell or a script may echo them.
pub(crate) fn without_its_words(command: &str, output: &str) -> String {
    let is_harmless = |word: &str| {
        let is_plain = |part: &str| {
            part.len() < 14 && part.chars().all(|c| c.is_ascii_lowercase())
                || part.parse::<u16>().is_ok()
        };
        word.split(['/', '\\', '.', '-', '_', ':']).all(is_plain)
    };
    let words = pieces(command)
        .map(|(piece, _)| piece)
        .filter(|piece| !is_harmless(piece));
    let secrets = crate::Secrets::from_iter(words.map(str::to_owned).chain(secrets(command)));
    secrets.redact(output).into_owned()
}

fn names_a_key(name: &str) -> bool {
    let name = name.trim_end_matches(':').to_lowercase();
    CREDENTIALS.iter().any(|end| name.ends_with(end))
}

/// Names and values, at any depth of quoting, each with whether it follows the name of a key.
fn pieces(command: &str) -> impl Iterator<Item = (&str, bool)> {
    let pieces = command.split(|c: char| c.is_whitespace() || "=\"'&?;".contains(c));
    pieces
        .filter(|piece| !piece.is_empty())
        .scan(false, |follows_a_name, piece| {
            let is_key = *follows_a_name
                && !piece.starts_with("--")
                && !piece.eq_ignore_ascii_case("bearer");
            *follows_a_name = !is_key && names_a_key(piece);
            Some((piece, is_key))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_found_however_they_are_passed_and_change_no_name() {
        for command in [
            "API_KEY=K3Y node a.mjs",
            "export A_TOKEN='K3Y'; node a.mjs",
            "env NOTE=\"a \\\" b\" node a.mjs --api-key K3Y --max-tokens 4096",
            "node a.mjs --no-auth --password=K3Y",
            "node a.mjs -H 'Authorization: Bearer K3Y'",
            "node a.mjs 'https://a.test/?v=2&key=K3Y'",
        ] {
            let keys: Vec<_> = pieces(command).filter(|(_, is_key)| *is_key).collect();
            assert_eq!(keys, [("K3Y", true)], "{command}");
            assert!(name(command).starts_with("node a.mjs #"), "{command}");
            assert_eq!(name(command), name(&command.replace("K3Y", "other")));
        }
    }

    #[test]
    fn a_name_is_the_same_in_every_release() {
        assert_eq!(name("agent --model small"), "agent #75faff");
    }
}
