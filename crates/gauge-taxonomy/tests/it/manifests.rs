//! The shapes in which people keep a list of tools.

use gauge_taxonomy::page::{Manifest, SchemaWire};
use serde_json::json;

use crate::support::{assert_says, tea_room};

#[test]
fn every_shape_gives_the_same_tools() {
    let schema = json!({"type": "object", "properties": {}});
    let tool = |key: &str| json!({"name": "brew", "description": "Brews.", key: schema});
    let digest = Manifest::from_json(&json!([tool("inputSchema")]).to_string())
        .unwrap()
        .digest();
    for (document, pointer) in [
        (json!({"tools": [tool("input_schema")]}), "/tools/0"),
        (
            json!({"jsonrpc": "2.0", "result": {"tools": [tool("inputSchema")]}}),
            "/result/tools/0",
        ),
        (
            json!([{"type": "function", "function": tool("parameters")}]),
            "/0/function",
        ),
        (json!({"functions": [tool("parameters")]}), "/functions/0"),
        (
            json!([{"name": "brew", "description": "Brews.", "inputSchema": schema.to_string()}]),
            "/0",
        ),
    ] {
        let manifest = Manifest::from_json(&document.to_string()).unwrap();
        assert_eq!(manifest.digest(), digest, "{document}");
        assert_eq!(
            manifest.tools[0].declaration.as_ref().unwrap().pointer,
            pointer
        );
    }
}

#[test]
fn a_printed_manifest_reads_back() {
    let manifest = tea_room().manifest;
    assert_eq!(
        Manifest::from_json(&json!(manifest).to_string())
            .unwrap()
            .digest(),
        manifest.digest()
    );
}

#[test]
fn a_variant_is_chosen_by_name() {
    let text = r#"{"variants": {"a/b": [{"name": "one"}], "c": {"tools": []}}}"#;
    assert_eq!(
        Manifest::from_json_variant(text, "a/b").unwrap().tools[0].name,
        "one"
    );
    assert_says(Manifest::from_json(text).unwrap_err(), "variants a/b, c");
    assert_says(
        Manifest::from_json_variant(text, "d").unwrap_err(),
        "no variant `d`",
    );
    assert_says(
        Manifest::from_json_variant("[]", "d").unwrap_err(),
        "has no `variants`",
    );
}

#[test]
fn a_malformed_tool_is_kept() {
    let manifest =
        Manifest::from_json(r#"[7, {"name": 1, "description": "\ud83c", "inputSchema": "{"}]"#)
            .unwrap();
    let tool = &manifest.tools[1];
    assert_eq!(
        (&*tool.name, &*tool.description, tool.input_schema_wire),
        ("", "\u{FFFD}", SchemaWire::UnparseableString)
    );
}

#[test]
fn what_is_no_manifest_is_named() {
    for (text, why) in [
        ("", "empty"),
        ("[\n{},]", "line 2"),
        ("{}", "no list of tools"),
        (r#"{"tools": [{"name": "a", "utterances": []}]}"#, "a suite"),
        (
            r#"[{"name": "a", "messages": [], "expectedCall": []}]"#,
            "a suite",
        ),
    ] {
        let error = Manifest::from_json(text).unwrap_err();
        assert_says(
            format!(
                "{error}: {:?}",
                std::error::Error::source(&error).map(ToString::to_string)
            ),
            why,
        );
    }
}
