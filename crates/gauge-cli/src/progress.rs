//! A bar with an estimate on a terminal, and plain lines elsewhere.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gauge_sweep::schedule::{Event, Observer, Stop};
use gauge_taxonomy::trial::Unmeasured;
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
}

impl Progress {
    /// `unit` is a plural noun, or `bytes`. With `has_prompts`, a bar would draw over them.
    pub(crate) fn new(console: &Console, unit: &'static str, has_prompts: bool) -> Self {
        let is_alone = !has_prompts && !tracing::enabled!(tracing::Level::DEBUG);
        let bar = match is_alone && std::io::stderr().is_terminal() {
            true => ProgressBar::no_length(),
            false => ProgressBar::hidden(),
        };
        Self {
            bar,
            unit,
            last_line: Mutex::new(Instant::now()),
            failures: AtomicU64::new(0),
            console: console.clone(),
        }
    }

    pub(crate) fn start(&self, total: u64) {
        self.bar.set_length(total);
        if self.bar.is_hidden() {
            self.line();
        } else {
            let count = match self.unit {
                "bytes" => "{bytes}/{total_bytes}".to_owned(),
                unit => format!("{{pos}}/{{len}} {unit}"),
            };
            let template = format!("{{bar:30}} {count}, {{eta}} left {{msg}}");
            self.bar
                .set_style(ProgressStyle::with_template(&template).unwrap_or(self.bar.style()));
            self.bar.set_message("");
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

    pub(crate) fn finish(&self, stop: Option<Stop>) {
        self.bar.finish_and_clear();
        match stop {
            Some(Stop::Failed(why)) => {
                self.note(&format!("error: stopped: {}", why.explain(with_flags)))
            }
            Some(_) => self.note("Interrupted. Add --resume to go on."),
            None => {}
        }
    }

    fn explored(&self, line: String) {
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
        let mut line = format!("{done}/{total} {}", self.unit);
        if (1..total).contains(&done) {
            line += &format!(", about {} left", HumanDuration(self.bar.eta()));
        }
        self.console.note(&line);
        *self.last_line() = Instant::now();
    }

    pub(crate) fn suspend<T>(&self, work: impl FnOnce() -> T) -> T {
        self.bar.suspend(work)
    }

    pub(crate) fn note(&self, text: &str) {
        self.bar.suspend(|| self.console.note(text));
    }

    fn not_measured(&self, what: &str, why: &Unmeasured) {
        let failures = self.failures.fetch_add(1, Ordering::Relaxed) + 1;
        self.bar.set_message(format!("({failures} not measured)"));
        if failures <= MAX_NOTED_FAILURES {
            let why = why.explain_within(300, with_flags);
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
            Event::Trial(_) | Event::Site(_) | Event::Drafted => self.advance(1),
            Event::Explored(so_far) => self.explored(so_far.to_string()),
            Event::Waiting(gap) => self.note(&format!("Next session in {}.", HumanDuration(gap))),
            Event::Retrying(record) => {
                let key = &record.key;
                self.note(&format!(
                    "The browser was lost under {key}; starting it again."
                ));
            }
            Event::NotMeasured(what, why) => self.not_measured(what, why),
            _ => {}
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
