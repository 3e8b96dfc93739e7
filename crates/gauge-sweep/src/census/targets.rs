//! Reads a census's list of sites.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use gauge_taxonomy::census::ListedSite;
use gauge_taxonomy::text::{abbreviate, decode_text};
use serde_json::Value;
use url::{Position, Url};

use crate::Error;

const ADDRESS_COLUMNS: [&str; 5] = ["url", "address", "website", "link", "site"];
const NAME_COLUMNS: [&str; 3] = ["project", "name", "title"];

/// Entries as written, each with its place in the file.
type Written = Vec<(String, ListedSite)>;

/// Reads a JSON list or `{"targets": [...]}`, a CSV with a `url` column, or an address a line.
///
/// An address with no scheme is `https`. Entries with one host, path and query are one site, whose
/// aliases are the later ones.
///
/// # Errors
/// When the file is none of those, lists nothing, or has an entry that is not an `http` or `https` address.
pub fn read_targets(file: &[u8]) -> Result<Vec<ListedSite>, Error> {
    let read = || {
        let text = decode_text(file).map_err(|error| error.to_string())?;
        let written =
            if text.trim_start().starts_with(['[', '{']) && !text.trim_start().starts_with("[::") {
                from_json(&text)?
            } else {
                from_table(&text).unwrap_or_else(|| Ok(from_lines(&text)))?
            };
        let checked = written.into_iter().map(|(place, mut site)| {
            site.url = address(&site.url).map_err(|why| format!("{place}: {why}"))?;
            Ok(site)
        });
        match checked.collect::<Result<Vec<_>, String>>()? {
            sites if sites.is_empty() => {
                Err("it lists no sites; write an address a line".to_owned())
            }
            sites => Ok(distinct(sites)),
        }
    };
    read().map_err(|why: String| Error::invalid(why))
}

fn from_json(text: &str) -> Result<Written, String> {
    let json: Value =
        serde_json::from_str(text).map_err(|error| format!("it is not valid JSON: {error}"))?;
    let entries = json
        .get("targets")
        .unwrap_or(&json)
        .as_array()
        .ok_or("it is neither a list nor {\"targets\": [...]}")?;
    let site = |(index, entry): (usize, &Value)| {
        let place = format!("entry {}", index + 1);
        let url = entry.as_str().or(entry["url"].as_str()).ok_or_else(|| {
            format!("{place}: it is neither an address nor an object with a `url`")
        })?;
        let mut site = named(
            url,
            NAME_COLUMNS.iter().find_map(|key| entry[key].as_str()),
            entry["repo"].as_str(),
        );
        site.aliases = serde_json::from_value(entry["aliases"].clone()).unwrap_or_default();
        Ok((place, site))
    };
    entries.iter().enumerate().map(site).collect()
}

/// `None` when no row above the first address names a column of addresses.
fn from_table(text: &str) -> Option<Result<Written, String>> {
    b",;\t".iter().find_map(|delimiter| {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(*delimiter)
            .flexible(true)
            .trim(csv::Trim::All)
            .has_headers(false)
            .from_reader(text.as_bytes());
        let is_preamble = |row: &csv::StringRecord| {
            row.iter().all(str::is_empty)
                || row[0].starts_with("sep=")
                || row.len() == 1 && row[0].starts_with('#')
        };
        let mut rows = reader
            .records()
            .filter(|row| !row.as_ref().is_ok_and(is_preamble));
        let is_title = |row: &csv::StringRecord| {
            !row.iter().any(|cell| {
                ADDRESS_COLUMNS
                    .iter()
                    .any(|name| cell.eq_ignore_ascii_case(name))
                    || cell.contains(['.', ':']) && address(cell).is_ok()
            })
        };
        let header = rows.find(|row| !row.as_ref().is_ok_and(is_title))?.ok()?;
        let column = |names: &[&str]| {
            names.iter().find_map(|name| {
                header
                    .iter()
                    .position(|cell| cell.eq_ignore_ascii_case(name))
            })
        };
        let (url, name, repo) = (
            column(&ADDRESS_COLUMNS)?,
            column(&NAME_COLUMNS),
            column(&["repo"]),
        );
        let site = |row: csv::Result<csv::StringRecord>| {
            let row = row.map_err(|error| error.to_string())?;
            let cell = |column: Option<usize>| row.get(column?);
            let line = row.position().map_or(0, csv::Position::line);
            Ok((
                format!("line {line}"),
                named(row.get(url).unwrap_or_default(), cell(name), cell(repo)),
            ))
        };
        Some(rows.map(site).collect())
    })
}

fn from_lines(text: &str) -> Written {
    let lines = text
        .lines()
        .map(str::trim)
        .zip(1..)
        .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    lines
        .map(|(line, number)| {
            (
                format!("line {number}"),
                ListedSite::new(line.trim_matches('"')),
            )
        })
        .collect()
}

fn named(url: &str, project: Option<&str>, repo: Option<&str>) -> ListedSite {
    let given = |text: Option<&str>| {
        text.map(str::trim)
            .filter(|text| !text.is_empty())
            .map(str::to_owned)
    };
    let mut site = ListedSite::new(url);
    (site.project, site.repo) = (given(project), given(repo));
    site
}

