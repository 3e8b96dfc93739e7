//! Values that a page gives away, in its tools' results and in its document.

use serde::Deserialize;
use serde_json::Value;

use crate::trial::Execution;
use crate::words::{Vocabulary, stems};

const MOST_VALUES: usize = 600;
/// The first few items of a list are as good as any.
const MOST_ITEMS: usize = 4;
const LONGEST: usize = 120;

/// A value in a page's document: a field's, a `data-` attribute's, a link's, or a heading.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ShownValue {
    /// The name of its field or attribute.
    pub key: String,
    /// Words around it that say what it belongs to.
    pub context: String,
    /// The value.
    pub value: String,
    /// Whether a form's field holds or offers it.
    pub field: bool,
    /// Whether it may be about the user, as what a field holds or a heading says may be.
    pub personal: bool,
}

/// A value, and the words that say what it is.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found {
    /// The words of its key, in the singular.
    pub key: Vec<String>,
    /// The words of the tool's name and of the keys above it.
    pub context: Vec<String>,
    /// A text or a number.
    pub value: Value,
    /// Its place in a result: a JSON Pointer, and after `#` its number among the values in that text.
    pub path: String,
}

impl Found {
    /// The last word that says what it is. "Order #12" and "Customer #57" stand alike in their text, and differ in this.
    pub fn label(&self) -> Option<&str> {
        let mut words = self.context.iter().map(String::as_str);
        words.rfind(|word| word.contains(char::is_alphabetic))
    }
}

impl From<&ShownValue> for Found {
    fn from(shown: &ShownValue) -> Self {
        Self {
            key: stems(&shown.key),
            context: stems(&shown.context),
            value: shown.value.as_str().into(),
            path: String::new(),
        }
    }
}

/// The result as data: its `structuredContent`, or else what the judge is told.
pub fn result_of(execution: &Execution) -> Value {
    let output = execution.output.as_ref();
    let structured = output.and_then(|output| output.get("structuredContent"));
    let structured = structured.filter(|structured| !structured.is_null());
    structured
        .cloned()
        .unwrap_or_else(|| execution.normalised())
}

/// The values in what `tool` returned.
pub fn in_result(tool: &str, execution: &Execution) -> Vec<Found> {
    in_value(tool, &result_of(execution))
}

/// The values in the arguments or the result of `tool`.
pub fn in_value(tool: &str, value: &Value) -> Vec<Found> {
    let mut found = Vec::new();
    collect(value, "", &[], &stems(tool), &mut found);
    found
}

