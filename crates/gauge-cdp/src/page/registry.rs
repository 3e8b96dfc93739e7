//! The tools that the browser has reported, in every frame of a page.

use std::collections::BTreeMap;
use std::time::Instant;

use gauge_taxonomy::page::{Manifest, Source, Tool};
use serde_json::{Value, json};

use super::state::{State, text};
use super::tools::{from_browser, stack_of};
use crate::wire::Event;

/// By name and frame.
pub(super) type Registry = BTreeMap<(String, String), Registered>;

#[derive(Debug, Clone, Default)]
pub(super) struct Registered {
    /// The one that reported it.
    pub(super) session: String,
    pub(super) frame: String,
    /// New with each registration. Chromium 156 gives none.
    id: Option<String>,
    /// The calls that led to `registerTool`, innermost first.
    pub(super) stack: Vec<Source>,
    pub(super) tool: Tool,
}

impl Registered {
    /// The ways to name it to `WebMCP.invokeTool`. The name is deprecated, but is tried first: a page that
    /// registers its tools anew on each render would outrun an id.
    pub(super) fn selectors(&self) -> Vec<Value> {
        let by_name = json!({ "frameId": self.frame, "toolName": self.tool.name });
        let by_id = self
            .id
            .iter()
            .map(|id| json!({ "frameId": self.frame, "toolId": id }));
        [by_name].into_iter().chain(by_id).collect()
    }
}

impl State {
    /// The browser's view, sorted by name. Of two tools with one name, the top frame's is first.
    pub(super) fn manifest(&self) -> Manifest {
        let known = self.tools.values();
        let mut tools =
            Vec::from_iter(known.map(|known| self.placed(known.tool.clone(), &known.frame)));
        tools.sort_by(|a, b| {
            (&a.name, a.embedded, &a.origin).cmp(&(&b.name, b.embedded, &b.origin))
        });
        Manifest::new(tools)
    }

    pub(super) fn placed(&self, mut tool: Tool, frame: &str) -> Tool {
        let lineage = std::iter::successors(self.frames.get(frame), |frame| {
            self.frames.get(frame.parent.as_ref()?)
        });
        tool.origin = lineage
            .take(self.frames.len())
            .find_map(|frame| frame.origin.clone());
        tool.embedded = frame != self.top;
        tool
    }

    /// Each tool of this name.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = Registered> {
        let from_here = self.tools.range((name.to_owned(), String::new())..);
        let named = from_here.take_while(move |((other, _), _)| other == name);
        named.map(|(_, known)| Registered {
            tool: self.placed(known.tool.clone(), &known.frame),
            ..known.clone()
        })
    }

    /// The tool that [`Manifest::tool`] finds.
    pub(super) fn locate(&self, name: &str) -> Option<Registered> {
        self.named(name)
            .min_by_key(|known| (known.tool.embedded, known.tool.origin.clone()))
    }

    /// The name of the tool in a `WebMCP.toolInvoked`, which may give only its id.
    pub(super) fn invoked_tool(&self, params: &Value) -> String {
        let by_id = || {
            let id = params["toolId"].as_str()?;
            let known = self
                .tools
                .values()
                .find(|known| known.id.as_deref() == Some(id))?;
            Some(known.tool.name.as_str())
        };
        params["toolName"]
            .as_str()
            .or_else(by_id)
            .unwrap_or_default()
            .to_owned()
    }

    /// Adds a tool that the browser has, and has not reported.
    pub(super) fn adopt(&mut self, frame: &str, tool: Tool) {
        if let Some(known) = self.frames.get(frame) {
            let key = (tool.name.clone(), frame.to_owned());
            self.tools.entry(key).or_insert(Registered {
                session: known.session.clone(),
                frame: frame.to_owned(),
                tool,
                ..Registered::default()
            });
        }
    }

    /// Gives a tool what only the page shows.
    pub(super) fn complete(&mut self, frame: &str, shown: Tool) {
        let Some(Registered { tool, .. }) = self.tools.get_mut(&(shown.name, frame.to_owned()))
        else {
            return;
        };
        tool.output_schema = tool.output_schema.take().or(shown.output_schema);
        tool.dropped_keys = shown.dropped_keys;
        if tool.input_schema.is_none() && shown.input_schema.as_ref().is_some_and(Value::is_object)
        {
            (tool.input_schema, tool.input_schema_wire) =
                (shown.input_schema, shown.input_schema_wire);
            tool.schema_from_page = true;
        }
    }

    pub(super) fn change_tools(&mut self, event: &Event) {
        for described in event.params["tools"].as_array().into_iter().flatten() {
            let (name, frame) = (text(&described["name"]), text(&described["frameId"]));
            let key = (name.to_owned(), frame.to_owned());
            let id = described["toolId"].as_str().map(str::to_owned);
            self.happen("tools", name, format!("the tool {name}"));
            if event.method == "WebMCP.toolsAdded" {
                let added = Registered {
                    session: event.session.clone(),
                    frame: frame.to_owned(),
                    id,
                    stack: stack_of(described).collect(),
                    tool: from_browser(described),
                };
                self.tools.insert(key, added);
            } else if self
                .tools
                .get(&key)
                .is_some_and(|known| known.id.is_none() || known.id == id)
            {
                self.tools.remove(&key);
            }
            self.tools_changed = Some(Instant::now());
        }
    }

    /// `is_gone` is given a frame and a session.
    pub(super) fn drop_tools(&mut self, is_gone: impl Fn(&str, &str) -> bool) {
        let before = self.tools.len();
        self.tools
            .retain(|_, known| !is_gone(&known.frame, &known.session));
        if self.tools.len() != before {
            self.tools_changed = Some(Instant::now());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The shapes are those of `devtools-protocol` 0.0.1781925.
    #[test]
    fn a_tool_is_followed_by_its_id() {
        let mut state = State::default();
        for (method, id) in [("Added", "1"), ("Added", "2"), ("Removed", "1")] {
            state.apply(&Event {
                method: format!("WebMCP.tools{method}"),
                session: String::new(),
                params: json!({ "tools": [{ "toolId": id, "name": "brew", "frameId": "F", "outputSchema": { "type": "string" } }] }),
            });
        }
        let known = state.locate("brew").unwrap();
        assert_eq!(
            known.selectors()[1],
            json!({ "frameId": "F", "toolId": "2" })
        );
        assert_eq!(known.tool.output_schema, Some(json!({ "type": "string" })));
        assert_eq!(state.invoked_tool(&json!({ "toolId": "2" })), "brew");
    }
}
