//! What an error from an endpoint means for the trial, and for the run.

use std::time::{Duration, SystemTime};

use gauge_taxonomy::Hint;
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Cause, Unmeasured};
use serde_json::Value;

use super::prompt::Offer;
use super::transport::Response;
use super::{Endpoint, Shape};
use crate::Provider;

const BILLING_CODES: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_",
    "spend_limit",
    "usage_limit",
];
const BILLING_WORDS: &[&str] = &[
    "credit balance",
    "specified api usage limits",
    "specified workspace api usage limits",
    "monthly spend limit",
];
const BAD_KEY: &[&str] = &[
    "invalid_api_key",
    "api key not valid",
    "api key expired",
    "pass a valid api key",
    "api_key_invalid",
    "authentication_error",
];
const MALFORMED_CALL: &[&str] = &[
    "tool_use_failed",
    "malformed_function_call",
    "failed to parse tool call",
    "error parsing tool call",
    "failed to parse input at pos",
    "does not match the expected peg",
];
const BLOCKED: &[&str] = &[
    "content_filter",
    "content_policy",
    "invalid_prompt",
    "policy_violation",
];
/// How a 403 says that the request's content is at fault, and not its key.
const MODERATED: &[&str] = &["moderation", "usage guidelines", "safety_check"];
/// What a refusal that is about the definitions speaks of.
const DEFINITIONS: &[&str] = &["tool", "function", "schema", "parameter", "propert"];
const TOO_LONG: &[&str] = &[
    "context size",
    "context length",
    "context_length",
    "context window",
    "prompt is too long",
];
const UNKNOWN_MODEL: &[&str] = &[
    "model_not_found",
    "deploymentnotfound",
    "not a valid model",
    "invalid model",
    "unknown model",
    "unknown_model",
    "model not exist",
];
const NO_TOOL_CALLING: &[&str] = &[
    "does not support tools",
    "does not support function calling",
    "no endpoints found that support tool",
    "tools is not supported",
    "'tools' is not supported",
    "`tool calling` is not supported",
    "function calling is not enabled",
    "--enable-auto-tool-choice",
    "requires --jinja",
];
const NEEDS_RESPONSES: &[&str] = &["use /v1/responses", "in v1/responses", "responses api"];

#[derive(Debug)]
pub(super) enum Failure {
    /// The model's own attempt, which the provider could not read.
    Malformed(String),
    /// The model called this tool, which was not offered, and the provider refused its reply.
    Invented(String),
    /// Worth another try, after the delay that the provider asked for.
    Retryable(Unmeasured, Option<Duration>),
    /// Particular to this request.
    Final(Unmeasured),
    /// Something in the request is refused: the definitions, unless it holds more than one utterance.
    Refused(Unmeasured),
    /// Every request will meet it.
    Fatal(Unmeasured),
}

impl Failure {
    pub(super) fn unavailable(why: impl Into<String>) -> Self {
        Self::Retryable(Unmeasured::new(Cause::JudgeUnavailable, why), None)
    }

    pub(super) fn of(kind: Cause, why: impl Into<String>) -> Self {
        Self::Final(Unmeasured::new(kind, why))
    }

    pub(super) fn hinted(kind: Cause, why: &str, hint: Hint) -> Self {
        Self::Final(Unmeasured::new(kind, why).with_hint(hint))
    }
}

/// An error as a provider words it.
struct Complaint<'a> {
    error: &'a Value,
    /// The response's own status, or the one that an error inside HTTP 200 stands for.
    status: u64,
    said: String,
    /// In lower case, as is `words`, which has the codes and what was said.
    codes: String,
    words: String,
}

impl<'a> Complaint<'a> {
    fn find(response: &Response, body: &'a Value) -> Option<Self> {
        let body = body.get(0).unwrap_or(body);
        let is_set = |error: &&Value| {
            !error.is_null()
                && **error != false
                && **error != ""
                && error.as_object().is_none_or(|fields| !fields.is_empty())
        };
        let choices = body["choices"].as_array().into_iter().flatten();
        let mut errors = std::iter::once(body)
            .chain(choices)
            .map(|any| &any["error"]);
        let error = errors.find(is_set);
        if error.is_none() && (200..300).contains(&response.status) {
            return None;
        }
        let error = error.unwrap_or(body);
        let mut said = [&error["message"], error, &body["detail"]]
            .into_iter()
            .find_map(Value::as_str)
            .map(str::to_owned)
            .or_else(|| Some(format!("a web page titled {}", title(&response.body)?)))
            .unwrap_or_else(|| response.body.clone());
        let mut codes = codes_of(error);
        if let Some((message, more_codes)) = relayed(&error["metadata"]["raw"]) {
            said = format!("{said}: {message}");
            codes += &more_codes;
        }
        let said = abbreviate(&said.split_whitespace().collect::<Vec<_>>().join(" "), 400);
        let inner = error["code"]
            .as_u64()
            .or_else(|| error["code"].as_str()?.parse().ok())
            .filter(|code| (400..600).contains(code));
        let status = match inner {
            _ if response.status >= 300 => response.status.into(),
            Some(status) => status,
            None if codes.contains("rate_limit") => 429,
            None if mentions(&codes, BLOCKED) || codes.contains("_policy") => 400,
            None => 500,
        };
        let words = format!("{codes} {said}").to_lowercase();
        Some(Self {
            error,
            status,
            said,
            codes,
            words,
        })
    }
}

