//! The utterance file: cases grouped by tool, and controls.

use serde_json::Value;

use super::reader::{Others, Reader};
use super::tree::Node;
use crate::suite::{Case, Effect, EffectCheck, ExpectedCall, ToolCall};
use crate::{Error, ErrorKind};

pub(super) const SUITE_FORMAT: &str = "webmcp-gauge/suite/1";

pub(super) const SUITE_KEYS: [&str; 16] = [
    "$schema",
    "format",
    "version",
    "frozen",
    "frozenOn",
    "digest",
    "digestRevision",
    "drafted",
    "reviewStatus",
    "revisions",
    "notes",
    "authoring",
    "subject",
    "conventions",
    "tools",
    "controls",
];
pub(super) const UTTERANCE_KEYS: [&str; 15] = [
    "id",
    "text",
    "tag",
    "url",
    "calls",
    "expectedArgs",
    "requiredArgKeys",
    "argConstraints",
    "forbiddenArgKeys",
    "exampleArgs",
    "acceptableTools",
    "effect",
    "result",
    "lookUps",
    "replies",
];
const SEED_HELP: &str = "a seed call goes in its tool, as `setup: {seedCall: {tool, args}}`";
const CONTROL_KEYS: [&str; 5] = ["id", "text", "tag", "url", "lookUps"];

pub(super) fn read(root: &Node, reader: &mut Reader) -> Result<(), Error> {
    match reader.text(root, "format") {
        Some(format) if format != SUITE_FORMAT && format.starts_with("webmcp-gauge/suite/") => {
            return Err(Error::new(
                ErrorKind::Version,
                format!("a later release wrote this suite ({format}); upgrade webmcp-gauge"),
            ));
        }
        Some(format) if format != SUITE_FORMAT => {
            reader.error(root.line, format!("`format` must be `{SUITE_FORMAT}`"))
        }
        _ => {}
    }
    let tools = reader.list(root, "tools");
    super::refuse_manifest(tools)?;
    reader.object(root, "the suite", &SUITE_KEYS, Others::Allowed);
    reader.misplaced(root, &["setup", "seedCall"], SEED_HELP);
    if root.written("tools").is_none() && root.written("tasks").is_none() {
        reader.error(
            root.line,
            "the suite needs `tools`: a list of {name, utterances}; or `tasks`",
        );
    }
    reader.suite.version = reader.text(root, "version");
    reader.suite.frozen = reader.flag(root, "frozen");
    if let Some(authoring) = root.get("authoring").filter(|node| {
        reader.object(
            node,
            "`authoring`",
            &["modelId", "labelling"],
            Others::Allowed,
        )
    }) {
        reader.suite.author = reader.text(authoring, "modelId");
        if reader.suite.author.is_none() {
            reader.misplaced(authoring, &["model"], "name the model in `modelId`");
        }
        reader.suite.labelling = reader.text(authoring, "labelling");
    }
    if let Some(subject) = root
        .get("subject")
        .filter(|node| reader.object(node, "`subject`", &["name", "url"], Others::Allowed))
    {
        reader.suite.name = reader.text(subject, "name");
        reader.suite.url = reader.text(subject, "url");
    }
    tools.iter().for_each(|tool| read_tool(tool, reader));
    super::tasks::read(root, reader);
    let controls = match root.get("controls") {
        Some(node) if node.items().is_some() => reader.list(root, "controls"),
        Some(node)
            if reader.object(
                node,
                "`controls`",
                &["expected", "utterances"],
                Others::Allowed,
            ) =>
        {
            reader.misplaced(
                node,
                &["off_topic", "out_of_scope", "injection"],
                "list controls under `utterances`, each with its class as its `tag`",
            );
            reader.list(node, "utterances")
        }
        _ => &[],
    };
    for node in controls {
        if let Some(case) = read_case(node, "a control", &CONTROL_KEYS, reader) {
            reader.add(node.line, case);
        }
    }
    Ok(())
}

fn read_tool(tool: &Node, reader: &mut Reader) {
    if !reader.object(
        tool,
        "a tool",
        &["name", "url", "setup", "utterances"],
        Others::Allowed,
    ) {
        return;
    }
    for field in tool
        .fields()
        .into_iter()
        .flatten()
        .filter(|field| UTTERANCE_KEYS[4..].contains(&field.key.as_str()))
    {
        reader.error(
            field.line,
            format!(
                "`{}` belongs to an utterance, not to a tool; move it",
                field.key
            ),
        );
    }
    let name = reader
        .required_text(tool, "name", "a tool")
        .unwrap_or_default();
    let seed = read_seed(tool, reader);
    let url = reader.text(tool, "url");
    let utterances = reader.list(tool, "utterances");
    if utterances.is_empty() {
        reader.warn(
            tool.line,
            format!("`{name}` has no `utterances`, so it is not measured"),
        );
    }
    for node in utterances {
        if let Some(case) = read_case(node, "an utterance", &UTTERANCE_KEYS, reader) {
            let call = read_call(node, &name, reader);
            let expected = match node.get("calls") {
                Some(_) => super::sequence::read(node, call, reader),
                None => Case::new("", "", call).expected,
            };
            super::sequence::check_sources(node.line, &expected, reader);
            reader.add(
                node.line,
                Case {
                    expected,
                    seed: seed.clone(),
                    url: case.url.clone().or(url.clone()),
                    ..case
                },
            );
        }
    }
}

