//! Tells what a call changed from what changes anyway.

use std::collections::{HashMap, HashSet};

use gauge_taxonomy::trial::{Change, PageError};
use serde::Deserialize;

use super::exchange::Exchange;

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

impl Seen {
    pub(super) fn place(&self) -> Place {
        (self.kind.clone(), self.key.clone())
    }
}

/// A kind and a key.
pub(super) type Place = (String, String);

/// What happened while no tool was running.
#[derive(Debug, Default)]
pub(super) struct Noise {
    places: HashMap<Place, Changes>,
    pub(super) exchanges: Vec<Exchange>,
    pub(super) errors: Vec<PageError>,
}

#[derive(Debug, Default)]
struct Changes {
    times: u64,
    values: HashSet<String>,
}

/// Two readings of a clock have one shape.
pub(super) fn shape(value: &str) -> String {
    value.replace(char::is_numeric, "")
}

impl Noise {
    pub(super) fn learn(&mut self, seen: impl IntoIterator<Item = Seen>) {
        for seen in seen {
            let changes = self.places.entry(seen.place()).or_default();
            changes.times += seen.times;
            changes.values.insert(seen.value);
        }
    }

    /// A place that keeps changing explains any change. One that changed once explains the same
    /// change, and the same with other figures only if the page `has_stirred` by itself since the mark.
    pub(super) fn explains(&self, seen: &Seen, had_own_activity: bool) -> bool {
        let has_its_shape = |value: &String| shape(value) == shape(&seen.value);
        self.places.get(&seen.place()).is_some_and(|changes| {
            changes.times > 2
                || changes.values.contains(&seen.value)
                || had_own_activity && changes.values.iter().any(has_its_shape)
        })
    }
}

pub(super) fn reported(seen: Vec<Seen>) -> Vec<Change> {
    let mut changes = Vec::new();
    for change in seen.into_iter().map(|seen| {
        Change::new(
            seen.kind.as_str(),
            gauge_taxonomy::text::abbreviate(&seen.detail, 160),
        )
    }) {
        let is_a_new_kind = changes
            .iter()
            .all(|other: &Change| other.kind != change.kind);
        if is_a_new_kind || changes.len() < MOST_REPORTED && !changes.contains(&change) {
            changes.push(change);
        }
    }
    changes
}
