//! Sessions, concurrency, events and stops.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::future::BoxFuture;
use gauge_judge::{Answer, Judge, Request};
use gauge_sweep::Sweep;
use gauge_sweep::schedule::{Event, Stop};
use gauge_taxonomy::run::{Arm, JudgeKind, JudgeStamp};
use gauge_taxonomy::trial::{Cause, Unmeasured};
use tokio::sync::Notify;

use crate::fixtures::*;

#[tokio::test]
async fn every_trial_asks_afresh_and_no_more_at_once_than_allowed() {
    for concurrency in [1, 4] {
        let (mut header, judge, folder) =
            (header(searches(5)), Scripted::obedient(), Folder::new());
        (
            header.plan.sessions,
            header.plan.repeats,
            header.settings.concurrency,
        ) = (3, 2, concurrency);
        assert_eq!(folder.fill(sweep(&header, &judge)).await, None);
        assert_eq!(
            (folder.run().coverage().measured, judge.asked().len()),
            (30, 30)
        );
        assert!(judge.asked().iter().all(|asked| asked.outputs.is_empty()));
        assert_eq!(
            judge.most_in_flight.load(Ordering::SeqCst),
            concurrency as usize
        );
        assert_eq!(judge.reconnections.load(Ordering::SeqCst), 2);
    }
}

#[tokio::test]
async fn a_session_may_run_alone_and_events_tell_of_the_rest() {
    let (mut header, judge, folder) = (header(searches(1)), Scripted::obedient(), Folder::new());
    (header.plan.sessions, header.settings.gap_seconds) = (3, 0.001);
    folder.fill(sweep(&header, &judge).only_session(2)).await;
    assert_eq!(endings(&folder.run()), ["2:1:s0 selected"]);
    let events = Mutex::new(Vec::new());
    let observer = |event: Event<'_>| {
        events.lock().unwrap().push(match event {
            Event::Trial(record) => format!(
                "{} stored: {}",
                record.key.id(),
                folder.run().record(&record.key).is_some()
            ),
            other => format!("{other:?}"),
        });
    };
    folder
        .fill_until(sweep(&header, &judge), &observer, std::future::pending())
        .await
        .unwrap();
    assert_eq!(
        events.into_inner().unwrap(),
        [
            "Planned(2)",
            "Session(1)",
            "1:1:s0 stored: true",
            "Waiting(1ms)",
            "Session(3)",
            "3:1:s0 stored: true"
        ]
    );
}

#[tokio::test]
async fn a_fatal_failure_or_a_ceiling_stops_at_once_and_keeps_what_was_in_flight() {
    for kind in [Cause::JudgeUnauthorized, Cause::CostCeiling] {
        let (mut header, folder) = (header(searches(20)), Folder::new());
        (header.plan.sessions, header.settings.concurrency) = (2, 3);
        let stop = Stop::Failed(Unmeasured::new(kind.clone(), "as scripted"));
        let judge = Scripted::new(move |asked| {
            if asked.index < 6 {
                obey(asked)
            } else {
                failing(kind.clone(), true)
            }
        });
        assert_eq!(folder.fill(sweep(&header, &judge)).await, Some(stop));
        assert!(judge.asked().len() <= 6 + 3);
        assert_eq!(folder.run().coverage().measured, 6);
        let judge = Scripted::obedient();
        assert_eq!(folder.fill(sweep(&header, &judge)).await, None);
        assert_eq!(
            (judge.asked().len(), folder.run().coverage().missing()),
            (34, 0)
        );
    }
}

#[tokio::test]
async fn ten_outages_in_a_row_stop_the_run_and_nine_do_not() {
    for (down, kind, stops, asked) in [
        (9, Cause::JudgeUnavailable, false, 30),
        (10, Cause::JudgeRateLimited, true, 10),
        (30, Cause::JudgeTruncated, false, 30),
    ] {
        let judge = Scripted::new(move |asked| {
            if asked.index % (down + 1) < down {
                failing(kind.clone(), false)
            } else {
                obey(asked)
            }
        });
        let stop = Folder::new()
            .fill(sweep(&header(searches(30)), &judge))
            .await;
        assert_eq!(
            (stop.is_some(), judge.asked().len()),
            (stops, asked),
            "{down}"
        );
    }
}

#[tokio::test]
async fn an_interrupt_keeps_what_had_ended_and_only_the_rest_is_made_again() {
    let (mut header, folder) = (header(searches(300)), Folder::new());
    header.settings.concurrency = 4;
    let (ended, interrupt) = (AtomicUsize::new(0), Notify::new());
    let observer = |event: Event<'_>| {
        ended.fetch_add(
            usize::from(matches!(event, Event::Trial(_))),
            Ordering::SeqCst,
        );
        if ended.load(Ordering::SeqCst) == 5 {
            interrupt.notify_one();
        }
    };
    let stop = folder
        .fill_until(
            sweep(&header, &Scripted::obedient()),
            &observer,
            interrupt.notified(),
        )
        .await;
    assert_eq!(
        (stop.unwrap(), folder.run().attempts().len()),
        (Some(Stop::Interrupted), ended.load(Ordering::SeqCst))
    );
    let judge = Scripted::obedient();
    folder.fill(sweep(&header, &judge)).await;
    assert_eq!(
        (judge.asked().len(), folder.run().coverage().missing()),
        (300 - ended.load(Ordering::SeqCst), 0)
    );
}

/// A judge that never waits.
struct Instant;

impl Judge for Instant {
    fn stamp(&self) -> JudgeStamp {
        JudgeStamp::new(JudgeKind::Model, "instant")
    }

    fn ask<'a>(&'a self, _: Request<'a>) -> BoxFuture<'a, Answer> {
        Box::pin(std::future::ready(calls(&["search"])))
    }
}

#[tokio::test]
async fn a_sweep_that_could_only_pass_or_has_no_one_rate_to_gate_is_refused() {
    let header = header(searches(2));
    let refusal = async |sweep: Sweep| sweep.run().await.unwrap_err().to_string();
    assert!(refusal(smoke(&header)).await.contains("no judge"));
    let arms = vec![Arm::main(), Arm::new("other", Vec::new())];
    let experiment = Sweep::new(page(), header.suite).judge(Instant).arms(arms);
    assert!(
        refusal(experiment.fail_under(0.9))
            .await
            .contains("takes no gate")
    );
}

#[tokio::test]
async fn an_interrupt_is_heard_even_when_no_trial_ever_waits() {
    let (mut header, folder) = (header(searches(100)), Folder::new());
    header.plan.repeats = 20;
    let interrupt = Notify::new();
    let stop = folder
        .fill_until(
            smoke(&header).judge(Instant),
            &|_: Event<'_>| interrupt.notify_one(),
            interrupt.notified(),
        )
        .await;
    assert_eq!(stop.unwrap(), Some(Stop::Interrupted));
}

#[tokio::test]
async fn a_sweep_can_be_a_task_of_its_own() {
    let (header, folder) = (header(searches(2)), Folder::new());
    let sweep = sweep(&header, &Scripted::obedient()).out(folder.0.path(), Default::default());
    let run = tokio::spawn(async move { sweep.run().await })
        .await
        .unwrap()
        .unwrap();
    assert_eq!(
        (run.coverage().missing(), &run),
        (0, &gauge_sweep::files::read_run(folder.0.path()).unwrap())
    );
}
