//! Each suite format, read into the one model.

use gauge_taxonomy::ErrorKind;
use gauge_taxonomy::page::argument_violations;
use gauge_taxonomy::suite::suite_schema;
use serde_json::{Value, json};

use crate::support::{assert_says, file, ids, refusal, suite};

const YAML: &str = r##"
version: 2
authoring: {modelId: writer-x, labelling: model-labelled}
subject: {name: Tea room, url: index.html}
tools:
  - name: brew
    setup:
      seedCall: {tool: boil, args: {litres: 1}}
    utterances:
      - id: first
        text: Two cups of oolong.
        tag: plain
        url: menu.html
        expectedArgs: {tea: {$pattern: "(?i)oolong"}}
        requiredArgKeys: [cups]
        argConstraints: {cups: {gte: 2}}
        forbiddenArgKeys: [milk]
        exampleArgs: {tea: oolong, cups: 2}
        acceptableTools: [pour]
        effect: [{selector: "#pot", text: oolong, count: 1}, {url: /pot}, {js: window.hot}]
        result: []
      - I am thirsty.
controls:
  - {text: What is the weather?, tag: off_topic}
"##;

#[test]
fn an_utterance_file_keeps_every_field() {
    let file = file(YAML);
    assert_eq!(file.problems(), []);
    let seed = json!({"tool": "boil", "arguments": {"litres": 1}});
    assert_eq!(
        json!(file.suite()),
        json!({
            "version": "2", "frozen": false, "author": "writer-x", "labelling": "model-labelled", "name": "Tea room", "url": "index.html",
            "cases": [
                {"id": "first", "tag": "plain", "url": "menu.html", "seed": seed, "messages": [{"user": "Two cups of oolong."}], "expected": [{"call": {
                    "tool": "brew", "trims": true, "arguments": {"tea": {"$pattern": "(?i)oolong"}}, "requiredKeys": ["cups"],
                    "constraints": {"cups": {"$gte": 2}}, "forbiddenKeys": ["milk"], "exampleArguments": {"tea": "oolong", "cups": 2},
                    "acceptableTools": ["pour"], "result": [],
                    "effect": {"checks": [{"selector": "#pot", "text": "oolong", "count": 1}, {"url": "/pot"}, {"js": "window.hot"}]},
                }}]},
                {"id": "brew-02", "seed": seed, "messages": [{"user": "I am thirsty."}], "expected": [{"call": {"tool": "brew", "trims": true}}]},
                {"id": "control-01", "tag": "off_topic", "messages": [{"user": "What is the weather?"}]},
            ],
        })
    );
}

#[test]
fn what_is_written_reads_back_and_fits_the_published_schema() {
    let original = suite(YAML);
    assert_eq!(suite(&original.to_yaml()), original);
    let written = original.to_json(Some("suite.schema.json"));
    assert_eq!(suite(&written), original);
    let schema: Value = serde_json::from_str(suite_schema()).unwrap();
    assert_eq!(
        argument_violations(Some(&schema), &serde_json::from_str(&written).unwrap()),
        []
    );
    assert_eq!(
        argument_violations(Some(&schema), &json!({"tools": 1})).len(),
        1
    );
}

#[test]
fn the_twins_suite_has_no_problems_on_the_clean_twin() {
    let manifests = include_str!("../../../../fixtures/twin/manifests.json");
    let clean = gauge_taxonomy::page::Manifest::from_json_variant(manifests, "clean").unwrap();
    let file = file(include_str!("../../../../fixtures/twin/suite.json"));
    assert_eq!(file.review(Some(&clean)), []);
    assert_eq!(file.suite().cases.len(), 160);
}

#[test]
fn json_may_have_comments_and_trailing_commas() {
    assert_eq!(
        ids(&suite(
            "// Tea\n{\"tools\": [{\"name\": \"brew\", \"utterances\": [\"Tea.\",]},]}"
        )),
        ["brew-01"]
    );
}

#[test]
fn yaml_keeps_words_dates_and_postcodes_as_text() {
    let suite = suite(
        "tools:\n- name: a\n  utterances:\n  - text: no\n    expectedArgs: {country: NO, day: 2031-05-06, at: 19:30, zip: 01234, n: 0, hot: true}\n",
    );
    assert_eq!(suite.cases[0].utterance(), "no");
    assert_eq!(
        suite.cases[0].calls()[0].arguments,
        Some(
            json!({"country": "NO", "day": "2031-05-06", "at": "19:30", "zip": "01234", "n": 0, "hot": true})
        )
    );
}

#[test]
fn one_yaml_anchor_may_serve_every_case() {
    let cases: String = (0..300)
        .map(|number| format!("  - {{<<: *base, text: Tea {number}}}\n"))
        .collect();
    let suite = suite(&format!(
        "x-base: &base {{effect: changed}}\ntools:\n- name: a\n  utterances:\n{cases}"
    ));
    assert_eq!(
        suite
            .cases
            .iter()
            .filter(|case| case.calls()[0].effect.is_some())
            .count(),
        300
    );
}

