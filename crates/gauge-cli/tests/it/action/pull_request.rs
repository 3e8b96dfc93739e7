//! The steps for a pull request, against a mock of GitHub's API.

use std::process::Command;
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, Method, StatusCode, Uri};
use serde_json::{Value, json};

use super::{REPOSITORY, booking, measure_booking};
use crate::support::{Project, Ran, Serving, serve};

#[derive(Default)]
struct Stored {
    artifacts: Vec<Value>,
    comments: Vec<Value>,
}

struct GitHub {
    stored: Arc<Mutex<Stored>>,
    origin: String,
    _serving: Serving,
}

impl GitHub {
    /// The token `write` may do all, and any other only read.
    fn new() -> Self {
        let stored = Arc::<Mutex<Stored>>::default();
        let shared = stored.clone();
        let answer = move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
            let mut stored = shared.lock().unwrap();
            let query = |name: &str| {
                let mut pairs = url::form_urlencoded::parse(uri.query().unwrap().as_bytes());
                pairs.find(|(key, _)| key == name).unwrap().1.into_owned()
            };
            let page = |all: Vec<Value>| {
                let [size, page] =
                    ["per_page", "page"].map(|name| query(name).parse::<usize>().unwrap());
                Value::from_iter(all.into_iter().skip((page - 1) * size).take(size))
            };
            let text = || serde_json::from_str::<Value>(&body).unwrap()["body"].clone();
            let path = uri.path().strip_prefix("/repos/owner/site/").unwrap();
            let answer = match (method.as_str(), path) {
                ("GET", "actions/artifacts") => {
                    let named = stored
                        .artifacts
                        .iter()
                        .filter(|one| one["name"] == query("name"));
                    Ok(json!({"artifacts": page(named.cloned().collect())}))
                }
                ("GET", "issues/7/comments") => Ok(page(stored.comments.clone())),
                _ if headers["authorization"] != "Bearer write" => Err(StatusCode::FORBIDDEN),
                _ if text().as_str().unwrap().chars().count() > 65_536 => {
                    Err(StatusCode::UNPROCESSABLE_ENTITY)
                }
                ("POST", "issues/7/comments") => {
                    let id = stored.comments.len();
                    stored.comments.push(
                        json!({"id": id, "user": {"login": "github-actions[bot]"}, "body": text()}),
                    );
                    Ok(json!({}))
                }
                ("PATCH", _) => {
                    let id: usize = path
                        .strip_prefix("issues/comments/")
                        .unwrap()
                        .parse()
                        .unwrap();
                    stored.comments[id]["body"] = text();
                    Ok(json!({}))
                }
                _ => Err(StatusCode::NOT_FOUND),
            };
            std::future::ready(answer.map(|answer| answer.to_string()))
        };
        let (_serving, origin) = serve(axum::Router::new().fallback(answer));
        Self {
            stored,
            origin,
            _serving,
        }
    }

    fn keep(&self, run: u32, branch: &str, repository: u32, expired: bool) {
        let run = json!({"id": run, "head_branch": branch, "head_repository_id": repository});
        let artifact = json!({"name": "base line", "expired": expired, "workflow_run": run});
        self.stored.lock().unwrap().artifacts.push(artifact);
    }

    fn comments(&self) -> Vec<String> {
        let stored = self.stored.lock().unwrap();
        stored
            .comments
            .iter()
            .map(|one| one["body"].as_str().unwrap().to_owned())
            .collect()
    }

    fn step(&self, project: &Project, task: &str, more: &[(&str, &str)]) -> Ran {
        let base = json!({"ref": "main", "repo": {"id": 1}});
        project
            .write(
                "event.json",
                json!({"pull_request": {"number": 7, "base": base, "head": {"sha": "abc1234"}}}),
            )
            .write("outputs", "");
        let mut node = Command::new("node");
        node.args([&format!("{REPOSITORY}/.github/pull-request.mjs"), task])
            .envs([
                ("GITHUB_API_URL", &*self.origin),
                ("GITHUB_REPOSITORY", "owner/site"),
                ("GITHUB_TOKEN", "write"),
                ("GITHUB_EVENT_PATH", "event.json"),
                ("GITHUB_OUTPUT", "outputs"),
                ("INPUT_BASELINE_ARTIFACT", "base line"),
                ("SUMMARY", "webmcp-gauge-summary.md"),
            ]);
        Ran::of(
            node.envs(more.iter().copied())
                .current_dir(project.path("")),
        )
        .exits(0)
    }
}

