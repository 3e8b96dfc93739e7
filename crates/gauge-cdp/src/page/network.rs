//! A log of the page's requests, with how each ended.

use std::collections::{HashMap, HashSet};

use std::time::Instant;

use gauge_taxonomy::trial::{Request, RequestKind, ResponseBody};
use serde_json::Value;

use super::exchange::Exchange;
use super::state::{place, text};
use crate::site::Site;

const MOST_KEPT: usize = 5_000;
/// A frame that says that a message failed is small.
const LARGEST_FRAME: usize = 64 << 10;

#[derive(Debug, Default)]
pub(super) struct Network {
    pub(super) site: Site,
    pub(super) exchanges: Vec<Exchange>,
    /// By id and address. The browser may report the hold before the request.
    held: HashSet<(String, String)>,
    sockets: HashMap<String, String>,
    /// The held messages that still wait in their sockets.
    waiting: Vec<Exchange>,
    /// The length of each request's body, by its id.
    pub(super) upload_lengths: HashMap<String, u64>,
}

impl Network {
    /// Gives the request that this event answered.
    pub(super) fn apply(
        &mut self,
        session: &str,
        method: &str,
        params: &Value,
    ) -> Option<&Request> {
        let id = text(&params["requestId"]);
        let status = |value: &Value| value.as_u64().and_then(|status| status.try_into().ok());
        match method {
            "Network.requestWillBeSent" => {
                let hop = status(&params["redirectResponse"]["status"]).and_then(|status| {
                    self.answer(id, |request| {
                        request.status = Some(status);
                        request.redirect = Some(place(&params["request"]["url"]));
                    })
                });
                self.send(session, params);
                hop
            }
            "Network.responseReceived" => {
                let media_type = text(&params["response"]["mimeType"]);
                self.find(id)?.media_type = media_type.to_owned();
                self.answer(id, |request| {
                    request.status = status(&params["response"]["status"]);
                    request.got_html = media_type == "text/html"
                        && (request.kind == RequestKind::Data || request.is_write());
                })
            }
            "Network.dataReceived" => {
                self.find(id)?.received_bytes += params["dataLength"].as_u64()?;
                None
            }
            "Network.requestWillBeSentExtraInfo" if self.upload_lengths.len() < MOST_KEPT => {
                let mut headers = params["headers"].as_object()?.iter();
                let (_, length) =
                    headers.find(|(name, _)| name.eq_ignore_ascii_case("content-length"))?;
                self.upload_lengths
                    .insert(id.to_owned(), text(length).parse().ok()?);
                None
            }
            "Network.webSocketFrameReceived" => {
                self.answer_message(id, text(&params["response"]["payloadData"]));
                None
            }
            // A response that the page may not read is reported only here.
            "Network.responseReceivedExtraInfo" if params["statusCode"].as_u64() >= Some(400) => {
                self.answer(id, |request| {
                    (request.status, request.error) = (status(&params["statusCode"]), None)
                })
            }
            "Network.loadingFailed" => self.answer(id, |request| {
                request.error = request.status.is_none().then(|| failure(params));
            }),
            "Network.webSocketCreated" => {
                self.sockets.insert(id.to_owned(), place(&params["url"]));
                None
            }
            _ => None,
        }
        .map(|index| &self.exchanges[index].request)
    }

    /// The last hop of the request with this id.
    pub(super) fn find(&mut self, id: &str) -> Option<&mut Exchange> {
        self.exchanges
            .iter_mut()
            .rfind(|exchange| exchange.id == id)
    }

    /// Takes a frame as the answer to the last message that was sent on its socket.
    fn answer_message(&mut self, socket: &str, frame: &str) {
        let url = self.socket_url(socket);
        let mut exchanges = self.exchanges.iter_mut();
        let Some(message) = exchanges
            .rfind(|exchange| exchange.request.method == "SEND" && exchange.request.url == url)
        else {
            return;
        };
        if message.request.held_back || message.request.says_it_failed {
            return;
        }
        message.answered.get_or_insert_with(Instant::now);
        if frame.len() <= LARGEST_FRAME && (frame.contains("false") || frame.contains("error")) {
            message.take_body(ResponseBody::new("", frame).into(), false);
        }
    }

    fn answer(&mut self, id: &str, fill: impl FnOnce(&mut Request)) -> Option<usize> {
        let index = self
            .exchanges
            .iter()
            .rposition(|exchange| exchange.id == id)?;
        let exchange = &mut self.exchanges[index];
        fill(&mut exchange.request);
        let is_first = exchange.answered.is_none();
        exchange.answered.get_or_insert_with(Instant::now);
        is_first.then_some(index)
    }

