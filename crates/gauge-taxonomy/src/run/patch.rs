//! Arms of an experiment: changes to what the judge sees of a page.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::json::is_default;
use crate::page::{Manifest, Tool};

/// One version of a page's tools.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Arm {
    /// Unique in its plan.
    pub name: String,
    /// How it differs from the page.
    #[serde(default, skip_serializing_if = "is_default")]
    pub patches: Vec<Patch>,
}

impl Arm {
    /// The name of the arm that is the page as it is.
    pub(crate) const MAIN: &str = "main";

    /// The page with these changes.
    pub fn new(name: impl Into<String>, patches: Vec<Patch>) -> Self {
        Self {
            name: name.into(),
            patches,
        }
    }

    /// The page as it is.
    pub fn main() -> Self {
        Self::new(Self::MAIN, Vec::new())
    }

    /// What a judge sees of `page` in this arm.
    pub fn apply(&self, page: &Manifest) -> Patched {
        let mut tools = page.tools.clone();
        let mut renamed = HashMap::new();
        for patch in &self.patches {
            let found = tools.iter().position(|tool| tool.name == patch.tool);
            let index = match found {
                Some(index) if patch.remove => {
                    tools.remove(index);
                    continue;
                }
                Some(index) => index,
                None if patch.add => {
                    let index = tools
                        .iter()
                        .position(|tool| tool.name > patch.tool)
                        .unwrap_or(tools.len());
                    tools.insert(index, Tool::new(&patch.tool, ""));
                    index
                }
                None => continue,
            };
            let tool = &mut tools[index];
            tool.description = patch
                .description
                .clone()
                .unwrap_or(std::mem::take(&mut tool.description));
            tool.annotations = patch
                .annotations
                .clone()
                .unwrap_or(std::mem::take(&mut tool.annotations));
            if let Some(schema) = &patch.input_schema {
                *tool = std::mem::take(tool).with_schema(schema.clone());
            }
            renamed.extend(patch.rename.clone().map(|name| (patch.tool.clone(), name)));
        }
        tools.retain(|tool| !tool.is_for_debugging());
        let mut scored = Manifest::new(tools.clone());
        let is_patched =
            |tool: &&mut Tool| self.patches.iter().any(|patch| patch.tool == tool.name);
        for tool in scored.tools.iter_mut().filter(is_patched) {
            // What may run as a look-up is the page's to say, and a tool that it lacks cannot.
            tool.annotations = page
                .tool(&tool.name)
                .map(|own| own.annotations.clone())
                .unwrap_or_default();
        }
        for tool in &mut tools {
            tool.name = renamed.get(&tool.name).unwrap_or(&tool.name).clone();
        }
        Patched {
            shown: Manifest::new(tools),
            scored,
            renamed,
        }
    }
}

/// A change to one tool. Fields that are not set stay as the page has them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Patch {
    /// The tool's name on the page.
    pub tool: String,
    /// Another description.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// Another schema. `null` removes it.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "crate::json::even_null"
    )]
    pub input_schema: Option<Value>,
    /// Other hints, in the place of all that it has.
    #[serde(default, skip_serializing_if = "is_default")]
    pub annotations: Option<Map<String, Value>>,
    /// Another name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rename: Option<String>,
    /// Whether the tool is a rival that the page does not have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub add: bool,
    /// Whether the tool is hidden.
    #[serde(default, skip_serializing_if = "is_default")]
    pub remove: bool,
}

impl Patch {
    /// A patch of this tool that changes nothing yet.
    pub fn of(tool: impl Into<String>) -> Self {
        Self {
            tool: tool.into(),
            ..Self::default()
        }
    }
}

/// A page's tools in one arm.
#[derive(Debug, Clone, PartialEq)]
pub struct Patched {
    shown: Manifest,
    scored: Manifest,
    renamed: HashMap<String, String>,
}

impl Patched {
    /// What the judge is offered.
    pub fn shown(&self) -> &Manifest {
        &self.shown
    }

    /// The same tools under the page's names and hints, for the classifier.
    pub fn scored(&self) -> &Manifest {
        &self.scored
    }

    /// The page's name for a tool that the judge called.
    pub fn page_name(&self, shown: &str) -> String {
        match self.renamed.iter().find(|(_, name)| *name == shown) {
            Some((own, _)) => own.clone(),
            None if self.renamed.contains_key(shown) => format!("{shown} (not offered)"),
            None => shown.to_owned(),
        }
    }
}
