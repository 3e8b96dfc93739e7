//! Values for an argument of which the page says nothing.

use serde_json::{Value, json};

use super::references::{SAMPLE_MARK, days_ahead, marked, unique};
use super::{Example, Slot, any};
use crate::page::Tool;
use crate::suite::ExpectedCall;
use crate::trial::Origin;
use crate::words::{Intent, Vocabulary, stems, usual_value};

/// How likely a page is to take a value that we made up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[expect(clippy::exhaustive_enums, reason = "each user must decide every case")]
pub enum Confidence {
    /// An id, which most likely names nothing.
    GuessedId,
    /// Nothing is known of the argument.
    Guess,
    /// The sort of value is known, as for a city.
    InformedGuess,
    /// Any value of its sort should do.
    AsGoodAsAny,
    /// A date to come, which is better than an example that has gone stale.
    FutureDate,
}

/// The values to try for one argument, as a case writes them.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MadeUp {
    /// The likeliest first.
    pub values: Vec<Value>,
    /// Whether the argument should take any such value.
    pub origin: Origin,
    /// How likely the first is to work.
    pub confidence: Confidence,
}

impl MadeUp {
    fn free(values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self {
            values: values.into_iter().map(Into::into).collect(),
            origin: Origin::Free,
            confidence: Confidence::AsGoodAsAny,
        }
    }

    fn guessed(values: impl IntoIterator<Item = impl Into<Value>>, confidence: Confidence) -> Self {
        Self {
            origin: Origin::Guessed,
            confidence,
            ..Self::free(values)
        }
    }
}

impl Slot {
    /// Values that fit this argument of `tool`. `tomorrow` is `YYYY-MM-DD`.
    pub fn made_up(&self, tool: &Tool, tomorrow: &str) -> MadeUp {
        let mut made_up = self.by_its_name(tool, tomorrow);
        if !self.is_date() {
            made_up.values.retain(|value| self.fits(value));
        }
        if Intent::of(tool) == Intent::Writes && self.is_free_text() {
            for value in &mut made_up.values {
                *value = self.made_unique(value);
            }
        }
        if made_up.values.is_empty() {
            made_up.values.extend(self.by_its_schema(tomorrow));
        }
        made_up
    }

    /// A unique text that differs from the one which the same trial created its record with.
    pub fn for_an_edit(&self, written: &Value) -> Value {
        match written["$unique"].as_str() {
            Some(text) if text.contains('@') => self.made_unique(&format!("new.{text}").into()),
            Some(text) if !text.is_empty() => {
                self.made_unique(&format!("New {}", text.to_lowercase()).into())
            }
            _ => written.clone(),
        }
    }

    fn by_its_name(&self, tool: &Tool, tomorrow: &str) -> MadeUp {
        let has = |vocabulary: Vocabulary| vocabulary.is_in(&self.key);
        if self.is_identifier() {
            return MadeUp::guessed([json!(1), json!("1")], Confidence::GuessedId);
        }
        match self.kind() {
            "boolean" => MadeUp::free([true, false]),
            "number" | "integer" if self.key.iter().any(|word| word == "year") => {
                MadeUp::free(tomorrow.get(..4).and_then(|year| year.parse::<u32>().ok()))
            }
            "number" | "integer"
                if has(Vocabulary::Ceiling) && !Vocabulary::ListLength.has(&self.key.concat()) =>
            {
                MadeUp::free([1000, 10])
            }
            "number" | "integer" if has(Vocabulary::Position) => {
                MadeUp::guessed([0, 1], Confidence::Guess)
            }
            "number" | "integer" => MadeUp::free([2, 1, 20, 0]),
            "object" => MadeUp::guessed([json!({})], Confidence::Guess),
            _ => self.text_by_its_name(tool),
        }
    }

    fn text_by_its_name(&self, tool: &Tool) -> MadeUp {
        let has = |vocabulary: Vocabulary| vocabulary.is_in(&self.key);
        let tool_name = stems(&tool.name);
        // In `add_to_cart`, a name is looked up.
        let names_a_new_thing = has(Vocabulary::Name)
            && Vocabulary::Creating.is_in(&tool_name)
            && !tool_name.iter().any(|word| word == "to");
        if self.is_date() {
            let stay = if has(Vocabulary::End) { 3 } else { 0 };
            MadeUp {
                confidence: Confidence::FutureDate,
                ..MadeUp::free([7, 8, 1].map(|days| days_ahead(days + stay)))
            }
        } else if let Some(value) = usual_value(&self.key) {
            MadeUp::free([value])
        } else if self.is_time_of_day() {
            MadeUp::free(["14:30", "09:15"])
        } else if has(Vocabulary::Query) {
            // One letter is part of nearly every name, so that a search finds something to go on with.
            MadeUp::free(["a", "test"])
        } else if self.key.iter().any(|word| word == "name") && has(Vocabulary::Person) {
            MadeUp::free(["Sam Doe"])
        } else if has(Vocabulary::Prose) {
            MadeUp::free(["A test of this page's tools"])
        } else if names_a_new_thing && !self.key.iter().any(|word| word == "name") {
            // A name may be looked up, as in `add_topping`. A title or a label is not.
            MadeUp::free(["Test entry"])
        } else if names_a_new_thing {
            MadeUp::guessed(["Test entry"], Confidence::AsGoodAsAny)
        } else if has(Vocabulary::Place) {
            MadeUp::guessed(["London"], Confidence::InformedGuess)
        } else {
            MadeUp::guessed(["test"], Confidence::Guess)
        }
    }

    /// What a suite would make for the same schema.
    fn by_its_schema(&self, tomorrow: &str) -> Option<Value> {
        let schema = json!({ "properties": { &self.name: self.rules }, "required": [self.name] });
        let tool = Tool::new("", "").with_schema(schema);
        let made = |day| {
            let mut example = Example::make(&ExpectedCall::new(""), &tool, "", day).ok()?;
            Some(example.call.arguments[&self.name].take())
        };
        // A time that is written down would soon be past.
        if made(tomorrow) != made("2000-01-01") && self.path.len() == 1 {
            return Some(any());
        }
        made(tomorrow)
    }

    fn is_free_text(&self) -> bool {
        usual_value(&self.key).is_none_or(|value| value.contains('@'))
            && !Vocabulary::Query.is_in(&self.key)
            && !self.is_identifier()
            && !self.is_time_of_day()
    }

    /// A server may refuse a text that an earlier check left there. The mark also shows which records are ours.
    fn made_unique(&self, value: &Value) -> Value {
        let mut texts = value.as_str().into_iter().flat_map(|text| [text, ""]);
        let fitting = texts.find(|text| self.fits(&marked(text, SAMPLE_MARK).into()));
        fitting.map_or_else(|| value.clone(), unique)
    }

    fn is_time_of_day(&self) -> bool {
        let description = self.description.to_uppercase();
        description.contains("HH:MM") && !description.contains("YYYY")
    }

    fn is_date(&self) -> bool {
        let description = self.description.to_uppercase();
        let is_dated = match self.rules["format"].as_str() {
            Some(format) => format == "date",
            None if description.contains("YYYY-MM-DD") => !description.contains("HH:"),
            None => Vocabulary::Date.is_in(&self.key) && !Vocabulary::NoDate.is_in(&self.key),
        };
        is_dated && !Vocabulary::Birth.is_in(&self.key) && self.fits(&"2030-01-15".into())
    }
}
