//! A page's tools as one arm shows them.

use std::sync::{Arc, Mutex, PoisonError};

use gauge_taxonomy::{Arm, Capture, Patched};

/// A page's tools in one arm.
pub(super) struct View {
    pub(super) capture: Arc<Capture>,
    pub(super) digest: String,
    pub(super) tools: Patched,
}

/// An arm, and its view of the page that it last saw: nearly every trial sees the same.
pub(crate) struct Lens<'a> {
    arm: &'a Arm,
    last: Mutex<Option<Arc<View>>>,
}

impl<'a> Lens<'a> {
    pub(crate) fn new(arm: &'a Arm) -> Self {
        Self {
            arm,
            last: Mutex::new(None),
        }
    }

    pub(super) fn view(&self, capture: &Arc<Capture>) -> Arc<View> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = last
            .take()
            .filter(|view| Arc::ptr_eq(&view.capture, capture));
        let make = || {
            Arc::new(View {
                capture: capture.clone(),
                digest: capture.manifest.digest(),
                tools: self.arm.apply(&capture.manifest),
            })
        };
        last.insert(kept.unwrap_or_else(make)).clone()
    }
}
