//! Walks and calls in turn, until neither finds anything new.

use std::collections::BTreeSet;

use futures_util::StreamExt;
use futures_util::future::join_all;
use gauge_cdp::{Consent, Follow};
use gauge_taxonomy::Hint;
use gauge_taxonomy::run::{Arm, Execute, JudgeKind, Settings, TrialKey};
use gauge_taxonomy::site::{LeftOut, Site, SitePage, unknown_name};
use gauge_taxonomy::trial::{Cause, Unmeasured};
use url::Url;

use super::Check;
use super::frontier::Frontier;
use super::plan::Explorer;
use super::visit::{Miss, Visit, Walk};
use crate::chooser::Chooser;
use crate::chrome::{Chrome, Limits};
use crate::page::LivePage;
use crate::schedule::{ConsentQuestion, Event, Explored, Observer};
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
    walk: Walk,
    /// Whether a name that the user typed looks like a typo, so that every write is held.
    is_withholding: bool,
    /// The tools that an earlier pass of this check found.
    earlier_tools: Vec<String>,
}

/// What a pass has shown that makes another one worth while.
pub(super) enum Again {
    /// The name that looked like a typo is that of a tool which a call brings on. These are the tools.
    NamesAreSound(Vec<String>),
    /// Consent would let more be measured.
    IfAllowed(ConsentQuestion),
}

/// The consent that the settings give, and with it how links are followed.
fn limits_of(settings: &Settings, check: &Check, page: &LivePage) -> Limits {
    let consent = if settings.execute == Execute::All {
        Consent::AnyHost
    } else if settings.allow_writes || page.reset.is_some() {
        Consent::Local
    } else {
        Consent::None
    };
    let hosts = [&settings.allowed_hosts[..], &page.options.allowed_hosts].concat();
    let may_write_home = consent == Consent::AnyHost
        || consent == Consent::Local && page.is_local(&[])
        || gauge_cdp::is_among(&page.url, &hosts)
        || page.url.starts_with("file:");
    let follow = if settings.signed_in && !may_write_home && !check.options.crawl {
        Follow::WithinDocument
    } else {
        Follow::ReadOnly
    };
    Limits { consent, follow }
}

impl Survey {
    pub(super) fn new(
        check: &Check,
        mut page: LivePage,
        earlier_tools: Vec<String>,
    ) -> Result<Self, Error> {
        let mut settings = check.settings.clone();
        settings.signed_in |= page.is_signed_in();
        settings.concurrency = match settings.concurrency {
            _ if page.reset.is_some() => 1,
            0 => CALLS_AT_ONCE,
            given => given,
        };
        let home = Url::parse(&page.url).map_err(|error| Error::invalid(error.to_string()))?;
        let mut frontier =
            Frontier::new(home.clone(), check.max_pages, &check.options.skipped_pages);
        for given in &check.more_pages {
            match Url::parse(&page.address_of(Some(given))) {
                Ok(url) if frontier.holds(&url) => frontier.add_given(url),
                _ => {
                    return Err(Error::invalid(format!(
                        "`{given}` is not on the first page's origin; check each origin by itself"
                    )));
                }
            }
        }
        page.options.locates_errors = true;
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
            walk: Walk {
                limits: limits_of(&settings, check, &page),
                clicks_buttons: check.max_pages > 1 && runs_all,
            },
            chrome: Chrome::new(page, &check.secrets),
            is_withholding: false,
            earlier_tools,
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
        if !self.chrome.resets() {
            self.site.left_behind = self.explorer.left_behind();
        }
    }

