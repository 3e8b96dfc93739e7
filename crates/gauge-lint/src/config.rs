//! Which rules run, and with what thresholds.

use std::collections::BTreeSet;

use crate::Linter;

/// A rule, a preset or a threshold that does not exist, or a value out of range.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

#[derive(Debug, Clone, Copy)]
pub(crate) enum Threshold {
    MinDescription,
    MaxDescription,
    MaxProperties,
    MaxPropertyDescription,
    MaxName,
    MaxDepth,
    MaxTools,
    MaxTokens,
    BudgetWarn,
    BudgetBreak,
    NearDuplicate,
    NameSimilarity,
    LateMs,
}

/// In the order of [`Threshold`].
const THRESHOLDS: [(&str, f64); 13] = [
    ("min-description", 60.0),
    ("max-description", 500.0),
    ("max-properties", 6.0),
    ("max-property-description", 150.0),
    ("max-name", 30.0),
    ("max-depth", 4.0),
    ("max-tools", 40.0),
    ("max-manifest-tokens", 8000.0),
    ("budget-warn", 129.0),
    ("budget-break", 296.0),
    ("near-duplicate", 0.7),
    ("name-similarity", 0.4),
    ("late-ms", 1000.0),
];
const CLASSIC_BUDGET_WARN: f64 = 64.0;

/// Which rules run, and with what thresholds. The default is the preset `default`.
#[derive(Debug, Clone)]
pub struct Config {
    pub(crate) is_classic: bool,
    thresholds: [f64; THRESHOLDS.len()],
    /// A rule, and the one tool that it is off for, or none for all.
    disabled: BTreeSet<(&'static str, Option<String>)>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            is_classic: false,
            thresholds: THRESHOLDS.map(|(_, value)| value),
            disabled: BTreeSet::new(),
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
            "default" => Ok(Self::default()),
            "classic" => Self {
                is_classic: true,
                ..Self::default()
            }
            .set("budget-warn", CLASSIC_BUDGET_WARN),
            other => Err(Error(format!(
                "there is no preset `{other}`; use `default` or `classic`"
            ))),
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
        let Some(index) = THRESHOLDS.iter().position(|(name, _)| *name == threshold) else {
            return Err(Error(format!(
                "there is no threshold `{threshold}`; use one of: {}",
                THRESHOLDS.map(|(name, _)| name).join(", ")
            )));
        };
        let is_similarity = THRESHOLDS[index].1 < 1.0;
        if is_similarity && !(value > 0.0 && value <= 1.0) {
            return Err(Error(format!(
                "`{threshold}` is a similarity above 0 and at most 1, such as {}",
                THRESHOLDS[index].1
            )));
        }
        if !(value.is_finite() && value >= 0.0) {
            return Err(Error(format!("`{threshold}` must be a number, 0 or more")));
        }
        self.thresholds[index] = value;
        Ok(self)
    }

    /// Each threshold's name and value.
    pub fn thresholds(&self) -> impl Iterator<Item = (&'static str, f64)> {
        THRESHOLDS
            .map(|(name, _)| name)
            .into_iter()
            .zip(self.thresholds)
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
        let is_meant = |id: &&str| {
            pattern
                .strip_suffix('*')
                .map_or(*id == pattern, |family| id.starts_with(family))
        };
        let meant: Vec<_> = Linter::rules()
            .map(|rule| rule.id())
            .filter(is_meant)
            .collect();
        if meant.is_empty() {
            return Err(Error(format!(
                "there is no rule `{pattern}`; `webmcp-gauge lint --explain all` lists them"
            )));
        }
        self.disabled
            .extend(meant.into_iter().map(|id| (id, tool.map(str::to_owned))));
        Ok(self)
    }

    pub(crate) fn is_off(&self, rule: &'static str, tool: Option<&str>) -> bool {
        !self.disabled.is_empty() && self.disabled.contains(&(rule, tool.map(str::to_owned)))
    }

    pub(crate) fn get(&self, threshold: Threshold) -> f64 {
        self.thresholds[threshold as usize]
    }
}
