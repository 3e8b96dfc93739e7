//! Gathers the requests and errors of a load or a call, and marks those that an idle page has too.

use std::time::{Duration, Instant};

use gauge_taxonomy::trial::{Activity, Load, PageError, PageErrorKind, Request, RequestKind};

use super::Page;
use super::console::is_alike;
use super::exchange::Exchange;
use super::noise::Noise;
use super::state::{State, route};
use crate::error::Result;

const MOST_REQUESTS: usize = 60;
const MOST_ERRORS: usize = 12;
/// For a call's timers and reads. Its writes have the tool's own deadline.
const AFTERMATH: Duration = Duration::from_millis(2500);
const BRIEF_AFTERMATH: Duration = Duration::from_millis(350);
/// For the server's answer to a message on a socket, which may never come.
const FRAME: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(15);

/// When a call began and ended.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    /// The texts and numbers that the call was given.
    arguments: &'a [String],
    pub(super) first_mark: Option<Instant>,
    pub(super) mark: Option<Instant>,
    pub(super) returned: Instant,
}

impl State {
    /// What has happened since the page was opened at `start_url`.
    pub(super) fn load(&self, start_url: &str) -> Load {
        let exchanges = self.network.exchanges.iter();
        let has_failed = |exchange: &Exchange| {
            let mut others = self.network.exchanges.iter();
            others.any(|other| other.request.has_failed() && other.identity == exchange.identity)
        };
        let told = exchanges.filter(|exchange| {
            matches!(
                exchange.request.kind,
                RequestKind::Data | RequestKind::Document
            ) || exchange.request.held_back
                || has_failed(exchange)
        });
        let mut load = Load::default();
        load.activity = activity(
            told.map(|exchange| {
                let mut request = exchange.request.clone();
                request.by_another_site =
                    request.held_back && exchange.is_by_another_site(&self.network.site);
                (exchange, request)
            })
            .collect(),
            self.console
                .logged
                .iter()
                .map(|logged| logged.error.clone())
                .collect(),
        );
        load.redirected_to =
            Some(route(&self.url)).filter(|url| !url.is_empty() && *url != route(start_url));
        load.password_form = self.password_form;
        load
    }

