//! Walks a pattern and a schema together, for a value that fits both.

use serde_json::{Map, Value};

use super::any;
use super::number::is_bounded;
use crate::page::Tool;
use crate::page::schema::applicable;
use crate::suite::matcher::{alternatives, is_constraint, part};
use crate::suite::pattern::Pattern;
use crate::suite::value_matches;

const DEEPEST: usize = 8;
const MOST_ITEMS: u64 = 100;

pub(super) struct Maker<'a> {
    root: &'a Value,
    pub(super) utterance: &'a str,
    pub(super) tomorrow: &'a str,
    guesses: usize,
    /// Stops a schema that requires itself.
    budget: usize,
}

pub(super) struct Field {
    pub(super) key: String,
    pub(super) value: Value,
    pub(super) guessed: bool,
}

impl<'a> Maker<'a> {
    pub(super) fn new(tool: &'a Tool, utterance: &'a str, tomorrow: &'a str) -> Self {
        Self {
            root: tool.input_schema.as_ref().unwrap_or(&Value::Null),
            utterance,
            tomorrow,
            guesses: 0,
            budget: 10_000,
        }
    }

    /// Those that are wanted, and those that the schema requires.
    pub(super) fn arguments(&mut self, wanted: &Map<String, Value>) -> Vec<Field> {
        self.fields(wanted, self.root, 0)
    }

    pub(super) fn keyword(&self, schema: &'a Value, name: &str) -> Option<&'a Value> {
        applicable(self.root, &[schema])?
            .into_iter()
            .find_map(|schema| schema.get(name))
    }

    fn fields(
        &mut self,
        wanted: &Map<String, Value>,
        schema: &'a Value,
        depth: usize,
    ) -> Vec<Field> {
        let schemas = applicable(self.root, &[schema]).unwrap_or_default();
        let required = self.keyword(schema, "required").and_then(Value::as_array);
        let required = required.into_iter().flatten().filter_map(Value::as_str);
        let mut seen = std::collections::HashSet::new();
        let keys = wanted.keys().map(String::as_str).chain(required);
        let field = |key: &str| {
            let declared = schemas
                .iter()
                .find_map(|&schema| schema.get("properties")?.get(key));
            let guesses = self.guesses;
            let value = self.value(
                key,
                wanted.get(key).unwrap_or(&any()),
                declared.unwrap_or(&Value::Null),
                depth + 1,
            );
            Field {
                key: key.to_owned(),
                value,
                guessed: self.guesses > guesses,
            }
        };
        keys.filter(|key| seen.insert(*key)).map(field).collect()
    }

    fn object(&mut self, wanted: &Map<String, Value>, schema: &'a Value, depth: usize) -> Value {
        let fields = self.fields(wanted, schema, depth).into_iter();
        fields.map(|field| (field.key, field.value)).collect()
    }

    fn value(&mut self, key: &str, pattern: &Value, schema: &'a Value, depth: usize) -> Value {
        if let Some(options) = alternatives(pattern)
            && self.choices(schema).is_empty()
            && depth <= DEEPEST
        {
            return self.value(key, options.first().unwrap_or(&any()), schema, depth + 1);
        }
        if let Some(item) = pattern.get("$contains")
            && self.type_of(pattern, schema) == "array"
        {
            return self.value(key, &Value::Array(vec![item.clone()]), schema, depth);
        }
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
        let is_usable = |value: &Value| fits(value) && *value != "";
        if let Some(value) = self.stated(constraint, schema).into_iter().find(is_usable) {
            return value;
        }
        let tomorrow = Value::from(self.tomorrow);
        if self.type_of(constraint, schema) == "string"
            && self.is_date(key, schema)
            && fits(&tomorrow)
        {
            self.guesses += usize::from(!self.is_free_date(key, schema));
            return tomorrow;
        }
        let suggested = [
            self.keyword(schema, "default"),
            self.keyword(schema, "examples")
                .and_then(|list| list.get(0)),
        ];
        if let Some(value) = suggested
            .into_iter()
            .flatten()
            .find(|value| is_usable(value))
        {
            return value.clone();
        }
        self.guesses += 1;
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
                    .clamp(1, MOST_ITEMS);
                let items = self.keyword(schema, "items").unwrap_or(&Value::Null);
                (0..length)
                    .map(|_| self.satisfying(key, &any(), items, depth + 1))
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
        constraint["$type"]
            .as_str()
            .or(declared)
            .unwrap_or(if is_bounded(constraint) {
                "number"
            } else {
                "string"
            })
    }

    /// Values that follow from the case itself.
    fn stated(&self, constraint: &Value, schema: &'a Value) -> Vec<Value> {
        let mut values: Vec<Value> = Vec::new();
        if let Some(pattern) = constraint["$pattern"]
            .as_str()
            .and_then(|source| Pattern::new(source).ok())
        {
            values.extend(self.spoken_match(&pattern).map(Value::from));
        }
        values.extend(part(&constraint["$contains"]).map(Value::from));
        if is_bounded(constraint) {
            values.push(self.number(constraint, schema));
        }
        values
    }
}
