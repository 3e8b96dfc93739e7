//! Asks the judge, unless an earlier run has the answer.

use gauge_judge::{Answer, Judge, Request};
use gauge_taxonomy::run::fingerprint;
use gauge_taxonomy::trial::{Provenance, Reply, Unmeasured};
use serde_json::json;

use super::Trial;
use super::arm_view::ShownTools;
use crate::clock;

impl Trial<'_> {
    pub(super) async fn ask(&self, judge: &dyn Judge, view: &ShownTools) -> (Answer, Provenance) {
        let request = Request::new(view.tools.shown(), &self.case.messages, &self.turns);
        let turns = self.turns.iter().map(|turn| {
            json!([
                turn.reply.calls,
                turn.reply.text,
                turn.outputs,
                turn.follow_up
            ])
        });
        let mut provenance = fingerprint(
            &view.shown_digest,
            request.messages,
            &Vec::from_iter(turns),
            judge.date(),
        );
        let key = &self.finished.record.key;
        let earlier = self
            .context
            .replies
            .and_then(|replies| replies.get(key, self.case, &provenance, &clock::today()));
        let Some(mut earlier) = earlier else {
            return (judge.ask(request).await, provenance);
        };
        tracing::debug!("{key} takes the reply of {}", earlier.given_at);
        if let Ok(reply) = &mut earlier.reply {
            judge.restore(reply, request);
            for call in &mut reply.calls {
                let mut shown = request.tools.tools.iter().map(|tool| &tool.name);
                call.tool = shown
                    .find(|name| view.tools.page_name(name) == call.tool)
                    .unwrap_or(&call.tool)
                    .clone();
            }
        }
        provenance.reused_from = Some(earlier.given_at);
        let mut answer = Answer::new(earlier.reply);
        (answer.requests, answer.failed_reply) = (0, earlier.failed_reply);
        (answer, provenance)
    }

    pub(super) fn account(
        &mut self,
        (answer, provenance): (Answer, Provenance),
    ) -> Result<Reply, Unmeasured> {
        let record = &mut self.finished.record;
        record.requests += answer.requests;
        record.retries += answer.requests.saturating_sub(1);
        record.failed_reply = answer.failed_reply;
        answer
            .usage
            .iter()
            .for_each(|usage| record.usage.get_or_insert_default().add(usage));
        self.finished.is_fatal |= answer.is_fatal;
        record.slip = Some(provenance.clone()).filter(|_| {
            answer
                .reply
                .as_ref()
                .is_err_and(|failure| failure.kind.is_slip())
        });
        let mut reply = answer.reply?;
        reply.provenance = Some(provenance);
        Ok(reply)
    }
}
