//! Keeps a run's trials from failing each other, and knows when they may have.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use tokio::sync::{RwLock, watch};

const TICK: Duration = Duration::from_millis(200);
/// A tick that is this late means that our own process was not running.
const STALL: Duration = Duration::from_millis(600);

/// The calls of all trials of a run.
#[derive(Debug)]
pub(crate) struct Traffic {
    /// Each open page holds it shared. A trial that must be alone holds it whole.
    pub(crate) pages: RwLock<()>,
    state: watch::Sender<State>,
}

#[derive(Debug, Default)]
struct State {
    /// The calls in progress, by their number, each with whether it may write.
    running: BTreeMap<u64, bool>,
    started: u64,
    /// How many calls have written to the server.
    writes: u64,
    /// The most calls at once, when the run has narrowed itself.
    width: Option<usize>,
    /// Tools that have timed out alone.
    hanging: HashSet<String>,
}

/// What went on beside a call.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Overlap {
    /// The calls of other trials that it overlapped.
    pub(crate) calls: usize,
    pub(crate) stalled: bool,
}

struct Running<'a>(&'a Traffic, u64);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.state.send_modify(|state| {
            state.running.remove(&self.1);
        });
    }
}

impl Traffic {
    /// `has_written` is whether an earlier part of the run wrote to the server.
    pub(crate) fn new(has_written: bool) -> Self {
        let writes = has_written.into();
        Self {
            pages: RwLock::default(),
            state: watch::Sender::new(State {
                writes,
                ..State::default()
            }),
        }
    }

    /// Makes a call when its turn comes. Once any call has written, those that may write take turns.
    pub(crate) async fn call<T>(
        &self,
        may_write: bool,
        call: impl Future<Output = T>,
        has_written: impl Fn(&T) -> bool,
    ) -> (T, Overlap) {
        let mut changes = self.state.subscribe();
        let mut admitted = None;
        let (number, already_running) = loop {
            self.state.send_if_modified(|state| {
                let must_wait = state
                    .width
                    .is_some_and(|width| state.running.len() >= width)
                    || may_write
                        && state.writes > 0
                        && state.running.values().any(|may_write| *may_write);
                if !must_wait {
                    state.started += 1;
                    admitted = Some((state.started, state.running.len()));
                    state.running.insert(state.started, may_write);
                }
                false
            });
            match admitted {
                Some(admitted) => break admitted,
                None => drop(changes.changed().await),
            }
        };
        let _running = Running(self, number);
        let (result, stalled) = noticing_stalls(call).await;
        self.state
            .send_modify(|state| state.writes += u64::from(has_written(&result)));
        let calls = already_running + (self.state.borrow().started - number) as usize;
        (result, Overlap { calls, stalled })
    }

    pub(crate) fn writes(&self) -> u64 {
        self.state.borrow().writes
    }

    /// The count of writes, once the calls that are running now have shown whether they write.
    pub(crate) async fn writes_so_far(&self) -> u64 {
        let latest = self.state.borrow().started;
        let is_known = |state: &State| {
            !state
                .running
                .range(..=latest)
                .any(|(_, may_write)| *may_write)
        };
        let mut changes = self.state.subscribe();
        changes
            .wait_for(is_known)
            .await
            .map_or(0, |state| state.writes)
    }

    /// A call has failed in this company, and worked alone.
    pub(crate) fn narrow(&self, overlap: Overlap) {
        let width = overlap.calls.div_ceil(2).max(1);
        self.state.send_modify(|state| {
            state.width = Some(state.width.map_or(width, |old| width.min(old / 2).max(1)))
        });
    }

    pub(crate) fn note_hang(&self, tool: &str) {
        self.state.send_modify(|state| {
            state.hanging.insert(tool.to_owned());
        });
    }

    pub(crate) fn hangs_alone(&self, tool: &str) -> bool {
        self.state.borrow().hanging.contains(tool)
    }
}

/// Also says whether our process was paused meanwhile, as it is when a laptop sleeps or a job is stopped.
async fn noticing_stalls<T>(work: impl Future<Output = T>) -> (T, bool) {
    let mut work = std::pin::pin!(work);
    let mut stalled = false;
    loop {
        let (tick, clock) = (Instant::now(), std::time::SystemTime::now());
        let result = tokio::time::timeout(TICK, &mut work).await;
        // The steady clock stands still while the machine sleeps.
        stalled |= tick.elapsed().max(clock.elapsed().unwrap_or_default()) > TICK + STALL;
        if let Ok(result) = result {
            return (result, stalled);
        }
    }
}
