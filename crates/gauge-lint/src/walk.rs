//! Visits every schema inside a tool's schema.

use gauge_taxonomy::page::Tool;
use serde_json::Value;

/// One schema inside a tool's.
pub(crate) struct Place<'a> {
    pub(crate) schema: &'a Value,
    /// Its JSON Pointer in the tool's schema.
    pub(crate) pointer: String,
    /// The argument that it describes, as `filter.tags`. Empty at the root.
    pub(crate) path: String,
    /// Its key, when it is an entry of `properties`.
    pub(crate) key: Option<&'a str>,
    /// Whether it and every property around it is required.
    pub(crate) is_required: bool,
    /// Whether it only adds conditions to what is declared elsewhere.
    pub(crate) is_condition: bool,
    /// How many levels of properties it is inside.
    pub(crate) depth: usize,
}

/// Parents come before their children. A `$ref` is not followed.
pub(crate) fn places(tool: &Tool) -> Vec<Place<'_>> {
    let mut found = Vec::new();
    if let Some(schema) = tool
        .input_schema
        .as_ref()
        .filter(|schema| schema.is_object())
    {
        visit(
            Place {
                schema,
                pointer: String::new(),
                path: String::new(),
                key: None,
                is_required: true,
                is_condition: false,
                depth: 0,
            },
            &mut found,
        );
    }
    found
}

pub(crate) fn properties(tool: &Tool) -> impl Iterator<Item = Place<'_>> {
    // Chromium may list a form's field that has no name, which `form/unnamed-field` reports.
    let is_parameter = |key: &str| !key.is_empty() || tool.form.is_none();
    places(tool)
        .into_iter()
        .filter(move |place| place.key.is_some_and(is_parameter) && !place.is_condition)
}

pub(crate) fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

pub(crate) fn step(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// What a `$ref` inside the tool's own schema points at.
pub(crate) fn resolve<'a>(tool: &'a Tool, reference: &str) -> Option<&'a Value> {
    tool.input_schema
        .as_ref()?
        .pointer(reference.strip_prefix('#')?)
}

fn visit<'a>(place: Place<'a>, found: &mut Vec<Place<'a>>) {
    let mut children = Vec::new();
    let needed: std::collections::HashSet<_> = required(place.schema).collect();
    for (keyword, value) in place.schema.as_object().into_iter().flatten() {
        let child = |schema, tail: String| Place {
            schema,
            pointer: format!("{}/{keyword}{tail}", place.pointer),
            path: place.path.clone(),
            key: None,
            ..place
        };
        let named = value.as_object().into_iter().flatten();
        let listed = || match value.as_array() {
            Some(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| child(item, format!("/{index}")))
                .collect(),
            None => vec![child(value, String::new())],
        };
        let refines = place.schema.get("properties").is_some();
        match keyword.as_str() {
            "properties" => children.extend(named.map(|(key, schema)| Place {
                path: if place.path.is_empty() {
                    key.clone()
                } else {
                    format!("{}.{key}", place.path)
                },
                key: Some(key),
                is_required: place.is_required && needed.contains(key.as_str()),
                depth: place.depth + 1,
                ..child(schema, format!("/{}", step(key)))
            })),
            "$defs" | "definitions" => children.extend(named.map(|(key, schema)| Place {
                path: key.clone(),
                is_required: false,
                ..child(schema, format!("/{}", step(key)))
            })),
            "items" | "prefixItems" | "additionalProperties" => children.extend(listed()),
            "allOf" | "anyOf" | "oneOf" => {
                children.extend(listed().into_iter().map(|branch| Place {
                    is_required: place.is_required && keyword == "allOf",
                    is_condition: place.is_condition || refines,
                    ..branch
                }))
            }
            "if" | "then" | "else" | "not" => {
                children.extend(listed().into_iter().map(|branch| Place {
                    is_condition: true,
                    ..branch
                }))
            }
            _ => {}
        }
    }
    found.push(place);
    children.into_iter().for_each(|child| visit(child, found));
}
