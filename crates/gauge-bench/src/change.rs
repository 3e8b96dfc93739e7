//! What differs between two manifests.

use std::collections::HashMap;

use gauge_taxonomy::page::{Manifest, Tool};
use gauge_taxonomy::run::Patch;
use serde::Serialize;
use serde_json::Value;

/// One difference between two manifests.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ManifestChange {
    /// The tool's name in the first manifest, or in the second if it is new.
    pub tool: String,
    /// `description`, `schema`, `annotations`, `renamed`, `added` or `removed`.
    pub kind: &'static str,
    /// What it was.
    pub before: Option<String>,
    /// What it is.
    pub after: Option<String>,
    #[serde(skip)]
    pub(crate) patch: Patch,
}

impl ManifestChange {
    /// Every change that turns `base` into `head`. A tool whose name alone differs was renamed.
    pub(crate) fn between(base: &Manifest, head: &Manifest) -> Vec<Self> {
        let (before, after) = (by_name(base), by_name(head));
        let mut added: Vec<&Tool> = first_of_each_name(head, &after)
            .filter(|tool| !before.contains_key(tool.name.as_str()))
            .collect();
        let mut changes = Vec::new();
        for old in first_of_each_name(base, &before) {
            if let Some(new) = after.get(old.name.as_str()) {
                changes.extend(Self::within(old, new));
            } else if let Some(twin) = added.iter().position(|new| is_renamed(old, new)) {
                let name = added.remove(twin).name.clone();
                let texts = (Some(old.name.clone()), Some(name.clone()));
                changes.push(Self::new(old, "renamed", texts, |patch| {
                    patch.rename = Some(name)
                }));
            } else {
                let texts = (Some(old.description.clone()), None);
                changes.push(Self::new(old, "removed", texts, |patch| {
                    patch.remove = true
                }));
            }
        }
        changes.extend(added.into_iter().map(|new| {
            Self::new(
                new,
                "added",
                (None, Some(new.description.clone())),
                |patch| {
                    patch.add = true;
                    patch.description = Some(new.description.clone());
                    patch.input_schema = new.input_schema.clone();
                    patch.annotations = Some(new.annotations.clone());
                },
            )
        }));
        changes
    }

    fn within(old: &Tool, new: &Tool) -> Vec<Self> {
        let both = |show: fn(&Tool) -> Option<String>| (show(old), show(new));
        let mut changes = Vec::new();
        if old.description != new.description {
            let texts = both(|tool| Some(tool.description.clone()));
            changes.push(Self::new(old, "description", texts, |patch| {
                patch.description = Some(new.description.clone());
            }));
        }
        if old.input_schema != new.input_schema {
            let texts = both(|tool| tool.input_schema.as_ref().map(Value::to_string));
            changes.push(Self::new(old, "schema", texts, |patch| {
                patch.input_schema = Some(new.input_schema.clone().unwrap_or(Value::Null));
            }));
        }
        if old.hints() != new.hints() {
            let texts =
                both(|tool| Some(tool.hints().join(", ")).filter(|hints| !hints.is_empty()));
            changes.push(Self::new(old, "annotations", texts, |patch| {
                patch.annotations = Some(new.annotations.clone());
            }));
        }
        changes
    }

    fn new(
        tool: &Tool,
        kind: &'static str,
        (before, after): (Option<String>, Option<String>),
        fill: impl FnOnce(&mut Patch),
    ) -> Self {
        let mut patch = Patch::of(&tool.name);
        fill(&mut patch);
        Self {
            tool: tool.name.clone(),
            kind,
            before,
            after,
            patch,
        }
    }
}

fn by_name(manifest: &Manifest) -> HashMap<&str, &Tool> {
    let last_to_first = manifest.tools.iter().rev();
    last_to_first
        .map(|tool| (tool.name.as_str(), tool))
        .collect()
}

fn first_of_each_name<'a>(
    manifest: &'a Manifest,
    firsts: &HashMap<&str, &Tool>,
) -> impl Iterator<Item = &'a Tool> {
    let tools = manifest.tools.iter();
    tools.filter(|tool| std::ptr::eq(firsts[tool.name.as_str()], *tool))
}

fn is_renamed(old: &Tool, new: &Tool) -> bool {
    !old.description.is_empty() && ManifestChange::within(old, new).is_empty()
}
