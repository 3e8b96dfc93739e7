//! Holds the code to one classifier: no other code builds a verdict, and none reads the words of one.

use std::path::Path;

use crate::shell::{Result, root};

/// The classifier, and the upgrade of journals that stored only words.
const ALLOWED: [&str; 2] = [
    "gauge-taxonomy/src/verdict",
    "gauge-taxonomy/src/run/upgrade.rs",
];
const BUILDS: [&str; 5] = [
    "Verdict::new(",
    "..verdict}",
    ".outcome=O",
    ".reason=f",
    ".reason+=",
];
const MESSAGES: [&str; 4] = [".reason", ".cause", ".why", ".detail"];
const READS: [&str; 7] = [
    "contains(",
    "starts_with(",
    "ends_with(",
    "find(",
    "split_once(",
    "strip_prefix(",
    "strip_suffix(",
];

pub(crate) fn check() -> Result {
    let mut faults = Vec::new();
    for entry in std::fs::read_dir(root().join("crates"))? {
        check_folder(&entry?.path().join("src"), &mut faults)?;
    }
    if faults.is_empty() {
        Ok(())
    } else {
        Err(faults.join("\n").into())
    }
}

fn check_folder(folder: &Path, faults: &mut Vec<String>) -> Result {
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            check_folder(&path, faults)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let name = path.to_string_lossy().replace('\\', "/");
            faults.extend(faults_in(&name, &std::fs::read_to_string(&path)?));
        }
    }
    Ok(())
}

fn faults_in(file: &str, source: &str) -> Vec<String> {
    let code = String::from_iter(
        source
            .split("#[cfg(test)]")
            .next()
            .unwrap_or_default()
            .split_whitespace(),
    );
    let mut faults = Vec::new();
    if !ALLOWED.iter().any(|allowed| file.contains(allowed)) {
        let found = BUILDS.iter().filter(|pattern| code.contains(**pattern));
        faults.extend(found.map(|pattern| {
            format!(
                "{file} builds a verdict (`{pattern}`); add a rule to taxonomy's `verdict` module"
            )
        }));
    }
    // A lint finding's `detail` is searched only for the name of its tool.
    if !file.contains(ALLOWED[1])
        && !file.contains("gauge-lint/src/linter.rs")
        && !file.contains("gauge-lint/src/diagnostic.rs")
    {
        for pattern in MESSAGES
            .iter()
            .flat_map(|message| READS.map(|read| format!("{message}.{read}")))
        {
            if code.contains(&pattern) {
                faults.push(format!("{file} reads one of our own messages (`{pattern}`); test its `Reason` or `Cause`"));
            }
        }
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::faults_in;

    #[test]
    fn only_the_classifier_builds_a_verdict() {
        let code = "Ok(Verdict::new(Outcome::Ok, why))";
        assert_eq!(faults_in("gauge-sweep/src/trial/mod.rs", code).len(), 1);
        assert_eq!(
            faults_in("gauge-taxonomy/src/verdict/call.rs", code),
            [""; 0]
        );
    }

    #[test]
    fn not_even_the_classifier_reads_a_reason() {
        let code = "verdict\n    .reason\n    .contains(\"threw\")";
        assert_eq!(
            faults_in("gauge-taxonomy/src/verdict/attempt.rs", code).len(),
            1
        );
    }
}
