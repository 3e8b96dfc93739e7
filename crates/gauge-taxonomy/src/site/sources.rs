//! From the address of a script to the file that it came from.

use std::cmp::Reverse;
use std::path::Path;

/// A path as it is; of an address, the path with no leading slash.
pub fn path_of(address: &str) -> String {
    let Some((_, rest)) = crate::page::split_address(address) else {
        return address.to_owned();
    };
    let path = rest.split(['?', '#']).next().unwrap_or_default();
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
    let (path, is_served) = (path_of(address).replace('\\', "/"), address.contains("://"));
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
}
