//! Finds a call that a model wrote in its text, in whatever dialect, and its server did not parse.

use gauge_taxonomy::page::Tool;
use serde_json::Value;

use super::prompt::Offer;
use crate::prose::json_values;

const CALL_MARKUP: [&str; 13] = [
    "<tool_call",
    "<|tool_call",
    ":tool_call>",
    "<function=",
    "<function_call",
    "<start_function_call>",
    "invoke name=",
    "[TOOL_CALLS]",
    "[TOOL_REQUEST]",
    "<|python_tag|>",
    "<｜tool▁call",
    "｜DSML｜",
    "```tool_code",
];
/// What may stand between a tool's name and its arguments, besides markup and punctuation.
const LINKING_WORDS: [&str; 16] = [
    "action",
    "args",
    "arguments",
    "code",
    "commentary",
    "following",
    "function",
    "input",
    "json",
    "parameters",
    "params",
    "the",
    "these",
    "tool",
    "using",
    "with",
];
/// What may label a tool's name, as in `Action: search`.
const LABELS: [&str; 6] = ["action", "call", "function", "tool", "tool_call", "name"];
/// What a tool may be written as a method of, as in `functions.search("tea")`.
const NAMESPACES: [&str; 5] = ["function", "tool", "api", "mcp", "page"];
/// How far from a name its arguments may begin, in bytes.
const REACH: usize = 160;

pub(super) fn holds_a_call(text: &str, offer: &Offer) -> bool {
    let mut names = offer
        .tools
        .iter()
        .flat_map(|(alias, tool)| [(alias, *tool), (&tool.name, *tool)]);
    let mut in_tools_tags = text.split("<tools>").skip(1);
    CALL_MARKUP.iter().any(|markup| text.contains(markup))
        || json_values(text).any(|value| is_call(&value, offer))
        || in_tools_tags.any(|body| body.trim_start().starts_with(['{', '[']))
        || names.any(|(name, tool)| is_applied(name, tool, text))
}

fn is_call(value: &Value, offer: &Offer) -> bool {
    let name = ["name", "tool", "function", "tool_name", "action"]
        .iter()
        .find_map(|key| value[key].as_str());
    let has_arguments = ["arguments", "parameters", "args"]
        .iter()
        .any(|key| value.get(key).is_some())
        || value["input"].is_object();
    let mut inside = value
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values())
        .chain(value.as_array().into_iter().flatten());
    name.is_some_and(|name| has_arguments || offer.offers(name))
        || inside.any(|value| is_call(value, offer))
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn is_applied(name: &str, tool: &Tool, text: &str) -> bool {
    text.match_indices(name).any(|(start, _)| {
        let end = start + name.len();
        let before = &text[text.floor_char_boundary(start.saturating_sub(REACH))..start];
        let after = &text[end..text.floor_char_boundary(end + REACH)];
        let is_whole =
            !name.is_empty() && !before.ends_with(is_word) && !after.starts_with(is_word);
        is_whole
            && (has_a_parameter(tool, after)
                || has_argument_list(before, after)
                || has_argument_object(after)
                || is_a_tag(name, before, after)
                || is_labelled(before, after))
    })
}

/// `name a=1`, `name a: 1`, `name --a 1` and YAML's `name:` above `a: 1`, where `a` is one of the tool's parameters.
fn has_a_parameter(tool: &Tool, after: &str) -> bool {
    let rest = after.trim_start_matches(|c: char| c.is_whitespace() || "(:".contains(c));
    let parameters = tool
        .input_schema
        .as_ref()
        .and_then(|schema| schema["properties"].as_object());
    parameters.into_iter().flatten().any(|(key, _)| {
        let flag = rest
            .strip_prefix("--")
            .and_then(|flag| flag.strip_prefix(key.as_str()));
        flag.is_some_and(|value| !value.starts_with(is_word))
            || rest
                .strip_prefix(key.as_str())
                .is_some_and(|value| value.trim_start().starts_with([':', '=']))
    })
}

