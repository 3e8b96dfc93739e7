//! Which of the file's options a command takes. What the command line names always wins.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use clap::parser::ValueSource;
use gauge_sweep::page::{is_in_folder, is_same_origin};

use super::fallback::Fallback;

const PATHS: &str = "suite serve manifest out storage-state model-dir reuse";
const PAGE: &str = "suite url serve manifest variant";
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
        ("", _) | ("lint", "lint") | ("run", "run" | "session") => true,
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

/// Makes paths relative to their file, and drops what is for another page than the one that was typed.
pub(super) fn fit(fallbacks: &mut Vec<Fallback>, typed: &ArgMatches) {
    let given = |option: &str| fallbacks.iter().rfind(|any| any.option == option);
    let serves = typed.try_get_one::<PathBuf>("serve").ok().flatten();
    let is_served = serves.is_some() || given("serve").is_some();
    let url = given("url").map(|url| url.values.concat());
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
    let text = |id| typed.try_get_one::<String>(id).ok().flatten();
    let page = text("url").or(text("page"));
    fallbacks.retain(|fallback| match (fallback.option.as_str(), page) {
        ("url", _) => serves.is_none_or(|folder| is_in_folder(&fallback.values.concat(), folder)),
        ("serve", Some(page)) => is_in_folder(page, Path::new(&fallback.values.concat())),
        ("header" | "start", Some(page)) => {
            url.as_ref().is_none_or(|url| is_same_origin(page, url))
        }
        _ => true,
    });
}
