//! Values for an argument of which the page says nothing.

use serde_json::{Value, json};

use super::candidates::Origin;
use super::intent::{Intent, has_any, stems};
use super::slots::Slot;
use crate::page::Tool;
use crate::suite::arguments::any;
use crate::suite::arguments::references::{SAMPLE_MARK, days_ahead, marked, unique};
use crate::suite::{Example, ExpectedCall};

pub(super) const QUERIES: &str = "query q search keyword term";
const PROSE: &str = "text message note comment subject body content description reason feedback prompt question \
    detail request summary review";
const PEOPLE: &str = "first last full given family customer guest contact your sender passenger";
const CREATING: &str = "add create new save register submit send post book reserve reservation booking greet hello say subscribe rename";
const ENDS: &str = "out checkout end return until to inbound dropoff";
/// By a word of the argument's name.
const USUAL: [(&str, &str); 9] = [
    ("email mail", "someone@example.org"),
    ("phone tel telephone mobile", "2025550100"),
    ("address street", "1 Main Street"),
    ("zip zipcode postal postcode", "10001"),
    ("password", "Test-passw0rd"),
    ("url website link", "https://example.org/"),
    ("color colour", "#336699"),
    ("birth birthday birthdate dob", "1990-01-15"),
    ("time", "19:00"),
];

/// Scores, beside those of [`super::candidates`].
const OVER_A_STALE_EXAMPLE: u8 = 97;
pub(super) const AS_GOOD_AS_ANY: u8 = 70;
const A_GUESS: u8 = 30;
const A_GUESSED_ID: u8 = 10;

/// The values to try, what they are worth, and their score.
pub(super) fn values(slot: &Slot, tool: &Tool, tomorrow: &str) -> (Vec<Value>, Origin, u8) {
    let (key, name) = (&slot.key, stems(&tool.name));
    let free = |values: Value| (values, Origin::Free, AS_GOOD_AS_ANY);
    let usual = USUAL.iter().find(|(words, _)| has_any(key, words));
    let (values, origin, score) = match slot.kind() {
        _ if slot.is_identifier() => (json!([1, "1"]), Origin::Guessed, A_GUESSED_ID),
        "boolean" => free(json!([true, false])),
        "number" | "integer" if has_any(key, "year") => free(json!([tomorrow
            .get(..4)
            .and_then(|year| year.parse::<u32>().ok())])),
        "number" | "integer" if has_any(key, "max budget") => free(json!([1000, 10])),
        "number" | "integer" if has_any(key, "index position") => {
            (json!([0, 1]), Origin::Guessed, A_GUESS)
        }
        "number" | "integer" => free(json!([2, 1, 20, 0])),
        "object" => (json!([{}]), Origin::Guessed, A_GUESS),
        _ if is_date(slot) => {
            let stay = if has_any(key, ENDS) { 3 } else { 0 };
            (
                json!([7, 8, 1].map(|days| days_ahead(days + stay))),
                Origin::Free,
                OVER_A_STALE_EXAMPLE,
            )
        }
        _ if usual.is_some() => free(json!([usual.map(|(_, value)| value)])),
        // One letter is part of nearly every name, so that a search finds something to go on with.
        _ if has_any(key, QUERIES) => free(json!(["a", "test"])),
        _ if has_any(key, "name") && has_any(key, PEOPLE) => free(json!(["Sam Doe"])),
        _ if has_any(key, PROSE) => free(json!(["A test of this page's tools"])),
        // It names a new thing, unless it is looked up, as in `add_to_cart`.
        _ if has_any(key, "name title label")
            && has_any(&name, CREATING)
            && !has_any(&name, "to") =>
        {
            (json!(["Test entry"]), Origin::Guessed, AS_GOOD_AS_ANY)
        }
        _ if has_any(key, "city town location destination") => {
            (json!(["London"]), Origin::Guessed, A_GUESS + 6)
        }
        _ => (json!(["test"]), Origin::Guessed, A_GUESS),
    };
    let mut values = values.as_array().cloned().unwrap_or_default();
    if !is_date(slot) {
        values.retain(|value| slot.fits(value));
    }
    let is_free_text = usual.is_none_or(|(_, value)| value.contains('@'))
        && !has_any(key, QUERIES)
        && !slot.is_identifier();
    if Intent::of(tool) == Intent::Writes && is_free_text {
        for value in &mut values {
            *value = made_unique(value, slot);
        }
    }
    if values.is_empty() {
        let schema = json!({ "properties": { &slot.name: slot.rules }, "required": [slot.name] });
        let tool = Tool::new("", "").with_schema(schema);
        let made = |day| {
            Some(
                Example::make(&ExpectedCall::new(""), &tool, "", day)
                    .ok()?
                    .call
                    .arguments[&slot.name]
                    .take(),
            )
        };
        // A time that is written down would soon be past.
        let is_dated = made(tomorrow) != made("2000-01-01") && slot.path.len() == 1;
        values.extend(if is_dated {
            Some(any())
        } else {
            made(tomorrow)
        });
    }
    (values, origin, score)
}

/// A server may refuse a text that an earlier check left there. The mark also shows which records are ours.
fn made_unique(value: &Value, slot: &Slot) -> Value {
    let mut texts = value.as_str().into_iter().flat_map(|text| [text, ""]);
    let fitting = texts.find(|text| slot.fits(&marked(text, SAMPLE_MARK).into()));
    fitting.map_or_else(|| value.clone(), unique)
}

/// A unique text that differs from the one which the same trial created its record with.
pub(super) fn for_an_edit(written: &Value, slot: &Slot) -> Value {
    match written["$unique"].as_str() {
        Some(text) if text.contains('@') => made_unique(&format!("new.{text}").into(), slot),
        Some(text) if !text.is_empty() => {
            made_unique(&format!("New {}", text.to_lowercase()).into(), slot)
        }
        _ => written.clone(),
    }
}

fn is_date(slot: &Slot) -> bool {
    let is_dated = match slot.rules["format"].as_str() {
        Some(format) => format == "date",
        None if slot.description.to_uppercase().contains("YYYY-MM-DD") => {
            !slot.description.to_uppercase().contains("HH:")
        }
        None => {
            has_any(&slot.key, "date checkin checkout") && !has_any(&slot.key, "format time range")
        }
    };
    is_dated
        && !has_any(&slot.key, "birth birthday birthdate dob")
        && slot.fits(&"2030-01-15".into())
}
