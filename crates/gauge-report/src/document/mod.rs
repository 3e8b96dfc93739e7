//! One model of a document, rendered for the terminal, as Markdown and as HTML.

mod cell;
mod html;
mod markdown;
mod terminal;

pub(crate) use cell::{Cell, Tone};
pub use terminal::Terminal;

/// Something to read, in whichever form suits the reader.
#[derive(Debug, Clone)]
pub struct Document {
    title: String,
    subtitle: String,
    parts: Vec<Part>,
}

/// In all but tables and diffs, backticks mark names.
#[derive(Debug, Clone)]
pub(crate) enum Part {
    Banner(Tone, String, String),
    Heading(String),
    Prose(String),
    List(Vec<String>),
    Cards(Vec<Card>),
    Issues(Vec<Issue>),
    Facts(Vec<(&'static str, String)>),
    Table(Table),
    Diff(Diff),
    /// Every trial as JSON. Only HTML shows it.
    Trials(String),
}

#[derive(Debug, Clone)]
pub(crate) struct Card {
    pub(crate) title: String,
    pub(crate) text: String,
    pub(crate) quote: String,
}

/// One thing to fix.
#[derive(Debug, Clone)]
pub(crate) struct Issue {
    pub(crate) tone: Tone,
    pub(crate) label: &'static str,
    pub(crate) rule: String,
    pub(crate) title: String,
    pub(crate) place: String,
    pub(crate) fix: String,
    /// What repeats it.
    pub(crate) command: Option<String>,
    /// Named lines of evidence, and a JPEG of the page in Base64. Only HTML shows them.
    pub(crate) evidence: Vec<(&'static str, String)>,
    pub(crate) picture: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Table {
    head: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Diff {
    pub(crate) title: String,
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
}

impl Table {
    fn is_numeric(&self, column: usize) -> bool {
        self.rows
            .iter()
            .filter_map(|row| row.get(column))
            .any(Cell::is_numeric)
    }

    fn is_matrix(&self) -> bool {
        self.rows
            .iter()
            .flatten()
            .any(|cell| matches!(cell, Cell::Heat { .. }))
    }
}

impl Document {
    pub(crate) fn new(title: impl Into<String>, subtitle: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            subtitle: subtitle.into(),
            parts: Vec::new(),
        }
    }

    pub(crate) fn push(&mut self, part: Part) {
        self.parts.push(part);
    }

    pub(crate) fn prose(&mut self, text: impl Into<String>) {
        self.push(Part::Prose(text.into()));
    }

    pub(crate) fn list(&mut self, items: Vec<String>) {
        if !items.is_empty() {
            self.push(Part::List(items));
        }
    }

    pub(crate) fn table(
        &mut self,
        head: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) {
        let rows: Vec<_> = rows.into_iter().collect();
        if !rows.is_empty() {
            let head = head.iter().map(|title| title.as_ref().to_owned()).collect();
            self.push(Part::Table(Table { head, rows }));
        }
    }

    /// A section that `fill` leaves empty is left out.
    pub(crate) fn section(&mut self, heading: &str, fill: impl FnOnce(&mut Self)) {
        self.push(Part::Heading(heading.to_owned()));
        let length = self.parts.len();
        fill(self);
        if self.parts.len() == length {
            self.parts.pop();
        }
    }
}

/// The text in pieces, each with whether backticks marked it as a name.
fn spans(text: &str) -> Vec<(bool, String)> {
    let line = crate::words::one_line(text);
    if line.matches('`').count() % 2 == 1 {
        return vec![(false, line)];
    }
    let pieces = line
        .split('`')
        .enumerate()
        .filter(|(_, piece)| !piece.is_empty());
    pieces
        .map(|(index, piece)| (index % 2 == 1, piece.to_owned()))
        .collect()
}