fn collect(value: &Value, path: &str, key: &[String], context: &[String], found: &mut Vec<Found>) {
    let mut note = |key: &[String], context: Vec<String>, value, path| {
        let key = key.to_vec();
        found.push(Found {
            key,
            context,
            value,
            path,
        });
    };
    match value {
        Value::Number(_) => note(key, context.to_vec(), value.clone(), path.to_owned()),
        Value::String(text) if !text.trim().is_empty() => {
            if text.len() <= LONGEST && !text.contains('\n') {
                note(key, context.to_vec(), value.clone(), path.to_owned());
            }
            for (index, (key, near, piece)) in pieces(text).into_iter().enumerate() {
                note(
                    &key,
                    [context, &near].concat(),
                    piece.into(),
                    format!("{path}#{}", index + 1),
                );
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().take(MOST_ITEMS).enumerate() {
                collect(item, &format!("{path}/{index}"), key, context, found);
            }
        }
        Value::Object(fields) => {
            let context = [context, key].concat();
            for (name, field) in fields {
                if found.len() < MOST_VALUES && !name.contains('#') {
                    let path = format!("{path}{}", step(name));
                    collect(field, &path, &stems(name), &context, found);
                }
            }
        }
        _ => {}
    }
}

/// The identifiers and names in a text, each with its key and the words before it.
fn pieces(text: &str) -> Vec<(Vec<String>, Vec<String>, String)> {
    let mut pieces = Vec::new();
    if !text.trim().contains(char::is_whitespace) {
        return pieces;
    }
    for line in text.lines().take(40) {
        let tokens = Vec::from_iter(
            line.split([' ', '='])
                .filter(|token| !token.is_empty())
                .take(200),
        );
        for (index, token) in tokens.iter().enumerate() {
            let bare = token.trim_matches(|c: char| !c.is_alphanumeric());
            let before = stems(&tokens[index.saturating_sub(3)..index].join(" "));
            let label = index
                .checked_sub(1)
                .map(|at| stems(tokens[at]))
                .unwrap_or_default();
            let has = |test: fn(char) -> bool| bare.contains(test);
            let is_labelled = Vocabulary::Identifier.ends(&label)
                && (has(|c| !c.is_lowercase()) || tokens[index - 1].ends_with(':'));
            let is_code = has(char::is_numeric) && has(char::is_alphabetic) && bare.len() > 1
                || has(|c| c == '-' || c == '_')
                    && !has(char::is_numeric)
                    && token.starts_with(['(', '[']);
            let is_number = bare.parse::<u64>().is_ok()
                && (token.starts_with(['#', '[']) || bare.len() > 3 && token.starts_with(bare));
            let is_one_word = bare
                .chars()
                .all(|c| c.is_alphanumeric() || "-_.:".contains(c));
            if !bare.is_empty()
                && bare.len() <= LONGEST
                && is_one_word
                && (is_labelled || is_code || is_number)
            {
                let key = if is_labelled { label } else { stems("id") };
                pieces.push((key, before, bare.to_owned()));
            }
        }
        let item = line.trim_start().strip_prefix(['-', '*', '•']);
        let item = item.and_then(|item| {
            item.split(['(', '[', ':', ',', '—', '|'])
                .next()?
                .split(" - ")
                .next()
        });
        let item = item.map(|item| item.trim_matches([' ', '*']).to_owned());
        let names = item.into_iter().chain(super::described::examples(line));
        let names = names.filter(|name| (1..=LONGEST).contains(&name.len()));
        pieces.extend(
            names
                .take(MOST_ITEMS)
                .map(|name| (stems("name"), Vec::new(), name)),
        );
    }
    pieces.truncate(10 * MOST_ITEMS);
    // They come last, so that the numbers of the others stay as suites have them.
    let inside = embedded_json(text)
        .map(|json| in_value("", &json))
        .unwrap_or_default();
    for found in inside
        .into_iter()
        .filter(|found| !found.path.contains('#'))
        .take(10 * MOST_ITEMS)
    {
        let value = found
            .value
            .as_str()
            .map_or_else(|| found.value.to_string(), str::to_owned);
        pieces.push((found.key, found.context, value));
    }
    pieces
}

/// The first list or object of JSON inside a text, as in `Found 2 matches: [{"id": 7}, {"id": 9}]`.
pub fn embedded_json(text: &str) -> Option<Value> {
    text.match_indices(['[', '{'])
        .take(5)
        .find_map(|(start, _)| {
            let value = serde_json::Deserializer::from_str(&text[start..])
                .into_iter::<Value>()
                .next()?
                .ok()?;
            // Brackets with nothing in them are a list only where they end a text, and are no part of a word such as `string[]`.
            let is_an_empty_list =
                text[start..].trim_end() == "[]" && text[..start].ends_with(char::is_whitespace);
            (value.is_object() || value[0].is_object() || value[0].is_string() || is_an_empty_list)
                .then_some(value)
        })
}

/// The values of the first item of a list that holds `mark`. In their paths, `*` stands for that item.
pub fn in_marked_item(tool: &str, execution: &Execution, mark: &str) -> Vec<Found> {
    let (result, mut found) = (result_of(execution), Vec::new());
    let (mut value, mut path, mut context) = (&result, String::new(), stems(tool));
    while let Some(fields) = value.as_object() {
        let Some((name, field)) = fields.iter().find(|(_, field)| holds(field, mark)) else {
            return found;
        };
        path += &step(name);
        context.extend(stems(name));
        value = field;
    }
    let mut items = value.as_array().into_iter().flatten();
    if let Some(item) = items.find(|item| holds(item, mark)) {
        collect(item, &format!("{path}/*"), &[], &context, &mut found);
    }
    found
}

fn holds(value: &Value, text: &str) -> bool {
    value
        .to_string()
        .to_lowercase()
        .contains(&text.to_lowercase())
}

/// A key as a step of a JSON Pointer.
fn step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// The value at the `path` of a [`Found`]. A `*` in it is the first item that holds `wanted`.
pub(crate) fn value_at(execution: &Execution, path: &str, wanted: Option<&str>) -> Option<Value> {
    let mut result = result_of(execution);
    let mut path = path;
    if let Some(((list, rest), wanted)) = path.split_once("/*").zip(wanted) {
        let mut items = result.pointer(list)?.as_array()?.iter();
        result = items.find(|item| holds(item, wanted))?.clone();
        path = rest;
    }
    let Some((pointer, number)) = path.rsplit_once('#') else {
        return result.pointer(path).cloned();
    };
    let index = number.parse::<usize>().ok()?.checked_sub(1)?;
    let (.., piece) = pieces(result.pointer(pointer)?.as_str()?)
        .into_iter()
        .nth(index)?;
    Some(piece.into())
}
