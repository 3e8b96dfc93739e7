//! Waits until a page has registered its tools.

use std::sync::Arc;
use std::time::{Duration, Instant};

use gauge_taxonomy::{Capture, Manifest};
use serde_json::Value;
use tokio::sync::OnceCell;

use super::Page;
use super::noise::Noise;
use super::state::State;
use crate::error::{Error, ErrorKind, Result};

const POLL: Duration = Duration::from_millis(40);
const MOST_RELOADS: u32 = 2;
/// A missing tool is waited for while a request this old lasts. The requests of a page that polls are younger.
const SLOW_REQUEST: Duration = Duration::from_secs(1);

/// Given a test for whether a tool is there, says whether those that are waited for are.
type IsComplete<'a> = dyn Fn(&dyn Fn(&str) -> bool) -> bool + Sync + 'a;

/// How long to wait for what.
struct Patience {
    /// With nothing pending. It catches what no timer or request announces, such as a worker's reply.
    quiet: Duration,
    /// With timers or requests pending: a polling page always has some.
    busy: Duration,
    /// For a tool that a case expects.
    missing: Duration,
}

const AT_LOAD: Patience = Patience {
    quiet: Duration::from_millis(600),
    busy: Duration::from_millis(5500),
    missing: Duration::from_millis(5500),
};
const AFTER_A_STEP: Patience = Patience {
    quiet: Duration::from_millis(100),
    busy: Duration::from_millis(1500),
    missing: Duration::from_millis(5500),
};

/// What a page looks like once it has settled. Later loads of it wait for just that.
#[derive(Debug, Clone)]
pub struct Settled(Arc<Known>);

#[derive(Debug)]
struct Known {
    capture: Arc<Capture>,
    /// Whether its load event comes: a stalled image holds it back for good.
    loads: bool,
    /// Whether its requests end: a long poll does not.
    rests: bool,
    /// Whether a tool was missing for a reason that another load may not have, such as a script that was down.
    is_impaired: bool,
    password_form: bool,
    noise: OnceCell<Noise>,
}

impl Settled {
    /// The page's tools, and what else was seen of it.
    pub fn capture(&self) -> &Arc<Capture> {
        &self.0.capture
    }

    pub(super) fn noise(&self) -> &OnceCell<Noise> {
        &self.0.noise
    }

    fn is_reached(&self, state: &State) -> bool {
        let known = &self.0;
        !state.navigating
            && if known.loads {
                state.loaded.is_some()
            } else {
                state.parsed.is_some()
            }
            && (!known.rests || state.requests.is_empty())
            && state.tool_count() == known.capture.manifest.tools.len()
            && {
                let mut manifest = state.manifest();
                for (tool, known) in manifest.tools.iter_mut().zip(&known.capture.manifest.tools) {
                    tool.input_schema = tool.input_schema.take().or(known
                        .input_schema
                        .clone()
                        .filter(|_| known.schema_from_page));
                }
                look_alike(&manifest, &known.capture.manifest)
            }
    }
}

fn look_alike(one: &Manifest, other: &Manifest) -> bool {
    one.tools.len() == other.tools.len()
        && one.tools.iter().zip(&other.tools).all(|(a, b)| {
            (
                &a.name,
                &a.description,
                &a.input_schema,
                &a.annotations,
                &a.form,
                &a.origin,
            ) == (
                &b.name,
                &b.description,
                &b.input_schema,
                &b.annotations,
                &b.form,
                &b.origin,
            )
        })
}

fn has(capture: &Capture, name: &str) -> bool {
    capture.manifest.tool(name).is_some() || capture.page_only.iter().any(|tool| tool.name == name)
}

impl Page {
    /// Waits for timers and requests, then for a quiet spell, and longer while any of `wanted` is missing.
    ///
    /// # Errors
    /// When the tools keep changing, the page hangs or leaves for an error, or the browser has no WebMCP.
    pub async fn settle(&mut self, wanted: &[String]) -> Result<Settled> {
        let has_all = |has: &dyn Fn(&str) -> bool| wanted.iter().all(|name| has(name));
        let (mut capture, rests) = self.wait_after_load(&AT_LOAD, &has_all, None).await?;
        if self.tab.options.diagnose {
            capture.origin_trial = self.origin_trial().await;
            capture.uncaught = self.first_exception();
        }
        let is_impaired = !has_all(&|name| has(&capture, name))
            && self
                .load()
                .excuse(!capture.manifest.tools.is_empty())
                .is_some();
        let loads = self.tab.state().loaded.is_some();
        let settled = Settled(Arc::new(Known {
            capture: Arc::new(capture),
            loads,
            rests,
            is_impaired,
            password_form: self.tab.state().password_form,
            noise: OnceCell::new(),
        }));
        self.settled = Some(settled.clone());
        Ok(settled)
    }

