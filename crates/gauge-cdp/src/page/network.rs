//! A log of the page's requests, with how each ended.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Request, RequestKind};
use serde_json::Value;

use super::noise::shape;
use super::state::{place, text};
use crate::site::{Site, domain_of};

const MOST_KEPT: usize = 5_000;
/// Enough of a write to find a call's arguments in it.
const PAYLOAD_CHARACTERS: usize = 4_000;

/// One request, or one hop of a redirect.
#[derive(Debug, Clone)]
pub(super) struct Exchange {
    pub(super) request: Request,
    pub(super) id: String,
    pub(super) sent: Instant,
    /// When its status or its error came.
    pub(super) answered: Option<Instant>,
    /// Equal for a request and its retry.
    pub(super) identity: u64,
    body_shape: u64,
    /// Where in the page's scripts it was sent from, innermost first.
    callers: Vec<String>,
    /// The start of a write's query and body.
    pub(super) payload: String,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Without what a retry renews: timestamps, counters of attempts and multipart boundaries.
fn lasting_words(text: &str) -> Vec<&str> {
    const RENEWED: [&str; 8] = [
        "t",
        "ts",
        "timestamp",
        "nonce",
        "attempt",
        "retry",
        "retries",
        "try",
    ];
    let is_renewed = |field: &&str| {
        let name = field.split(['=', ':']).next().unwrap_or_default();
        RENEWED.contains(&name.trim_matches(['"', ' '])) || name == "_"
    };
    let fields = text
        .split(['?', '&', ',', '{', '}'])
        .filter(|field| !is_renewed(field));
    let words = fields.flat_map(|field| field.split(|c: char| !c.is_alphanumeric()));
    words
        .filter(|word| {
            let is_time = word.len() == 13 && word.starts_with('1') && word.parse::<u64>().is_ok();
            !(word.is_empty() || is_time || word.starts_with("WebKitFormBoundary"))
        })
        .collect()
}

/// The same for two bodies that differ only in words with a digit in them.
fn shape_of(words: &[&str]) -> u64 {
    let plain = words.iter().filter(|word| !word.contains(char::is_numeric));
    hash(Vec::from_iter(plain))
}

fn kind_of(params: &Value) -> RequestKind {
    let initiator = &params["initiator"];
    match text(&params["type"]) {
        "Fetch" | "XHR" | "EventSource" => RequestKind::Data,
        "Document" => RequestKind::Document,
        "Script" if initiator["type"] == "script" && initiator["stack"].is_null() => {
            RequestKind::Import
        }
        "Script" => RequestKind::Script,
        "Ping" | "CSPViolationReport" => RequestKind::Beacon,
        _ => RequestKind::Asset,
    }
}

impl Exchange {
    /// One that no session of ours reported, or that is no HTTP request.
    fn unreported(request: Request, body: &str) -> Self {
        Self {
            id: String::new(),
            sent: Instant::now(),
            answered: None,
            identity: hash((&request.url, lasting_words(body))),
            body_shape: shape_of(&lasting_words(body)),
            callers: Vec::new(),
            payload: abbreviate(body, PAYLOAD_CHARACTERS),
            request,
        }
    }

    /// True if it is a write that holds one of these values.
    pub(super) fn carries(&self, values: &[String]) -> bool {
        let payload = percent_encoding::percent_decode_str(&self.payload).decode_utf8_lossy();
        let is_in = |value: &String| {
            payload.contains(value)
                || payload.replace('+', " ").contains(value)
                || self.request.url.contains(value)
        };
        self.request.is_write() && values.iter().any(is_in)
    }

    /// True if a script of another site sent it to its own site, or sent it with no script of the page's on the stack.
    pub(super) fn is_by_another_site(&self, site: &Site) -> bool {
        let domain = |url: &str| domain_of(&url::Url::parse(url).ok()?);
        let Some(sender) = self.callers.first().filter(|script| !site.holds(script)) else {
            return false;
        };
        domain(sender) == domain(&self.request.url)
            || !self.callers.iter().any(|script| site.holds(script))
    }

    /// Whether both go to one place, but for the numbers in it.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.request.method == other.request.method
            && shape(&self.request.url) == shape(&other.request.url)
    }

    /// Whether the same code sent much the same. A poll's first round has more callers below it.
    pub(super) fn repeats(&self, earlier: &Self) -> bool {
        self.is_like(earlier)
            && self.body_shape == earlier.body_shape
            && earlier.callers.starts_with(&self.callers)
    }
}

#[derive(Debug, Default)]
pub(super) struct Network {
    pub(super) site: Site,
    pub(super) exchanges: Vec<Exchange>,
    /// By id and address. The browser may report the hold before the request.
    held: HashSet<(String, String)>,
    sockets: HashMap<String, String>,
    /// The held messages that still wait in their sockets.
    waiting: Vec<Exchange>,
}

impl Network {
    /// Gives the request that this event answered.
    pub(super) fn apply(&mut self, method: &str, params: &Value) -> Option<&Request> {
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
                self.send(id, params);
                hop
            }
            "Network.responseReceived" => self.answer(id, |request| {
                request.status = status(&params["response"]["status"])
            }),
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

    fn send(&mut self, id: &str, params: &Value) {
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
        let mut request = Request::new(method, place(&params["request"]["url"]));
        request.kind = kind_of(params);
        request.held_back = self.held.contains(&(id.to_owned(), request.url.clone()));
        let frames = params["initiator"]["stack"]["callFrames"]
            .as_array()
            .into_iter()
            .flatten();
        let callers = frames.filter(|frame| frame["url"] != "").map(|frame| {
            format!(
                "{}:{}:{}",
                place(&frame["url"]),
                frame["lineNumber"],
                frame["columnNumber"]
            )
        });
        let sent = text(&params["request"]["postData"]);
        let body = lasting_words(sent);
        let mut payload = String::new();
        if request.is_write() {
            let query = url.split_once('?').map_or("", |(_, query)| query);
            payload = abbreviate(query, PAYLOAD_CHARACTERS) + &abbreviate(sent, PAYLOAD_CHARACTERS);
        }
        self.push(Exchange {
            id: id.to_owned(),
            sent: Instant::now(),
            answered: None,
            identity: hash((lasting_words(url), &body)),
            body_shape: shape_of(&body),
            payload,
            callers: callers.collect(),
            request,
        });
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
