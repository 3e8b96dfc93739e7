//! One trial: open, seed, ask, execute, observe.

mod arguments;
mod lens;
mod restraint;

use std::sync::Arc;
use std::time::Instant;

use gauge_judge::{Answer, Request, Turn};
use gauge_taxonomy::{
    Capture, Case, Cause, Ending, Execution, JudgeKind, Made, Referee, Reply, Role, Settings,
    Status, Step, ToolCall, TrialKey, TrialRecord, Unmeasured, Verdict,
};
use serde_json::json;

use crate::target::{Handle, Opener};
use crate::{Chooser, clock};
use restraint::held_back;

pub(crate) use lens::Lens;
#[cfg(feature = "chrome")]
pub(crate) use restraint::is_local;

/// What all trials of a run have in common.
pub(crate) struct Bench<'a> {
    pub(crate) target: &'a dyn Opener,
    pub(crate) chooser: &'a Chooser,
    pub(crate) kind: JudgeKind,
    pub(crate) settings: &'a Settings,
}

pub(crate) struct Finished {
    pub(crate) record: TrialRecord,
    /// The page as the trial began.
    pub(crate) capture: Option<Arc<Capture>>,
    /// Whether every other trial would fail too.
    pub(crate) is_fatal: bool,
}

pub(crate) struct Trial<'a> {
    bench: &'a Bench<'a>,
    lens: &'a Lens<'a>,
    pub(crate) case: &'a Case,
    pub(crate) referee: Referee<'a>,
    pub(crate) finished: Finished,
    turns: Vec<Turn>,
    has_guessed: bool,
}

impl<'a> Trial<'a> {
    pub(crate) async fn run(
        bench: &'a Bench<'a>,
        lens: &'a Lens<'a>,
        case: &'a Case,
        key: TrialKey,
    ) -> Finished {
        let started = Instant::now();
        let mut record = TrialRecord::new(
            key,
            case.tool(),
            Err(Unmeasured::new(Cause::BrowserLost, "the trial did not end")),
        );
        record.started_at = clock::now();
        let turns = match bench.kind {
            JudgeKind::Embedded => Some(1),
            JudgeKind::Smoke => None,
            _ => bench.settings.max_steps,
        };
        let finished = Finished {
            record,
            capture: None,
            is_fatal: false,
        };
        let mut trial = Self {
            bench,
            lens,
            case,
            referee: Referee::new(case, turns),
            finished,
            turns: Vec::new(),
            has_guessed: false,
        };
        let ending = trial.play().await;
        trial.finished.is_fatal |= ending
            .as_ref()
            .is_err_and(|failure| failure.kind == Cause::NoWebmcp);
        trial.finished.record.ending = trial.excuse_guesses(ending);
        trial.finished.record.elapsed_ms = started.elapsed().as_millis() as u64;
        trial.finished
    }

    async fn play(&mut self) -> Ending {
        let (mut page, early) = tokio::try_join!(self.bench.target.open(self.case), async {
            Ok(self.ask_ahead().await)
        })?;
        let view = self.lens.view(page.capture());
        self.finished.capture = Some(view.capture.clone());
        self.finished.record.manifest_digest = Some(view.digest.clone());
        self.finished.record.browser = page.browser().cloned();
        let early = early
            .map(|(digest, answer)| (digest, self.account(answer)))
            .filter(|(digest, _)| *digest == view.digest);
        let ending = self
            .on_page(&mut *page, early.map(|(_, reply)| reply))
            .await;
        page.close().await;
        ending
    }

    /// Asks with the tools that the page is known to offer, while it loads.
    async fn ask_ahead(&self) -> Option<(String, Answer)> {
        let Chooser::Judge(judge) = self.bench.chooser else {
            return None;
        };
        if self.case.seed.is_some() {
            return None;
        }
        let view = self.lens.view(&self.bench.target.known(self.case).await);
        if self
            .referee
            .clone()
            .check_page(&view.capture, view.tools.scored())
            .is_some()
        {
            return None;
        }
        Some((
            view.digest.clone(),
            judge
                .ask(Request::new(view.tools.shown(), &self.case.messages, &[]))
                .await,
        ))
    }

