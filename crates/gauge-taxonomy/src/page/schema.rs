//! Checks arguments against a tool's JSON Schema. A `$ref` never leaves the schema.

use std::collections::{HashSet, VecDeque};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::page::schema_dialect::{is_date_time, is_time, standardise};
use crate::text::abbreviate;

const MOST_VIOLATIONS: usize = 20;
/// The validator follows a chain of references on the call stack.
const MOST_TARGETS: usize = 500;
const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

/// One way in which a call's arguments are wrong.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    /// One of `invalid_json`, `not_an_object`, `schema`, `unknown_key`, `missing_expected_key`,
    /// `wrong_value`, `missing_required_key`, `constraint_violated`, `forbidden_key` and `slow_pattern`.
    pub kind: String,
    /// The argument, as in `filter.tags.0`. Empty for the arguments as a whole.
    pub key: String,
    /// What is wrong, for people.
    pub detail: String,
}

impl Violation {
    pub(crate) fn new(kind: &str, key: &str, detail: impl AsRef<str>) -> Self {
        Self {
            kind: kind.to_owned(),
            key: key.to_owned(),
            detail: abbreviate(detail.as_ref(), 300),
        }
    }
}

impl std::fmt::Display for Violation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if !self.key.is_empty() {
            write!(f, "`{}`: ", self.key)?;
        }
        f.write_str(&self.detail)
    }
}

/// How `arguments` break `schema`, or use keys that it neither declares nor explicitly permits.
///
/// A parameter whose own schema is invalid may have any value. Where the fault lies elsewhere in
/// the schema, only the declared keys are checked. In a schema with over 500 references that lead
/// to further ones, none is followed to check a value.
pub fn argument_violations(schema: Option<&Value>, arguments: &Value) -> Vec<Violation> {
    let Some(fields) = arguments.as_object() else {
        return vec![Violation::new(
            "not_an_object",
            "",
            "the arguments are not a JSON object",
        )];
    };
    let mut violations = Vec::new();
    let Some(schema) = schema else {
        let unknown =
            |key: &String| Violation::new("unknown_key", key, "the tool takes no arguments");
        return fields.keys().take(MOST_VIOLATIONS).map(unknown).collect();
    };
    if !schema.is_object() {
        return violations;
    }
    unknown_keys(schema, &[schema], arguments, "", &mut violations);
    if let Some(validator) = validator(schema).or_else(|| validator(&usable_part(schema))) {
        for error in validator.iter_errors(arguments).take(MOST_VIOLATIONS) {
            let key = error
                .instance_path()
                .to_string()
                .trim_start_matches('/')
                .replace('/', ".");
            violations.push(Violation::new("schema", &key, error.to_string()));
        }
    }
    violations.truncate(MOST_VIOLATIONS);
    violations
}

/// Why `schema` is not valid JSON Schema: at least its first fault, as a JSON Pointer and what is wrong.
pub fn schema_faults(schema: &Value) -> Vec<(String, String)> {
    let mut own = schema.clone();
    let dialect = own
        .as_object_mut()
        .and_then(|fields| fields.remove("$schema"));
    let dialect = dialect.as_ref().and_then(Value::as_str).unwrap_or_default();
    let fault = if dialect.contains("draft-04") {
        jsonschema::draft4::meta::validate(&own).err()
    } else {
        // Without a dialect, a schema that either current draft accepts is valid.
        jsonschema::draft202012::meta::validate(&own)
            .err()
            .filter(|_| !jsonschema::draft7::meta::is_valid(&own))
    };
    let described = |error: jsonschema::ValidationError| {
        (
            error.instance_path().to_string(),
            abbreviate(&error.to_string(), 200),
        )
    };
    fault.map(described).into_iter().collect()
}

fn references(schema: &Value) -> HashSet<&str> {
    let (mut targets, mut waiting) = (HashSet::new(), vec![schema]);
    while let Some(value) = waiting.pop() {
        targets.extend(
            ["$ref", "$dynamicRef"]
                .iter()
                .filter_map(|keyword| value[keyword].as_str()),
        );
        waiting.extend(value.as_array().into_iter().flatten());
        waiting.extend(value.as_object().into_iter().flat_map(Map::values));
    }
    targets
}

fn has_too_many_targets(schema: &Value) -> bool {
    let targets = references(schema);
    let leads_on = |target: &&&str| {
        let found = target
            .strip_prefix('#')
            .and_then(|pointer| schema.pointer(pointer));
        found.is_none_or(|found| !references(found).is_empty())
    };
    targets.len() > MOST_TARGETS && targets.iter().filter(leads_on).nth(MOST_TARGETS).is_some()
}

pub(crate) fn validator(schema: &Value) -> Option<jsonschema::Validator> {
    compile(schema, true)
}

/// An agent can read a result whose date is in another format.
#[cfg(feature = "runs")]
pub(crate) fn output_validator(schema: &Value) -> Option<jsonschema::Validator> {
    compile(schema, false)
}

