//! Decides a task: by its goal, whatever the path.

use serde_json::{Value, json};

use super::message::Message;
use super::review;
use crate::Hint;
use crate::page::{Capture, Manifest, Tool};
use crate::suite::matcher::try_match;
use crate::suite::{Goal, ToolCall};
use crate::text::abbreviate;
use crate::trial::{Call, Cause, Ending, Execution, Load, Reason, Status, Unmeasured, Verdict};

/// Follows one trial of a task.
///
/// Call [`TaskReferee::begin`], then for each call [`TaskReferee::screen`] and [`TaskReferee::observe`], and last [`TaskReferee::end`].
#[derive(Debug, Clone)]
pub struct TaskReferee<'a> {
    goal: &'a Goal,
    calls: usize,
    /// The calls that did not work, of tools that have not worked since.
    setbacks: Vec<Setback>,
    effect_held_at_start: bool,
    has_changed_something: bool,
    has_result: bool,
}

#[derive(Debug, Clone)]
struct Setback {
    tool: String,
    /// Which call it was, from 1.
    number: usize,
    kind: SetbackKind,
}

#[derive(Debug, Clone)]
enum SetbackKind {
    /// The tool is broken.
    Fault(Box<Verdict>),
    /// It cannot be told whether the call worked.
    Doubt(Unmeasured),
    /// The model's call was wrong, or was rightly refused.
    Slip(Message),
    NoChange(Message),
}

impl<'a> TaskReferee<'a> {
    /// A referee that has seen no call.
    pub fn new(goal: &'a Goal) -> Self {
        Self {
            goal,
            calls: 0,
            setbacks: Vec::new(),
            effect_held_at_start: false,
            has_changed_something: false,
            has_result: false,
        }
    }

    /// Ends the trial before the model is asked, when the page has no tools or the goal holds already.
    /// `effect_holds` is true for a goal with no effect.
    pub fn begin(&mut self, capture: &Capture, load: &Load, effect_holds: bool) -> Option<Ending> {
        if capture.manifest.tools.is_empty() {
            return Some(match (capture.support.denial(), load.obstacle(false)) {
                (Some(denial), _) => Ok(Verdict::because(Reason::WebmcpDenied, denial)),
                (_, Some(obstacle)) => Err(obstacle),
                _ => Ok(Verdict::because(
                    Reason::ToolMissing,
                    "the page offers no tools",
                )),
            });
        }
        self.effect_held_at_start = effect_holds;
        if effect_holds
            && self.goal.result.is_none()
            && self.goal.is_answered_by("").unwrap_or(false)
        {
            let cause = "the task's goal held before any call, so it proves nothing; change the goal, or if an earlier trial left it so on the server";
            return Some(Err(
                Unmeasured::new(Cause::BadCase, cause).with_hint(Hint::Reset)
            ));
        }
        None
    }

    /// What to tell the model in the place of a result, when its call cannot be run.
    pub fn screen(&mut self, call: &ToolCall, offered: &Manifest) -> Option<Value> {
        self.calls += 1;
        let why = match offered.tool(&call.tool) {
            None => "there is no such tool".to_owned(),
            tool => call
                .without_optional_nulls(tool)
                .violations(tool)
                .first()?
                .to_string(),
        };
        self.set_back(
            call,
            SetbackKind::Slip(format!("could not be run: {why}").into()),
        );
        Some(json!({ "error": why }))
    }

    /// Takes in what a call did, and says whether it worked.
    ///
    /// # Errors
    /// With the ending, when the task cannot go on.
    pub fn observe(
        &mut self,
        call: &ToolCall,
        tool: Option<&Tool>,
        execution: &Execution,
    ) -> Result<bool, Box<Ending>> {
        let judged = Call::new(call, tool, execution);
        let ending = review::must_have_run(judged.ending(), Some(execution));
        let has_changed = !judged.is_read_only() && !execution.changes.is_empty();
        self.has_changed_something |= !execution.changes.is_empty();
        self.has_result &= !has_changed;
        if let Some(wanted) = &self.goal.result {
            let structured = execution
                .output
                .as_ref()
                .and_then(|output| output.get("structuredContent"));
            for result in [&execution.normalised()].into_iter().chain(structured) {
                self.has_result |=
                    try_match(wanted, result).map_err(|slow| Box::new(Err(slow.into())))?;
            }
        }
        let kind = match ending {
            Err(doubt) if doubt.kind == Cause::HeldBack => {
                let doubt = match doubt.hint {
                    Some(_) => doubt,
                    None => doubt.with_hint(Hint::AllowWrites),
                };
                return Err(Box::new(Err(doubt)));
            }
            Err(doubt) => SetbackKind::Doubt(doubt),
            Ok(verdict) => match verdict.rule {
                Some(Reason::AwaitingUser) => {
                    SetbackKind::Doubt(Unmeasured::because(Cause::UnclearResult, verdict.message()))
                }
                Some(Reason::Refused) => {
                    SetbackKind::Slip(Message::from("was refused: ").then(verdict.message()))
                }
                Some(Reason::EmptyResult) if judged.is_a_reader() => {
                    SetbackKind::Slip("gave an empty result".into())
                }
                _ if verdict.is_failed_call() => SetbackKind::Fault(Box::new(verdict)),
                _ if verdict.unchanged && !judged.is_a_reader() => {
                    self.set_back(
                        call,
                        SetbackKind::NoChange(
                            Message::from("changed nothing, and ").then(judged.returned()),
                        ),
                    );
                    return Ok(true);
                }
                _ => {
                    self.setbacks.retain(|setback| setback.tool != call.tool);
                    return Ok(true);
                }
            },
        };
        self.set_back(call, kind);
        if matches!(execution.status, Status::Crashed | Status::TimedOut) {
            return Err(Box::new(
                self.miss("the page was left in no state to go on".into()),
            ));
        }
        Ok(false)
    }

