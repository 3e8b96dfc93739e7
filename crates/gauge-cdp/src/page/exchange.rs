//! One request with its response, and how to tell it from another.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Instant;

use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Request, RequestKind, ResponseBody};
use serde_json::Value;

use super::noise::shape;
use super::state::{place, text};
use crate::site::{Site, domain_of};

/// Of the bodies of a request that failed, as its record keeps them.
const QUOTED_CHARACTERS: usize = 600;
/// A shorter value is in any body by chance.
const SHORTEST_VALUE: usize = 3;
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
    /// The start of its query and of its body.
    pub(super) query: String,
    pub(super) payload: String,
    /// Whether it has a body that the browser did not report.
    pub(super) has_unseen_body: bool,
    /// The session that reported it.
    pub(super) session: String,
    pub(super) media_type: String,
    pub(super) received_bytes: u64,
    /// That of the response, once it has been read.
    pub(super) body: Option<Arc<ResponseBody>>,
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
    pub(super) fn unreported(request: Request, body: &str) -> Self {
        Self {
            id: String::new(),
            sent: Instant::now(),
            answered: None,
            identity: hash((&request.url, lasting_words(body))),
            body_shape: shape_of(&lasting_words(body)),
            callers: Vec::new(),
            query: String::new(),
            payload: abbreviate(body, PAYLOAD_CHARACTERS),
            has_unseen_body: false,
            session: String::new(),
            media_type: String::new(),
            received_bytes: 0,
            body: None,
            request,
        }
    }

    /// Reads the parameters of `Network.requestWillBeSent`.
    pub(super) fn of(session: &str, params: &Value) -> Self {
        let (url, id) = (text(&params["request"]["url"]), text(&params["requestId"]));
        let mut request = Request::new(
            text(&params["request"]["method"]),
            place(&params["request"]["url"]),
        );
        request.kind = kind_of(params);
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
        let sent = params["request"]["postData"].as_str();
        let mut exchange = Self {
            id: id.to_owned(),
            session: session.to_owned(),
            query: abbreviate(
                url.split_once('?').map_or("", |(_, query)| query),
                PAYLOAD_CHARACTERS,
            ),
            has_unseen_body: params["request"]["hasPostData"] == true && sent.is_none(),
            callers: callers.collect(),
            ..Self::unreported(request, sent.unwrap_or_default())
        };
        // Two bodies that we have not seen are not the same.
        let body = if exchange.has_unseen_body {
            id
        } else {
            sent.unwrap_or_default()
        };
        exchange.identify_by(body);
        exchange
    }

    pub(super) fn identify_by(&mut self, body: &str) {
        self.identity = hash((
            lasting_words(&self.request.url),
            lasting_words(&self.query),
            lasting_words(body),
        ));
    }

    /// Takes in the body of its response, or the frame that answers it.
    pub(super) fn take_body(&mut self, body: Arc<ResponseBody>, is_app_shell: bool) {
        let request = &mut self.request;
        let failure = body.failure(&request.method);
        request.says_it_failed |= failure.is_some() && !request.has_failed();
        request.got_app_shell = is_app_shell;
        if request.has_failed() || is_app_shell {
            let said = failure.map_or_else(
                || abbreviate(body.text.trim(), QUOTED_CHARACTERS),
                |failure| failure.to_string(),
            );
            request.received = Some(abbreviate(&said, QUOTED_CHARACTERS));
        }
        self.body = Some(body);
    }

    /// The start of its body, for the record of a failure.
    pub(super) fn quoted_payload(&self) -> Option<String> {
        (!self.payload.is_empty()).then(|| abbreviate(&self.payload, QUOTED_CHARACTERS))
    }

    /// True if one of these values is a step of its path or the value of a parameter.
    pub(super) fn names(&self, values: &[String]) -> bool {
        let steps = self
            .request
            .url
            .split('/')
            .skip(3)
            .map(|step| percent_encoding::percent_decode_str(step).decode_utf8_lossy());
        let parameters = url::form_urlencoded::parse(self.query.as_bytes()).map(|(_, value)| value);
        let mut parts = steps.chain(parameters);
        parts.any(|part| {
            values.iter().any(|value| {
                part == **value || value.len() >= SHORTEST_VALUE && part.contains(value)
            })
        })
    }

    /// True if it is a write that holds one of these values.
    pub(super) fn carries(&self, values: &[String]) -> bool {
        let payload = format!("{}{}", self.query, self.payload);
        let payload = percent_encoding::percent_decode_str(&payload).decode_utf8_lossy();
        let is_in = |value: &String| {
            payload.contains(value)
                || payload.replace('+', " ").contains(value)
                || self.request.url.contains(value)
        };
        self.request.is_write()
            && values
                .iter()
                .filter(|value| value.len() >= SHORTEST_VALUE)
                .any(is_in)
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
