//! A project folder to run the binary in, and a scripted judge for it to ask.

mod judge;
mod server;

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) use self::judge::{Asked, ScriptedJudge, calls, calls_all, says};
pub(crate) use self::server::{Serving, serve};

/// The twin page's folder.
pub(crate) const TWIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("TWIN_FOLDER"));

/// Variables that say where the browser and the model are. No other setting of the product gets through.
const KEPT: [&str; 2] = ["WEBMCP_GAUGE_CHROME", "WEBMCP_GAUGE_LAUNCH_TIMEOUT_MS"];

pub(crate) struct Project {
    folder: TempDir,
    /// Stands in for the user's configuration folder.
    config: TempDir,
}

impl Project {
    pub(crate) fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            config: tempfile::tempdir().unwrap(),
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl ToString) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content.to_string()).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub(crate) fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The binary with these words, which are split at spaces. `TWIN` stands for the twin's folder.
    pub(crate) fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_webmcp-gauge"));
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command.args(
            words
                .split_whitespace()
                .map(|word| word.replace("TWIN", TWIN)),
        );
        self.isolate(&mut command);
        command
    }

    /// Keeps the user's settings, and what the user trusts, away from a command.
    pub(crate) fn isolate<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for (name, _) in std::env::vars() {
            let is_a_setting = ["WEBMCP_GAUGE_", "OPENAI_", "ANTHROPIC_", "CDP_PORT"]
                .iter()
                .any(|prefix| name.starts_with(prefix));
            if is_a_setting && !KEPT.contains(&name.as_str()) {
                command.env_remove(name);
            }
        }
        for provider in gauge_judge::Provider::ALL {
            command.env_remove(provider.address_variable());
        }
        for name in gauge_taxonomy::secrets::KEY_VARIABLES {
            command.env_remove(name);
        }
        // No address at all, so that no test looks for the user's own Ollama.
        command.env("OLLAMA_HOST", "none://");
        command.env_remove("HF_TOKEN").env_remove("CI");
        for name in ["XDG_CONFIG_HOME", "APPDATA"] {
            command.env(name, self.config.path());
        }
        command
    }

    pub(crate) fn run(&self, words: &str) -> Ran {
        Ran::of(&mut self.command(words))
    }
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub(crate) fn mentions(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }
}
