//! Cures for the wrong flags that likeness of spelling does not find, or finds wrongly.

use clap::error::{ContextKind, ErrorKind};

/// Flags that other tools have.
const HABITS: [(&str, &str); 7] = [
    (
        "--headless",
        "a browser is headless unless you pass --headful",
    ),
    ("--model", "a model is named by --judge, or by --author"),
    (
        "--backend",
        "an endpoint is named by --base-url and --judge-shape",
    ),
    (
        "--api-key",
        "the key is read from WEBMCP_GAUGE_JUDGE_API_KEY",
    ),
    ("--evals", "the cases are named by --suite"),
    ("--runs", "runs are counted by --sessions and --repeats"),
    ("--output-dir", "the folder is named by --out"),
];

/// The message for a command line that was refused.
pub(crate) fn explain(error: &clap::Error) -> String {
    let context = |kind| error.get(kind).map(ToString::to_string);
    let unknown =
        context(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument);
    let message = unknown.and_then(|flag| {
        let cure = cure(&flag, context(ContextKind::SuggestedArg).as_deref())?;
        Some(format!("unexpected argument '{flag}' found; {cure}"))
    });
    message.unwrap_or_else(|| error.to_string())
}

fn cure(flag: &str, similar: Option<&str>) -> Option<String> {
    if let Some((_, cure)) = HABITS.iter().find(|(habit, _)| *habit == flag) {
        return Some((*cure).to_owned());
    }
    if flag
        .parse::<f64>()
        .is_ok_and(|number| number.is_sign_negative())
    {
        return Some("no count, time or rate is negative".to_owned());
    }
    // As with --tool and --tools, this command's own is the likelier.
    if similar.is_some_and(|similar| similar.get(..5) == flag.get(..5)) {
        return None;
    }
    let owners = owners(&super::command(), flag.strip_prefix("--")?);
    (!owners.is_empty()).then(|| format!("it is an option of: {}", owners.join(", ")))
}

/// The commands below `parent` that have this option.
fn owners(parent: &clap::Command, option: &str) -> Vec<String> {
    let mut found = Vec::new();
    for command in parent.get_subcommands() {
        let name = command.get_name();
        if command
            .get_arguments()
            .any(|argument| argument.get_long() == Some(option))
        {
            found.push(name.to_owned());
        }
        found.extend(
            owners(command, option)
                .iter()
                .map(|inner| format!("{name} {inner}")),
        );
    }
    found
}
