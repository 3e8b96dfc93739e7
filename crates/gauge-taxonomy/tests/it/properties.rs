//! Seeded property tests: damaged input gives a result or a message, never a panic.

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::Run;
use gauge_taxonomy::suite::{Case, ExpectedCall, Suite, SuiteFile, value_matches};
use gauge_taxonomy::text::{decode_text, parse_foreign_json};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::{suite, tea_room};

const FILES: [&str; 5] = [
    "frozen: true\ntools:\n- name: brew\n  utterances:\n  - &a {text: Thé, expectedArgs: {tea: {$pattern: '(?i)[a-z]{2}(x|y)'}, cups: {$gt: 1}}}\n  - *a\ncontrols: [Hi]\n",
    r#"{"tools": [{"name": "brew", "utterances": [{"text": "Thé \ud83c\udf75", "effect": [{"selector": "a", "count": 1}], "argConstraints": {"cups": {"gt": 1e3}}}]}]}"#,
    r#"[{"name": "a", "messages": [{"content": "b"}], "expectedCall": [{"unordered": [{"functionName": "brew", "arguments": {"tea": {"$pattern": "^\\d+$"}}}]}]}]"#,
    "Title\ntext;tool;args\n\"Thé\nnow\";brew;{\"cups\": 2}\nHi;;\n",
    r##"{"tools": [{"name": "brew", "inputSchema": "{\"$ref\": \"#\"}", "annotations": {}}]}"##,
];
const SPLINTERS: [&str; 20] = [
    "", "\"", "\\", "\\u", "\\ud83c", "\n", "\r", "[", "]", "{", "}", ",", ": ", "é", "🍵", "*a",
    "(", "-", "1e999", "\u{FEFF}",
];

fn damaged(files: Vec<String>) -> impl Strategy<Value = Vec<u8>> {
    let edits = prop::collection::vec((any::<Index>(), 0..4_usize, select(&SPLINTERS[..])), 0..4);
    (select(files), edits).prop_map(|(file, edits)| {
        let mut bytes = file.into_bytes();
        for (at, length, splinter) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), splinter.bytes());
        }
        bytes
    })
}

fn any_file() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![9 => damaged(FILES.map(str::to_owned).into()), 1 => any::<Vec<u8>>()]
}

fn awkward_text() -> impl Strategy<Value = String> {
    let words = [
        "no",
        "null",
        "~",
        "007",
        "1e3",
        "0x1F",
        "1_000",
        ".inf",
        "true",
        "- a",
        "a: b",
        "a #b",
        "<<",
        "a, text, tool",
        " a\n b\n",
        "a\r\nb",
    ];
    prop_oneof![
        select(words.map(str::to_owned).to_vec()),
        "[a-z][ -~\n\t\u{85}\u{A0}\u{2028}é🍵]{0,120}"
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_suite_has_cases_or_an_error_on_one_of_its_lines(bytes in any_file()) {
        if let Ok(file) = SuiteFile::parse(&bytes) {
            let lines = 1..=decode_text(&bytes).unwrap().split('\n').count() as u64;
            for problem in file.review(Some(&tea_room().manifest)) {
                prop_assert!(lines.contains(&problem.line), "{problem:?}");
            }
            if let Ok(frozen) = file.frozen_text() {
                prop_assert_eq!(&suite(&frozen).cases, &file.suite().cases);
            }
            prop_assert!(file.into_suite().map_or(true, |suite| !suite.cases.is_empty()));
        }
    }

    #[test]
    fn a_damaged_manifest_loads_only_if_it_is_json(bytes in any_file()) {
        let text = decode_text(&bytes).unwrap_or_default();
        prop_assert!(Manifest::from_json(&text).is_ok() <= parse_foreign_json(&text).is_some());
    }

    #[test]
    fn a_damaged_journal_never_gains_trials(bytes in damaged(vec![crate::journals::complete()])) {
        prop_assert!(Run::read(&bytes[..]).map_or(0, |run| run.attempts().len()) <= 8);
    }

    #[test]
    fn any_text_survives_being_written(text in awkward_text()) {
        let mut call = ExpectedCall::new("brew");
        (call.trims, call.arguments) = (true, Some(json!({ &text: [text] })));
        let written = Suite::new(vec![Case::new(&text, &text, call)]);
        prop_assert_eq!(&suite(&written.to_yaml()), &written);
        prop_assert_eq!(&suite(&written.to_json(None)), &written);
    }

    #[test]
    fn only_a_valid_pattern_matches_and_only_text(source in r"[()\[\]{}?*+|\\^$.a1,<=!:iu🍵-]{0,12}") {
        let pattern = json!({"$pattern": source});
        let is_valid = SuiteFile::parse(crate::support::evals(&json!([{"functionName": "a", "result": pattern}])).as_bytes()).unwrap().problems().is_empty();
        prop_assert!(value_matches(&pattern, &json!("a1🍵")) <= is_valid);
        prop_assert!(!value_matches(&pattern, &json!(1)));
    }
}