    /// The requests since the mark, each with whether the page sends it by itself.
    fn requests_of<'a>(
        &'a self,
        span: Span<'a>,
        noise: Option<&'a Noise>,
    ) -> impl Iterator<Item = (&'a Exchange, Request)> {
        let exchanges = &self.network.exchanges;
        let (earlier, own) = exchanges
            .split_at(exchanges.partition_point(|exchange| Some(exchange.sent) < span.mark));
        // A channel that was cut earlier is still missing. A message that went through is evidence only if it failed.
        let cut = earlier
            .iter()
            .filter(|exchange| exchange.request.kind == RequestKind::Cut);
        let own = own.iter().filter(|exchange| {
            exchange.request.kind != RequestKind::Socket
                || exchange.request.held_back
                || exchange.request.says_it_failed
        });
        cut.chain(own).map(move |exchange| {
            // What failed beside an earlier call that passed, and is sent again by the same code, is no fault of this call.
            let earlier = earlier.iter().filter(|other| {
                Some(other.sent) < span.first_mark
                    || other.request.has_failed() && exchange.repeats(other)
            });
            let mut idle = earlier.chain(noise.into_iter().flat_map(|noise| &noise.exchanges));
            let mut request = exchange.request.clone();
            // Analytics has one address, and another body for each event.
            let may_be_analytics =
                request.held_back && request.third_party && request.kind != RequestKind::Socket;
            let is_background = idle.clone().any(|other| {
                exchange.repeats(other)
                    || may_be_analytics
                        && exchange.is_like(other)
                        && !exchange.carries(span.arguments)
            });
            if request.held_back {
                request.by_another_site = exchange.is_by_another_site(&self.network.site);
                request.carries_arguments = exchange.carries(span.arguments);
                request.to_own_api =
                    !request.by_another_site && self.network.is_read_by_the_page(request.host());
            } else {
                request.carries_arguments =
                    exchange.carries(span.arguments) || exchange.names(span.arguments);
            }
            if request.has_failed() {
                request.sent = exchange.quoted_payload();
            }
            // The bodies of an idle page's responses are not read.
            request.idle = if request.has_failed() && !request.held_back && !request.says_it_failed
            {
                idle.any(|other| {
                    exchange.is_like(other)
                        && (other.request.status, &other.request.error)
                            == (request.status, &request.error)
                })
            } else {
                is_background && request.kind != RequestKind::Cut || Some(exchange.sent) < span.mark
            };
            request.awaited =
                !is_background && exchange.answered.is_some_and(|at| at <= span.returned);
            // The server may have got a request that the page dropped as it left.
            if request.is_aborted()
                && (request.held_back && request.kind == RequestKind::Document
                    || self.left_at > Some(exchange.sent))
            {
                request.error = None;
            }
            (exchange, request)
        })
    }

    fn activity_of(&self, span: Span, noise: Option<&Noise>) -> Activity {
        // What follows a question that we dismissed is of our making.
        let end = self.asked_user.as_ref().map(|(at, _)| *at);
        let logged = self.console.logged.iter();
        let own = logged.filter(|logged| {
            Some(logged.last) >= span.mark && end.is_none_or(|end| logged.first <= end)
        });
        let errors = own.map(|logged| {
            let mut error = logged.error.clone();
            error.idle = Some(logged.first) < span.mark
                || noise
                    .is_some_and(|noise| noise.errors.iter().any(|other| is_alike(other, &error)));
            error
        });
        activity(self.requests_of(span, noise).collect(), errors.collect())
    }

    /// The requests of the call that are in flight to the page's own site.
    pub(super) fn open_requests(&self, span: Span, noise: Option<&Noise>) -> Vec<Request> {
        let open = self.requests_of(span, noise).filter(|(exchange, request)| {
            self.requests.contains_key(&exchange.id)
                && !(request.third_party
                    || request.idle
                    || request.held_back
                    || request.kind == RequestKind::Asset)
        });
        open.map(|(_, request)| request).collect()
    }

    /// True if the call has sent its own server a message, and no frame has come since.
    fn awaits_a_frame(&self, span: Span) -> bool {
        let mut since = self
            .network
            .exchanges
            .iter()
            .filter(|exchange| Some(exchange.sent) >= span.mark);
        let last = since
            .rfind(|exchange| exchange.request.method == "SEND" && !exchange.request.third_party);
        last.is_some_and(|message| message.answered.is_none() && !message.request.held_back)
    }

    /// The held requests that the call may be waiting for.
    pub(super) fn held_requests(&self, span: Span, noise: Option<&Noise>) -> Vec<Request> {
        let requests = self.requests_of(span, noise).map(|(_, request)| request);
        let held = requests.filter(|request| {
            request.held_back && !request.idle && request.kind != RequestKind::Beacon
        });
        held.collect()
    }
}

/// Where there are too many, those that can decide an outcome are kept.
fn activity(mut requests: Vec<(&Exchange, Request)>, mut errors: Vec<PageError>) -> Activity {
    let failed: Vec<_> = requests
        .iter()
        .filter(|(_, request)| request.has_failed())
        .map(|(exchange, _)| exchange.identity)
        .collect();
    requests.sort_by_key(|(exchange, request)| {
        let is_aside = request.kind == RequestKind::Asset
            || request.third_party && request.kind == RequestKind::Data;
        (
            !request.held_back,
            is_aside,
            !failed.contains(&exchange.identity),
            !request.is_write(),
            exchange.identity,
        )
    });
    requests.truncate(MOST_REQUESTS);
    requests.sort_by_key(|(exchange, _)| {
        (
            exchange.answered.is_none(),
            exchange.answered,
            exchange.sent,
        )
    });
    let mut variants: Vec<(&str, u64)> = Vec::new();
    for (exchange, request) in &mut requests {
        let own = (exchange.request.url.as_str(), exchange.identity);
        if !variants.contains(&own) {
            variants.push(own);
        }
        let alike = variants.iter().filter(|(url, _)| *url == own.0);
        request.variant = alike.take_while(|variant| **variant != own).count() as u32;
    }
    if errors.len() > MOST_ERRORS {
        errors.sort_by_key(|error| {
            error.kind == PageErrorKind::Console || error.third_party || error.idle
        });
        errors.truncate(MOST_ERRORS);
    }
    let mut activity = Activity::default();
    activity.requests = requests.into_iter().map(|(_, request)| request).collect();
    activity.errors = errors;
    activity
}

