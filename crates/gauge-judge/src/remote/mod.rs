//! A judge behind an HTTP endpoint.

mod anthropic;
mod budget;
mod conversation;
mod credentials;
mod endpoint;
mod failure;
mod fuzzing;
mod json_mode;
mod openai;
mod pace;
mod prompt;
mod reading;
mod transport;

use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use gauge_taxonomy::{Cause, JudgeKind, JudgeStamp, Reply, Unmeasured, Usage, abbreviate};
use serde_json::{Map, Value};
use url::Url;

use crate::{Answer, Error, Judge, Request};
use failure::Failure;
use pace::Pace;
use prompt::{Offer, PROMPT_VERSION};
use transport::{Response, Transport};

pub use budget::Budget;
pub use endpoint::{Endpoint, Mode, Shape};

const LONGEST_DELAY: Duration = Duration::from_secs(120);
const LONGEST_STORED: usize = 1 << 20;
const BYTES_PER_TOKEN: usize = 4;

/// A model behind an OpenAI-compatible or Anthropic endpoint.
pub struct Remote {
    endpoint: Endpoint,
    url: Url,
    sampling: Map<String, Value>,
    /// Providers quote a key that they refuse.
    credentials: Vec<String>,
    transport: Transport,
    pace: Pace,
    /// Once set, nothing more is sent.
    fatal: OnceLock<Unmeasured>,
}

impl Remote {
    /// Sends nothing yet.
    ///
    /// # Errors
    /// When the address, the key or an extra field is unusable.
    pub fn new(mut endpoint: Endpoint) -> Result<Self, Error> {
        endpoint.key = endpoint
            .key
            .map(|key| key.trim().to_owned())
            .filter(|key| !key.is_empty());
        endpoint.check()?;
        let url = endpoint.url()?;
        let (sampling, transport) = (
            endpoint.sampling(&url),
            Transport::new(&endpoint, url.clone())?,
        );
        Ok(Self {
            credentials: credentials::of(&endpoint, &url),
            endpoint,
            url,
            sampling,
            transport,
            pace: Pace::default(),
            fatal: OnceLock::new(),
        })
    }

    /// About how many tokens a request holds, at four bytes each.
    pub fn estimate_tokens(&self, request: Request<'_>) -> u64 {
        (self
            .body(&request, &Offer::new(request.tools, self.endpoint.mode))
            .to_string()
            .len()
            / BYTES_PER_TOKEN) as u64
    }

    fn body(&self, request: &Request, offer: &Offer) -> Value {
        let Endpoint {
            mode,
            shape,
            today,
            model,
            ..
        } = &self.endpoint;
        let write = if *shape == Shape::Anthropic {
            anthropic::body
        } else {
            openai::body
        };
        let mut body = write(request, offer, *mode, offer.system(*mode, today.as_deref()));
        if model.to_lowercase().contains("gemini") {
            openai::omit_empty_parameters(&mut body);
        }
        body["model"] = model.as_str().into();
        self.sampling
            .iter()
            .for_each(|(key, value)| body[key] = value.clone());
        body
    }

    async fn answer(&self, request: Request<'_>) -> Answer {
        let offer = Offer::new(request.tools, self.endpoint.mode);
        let body = self.body(&request, &offer);
        let mut answer = Answer {
            requests: 0,
            ..Answer::new(Ok(Reply::default()))
        };
        answer.reply = loop {
            let (unmeasured, delay) = match self.attempt(&request, &offer, &body, &mut answer).await
            {
                Ok(reply) => break Ok(reply),
                Err(Failure::Passing(unmeasured, delay)) => (unmeasured, delay),
                // A later turn may be refused for what a tool returned, which says nothing of other trials.
                Err(Failure::Refused(refusal))
                    if request.messages.len() > 1 || !request.turns.is_empty() =>
                {
                    break Err(refusal);
                }
                Err(Failure::Refused(unmeasured) | Failure::Fatal(unmeasured)) => {
                    answer.is_fatal = true;
                    break Err(self.fatal.get_or_init(|| unmeasured).clone());
                }
                Err(Failure::Final(unmeasured)) => break Err(unmeasured),
                Err(Failure::Malformed(why)) => {
                    let mut reply = Reply::default();
                    (reply.malformed, reply.raw) =
                        (Some(why), answer.failed_reply.take().unwrap_or_default());
                    break Ok(reply);
                }
            };
            if let Some(delay) = delay.filter(|delay| *delay > LONGEST_DELAY) {
                break Err(Unmeasured::new(
                    unmeasured.kind,
                    format!(
                        "{}; it asks to wait {} s",
                        unmeasured.cause,
                        delay.as_secs()
                    ),
                ));
            }
            if answer.requests > u64::from(self.endpoint.retries) {
                break Err(unmeasured);
            }
            tokio::time::sleep(delay.unwrap_or_else(|| backoff(answer.requests))).await;
        };
        answer
    }

