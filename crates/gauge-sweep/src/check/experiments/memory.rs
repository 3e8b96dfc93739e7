//! Compares what the app holds in its variables after two writes, or before and after one.

use gauge_cdp::{Memory, Recording};

use super::Tried;
use super::answer::leaves;
use super::lab::{Lab, brief};
use crate::check::plan::{Step, Subject, value_at};

/// What each of two values of an argument has left in the memory.
pub(super) struct Memories([Memory; 2]);

impl Memories {
    /// `None` if the memory is too large to read.
    pub(super) async fn after(
        lab: &mut Lab<'_>,
        subject: &Subject,
        argument: &str,
        steps: [&Step; 2],
        answers: Option<&Recording>,
    ) -> Tried<Option<Self>> {
        let mut memories = Vec::new();
        for step in steps {
            lab.restart(subject.route(), answers).await?;
            let mut values = Vec::new();
            for step in steps {
                let call = lab.resolve(step)?;
                values.extend(
                    leaves(value_at(&call.arguments, argument).unwrap_or_default())
                        .first()
                        .map(|leaf| leaf.value.clone()),
                );
            }
            lab.call(step, &subject.sent, &brief()).await?;
            let memory = lab
                .page()?
                .page
                .read_memory(&subject.tool.name, &values)
                .await?;
            memories.extend(memory.filter(|memory| memory.counts.len() == 2));
        }
        Ok(memories.try_into().ok().map(Self))
    }

    /// True if each value is held more often after the write that sent it.
    pub(super) fn hold_their_values(&self) -> bool {
        let [one, other] = &self.0;
        one.counts[0] > other.counts[0] && other.counts[1] > one.counts[1]
    }

    pub(super) fn are_the_same(&self) -> bool {
        self.0[0].digest == self.0[1].digest
    }
}

/// True if the app holds the value that `step` gives at `place` more often after that write than before it.
pub(super) async fn keeps_its_value(
    lab: &mut Lab<'_>,
    subject: &Subject,
    place: &str,
    step: &Step,
) -> Tried<bool> {
    lab.restart(subject.route(), Some(&Recording::successes()))
        .await?;
    let call = lab.resolve(step)?;
    let values = Vec::from_iter(value_at(&call.arguments, place).cloned());
    let name = &subject.tool.name;
    let before = lab.page()?.page.read_memory(name, &values).await?;
    lab.call(step, &subject.sent, &brief()).await?;
    let after = lab.page()?.page.read_memory(name, &values).await?;
    Ok(before
        .zip(after)
        .is_some_and(|(before, after)| after.counts > before.counts))
}
