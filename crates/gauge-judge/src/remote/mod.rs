//! A judge behind an HTTP endpoint.

mod adjustments;
mod anthropic;
mod call_in_text;
mod choice;
mod conversation;
mod cost_limit;
mod credentials;
mod cut_prompt;
mod discovery;
mod endpoint;
mod failure;
mod fuzzing;
mod in_flight;
mod json_mode;
mod ollama;
mod openai;
mod pace;
mod prompt;
mod reading;
mod responses;
mod shape;
mod transport;
mod variables;

use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use gauge_taxonomy::Hint;
use gauge_taxonomy::run::{JudgeKind, JudgeStamp};
use gauge_taxonomy::secrets::Secrets;
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Cause, Reply, Unmeasured, Usage};
use serde_json::{Map, Value};
use url::Url;

use crate::{Answer, Error, Judge, Provider, Request};
use adjustments::Adjustments;
use cut_prompt::CutPrompts;
use failure::Failure;
use in_flight::{InFlight, Slot};
use pace::Pace;
use prompt::{Offer, PROMPT_VERSION};
use reading::Tokens;
use transport::{Outgoing, Response, Transport};

pub use choice::ModelChoice;
pub use cost_limit::CostLimit;
pub use discovery::ollama_models;
pub use endpoint::{Endpoint, Mode};
pub use shape::Shape;
pub use variables::Variables;

const LONGEST_DELAY: Duration = Duration::from_secs(120);
const LONGEST_STORED: usize = 1 << 20;
const BYTES_PER_TOKEN: usize = 4;

/// A model behind an HTTP endpoint.
pub struct Remote {
    endpoint: Endpoint,
    url: Url,
    sampling: Map<String, Value>,
    /// Providers quote a key that they refuse.
    credentials: Secrets,
    header_values: Secrets,
    transport: Transport,
    in_flight: InFlight,
    pace: Pace,
    adjustments: Adjustments,
    cut_prompts: CutPrompts,
    /// Once set, nothing more is sent.
    fatal: OnceLock<Unmeasured>,
}

