//! Why an expected tool is not on the page, and whether that is the page's fault.

use crate::page::Capture;
use crate::trial::{Cause, Ending, Load, Reason, Request, RequestKind, Unmeasured, Verdict};
use crate::words::{is_sign_in_address, lacks_a_library};

pub(super) fn signed_out(why: impl std::fmt::Display) -> Unmeasured {
    Unmeasured::new(Cause::SignedOut, why.to_string()).with_hint(crate::Hint::SignIn)
}

pub(super) fn script_down(script: &Request) -> Unmeasured {
    let cause =
        format!("one of the page's scripts did not load: {script}; check that its server runs");
    Unmeasured::new(Cause::PageUnavailable, cause)
}

impl Load {
    /// What kept the page from loading whole, so that a tool's absence is not its fault.
    pub fn obstacle(&self, has_tools: bool) -> Option<Unmeasured> {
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
        let redirect = self
            .redirected_to
            .as_ref()
            .filter(|url| is_sign_in_address(url));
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
        let mut errors = self.activity.errors.iter();
        let is_needed = errors.any(|error| lacks_a_library(&error.message))
            || !has_tools && self.activity.uncaught().is_none();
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
    let verdict = |reason, why: String| Ok(Verdict::because(reason, why).at_step(name));
    let missing = format!("the page does not offer `{name}`");
    if capture.page_only.iter().any(|tool| tool.name == name) {
        return verdict(
            Reason::HiddenByStandIn,
            format!("the page lists `{name}`, but the browser does not"),
        );
    }
    let registered = capture.manifest.tool(name);
    if registered.is_some_and(crate::page::Tool::is_for_debugging) {
        return verdict(
            Reason::MarkedDebugging,
            format!("`{name}` is marked `debugging`, so agents are not shown it"),
        );
    }
    if let Some(rejection) = capture
        .rejections
        .iter()
        .find(|rejection| rejection.tool == name)
    {
        return verdict(
            Reason::ToolMissing,
            format!("{missing}: the browser refused it ({})", rejection.error),
        );
    }
    // An arm has taken it away.
    if registered.is_some() {
        return verdict(Reason::ToolMissing, missing);
    }
    if let Some(mut obstacle) = load.obstacle(!capture.manifest.tools.is_empty()) {
        obstacle
            .cause
            .insert_str(0, &format!("`{name}` is missing, and "));
        return Err(obstacle);
    }
    if let Some(error) = load.activity.uncaught() {
        return verdict(
            Reason::ThrewAtLoad,
            format!("{missing}: as it loaded, {error}"),
        );
    }
    let mut failed = load.activity.unrecovered();
    match failed.find(|request| !matches!(request.kind, RequestKind::Asset | RequestKind::Beacon)) {
        Some(request) => verdict(
            Reason::ToolMissing,
            format!("{missing}: as it loaded, {request}"),
        ),
        None => verdict(Reason::ToolMissing, missing),
    }
}
