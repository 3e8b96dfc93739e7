//! JSON and YAML as one tree that remembers its lines.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;
use serde_saphyr::budget::BudgetBreach;

use crate::json::{check_depth, fix_surrogates};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Error, ErrorKind};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    Json,
    Yaml,
}

impl Syntax {
    pub(super) fn of(text: &str) -> Self {
        if text.trim_start().starts_with(['{', '[', '/']) {
            Self::Json
        } else {
            Self::Yaml
        }
    }
}

#[derive(Debug)]
pub(super) struct Node {
    pub(super) line: u64,
    content: Content,
}

#[derive(Debug)]
enum Content {
    Scalar(Value),
    List(Vec<Node>),
    Map(Vec<Field>),
}

#[derive(Debug)]
pub(super) struct Field {
    pub(super) key: String,
    pub(super) line: u64,
    pub(super) value: Node,
}

impl Node {
    pub(super) fn parse(text: &str, syntax: Syntax) -> Result<Self, Error> {
        match syntax {
            Syntax::Json => {
                let text = fix_surrogates(text);
                let line_ends: Vec<_> =
                    text.match_indices('\n').map(|(offset, _)| offset).collect();
                from_json(parse_json(&text)?, &line_ends, 0)
            }
            Syntax::Yaml => parse_yaml_on_a_deep_stack(text),
        }
    }

    /// A value that was written on one line.
    pub(super) fn at(line: u64, value: Value) -> Self {
        let content = match value {
            Value::Array(items) => {
                Content::List(items.into_iter().map(|item| Self::at(line, item)).collect())
            }
            Value::Object(fields) => Content::Map(
                fields
                    .into_iter()
                    .map(|(key, value)| Field {
                        key,
                        line,
                        value: Self::at(line, value),
                    })
                    .collect(),
            ),
            scalar => Content::Scalar(scalar),
        };
        Self { line, content }
    }

    pub(super) fn items(&self) -> Option<&[Node]> {
        if let Content::List(items) = &self.content {
            Some(items)
        } else {
            None
        }
    }

    pub(super) fn fields(&self) -> Option<&[Field]> {
        if let Content::Map(fields) = &self.content {
            Some(fields)
        } else {
            None
        }
    }

    pub(super) fn scalar(&self) -> Option<&Value> {
        if let Content::Scalar(value) = &self.content {
            Some(value)
        } else {
            None
        }
    }

    /// A field, even one that is `null`.
    pub(super) fn written(&self, key: &str) -> Option<&Node> {
        self.fields()?
            .iter()
            .find(|field| field.key == key)
            .map(|field| &field.value)
    }

    /// A field that is not `null`.
    pub(super) fn get(&self, key: &str) -> Option<&Node> {
        self.written(key)
            .filter(|node| node.scalar() != Some(&Value::Null))
    }

    pub(super) fn value(&self) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::List(items) => items.iter().map(Self::value).collect(),
            Content::Map(fields) => fields
                .iter()
                .map(|field| (field.key.clone(), field.value.value()))
                .collect(),
        }
    }
}

/// Comments and trailing commas are let through. Nothing else is.
pub(super) fn parse_json(text: &str) -> Result<ast::Value<'_>, Error> {
    // The parser's own limit is deep enough to overflow a small stack.
    check_depth(text)?;
    let options = jsonc_parser::ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        ..Default::default()
    };
    let parsed =
        jsonc_parser::parse_to_ast(text, &Default::default(), &options).map_err(|error| {
            let (line, column) = (error.line_display(), error.column_display());
            Error::new(
                ErrorKind::Syntax,
                format!("line {line}, column {column}: not JSON: {}", error.kind()),
            )
        })?;
    parsed
        .value
        .ok_or_else(|| Error::invalid("the file holds only comments"))
}

