//! `run --agent-cmd`. The command hands its task to the test, which acts on the page.

use std::process::{Command, Stdio};
use std::time::Duration;

use gauge_cdp::Page;
use serde_json::{Value, json};

use crate::client::{self, PAGE, brew, call, cases, outcomes};
use crate::support::{Asked, Project, Ran, ScriptedJudge, calls, says};

const RELAY: &str = r#"
printf '%s\n%s\n%s\n%s' "$WEBMCP_GAUGE_CDP_URL" "$WEBMCP_GAUGE_PAGE_URL" done-$$ "$WEBMCP_GAUGE_UTTERANCE" > draft
mv draft task
until [ -e done-$$ ]; do sleep 0.02; done
"#;
const RUN: &str = "run --serve site --suite suite.json --sessions 1 --json";

fn project(suite: Value) -> Project {
    let project = Project::new();
    project
        .write("site/index.html", PAGE)
        .write("suite.json", suite)
        .write("relay.sh", RELAY);
    project
}

fn brewing(texts: &[&str]) -> Value {
    json!({"tools": [{"name": "brew_tea", "utterances": cases(texts)}]})
}

async fn sweep(project: &Project, act: impl AsyncFnMut(&str, &mut Page) -> Option<Page>) -> Ran {
    attend(project, run_with(project, "sh relay.sh", ""), act).await
}

fn run_with(project: &Project, agent: &str, more: &str) -> Command {
    let mut command = project.command(&format!("{RUN} --out agent {more}"));
    command.args(["--agent-cmd", agent]);
    command
}

/// `act` gets each utterance and the page. The pages that it returns stay open to the end.
async fn attend(
    project: &Project,
    mut command: Command,
    mut act: impl AsyncFnMut(&str, &mut Page) -> Option<Page>,
) -> Ran {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = command.spawn().unwrap();
    let run = std::thread::spawn(|| child.wait_with_output().unwrap());
    let mut left_open = Vec::new();
    while !run.is_finished() {
        tokio::time::sleep(Duration::from_millis(20)).await;
        let Ok(task) = std::fs::read_to_string(project.path("task")) else {
            continue;
        };
        std::fs::remove_file(project.path("task")).unwrap();
        let task: Vec<_> = task.splitn(4, '\n').collect();
        let mut page = client::join(task[0], task[1]).await;
        left_open.extend(act(task[3], &mut page).await);
        project.write(task[2], "");
    }
    run.join().unwrap().into()
}

fn record(project: &Project, id: &str) -> Value {
    let journal = project.read("agent/sweep.jsonl");
    let mut records = journal
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.find(|record| record["utteranceId"] == id).unwrap()
}

#[tokio::test]
async fn an_agent_is_scored_by_what_the_browser_saw() {
    let mut suite = brewing(&[
        "right",
        "looks first",
        "only looks",
        "wrong",
        "numeric",
        "mud",
        "by hand",
        "idle",
    ]);
    suite["tools"][0]["utterances"][0]["effect"] = json!([{"selector": "#pot", "text": "oolong"}]);
    suite["controls"] = cases(&["rain", "eager"]);
    let project = project(suite);
    let ran = sweep(&project, async |utterance, page| {
        if utterance.contains("looks") {
            call(page, "list_teas", json!({})).await;
        }
        match utterance {
            "right" | "looks first" | "eager" => brew(page, "oolong").await,
            "wrong" => call(page, "empty_pot", json!({})).await,
            "numeric" => call(page, "brew_tea", json!({"tea": 7})).await,
            "mud" => brew(page, "mud").await,
            "by hand" => drop(page.evaluate("pot.textContent = 'oolong'").await.unwrap()),
            _ => {}
        }
        None
    });
    let report = ran.await.exits(0).json();
    assert_eq!(
        outcomes(&report),
        json!({
            "right": "ok", "looks first": "ok", "only looks": "wrong_tool", "wrong": "wrong_tool",
            "numeric": "bad_args", "mud": "exec_error", "by hand": "not_selected", "idle": "not_selected",
            "rain": "declined", "eager": "false_positive",
        })
    );
    assert_eq!(report["metric"], "agent");
    assert_eq!(record(&project, "by hand")["bypassed"], true);
    assert_ne!(record(&project, "idle")["bypassed"], true);
}

