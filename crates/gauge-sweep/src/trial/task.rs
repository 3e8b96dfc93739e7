//! A trial of a task: the model calls what it likes, and the goal is looked at before and after.

use std::ops::ControlFlow;

use gauge_judge::Turn;
use gauge_taxonomy::suite::{Goal, ToolCall};
use gauge_taxonomy::trial::{
    CallRecord, Cause, Ending, Execution, Reply, Role, Step, TaskReferee, Unmeasured,
};
use serde_json::{Value, json};

use super::Trial;
use super::execute_policy::held_back;
use crate::chooser::Chooser;
use crate::target::Handle;

fn needs_a_model() -> Unmeasured {
    Unmeasured::new(Cause::BadCase, "a task needs a model and a live page")
}

impl<'a> Trial<'a> {
    pub(super) async fn task(&mut self, page: &mut dyn Handle, goal: &'a Goal) -> Ending {
        let mut referee = TaskReferee::new(goal);
        let missed = page
            .page()
            .ok_or_else(needs_a_model)?
            .first_missed(&goal.effect)
            .await?;
        if let Some(ending) = referee.begin(page.capture(), &page.load(), missed.is_none()) {
            return ending;
        }
        if let Chooser::Agent(agent) = self.context.chooser {
            return crate::agent::score(self, page, agent.as_ref(), Some((referee, goal))).await;
        }
        let last_words = match self.converse(page, &mut referee).await? {
            ControlFlow::Break(ending) => return ending,
            ControlFlow::Continue(words) => words,
        };
        let missed = page
            .page()
            .ok_or_else(needs_a_model)?
            .missed_effect(&goal.effect)
            .await?;
        referee.end(missed, last_words.as_deref())
    }

    /// Asks and calls until the model has finished, and gives its last words. It has none if its turns run out.
    async fn converse(
        &mut self,
        page: &mut dyn Handle,
        referee: &mut TaskReferee<'_>,
    ) -> Result<ControlFlow<Ending, Option<String>>, Unmeasured> {
        let Chooser::Judge(judge) = self.context.chooser else {
            return Err(needs_a_model());
        };
        let mut user_replies = self.case.replies.iter();
        for turns_left in (0..self.case.turns(self.context.settings.max_steps)).rev() {
            let view = self.arm_view.view(page.capture());
            let as_said = match self.script.pop_front() {
                Some(reply) => reply,
                None => {
                    let answer = self.ask(judge.as_ref(), &view).await;
                    self.account(answer)?
                }
            };
            self.replies.push(as_said.clone());
            let mut reply: Reply = as_said.clone();
            for call in &mut reply.calls {
                call.tool = view.tools.page_name(&call.tool);
            }
            let calls = reply.calls.clone();
            self.finished.record.steps.push(Step::new(reply));
            if calls.is_empty() {
                match user_replies.next() {
                    Some(next) if turns_left > 0 => self.turns.push(Turn::answered(as_said, next)),
                    _ => return Ok(ControlFlow::Continue(Some(as_said.text))),
                }
                continue;
            }
            let mut outputs = Vec::new();
            for call in calls {
                match self.make_chosen(page, referee, call).await? {
                    ControlFlow::Break(ending) => return Ok(ControlFlow::Break(ending)),
                    ControlFlow::Continue(output) => outputs.push(output),
                }
            }
            self.turns.push(Turn::new(as_said, outputs));
        }
        Ok(ControlFlow::Continue(None))
    }

    /// Runs one call, and gives what to tell the model.
    async fn make_chosen(
        &mut self,
        page: &mut dyn Handle,
        referee: &mut TaskReferee<'_>,
        call: ToolCall,
    ) -> Result<ControlFlow<Ending, Value>, Unmeasured> {
        let view = self.arm_view.view(page.capture());
        if let Some(error) = referee.screen(&call, view.tools.scored()) {
            self.note_chosen(call, None, false);
            return Ok(ControlFlow::Continue(error));
        }
        if let Some(why) = held_back(self.context.settings.execute, page, &call) {
            return Err(why);
        }
        let execution = self.invoke(page, &call, None, json!({})).await?;
        let observed = referee.observe(&call, view.capture.manifest.tool(&call.tool), &execution);
        let output = execution.normalised();
        self.note_chosen(call, Some(execution), matches!(observed, Ok(true)));
        if let Err(ending) = observed {
            return Ok(ControlFlow::Break(*ending));
        }
        page.settle_again(&[]).await?;
        Ok(ControlFlow::Continue(output))
    }

    pub(crate) fn note_chosen(
        &mut self,
        call: ToolCall,
        execution: Option<Execution>,
        has_worked: bool,
    ) {
        let mut made = CallRecord::new(call, Role::Chosen, execution);
        made.failed = !has_worked;
        self.note(made);
    }
}
