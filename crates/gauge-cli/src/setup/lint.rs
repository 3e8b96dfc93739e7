//! The linter, and the files that its findings point into.

use std::cell::LazyCell;
use std::path::Path;

use anyhow::{Context as _, Result};
use gauge_lint::{Config, Linter};
use gauge_report::{Repository, find_file};
use gauge_sweep::Page;

use crate::args::{PageArgs, RuleArgs};
use crate::context::Context;

/// The working folder may be a home folder.
const MOST_FILES: usize = 100_000;

impl PageArgs {
    /// Names the user's file behind an address of `page`. Where none matches, it gives the address.
    pub(crate) fn file_finder(&self, page: &Page) -> impl Fn(&str) -> String {
        // A build's sources lie beside the folder that is served.
        let outside = self
            .serve
            .as_deref()
            .filter(|folder| folder.is_absolute() || folder.starts_with(".."));
        let files = LazyCell::new(move || {
            files_in(outside.and_then(Path::parent).unwrap_or(Path::new(".")))
        });
        move |address| {
            let served = page.file_of(address);
            match Path::new(&served).is_file() {
                true => served,
                false => find_file(&served, &files).map_or(served.clone(), str::to_owned),
            }
        }
    }
}

/// Those that Git would track.
fn files_in(folder: &Path) -> Vec<String> {
    let walk = ignore::WalkBuilder::new(folder)
        .require_git(false)
        .same_file_system(true)
        .filter_entry(|entry| entry.file_name() != "node_modules")
        .build();
    let entries = walk.take(MOST_FILES).flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files
        .map(|file| {
            let path = file.path().strip_prefix(".").unwrap_or(file.path());
            path.to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/")
        })
        .collect()
}

impl Context {
    pub(crate) fn repository(&self) -> Repository {
        let here = std::env::current_dir().unwrap_or_default();
        let root = here.ancestors().find(|folder| folder.join(".git").exists());
        Repository::new(root.unwrap_or(&here), &here)
    }

    pub(crate) fn linter(&self, args: &RuleArgs) -> Result<Linter> {
        let (file, mut rules) = (&self.settings.file, Config::preset(&args.preset)?);
        for (name, value) in &args.thresholds.0 {
            rules = rules.set(name, *value)?;
        }
        let wrong = |place| format!("{place} (`lint --explain all` lists the rules)");
        for rule in &args.disable {
            rules = rules.disable(rule).context(wrong("--disable"))?;
        }
        let path = file.path().display().to_string();
        for (tool, rule) in file.disabled_rules() {
            let off = match tool {
                Some(tool) => rules.disable_for(tool, rule),
                None => rules.disable(rule),
            };
            rules = off.context(wrong(&path))?;
        }
        Ok(Linter::new(rules))
    }
}
