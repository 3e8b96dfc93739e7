//! Makes arguments for a call where no model supplies them.

use serde_json::{Map, Value, json};

use crate::matcher::{bound, is_constraint, part};
use crate::pattern::Pattern;
use crate::schema::applicable;
use crate::{ExpectedCall, Tool, ToolCall, value_matches};

const DEEPEST: usize = 8;
const LONGEST: u64 = 100;
/// Text of which nothing is known. It is a guess in a starter's `exampleArgs` too.
const PLACEHOLDER: &str = "example";

/// A call that fits both a case and its tool's schema.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Example {
    /// The call.
    pub call: ToolCall,
    /// Whether a value was invented. If the page refuses such a call, the page may be right.
    pub guessed: bool,
}

impl Example {
    /// The case's `exampleArgs`, else its expected arguments with each constraint made concrete:
    /// a pattern by its first match in the utterance, a free date by `tomorrow` (`YYYY-MM-DD`).
    /// A required date that `exampleArgs` leaves out is tomorrow too.
    ///
    /// # Errors
    /// With the reason, when no arguments can be made that fit.
    pub fn make(
        expected: &ExpectedCall,
        tool: &Tool,
        utterance: &str,
        tomorrow: &str,
    ) -> Result<Self, crate::Error> {
        let root = tool.input_schema.as_ref().unwrap_or(&Value::Null);
        let mut maker = Maker {
            root,
            utterance,
            tomorrow,
            guessed: false,
            budget: 10_000,
        };
        let mut arguments = {
            let mut wanted = expected
                .arguments
                .as_ref()
                .filter(|pattern| !is_constraint(pattern))
                .and_then(Value::as_object)
                .cloned()
                .unwrap_or_default();
            for key in &expected.required_keys {
                wanted.entry(key).or_insert_with(|| json!({ "$any": true }));
            }
            for (key, constraint) in &expected.constraints {
                let is_needed = root["required"]
                    .as_array()
                    .is_some_and(|keys| keys.iter().any(|name| name == key));
                if wanted
                    .get(key)
                    .map_or(is_needed, |pattern| pattern.get("$any").is_some())
                {
                    wanted.insert(key.clone(), constraint.clone());
                }
            }
            if tool.name != expected.tool {
                wanted.retain(|key, _| root["properties"].get(key).is_some());
            }
            maker.object(&wanted, root, 0)
        };
        if let Some(given) = &expected.example_arguments {
            let made = std::mem::replace(&mut arguments, given.clone());
            maker.guessed = has_placeholder(given);
            if let (Value::Object(made), Value::Object(given)) = (made, &mut arguments) {
                for (key, date) in made.into_iter().filter(|(_, value)| is_on(tomorrow, value)) {
                    given.entry(key).or_insert(date);
                }
            }
        }
        let call = ToolCall::new(&tool.name, arguments);
        match expected.violations(&call, Some(tool)).first() {
            None => Ok(Self {
                call,
                guessed: maker.guessed,
            }),
            Some(violation) => Err(crate::Error::invalid(format!(
                "no arguments for `{}` fit both the case and the schema ({violation}); give the case `exampleArgs` that do",
                tool.name
            ))),
        }
    }
}

pub(crate) fn is_on(day: &str, value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with(day))
}

fn has_placeholder(value: &Value) -> bool {
    match value {
        Value::String(text) => text.strip_prefix(PLACEHOLDER).is_some_and(|padding| {
            padding
                .chars()
                .zip(PLACEHOLDER.chars().cycle())
                .all(|(a, b)| a == b)
        }),
        Value::Array(items) => items.iter().any(has_placeholder),
        Value::Object(fields) => fields.values().any(has_placeholder),
        _ => false,
    }
}

struct Maker<'a> {
    root: &'a Value,
    utterance: &'a str,
    tomorrow: &'a str,
    guessed: bool,
    /// Stops a schema that requires itself.
    budget: usize,
}

