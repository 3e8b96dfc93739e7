//! Takes in what came of an attempt.

use gauge_taxonomy::trial::{
    Assessment, CallRecord, Cause, Execution, TrialRecord, described, review, values,
};
use gauge_taxonomy::words::{Intent, Vocabulary};
use serde_json::Value;

use super::held_records::has_a_held_write;
use super::{Attempt, Explorer, PageView, Purpose, Reach, Tried, Worked};

impl Explorer {
    /// Takes in an attempt's trial, and the page as its last call left it. Says whether that page has new tools.
    pub(in crate::check) fn learn(
        &mut self,
        attempt: Attempt,
        record: TrialRecord,
        afterwards: Option<PageView>,
    ) -> bool {
        match attempt.purpose {
            Purpose::Try => return self.learn_from_try(attempt, record, afterwards),
            Purpose::ReadAgain => self.find_own_records(attempt.plan.tool, &record),
            Purpose::CleanUp(write) => self.note_clean_up(write, &record),
        }
        false
    }

    fn learn_from_try(
        &mut self,
        attempt: Attempt,
        mut record: TrialRecord,
        afterwards: Option<PageView>,
    ) -> bool {
        let has_worked = self.tools[attempt.plan.tool].worked.is_some();
        if attempt.borrows_a_record && !has_worked && has_a_held_write(&record) {
            self.note_held_records(&attempt, Vec::new());
            return false;
        }
        self.note_writes(&attempt, &record);
        let tools_before = self.tools.len();
        let last = record.made().nth(attempt.steps.len() - 1).cloned();
        let ran = last
            .as_ref()
            .and_then(|made| Some((made, made.execution.as_ref()?)));
        let assessment = match ran {
            Some(_) => Assessment::of(
                &record,
                self.tools[attempt.plan.tool].definition(&attempt.plan),
                &attempt.sent,
            ),
            None => {
                self.note_failed_step(&attempt, &mut record);
                Assessment::NotCalled
            }
        };
        let mut complaint = String::new();
        let mut valid_values = Vec::new();
        match (ran, assessment) {
            (Some((made, execution)), Assessment::Works | Assessment::EmptyResult) => {
                let leads_to =
                    afterwards.map(|page| self.add_view(Reach::After(attempt.plan.clone()), page));
                let known = &self.tools[attempt.plan.tool];
                let is_filled = known.lists_nothing()
                    && !attempt.set_up.is_empty()
                    && assessment == Assessment::Works;
                if is_filled
                    || known
                        .standing()
                        .is_none_or(|tried| tried.assessment < assessment)
                {
                    self.note_working_call(&attempt, &record, (made, execution), leads_to);
                }
            }
            (Some((made, execution)), Assessment::Refused | Assessment::Suspect) => {
                complaint = execution.complaint();
                self.offer_on_the_named_page(attempt.plan.tool, &complaint);
                valid_values = values_named_as_valid(execution, &made.call.arguments);
            }
            _ => {}
        }
        let other_values_cannot_help =
            record
                .ending
                .as_ref()
                .is_err_and(|failure| match failure.kind {
                    Cause::NoArguments
                    | Cause::SeedFailed
                    | Cause::Overloaded
                    | Cause::UnclearResult => false,
                    _ => attempt.steps.len() == 1 || ran.is_some(),
                });
        let found_tools = self.tools.len() > tools_before;
        let known = &mut self.tools[attempt.plan.tool];
        known.is_settled |= assessment == Assessment::Broken || other_values_cannot_help;
        known.tried.push(Tried {
            attempt,
            record,
            assessment,
            complaint,
            valid_values,
            found_tools,
        });
        found_tools
    }

    /// An earlier step has failed, so the trial says nothing of its own tool.
    fn note_failed_step(&mut self, attempt: &Attempt, record: &mut TrialRecord) {
        let Some(verdict) = record.verdict() else {
            return;
        };
        if verdict.is_failed_call()
            && let Some(step) = record.made().count().checked_sub(1)
        {
            self.tools[attempt.steps[step]].cannot_be_repeated = true;
        }
        record.ending = Err(review::not_reached(&attempt.case.id, verdict));
    }

    fn note_working_call(
        &mut self,
        attempt: &Attempt,
        record: &TrialRecord,
        (made, execution): (&CallRecord, &Execution),
        leads_to: Option<usize>,
    ) {
        let own = self.created_by(attempt, made, record.mark.as_deref());
        let marks_sought = self.marks().len();
        let known = &mut self.tools[attempt.plan.tool];
        let mut arguments = Vec::new();
        if known.intent == Intent::Writes {
            for found in values::in_value(&known.name, &made.call.arguments) {
                if let Some(written) = attempt.plan.arguments.pointer(&found.path) {
                    arguments.push((found, written.clone()));
                }
            }
        }
        let is_on_the_server = |mark: &String| {
            execution.has_written() && made.call.arguments.to_string().contains(mark)
        };
        known.worked = Some(Worked {
            plan: attempt.plan.clone(),
            results: values::in_result(&known.name, execution),
            arguments,
            leads_to,
            has_changed: !execution.changes.is_empty(),
            mark: record.mark.clone().filter(is_on_the_server),
            own,
            marks_sought,
        });
        if known.intent == Intent::Reads {
            self.find_own_records(attempt.plan.tool, record);
        }
    }
}

/// The values that a refusal offers in the place of those that were `sent`.
fn values_named_as_valid(execution: &Execution, sent: &Value) -> Vec<Value> {
    let found = values::in_value("", &execution.normalised()).into_iter();
    let listed = found
        .filter(|found| is_in_a_list(&found.path) && !Vocabulary::AboutAnError.is_in(&found.key));
    let spelled = described::examples(&execution.complaint())
        .into_iter()
        .filter(|text| text.contains(char::is_alphanumeric) || !text.is_ascii())
        .map(Value::from);
    let sent = sent.to_string();
    let all = listed.map(|found| found.value).chain(spelled);
    all.filter(|value| !sent.contains(&value.to_string()))
        .take(3)
        .collect()
}

/// True for the path of a whole value in a list of a result, and not of a piece of its text.
pub(super) fn is_in_a_list(path: &str) -> bool {
    !path.contains('#') && path.split('/').any(|step| step.parse::<usize>().is_ok())
}