    fn tool_names(&self) -> Vec<&str> {
        let mut names = self.explorer.tool_names();
        names.extend(self.earlier_tools.iter().map(String::as_str));
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Why the check should be made again, if it should.
    pub(super) fn again(&self) -> Option<Again> {
        if self.site.stopped.is_some() {
            return None;
        }
        if self.is_withholding {
            let names = self.tool_names();
            let are_sound = self.site.options.likely_typo(&names).is_none();
            return are_sound
                .then(|| Again::NamesAreSound(names.into_iter().map(str::to_owned).collect()));
        }
        let mut question = ConsentQuestion::default();
        let mut hosts = BTreeSet::new();
        for (tool, request) in self.explorer.held_back() {
            if request.consent_needed() == Hint::AllowWrites && self.site.options.covers(tool) {
                question.tools.push(tool.to_owned());
                hosts.insert(request.host().to_owned());
            }
        }
        if gauge_cdp::is_local(self.home.as_str()) {
            question.links = self.site.links_needing_consent();
        }
        if question.links > 0 {
            hosts.insert(
                self.home
                    .authority()
                    .rsplit('@')
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
            );
        }
        for tool in self.site.tools().0.tools {
            let may_write = !(tool.is_read_only()
                || tool.is_for_debugging()
                || self.site.options.skips(&tool.name));
            if may_write && !question.tools.contains(&tool.name) {
                question.other_tools.push(tool.name);
            }
        }
        question.hosts = hosts.into_iter().collect();
        let has_none = self.walk.limits.consent == Consent::None;
        (has_none && !question.hosts.is_empty()).then_some(Again::IfAllowed(question))
    }

    /// A name that matches no tool would pass for a tool that has no faults, or for one that was skipped.
    pub(super) fn check_names(&mut self) {
        let (names, options) = (self.tool_names(), &self.site.options);
        // A tool that is to be skipped may lie where the check did not have to go, or was not let.
        let has_seen_all = !self.explorer.has_all_wanted()
            && self.explorer.held_back().is_empty()
            && self.site.links_needing_consent() == 0;
        let mut why = options
            .likely_typo(&names)
            .or_else(|| unknown_name(&options.tools, &names));
        if has_seen_all {
            why = why.or_else(|| unknown_name(&options.skipped_tools, &names));
        }
        if let (None, Some(why)) = (&self.site.stopped, why) {
            self.site.stopped = Some(Unmeasured::new(Cause::BadCase, why));
        }
    }

    /// Holds every write while a name looks like a typo. True once such a name has proved sound, which ends this pass.
    fn weigh_names(&mut self) -> bool {
        let is_in_doubt = self.site.options.likely_typo(&self.tool_names()).is_some();
        if is_in_doubt && !self.is_withholding {
            self.is_withholding = true;
            self.chrome.set_limits(Limits {
                consent: Consent::Withheld,
                ..self.walk.limits
            });
        }
        self.is_withholding && !is_in_doubt
    }

    async fn explore(&mut self, calls: bool, observer: &dyn Observer) -> Result<(), Unmeasured> {
        self.chrome.begin_session(&[], &self.settings).await?;
        self.chrome.set_limits(self.walk.limits);
        self.chrome.reset().await?;
        let visit = Visit::at(&self.chrome, None, None, self.walk).await;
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
                .map(|(stop, url)| Visit::at(&self.chrome, Some(url), Some(stop), self.walk));
            for (stop, visit) in stops.iter().zip(join_all(visits).await) {
                self.take_in(&stop.url, visit)?;
            }
            if !stops.is_empty() {
                continue;
            }
            if !calls || self.weigh_names() {
                return Ok(());
            }
            let attempts = self.explorer.next_round();
            if attempts.is_empty() {
                if self.explorer.left_behind().is_empty() {
                    return Ok(());
                }
                return self.chrome.reset().await;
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
        let was_loaded = match &visit {
            Ok(visit) => {
                visit.through.is_none() || self.walk.limits.follow != Follow::WithinDocument
            }
            Err(miss) => !matches!(miss, Miss::NeedsConsent),
        };
        if was_loaded {
            self.site.requested.push(url.clone());
        }
        let visit = match visit {
            Ok(visit) => visit,
            Err(Miss::NeedsConsent) => {
                self.frontier.leave_for_consent(asked);
                return Ok(());
            }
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

    /// A sign-in wall is a failure on the start page, and on any page when a storage state was given.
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
