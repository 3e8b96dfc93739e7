//! One page at a time, on which an experiment makes its calls.

use std::collections::BTreeSet;

use gauge_cdp::{Instrument, Recording, Snapshot, Watched};
use gauge_taxonomy::page::Capture;
use gauge_taxonomy::suite::{Example, ExpectedCall, ToolCall};
use gauge_taxonomy::trial::{
    Assessment, Call, CallRecord, Cause, Ending, Execution, Role, Sent, Status, Unmeasured,
};
use gauge_taxonomy::words::Intent;
use serde_json::Value;

use super::answer::{Answer, leaves};
use super::{Experiments, Round, Tried};
use crate::check::plan::{Made, Step, Subject, value_at};
use crate::clock;
use crate::open_page::OpenPage;
use crate::target::{Handle, Target};

/// Two rounds in each of two looks.
const PAGE_SEEDS: u32 = 4;

/// One call of an experiment, with what came of it.
#[derive(Debug, Clone)]
pub(super) struct Observed {
    pub(super) call: ToolCall,
    pub(super) execution: Execution,
    pub(super) watched: Watched,
    pub(super) ending: Ending,
    pub(super) assessment: Assessment,
    pub(super) answer: Answer,
    /// True if we have answered a write of it in its server's place, so that its answer may be that of another call.
    pub(super) was_answered_by_us: bool,
}

impl Observed {
    /// What the call was given for an argument, or for a field of one such as `filters.colour`.
    pub(super) fn given(&self, place: &str) -> Option<&Value> {
        value_at(&self.call.arguments, place)
    }

    /// The same, with null for a value that it was not given.
    pub(super) fn value_of(&self, place: &str) -> &Value {
        self.given(place).unwrap_or(&Value::Null)
    }

    pub(super) fn has_worked(&self) -> bool {
        matches!(self.assessment, Assessment::Works | Assessment::EmptyResult)
            && self.execution.status == Status::Completed
    }
}

/// The way to a tool: a page to start on, the calls to make first, and the tool's own call.
#[derive(Clone, Copy)]
pub(super) struct Route<'a> {
    pub(super) url: &'a Option<String>,
    pub(super) set_up: &'a [Step],
    pub(super) step: &'a Step,
}

impl Subject {
    pub(super) fn route(&self) -> Route<'_> {
        Route {
            url: &self.url,
            set_up: &self.set_up,
            step: &self.step,
        }
    }
}

pub(super) struct Lab<'a> {
    pub(super) experiments: &'a Experiments<'a>,
    pub(super) round: Round,
    page: Option<Box<OpenPage>>,
    /// What `$unique` texts are marked with. It stays over restarts, so that two pages can be compared.
    pub(super) mark: String,
    /// The calls on this page so far, whose results later ones refer to.
    made: Vec<(usize, CallRecord)>,
    /// This page's place in the log of writes. `None` while we answer its writes ourselves.
    writes: Option<usize>,
    /// Whether the page is as it loaded, but for calls that changed nothing that lasts.
    is_pristine: bool,
    /// Whether this page's writes are held, as a call on it was not vouched for.
    is_withholding: bool,
    /// What the readers have answered after the last write, as long as nothing has happened since.
    pub(super) latest_answers: Vec<(ToolCall, Answer)>,
}

/// The names of a page's tools.
pub(super) type Names = BTreeSet<String>;

pub(super) fn names_in(capture: &Capture) -> Names {
    capture
        .manifest
        .tools
        .iter()
        .map(|tool| tool.name.clone())
        .collect()
}

pub(super) fn brief() -> Instrument {
    let mut instrument = Instrument::default();
    instrument.is_brief = true;
    instrument
}

fn unreachable(why: impl Into<String>) -> Unmeasured {
    Unmeasured::new(Cause::SeedFailed, why)
}

impl<'a> Lab<'a> {
    pub(super) fn new(experiments: &'a Experiments<'a>) -> Self {
        Self {
            experiments,
            round: Round::First,
            page: None,
            mark: clock::new_mark(),
            made: Vec::new(),
            writes: None,
            is_pristine: false,
            is_withholding: false,
            latest_answers: Vec::new(),
        }
    }

