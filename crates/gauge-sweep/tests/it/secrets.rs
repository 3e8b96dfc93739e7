//! Secrets that a page, a tool or an endpoint echoes.

use gauge_judge::Answer;
use gauge_sweep::secrets::{Secrets, in_address, in_headers, in_stored};
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::Reply;
use serde_json::json;

use crate::fixtures::*;

fn secrets(values: &[&str]) -> Secrets {
    let secrets = Secrets::default();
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
    let words = secrets(&[KEY, "main", "search", "bad_args", "object"]);
    folder.fill(sweep(&header, &judge).secrets(&words)).await;
    assert!(!folder.text().contains("Zq81"), "{}", folder.text());
    folder.fill(sweep(&header, &judge)).await;
    assert_eq!(
        (endings(&folder.run()), judge.asked().len()),
        (
            vec!["1:1:s0 bad_args".to_owned(), "1:1:s1 bad_args".to_owned()],
            2
        )
    );
}

fn pairs(values: &[(&str, &str)]) -> Vec<(String, String)> {
    values
        .iter()
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect()
}

#[test]
fn tokens_are_found_in_their_usual_wrappings_and_plain_words_are_not_tokens() {
    let secrets = Secrets::default();
    secrets.extend(in_stored(&pairs(&[
        ("persist:root", r#"{"user":"{\"refresh\":\"rf_71hd02kq\",\"role\":\"admin\"}","cart":["Green teapot"]}"#),
        ("prefs", "%7B%22csrf%22%3A%22zz-91-aa%22%7D"),
        ("connect.sid", "s%3AkJ81nnQ2xp.c2lnbmVk"),
        // {"access_token":"at_5512_qq"}
        ("sb", "base64-eyJhY2Nlc3NfdG9rZW4iOiJhdF81NTEyX3FxIn0"),
        ("db", r#"{"id":"discussion-1","body":"Pizza on Thursday? Order laptops."}"#),
("view", "search"),
        ("session_count", "1000"),
        ("locale", "en-GB"),
    ])));
    secrets.extend(in_headers(&pairs(&[
        ("Authorization", "Bearer dG9rZW4="),
        ("Cookie", "a=Zmlyc3Q=; b=c2Vjb25kcw=="),
        ("X-Api-Key", "s3cret"),
        ("X-Env", "staging"),
    ])));
    secrets.extend(in_address(
        "https://a.example/?view=orders&access_token=tk%2F9917#id=8c1f0a77b3e94d52a6f1",
    ));
    assert!(
        in_address("https://a.example/blog/ten-teas-of-2027?variant=degraded&page=2").is_empty()
    );
    let tokens = "rf_71hd02kq zz-91-aa kJ81nnQ2xp s:kJ81nnQ2xp.c2lnbmVk at_5512_qq dG9rZW4= Zmlyc3Q= c2Vjb25kcw== s3cret tk/9917 8c1f0a77b3e94d52a6f1";
    for token in tokens.split(' ') {
        assert_eq!(
            secrets.redact(&format!("got {token} here")),
            "got [redacted] here"
        );
    }
    let plain = "admin search 1000 en-GB staging orders Green teapot degraded discussion-1 Thursday? laptops.";
    assert_eq!(secrets.redact(plain), plain);
}
