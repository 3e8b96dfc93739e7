//! A window in which a person signs in, and the storage state that this leaves.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::error::{Error, ErrorKind, Result};
use crate::wire::BROWSER;
use crate::{Browser, PageOptions};

const SCRIPT: &str = include_str!("page/scripts/saved_state.js");
const COOKIE_FIELDS: [&str; 8] = [
    "name",
    "value",
    "domain",
    "path",
    "expires",
    "httpOnly",
    "secure",
    "partitionKey",
];

/// A browser that a person works in. Nothing is injected into its pages, which a sign-in might take for a robot's.
pub struct Login {
    browser: Browser,
    cookies: Vec<Value>,
    origins: BTreeMap<String, Value>,
}

impl Login {
    /// Opens `url` in a browser that holds nobody's cookies yet.
    ///
    /// # Errors
    /// When the page does not load.
    pub async fn open(browser: Browser, url: &str, options: &PageOptions) -> Result<Self> {
        let wire = browser.wire();
        let target = match browser.tabs().await?.into_iter().next() {
            Some((id, _)) => json!({ "targetId": id }),
            None => {
                wire.ask_browser("Target.createTarget", json!({ "url": "about:blank" }))
                    .await?
            }
        };
        let login = Self {
            browser,
            cookies: Vec::new(),
            origins: BTreeMap::new(),
        };
        let id = target["targetId"].as_str().unwrap_or_default();
        let going = login.ask_tab(id, "Page.navigate", json!({ "url": url }));
        let why = match tokio::time::timeout(options.load_timeout, going).await {
            Ok(started) => started?["errorText"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            Err(_) => "no answer in time".to_owned(),
        };
        match why.is_empty() || why.contains("AUTH") {
            true => Ok(login),
            false => Err(Error::new(
                ErrorKind::Page,
                format!("{url} did not load: {why}; check the address, and that its server runs"),
            )),
        }
    }

    async fn ask_tab(&self, id: &str, method: &'static str, params: Value) -> Result<Value> {
        let wire = self.browser.wire();
        let attached = wire
            .ask_browser(
                "Target.attachToTarget",
                json!({ "targetId": id, "flatten": true }),
            )
            .await?;
        let answer = wire
            .call(
                attached["sessionId"].as_str().unwrap_or_default(),
                method,
                params,
            )
            .await;
        wire.send(BROWSER, "Target.detachFromTarget", attached);
        answer
    }

    /// Takes note of the cookies, and of the storage of each open page. `false` once the person has closed them all.
    pub async fn read(&mut self) -> bool {
        let Ok(tabs) = self.browser.tabs().await else {
            return false;
        };
        let expression = format!("(() => {{ {SCRIPT}; return savedState() }})()");
        for (id, _) in tabs.iter().filter(|(_, url)| url.starts_with("http")) {
            let params =
                json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
            // A page that is on its way elsewhere, or shows a dialog, is read the next time.
            let asked = tokio::time::timeout(
                std::time::Duration::from_secs(5),
                self.ask_tab(id, "Runtime.evaluate", params),
            );
            if let Ok(Ok(mut answer)) = asked.await {
                let state = answer["result"]["value"].take();
                self.origins.extend(
                    state["origin"]
                        .as_str()
                        .map(|origin| (origin.to_owned(), state.clone())),
                );
            }
        }
        if let Ok(answer) = self
            .browser
            .wire()
            .ask_browser("Storage.getCookies", json!({}))
            .await
        {
            self.cookies = answer["cookies"]
                .as_array()
                .into_iter()
                .flatten()
                .map(as_saved)
                .collect();
        }
        !tabs.is_empty()
    }

    /// What was last read, as Playwright writes it. `None` when there is nothing in it.
    pub fn storage_state(&self) -> Option<String> {
        let holds_something = |state: &&Value| {
            ["localStorage", "indexedDB"]
                .iter()
                .any(|key| state[key].get(0).is_some())
        };
        let origins = Vec::from_iter(self.origins.values().filter(holds_something));
        (!self.cookies.is_empty() || !origins.is_empty()).then(|| {
            format!(
                "{:#}\n",
                json!({ "cookies": self.cookies, "origins": origins })
            )
        })
    }
}

fn as_saved(cookie: &Value) -> Value {
    let fields = COOKIE_FIELDS
        .iter()
        .filter_map(|name| Some((*name, cookie.get(name)?.clone())));
    let mut saved: Value = fields.collect();
    saved["sameSite"] = cookie.get("sameSite").cloned().unwrap_or("Lax".into());
    if let Some(key) = cookie.get("partitionKey") {
        saved["partitionKey"] = key["topLevelSite"].clone();
        saved["_crHasCrossSiteAncestor"] = key["hasCrossSiteAncestor"].clone();
    }
    saved
}

impl std::fmt::Debug for Login {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Login").finish_non_exhaustive()
    }
}
