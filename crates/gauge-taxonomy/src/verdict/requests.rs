//! Which of a call's or a load's requests and errors count.

use crate::trial::{Activity, PageError, PageErrorKind, Request, RequestKind};
use crate::words::{is_network_error, is_sign_in_address, leads_to_sign_in};

impl Activity {
    /// Failures that no later success of the same request made good.
    pub(super) fn unrecovered(&self) -> impl Iterator<Item = &Request> {
        let requests = self.requests.iter().enumerate();
        let lasting = requests.filter(|(index, request)| {
            let mut later = self.requests[index + 1..].iter();
            request.has_failed()
                && !later.any(|other| other.is_same(request) && other.has_succeeded())
        });
        lasting.map(|(_, request)| request)
    }

    /// What an idle load does too is noise, unless the call waited for it and got nothing else from the server.
    fn is_noise(&self, request: &Request) -> bool {
        let is_answer = |other: &Request| {
            other.is_to_own_server() && other.has_succeeded() && (other.awaited || !other.idle)
        };
        request.idle && (!request.awaited || self.requests.iter().any(is_answer))
    }

    /// The unrecovered failures of requests to the page's own server.
    pub fn own_failures(&self) -> impl Iterator<Item = &Request> {
        self.unrecovered()
            .filter(|request| request.is_to_own_server() && !self.is_noise(request))
    }

    /// The failures that a claim of success cannot stand beside. A read may well find nothing, or be dropped.
    pub fn failed_requests(&self) -> impl Iterator<Item = &Request> {
        self.own_failures().filter(|request| {
            request.is_write()
                || request.says_it_failed
                || request.status >= Some(500)
                || request.error.is_some() && !request.is_aborted()
        })
    }

    pub(crate) fn met(&self, status: u16) -> Option<&Request> {
        self.own_failures()
            .find(|request| request.status == Some(status))
    }

    /// Scripts that their server could not deliver. One that is not there is the page's fault.
    pub(super) fn scripts_down(&self) -> impl Iterator<Item = &Request> {
        self.unrecovered().filter(|request| {
            matches!(request.kind, RequestKind::Script | RequestKind::Import)
                && !request.idle
                && !request.is_aborted()
                && match (request.status, &request.error) {
                    (Some(status), _) => status == 429 || status >= 500,
                    (None, error) => error
                        .as_ref()
                        .is_some_and(|error| error.starts_with("net::")),
                }
        })
    }

    /// A request that the server sent on to a sign-in page, other than one that should end there.
    pub(super) fn sent_to_sign_in(&self) -> Option<&Request> {
        self.requests.iter().find(|request| {
            request.is_to_own_server()
                && !request.idle
                && request.redirect.as_deref().is_some_and(is_sign_in_address)
                && !leads_to_sign_in(&request.url)
        })
    }

    /// The first exception or rejection of the page's own making.
    pub fn uncaught(&self) -> Option<&PageError> {
        let lost = || {
            self.requests
                .iter()
                .filter(|request| request.error.is_some())
        };
        let only_others_are_down =
            lost().any(|request| request.third_party) && !lost().any(Request::is_to_own_server);

        self.errors.iter().find(|error| {
            !(error.kind == PageErrorKind::Console
                || error.third_party
                || error.idle
                // It wanted a permission or a click, which a browser with no user cannot give.
                || error.message.starts_with("NotAllowedError")
                || only_others_are_down && is_network_error(&error.message))
        })
    }

    /// The call's writes to the page's own server.
    pub fn writes(&self) -> impl Iterator<Item = &Request> {
        self.requests.iter().filter(|request| {
            request.is_write() && request.is_to_own_server() && (!request.idle || request.awaited)
        })
    }
}
