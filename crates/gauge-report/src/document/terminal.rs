//! A document as text.

use anstyle::{AnsiColor, Style};
use comfy_table::{
    Attribute, CellAlignment, Color, ColumnConstraint, ContentArrangement, Row, presets,
};

use super::{Cell, Document, Issue, Part, Table, Tone};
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

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

impl Terminal {
    fn paint(&self, style: Style, text: &str) -> String {
        match self.colour {
            true => format!("{style}{text}{style:#}"),
            false => text.to_owned(),
        }
    }

    fn table(&self, table: &Table) -> Vec<String> {
        let mut drawn = comfy_table::Table::new();
        drawn
            .load_style(presets::NOTHING)
            .set_truncation_indicator("…")
            .force_no_tty()
            .style_text_only();
        if self.colour {
            drawn.enforce_styling();
        }
        if let Some(width) = self.width {
            drawn
                .set_content_arrangement(ContentArrangement::Dynamic)
                .set_width(width.try_into().unwrap_or(u16::MAX));
        }
        let head = table
            .head
            .iter()
            .map(|title| comfy_table::Cell::new(one_line(title)).add_attribute(Attribute::Dim));
        let body = table
            .rows
            .iter()
            .map(|row| Row::from(row.iter().map(styled)));
        for mut row in [Row::from(head)].into_iter().chain(body) {
            row.max_height(1);
            drawn.add_row(row);
        }
        // Only the widest column is cut to fit.
        let widths = drawn.column_max_content_widths();
        let widest = (0..widths.len()).max_by_key(|column| widths[*column]);
        for (index, column) in drawn.column_iter_mut().enumerate() {
            column
                .set_padding((0, 2))
                .set_constraint(match Some(index) == widest {
                    true => ColumnConstraint::LowerBoundary(comfy_table::Width::Fixed(
                        widths[index].min(24) + 2,
                    )),
                    false => ColumnConstraint::ContentWidth,
                });
            if table.is_numeric(index) {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        drawn
            .lines()
            .map(|line| line.trim_end().to_owned())
            .collect()
    }

    fn issue(&self, issue: &Issue) -> Vec<String> {
        let label = self.paint(
            colours(issue.tone).0.bold(),
            &format!("{}[{}]", issue.label, one_line(&issue.rule)),
        );
        let details = [
            ("at", Some(&issue.place)),
            ("fix", Some(&issue.fix)),
            ("repeat", issue.command.as_ref()),
        ];
        let details = details.into_iter().filter_map(|(name, text)| {
            Some(format!(
                "{} {}",
                self.paint(DIM, &format!("{name:>8}:")),
                one_line(text?)
            ))
        });
        [format!("{label}: {}", one_line(&issue.title))]
            .into_iter()
            .chain(details)
            .collect()
    }

    fn lines(&self, part: &Part) -> Vec<String> {
        match part {
            Part::Banner(tone, label, text) => {
                vec![format!(
                    "{} {}",
                    self.paint(colours(*tone).0.bold(), &format!("{label}:")),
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
            Part::Issues(issues) => {
                let blocks = issues.iter().map(|issue| self.issue(issue));
                blocks.collect::<Vec<_>>().join(&String::new())
            }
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
                        colours(tone).0,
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

fn colours(tone: Tone) -> (Style, Color) {
    match tone {
        Tone::Good => (AnsiColor::Green.on_default(), Color::DarkGreen),
        Tone::Bad => (AnsiColor::Red.on_default(), Color::DarkRed),
        Tone::Unknown => (AnsiColor::Yellow.on_default(), Color::DarkYellow),
        Tone::Plain => (Style::new(), Color::Reset),
    }
}

fn styled(cell: &Cell) -> comfy_table::Cell {
    let (estimate, range) = cell.figures();
    let (tone, text) = match cell {
        Cell::Rate(tone, _) => (tone, format!("{estimate:>4}  {range}")),
        Cell::Difference(tone, _) => (tone, format!("{estimate:>6}  {range}")),
        Cell::Badge(tone, _) => (tone, cell.plain()),
        _ => return cell.plain().into(),
    };
    comfy_table::Cell::new(text).fg(colours(*tone).1)
}
