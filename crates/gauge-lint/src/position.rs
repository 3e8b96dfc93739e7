//! From a JSON Pointer to a place in a file.

use jsonc_parser::ast::Value;
use jsonc_parser::common::{Range, Ranged};
use line_index::{LineIndex, WideEncoding};

/// A place in a manifest's text, or in a page's script.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Position {
    /// Counts from 1.
    pub line: u64,
    /// Counts characters, from 1.
    pub column: u64,
    /// The bytes of the manifest's text that are at fault. `None` in a script.
    #[serde(skip)]
    pub span: Option<std::ops::Range<usize>>,
}

impl Position {
    /// Where a JSON Pointer leads in `json`, or else to the nearest thing around it.
    pub fn of_pointer(json: &str, pointer: &str) -> Option<Self> {
        Positions::new(json).find(pointer)
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

pub(crate) struct Positions<'a> {
    root: Option<Value<'a>>,
    lines: LineIndex,
}

impl<'a> Positions<'a> {
    pub(crate) fn new(json: &'a str) -> Self {
        let parsed = jsonc_parser::parse_to_ast(json, &Default::default(), &Default::default());
        Self {
            root: parsed.ok().and_then(|parsed| parsed.value),
            lines: LineIndex::new(json),
        }
    }

    pub(crate) fn find(&self, pointer: &str) -> Option<Position> {
        let range = self.range(pointer)?;
        let start = self.lines.try_line_col(range.start.try_into().ok()?)?;
        let start = self.lines.to_wide(WideEncoding::Utf32, start)?;
        Some(Position {
            line: u64::from(start.line) + 1,
            column: u64::from(start.col) + 1,
            span: Some(range.start..range.end),
        })
    }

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
}
