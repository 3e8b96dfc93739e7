//! Arguments where no model gives them: for `smoke`, and for the embedded judge.

use gauge_taxonomy::ErrorKind;
use gauge_taxonomy::page::Tool;
use gauge_taxonomy::run::JudgeKind;
use gauge_taxonomy::suite::{Example, Message};
use gauge_taxonomy::trial::{Cause, Ending, Execution, Outcome, Reply, Unmeasured, Verdict};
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
            return self.case.tool().map(|wanted| {
                Verdict::new(
                    Outcome::WrongTool,
                    format!("chose `{}` instead of `{wanted}`", call.tool),
                )
                .by(&call.tool)
            });
        };
        match Example::make(expected, tool, &self.spoken(), &clock::tomorrow()) {
            Ok(example) => {
                (*call, self.has_guessed) = (example.call, example.guessed);
                None
            }
            Err(_) if self.case.tool().is_none() => Some(Verdict::new(
                Outcome::Declined,
                "only a tool that the case permits was chosen",
            )),
            Err(why) => Some(
                Verdict::new(
                    Outcome::Selected,
                    format!("the choice is right, and was not run: {why}"),
                )
                .by(&call.tool),
            ),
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

    /// A page that refuses arguments which we made up may be right.
    pub(super) fn excuse_guesses(&self, ending: Ending) -> Ending {
        let verdict = ending?;
        let refusal = match verdict.outcome {
            _ if !self.has_guessed => None,
            Outcome::ExecError | Outcome::SilentFail => Some(verdict.reason.clone()),
            Outcome::Ok => self.finished.record.execution().and_then(Execution::rebuff),
            _ => None,
        };
        let Some(refusal) = refusal else {
            return Ok(verdict);
        };
        let why = format!(
            "the call failed on arguments that had to be made up; put real values in the case's `exampleArgs`. Here {refusal}"
        );
        match self.context.kind {
            JudgeKind::Smoke => Err(Unmeasured::new(Cause::NoArguments, why)),
            _ => Ok(
                Verdict::new(Outcome::Selected, format!("the choice is right, but {why}"))
                    .by(verdict.chosen.as_deref().unwrap_or_default()),
            ),
        }
    }
}