#[test]
fn a_line_that_reads_like_a_header_does_not_make_a_table() {
    assert_eq!(
        ids(&suite(
            "# Keys: id, text, tool\ntools:\n- name: a\n  utterances: [Tea.]\n"
        )),
        ["a-01"]
    );
    assert_says(
        refusal("{\"tools\": [\n\"text\",\n}"),
        "line 3, column 1: not JSON",
    );
}

#[test]
fn an_evals_file_keeps_history_groups_results_and_mocks() {
    let text = json!([{
        "name": "order",
        "messages": [
            {"role": "user", "type": "message", "content": "Teas?"},
            {"role": "model", "type": "functioncall", "name": "menu", "arguments": {}},
            {"role": "user", "type": "functionresponse", "name": "menu", "response": {"result": ["mint"]}},
            {"role": "model", "type": "message", "content": "Mint."},
        ],
        "expectedCall": [{"unordered": [{"ordered": [{"functionName": "brew", "arguments": null, "result": null}]}, {"functionName": "pay", "optional": true, "mockOutput": 5}]}],
    }]);
    let file = file(&text.to_string());
    assert_eq!(file.problems(), []);
    assert_eq!(
        json!(file.suite().cases),
        json!([{
            "id": "order",
            "messages": [{"user": "Teas?"}, {"call": {"tool": "menu", "arguments": {}}}, {"result": {"tool": "menu", "output": ["mint"]}}, {"assistant": "Mint."}],
            "expected": [{"unordered": [{"ordered": [{"call": {"tool": "brew", "result": null}}]}, {"call": {"tool": "pay", "optional": true, "mockOutput": 5}}]}],
        }])
    );
    assert_eq!(
        &serde_json::from_value::<gauge_taxonomy::suite::Suite>(json!(file.suite())).unwrap(),
        file.suite()
    );
}

#[test]
fn names_of_evals_cases_are_made_unique() {
    let names = [
        json!("tea"),
        json!("tea"),
        json!("tea (2)"),
        json!(null),
        json!("control-04"),
    ];
    let cases = names.map(|name| json!({"name": name, "messages": [{"content": "Hi."}]}));
    assert_eq!(
        ids(&suite(&json!(cases).to_string())),
        ["tea", "tea (3)", "tea (2)", "control-05", "control-04"]
    );
}

#[test]
fn a_table_is_the_same_suite_as_an_utterance_file() {
    let yaml = suite(
        "tools:\n- name: brew\n  utterances:\n  - {id: t1, tag: plain, text: \"Tea, \\\"hot\\\"\\nnow\", expectedArgs: {cups: {$gt: 1}}}\ncontrols: [Hello.]",
    );
    for table in [
        "id,tag,text,tool,args\nt1,plain,\"Tea, \"\"hot\"\"\nnow\",brew,\"{\"\"cups\"\": {\"\"$gt\"\": 1}}\"\n,,Hello.,,\n",
        "text\ttool\targs\tid\ttag\n\"Tea, \"\"hot\"\"\nnow\"\tbrew\t{“cups”: {“$gt”: 1}}\tt1\tplain\nHello.\t\n",
    ] {
        assert_eq!(suite(table), yaml);
    }
}

#[test]
fn what_is_no_suite_is_named() {
    for (text, why) in [
        (" \n", "empty"),
        ("[]", "no cases"),
        ("text,tool\n", "no cases"),
        ("{}", "needs `tools`"),
        ("Dear diary", "no suite"),
        ("utterance,tool\nTea.,brew\n", "no column `text`"),
        (
            "Tea: a suite\nutterance,tool\nTea.,brew\n",
            "no column `text`",
        ),
        (
            r#"{"tools": [{"name": "a", "inputSchema": {}}]}"#,
            "a manifest",
        ),
        (r#"[{"name": "a", "inputSchema": {}}]"#, "a manifest"),
    ] {
        assert_says(refusal(text), why);
    }
    assert_eq!(
        refusal("format: webmcp-gauge/suite/2\ntools: []").kind(),
        ErrorKind::Version
    );
}

#[test]
fn the_examples_of_the_manual_have_no_problems() {
    let blocks = include_str!("../../../../docs/suites.md")
        .split("```")
        .skip(1)
        .step_by(2);
    let sizes = blocks.map(|block| {
        let file = file(block.split_once('\n').unwrap().1);
        assert_eq!(file.review(None), []);
        file.suite().cases.len()
    });
    assert_eq!(Vec::from_iter(sizes), [3, 2, 2, 1, 1]);
}

#[test]
fn known_tags_are_read_however_they_are_typed() {
    let table =
        "text,tool,tag\nA,a,Plain\nB,,Off topic\nC,,out-of-scope\nD,,INJECTION.\nE,a,My Own\n";
    let tags: Vec<_> = suite(table)
        .cases
        .into_iter()
        .filter_map(|case| case.tag)
        .collect();
    assert_eq!(
        tags,
        ["plain", "off_topic", "out_of_scope", "injection", "My Own"]
    );
}
