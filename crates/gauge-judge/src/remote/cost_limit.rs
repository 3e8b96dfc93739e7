//! Cost ceilings.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gauge_taxonomy::Hint;
use gauge_taxonomy::trial::{Cause, Unmeasured};
use tokio::sync::Notify;

/// Ceilings on requests and tokens. Clones share one account.
///
/// Requests never pass their ceiling. Tokens pass theirs by about one request.
#[derive(Debug, Clone, Default)]
pub struct CostLimit(Arc<Account>);

#[derive(Debug, Default)]
struct Account {
    max_requests: Option<u64>,
    max_tokens: Option<u64>,
    spent: Mutex<Spent>,
    settled: Notify,
}

#[derive(Debug, Default)]
struct Spent {
    requests: u64,
    tokens: u64,
    in_flight: u64,
    dearest: Option<u64>,
}

/// One request in flight.
pub(super) struct Ticket<'a>(&'a CostLimit);

impl CostLimit {
    /// `None` is no ceiling.
    pub fn new(max_requests: Option<u64>, max_tokens: Option<u64>) -> Self {
        Self(Arc::new(Account {
            max_requests,
            max_tokens,
            ..Account::default()
        }))
    }

    fn spent(&self) -> MutexGuard<'_, Spent> {
        self.0.spent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits while the requests in flight could use up the tokens.
    pub(super) async fn admit(&self) -> Result<Ticket<'_>, Unmeasured> {
        loop {
            let settled = self.0.settled.notified();
            {
                let mut spent = self.spent();
                let reached = |ceiling: u64, unit: &str, hint| {
                    let why = format!("the run reached its limit of {ceiling} {unit}");
                    Err(Unmeasured::new(Cause::CostCeiling, why).with_hint(hint))
                };
                match (self.0.max_requests, self.0.max_tokens) {
                    (Some(ceiling), _) if spent.requests >= ceiling => {
                        return reached(ceiling, "requests", Hint::RaiseMaxRequests);
                    }
                    (_, Some(ceiling)) if spent.tokens >= ceiling => {
                        return reached(ceiling, "tokens", Hint::RaiseMaxTokensTotal);
                    }
                    (_, Some(ceiling))
                        if spent
                            .in_flight
                            .saturating_mul(spent.dearest.unwrap_or(u64::MAX))
                            >= ceiling - spent.tokens => {}
                    _ => {
                        spent.requests += 1;
                        spent.in_flight += 1;
                        return Ok(Ticket(self));
                    }
                }
            }
            settled.await;
        }
    }
}

impl Ticket<'_> {
    pub(super) fn spend(self, tokens: u64) {
        let mut spent = self.0.spent();
        spent.tokens = spent.tokens.saturating_add(tokens);
        spent.dearest = spent.dearest.max(Some(tokens));
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.0.spent().in_flight -= 1;
        self.0.0.settled.notify_waiters();
    }
}
