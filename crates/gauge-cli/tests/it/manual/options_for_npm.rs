//! Makes the settings file's JSON Schema, and the options of the npm package's functions, from the commands' own.
//! It needs their definitions, so it is built with the binary's own tests.

#[path = "generated.rs"]
mod generated;

use std::any::TypeId;
use std::time::Duration;

use clap::{Arg, ArgAction};
use serde_json::{Map, Value, json};

use self::generated::assert_current;

/// With these, a command prints something else than the JSON that its function promises.
const NOT_FOR_FUNCTIONS: [&str; 5] = ["watch", "json", "format", "dry-run", "explain"];

fn options(command: &str) -> Vec<Arg> {
    let all = crate::commands::definition();
    let options = all
        .find_subcommand(command)
        .into_iter()
        .flat_map(|command| command.get_arguments());
    options
        .filter(|option| option.get_long().is_some() && !option.is_hide_set())
        .cloned()
        .collect()
}

fn help(option: &Arg) -> String {
    let help = option.get_help().unwrap().to_string();
    match option.get_default_values() {
        [default] => format!("{help} [default: {}]", default.display()),
        _ => help,
    }
}

/// The schema of one value.
fn value(option: &Arg) -> Value {
    let numbers = [TypeId::of::<f64>(), TypeId::of::<Duration>()];
    let integers = [
        TypeId::of::<u16>(),
        TypeId::of::<u32>(),
        TypeId::of::<u64>(),
        TypeId::of::<i64>(),
        TypeId::of::<usize>(),
    ];
    let is_among = |types: &[TypeId]| {
        types
            .iter()
            .any(|one| option.get_value_parser().type_id() == *one)
    };
    let names = option.get_possible_values();
    match option.get_action() {
        ArgAction::SetTrue => json!({"type": "boolean"}),
        _ if is_among(&numbers) => json!({"type": "number"}),
        _ if is_among(&integers) => json!({"type": "integer"}),
        _ if names.is_empty() => json!({"type": "string"}),
        _ => json!({"enum": Vec::from_iter(names.iter().map(|name| name.get_name()))}),
    }
}

fn is_repeatable(option: &Arg) -> bool {
    matches!(option.get_action(), ArgAction::Append)
}

fn table(command: &str) -> Value {
    let key = |option: &Arg| {
        let mut schema = value(option);
        if is_repeatable(option) {
            schema = json!({"anyOf": [schema, {"type": "array", "items": schema}]});
        }
        schema["description"] = help(option).into();
        (option.get_long().unwrap().to_owned(), schema)
    };
    json!({"type": "object", "additionalProperties": false, "properties": Map::from_iter(options(command).iter().map(key))})
}

#[test]
fn generated_settings_schema_is_current() {
    let mut lint = table("lint");
    let rules = json!({"type": "array", "items": {"type": "string"}});
    lint["properties"]["disable"] = rules.clone();
    lint["properties"]["disable"]["description"] = "The rules that are switched off".into();
    lint["properties"]["tools"] = json!({
        "description": "For a tool's name, the rules that are switched off for it", "type": "object", "additionalProperties": rules,
    });
    let mut check = table("check");
    let text = json!({"type": "string"});
    check["properties"]["ignore"] = json!({
        "description": "Findings that are no faults", "type": "array",
        "items": {"type": "object", "additionalProperties": false, "required": ["reason"], "properties": {"rule": text, "tool": text, "reason": text}},
    });
    check["properties"]["arguments"] = json!({
        "description": "For a tool's name, arguments that work", "type": "object", "additionalProperties": {"type": "object"},
    });
    check["properties"]["failure"] = json!({"description": "A pattern for the results that are the app's own errors", "type": ["object", "string"]});
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": "Written by `cargo xtask generate`.",
        "title": "webmcp-gauge.toml",
        "type": "object",
        "additionalProperties": false,
        "properties": {"version": {"const": 1}, "run": table("run"), "check": check, "lint": lint},
    });
    assert_current("settings.schema.json", &format!("{schema:#}\n"));
}

#[test]
fn generated_option_types_are_current() {
    let mut text = "// Written by `cargo xtask generate`.\n".to_owned();
    for command in ["Check", "Lint", "Run"] {
        text += &format!("\nexport interface {command}Options {{\n");
        for option in options(&command.to_lowercase()) {
            let (flag, schema) = (option.get_long().unwrap(), value(&option));
            if NOT_FOR_FUNCTIONS.contains(&flag) {
                continue;
            }
            let mut kind = match schema["enum"].as_array() {
                Some(names) => Vec::from_iter(names.iter().map(Value::to_string)).join(" | "),
                None => schema["type"]
                    .as_str()
                    .unwrap()
                    .replace("integer", "number"),
            };
            // Several judges give another format of report.
            if is_repeatable(&option) && flag != "judge" || (command, flag) == ("Check", "url") {
                kind = format!("{kind} | Array<{kind}>");
            }
            if flag == "storage-state" {
                kind += " | { cookies?: object[]; origins?: object[] }";
            }
            let mut words = flag.split('-');
            let first = words.next().unwrap().to_owned();
            let name = words.fold(first, |name, word| {
                name + &word[..1].to_uppercase() + &word[1..]
            });
            text += &format!("  /** {} */\n  {name}?: {kind};\n", help(&option));
        }
        text += "}\n";
    }
    assert_current("types/options.d.ts", &text);
}
