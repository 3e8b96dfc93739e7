//! Which of a call's or a load's requests and errors count.

use crate::page::split_address;
use crate::text::words;
use crate::trial::{Activity, PageError, PageErrorKind, Request, RequestKind};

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
    pub(crate) fn own_failures(&self) -> impl Iterator<Item = &Request> {
        self.unrecovered()
            .filter(|request| request.is_to_own_server() && !self.is_noise(request))
    }

    /// The first failure that belies a claim of success. A read may well find nothing, or be dropped.
    pub fn failed_request(&self) -> Option<&Request> {
        self.own_failures().find(|request| {
            request.is_write()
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
        const LEAD_THERE: [&str; 7] = [
            "logout", "signout", "logoff", "signup", "register", "password", "session",
        ];
        self.requests.iter().find(|request| {
            request.is_to_own_server()
                && !request.idle
                && request.redirect.as_deref().is_some_and(is_sign_in)
                && !is_sign_in(&request.url)
                && !path_has(&request.url, &LEAD_THERE)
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
        let is_lost_request = |error: &PageError| {
            ["Failed to fetch", "Network Error"]
                .iter()
                .any(|text| error.message.contains(text))
        };
        self.errors.iter().find(|error| {
            !(error.kind == PageErrorKind::Console
                || error.third_party
                || error.idle
                // It wanted a permission or a click, which a browser with no user cannot give.
                || error.message.starts_with("NotAllowedError")
                || only_others_are_down && is_lost_request(error))
        })
    }

    /// The call's writes to the page's own server.
    pub(crate) fn writes(&self) -> impl Iterator<Item = &Request> {
        self.requests.iter().filter(|request| {
            request.is_write() && request.is_to_own_server() && (!request.idle || request.awaited)
        })
    }
}

/// Whether an address is, by its name, a place to sign in.
pub(super) fn is_sign_in(url: &str) -> bool {
    let host = split_address(url).map_or(url, |(host, _)| host);
    ["login.", "auth.", "accounts.", "signin.", "sso."]
        .iter()
        .any(|start| host.starts_with(start))
        || path_has(
            url,
            &[
                "login",
                "signin",
                "logon",
                "auth",
                "authorize",
                "oauth",
                "oauth2",
                "sso",
            ],
        )
}

/// A name may be written as two words, as in `sign-in`.
fn path_has(url: &str, names: &[&str]) -> bool {
    let words = words(split_address(url).map_or("", |(_, path)| path));
    let mut all = words
        .iter()
        .cloned()
        .chain(words.windows(2).map(<[String]>::concat));
    all.any(|word| names.contains(&word.as_str()))
}
