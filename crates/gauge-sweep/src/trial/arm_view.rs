//! A page's tools as one arm shows them.

use std::sync::{Arc, Mutex, PoisonError};

use gauge_taxonomy::page::Capture;
use gauge_taxonomy::run::{Arm, Patched};

/// A page's tools in one arm.
pub(super) struct ShownTools {
    pub(super) capture: Arc<Capture>,
    pub(super) digest: String,
    /// Of what the judge is shown, where `digest` is of what the page has.
    pub(super) shown_digest: String,
    pub(super) tools: Patched,
}

/// An arm, and its view of the page that it last saw: nearly every trial sees the same.
pub(crate) struct ArmView<'a> {
    arm: &'a Arm,
    last: Mutex<Option<Arc<ShownTools>>>,
}

impl<'a> ArmView<'a> {
    pub(crate) fn new(arm: &'a Arm) -> Self {
        Self {
            arm,
            last: Mutex::new(None),
        }
    }

    pub(super) fn view(&self, capture: &Arc<Capture>) -> Arc<ShownTools> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = last
            .take()
            .filter(|view| Arc::ptr_eq(&view.capture, capture));
        let make = || {
            let tools = self.arm.apply(&capture.manifest);
            Arc::new(ShownTools {
                capture: capture.clone(),
                digest: capture.manifest.digest(),
                shown_digest: tools.shown().digest_in_order(),
                tools,
            })
        };
        last.insert(kept.unwrap_or_else(make)).clone()
    }
}
