//! The plainest request that should draw a call.

use gauge_taxonomy::{Cause, Manifest, Message, Tool, Unmeasured};
use serde_json::json;

use crate::{Answer, Judge, Request};

pub(crate) async fn ask(judge: &(impl Judge + ?Sized)) -> Answer {
    let schema = json!({"type": "object", "properties": {"city": {"type": "string", "description": "The city's name."}}});
    let tools = Manifest::new(vec![
        Tool::new("get_weather", "Gets the current weather in a city.").with_schema(schema),
    ]);
    let messages = [Message::User(
        "What is the weather in Oslo right now?".to_owned(),
    )];
    let mut answer = judge.ask(Request::new(&tools, &messages, &[])).await;
    let why = match &answer.reply {
        Ok(reply) if reply.calls.is_empty() => {
            answer.failed_reply = Some(reply.raw.clone());
            "its server may drop tools; choose a model with tool calling, or pass --judge-mode json"
        }
        Err(slip) if slip.kind.is_slip() => &slip.cause,
        _ => return answer,
    };
    answer.reply = Err(Unmeasured::new(
        Cause::JudgeCannotCall,
        format!("the judge called no tool when plainly asked to: {why}"),
    ));
    answer.is_fatal = true;
    answer
}