fn codes_of(error: &Value) -> String {
    let detail = &error["details"]["error_code"];
    format!("{} {} {detail} ", error["code"], error["type"]).to_lowercase()
}

/// The message and the codes of the error that OpenRouter got from the model's own provider.
fn relayed(raw: &Value) -> Option<(String, String)> {
    let text = match raw {
        Value::Null => return None,
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let body = gauge_taxonomy::text::parse_foreign_json(&text).unwrap_or_default();
    let body = body.get(0).unwrap_or(&body);
    let error = body.get("error").unwrap_or(body);
    let message = error["message"].as_str().unwrap_or(&text);
    Some((message.to_owned(), codes_of(error)))
}

fn mentions(text: &str, any: &[&str]) -> bool {
    any.iter().any(|word| text.contains(word))
}

/// `words` are in lower case.
pub(super) fn is_too_long(words: &str) -> bool {
    mentions(words, TOO_LONG)
}

/// The error in a response, whatever its status. `body` is `null` when it is not JSON.
pub(super) fn find(
    response: &Response,
    body: &Value,
    endpoint: &Endpoint,
    offer: &Offer,
) -> Option<Failure> {
    let Complaint {
        error,
        status,
        said,
        codes,
        words,
    } = Complaint::find(response, body)?;
    let because = |kind, help: &str| {
        let place = if response.status < 300 {
            "an error inside HTTP"
        } else {
            "HTTP"
        };
        Unmeasured::new(kind, format!("{place} {}: {said}{help}", response.status))
    };
    let fatal = |kind, help: &str| Failure::Fatal(because(kind, &format!("; {help}")));
    let hinted = |kind, hint: Hint| Failure::Fatal(because(kind, "").with_hint(hint));
    let wrong_address = || match where_to_look(endpoint, &words) {
        Some(help) => fatal(Cause::JudgeRefused, &help),
        None => hinted(Cause::JudgeRefused, Hint::CheckEndpoint),
    };
    let delay = delay(response, error);
    let should_retry = response
        .headers
        .get("x-should-retry")
        .map(|value| value == "true");
    let is_unpaid = mentions(&codes, BILLING_CODES)
        || mentions(&words, BILLING_WORDS)
        || status == 402 && delay.is_none();
    let bad_key = || {
        let verb = if endpoint.key.is_some() {
            "check"
        } else {
            "set"
        };
        fatal(
            Cause::JudgeUnauthorized,
            &format!("{verb} {}", endpoint.key_variable),
        )
    };
    Some(match status {
        _ if mentions(&words, MALFORMED_CALL) => match invented_tool(&said, offer) {
            Some(name) => Failure::Invented(name.to_owned()),
            None => Failure::Malformed(said.clone()),
        },
        // The words of a 400 may quote a tool's name, so only its codes count.
        400 if mentions(&codes, BLOCKED)
            || codes.contains("_policy")
            || words.contains("content management policy") =>
        {
            Failure::Final(because(Cause::JudgeBlocked, ""))
        }
        403 if mentions(&words, BLOCKED) || mentions(&words, MODERATED) => {
            Failure::Final(because(Cause::JudgeBlocked, ""))
        }
        // Waiting lifts neither of these two limits.
        429 if is_a_daily_quota(error) => hinted(Cause::JudgeRateLimited, Hint::ResumeTomorrow),
        413 | 429 if status == 413 || words.contains("request too large") => {
            Failure::Refused(because(Cause::JudgeRefused, "").with_hint(Hint::SendLess))
        }
        400 if words.contains("anthropic-workspace-id") => {
            hinted(Cause::JudgeUnauthorized, Hint::NameWorkspace)
        }
        400 if error["status"] == "FAILED_PRECONDITION" => fatal(
            Cause::JudgeUnauthorized,
            "the provider does not serve this account, or this region",
        ),
        _ if is_unpaid => fatal(
            Cause::JudgeUnauthorized,
            "the account has no credit left, or has reached its spend limit",
        ),
        _ if mentions(&words, BAD_KEY) => bad_key(),
        400 | 404 if endpoint.shape == Shape::OpenAi && mentions(&words, NEEDS_RESPONSES) => {
            hinted(Cause::JudgeRefused, Hint::UseResponses)
        }
        _ if mentions(&words, NO_TOOL_CALLING) => hinted(Cause::JudgeCannotCall, Hint::UseJsonMode),
        400 | 403 | 422 if mentions(&words, UNKNOWN_MODEL) => wrong_address(),
        _ if mentions(&codes, UNKNOWN_MODEL) => wrong_address(),
        401 | 403 => bad_key(),
        402 | 429 if should_retry == Some(false) => {
            Failure::Final(because(Cause::JudgeRateLimited, ""))
        }
        402 | 429 => Failure::Retryable(because(Cause::JudgeRateLimited, ""), delay),
        // A static file server's answer to a POST.
        501 if response.status == 501 && should_retry != Some(true) => wrong_address(),
        408 | 409 | 500.. if should_retry == Some(false) => {
            Failure::Final(because(Cause::JudgeUnavailable, ""))
        }
        _ if should_retry == Some(true) || matches!(status, 408 | 409 | 500..) => {
            Failure::Retryable(because(Cause::JudgeUnavailable, ""), delay)
        }
        _ if response.status < 300 => Failure::Final(because(Cause::JudgeUnavailable, "")),
        300..400 | 404 | 405 => wrong_address(),
        _ if is_too_long(&words) => Failure::Refused(because(
            Cause::JudgeRefused,
            "; raise the judge's context length, or offer fewer tools",
        )),
        _ if mentions(&words, DEFINITIONS) => Failure::Refused(because(
            Cause::JudgeRefused,
            "; the endpoint refused the request: `webmcp-gauge lint` names definitions that providers refuse",
        )),
        _ => Failure::Refused(because(
            Cause::JudgeRefused,
            "; the endpoint refused the request",
        )),
    })
}

/// Gemini asks for a retry in some seconds even then.
fn is_a_daily_quota(error: &Value) -> bool {
    let details = error["details"].as_array().into_iter().flatten();
    let mut violations = details
        .filter_map(|detail| detail["violations"].as_array())
        .flatten();
    violations.any(|violation| {
        violation["quotaId"]
            .as_str()
            .is_some_and(|id| id.contains("PerDay"))
    })
}

/// What to do when a server knows no such model, or no such path.
fn where_to_look(endpoint: &Endpoint, words: &str) -> Option<String> {
    let model = &endpoint.model;
    let is_ollama = endpoint.shape == Shape::Ollama || endpoint.provider == Some(Provider::Ollama);
    let lacks_the_model = words.contains("model") && words.contains("not found");
    if is_ollama && lacks_the_model || words.contains("try pulling it") {
        return Some(format!("get it with `ollama pull {model}`"));
    }
    Some(match endpoint.provider? {
        Provider::Azure => {
            format!("check that `{model}` is the name of a deployment at AZURE_OPENAI_ENDPOINT")
        }
        provider => format!(
            "check that {} has a model named `{model}`, and check {} if it is set",
            provider.name(),
            provider.address_variable()
        ),
    })
}

/// Groq refuses a reply that calls a tool which was not offered. It says the same of an offered
/// name with tokens or arguments stuck to it.
fn invented_tool<'a>(said: &'a str, offer: &Offer) -> Option<&'a str> {
    let (_, rest) = said.split_once("attempted to call tool '")?;
    let (called, _) = rest.rsplit_once("' which was not in")?;
    let name = called.split(['{', '(', '=', ' ', '<', ',']).next()?;
    (!name.is_empty() && !offer.offers(offer.without_tokens(name))).then_some(name)
}

fn title(page: &str) -> Option<&str> {
    let tag = page.to_ascii_lowercase().find("<title");
    let (_, text) = page[tag.filter(|_| page.starts_with('<'))?..].split_once('>')?;
    text.split('<').next()
}

fn delay(response: &Response, error: &Value) -> Option<Duration> {
    let header = |name: &str| response.headers.get(name)?.to_str().ok().map(str::trim);
    let seconds =
        |text: &str, unit: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? * unit).ok();
    let until = |date: &str| {
        Some(
            httpdate::parse_http_date(date)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    let in_body = || {
        error["details"]
            .as_array()?
            .iter()
            .find_map(|detail| seconds(detail["retryDelay"].as_str()?.trim_end_matches('s'), 1.0))
    };
    header("retry-after-ms")
        .and_then(|text| seconds(text, 0.001))
        .or_else(|| {
            header("retry-after").and_then(|text| seconds(text, 1.0).or_else(|| until(text)))
        })
        .or_else(in_body)
}
