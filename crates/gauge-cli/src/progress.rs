//! A bar with an estimate on a terminal, and plain lines elsewhere.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gauge_sweep::{Event, Observer};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::console;

const BETWEEN_LINES: Duration = Duration::from_secs(10);
const MAX_NOTED_FAILURES: u64 = 3;

pub(crate) struct Progress {
    bar: ProgressBar,
    unit: &'static str,
    last_line: Mutex<Instant>,
    failures: AtomicU64,
    hides_results: bool,
}

impl Progress {
    /// `unit` is a plural noun, or `bytes`.
    pub(crate) fn new(unit: &'static str) -> Self {
        let bar = if std::io::stderr().is_terminal() {
            ProgressBar::no_length()
        } else {
            ProgressBar::hidden()
        };
        let count = if unit == "bytes" {
            "{bytes}/{total_bytes}".to_owned()
        } else {
            format!("{{pos}}/{{len}} {unit}")
        };
        if let Ok(style) =
            ProgressStyle::with_template(&format!("{{bar:30}} {count}, {{eta}} left {{msg}}"))
        {
            bar.set_style(style);
        }
        Self {
            bar,
            unit,
            last_line: Mutex::new(Instant::now()),
            failures: AtomicU64::new(0),
            hides_results: false,
        }
    }

    pub(crate) fn hiding_results(mut self, hides_results: bool) -> Self {
        self.hides_results = hides_results;
        self
    }

    pub(crate) fn in_lines(self) -> Self {
        self.bar
            .set_draw_target(indicatif::ProgressDrawTarget::hidden());
        self
    }

    pub(crate) fn start(&self, total: u64) {
        self.bar.set_length(total);
        if self.bar.is_hidden() {
            self.line();
        } else {
            self.bar.enable_steady_tick(Duration::from_millis(250));
        }
    }

    pub(crate) fn advance(&self, amount: u64) {
        self.bar.inc(amount);
        let is_done = Some(self.bar.position()) == self.bar.length();
        if self.bar.is_hidden() && (is_done || self.last_line().elapsed() >= BETWEEN_LINES) {
            self.line();
        }
    }

    fn line(&self) {
        let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
        let left = if (1..total).contains(&done) {
            format!(", about {} left", HumanDuration(self.bar.eta()))
        } else {
            String::new()
        };
        console::note(&format!("{done}/{total} {}{left}", self.unit));
        *self.last_line() = Instant::now();
    }

    fn note(&self, text: &str) {
        self.bar.suspend(|| console::note(text));
    }

    pub(crate) fn not_measured(&self, what: &str, why: &str) {
        let failures = self.failures.fetch_add(1, Ordering::Relaxed) + 1;
        self.bar.set_message(format!("({failures} not measured)"));
        if failures <= MAX_NOTED_FAILURES {
            self.note(&format!(
                "not measured: {what}: {}",
                gauge_taxonomy::abbreviate(why, 300)
            ));
        }
    }

    fn last_line(&self) -> MutexGuard<'_, Instant> {
        self.last_line
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Progress {
    fn notice(&self, event: Event<'_>) {
        match event {
            Event::Planned(trials) => self.start(trials),
            Event::Waiting(gap) => self.note(&format!(
                "Waiting {} for the next session.",
                HumanDuration(gap)
            )),
            Event::Retrying(record) => self.note(&format!(
                "The browser was lost under {}; starting it again.",
                record.key
            )),
            Event::Trial(record) => {
                if let Err(failure) = &record.ending {
                    let cause = match self.hides_results {
                        true => gauge_taxonomy::without_result(&failure.cause),
                        false => failure.cause.clone(),
                    };
                    self.not_measured(&record.key.to_string(), &cause);
                }
                self.advance(1);
            }
            _ => {}
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
