//! Sends the examples of a description, which agents copy.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::Assessment;
use gauge_taxonomy::words::{Vocabulary, stems};

use super::Tried;
use super::answer::{as_text, occurrences};
use super::lab::{Lab, brief};
use crate::check::plan::Subject;

/// Sends each example of a reader's description. A refusal counts if it quotes the example, or if another value works.
pub(super) async fn try_all(lab: &mut Lab<'_>, subject: &Subject) -> Tried {
    let experiments = lab.experiments;
    for example in &subject.examples {
        let Ok(call) = lab.resolve(&example.step) else {
            continue;
        };
        // "An id, e.g. from search_orders" says where to get one.
        let mut names = experiments.subjects.iter().map(|other| &other.tool.name);
        let names_a_tool =
            names.any(|name| occurrences(&as_text(&call.arguments[&example.argument]), name) > 0);
        if names_a_tool || subject.works() && subject.record.made().any(|made| made.call == call) {
            continue;
        }
        let observed = lab
            .send(example.step.tool, call, &example.sent, &brief())
            .await?;
        let value = as_text(&observed.call.arguments[&example.argument]);
        // A search may well find nothing.
        let is_a_search = Vocabulary::Query.is_in(&stems(&example.argument));
        if observed.assessment == Assessment::Refused
            && !is_a_search
            && observed.ending.is_ok()
            && (subject.works() || observed.answer.holds(&value))
        {
            let message = format!(
                "`{}` refuses {value:?}, its own example for `{}`: {}",
                subject.tool.name,
                example.argument,
                experiments.quote(&observed.answer)
            );
            experiments.log().suspect(
                subject,
                &example.argument,
                Symptom::new(SymptomKind::DeadExample, &subject.tool.name, message),
            );
        }
    }
    Ok(())
}
