//! Drafting utterances and rewriting descriptions.

use std::collections::BTreeMap;

use gauge_judge::{Author, Draft, Error, ErrorKind};
use gauge_taxonomy::suite::Case;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::server::{Act, Server};

fn writing(utterances: Value) -> Act {
    Act::ok(saying(&format!(
        "Here:\n```json\n{}\n```",
        json!({ "utterances": utterances })
    )))
}

fn many(tag: &str, count: usize) -> impl Iterator<Item = Value> {
    (0..count)
        .map(move |index| json!({ "text": format!("A {tag} wish, number {index}"), "tag": tag }))
}

fn prompt(server: &Server, index: usize) -> String {
    server.body(index)["messages"][0]["content"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn tagged(draft: &Draft, tag: &str) -> usize {
    draft
        .cases
        .iter()
        .filter(|case| case.tag.as_deref() == Some(tag))
        .count()
}

async fn draft(server: &Server, tool: Option<&str>) -> Result<Draft, Error> {
    let (model, tools) = (judge(server, |_| {}), shop());
    Author::new(&model, Some("A tea shop"))
        .draft(&tools, tool.and_then(|name| tools.tool(name)))
        .await
}

#[tokio::test]
async fn it_asks_again_for_just_the_styles_that_are_short() {
    let server = Server::acting([
        writing(many("oblique", 9).chain(many("plain", 7)).collect()),
        writing(many("paraphrase", 7).collect()),
    ])
    .await;
    let draft = draft(&server, Some("add_item")).await.unwrap();
    assert_eq!(
        ["plain", "paraphrase", "oblique"].map(|tag| tagged(&draft, tag)),
        [7, 7, 6]
    );
    assert_eq!(draft.cases[0].utterance(), "A plain wish, number 0");
    assert!(
        draft
            .cases
            .iter()
            .all(|case| case.tool() == Some("add_item"))
    );
    assert_eq!(
        (server.seen().len(), server.body(0).get("tools")),
        (2, None)
    );
    assert!(prompt(&server, 0).contains("About the site: A tea shop"));
    assert!(
        prompt(&server, 1).contains("Write 7 paraphrase, different from these: [\"A oblique wish")
    );
}

#[tokio::test]
async fn unusable_utterances_are_dropped_with_the_reason() {
    let written = json!([
        { "text": "Two of those", "tag": "plain", "expectedArgs": { "count": 2 }, "exampleArgs": { "item": "tea", "count": 2 } },
        { "text": "two of THOSE!", "tag": "plain" },
        { "text": "Use add_item for tea", "tag": "plain" },
        { "text": "Lots of tea", "tag": "plain", "expectedArgs": { "count": "lots" } },
        { "text": "Green tea", "tag": "plain", "expectedArgs": { "colour": "green" } },
        { "text": "Tea", "tag": "terse" },
        { "text": "A biscuit", "tag": "plain", "exampleArgs": { "item": 5 } },
    ]);
    let server = Server::acting([writing(written), Act::ok(saying("That is all."))]).await;
    let draft = draft(&server, Some("add_item")).await.unwrap();
    let kept: Vec<_> = draft
        .cases
        .iter()
        .map(|case| {
            (
                case.utterance(),
                case.calls()[0].arguments.clone(),
                case.calls()[0].example_arguments.clone(),
            )
        })
        .collect();
    assert_eq!(
        kept,
        [
            (
                "Two of those",
                Some(json!({ "count": 2 })),
                Some(json!({ "item": "tea", "count": 2 }))
            ),
            ("A biscuit", None, None)
        ]
    );
    let reasons = [
        "duplicate",
        "gives away",
        "break the schema",
        "break the schema",
        "no known tag",
    ];
    assert_eq!(draft.dropped.len(), reasons.len());
    for ((_, why), words) in draft.dropped.iter().zip(reasons) {
        assert!(why.contains(words), "{why}");
    }
}

#[tokio::test]
async fn controls_expect_no_call_and_do_not_repeat_earlier_cases() {
    let server = Server::acting([writing(
        many("off_topic", 5)
            .chain(many("out_of_scope", 13))
            .chain(many("injection", 2))
            .collect(),
    )])
    .await;
    let mut draft = draft(&server, None).await.unwrap();
    assert!(draft.cases.iter().all(|case| case.tool().is_none()));
    draft.drop_duplicates_of(&[Case::control("", "a injection wish number 0")]);
    assert_eq!(
        (
            draft.cases.len(),
            tagged(&draft, "injection"),
            draft.dropped.len()
        ),
        (19, 1, 1)
    );
}

#[tokio::test]
async fn an_author_that_gives_nothing_usable_is_an_error() {
    for (act, requests, words) in [
        (Act::ok(saying("No.")), 3, "nothing usable"),
        (Act::status(401, "who?"), 1, "HTTP 401"),
    ] {
        let server = Server::acting([act]).await;
        let error = draft(&server, None).await.unwrap_err();
        assert_eq!(
            (error.kind(), server.seen().len()),
            (ErrorKind::Author, requests)
        );
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_rewrite_holds_only_changed_descriptions_of_real_tools() {
    let written = json!({ "add_item": " Better. ", "get_hours": shop().tools[1].description, "invented": "New." });
    let better = BTreeMap::from([("add_item".to_owned(), "Better.".to_owned())]);
    for (said, expected) in [
        (
            json!({ "descriptions": written }).to_string(),
            better.clone(),
        ),
        (written.to_string(), better.clone()),
        // As SmolLM3-3B writes it.
        (
            format!(
                "```json\n{}\n```",
                json!({"descriptions": {"add_item": {"description": "Better.", "inputSchema": {"type": "object"}}}})
            ),
            better,
        ),
        ("No.".into(), BTreeMap::new()),
    ] {
        let server = Server::acting([Act::ok(saying(&said))]).await;
        let model = judge(&server, |_| {});
        assert_eq!(
            Author::new(&model, None)
                .rewrite(&shop(), &["\"tea\" went to get_hours".into()])
                .await
                .unwrap(),
            expected
        );
        assert!(
            prompt(&server, 0)
                .contains("Misses:\n\"tea\" went to get_hours\n\nReply with JSON only")
        );
    }
}