#[test]
fn each_push_is_compared_with_mains_run_in_one_comment() {
    let (github, (project, judge)) = (GitHub::new(), booking());
    let measure = |description: &str, out: &str, baseline: &str| {
        let more = [("out", out), ("baseline", baseline)];
        measure_booking(&project, &judge, description, &more).1["status"].clone()
    };
    // An artifact is here a folder with its run's id.
    let push = |description, out| {
        let found = github.step(&project, "baseline", &[]);
        let run = project.read("outputs");
        let status = measure(
            description,
            out,
            run.trim().strip_prefix("run-id=").unwrap_or("none"),
        );
        github.step(&project, "comment", &[("STATUS", &status)]);
        let [comment] = github.comments().try_into().unwrap();
        assert!(
            comment.contains(&format!("**{status}** at abc1234")),
            "{comment}"
        );
        (status, comment, found)
    };

    let (status, comment, found) = push("Clear", "first");
    found.mentions("::warning title=No baseline::No run of main");
    assert!(
        status == "not-measured" && comment.contains("no baseline"),
        "{comment}"
    );

    assert_eq!(measure("Clear", "kept", ""), "pass");
    project.write("500/sweep.jsonl", project.read("kept/sweep.jsonl"));
    (1..=120).for_each(|run| github.keep(run, "main", 1, false));
    github.keep(500, "main", 1, false);
    github.keep(501, "main", 2, false);
    github.keep(502, "topic", 1, false);
    github.keep(503, "main", 1, true);
    let (status, comment, _) = push("Vague", "second");
    assert!(
        status == "regression" && comment.contains("REGRESSION"),
        "{comment}"
    );

    let asked = judge.asked().len();
    let (status, comment, _) = push("Clear", "third");
    assert!(
        status == "pass" && !comment.contains("REGRESSION"),
        "{comment}"
    );
    assert_eq!(
        judge.asked().len(),
        asked,
        "the baseline's replies are reused"
    );
}

#[test]
fn only_our_own_comment_is_updated_and_failing_to_comment_is_no_verdict() {
    let (github, project) = (GitHub::new(), Project::new());
    project.write("webmcp-gauge-summary.md", "a line\n".repeat(20_000));
    github
        .step(&project, "comment", &[("GITHUB_TOKEN", "read")])
        .mentions("`pull-requests: write`");
    github.step(&project, "comment", &[]);
    let [ours] = github.comments().try_into().unwrap();
    assert!(ours.ends_with("The rest is in the job's summary."));

    let quoting = |id| json!({"id": id, "user": {"login": "someone"}, "body": ours[..100]});
    github.stored.lock().unwrap().comments = (0..100).map(quoting).collect();
    for (out, summary) in [("one", "old"), ("two", "other"), ("one", "new")] {
        project.write("webmcp-gauge-summary.md", summary);
        github.step(&project, "comment", &[("INPUT_OUT", out)]);
    }
    github.step(&project, "comment", &[]);
    let comments = github.comments();
    let endings = Vec::from_iter(
        comments[100..]
            .iter()
            .map(|body| body.lines().last().unwrap()),
    );
    assert_eq!(endings, ["new", "other", "new"]);
    assert!(comments[..100].iter().all(|body| *body == ours[..100]));
}