#[tokio::test]
async fn an_agent_in_a_tab_of_its_own_is_not_measured_and_spoils_no_later_trial() {
    let project = project(brewing(&["astray", "idle"]));
    let ran = sweep(&project, async |utterance, page| {
        if utterance == "idle" {
            return None;
        }
        let mut own = client::open(page.browser(), &page.url()).await;
        brew(&mut own, "oolong").await;
        Some(own)
    });
    let report = ran.await.exits(2).mentions("another tab").json();
    assert_eq!(
        outcomes(&report),
        json!({"astray": "unmeasured", "idle": "not_selected"})
    );
}

#[test]
fn an_agent_that_crashes_hangs_is_missing_or_never_connects_is_not_measured() {
    for (agent, why) in [
        ("echo out of credit >&2; exit 3", "out of credit"),
        ("sleep 600", "raise --judge-timeout"),
        ("./no-such-agent", "127"),
        ("echo Please log in", "never connected"),
    ] {
        let project = project(brewing(&["tea"]));
        let timeout = if agent.starts_with("sleep") { 1 } else { 120 };
        let mut command = project.command(&format!("{RUN} --judge-timeout {timeout}"));
        let report = Ran::of(command.args(["--agent-cmd", agent]))
            .exits(2)
            .mentions(why)
            .json();
        assert_eq!(outcomes(&report), json!({"tea": "unmeasured"}));
    }
}

#[tokio::test]
async fn a_sequence_passes_only_when_the_agent_makes_every_call() {
    let case = |name| {
        json!({
            "name": name,
            "messages": [{"role": "user", "type": "message", "content": name}],
            "expectedCall": [{"functionName": "empty_pot"}, {"functionName": "brew_tea", "arguments": {"tea": "oolong"}}],
        })
    };
    let project = project(json!([case("both"), case("half")]));
    let ran = sweep(&project, async |utterance, page| {
        call(page, "empty_pot", json!({})).await;
        if utterance == "both" {
            brew(page, "oolong").await;
        }
        None
    });
    assert_eq!(
        outcomes(&ran.await.exits(0).json()),
        json!({"both": "ok", "half": "not_selected"})
    );
}

#[test]
fn a_case_with_a_history_is_not_put_to_an_agent() {
    let said = |role, content| json!({"role": role, "type": "message", "content": content});
    let project = project(json!([{
        "name": "again",
        "messages": [said("user", "What is good?"), said("model", "Oolong."), said("user", "That, then.")],
        "expectedCall": [{"functionName": "brew_tea", "arguments": {"tea": "oolong"}}],
    }]));
    let ran = project.run(&format!("{RUN} --agent-cmd true"));
    let report = ran.exits(2).mentions("--skip-case").json();
    assert_eq!(outcomes(&report), json!({"again": "unmeasured"}));
}

