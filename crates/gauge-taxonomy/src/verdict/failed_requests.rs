//! What a call made of its failed requests, and the repeats that are needed to tell.

use serde_json::Value;

use crate::text::parse_foreign_json;
use crate::trial::{Call, Repeat, RepeatKind, Request, RequestKind, Status, values};
use crate::words::looks_like_analytics;

/// A shorter text is in an answer by chance.
const SHORTEST_QUOTATION: usize = 5;
const MOST_UNANSWERED: usize = 3;

/// What a tool did with a request that its server turned down.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Handling {
    /// Its answer tells the agent.
    PassedOn,
    /// It answers as it does on success.
    Hidden,
    /// It made up for the refusal with another write, which worked.
    Recovered,
    /// The repeat that would tell could not be made.
    Unknown,
}

impl Request {
    /// True if the server answered and turned it down, with a 4xx or inside a 200. Otherwise the server itself failed.
    pub(super) fn was_refused(&self) -> bool {
        self.says_it_failed
            || self
                .status
                .is_some_and(|status| (400..500).contains(&status))
    }
}

impl<'a> Call<'a> {
    /// The repeat that must be made before this call can be judged, if there is one.
    pub fn next_repeat(&self) -> Option<RepeatKind> {
        if !matches!(self.execution.status, Status::Completed | Status::Threw) {
            return None;
        }
        let candidates = self.decisive_failures().filter(|request| {
            request.awaited
                && (self.may_be_a_side_request(request) || looks_like_analytics(&request.url))
        });
        let mut due =
            Vec::from_iter(candidates.map(|request| RepeatKind::Unanswered(request.url.clone())));
        if self.execution.repeats.len() >= MOST_UNANSWERED {
            due.clear();
        }
        let mut failures = self.decisive_failures();
        if self.announced_failure().is_none()
            && failures
                .any(|request| request.was_refused() && request.kind != RequestKind::Document)
        {
            due.push(RepeatKind::Succeeding);
        }
        due.into_iter().find(|kind| self.repeat(kind).is_none())
    }

    /// The failed requests that the call did not wait for, and does not depend on.
    pub fn side_failures(&self) -> impl Iterator<Item = &'a Request> {
        self.failures()
            .filter(|request| self.is_a_side_request(request))
    }

    /// The failed requests that the call depends on.
    pub fn decisive_failures(&self) -> impl Iterator<Item = &'a Request> {
        self.failures()
            .filter(|request| !self.is_a_side_request(request))
    }

    fn failures(&self) -> impl Iterator<Item = &'a Request> {
        let finds_nothing = |request: &Request| {
            self.is_a_reader()
                && request.method == "POST"
                && request.kind == RequestKind::Data
                && request.status == Some(404)
        };
        self.execution
            .activity
            .failed_requests()
            .filter(move |request| !finds_nothing(request))
    }

    pub(super) fn repeat(&self, kind: &RepeatKind) -> Option<&'a Repeat> {
        self.execution
            .repeats
            .iter()
            .find(|repeat| repeat.kind == *kind)
    }

    fn successes(&self) -> impl Iterator<Item = &'a Request> {
        let requests = self.execution.activity.requests.iter();
        requests.filter(|request| {
            request.is_to_own_server()
                && request.has_succeeded()
                && (request.awaited || !request.idle)
        })
    }

    /// True if the call may have done its work without this request. The only write that holds the arguments is that work.
    fn may_be_a_side_request(&self, failed: &Request) -> bool {
        if failed.kind == RequestKind::Document {
            return false;
        }
        // A refusal is an answer too: the call has reached its server by another request.
        let mut others = self.execution.activity.requests.iter().filter(|other| {
            let is_answered = other.has_succeeded()
                || other.was_refused() && other.awaited && !failed.was_refused();
            other.is_to_own_server()
                && is_answered
                && (other.awaited || !other.idle)
                && (other.url != failed.url || other.method != failed.method)
        });
        if self.announced_failure().is_some() {
            !failed.was_refused()
        } else if self.is_a_reader() {
            failed.is_write() || others.next().is_some()
        } else if failed.is_write() && failed.carries_arguments {
            others.any(|other| other.is_write() && (other.carries_arguments || other.awaited))
        } else {
            others.next().is_some()
        }
    }

    fn is_a_side_request(&self, failed: &Request) -> bool {
        self.may_be_a_side_request(failed) && self.returns_without(failed)
    }

    /// A request can end before the call returns by chance, so only a repeat shows that the call waited for it.
    pub(super) fn returns_without(&self, failed: &Request) -> bool {
        let repeat = self.repeat(&RepeatKind::Unanswered(failed.url.clone()));
        !failed.awaited || repeat.is_some_and(|repeat| repeat.answers_as(self.execution))
    }

    /// True if only a repeat could tell whether the call depends on this request, and the page allowed none.
    pub(super) fn may_not_have_waited_for(&self, failed: &Request) -> bool {
        self.execution.is_unrepeatable
            && (self.may_be_a_side_request(failed) || looks_like_analytics(&failed.url))
    }

    pub(super) fn handling_of(&self, refused: &Request) -> Handling {
        // The page that the form led to is the server's answer.
        if refused.kind == RequestKind::Document || self.announced_failure().is_some() {
            return Handling::PassedOn;
        }
        let on_success = self.repeat(&RepeatKind::Succeeding);
        let answers_as_on_success =
            on_success.is_some_and(|repeat| repeat.answers_as(self.execution));
        if !answers_as_on_success && self.quotes(refused) {
            return Handling::PassedOn;
        }
        let Some(on_success) = on_success else {
            return Handling::Unknown;
        };
        // A write that only reports the refusal to a log has none of the arguments, and another address.
        let makes_up_for_it = |write: &Request| {
            let is_an_answer_to_it = !on_success
                .writes
                .contains(&(write.method.clone(), write.url.clone()));
            let does_the_work = answers_as_on_success
                || write.carries_arguments
                || write.url.starts_with(&refused.url)
                || refused.url.starts_with(&write.url);
            write.is_write() && write.awaited && is_an_answer_to_it && does_the_work
        };
        if self.successes().any(makes_up_for_it) {
            Handling::Recovered
        } else if answers_as_on_success {
            Handling::Hidden
        } else {
            Handling::PassedOn
        }
    }

    /// True if the answer holds a text of the response, other than an echo of the arguments.
    fn quotes(&self, request: &Request) -> bool {
        let Some(body) = request.received.as_deref() else {
            return false;
        };
        let body = parse_foreign_json(body).unwrap_or_else(|| body.trim().into());
        let mut texts = Vec::from_iter(
            values::in_value("", &body)
                .into_iter()
                .filter(|found| !found.path.contains('#'))
                .map(|found| found.value),
        );
        texts.push(body);
        let arguments = self.arguments.to_string();
        texts.iter().filter_map(Value::as_str).any(|text| {
            text.len() >= SHORTEST_QUOTATION && !arguments.contains(text) && self.answer_holds(text)
        })
    }
}
