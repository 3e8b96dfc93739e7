//! A bar with an estimate on a terminal, and plain lines elsewhere.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gauge_sweep::schedule::{Event, Observer};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::console::Console;
use crate::hints::with_flags;

const BETWEEN_LINES: Duration = Duration::from_secs(10);
const MAX_NOTED_FAILURES: u64 = 3;

pub(crate) struct Progress {
    bar: ProgressBar,
    unit: &'static str,
    last_line: Mutex<Instant>,
    failures: AtomicU64,
    console: Console,
    pub(crate) hides_results: bool,
}

impl Progress {
    /// `unit` is a plural noun, or `bytes`. With `has_prompts`, a bar would draw over them.
    pub(crate) fn new(console: &Console, unit: &'static str, has_prompts: bool) -> Self {
        let bar = match std::io::stderr().is_terminal()
            && !has_prompts
            && !tracing::enabled!(tracing::Level::DEBUG)
        {
            true => ProgressBar::no_length(),
            false => ProgressBar::hidden(),
        };
        let count = match unit {
            "bytes" => "{bytes}/{total_bytes}".to_owned(),
            _ => format!("{{pos}}/{{len}} {unit}"),
        };
        let style =
            ProgressStyle::with_template(&format!("{{bar:30}} {count}, {{eta}} left {{msg}}"));
        style.into_iter().for_each(|style| bar.set_style(style));
        Self {
            bar,
            unit,
            last_line: Mutex::new(Instant::now()),
            failures: AtomicU64::new(0),
            console: console.clone(),
            hides_results: false,
        }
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

    fn explored(&self, pages: usize, tools: usize, tried: usize) {
        let line = format!("Pages: {pages}. Tools found: {tools}. Tried: {tried}.");
        if !self.bar.is_hidden() {
            self.bar.set_style(ProgressStyle::default_spinner());
            self.bar.enable_steady_tick(Duration::from_millis(100));
            self.bar.set_message(line);
        } else if self.last_line().elapsed() >= BETWEEN_LINES {
            self.console.note(&line);
            *self.last_line() = Instant::now();
        }
    }

    fn line(&self) {
        let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
        let left = if (1..total).contains(&done) {
            format!(", about {} left", HumanDuration(self.bar.eta()))
        } else {
            String::new()
        };
        self.console
            .note(&format!("{done}/{total} {}{left}", self.unit));
        *self.last_line() = Instant::now();
    }

    fn note(&self, text: &str) {
        self.bar.suspend(|| self.console.note(text));
    }

    pub(crate) fn not_measured(&self, what: &str, why: &str) {
        let failures = self.failures.fetch_add(1, Ordering::Relaxed) + 1;
        self.bar.set_message(format!("({failures} not measured)"));
        if failures <= MAX_NOTED_FAILURES {
            self.note(&format!("not measured: {what}: {why}"));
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
            Event::Explored {
                pages,
                tools,
                tried,
            } => self.explored(pages, tools, tried),
            Event::Waiting(gap) => self.note(&format!("Next session in {}.", HumanDuration(gap))),
            Event::Retrying(record) => {
                let key = &record.key;
                self.note(&format!(
                    "The browser was lost under {key}; starting it again."
                ));
            }
            Event::Trial(record) => {
                if let Err(failure) = &record.ending {
                    let failure = if self.hides_results {
                        &failure.without_result()
                    } else {
                        failure
                    };
                    self.not_measured(
                        &record.key.to_string(),
                        &failure.explain_within(300, with_flags),
                    );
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
