//! Polls for what a case says that a call must bring about.

use std::time::{Duration, Instant};

use gauge_taxonomy::suite::EffectCheck;
use gauge_taxonomy::text::abbreviate;
use serde_json::json;

use super::Page;
use crate::error::{Error, ErrorKind, Result};

const POLL: Duration = Duration::from_millis(30);
/// While the call has a timer or a request pending, the tool's own deadline applies instead.
const DEADLINE: Duration = Duration::from_secs(3);

impl Page {
    /// The first check that did not come to hold.
    ///
    /// # Errors
    /// When a check is not valid, or the page does not respond.
    pub async fn missed_effect(&self, checks: &[EffectCheck]) -> Result<Option<String>> {
        let start = Instant::now();
        loop {
            // Decided before the checks, so that they see what the last timer or request did.
            let is_over = start.elapsed() >= self.tab.options.tool_timeout
                || start.elapsed() >= DEADLINE && !self.is_busy().await?;
            let parsed = self.tab.state().parsed;
            let missed = self.first_missed(checks).await?;
            // An element is absent from a document that is only half there.
            let was_whole = parsed.is_some() && parsed == self.tab.state().parsed;
            if missed.is_none() && was_whole || is_over {
                return Ok(missed);
            }
            self.tab
                .until(Instant::now() + POLL, |_| None::<()>)
                .await?;
        }
    }

    /// The first check that does not hold now.
    ///
    /// # Errors
    /// As [`Page::missed_effect`].
    pub async fn first_missed(&self, checks: &[EffectCheck]) -> Result<Option<String>> {
        for check in checks {
            if let Some(missed) = self.missed(check).await? {
                return Ok(Some(missed));
            }
        }
        Ok(None)
    }

    async fn missed(&self, check: &EffectCheck) -> Result<Option<String>> {
        let timeout = self.tab.options.tool_timeout;
        if let Some(selector) = &check.selector {
            let answers = self
                .tab
                .ask_frames(
                    "matches",
                    &json!({ "selector": selector, "text": check.text }),
                    timeout,
                )
                .await?;
            if answers
                .iter()
                .any(|(_, answer)| answer["invalid"].is_string())
            {
                return Err(Error::new(
                    ErrorKind::Invalid,
                    format!("the effect's selector `{selector}` is not valid CSS; fix the case"),
                ));
            }
            let count: u64 = answers
                .iter()
                .filter_map(|(_, answer)| answer["count"].as_u64())
                .sum();
            let holds =
                !answers.is_empty() && check.count.map_or(count > 0, |wanted| count == wanted);
            let text = check
                .text
                .as_ref()
                .map(|text| format!(" with the text {text:?}"))
                .unwrap_or_default();
            let wanted = check
                .count
                .map(|wanted| format!(", not {wanted}"))
                .unwrap_or_default();
            return Ok(
                (!holds).then(|| format!("`{selector}`{text} matches {count} elements{wanted}"))
            );
        }
        if let Some(part) = &check.url {
            let url = self.url();
            let holds = url.contains(part)
                || percent_encoding::percent_decode_str(&url)
                    .decode_utf8_lossy()
                    .contains(part);
            return Ok((!holds).then(|| {
                format!(
                    "the address {} does not hold {part:?}",
                    abbreviate(&url, 200)
                )
            }));
        }
        let script = check.js.as_deref().unwrap_or("true");
        let top = self.tab.state().top.clone();
        let expression = format!(
            "(async () => Boolean(await ({}\n)))()",
            script.trim_end().trim_end_matches(';')
        );
        match self.tab.evaluate(&top, &expression, timeout).await {
            Ok(Ok(value)) => Ok((value != true).then(|| format!("`{script}` is not true"))),
            // Only a script that does not parse fails before it runs, and does so even when it is not called.
            Ok(Err(thrown))
                if self
                    .tab
                    .evaluate(&top, &format!("void (() => {expression})"), timeout)
                    .await
                    .is_ok_and(|parsed| parsed.is_err()) =>
            {
                Err(Error::new(
                    ErrorKind::Invalid,
                    format!(
                        "the effect `{script}` is not a JavaScript expression ({thrown}); fix the case"
                    ),
                ))
            }
            Ok(Err(thrown)) => Ok(Some(format!("`{script}` threw {thrown}"))),
            Err(error) if error.kind() == ErrorKind::Refused => {
                Ok(Some(format!("`{script}` found no document")))
            }
            Err(error) => Err(error),
        }
    }
}