impl Page {
    /// The requests and errors since the page was opened.
    pub fn load(&self) -> Load {
        let mut load = self.tab.state().load(&self.start_url);
        load.activity
            .requests
            .retain(|request| !self.ignores(request));
        load
    }

    pub(super) fn ignores(&self, request: &Request) -> bool {
        let mut patterns = self.tab.options.ignored_requests.iter();
        patterns.any(|pattern| gauge_taxonomy::text::matches_address(pattern, &request.url))
    }

    pub(super) fn span(&self, returned: Instant) -> Span<'_> {
        Span {
            arguments: &self.watch.arguments,
            first_mark: self.watch.first_marked_at,
            mark: self.watch.marked_at,
            returned,
        }
    }

    pub(super) fn known_noise(&self) -> Option<&Noise> {
        self.settled.as_ref()?.noise().get()
    }

    /// Waits for the timers and requests that a call has left behind. Says whether there were any.
    pub(super) async fn wait_for_aftermath(&self, returned: Instant) -> Result<bool> {
        let span = self.span(returned);
        let (mut next_timer, mut was_open, mut has_waited) =
            (self.watch.next_timer, self.watch.was_fetching, false);
        loop {
            let open = self.tab.state().open_requests(span, self.known_noise());
            let left = if self.watch.is_brief {
                BRIEF_AFTERMATH
            } else {
                AFTERMATH
            }
            .saturating_sub(returned.elapsed());
            let is_writing = open
                .iter()
                .any(|request| request.is_write() && request.is_unanswered())
                && returned.elapsed() < self.tab.options.tool_timeout;
            let is_busy = !open.is_empty() || next_timer.is_some_and(|wait| wait <= left);
            // A form's request is reported only after the page has announced its navigation.
            let is_leaving = {
                let state = self.tab.state();
                state.navigating && state.left_at.is_some_and(|at| at.elapsed() < AFTERMATH)
            };
            let awaits_a_frame =
                returned.elapsed() < FRAME && self.tab.state().awaits_a_frame(span);
            if !(is_writing
                || awaits_a_frame
                || is_leaving
                || was_open
                || is_busy && !left.is_zero())
            {
                return Ok(has_waited);
            }
            // An answer that comes during a look has not had its consequences seen.
            (was_open, has_waited) = (is_writing || !open.is_empty() && !left.is_zero(), true);
            let pause = next_timer
                .filter(|wait| open.is_empty() && *wait <= left)
                .unwrap_or_default();
            self.tab
                .until(Instant::now() + pause.max(POLL), |_| None::<()>)
                .await?;
            next_timer = self.look("later").await?.next_timer;
        }
    }

    /// An idle load is watched only when something here could count against the page.
    pub(super) async fn activity(&self, returned: Instant) -> Result<Activity> {
        let span = self.span(returned);
        let seen = self.tab.state().activity_of(span, self.known_noise());
        let is_doubtful = |request: &Request| {
            let is_own = request.is_to_own_server()
                || !request.third_party && request.kind == RequestKind::Script;
            let is_troubled = request.has_failed()
                || request.is_write() && (self.watch.had_own_activity || request.is_unanswered());
            !request.idle && (request.held_back || is_own && is_troubled)
        };
        let is_fault = |error: &PageError| {
            !(error.idle || error.third_party || error.kind == PageErrorKind::Console)
        };
        if self.known_noise().is_some()
            || !seen.requests.iter().any(is_doubtful) && !seen.errors.iter().any(is_fault)
        {
            return Ok(seen);
        }
        self.learn_noise().await?;
        Ok(self.tab.state().activity_of(span, self.known_noise()))
    }

    /// Waits a while for the page's server to answer what a call that timed out sent it.
    pub async fn drain(&self) {
        let limit = self
            .tab
            .options
            .tool_timeout
            .saturating_mul(4)
            .min(Duration::from_secs(30));
        let span = self.span(Instant::now());
        let is_drained =
            |state: &mut State| state.open_requests(span, None).is_empty().then_some(());
        // A page that is gone has nothing in flight.
        let _ = self.tab.until(Instant::now() + limit, is_drained).await;
    }
}
