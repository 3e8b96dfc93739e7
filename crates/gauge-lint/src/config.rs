//! Which rules run, and with what thresholds.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Linter, Severity};

/// Why a [`Config`] cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No preset has this name.
    #[error("there is no preset `{0}`; use `default` or `classic`")]
    UnknownPreset(String),
    /// No threshold has this name.
    #[error("there is no threshold `{0}`; use one of: {names}", names = THRESHOLDS.map(|(name, ..)| name).join(", "))]
    UnknownThreshold(String),
    /// No rule has this id.
    #[error("there is no rule `{0}`")]
    UnknownRule(String),
    /// This threshold is a similarity, and its value is not.
    #[error("`{0}` is a similarity above 0 and at most 1, such as 0.7")]
    NotASimilarity(String),
    /// This threshold's value is negative, or no number.
    #[error("`{0}` must be a number, 0 or more")]
    NotACount(String),
}

/// A limit that a rule holds tools to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Threshold {
    /// Minimum characters in a description.
    MinDescription,
    /// Maximum characters in a description.
    MaxDescription,
    /// Maximum parameters of a tool.
    MaxProperties,
    /// Maximum characters in a parameter's description.
    MaxPropertyDescription,
    /// Maximum characters in a name.
    MaxName,
    /// Maximum nesting of a schema.
    MaxDepth,
    /// Maximum tools that are advised.
    MaxTools,
    /// Maximum tokens in all the tools together.
    MaxTokens,
    /// The count of tools that providers refuse.
    BudgetWarn,
    /// The count of tools at which discovery is said to break.
    BudgetBreak,
    /// The similarity, from 0 to 1, of descriptions that are too alike.
    NearDuplicate,
    /// The similarity, from 0 to 1, of names that are alike.
    NameSimilarity,
    /// The milliseconds after which a registration is late.
    LateMs,
}

/// A set of rules with their thresholds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// Every rule.
    #[default]
    Default,
    /// The fourteen rules of webmcp-gauge 0.1, exactly.
    Classic,
}

/// In the order of [`Threshold`].
#[rustfmt::skip]
const THRESHOLDS: [(&str, f64, &str); 13] = [
    ("min-description", 60.0, "Minimum characters in a description"),
    ("max-description", 500.0, "Maximum characters in a description"),
    ("max-properties", 6.0, "Maximum parameters of a tool"),
    ("max-property-description", 150.0, "Maximum characters in a parameter's description"),
    ("max-name", 30.0, "Maximum characters in a name"),
    ("max-depth", 4.0, "Maximum nesting of a schema"),
    ("max-tools", 40.0, "Maximum tools that are advised"),
    ("max-manifest-tokens", 8000.0, "Maximum tokens in all the tools together"),
    ("budget-warn", 129.0, "The count of tools that providers refuse"),
    ("budget-break", 296.0, "The count of tools at which discovery is said to break"),
    ("near-duplicate", 0.7, "The similarity, from 0 to 1, of descriptions that are too alike"),
    ("name-similarity", 0.4, "The similarity, from 0 to 1, of names that are alike"),
    ("late-ms", 1000.0, "The milliseconds after which a registration is late"),
];
const CLASSIC_BUDGET_WARN: f64 = 64.0;

/// Which rules run, and with what thresholds. The default is the preset `default`.
///
/// It deserializes from the keys of the settings' `[lint]` table: `preset`, `disable`, `tools` and each threshold, and from `levels`.
#[derive(Debug, Clone, serde::Deserialize)]
#[serde(try_from = "Written")]
pub struct Config {
    pub(crate) is_classic: bool,
    thresholds: [f64; THRESHOLDS.len()],
    /// A rule, and the one tool that it is off for, or none for all.
    disabled: BTreeSet<(&'static str, Option<String>)>,
    levels: BTreeMap<&'static str, Severity>,
}

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Written {
    preset: Preset,
    disable: Vec<String>,
    tools: BTreeMap<String, Vec<String>>,
    levels: BTreeMap<String, Severity>,
    #[serde(flatten)]
    thresholds: BTreeMap<String, f64>,
}

impl TryFrom<Written> for Config {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self, Error> {
        let mut config = Self::from(written.preset);
        for (threshold, value) in &written.thresholds {
            config = config.set(threshold, *value)?;
        }
        for rule in &written.disable {
            config = config.disable(rule)?;
        }
        for (tool, rules) in &written.tools {
            for rule in rules {
                config = config.disable_for(tool, rule)?;
            }
        }
        for (rule, level) in &written.levels {
            config = config.set_level(rule, *level)?;
        }
        Ok(config)
    }
}

impl From<Preset> for Config {
    fn from(preset: Preset) -> Self {
        let mut config = Self::default();
        if preset == Preset::Classic {
            config.is_classic = true;
            config.thresholds[Threshold::BudgetWarn as usize] = CLASSIC_BUDGET_WARN;
        }
        config
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            is_classic: false,
            thresholds: THRESHOLDS.map(|(_, value, _)| value),
            disabled: BTreeSet::new(),
            levels: BTreeMap::new(),
        }
    }
}

