//! What a table can hold.

use crate::words::{interval, one_line, percent, points};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tone {
    Good,
    Bad,
    /// Neither: not measured, or not shown either way.
    Unknown,
    Plain,
}

impl Tone {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Unknown => "unknown",
            Self::Plain => "plain",
        }
    }
}

/// An estimate inside its interval.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Span {
    pub(super) at: f64,
    pub(super) low: f64,
    pub(super) high: f64,
}

#[derive(Debug, Clone)]
pub(crate) enum Cell {
    Text(String),
    Name(String),
    Number(String),
    Badge(Tone, String),
    Rate(Tone, Span),
    Difference(Tone, Span),
    /// Each outcome with its count.
    Stack(Vec<(String, u64)>),
    Heat {
        count: u64,
        share: f64,
        is_right: bool,
    },
    /// Sentences, in which backticks mark names.
    Notes(Vec<String>),
}

impl Cell {
    pub(crate) fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub(crate) fn name(name: impl ToString) -> Self {
        Self::Name(name.to_string())
    }

    pub(crate) fn number(number: impl ToString) -> Self {
        Self::Number(number.to_string())
    }

    pub(crate) fn maybe(number: Option<String>) -> Self {
        Self::Number(number.unwrap_or("n/a".to_owned()))
    }

    pub(crate) fn rate(tone: Tone, at: f64, low: f64, high: f64) -> Self {
        Self::Rate(tone, Span { at, low, high })
    }

    pub(crate) fn difference(tone: Tone, at: f64, low: f64, high: f64) -> Self {
        Self::Difference(tone, Span { at, low, high })
    }

    pub(super) fn is_numeric(&self) -> bool {
        matches!(self, Self::Number(_) | Self::Heat { .. })
    }

    /// The estimate, and its interval.
    pub(super) fn figures(&self) -> (String, String) {
        match self {
            Self::Rate(_, span) => (percent(span.at), interval(span.low, span.high)),
            Self::Difference(_, span) => (
                points(span.at),
                format!("{} to {}", points(span.low), points(span.high)),
            ),
            _ => Default::default(),
        }
    }

    pub(super) fn plain(&self) -> String {
        match self {
            Self::Text(text) | Self::Name(text) | Self::Number(text) | Self::Badge(_, text) => {
                one_line(text)
            }
            Self::Rate(..) | Self::Difference(..) => {
                let (estimate, range) = self.figures();
                format!("{estimate} ({range})")
            }
            Self::Stack(counts) => {
                let counts: Vec<_> = counts
                    .iter()
                    .map(|(name, count)| format!("{count} {name}"))
                    .collect();
                one_line(&counts.join(", "))
            }
            Self::Heat { count: 0, .. } => String::new(),
            Self::Heat { count, .. } => count.to_string(),
            Self::Notes(notes) => one_line(&notes.join(" ")),
        }
    }
}
