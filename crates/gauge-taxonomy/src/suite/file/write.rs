//! Writes an utterance file, and the JSON Schema that editors check one with.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::utterances::SUITE_FORMAT;
use crate::suite::{Case, Effect, Expectation, ExpectedCall, Suite};

/// The JSON Schema of an utterance file.
pub fn suite_schema() -> &'static str {
    include_str!("suite.schema.json")
}

/// Fields in the order in which they are written, which a JSON map may not keep.
struct Fields(Vec<(&'static str, Part)>);

#[derive(Serialize)]
#[serde(untagged)]
enum Part {
    Value(Value),
    Fields(Fields),
    List(Vec<Fields>),
}

impl Serialize for Fields {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, part)| (key, part)))
    }
}

impl Fields {
    /// Leaves out what says nothing.
    fn of(values: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        let says_something = |(key, value): &(&str, Value)| {
            let is_empty = *value == json!([]) || *value == json!({});
            !value.is_null() && (!is_empty || ["exampleArgs", "result"].contains(key))
        };
        Self(
            values
                .into_iter()
                .filter(says_something)
                .map(|(key, value)| (key, Part::Value(value)))
                .collect(),
        )
    }

    fn and(mut self, key: &'static str, part: Part) -> Self {
        if !matches!(&part, Part::Fields(fields) if fields.0.is_empty()) {
            self.0.push((key, part));
        }
        self
    }
}

impl Suite {
    /// The suite as an utterance file in YAML. Of each case it holds the last utterance.
    pub fn to_yaml(&self) -> String {
        serde_saphyr::to_string(&self.as_file()).unwrap_or_else(|_| self.to_json(None))
    }

    /// The same in JSON, with a `$schema` for editors if one is given.
    pub fn to_json(&self, schema: Option<&str>) -> String {
        let mut file = Fields::of([("$schema", json!(schema))]);
        file.0.extend(self.as_file().0);
        serde_json::to_string_pretty(&file).unwrap_or_default() + "\n"
    }

    fn as_file(&self) -> Fields {
        let mut by_tool: HashMap<_, Vec<_>> = HashMap::new();
        for case in &self.cases {
            by_tool.entry(case.group()).or_default().push(case);
        }
        let cases_of = |tool: Option<&'_ str>| by_tool.get(&tool).cloned().unwrap_or_default();
        let listed = |cases: Vec<&Case>| Part::List(cases.into_iter().map(utterance).collect());
        let tool = |name: &str| {
            let cases = cases_of(Some(name));
            let seed = cases.iter().find_map(|case| setup(case));
            Fields::of([("name", json!(name)), ("setup", json!(seed))])
                .and("utterances", listed(cases))
        };
        let mut file = Fields::of([
            ("format", json!(SUITE_FORMAT)),
            ("version", json!(self.version)),
        ])
        .and(
            "authoring",
            Part::Fields(Fields::of([
                ("modelId", json!(self.author)),
                ("labelling", json!(self.labelling)),
            ])),
        )
        .and(
            "subject",
            Part::Fields(Fields::of([
                ("name", json!(self.name)),
                ("url", json!(self.url)),
            ])),
        )
        .and(
            "tools",
            Part::List(self.tools().into_iter().map(tool).collect()),
        );
        if by_tool.contains_key(&Some(Case::TASKS)) {
            file = file.and("tasks", listed(cases_of(Some(Case::TASKS))));
        }
        file.and(
            "controls",
            Part::Fields(Fields(Vec::new()).and("utterances", listed(cases_of(None)))),
        )
    }
}

fn setup(case: &Case) -> Option<Value> {
    let seed = case.seed.as_ref()?;
    Some(json!({ "seedCall": { "tool": seed.tool, "args": seed.arguments } }))
}

fn utterance(case: &Case) -> Fields {
    let mut fields = Fields::of([
        ("id", json!(case.id)),
        (
            "text",
            json!(Some(case.utterance()).filter(|text| !text.is_empty())),
        ),
        ("tag", json!(case.tag)),
        ("url", json!(case.url)),
        ("lookUps", json!(case.look_ups)),
        ("replies", json!(case.replies)),
    ]);
    if let Some(goal) = &case.goal {
        let parts = [
            ("setup", json!(setup(case))),
            ("effect", json!(goal.effect)),
            ("result", json!(goal.result)),
            ("answer", json!(goal.answer)),
        ];
        fields.0.extend(Fields::of(parts).0);
    }
    match &case.expected[..] {
        [] => {}
        [Expectation::Call(call)] if !call.is_elsewhere() => fields.0.extend(checks(call).0),
        nodes => fields = fields.and("calls", sequence(nodes)),
    }
    fields
}

fn sequence(nodes: &[Expectation]) -> Part {
    let node = |node: &Expectation| match node {
        Expectation::Call(call) => {
            let mut fields = Fields::of([
                ("tool", json!(call.tool)),
                ("url", json!(call.url)),
                ("open", json!(call.open)),
                ("optional", json!(call.optional.then_some(true))),
                ("mockOutput", json!(call.mock_output)),
            ]);
            fields.0.extend(checks(call).0);
            fields
        }
        Expectation::Ordered(nodes) => Fields(vec![("ordered", sequence(nodes))]),
        Expectation::Unordered(nodes) => Fields(vec![("unordered", sequence(nodes))]),
    };
    Part::List(nodes.iter().map(node).collect())
}

fn checks(call: &ExpectedCall) -> Fields {
    let effect = call.effect.as_ref().map(|effect| match effect {
        Effect::Changed => json!("changed"),
        Effect::Checks(checks) => json!(checks),
    });
    Fields::of([
        ("expectedArgs", json!(call.arguments)),
        ("requiredArgKeys", json!(call.required_keys)),
        (
            "argConstraints",
            Value::Object(Map::from_iter(call.constraints.clone())),
        ),
        ("forbiddenArgKeys", json!(call.forbidden_keys)),
        ("exampleArgs", json!(call.example_arguments)),
        ("acceptableTools", json!(call.acceptable_tools)),
        ("effect", json!(effect)),
        ("result", json!(call.result)),
    ])
}

#[cfg(test)]
mod tests {
    use super::super::utterances::{SUITE_KEYS, UTTERANCE_KEYS};
    use super::*;

    #[test]
    fn the_schema_names_exactly_the_keys_that_are_read() {
        let schema: Value = serde_json::from_str(suite_schema()).unwrap();
        for (pointer, keys) in [
            ("/properties", &[&SUITE_KEYS[..], &["tasks"]].concat()[..]),
            (
                "/definitions/task/properties",
                &super::super::tasks::TASK_KEYS[..],
            ),
            ("/definitions/utterance/properties", &UTTERANCE_KEYS[..]),
            (
                "/definitions/call/properties",
                &super::super::sequence::CALL_KEYS[..],
            ),
        ] {
            let mut named: Vec<_> = schema
                .pointer(pointer)
                .unwrap()
                .as_object()
                .unwrap()
                .keys()
                .map(String::as_str)
                .collect();
            let mut read = keys.to_vec();
            named.sort_unstable();
            read.sort_unstable();
            assert_eq!(named, read);
        }
    }
}
