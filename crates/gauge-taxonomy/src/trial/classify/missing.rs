//! Why an expected tool is not on the page, and whether that is the page's fault.

use super::activity::is_sign_in;
use crate::page::Capture;
use crate::trial::{Cause, Ending, Load, Outcome, Request, RequestKind, Unmeasured, Verdict};

pub(super) fn signed_out(why: impl std::fmt::Display) -> Unmeasured {
    Unmeasured::new(Cause::SignedOut, why.to_string()).with_hint(crate::Hint::SignIn)
}

pub(super) fn script_down(script: &Request) -> Unmeasured {
    let cause =
        format!("one of the page's scripts did not load: {script}; check that its server runs");
    Unmeasured::new(Cause::PageUnavailable, cause)
}

impl Load {
    /// Why a tool's absence from this page would say nothing of the page.
    pub fn excuse(&self, has_tools: bool) -> Option<Unmeasured> {
        let script = self.needed_script(has_tools).map(script_down);
        script
            .or_else(|| self.held_back())
            .or_else(|| self.signed_out())
    }

    /// Set when the page may be waiting for something that we kept from it.
    fn held_back(&self) -> Option<Unmeasured> {
        let mut requests = self.activity.requests.iter();
        let held = requests.find(|request| {
            request.held_back && request.kind != RequestKind::Beacon && !request.by_another_site
        })?;
        Some(Unmeasured::new(Cause::HeldBack, held.to_string()).with_hint(held.consent_needed()))
    }

    /// Set when the load met a 401, a redirect to a sign-in page or a password form.
    pub fn signed_out(&self) -> Option<Unmeasured> {
        let redirect = self.redirected_to.as_ref().filter(|url| is_sign_in(url));
        let why = match (
            self.activity.met(401),
            redirect,
            self.activity.sent_to_sign_in(),
        ) {
            (Some(request), ..) => request.to_string(),
            (_, Some(url), _) => format!("the page went on to {url}"),
            (.., Some(request)) => format!("{request}, to a sign-in page"),
            _ if self.password_form => "the page asks for a password".to_owned(),
            _ => return None,
        };
        Some(signed_out(why))
    }

    /// Another site's script counts only where the page shows that it cannot do without it.
    fn needed_script(&self, has_tools: bool) -> Option<&Request> {
        const LACKS_A_LIBRARY: [&str; 2] = ["ReferenceError", "dynamically imported module"];
        let mut errors = self.activity.errors.iter();
        let is_needed = errors.any(|error| {
            LACKS_A_LIBRARY
                .iter()
                .any(|text| error.message.contains(text))
        }) || !has_tools && self.activity.uncaught().is_none();
        self.activity
            .scripts_down()
            .find(|script| !script.third_party || script.kind == RequestKind::Import || is_needed)
    }
}

/// Whether the page has registered it or tried to, so that no step of an agent's would bring it on offer.
pub(super) fn is_on_the_page(name: &str, capture: &Capture) -> bool {
    capture.manifest.tool(name).is_some()
        || capture.page_only.iter().any(|tool| tool.name == name)
        || capture
            .rejections
            .iter()
            .any(|rejection| rejection.tool == name)
}

pub(super) fn not_offered(name: &str, capture: &Capture, load: &Load) -> Ending {
    if capture.page_only.iter().any(|tool| tool.name == name) {
        let reason = format!("the page lists `{name}`, but the browser does not");
        return Ok(Verdict::new(Outcome::NotDiscovered, reason).at_step(name));
    }
    if capture
        .manifest
        .tool(name)
        .is_some_and(crate::page::Tool::is_for_debugging)
    {
        let reason = format!("`{name}` is marked `debugging`, so agents are not shown it");
        return Ok(Verdict::new(Outcome::NotDiscovered, reason).at_step(name));
    }
    let mut rejections = capture.rejections.iter();
    let why = if let Some(rejection) = rejections.find(|rejection| rejection.tool == name) {
        format!(": the browser refused it ({})", rejection.error)
    } else if capture.manifest.tool(name).is_some() {
        // An arm has taken it away.
        String::new()
    } else if let Some(mut excuse) = load.excuse(!capture.manifest.tools.is_empty()) {
        excuse
            .cause
            .insert_str(0, &format!("`{name}` is missing, and "));
        return Err(excuse);
    } else if let Some(error) = load.activity.uncaught() {
        format!(": as it loaded, {error}")
    } else {
        let mut failed = load.activity.unrecovered();
        failed
            .find(|request| !matches!(request.kind, RequestKind::Asset | RequestKind::Beacon))
            .map(|request| format!(": as it loaded, {request}"))
            .unwrap_or_default()
    };
    let reason = format!("the page does not offer `{name}`{why}");
    Ok(Verdict::new(Outcome::NotRegistered, reason).at_step(name))
}
