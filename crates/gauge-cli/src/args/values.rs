//! Parsers of single values.

use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use gauge_judge::Shape;
use gauge_report::Format;
use serde_json::{Map, Value};

const A_YEAR: f64 = 365.0 * 24.0 * 3600.0;

pub(crate) fn rate(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').parse::<f64>();
    match (number, text.ends_with('%')) {
        (Ok(rate), false) if (0.0..=1.0).contains(&rate) => Ok(rate),
        (Ok(percent), _) if (0.0..=100.0).contains(&percent) => Err(format!(
            "a rate is between 0 and 1; for {percent}% write {}",
            (percent * 1e6).round() / 1e8
        )),
        _ => Err("a rate is between 0 and 1, such as 0.9".to_owned()),
    }
}

pub(super) fn pause(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(seconds @ 0.0..=A_YEAR) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("write a number of seconds, up to a year, such as 30 or 0.5".to_owned()),
    }
}

pub(crate) fn seconds(text: &str) -> Result<Duration, String> {
    Some(pause(text)?)
        .filter(|limit| !limit.is_zero())
        .ok_or_else(|| "a deadline must be above 0 seconds".to_owned())
}

pub(super) fn json_object(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text)
        .map_err(|error| format!(r#"{error}; write a JSON object, such as {{"top_p": 0.9}}"#))
}

/// One of these names, for a library's enum.
pub(crate) fn one_of<T: Copy + Send + Sync>(
    names: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    let value = |given: String| {
        let found = names.iter().find(|(name, _)| *name == given);
        found.map(|(_, value)| *value).ok_or("it is not known")
    };
    PossibleValuesParser::new(names.iter().map(|(name, _)| *name)).try_map(value)
}

pub(crate) fn page_count(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(count @ 1..=10_000) => Ok(count),
        _ => Err("write a whole number from 1 to 10000".to_owned()),
    }
}

pub(super) fn formats() -> impl TypedValueParser<Value = Format> {
    let markdown = PossibleValue::new("markdown").alias("md");
    PossibleValuesParser::new(["text".into(), "json".into(), markdown, "html".into()])
        .try_map(|name| name.parse())
}

pub(super) fn shapes() -> impl TypedValueParser<Value = Shape> {
    PossibleValuesParser::new(Shape::NAMES).try_map(|name| name.parse())
}
