//! What an error from an endpoint means for the trial, and for the run.

use std::time::{Duration, SystemTime};

use gauge_taxonomy::{Cause, Unmeasured, abbreviate};
use serde_json::Value;

use super::transport::Response;

const BILLING_CODES: [&str; 6] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_hard_limit_reached",
    "billing_not_active",
    "spend_limit",
    "usage_limit",
];
const MALFORMED_CALL: [&str; 5] = [
    "tool_use_failed",
    "malformed_function_call",
    "failed to parse tool call",
    "error parsing tool call",
    "failed to parse input at pos",
];
const BLOCKED: [&str; 3] = ["content_filter", "content_policy", "invalid_prompt"];
const TOO_LONG: [&str; 4] = [
    "context size",
    "context length",
    "context_length",
    "prompt is too long",
];

#[derive(Debug)]
pub(super) enum Failure {
    /// The model's own attempt, which the provider could not read.
    Malformed(String),
    /// Worth another try, after the delay that the provider asked for.
    Passing(Unmeasured, Option<Duration>),
    /// Particular to this request.
    Final(Unmeasured),
    /// Something in the request is refused: the definitions, unless it holds more than one utterance.
    Refused(Unmeasured),
    /// Every request will meet it.
    Fatal(Unmeasured),
}

impl Failure {
    pub(super) fn unavailable(why: impl Into<String>) -> Self {
        Self::Passing(Unmeasured::new(Cause::JudgeUnavailable, why), None)
    }

    pub(super) fn of(kind: Cause, why: impl Into<String>) -> Self {
        Self::Final(Unmeasured::new(kind, why))
    }
}

/// The error in a response, whatever its status. `body` is `null` when it is not JSON.
pub(super) fn find(response: &Response, body: &Value) -> Option<Failure> {
    let body = body.get(0).unwrap_or(body);
    let is_set = |error: &&Value| {
        !error.is_null()
            && **error != false
            && **error != ""
            && error.as_object().is_none_or(|fields| !fields.is_empty())
    };
    let error = [&body["error"], &body["choices"][0]["error"]]
        .into_iter()
        .find(is_set);
    if error.is_none() && (200..300).contains(&response.status) {
        return None;
    }
    let error = error.unwrap_or(body);
    let said = [&error["message"], error, &body["detail"]]
        .into_iter()
        .find_map(Value::as_str)
        .map(str::to_owned)
        .or_else(|| Some(format!("a web page titled {}", title(&response.body)?)))
        .unwrap_or_else(|| response.body.clone());
    let said = abbreviate(&said.split_whitespace().collect::<Vec<_>>().join(" "), 400);
    let inner = error["code"]
        .as_u64()
        .or_else(|| error["code"].as_str()?.parse().ok())
        .filter(|code| (400..600).contains(code));
    let status = if response.status < 300 {
        inner.unwrap_or(500)
    } else {
        response.status.into()
    };
    let codes = format!("{} {}", error["code"], error["type"]).to_lowercase();
    let words = format!("{codes} {said}").to_lowercase();
    let mentions = |text: &str, any: &[&str]| any.iter().any(|word| text.contains(word));
    let because = |kind, cure: &str| {
        let place = if response.status < 300 {
            "an error inside HTTP"
        } else {
            "HTTP"
        };
        Unmeasured::new(kind, format!("{place} {}: {said}{cure}", response.status))
    };
    let wrong_address = || {
        Failure::Fatal(because(
            Cause::JudgeRefused,
            "; check --base-url, --judge and --judge-shape",
        ))
    };
    let delay = delay(response, error);
    let should_retry = response
        .headers
        .get("x-should-retry")
        .map(|value| value == "true");
    let is_unpaid = mentions(&codes, &BILLING_CODES)
        || words.contains("credit balance")
        || status == 402 && delay.is_none();
    let is_bad_key = mentions(
        &words,
        &[
            "invalid_api_key",
            "api key not valid",
            "api_key_invalid",
            "authentication_error",
        ],
    );
    Some(match status {
        _ if mentions(&words, &MALFORMED_CALL) => Failure::Malformed(said),
        // The words of a 400 may quote a tool's name, so only its codes count.
        400 if mentions(&codes, &BLOCKED) || words.contains("content management policy") => {
            Failure::Final(because(Cause::JudgeBlocked, ""))
        }
        403 if mentions(&words, &BLOCKED) || words.contains("moderation") => {
            Failure::Final(because(Cause::JudgeBlocked, ""))
        }
        _ if is_unpaid => Failure::Fatal(because(
            Cause::JudgeUnauthorized,
            "; the account has no credit left",
        )),
        _ if is_bad_key || matches!(status, 401 | 403) => Failure::Fatal(because(
            Cause::JudgeUnauthorized,
            "; check WEBMCP_GAUGE_JUDGE_API_KEY",
        )),
        402 | 429 if should_retry == Some(false) => {
            Failure::Final(because(Cause::JudgeRateLimited, ""))
        }
        402 | 429 => Failure::Passing(because(Cause::JudgeRateLimited, ""), delay),
        // A static file server's answer to a POST.
        501 if response.status == 501 && should_retry != Some(true) => wrong_address(),
        408 | 409 | 500.. if should_retry == Some(false) => {
            Failure::Final(because(Cause::JudgeUnavailable, ""))
        }
        _ if should_retry == Some(true) || matches!(status, 408 | 409 | 500..) => {
            Failure::Passing(because(Cause::JudgeUnavailable, ""), delay)
        }
        _ if response.status < 300 => Failure::Final(because(Cause::JudgeUnavailable, "")),
        300..400 | 404 | 405 => wrong_address(),
        _ if mentions(&words, &TOO_LONG) => Failure::Refused(because(
            Cause::JudgeRefused,
            "; raise the judge's context length, or offer fewer tools",
        )),
        _ => Failure::Refused(because(
            Cause::JudgeRefused,
            "; the endpoint refused the request: `webmcp-gauge lint` names definitions that providers refuse",
        )),
    })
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
