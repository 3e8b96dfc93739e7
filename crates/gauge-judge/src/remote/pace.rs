//! Slows the whole run down under a 429, and speeds it up again after.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

const FIRST_GAP: Duration = Duration::from_millis(100);
const LONGEST_GAP: Duration = Duration::from_secs(10);
/// Above this the gap closes faster: some 429s come whatever the pace, and must not pin it open.
const COSTLY_GAP: Duration = Duration::from_millis(250);
const NEGLIGIBLE_GAP: Duration = Duration::from_millis(10);
const BETWEEN_NOTICES: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub(super) struct Pace {
    queue: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    gap: Duration,
    next: Option<Instant>,
    slowdowns: u64,
    last_notice: Option<Instant>,
}

/// The pace at which a request was sent.
pub(super) struct Sent(u64);

impl Pace {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) async fn turn(&self) -> Sent {
        let _first_in_line = self.queue.lock().await;
        loop {
            let next = {
                let mut state = self.state();
                match state.next.filter(|next| *next > Instant::now()) {
                    Some(next) => next,
                    None => {
                        state.next = Some(Instant::now() + state.gap);
                        return Sent(state.slowdowns);
                    }
                }
            };
            tokio::time::sleep_until(next).await;
        }
    }

    /// Requests that were in flight together count as one refusal.
    pub(super) fn refused(&self, sent: &Sent, pause: Duration) {
        let mut state = self.state();
        if sent.0 == state.slowdowns {
            state.slowdowns += 1;
            state.gap = (2 * state.gap).clamp(FIRST_GAP, LONGEST_GAP);
        }
        state.next = state.next.max(Some(Instant::now() + pause));
    }

    /// True at the first 429, and then now and again.
    pub(super) fn is_notice_due(&self) -> bool {
        let mut state = self.state();
        let is_due = state
            .last_notice
            .is_none_or(|last| last.elapsed() >= BETWEEN_NOTICES);
        if is_due {
            state.last_notice = Some(Instant::now());
        }
        is_due
    }

    pub(super) fn accepted(&self, sent: &Sent) {
        let mut state = self.state();
        if sent.0 == state.slowdowns {
            state.gap = match state.gap {
                gap if gap > COSTLY_GAP => gap * 3 / 4,
                gap if gap > NEGLIGIBLE_GAP => gap * 9 / 10,
                _ => Duration::ZERO,
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_429_to_every_fourth_request_does_not_bring_the_run_to_a_crawl() {
        let pace = Pace::default();
        for slowdowns in 0..100 {
            pace.refused(&Sent(slowdowns), Duration::ZERO);
            (0..3).for_each(|_| pace.accepted(&Sent(slowdowns + 1)));
        }
        assert!((FIRST_GAP..2 * COSTLY_GAP).contains(&pace.state().gap));
    }

    #[tokio::test]
    async fn the_gap_doubles_once_for_each_wave_of_refusals_and_closes_again() {
        let pace = Pace::default();
        let wave = [pace.turn().await, pace.turn().await, pace.turn().await];
        wave.iter()
            .for_each(|sent| pace.refused(sent, Duration::ZERO));
        assert_eq!(pace.state().gap, FIRST_GAP);
        pace.refused(&pace.turn().await, Duration::ZERO);
        assert_eq!(pace.state().gap, 2 * FIRST_GAP);
        pace.accepted(&wave[0]);
        assert_eq!(
            pace.state().gap,
            2 * FIRST_GAP,
            "a request from before the slowdown proves nothing"
        );
        (0..40).for_each(|_| pace.accepted(&Sent(2)));
        assert_eq!(pace.state().gap, Duration::ZERO);
    }
}
