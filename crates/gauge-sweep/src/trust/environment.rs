//! Variables, from the environment or else from `.env`.

use std::collections::BTreeMap;
use std::path::Path;

use gauge_judge::Provider;
use gauge_taxonomy::secrets::KEY_VARIABLES;
use gauge_taxonomy::text::decode_text;

use super::Setting;
use crate::{Error, files};

const FILE: &str = ".env";
const PREFIX: &str = "WEBMCP_GAUGE_";
const WITHOUT_PREFIX: [&str; 3] = ["CDP_PORT", "HF_ENDPOINT", "HF_TOKEN"];
/// dotenvy fills in `$NAME` from the shell, and cannot be told not to. It is given this for each
/// `$`: a reference to nothing, and a mark that no text holds. Where single quotes or a backslash
/// make the `$` plain, both are left; elsewhere only the mark is.
const DOLLAR: &str = "${}\0";
/// Lines that each repeat the one before would otherwise fill the memory.
const MAX_FILLED_BYTES: usize = 8192;

/// The shell's variables, and those of `.env` files, which take no values from the shell.
#[derive(Debug, Clone, Default)]
pub struct Environment {
    /// The nearest file first.
    pub(super) in_files: Vec<Setting>,
}

impl Environment {
    /// Reads `.env` in the working folder, and in the folder of the settings file.
    ///
    /// # Errors
    /// When a line that sets one of our variables cannot be read.
    pub fn load(settings_folder: &Path, warn: impl Fn(&str)) -> Result<Self, Error> {
        let mut in_files = read(Path::new(FILE), &warn)?;
        if settings_folder.join(".").canonicalize().ok() != Path::new(".").canonicalize().ok() {
            in_files.extend(read(&settings_folder.join(FILE), &warn)?);
        }
        Ok(Self { in_files })
    }

    /// A variable, with its source. A blank value counts as none, as CI sets an unused input so.
    pub fn setting(&self, name: &str) -> Option<Setting> {
        let from_shell = std::env::var(name).map(|value| Setting::new(name, value));
        let mut all = from_shell.iter().chain(&self.in_files);
        all.find(|setting| setting.name() == name && !setting.value().trim().is_empty())
            .cloned()
    }

    /// A variable's value.
    pub fn variable(&self, name: &str) -> Option<String> {
        self.setting(name).map(|setting| setting.value().to_owned())
    }

    /// How the variables say that a browser is to be launched.
    ///
    /// # Errors
    /// When the timeout is no number.
    pub fn launch(&self) -> Result<gauge_cdp::Launch, Error> {
        const TIMEOUT: &str = "WEBMCP_GAUGE_LAUNCH_TIMEOUT_MS";
        let mut launch = gauge_cdp::Launch::default();
        let log = self.variable("WEBMCP_GAUGE_CHROME_LOG");
        launch.log = log.is_some_and(|value| value != "0" && value != "false");
        if let Some(text) = self.variable(TIMEOUT) {
            let wrong = |_| {
                Error::invalid(format!(
                    "{TIMEOUT}: write a whole number of milliseconds, such as 90000"
                ))
            };
            launch.timeout =
                std::time::Duration::from_millis(text.trim().parse::<u32>().map_err(wrong)?.into());
        }
        Ok(launch)
    }
}

/// The file is the whole project's, so only one with a line that is ours can be an error.
fn read(path: &Path, warn: &dyn Fn(&str)) -> Result<Vec<Setting>, Error> {
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let bytes = files::read(path)?;
    let text = match decode_text(&bytes) {
        Err(_) if !sets_one_of_ours(&bytes) => return Ok(Vec::new()),
        text => text.map_err(Error::in_file(path))?,
    };
    let mut variables = BTreeMap::new();
    // Line by line, or a stray quote would swallow the settings after it.
    for (line, number) in text.lines().zip(1..) {
        let place = format!("{}:{number}", path.display());
        let marked = line.trim().replace('$', DOLLAR);
        match dotenvy::from_read_iter(marked.as_bytes()).next() {
            Some(Ok((name, value))) => {
                let (value, is_whole) = fill_in(&value, &variables);
                if !is_whole && is_ours(line) {
                    warn(&format!(
                        "{place}: warning: the `$` in {name} is left as it is, since .env takes no values from the shell; set {name} in the shell, or put its value in single quotes"
                    ));
                }
                variables.insert(name, value);
            }
            // The parser's error would quote the line, and with it a key.
            Some(Err(_)) if is_ours(line) => {
                return Err(Error::invalid(format!(
                    "{place}: write NAME=value, with single quotes around a value that has spaces or backslashes"
                )));
            }
            _ => {}
        }
    }
    let in_file = |(name, value)| Setting::new(name, value).in_file(path);
    Ok(variables.into_iter().map(in_file).collect())
}

fn is_ours(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches("export ").trim_start();
    let name = leading_name(line);
    name.starts_with(PREFIX)
        || KEY_VARIABLES.contains(&name)
        || WITHOUT_PREFIX.contains(&name)
        || Provider::ALL
            .iter()
            .any(|any| any.address_variable() == name)
}

/// Names are ASCII, so they can be found in a file whose encoding is unknown.
fn sets_one_of_ours(bytes: &[u8]) -> bool {
    let ascii = bytes.iter().filter(|byte| matches!(byte, 1..=127));
    let text: String = ascii.copied().map(char::from).collect();
    text.split(['\n', '\r']).any(is_ours)
}

fn leading_name(text: &str) -> &str {
    let mut words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.next().unwrap_or_default()
}

/// Fills in `$NAME` and `${NAME}` from earlier lines, and says whether that left no reference.
fn fill_in(marked: &str, earlier: &BTreeMap<String, String>) -> (String, bool) {
    let marked = marked.replace(DOLLAR, "$");
    let mut pieces = marked.split('\0');
    let (mut value, mut is_whole) = (pieces.next().unwrap_or_default().to_owned(), true);
    for piece in pieces {
        let braced = piece
            .strip_prefix('{')
            .and_then(|rest| rest.split_once('}'));
        let (name, rest) = braced.unwrap_or_else(|| piece.split_at(leading_name(piece).len()));
        match earlier.get(name) {
            Some(known) if value.len() + known.len() <= MAX_FILLED_BYTES => {
                value.extend([known, rest])
            }
            _ => {
                value.extend(["$", piece]);
                is_whole = false;
            }
        }
    }
    (value, is_whole)
}
