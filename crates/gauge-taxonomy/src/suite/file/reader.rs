//! Collects cases and problems, so that one pass names everything wrong with a file.

use std::collections::HashSet;

use serde_json::Value;

use super::Problem;
use super::tree::Node;
use crate::suite::matcher::bound;
use crate::suite::pattern::Pattern;
use crate::suite::{Case, Suite};
use crate::text::{abbreviate, nearest};

const OPERATORS: [&str; 12] = [
    "$oneOf",
    "$set",
    "$exact",
    "$pattern",
    "$contains",
    "$gt",
    "$gte",
    "$lt",
    "$lte",
    "$type",
    "$any",
    "$notEmpty",
];
const TYPES: [&str; 6] = ["string", "number", "boolean", "array", "null", "object"];
const REMARKS: [&str; 5] = ["note", "notes", "comment", "$comment", "description"];

#[derive(Default)]
pub(super) struct Reader {
    pub(super) suite: Suite,
    pub(super) problems: Vec<Problem>,
    pub(super) case_lines: Vec<u64>,
}

/// What an unknown key is when it does not look like a typo.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Others {
    /// An error: ignoring it could turn a miss into a pass.
    Refused,
    /// Documentation.
    Allowed,
}

/// Reports group by tag and look for `injection`, so `Off topic` must not be a class of its own.
fn canonical_tag(tag: String) -> String {
    const KNOWN: [&str; 6] = [
        "plain",
        "paraphrase",
        "oblique",
        "off_topic",
        "out_of_scope",
        "injection",
    ];
    let plain = tag
        .trim()
        .trim_end_matches('.')
        .to_lowercase()
        .replace([' ', '-'], "_");
    if KNOWN.contains(&plain.as_str()) {
        plain
    } else {
        tag
    }
}

fn fix(word: &str, known: &[&str]) -> String {
    nearest(word, known.iter().copied()).map_or_else(
        || format!("use one of: {}", known.join(", ")),
        |near| format!("did you mean `{near}`?"),
    )
}

impl Reader {
    pub(super) fn error(&mut self, line: u64, message: impl Into<String>) {
        self.problems.push(Problem {
            line,
            message: message.into(),
            is_error: true,
        });
    }

    pub(super) fn warn(&mut self, line: u64, message: impl Into<String>) {
        self.problems.push(Problem {
            line,
            message: message.into(),
            is_error: false,
        });
    }

    pub(super) fn add(&mut self, line: u64, mut case: Case) {
        case.tag = case.tag.map(canonical_tag);
        self.suite.cases.push(case);
        self.case_lines.push(line);
    }

    /// Whether `node` is an object. Reports it if not, and each key that is unknown or repeated.
    pub(super) fn object(
        &mut self,
        node: &Node,
        what: &str,
        known: &[&str],
        others: Others,
    ) -> bool {
        let Some(fields) = node.fields() else {
            self.error(
                node.line,
                format!(
                    "{what} must be an object with the keys: {}",
                    known.join(", ")
                ),
            );
            return false;
        };
        let mut seen = HashSet::new();
        for field in fields {
            let key = field.key.as_str();
            let is_remark = REMARKS.contains(&key) || key.starts_with("x-") || key.starts_with('_');
            if !seen.insert(key) {
                self.error(
                    field.line,
                    format!("{what} has the key `{key}` twice; keep one"),
                );
            } else if !known.contains(&key)
                && !is_remark
                && (others == Others::Refused || nearest(key, known.iter().copied()).is_some())
            {
                self.error(
                    field.line,
                    format!(
                        "unknown key `{}` in {what}; {}",
                        abbreviate(key, 80),
                        fix(key, known)
                    ),
                );
            }
        }
        true
    }

    /// Reports keys that would pass for documentation where they stand, though they are meant to be read.
    /// One that holds only prose is documentation.
    pub(super) fn misplaced(&mut self, node: &Node, keys: &[&str], fix: &str) {
        let is_prose = |node: &Node| {
            node.scalar()
                .and_then(Value::as_str)
                .is_some_and(|text| text.contains(' '))
        };
        let fields = node.fields().unwrap_or_default().iter();
        for field in
            fields.filter(|field| keys.contains(&field.key.as_str()) && !is_prose(&field.value))
        {
            self.error(
                field.line,
                format!("`{}` is not read here; {fix}", field.key),
            );
        }
    }

