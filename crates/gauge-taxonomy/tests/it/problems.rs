//! Every problem of a suite is named, with its line.

use gauge_taxonomy::suite::Problem;

use crate::support::{assert_says, file, refusal, tea_room};

#[track_caller]
fn assert_problems(found: &[Problem], expected: &[(u64, bool, &str)]) {
    let places: Vec<_> = found
        .iter()
        .map(|problem| (problem.line, problem.is_error))
        .collect();
    let wanted: Vec<_> = expected
        .iter()
        .map(|(line, is_error, _)| (*line, *is_error))
        .collect();
    assert_eq!(places, wanted, "{found:#?}");
    for (problem, (.., part)) in found.iter().zip(expected) {
        assert_says(&problem.message, part);
    }
}

#[test]
fn in_yaml() {
    let text = "\
tools:
  - name: brew
    utterances:
      - id: one
        text: Tea.
        expectedArg: {}
      - id: one
        text: More.
        expectedArgs:
          tea: {$patern: a}
          cups: {$gt: many}
          note: {$pattern: '('}
      - text: ' '
      - text: Again.
        effect: [{selector: a, url: b}]
      - {text: Both., requiredArgKeys: [a], forbiddenArgKeys: [a]}
      - {text: Mixed., expectedArgs: {cups: {$gt: 1, unit: g}}}
  - name: pour
control: []
";
    assert_problems(
        file(text).problems(),
        &[
            (6, true, "did you mean `expectedArgs`?"),
            (7, true, "duplicate id `one`, also on line 4"),
            (10, true, "did you mean `$pattern`?"),
            (11, true, "`$gt` takes a number"),
            (12, true, "not a JavaScript regular expression"),
            (13, true, "needs a `text`"),
            (15, true, "exactly one of"),
            (16, true, "both expected and forbidden"),
            (17, false, "matched as a plain key"),
            (18, false, "`pour` has no `utterances`"),
            (19, true, "did you mean `controls`?"),
        ],
    );
}

#[test]
fn in_json() {
    let text = r#"{"frozen": "yes", "tools": [
        {"name": "thé", "effect": "changed", "utterances": [
            {"text": "a", "text": "b"},
            {"text": "c", "argConstraints": {"cups": {"above": 1}}},
            {"text": "d", "expectedArgs": [1]},
            {"text": "e", "expectedArgs": {"cups": 1, "cups": 2}}
        ]}]}"#;
    assert_problems(
        file(text).problems(),
        &[
            (1, true, "true or false"),
            (2, true, "belongs to an utterance"),
            (3, true, "`text` twice"),
            (4, true, "unknown operator"),
            (5, true, "must be an object"),
            (6, true, "`cups` twice"),
        ],
    );
}

#[test]
fn in_an_evals_file() {
    let text = r#"[
        {"messages": [{"content": "a"}], "expectedCalls": []},
        {"messages": [{"content": "a"}], "expectedCall": {"functionName": "a"}},
        {"expectedCall": null},
        {"messages": [{"role": "narrator", "content": "a"}],
         "expectedCall": [{"ordered": [], "optional": true}]}
    ]"#;
    assert_problems(
        file(text).problems(),
        &[
            (2, true, "did you mean `expectedCall`?"),
            (3, true, "must be a list"),
            (4, true, "needs `messages`"),
            (5, true, "unknown role"),
            (6, true, "unknown key `optional`"),
        ],
    );
}

#[test]
fn in_a_table() {
    let text = "Title\r\n\r\ntext,tool,args,tags,owner\r\n\"two\r\nlines\",brew\r\n\r\n,brew\r\nTea,brew,{cups}\r\na,b,,,,extra\r\nalone\r\nHi,,\"{\"\"a\"\":1}\"\r\n\"open,brew\r\nTea,brew\r\n";
    assert_problems(
        file(text).problems(),
        &[
            (3, true, "did you mean `tag`?"),
            (3, false, "`owner` is ignored"),
            (7, true, "`text` cell is blank"),
            (8, true, "JSON object"),
            (9, true, "more cells"),
            (10, true, "ends before"),
            (11, true, "a control takes no `args`"),
            (12, true, "never closed"),
        ],
    );
}

#[test]
fn an_unquoted_comma_does_not_make_a_tool() {
    assert_says(
        refusal("text,tool,tag\nTea, if you please,brew\n"),
        "line 2: `if you please` is no tool name",
    );
}

#[test]
fn a_syntax_error_has_its_line() {
    assert_says(refusal("{\n\"tools\": []\n\"a\": 1}"), "line 2");
    assert_says(
        refusal("tools:\n- name: a\n  utterances:\n  - text: a: b\n"),
        "line 4: not YAML",
    );
    assert_says(refusal("tools: []\nversion: 1\nversion: 2\n"), "line 3");
}

#[test]
fn against_a_page() {
    let text = "\
tools:
  - name: brew
    utterances:
      - {text: Tea., expectedArgs: {milk: true}}
      - {text: tea., expectedArgs: {cups: 2}}
      - {text: Two., expectedArgs: {cups: two}}
      - {text: Three., exampleArgs: {cups: three}}
  - {name: pours, utterances: [A cup.]}
  - {name: menu, utterances: [Teas?]}
  - {name: pay, utterances: [The bill.]}
";
    assert_problems(
        &file(text).review(Some(&tea_room().manifest)),
        &[
            (1, false, "`pour` has no cases"),
            (4, true, "`milk`"),
            (5, false, "the same text as on line 4"),
            (6, true, "`cups`"),
            (7, true, "exampleArgs"),
            (8, true, "did you mean `pour`?"),
        ],
    );
}

#[test]
fn an_utterance_may_not_name_its_tool() {
    let text = "text,tool\nPlease brew tea.,brewTea\nCall brew_tea,brew_tea\nBrew some tea.,brew_tea\nPay now.,pay\n";
    assert_problems(
        &file(text).review(None),
        &[(2, false, "gives away"), (3, false, "gives away")],
    );
}

#[test]
fn a_misplaced_seed_author_or_control_is_never_taken_for_a_remark() {
    let tools = "tools: [{name: a, utterances: [b]}]";
    for (text, fix) in [
        (
            "tools: [{name: a, seedCall: {tool: c}, utterances: [b]}]".to_owned(),
            "setup: {seedCall",
        ),
        (
            "tools: [{name: a, setup: {tool: c}, utterances: [b]}]".to_owned(),
            "setup: {seedCall",
        ),
        (
            format!("{tools}\nsetup: {{seedCall: {{tool: c}}}}"),
            "setup: {seedCall",
        ),
        (
            format!("{tools}\nauthoring: {{model: writer-x}}"),
            "`modelId`",
        ),
        (
            format!("{tools}\ncontrols: {{off_topic: [c]}}"),
            "`utterances`",
        ),
    ] {
        crate::support::assert_says(crate::support::refusal(text), fix);
    }
}