impl Config {
    /// The preset `default`, or `classic`: the fourteen rules of webmcp-gauge 0.1, exactly.
    ///
    /// # Errors
    /// For any other name.
    pub fn preset(name: &str) -> Result<Self, Error> {
        match name {
            "default" => Ok(Preset::Default.into()),
            "classic" => Ok(Preset::Classic.into()),
            other => Err(Error::UnknownPreset(other.to_owned())),
        }
    }

    /// The preset's name.
    pub fn preset_name(&self) -> &'static str {
        if self.is_classic {
            "classic"
        } else {
            "default"
        }
    }

    /// Sets one of [`Config::thresholds`].
    ///
    /// # Errors
    /// For an unknown name, a negative value, or a similarity outside (0, 1].
    pub fn set(mut self, threshold: &str, value: f64) -> Result<Self, Error> {
        let Some(index) = THRESHOLDS.iter().position(|(name, ..)| *name == threshold) else {
            return Err(Error::UnknownThreshold(threshold.to_owned()));
        };
        let is_similarity = THRESHOLDS[index].1 < 1.0;
        if is_similarity && !(value > 0.0 && value <= 1.0) {
            return Err(Error::NotASimilarity(threshold.to_owned()));
        }
        if !(value.is_finite() && value >= 0.0) {
            return Err(Error::NotACount(threshold.to_owned()));
        }
        self.thresholds[index] = value;
        Ok(self)
    }

    /// As [`Config::set`], for a threshold that is known to exist.
    ///
    /// # Errors
    /// For a negative value, or a similarity outside (0, 1].
    pub fn set_threshold(self, threshold: Threshold, value: f64) -> Result<Self, Error> {
        self.set(THRESHOLDS[threshold as usize].0, value)
    }

    /// Gives every finding of a rule, or of a family as `schema/*`, this level.
    ///
    /// # Errors
    /// When no rule has that id.
    pub fn set_level(mut self, rule: &str, level: Severity) -> Result<Self, Error> {
        self.levels
            .extend(rules_named(rule)?.into_iter().map(|id| (id, level)));
        Ok(self)
    }

    /// Each threshold's name and value.
    pub fn thresholds(&self) -> impl Iterator<Item = (&'static str, f64)> {
        THRESHOLDS
            .map(|(name, ..)| name)
            .into_iter()
            .zip(self.thresholds)
    }

    /// What one of [`Config::thresholds`] limits.
    pub fn describe(threshold: &str) -> &'static str {
        THRESHOLDS
            .iter()
            .find(|(name, ..)| *name == threshold)
            .map_or("", |(.., meaning)| meaning)
    }

    /// Switches a rule off, or a whole family as `schema/*`.
    ///
    /// # Errors
    /// When no rule has that id.
    pub fn disable(self, rule: &str) -> Result<Self, Error> {
        self.switch_off(rule, None)
    }

    /// Switches a rule off for one tool. `*` is every rule.
    ///
    /// # Errors
    /// When no rule has that id.
    pub fn disable_for(self, tool: &str, rule: &str) -> Result<Self, Error> {
        self.switch_off(rule, Some(tool))
    }

    fn switch_off(mut self, pattern: &str, tool: Option<&str>) -> Result<Self, Error> {
        self.disabled.extend(
            rules_named(pattern)?
                .into_iter()
                .map(|id| (id, tool.map(str::to_owned))),
        );
        Ok(self)
    }

    pub(crate) fn is_off(&self, rule: &'static str, tool: Option<&str>) -> bool {
        !self.disabled.is_empty() && self.disabled.contains(&(rule, tool.map(str::to_owned)))
    }

    pub(crate) fn level_of(&self, rule: &str) -> Option<Severity> {
        self.levels.get(rule).copied()
    }

    pub(crate) fn get(&self, threshold: Threshold) -> f64 {
        self.thresholds[threshold as usize]
    }
}

fn rules_named(pattern: &str) -> Result<Vec<&'static str>, Error> {
    let is_meant = |id: &&str| {
        pattern
            .strip_suffix('*')
            .map_or(*id == pattern, |family| id.starts_with(family))
    };
    let meant = Vec::from_iter(Linter::all_rules().map(|rule| rule.id()).filter(is_meant));
    if meant.is_empty() {
        return Err(Error::UnknownRule(pattern.to_owned()));
    }
    Ok(meant)
}
