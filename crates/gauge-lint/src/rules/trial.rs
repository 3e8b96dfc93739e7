//! Whether a visitor's browser will have WebMCP. None of this applies to a page on the developer's machine.

use gauge_taxonomy::page::{Capture, has_local_host};

use crate::rule::{Check, Part};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[&FORCED, &TOKEN];

const DAYS_OF_WARNING: i64 = 30;

fn is_public(capture: &Capture) -> bool {
    capture.url.starts_with("http") && !has_local_host(&capture.url)
}

static FORCED: RuleInfo = RuleInfo {
    id: "page/feature-forced",
    severity: Severity::Note,
    summary: "A launch switch turned WebMCP on, and the page, which is not on this machine, has no origin-trial token.",
    evidence: "A visitor's browser has no such switch. Until WebMCP ships by default, it needs the token or a flag.",
    fix: "see at https://chromestatus.com/feature/5117755740913664 whether WebMCP has shipped, and else serve an origin-trial token for this origin",
    check: Check::Page(|capture, findings| {
        if capture.forced && capture.origin_trial.is_none() && is_public(capture) {
            findings.add_general(
                None,
                None,
                "WebMCP was forced on for this check, and the page has no origin-trial token"
                    .to_owned(),
            );
        }
    }),
};

static TOKEN: RuleInfo = RuleInfo {
    id: "page/origin-trial",
    severity: Severity::Warning,
    summary: "The origin-trial token of a page that is not on this machine is refused, has run out, or will within 30 days. A good token gets a note with its origin and its date.",
    evidence: "Until WebMCP ships by default, the page's tools vanish for visitors on that day, with no error.",
    fix: "see at https://chromestatus.com/feature/5117755740913664 whether the trial goes on: if so renew the token for the origin that serves the page, and if WebMCP has shipped remove it",
    check: Check::Page(|capture, findings| {
        let Some(status) = capture
            .origin_trial
            .as_deref()
            .filter(|_| is_public(capture))
        else {
            return;
        };
        let (is_good, detail) = match (&capture.trial_token, status) {
            (Some(token), _) if token.days_left < 0 => (
                false,
                format!("for {} ran out on {}", token.origin, token.expires),
            ),
            (Some(token), "Enabled") => (
                token.days_left > DAYS_OF_WARNING,
                format!("for {} runs out on {}", token.origin, token.expires),
            ),
            (Some(token), _) => (
                false,
                format!(
                    "for {} is refused as {status}; it runs out on {}",
                    token.origin, token.expires
                ),
            ),
            (None, "Enabled") => return,
            (None, _) => (false, format!("is refused as {status}")),
        };
        let severity = if is_good {
            Severity::Note
        } else {
            Severity::Warning
        };
        findings.add_as(
            severity,
            &[],
            Part::Whole,
            format!("the page's origin-trial token {detail}"),
        );
    }),
};
