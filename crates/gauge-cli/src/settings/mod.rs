//! An option that the command line lacks comes from a variable, or else from `webmcp-gauge.toml`.

mod fallback;
mod scope;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Arg, ArgMatches, Command};
use gauge_sweep::Secrets;
use gauge_sweep::trust::{Environment, Setting, SettingsFile};

use self::fallback::Fallback;
pub(crate) use self::scope::is_among;
use crate::console::Console;

pub(crate) struct Settings {
    pub(crate) matches: ArgMatches,
    pub(crate) file: SettingsFile,
    pub(crate) environment: Environment,
    /// For each option that was filled in, the variable or key that gave it.
    pub(crate) sources: Sources,
    pub(crate) is_dry_run: bool,
    /// The options of the command line, each with its values. A positional one has no name.
    pub(crate) typed: Vec<(Option<String>, Vec<String>)>,
}

impl Settings {
    /// A command with the options that were typed for this one, as far as `keeps` takes them. `…` stands for the value of a
    /// header and for the text of a command, which may hold any secret.
    pub(crate) fn command_line(
        &self,
        start: &str,
        keeps: impl Fn(&str) -> bool,
        secrets: &Secrets,
    ) -> String {
        let mut line = format!("webmcp-gauge {start}");
        let is_kept = |name: &Option<String>| keeps(name.as_deref().unwrap_or("url"));
        for (name, values) in self.typed.iter().filter(|(name, _)| is_kept(name)) {
            let flag = name
                .as_ref()
                .map_or(" ".to_owned(), |name| format!(" --{name} "));
            line.extend(values.is_empty().then(|| flag.trim_end()));
            for value in values {
                let shown = match name.as_deref() {
                    Some("header") => format!("{}: …", value.split(':').next().unwrap_or_default()),
                    Some("start" | "reset" | "agent-cmd") => "…".to_owned(),
                    // Masking comes before quoting, which a mask would otherwise break.
                    _ => secrets.redact(value).into_owned(),
                };
                line += &format!("{flag}{}", shlex::try_quote(&shown).unwrap_or_default());
            }
        }
        line
    }

    /// The folder of the file that gave an option, when that is not the working folder.
    pub(crate) fn folder_of(&self, option: &str) -> Option<PathBuf> {
        let folder = self.sources.get(option)?.file()?.parent()?;
        (folder != Path::new("")).then(|| folder.to_owned())
    }
}

/// Every option's value. Variables and the file become the defaults of the options that `typed` leaves open.
pub(crate) fn resolve(
    mut root: Command,
    typed: &ArgMatches,
    console: &Console,
) -> Result<Settings> {
    let named = typed.get_one::<PathBuf>("config");
    let file = SettingsFile::load(named)?;
    let environment = Environment::load(file.folder(), |warning| console.note(warning))?;
    let mut fallbacks = fallback::all(&environment, &file, &root)?;
    let (mut command, mut typed, mut names) = (&mut root, typed, Vec::new());
    while let Some((name, inner)) = typed.subcommand() {
        command = command
            .find_subcommand_mut(name)
            .context("no such command")?;
        typed = inner;
        names.push(name);
    }
    scope::anchor_paths(&mut fallbacks, typed);
    let other_page = scope::other_page(&fallbacks, typed);
    fallbacks.retain(|fallback| scope::takes(&names.join(" "), fallback, typed));
    scope::fit(&mut fallbacks, typed);
    if other_page {
        let has_option = |name: &str| {
            command
                .get_arguments()
                .any(|option| option.get_long() == Some(name))
        };
        let kept_home = fallbacks.extract_if(.., |fallback| scope::is_for_own_page(fallback));
        let names = Vec::from_iter(
            kept_home
                .map(|fallback| fallback.option)
                .filter(|name| has_option(name)),
        );
        if !names.is_empty() {
            let (names, file) = (names.join(", "), file.path().display());
            console.note(&format!(
                "Not using {names} from {file}, as this is not the project's own page."
            ));
        }
    }
    let as_typed = |option: &Arg| {
        let values = typed
            .get_raw(option.get_id().as_str())
            .into_iter()
            .flatten();
        let values = values.filter(|_| option.get_action().takes_values());
        let values = values.map(|value| value.to_string_lossy().into_owned());
        (option.get_long().map(str::to_owned), values.collect())
    };
    let options = command.get_arguments();
    let options = options.filter(|option| scope::is_typed(typed, option.get_id().as_str()));
    let options = options.map(as_typed).collect();
    let sources = set_defaults(command, typed, fallbacks)?;
    let is_from_file = |source: &Setting| source.file() == Some(file.path());
    if sources.values().any(is_from_file) && named.is_none() && file.folder() != Path::new("") {
        console.note(&format!("Using the settings in {}.", file.path().display()));
    }
    let is_dry_run = scope::is_typed(typed, "dry_run") || sources.contains_key("dry-run");
    Ok(Settings {
        matches: root.try_get_matches()?,
        file,
        environment,
        sources,
        is_dry_run,
        typed: options,
    })
}

type Sources = HashMap<String, Setting>;

/// Gives the source of each fallback that was taken.
fn set_defaults(
    command: &mut Command,
    typed: &ArgMatches,
    mut all: Vec<Fallback>,
) -> Result<Sources> {
    let mut set = Vec::from_iter(command.get_arguments().cloned());
    set.retain(|option| scope::is_typed(typed, option.get_id().as_str()));
    for option in &set {
        tracing::debug!("{} is from the command line", option.get_id());
    }
    let (mut sources, mut seen) = (HashMap::new(), HashSet::new());
    all.retain(|fallback| seen.insert(fallback.option.clone()));
    for fallback in all {
        let (name, place, values) = (fallback.option, fallback.place, fallback.values);
        // `init` calls the suite that it writes `--out`.
        let names = |option| Arg::get_long_and_visible_aliases(option).unwrap_or_default();
        let is_meant = |option: &_| names(*option).contains(&&*name);
        let Some(option) = command.get_arguments().find(is_meant).cloned() else {
            continue;
        };
        let excludes = |one, other| command.get_arg_conflicts_with(one).contains(&other);
        let beats =
            |other| other == &option || excludes(other, &option) || excludes(&option, other);
        if let Some(stronger) = set.iter().find(|other| beats(other)) {
            tracing::debug!("{name} from {place} gives way to {}", stronger.get_id());
            continue;
        }
        tracing::debug!("{name} is from {place}");
        let alone = Arg::new("value").long(&name).default_values(&values);
        let alone = alone.value_names(option.get_value_names().unwrap_or_default());
        let alone = alone.value_parser(option.get_value_parser().clone());
        if let Err(error) = Command::new("").arg(alone).try_get_matches_from([""]) {
            let why = error.to_string().replace("error: ", "");
            bail!("{place}: {}", why.split("\n\n").next().unwrap_or_default());
        }
        let is_off = values == ["false"] && !option.get_action().takes_values();
        if !is_off && !values.is_empty() {
            let fill = |option: Arg| option.default_values(values);
            *command = std::mem::take(command).mut_arg(option.get_id().as_str(), fill);
            sources.insert(name, fallback.source);
            set.push(option);
        }
    }
    Ok(sources)
}
