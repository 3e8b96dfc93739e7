//! Arguments where no model gives them: for `smoke`, and for the embedded judge.

use gauge_taxonomy::ErrorKind;
use gauge_taxonomy::page::Tool;

use gauge_taxonomy::suite::{Example, Message};
use gauge_taxonomy::trial::{Cause, Reply, Unmeasured, Verdict, review};
use serde_json::json;

use super::Trial;
use super::arm_view::ShownTools;
use crate::clock;

impl Trial<'_> {
    pub(super) fn next_required_call(&mut self, view: &ShownTools) -> Result<Reply, Unmeasured> {
        let required = self.case.required_calls();
        let Some(expected) = required.get(self.turns.len()) else {
            return Ok(Reply::default());
        };
        let absent = Tool::new(&expected.tool, "").with_schema(json!(true));
        let tool = view.tools.scored().tool(&expected.tool).unwrap_or(&absent);
        let record = &mut self.finished.record;
        if record.mark.is_none() && expected.is_marked() {
            record.mark = Some(clock::new_mark());
        }
        let example = expected
            .with_results(
                &Vec::from_iter(record.made()),
                record.mark.as_deref().unwrap_or_default(),
            )
            .and_then(|expected| {
                Example::make(&expected, tool, &self.spoken(), &clock::tomorrow())
            });
        let example = example.map_err(|why| match why.kind() {
            ErrorKind::Limit => Unmeasured::new(Cause::BadCase, why.to_string()),
            _ => Unmeasured::new(Cause::NoArguments, why.to_string()),
        })?;
        self.has_guessed |= example.guessed;
        Ok(Reply::calling(vec![example.call]))
    }

    /// The embedded judge only selects. Where it is right, the case gives the arguments.
    pub(super) fn supply_arguments(
        &mut self,
        reply: &mut Reply,
        view: &ShownTools,
    ) -> Option<Verdict> {
        let call = reply.calls.first_mut()?;
        let candidates = if self.case.tool().is_some() {
            self.case.required_calls()
        } else {
            self.case.calls()
        };
        let Some((expected, tool)) = candidates
            .iter()
            .find(|expected| expected.accepts(&call.tool))
            .zip(view.tools.scored().tool(&call.tool))
        else {
            return review::wrong_choice(self.case, &call.tool);
        };
        match Example::make(expected, tool, &self.spoken(), &clock::tomorrow()) {
            Ok(example) => {
                *call = example.call;
                self.has_guessed = example.guessed;
                None
            }
            Err(why) => Some(review::right_choice_not_run(self.case, &call.tool, &why)),
        }
    }

    /// Everything that the user said, the latest first.
    fn spoken(&self) -> String {
        let said = self.case.messages.iter().rev().filter_map(|message| {
            if let Message::User(text) = message {
                Some(text.as_str())
            } else {
                None
            }
        });
        Vec::from_iter(
            self.case
                .replies
                .iter()
                .rev()
                .map(String::as_str)
                .chain(said),
        )
        .join("\n")
    }
}
