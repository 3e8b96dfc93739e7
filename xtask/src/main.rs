//! Set-up and release checks: `cargo xtask help`.

mod setup;
mod shell;
mod test;

use std::process::ExitCode;

use shell::{Result, cargo, run};

const HELP: &str = "\
Usage: cargo xtask <TASK>

  demo   Install what is missing, build, and run the demo
  test   Install what is missing, then check format and lints, and run every test
";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (task, rest) = arguments
        .split_first()
        .map_or(("help", &[][..]), |(task, rest)| (task.as_str(), rest));
    let result = match task {
        "demo" => demo(rest),
        "test" => test::all(),
        "help" | "--help" | "-h" => {
            print!("{HELP}");
            Ok(())
        }
        other => Err(format!("there is no task `{other}`\n\n{HELP}").into()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn demo(arguments: &[String]) -> Result {
    setup::compiler()?;
    setup::browser()?;
    run(cargo("run --locked --release --package gauge-cli -- demo").args(arguments))
}
