//! Turns that are not a call and its result as the provider gave them.

use gauge_judge::{Mode, Shape, Turn};
use gauge_taxonomy::trial::Reply;
use serde_json::json;

use crate::fixtures::*;
use crate::server::{Act, Server};

const SHAPES: [(Shape, &str); 4] = [
    (Shape::OpenAi, "messages"),
    (Shape::Responses, "input"),
    (Shape::Anthropic, "messages"),
    (Shape::Ollama, "messages"),
];

#[tokio::test]
async fn the_users_answer_follows_the_models_question_in_every_shape_and_mode() {
    let text = r#"Which tea? {"tool": null}"#;
    let mut body = choice(json!({ "content": text, "tool_calls": [] }), "stop");
    body["message"] = json!({ "role": "assistant", "content": text });
    body["content"] = json!([{ "type": "text", "text": text }]);
    body["output"] = json!([{ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] }]);
    let server = Server::acting([Act::ok(body)]).await;
    for (shape, list) in SHAPES {
        for mode in [Mode::Tools, Mode::Json] {
            let judge = judge(&server, |endpoint| {
                (endpoint.shape, endpoint.mode) = (shape, mode)
            });
            let question = ask(&judge).await.reply.unwrap();
            ask_after(&judge, &shop(), &[Turn::answered(question, "Green")]).await;
            let sent = server.seen().pop().unwrap().body;
            let [.., first, question, answer] = &sent[list].as_array().unwrap()[..] else {
                panic!("{sent}");
            };
            assert_eq!(first["content"], "Some tea, please", "{sent}");
            assert!(question["role"] == "assistant" && question.get("tool_calls").is_none());
            assert!(question["content"].to_string().contains("Which tea?"));
            assert_eq!(*answer, json!({ "role": "user", "content": "Green" }));
        }
    }
}

#[tokio::test]
async fn a_reply_from_a_journal_goes_back_as_a_cases_history_would() {
    let server = Server::acting([good()]).await;
    let turns = [Turn::new(
        Reply::calling(vec![add_tea()]),
        vec![json!("In the cart")],
    )];
    for (shape, list) in SHAPES {
        ask_after(
            &judge(&server, |endpoint| endpoint.shape = shape),
            &shop(),
            &turns,
        )
        .await;
        let sent = server.seen().pop().unwrap().body[list].to_string();
        assert_eq!(sent.matches("h00010000").count(), 2, "{sent}");
        assert!(sent.contains("add_item") && sent.contains("In the cart"));
    }
}
