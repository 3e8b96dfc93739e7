//! Reads the command line as it was typed, and explains one that is wrong.

use anyhow::{Result, bail};
use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, Command};

use crate::console::Console;

/// Flags that other tools have.
const HABITS: [(&str, &str); 7] = [
    ("--headless", "a browser is headless unless --headful"),
    ("--model", "a model is named by --judge, or by --author"),
    ("--backend", "use --base-url and --judge-shape"),
    ("--api-key", "set WEBMCP_GAUGE_JUDGE_API_KEY"),
    ("--evals", "the cases are named by --suite"),
    ("--runs", "runs are counted by --sessions and --repeats"),
    ("--output-dir", "the folder is named by --out"),
];

/// `None` when help or the version was asked for, and has been printed.
pub(crate) fn parse(mut definition: Command, console: &Console) -> Result<Option<ArgMatches>> {
    let help = match definition.clone().try_get_matches() {
        Ok(typed) if typed.subcommand().is_some() => return Ok(Some(typed)),
        Ok(_) => definition.render_help(),
        Err(help) if !help.use_stderr() => help.render(),
        Err(error) => {
            console.secrets.extend(words_after_headers());
            let cx = |kind| error.get(kind).map(ToString::to_string);
            if let (ErrorKind::UnknownArgument, Some(flag)) =
                (error.kind(), cx(ContextKind::InvalidArg))
                && let Some(fix) = fix(&definition, &flag, cx(ContextKind::SuggestedArg).as_deref())
            {
                bail!("unexpected argument '{flag}' found; {fix}");
            }
            bail!("{error}");
        }
    };
    let text = if console.terminal().colour {
        help.ansi().to_string()
    } else {
        help.to_string()
    };
    console.print(&text).map(|()| None)
}

/// An unquoted `--header K: V` leaves its value as a stray word, which the error would repeat.
fn words_after_headers() -> impl Iterator<Item = String> {
    let words = std::env::args_os().flat_map(|word| word.into_string());
    let mut in_header = false;
    words.filter(move |word| {
        if word.starts_with('-') {
            in_header = word.starts_with("--header") || word.starts_with("--judge-header");
        }
        in_header && !word.starts_with('-')
    })
}

/// For the wrong flags that likeness of spelling does not find, or finds wrongly.
fn fix(definition: &Command, flag: &str, similar: Option<&str>) -> Option<String> {
    if let Some((_, fix)) = HABITS.iter().find(|(habit, _)| *habit == flag) {
        return Some((*fix).to_owned());
    }
    if flag.parse().is_ok_and(f64::is_sign_negative) {
        return Some("no count, time or rate is negative".to_owned());
    }
    // As with --tool and --tools, this command's own is the likelier.
    if similar.is_some_and(|similar| similar.get(..5) == flag.get(..5)) {
        return None;
    }
    let owners = owners(definition, flag.strip_prefix("--")?);
    (!owners.is_empty()).then(|| format!("it is an option of: {}", owners.join(", ")))
}

/// The commands below `parent` that have this option.
fn owners(parent: &Command, option: &str) -> Vec<String> {
    let mut found = Vec::new();
    for command in parent.get_subcommands() {
        let (name, mut options) = (command.get_name(), command.get_arguments());
        if options.any(|any| any.get_long() == Some(option)) {
            found.push(name.to_owned());
        }
        let below = owners(command, option);
        found.extend(below.iter().map(|inner| format!("{name} {inner}")));
    }
    found
}