impl Remote {
    /// Sends nothing yet.
    ///
    /// # Errors
    /// When the address, the key, a header or an extra field is unusable.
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
            header_values: credentials::header_values(&endpoint),
            endpoint,
            url,
            sampling,
            transport,
            in_flight: InFlight::default(),
            pace: Pace::default(),
            adjustments: Adjustments::default(),
            cut_prompts: CutPrompts::default(),
            fatal: OnceLock::new(),
        })
    }

    /// The judge `PROVIDER/MODEL`, with its key and address from this process's environment.
    ///
    /// # Errors
    /// When the provider is unknown, or its key or address is missing or unusable.
    pub fn from_env(name: &str) -> Result<Self, Error> {
        let variables = |name: &str| std::env::var(name).ok();
        Self::new(ModelChoice::from_variables(name, &variables)?.judge(&variables)?)
    }

    fn body(&self, request: &Request, offer: &Offer) -> Value {
        let mut body = self.endpoint.shape.body(request, offer, &self.endpoint);
        body["model"] = self.endpoint.model.as_str().into();
        if let Some(fields) = body.as_object_mut() {
            fields.retain(|key, _| !self.endpoint.extra.contains_key(key));
            fields.extend(self.sampling.clone());
        }
        body
    }

    /// The most tokens that a reply may have, however that was set.
    fn token_limit(&self) -> Option<u64> {
        let options = self.sampling.get("options");
        ["max_tokens", "max_completion_tokens", "max_output_tokens"]
            .iter()
            .find_map(|field| self.sampling.get(*field))
            .or(options.and_then(|options| options.get("num_predict")))?
            .as_u64()
    }

    async fn answer(&self, request: Request<'_>) -> Answer {
        let offer = Offer::new(request.tools, self.endpoint.mode);
        let mut outgoing = Outgoing {
            body: self.body(&request, &offer),
            anthropic_beta: None,
        };
        let mut answer = Answer {
            requests: 0,
            ..Answer::new(Ok(Reply::default()))
        };
        let (mut retries, mut was_adjusted) = (0, false);
        answer.reply = loop {
            // It is held until a fatal error is noted, so that the next in line is not sent.
            let slot = self.in_flight.enter().await;
            self.adjustments.apply(&mut outgoing, &self.endpoint);
            let attempt = self.attempt(&slot, &request, &offer, &outgoing, &mut answer);
            let (unmeasured, delay) = match attempt.await {
                Ok(reply) => break Ok(reply),
                Err(Failure::Retryable(unmeasured, delay)) => (unmeasured, delay),
                Err(Failure::Refused(refusal))
                    if refusal.kind == Cause::JudgeRefused
                        && !was_adjusted
                        && self.adjustments.learn(
                            &refusal.cause,
                            &mut outgoing,
                            &self.endpoint,
                        ) =>
                {
                    was_adjusted = true;
                    tracing::debug!("asking again with an adjusted request: {}", refusal.cause);
                    continue;
                }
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
                Err(Failure::Invented(tool)) => {
                    let mut reply = Reply::calling(vec![ToolCall::new(tool, Value::Null)]);
                    reply.raw = answer.failed_reply.take().unwrap_or_default();
                    break Ok(reply);
                }
            };
            drop(slot);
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
            if retries == self.endpoint.retries {
                break Err(unmeasured);
            }
            retries += 1;
            let delay = delay.unwrap_or_else(|| backoff(retries.into()));
            if unmeasured.kind == Cause::JudgeRateLimited && self.pace.is_notice_due() {
                tracing::warn!(
                    "waiting {delay:.0?} for the provider's rate limit ({})",
                    unmeasured.cause
                );
            }
            tracing::debug!(
                "retry {retries} of {} in {delay:.1?}: {}",
                self.endpoint.retries,
                unmeasured.cause
            );
            tokio::time::sleep(delay).await;
        };
        answer
    }

    async fn attempt(
        &self,
        slot: &Slot<'_>,
        request: &Request<'_>,
        offer: &Offer<'_>,
        outgoing: &Outgoing,
        answer: &mut Answer,
    ) -> Result<Reply, Failure> {
        let sent = self.pace.turn().await;
        if let Some(fatal) = self.fatal.get() {
            answer.is_fatal = true;
            return Err(Failure::Final(fatal.clone()));
        }
        let ticket = self.endpoint.cost_limit.admit().await.map_err(|ceiling| {
            answer.is_fatal = true;
            Failure::Final(ceiling)
        })?;
        answer.requests += 1;
        answer.failed_reply = None;
        let started = Instant::now();
        let mut response = self.send(slot, outgoing).await?;
        let elapsed = started.elapsed();
        let parsed = response.take_json();
        let usage = self.endpoint.shape.usage(&parsed);
        if response.status < 300 {
            slot.answered(elapsed);
            let bytes = || outgoing.body.to_string().len() + response.body.len();
            let estimate = || (bytes() / BYTES_PER_TOKEN) as u64;
            ticket.spend(usage.as_ref().map_or_else(estimate, Usage::total));
        } else if response.status == 503 {
            slot.turned_away();
        }
        usage
            .iter()
            .for_each(|usage| answer.usage.get_or_insert_default().add(usage));
        let mut read = self.read(&response, &parsed, request, offer, usage.as_ref());
        match &mut read {
            Err(Failure::Retryable(why, delay)) if why.kind == Cause::JudgeRateLimited => {
                self.pace.refused(
                    &sent,
                    delay
                        .filter(|delay| *delay <= LONGEST_DELAY)
                        .unwrap_or_default(),
                );
            }
            _ => self.pace.accepted(&sent),
        }
        response.mask(&self.header_values);
        response
            .body
            .truncate(response.body.floor_char_boundary(LONGEST_STORED));
        let mut reply = read.inspect_err(|_| answer.failed_reply = Some(response.body.clone()))?;
        reply.model = parsed["model"].as_str().map(|model| abbreviate(model, 200));
        (reply.raw, reply.elapsed_ms) = (response.body, elapsed.as_micros() as f64 / 1000.0);
        Ok(reply)
    }

    async fn send(&self, slot: &Slot<'_>, outgoing: &Outgoing) -> Result<Response, Failure> {
        let timeout = self.endpoint.timeout;
        let host = self.url.host_str().unwrap_or_default();
        let help = match self.endpoint.provider {
            Some(Provider::Ollama) => "; start it with `ollama serve`, or set OLLAMA_HOST",
            _ => "",
        };
        let mut response = match slot.within(timeout, self.transport.post(outgoing)).await {
            Some(Ok(response)) => response,
            Some(Err(why)) => {
                return Err(Failure::unavailable(format!(
                    "no reply from {host}: {why}{help}"
                )));
            }
            None => {
                let late = Unmeasured::new(
                    Cause::JudgeUnavailable,
                    format!("{host} did not answer in {timeout:.0?}"),
                );
                return Err(Failure::Retryable(
                    late.with_hint(Hint::RaiseJudgeTimeout),
                    None,
                ));
            }
        };
        response.mask(&self.credentials);
        if response.status >= 300 {
            response.mask(&self.header_values);
        }
        Ok(response)
    }

    fn read(
        &self,
        response: &Response,
        body: &Value,
        request: &Request,
        offer: &Offer,
        usage: Option<&Usage>,
    ) -> Result<Reply, Failure> {
        if let Some(failure) = failure::find(response, body, &self.endpoint, offer) {
            return Err(failure);
        }
        if !body.is_object() {
            return Err(Failure::unavailable(format!(
                "the reply is not a JSON object: {:?}",
                abbreviate(&response.body, 80)
            )));
        }
        if let Some(usage) = usage {
            self.cut_prompts.check(usage.input, offer)?;
        }
        let said = self.endpoint.shape.read(body, offer, request.turns.len());
        let tokens = Tokens {
            used: usage.map(|usage| usage.output),
            limit: self.token_limit(),
        };
        reading::reply(said, offer, tokens)
    }
}

