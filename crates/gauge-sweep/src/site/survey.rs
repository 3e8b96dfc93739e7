//! Walks and calls in turn, until neither finds anything new.

use std::collections::BTreeSet;

use futures_util::StreamExt;
use futures_util::future::join_all;
use gauge_taxonomy::run::{Arm, Execute, JudgeKind, Settings, TrialKey};
use gauge_taxonomy::site::{Explorer, LeftOut, Site, SitePage};
use gauge_taxonomy::trial::{Cause, Unmeasured};
use url::Url;

use super::Check;
use super::frontier::Frontier;
use super::visit::{Miss, Visit};
use crate::chooser::Chooser;
use crate::chrome::Chrome;
use crate::page::LivePage;
use crate::schedule::{Event, Explored, Observer};
use crate::target::Target;
use crate::traffic::Traffic;
use crate::trial::{ArmView, Trial, TrialContext};
use crate::{Error, clock};

const CALLS_AT_ONCE: u32 = 16;

pub(super) struct Survey {
    pub(super) site: Site,
    pub(super) explorer: Explorer,
    pub(super) settings: Settings,
    chrome: Chrome,
    frontier: Frontier,
    home: Url,
    /// Scripts that a page with tools does without.
    spare_scripts: BTreeSet<String>,
    /// Whether the buttons of a page's navigation are tried, beside its links.
    clicks: bool,
}

impl Survey {
    pub(super) fn new(check: &Check, page: LivePage) -> Result<Self, Error> {
        let mut settings = check.settings.clone();
        settings.signed_in |= page.is_signed_in();
        settings.concurrency = match settings.concurrency {
            _ if page.reset.is_some() => 1,
            0 => CALLS_AT_ONCE,
            given => given,
        };
        let home = Url::parse(&page.url).map_err(|error| Error::invalid(error.to_string()))?;
        let frontier = Frontier::new(home.clone(), check.max_pages);
        let mut site = Site::default();
        site.options = check.options.clone();
        let runs_all = settings.execute == Execute::All
            || settings.execute == Execute::ByOrigin && page.is_local(&[]);
        Ok(Self {
            explorer: Explorer::new(
                &frontier.relative(&home),
                &clock::tomorrow(),
                &site.options,
                settings.signed_in,
            ),
            chrome: Chrome::new(page),
            clicks: check.max_pages > 1 && runs_all,
            site,
            settings,
            frontier,
            home,
            spare_scripts: BTreeSet::new(),
        })
    }

    /// With `calls`, it calls the tools too. What it has found stands if it is interrupted.
    pub(super) async fn run(
        &mut self,
        calls: bool,
        observer: &dyn Observer,
        interrupt: impl Future<Output = ()>,
    ) {
        self.site.stopped = tokio::select! {
            biased;
            () = interrupt => Some(Unmeasured::new(Cause::BrowserLost, "the check was interrupted")),
            ended = self.explore(calls, observer) => ended.err(),
        };
        self.chrome.end_session();
        self.site.left_out.extend(self.frontier.left_out());
    }

