//! Spares the processor the pixels of a page that nobody looks at.
//!
//! The page is laid out, animated and observed at its own size as before. Only the part that the
//! browser draws is moved off it, which a page cannot see.

use serde_json::{Value, json};

use super::Page;
use crate::error::Result;

/// Further than the browser draws ahead.
const FAR_AWAY: i32 = -100_000;

impl Page {
    /// For a new, empty page. Somebody may be looking at a window, or at a browser that is not ours.
    pub(super) async fn stop_drawing(&self) -> Result<()> {
        let stamp = self.browser.stamp();
        if !(stamp.headless && stamp.isolated) {
            return Ok(());
        }
        let measure = || self.evaluate("[innerWidth, innerHeight]");
        let size = self.browser.page_size().get_or_try_init(measure).await?;
        if size[0].as_u64() > Some(0) && size[1].as_u64() > Some(0) {
            self.emulate(
                "Emulation.setDeviceMetricsOverride",
                json!({
                    "width": size[0], "height": size[1], "deviceScaleFactor": 0, "mobile": false,
                    "viewport": { "x": FAR_AWAY, "y": FAR_AWAY, "width": 1, "height": 1, "scale": 1 },
                }),
            );
        }
        Ok(())
    }

    /// What the page shows now, as a JPEG in Base64. `None` for a page that does not answer.
    pub async fn picture(&self) -> Option<String> {
        self.resume_drawing();
        let session = self.tab.state().session.clone();
        let taken = self.tab.wire.call(
            &session,
            "Page.captureScreenshot",
            json!({ "format": "jpeg", "quality": 50 }),
        );
        let taken = tokio::time::timeout(std::time::Duration::from_secs(3), taken).await;
        Some(taken.ok()?.ok()?["data"].as_str()?.to_owned())
    }

    /// Another client may take screenshots, or click on what it sees.
    pub(super) fn resume_drawing(&self) {
        self.emulate("Emulation.clearDeviceMetricsOverride", json!({}));
    }

    fn emulate(&self, method: &'static str, params: Value) {
        let session = self.tab.state().session.clone();
        self.tab.wire.send(&session, method, params);
    }
}
