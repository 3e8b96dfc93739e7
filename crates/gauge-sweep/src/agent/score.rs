//! Scores an agent by the calls that the browser reports.

use std::time::Duration;

use gauge_cdp::{Browser, ObservedCall, Page, origin_of};
use gauge_taxonomy::Hint;
use gauge_taxonomy::suite::{Effect, Goal};
use gauge_taxonomy::trial::{
    CallRecord, Cause, Ending, Reply, Role, Step, TaskReferee, Unmeasured,
};

use super::relay::Relay;
use super::{Agent, AgentTask};
use crate::target::Handle;
use crate::trial::Trial;

/// For a call that was on its way as the agent ended.
const LAST_CALL: Duration = Duration::from_millis(150);

pub(crate) async fn score(
    trial: &mut Trial<'_>,
    handle: &mut dyn Handle,
    agent: &dyn Agent,
    mut task_referee: Option<(TaskReferee<'_>, &Goal)>,
) -> Ending {
    let page = handle
        .page()
        .ok_or_else(|| Unmeasured::new(Cause::BadCase, "an agent needs a page, not a manifest"))?;
    if trial.case.messages.len() > 1 || !trial.case.replies.is_empty() {
        return Err(Unmeasured::new(
            Cause::BadCase,
            "the case has a history or replies, and an agent is given one utterance",
        )
        .with_hint(Hint::SkipCase));
    }
    // The second page that this opens must be gone before the agent looks for its own.
    page.learn_noise().await?;
    page.listen().await?;
    let relay = relay_to(page.browser()).await?;
    let task = AgentTask {
        utterance: trial.case.utterance().to_owned(),
        cdp_url: relay
            .as_ref()
            .map_or(page.browser().websocket_url(), |relay| &relay.url)
            .to_owned(),
        page_url: page.url(),
    };
    let home = origin_of(&task.page_url);
    let (ended, mut has_ended) = tokio::sync::watch::channel(None);
    let acting = async { drop(ended.send(Some(agent.act(task).await))) };
    let listening = async {
        loop {
            let is_over = has_ended.borrow().is_some();
            let observed = tokio::select! {
                observed = page.next_call(if is_over { LAST_CALL } else { Duration::from_secs(3600) }) => observed?,
                _ = has_ended.changed(), if !is_over => continue,
            };
            match observed {
                Some(observed) => {
                    let ending = match &mut task_referee {
                        Some((referee, _)) => {
                            take_in_a_task(trial, page, referee, &observed).await?
                        }
                        None => take(trial, page, &observed).await?,
                    };
                    if let Some(ending) = ending {
                        return ending.map(Some);
                    }
                }
                None if is_over => return Ok(None),
                None => {}
            }
        }
    };
    let decided = {
        tokio::pin!(acting, listening);
        tokio::select! {
            () = &mut acting => listening.await,
            decided = &mut listening => {
                let _ = tokio::time::timeout(agent.shutdown_grace(), acting).await;
                decided
            }
        }
    };
    let other_tabs = page.clear_other_tabs().await;
    if let Some(verdict) = decided? {
        return Ok(verdict);
    }
    if other_tabs?.iter().any(|address| origin_of(address) == home) {
        return Err(Unmeasured::new(
            Cause::AgentFailed,
            "the site was open in another tab, where calls are not seen; have the agent use the tab that is open, and close any other",
        ));
    }
    let said = ended.borrow().clone().unwrap_or(Ok(String::new()));
    let mut reply = Reply::default();
    reply.text = said.map_err(|why| {
        let hint = why.contains("timeout").then_some(Hint::RaiseJudgeTimeout);
        Unmeasured::new(
            Cause::AgentFailed,
            format!("the agent failed before it had finished: {why}"),
        )
        .with_hint(hint)
    })?;
    let has_called = !trial.finished.record.steps.is_empty();
    if !has_called && relay.is_some_and(|relay| !relay.was_used()) {
        trial.finished.record.steps.push(Step::new(reply));
        return Err(Unmeasured::new(
            Cause::AgentFailed,
            "the agent never connected to the browser, so it saw no tools; have it use WEBMCP_GAUGE_CDP_URL, and look at the page before it answers",
        ));
    }
    if let Some((referee, goal)) = task_referee {
        let ending = referee.end(page.missed_effect(&goal.effect).await?, Some(&reply.text));
        trial.finished.record.steps.push(Step::new(reply));
        return ending;
    }
    let changes = if has_called {
        Vec::new()
    } else {
        page.changes().await?
    };
    trial.finished.record.steps.push(Step::new(reply));
    trial.referee.silence_after(&changes)
}

/// `None` for a browser that was running already, to which an agent may have a way of its own.
async fn relay_to(browser: &Browser) -> Result<Option<Relay>, Unmeasured> {
    if !browser.stamp().isolated {
        return Ok(None);
    }
    let relay = Relay::to(browser.websocket_url()).await;
    relay.map(Some).map_err(|error| {
        Unmeasured::new(
            Cause::AgentFailed,
            format!("cannot open a loopback port for the agent: {error}"),
        )
    })
}

/// Each call is a turn of its own.
async fn take(
    trial: &mut Trial<'_>,
    page: &mut Page,
    observed: &ObservedCall,
) -> Result<Option<Ending>, Unmeasured> {
    let reply = Reply::calling(vec![observed.call.clone()]);
    let ending = trial.referee.screen(&reply, &observed.offered);
    trial.finished.record.steps.push(Step::new(reply));
    if ending.is_some() {
        return Ok(ending);
    }
    let (role, effect) = match trial.referee.take(&observed.call, &observed.offered) {
        Ok(next) => (next.role, next.effect),
        Err(ending) => return Ok(Some(*ending)),
    };
    let execution = page
        .follow(
            observed,
            if role == Role::Detour {
                Some(&Effect::Changed)
            } else {
                effect
            },
        )
        .await?;
    let ending = trial
        .referee
        .observe(&observed.call, &observed.offered, Some(&execution));
    let mut made = CallRecord::new(observed.call.clone(), role, Some(execution));
    made.failed = trial.referee.is_interrupted();
    trial.note(made);
    Ok(ending)
}

/// The browser has run the call already, whatever is wrong with it.
async fn take_in_a_task(
    trial: &mut Trial<'_>,
    page: &mut Page,
    referee: &mut TaskReferee<'_>,
    observed: &ObservedCall,
) -> Result<Option<Ending>, Unmeasured> {
    let call = &observed.call;
    trial
        .finished
        .record
        .steps
        .push(Step::new(Reply::calling(vec![call.clone()])));
    let is_invalid = referee.screen(call, &observed.offered).is_some();
    let execution = page.follow(observed, None).await?;
    let judged = if is_invalid && execution.failure().is_some() {
        Ok(false)
    } else {
        referee.observe(call, observed.offered.tool(&call.tool), &execution)
    };
    trial.note_chosen(call.clone(), Some(execution), matches!(judged, Ok(true)));
    Ok(judged.err().map(|ending| *ending))
}
