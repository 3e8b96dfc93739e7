//! Seeds one-line bugs in a copy of an app, one at a time, and counts those that `check` finds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::node::NPM;
use crate::shell::{self, Result, command, remove_folder, root, run, target_folder};

const OWN_APPS: [&str; 2] = ["fixtures/shop", "fixtures/twin"];
const UNEDITED: &str = "artifacts/unedited";
const EDITED: &str = "artifacts/edited";
const USAGE: &str = "usage: cargo xtask mutants [--binary PATH] [--tool NAME] [APP...]";

/// A finding of `check`, once for each tool that it names.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Finding {
    tool: String,
    severity: String,
    rule: String,
    /// How many findings before it have the same tool, severity and rule, as those on two arguments do.
    earlier: usize,
}

/// What came of one bug.
#[derive(Clone, Copy)]
struct Caught {
    /// True if, with no baseline, it drew an error or a warning on its tool that the unedited app does not draw.
    by_a_finding: bool,
    /// True if it gives exit 1 against the check of the unedited app.
    by_the_baseline: bool,
}

/// A copy of an app, with its `mutants.json`.
struct App<'a> {
    binary: &'a Path,
    folder: PathBuf,
    /// The command that serves it. With none, it is a folder of static files.
    start: Option<String>,
}

pub(crate) fn main(arguments: &[String]) -> Result {
    let (mut binary, mut tool, mut apps) = (None, None, Vec::new());
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--binary" => binary = Some(std::path::absolute(arguments.next().ok_or(USAGE)?)?),
            "--tool" => tool = Some(arguments.next().ok_or(USAGE)?.as_str()),
            option if option.starts_with('-') => return Err(USAGE.into()),
            app => apps.push(PathBuf::from(app)),
        }
    }
    if apps.is_empty() {
        apps.extend(OWN_APPS.map(|app| root().join(app)));
    }
    let binary = binary.map_or_else(shell::binary, Ok)?;
    let mut by_kind: BTreeMap<String, Vec<Caught>> = BTreeMap::new();
    for app in apps {
        for (kind, caught) in measure(&binary, &app, tool)? {
            by_kind.entry(kind).or_default().push(caught);
        }
    }
    let all = Vec::from_iter(by_kind.values().flatten().copied());
    println!("\n| Bug | Seeded | Found | Exit 1 against a baseline |\n|---|---|---|---|");
    for (kind, results) in by_kind.into_iter().chain([("All".to_owned(), all)]) {
        let found = results.iter().filter(|caught| caught.by_a_finding).count();
        let gated = results
            .iter()
            .filter(|caught| caught.by_the_baseline)
            .count();
        println!("| {kind} | {} | {found} | {gated} |", results.len());
    }
    Ok(())
}

/// Gives each bug's kind, and what came of it.
fn measure(binary: &Path, source: &Path, only: Option<&str>) -> Result<Vec<(String, Caught)>> {
    let list = source.join("mutants.json");
    let text =
        std::fs::read(&list).map_err(|error| format!("cannot read {}: {error}", list.display()))?;
    let list: Value = serde_json::from_slice(&text)?;
    let app = App {
        binary,
        folder: target_folder()?.join(format!("mutants-{}", std::process::id())),
        start: list["start"].as_str().map(str::to_owned),
    };
    copy_folder(source, &app.folder)?;
    if app.folder.join("package-lock.json").exists() {
        run(command(NPM, "ci --no-audit --no-fund --silent").current_dir(&app.folder))?;
    }
    let healthy = app.check(UNEDITED)?;
    println!(
        "\n{}, unedited: {}",
        source.display(),
        text_of(&healthy["gate"]["summary"])
    );
    let standing = findings_of(&healthy);
    for Finding {
        tool,
        severity,
        rule,
        ..
    } in &standing
    {
        println!("  {severity} {rule} on {tool}");
    }
    let mut results = Vec::new();
    for bug in list["mutants"]
        .as_array()
        .ok_or("mutants.json has no list `mutants`")?
    {
        let (kind, tool) = (text_of(&bug["kind"]), text_of(&bug["tool"]));
        if only.is_some_and(|only| only != tool) {
            continue;
        }
        let findings = findings_of(&app.check_with(bug)?);
        let new = Vec::from_iter(findings.difference(&standing));
        let is_found = new
            .iter()
            .any(|finding| finding.tool == tool && finding.severity != "not_measured");
        let rules = new
            .iter()
            .map(|finding| format!("{} on {}", finding.rule, finding.tool));
        let word = if is_found { "found " } else { "MISSED" };
        let caught = Caught {
            by_a_finding: is_found,
            by_the_baseline: app.fails_against_the_baseline()?,
        };
        let gate = if caught.by_the_baseline {
            "fails "
        } else {
            "PASSES"
        };
        println!(
            "  {word} {gate} {kind} in {tool}: {}",
            Vec::from_iter(rules).join(", ")
        );
        results.push((kind.to_owned(), caught));
    }
    remove_folder(&app.folder)?;
    Ok(results)
}

