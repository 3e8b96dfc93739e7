//! Arguments against a schema.

use gauge_taxonomy::page::argument_violations;
use serde_json::{Value, json};

fn faults(schema: Value, arguments: Value) -> Vec<String> {
    let found = argument_violations(Some(&schema), &arguments);
    found
        .iter()
        .map(|found| format!("{} {}", found.kind, found.key))
        .collect()
}

#[test]
fn a_key_is_unknown_unless_declared_or_explicitly_permitted() {
    assert_eq!(
        faults(json!({"type": "object"}), json!({"k": 1})),
        ["unknown_key k"]
    );
    assert_eq!(
        argument_violations(None, &json!({"k": 1}))[0].kind,
        "unknown_key"
    );
    for schema in [
        json!({"additionalProperties": true}),
        json!({"additionalProperties": {"type": "number"}}),
        json!({"patternProperties": {"^k": {}}}),
        json!({"anyOf": [{"properties": {"k": {}}}]}),
        json!({"$ref": "#/$defs/a", "$defs": {"a": {"properties": {"k": {}}}}}),
    ] {
        assert_eq!(faults(schema.clone(), json!({"k": 1})), [""; 0], "{schema}");
    }
}

#[test]
fn nested_keys_are_checked_unless_the_object_is_free_form() {
    let schema = json!({"properties": {"rows": {"items": {"properties": {"sku": {"type": "string"}}}}, "meta": {"type": "object"}}});
    assert_eq!(
        faults(
            schema,
            json!({"rows": [{"sku": 1, "qty": 2}], "meta": {"any": 1}})
        ),
        ["unknown_key rows.0.qty", "schema rows.0.sku"]
    );
}

#[test]
fn an_unknown_format_is_not_enforced() {
    assert_eq!(
        faults(
            json!({"properties": {"on": {"format": "weekday"}}}),
            json!({"on": "soon"})
        ),
        [""; 0]
    );
}

#[test]
fn a_reference_never_reaches_the_disk() {
    let list = concat!(
        "file://",
        env!("CARGO_MANIFEST_DIR"),
        "/src/suite/file/suite.schema.json"
    );
    assert_eq!(
        faults(
            json!({"properties": {"k": {"$ref": list}}}),
            json!({"k": 1})
        ),
        [""; 0]
    );
}

#[test]
fn a_schema_that_is_made_of_itself_ends() {
    for schema in [
        json!({"$ref": "#", "properties": {"k": {"type": "string"}}}),
        json!({"allOf": [{"$ref": "#"}], "properties": {"k": {"type": "string"}}}),
    ] {
        assert!(faults(schema, json!({"k": 1})).contains(&"schema k".to_owned()));
    }
}

#[test]
fn a_schema_of_an_unknown_dialect_is_still_enforced() {
    for dialect in [
        "http://json-schema.org/draft-07/schema#",
        "https://json-schema.org/draft-07/schema",
        "urn:own",
    ] {
        let schema = json!({"$schema": dialect, "properties": {"k": {"type": "string"}}});
        assert_eq!(faults(schema, json!({"k": 1})), ["schema k"], "{dialect}");
    }
}

#[test]
fn one_broken_property_does_not_excuse_the_others() {
    for broken in [
        json!({"type": "text"}),
        json!({"type": "string", "required": true}),
        json!({"pattern": "("}),
        json!({"$ref": "#/$defs/gone"}),
    ] {
        let schema =
            json!({"properties": {"odd": broken, "k": {"type": "string"}}, "required": ["k"]});
        assert_eq!(
            faults(schema.clone(), json!({"k": 1})),
            ["schema k"],
            "{schema}"
        );
        assert_eq!(faults(schema.clone(), json!({})), ["schema "], "{schema}");
        assert_eq!(faults(schema, json!({"k": "a", "odd": 1})), [""; 0]);
    }
}

/// `k` is text, by way of this many definitions that each refer `times` times to the next.
fn chain(length: usize, times: usize) -> Value {
    let link = |to: usize| json!({"$ref": format!("#/$defs/d{to}")});
    let mut definitions: Value = (0..length)
        .map(|at| {
            (
                format!("d{at}"),
                json!({"allOf": vec![link(at + 1); times]}),
            )
        })
        .collect();
    definitions[format!("d{length}")] = json!({"type": "string"});
    json!({"properties": {"k": link(0), "n": {"type": "number"}}, "$defs": definitions})
}

#[test]
fn a_long_chain_of_references_ends() {
    assert_eq!(faults(chain(499, 1), json!({"k": 1})), ["schema k"]);
    let arguments = json!({"k": "a", "n": "a"});
    assert_eq!(faults(chain(20_000, 1), arguments), ["schema n"]);
}

#[test]
fn references_that_multiply_end() {
    let arguments = json!({"k": "a", "n": "a"});
    assert_eq!(faults(chain(40, 2), arguments), ["schema n"]);
}

#[test]
fn a_price_is_a_multiple_of_a_cent() {
    let schema = json!({"properties": {"k": {"multipleOf": 0.01}}});
    assert_eq!(faults(schema.clone(), json!({"k": 19.99})), [""; 0]);
    assert_eq!(faults(schema, json!({"k": 19.995})), ["schema k"]);
}

#[test]
fn known_formats_are_checked_and_nullable_is_honoured() {
    let format = |name: &str| json!({"type": "string", "format": name});
    for (rule, value, is_valid) in [
        (format("date"), json!("2027-02-28"), true),
        (format("date"), json!("2027-02-30"), false),
        (format("time"), json!("14:30"), true),
        (format("time"), json!("14:30:00.5+01:00"), true),
        (format("time"), json!("2:30 pm"), false),
        (format("date-time"), json!("2027-02-28T14:30"), true),
        (format("date-time"), json!("2027-02-28"), false),
        (format("email"), json!("nobody"), false),
        (format("url"), json!("example dot org"), false),
        (format("^[0-9]{4}-W[0-9]{2}$"), json!("2027-W09"), true),
        (format("^[0-9]{4}-W[0-9]{2}$"), json!("week 9"), false),
        (format("postcode"), json!("anything"), true),
        (
            json!({"type": "string", "enum": ["a"], "nullable": true}),
            json!(null),
            true,
        ),
        (
            json!({"type": "string", "enum": ["a"], "nullable": true}),
            json!("b"),
            false,
        ),
        (
            json!({"allOf": [{"type": "integer"}], "nullable": true}),
            json!(null),
            true,
        ),
        (
            json!({"type": "string", "nullable": false}),
            json!(null),
            false,
        ),
        (
            json!({"properties": {"format": format("date")}}),
            json!({"format": "soon"}),
            false,
        ),
    ] {
        let schema = json!({"type": "object", "properties": {"it": rule}});
        let violations =
            gauge_taxonomy::page::argument_violations(Some(&schema), &json!({"it": value}));
        assert_eq!(violations.is_empty(), is_valid, "{rule} {value}");
    }
}

#[test]
fn a_schema_of_many_plain_definitions_is_checked_whole() {
    let names = || (0..900).map(|index| format!("d{index}"));
    let schema = json!({
        "$defs": serde_json::Value::from_iter(names().map(|name| (name, json!({"type": "integer"})))),
        "properties": serde_json::Value::from_iter(names().map(|name| (name.clone(), json!({"$ref": format!("#/$defs/{name}")})))),
    });
    assert_eq!(
        gauge_taxonomy::page::argument_violations(Some(&schema), &json!({"d899": "two"})).len(),
        1
    );
}
