//! The `evals.json` of `webmcp-evals`.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::reader::{Others, Reader};
use super::sequence::read_group;
use super::tree::Node;
use crate::suite::{Case, ExpectedCall, Message, ToolCall, ToolResult};

const CALL_KEYS: [&str; 5] = [
    "functionName",
    "arguments",
    "result",
    "optional",
    "mockOutput",
];
pub(super) const MOST_CALLS: usize = 200;

pub(super) fn read(root: &Node, reader: &mut Reader) {
    let nodes = root.items().unwrap_or_default();
    let mut taken: HashSet<String> = nodes
        .iter()
        .filter_map(|node| Some(node.get("name")?.scalar()?.as_str()?.to_owned()))
        .collect();
    let mut uses: HashMap<String, usize> = HashMap::new();
    for node in nodes {
        if !reader.object(
            node,
            "a case",
            &["name", "messages", "expectedCall", "lookUps", "replies"],
            Others::Refused,
        ) {
            continue;
        }
        let id = reader.text(node, "name").map(|name| {
            let count = uses.entry(name.clone()).or_default();
            loop {
                *count += 1;
                let numbered = format!("{name} ({count})");
                match count {
                    1 => break name,
                    _ if taken.insert(numbered.clone()) => break numbered,
                    _ => {}
                }
            }
        });
        let messages = reader.list(node, "messages");
        if messages.is_empty() {
            reader.error(
                node.line,
                "a case needs `messages`: a list of {role, type, content}",
            );
        }
        let messages = messages
            .iter()
            .filter_map(|message| read_message(message, reader))
            .collect();
        let case = Case {
            id: id.unwrap_or_default(),
            messages,
            expected: read_group(node, "expectedCall", read_call, reader),
            look_ups: reader.texts(node, "lookUps"),
            replies: reader.texts(node, "replies"),
            ..Case::default()
        };
        if case.calls().len() > MOST_CALLS {
            reader.error(
                node.line,
                format!("the case is over the limit of {MOST_CALLS} calls; split it"),
            );
        }
        reader.add(node.line, case);
    }
}

fn read_message(node: &Node, reader: &mut Reader) -> Option<Message> {
    if !reader.object(
        node,
        "a message",
        &["role", "type", "content", "name", "arguments", "response"],
        Others::Refused,
    ) {
        return None;
    }
    Some(match reader.text(node, "type").as_deref() {
        Some("functioncall") => {
            let arguments = reader
                .arguments(node, "arguments")
                .map_or(Value::Null, Node::value);
            Message::Call(ToolCall::new(
                reader.required_text(node, "name", "a `functioncall`")?,
                arguments,
            ))
        }
        Some("functionresponse") => {
            let output = node.get("response").map_or(Value::Null, |response| {
                response.get("result").unwrap_or(response).value()
            });
            Message::Result(ToolResult {
                tool: reader.required_text(node, "name", "a `functionresponse`")?,
                output,
            })
        }
        _ => {
            let content = reader.required_text(node, "content", "a message")?;
            match reader.text(node, "role").as_deref() {
                Some("user") | None => Message::User(content),
                Some("model" | "assistant") => Message::Assistant(content),
                Some(role) => {
                    reader.error(
                        node.line,
                        format!("unknown role `{role}`; use `user` or `model`"),
                    );
                    return None;
                }
            }
        }
    })
}

pub(super) fn read_call(node: &Node, reader: &mut Reader) -> Option<ExpectedCall> {
    if !reader.object(
        node,
        "an expected call",
        &[&CALL_KEYS[..], &["ordered", "unordered"]].concat(),
        Others::Refused,
    ) {
        return None;
    }
    Some(ExpectedCall {
        arguments: reader
            .arguments(node, "arguments")
            .map(|node| reader.pattern(node)),
        result: node.written("result").map(|node| reader.pattern(node)),
        optional: reader.flag(node, "optional"),
        mock_output: node.written("mockOutput").map(Node::value),
        ..ExpectedCall::new(reader.required_text(node, "functionName", "an expected call")?)
    })
}
