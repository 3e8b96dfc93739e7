//! Holds the crates to the layers of `docs/architecture.md`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::shell::{Result, cargo, metadata, output};

/// Each crate, and the crates of ours that it may depend on.
const EDGES: [(&str, &[&str]); 9] = [
    ("stats", &[]),
    ("taxonomy", &[]),
    ("lint", &["taxonomy"]),
    ("bench", &["taxonomy", "stats"]),
    ("cdp", &["taxonomy"]),
    ("judge", &["taxonomy"]),
    ("sweep", &["taxonomy", "judge", "cdp"]),
    ("report", &["taxonomy", "stats", "lint", "bench"]),
    (
        "cli",
        &[
            "taxonomy", "lint", "bench", "cdp", "judge", "sweep", "report",
        ],
    ),
];
/// The crates that do no IO, with the most crates that each may pull in, itself included.
const PURE: [(&str, Option<usize>); 5] = [
    ("stats", Some(20)),
    ("taxonomy", None),
    ("lint", Some(80)),
    ("bench", None),
    ("report", None),
];
const IO_CRATES: [&str; 5] = ["tokio", "reqwest", "hyper", "ureq", "chromiumoxide"];

pub(crate) fn libraries() -> impl Iterator<Item = String> {
    EDGES
        .iter()
        .filter(|(name, _)| *name != "cli")
        .map(|(name, _)| format!("gauge-{name}"))
}

pub(crate) fn check() -> Result {
    crate::verdicts::check()?;
    let mut faults = edge_faults(&metadata()?);
    for (name, most) in PURE {
        let tree = output(&mut cargo(&format!(
            "tree --locked --package gauge-{name} --edges normal,build --prefix none"
        )))?;
        faults.extend(weight_faults(name, most, &tree));
    }
    let lean = "tree --locked --package gauge-lint --no-default-features --edges normal,build --prefix none";
    faults.extend(weight_faults(
        "lint without its default features",
        Some(30),
        &output(&mut cargo(lean))?,
    ));
    if faults.is_empty() {
        Ok(())
    } else {
        Err(faults.join("\n").into())
    }
}

fn edge_faults(metadata: &Value) -> Vec<String> {
    let items = |list: &'_ Value| list.as_array().cloned().unwrap_or_default();
    let ours = |package: &Value| {
        package["name"]
            .as_str()?
            .strip_prefix("gauge-")
            .map(str::to_owned)
    };
    let mut faults = Vec::new();
    for package in items(&metadata["packages"]) {
        let Some(name) = ours(&package) else { continue };
        let Some((_, allowed)) = EDGES.iter().find(|(known, _)| *known == name) else {
            faults.push(format!("gauge-{name} has no place in the graph"));
            continue;
        };
        let used = items(&package["dependencies"])
            .into_iter()
            .filter(|dependency| dependency["kind"] != "dev");
        let forbidden = used
            .filter_map(|dependency| ours(&dependency))
            .filter(|used| !allowed.contains(&used.as_str()));
        faults
            .extend(forbidden.map(|used| format!("gauge-{name} must not depend on gauge-{used}")));
    }
    faults
}

fn weight_faults(name: &str, most: Option<usize>, tree: &str) -> Vec<String> {
    let crates: BTreeSet<_> = tree
        .lines()
        .filter_map(|line| {
            line.split_whitespace()
                .next()
                .zip(line.split_whitespace().nth(1))
        })
        .collect();
    eprintln!("gauge-{name} pulls in {} crates", crates.len());
    let with_io = crates.iter().filter(|(used, _)| IO_CRATES.contains(used));
    let too_many = most.filter(|most| crates.len() > *most);
    with_io
        .map(|(used, _)| format!("gauge-{name} must not pull in {used}"))
        .chain(too_many.map(|most| {
            format!(
                "gauge-{name} pulls in {} crates, over its limit of {most}",
                crates.len()
            )
        }))
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_new_edge_a_new_crate_or_a_heavy_dependency_is_a_fault() {
        let uses =
            |name| json!([{"name": name, "kind": null}, {"name": "gauge-cdp", "kind": "dev"}]);
        let packages = json!({"packages": [
            {"name": "gauge-lint", "dependencies": uses("gauge-taxonomy")},
            {"name": "gauge-cli", "dependencies": uses("gauge-stats")},
            {"name": "gauge-extra"},
        ]});
        assert_eq!(
            super::edge_faults(&packages),
            [
                "gauge-cli must not depend on gauge-stats",
                "gauge-extra has no place in the graph"
            ]
        );
        assert_eq!(
            super::weight_faults("lint", Some(2), "a v1\nb v1\nb v1 (*)\n"),
            [""; 0]
        );
        assert_eq!(
            super::weight_faults("lint", Some(2), "a v1\nb v1\ntokio v1\n").len(),
            2
        );
    }
}
