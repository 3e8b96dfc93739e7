//! One trial: open, seed, ask, execute, observe.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use gauge_judge::{Answer, Judge, Request, Turn};
use gauge_taxonomy::{
    Arm, Capture, Case, Cause, Ending, Example, Execute, Execution, JudgeKind, JudgeStamp, Made,
    Outcome, Patched, Referee, Reply, Role, Settings, Status, Step, Tool, ToolCall, TrialKey,
    TrialRecord, Unmeasured, Verdict,
};
use serde_json::json;

use crate::clock;
use crate::target::{Handle, Opener};

/// What chooses the calls.
#[derive(Clone)]
#[non_exhaustive]
pub enum Chooser {
    /// A model, or the embedded judge.
    Judge(Arc<dyn Judge>),
    /// Nothing: each case's required calls are made in written order.
    Smoke,
    /// A real agent, whose calls the browser reports.
    #[cfg(feature = "chrome")]
    Agent(Arc<dyn crate::Agent>),
}

impl Chooser {
    /// Everything about it that can move a rate.
    pub fn stamp(&self) -> JudgeStamp {
        match self {
            Self::Judge(judge) => judge.stamp(),
            Self::Smoke => JudgeStamp::new(JudgeKind::Smoke, "none"),
            #[cfg(feature = "chrome")]
            Self::Agent(agent) => JudgeStamp::new(JudgeKind::Agent, agent.name()),
        }
    }
}

impl std::fmt::Debug for Chooser {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.stamp().fmt(f)
    }
}

/// A page's tools in one arm.
pub(crate) struct View {
    pub(crate) capture: Arc<Capture>,
    pub(crate) digest: String,
    pub(crate) tools: Patched,
}

/// An arm, and its view of the page that it last saw: nearly every trial sees the same.
pub(crate) struct Lens<'a> {
    arm: &'a Arm,
    last: Mutex<Option<Arc<View>>>,
}

impl<'a> Lens<'a> {
    pub(crate) fn new(arm: &'a Arm) -> Self {
        Self {
            arm,
            last: Mutex::new(None),
        }
    }

    fn view(&self, capture: &Arc<Capture>) -> Arc<View> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = last
            .take()
            .filter(|view| Arc::ptr_eq(&view.capture, capture));
        let make = || {
            Arc::new(View {
                capture: capture.clone(),
                digest: capture.manifest.digest(),
                tools: self.arm.apply(&capture.manifest),
            })
        };
        last.insert(kept.unwrap_or_else(make)).clone()
    }
}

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
        let execution = match self.held_back(page, &call) {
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
        if let Some(failure) = self.held_back(page, seed) {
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

    /// Why `--execute` keeps this call from running, if it does.
    fn held_back(&self, page: &dyn Handle, call: &ToolCall) -> Option<Unmeasured> {
        let tool = page
            .capture()
            .manifest
            .tool(&call.tool)
            .filter(|_| page.browser().is_some())?;
        let why = match self.bench.settings.execute {
            Execute::All => return None,
            Execute::ByOrigin
                if tool.is_read_only() || tool.origin.as_deref().is_some_and(is_local) =>
            {
                return None;
            }
            Execute::ReadOnly if tool.is_read_only() => return None,
            Execute::ByOrigin => "it is not read-only, and its page is not on this machine",
            Execute::ReadOnly => "it is not read-only, and the run has --execute read-only",
            _ => "the run has --execute none",
        };
        Some(Unmeasured::new(
            Cause::HeldBack,
            format!(
                "`{}` was not run: {why}; pass --execute all to run it",
                call.tool
            ),
        ))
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

    fn next_required_call(&mut self, view: &View) -> Result<Reply, Unmeasured> {
        let required = self.case.required_calls();
        let Some(expected) = required.get(self.turns.len()) else {
            return Ok(Reply::default());
        };
        let absent = Tool::new(&expected.tool, "").with_schema(json!(true));
        let example = Example::make(
            expected,
            view.tools.scored().tool(&expected.tool).unwrap_or(&absent),
            &self.spoken(),
            &clock::tomorrow(),
        );
        let example =
            example.map_err(|why| Unmeasured::new(Cause::NoArguments, why.to_string()))?;
        self.has_guessed |= example.guessed;
        Ok(Reply::calling(vec![example.call]))
    }

    /// The embedded judge only selects. Where it is right, the case gives the arguments.
    fn supply_arguments(&mut self, reply: &mut Reply, view: &View) -> Option<Verdict> {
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
            if let gauge_taxonomy::Message::User(text) = message {
                Some(text.as_str())
            } else {
                None
            }
        });
        said.collect::<Vec<_>>().join("\n")
    }

    /// A page that refuses arguments which we made up may be right.
    fn excuse_guesses(&self, ending: Ending) -> Ending {
        let verdict = ending?;
        if !self.has_guessed || !matches!(verdict.outcome, Outcome::ExecError | Outcome::SilentFail)
        {
            return Ok(verdict);
        }
        let why = format!(
            "the call failed on arguments that had to be made up ({}); put real values in the case's `exampleArgs`",
            verdict.reason
        );
        match self.bench.kind {
            JudgeKind::Smoke => Err(Unmeasured::new(Cause::NoArguments, why)),
            _ => Ok(
                Verdict::new(Outcome::Selected, format!("the choice is right, but {why}"))
                    .by(verdict.chosen.as_deref().unwrap_or_default()),
            ),
        }
    }
}

/// Whether an address is a file, or on loopback.
pub(crate) fn is_local(address: &str) -> bool {
    url::Url::parse(address).is_ok_and(|url| match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => url.scheme() == "file",
    })
}
