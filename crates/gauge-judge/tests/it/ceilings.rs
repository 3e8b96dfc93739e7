//! `--max-requests` and `--max-tokens-total`.

use futures_util::future::join_all;
use gauge_judge::Budget;
use gauge_taxonomy::Cause;
use serde_json::json;

use crate::fixtures::*;
use crate::server::{Act, Server};

/// How many of twenty requests at once are sent.
async fn sent_under(budget: Budget, act: Act, flag: &str) -> usize {
    let server = Server::acting([act]).await;
    let judge = judge(&server, |endpoint| endpoint.budget = budget);
    let answers = join_all((0..20).map(|_| ask(&judge))).await;
    let stopped: Vec<_> = answers
        .into_iter()
        .filter(|answer| answer.reply.is_err())
        .collect();
    assert_eq!(stopped.len() + server.seen().len(), 20);
    for answer in stopped {
        assert_eq!(
            (cause(&answer), answer.is_fatal, answer.requests),
            (Some(Cause::CostCeiling), true, 0)
        );
        assert!(answer.reply.unwrap_err().cause.contains(flag));
    }
    server.seen().len()
}

#[tokio::test]
async fn requests_never_pass_their_ceiling() {
    assert_eq!(
        sent_under(Budget::new(Some(7), None), good(), "--max-requests 7").await,
        7
    );
}

#[tokio::test]
async fn tokens_pass_their_ceiling_by_less_than_one_request() {
    let mut body = saying("No.");
    body["usage"] = json!({ "prompt_tokens": 90, "completion_tokens": 10 });
    assert_eq!(
        sent_under(
            Budget::new(None, Some(450)),
            Act::ok(body),
            "--max-tokens-total 450"
        )
        .await,
        5
    );
}

#[tokio::test]
async fn tokens_are_estimated_where_the_endpoint_reports_none() {
    assert_eq!(
        sent_under(Budget::new(None, Some(100)), good(), "--max-tokens-total").await,
        1
    );
}

#[tokio::test]
async fn retries_count_and_endpoints_share_one_account() {
    let server = Server::acting([Act::status(500, "").retry_at_once()]).await;
    let budget = Budget::new(Some(2), None);
    for requests in [2, 0] {
        let answer = ask(&judge(&server, |endpoint| {
            (endpoint.budget, endpoint.retries) = (budget.clone(), 9)
        }))
        .await;
        assert_eq!(
            (cause(&answer), answer.requests),
            (Some(Cause::CostCeiling), requests)
        );
    }
}