/// The address in full.
pub(super) fn address(written: &str) -> Result<String, String> {
    let written = written.trim();
    let is_scheme = |(before, after): (&str, &str)| {
        before
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "+-".contains(c))
            && !after.starts_with(|c: char| c.is_ascii_digit())
    };
    let url = if written.split_once(':').is_some_and(is_scheme) {
        Url::parse(written)
    } else {
        Url::parse(&format!(
            "https://{}",
            written.strip_prefix("//").unwrap_or(written)
        ))
    };
    let is_plain = |name: &str| {
        name.chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
            && !name.starts_with('.')
    };
    let is_one_word = !written.contains(char::is_whitespace)
        && (written.starts_with("//") || !written.starts_with('/'));
    match url {
        Ok(url) if !matches!(url.scheme(), "http" | "https") => Err(format!(
            "only http and https are visited, not `{}:`; remove the entry",
            abbreviate(url.scheme(), 30)
        )),
        Ok(url) if url.password().is_some() || !url.username().is_empty() => Err(
            "the address holds a user name or a password, which would be published; remove it"
                .to_owned(),
        ),
        Ok(url) if is_one_word && url.domain().is_none_or(is_plain) => Ok(url.into()),
        _ if written.is_empty() => Err("it has no address; give it one, or remove it".to_owned()),
        _ => Err(format!(
            "{:?} is not an address; write one a line, or give a CSV a header row with `url`",
            abbreviate(written, 80)
        )),
    }
}

pub(super) fn distinct(entries: Vec<ListedSite>) -> Vec<ListedSite> {
    let (mut sites, mut places) = (Vec::<ListedSite>::new(), HashMap::new());
    for entry in entries {
        let place = Url::parse(&entry.url).map_or_else(
            |_| entry.url.clone(),
            |url| {
                format!(
                    "{}?{}",
                    url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/'),
                    url.query().unwrap_or_default()
                )
            },
        );
        match places.entry(place) {
            Entry::Vacant(place) => {
                place.insert(sites.len());
                sites.push(entry);
            }
            Entry::Occupied(place) => {
                let aliases = &mut sites[*place.get()].aliases;
                aliases.push(entry.project.unwrap_or(entry.url));
                aliases.extend(entry.aliases);
            }
        }
    }
    sites
}

#[cfg(test)]
mod tests {
    use super::*;

    fn urls(file: &str) -> Vec<String> {
        read_targets(file.as_bytes())
            .unwrap()
            .into_iter()
            .map(|site| site.url)
            .collect()
    }

    #[test]
    fn every_format_gives_the_same_sites() {
        for file in [
            r#"["a.test", {"url": "http://b.test/x?y=1,2"}]"#,
            r#" {"counts": {}, "targets": ["https://A.test:443", "http://b.test/x?y=1,2"]}"#,
            "# sites\r\n\r\n  a.test \r\n\"http://b.test/x?y=1,2\"",
            "URL\na.test\n\"http://b.test/x?y=1,2\"\n",
            "Name,Website\n\"A, the first\",a.test\n,\nB,\"http://b.test/x?y=1,2\"\n",
            "Our sites, May,\n,\nname,url\nA,a.test\nB,\"http://b.test/x?y=1,2\"",
            "sep=;\nname;url\nA;a.test\nB;http://b.test/x?y=1,2",
            "#\turl\n1\t//a.test\n2\thttp://b.test/x?y=1,2",
        ] {
            assert_eq!(
                urls(file),
                ["https://a.test/", "http://b.test/x?y=1,2"],
                "{file}"
            );
        }
        assert_eq!(urls("a.test\nsite\nb.test").len(), 3);
        assert_eq!(
            urls("[::1]:80\nlocalhost:3000/a:b\nmüller.test"),
            [
                "https://[::1]:80/",
                "https://localhost:3000/a:b",
                "https://xn--mller-kva.test/"
            ]
        );
    }

    #[test]
    fn names_survive_unicode_and_are_never_guessed_at() {
        let text = "project,url,repo\r\nCafé,a.test,https://code.test/a\r\n";
        let utf16: Vec<_> = format!("\u{FEFF}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let latin1: Vec<_> = text.chars().map(|c| c as u8).collect();
        let refusal = read_targets(&latin1).unwrap_err().to_string();
        assert!(
            refusal.starts_with("line 2: the text is not UTF-8"),
            "{refusal}"
        );
        for file in [format!("\u{FEFF}{text}").into_bytes(), utf16] {
            assert_eq!(
                read_targets(&file).unwrap(),
                [named(
                    "https://a.test/",
                    Some("Café"),
                    Some("https://code.test/a")
                )]
            );
        }
    }

    #[test]
    fn duplicates_become_aliases_of_the_first() {
        let file = r#"["a.test/x", {"url": "http://a.test/x/#top", "project": "Again"}, "A.test/x", "a.test/x?v=2", "a.test:8/x"]"#;
        assert_eq!(
            urls(file),
            [
                "https://a.test/x",
                "https://a.test/x?v=2",
                "https://a.test:8/x"
            ]
        );
        assert_eq!(
            read_targets(file.as_bytes()).unwrap()[0].aliases,
            ["Again", "https://a.test/x"]
        );
    }

    #[test]
    fn a_bad_entry_is_refused_with_its_place() {
        for (file, words) in [
            (
                "a.test\n\nfile:///notes.html",
                "line 3: only http and https",
            ),
            ("javascript:void(0)", "not `javascript:`"),
            ("mailto:me@a.test", "not `mailto:`"),
            ("https://me:hunter2@a.test", "password"),
            ("Shop,https://a.test", "header row"),
            ("a.test/x A shop", "not an address"),
            ("/pages/a.html", "not an address"),
            ("./a.html", "not an address"),
            ("name,url\nA,a.test\nB,", "line 3: it has no address"),
            (r#"["a.test", {"href": "b.test"}]"#, "entry 2"),
            (r#"{"sites": []}"#, "targets"),
            (r#"["a.test""#, "not valid JSON"),
            ("# nothing", "no sites"),
            ("PK\u{3}\u{4}", "export the sheet"),
        ] {
            let message = read_targets(file.as_bytes()).unwrap_err().to_string();
            assert!(
                message.contains(words) && !message.contains("hunter2"),
                "{file}: {message}"
            );
        }
    }
}
