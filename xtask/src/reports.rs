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
        .find(|name| RUNS.iter().all(|(known, _)| known != name))
    {
        return Err(format!(
            "there is no report `{unknown}`; name one of {}",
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
        let (folder, draft) = (
            root().join("reports").join(name),
            Path::new("artifacts").join(format!("report-{name}")),
        );
        remove_folder(&root().join(&draft))?;
        let browsers = BROWSERS
            .iter()
            .filter(|browser| *name == "matrix" && on_path(browser));
        run(command(&program, arguments)
            .args(browsers.flat_map(|browser| ["--browser", browser]))
            .arg("--out")
            .arg(&draft))?;
        remove_folder(&folder)?;
        std::fs::create_dir_all(root().join("reports"))?;
        std::fs::rename(root().join(draft), &folder)?;
        keep_sources_and_markdown(&folder)?;
    }
    Ok(())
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