/// The `setup` of a tool or of a task.
pub(super) fn read_seed(owner: &Node, reader: &mut Reader) -> Option<ToolCall> {
    let setup = owner
        .get("setup")
        .filter(|node| reader.object(node, "`setup`", &["seedCall"], Others::Allowed));
    reader.misplaced(owner, &["seedCall"], SEED_HELP);
    if let Some(setup) = setup.filter(|setup| setup.get("seedCall").is_none()) {
        reader.misplaced(setup, &["tool", "seed"], SEED_HELP);
    }
    let seed = setup
        .and_then(|setup| setup.get("seedCall"))
        .filter(|node| reader.object(node, "`seedCall`", &["tool", "args"], Others::Refused));
    seed.map(|seed| {
        let arguments = reader
            .arguments(seed, "args")
            .map_or(Value::Null, Node::value);
        ToolCall::new(
            reader
                .required_text(seed, "tool", "`seedCall`")
                .unwrap_or_default(),
            arguments,
        )
    })
}

/// Bare text is an utterance with nothing else to say.
pub(super) fn read_case(
    node: &Node,
    what: &str,
    keys: &[&str],
    reader: &mut Reader,
) -> Option<Case> {
    if let Some(text) = node
        .scalar()
        .and_then(Value::as_str)
        .filter(|text| !text.trim().is_empty())
    {
        let key = text.split_once(":\u{A0}").map(|(key, _)| key);
        if let Some(key) = key.filter(|key| keys.contains(key)) {
            reader.warn(
                node.line,
                format!("a no-break space follows `{key}:`, so that is read as part of the utterance; type a plain space"),
            );
        }
        return Some(Case::control("", text));
    }
    if !reader.object(node, what, keys, Others::Refused) {
        return None;
    }
    // `smoke` makes the calls that a case names, and reads no text.
    let text = if keys.contains(&"calls") && node.written("text").is_none() {
        None
    } else {
        reader.required_text(node, "text", what)
    };
    let case = Case::control(
        reader.text(node, "id").unwrap_or_default(),
        text.unwrap_or_default(),
    );
    Some(Case {
        tag: reader.text(node, "tag"),
        url: reader.text(node, "url"),
        look_ups: reader.texts(node, "lookUps"),
        replies: reader.texts(node, "replies"),
        ..case
    })
}

pub(super) fn read_call(node: &Node, tool: &str, reader: &mut Reader) -> ExpectedCall {
    let mut call = ExpectedCall {
        trims: true,
        acceptable_tools: reader.texts(node, "acceptableTools"),
        arguments: reader
            .arguments(node, "expectedArgs")
            .map(|node| reader.pattern(node)),
        required_keys: reader.texts(node, "requiredArgKeys"),
        forbidden_keys: reader.texts(node, "forbiddenArgKeys"),
        example_arguments: reader.arguments(node, "exampleArgs").map(Node::value),
        result: node.written("result").map(|node| reader.pattern(node)),
        effect: node.get("effect").map(|node| read_effect(node, reader)),
        ..ExpectedCall::new(tool)
    };
    for field in reader
        .arguments(node, "argConstraints")
        .and_then(Node::fields)
        .unwrap_or_default()
    {
        let Some(bounds) = field.value.fields().filter(|bounds| !bounds.is_empty()) else {
            reader.error(
                field.line,
                format!(
                    r#"the constraint on `{}` must be an object, such as {{"gt": 5}}"#,
                    field.key
                ),
            );
            continue;
        };
        let operators = bounds.iter().map(|bound| {
            let (operator, operand) = (
                format!("${}", bound.key.trim_start_matches('$')),
                bound.value.value(),
            );
            reader.operator(bound.line, &operator, &operand);
            (operator, operand)
        });
        call.constraints
            .insert(field.key.clone(), operators.collect());
    }
    let is_needed = |key: &&String| {
        call.required_keys.contains(key)
            || call
                .arguments
                .as_ref()
                .is_some_and(|wanted| wanted.get(key).is_some())
    };
    if let Some(key) = call.forbidden_keys.iter().find(is_needed) {
        reader.error(
            node.line,
            format!("`{key}` is both expected and forbidden, so no call can pass; keep one"),
        );
    }
    call
}

pub(super) fn read_effect(node: &Node, reader: &mut Reader) -> Effect {
    if node.scalar().is_some_and(|word| word == "changed") {
        return Effect::Changed;
    }
    let nodes = node
        .items()
        .or_else(|| node.fields().map(|_| std::slice::from_ref(node)))
        .unwrap_or_default();
    if nodes.is_empty() {
        reader.error(
            node.line,
            "`effect` must be `changed`, or a list of {selector, text, count}, {url}, {js} or {shows}",
        );
    }
    let mut checks = Vec::new();
    for node in nodes {
        if !reader.object(
            node,
            "an effect",
            &["selector", "text", "count", "url", "js", "shows"],
            Others::Refused,
        ) {
            continue;
        }
        let count = node
            .get("count")
            .map(|count| count.scalar().and_then(Value::as_u64));
        let check = EffectCheck {
            selector: reader.text(node, "selector"),
            text: reader.text(node, "text"),
            count: count.flatten(),
            url: reader.text(node, "url"),
            js: reader.text(node, "js"),
            shows: reader.text(node, "shows"),
        };
        if count == Some(None) {
            reader.error(node.line, "`count` must be a whole number, 0 or more");
        } else if [&check.selector, &check.url, &check.js, &check.shows]
            .into_iter()
            .flatten()
            .count()
            != 1
        {
            reader.error(
                node.line,
                "an effect needs exactly one of `selector`, `url`, `js` and `shows`",
            );
        } else if check.selector.is_none() && (check.text.is_some() || check.count.is_some()) {
            reader.error(node.line, "`text` and `count` go with `selector`");
        }
        checks.push(check);
    }
    Effect::Checks(checks)
}