    /// Waits only until the page looks as it did before. If it comes to rest with other tools, gives those.
    ///
    /// # Errors
    /// As [`Page::settle`].
    pub async fn settle_like(&mut self, known: &Settled) -> Result<Arc<Capture>> {
        self.settled = Some(known.clone());
        self.tab.state().password_form = known.0.password_form;
        let tools = &known.capture().manifest.tools;
        let is_comparable = self.has_domain
            && !known.0.is_impaired
            && known.capture().page_only.is_empty()
            && !tools.iter().any(|tool| tool.schema_from_page);
        let deadline = Instant::now()
            + if is_comparable {
                AT_LOAD.quiet
            } else {
                Duration::ZERO
            };
        if is_comparable
            && self
                .tab
                .until(deadline, |state| known.is_reached(state).then_some(()))
                .await?
                .is_some()
        {
            self.check_status()?;
            return Ok(known.capture().clone());
        }
        let has_all = |has: &dyn Fn(&str) -> bool| {
            known
                .capture()
                .manifest
                .tools
                .iter()
                .all(|tool| has(&tool.name))
        };
        let late = Duration::from_millis(2 * known.capture().settled_at_ms);
        let patience = Patience {
            missing: AT_LOAD.missing.max(late),
            ..AT_LOAD
        };
        let (capture, _) = self
            .wait_after_load(&patience, &has_all, Some(known))
            .await?;
        Ok(Arc::new(capture))
    }

    /// Waits for what the last call set off, and longer until one of `wanted` is on offer.
    ///
    /// # Errors
    /// As [`Page::settle`].
    pub async fn settle_again(&mut self, wanted: &[String]) -> Result<Arc<Capture>> {
        let has_any =
            |has: &dyn Fn(&str) -> bool| wanted.is_empty() || wanted.iter().any(|name| has(name));
        let (capture, _) = self.wait_for_quiet(&AFTER_A_STEP, &has_any, None).await?;
        if capture.manifest.tools.is_empty() {
            self.check_status()?;
        }
        self.check_nothing_held_back(&capture, &has_any)?;
        Ok(Arc::new(capture))
    }

    /// Now and then Chromium never answers a frame that uses WebMCP as soon as it starts. The tools
    /// that this loses are not the page's fault, so a page on which nothing was called is opened anew.
    async fn wait_after_load(
        &mut self,
        patience: &Patience,
        is_complete: &IsComplete<'_>,
        known: Option<&Settled>,
    ) -> Result<(Capture, bool)> {
        let is_untouched = !self.tab.is_attended && self.watch.marked_at.is_none();
        let mut reloads = if is_untouched { MOST_RELOADS } else { 0 };
        loop {
            let model = known.filter(|known| !known.0.is_impaired);
            let rested = self.wait_for_quiet(patience, is_complete, model).await?;
            self.check_status()?;
            if reloads == 0 || !self.tab.state().has_stalled_frame {
                self.check_nothing_held_back(&rested.0, is_complete)?;
                return Ok(rested);
            }
            reloads -= 1;
            *self = self
                .browser
                .open(&self.start_url, &self.tab.options)
                .await?;
            self.settled = known.cloned();
        }
    }

    /// A tool counts as missing only from a page that had its chance to register it.
    fn check_nothing_held_back(
        &self,
        capture: &Capture,
        is_complete: &IsComplete<'_>,
    ) -> Result<()> {
        if is_complete(&|name| has(capture, name)) || capture.support.denial().is_some() {
            return Ok(());
        }
        let state = self.tab.state();
        let mut requests = state.requests_since(self.watch.marked_at);
        let slow = requests.find_map(|request| {
            request
                .script
                .as_ref()
                .filter(|_| request.sent.elapsed() >= SLOW_REQUEST)
        });
        let why = match slow {
            Some(script) => format!("{script} has not loaded; raise --settle-timeout if it is only slow"),
            None if state.has_stalled_frame => "the browser does not answer one of the page's frames; try again, or another browser".to_owned(),
            None => return Ok(()),
        };
        let message = format!("cannot tell whether an expected tool is missing, as {why}");
        Err(Error::new(ErrorKind::Unsettled, message))
    }

