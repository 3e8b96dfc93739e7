//! A document as text.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Cell, Document, Part, Table, Tone};
use crate::words::{defused, one_line};

/// How text is laid out for a terminal.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Terminal {
    /// Whether to use colour.
    pub colour: bool,
    /// The columns that a table must fit. `None` cuts nothing.
    pub width: Option<usize>,
}

const BOLD: &str = "1";
const DIM: &str = "2";

impl Terminal {
    fn paint(&self, code: &str, text: &str) -> String {
        if self.colour && !code.is_empty() && !text.trim().is_empty() {
            format!("\x1b[{code}m{text}\x1b[0m")
        } else {
            text.to_owned()
        }
    }

    fn table(&self, table: &Table) -> Vec<String> {
        let head = table
            .head
            .iter()
            .map(|title| (DIM, one_line(title)))
            .collect();
        let body = table
            .rows
            .iter()
            .map(|row| row.iter().map(styled).collect());
        let rows: Vec<Vec<(&str, String)>> = [head].into_iter().chain(body).collect();
        let mut widths: Vec<usize> = (0..table.head.len())
            .map(|column| {
                rows.iter()
                    .filter_map(|row| row.get(column))
                    .map(|(_, text)| text.width())
                    .max()
                    .unwrap_or(0)
            })
            .collect();
        let over = (widths.iter().sum::<usize>() + 2 * widths.len())
            .saturating_sub(self.width.unwrap_or(usize::MAX));
        if let Some(widest) = widths.iter_mut().max() {
            *widest = widest.saturating_sub(over).max(24.min(*widest));
        }
        let numeric: Vec<_> = (0..widths.len())
            .map(|column| table.is_numeric(column))
            .collect();
        let line =
            |row: &Vec<(&str, String)>| {
                let cells = row.iter().zip(&widths).zip(&numeric).map(
                    |(((code, text), width), is_numeric)| {
                        let text = fit(text, *width);
                        let (gap, text) = (
                            " ".repeat(width.saturating_sub(text.width())),
                            self.paint(code, &text),
                        );
                        if *is_numeric {
                            gap + &text
                        } else {
                            text + &gap
                        }
                    },
                );
                cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
            };
        rows.iter().map(line).collect()
    }

    fn lines(&self, part: &Part) -> Vec<String> {
        match part {
            Part::Banner(tone, label, text) => {
                vec![format!(
                    "{} {}",
                    self.paint(&format!("1;{}", colour(*tone)), &format!("{label}:")),
                    one_line(text)
                )]
            }
            Part::Heading(text) => vec![self.paint(BOLD, &one_line(text))],
            Part::Prose(text) => vec![one_line(text)],
            Part::List(items) => items
                .iter()
                .map(|item| format!("- {}", one_line(item)))
                .collect(),
            Part::Cards(cards) => cards
                .iter()
                .map(|card| one_line(&format!("- {}. {}", card.title, card.text)))
                .collect(),
            Part::Facts(facts) => facts
                .iter()
                .map(|(name, value)| format!("{name}: {}", one_line(value)))
                .collect(),
            Part::Table(table) => self.table(table),
            Part::Diff(diff) => {
                let sides = [
                    ("-", Tone::Bad, &diff.before),
                    ("+", Tone::Good, &diff.after),
                ];
                let sides = sides.into_iter().filter_map(|(sign, tone, text)| {
                    Some(self.paint(
                        colour(tone),
                        &format!("  {sign} {}", one_line(text.as_ref()?)),
                    ))
                });
                [one_line(&diff.title)].into_iter().chain(sides).collect()
            }
            Part::Trials(_) => Vec::new(),
        }
    }
}

impl Document {
    /// The document as text.
    pub fn text(&self, terminal: &Terminal) -> String {
        let mut lines = vec![terminal.paint(BOLD, &defused(one_line(&self.title)))];
        if !self.subtitle.is_empty() {
            lines.push(terminal.paint(DIM, &defused(one_line(&self.subtitle))));
        }
        let mut previous = None;
        for part in &self.parts {
            let joins = matches!(
                (previous, part),
                (Some(&Part::Heading(_)), _)
                    | (Some(&Part::Diff(_)), Part::Diff(_))
                    | (_, Part::Trials(_))
            );
            if !joins {
                lines.push(String::new());
            }
            lines.extend(terminal.lines(part).into_iter().map(defused));
            previous = Some(part);
        }
        lines.join("\n") + "\n"
    }
}

fn colour(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "32",
        Tone::Bad => "31",
        Tone::Unknown => "33",
        Tone::Plain => "39",
    }
}

fn styled(cell: &Cell) -> (&'static str, String) {
    let (estimate, range) = cell.figures();
    match cell {
        Cell::Rate(tone, _) => (colour(*tone), format!("{estimate:>4}  {range}")),
        Cell::Difference(tone, _) => (colour(*tone), format!("{estimate:>6}  {range}")),
        Cell::Badge(tone, _) => (colour(*tone), cell.plain()),
        _ => ("", cell.plain()),
    }
}

fn fit(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut used = 1;
    let kept = text.chars().take_while(|character| {
        used += character.width().unwrap_or(0);
        used <= width
    });
    kept.chain(['…']).collect()
}
