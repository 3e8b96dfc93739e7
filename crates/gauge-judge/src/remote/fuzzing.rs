//! The body of the fuzz target `reply`. No other build exports it.

#![allow(unexpected_cfgs, reason = "cargo-fuzz sets `fuzzing`")]

#[cfg(any(fuzzing, test))]
mod target {
    use std::sync::LazyLock;

    use gauge_taxonomy::page::{Manifest, Tool};
    use gauge_taxonomy::suite::Message;
    use gauge_taxonomy::text::parse_foreign_json;
    use serde_json::json;

    use crate::remote::{Offer, Response, failure};
    use crate::{Endpoint, Mode, Remote, Request, Shape, Turn};

    /// They send nothing.
    static JUDGES: LazyLock<Vec<Remote>> = LazyLock::new(|| {
        let judge = |shape, mode| {
            let mut endpoint = Endpoint::new("model", "http://127.0.0.1/v1");
            (endpoint.shape, endpoint.mode) = (shape, mode);
            Remote::new(endpoint).unwrap()
        };
        [
            Shape::OpenAi,
            Shape::Responses,
            Shape::Anthropic,
            Shape::Ollama,
        ]
        .into_iter()
        .flat_map(|shape| [judge(shape, Mode::Tools), judge(shape, Mode::Json)])
        .collect()
    });

    impl Remote {
        /// Reads `bytes` as an error, and as a reply in each shape and mode, which it then replays
        /// in a next request. Gives how many of the readings are answers.
        pub fn fuzz(bytes: &[u8]) -> usize {
            let mut response = Response {
                status: 400,
                headers: Default::default(),
                body: String::from_utf8_lossy(bytes).into_owned(),
                json: None,
            };
            let body = parse_foreign_json(&response.body).unwrap_or_default();
            let tools = Manifest::new(vec![Tool::new("tea.brew", "Brews tea.")]);
            let offer = Offer::new(&tools, Mode::Tools);
            assert!(failure::find(&response, &body, &JUDGES[0].endpoint, &offer).is_some());
            response.status = 200;
            let messages = [Message::User("Tea, please.".to_owned())];
            let answer = |judge: &Remote| {
                let offer = Offer::new(&tools, judge.endpoint.mode);
                let request = Request::new(&tools, &messages, &[]);
                let usage = judge.endpoint.shape.usage(&body);
                let reply = judge
                    .read(&response, &body, &request, &offer, usage.as_ref())
                    .ok()?;
                let outputs = vec![json!({}); reply.calls.len()];
                let turns = [Turn::new(reply, outputs)];
                Some(judge.body(&Request::new(&tools, &messages, &turns), &offer))
            };
            JUDGES.iter().filter_map(answer).count()
        }
    }

    #[test]
    fn the_target_reaches_the_readers() {
        let declines = br#"{"choices": [{"message": {"content": "{\"tool\": null}"}}]}"#;
        assert_eq!((Remote::fuzz(declines), Remote::fuzz(b"<html>")), (2, 0));
    }
}
