//! Fills in what the records of earlier releases lack. Those stored a reason only as words, so this alone reads our own words.

use crate::run::Header;
use crate::trial::{Outcome, Reason, TrialRecord};
use crate::verdict::message::Message;

/// Up to version 2 of the classifier, a quotation of a result came last, after these words.
const RETURNED: &str = "it returned ";
const EARLIER_ERROR: &str = ". Before that, a call had failed: ";

pub(super) fn record(header: &Header, record: &mut TrialRecord) {
    if header.stores_rules() {
        return;
    }
    let execution = record.execution();
    let has_failed_request =
        execution.is_some_and(|execution| execution.activity.failed_requests().next().is_some());
    match &mut record.ending {
        Ok(verdict) => {
            let says = |text: &str| verdict.reason.contains(text);
            verdict.rule = Some(match &verdict.outcome {
                Outcome::WrongTool if says("is not on offer") => Reason::InventedTool,
                Outcome::NotSelected if verdict.bypassed => Reason::Bypassed,
                Outcome::NotRegistered if says("as it loaded, un") => Reason::ThrewAtLoad,
                Outcome::NotDiscovered if says("`debugging`") => Reason::MarkedDebugging,
                Outcome::ExecError if has_failed_request => Reason::ServerFailure,
                Outcome::ExecError => Reason::Unknown,
                Outcome::SilentFail if has_failed_request => Reason::HiddenServerFailure,
                outcome => outcome.usual_reason(),
            });
            verdict.without_result = without_result(&verdict.reason);
        }
        Err(failure) => {
            if let Some((cause, error)) = failure.cause.clone().split_once(EARLIER_ERROR) {
                failure.cause = cause.to_owned();
                failure.earlier_error = Some(Box::new(Message {
                    full: error.to_owned(),
                    without_result: without_result(error),
                }));
            }
            failure.without_result = without_result(&failure.cause);
        }
    }
}

fn without_result(text: &str) -> Option<String> {
    let (start, _) = text.split_once(RETURNED)?;
    Some(format!("{start}{RETURNED}a result that is not shown"))
}