fn compile(schema: &Value, checks_formats: bool) -> Option<jsonschema::Validator> {
    if has_too_many_targets(schema) {
        return None;
    }
    let mut schema = schema.clone();
    standardise(&mut schema);
    let options = || {
        jsonschema::options()
            .offline()
            .should_validate_formats(checks_formats)
            .with_format("time", is_time)
            .with_format("date-time", is_date_time)
    };
    let declared = options().build(&schema).ok();
    declared.or_else(|| {
        options()
            .with_draft(jsonschema::Draft::Draft7)
            .build(&schema)
            .ok()
    })
}

/// What these arguments cannot be checked against, if anything.
#[cfg(feature = "runs")]
pub(crate) fn unchecked_part(schema: &Value, arguments: &Value) -> Option<String> {
    if validator(schema).is_some() {
        return None;
    }
    let usable = usable_part(schema);
    let is_dropped = |key: &&String| usable["properties"].get(key) != schema["properties"].get(key);
    match validator(&usable) {
        None => Some("the schema".to_owned()),
        Some(_) => Some(format!(
            "the schema of `{}`",
            arguments.as_object()?.keys().find(is_dropped)?
        )),
    }
}

/// The schema, with no rule for each parameter that cannot be compiled.
fn usable_part(schema: &Value) -> Value {
    const MOST_TRIED: usize = 100;
    let mut usable = schema.clone();
    if let Some(fields) = usable.as_object_mut()
        && has_too_many_targets(schema)
    {
        fields.retain(|key, _| !DEFINITIONS.contains(&key.as_str()));
    }
    let definitions = DEFINITIONS
        .into_iter()
        .filter_map(|key| Some((key, usable.get(key)?.clone())));
    let mut alone = Value::from_iter(definitions);
    let parameters = usable.get_mut("properties").and_then(Value::as_object_mut);
    for parameter in parameters
        .into_iter()
        .flat_map(Map::values_mut)
        .take(MOST_TRIED)
    {
        alone["additionalProperties"] = parameter.clone();
        if validator(&alone).is_none() {
            *parameter = Value::Bool(true);
        }
    }
    usable
}

/// The schemas that speak about one value: those given, and what they combine or refer to.
/// `None` when one of them is out of reach.
pub(crate) fn applicable<'a>(
    root: &'a Value,
    given: &[&'a Value],
) -> Option<Vec<&'a Map<String, Value>>> {
    let mut found: Vec<&Map<String, Value>> = Vec::new();
    let mut seen = HashSet::new();
    let mut waiting: VecDeque<_> = given.iter().copied().collect();
    while let Some(schema) = waiting.pop_front() {
        let Some(fields) = schema
            .as_object()
            .filter(|_| seen.insert(std::ptr::from_ref(schema)))
        else {
            continue;
        };
        found.push(fields);
        for (keyword, value) in fields {
            match keyword.as_str() {
                "$ref" => waiting.push_back(root.pointer(value.as_str()?.strip_prefix('#')?)?),
                "allOf" | "anyOf" | "oneOf" => {
                    waiting.extend(value.as_array().into_iter().flatten())
                }
                "if" | "then" | "else" => waiting.push_back(value),
                "dependentSchemas" | "dependencies" => {
                    waiting.extend(value.as_object().into_iter().flat_map(Map::values))
                }
                _ => {}
            }
        }
    }
    Some(found)
}

fn unknown_keys(
    root: &Value,
    given: &[&Value],
    value: &Value,
    path: &str,
    found: &mut Vec<Violation>,
) {
    if !value.is_object() && !value.is_array() {
        return;
    }
    let Some(schemas) = applicable(root, given) else {
        return;
    };
    let all = |keyword: &str| {
        schemas
            .iter()
            .filter_map(|schema| schema.get(keyword))
            .collect::<Vec<_>>()
    };
    let below = |key: &str| {
        if path.is_empty() {
            key.to_owned()
        } else {
            format!("{path}.{key}")
        }
    };
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        if all("prefixItems").is_empty() {
            unknown_keys(root, &all("items"), item, &below(&index.to_string()), found);
        }
    }
    let properties = all("properties");
    let has_keys = |declared: &&Value| declared.as_object().is_some_and(|keys| !keys.is_empty());
    let is_free_form = !path.is_empty() && !properties.iter().any(has_keys);
    let is_open = [all("additionalProperties"), all("unevaluatedProperties")]
        .concat()
        .iter()
        .any(|rule| **rule != false);
    for (key, field) in value.as_object().into_iter().flatten() {
        let declared: Vec<_> = properties
            .iter()
            .filter_map(|declared| declared.get(key))
            .collect();
        let is_required = || {
            all("required")
                .iter()
                .filter_map(|list| list.as_array())
                .flatten()
                .any(|name| name == key)
        };
        let fits_a_pattern = || {
            let patterns = all("patternProperties")
                .into_iter()
                .filter_map(Value::as_object)
                .flat_map(Map::keys);
            patterns.into_iter().any(|pattern| {
                validator(&serde_json::json!({ "pattern": pattern }))
                    .is_none_or(|test| test.is_valid(&key.as_str().into()))
            })
        };
        if !declared.is_empty() {
            unknown_keys(root, &declared, field, &below(key), found);
        } else if !(is_free_form || is_open || is_required() || fits_a_pattern()) {
            found.push(Violation::new(
                "unknown_key",
                &below(key),
                "the schema does not declare it",
            ));
        }
    }
}