    fn set_back(&mut self, call: &ToolCall, kind: SetbackKind) {
        self.setbacks.push(Setback {
            tool: abbreviate(&call.tool, 200),
            number: self.calls,
            kind,
        });
    }

    /// The ending, given the first check of the effect that does not hold, and the model's last words.
    /// It has none if its turns ran out.
    ///
    /// # Errors
    /// When the goal came about with no call's doing, or a call that was not measured may explain the miss.
    pub fn end(&self, effect_missed: Option<String>, last_words: Option<&str>) -> Ending {
        // Some servers leave a model's reasoning in its reply, and the user never reads that.
        let last_words = last_words.and_then(|words| words.rsplit("</think>").next());
        let wanted = |pattern: &Option<Value>| abbreviate(&json!(pattern).to_string(), 200);
        let mut miss = if let Some(check) = effect_missed {
            Message::from("the effect did not come about: ")
                .quoting(&check, "its check is not shown")
        } else if self.goal.result.is_some() && !self.has_result {
            format!(
                "no result that still stands is {}",
                wanted(&self.goal.result)
            )
            .into()
        } else if !self.goal.is_answered_by(last_words.unwrap_or_default())? {
            let said = abbreviate(last_words.unwrap_or_default().trim(), 300);
            Message::from(format!("the answer lacks {}: ", wanted(&self.goal.answer)))
                .quoting(&format!("“{said}”"), "one that is not shown")
        } else if !self.effect_held_at_start && !self.has_changed_something {
            let cause = "the task's effect came about though no call changed anything, so the page or another trial did that; choose an effect that only the task brings about";
            return Err(Unmeasured::new(Cause::BadCase, cause));
        } else {
            return Ok(Verdict::because(Reason::Worked, "the goal holds"));
        };
        if last_words.is_none() {
            miss = Message::from("the turns ran out, and ").then(miss);
        } else if self.calls == 0 {
            miss = Message::from("the model called no tool, and ").then(miss);
        }
        self.miss(miss)
    }

    /// A fault explains a miss before a doubt does, and a doubt before the model's own slip.
    fn miss(&self, miss: Message) -> Ending {
        let rank = |setback: &&Setback| match setback.kind {
            SetbackKind::Fault(_) => 0,
            SetbackKind::Doubt(_) => 1,
            SetbackKind::Slip(_) => 2,
            SetbackKind::NoChange(_) => 3,
        };
        let Some(Setback { tool, number, kind }) = self.setbacks.iter().min_by_key(rank) else {
            return Ok(Verdict::because(Reason::GoalMissed, miss));
        };
        let story = |what: Message| {
            Message::from(format!("call {number}, of `{tool}`, "))
                .then(what)
                .then("; then ")
                .then(miss)
        };
        let verdict = match kind {
            SetbackKind::Fault(fault) => Verdict::because(
                fault.rule.unwrap_or(Reason::Unknown),
                story(Message::from("failed: ").then(fault.message())),
            ),
            SetbackKind::Doubt(doubt) => {
                let cause = story(Message::from("was not measured: ").then(doubt.message()));
                return Err(Unmeasured::because(doubt.kind.clone(), cause).with_hint(doubt.hint));
            }
            SetbackKind::Slip(what) => Verdict::because(Reason::GoalMissed, story(what.clone())),
            SetbackKind::NoChange(what) => {
                Verdict::because(Reason::GoalMissedAfterNoChange, story(what.clone()))
            }
        };
        Ok(verdict.by(tool))
    }
}
