//! Keeps as many requests in flight as the server gains from, and times each fairly.
//!
//! The first request goes alone, and up to 16 follow if it was quick. After each further round of answers the
//! limit grows fourfold, until a crowd twice as large is answered no faster. Then it steps back, and tries again later.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::Instant;

const GROWTH: u32 = 4;
const WIDEST_SECOND_ROUND: u32 = 16;
/// How long a server with one slot may take over the second round. A proxy in front of it often gives up at a minute.
const LONGEST_SECOND_ROUND: Duration = Duration::from_secs(40);
const WIDEST: u32 = 1024;
/// One at work and one waiting: the server is never idle, and one stall does not stop the run.
const NARROWEST: u32 = 2;
const WORTHWHILE_GAIN: f64 = 1.25;
const FIRST_PAUSE_IN_ROUNDS: u32 = 4;
/// Below this, a latency says more about this machine than about the server.
const NEGLIGIBLE_LATENCY: Duration = Duration::from_millis(50);
const GAPS_KEPT: usize = 8;

#[derive(Debug, Default)]
pub(super) struct InFlight {
    queue: tokio::sync::Mutex<()>,
    state: Mutex<State>,
    freed: Notify,
}

#[derive(Debug)]
struct State {
    limit: u32,
    in_flight: u32,
    /// Counts the changes of the limit. An answer speaks only for the limit that it was sent under.
    epoch: u64,
    round: Round,
    /// The last round before the limit grew.
    narrower: Option<(u32, Round)>,
    /// Rounds before the limit may grow again, and how many that will be next time.
    pause: u32,
    next_pause: u32,
    /// Set while the server answers nothing. To wait for it in turn would only delay the verdict.
    is_silent: bool,
    last_answer: Option<Instant>,
    /// How long the server worked for each of its last answers.
    gaps: VecDeque<Duration>,
}

/// Sums over the answers of one round.
#[derive(Debug, Default, Clone, Copy)]
struct Round {
    answers: u32,
    crowd: u32,
    latency: Duration,
}

impl Round {
    fn mean_crowd(&self) -> f64 {
        f64::from(self.crowd) / f64::from(self.answers)
    }

    /// Answers a second, by Little's law.
    fn throughput(&self) -> f64 {
        f64::from(self.crowd) / self.latency.as_secs_f64()
    }
}

impl Default for State {
    fn default() -> Self {
        Self {
            limit: 1,
            in_flight: 0,
            epoch: 0,
            round: Round::default(),
            narrower: None,
            pause: 0,
            next_pause: FIRST_PAUSE_IN_ROUNDS,
            is_silent: false,
            last_answer: None,
            gaps: VecDeque::new(),
        }
    }
}

impl State {
    fn end_round(&mut self) {
        let round = std::mem::take(&mut self.round);
        let gained_nothing = self.narrower.is_some_and(|(_, narrower)| {
            round.mean_crowd() >= 2.0 * narrower.mean_crowd()
                && round.throughput() < WORTHWHILE_GAIN * narrower.throughput()
        });
        let is_in_use = 2.0 * round.mean_crowd() >= f64::from(self.limit);
        if gained_nothing {
            self.step_back();
        } else if self.pause > 0 {
            self.pause -= 1;
        } else if is_in_use && self.limit < WIDEST {
            self.narrower = Some((self.limit, round));
            let quick_enough = LONGEST_SECOND_ROUND.div_duration_f64(round.latency) as u32;
            self.set_limit(match self.limit {
                1 => quick_enough.clamp(GROWTH, WIDEST_SECOND_ROUND),
                limit => limit * GROWTH,
            });
        }
    }

    fn step_back(&mut self) {
        let narrower = self.narrower.take();
        let limit = narrower.map_or(self.limit / 2, |(limit, _)| limit);
        self.set_limit(limit);
        self.pause = self.next_pause;
        self.next_pause = self.next_pause.saturating_mul(2);
    }

    fn set_limit(&mut self, limit: u32) {
        self.limit = limit.clamp(NARROWEST, WIDEST);
        self.round = Round::default();
        self.epoch += 1;
    }
}

