//! Which of the requests that we held back keep a call from being measured.

use crate::Hint;
use crate::page::has_local_host;
use crate::trial::{Execution, Request, RequestKind};

impl Execution {
    /// The held request that best explains why the call could not be measured.
    pub fn held_request(&self) -> Option<&Request> {
        let held = self
            .activity
            .requests
            .iter()
            .filter(|request| request.held_back);
        held.min_by_key(|request| {
            (
                request.idle && request.kind != RequestKind::Cut,
                request.is_in_passing(),
            )
        })
    }

    /// True if this held request may be the call's own work, so that what else happened shows too little.
    /// A heartbeat or analytics is not.
    pub(super) fn may_be_its_work(&self, held: &Request, is_read_only: bool) -> bool {
        if held.idle {
            return false;
        }
        if !held.is_in_passing() {
            return true;
        }
        let mut changes = self.changes.iter();
        let has_kept_something = changes.any(|change| change.kind.is_lasting());
        if is_read_only || held.by_another_site || has_kept_something {
            return false;
        }
        match held.kind {
            RequestKind::Beacon => !held.third_party && held.carries_arguments,
            _ => held.carries_arguments || self.changes.is_empty(),
        }
    }
}

impl Request {
    /// Why it was held, as the end of a sentence about a call.
    pub(super) fn why_held(&self) -> String {
        let host = self.host();
        let consent = if has_local_host(&self.url) {
            "as writing to it has no consent"
        } else {
            "as that host is not on this machine"
        };
        match self.kind {
            RequestKind::Cut => format!(
                "the page's {} to {host} was cut, as it cannot be filtered",
                self.method
            ),
            RequestKind::Socket => format!(
                "its message to {host} was held back, {consent}. On a socket a read cannot be told from a write, \
                 so point the page at a local emulator or a test project"
            ),
            _ => format!("its write to {host} was held back, {consent}"),
        }
    }

    /// The consent that would let this held request through.
    pub fn consent_needed(&self) -> Hint {
        if self.kind == RequestKind::Cut {
            Hint::ExecuteAll
        } else if has_local_host(&self.url) {
            Hint::AllowWrites
        } else {
            Hint::AllowHost
        }
    }
}
