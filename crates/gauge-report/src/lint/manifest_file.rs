//! The line of a manifest file that a finding points at.

use gauge_lint::Position;

use super::Excerpt;
use crate::words::one_line;

/// Bytes of a long line that are shown before a fault, and of the fault itself.
const CONTEXT: usize = 40;
const MAX_SPAN: usize = 100;

/// The text of a manifest file, in which findings have places.
#[derive(Debug, Clone)]
pub struct ManifestFile {
    pub(super) path: String,
    pub(super) text: String,
}

impl ManifestFile {
    /// The file at `path`, as it is to be shown, with its decoded text.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            text: text.into(),
        }
    }

    /// Where a JSON Pointer leads, as `path:line:column`.
    pub fn locate(&self, pointer: &str) -> Option<String> {
        Some(format!(
            "{}:{}",
            self.path,
            Position::of_pointer(&self.text, pointer)?
        ))
    }

    pub(super) fn excerpt(&self, position: &Position) -> Option<Excerpt> {
        let (span, text) = (position.span.as_ref()?, &self.text);
        let from = text.ceil_char_boundary(span.start.saturating_sub(CONTEXT));
        let before = match text[from..span.start].rsplit_once('\n') {
            Some((_, own)) => one_line(own),
            None if from == 0 || text[..from].ends_with('\n') => one_line(&text[from..span.start]),
            None => format!("…{}", one_line(&text[from..span.start])),
        };
        let to = text.floor_char_boundary(span.end.min(span.start + MAX_SPAN));
        let fault = text[span.start..to].split('\n').next()?;
        let rest = text[span.start + fault.len()..]
            .chars()
            .take_while(|letter| *letter != '\n');
        let after = match String::from_iter(rest.take(CONTEXT)).trim_end() {
            rest if rest.len() > 2 => "…".to_owned(),
            rest => one_line(rest),
        };
        let fault = one_line(fault.trim_end());
        Some(Excerpt {
            span: before.len()..before.len() + fault.len(),
            text: before + &fault + &after,
        })
    }
}
