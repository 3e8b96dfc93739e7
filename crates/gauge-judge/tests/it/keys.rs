//! A key goes to its endpoint, and nowhere else.

use gauge_judge::{Endpoint, Judge, Remote};
use serde_json::json;

use crate::fixtures::*;
use crate::server::{Act, Server};

const KEY: &str = "sk-Zq81/mmWv0pL3xTt5Rr";

#[tokio::test]
async fn a_key_is_trimmed_and_none_is_sent_without_one() {
    let server = Server::acting([good()]).await;
    for (key, sent) in [
        (Some(format!("{KEY}\r\n")), Some(format!("Bearer {KEY}"))),
        (Some(" ".into()), None),
        (None, None),
    ] {
        ask(&judge(&server, |endpoint| endpoint.key = key)).await;
        assert_eq!(
            server.seen().pop().unwrap().headers.remove("authorization"),
            sent
        );
    }
}

#[tokio::test]
async fn an_echoed_key_is_in_no_answer_stamp_or_debug_form() {
    let placings: [fn(&mut Endpoint); 5] = [
        |endpoint| endpoint.key = Some(KEY.into()),
        |endpoint| endpoint.base_url += &format!("?key={KEY}"),
        |endpoint| drop(endpoint.extra.insert("api_key".into(), json!(KEY))),
        |endpoint| {
            drop(
                endpoint
                    .extra
                    .insert("fallbacks".into(), json!([{ "api_key": KEY }])),
            )
        },
        |endpoint| {
            let user = format!("//{}@", KEY.replace('/', "%2F"));
            endpoint.base_url = endpoint.base_url.replace("//", &user);
        },
    ];
    for place in placings {
        for act in [
            Act::status(
                401,
                json!({ "error": { "message": format!("Incorrect API key provided: {KEY}") } }),
            ),
            Act::status(401, json!({ "error": KEY }).to_string().replace('/', "\\/")),
            Act::status(500, format!("{} {KEY}", "x".repeat(388))),
            Act::ok(saying(KEY)),
            Act::HangUp,
        ] {
            let server = Server::acting([act]).await;
            let judge = judge(&server, place);
            let shown = format!("{:?} {:?} {judge:?}", ask(&judge).await, judge.stamp());
            assert!(!shown.contains("Zq81"), "{shown}");
        }
    }
}

#[tokio::test]
async fn a_placeholder_key_does_not_change_what_the_model_said() {
    let server = Server::acting([good()]).await;
    let answer = ask(&judge(&server, |endpoint| {
        endpoint.key = Some("item".into())
    }))
    .await;
    assert_eq!(answer.reply.unwrap().calls, [add_tea()]);
}

#[test]
fn a_key_with_a_line_break_is_refused_unquoted() {
    let mut endpoint = Endpoint::new("m", "http://localhost/v1");
    endpoint.key = Some(format!("{KEY}\nmore"));
    let message = Remote::new(endpoint).unwrap_err().to_string();
    assert!(
        message.contains("line break") && !message.contains("Zq81"),
        "{message}"
    );
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Server::acting([good()]).await;
    let server =
        Server::acting([Act::status(307, "").with(&format!("location: {}", elsewhere.url))]).await;
    assert!(
        ask(&judge(&server, |endpoint| endpoint.key = Some(KEY.into())))
            .await
            .is_fatal
    );
    assert!(elsewhere.seen().is_empty());
}