/// `name(a=1)`, `name("x")` and `name()`; but not `name (a search)`, `name(s)` or `set.name("x")`.
fn has_argument_list(before: &str, after: &str) -> bool {
    let owner = before
        .strip_suffix('.')
        .and_then(|path| path.rsplit(|c| !is_word(c)).next());
    let is_a_method = owner.is_some_and(|owner| {
        !owner.is_empty()
            && !NAMESPACES
                .iter()
                .any(|word| owner.to_lowercase().contains(word))
    });
    let Some(list) = after.strip_prefix('(').map(str::trim_start) else {
        return false;
    };
    let is_value = |c: char| c.is_ascii_digit() || "\"'{[)".contains(c);
    let line_start = before.rsplit('\n').next().unwrap_or_default();
    let line = after.lines().next().unwrap_or_default();
    let is_the_whole_line = !line_start.trim_start().contains(' ')
        && line.trim_end_matches([' ', '`', ']', ';']).ends_with(')');
    list.starts_with(is_value) && !is_a_method
        || starts_with_key(list, '=')
        || starts_with_key(list, ':')
        || is_the_whole_line
}

/// `name{a: 1}`, with any special tokens, fences or linking words between the two.
fn has_argument_object(after: &str) -> bool {
    let Some((between, object)) = after.split_once('{') else {
        return false;
    };
    let outside_markup =
        between
            .split('<')
            .enumerate()
            .map(|(index, piece)| match piece.split_once('>') {
                Some((_, rest)) if index > 0 => rest,
                _ => piece,
            });
    let only_links = outside_markup
        .flat_map(|piece| piece.split(|c: char| !c.is_alphabetic()))
        .all(|word| word.is_empty() || LINKING_WORDS.contains(&word.to_lowercase().as_str()));
    let object = object.trim_start();
    only_links
        && (object.starts_with('}') || starts_with_key(object, ':') || starts_with_key(object, '='))
}

/// `<name/>`, `<name><a>1</a></name>`, `<call name="name">` and `<tool>name</tool>`.
fn is_a_tag(name: &str, before: &str, after: &str) -> bool {
    let open_tag = before.rsplit_once('<').map(|(_, tag)| tag);
    match open_tag {
        Some("") => {
            let rest = after.trim_start();
            rest.starts_with("/>")
                || rest.strip_prefix('>').is_some_and(|body| {
                    body.trim_start().starts_with('<') || body.contains(&format!("</{name}>"))
                })
        }
        Some(tag) if !tag.contains('>') => {
            let tag = tag.trim_end_matches(['"', '\'']);
            let is_about_calls = ["tool", "function", "call", "invoke"]
                .iter()
                .any(|word| tag.contains(word));
            is_about_calls && tag.ends_with('=')
        }
        Some(tag) => {
            let tag = tag.trim_end().strip_suffix('>').unwrap_or_default();
            (LABELS.contains(&tag) || tag == "tools" || tag.ends_with("_name"))
                && after.trim_start().starts_with('<')
        }
        None => false,
    }
}

/// `Action: name` or `tool: name` on a line of its own, with its arguments or nothing after it.
fn is_labelled(before: &str, after: &str) -> bool {
    let is_decoration = |c: char| !is_word(c) && c != ':';
    let line_start = before.rsplit('\n').next().unwrap_or_default();
    let Some(label) = line_start.trim_matches(is_decoration).strip_suffix(':') else {
        return false;
    };
    let rest = after.trim_start_matches(is_decoration).to_lowercase();
    let has_arguments = ["arguments", "args", "parameters", "input", "action input"]
        .iter()
        .any(|key| {
            rest.strip_prefix(key)
                .is_some_and(|rest| rest.starts_with(':'))
        });
    LABELS.contains(&label.to_lowercase().replace(' ', "_").as_str())
        && (has_arguments || rest.is_empty() || after.starts_with('['))
}

fn starts_with_key(text: &str, separator: char) -> bool {
    let is_quote = |c: char| "\"'\\".contains(c);
    let key = text.trim_start_matches(is_quote);
    let rest = key.trim_start_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c));
    rest.len() < key.len()
        && rest
            .trim_start_matches(is_quote)
            .trim_start()
            .starts_with(separator)
}
