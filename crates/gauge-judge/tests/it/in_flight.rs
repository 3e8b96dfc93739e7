//! How many requests are in flight, and whose time a timeout counts.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use gauge_judge::Remote;
use gauge_taxonomy::trial::Cause;
use tokio::sync::Semaphore;

use crate::fixtures::*;
use crate::server::{Act, Server};

async fn with_slots(slots: usize, work: Duration) -> Server {
    Server::acting([Act::Work(
        Arc::new(Semaphore::new(slots)),
        work,
        good().into(),
    )])
    .await
}

async fn causes(judge: &Remote, requests: usize) -> Vec<Option<Cause>> {
    let answers = join_all((0..requests).map(|_| ask(judge))).await;
    answers.iter().map(cause).collect()
}

/// The most requests that arrived within `time` of each other.
fn largest_burst(server: &Server, time: Duration) -> usize {
    let seen = server.seen();
    let burst = |first: usize| {
        let later = seen[first..].iter();
        later.filter(|any| any.at - seen[first].at < time).count()
    };
    (0..seen.len()).map(burst).max().unwrap()
}

#[tokio::test]
async fn the_first_goes_alone_and_a_parallel_server_has_sixteen_by_the_third_round() {
    let work = Duration::from_millis(600);
    let server = with_slots(100, work).await;
    assert_eq!(causes(&judge(&server, |_| {}), 21).await, vec![None; 21]);
    let seen = server.seen();
    assert!(seen[1].at - seen[0].at >= work);
    assert_eq!(largest_burst(&server, work), 16);
}

#[tokio::test]
async fn time_in_the_queue_of_a_server_with_one_slot_is_no_timeout() {
    let work = Duration::from_millis(300);
    let server = with_slots(1, work).await;
    let judge = judge(&server, |endpoint| endpoint.timeout = 3 * work);
    assert_eq!(causes(&judge, 8).await, vec![None; 8]);
}

#[tokio::test]
async fn a_stall_among_answers_still_times_out() {
    let server = Server::acting([good(), Act::Stall, good()]).await;
    let judge = judge(&server, |endpoint| {
        endpoint.timeout = Duration::from_secs(1)
    });
    let failures: Vec<_> = causes(&judge, 30).await.into_iter().flatten().collect();
    assert_eq!(failures, [Cause::JudgeUnavailable]);
}

#[tokio::test]
async fn a_server_that_answers_nothing_is_not_waited_for_in_turn() {
    let (server, timeout) = (
        Server::acting([Act::Stall]).await,
        Duration::from_millis(500),
    );
    causes(&judge(&server, |endpoint| endpoint.timeout = timeout), 9).await;
    assert_eq!(largest_burst(&server, timeout * 4 / 5), 8);
}

#[tokio::test]
async fn a_server_that_turns_a_crowd_away_gets_a_smaller_one() {
    let slots = Arc::new(Semaphore::new(2));
    let server = Server::start(move |_, _| match slots.available_permits() {
        0 => Act::status(503, "server busy").retry_at_once(),
        _ => Act::Work(slots.clone(), Duration::from_millis(100), good().into()),
    })
    .await;
    let judge = judge(&server, |endpoint| endpoint.retries = 2);
    assert_eq!(causes(&judge, 10).await, vec![None; 10]);
}

#[tokio::test]
async fn a_refused_key_costs_one_request_however_many_wait() {
    let server = Server::acting([Act::status(401, "")]).await;
    let causes = causes(&judge(&server, |_| {}), 16).await;
    assert_eq!(causes, vec![Some(Cause::JudgeUnauthorized); 16]);
    assert_eq!(server.seen().len(), 1);
}
