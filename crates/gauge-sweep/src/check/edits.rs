//! Waits for the user to edit a file of the project, and says which tools that may have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use gauge_taxonomy::site::Site;

use crate::page::files_in;

const POLL: Duration = Duration::from_millis(100);

/// A file that defines tools, as it was when they were last checked.
#[derive(Debug, Default)]
struct ToolFile {
    text: String,
    /// Each tool with the line of its definition.
    tools: BTreeMap<String, usize>,
}

/// The files of a project that Git would track.
#[derive(Debug)]
pub struct Edits {
    folders: Vec<PathBuf>,
    modified: BTreeMap<PathBuf, SystemTime>,
    /// Files that a check itself changes, such as its reports and the app's database.
    written_by_checks: BTreeSet<PathBuf>,
    tool_files: BTreeMap<PathBuf, ToolFile>,
}

impl Edits {
    /// Watches these folders from now on.
    pub fn new(folders: Vec<PathBuf>) -> Self {
        let mut edits = Self {
            folders,
            modified: BTreeMap::new(),
            written_by_checks: BTreeSet::new(),
            tool_files: BTreeMap::new(),
        };
        edits.changed_files();
        edits
    }

    /// Takes in the first check of the whole site. What has changed meanwhile, and defines no tool, is taken to be the check's own work.
    pub fn after_first_check(&mut self, site: &Site) {
        self.after_check(site);
        let modified = self.modified.clone();
        self.written_by_checks = self.changed_files();
        self.written_by_checks
            .retain(|file| !self.tool_files.contains_key(file));
        self.modified = modified;
    }

    /// Takes in where a check has found its tools.
    pub fn after_check(&mut self, site: &Site) {
        for tool in site.tools().0.tools {
            let Some(source) = &tool.source else { continue };
            let Some(file) = site
                .files
                .get(&source.url)
                .and_then(|file| Path::new(file).canonicalize().ok())
            else {
                continue;
            };
            let known = self.tool_files.entry(file.clone()).or_default();
            known.text = std::fs::read_to_string(file).unwrap_or_default();
            known.tools.insert(tool.name, source.line as usize);
        }
    }

    /// Waits for an edit, and gives the tools to check, in batches with the likeliest first. An empty batch stands for all tools.
    pub async fn next(&mut self) -> Vec<Vec<String>> {
        let mut files = BTreeSet::new();
        loop {
            tokio::time::sleep(POLL).await;
            let more = self.changed_files();
            // An editor or a build writes several files, and has ended once a look finds no more.
            if more.is_empty() && !files.is_empty() {
                break;
            }
            files.extend(more);
        }
        let (mut likeliest, mut others) = (Vec::new(), Vec::new());
        for file in &files {
            let Some(known) = self.tool_files.get(file) else {
                return vec![Vec::new()];
            };
            let text = std::fs::read_to_string(file).unwrap_or_default();
            let edited = known.tool_at_edit(&text);
            likeliest.extend(edited.cloned());
            others.extend(
                known
                    .tools
                    .keys()
                    .filter(|tool| Some(*tool) != edited)
                    .cloned(),
            );
        }
        [likeliest, others]
            .into_iter()
            .filter(|tools| !tools.is_empty())
            .collect()
    }

    /// The files that were written, added or removed since the last look.
    fn changed_files(&mut self) -> BTreeSet<PathBuf> {
        let files = self.folders.iter().flat_map(|folder| files_in(folder));
        let now = BTreeMap::from_iter(files.filter_map(|file| {
            let file = Path::new(&file).canonicalize().ok()?;
            let modified = file.metadata().ok()?.modified().ok()?;
            Some((file, modified))
        }));
        let before = std::mem::replace(&mut self.modified, now);
        let all = before.keys().chain(self.modified.keys());
        all.filter(|file| {
            before.get(*file) != self.modified.get(*file) && !self.written_by_checks.contains(*file)
        })
        .cloned()
        .collect()
    }
}

impl ToolFile {
    /// The tool that is defined or named nearest above the first line in which `edited` differs, as `listOrders` names `list_orders`.
    fn tool_at_edit(&self, edited: &str) -> Option<&String> {
        let lines = self.text.lines().zip(edited.lines());
        let unchanged = lines.take_while(|(was, is)| was == is).count();
        let bare = |text: &str| text.to_lowercase().replace(['_', '-'], "");
        let above = Vec::from_iter(self.text.lines().take(unchanged + 1).map(bare));
        above.iter().enumerate().rev().find_map(|(index, line)| {
            let mut tools = self.tools.iter();
            let found = tools
                .find(|(tool, defined_at)| **defined_at == index + 1 || line.contains(&bare(tool)));
            found.map(|(tool, _)| tool)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_belongs_to_the_tool_that_is_defined_or_named_above_it() {
        let file = ToolFile {
            text: "import\nfunction listOrders() {\nall\n}\nuseTool(ORDERS)\nuseTool(\nsave\n)"
                .to_owned(),
            tools: BTreeMap::from([("list_orders".to_owned(), 5), ("pay".to_owned(), 6)]),
        };
        for (old, tool) in [
            ("all", Some("list_orders")),
            ("save", Some("pay")),
            ("import", None),
        ] {
            assert_eq!(
                file.tool_at_edit(&file.text.replace(old, "new"))
                    .map(String::as_str),
                tool
            );
        }
    }
}
