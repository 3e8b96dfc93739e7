//! Dates, and text that fits a pattern or a format.

use serde_json::{Value, json};

use super::maker::Maker;
use super::sample::sample;
use crate::page::schema::validator;
use crate::suite::pattern::Pattern;
use crate::words::{Vocabulary, stems, usual_value, words};

/// Text of which nothing is known. It is a guess in a starter's `exampleArgs` too.
const PLACEHOLDER: &str = "example";
const LONGEST: u64 = 10_000;

pub(super) fn has_placeholder(value: &Value) -> bool {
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

impl<'a> Maker<'a> {
    pub(super) fn is_date(&self, key: &str, schema: &'a Value) -> bool {
        let is_dated = |word: &String| {
            word.ends_with("date")
                && !["update", "candidate", "validate", "mandate"].contains(&word.as_str())
        };
        match self.keyword(schema, "format") {
            Some(format) => format == "date",
            None => words(key).iter().any(is_dated),
        }
    }

    /// Whether a page has no ground to refuse tomorrow, as it has for `birthDate` or `dateFormat`.
    pub(super) fn is_free_date(&self, key: &str, schema: &'a Value) -> bool {
        let words = words(key);
        !Vocabulary::Birth.is_in(&words)
            && (self.keyword(schema, "format").is_some()
                || words.last().is_some_and(|word| word == "date"))
    }

    /// Runs of the utterance's words, the shortest first.
    fn phrases(&self) -> Vec<String> {
        let words: Vec<&str> = self.utterance.split_whitespace().take(200).collect();
        let bare = |phrase: &[&str]| {
            phrase
                .join(" ")
                .trim_matches(|c: char| ".,;:!?\"'()“”‘’".contains(c))
                .to_owned()
        };
        (1..=6)
            .flat_map(|length| words.windows(length))
            .map(bare)
            .collect()
    }

    /// An anchored pattern cannot match inside a sentence, so runs of words are tried too.
    pub(super) fn spoken_match(&self, pattern: &Pattern) -> Option<String> {
        let mut texts = std::iter::once(self.utterance.to_owned()).chain(self.phrases());
        texts.find_map(|text| pattern.first_match(&text).filter(|found| !found.is_empty()))
    }

    /// The first of `texts`, or else a sample, that fits a page's pattern and lengths.
    /// The validator tests them: unlike a [`Pattern`], it bounds its backtracking.
    fn first_fitting(&self, source: &str, schema: &'a Value, texts: Vec<String>) -> Option<String> {
        let sample = sample(&Pattern::new(source).ok()?);
        let mut rule = json!({ "pattern": source });
        for keyword in ["minLength", "maxLength"] {
            if let Some(length) = self.keyword(schema, keyword).and_then(Value::as_u64) {
                rule[keyword] = length.into();
            }
        }
        let test = validator(&rule)?;
        let mut texts = texts.into_iter().chain([sample]);
        texts.find(|text| !text.is_empty() && test.is_valid(&text.as_str().into()))
    }

    fn patterned(&self, constraint: &Value, schema: &'a Value) -> Option<String> {
        let of_the_case = || {
            let pattern = Pattern::new(constraint["$pattern"].as_str()?).ok()?;
            let sampled = || {
                Some(sample(&pattern))
                    .filter(|text| !text.is_empty() && pattern.first_match(text).is_some())
            };
            self.spoken_match(&pattern).or_else(sampled)
        };
        of_the_case().or_else(|| {
            let source = self.keyword(schema, "pattern")?.as_str()?;
            self.first_fitting(source, schema, self.phrases())
        })
    }

    /// Chromium gives the syntax of a time, month, week or colour input as a regular expression in `format`.
    fn form_field(&self, schema: &'a Value) -> Option<String> {
        let format = self
            .keyword(schema, "format")?
            .as_str()
            .filter(|format| format.starts_with('^'))?;
        let values = vec![
            "12:00".to_owned(),
            format!("{}T12:00", self.tomorrow),
            self.tomorrow.get(..7)?.to_owned(),
            format!("{}-W52", self.tomorrow.get(..4)?),
            "#336699".to_owned(),
        ];
        self.first_fitting(format, schema, values)
    }

    pub(super) fn text(&self, key: &str, constraint: &Value, schema: &'a Value) -> String {
        if let Some(text) = self
            .patterned(constraint, schema)
            .or_else(|| self.form_field(schema))
        {
            return text;
        }
        let format = self
            .keyword(schema, "format")
            .and_then(Value::as_str)
            .unwrap_or(key);
        let text = match format.to_lowercase().as_str() {
            "date-time" => format!("{}T12:00:00Z", self.tomorrow),
            "time" => "12:00".to_owned(),

            "uuid" => "00000000-0000-4000-8000-000000000000".to_owned(),
            _ => usual_value(&stems(format))
                .unwrap_or(PLACEHOLDER)
                .to_owned(),
        };
        let length = |keyword| {
            self.keyword(schema, keyword)
                .and_then(Value::as_u64)
                .map(|length| length.min(LONGEST) as usize)
        };
        let length = text
            .len()
            .max(length("minLength").unwrap_or(0))
            .min(length("maxLength").unwrap_or(usize::MAX));
        text.chars().cycle().take(length).collect()
    }
}
