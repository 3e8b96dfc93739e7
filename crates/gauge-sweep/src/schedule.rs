//! Runs what a journal still lacks: sessions in turn, trials side by side, one writer.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use gauge_taxonomy::{Case, Cause, Header, JudgeKind, TrialKey, TrialRecord, Unmeasured};

use crate::traffic::Traffic;
use crate::trial::{Bench, Lens, Trial};
use crate::{Chooser, Error, Journal, Target};

/// So many trials in a row, or twice the concurrency, and the judge or the browser is down.
const FEWEST_FOR_AN_OUTAGE: usize = 10;
/// How often a trial is made again after its browser died. It may be what kills the browser.
const MOST_REPEATS: u32 = 2;

/// What a sweep is doing.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// So many trials are to be made.
    Planned(u64),
    /// It waits between two sessions.
    Waiting(Duration),
    /// This session begins.
    Session(u32),
    /// A trial has ended, and is in the journal.
    Trial(&'a TrialRecord),
    /// The browser died under this trial, which will be made again.
    Retrying(&'a TrialRecord),
}

/// Is told of progress. It cannot fail a run.
pub trait Observer: Sync {
    /// Something happened.
    fn notice(&self, event: Event<'_>);
}

impl<F: Fn(Event<'_>) + Sync> Observer for F {
    fn notice(&self, event: Event<'_>) {
        self(event);
    }
}

/// Why a sweep stopped before the end of its plan. It can be resumed.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Stop {
    /// It was told to.
    Interrupted,
    /// Going on would only repeat this failure.
    Failed(Unmeasured),
}

/// A target and a chooser, ready to fill a journal.
#[derive(Debug)]
pub struct Sweep {
    target: Target,
    chooser: Chooser,
    only_session: Option<u32>,
}

impl Sweep {
    /// A sweep of every session.
    pub fn new(target: Target, chooser: Chooser) -> Self {
        Self {
            target,
            chooser,
            only_session: None,
        }
    }

    /// Runs just this session, which counts from 1.
    #[must_use]
    pub fn only_session(mut self, session: u32) -> Self {
        self.only_session = Some(session);
        self
    }

    /// Makes the planned trials that `journal` has not measured, until `interrupt` resolves.
    ///
    /// # Errors
    /// When the journal cannot be written, or the page's tools are not those that it was begun with.
    pub async fn run(
        &self,
        journal: &mut Journal,
        observer: &dyn Observer,
        interrupt: impl Future<Output = ()>,
    ) -> Result<Option<Stop>, Error> {
        let header = journal.header().clone();
        let stopped = tokio::select! {
            biased;
            () = interrupt => Ok(Some(Stop::Interrupted)),
            stopped = self.sessions(&header, journal, observer) => stopped.map(|failure| failure.map(Stop::Failed)),
        };
        self.target.0.end_session();
        let stopped = stopped?;
        journal.write_header()?;
        journal.sync().map(|()| stopped)
    }

    /// Makes one trial of `header`'s plan, and stores nothing. The record holds the page's tools.
    pub async fn trial(&self, header: &Header, case: &Case) -> TrialRecord {
        let arm = gauge_taxonomy::Arm::main();
        let key = TrialKey::new(&arm.name, 1, 1, &case.id);
        if let Err(failure) = self.target.0.begin_session(&[case], &header.settings).await {
            return TrialRecord::new(key, case.tool(), Err(failure));
        }
        let traffic = Traffic::new(false);
        let mut finished =
            Trial::run(&self.bench(header, &traffic), &Lens::new(&arm), case, key).await;
        self.target.0.end_session();
        finished.record.manifest = finished.capture.map(|capture| capture.manifest.clone());
        finished.record
    }

    fn bench<'a>(&'a self, header: &'a Header, traffic: &'a Traffic) -> Bench<'a> {
        Bench {
            target: self.target.0.as_ref(),
            chooser: &self.chooser,
            kind: header.judge.kind,
            settings: &header.settings,
            traffic,
        }
    }

    async fn sessions(
        &self,
        header: &Header,
        journal: &mut Journal,
        observer: &dyn Observer,
    ) -> Result<Option<Unmeasured>, Error> {
        let own = (1..=header.plan.sessions)
            .filter(|session| self.only_session.is_none_or(|only| only == *session));
        let lacking = |session| {
            header
                .plan
                .session_keys(session)
                .filter(|key| !journal.has_measured(key))
                .count() as u64
        };
        let sessions: Vec<_> = own
            .map(|session| (session, lacking(session)))
            .filter(|(_, trials)| *trials > 0)
            .collect();
        observer.notice(Event::Planned(
            sessions.iter().map(|(_, trials)| trials).sum(),
        ));
        let planned: HashSet<_> = header.plan.cases.iter().collect();
        let cases: Vec<_> = header
            .suite
            .cases
            .iter()
            .filter(|case| planned.contains(&case.id))
            .collect();
        // A client sees every page of its browser.
        let concurrency = if header.judge.kind == JudgeKind::Agent || self.target.0.resets() {
            1
        } else {
            header.settings.concurrency.max(1) as usize
        };
        let traffic = Traffic::new(journal.has_written());
        let bench = self.bench(header, &traffic);
        let gap = Duration::try_from_secs_f64(header.settings.gap_seconds).unwrap_or_default();
        for (position, (session, _)) in sessions.into_iter().enumerate() {
            if position > 0 && !gap.is_zero() {
                observer.notice(Event::Waiting(gap));
                tokio::time::sleep(gap).await;
            }
            observer.notice(Event::Session(session));
            if let Err(failure) = self.target.0.begin_session(&cases, &header.settings).await {
                // The report takes the cause from the first trial that it kept from running.
                let mut keys = header.plan.session_keys(session);
                if let Some(key) = keys.find(|key| !journal.has_measured(key)) {
                    let case = cases.iter().find(|case| case.id == key.case);
                    let tool = case.and_then(|case| case.tool());
                    let mut record = TrialRecord::new(key, tool, Err(failure.clone()));
                    record.started_at = crate::clock::now();
                    journal.append(&mut record, None)?;
                }
                return Ok(Some(failure));
            }
            if position == 0 {
                self.check_same_tools(&cases, journal).await?;
            } else if let Chooser::Judge(judge) = &self.chooser {
                judge.begin_session();
            }
            let failure = self
                .trials(&bench, header, session, concurrency, journal, observer)
                .await?;
            self.target.0.end_session();
            if failure.is_some() {
                return Ok(failure);
            }
        }
        Ok(None)
    }

    /// One rate must not mix trials from before and after an edit of the page.
    async fn check_same_tools(&self, cases: &[&Case], journal: &Journal) -> Result<(), Error> {
        let mut pages = HashSet::new();
        for case in cases
            .iter()
            .filter(|case| journal.has_seen_page_of(case) && pages.insert(&case.url))
        {
            // What cannot be told now shows in the report, which has no answer for a run that was edited midway.
            let Ok(page) = self.target.0.open(case).await else {
                continue;
            };
            let (capture, load) = (page.capture().clone(), page.load());
            page.close().await;
            let is_impaired =
                |tool: &str| capture.manifest.tool(tool).is_none() && load.excuse(true).is_some();
            if let Some(tool) = journal
                .edited_tool(case, &capture.manifest)
                .filter(|tool| !is_impaired(tool))
            {
                return Err(journal.refusal(&format!(
                    "the page's tools have changed since it was begun (`{tool}`)"
                )));
            }
        }
        Ok(())
    }

    async fn trials(
        &self,
        bench: &Bench<'_>,
        header: &Header,
        session: u32,
        concurrency: usize,
        journal: &mut Journal,
        observer: &dyn Observer,
    ) -> Result<Option<Unmeasured>, Error> {
        let cases: HashMap<_, _> = header
            .suite
            .cases
            .iter()
            .map(|case| (&case.id, case))
            .collect();
        let lenses: HashMap<_, _> = header
            .plan
            .arms
            .iter()
            .map(|arm| (&arm.name, Lens::new(arm)))
            .collect();
        let mut keys = header.plan.session_keys(session);
        let (mut again, mut losses) = (VecDeque::new(), HashMap::<TrialKey, u32>::new());
        let (mut in_flight, mut stop, mut outage) = (FuturesUnordered::new(), None, 0);
        loop {
            // Trials that never wait would keep an interrupt from being heard.
            tokio::task::coop::consume_budget().await;
            while stop.is_none() && in_flight.len() < concurrency {
                let Some(key) = again
                    .pop_front()
                    .or_else(|| keys.find(|key| !journal.has_measured(key)))
                else {
                    break;
                };
                if let Some((case, lens)) = cases.get(&key.case).zip(lenses.get(&key.arm)) {
                    in_flight.push(Trial::run(bench, lens, case, key));
                }
            }
            let Some(mut finished) = in_flight.next().await else {
                return Ok(stop);
            };
            if let Some(case) = cases.get(&finished.record.key.case) {
                journal.review(case, &mut finished.record);
            }
            let failure = finished.record.ending.as_ref().err().cloned();
            let was_never_tried =
                finished.is_fatal && stop.is_some() && finished.record.requests == 0;
            if !was_never_tried {
                journal.append(
                    &mut finished.record,
                    finished.capture.as_ref().map(|capture| &capture.manifest),
                )?;
                let is_browser_lost = failure
                    .as_ref()
                    .is_some_and(|failure| failure.kind == Cause::BrowserLost);
                if is_browser_lost {
                    let losses = losses.entry(finished.record.key.clone()).or_default();
                    *losses += 1;
                    if *losses <= MOST_REPEATS {
                        again.push_back(finished.record.key.clone());
                        observer.notice(Event::Retrying(&finished.record));
                        continue;
                    }
                }
                observer.notice(Event::Trial(&finished.record));
            }
            outage = match failure.as_ref().map(|failure| &failure.kind) {
                Some(
                    Cause::JudgeUnavailable
                    | Cause::JudgeRateLimited
                    | Cause::BrowserLost
                    | Cause::AgentFailed
                    | Cause::ResetFailed,
                ) => outage + 1,
                Some(_) => outage,
                None => 0,
            };
            if finished.is_fatal || outage >= FEWEST_FOR_AN_OUTAGE.max(2 * concurrency) {
                stop = stop.or(failure);
            }
        }
    }
}
