//! The linter.

use anyhow::{Context as _, Result};
use gauge_lint::{Config, Linter};

use crate::args::RuleArgs;
use crate::context::Context;

impl Context {
    pub(crate) fn linter(&self, args: &RuleArgs) -> Result<Linter> {
        let (file, mut rules) = (&self.settings.file, Config::preset(&args.preset)?);
        for (name, value) in &args.thresholds.0 {
            rules = rules.set(name, *value)?;
        }
        let wrong = |place| format!("{place} (`lint --explain all` lists the rules)");
        for rule in &args.disable {
            rules = rules.disable(rule).context(wrong("--disable"))?;
        }
        let path = file.path().display().to_string();
        for (tool, rule) in file.disabled_rules() {
            let off = match tool {
                Some(tool) => rules.disable_for(tool, rule),
                None => rules.disable(rule),
            };
            rules = off.context(wrong(&path))?;
        }
        Ok(Linter::new(rules))
    }
}
