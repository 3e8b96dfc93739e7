//! The rows of the outcome table that need a call to have run.

use crate::{
    Effect, Execution, ExpectedCall, Outcome, Status, Tool, Verdict, abbreviate, value_matches,
};

/// A `result` expects an error only by naming one of these. Other keys may match an error by chance.
const ERROR_KEYS: [&str; 4] = ["error", "isError", "success", "ok"];

pub(super) fn verdict(
    expected: &ExpectedCall,
    tool: Option<&Tool>,
    execution: Option<&Execution>,
) -> Verdict {
    let Some(execution) = execution.filter(|execution| execution.status != Status::Mocked) else {
        return Verdict::new(Outcome::Selected, "the call is right, and was not run");
    };
    if execution.status == Status::AwaitingUser {
        return Verdict::new(
            Outcome::AwaitingUser,
            execution
                .error
                .as_deref()
                .unwrap_or("it waits for the user"),
        );
    }
    let missed_result = expected
        .result
        .as_ref()
        .map(|wanted| (wanted, execution.normalised()))
        .filter(|(wanted, got)| !value_matches(wanted, got));
    if let Some(failure) = execution.failure() {
        let asks_for_it = expected
            .result
            .as_ref()
            .is_some_and(|wanted| ERROR_KEYS.iter().any(|key| wanted.get(key).is_some()));
        if !asks_for_it
            || missed_result.is_some()
            || matches!(execution.status, Status::TimedOut | Status::Crashed)
        {
            return Verdict::new(Outcome::ExecError, abbreviate(&failure, 400));
        }
    }
    let unchanged = execution.changes.is_empty();
    let silent = if let Some(check) = &execution.effect_missed {
        format!("the effect did not come about: {check}")
    } else if expected.effect == Some(Effect::Changed) && unchanged {
        "the case expects a change, and nothing changed".to_owned()
    } else if let Some((wanted, got)) = missed_result {
        format!(
            "expected the result {}, got {}",
            abbreviate(&wanted.to_string(), 200),
            abbreviate(&got.to_string(), 200)
        )
    } else if execution.status == Status::Completed
        && execution.is_empty()
        && unchanged
        && expected.effect.is_none()
    {
        "it returned nothing, and nothing changed".to_owned()
    } else {
        let mut verdict = Verdict::new(Outcome::Ok, "the call worked");
        verdict.unchanged =
            unchanged && expected.effect.is_none() && !tool.is_some_and(Tool::is_read_only);
        return verdict;
    };
    Verdict::new(Outcome::SilentFail, silent)
}