    fn send(&mut self, session: &str, params: &Value) {
        let (url, method) = (
            text(&params["request"]["url"]),
            text(&params["request"]["method"]),
        );
        let is_ours = url.contains(super::intercept::OUR_PATHS);
        if is_ours
            || method == "OPTIONS"
            || !url.starts_with("http") && !url.starts_with("file")
            || url.ends_with("/favicon.ico")
        {
            return;
        }
        let mut exchange = Exchange::of(session, params);
        exchange.request.held_back = self
            .held
            .contains(&(exchange.id.clone(), exchange.request.url.clone()));
        self.push(exchange);
    }

    fn push(&mut self, mut exchange: Exchange) {
        exchange.request.third_party = !self.site.holds(&exchange.request.url);
        self.exchanges.push(exchange);
    }

    /// Makes room, when no index into the log is held.
    pub(super) fn trim(&mut self) {
        if self.exchanges.len() > MOST_KEPT {
            self.exchanges
                .retain(|exchange| match exchange.request.kind {
                    RequestKind::Data => true,
                    RequestKind::Socket => exchange.request.held_back,
                    _ => !exchange.request.has_succeeded(),
                });
            self.exchanges
                .drain(..self.exchanges.len().saturating_sub(MOST_KEPT / 2));
        }
    }

    pub(super) fn hold(&mut self, id: &str, url: String) {
        let mut exchanges = self.exchanges.iter_mut();
        if let Some(exchange) = exchanges.rfind(|exchange| {
            exchange.id == id && exchange.request.url == url && exchange.answered.is_none()
        }) {
            exchange.request.held_back = true;
        }
        self.held.insert((id.to_owned(), url));
    }

    pub(super) fn is_held(&self, id: &str) -> bool {
        self.held.iter().any(|(held, _)| held == id)
    }

    /// Logs a held request whose id is not known. A session of ours may have reported it all the same.
    pub(super) fn log_held(&mut self, mut request: Request, body: &str) {
        let is_it = |other: &&Exchange| {
            other.request.is_unanswered()
                && (&other.request.method, &other.request.url) == (&request.method, &request.url)
        };
        if let Some(reported) = self.exchanges.iter().rfind(is_it) {
            return self.hold(&reported.id.clone(), request.url);
        }
        request.held_back = true;
        self.push(Exchange::unreported(request, body));
    }

    /// Logs the opening of a socket, or a message on one. Those that go through show what an idle page sends.
    pub(super) fn log_socket(&mut self, action: &str, url: &str, message: &str, is_held: bool) {
        let mut request = Request::new(action, place(&url.into()));
        (request.kind, request.held_back) = (RequestKind::Socket, is_held);
        let exchange = Exchange::unreported(request, message);
        if is_held && self.waiting.len() < MOST_KEPT {
            self.waiting.push(exchange.clone());
        }
        self.trim();
        self.push(exchange);
    }

    /// Logs that the page has used a channel that we cut, such as `WebTransport`.
    pub(super) fn log_cut(&mut self, channel: &str, url: &str) {
        let mut request = Request::new(channel, place(&url.into()));
        request.kind = RequestKind::Cut;
        self.log_held(request, "");
    }

    /// True if one of the page's own scripts has fetched data from this host.
    pub(super) fn is_read_by_the_page(&self, host: &str) -> bool {
        self.exchanges.iter().any(|exchange| {
            let request = &exchange.request;
            request.kind == RequestKind::Data
                && !request.is_write()
                && request.host() == host
                && !exchange.is_by_another_site(&self.site)
        })
    }

    pub(super) fn holds_a_message(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// The addresses of the sockets in which a message waits that is not among those of an `idle` page.
    pub(super) fn take_spoiled_sockets(&mut self, idle: &[Exchange]) -> Vec<String> {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.retain(|message| !idle.iter().any(|other| message.repeats(other)));
        let urls = HashSet::<_>::from_iter(waiting.into_iter().map(|message| message.request.url));
        urls.into_iter().collect()
    }

    pub(super) fn socket_url(&self, id: &str) -> String {
        self.sockets.get(id).cloned().unwrap_or_default()
    }

    pub(super) fn socket_urls(&self) -> Vec<String> {
        self.sockets.values().cloned().collect()
    }

    /// Whether a request or a socket of this id goes to another site.
    pub(super) fn is_third_party(&self, id: &str) -> bool {
        match self.sockets.get(id) {
            Some(url) => !self.site.holds(url),
            None => self
                .exchanges
                .iter()
                .any(|exchange| exchange.id == id && exchange.request.third_party),
        }
    }
}

fn failure(params: &Value) -> String {
    match params["blockedReason"].as_str() {
        _ if params["corsErrorStatus"].is_object() => "a CORS error".to_owned(),
        Some(reason) if reason != "other" => format!("a block by the browser ({reason})"),
        _ => text(&params["errorText"]).to_owned(),
    }
}