    async fn on_page(
        &mut self,
        page: &mut dyn Handle,
        mut early: Option<Result<Reply, Unmeasured>>,
    ) -> Ending {
        if let Some(verdict) = self.seed(page).await? {
            return Ok(verdict);
        }
        loop {
            let view = self.lens.view(page.capture());
            if let Some(verdict) = self.referee.check_page(&view.capture, view.tools.scored()) {
                return Ok(verdict);
            }
            let mut reply = match (early.take(), self.bench.chooser) {
                (Some(reply), _) => reply?,
                (None, Chooser::Judge(judge)) => {
                    let answer = judge
                        .ask(Request::new(
                            view.tools.shown(),
                            &self.case.messages,
                            &self.turns,
                        ))
                        .await;
                    self.account(answer)?
                }
                (None, Chooser::Smoke) => self.next_required_call(&view)?,
                #[cfg(feature = "chrome")]
                (None, Chooser::Agent(agent)) => {
                    return crate::agent::score(self, page, agent.as_ref()).await;
                }
            };
            let as_said = reply.clone();
            reply
                .calls
                .iter_mut()
                .for_each(|call| call.tool = view.tools.page_name(&call.tool));
            let verdict = if self.bench.kind == JudgeKind::Embedded {
                self.supply_arguments(&mut reply, &view)
            } else {
                None
            };
            let ending = verdict
                .map(Ok)
                .or_else(|| self.referee.screen(&reply, view.tools.scored()));
            let calls = reply.calls.clone();
            self.finished.record.steps.push(Step::new(reply));
            if let Some(ending) = ending {
                return ending;
            }
            let mut outputs = Vec::new();
            for call in calls {
                match self.make(page, call).await? {
                    Ok(output) => outputs.push(output),
                    Err(verdict) => return Ok(verdict),
                }
            }
            self.turns.push(Turn::new(as_said, outputs));
        }
    }

    /// Takes up one call. Gives what to tell the judge, or the verdict that ends the trial.
    async fn make(
        &mut self,
        page: &mut dyn Handle,
        call: ToolCall,
    ) -> Result<Result<serde_json::Value, Verdict>, Unmeasured> {
        let view = self.lens.view(page.capture());
        let next = match self.referee.take(&call, view.tools.scored()) {
            Ok(next) => next,
            Err(verdict) => return Ok(Err(verdict)),
        };
        let execution = match held_back(self.bench.settings.execute, page, &call) {
            _ if next.skip.is_some() => None,
            Some(_) if next.is_last && self.bench.kind != JudgeKind::Smoke => None,
            Some(failure) => return Err(failure),
            // An arm may expect a tool that only it offers.
            None if view.capture.manifest.tool(&call.tool).is_none() && next.is_last => None,
            None => Some(page.invoke(&call, next.effect, next.mock_output).await?),
        };
        let ending = self
            .referee
            .observe(&call, view.tools.scored(), execution.as_ref());
        let has_run = execution.is_some();
        let output = next
            .skip
            .or_else(|| execution.as_ref().map(Execution::normalised))
            .unwrap_or_default();
        self.note(Made::new(call, next.role, execution));
        if let Some(ending) = ending {
            return ending.map(Err);
        }
        if has_run {
            page.settle_again(&self.referee.awaited()).await?;
        }
        Ok(Ok(output))
    }

    pub(crate) fn note(&mut self, made: Made) {
        if let Some(step) = self.finished.record.steps.last_mut() {
            step.made.push(made);
        }
    }

    /// Gives a verdict when the page is at fault before any seed could help.
    async fn seed(&mut self, page: &mut dyn Handle) -> Result<Option<Verdict>, Unmeasured> {
        let Some(seed) = self.case.seed.as_ref().filter(|_| page.browser().is_some()) else {
            return Ok(None);
        };
        let failed = |why: &str| {
            Unmeasured::new(
                Cause::SeedFailed,
                format!("the seed call of `{}` failed: {why}", seed.tool),
            )
        };
        let capture = page.capture();
        if capture.manifest.tool(&seed.tool).is_none() {
            let offers_nothing = capture.manifest.tools.is_empty();
            let verdict = self
                .referee
                .check_page(capture, &capture.manifest)
                .filter(|_| offers_nothing);
            return verdict
                .map(Some)
                .ok_or_else(|| failed("the page does not offer that tool"));
        }
        if let Some(failure) = held_back(self.bench.settings.execute, page, seed) {
            return Err(failure);
        }
        let execution = page.invoke(seed, None, json!({})).await?;
        let is_form = page
            .capture()
            .manifest
            .tool(&seed.tool)
            .is_some_and(|tool| tool.form.is_some());
        let failure = execution.failure().or_else(|| {
            execution
                .error
                .clone()
                .filter(|_| execution.status == Status::AwaitingUser && !is_form)
        });
        self.finished.record.seed = Some(Made::new(seed.clone(), Role::Expected, Some(execution)));
        failure.map_or(Ok(()), |why| Err(failed(&why)))?;
        page.settle_again(&self.referee.awaited())
            .await
            .map(|()| None)
    }

    fn account(&mut self, answer: Answer) -> Result<Reply, Unmeasured> {
        let record = &mut self.finished.record;
        record.requests += answer.requests;
        record.retries += answer.requests.saturating_sub(1);
        record.failed_reply = answer.failed_reply;
        answer
            .usage
            .iter()
            .for_each(|usage| record.usage.get_or_insert_default().add(usage));
        self.finished.is_fatal |= answer.is_fatal;
        answer.reply
    }
}
