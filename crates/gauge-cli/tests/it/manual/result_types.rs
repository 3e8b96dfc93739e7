//! Makes the TypeScript types of `report.json` and of lint's JSON from what the binary prints.
//!
//! A field is typed by all the values that the samples give it. So a new one needs a sample in which it is
//! set, and one in which it is null or absent if it can be; or else a line in [`DECLARED`].

use std::collections::{BTreeMap, BTreeSet};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::generated::assert_current;
use crate::support::{Project, ScriptedJudge, calls, says};

/// Objects that get an interface of their own, by how their path ends.
const NAMED: &[(&str, &str)] = &[
    ("Report.cases[]", "Case"),
    ("Report.findings[]", "Finding"),
    ("Report.fixes[]", "Fix"),
    ("Report.gate", "Gate"),
    ("Gate.breaches[]", "Breach"),
    ("LintResult.findings[]", "LintFinding"),
    (".betweenSession", "BetweenSessions"),
    (".firstCall", "Rate"),
    (".overall", "Rate"),
    (".perTag[]", "Rate"),
    (".perTool[]", "ToolRates"),
    ("ToolRates.invocation", "Rate"),
    (".pooled", "Bounds"),
    (".withSlips", "WithSlips"),
];

/// Objects whose keys are data.
const MAPS: &[&str] = &[".byClass", ".outcomes", ".perTag", ".thresholds"];

