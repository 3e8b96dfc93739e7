//! The embedded judge, and its download from a hub on loopback that serves the cached model.

use std::fs;

use gauge_judge::{Embedded, ErrorKind, Judge, ModelFiles, Request};
use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::JudgeKind;
use gauge_taxonomy::suite::Message;

use crate::fixtures::shop;
use crate::server::{Act, Server};

const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";

fn cached() -> ModelFiles {
    let files = ModelFiles::cached();
    assert_eq!(
        files.missing_bytes(),
        0,
        "this test needs the model: run `cargo xtask test` or `webmcp-gauge model` once"
    );
    files
}

fn real(name: &str) -> Vec<u8> {
    fs::read(cached().folder().join(name)).unwrap()
}

fn sending(bytes: Vec<u8>) -> Act {
    Act::Answer(200, String::new(), bytes)
}

#[tokio::test]
async fn it_picks_by_meaning_and_abstains_off_topic() {
    let judge = Embedded::load(&cached()).unwrap();
    assert_eq!(judge.stamp().kind, JudgeKind::Embedded);
    let chosen = async |tools: &Manifest, text: &str| {
        let messages = [
            Message::User("When do you close?".into()),
            Message::User(text.into()),
        ];
        let reply = judge
            .ask(Request::new(tools, &messages, &[]))
            .await
            .reply
            .unwrap();
        reply.calls.first().map(|call| call.tool.clone())
    };
    for (text, expected) in [
        ("Put two teas in my shopping basket", Some("add_item")),
        ("What time do you open on Sunday?", Some("get_hours")),
        ("Who painted the Sistine Chapel?", None),
        (&"opening hours ".repeat(5000), Some("get_hours")),
    ] {
        assert_eq!(
            chosen(&shop(), text).await.as_deref(),
            expected,
            "{text:.40}"
        );
    }
    assert_eq!(chosen(&Manifest::default(), "").await, None);
}

/// ONNX Runtime gives 0.4841 and -0.0587 for these texts, on the same model.
#[tokio::test]
async fn its_similarities_are_the_models_own() {
    let messages = [Message::User("What time do you open on Sunday?".into())];
    let judge = Embedded::load(&cached()).unwrap();
    let answer = judge.ask(Request::new(&shop(), &messages, &[])).await;
    assert_eq!(
        answer.reply.unwrap().text,
        "similarity: get_hours 0.484, add_item -0.059"
    );
}

#[tokio::test]
async fn a_broken_download_goes_on_with_just_the_missing_file() {
    let acts = [
        sending(real(TOKENIZER)),
        Act::HalfABody,
        sending(real(WEIGHTS)),
    ];
    let (hub, folder) = (Server::acting(acts).await, tempfile::tempdir().unwrap());
    let files = ModelFiles::at(folder.path().join("new"));
    let error = files.fetch(&hub.url, |_| {}).await.unwrap_err();
    assert_eq!(
        error.hint(),
        Some(gauge_taxonomy::Hint::NameModelFolder),
        "{error}"
    );
    assert_eq!(fs::read_dir(files.folder()).unwrap().count(), 1);
    let (missing, mut arrived) = (files.missing_bytes(), 0);
    for _ in 0..2 {
        files
            .fetch(&hub.url, |bytes| arrived += bytes)
            .await
            .unwrap();
    }
    assert_eq!(
        (arrived, files.missing_bytes(), hub.seen().len()),
        (missing, 0, 3)
    );
    assert_eq!(
        hub.seen()[2].path,
        format!(
            "/sentence-transformers/all-MiniLM-L6-v2/resolve/1110a243fdf4706b3f48f1d95db1a4f5529b4d41/{WEIGHTS}"
        )
    );
}

#[tokio::test]
async fn a_mirror_may_have_only_the_main_branch_and_may_redirect() {
    let tokenizer = real(TOKENIZER);
    let hub = Server::start(move |_, seen| match seen.path.as_str() {
        "/blob" => sending(tokenizer.clone()),
        path if path.ends_with("/main/tokenizer.json") => {
            Act::status(302, "").with("location: /blob")
        }
        _ => Act::status(404, ""),
    })
    .await;
    let folder = tempfile::tempdir().unwrap();
    let error = ModelFiles::at(folder.path())
        .fetch(&hub.url, |_| {})
        .await
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("cannot fetch model.safetensors") && error.contains("404"),
        "{error}"
    );
    assert!(folder.path().join(TOKENIZER).exists());
}

#[tokio::test]
async fn a_file_with_another_checksum_is_neither_kept_nor_loaded() {
    let mut altered = real(TOKENIZER);
    altered[1000] ^= 1;
    let (hub, folder) = (
        Server::acting([sending(altered.clone())]).await,
        tempfile::tempdir().unwrap(),
    );
    let files = ModelFiles::at(folder.path());
    let refused = files.fetch(&hub.url, |_| {}).await.unwrap_err();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    fs::write(folder.path().join(TOKENIZER), altered).unwrap();
    for error in [refused, Embedded::load(&files).unwrap_err()] {
        assert_eq!(error.kind(), ErrorKind::Model);
        assert!(error.to_string().contains("checksum"), "{error}");
    }
}

#[tokio::test]
async fn a_429_from_the_hub_is_waited_out_and_a_mirror_gets_no_token() {
    let busy = Act::status(429, "").with("retry-after: 0");
    let hub = Server::acting([busy.clone(), sending(real(TOKENIZER)), busy]).await;
    let folder = tempfile::tempdir().unwrap();
    let files = ModelFiles::at(folder.path()).with_token("hf_for_the_hub");
    let error = files.fetch(&hub.url, |_| {}).await.unwrap_err();
    assert!(folder.path().join(TOKENIZER).exists());
    assert!(error.to_string().contains("HF_TOKEN"), "{error}");
    let seen = hub.seen();
    assert_eq!(seen.len(), 2 + 5);
    assert!(
        seen.iter()
            .all(|any| !any.headers.contains_key("authorization"))
    );
}
