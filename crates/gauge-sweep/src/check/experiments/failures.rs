//! Makes a tool's write fail, or cancels its call, and sees what it makes of that. No write of these calls reaches a server.

use std::time::Duration;

use gauge_cdp::Recording;
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::{ChangeKind, Execution, Repeat, RepeatKind, Request, RequestKind};
use gauge_taxonomy::words::looks_like_analytics;

use super::Tried;
use super::lab::{Lab, Observed, brief};
use crate::check::plan::Subject;

/// A call that is still pending after this long is cancelled.
const PENDING: Duration = Duration::from_millis(200);

/// `answers` are the responses of the server, for a tool that writes to it.
pub(super) async fn try_all(
    lab: &mut Lab<'_>,
    subject: &Subject,
    answers: Option<&Recording>,
) -> Tried {
    let Some(execution) = subject.execution() else {
        return Ok(());
    };
    let stores = execution
        .changes
        .iter()
        .filter(|change| change.kind == ChangeKind::Storage)
        .count();
    let writes = execution.activity.requests.iter().any(is_its_work);
    if writes && let Some(answers) = answers {
        fail_the_server(lab, subject, answers).await?;
    } else if stores == 1 && subject.works() {
        fail_the_storage(lab, subject).await?;
    }
    if (writes || stores > 0)
        && subject.works()
        && execution.elapsed_ms > 1.5 * PENDING.as_millis() as f64
        && subject.tool.form.is_none()
    {
        cancel(lab, subject, execution, answers).await?;
    }
    Ok(())
}

fn is_its_work(request: &Request) -> bool {
    request.is_write()
        && request.kind == RequestKind::Data
        && !request.idle
        && !request.is_in_passing()
        && !looks_like_analytics(&request.url)
}

fn answers_alike(one: &Observed, other: &Execution) -> bool {
    Repeat::of(RepeatKind::Succeeding, &one.execution).answers_as(other)
        && other.failure().is_none()
}

async fn fail_the_server(lab: &mut Lab<'_>, subject: &Subject, answers: &Recording) -> Tried {
    let experiments = lab.experiments;
    experiments.log().note_tried(subject, "a 500 for its write");
    let mut failed = Vec::new();
    for _ in 0..2 {
        lab.restart(subject.route(), Some(answers)).await?;
        lab.answer_writes(&Recording::failures())?;
        let observed = lab.call(&subject.step, &subject.sent, &brief()).await?;
        let write = observed
            .execution
            .activity
            .requests
            .iter()
            .find(|request| is_its_work(request) && request.status == Some(500))
            .cloned();
        match write {
            Some(write)
                if observed.execution.failure().is_none() && !observed.execution.navigated =>
            {
                failed.push((observed, write))
            }
            _ => return Ok(()),
        }
        if failed.len() == 1 {
            lab.restart(subject.route(), Some(answers)).await?;
            let success = lab.call(&subject.step, &subject.sent, &brief()).await?;
            if !answers_alike(&failed[0].0, &success.execution) {
                return Ok(());
            }
        }
    }
    let (observed, write) = &failed[1];
    if answers_alike(observed, &failed[0].0.execution) {
        let message = format!(
            "`{}` answers {} as on success when {}",
            subject.tool.name,
            experiments.quote(&observed.answer),
            experiments.address(format!("{write} from us"))
        );
        experiments.log().confirm(
            "",
            Symptom::new(SymptomKind::HiddenFailure, &subject.tool.name, message),
        );
    }
    Ok(())
}

async fn fail_the_storage(lab: &mut Lab<'_>, subject: &Subject) -> Tried {
    let experiments = lab.experiments;
    let mut instrument = brief();
    instrument.breaks_storage = true;
    experiments
        .log()
        .note_tried(subject, "a storage write that throws");
    // The trial that this is compared with had the same mark.
    lab.mark = subject.record.mark.clone().unwrap_or(lab.mark.clone());
    for _ in 0..2 {
        lab.restart(subject.route(), Some(&Recording::successes()))
            .await?;
        let observed = lab.call(&subject.step, &subject.sent, &instrument).await?;
        let is_hidden = subject
            .execution()
            .is_some_and(|success| answers_alike(&observed, success));
        let (true, Some(key)) = (is_hidden, &observed.watched.refused_key) else {
            return Ok(());
        };
        let message = format!(
            "`{}` answers {} as on success when the browser refuses to store `{}`",
            subject.tool.name,
            experiments.quote(&observed.answer),
            experiments.quote(key)
        );
        let mut symptom = Symptom::new(SymptomKind::HiddenFailure, &subject.tool.name, message);
        symptom.cause = Some(experiments.quote(key));
        symptom.fix = Some("let the exception of `setItem` reach the agent, or say in the result that nothing was stored".to_owned());
        experiments.log().suspect(subject, "", symptom);
    }
    Ok(())
}

async fn cancel(
    lab: &mut Lab<'_>,
    subject: &Subject,
    normal: &Execution,
    answers: Option<&Recording>,
) -> Tried {
    let experiments = lab.experiments;
    let mut instrument = brief();
    instrument.cancels = Some((
        PENDING,
        Duration::from_secs_f64(normal.elapsed_ms / 1000.0).min(Duration::from_secs(5)) + PENDING,
    ));
    experiments
        .log()
        .note_tried(subject, "a cancel while it is pending");
    for _ in 0..2 {
        lab.restart(
            subject.route(),
            Some(answers.unwrap_or(&Recording::successes())),
        )
        .await?;
        let watched = lab
            .call(&subject.step, &subject.sent, &instrument)
            .await?
            .watched;
        // A request that only the cancel sets off is its clean-up.
        let is_the_usual = |(method, url): &&(String, String)| {
            normal.activity.requests.iter().any(|request| {
                is_its_work(request) && request.method == *method && request.url == *url
            })
        };
        let sent = watched
            .sent_after_cancel
            .iter()
            .find(is_the_usual)
            .map(|(method, url)| {
                format!(
                    "sends {method} {}",
                    experiments.address(gauge_taxonomy::site::path_of(url))
                )
            });
        let stored = watched
            .stored_after_cancel
            .map(|key| format!("stores `{}`", experiments.quote(key)));
        let Some(write) = sent.or(stored) else {
            return Ok(());
        };
        let message = format!(
            "`{}` {write} after its call was cancelled",
            subject.tool.name
        );
        experiments.log().suspect(
            subject,
            "",
            Symptom::new(SymptomKind::IgnoresCancel, &subject.tool.name, message),
        );
    }
    Ok(())
}
