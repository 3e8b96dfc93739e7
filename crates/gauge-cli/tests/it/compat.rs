//! What each release stored opens whole, and gives the summary that it gave then.

use std::path::Path;

use serde_json::Value;

use crate::support::{Project, Ran};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/compat");

/// Each stored file, the command that opens it, and the file that holds what that printed.
const OPENED_BY: [(&str, &str, &str); 7] = [
    ("check.jsonl", "report check.jsonl", "check-report.json"),
    (
        "suite-of-shop.yaml",
        "suite check suite-of-shop.yaml",
        "check-of-shop.json",
    ),
    ("sweep.jsonl", "report sweep.jsonl", "report.json"),
    ("snapshot.jsonl", "report snapshot.jsonl", "summary.json"),
    ("suite.yaml", "suite check suite.yaml", "check.json"),
    (
        "webmcp-gauge.toml",
        "lint --manifest tools.json",
        "lint.json",
    ),
    (
        "arms.json",
        "ablate --manifest tools.json --suite suite.yaml --arms arms.json --dry-run",
        "plan.json",
    ),
];
/// Sentences for people may be reworded, and the time of linting is new each time.
const FREE_TO_CHANGE: [&str; 12] = [
    // The changelog withdraws it.
    "stalled",
    "summary",
    "caveats",
    "isolationCaveats",
    "title",
    "advice",
    "fix",
    "detail",
    "cure",
    "evidence",
    "message",
    "generatedAt",
];

/// A later release may add fields.
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match then {
        Value::Object(fields) => {
            for (name, value) in fields
                .iter()
                .filter(|(name, _)| !FREE_TO_CHANGE.contains(&name.as_str()))
            {
                assert_holds(
                    now.get(name)
                        .unwrap_or_else(|| panic!("{place}/{name} is gone")),
                    value,
                    &format!("{place}/{name}"),
                );
            }
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{place}");
            items.iter().enumerate().for_each(|(index, item)| {
                assert_holds(&now[index], item, &format!("{place}/{index}"))
            });
        }
        Value::Number(number) => assert!(
            (now.as_f64().expect(place) - number.as_f64().unwrap()).abs() < 1e-9,
            "{place}: {now}, not {then}"
        ),
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
fn every_sample_opens_with_the_same_summary() {
    let releases: Vec<_> = std::fs::read_dir(SAMPLES)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let changelog = include_str!("../../../../CHANGELOG.md");
    let headings = changelog
        .lines()
        .filter_map(|line| line.strip_prefix("## "));
    for version in headings
        .filter_map(|heading| heading.split(' ').next())
        .filter(|word| word.contains('.'))
    {
        assert!(
            releases.contains(&Path::new(SAMPLES).join(version)),
            "{version} has no samples"
        );
    }
    for release in releases {
        let project = Project::new();
        for file in std::fs::read_dir(&release).unwrap().map(Result::unwrap) {
            let name = file.file_name().into_string().unwrap();
            assert!(
                name == "tools.json"
                    || OPENED_BY
                        .iter()
                        .any(|(stored, _, printed)| [*stored, *printed].contains(&&*name)),
                "nothing opens {name}"
            );
            std::fs::copy(file.path(), project.path(&name)).unwrap();
        }
        let stored = OPENED_BY
            .iter()
            .filter(|(stored, ..)| release.join(stored).exists());
        let summaries = Vec::from_iter(
            stored.map(|(stored, command, printed)| (stored, command, project.json(printed))),
        );
        for (stored, command, then) in summaries {
            let now = Ran::of(project.command(command).arg("--json")).json();
            assert_holds(&now, &then, &release.join(stored).display().to_string());
        }
    }
}
