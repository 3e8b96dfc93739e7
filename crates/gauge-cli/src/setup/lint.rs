//! The linter.

use anyhow::{Context as _, Result};
use gauge_lint::{Config, Linter};
use gauge_taxonomy::site::Options;

use crate::args::RuleArgs;
use crate::context::Context;

impl Context {
    /// The rules as a check stores them, once each name and value is known to be sound.
    pub(crate) fn lint_options(&self, args: &RuleArgs) -> Result<Options> {
        let (file, mut options) = (&self.settings.file, Options::default());
        options.preset = Some(args.preset.clone());
        for (name, value) in &args.thresholds.0 {
            Config::default().set(name, *value)?;
            options.thresholds.insert((*name).to_owned(), *value);
        }
        let path = file.path().display().to_string();
        let typed = args
            .disable
            .iter()
            .map(|rule| ("--disable", (None, &**rule)));
        for (place, (tool, rule)) in typed.chain(file.disabled_rules().map(|off| (&*path, off))) {
            let wrong = format!("{place} (`lint --explain all` lists the rules)");
            Config::default().disable(rule).context(wrong)?;
            options
                .disabled
                .push((tool.map(str::to_owned), rule.to_owned()));
        }
        Ok(options)
    }

    pub(crate) fn linter(&self, args: &RuleArgs) -> Result<Linter> {
        Ok(gauge_report::linter(&self.lint_options(args)?))
    }
}