    pub(super) fn page(&mut self) -> Tried<&mut OpenPage> {
        self.page
            .as_deref_mut()
            .ok_or_else(|| unreachable("no page is open"))
    }

    /// False in a Playwright test, whose one tab cannot be loaded anew.
    pub(super) fn has_fresh_pages(&self) -> bool {
        !self.experiments.chrome.has_a_lent_tab()
    }

    pub(super) async fn close(&mut self) {
        self.latest_answers.clear();
        if let Some(page) = self.page.take() {
            page.close().await;
        }
    }

    /// Opens `url` in a new context. With `answers`, no write of its calls reaches a server.
    pub(super) async fn open(&mut self, url: Option<&str>, answers: Option<&Recording>) -> Tried {
        self.close().await;
        let (chrome, mut limits) = (self.experiments.chrome, self.experiments.limits);
        limits.random_seed = self.random_seed();
        chrome.reset().await?;
        self.page = Some(Box::new(chrome.open_within(url, Some(limits)).await??));
        if self.experiments.is_a_second_look {
            self.page()?.page.be_patient().await?;
        }
        self.made.clear();
        self.is_pristine = true;
        self.is_withholding = false;
        match answers {
            Some(answers) => self.answer_writes(answers)?,
            None => {
                let writes = &mut self.experiments.log().writes;
                self.writes = Some(writes.len());
                writes.push(Vec::new());
            }
        }
        Ok(())
    }

    /// The pages of one round start alike, in every check. A second round or look has other luck, or it would confirm nothing.
    /// An app that writes to a server is not seeded, as its pages would share the ids that they make up as they load.
    fn random_seed(&self) -> Option<u32> {
        let mut subjects = self.experiments.subjects.iter();
        if subjects.any(Subject::sends_any_write) {
            return None;
        }
        Some(2 * u32::from(self.experiments.is_a_second_look) + self.round as u32)
    }

    /// It is never the seed of a page, or the call would draw that page's ids again.
    pub(super) fn seed_of_a_call(&self, luck: u32) -> Option<u32> {
        Some(self.random_seed()? + PAGE_SEEDS * (1 + luck))
    }

    pub(super) fn answer_writes(&mut self, answers: &Recording) -> Tried {
        self.writes = None;
        self.page()?.page.answer_writes(answers);
        Ok(())
    }

    /// Opens a new page, and follows `route` up to its tool's call.
    pub(super) async fn restart(&mut self, route: Route<'_>, answers: Option<&Recording>) -> Tried {
        self.open(route.url.as_deref(), answers).await?;
        self.follow(route).await
    }

    /// The same, but false if `route` has further writers that do not work in a row. A tool that undoes cannot be judged without them.
    pub(super) async fn restart_if_possible(
        &mut self,
        subject: &Subject,
        route: Route<'_>,
    ) -> Tried<bool> {
        let can_do_without =
            route.set_up != subject.set_up && Intent::of(&subject.tool) != Intent::Undoes;
        match self.restart(route, None).await {
            Err(why) if why.kind == Cause::SeedFailed && can_do_without => {
                self.close().await;
                Ok(false)
            }
            restarted => restarted.map(|()| true),
        }
    }

    /// Follows `route` on the page that is open, if the calls so far have left that as it loaded.
    pub(super) async fn share(&mut self, route: Route<'_>) -> Tried {
        if self.page.is_some() && self.is_pristine && self.writes.is_some() {
            return self.follow(route).await;
        }
        self.mark = clock::new_mark();
        self.restart(route, None).await
    }

