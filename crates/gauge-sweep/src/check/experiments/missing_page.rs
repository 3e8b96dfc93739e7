//! Finds a tool that leaves the user on the server's page for an address that it does not have.

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::{Execution, Request, RequestKind};

use super::Tried;
use super::lab::Lab;
use crate::check::plan::Subject;

/// True if `subject` is one. A server may send the app itself with a 404, and then the page has tools.
pub(super) async fn leads_nowhere(lab: &mut Lab<'_>, subject: &Subject) -> Tried<bool> {
    if subject.execution().and_then(missing_page).is_none() || !lab.has_fresh_pages() {
        return Ok(false);
    }
    let experiments = lab.experiments;
    lab.restart(subject.route(), Some(&Recording::successes()))
        .await?;
    let observed = lab
        .call(&subject.step, &subject.sent, &Instrument::default())
        .await?;
    let (Some(request), true) = (
        missing_page(&observed.execution),
        lab.tool_names().is_empty(),
    ) else {
        return Ok(false);
    };
    let message = format!(
        "{} leads to a page that does not exist: {}",
        experiments.say(&observed.call),
        experiments.address(request)
    );
    let mut symptom = Symptom::new(SymptomKind::MissingEndpoint, &subject.tool.name, message);
    symptom.cause = Some(experiments.address(request));
    experiments.log().confirm("", symptom);
    Ok(true)
}

fn missing_page(execution: &Execution) -> Option<&Request> {
    execution.activity.requests.iter().find(|request| {
        execution.navigated
            && request.kind == RequestKind::Document
            && request.status == Some(404)
            && request.is_to_own_server()
            && !request.carries_arguments
    })
}
