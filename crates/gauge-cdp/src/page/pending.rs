//! Finds what a call that has not returned is waiting for.

use std::time::{Duration, Instant};

use gauge_taxonomy::trial::{Execution, Request, Status};

use super::Page;
use super::noise::Seen;

const MOST_MODALS: usize = 2;
const POLL: Duration = Duration::from_millis(300);
/// A modal that closes by itself sooner was no question.
const LASTS: Duration = Duration::from_millis(900);
/// A call that has not returned so long after a POST to another site is taken to wait for it.
const WAITS_FOR_ANOTHER_SITE: Duration = Duration::from_secs(3);

impl Page {
    /// Resolves only when the call waits for a write that is held back, or behind a modal that it opened.
    pub(super) async fn blocked(&self, started: Instant) -> Execution {
        let deadline = started + self.tab.options.tool_timeout.saturating_sub(POLL);
        let mut shown_at = None;
        let mut accepts_left = if self.plays_user() { MOST_MODALS } else { 0 };
        loop {
            let next = Instant::now() + POLL;
            let is_last_look = (next - POLL..next + POLL / 2).contains(&deadline);
            tokio::time::sleep_until(if is_last_look { deadline } else { next }.into()).await;
            // A page that hangs is left to the call's own deadline.
            let Ok(mut look) = self.look("modals").await else {
                continue;
            };
            let span = self.span(Instant::now());
            // A heartbeat is held too, and is no reason to give up on the call.
            let has_held = !self
                .tab
                .state()
                .held_requests(span, self.known_noise())
                .is_empty();
            if has_held && look.had_own_activity && self.learn_noise().await.is_err() {
                continue;
            }
            let held = self.tab.state().held_requests(span, self.known_noise());
            let is_held = !held.iter().all(Request::is_in_passing)
                || !held.is_empty() && started.elapsed() >= WAITS_FOR_ANOTHER_SITE;
            let is_fetching = !self
                .tab
                .state()
                .open_requests(span, self.known_noise())
                .is_empty();
            let is_working = is_fetching || look.next_timer.is_some() && !is_last_look;
            if is_held && !is_working {
                return Execution::stopped(
                    Status::TimedOut,
                    "it waits for a write that was held back",
                );
            }
            look.seen.retain(|seen| seen.kind == "modal" && !is_working);
            if !look.seen.is_empty() && look.had_own_activity && self.learn_noise().await.is_err() {
                continue;
            }
            look.discount(self.known_noise());
            let asks = |seen: &&Seen| is_last_look || seen.value == "has buttons";
            match look.seen.iter().find(asks) {
                Some(modal)
                    if is_last_look
                        || shown_at.get_or_insert_with(Instant::now).elapsed()
                            >= self.patience_with_user(LASTS) =>
                {
                    if accepts_left > 0 && self.accept_modal().await {
                        accepts_left -= 1;
                        self.tab.state().accepted_after = Some(started.elapsed());
                        self.tab.state().has_accepted = true;
                        shown_at = None;
                        continue;
                    }
                    let reason = format!("it opened {}, which waits for the user", modal.detail);
                    return Execution::stopped(Status::AwaitingUser, reason);
                }
                Some(_) => {}
                None => shown_at = None,
            }
        }
    }
}
