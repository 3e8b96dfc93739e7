//! What every command is given beside its own options.

use std::cell::{OnceCell, RefCell};

use gauge_judge::CostLimit;
use gauge_sweep::page::DevServer;
use gauge_sweep::trust::{Guard, Trust};

use crate::console::Console;
pub(crate) use crate::exit::Exit;
use crate::settings::Settings;
use crate::signals::Interrupt;

pub(crate) struct Context {
    pub(crate) console: Console,
    pub(crate) settings: Settings,
    pub(crate) interrupt: Interrupt,
    pub(crate) guard: RefCell<Guard>,
    /// One account for every judge and the author.
    pub(crate) cost_limit: OnceCell<CostLimit>,
    pub(crate) dev_server: OnceCell<DevServer>,
}

impl Context {
    pub(crate) fn new(console: Console, settings: Settings) -> Self {
        let sources = settings.sources.clone();
        let guard = Guard::new(
            Trust::of_user(),
            &settings.environment,
            &settings.file,
            sources,
        );
        Self {
            console,
            settings,
            interrupt: Interrupt::default(),
            guard: guard.into(),
            cost_limit: OnceCell::new(),
            dev_server: OnceCell::new(),
        }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        self.settings.environment.variable(name)
    }

    /// A command with the options that were typed for this one, as far as `keeps` takes them.
    pub(crate) fn command_line(&self, start: &str, keeps: impl Fn(&str) -> bool) -> String {
        self.settings
            .command_line(start, keeps, &self.console.secrets)
    }

    pub(crate) fn note(&self, text: &str) {
        self.console.note(text);
    }
}