    async fn attempt(
        &self,
        request: &Request<'_>,
        offer: &Offer<'_>,
        body: &Value,
        answer: &mut Answer,
    ) -> Result<Reply, Failure> {
        let sent = self.pace.turn().await;
        if let Some(fatal) = self.fatal.get() {
            answer.is_fatal = true;
            return Err(Failure::Final(fatal.clone()));
        }
        let ticket = self.endpoint.budget.admit().await.map_err(|ceiling| {
            answer.is_fatal = true;
            Failure::Final(ceiling)
        })?;
        answer.requests += 1;
        answer.failed_reply = None;
        let (started, timeout) = (Instant::now(), self.endpoint.timeout);
        let host = self.url.host_str().unwrap_or_default();
        let mut response = match tokio::time::timeout(timeout, self.transport.post(body)).await {
            Err(_) => {
                return Err(Failure::unavailable(format!(
                    "{host} did not answer in {timeout:.0?}; raise --judge-timeout if it is only slow"
                )));
            }
            Ok(response) => response
                .map_err(|why| Failure::unavailable(format!("no reply from {host}: {why}")))?,
        };
        let elapsed = started.elapsed();
        for credential in &self.credentials {
            response.body = response.body.replace(credential, credentials::MASK);
        }
        let parsed = gauge_taxonomy::parse_foreign_json(&response.body).unwrap_or_default();
        let usage = if self.endpoint.shape == Shape::Anthropic {
            anthropic::usage(&parsed)
        } else {
            openai::usage(&parsed)
        };
        if response.status < 300 {
            ticket.spend(usage.as_ref().map_or_else(
                || ((body.to_string().len() + response.body.len()) / BYTES_PER_TOKEN) as u64,
                Usage::total,
            ));
        }
        usage
            .iter()
            .for_each(|usage| answer.usage.get_or_insert_default().add(usage));
        let mut read = self.read(&response, &parsed, request, offer, usage.as_ref());
        match &mut read {
            Err(Failure::Passing(why, delay)) if why.kind == Cause::JudgeRateLimited => {
                self.pace.refused(
                    &sent,
                    delay
                        .filter(|delay| *delay <= LONGEST_DELAY)
                        .unwrap_or_default(),
                );
            }
            _ => self.pace.accepted(&sent),
        }
        response
            .body
            .truncate(response.body.floor_char_boundary(LONGEST_STORED));
        let mut reply = read.inspect_err(|_| answer.failed_reply = Some(response.body.clone()))?;
        reply.model = parsed["model"].as_str().map(|model| abbreviate(model, 200));
        (reply.raw, reply.elapsed_ms) = (response.body, elapsed.as_micros() as f64 / 1000.0);
        Ok(reply)
    }

    fn read(
        &self,
        response: &Response,
        body: &Value,
        request: &Request,
        offer: &Offer,
        usage: Option<&Usage>,
    ) -> Result<Reply, Failure> {
        if let Some(failure) = failure::find(response, body) {
            return Err(failure);
        }
        if !body.is_object() {
            return Err(Failure::unavailable(format!(
                "the reply is not a JSON object: {:?}",
                abbreviate(&response.body, 80)
            )));
        }
        if let Some(read) = usage
            .map(|usage| usage.input)
            .filter(|read| was_cut(*read, offer))
        {
            let why = format!(
                "the judge read only {read} tokens, too few for these tools; raise its context length (Ollama: OLLAMA_CONTEXT_LENGTH)"
            );
            return Err(Failure::Refused(Unmeasured::new(Cause::JudgeRefused, why)));
        }
        let said = if self.endpoint.shape == Shape::Anthropic {
            anthropic::read(body)
        } else {
            openai::read(body, request.turns.len())
        };
        reading::reply(said, offer, self.endpoint.mode)
    }
}

/// Ollama cuts a prompt that is too long for its window, and still answers 200. No tokenizer packs
/// eight bytes of prose into a token; nor six of JSON, when the count is at half or all of a window.
fn was_cut(read: u64, offer: &Offer) -> bool {
    const SMALLEST_WINDOW_HALF: u64 = 1000;
    let prose: usize = offer
        .tools
        .iter()
        .map(|(name, tool)| name.len() + tool.description.len())
        .sum();
    let schemas = || {
        offer
            .tools
            .iter()
            .filter_map(|(_, tool)| tool.input_schema.as_ref())
            .map(|schema| schema.to_string().len())
            .sum::<usize>()
    };
    let is_at_a_window = (11..=15).any(|power| read.abs_diff(1 << power) <= 8);
    read >= SMALLEST_WINDOW_HALF
        && (read < prose as u64 / 8 || is_at_a_window && read < (prose + schemas()) as u64 / 6)
}

fn backoff(attempts: u64) -> Duration {
    let jitter = 0.75 + (RandomState::new().hash_one(attempts) % 250) as f64 / 1000.0;
    Duration::from_millis(250 << attempts.min(6)).mul_f64(jitter)
}

impl Judge for Remote {
    fn stamp(&self) -> JudgeStamp {
        let mut stamp = JudgeStamp::new(JudgeKind::Model, &self.endpoint.model);
        let path = self
            .url
            .path()
            .trim_end_matches("/chat/completions")
            .trim_end_matches("/v1/messages");
        stamp.base_url = Some(format!("{}{path}", self.url.origin().ascii_serialization()));
        stamp.shape = Some(
            if self.endpoint.shape == Shape::Anthropic {
                "anthropic"
            } else {
                "openai"
            }
            .to_owned(),
        );
        stamp.mode = Some(
            if self.endpoint.mode == Mode::Json {
                "json"
            } else {
                "tools"
            }
            .to_owned(),
        );
        stamp.prompt = Some(PROMPT_VERSION.to_owned());
        stamp.sampling = credentials::masked(&self.sampling);
        stamp
    }

    fn ask<'a>(
        &'a self,
        request: Request<'a>,
    ) -> std::pin::Pin<Box<dyn Future<Output = Answer> + Send + 'a>> {
        Box::pin(self.answer(request))
    }

    fn begin_session(&self) {
        self.transport.reconnect();
    }
}

impl std::fmt::Debug for Remote {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.endpoint.fmt(f)
    }
}
