//! The arms of an experiment on what the judge sees.

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::{Arm, Patch};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::compare::ManifestChange;
use crate::{Error, ErrorKind};

/// Twenty changes make 190 pairs, each of them a whole sweep.
const MAX_PAIRED_CHANGES: usize = 20;
const PATCH_KEYS: [&str; 7] = [
    "tool",
    "description",
    "inputSchema",
    "annotations",
    "rename",
    "add",
    "remove",
];

/// Changes to try on a page, each an arm beside the page as it is.
#[derive(Debug, Clone)]
pub struct Arms {
    changes: Vec<Arm>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ArmsFile {
    schema: Option<String>,
    arms: Vec<WrittenArm>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenArm {
    name: String,
    patches: Vec<Map<String, Value>>,
}

fn invalid(message: impl AsRef<str>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

impl Arms {
    /// One arm for each thing in which `other` differs from `page`.
    ///
    /// # Errors
    /// When they do not differ.
    pub fn between(page: &Manifest, other: &Manifest) -> Result<Self, Error> {
        let changes: Vec<_> = ManifestChange::between(page, other)
            .into_iter()
            .map(|change| {
                Arm::new(
                    format!("{}:{}", change.tool, change.kind),
                    vec![change.patch],
                )
            })
            .collect();
        if changes.is_empty() {
            return Err(invalid(
                "the two manifests do not differ, so there is nothing to try",
            ));
        }
        Ok(Self { changes })
    }

    /// Arms written as `{"arms": [{"name", "patches": [{"tool", ...}]}]}`.
    ///
    /// # Errors
    /// When the text is not that, or a patch does not fit `page`.
    pub fn from_json(text: &str, page: &Manifest) -> Result<Self, Error> {
        let mut reader = serde_json::Deserializer::from_str(text);
        let file: ArmsFile = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
            let shape = r#"write {"arms": [{"name": "…", "patches": [{"tool": "…", "description": "…"}]}]}"#;
            Error::new(ErrorKind::Syntax, format!("{error}; {shape}"))
        })?;
        if let Some(schema) = file.schema.filter(|schema| schema != "webmcp-gauge/arms/1") {
            return Err(invalid(format!(
                "this release reads webmcp-gauge/arms/1, not {schema}"
            )));
        }
        let read = |arm: WrittenArm| {
            let patches = arm.patches.into_iter().map(|patch| read_patch(patch, page));
            match patches.collect::<Result<Vec<_>, _>>() {
                Ok(patches) => Ok(Arm::new(arm.name, patches)),
                Err(why) => Err(invalid(format!("arm `{}`: {why}", arm.name))),
            }
        };
        let changes = file
            .arms
            .into_iter()
            .map(read)
            .collect::<Result<Vec<_>, _>>()?;
        if changes.is_empty() {
            return Err(invalid("`arms` is empty; add an arm"));
        }
        Ok(Self { changes })
    }

    /// One arm in which no tool has hints.
    ///
    /// # Errors
    /// When the page has none to take away.
    pub fn without_hints(page: &Manifest) -> Result<Self, Error> {
        let hinted = page.tools.iter().filter(|tool| !tool.hints().is_empty());
        let patches: Vec<_> = hinted
            .map(|tool| {
                let mut patch = Patch::of(&tool.name);
                patch.annotations = Some(Map::new());
                patch
            })
            .collect();
        if patches.is_empty() {
            return Err(invalid(
                "no tool of the page has annotations, so there are none to take away",
            ));
        }
        Ok(Self {
            changes: vec![Arm::new("no annotations", patches)],
        })
    }

    /// One arm for each count, with that many unrelated tools added.
    pub fn with_fillers(counts: &[usize]) -> Self {
        let arm = |count: &usize| {
            Arm::new(
                format!("{count} fillers"),
                (0..*count).map(filler).collect(),
            )
        };
        Self {
            changes: counts.iter().filter(|count| **count > 0).map(arm).collect(),
        }
    }

    /// The page as it is, then each change alone.
    pub fn alone(&self) -> Vec<Arm> {
        [Arm::main()]
            .into_iter()
            .chain(self.changes.iter().cloned())
            .collect()
    }

    /// As [`Arms::alone`], then every two changes together, then all of them.
    ///
    /// # Errors
    /// When there are too many changes to pair.
    pub fn alone_and_in_pairs(&self) -> Result<Vec<Arm>, Error> {
        let count = self.changes.len();
        if count > MAX_PAIRED_CHANGES {
            let message =
                format!("{count} changes is over the limit of {MAX_PAIRED_CHANGES} for pairs");
            return Err(
                Error::new(ErrorKind::Limit, message).with_hint(gauge_taxonomy::Hint::NoPairs)
            );
        }
        let mut arms = self.alone();
        for (index, first) in self.changes.iter().enumerate() {
            arms.extend(self.changes[index + 1..].iter().map(|second| {
                let patches = [first.patches.as_slice(), &second.patches].concat();
                Arm::new(pair_name(&first.name, &second.name), patches)
            }));
        }
        if count > 2 {
            let patches = self.changes.iter().flat_map(|arm| arm.patches.clone());
            arms.push(Arm::new(ALL_CHANGES, patches.collect()));
        }
        Ok(arms)
    }
}

pub(crate) const ALL_CHANGES: &str = "all changes";

pub(crate) fn pair_name(first: &str, second: &str) -> String {
    format!("{first} + {second}")
}

fn read_patch(written: Map<String, Value>, page: &Manifest) -> Result<Patch, String> {
    if let Some(key) = written
        .keys()
        .find(|key| !PATCH_KEYS.contains(&key.as_str()))
    {
        return Err(format!(
            "a patch has no `{key}`; use {}",
            PATCH_KEYS.join(", ")
        ));
    }
    let patch: Patch = serde_json::from_value(written.into()).map_err(|error| error.to_string())?;
    let name = &patch.tool;
    match (page.tool(name), patch.add) {
        (None, false) => Err(format!(
            "the page has no tool `{name}`; for a rival, set \"add\": true"
        )),
        (Some(_), true) => Err(format!("the page already has `{name}`; leave out \"add\"")),
        _ if patch == Patch::of(name) => Err(format!("the patch of `{name}` changes nothing")),
        _ => Ok(patch),
    }
}

/// A plausible tool from a field far from most pages'.
fn filler(index: usize) -> Patch {
    const ACTS: [&str; 8] = [
        "archive",
        "calibrate",
        "inspect",
        "label",
        "lubricate",
        "polish",
        "rotate",
        "ventilate",
    ];
    const THINGS: [&str; 8] = [
        "beehive",
        "buoy",
        "kiln",
        "loom",
        "sundial",
        "telescope",
        "turbine",
        "windlass",
    ];
    let (act, thing, depot) = (ACTS[index % 8], THINGS[index / 8 % 8], index / 64 + 1);
    let mut patch = Patch::of(format!("{act}_{thing}_{depot}"));
    patch.add = true;
    patch.description = Some(format!(
        "Asks the crew of depot {depot} to {act} one {thing}, and returns the work order."
    ));
    patch.input_schema = Some(json!({
        "type": "object",
        "properties": {"serial": {"type": "string", "description": format!("The serial number of the {thing}.")}},
    }));
    patch
}
