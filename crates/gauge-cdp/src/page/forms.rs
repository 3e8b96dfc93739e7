//! Sees whether a form has come back as invalid.

use std::time::{Duration, Instant};

use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::{Execution, Request};
use serde_json::json;

use super::Page;
use crate::error::{ErrorKind, Result};

/// For the document that a form leads to.
const PARSING: Duration = Duration::from_secs(3);

impl Page {
    /// What the form of this call says, if it still holds the call's values and is marked as invalid or shows an alert.
    pub(super) async fn form_refusal(
        &self,
        call: &ToolCall,
        execution: &Execution,
    ) -> Result<Option<String>> {
        let requests = &execution.activity.requests;
        let is_drawn_again = |request: &Request| {
            request.is_write()
                && request.is_to_own_server()
                && request.got_html
                && request.redirect.is_none()
        };
        let came_back = requests.iter().any(is_drawn_again);
        if !came_back && self.tool(&call.tool).is_none_or(|tool| tool.form.is_none()) {
            return Ok(None);
        }
        // A toast of success may be an alert too. It follows a redirect, or a write that a script has made.
        let has_done_nothing = requests.iter().all(|request| request.idle)
            && !execution
                .changes
                .iter()
                .any(|change| change.kind.is_lasting());
        let alerts = if came_back {
            "anywhere"
        } else if has_done_nothing {
            "inside"
        } else {
            "none"
        };
        self.tab
            .until(Instant::now() + PARSING, |state| state.parsed)
            .await?;
        let question = json!({ "values": self.watch.arguments, "alerts": alerts });
        match self
            .tab
            .ask_frames("refusedForm", &question, self.tab.options.tool_timeout)
            .await
        {
            Ok(answers) => Ok(answers
                .iter()
                .find_map(|(_, said)| said.as_str())
                .map(str::to_owned)),
            Err(error) if error.kind() == ErrorKind::Lost => Err(error),
            Err(_) => Ok(None),
        }
    }
}
