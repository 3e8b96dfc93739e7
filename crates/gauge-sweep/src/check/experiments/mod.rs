//! Tries to show that each tool does its job, once a call of it is known to work.
//!
//! Each file has one experiment in two halves: the calls to make, and a pure function that says what they show.
//! A symptom becomes a finding only when it has been seen twice. Its rule is in `gauge-lint`.

mod among_others;
mod answer;
mod arguments;
mod around;
mod around_write;
mod arrivals;
mod behaviour;
mod broad_search;
mod cached;
mod call_log;
mod causes;
mod circumstances;
mod claims;
mod combinations;
mod constant_readers;
mod crashes;
mod drawings;
mod effects;
mod empty;
mod examples;
mod expected_difference;
mod expected_reader;
mod failed_call;
mod failures;
mod faulty_filter;
mod figures;
mod fill;
mod first_write;
mod idle_argument;
mod idle_reader_argument;
mod idle_write;
mod input;
mod items;
mod lab;
mod late_drawing;
mod listed_id;
mod lists;
mod log;
mod memory;
mod missing_page;
mod navigation;
mod no_effect;
mod nouns;
mod other_record;
mod positions;
mod read_back;
mod reader_effects;
mod reader_or_writer;
mod readers;
mod records;
mod redraw;
mod refusals;
mod refused_tool;
mod results;
mod searches;
mod second_look;
mod series;
mod stale_page;
mod stale_reader;
mod state;
mod traces;
mod unapplied;
mod unknown_id;
mod variants;
mod volatile;
mod wall_clock;
mod way_back;
mod witnesses;
mod write_arguments;
mod writers;
mod wrong_item;

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use futures_util::StreamExt;
use gauge_taxonomy::run::Settings;
use gauge_taxonomy::site::{Options, SitePage};
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Execution, Request, Unmeasured};
use gauge_taxonomy::words::{Intent, Vocabulary, stems};

use self::answer::Answer;
use self::lab::{Lab, Route};
use self::log::{Log, Outcome};
use super::plan::Subject;
use crate::chrome::{Chrome, Limits, locked};

/// An experiment that could not be made shows nothing either way.
type Tried<T = ()> = Result<T, Unmeasured>;

/// The first time, an experiment looks for symptoms. The second time, it only has to see them again.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Round {
    First,
    Second,
}

