//! Which of the file's options a command takes. What the command line names always wins.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use clap::parser::ValueSource;
use gauge_sweep::files;
use gauge_sweep::page::{is_in_folder, is_on_this_machine, is_same_origin};

use super::fallback::Fallback;

const PATHS: &str = "suite serve manifest out storage-state model-dir reuse baseline";
const PAGE: &str = "suite url serve manifest variant";
/// What signs in to the project's own page, or lets it be written to.
const FOR_OWN_PAGE: &str =
    "header storage-state start reuse-server reset execute allow-host allow-writes reads";
/// Options of `[run]` that mean something else to other commands.
const FOR_RUN_ONLY: &str = "out resume overwrite json format shard sessions repeats fail-under max-false-positive-rate fail-fast reuse";

pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(super) fn is_typed(typed: &ArgMatches, id: &str) -> bool {
    typed.try_contains_id(id).is_ok() && typed.value_source(id) == Some(ValueSource::CommandLine)
}

/// `command` is its names, such as `probe budget`.
pub(super) fn takes(command: &str, fallback: &Fallback, typed: &ArgMatches) -> bool {
    let (option, ids) = (&fallback.option, "suite page url serve manifest fillers");
    match (fallback.table, command) {
        ("", _) | ("check", "check") | ("lint", "lint") | ("run", "run" | "session") => true,
        (table, "playwright") => table != "run",
        ("check", _) if is_among(option, "reads ignore-request") => true,
        ("check", "init") => is_among(option, FOR_OWN_PAGE),
        ("check", _) => false,
        ("lint", "census" | "census harvest" | "report" | "merge") => {
            !is_among(option, "url json format out")
        }
        ("lint", "check") => !is_among(option, "json format out crawl"),
        // The file's suite has the page, but `check` is for all of the site's tools.
        (_, "check") if is_among(option, "tools manifest variant") => false,
        ("lint", _) | (_, "demo" | "census" | "census harvest" | "report" | "merge") => false,
        // A suite would make these do another job than the one that was asked for.
        (_, "probe budget") if is_among(option, PAGE) => {
            ids.split(' ').any(|id| is_typed(typed, id))
        }
        (_, "lint") if option == "suite" => !ids.split(' ').any(|id| is_typed(typed, id)),
        (_, "watch") if option == "suite" => false,
        _ => !is_among(option, FOR_RUN_ONLY),
    }
}

/// Makes paths relative to their file.
pub(super) fn anchor_paths(fallbacks: &mut [Fallback], typed: &ArgMatches) {
    let given = |option: &str| fallbacks.iter().rfind(|any| any.option == option);
    let serves = typed.try_get_one::<PathBuf>("serve").ok().flatten();
    let is_served = serves.is_some() || given("serve").is_some();

    for fallback in fallbacks.iter_mut() {
        let (option, file) = (&fallback.option, fallback.source.file());
        let folder = file.and_then(Path::parent).unwrap_or(Path::new(""));
        for value in &mut fallback.values {
            let is_a_page = option == "url" && !is_served && folder.join(&*value).is_file();
            // A program's bare name is looked up in PATH.
            let is_a_program = option == "browser" && value.contains(std::path::is_separator);
            if is_among(option, PATHS) || is_a_page || is_a_program {
                *value = folder.join(&*value).display().to_string();
            }
        }
    }
}

fn typed_page(typed: &ArgMatches) -> Option<&String> {
    let text = |id| typed.try_get_one::<String>(id).ok().flatten();
    text("url").or(text("page"))
}

/// A suite that cannot be read is reported by the command that needs it.
fn page_of_suite(path: &Path) -> Option<String> {
    files::read_suite(path).ok()?.into_suite().ok()?.url
}

/// A value that only narrows what may run is for any page.
pub(super) fn is_for_own_page(fallback: &Fallback) -> bool {
    let narrows = fallback.option == "execute" && fallback.values != ["all"];
    is_among(&fallback.option, FOR_OWN_PAGE) && !narrows
}

/// True if the command line names a page of another origin than the file and its suites do.
/// A project that names none has any page on this machine for its own.
pub(super) fn other_page(fallbacks: &[Fallback], typed: &ArgMatches) -> bool {
    let values = |option: &'static str| {
        let given = fallbacks
            .iter()
            .filter(move |fallback| fallback.option == option);
        given.flat_map(|fallback| &fallback.values)
    };
    let starts_its_own = is_typed(typed, "start") && !is_typed(typed, "reuse_server");
    if starts_its_own || !fallbacks.iter().any(is_for_own_page) {
        return false;
    }
    let mut own = Vec::from_iter(values("url").cloned());
    let is_served = values("serve").next().is_some();
    let mut page = typed_page(typed).cloned();
    if page.is_none() && own.is_empty() && !is_served && is_typed(typed, "suite") {
        let suites = typed.try_get_many::<PathBuf>("suite").ok().flatten();
        page = suites
            .into_iter()
            .flatten()
            .find_map(|path| page_of_suite(path));
    }
    if page.is_none() && !is_typed(typed, "serve") {
        return false;
    }
    own.extend(values("suite").filter_map(|path| page_of_suite(Path::new(path))));
    match page {
        Some(page) if !is_typed(typed, "serve") => {
            let is_in_own_folder =
                values("serve").any(|folder| is_in_folder(&page, Path::new(folder)));
            let is_unnamed = own.is_empty() && !is_served && is_on_this_machine(&page);
            !(is_in_own_folder || is_unnamed || own.iter().any(|own| is_same_origin(&page, own)))
        }
        _ => own
            .iter()
            .any(|own| own.contains("://") && !is_on_this_machine(own)),
    }
}

/// Drops the file's page where the command line names another.
pub(super) fn fit(fallbacks: &mut Vec<Fallback>, typed: &ArgMatches) {
    let serves = typed.try_get_one::<PathBuf>("serve").ok().flatten();
    let page = typed_page(typed);
    fallbacks.retain(|fallback| match (fallback.option.as_str(), page) {
        ("url", _) => serves.is_none_or(|folder| is_in_folder(&fallback.values.concat(), folder)),
        ("serve", Some(page)) => is_in_folder(page, Path::new(&fallback.values.concat())),
        _ => true,
    });
}
