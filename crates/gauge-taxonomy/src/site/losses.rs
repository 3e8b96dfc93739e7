//! Compares what a tool has just been shown to do with what its baseline says.

use super::{Behaviour, Proof, ToolBaseline, ToolStatus};

/// One bug may take many effects away.
const MOST_EFFECTS: usize = 3;

impl ToolBaseline {
    /// What the tool did, and `proof` shows that it no longer does, each as a clause. `status` is the tool's present one.
    /// `has_its_witnesses` is false if a tool that took part in the earlier proof has not worked this time.
    pub fn losses(
        &self,
        proof: &Proof,
        status: ToolStatus,
        has_its_witnesses: bool,
    ) -> Vec<String> {
        let before = &self.behaviour;
        let mut losses = lost_fields(before, proof, has_its_witnesses);
        for argument in before.arguments.intersection(&proof.idle_arguments) {
            losses.push(format!(
                "`{argument}` mattered, and now makes no difference"
            ));
        }
        for call in before.refuses.intersection(&proof.unrefused_calls) {
            losses.push(format!("it refused {call}, and no longer does"));
        }
        losses.extend(lost_writes(before, proof));
        if proof.may_be_done_already || !has_its_witnesses {
            return losses;
        }
        let lost = Vec::from_iter(
            before
                .changes
                .difference(&proof.behaviour.changes)
                .filter(|change| !proof.at_times.changes.contains(*change))
                .map(String::as_str),
        );
        for change in &lost {
            losses.push(match *change {
                "text" if lost.contains(&"page") => continue,
                "text" => "it changed the page's text, and no longer does".to_owned(),
                "question" => "it waited for the user to confirm, and no longer does".to_owned(),
                "download" => "it began a download, and no longer does".to_owned(),
                other => format!("it changed the {other}, and no longer does"),
            });
        }
        // A part that has another id now is no loss, and on a page with timers no part is known.
        let parts = &(&proof.behaviour.parts | &proof.at_times.parts);
        if !parts.is_empty() && parts.is_subset(&before.parts) {
            losses.extend(
                before
                    .parts
                    .difference(parts)
                    .map(|part| format!("it changed the text of `{part}`, and no longer does")),
            );
        }
        for reader in before.witnesses.intersection(&proof.unmoved_readers) {
            losses.push(format!("`{reader}` showed its change, and no longer does"));
        }
        if losses.is_empty() {
            losses.extend(lost_effects(before, proof).take(MOST_EFFECTS));
        }
        if losses.is_empty() && (self.status, status) == (ToolStatus::Proven, ToolStatus::Unproven)
        {
            losses.push("it was proven to work, and now nothing shows that it does".to_owned());
        }
        losses
    }
}

fn lost_effects(before: &Behaviour, proof: &Proof) -> impl Iterator<Item = String> {
    before.effects.iter().filter_map(|(call, effects)| {
        let lost = effects.intersection(proof.absent_effects.get(call)?);
        let lost = Vec::from_iter(lost.take(MOST_EFFECTS).map(String::as_str));
        (!lost.is_empty()).then(|| format!("{call} used to {}", lost.join(" and to ")))
    })
}

/// `has_its_witnesses` is false when a writer that filled a list has not run, so that the list may rightly be empty.
fn lost_fields(before: &Behaviour, proof: &Proof, has_its_witnesses: bool) -> Vec<String> {
    let type_now = |place: &str| {
        proof
            .behaviour
            .result
            .get(place)
            .or(proof.at_times.result.get(place))
    };
    let mut gone: Vec<&str> = Vec::new();
    let mut losses = Vec::new();
    if type_now("result").is_none() {
        return losses;
    }
    for (place, was) in &before.result {
        let lies_in = |outer: &&str| {
            place
                .strip_prefix(*outer)
                .is_some_and(|rest| rest.starts_with(['.', '[']))
        };
        if gone.iter().any(lies_in) {
            continue;
        }
        match (type_now(place), place.strip_suffix("[]")) {
            (Some(is), _) if is == was || is == "any" || was == "any" => continue,
            (Some(is), _) => losses.push(format!("`{place}` had the type {was}, and now has {is}")),
            (None, Some(list)) if has_its_witnesses => {
                losses.push(format!("`{list}` had items, and is now always empty"))
            }
            (None, Some(_)) => {}
            (None, None) => losses.push(format!("`{place}` was there, and is now missing")),
        }
        gone.push(place);
    }
    losses
}

/// A write that has moved to another route is no loss.
fn lost_writes(before: &Behaviour, proof: &Proof) -> Vec<String> {
    let is_a_write = |request: &&String| !request.starts_with("GET ");
    let now = Vec::from_iter(
        proof
            .behaviour
            .requests
            .union(&proof.at_times.requests)
            .filter(is_a_write),
    );
    if now.iter().any(|write| !before.requests.contains(*write)) {
        return Vec::new();
    }
    let lost = before
        .requests
        .iter()
        .filter(is_a_write)
        .filter(|write| !now.contains(write));
    lost.map(|write| format!("it sent `{write}`, and no longer does"))
        .collect()
}