impl<'a> Maker<'a> {
    fn keyword(&self, schema: &'a Value, name: &str) -> Option<&'a Value> {
        applicable(self.root, &[schema])?
            .into_iter()
            .find_map(|schema| schema.get(name))
    }

    fn object(&mut self, wanted: &Map<String, Value>, schema: &'a Value, depth: usize) -> Value {
        let required = self.keyword(schema, "required").and_then(Value::as_array);
        let required = required.into_iter().flatten().filter_map(Value::as_str);
        let any = json!({ "$any": true });
        let mut made = Map::new();
        for key in wanted.keys().map(String::as_str).chain(required) {
            if !made.contains_key(key) {
                let declared = applicable(self.root, &[schema])
                    .into_iter()
                    .flatten()
                    .find_map(|schema| schema.get("properties")?.get(key));
                let value = self.value(
                    key,
                    wanted.get(key).unwrap_or(&any),
                    declared.unwrap_or(&Value::Null),
                    depth + 1,
                );
                made.insert(key.to_owned(), value);
            }
        }
        Value::Object(made)
    }

    fn value(&mut self, key: &str, pattern: &Value, schema: &'a Value, depth: usize) -> Value {
        match pattern {
            _ if is_constraint(pattern) => self.satisfying(key, pattern, schema, depth),
            Value::Object(wanted) => self.object(wanted, schema, depth),
            Value::Array(items) => {
                let schema = self.keyword(schema, "items").unwrap_or(&Value::Null);
                items
                    .iter()
                    .map(|item| self.value(key, item, schema, depth + 1))
                    .collect()
            }
            literal => literal.clone(),
        }
    }

    fn satisfying(
        &mut self,
        key: &str,
        constraint: &Value,
        schema: &'a Value,
        depth: usize,
    ) -> Value {
        if depth > DEEPEST || self.budget == 0 {
            return Value::Null;
        }
        self.budget -= 1;
        let fits = |value: &Value| value_matches(constraint, value);
        let choices = self.choices(schema);
        let spoken = self.utterance.to_lowercase();
        let is_spoken = |choice: &&&Value| {
            choice
                .as_str()
                .is_some_and(|text| !text.is_empty() && spoken.contains(&text.to_lowercase()))
        };
        let fitting: Vec<_> = choices
            .iter()
            .copied()
            .filter(|choice| fits(choice))
            .collect();
        if let Some(choice) = fitting
            .iter()
            .find(is_spoken)
            .or_else(|| fitting.iter().find(|choice| ***choice != ""))
        {
            return (*choice).clone();
        }
        let stated = self.stated(key, constraint, schema);
        let suggested = [
            self.keyword(schema, "default"),
            self.keyword(schema, "examples")
                .and_then(|list| list.get(0)),
        ];
        if let Some(value) = stated
            .into_iter()
            .chain(suggested.into_iter().flatten().cloned())
            .find(|value| fits(value) && *value != "")
        {
            return value;
        }
        self.guessed = true;
        match self.type_of(constraint, schema) {
            "number" | "integer" => self.number(constraint, schema),
            "boolean" => true.into(),
            "null" => Value::Null,
            "object" => self.object(&Map::new(), schema, depth),
            "array" => {
                let length = self
                    .keyword(schema, "minItems")
                    .and_then(Value::as_u64)
                    .unwrap_or(1)
                    .clamp(1, LONGEST);
                let items = self.keyword(schema, "items").unwrap_or(&Value::Null);
                (0..length)
                    .map(|_| self.satisfying(key, &json!({ "$any": true }), items, depth + 1))
                    .collect()
            }
            _ => self.text(key, constraint, schema).into(),
        }
    }

    fn choices(&self, schema: &'a Value) -> Vec<&'a Value> {
        let listed = |schema: &'a Map<String, Value>| {
            schema
                .get("enum")
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .chain(schema.get("const"))
        };
        applicable(self.root, &[schema])
            .into_iter()
            .flatten()
            .flat_map(listed)
            .collect()
    }

    fn type_of<'c>(&self, constraint: &'c Value, schema: &'a Value) -> &'c str
    where
        'a: 'c,
    {
        let declared = self.keyword(schema, "type").and_then(|kind| match kind {
            Value::Array(kinds) => kinds
                .iter()
                .filter_map(Value::as_str)
                .find(|kind| *kind != "null"),
            kind => kind.as_str(),
        });
        let is_bounded = ["$gt", "$gte", "$lt", "$lte"]
            .iter()
            .any(|operator| constraint.get(operator).is_some());
        constraint["$type"]
            .as_str()
            .or(declared)
            .unwrap_or(if is_bounded { "number" } else { "string" })
    }

    /// Values that follow from the case itself.
    fn stated(&self, key: &str, constraint: &Value, schema: &'a Value) -> Vec<Value> {
        let mut values: Vec<Value> = Vec::new();
        if let Some(pattern) = constraint["$pattern"]
            .as_str()
            .and_then(|source| Pattern::new(source).ok())
        {
            values.extend(self.spoken_match(&pattern).map(Value::from));
        }
        values.extend(part(&constraint["$contains"]).map(Value::from));
        if ["$gt", "$gte", "$lt", "$lte"]
            .iter()
            .any(|operator| constraint.get(operator).is_some())
        {
            values.push(self.number(constraint, schema));
        }
        let is_date = match self.keyword(schema, "format").and_then(Value::as_str) {
            Some(format) => format == "date",
            None => ["date", "Date"].iter().any(|word| {
                key.ends_with(word) && !key.ends_with("update") || key.starts_with(word)
            }),
        };
        if is_date && self.type_of(constraint, schema) == "string" {
            values.push(self.tomorrow.into());
        }
        values
    }

    /// An anchored pattern cannot match inside a sentence, so runs of words are tried too.
    fn spoken_match(&self, pattern: &Pattern) -> Option<String> {
        let words: Vec<&str> = self.utterance.split_whitespace().take(200).collect();
        let phrases = (1..=6)
            .flat_map(|length| words.windows(length))
            .map(|phrase| {
                phrase
                    .join(" ")
                    .trim_matches(|c: char| ".,;:!?\"'()“”‘’".contains(c))
                    .to_owned()
            });
        let mut texts = std::iter::once(self.utterance.to_owned()).chain(phrases);
        texts.find_map(|text| pattern.first_match(&text).filter(|found| !found.is_empty()))
    }

    fn number(&self, constraint: &Value, schema: &'a Value) -> Value {
        let limit = |operator: &str, keyword: &str| {
            [constraint.get(operator), self.keyword(schema, keyword)]
                .into_iter()
                .flatten()
                .filter_map(bound)
        };
        let (above, least) = (
            limit("$gt", "exclusiveMinimum").fold(f64::MIN, f64::max),
            limit("$gte", "minimum").fold(f64::MIN, f64::max),
        );
        let (below, most) = (
            limit("$lt", "exclusiveMaximum").fold(f64::MAX, f64::min),
            limit("$lte", "maximum").fold(f64::MAX, f64::min),
        );
        let step = self
            .keyword(schema, "multipleOf")
            .and_then(Value::as_f64)
            .filter(|step| *step > 0.0)
            .unwrap_or(1.0);
        let (low, high) = (above.max(least), below.min(most));
        let near =
            |value: f64| [0.0, 1.0, -1.0].map(|steps| ((value / step).round() + steps) * step);
        let candidates = [
            near(1.0_f64.max(low).min(high)).as_slice(),
            &[f64::midpoint(low, high)],
        ]
        .concat();
        let fitting = candidates
            .into_iter()
            .find(|value| *value > above && *value >= least && *value < below && *value <= most);
        match fitting {
            Some(whole) if whole.fract() == 0.0 && whole.abs() < 9e15 => (whole as i64).into(),
            other => other.into(),
        }
    }

    /// Chromium gives the syntax of a time, month, week or colour input as a regular expression in `format`.
    fn form_field(&self, schema: &'a Value) -> Option<String> {
        let format = self
            .keyword(schema, "format")?
            .as_str()
            .filter(|format| format.starts_with('^'))?;
        let pattern = Pattern::new(format).ok()?;
        let values = [
            "12:00".to_owned(),
            format!("{}T12:00", self.tomorrow),
            self.tomorrow.get(..7)?.to_owned(),
            format!("{}-W52", self.tomorrow.get(..4)?),
            "#336699".to_owned(),
        ];
        values
            .into_iter()
            .find(|value| pattern.first_match(value).is_some())
            .or_else(|| pattern.sample())
    }

    fn text(&self, key: &str, constraint: &Value, schema: &'a Value) -> String {
        let patterns = [constraint.get("$pattern"), self.keyword(schema, "pattern")];
        let mut patterns = patterns
            .into_iter()
            .flatten()
            .filter_map(|source| Pattern::new(source.as_str()?).ok());
        if let Some(text) = patterns.find_map(|pattern| {
            self.spoken_match(&pattern)
                .or_else(|| pattern.sample())
                .filter(|text| !text.is_empty())
        }) {
            return text;
        }
        if let Some(text) = self.form_field(schema) {
            return text;
        }
        let format = self
            .keyword(schema, "format")
            .and_then(Value::as_str)
            .unwrap_or(key)
            .to_lowercase();
        let text = match format.as_str() {
            "date-time" => format!("{}T12:00:00Z", self.tomorrow),
            "time" => "12:00".to_owned(),
            "uri" | "url" => "https://example.org/".to_owned(),
            "uuid" => "00000000-0000-4000-8000-000000000000".to_owned(),
            other if other.contains("email") => "someone@example.org".to_owned(),
            other if other.contains("phone") => "2025550100".to_owned(),
            _ => PLACEHOLDER.to_owned(),
        };
        let length = |keyword| {
            self.keyword(schema, keyword)
                .and_then(Value::as_u64)
                .map(|length| length.min(100 * LONGEST) as usize)
        };
        let length = text
            .len()
            .max(length("minLength").unwrap_or(0))
            .min(length("maxLength").unwrap_or(usize::MAX));
        text.chars().cycle().take(length).collect()
    }
}