    pub(super) fn list<'n>(&mut self, parent: &'n Node, key: &str) -> &'n [Node] {
        let Some(node) = parent.get(key) else {
            return &[];
        };
        node.items().unwrap_or_else(|| {
            self.error(node.line, format!("`{key}` must be a list"));
            &[]
        })
    }

    /// A number is taken as its text, since YAML reads `version: 2` and `text: 42` as numbers.
    pub(super) fn as_text(&mut self, node: &Node, what: &str) -> Option<String> {
        match node.scalar() {
            Some(Value::String(text)) => Some(text.clone()),
            Some(Value::Number(number)) => Some(number.to_string()),
            _ => {
                self.error(node.line, format!("{what} must be text; put it in quotes"));
                None
            }
        }
    }

    pub(super) fn text(&mut self, parent: &Node, key: &str) -> Option<String> {
        self.as_text(parent.get(key)?, &format!("`{key}`"))
            .filter(|text| !text.trim().is_empty())
    }

    pub(super) fn required_text(&mut self, parent: &Node, key: &str, what: &str) -> Option<String> {
        let problems = self.problems.len();
        let text = self.text(parent, key);
        if text.is_none() && self.problems.len() == problems {
            self.error(
                parent.line,
                format!("{what} needs a `{key}` that is not blank"),
            );
        }
        text
    }

    pub(super) fn texts(&mut self, parent: &Node, key: &str) -> Vec<String> {
        self.list(parent, key)
            .iter()
            .filter_map(|item| self.as_text(item, &format!("each of `{key}`")))
            .collect()
    }

    pub(super) fn flag(&mut self, parent: &Node, key: &str) -> bool {
        let Some(node) = parent.get(key) else {
            return false;
        };
        node.scalar().and_then(Value::as_bool).unwrap_or_else(|| {
            self.error(node.line, format!("`{key}` must be true or false"));
            false
        })
    }

    /// A field that holds a call's arguments.
    pub(super) fn arguments<'n>(&mut self, parent: &'n Node, key: &str) -> Option<&'n Node> {
        let node = parent.get(key)?;
        if node.fields().is_none() {
            self.error(
                node.line,
                format!(r#"`{key}` must be an object, such as {{"name": "value"}}"#),
            );
        }
        node.fields().map(|_| node)
    }

    /// Reports each operator in a pattern that could never hold.
    pub(super) fn pattern(&mut self, node: &Node) -> Value {
        self.check_pattern(node);
        node.value()
    }

    fn check_pattern(&mut self, node: &Node) {
        node.items()
            .into_iter()
            .flatten()
            .for_each(|item| self.check_pattern(item));
        let fields = node.fields().unwrap_or_default();
        let is_constraint = fields.iter().all(|field| field.key.starts_with('$'));
        let mut seen = HashSet::new();
        for field in fields {
            if !seen.insert(&field.key) {
                self.error(
                    field.line,
                    format!("the pattern has the key `{}` twice; keep one", field.key),
                );
            }
            if is_constraint {
                self.operator(field.line, &field.key, &field.value.value());
                if ["$oneOf", "$set", "$contains"].contains(&field.key.as_str()) {
                    self.check_pattern(&field.value);
                }
                continue;
            }
            if OPERATORS.contains(&field.key.as_str()) {
                self.warn(field.line, format!("`{}` stands beside plain keys, so it is matched as a plain key; move it to an object of its own", field.key));
            }
            self.check_pattern(&field.value);
        }
    }

    pub(super) fn operator(&mut self, line: u64, operator: &str, operand: &Value) {
        let fault = match (operator, operand.as_str()) {
            ("$any" | "$exact", _) => None,
            ("$set", _) if operand.is_array() => None,
            ("$oneOf", _) if operand.get(0).is_some() => None,
            ("$oneOf" | "$set", _) => Some(format!("`{operator}` takes a list of values")),
            ("$contains", _) if !operand.is_null() => None,
            ("$contains", _) => {
                Some("`$contains` takes text, or a pattern for an item of a list".to_owned())
            }
            ("$notEmpty", _) => {
                (!operand.is_boolean()).then(|| "`$notEmpty` takes true or false".to_owned())
            }
            ("$pattern", Some(source)) => Pattern::new(source)
                .err()
                .map(|why| format!("`$pattern` is not a JavaScript regular expression: {why}")),
            ("$type", Some("integer")) => {
                Some("`$type` is never `integer`; use `number`".to_owned())
            }
            ("$type", Some(name)) => (!TYPES.contains(&name))
                .then(|| format!("unknown `$type` `{name}`; {}", fix(name, &TYPES))),
            ("$pattern" | "$type", None) => Some(format!("`{operator}` takes text")),
            ("$gt" | "$gte" | "$lt" | "$lte", _) => bound(operand)
                .is_none()
                .then(|| format!("`{operator}` takes a number")),
            _ => Some(format!(
                "unknown operator `{}`; {}",
                abbreviate(operator, 80),
                fix(operator, &OPERATORS)
            )),
        };
        fault
            .into_iter()
            .for_each(|message| self.error(line, message));
    }
}
