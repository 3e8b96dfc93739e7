//! The least that a trial in a new context can be: no judge, no settling, and no look at the page.

use std::error::Error;

use chromiumoxide::conn::Connection;
use chromiumoxide::types::{CdpJsonEventMessage, Message, Response};
use futures_util::StreamExt;
use gauge_cdp::Browser;
use gauge_taxonomy::suite::ToolCall;
use serde_json::{Value, json};

pub(crate) type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub(crate) struct Bare {
    connection: Connection<CdpJsonEventMessage>,
    tools: usize,
    response: Option<Value>,
}

impl Bare {
    pub(crate) async fn connect(browser: &Browser) -> Result<Self> {
        Ok(Self {
            connection: Connection::connect(browser.websocket_url()).await?,
            tools: 0,
            response: None,
        })
    }

    async fn next(&mut self) -> Result<Option<Response>> {
        match self.connection.next().await.ok_or("the browser closed")?? {
            Message::Response(response) => return Ok(Some(response)),
            Message::Event(event) => match &*event.method {
                "WebMCP.toolsAdded" => {
                    self.tools += event.params["tools"].as_array().map_or(0, Vec::len)
                }
                "WebMCP.toolResponded" => self.response = Some(event.params),
                _ => {}
            },
        }
        Ok(None)
    }

    async fn call(
        &mut self,
        session: Option<&str>,
        method: &'static str,
        params: Value,
    ) -> Result<Value> {
        let id = self.connection.submit_command(
            method.into(),
            session.map(|id| id.to_owned().into()),
            params,
        )?;
        loop {
            if let Some(response) = self.next().await?.filter(|response| response.id == id) {
                return Ok(response.result.ok_or(method)?);
            }
        }
    }

    /// Loads the page, waits until it has so many tools, and makes the call.
    pub(crate) async fn trial(&mut self, url: &str, tools: usize, call: &ToolCall) -> Result<()> {
        (self.tools, self.response) = (0, None);
        let context = self
            .call(None, "Target.createBrowserContext", json!({}))
            .await?;
        let place =
            json!({ "url": "about:blank", "browserContextId": context["browserContextId"] });
        let frame = self.call(None, "Target.createTarget", place).await?["targetId"].take();
        let attached = self
            .call(
                None,
                "Target.attachToTarget",
                json!({ "targetId": frame, "flatten": true }),
            )
            .await?;
        let session = attached["sessionId"].as_str();
        self.call(session, "WebMCP.enable", json!({})).await?;
        self.call(session, "Page.navigate", json!({ "url": url }))
            .await?;
        while self.tools < tools {
            self.next().await?;
        }
        self.call(
            session,
            "WebMCP.invokeTool",
            json!({ "frameId": frame, "toolName": call.tool, "input": call.arguments }),
        )
        .await?;
        while self.response.is_none() {
            self.next().await?;
        }
        if let Some(response) = self
            .response
            .take()
            .filter(|response| response["status"] != "Completed")
        {
            return Err(format!("`{}` failed: {response}", call.tool).into());
        }
        self.call(None, "Target.disposeBrowserContext", context)
            .await
            .map(drop)
    }
}