    pub(super) async fn follow(&mut self, route: Route<'_>) -> Tried {
        // A route may call one tool twice, to come back to a view that another call has left.
        let mut steps = Vec::from_iter(route.set_up);
        steps.retain(|step| !self.has_called(step.tool));
        for step in steps {
            self.go_to(&step.call).await?;
            // Timers that send nothing are run, and not waited for.
            let has_plain_timers = self
                .experiments
                .subject(step.tool)
                .is_some_and(Subject::awaits_its_requests);
            let mut instrument = Instrument::default();
            instrument.is_brief = has_plain_timers && self.has_fresh_pages();
            let observed = self.call(step, &Sent::default(), &instrument).await?;
            if instrument.is_brief
                && observed.has_worked()
                && self.page()?.page.run_timers().await?
            {
                self.page()?.settle_again(&[]).await?;
            }
            if !observed
                .ending
                .is_ok_and(|verdict| verdict.outcome.passes())
            {
                return Err(unreachable(format!(
                    "`{}` did not work again",
                    step.call.tool
                )));
            }
        }
        self.go_to(&route.step.call).await
    }

    /// Goes to the page and the view that `call` names, and waits for its tool.
    pub(super) async fn go_to(&mut self, call: &ExpectedCall) -> Tried {
        self.latest_answers.clear();
        self.is_pristine &= !call.is_elsewhere();
        let page: &mut dyn Handle = self.page()?;
        page.go_to_place_of(call).await?;
        if call.is_elsewhere() || page.capture().manifest.tool(&call.tool).is_none() {
            page.settle_again(std::slice::from_ref(&call.tool)).await?;
        }
        Ok(())
    }

    pub(super) fn has_called(&self, tool: usize) -> bool {
        self.made.iter().any(|(own, _)| *own == tool)
    }

    /// The calls on this page so far.
    pub(super) fn calls(&self) -> impl Iterator<Item = &CallRecord> {
        self.made.iter().map(|(_, made)| made)
    }

    pub(super) fn tool_names(&self) -> Names {
        self.page
            .as_ref()
            .map(|page| names_in(&page.capture))
            .unwrap_or_default()
    }

    pub(super) fn offers(&self, tool: &str) -> bool {
        self.page
            .as_ref()
            .is_some_and(|page| page.capture.manifest.tool(tool).is_some())
    }

    /// True if the tool of this name on the page is `subject`, and not another page's tool of the same name.
    pub(super) fn offers_just(&self, subject: &Subject) -> bool {
        let Some(here) = self
            .page
            .as_ref()
            .and_then(|page| page.capture.manifest.tool(&subject.tool.name))
        else {
            return false;
        };
        let mut all = self.experiments.subjects.iter();
        here.is_alike(&subject.tool) || !all.any(|other| here.is_alike(&other.tool))
    }

    /// The call that `step` stands for on this page.
    pub(super) fn resolve(&self, step: &Step) -> Tried<ToolCall> {
        let page = self
            .page
            .as_ref()
            .ok_or_else(|| unreachable("no page is open"))?;
        let tool = page.capture.manifest.tool(&step.call.tool);
        let tool =
            tool.ok_or_else(|| unreachable(format!("`{}` is not on offer", step.call.tool)))?;
        let expected = step
            .call
            .with_results(&Vec::from_iter(self.calls()), &self.mark);
        let example =
            expected.and_then(|expected| Example::make(&expected, tool, "", &clock::tomorrow()));
        example
            .map(|example| example.call)
            .map_err(|why| Unmeasured::new(Cause::NoArguments, why.to_string()))
    }

    pub(super) async fn call(
        &mut self,
        step: &Step,
        sent: &Sent,
        instrument: &Instrument,
    ) -> Tried<Observed> {
        let call = self.resolve(step)?;
        self.send(step.tool, call, sent, instrument).await
    }

