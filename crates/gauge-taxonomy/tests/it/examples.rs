//! Arguments where no model supplies them.

use gauge_taxonomy::Error;
use gauge_taxonomy::page::{Manifest, Tool};
use gauge_taxonomy::suite::{Example, Suite};
use serde_json::{Value, json};

use crate::support::{assert_says, suite, utterance};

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

#[test]
fn what_a_starter_made_up_is_still_marked_when_it_is_read_back() {
    for (declared, written, guessed) in [
        (json!({"type": "integer"}), json!({"$any": true}), true),
        (json!({"type": "boolean"}), json!({"$any": true}), true),
        (json!({"format": "email"}), json!({"$any": true}), true),
        (json!({"pattern": "^\\d{5}$"}), json!({"$any": true}), true),
        (json!({"type": "string"}), json!("example"), true),
        (json!({"format": "date-time"}), Value::Null, true),
        (json!({"format": "date"}), Value::Null, false),
        (json!({"type": "integer", "default": 1}), json!(1), false),
    ] {
        let schema = json!({"properties": {"k": declared}, "required": ["k"]});
        let tool = Tool::new("brew", "Brews.").with_schema(schema);
        let starter = Suite::starter(&Manifest::new(vec![tool.clone()]), "2031-05-06");
        let starter = suite(&starter.to_yaml());
        let call = starter.cases[0].calls()[0];
        let example = Example::make(call, &tool, "Brews.", "2032-01-02").unwrap();
        assert_eq!(example.guessed, guessed, "{declared}");
        assert_eq!(call.example_arguments.as_ref().unwrap()["k"], written);
    }
}

#[test]
fn a_written_value_is_no_guess_even_if_it_is_the_one_that_would_be_made_up() {
    let schema = json!({"properties": {"cups": {"type": "integer"}}, "required": ["cups"]});
    for (cups, guessed) in [(json!(1), false), (json!({"$any": true}), true)] {
        let example = make(json!({"exampleArgs": {"cups": cups}}), schema.clone()).unwrap();
        assert_eq!(
            (example.call.arguments, example.guessed),
            (json!({"cups": 1}), guessed)
        );
    }
}

#[test]
fn tomorrow_is_a_guess_where_the_name_may_mean_something_else() {
    for (key, expected, guessed) in [
        ("date", "2031-05-06", false),
        ("due_date", "2031-05-06", false),
        ("dateFrom", "2031-05-06", true),
        ("birthDate", "2031-05-06", true),
        ("candidate", "example", true),
        ("lastUpdate", "example", true),
    ] {
        let made = value(key, json!({"$any": true}), json!({"type": "string"}));
        assert_eq!(made, (json!(expected), guessed), "{key}");
    }
}

#[test]
fn a_pages_pattern_with_nested_repeats_ends() {
    let name = json!({"type": "string", "pattern": "^([A-Za-z]+ ?)*$", "minLength": 5});
    let tool = Tool::new("brew", "")
        .with_schema(json!({"properties": {"name": name}, "required": ["name"]}));
    let text = "Put the whole afternoon order down under the name that my grandmother always uses.";
    let example = Example::make(utterance(json!({})).calls()[0], &tool, text, "2031-05-06");
    assert_eq!(example.unwrap().call.arguments, json!({"name": "whole"}));
}
