//! The published runs in `reports/`.

use std::path::Path;

use crate::setup;
use crate::shell::{Result, binary, command, on_path, remove_folder, root, run};

const ABLATION: &str = "ablate --manifest fixtures/twin/manifests.json --variant clean --against-variant degraded \
    --suite fixtures/twin/suite.json --judge embedded --no-controls";
const RUNS: [(&str, &str); 4] = [
    ("twin", "demo"),
    ("ablation", ABLATION),
    ("matrix", "probe matrix --feature-off"),
    ("budget", "probe budget --max-tools 4096"),
];
/// Needs an Ollama that serves the model, so it is made only when named.
const REAL_MODEL: &str = "smollm3";
const REAL_RUN: &str = "run --serve fixtures/twin --suite fixtures/twin/suite.json --judge ollama/smollm3 \
    --sessions 1 --temperature 0 --judge-timeout 1800 --concurrency 2";
const BROWSERS: [&str; 5] = [
    "chromium",
    "chromium-headless-shell",
    "google-chrome",
    "microsoft-edge",
    "brave-browser",
];

pub(crate) fn make(names: &[String]) -> Result {
    if let Some(unknown) = names
        .iter()
        .find(|name| *name != REAL_MODEL && RUNS.iter().all(|(known, _)| known != name))
    {
        return Err(format!(
            "there is no report `{unknown}`; name one of {}, {REAL_MODEL}",
            RUNS.map(|(name, _)| name).join(", ")
        )
        .into());
    }
    setup::compiler()?;
    setup::browser()?;
    let program = binary()?;
    for (name, arguments) in RUNS
        .iter()
        .filter(|(name, _)| names.is_empty() || names.iter().any(|wanted| wanted == name))
    {
        let browsers = BROWSERS
            .iter()
            .filter(|browser| *name == "matrix" && on_path(browser));
        replace(name, |draft| {
            run(command(&program, arguments)
                .args(browsers.flat_map(|browser| ["--browser", browser]))
                .arg("--out")
                .arg(draft))
        })?;
    }
    if names.iter().any(|name| name == REAL_MODEL) {
        replace(REAL_MODEL, |draft| with_the_real_model(&program, draft))?;
    }
    Ok(())
}

/// The published run stays until the new one is whole.
fn replace(name: &str, make: impl FnOnce(&Path) -> Result) -> Result {
    let folder = root().join("reports").join(name);
    let draft = Path::new("artifacts").join(format!("report-{name}"));
    remove_folder(&root().join(&draft))?;
    make(&draft)?;
    remove_folder(&folder)?;
    std::fs::create_dir_all(root().join("reports"))?;
    std::fs::rename(root().join(draft), &folder)?;
    keep_sources_and_markdown(&folder)
}

fn with_the_real_model(program: &Path, draft: &Path) -> Result {
    let variants = ["clean", "degraded"];
    for variant in variants {
        let url = format!("index.html?variant={variant}");
        run(command(program, REAL_RUN)
            .args(["--url", &url, "--out"])
            .arg(draft.join(variant)))?;
    }
    let mut compare = command(program, "compare");
    compare
        .args(variants.map(|variant| draft.join(variant)))
        .arg("--out")
        .arg(draft);
    // A regression, which exits 1, is a result.
    match compare.status()?.code() {
        Some(0 | 1) => Ok(()),
        _ => Err("the two runs could not be compared".into()),
    }
}

/// `report` renders the rest again from the journal.
fn keep_sources_and_markdown(folder: &Path) -> Result {
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            keep_sources_and_markdown(&path)?;
        } else if !path
            .extension()
            .is_some_and(|extension| extension == "jsonl" || extension == "md")
            && !["matrix.json", "budget.json"]
                .iter()
                .any(|name| path.ends_with(name))
        {
            std::fs::remove_file(path)?;
        }
    }
    Ok(())
}
