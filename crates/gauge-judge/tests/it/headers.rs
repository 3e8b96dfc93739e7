//! `--judge-header`.

use gauge_judge::{Endpoint, Judge, Remote, Shape};
use serde_json::json;

use crate::fixtures::*;
use crate::server::{Act, Server};

fn headers(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    let owned = |(name, value): &(&str, &str)| ((*name).to_owned(), (*value).to_owned());
    pairs.iter().map(owned).collect()
}

#[tokio::test]
async fn a_header_is_sent_in_every_shape_replaces_ours_and_is_never_shown() {
    let echo = json!({ "message": "neither tenant-Vk27-north nor Vk27-opaque-token" });
    let server = Server::acting([error(401, echo)]).await;
    for shape in [
        Shape::OpenAi,
        Shape::Responses,
        Shape::Anthropic,
        Shape::Ollama,
    ] {
        let judge = judge(&server, |endpoint| {
            (endpoint.shape, endpoint.key) = (shape, Some("key".into()));
            endpoint.headers = headers(&[
                ("X-Tenant", " tenant-Vk27-north"),
                ("Authorization", "Token Vk27-opaque-token"),
            ]);
        });
        let shown = format!("{:?} {:?} {judge:?}", ask(&judge).await, judge.stamp());
        assert!(!shown.contains("Vk27"), "{shown}");
        let sent = server.seen().pop().unwrap().headers;
        assert_eq!(
            [&sent["x-tenant"], &sent["authorization"]],
            ["tenant-Vk27-north", "Token Vk27-opaque-token"]
        );
    }
}

#[tokio::test]
async fn a_value_that_is_no_key_does_not_change_the_models_call() {
    let arguments = json!({ "item": "Darjeeling tea" });
    let server = Server::acting([Act::ok(calling("add_item", arguments.clone()))]).await;
    let judge = judge(&server, |endpoint| {
        endpoint.headers = headers(&[("X-Title", "Darjeeling tea")])
    });
    let reply = ask(&judge).await.reply.unwrap();
    assert_eq!(reply.calls[0].arguments, arguments);
    assert!(!reply.raw.contains("Darjeeling"));
}

#[test]
fn an_unusable_header_is_refused_unquoted() {
    for header in [
        ("Bearer Vk27", "x"),
        ("", "Vk27"),
        ("a", "Vk27\nb: c"),
        ("Content-Length", "1"),
    ] {
        let mut endpoint = Endpoint::new("m", "http://localhost/v1");
        endpoint.headers = headers(&[header]);
        let refusal = Remote::new(endpoint).unwrap_err().to_string();
        assert!(!refusal.contains("Vk27"), "{refusal}");
    }
}
