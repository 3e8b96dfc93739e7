//! Limits on requests and tokens.

use futures_util::future::join_all;
use gauge_judge::CostLimit;
use gauge_taxonomy::trial::Cause;
use serde_json::json;

use crate::fixtures::*;
use crate::server::{Act, Server};

/// How many of twenty requests at once are sent.
async fn sent_under(budget: CostLimit, act: Act, limit: &str) -> usize {
    let server = Server::acting([act]).await;
    let judge = judge(&server, |endpoint| endpoint.cost_limit = budget);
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
        assert!(answer.reply.unwrap_err().cause.contains(limit));
    }
    server.seen().len()
}

#[tokio::test]
async fn requests_never_pass_their_ceiling() {
    assert_eq!(
        sent_under(CostLimit::new(Some(7), None), good(), "limit of 7 requests").await,
        7
    );
}

#[tokio::test]
async fn tokens_pass_their_ceiling_by_less_than_one_request() {
    let mut body = saying("No.");
    body["usage"] = json!({ "prompt_tokens": 90, "completion_tokens": 10 });
    assert_eq!(
        sent_under(
            CostLimit::new(None, Some(450)),
            Act::ok(body),
            "limit of 450 tokens"
        )
        .await,
        5
    );
}

#[tokio::test]
async fn tokens_are_estimated_where_the_endpoint_reports_none() {
    assert_eq!(
        sent_under(CostLimit::new(None, Some(100)), good(), " tokens").await,
        1
    );
}

#[tokio::test]
async fn retries_count_and_endpoints_share_one_account() {
    let server = Server::acting([Act::status(500, "").retry_at_once()]).await;
    let budget = CostLimit::new(Some(2), None);
    for requests in [2, 0] {
        let answer = ask(&judge(&server, |endpoint| {
            (endpoint.cost_limit, endpoint.retries) = (budget.clone(), 9)
        }))
        .await;
        assert_eq!(
            (cause(&answer), answer.requests),
            (Some(Cause::CostCeiling), requests)
        );
    }
}
