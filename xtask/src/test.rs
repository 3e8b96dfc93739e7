//! What CI runs.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;

use crate::shell::{Result, cargo, command, output, root, run, target_folder};
use crate::{fuzz, generate, graph, node, setup};

/// Their integration tests drive a browser.
const WITH_A_BROWSER: [&str; 2] = ["gauge-cdp", "gauge-cli"];
/// The modules of the CLI's tests that need none.
const WITHOUT_A_BROWSER: &str = "arguments:: compat:: help:: providers:: slips:: twin_files:: \
    survival::ceilings survival::disk survival::judge survival::shards";

pub(crate) fn main(arguments: &[String]) -> Result {
    match arguments {
        [] => all(),
        [flag] if flag == "--fast" => fast(),
        _ => Err("usage: cargo xtask test [--fast]".into()),
    }
}

/// It runs the programs of the whole workspace's build, since `--package` would compile them again with other features.
fn fast() -> Result {
    setup::compiler()?;
    setup::node()?;
    run(&mut cargo("test --locked --workspace --no-run"))?;
    let built = output(&mut cargo(
        "test --locked --workspace --no-run --message-format json",
    ))?;
    for line in built.lines() {
        let artifact: serde_json::Value = serde_json::from_str(line)?;
        let (Some(program), Some(manifest)) = (
            artifact["executable"].as_str(),
            artifact["manifest_path"].as_str(),
        ) else {
            continue;
        };
        let folder = Path::new(manifest).with_file_name("");
        let needs_a_browser = artifact["target"]["kind"][0] == "test"
            && WITH_A_BROWSER.iter().any(|name| folder.ends_with(name));
        if artifact["profile"]["test"] != true || needs_a_browser && !folder.ends_with("gauge-cli")
        {
            continue;
        }
        let modules = if needs_a_browser {
            WITHOUT_A_BROWSER
        } else {
            ""
        };
        run(command(program, "--quiet")
            .args(modules.split_whitespace())
            .current_dir(&folder)
            .env("CARGO_MANIFEST_DIR", &folder)
            .env("INSTA_UPDATE", "no"))?;
    }
    Ok(())
}

pub(crate) fn all() -> Result {
    setup::compiler()?;
    setup::rustfmt_and_clippy()?;
    std::thread::scope(|scope| {
        // On a fresh machine this mostly waits for downloads.
        let installed = scope.spawn(|| {
            let done = setup::browser().and_then(|()| node::check());
            done.map_err(|error| error.to_string())
        });
        check_and_build()?;
        Result::Ok(
            installed
                .join()
                .map_err(|_| "the installation panicked")??,
        )
    })?;
    // `cargo run` would build it again, with the features of a build that has no tests.
    run(&mut command(
        target_folder()?.join("debug/webmcp-gauge"),
        "model",
    ))?;
    generate::check_rule_pages()?;
    strictly(cargo("test --locked --workspace --no-fail-fast"), &root())
}

fn check_and_build() -> Result {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo(
        "clippy --locked --workspace --all-targets -- -D warnings",
    ))?;
    fuzz::check()?;
    graph::check()?;
    run(&mut cargo("test --locked --workspace --no-run"))
}

/// Runs tests, and believes their exit status only when their output bears it out.
fn strictly(mut tests: Command, project: &Path) -> Result {
    let (reader, writer) = std::io::pipe()?;
    let mut child = tests
        .env("INSTA_UPDATE", "no")
        .env("CARGO_TERM_COLOR", "never")
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    drop(tests);
    let mut lines = Vec::new();
    for line in BufReader::new(reader).split(b'\n') {
        lines.push(String::from_utf8_lossy(&line?).trim().to_owned());
        println!("{}", lines[lines.len() - 1]);
    }
    if !child.wait()?.success() {
        return Err("a test failed".into());
    }
    if let Some(snapshot) = unread_snapshot(project) {
        return Err(
            format!("{snapshot} is a new snapshot; read it, then accept or delete it").into(),
        );
    }
    eprintln!("{} tests passed", passed(&lines)?);
    Ok(())
}

fn passed(lines: &[String]) -> Result<u64> {
    let is_a_start = |line: &String| line.starts_with("Running ") || line.starts_with("Doc-tests ");
    let mut total = 0;
    for program in lines
        .chunk_by(|_, line| !is_a_start(line))
        .filter(|program| is_a_start(&program[0]))
    {
        let name = &program[0];
        let results: Vec<_> = program
            .iter()
            .filter_map(|line| line.strip_prefix("test result: "))
            .collect();
        let count = |word: &str| -> u64 {
            let figures = results.iter().flat_map(|result| result.split(['.', ';']));
            figures
                .filter_map(|figure| figure.trim().strip_suffix(word)?.trim().parse::<u64>().ok())
                .sum()
        };
        if results.is_empty() || results.iter().any(|result| !result.starts_with("ok.")) {
            return Err(format!("{name}: it exited 0 without finishing its tests").into());
        }
        if count("ignored") + count("filtered out") > 0 {
            return Err(format!("{name}: it skipped a test").into());
        }
        if count("passed") == 0 && name.starts_with("Running tests") {
            return Err(format!("{name}: it has no tests").into());
        }
        total += count("passed");
    }
    if total == 0 {
        Err("no test ran".into())
    } else {
        Ok(total)
    }
}

fn unread_snapshot(folder: &Path) -> Option<String> {
    std::fs::read_dir(folder).ok()?.flatten().find_map(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            return (!["target", "node_modules"].contains(&name.as_str())
                && !name.starts_with('.'))
            .then(|| unread_snapshot(&entry.path()))?;
        }
        (name.ends_with(".snap.new") || name.ends_with(".pending-snap"))
            .then(|| entry.path().display().to_string())
    })
}

#[cfg(test)]
mod tests {
    const PASSES: &str = "#[test] fn passes() { assert_eq!(1 + 1, 2); }";

    /// The verdict on a crate of one file of tests.
    fn seeded(tests: &str, stray_file: &str) -> String {
        let project = tempfile::tempdir().unwrap();
        let manifest = "[package]\nname = 'seeded'\nedition = '2024'\n[workspace]\n[[test]]\nname = 'it'\npath = 'it.rs'";
        for (name, content) in [("Cargo.toml", manifest), ("it.rs", tests), (stray_file, "")] {
            std::fs::write(project.path().join(name), content).unwrap();
        }
        let mut cargo = super::cargo("test --offline --target-dir target");
        cargo.current_dir(project.path());
        super::strictly(cargo, project.path())
            .map_or_else(|error| error.to_string(), |()| "passes".to_owned())
    }

    #[test]
    fn tests_cannot_pass_emptily() {
        let and = |more: &str| format!("{PASSES}\n{more}");
        assert_eq!(seeded(PASSES, "notes"), "passes");
        assert_eq!(seeded("", "notes"), "no test ran");
        assert_eq!(
            seeded(&and("#[test] fn fails() { panic!() }"), "notes"),
            "a test failed"
        );
        assert!(
            seeded(&and("#[test] #[ignore] fn skipped() {}"), "notes")
                .ends_with("it skipped a test")
        );
        assert!(
            seeded(
                &and("#[test] fn hides() { std::process::exit(0) }"),
                "notes"
            )
            .ends_with("without finishing its tests")
        );
        assert!(seeded(PASSES, "it__new.snap.new").contains("is a new snapshot"));
    }
}