/// A place among the requests in flight.
pub(super) struct Slot<'a> {
    owner: &'a InFlight,
    epoch: u64,
    /// Requests in flight as it took its place, itself included.
    crowd: u32,
}

impl InFlight {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) async fn enter(&self) -> Slot<'_> {
        let _first_in_line = self.queue.lock().await;
        loop {
            let freed = self.freed.notified();
            {
                let mut state = self.state();
                if state.in_flight < state.limit || state.is_silent {
                    state.in_flight += 1;
                    return Slot {
                        owner: self,
                        epoch: state.epoch,
                        crowd: state.in_flight,
                    };
                }
            }
            freed.await;
        }
    }
}

impl Slot<'_> {
    /// Awaits a response for `timeout`, and for as long as our other requests may have held it up.
    pub(super) async fn within<T>(
        &self,
        timeout: Duration,
        response: impl Future<Output = T>,
    ) -> Option<T> {
        let sent = Instant::now();
        let mut response = std::pin::pin!(response);
        let mut left = timeout;
        while !left.is_zero() {
            if let Ok(response) = tokio::time::timeout(left, &mut response).await {
                return Some(response);
            }
            let allowed = timeout.saturating_add(self.time_in_queue(timeout));
            left = allowed.saturating_sub(sent.elapsed());
        }
        let mut state = self.owner.state();
        state.is_silent |= state.last_answer.is_none_or(|last| last < sent);
        None
    }

    fn time_in_queue(&self, timeout: Duration) -> Duration {
        let state = self.owner.state();
        let others = self.crowd.max(state.in_flight) - 1;
        let each = state.gaps.iter().max().copied().unwrap_or_default();
        each.min(timeout).saturating_mul(others)
    }

    /// The model answered, after this long.
    pub(super) fn answered(&self, latency: Duration) {
        let (mut state, now) = (self.owner.state(), Instant::now());
        let since_the_last = state.last_answer.replace(now).map(|last| now - last);
        state.is_silent = false;
        state.gaps.truncate(GAPS_KEPT - 1);
        state
            .gaps
            .push_front(since_the_last.map_or(latency, |gap| gap.min(latency)));
        if self.epoch == state.epoch {
            state.round.answers += 1;
            state.round.crowd += self.crowd;
            state.round.latency += latency.max(NEGLIGIBLE_LATENCY);
            if state.round.answers >= state.limit {
                state.end_round();
            }
        }
    }

    /// The server said that it is too busy.
    pub(super) fn turned_away(&self) {
        let mut state = self.owner.state();
        if self.epoch == state.epoch && self.crowd > NARROWEST {
            state.step_back();
        }
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.owner.state().in_flight -= 1;
        self.owner.freed.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The limit in each of ten rounds against a server with this many slots.
    async fn limits(slots: u32, work: Duration) -> Vec<u32> {
        let (in_flight, mut limits) = (InFlight::default(), Vec::new());
        for _ in 0..10 {
            let limit = in_flight.state().limit;
            let mut round = Vec::new();
            for _ in 0..limit {
                round.push(in_flight.enter().await);
            }
            for slot in round {
                slot.answered(work * slot.crowd.div_ceil(slots));
            }
            limits.push(limit);
        }
        limits
    }

    #[tokio::test]
    async fn the_limit_grows_while_that_gains_then_steps_back_and_tries_again() {
        let (slow, quick) = (Duration::from_secs(10), Duration::from_secs(2));
        assert_eq!(limits(1, slow).await, [1, 4, 2, 2, 2, 2, 2, 8, 2, 2]);
        assert_eq!(limits(16, slow).await[..6], [1, 4, 16, 64, 256, 64]);
        assert_eq!(limits(1, quick).await[..4], [1, 16, 2, 2]);
        assert_eq!(limits(16, quick).await[..5], [1, 16, 64, 256, 64]);
        let instant = Duration::from_millis(1);
        assert_eq!(limits(1, instant).await[..4], [1, 16, 64, 256]);
    }
}
