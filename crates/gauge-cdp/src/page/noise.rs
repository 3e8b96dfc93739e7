//! Tells what a call changed from what changes anyway.

use std::collections::{HashMap, HashSet};

use gauge_taxonomy::Change;
use serde::Deserialize;

const MOST_REPORTED: usize = 12;

/// One place on the page that changed.
#[derive(Debug, Clone, Deserialize)]
pub(super) struct Seen {
    pub(super) kind: String,
    /// The same on every load of the page.
    pub(super) key: String,
    pub(super) value: String,
    pub(super) detail: String,
    pub(super) times: u64,
}

/// What changed while no tool was running.
#[derive(Debug, Default)]
pub(super) struct Noise {
    places: HashMap<(String, String), (u64, HashSet<String>)>,
}

/// Two readings of a clock have one shape.
fn shape(value: &str) -> String {
    value.replace(char::is_numeric, "")
}

impl Noise {
    pub(super) fn learn(&mut self, seen: impl IntoIterator<Item = Seen>) {
        for seen in seen {
            let (times, shapes) = self.places.entry((seen.kind, seen.key)).or_default();
            *times += seen.times;
            shapes.insert(shape(&seen.value));
        }
    }

    /// A place that changed once explains only the same change. One that keeps changing explains any.
    pub(super) fn explains(&self, seen: &Seen) -> bool {
        let place = self.places.get(&(seen.kind.clone(), seen.key.clone()));
        place.is_some_and(|(times, shapes)| *times > 2 || shapes.contains(&shape(&seen.value)))
    }
}

pub(super) fn reported(seen: Vec<Seen>) -> Vec<Change> {
    let mut changes = Vec::new();
    for change in seen
        .into_iter()
        .map(|seen| Change::new(seen.kind, gauge_taxonomy::abbreviate(&seen.detail, 160)))
    {
        if changes.len() < MOST_REPORTED && !changes.contains(&change) {
            changes.push(change);
        }
    }
    changes
}
