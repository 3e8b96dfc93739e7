//! Asks before a file's setting starts a program or takes a key. The rules are `gauge_sweep::Trust`'s.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use gauge_report::printable;
use gauge_sweep::{CommandAgent, Setting, Trust};

use crate::failure::Result;
use crate::{console, defaults, signals};

static TRUST: LazyLock<Mutex<Trust>> = LazyLock::new(|| Mutex::new(Trust::of_user()));
/// All that may need trust, used by this command or not, as a file is accepted as a whole.
static IN_FILES: OnceLock<Vec<Setting>> = OnceLock::new();

fn trust() -> MutexGuard<'static, Trust> {
    TRUST.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes note of what the files set. `accepts` is `--trust`.
pub(crate) fn load(settings: impl Iterator<Item = Setting>, accepts: bool) {
    let settings = IN_FILES.get_or_init(|| settings.filter(Setting::may_need_trust).collect());
    if accepts {
        let mut files: Vec<_> = settings.iter().filter_map(Setting::file).collect();
        files.dedup();
        files.into_iter().for_each(accept);
    }
}

/// Checks the shell commands that this command would run.
pub(crate) fn check_commands() -> Result<()> {
    if defaults::is_dry_run() {
        return Ok(());
    }
    check_program("agent-cmd")?;
    check_program("reset")
}

/// Passes unless the option's value is from a file that is not trusted.
pub(crate) fn check_program(option: &str) -> Result<()> {
    let Some(setting) = defaults::source_of(option) else {
        return Ok(());
    };
    if trust().allows_program(setting)? {
        return Ok(());
    }
    ask(setting, "would decide what runs on this machine")
}

pub(crate) fn check_address(address: &Setting, key: &Setting) -> Result<()> {
    if trust().allows_address(address, key)? {
        return Ok(());
    }
    ask(address, &format!("would be sent {}", key_name(key)))
}

/// Such as "OPENAI_API_KEY from the shell".
pub(crate) fn key_name(key: &Setting) -> String {
    let source = key.file().unwrap_or(Path::new("the shell"));
    format!("{} from {}", key.name(), source.display())
}

fn ask(setting: &Setting, harm: &str) -> Result<()> {
    let file = setting.file().unwrap_or(Path::new(""));
    let problem = format!(
        "{} is not trusted, and its `{}` {harm}",
        file.display(),
        setting.name()
    );
    let list: String = settings_in(file)
        .map(|setting| format!("\n  {}", setting.summary()))
        .collect();
    if std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
        // Not masked: the file could hide part of a command by calling it a secret.
        let question = printable(&format!("{problem}. It sets:{list}\nTrust it? [y/N] "));
        let _ = write!(std::io::stderr(), "{question}");
        if answer().is_some_and(|word| ["y", "yes"].contains(&word.as_str())) {
            accept(file);
            return Ok(());
        }
        return Err(format!("{} is not trusted", file.display()).into());
    }
    for setting in settings_in(file) {
        console::keep_secret(CommandAgent::new(setting.value(), Duration::ZERO).secrets());
    }
    Err(format!(
        "{problem}. It sets:{list}\nRead the file. To accept these values, run again with --trust."
    )
    .into())
}

/// `None` after Ctrl-C.
fn answer() -> Option<String> {
    let line = tokio::task::spawn_blocking(|| std::io::stdin().lines().next());
    let line = tokio::task::block_in_place(|| {
        tokio::runtime::Handle::current().block_on(async {
            tokio::select! {
                line = line => line.ok()??.ok(),
                () = signals::interrupt() => None,
            }
        })
    });
    line.map(|line| line.trim().to_lowercase())
}

fn settings_in(file: &Path) -> impl Iterator<Item = &'static Setting> {
    let settings = IN_FILES.get().into_iter().flatten();
    settings.filter(move |setting| setting.file() == Some(file))
}

fn accept(file: &Path) {
    let settings: Vec<_> = settings_in(file).cloned().collect();
    let names: Vec<_> = settings.iter().map(Setting::name).collect();
    let accepted = format!("Trusted {} in {}", names.join(", "), file.display());
    console::note(&match trust().accept(file, &settings) {
        Ok(()) => format!("{accepted}."),
        Err(error) => format!("{accepted}, but only for this command: {error}"),
    });
}