impl App<'_> {
    fn check_with(&self, bug: &Value) -> Result<Value> {
        let file = self.folder.join(text_of(&bug["file"]));
        let original = std::fs::read_to_string(&file)?;
        std::fs::write(&file, seeded(&original, bug)?)?;
        let report = self.check(EDITED);
        std::fs::write(&file, original)?;
        report
    }

    fn fails_against_the_baseline(&self) -> Result<bool> {
        let mut compare = Command::new(self.binary);
        compare
            .args(["compare", UNEDITED, EDITED])
            .current_dir(&self.folder);
        Ok(compare.output()?.status.code() == Some(1))
    }

    fn check(&self, out: &str) -> Result<Value> {
        let mut check = Command::new(self.binary);
        check.args([
            "check",
            "--allow-writes",
            "--json",
            "--overwrite",
            "--out",
            out,
        ]);
        match &self.start {
            Some(start) => check.args(["--start", start]),
            None => check.args(["--serve", "."]),
        };
        let ended = check.current_dir(&self.folder).output()?;
        serde_json::from_slice(&ended.stdout).map_err(|_| {
            format!(
                "`check` gave no report\n{}",
                String::from_utf8_lossy(&ended.stderr)
            )
            .into()
        })
    }
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn seeded(original: &str, bug: &Value) -> Result<String> {
    let old = text_of(&bug["old"]);
    if original.matches(old).count() != 1 {
        return Err(format!("{} must hold {old:?} just once", bug["file"]).into());
    }
    Ok(original.replace(old, text_of(&bug["new"])))
}

/// Those on how the tools behave, but for notes. Lint's remarks on a definition find no bug in a handler.
fn findings_of(report: &Value) -> BTreeSet<Finding> {
    let mut findings = BTreeSet::new();
    for finding in report["findings"].as_array().into_iter().flatten() {
        let (rule, severity) = (text_of(&finding["rule"]), text_of(&finding["severity"]));
        if severity == "note"
            || rule == "call/slow"
            || !(rule.starts_with("call/") || rule.starts_with("proof/"))
        {
            continue;
        }
        for tool in finding["tools"].as_array().into_iter().flatten() {
            let mut finding = Finding {
                tool: text_of(tool).to_owned(),
                severity: severity.to_owned(),
                rule: rule.to_owned(),
                earlier: 0,
            };
            while findings.contains(&finding) {
                finding.earlier += 1;
            }
            findings.insert(finding);
        }
    }
    findings
}

pub(crate) fn copy_folder(from: &Path, to: &Path) -> Result {
    std::fs::create_dir_all(to)?;
    for entry in std::fs::read_dir(from)? {
        let entry = entry?;
        let target = to.join(entry.file_name());
        if entry.file_type()?.is_file() {
            std::fs::copy(entry.path(), target)?;
        } else if entry.file_name() != "node_modules" {
            copy_folder(&entry.path(), &target)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bug_of_our_own_apps_still_fits_its_file() {
        for app in OWN_APPS.map(|app| root().join(app)) {
            let list: Value =
                serde_json::from_slice(&std::fs::read(app.join("mutants.json")).unwrap()).unwrap();
            for bug in list["mutants"].as_array().unwrap() {
                let original = std::fs::read_to_string(app.join(text_of(&bug["file"]))).unwrap();
                assert_ne!(seeded(&original, bug).unwrap(), original);
            }
        }
    }
}