    async fn explore(&mut self, calls: bool, observer: &dyn Observer) -> Result<(), Unmeasured> {
        self.chrome.begin_session(&[], &self.settings).await?;
        self.chrome.reset().await?;
        let visit = Visit::at(&self.chrome, None, None, self.clicks).await;
        self.take_in(&self.home.clone(), visit)?;
        let (traffic, arm) = (Traffic::new(false), Arm::main());
        let at_once = self.settings.concurrency as usize;
        loop {
            let (tools, tried) = self.explorer.progress();
            observer.notice(Event::Explored(Explored {
                pages: self.site.pages.len(),
                tools,
                tried,
            }));
            let stops = self.frontier.next(at_once);
            let urls = Vec::from_iter(stops.iter().map(|stop| self.frontier.relative(&stop.url)));
            let visits = stops
                .iter()
                .zip(&urls)
                .map(|(stop, url)| Visit::at(&self.chrome, Some(url), Some(stop), self.clicks));
            for (stop, visit) in stops.iter().zip(join_all(visits).await) {
                self.take_in(&stop.url, visit)?;
            }
            if !stops.is_empty() {
                continue;
            }
            let attempts = if calls {
                self.explorer.next_round()
            } else {
                Vec::new()
            };
            if attempts.is_empty() {
                return Ok(());
            }
            let context = TrialContext {
                target: &self.chrome,
                chooser: &Chooser::Smoke,
                kind: JudgeKind::Smoke,
                settings: &self.settings,
                traffic: &traffic,
                replies: None,
                looks_afterwards: true,
            };
            let view = ArmView::new(&arm);
            let trials = attempts.iter().map(|attempt| {
                Trial::run(
                    &context,
                    &view,
                    &attempt.case,
                    TrialKey::new(&arm.name, 1, 1, &attempt.case.id),
                )
            });
            // In their order, so that one site gives one report.
            let mut trials = futures_util::stream::iter(Vec::from_iter(trials)).buffered(at_once);
            let mut waiting = attempts.iter();
            while let Some((mut finished, attempt)) = trials.next().await.zip(waiting.next()) {
                let failure = finished
                    .record
                    .ending
                    .as_ref()
                    .err()
                    .filter(|_| finished.is_fatal)
                    .cloned();
                tracing::debug!(
                    "tried {}: {:?}",
                    serde_json::json!(attempt.case.expected),
                    finished.record.ending
                );
                finished.record.manifest = finished.capture.map(|capture| capture.manifest.clone());
                let afterwards = finished
                    .afterwards
                    .and_then(|visit| Some((Url::parse(&visit.capture.url).ok()?, visit)));
                let afterwards = afterwards.filter(|(url, _)| self.frontier.holds(url));
                let has_new_tools = self.explorer.learn(
                    attempt.clone(),
                    finished.record,
                    afterwards.as_ref().map(|(_, visit)| visit.view()),
                );
                if let Some((url, visit)) = afterwards {
                    let from = attempt
                        .case
                        .url
                        .clone()
                        .unwrap_or(self.frontier.relative(&self.home));
                    self.frontier.add(&visit.surroundings.links, &from);
                    if has_new_tools {
                        let mut page = SitePage::new(self.frontier.relative(&url), visit.capture);
                        page.after = attempt.case.tool().map(str::to_owned);
                        self.site.pages.push(page);
                    }
                }
                let (tools, tried) = self.explorer.progress();
                observer.notice(Event::Explored(Explored {
                    pages: self.site.pages.len(),
                    tools,
                    tried,
                }));
                failure.map_or(Ok(()), Err)?;
            }
        }
    }

    /// Fails where the walk cannot go on: without its first page, or without a browser.
    fn take_in(&mut self, asked: &Url, visit: Result<Visit, Miss>) -> Result<(), Unmeasured> {
        let (url, is_first) = (self.frontier.relative(asked), self.site.pages.is_empty());
        let visit = match visit {
            Ok(visit) => visit,
            Err(Miss::Failed(why)) if is_first || why.kind == Cause::NoWebmcp => return Err(why),
            Err(Miss::Failed(why)) => {
                self.miss(url, why);
                return Ok(());
            }
            Err(Miss::NoPage(why)) => {
                self.site.left_out.push(LeftOut::new(url, why));
                return Ok(());
            }
        };
        let ended = Url::parse(&visit.capture.url).unwrap_or(asked.clone());
        let names = BTreeSet::from_iter(
            visit
                .capture
                .manifest
                .tools
                .iter()
                .map(|tool| tool.name.clone()),
        );
        let is_new = self.frontier.arrive(asked, &ended, names);
        if !visit.capture.manifest.tools.is_empty() {
            self.spare_scripts
                .extend(visit.absent_scripts().map(|script| script.url.clone()));
        }
        let absent = visit
            .absent_scripts()
            .find(|script| !self.spare_scripts.contains(&script.url));
        let absent = absent.map(|script| {
            Unmeasured::new(
                Cause::PageUnavailable,
                format!("it has no tools, and lacks a script: {script}"),
            )
        });
        if let Some(why) = visit.doubt().or(absent) {
            self.miss(url.clone(), why);
        } else if !is_first && !self.frontier.holds(&ended) {
            self.site
                .left_out
                .push(LeftOut::new(&url, "it leads to another origin"));
        }
        if !(is_first || is_new && self.frontier.holds(&ended)) {
            return Ok(());
        }
        self.explorer
            .add_page(&url, visit.through.as_deref(), visit.view());

        self.frontier.add(
            &visit.surroundings.links,
            visit.through.as_ref().unwrap_or(&url),
        );
        let throws_at_load = visit.throws_at_load();
        let mut page = SitePage::new(self.frontier.relative(&ended), visit.capture);
        page.throws_at_load = throws_at_load;
        self.site.pages.push(page);
        Ok(())
    }

    /// A visitor who is not signed in is not meant to see every page. One who should be is, and so is anyone the first.
    fn miss(&mut self, url: String, why: Unmeasured) {
        let is_private =
            why.kind == Cause::SignedOut && !self.settings.signed_in && !self.site.pages.is_empty();
        let mut left_out = LeftOut::new(
            url,
            if is_private {
                "it needs a sign-in"
            } else {
                &why.cause
            },
        );
        left_out.failure = (!is_private).then_some(why);
        self.site.left_out.push(left_out);
    }
}
