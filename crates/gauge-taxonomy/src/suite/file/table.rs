//! CSV and TSV, as spreadsheets export them.

use super::reader::Reader;
use super::tree::Node;
use crate::suite::{Case, ExpectedCall};
use crate::text::abbreviate;
use crate::text::nearest;
use crate::{Error, ErrorKind};

const COLUMNS: [&str; 5] = ["text", "tool", "id", "tag", "args"];
const DELIMITERS: [u8; 4] = [b',', b'\t', b';', b'|'];
const LINES_ABOVE_HEADER: usize = 50;

pub(super) struct TableHeader {
    offset: usize,
    line: u64,
    delimiter: u8,
    names: Vec<String>,
}

fn rows(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
}

/// A space before an opening quote hides the quote from the parser, and files that were joined keep
/// their byte order marks.
fn plain(cell: &str) -> &str {
    let bare = cell.trim_start_matches('\u{FEFF}').trim();
    let quoted = bare
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    quoted
        .filter(|inner| !cell.starts_with('"') && !inner.contains('"'))
        .map_or(bare, str::trim)
}

/// Far cheaper than building a parser for the row.
fn names_a_column(row: &str) -> bool {
    let row = row.to_lowercase();
    COLUMNS[..2].iter().any(|name| row.contains(name))
}

fn candidates(text: &str) -> impl Iterator<Item = TableHeader> {
    let starts = text.split_inclusive('\n').scan(0, |end, line| {
        Some((std::mem::replace(end, *end + line.len()), line))
    });
    starts
        .zip(1..)
        .take(LINES_ABOVE_HEADER)
        .filter(|((_, row), _)| row.len() < 10_000 && names_a_column(row))
        .flat_map(|((offset, row), line)| {
            DELIMITERS.into_iter().filter_map(move |delimiter| {
                let cells = rows(row, delimiter).records().next()?.ok()?;
                let names = cells
                    .iter()
                    .map(|cell| plain(cell).to_lowercase())
                    .collect();
                Some(TableHeader {
                    offset,
                    line,
                    delimiter,
                    names,
                })
            })
        })
}

impl TableHeader {
    fn column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|own| own == name)
    }
}

pub(super) fn find_header(text: &str) -> Option<TableHeader> {
    candidates(text)
        .find(|header| header.column("text").is_some() && header.column("tool").is_some())
}

/// The error for a file that looks like a table, and lacks a column.
pub(super) fn missing_header(text: &str) -> Option<Error> {
    let header = candidates(text).find(|header| {
        COLUMNS[..2]
            .iter()
            .any(|name| header.column(name).is_some())
    })?;
    let missing = COLUMNS[..2]
        .iter()
        .find(|name| header.column(name).is_none())?;
    Some(Error::invalid(format!(
        "line {}: the header has no column `{missing}`; a table needs `text` and `tool`",
        header.line
    )))
}

pub(super) fn read(text: &str, header: &TableHeader, reader: &mut Reader) -> Result<(), Error> {
    check_columns(header, reader);
    let body = &text[header.offset..];
    let line_ends: Vec<_> = body.match_indices('\n').map(|(offset, _)| offset).collect();
    let mut table = rows(body, header.delimiter);
    let mut row = csv::StringRecord::new();
    let mut start = 0;
    while table
        .read_record(&mut row)
        .map_err(|error| Error::new(ErrorKind::Syntax, format!("not CSV: {error}")))?
    {
        let end = (table.position().byte() as usize).min(body.len());
        let written = body[std::mem::replace(&mut start, end)..end].trim_start_matches('\n');
        let line = header.line
            + line_ends.partition_point(|line_end| *line_end < end - written.len()) as u64;
        let cell = |name: &str| {
            header
                .column(name)
                .and_then(|index| row.get(index))
                .map(plain)
                .filter(|cell| !cell.is_empty())
        };
        let is_header = cell("text").zip(cell("tool")).is_some_and(|(text, tool)| {
            text.eq_ignore_ascii_case("text") && tool.eq_ignore_ascii_case("tool")
        });
        if line == header.line || is_header || row.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        if written.matches('"').count() % 2 == 1 && row.iter().any(|cell| cell.contains('\n')) {
            reader.error(line, "a quotation mark is never closed; close it, or double it as \"\" inside a quoted cell");
        } else if row
            .iter()
            .skip(header.names.len())
            .any(|cell| !cell.trim().is_empty())
        {
            reader.error(line, "the row has more cells than the header; put text that holds the separator in double quotes");
        } else if header.column("tool") >= Some(row.len()) {
            reader.error(line, "the row ends before its `tool` cell; for a control, keep the separator and leave the cell blank");
        } else if let Some(tool) = cell("tool").filter(|tool| tool.contains(char::is_whitespace)) {
            let tool = abbreviate(tool, 80);
            reader.error(line, format!("`{tool}` is no tool name; leave the cell blank for a control, and put text that holds the separator in double quotes"));
        } else if let Some(text) = cell("text") {
            let arguments = cell("args").and_then(|written| read_arguments(written, line, reader));
            let id = cell("id").unwrap_or_default();
            let case = match cell("tool") {
                Some(tool) => Case::new(
                    id,
                    text,
                    ExpectedCall {
                        arguments,
                        trims: true,
                        ..ExpectedCall::new(tool)
                    },
                ),
                None => {
                    if arguments.is_some_and(|arguments| arguments != serde_json::json!({})) {
                        reader.error(
                            line,
                            "a control takes no `args`; name its tool, or clear them",
                        );
                    }
                    Case::control(id, text)
                }
            };
            reader.add(
                line,
                Case {
                    tag: cell("tag").map(str::to_owned),
                    ..case
                },
            );
        } else {
            reader.error(
                line,
                "the `text` cell is blank; fill it in, or delete the row",
            );
        }
    }
    Ok(())
}

fn check_columns(header: &TableHeader, reader: &mut Reader) {
    for (index, name) in header
        .names
        .iter()
        .enumerate()
        .filter(|(_, name)| !name.is_empty())
    {
        let meant = if ["arguments", "expectedargs", "expected args"].contains(&name.as_str()) {
            Some("args")
        } else {
            nearest(name, COLUMNS)
        };
        match meant.filter(|meant| header.column(meant).is_none()) {
            _ if COLUMNS.contains(&name.as_str()) && header.column(name) != Some(index) => {
                reader.error(
                    header.line,
                    format!("the column `{name}` is there twice; keep one"),
                );
            }
            _ if COLUMNS.contains(&name.as_str()) => {}
            Some(meant) => reader.error(
                header.line,
                format!("unknown column `{name}`; did you mean `{meant}`?"),
            ),
            None => reader.warn(header.line, format!("the column `{name}` is ignored")),
        }
    }
}

fn read_arguments(written: &str, line: u64, reader: &mut Reader) -> Option<serde_json::Value> {
    let straightened = || serde_json::from_str(&written.replace(['“', '”'], "\""));
    match serde_json::from_str::<serde_json::Value>(written).or_else(|_| straightened()) {
        Ok(arguments) if arguments.is_object() && crate::json::check_depth(written).is_ok() => {
            Some(reader.pattern(&Node::at(line, arguments)))
        }
        _ => {
            reader.error(
                line,
                r#"`args` must be a JSON object of at most 64 levels, such as {"size": "large"}"#,
            );
            None
        }
    }
}
