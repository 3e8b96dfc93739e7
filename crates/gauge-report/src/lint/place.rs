//! From the file of a finding to its path in the user's repository.

use std::path::{Component, Path, PathBuf};

use gauge_taxonomy::site::path_of;

/// Where the working folder lies in its repository. By default it is the root.
#[derive(Debug, Clone, Default)]
pub struct Repository {
    root: PathBuf,
    working_folder: PathBuf,
}

impl Repository {
    /// Both paths are absolute.
    pub fn new(root: impl Into<PathBuf>, working_folder: impl Into<PathBuf>) -> Self {
        Self {
            root: root.into(),
            working_folder: working_folder.into(),
        }
    }

    /// A [`Place::file`](crate::Place::file) as code scanning takes it: from the root, with `/`. An address gives its path, made relative.
    pub fn path(&self, file: &str) -> String {
        if file.contains("://") && !file.starts_with("file://") {
            return path_of(file);
        }
        let file = match file.starts_with("file://") {
            true => format!("{}{}", if cfg!(windows) { "" } else { "/" }, path_of(file)),
            false => file.to_owned(),
        };
        let mut whole = PathBuf::new();
        for step in self.working_folder.join(file).components() {
            match step {
                Component::ParentDir => drop(whole.pop()),
                _ => whole.push(step),
            }
        }
        let inside: &Path = whole.strip_prefix(&self.root).unwrap_or(&whole);
        let steps = inside.components().filter_map(|step| match step {
            Component::Normal(name) => Some(name.to_string_lossy()),
            _ => None,
        });
        steps.collect::<Vec<_>>().join("/")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn paths_for_code_scanning_start_at_the_root() {
        let repository = Repository::new("/home/me/shop", "/home/me/shop/web");
        for (file, path) in [
            ("./src/app.js", "web/src/app.js"),
            ("../admin/app.js", "admin/app.js"),
            ("/home/me/shop/tools.json", "tools.json"),
            ("file:///home/me/shop/web/a%20b.html", "web/a b.html"),
            (
                "https://user@tea.example:8443/assets/app.js?v=2",
                "assets/app.js",
            ),
            ("https://tea.example", "index.html"),
        ] {
            assert_eq!(repository.path(file), path);
        }
    }
}
