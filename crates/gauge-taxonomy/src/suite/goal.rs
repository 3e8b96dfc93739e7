//! What a task must bring about.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::EffectCheck;
use super::matcher::{Leeway, SlowPattern, try_match_with};
use crate::json::is_default;

/// All that is given must hold once the model has finished.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Goal {
    /// What must hold on the page.
    #[serde(skip_serializing_if = "is_default")]
    pub effect: Vec<EffectCheck>,
    /// A pattern for the result of one of the calls, after which no call has changed anything.
    #[serde(skip_serializing_if = "is_default")]
    pub result: Option<Value>,
    /// A pattern for the model's last words, in any letter case. They must contain a text, and meet each pattern of a list.
    #[serde(skip_serializing_if = "is_default")]
    pub answer: Option<Value>,
}

impl Goal {
    /// True if `words` are an answer that it accepts, or it asks for none.
    pub(crate) fn is_answered_by(&self, words: &str) -> Result<bool, SlowPattern> {
        let patterns = match &self.answer {
            Some(Value::Array(patterns)) => &patterns[..],
            other => other.as_slice(),
        };
        for pattern in patterns {
            if !says(pattern, words)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn says(pattern: &Value, words: &str) -> Result<bool, SlowPattern> {
    if let Some(number) = pattern.as_f64() {
        return Ok(numbers_in(words).any(|said| said == number));
    }
    if let Some(Value::Array(options)) = pattern.get("$oneOf") {
        let tests = options.iter().map(|option| says(option, words));
        return Ok(tests.collect::<Result<Vec<_>, _>>()?.contains(&true));
    }
    let pattern = match pattern {
        Value::String(_) => &json!({ "$contains": pattern }),
        other => other,
    };
    try_match_with(pattern, &words.into(), &Leeway::Case)
}

/// Each number as a whole, so that 3 is not found in 13. A comma is read both as a decimal mark and as a separator.
fn numbers_in(words: &str) -> impl Iterator<Item = f64> {
    let numbers = words.split(|letter: char| !letter.is_ascii_digit() && !".,".contains(letter));
    let numbers = numbers.map(|number| number.trim_matches(['.', ',']));
    let readings = numbers.flat_map(|number| {
        [
            number.replace(',', ""),
            number.replace('.', "").replace(',', "."),
        ]
        .into_iter()
        .take(1 + usize::from(number.contains(',')))
    });
    readings.filter_map(|number| number.parse().ok())
}
