//! Secrets that a page, a tool or an endpoint echoes.

use gauge_judge::Answer;
use gauge_sweep::{Event, Journal, Secrets};
use gauge_taxonomy::{Reply, ToolCall};
use serde_json::json;

use crate::fixtures::*;

fn secrets(values: &[&str]) -> Secrets {
    let mut secrets = Secrets::default();
    secrets.extend(values.iter().map(|value| value.to_string()));
    secrets
}

#[test]
fn a_secret_is_masked_whole_encoded_or_cut_off_and_other_words_are_not() {
    let secrets = secrets(&["sk-Zq81/mmWv0pL3x", "dark", "1", "true"]);
    for (text, expected) in [
        ("key=sk-Zq81/mmWv0pL3x!", "key=[redacted]!"),
        ("?k=sk-Zq81%2FmmWv0pL3x", "?k=[redacted]"),
        ("got sk-Zq81/mmWv…", "got [redacted]…"),
        ("theme=dark, darker", "theme=[redacted], darker"),
        ("1 is true", "1 is true"),
    ] {
        assert_eq!(secrets.redact(text), expected);
    }
}

#[test]
fn a_secret_is_found_in_json_within_json_and_under_a_schemas_own_keys() {
    let stored = r#"{"token":"Zq81mmWv0pL3x"}"#;
    let secrets = secrets(&[stored, "Zq81-second-value", "48151623"]);
    for value in [
        json!({ "raw": json!({ "content": stored }).to_string() }),
        json!({ "inputSchema": { "properties": { "status": { "default": "Zq81-second-value" } } } }),
        json!({ "output": { "Zq81-second-value": 48_151_623, "tool": "Zq81-second-value" } }),
    ] {
        let line = secrets.to_json(&value);
        assert!(
            line.contains("[redacted]") && !line.contains("Zq81") && !line.contains("4815"),
            "{line}"
        );
    }
}

#[tokio::test]
async fn the_journal_holds_none_and_still_resumes_when_one_is_a_word_of_ours() {
    const KEY: &str = "sk-Zq81mmWv0pL3x";
    let judge = Scripted::new(|_| {
        let mut reply = Reply::calling(vec![ToolCall::new("search", json!({ KEY: KEY }))]);
        (reply.text, reply.raw) = (format!("Use {KEY}"), json!({ "echo": KEY }).to_string());
        Answer::new(Ok(reply))
    });
    let (folder, header) = (Folder::new(), header(searches(2)));
    let mut journal = Journal::create(
        folder.0.path(),
        header.clone(),
        secrets(&[KEY, "main", "search", "bad_args", "object"]),
    )
    .unwrap();
    sweep(&judge)
        .run(&mut journal, &|_: Event<'_>| {}, std::future::pending())
        .await
        .unwrap();
    drop(journal);
    assert!(!folder.text().contains("Zq81"), "{}", folder.text());
    folder.fill(&header, sweep(&judge)).await;
    assert_eq!(
        (endings(&folder.run()), judge.asked().len()),
        (
            vec!["1:1:s0 bad_args".to_owned(), "1:1:s1 bad_args".to_owned()],
            2
        )
    );
}
