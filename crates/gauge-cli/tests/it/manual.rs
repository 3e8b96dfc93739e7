//! The commands and links that the README, the manual and the skill show, and what the npm package promises.

mod generated;
#[cfg(unix)]
pub(crate) mod npm;
mod result_types;

use std::path::{Path, PathBuf};
use std::process::Command;

use gauge_cdp::Server;
use serde_json::json;

use crate::support::{Project, Ran, ScriptedJudge, calls, says};

pub(crate) const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Commands that need a person, a second browser, another host or minutes. Each has a test of its
/// own, so here only their options are checked.
const NOT_RUN: [&str; 9] = [
    " login",
    " --start",
    " demo",
    " watch",
    " model",
    " harvest",
    " probe matrix",
    " --max-tools",
    " --cdp-url",
];

const PAGE: &str = r#"<p id="pizza"></p><script>
document.modelContext.registerTool({
  name: 'add_topping',
  description: 'Adds one topping to the pizza that is being built, and returns all its toppings.',
  annotations: { untrustedContentHint: true },
  execute: () => (pizza.textContent += 'cheese '),
});
</script>"#;
const SUITE: &str = "subject: {url: PAGE}
tools:
- name: add_topping
  utterances: [{text: More cheese.}, {text: Cheese please.}]
";
/// It looks at the tools, and calls none.
const AGENT: &str =
    r#"webmcp-gauge manifest --cdp-url "$WEBMCP_GAUGE_CDP_URL" "$WEBMCP_GAUGE_PAGE_URL""#;

fn pages() -> Vec<PathBuf> {
    let listed = |folder: &str| {
        std::fs::read_dir(Path::new(REPOSITORY).join(folder))
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let files = [
        "",
        "docs",
        "docs/rules",
        "reports",
        "npm",
        "skills/webmcp-gauge",
    ]
    .into_iter()
    .flat_map(listed);
    files
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect()
}

fn commands(page: &str) -> Vec<String> {
    let blocks = page.split("```sh\n").skip(1).map(|block| {
        block
            .split("```")
            .next()
            .unwrap()
            .replace("\\\n", " ")
            .replace("npx webmcp-gauge", "webmcp-gauge")
    });
    let is_ours = |line: &&str| {
        line.split_whitespace().find(|word| !word.contains('=')) == Some("webmcp-gauge")
    };
    let ours = |block: String| {
        block
            .lines()
            .filter(is_ours)
            .map(|line| line.split(" # ").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    blocks.flat_map(ours).collect()
}

/// A project with the files that the page takes for granted.
fn project_for(page: &str, address: &str, judge: &ScriptedJudge) -> Project {
    let project = Project::new();
    let tools = |description| json!([{"name": "add_topping", "description": description}]);
    project
        .write("old.json", tools("Adds a topping."))
        .write("new.json", tools("Adds."))
        .write("sites.txt", address);
    project
        .write("agent.sh", AGENT)
        .write("given.yaml", SUITE.replace("PAGE", address));
    project.write(
        ".env",
        format!(
            "WEBMCP_GAUGE_JUDGE_MODEL=scripted\nWEBMCP_GAUGE_JUDGE_BASE_URL={}",
            judge.base_url
        ),
    );
    let samples: Vec<_> = (100..110).collect();
    project.write("timings.json", json!({"direction": "lower_is_better", "baseline": samples, "candidate": samples, "order": (["baseline", "candidate"].repeat(10))}));
    if !page.contains("webmcp-gauge init ") {
        project.write("suite.yaml", project.read("given.yaml"));
    }
    for run in ["before", "after", "runs/judge"]
        .iter()
        .filter(|_| page.contains("webmcp-gauge compare"))
    {
        project
            .run(&format!(
                "run --manifest old.json --suite given.yaml --out {run}"
            ))
            .exits(0);
    }
    if let Some(settings) = page.split("```toml\n").nth(1) {
        project.write("webmcp-gauge.toml", settings.split("```").next().unwrap());
    }
    project
}

#[cfg(unix)]
#[test]
fn every_command_gives_an_answer() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let server = runtime
        .block_on(Server::memory([("index.html", PAGE)]))
        .unwrap();
    let address = server.url("");
    let judge = ScriptedJudge::new(|asked| match asked.utterance().to_lowercase() {
        text if text.contains("cheese") || text.contains("topping") => calls(
            asked
                .tools()
                .iter()
                .find(|(name, _)| name.ends_with("topping"))
                .map_or("none", |(name, _)| name),
            json!({}),
        ),
        _ => says("No."),
    });
    let programs = Path::new(env!("CARGO_BIN_EXE_webmcp-gauge"))
        .parent()
        .unwrap();
    let mut count = 0;
    for path in pages() {
        let page = std::fs::read_to_string(&path).unwrap();
        let project = project_for(&page, &address, &judge);
        for shown in commands(&page) {
            let mut line = shown
                .replace("http://localhost:3000", &address)
                .replace("http://localhost:8080/", &address);
            line = line.replace("--base-url URL", &format!("--base-url {}", judge.base_url));
            line = line
                .replace("fixtures/", &format!("'{REPOSITORY}'/fixtures/"))
                .replace(" reports/", &format!(" '{REPOSITORY}'/reports/"));
            if NOT_RUN.iter().any(|words| shown.contains(words)) {
                line += " --help";
            }
            let mut shell = Command::new("sh");
            shell.args(["-c", &line]).current_dir(project.path(""));
            shell.env(
                "PATH",
                format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()),
            );
            let ran = Ran::of(project.isolate(&mut shell));
            assert!(
                matches!(ran.code, Some(0 | 1)),
                "{}: {shown}\n{}\n{}",
                path.display(),
                ran.stdout,
                ran.stderr
            );
            count += 1;
        }
    }
    assert!(count > 30, "only {count} commands were found");
}

#[test]
fn every_link_leads_to_a_file() {
    for path in pages() {
        let page = std::fs::read_to_string(&path).unwrap();
        let targets = page
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(
                path.with_file_name(target).exists(),
                "{} links to {target}",
                path.display()
            );
        }
    }
}
