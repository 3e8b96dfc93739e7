//! `--help`, and the options that messages name.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::Project;

/// Each command's words and help.
fn all_help() -> Vec<(String, String)> {
    let project = Project::new();
    project.run("man --out man").exits(0);
    let pages = std::fs::read_dir(project.path("man")).unwrap();
    let names = pages.map(|page| page.unwrap().file_name().into_string().unwrap());
    let help = |name: String| {
        let words = name["webmcp-gauge".len()..name.len() - 2]
            .replace('-', " ")
            .trim()
            .to_owned();
        let help = project.run(format!("help {words}").trim()).exits(0).stdout;
        (words, help)
    };
    names.map(help).collect()
}

#[test]
fn every_command_is_listed_once_ends_in_an_example_and_repeats_no_heading() {
    let all = all_help();
    let root = &all.iter().find(|(words, _)| words.is_empty()).unwrap().1;
    assert!(all.len() > 25);
    for (words, help) in &all {
        let is_heading = |line: &&str| line.ends_with(':') && !line.starts_with(' ');
        let headings: Vec<_> = help.lines().filter(is_heading).collect();
        assert_eq!(
            BTreeSet::from_iter(&headings).len(),
            headings.len(),
            "{help}"
        );
        assert_eq!(headings.last(), Some(&"Example:"), "{help}");
        if !words.is_empty() && !words.contains(' ') {
            assert_eq!(root.matches(&format!("\n  {words} ")).count(), 1, "{words}");
        }
    }
}

fn flags_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_ascii_lowercase() && letter != '-');
    words.filter(|word| word.len() > 3 && word.starts_with("--") && !word.starts_with("---"))
}

fn sources(folder: &Path) -> Vec<(String, String)> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| match path.extension() {
            None => sources(&path),
            Some(kind) if kind == "rs" || kind == "json" => vec![(
                path.display().to_string(),
                std::fs::read_to_string(&path).unwrap(),
            )],
            Some(_) => Vec::new(),
        })
        .collect()
}

#[test]
fn only_the_binary_names_its_options() {
    let help = String::from_iter(all_help().into_iter().map(|(_, help)| help));
    let ours = BTreeSet::from_iter(flags_in(&help));
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for library in "bench cdp judge lint report stats sweep taxonomy".split(' ') {
        for (path, text) in sources(&crates.join(format!("gauge-{library}/src"))) {
            let code = text.split("mod tests {").next().unwrap();
            assert_eq!(
                flags_in(code).find(|flag| ours.contains(flag)),
                None,
                "{path}"
            );
        }
    }
    let hints = include_str!("../../src/hints.rs");
    let browsers = ["--no-sandbox", "--ignore-certificate-errors"];
    assert_eq!(
        flags_in(hints).find(|flag| !ours.contains(flag) && !browsers.contains(flag)),
        None
    );
}

#[test]
fn the_short_help_has_nine_commands_and_no_thresholds() {
    let project = Project::new();
    let root = project.run("--help").exits(0).stdout;
    let list = root
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .take_while(|line| !line.is_empty());
    let names = Vec::from_iter(list.map(|line| line.split_whitespace().next().unwrap()));
    assert_eq!(
        names,
        [
            "check", "lint", "init", "run", "compare", "report", "login", "doctor", "demo"
        ]
    );
    assert!(
        !project
            .run("check --help")
            .exits(0)
            .stdout
            .contains("--max-depth")
    );
    project.run("help check").mentions("--max-depth");
}