/// It is about 0.5 s, doubling up to 16 s. Jitter keeps requests that failed together from returning together.
fn backoff(attempts: u64) -> Duration {
    let jitter = 0.75 + (RandomState::new().hash_one(attempts) % 250) as f64 / 1000.0;
    Duration::from_millis(250 << attempts.min(6)).mul_f64(jitter)
}

impl Judge for Remote {
    fn stamp(&self) -> JudgeStamp {
        let mut stamp = JudgeStamp::new(JudgeKind::Model, &self.endpoint.model);
        let (shape, path) = (self.endpoint.shape, self.url.path());
        let base = path.strip_suffix(shape.path()).unwrap_or(path);
        stamp.base_url = Some(format!("{}{base}", self.url.origin().ascii_serialization()));
        stamp.shape = Some(shape.name().to_owned());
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
        stamp.set_route(credentials::all_else(&self.endpoint, &self.url));
        stamp
    }

    fn ask<'a>(
        &'a self,
        request: Request<'a>,
    ) -> std::pin::Pin<Box<dyn Future<Output = Answer> + Send + 'a>> {
        Box::pin(self.answer(request))
    }

    fn restore(&self, reply: &mut Reply, request: Request<'_>) {
        let offer = Offer::new(request.tools, self.endpoint.mode);
        if let Some(body) = gauge_taxonomy::text::parse_foreign_json(&reply.raw) {
            reply.replay = self
                .endpoint
                .shape
                .read(&body, &offer, request.turns.len())
                .replay;
        }
    }

    fn date(&self) -> Option<&str> {
        self.endpoint.today.as_deref()
    }

    fn estimate_tokens(&self, request: Request<'_>) -> u64 {
        let offer = Offer::new(request.tools, self.endpoint.mode);
        (self.body(&request, &offer).to_string().len() / BYTES_PER_TOKEN) as u64
    }

    fn secrets(&self) -> Vec<String> {
        self.endpoint.secrets()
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
