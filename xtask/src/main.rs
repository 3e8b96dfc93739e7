//! Set-up and release checks: `cargo xtask help`.

mod bench;
mod cross;
mod dist;
mod fuzz;
mod generate;
mod graph;
mod mutants;
mod node;
mod npm;
mod promise;
mod release;
mod reports;
mod setup;
mod shell;
mod test;
mod verdicts;

use std::process::ExitCode;

use shell::{Result, cargo, run};

const HELP: &str = "\
Usage: cargo xtask <TASK>

  demo           Install what is missing, build, and run the demo
  test           Install what is missing, then check format, lints and the crate graph, and run every test
  test --fast    Run only the tests that need no browser
  fuzz [TARGET] [--seconds N]
                 Fuzz the readers, 600 seconds each: suite, manifest, journal or reply
  generate       Write the pages on the lint rules, and the npm package's types and settings schema
  graph          Hold the crates to their layers, and the code to one classifier
  bench          Time a sweep against the floor and a peer; `bench --help` lists its options
  mutants [--binary PATH] [--tool NAME] [APP...]
                 Seed each bug of an app's mutants.json, and count those that `check` finds
  reports [NAME] Make the published runs again: twin, ablation, matrix or budget; smollm3 only by name
  dist           Build the release archive for this machine
  npm [BINARY...]
                 Pack the npm packages, with a release build or with binaries that are built already
  cross          Type-check for Windows and macOS, where their standard libraries are installed
  release-check [--against REVISION]
                 Everything that must hold before a release
";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (task, rest) = arguments
        .split_first()
        .map_or(("help", &[][..]), |(task, rest)| (task.as_str(), rest));
    let result = match task {
        "bench" => bench::main(rest),
        "cross" => cross::check().map(|unchecked| release::name_unchecked(&unchecked)),
        "demo" => demo(rest),
        "dist" => dist::archive(),
        "fuzz" => fuzz::main(rest),
        "generate" => generate::all(),
        "graph" => graph::check(),
        "mutants" => mutants::main(rest),
        "npm" => npm::main(rest),
        "release-check" => release::check(rest),
        "reports" => reports::make(rest),
        "test" => test::main(rest),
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
