//! Arguments against a schema.

use gauge_taxonomy::argument_violations;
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
fn a_format_is_not_enforced() {
    assert_eq!(
        faults(
            json!({"properties": {"on": {"format": "date"}}}),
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
        "/src/import/suite.schema.json"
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
