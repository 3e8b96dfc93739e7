//! The plainest request that should draw a call.

use gauge_taxonomy::Hint;
use gauge_taxonomy::page::{Manifest, Tool};
use gauge_taxonomy::suite::Message;
use gauge_taxonomy::trial::{Cause, Unmeasured};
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
    let (why, hint) = match &answer.reply {
        Ok(reply) if reply.calls.is_empty() => {
            answer.failed_reply = Some(reply.raw.clone());
            ("its server may drop tools", Some(Hint::UseJsonMode))
        }
        Err(slip) if slip.kind.is_slip() => (slip.cause.as_str(), slip.hint),
        _ => return answer,
    };
    answer.reply = Err(Unmeasured::new(
        Cause::JudgeCannotCall,
        format!("the judge called no tool when plainly asked to: {why}"),
    )
    .with_hint(hint));
    answer.is_fatal = true;
    answer
}
