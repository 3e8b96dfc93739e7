//! From the address of a script to a file in the user's repository.

use std::cmp::Reverse;
use std::path::{Component, Path, PathBuf};

use gauge_taxonomy::page::Source;

/// Where a finding is. Lines and columns count from 1, and columns count characters.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Place {
    /// A path from the working folder, or an address where no file matches.
    pub file: String,
    /// 1 for a finding on the whole file.
    pub line: u64,
    /// 1 for a finding on the whole file.
    pub column: u64,
}

impl Place {
    pub(super) fn new(file: &str, line: u64, column: u64) -> Self {
        let file = file.replace(std::path::MAIN_SEPARATOR, "/");
        Self { file, line, column }
    }

    /// The place of `source`, or else the start of its page. `file_of` names the file behind an address.
    pub fn of(source: Option<&Source>, page: &str, file_of: impl Fn(&str) -> String) -> Self {
        match source {
            Some(source) => Self::new(&file_of(&source.url), source.line, source.column),
            None => Self::new(&file_of(page), 1, 1),
        }
    }
}

/// A path as it is; of an address, the path with no leading slash.
fn relative(address: &str) -> String {
    let Some((_, rest)) = address.split_once("://") else {
        return address.to_owned();
    };
    let whole = rest.split(['?', '#']).next().unwrap_or_default();
    let path = whole.split_once('/').map_or("", |(_, path)| path);
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    let index = (path.is_empty() || path.ends_with('/')).then_some("index.html");
    let steps = path
        .split('/')
        .filter(|step| !["", ".", ".."].contains(step));
    steps.chain(index).collect::<Vec<_>>().join("/")
}

/// Which of `files` an address is served from, or a path in a build's folder was built from. That is the one whose
/// path ends most like it; of several, the one that starts most like it, then the least deep. A tie gives none.
/// A route with no extension is its HTML file, or else the `index.html` of a single-page app.
pub fn find_file<'a>(address: &str, files: &'a [String]) -> Option<&'a str> {
    let (path, is_served) = (
        relative(address).replace('\\', "/"),
        address.contains("://"),
    );
    let wanted = match Path::new(&path).extension() {
        Some(_) => vec![path],
        None => vec![
            format!("{path}.html"),
            format!("{path}/index.html"),
            "index.html".to_owned(),
        ],
    };
    wanted
        .iter()
        .find_map(|wanted| most_alike(wanted, is_served, files))
}

fn most_alike<'a>(wanted: &str, is_served: bool, files: &'a [String]) -> Option<&'a str> {
    fn shared<'a>(
        one: impl Iterator<Item = &'a str>,
        other: impl Iterator<Item = &'a str>,
    ) -> usize {
        one.zip(other)
            .take_while(|(one, other)| one == other)
            .count()
    }
    let depth = |path: &str| path.split('/').count();
    let mut matches: Vec<_> = files
        .iter()
        .filter_map(|file| {
            let end = shared(file.rsplit('/'), wanted.rsplit('/'));
            let start = shared(file.split('/'), wanted.split('/'));
            // A name alone says little: `/blog/index.html` is not `shop/index.html`. But `dist/main.js` is from `main.js`.
            let is_beside_a_build = !is_served && end > 0 && start + end >= depth(file);
            (end >= depth(wanted).min(2) || is_beside_a_build)
                .then_some(((end, start, Reverse(depth(file))), file.as_str()))
        })
        .collect();
    matches.sort_unstable();
    let (rank, file) = matches.pop()?;
    matches
        .last()
        .is_none_or(|(next, _)| *next != rank)
        .then_some(file)
}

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

    /// A [`Place::file`] as code scanning takes it: from the root, with `/`. An address gives its path, made relative.
    pub fn path(&self, file: &str) -> String {
        if file.contains("://") && !file.starts_with("file://") {
            return relative(file);
        }
        let file = match file.starts_with("file://") {
            true => format!("{}{}", if cfg!(windows) { "" } else { "/" }, relative(file)),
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

    #[test]
    fn an_address_leads_to_the_file_that_it_is_served_or_built_from() {
        let files = [
            "index.html",
            "docs/index.html",
            "public/tea pot.js",
            "web/main.js",
            "web/src/App.tsx",
            "admin/src/App.tsx",
            "web/src/cart/tools.ts",
        ]
        .map(String::from);
        for (address, file) in [
            ("http://localhost:3000/?a=b", Some("index.html")),
            ("http://localhost:3000/docs/", Some("docs/index.html")),
            ("http://localhost:3000/blog/", None),
            ("http://localhost:3000/docs", Some("docs/index.html")),
            ("http://localhost:3000/cart/7", Some("index.html")),
            (
                "https://tea.example/tea%20pot.js#top",
                Some("public/tea pot.js"),
            ),
            (
                "http://localhost:5173/base/src/cart/tools.ts?t=17",
                Some("web/src/cart/tools.ts"),
            ),
            (
                "http://localhost:5173/@fs/home/me/shop/web/src/App.tsx",
                Some("web/src/App.tsx"),
            ),
            (
                "webpack://shop/./src/cart/tools.ts",
                Some("web/src/cart/tools.ts"),
            ),
            ("admin/dist/src/App.tsx", Some("admin/src/App.tsx")),
            ("web/dist/main.js", Some("web/main.js")),
            ("http://localhost:5173/src/App.tsx", None),
        ] {
            assert_eq!(find_file(address, &files), file, "{address}");
        }
    }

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
