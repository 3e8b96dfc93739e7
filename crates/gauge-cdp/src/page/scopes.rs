//! Reaches the variables that a tool's handler has closed over: to run the page's own drawing functions, and to look for a value in its memory.

use serde_json::{Value, json};

use super::Page;
use super::experiment::HOOK;
use super::view::list;
use crate::error::{Error, ErrorKind, Result};
use crate::hold::{Click, Stage};

const COLLECT: &str = include_str!("scripts/scopes.js");
const REDRAW: &str = concat!(
    include_str!("scripts/react.js"),
    include_str!("scripts/redraw.js")
);
const MEMORY: &str = include_str!("scripts/memory.js");
const SCOPES: &str = "globalThis[Symbol.for('webmcp-gauge scopes')]";
/// The handler, and the first of the functions that it calls.
const MOST_FUNCTIONS: usize = 8;

/// What a page holds in its variables.
#[derive(Debug, Clone, PartialEq, serde::Deserialize)]
#[non_exhaustive]
pub struct Memory {
    /// How often it holds each of the values that were asked about.
    pub counts: Vec<usize>,
    /// The same for two pages that hold the same.
    pub digest: i32,
}

/// These need [`crate::PageOptions::instruments`], and a tool in the top frame.
impl Page {
    /// The name that [`Page::redraws`] gives to one more render of React's components, with the state that they have.
    pub const REACT: &str = "React";

    /// The names of the functions within reach of `tool`'s handler that may draw the page.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn redraws(&self, tool: &str) -> Result<Vec<String>> {
        self.collect_scopes(tool).await?;
        self.run_script(
            REDRAW,
            format!("[...redrawsAmong({SCOPES}.reachable).keys()]"),
        )
        .await
    }

    /// Runs one of the last [`Page::redraws`], which may send nothing, and lets the page render. False if it threw, or there is none of that name.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn redraw(&self, name: &str) -> Result<bool> {
        self.enter(Stage::Click(Click::Silent)).await?;
        self.run_script(
            REDRAW,
            format!("redraw({SCOPES}.reachable, {})", json!(name)),
        )
        .await
    }

    /// Reads the memory within reach of `tool`'s handler, or of an element. `None` if it is too large.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn read_memory(&self, tool: &str, values: &[Value]) -> Result<Option<Memory>> {
        self.collect_scopes(tool).await?;
        let read = format!(
            "readMemory({SCOPES}.reachable, {HOOK}?.isAnInput ?? (() => false), {}, {})",
            json!(tool),
            json!(values)
        );
        self.run_script(MEMORY, read).await
    }

    async fn collect_scopes(&self, tool: &str) -> Result<()> {
        let begin = format!(
            "void ({SCOPES} = collectScopes({HOOK}?.handler({})))",
            json!(tool)
        );
        self.run_script::<Value>(COLLECT, begin).await?;
        for _ in 0..MOST_FUNCTIONS {
            let handed =
                tokio::time::timeout(self.tab.options.tool_timeout, self.hand_over_scopes());
            let is_stuck = |_| Error::new(ErrorKind::Page, "the page did not respond");
            if !handed.await.map_err(is_stuck)?? {
                break;
            }
        }
        Ok(())
    }

    /// Only the protocol can see a function's scopes. False if the script has asked for no more.
    async fn hand_over_scopes(&self) -> Result<bool> {
        let top = self.tab.state().top.clone();
        let (session, context) = self.tab.place(&top)?;
        let call = |method, params| self.tab.wire.call(&session, method, params);
        let next = json!({ "expression": format!("{SCOPES}.next()"), "contextId": context, "silent": true });
        let function = call("Runtime.evaluate", next).await?["result"]["objectId"].take();
        if function.is_null() {
            return Ok(false);
        }
        let properties = call(
            "Runtime.getProperties",
            json!({ "objectId": function, "ownProperties": true }),
        )
        .await?;
        let scopes = list(&properties, "internalProperties")
            .find(|property| property["name"] == "[[Scopes]]");
        if let Some(scopes) = scopes {
            let take = format!("function () {{ {SCOPES}.takeScopes(this) }}");
            let params = json!({ "objectId": scopes["value"]["objectId"], "functionDeclaration": take, "silent": true });
            call("Runtime.callFunctionOn", params).await?;
        }
        Ok(true)
    }
}
