//! Makes a page's last call again in a fresh page, where we answer every write, to see what the tool makes of a failed request.

use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::{Call, Execution, Repeat, RepeatKind, RequestKind};

use super::exchange::Exchange;
use super::{Follow, Page, Recording};
use crate::error::{ErrorKind, Result};
use crate::hold::{Answers, Consent, Reply};

/// Something that we did to a page, which a repeat does too.
#[derive(Debug, Clone)]
pub(super) enum Action {
    Call(ToolCall),
    Link(String, Follow),
    View(String),
    Reload,
}

impl Exchange {
    /// The reply that it got. A read that worked is simply sent again.
    fn as_it_was(&self) -> Reply {
        match self.request.status {
            _ if !self.request.is_write() && !self.request.has_failed() => Reply::Through,
            Some(status) if self.request.redirect.is_none() => {
                Reply::With(status, self.body.clone().unwrap_or_default())
            }
            _ if self.request.has_failed() => Reply::With(503, Default::default()),
            _ => Reply::success(),
        }
    }

    fn in_a_repeat(&self, kind: &RepeatKind) -> Reply {
        let is_turned_down = self.request.is_write() || self.request.says_it_failed;
        match kind {
            _ if !self.request.has_failed() => self.as_it_was(),
            RepeatKind::Unanswered(url) if *url == self.request.url => Reply::Never,
            RepeatKind::Succeeding if is_turned_down => Reply::With(
                200,
                self.body.clone().unwrap_or_default().as_success().into(),
            ),
            _ => self.as_it_was(),
        }
    }
}

impl Page {
    /// Makes the repeats that the classifier needs to judge `call`, which is the last one of this page.
    pub(super) async fn add_repeats(
        &self,
        call: &ToolCall,
        execution: &mut Execution,
    ) -> Result<()> {
        let tool = self.tool(&call.tool);
        while let Some(kind) = Call::new(call, tool.as_ref(), execution).next_repeat() {
            match Box::pin(self.repeat(&kind)).await {
                Ok(Some(again)) => execution.repeats.push(Repeat::of(kind, &again)),
                Err(error) if error.kind() == ErrorKind::Lost => return Err(error),
                _ => {
                    execution.is_unrepeatable = self.tab.is_attended;
                    break;
                }
            }
        }
        Ok(())
    }

    /// `None` where the page's state cannot be reached again, as somebody else has had a hand in it.
    async fn repeat(&self, kind: &RepeatKind) -> Result<Option<Execution>> {
        let Some(known) = &self.settled else {
            return Ok(None);
        };
        if self.tab.is_attended || self.answers_itself {
            return Ok(None);
        }
        let mut options = self.tab.options.clone();
        options.diagnose = false;
        options.locates_errors = false;
        options.covers_calls = false;
        options.consent = Consent::Withheld;
        let mut other = self.browser.open(&self.start_url, &options).await?;

        other.settle_like(known).await?;
        other.answer_writes(&Recording(self.answers_for(Some(kind))));
        let last = other.act_again(&self.history).await;
        other.close().await;
        last
    }

    /// The replies that the requests of its calls got. A `kind` of repeat changes those to the failed requests of the last call.
    pub(super) fn answers_for(&self, kind: Option<&RepeatKind>) -> Answers {
        let state = self.tab.state();
        let mut expected = Vec::new();
        for exchange in &state.network.exchanges {
            let request = &exchange.request;
            if Some(exchange.sent) < self.watch.first_marked_at || request.kind != RequestKind::Data
            {
                continue;
            }
            let is_of_last_call = Some(exchange.sent) >= self.watch.marked_at;
            let reply = match kind {
                Some(kind) if is_of_last_call => exchange.in_a_repeat(kind),
                _ => exchange.as_it_was(),
            };
            expected.push((request.method.clone(), request.url.clone(), reply));
        }
        Answers {
            expected,
            otherwise: Reply::success(),
        }
    }

    /// Does each of the `actions`, and gives what came of the last call.
    async fn act_again(&mut self, actions: &[Action]) -> Result<Option<Execution>> {
        let mut last = None;
        for (index, action) in actions.iter().enumerate() {
            match action {
                Action::Link(url, follow) => {
                    self.settle_again(&[]).await?;
                    self.follow_link(url, *follow).await?;
                }
                Action::View(selector) => {
                    self.settle_again(&[]).await?;
                    self.open_view(selector).await?;
                }
                Action::Reload => self.reload().await?,
                Action::Call(call) => {
                    if index > 0 {
                        self.settle_again(std::slice::from_ref(&call.tool)).await?;
                    }
                    last = Some(self.invoke(call, None).await?);
                }
            }
        }
        Ok(last)
    }
}
