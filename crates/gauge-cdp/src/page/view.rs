//! Reads both views of a page's tools: the browser's and the page's own.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use gauge_taxonomy::page::{Capture, Form, MAX_TOOLS, Manifest, Rejection, Support, Tool};
use serde_json::Value;

use super::Page;
use super::tools::from_page;
use crate::error::{Error, ErrorKind, Result};

/// How `getTools()` fails under `Permissions-Policy` and `Origin-Agent-Cluster`.
const DENIALS: [&str; 2] = ["NotAllowedError", "SecurityError"];

pub(super) fn list<'a>(view: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    view[key].as_array().into_iter().flatten()
}

fn from_view(view: &Value, described: &Value) -> Tool {
    let mut tool = from_page(described);
    tool.form = list(view, "forms")
        .find(|form| form["name"] == *tool.name)
        .map(|form| Form::new(form["autoSubmit"] == true));
    tool
}

impl Page {
    /// A client that comes late is told of the top frame's tools only.
    pub(super) async fn adopt_embedded_tools(&self) -> Result<()> {
        let views = self
            .tab
            .ask_frames("view", &Value::Null, self.tab.options.tool_timeout)
            .await?;
        let mut state = self.tab.state();
        let top = state.top.clone();
        for (frame, view) in views.iter().filter(|(frame, _)| *frame != top) {
            list(view, "tools")
                .for_each(|described| state.adopt(frame, from_view(view, described)));
        }
        Ok(())
    }

    /// Gives the browser's view the schemas that only the page shows.
    pub(super) async fn complete_schemas(&self) -> Result<()> {
        let timeout = self.tab.options.tool_timeout;
        self.take_schemas(&self.tab.ask_frames("view", &Value::Null, timeout).await?);
        Ok(())
    }

    fn take_schemas(&self, views: &[(String, Value)]) {
        let mut state = self.tab.state();
        for (frame, view) in views {
            list(view, "tools").for_each(|described| state.complete(frame, from_page(described)));
        }
    }

    /// `None` while the top frame is between two documents.
    pub(crate) async fn capture(&self) -> Result<Option<Capture>> {
        let views = self
            .tab
            .ask_frames(
                "view",
                &Value::Null,
                self.tab.options.settle_timeout.max(Duration::from_secs(5)),
            )
            .await?;
        let Some((_, top)) = views
            .first()
            .filter(|(frame, _)| *frame == self.tab.state().top)
        else {
            return Ok(None);
        };
        {
            let mut state = self.tab.state();
            state.has_stalled_frame = views.iter().any(|(_, view)| view["stalled"] == true);
            state.password_form = views.iter().any(|(_, view)| view["passwordForm"] == true);
        }
        self.take_schemas(&views);
        let mut capture = self.compare_views(&views);
        if capture.manifest.tools.len() > MAX_TOOLS {
            return Err(Error::new(
                ErrorKind::Page,
                format!(
                    "the page offers {} tools, over the limit of 20,000",
                    capture.manifest.tools.len()
                ),
            ));
        }
        capture.title =
            gauge_taxonomy::text::abbreviate(top["title"].as_str().unwrap_or_default(), 300);
        capture.support = match top["error"].as_str() {
            Some(error) if DENIALS.iter().any(|name| error.starts_with(name)) => {
                Support::Blocked(error.to_owned())
            }
            Some(error) => {
                let why = format!("the browser did not list the page's tools ({error}); try again");
                return Err(Error::new(ErrorKind::Unsettled, why));
            }
            None if top["hasApi"] == true => Support::Available,
            None if top["secure"] == false && Box::pin(self.browser.has_webmcp()).await? => {
                Support::InsecureOrigin
            }
            None => return Err(self.browser.lacks_webmcp()),
        };
        Ok(Some(capture))
    }

    fn compare_views(&self, views: &[(String, Value)]) -> Capture {
        let state = self.tab.state();
        let mut capture = Capture::default();
        (capture.url, capture.status) = (state.url.clone(), state.status);
        (capture.browser_view, capture.forced) = (self.has_domain, self.browser.is_forced());
        let (mut native, mut shown) = (Vec::new(), Vec::new());
        let mut odd_names = std::collections::BTreeSet::new();
        for (frame, view) in views {
            let read = |described| state.placed(from_view(view, described), frame);
            native.extend(list(view, "tools").map(read));
            shown.extend(list(view, "shownTools").map(read));
            capture.declares_wait |= view["declaresWait"] == true;
            capture.stand_in_lists |= view["standInLists"] == true;
            capture.stand_in |= view["standIn"] == true;
            capture.rejections.extend(
                list(view, "rejections")
                    .filter_map(|entry| serde_json::from_value(entry.clone()).ok()),
            );
            capture.rejections.extend(refused_forms(view));
            let names = |key| list(view, key).filter_map(Value::as_str).map(str::to_owned);
            capture.look_alikes.extend(names("misplacedNames"));
            odd_names.extend(names("oddAttributes").chain(names("oddApis")));
            capture.removed_apis.extend(
                list(view, "removedApis")
                    .filter_map(|entry| serde_json::from_value(entry.clone()).ok()),
            );
        }
        native.sort_by(|a: &Tool, b| (&a.name, a.embedded).cmp(&(&b.name, b.embedded)));
        capture.manifest = if self.has_domain {
            state.manifest()
        } else {
            Manifest::new(native.clone())
        };
        if capture.manifest.tools.is_empty() {
            capture.look_alikes.extend(odd_names.into_iter().take(10));
        }
        let titles: HashMap<_, _> = native
            .iter()
            .filter_map(|tool| Some((tool.name.clone(), tool.title.clone()?)))
            .collect();
        capture
            .manifest
            .tools
            .iter_mut()
            .for_each(|tool| tool.title = titles.get(&tool.name).cloned());
        let mut listed: HashSet<_> = capture
            .manifest
            .tools
            .iter()
            .map(|tool| tool.name.clone())
            .collect();
        capture.page_only = native
            .into_iter()
            .chain(shown)
            .filter(|tool| listed.insert(tool.name.clone()))
            .collect();
        capture
    }
}

/// The browser passes over a bad `<form toolname>` in silence.
fn refused_forms(view: &Value) -> Vec<Rejection> {
    let registered: HashSet<_> = list(view, "tools")
        .filter_map(|tool| tool["name"].as_str())
        .collect();
    let mut seen = HashSet::new();
    let refusal = |form: &Value| {
        let mut rejection = Rejection::default();
        rejection.tool = form["name"].as_str()?.to_owned();
        rejection.error = match (
            form["described"] == true,
            seen.insert(rejection.tool.clone()),
            registered.contains(rejection.tool.as_str()),
        ) {
            (_, true, true) => return None,
            (false, ..) => "the form has no `tooldescription`",
            (_, false, _) => "another form has the same `toolname`",
            _ => "the form's `toolname` is not a valid tool name",
        }
        .to_owned();
        Some(rejection)
    };
    list(view, "forms")
        .filter(|_| view["hasApi"] == true && view["error"].is_null())
        .filter_map(refusal)
        .collect()
}