/// One task, which has a page to itself.
enum Task<'a> {
    /// Readers of one page share a load of it.
    Readers(Vec<&'a Subject>),
    Writer(&'a Subject),
    Navigation(&'a [SitePage]),
}

pub(super) struct Experiments<'a> {
    chrome: &'a Chrome,
    limits: Limits,
    settings: &'a Settings,
    options: &'a Options,
    /// The tokens of the user's sign-in, which no result should hold.
    tokens: &'a [String],
    subjects: Vec<Subject>,
    is_a_second_look: bool,
    log: Mutex<Log>,
}

impl<'a> Experiments<'a> {
    pub(super) fn new(
        chrome: &'a Chrome,
        limits: Limits,
        settings: &'a Settings,
        options: &'a Options,
        tokens: &'a [String],
        subjects: Vec<Subject>,
    ) -> Self {
        Self {
            chrome,
            limits: Limits {
                instruments: true,
                ..limits
            },
            settings,
            options,
            tokens,
            subjects,
            is_a_second_look: false,
            log: Mutex::default(),
        }
    }

    /// `report` is told how many tasks have ended, and how many there are.
    pub(super) async fn run(&mut self, pages: &[SitePage], report: &(dyn Fn(usize, usize) + Sync)) {
        self.tell_readers_from_writers().await;
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut in_the_page = Vec::new();
        let mut on_the_server = Vec::new();
        for subject in self
            .subjects
            .iter()
            .filter(|subject| subject.case.is_some())
        {
            self.note_trial(subject);
            if subject.only_reads() {
                groups.entry(&subject.url).or_default().push(subject);
            } else if subject.record.has_written() {
                on_the_server.push(Task::Writer(subject));
            } else {
                in_the_page.push(Task::Writer(subject));
            }
        }
        let readers = groups
            .values()
            .flat_map(|group| group.chunks(6))
            .map(|group| Task::Readers(group.to_vec()));
        let first = Vec::from_iter(readers.chain([Task::Navigation(pages)]));
        let at_once = self.settings.concurrency as usize;
        let all = first.len() + in_the_page.len() + on_the_server.len();
        let mut ended = 0;
        // Writers rely on what is known of the readers. A write to the server would show in every other page.
        for (tasks, at_once) in [(first, at_once), (in_the_page, at_once), (on_the_server, 1)] {
            let tasks = Vec::from_iter(tasks.into_iter().map(|task| self.carry_out(task)));
            let mut running = futures_util::stream::iter(tasks).buffer_unordered(at_once);
            while running.next().await.is_some() {
                ended += 1;
                report(ended, all);
            }
        }
    }

    async fn tell_readers_from_writers(&mut self) {
        let experiments = &*self;
        let tried = Vec::from_iter(self.subjects.iter().map(|subject| async move {
            let mut lab = Lab::new(experiments);
            let reads = Box::pin(reader_or_writer::correct(&mut lab, subject)).await;
            lab.close().await;
            reads.unwrap_or_default()
        }));
        let at_once = self.settings.concurrency as usize;
        let corrections: Vec<_> = futures_util::stream::iter(tried)
            .buffered(at_once)
            .collect()
            .await;
        for (subject, reads) in self.subjects.iter_mut().zip(corrections) {
            subject.is_shown_to_read = reads.or(subject.is_shown_to_read);
        }
    }

    async fn carry_out(&self, task: Task<'_>) {
        let mut lab = Lab::new(self);
        match task {
            Task::Readers(group) => {
                for round in [Round::First, Round::Second] {
                    lab.round = round;
                    for subject in group.iter().filter(|subject| self.is_due(subject, round)) {
                        let tried = Box::pin(readers::prove(&mut lab, subject, round)).await;
                        self.note_end(subject, tried);
                    }
                }
            }
            Task::Writer(subject) => {
                for round in [Round::First, Round::Second] {
                    lab.round = round;
                    if self.is_due(subject, round) {
                        let tried = Box::pin(writers::prove(&mut lab, subject, round)).await;
                        self.note_end(subject, tried);
                    }
                }
            }
            Task::Navigation(pages) => {
                if let Err(why) = Box::pin(navigation::try_all(&mut lab, pages)).await {
                    tracing::debug!("the experiment on navigation ended early: {}", why.cause);
                }
            }
        }
        lab.close().await;
    }

    fn is_due(&self, subject: &Subject, round: Round) -> bool {
        round == Round::First || self.log().has_doubts(subject)
    }

    fn note_end(&self, subject: &Subject, tried: Tried) {
        if let Err(why) = tried {
            tracing::debug!(
                "the experiments on {} ended early: {}",
                subject.tool.name,
                why.cause
            );
            let mut log = self.log();
            log.note_tried(subject, "more, but a call could not be made again");
            log.of(subject).proof.ended_early = true;
        }
    }

    pub(super) fn finish(&mut self) -> Outcome {
        self.note_empty_readers();
        self.note_constant_readers();
        self.note_stuck_totals();
        self.compare_drawings();
        self.compare_results();
        let next = self.log().of_the_readers_habits();
        let log = std::mem::replace(&mut *self.log(), next);
        log.outcome(&self.subjects)
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        locked(&self.log)
    }

    fn subject(&self, tool: usize) -> Option<&Subject> {
        self.subjects
            .iter()
            .find(|subject| subject.step.tool == tool)
    }

    /// True if no call on the way to a tool writes to a server.
    fn stays_in_the_page(&self, route: Route) -> bool {
        route.set_up.iter().all(|step| {
            self.subject(step.tool)
                .is_some_and(Subject::stays_in_the_page)
        })
    }

    /// A call, as a report may show it.
    fn say(&self, call: &ToolCall) -> String {
        if self.settings.hides_results()
            || call
                .arguments
                .as_object()
                .is_none_or(serde_json::Map::is_empty)
        {
            return format!("`{}`", call.tool);
        }
        format!(
            "`{}({})`",
            call.tool,
            abbreviate(&call.arguments.to_string(), 120)
        )
    }

    /// A result or a text of the page, as a report may show it.
    fn quote(&self, text: impl std::fmt::Display) -> String {
        if self.settings.hides_results() {
            return "what is not shown".to_owned();
        }
        abbreviate(&text.to_string(), 140)
    }

    /// A text that may hold the ids of a signed-in user's addresses, as a report may show it.
    fn address(&self, text: impl std::fmt::Display) -> String {
        if self.settings.hides_results() {
            return gauge_taxonomy::page::without_ids(&text.to_string());
        }
        text.to_string()
    }
}

impl Subject {
    /// True if neither its own call nor one that leads to it writes to a server, so that each fresh page starts alike.
    fn stays_in_the_page(&self) -> bool {
        !self
            .record
            .made()
            .filter_map(|made| made.execution.as_ref())
            .any(|execution| execution.has_written())
    }

    /// True if the page of its trial has sent or tried to send a write, to any host and at any time.
    fn sends_any_write(&self) -> bool {
        let calls = self
            .record
            .made()
            .filter_map(|made| made.execution.as_ref());
        calls
            .flat_map(|execution| &execution.activity.requests)
            .chain(&self.record.load.activity.requests)
            .any(Request::is_write)
    }

    /// True if the call of its trial has written to its server, or has waited for a write to any other.
    fn has_sent_a_write(&self) -> bool {
        self.execution().is_some_and(|execution| {
            let mut requests = execution.activity.requests.iter();
            execution.has_written() || requests.any(|request| request.is_write() && request.awaited)
        })
    }

    /// True if the call of its trial sent no request.
    fn sends_nothing(&self) -> bool {
        self.execution()
            .is_some_and(|execution| execution.activity.requests.is_empty())
    }

    /// True if the call of its trial waited for each request that it sent. Its timers then send none, and can be run at once.
    fn awaits_its_requests(&self) -> bool {
        self.execution().is_some_and(|execution| {
            let mut requests = execution.activity.requests.iter();
            requests.all(|request| request.awaited)
        })
    }

    /// Going by its trial, unless an experiment has shown otherwise.
    fn only_reads(&self) -> bool {
        let trial = self.execution();
        trial.is_some_and(|trial| {
            self.is_shown_to_read
                .unwrap_or_else(|| self.only_reads_in(trial))
        })
    }

    /// True for a reader by its hint or its name, and for a tool with no known verb that changed nothing and gave data.
    /// A tool that changes the page and gives no data, as `show_period` may, is a writer whatever its name.
    fn only_reads_in(&self, execution: &Execution) -> bool {
        let edits = stems(&self.tool.name)
            .first()
            .is_some_and(|verb| Vocabulary::Editing.has(verb));
        if self.tool.is_read_only() {
            // A hint of `"false"` is true to the browser.
            return !edits || execution.changes.is_empty();
        }
        if execution.has_written() || execution.held_request().is_some() {
            return false;
        }
        let mut answer = Answer::of(execution);
        // A list that it was given is no data, as the ids that `show_flights` repeats.
        if let Some((made, fields)) = self.record.made().next_back().zip(answer.0.as_object_mut()) {
            fields.retain(|key, field| !field.is_array() || made.call.arguments[key] != *field);
        }
        let gives_data = answer.is_data();
        let changes_nothing = execution.changes.is_empty();
        if self.tool.is_a_reader() {
            gives_data || changes_nothing
        } else {
            gives_data && changes_nothing && !edits && Intent::of_name(&self.tool.name).is_none()
        }
    }
}