fn from_json(value: ast::Value, line_ends: &[usize], depth: usize) -> Result<Node, Error> {
    let line_of = |offset: usize| line_ends.partition_point(|end| *end < offset) as u64 + 1;
    let line = line_of(value.start());
    let content = match value {
        ast::Value::Array(_) | ast::Value::Object(_) if depth == MAX_DEPTH => {
            return Err(too_deep(line as usize));
        }
        ast::Value::Array(list) => Content::List(
            list.elements
                .into_iter()
                .map(|item| from_json(item, line_ends, depth + 1))
                .collect::<Result<_, _>>()?,
        ),
        ast::Value::Object(object) => {
            let field = |property: ast::ObjectProp| {
                let line = line_of(property.start());
                Ok(Field {
                    key: property.name.into_string(),
                    line,
                    value: from_json(property.value, line_ends, depth + 1)?,
                })
            };
            Content::Map(
                object
                    .properties
                    .into_iter()
                    .map(field)
                    .collect::<Result<_, Error>>()?,
            )
        }
        ast::Value::StringLit(text) => Content::Scalar(text.value.into()),
        ast::Value::BooleanLit(flag) => Content::Scalar(flag.value.into()),
        ast::Value::NullKeyword(_) => Content::Scalar(Value::Null),
        ast::Value::NumberLit(number) => {
            Content::Scalar(serde_json::from_str(number.value).map_err(|_| {
                Error::new(
                    ErrorKind::Syntax,
                    format!(
                        "line {line}: {} is not a number that JSON can hold",
                        number.value
                    ),
                )
            })?)
        }
    };
    Ok(Node { line, content })
}

/// Unoptimised, the parser overflows a thread's usual 2 MiB before it reaches the limit of depth.
fn parse_yaml_on_a_deep_stack(text: &str) -> Result<Node, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(16 << 20);
        match thread.spawn_scoped(scope, || parse_yaml(text)) {
            Ok(parser) => parser
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => parse_yaml(text),
        }
    })
}

fn parse_yaml(text: &str) -> Result<Node, Error> {
    const MOST_NODES: usize = 8_000_000;
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MOST_NODES,
            max_events: 2 * MOST_NODES,
            max_recorded_anchor_events: 100_000,
            max_aliases: MOST_NODES,
            max_merge_keys: MOST_NODES,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line());
        let message = error.to_string();
        let breach = error.budget_breach();
        if matches!(breach, Some(BudgetBreach::Depth { .. })) || message.contains("recursion limit") {
            return too_deep(line as usize);
        }
        if breach.is_some() || message.contains("replay") {
            return Error::new(ErrorKind::Limit, format!("line {line}: over the limit of 8 million values, 100,000 under anchors or a million from aliases; split the suite"));
        }
        let what = message.split(" at line").next().unwrap_or_default();
        // The parser may notice only on the next line.
        let mut near = text.lines().zip(1..=line).filter(|(_, number)| number + 1 >= line);
        let advice = match near.find(|(row, _)| row.contains(":\u{A0}") || row.trim_start_matches([' ', '-']).starts_with('\u{A0}')) {
            Some((_, number)) => format!("replace the no-break space on line {number} with a plain one"),
            None => "check the indentation, and quote text that holds `: ` or `#`".to_owned(),
        };
        Error::new(ErrorKind::Syntax, format!("line {line}: not YAML: {what}; {advice}"))
    })
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<Content>::deserialize(deserializer)?;
        Ok(Self {
            line: spanned.referenced.line(),
            content: spanned.value,
        })
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyContent)
    }
}

struct AnyContent;

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E>(self, value: $type) -> Result<Content, E> {
            Ok(Content::Scalar(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for AnyContent {
    type Value = Content;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Content, E> {
        Ok(Content::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Content, E> {
        Ok(Content::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Content, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Content::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Content, A::Error> {
        let mut fields = Vec::new();
        while let Some((key, value)) = map.next_entry::<Spanned<String>, Node>()? {
            fields.push(Field {
                line: key.referenced.line(),
                key: key.value,
                value,
            });
        }
        Ok(Content::Map(fields))
    }
}
