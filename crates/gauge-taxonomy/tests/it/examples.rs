//! Arguments where no model supplies them.

use gauge_taxonomy::{Error, Example, Tool};
use serde_json::{Value, json};

use crate::support::{assert_says, utterance};

fn make(fields: Value, schema: Value) -> Result<Example, Error> {
    let tool = Tool::new("brew", "").with_schema(schema);
    Example::make(
        utterance(fields).calls()[0],
        &tool,
        "Two Sencha for table B12, please.",
        "2031-05-06",
    )
}

/// For one required parameter.
fn value(key: &str, pattern: Value, declared: Value) -> (Value, bool) {
    let schema = json!({"type": "object", "properties": {key: declared}, "required": [key]});
    let example = make(json!({"expectedArgs": {key: pattern}}), schema).unwrap();
    (example.call.arguments[key].clone(), example.guessed)
}

#[test]
fn example_args_come_first() {
    let fields = json!({"expectedArgs": {"cups": {"$gt": 1}}, "exampleArgs": {"cups": 9}});
    assert_eq!(
        make(fields, json!({"properties": {"cups": {}}}))
            .unwrap()
            .call
            .arguments,
        json!({"cups": 9})
    );
}

#[test]
fn values_follow_from_the_case() {
    let (any, text) = (json!({"$any": true}), json!({"type": "string"}));
    for (key, pattern, declared, expected) in [
        ("tea", json!("mint"), text.clone(), json!("mint")),
        (
            "tea",
            json!({"$pattern": "(?i)sencha|mint"}),
            text.clone(),
            json!("Sencha"),
        ),
        (
            "table",
            json!({"$pattern": "^[A-Z]\\d+$"}),
            text.clone(),
            json!("B12"),
        ),
        (
            "tea",
            json!({"$contains": "cha"}),
            text.clone(),
            json!("cha"),
        ),
        (
            "tea",
            any.clone(),
            json!({"enum": ["mint", "sencha"]}),
            json!("sencha"),
        ),
        (
            "cups",
            json!({"$gt": 5}),
            json!({"type": "integer"}),
            json!(6),
        ),
        (
            "cups",
            json!({"$lt": 0}),
            json!({"type": "integer"}),
            json!(-1),
        ),
        (
            "grams",
            json!({"$gte": 12}),
            json!({"type": "number", "multipleOf": 5}),
            json!(15),
        ),
        (
            "share",
            json!({"$gt": 0, "$lt": 1}),
            json!({"type": "number"}),
            json!(0.5),
        ),
        (
            "on",
            any.clone(),
            json!({"type": "string", "format": "date"}),
            json!("2031-05-06"),
        ),
        (
            "startDate",
            json!({"$pattern": "^\\d{4}-\\d\\d-\\d\\d$"}),
            text,
            json!("2031-05-06"),
        ),
        (
            "teas",
            json!([{"$pattern": "S\\w+"}]),
            json!({"type": "array"}),
            json!(["Sencha"]),
        ),
    ] {
        assert_eq!(value(key, pattern, declared), (expected, false), "{key}");
    }
}

#[test]
fn an_invented_value_fits_the_schema_and_is_marked() {
    for (declared, expected) in [
        (
            json!({"type": "string", "pattern": "^(AB|CD)-\\d{3}$"}),
            json!("AB-111"),
        ),
        (json!({"type": "string", "maxLength": 3}), json!("exa")),
        (
            json!({"type": "string", "format": "email"}),
            json!("someone@example.org"),
        ),
        (
            json!({"type": ["null", "integer"], "minimum": 10}),
            json!(10),
        ),
        (
            json!({"type": "array", "minItems": 2, "items": {"type": "boolean"}}),
            json!([true, true]),
        ),
        (
            json!({"type": "object", "properties": {"n": {"type": "number"}}, "required": ["n"]}),
            json!({"n": 1}),
        ),
    ] {
        assert_eq!(
            value("k", json!({"$any": true}), declared),
            (expected, true)
        );
    }
}

#[test]
fn arguments_that_cannot_be_made_are_an_error() {
    let impossible = make(
        json!({"expectedArgs": {"cups": {"$gt": 9}}}),
        json!({"properties": {"cups": {"type": "integer", "maximum": 4}}}),
    );
    assert_says(impossible.unwrap_err(), "exampleArgs");
    let endless = json!({"type": "object", "properties": {"a": {"$ref": "#"}, "b": {"$ref": "#"}}, "required": ["a", "b"]});
    assert_says(make(json!({}), endless).unwrap_err(), "exampleArgs");
}
