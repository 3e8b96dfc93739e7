//! Makes the experiments, on a page that has one tool.

use std::time::Duration;

use gauge_taxonomy::page::{Manifest, Tool};
use gauge_taxonomy::suite::ToolCall;
use serde_json::{Value, json};

use crate::error::{Error, ErrorKind, Result};
use crate::{Browser, Page, PageOptions};

/// Whether something holds, if that can be told, and the detail.
type Finding = (Option<bool>, String);

const TOOL: &str = "echo";
/// How long the browser may take to report a tool whose registration has ended.
const REPORT_DELAY: Duration = Duration::from_secs(2);

pub(super) enum Experiment {
    /// An expression of `probe.js` that also means something without WebMCP.
    Presence(&'static str),
    Script(&'static str),
    /// Registers this text, repeated so often.
    Name(&'static str, usize),
    Domain,
    Discovery,
    Call(Path),
    Frame {
        tool: &'static str,
        host: &'static str,
        allow: &'static str,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Path {
    /// As a trial does.
    Either,
    Protocol,
    Page,
}

pub(super) struct Lab {
    pub(super) page: Page,
    /// Why the tool is not there.
    refusal: Option<String>,
    has_api: bool,
    reported: Option<Manifest>,
}

/// An empty page with `probe.js`, and whether it has WebMCP.
pub(super) async fn open_page(browser: &Browser, given: &PageOptions) -> Result<(Page, bool)> {
    let mut options = given.clone();
    let preload = given.preload.as_deref().unwrap_or_default();
    options.preload = Some(format!("{}\n{preload}", include_str!("probe.js")));
    (options.diagnose, options.sign_in) = (false, Default::default());
    options.only_looks = true;
    let page = Page::empty(browser, &options).await?;
    let has_api = page.evaluate("probe.api()").await?[0] == true;
    Ok((page, has_api))
}

/// Whether a tool of `probe.js` repeats the word that it is given.
pub(super) async fn call(page: &Page, tool: &str, path: Path) -> Result<(bool, String)> {
    let call = ToolCall::new(tool, json!({ "word": "gauge" }));
    let answer = match path {
        Path::Either => page.dispatch(&call).await,
        Path::Protocol => page.invoke_through_protocol(&call).await,
        Path::Page => page.invoke_through_page(&call).await,
    };
    let execution = match answer {
        Err(error) if matches!(error.kind(), ErrorKind::Lost | ErrorKind::Page) => {
            return Err(error);
        }
        Err(error) if error.kind() == ErrorKind::Unsettled => {
            return Ok((false, "the tool was not found".to_owned()));
        }
        Err(error) => return Ok((false, error.to_string())),
        Ok(execution) => execution,
    };
    let output = execution.normalised();
    Ok(match execution.failure() {
        Some(failure) => (false, failure),
        None if output == json!({ "tool": tool, "heard": "gauge" }) => {
            (true, "the arguments and the result arrived".to_owned())
        }
        None => (
            false,
            format!(
                "it returned {}",
                gauge_taxonomy::text::abbreviate(&output.to_string(), 200)
            ),
        ),
    })
}

impl Lab {
    pub(super) async fn open(browser: &Browser, options: &PageOptions) -> Result<Self> {
        let (page, has_api) = open_page(browser, options).await?;
        let refusal = page.evaluate(&format!("probe.refusal('{TOOL}')")).await?;
        let refusal = refusal.as_str().map(str::to_owned);
        let delay = if refusal.is_none() {
            REPORT_DELAY
        } else {
            Duration::ZERO
        };
        let reported = page.browser_view(TOOL, delay).await?;
        Ok(Self {
            page,
            refusal,
            has_api,
            reported,
        })
    }

    pub(super) async fn run(&self, experiment: &Experiment) -> Result<Finding> {
        let no = |detail: &str| Ok((Some(false), detail.to_owned()));
        match (experiment, &self.refusal) {
            (Experiment::Presence(script), _) => self.script(script).await,
            _ if !self.has_api => Ok((None, "the browser has no WebMCP".to_owned())),
            (Experiment::Discovery, Some(refusal)) => no(refusal),
            (_, Some(refusal)) => Ok((None, format!("a plain tool was refused ({refusal})"))),
            (Experiment::Script(script), _) => self.script(script).await,
            (Experiment::Name(text, times), _) => {
                self.script(&format!(
                    "probe.accepts({})",
                    Value::from(text.repeat(*times))
                ))
                .await
            }
            (Experiment::Domain | Experiment::Call(Path::Protocol), _)
                if self.reported.is_none() =>
            {
                no("there is no WebMCP domain")
            }
            (Experiment::Domain, _) => {
                match self.reported.as_ref().and_then(|view| view.tool(TOOL)) {
                    Some(_) => Ok((Some(true), "WebMCP.toolsAdded arrived".to_owned())),
                    None => no("WebMCP.enable succeeds, and no WebMCP.toolsAdded follows"),
                }
            }
            (Experiment::Discovery, _) => match self
                .offered(TOOL)
                .await?
                .map(|tool| tool.input_schema.unwrap_or_default())
            {
                None => no("it was registered, and is not offered"),
                Some(schema) if schema["properties"]["word"]["type"] != "string" => {
                    no("its schema was lost")
                }
                Some(_) => Ok((Some(true), "it is offered as it was registered".to_owned())),
            },
            (Experiment::Call(path), _) => call(&self.page, TOOL, *path)
                .await
                .map(|(works, detail)| (Some(works), detail)),
            (Experiment::Frame { tool, host, allow }, _) => self.frame(tool, host, allow).await,
        }
    }

    async fn script(&self, expression: &str) -> Result<Finding> {
        let answer = self.page.evaluate(expression).await?;
        Ok((
            answer[0].as_bool(),
            answer[1].as_str().unwrap_or_default().to_owned(),
        ))
    }

    async fn offered(&self, tool: &str) -> Result<Option<Tool>> {
        let capture = self.page.capture().await?;
        let capture = capture
            .ok_or_else(|| Error::new(ErrorKind::Page, "the probe's page has no document"))?;
        Ok(capture.manifest.tool(tool).cloned())
    }

    async fn frame(&self, tool: &str, host: &str, allow: &str) -> Result<Finding> {
        self.page
            .evaluate(&format!("probe.embed('{tool}', '{host}', '{allow}')"))
            .await?;
        let embedded = self
            .page
            .evaluate(&format!("probe.registerIn('{tool}')"))
            .await?;
        if let Some(refusal) = embedded["refusal"].as_str() {
            return Ok((Some(false), refusal.to_owned()));
        }
        self.page.browser_view(tool, REPORT_DELAY).await?;
        let is_offered = self.offered(tool).await?.is_some();
        let lists = if embedded["listed"] == true {
            "lists"
        } else {
            "does not list"
        };
        Ok((
            Some(is_offered),
            format!("the frame registered its tool; the top page {lists} it"),
        ))
    }
}