    /// Also says whether the page's requests came to an end.
    async fn wait_for_quiet(
        &self,
        patience: &Patience,
        is_complete: &IsComplete<'_>,
        known: Option<&Settled>,
    ) -> Result<(Capture, bool)> {
        let timeout = self.tab.options.settle_timeout;
        let (mut start, mut documents) = (Instant::now(), self.tab.state().documents);
        let limit = start + self.tab.options.load_timeout + timeout;
        let (mut busy_at, mut changed_at, mut last) = (start, start, None::<Capture>);
        let mut slow_at = start;
        loop {
            let timers = self
                .tab
                .ask_frames("timers", &Value::Null, timeout.max(Duration::from_secs(5)))
                .await?;
            let (is_ready, is_loading, is_fetching) = {
                let state = self.tab.state();
                changed_at = changed_at.max(state.tools_changed.unwrap_or(start));
                let requests = state.requests_since(self.watch.marked_at);
                let oldest = requests.map(|request| request.sent).min();
                if oldest.is_some_and(|sent| sent.elapsed() >= SLOW_REQUEST) {
                    slow_at = Instant::now();
                }
                if state.documents != documents || state.parsed.is_none() || state.navigating {
                    (start, changed_at, documents) =
                        (Instant::now(), Instant::now(), state.documents);
                }
                (
                    state.parsed.is_some() && !state.navigating,
                    state.loaded.is_none(),
                    oldest.is_some(),
                )
            };
            let is_reached =
                known.is_some_and(|known| self.has_domain && known.is_reached(&self.tab.state()));
            let now = Instant::now();
            if is_loading
                || is_fetching
                || timers.iter().any(|(_, timers)| timers["pending"] == true)
            {
                busy_at = now;
            }
            let is_overdue = now >= limit || now - start >= timeout;
            let is_calm = |changed_at: Instant| now - changed_at >= patience.quiet.min(timeout / 2);
            let is_quiet = is_calm(changed_at)
                && (is_calm(busy_at) || now - changed_at >= patience.busy || is_overdue);
            // Without the browser's view, or behind a stand-in, only the page can say that its tools changed.
            let must_poll = !self.has_domain || last.as_ref().is_none_or(|last| last.stand_in);
            if is_ready
                && (is_quiet || is_reached || must_poll)
                && let Some(mut capture) = self.capture().await?
            {
                let is_same = |other: &Capture| {
                    look_alike(&other.manifest, &capture.manifest)
                        && other.page_only == capture.page_only
                };
                if let Some(known) = known.filter(|known| {
                    (is_reached || !self.has_domain && !is_loading) && is_same(known.capture())
                }) {
                    return Ok((Capture::clone(known.capture()), !is_fetching));
                }
                if must_poll && last.as_ref().is_some_and(|last| !is_same(last)) {
                    changed_at = Instant::now();
                }
                changed_at = changed_at.max(self.tab.state().tools_changed.unwrap_or(start));
                let is_hopeless = capture.support.denial().is_some()
                    || now - changed_at >= patience.missing && is_calm(slow_at)
                    || is_overdue;
                if is_quiet
                    && is_calm(changed_at)
                    && (is_complete(&|name| has(&capture, name)) || is_hopeless)
                {
                    let loaded = self.tab.state().loaded.unwrap_or(start);
                    capture.settled = true;
                    capture.settled_at_ms = changed_at
                        .saturating_duration_since(loaded.max(start))
                        .as_millis() as u64;
                    return Ok((capture, !is_fetching));
                }
                last = Some(capture);
            }
            if is_overdue && (now >= limit || now - start >= timeout + patience.quiet) {
                return Err(match is_ready {
                    true => Error::new(
                        ErrorKind::Unsettled,
                        format!(
                            "the page's tools were still changing after {timeout:.0?}; raise --settle-timeout if they only come late"
                        ),
                    ),
                    false => Error::new(ErrorKind::Page, "the page never finished navigating"),
                });
            }
            self.tab
                .until(Instant::now() + POLL, |_| None::<()>)
                .await?;
        }
    }
}
