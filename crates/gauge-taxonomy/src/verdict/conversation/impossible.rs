//! Finds a case that no call could satisfy. It may miss one, and never accuses a sound one.

use serde_json::{Map, Value};

use crate::page::{Tool, Violation, argument_violations};
use crate::suite::matcher::{alternatives, bound, is_constraint, type_name};
use crate::suite::{ExpectedCall, value_matches};

impl ExpectedCall {
    /// How the tool's schema forbids what this expects.
    pub(crate) fn contradiction(&self, tool: &Tool) -> Option<Violation> {
        let schema = tool.input_schema.as_ref();
        let root = schema.unwrap_or(&Value::Null);
        let is_required = |key: &String| {
            let mut names = root["required"].as_array().into_iter().flatten();
            names.any(|name| name == key)
        };
        let mut wanted = self.argument_patterns().cloned().unwrap_or_default();
        for key in &self.required_keys {
            wanted
                .entry(key)
                .or_insert_with(|| serde_json::json!({ "$any": true }));
        }
        let is_needed = |key: &String| is_required(key) || wanted.contains_key(key);
        if let Some(key) = self.forbidden_keys.iter().find(|key| is_needed(key)) {
            return Some(Violation::new(
                "forbidden_key",
                key,
                "it is both required and forbidden",
            ));
        }
        let constraints = self.constraints.iter().filter(|(key, _)| is_needed(key));
        let ruled_out = wanted.iter().chain(constraints).find_map(|(key, pattern)| {
            let rule = root["properties"]
                .get(key)
                .filter(|_| is_constraint(pattern))?;
            rules_out(rule, pattern).then(|| {
                Violation::new(
                    "schema",
                    key,
                    format!("no value that the schema allows is {pattern}"),
                )
            })
        });
        if ruled_out.is_some() || wanted.is_empty() {
            return ruled_out;
        }
        let trimmed = |(key, value): (&String, &Value)| match value.as_str() {
            Some(text) if self.trims => (key.clone(), text.trim().into()),
            _ => (key.clone(), value.clone()),
        };
        let probe = Value::Object(wanted.iter().map(trimmed).collect::<Map<_, _>>());
        argument_violations(schema, &probe)
            .into_iter()
            .find(|violation| {
                let at = probe.pointer(&format!("/{}", violation.key.replace('.', "/")));
                let is_pinned = at.is_some_and(is_literal);
                !violation.key.contains('$') && (violation.kind == "unknown_key" || is_pinned)
            })
    }
}

/// Whether a pattern matches one value only. An object matches larger ones too.
fn is_literal(pattern: &Value) -> bool {
    match pattern {
        Value::Array(items) => items.iter().all(is_literal),
        other => !other.is_object(),
    }
}

/// Whether a parameter's own `enum`, `type` or bounds leave no value for these operators.
fn rules_out(rule: &Value, operators: &Value) -> bool {
    if rule["nullable"] == true && value_matches(operators, &Value::Null) {
        return false;
    }
    if let Some(choices) = rule["enum"].as_array() {
        return !choices
            .iter()
            .any(|choice| value_matches(operators, choice));
    }
    if let Some(options) = alternatives(operators).filter(|options| options.iter().all(is_literal))
    {
        let mut rule = rule.clone();
        // `$set` leaves the order open.
        rule.as_object_mut()
            .map(|fields| fields.remove("prefixItems"));
        let validator = crate::page::schema::validator(&rule).filter(|_| !rule["items"].is_array());
        return validator
            .is_some_and(|validator| !options.iter().any(|option| validator.is_valid(option)));
    }
    let limit = |of: &Value, key: &str| bound(&of[key]);
    let lows = [
        (operators, "$gt", true),
        (operators, "$gte", false),
        (rule, "exclusiveMinimum", true),
        (rule, "minimum", false),
    ];
    let highs = [
        (operators, "$lt", true),
        (operators, "$lte", false),
        (rule, "exclusiveMaximum", true),
        (rule, "maximum", false),
    ];
    let is_numeric = ["$gt", "$gte", "$lt", "$lte"]
        .iter()
        .any(|key| operators.get(key).is_some());
    let is_void = lows.iter().any(|(of, key, open_below)| {
        highs.iter().any(|(other, other_key, open_above)| {
            let bounds = limit(of, key).zip(limit(other, other_key));
            bounds.is_some_and(|(low, high)| {
                low > high || low == high && (*open_below || *open_above)
            })
        })
    });
    let needed = match operators["$type"].as_str() {
        Some(name) => name,
        None if is_numeric => type_name(&0.into()),
        None if operators
            .get("$pattern")
            .or(operators.get("$contains"))
            .is_some() =>
        {
            "string"
        }
        None => return false,
    };
    let declared = match &rule["type"] {
        Value::Array(names) => names.as_slice(),
        name @ Value::String(_) => std::slice::from_ref(name),
        _ => return is_numeric && is_void,
    };
    let may_be_a_list = operators.get("$contains").is_some()
        && operators
            .get("$type")
            .or(operators.get("$pattern"))
            .is_none();
    let allows = |name: &Value| {
        name == needed
            || name == "integer" && needed == "number"
            || name == "array" && may_be_a_list
    };
    is_numeric && is_void || !declared.iter().any(allows)
}