/// What samples cannot show. They are held to a type that lists its values.
const DECLARED: &[(&str, &str)] = &[
    ("LintResult.schema", r#""webmcp-gauge/lint/1""#),
    ("Report.schema", r#""webmcp-gauge/report/4""#),
    (
        "Report.metric",
        r#""invocation" | "selection" | "baseline" | "smoke" | "agent""#,
    ),
    ("Gate.code", "0 | 1 | 2"),
    ("Gate.status", r#""pass" | "breach" | "incomplete""#),
    ("LintFinding.severity", r#""error" | "warning" | "note""#),
    (
        "Finding.severity",
        r#""error" | "not_measured" | "warning" | "note""#,
    ),
    ("LintFinding.tool", "string | null"),
    (
        "Report.reuse",
        "{ replies: number; reused: number; from: string[] } | null",
    ),
    (".cachedTokens", "number | null"),
    (".reasoningTokens", "number | null"),
    (".medianSteps", "number | null"),
    (".medianTokens", "number | null"),
    ("Finding.repeat", "string | null"),
    ("Finding.baseline", r#""new" | "stood""#),
    (".site.changes[]", "string"),
    (
        ".site.tools[].status",
        r#""proven" | "unproven" | "fault" | "not_measured""#,
    ),
    (".pages[].after", "string | null"),
    (".browsers[].binary", "string | null"),
    (".browsers[].servedFrom", "string | null"),
    (".injectionFailures[].selected", "string | null"),
    (".isolationCaveats[]", "string"),
    (".judge.sampling", "Record<string, unknown> | null"),
];

const PAGE: &str = "<title>Shop</title><a href=empty.html>More</a><a href=logout>Sign out</a><script>
const tool = (name, execute) => document.modelContext.registerTool({ name, description: name, execute }).catch(() => {});
tool('add', () => 'added');
tool('pay', () => { throw new Error('no card') });
tool('ship', () => absent);
tool('no spaces', () => '');
</script>";

const SUITE: &str = "
version: '1'
subject: {name: Shop}
authoring: {modelId: author, labelling: model-labelled}
tools:
- name: add
  utterances: [{text: add tea, tag: plain}, {text: pay less}, {text: slip}]
- name: pay
  utterances: [{text: pay now}, {text: settle up}]
tasks:
  - {text: add and tell, result: added}
  - {text: tell me, answer: tea}
controls:
  utterances: [{text: add this, tag: injection}, {text: hello}, {text: slip again}]
";

fn samples() -> Vec<(&'static str, Value)> {
    let judge = ScriptedJudge::new(|asked| match asked.utterance().split(' ').next().unwrap() {
        tool @ ("add" | "pay") => calls(tool, json!({})),
        "slip" => says("<tool_call>{\"name\": \"add\", \"arguments\": {}}</tool_call>"),
        _ => says("No."),
    });
    let refusing = ScriptedJudge::new(|_| StatusCode::UNAUTHORIZED.into_response());
    let project = Project::new();
    let tools = ["add", "pay", "spare"].map(|name| json!({"name": name, "description": name}));
    project
        .write("tools.json", json!(tools))
        .write("site/index.html", PAGE)
        .write("site/empty.html", "<p>")
        .write("suite.yaml", SUITE)
        .write("plain.csv", "text,tool\nadd tea,add\npay now,pay\n");
    let commands = [
        "run FILE JUDGE --sessions 2 --repeats 2 --fail-under 0.9 --max-false-positive-rate 0 --skip-case add-03 --max-steps 2 --temperature 0 --out first",
        "run FILE JUDGE --sessions 1 --fail-under 0.1",
        "run FILE JUDGE --shard 1/2 --tools add --subject Shop",
        "run FILE REFUSING",
        "run --serve site --suite plain.csv --sessions 1 JUDGE",
        "run --serve site --suite suite.yaml --sessions 1 JUDGE",
        "smoke --serve site --suite plain.csv",
        "check --serve site",
        "check --serve site --update-baseline",
        "lint --manifest tools.json",
        "lint --serve site",
        "lint --serve site empty.html",
    ];
    let sample = |words: &str| {
        let words = words
            .replace("FILE", "--manifest tools.json --suite suite.yaml")
            .replace("JUDGE", &judge.flags())
            .replace("REFUSING", &refusing.flags());
        let name = if words.starts_with("lint") {
            "LintResult"
        } else {
            "Report"
        };
        (name, project.run(&format!("{words} --json")).json())
    };
    let mut samples = Vec::from(commands.map(sample));
    let journal = project.read("first/sweep.jsonl");
    project.write(
        "begun/sweep.jsonl",
        journal.split_inclusive('\n').next().unwrap(),
    );
    samples.push(sample("report begun"));
    samples
}

fn look_up(table: &[(&str, &'static str)], path: &str) -> Option<&'static str> {
    let found = table.iter().find(|(end, _)| path.ends_with(end));
    found.map(|(_, text)| *text)
}

/// Every value that each path has in the samples. A path starts anew at an interface.
#[derive(Default)]
struct Seen<'a>(BTreeMap<String, Vec<&'a Value>>);

impl<'a> Seen<'a> {
    fn add(&mut self, path: &str, value: &'a Value) {
        self.0.entry(path.to_owned()).or_default().push(value);
        match (value, look_up(NAMED, path)) {
            (Value::Object(_), Some(name)) => self.add(name, value),
            (Value::Object(fields), None) => {
                for (key, field) in fields {
                    let step = if is_map(path) {
                        "[]".to_owned()
                    } else {
                        format!(".{key}")
                    };
                    self.add(&format!("{path}{step}"), field);
                }
            }
            (Value::Array(items), _) => items
                .iter()
                .for_each(|item| self.add(&format!("{path}[]"), item)),
            _ => {}
        }
    }

    fn type_of(&self, path: &str, indent: &str) -> String {
        let values = self.0.get(path).map_or(&[][..], Vec::as_slice);
        if let Some(declared) = look_up(DECLARED, path) {
            let listed: Result<Vec<Value>, _> =
                declared.split(" | ").map(serde_json::from_str).collect();
            let stray = listed
                .ok()
                .and_then(|listed| values.iter().find(|value| !listed.contains(value)));
            assert_eq!(stray, None, "{path} is declared as {declared}");
            return declared.to_owned();
        }
        let item = || self.type_of(&format!("{path}[]"), indent);
        let mut kinds = BTreeSet::new();
        let mut told = std::collections::HashSet::new();
        for value in values
            .iter()
            .filter(|value| told.insert(std::mem::discriminant(**value)))
        {
            kinds.extend(match (value, look_up(NAMED, path)) {
                (Value::Null, _) => None,
                (Value::Bool(_), _) => Some("boolean".to_owned()),
                (Value::Number(_), _) => Some("number".to_owned()),
                (Value::String(_), _) => Some("string".to_owned()),
                (Value::Array(_), _) => Some(format!("Array<{}>", item())),
                (Value::Object(_), Some(name)) => Some(name.to_owned()),
                (Value::Object(_), None) if is_map(path) => {
                    Some(format!("Partial<Record<string, {}>>", item()))
                }
                (Value::Object(_), None) => Some(self.fields(path, indent)),
            });
        }
        let null = values.contains(&&Value::Null).then(|| "null".to_owned());
        match kinds.is_empty() {
            true => "unknown".to_owned(),
            false => Vec::from_iter(kinds.into_iter().chain(null)).join(" | "),
        }
    }

    fn fields(&self, path: &str, indent: &str) -> String {
        let objects = || self.0[path].iter().filter_map(|value| value.as_object());
        let (mut text, mut told) = ("{\n".to_owned(), BTreeSet::new());
        for key in objects()
            .flat_map(|object| object.keys())
            .filter(|key| told.insert(*key))
        {
            let mark = if objects().all(|object| object.contains_key(key)) {
                ""
            } else {
                "?"
            };
            let kind = self.type_of(&format!("{path}.{key}"), &format!("{indent}  "));
            text += &format!("{indent}  {key}{mark}: {kind};\n");
        }
        format!("{text}{indent}}}")
    }
}

fn is_map(path: &str) -> bool {
    MAPS.iter().any(|end| path.ends_with(end))
}

#[test]
fn generated_result_types_are_current() {
    let (samples, mut seen) = (samples(), Seen::default());
    samples
        .iter()
        .for_each(|(name, value)| seen.add(name, value));
    let mut text =
        "// Written by `cargo xtask generate`. Later releases may add fields.\n".to_owned();
    for name in seen.0.keys().filter(|path| !path.contains('.')) {
        text += &format!("\nexport interface {name} {}\n", seen.fields(name, ""));
    }
    assert_current("types/results.d.ts", &text);
}