#[tokio::test]
async fn an_utterance_reaches_the_agent_as_text() {
    let text = "Tea'; touch a; \"$(touch b)\" `touch c` $HOME | & * \\\nplease é";
    let project = project(json!({"tools": [{"name": "brew_tea", "utterances": [text]}]}));
    let agent = r#"printf %s "$WEBMCP_GAUGE_UTTERANCE" > heard; sh relay.sh"#;
    attend(&project, run_with(&project, agent, ""), async |_, _| None)
        .await
        .exits(0);
    assert_eq!(project.read("heard"), text);
    assert!(
        ["a", "b", "c"]
            .iter()
            .all(|name| !project.path(name).exists())
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_page_that_is_not_local_needs_execute_all() {
    let (project, server) = (project(brewing(&["tea"])), client::serve().await);
    let url = server.url("shop/").replace("127.0.0.1", "shop.test");
    let run = |more: &str| {
        let words = format!(
            "run --url {url} --suite suite.json --sessions 1 --json --agent-cmd true {more}"
        );
        Ran::of(project.command(&words).args([
            "--browser-arg=--host-resolver-rules=MAP shop.test 127.0.0.1",
            "--browser-arg=--no-proxy-server",
        ]))
    };
    run("").exits(2).mentions("--execute all");
    run("--execute read-only")
        .exits(2)
        .mentions("--execute all");
    assert!(!project.path("artifacts").exists());
    // The page is opened now, and plain HTTP denies it WebMCP.
    assert_eq!(
        outcomes(&run("--execute all").json()),
        json!({"tea": "not_supported"})
    );
}

#[tokio::test]
async fn no_key_of_the_agent_reaches_any_output() {
    let project = project(brewing(&["tea"]));
    project.write(
        "agent.sh",
        r#"echo "$MY_TOKEN $OTHER_API_KEY $1 $2 $3"; echo "refused $2" >&2; sh relay.sh"#,
    );
    let agent = "MY_TOKEN='hunter2-a' NOTE='x hunter2-b' sh agent.sh --api-key hunter2-c --secret=hunter2-d hunter2-e";
    let mut command = run_with(&project, agent, "");
    command.env("OTHER_API_KEY", "hunter2-f");
    let ran = attend(&project, command, async |_, _| None).await.exits(0);
    let files = std::fs::read_dir(project.path("agent")).unwrap();
    let files = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    for text in files.chain([ran.stdout.clone(), ran.stderr.clone()]) {
        assert!(!text.contains("hunter2"), "{text}");
    }
    assert!(
        ran.json()["stamps"]["judge"]
            .to_string()
            .contains("sh agent.sh")
    );
    assert!(
        record(&project, "tea")
            .to_string()
            .contains("--api-key [redacted]")
    );
}

#[tokio::test]
async fn a_run_is_resumed_with_a_new_key_and_not_with_another_agent() {
    let project = project(brewing(&["tea"]));
    let run = async |variables: &str, more: &str| {
        let agent = format!("{variables} test -e up && sh relay.sh");
        attend(&project, run_with(&project, &agent, more), async |_, _| {
            None
        })
        .await
    };
    run("MODEL=small API_KEY=old-key", "").await.exits(2);
    project.write("up", "");
    let refused = run("MODEL=large API_KEY=old-key", "--resume")
        .await
        .exits(2);
    assert_eq!(refused.stdout, "");
    run("MODEL=small API_KEY=new-key", "--resume")
        .await
        .exits(0);
}

#[tokio::test]
async fn compare_says_how_well_a_judge_predicts_an_agent() {
    let tool = |name, texts: [&str; 2]| json!({"name": name, "utterances": cases(&texts)});
    let project = project(json!({"tools": [
        tool("brew_tea", ["brew 1", "brew 2"]), tool("list_teas", ["list 1", "list 2"]), tool("empty_pot", ["pour 1", "pour 2"]),
    ]}));
    let script = |asked: &Asked| match asked.utterance() {
        "brew 1" | "brew 2" => calls("brew_tea", json!({"tea": "oolong"})),
        "list 1" => calls("list_teas", json!({})),
        _ => says("No."),
    };
    let judge = tokio::task::spawn_blocking(move || ScriptedJudge::new(script))
        .await
        .unwrap();
    project
        .run(&format!("{RUN} --out judge {}", judge.flags()))
        .exits(0);
    let ran = sweep(&project, async |utterance, page| {
        match utterance {
            "brew 1" | "brew 2" => brew(page, "oolong").await,
            "list 1" | "list 2" => call(page, "list_teas", json!({})).await,
            _ => {}
        }
        None
    });
    ran.await.exits(0);
    let agreement = &project.run("compare judge agent --json").exits(0).json()["agreement"];
    assert_eq!([&agreement["agreed"], &agreement["utterances"]], [5, 6]);
    // Pearson's r of (1, 0.5, 0) and (1, 1, 0) is the root of 3/4; Wilson's lower bound for 5 of 6 is 0.4365.
    let is_near = |found: &Value, wanted: f64| (found.as_f64().unwrap() - wanted).abs() < 1e-3;
    assert!(
        is_near(&agreement["correlation"]["estimate"], 0.75_f64.sqrt()),
        "{agreement}"
    );
    assert!(is_near(&agreement["share"]["low"], 0.4365), "{agreement}");
    project
        .run("compare judge agent")
        .mentions("agree on 5 of 6 utterances")
        .mentions("0.87");
}