    pub(super) async fn send(
        &mut self,
        index: usize,
        call: ToolCall,
        sent: &Sent,
        instrument: &Instrument,
    ) -> Tried<Observed> {
        self.latest_answers.clear();
        self.set_the_hold(index, &call).await?;
        let page = self.page()?;
        let tool = page.capture.manifest.tool(&call.tool).cloned();
        let (execution, watched) = page.page.invoke_with(&call, instrument).await?;
        let (ending, assessment) =
            Call::new(&call, tool.as_ref(), &execution).assess(&page.page.load(), sent);
        tracing::debug!(
            "an experiment called {}({}): {ending:?}",
            call.tool,
            call.arguments
        );
        let made = CallRecord::new(call.clone(), Role::Expected, Some(execution));
        let execution = made
            .execution
            .clone()
            .unwrap_or_else(|| Execution::new(Status::Completed));
        if let Some(page) = self.writes
            && execution.has_written()
        {
            self.experiments.log().writes[page].push(Made {
                tool: index,
                call: made.clone(),
                mark: self.mark.clone(),
            });
        }
        let has_stopped = matches!(
            execution.status,
            Status::TimedOut | Status::Crashed | Status::AwaitingUser
        );
        self.is_pristine &= execution.changes.is_empty() && !has_stopped;
        if has_stopped {
            self.close().await;
        } else if !execution.changes.is_empty() {
            self.look_at_tools(&execution).await?;
        }
        let observed = Observed {
            answer: self.experiments.answer_of(index, &execution),
            was_answered_by_us: self.writes.is_none()
                && execution.activity.writes().next().is_some(),
            call,
            execution,
            watched,
            ending,
            assessment,
        };
        if observed.has_worked() {
            self.made.push((index, made));
        }
        Ok(observed)
    }

    /// A held call may have put its write off. So the hold stays until a call needs to write, and the timers are run before it ends.
    async fn set_the_hold(&mut self, index: usize, call: &ToolCall) -> Tried {
        let subject = self.experiments.subject(index);
        if subject.is_some_and(Subject::has_sent_a_write) {
            if std::mem::take(&mut self.is_withholding) {
                self.page()?.page.run_timers().await?;
            }
        } else if !self.is_withholding {
            self.is_withholding = !subject.is_some_and(|subject| self.may_write(subject, call));
        }
        let is_withholding = self.is_withholding;
        self.page()?.page.withhold_writes(is_withholding);
        Ok(())
    }

    /// A trial that sent no write has not shown what the tool's writes do. Another call of it may then write only if the tool
    /// is a writer that may write twice, and if the call names no record beyond those of the trial.
    fn may_write(&self, subject: &Subject, call: &ToolCall) -> bool {
        let Ok(usual) = self.resolve(&subject.step) else {
            return false;
        };
        let of_the_trial = leaves(&usual.arguments);
        let given = leaves(&call.arguments);
        let names_another_record = given
            .iter()
            .any(|leaf| leaf.is_an_id() && !of_the_trial.contains(leaf));
        *call == usual || !subject.only_reads() && subject.may_write_again && !names_another_record
    }

    async fn look_at_tools(&mut self, execution: &Execution) -> Tried {
        use gauge_taxonomy::trial::ChangeKind::{Tools, Url};
        if execution.navigated || execution.has_changed(&Tools) || execution.has_changed(&Url) {
            // A call may lead to a page that does not load, which is for its verdict to say.
            if self.page()?.settle_again(&[]).await.is_err() {
                self.close().await;
            }
        }
        Ok(())
    }

    /// Makes a call of `subject` that no later call refers to.
    pub(super) async fn call_aside(&mut self, subject: &Subject, step: &Step) -> Tried<Observed> {
        let made = self.made.len();
        let observed = self.call(step, &subject.sent, &brief()).await;
        self.keep_calls(made);
        observed
    }

    /// Forgets all but the first `count` calls on this page.
    pub(super) fn keep_calls(&mut self, count: usize) {
        self.made.truncate(count);
    }

    /// A snapshot once the toasts of the calls so far have gone.
    pub(super) async fn lasting_snapshot(
        &mut self,
        groups: Option<&[Vec<String>]>,
    ) -> Tried<Snapshot> {
        self.page()?.page.run_timers().await?;
        self.snapshot(groups).await
    }

    /// See [`gauge_cdp::Page::snapshot`].
    pub(super) async fn snapshot(&mut self, groups: Option<&[Vec<String>]>) -> Tried<Snapshot> {
        Ok(self.page()?.page.snapshot(groups).await?)
    }
}
