//! The experiments on a tool that no call was found for.

use gauge_cdp::Recording;
use gauge_taxonomy::trial::{Assessment, Cause};

use super::lab::Lab;
use super::{Tried, crashes, empty, examples, failed_call, input, unknown_id};
use crate::check::plan::Subject;

pub(super) async fn try_all(lab: &mut Lab<'_>, subject: &Subject) -> Tried {
    if subject.assessment == Assessment::Broken {
        return crashes::look_behind_a_crash(lab, subject).await;
    }
    let was_turned_away = subject
        .record
        .ending
        .as_ref()
        .is_err_and(|why| why.kind != Cause::UnclearResult);
    if subject.assessment != Assessment::Refused || was_turned_away {
        return Ok(());
    }
    let answers = Recording::successes();
    lab.restart(subject.route(), Some(&answers)).await?;
    let observed = lab
        .call(&subject.step, &subject.sent, &input::watching())
        .await?;
    lab.experiments
        .note_missing_endpoint(subject, subject, &observed.execution, &observed.answer);
    lab.experiments.note_missing_await(subject, &observed);
    if subject.only_reads() {
        empty::try_own_items(lab, subject, &[&observed]).await?;
        examples::try_all(lab, subject).await?;
    }
    unknown_id::confirm_crash(lab, subject, &observed, &answers).await?;
    input::judge(lab, subject, &observed, &[], Some(&answers)).await?;
    input::try_other_names(lab, subject, &observed, &answers).await?;
    if subject.tool.is_a_reader() {
        return Ok(());
    }
    failed_call::try_refused_writer(lab, subject).await
}
