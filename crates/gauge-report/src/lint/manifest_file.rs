//! From a JSON Pointer to a place in a file.

use jsonc_parser::ast::Value;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::{CollectOptions, ParseOptions};

use super::{Excerpt, Place};
use crate::words::one_line;

/// Bytes of a long line that are shown before a fault, and of the fault itself.
const CONTEXT: usize = 40;
const MAX_SPAN: usize = 100;
/// Characters are counted ahead at every so many bytes, as a file may be one long line.
const STRIDE: usize = 1024;

/// The text of a manifest file, in which findings have places.
#[derive(Debug, Clone)]
pub struct ManifestFile {
    path: String,
    text: String,
}

pub(super) struct Places<'a> {
    file: &'a ManifestFile,
    root: Option<Value<'a>>,
    line_starts: Vec<usize>,
    characters_before: Vec<usize>,
}

impl ManifestFile {
    /// The file at `path`, as it is to be shown, with its decoded text.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            text: text.into(),
        }
    }

    pub(super) fn path(&self) -> &str {
        &self.path
    }

    /// Where a JSON Pointer leads, as `path:line:column`.
    pub fn locate(&self, pointer: &str) -> Option<String> {
        let place = self.places().find(pointer)?;
        Some(format!("{}:{}:{}", place.file, place.line, place.column))
    }

    pub(super) fn places(&self) -> Places<'_> {
        let parsed = jsonc_parser::parse_to_ast(
            &self.text,
            &CollectOptions::default(),
            &ParseOptions::default(),
        );
        let breaks = self.text.match_indices('\n').map(|(index, _)| index + 1);
        let counts = self.text.as_bytes().chunks(STRIDE).scan(0, |sum, chunk| {
            *sum += characters(chunk);
            Some(*sum)
        });
        Places {
            file: self,
            root: parsed.ok().and_then(|parsed| parsed.value),
            line_starts: [0].into_iter().chain(breaks).collect(),
            characters_before: [0].into_iter().chain(counts).collect(),
        }
    }
}

fn characters(utf8: &[u8]) -> usize {
    utf8.iter().filter(|byte| **byte & 0xC0 != 0x80).count()
}

impl Places<'_> {
    /// What the pointer names or, where that is absent, the nearest thing around it.
    fn range(&self, pointer: &str) -> Option<Range> {
        let mut value = self.root.as_ref()?;
        let mut range = value.range();
        for token in pointer.split('/').skip(1) {
            let token = token.replace("~1", "/").replace("~0", "~");
            let inner = match value {
                Value::Object(object) => {
                    let property = object
                        .properties
                        .iter()
                        .rfind(|property| property.name.as_str() == token);
                    property.map(|property| (&property.value, property.range))
                }
                Value::Array(array) => {
                    let element = token
                        .parse()
                        .ok()
                        .and_then(|index: usize| array.elements.get(index));
                    element.map(|element| (element, element.range()))
                }
                _ => None,
            };
            let Some(inner) = inner else { break };
            (value, range) = inner;
        }
        // A line that holds only a brace says nothing of which tool it opens.
        let name = value
            .as_object()
            .filter(|_| range.start == value.range().start)
            .and_then(|object| object.get("name"));
        Some(name.map_or(range, |name| name.range))
    }

    fn characters_up_to(&self, offset: usize) -> usize {
        let chunk = offset / STRIDE;
        self.characters_before[chunk]
            + characters(&self.file.text.as_bytes()[chunk * STRIDE..offset])
    }

    pub(super) fn find(&self, pointer: &str) -> Option<Place> {
        let (range, text) = (self.range(pointer)?, &self.file.text);
        let line = self
            .line_starts
            .partition_point(|start| *start <= range.start);
        let line_start = self.line_starts[line - 1];
        let line_end = self
            .line_starts
            .get(line)
            .map_or(text.len(), |next| next - 1);
        let from = text.ceil_char_boundary(range.start.saturating_sub(CONTEXT).max(line_start));
        let to = text.floor_char_boundary(range.end.min(line_end).min(range.start + MAX_SPAN));
        let before = format!(
            "{}{}",
            if from > line_start { "…" } else { "" },
            one_line(&text[from..range.start])
        );
        let fault = one_line(text[range.start..to].trim_end());
        let rest = text[to..line_end].trim_end();
        let after = if rest.len() > 2 {
            "…".to_owned()
        } else {
            one_line(rest)
        };
        Some(Place {
            file: self.file.path.clone(),
            line: line as u64,
            column: (self.characters_up_to(range.start) - self.characters_up_to(line_start) + 1)
                as u64,
            excerpt: Some(Excerpt {
                span: before.len()..before.len() + fault.len(),
                text: before + &fault + &after,
            }),
        })
    }
}
