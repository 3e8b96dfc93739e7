//! The `calls` of an utterance, and groups of calls in any format.

use super::reader::{Others, Reader};
use super::tree::Node;
use super::{evals, utterances};
use crate::suite::{Expectation, ExpectedCall};

pub(super) const CALL_KEYS: [&str; 13] = [
    "tool",
    "url",
    "optional",
    "mockOutput",
    "expectedArgs",
    "requiredArgKeys",
    "argConstraints",
    "forbiddenArgKeys",
    "exampleArgs",
    "acceptableTools",
    "effect",
    "result",
    "open",
];

type ReadCall = fn(&Node, &mut Reader) -> Option<ExpectedCall>;

pub(super) fn read_group(
    parent: &Node,
    key: &str,
    read_call: ReadCall,
    reader: &mut Reader,
) -> Vec<Expectation> {
    let groups = [
        ("ordered", Expectation::Ordered as fn(_) -> _),
        ("unordered", Expectation::Unordered),
    ];
    let nodes = reader.list(parent, key).iter();
    let read = |node: &Node| match groups.iter().find(|(key, _)| node.written(key).is_some()) {
        Some((key, group)) => {
            reader.object(node, "a group", &[key], Others::Refused);
            Some(group(read_group(node, key, read_call, reader)))
        }
        None => Some(Expectation::Call(Box::new(read_call(node, reader)?))),
    };
    nodes.filter_map(read).collect()
}

/// `own` is what the utterance itself says of the call of its tool.
pub(super) fn read(utterance: &Node, own: ExpectedCall, reader: &mut Reader) -> Vec<Expectation> {
    let mut expected = read_group(utterance, "calls", read_call, reader);
    let mut calls = Vec::new();
    flatten(&mut expected, &mut calls);
    let line = utterance.line;
    if calls.len() > evals::MOST_CALLS {
        let limit = evals::MOST_CALLS;
        reader.error(
            line,
            format!("the case is over the limit of {limit} calls; split it"),
        );
    }
    let tool = &own.tool;
    match calls.into_iter().rfind(|call| !call.optional) {
        Some(last) if last.tool == *tool => {
            let stated = |key: &&&str| utterance.written(key).is_some();
            for key in CALL_KEYS[4..10].iter().filter(stated) {
                reader.error(line, format!("`{key}` stands beside `calls`; move it into its call"));
            }
            if last.effect.is_some() && own.effect.is_some() || last.result.is_some() && own.result.is_some() {
                reader.error(line, "the utterance and its last call both have an `effect` or a `result`; keep one");
            }
            last.effect = last.effect.take().or(own.effect);
            last.result = last.result.take().or(own.result);
        }
        _ => reader.error(
            line,
            format!("a case counts for its last required call, so `calls` must end with `{tool}`; add that call, or move the utterance"),
        ),
    }
    expected
}

fn flatten<'a>(nodes: &'a mut [Expectation], calls: &mut Vec<&'a mut ExpectedCall>) {
    for node in nodes {
        match node {
            Expectation::Call(call) => calls.push(call),
            Expectation::Ordered(nodes) | Expectation::Unordered(nodes) => flatten(nodes, calls),
        }
    }
}

/// A bare name is a call with any arguments, and one from an evals.json may be pasted as it is.
fn read_call(node: &Node, reader: &mut Reader) -> Option<ExpectedCall> {
    if node.get("functionName").is_some() {
        return evals::read_call(node, reader);
    }
    let tool = match node.scalar() {
        Some(_) => reader.as_text(node, "a call")?,
        None if reader.object(node, "a call", &CALL_KEYS, Others::Refused) => {
            reader.required_text(node, "tool", "a call")?
        }
        None => return None,
    };
    Some(ExpectedCall {
        url: reader.text(node, "url"),
        open: reader.texts(node, "open"),
        optional: reader.flag(node, "optional"),
        mock_output: node.written("mockOutput").map(Node::value),
        ..utterances::read_call(node, &tool, reader)
    })
}

/// Reports each `$from` that names no earlier call.
pub(super) fn check_sources(line: u64, expected: &[Expectation], reader: &mut Reader) {
    let mut calls = Vec::new();
    expected
        .iter()
        .for_each(|node| node.collect_calls(&mut calls));
    for (index, call) in calls.iter().enumerate() {
        let is_earlier = |source: &String| {
            calls[..index]
                .iter()
                .any(|earlier| earlier.tool == *source && !earlier.optional)
        };
        for source in call.sources().iter().filter(|source| !is_earlier(source)) {
            reader.error(line, format!("`$from` names `{source}`, which is no required call before this one; add it to `calls`"));
        }
    }
}
