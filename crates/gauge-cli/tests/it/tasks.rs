//! Tasks, and the expectations that `init` drafts.

use std::sync::{Arc, Mutex};

use axum::response::{Html, Response};
use axum::routing::get;
use serde_json::{Value, json};

use crate::support::{Asked, Project, ScriptedJudge, Serving, calls, says, serve};

const LIST: &str = r#"<!doctype html><title>Shopping</title><ul id=list></ul><script>
const items = ["Bread"];
const draw = () => list.replaceChildren(...items.map((text) => Object.assign(document.createElement("li"), { textContent: text })));
const tool = (name, execute, properties = {}, annotations = {}) => document.modelContext.registerTool(
  { name, description: name, execute, annotations, inputSchema: { type: "object", properties, required: Object.keys(properties) } });
tool("list_items", () => ({ items }), {}, { readOnlyHint: true });
tool("add_item", ({ title }) => { items.push(title); draw(); return { added: title }; }, { title: { type: "string" } });
tool("add_usual_items", () => { items.push("Tea"); draw(); return { added: "Tea" }; });
tool("clear_items", () => { items.length = 0; draw(); return "Cleared"; });
draw();
</script>"#;
const TEA: &str = "effect: {selector: li, text: Tea}";

/// A task's text is its script: calls as `tool` or `tool=title`, and after a colon the last words.
fn follow_the_text(asked: &Asked) -> Response {
    let (path, last_words) = asked
        .utterance()
        .split_once(':')
        .unwrap_or((asked.utterance(), "Done."));
    let messages = asked.body["messages"].as_array().unwrap();
    let done = messages
        .iter()
        .filter(|message| message["role"] == "tool")
        .count();
    match path
        .split_whitespace()
        .nth(done)
        .map(|call| (call, call.split_once('=')))
    {
        Some((_, Some((tool, title)))) => calls(tool, json!({ "title": title })),
        Some((tool, None)) => calls(tool, json!({})),
        None => says(last_words),
    }
}

fn project_with(page: &str, tasks: &[(&str, &str)]) -> Project {
    let project = Project::new();
    let lines = tasks
        .iter()
        .map(|(text, goal)| format!("  - {{text: '{text}', {goal}}}\n"));
    project.write("site/index.html", page).write(
        "suite.yaml",
        format!("tasks:\n{}", String::from_iter(lines)),
    );
    project
}

fn run(project: &Project, options: &str, code: i32) -> Value {
    let judge = ScriptedJudge::new(follow_the_text);
    let words = format!(
        "run --suite suite.yaml --sessions 1 --json {options} {}",
        judge.flags()
    );
    project.run(&words).exits(code).json()
}

/// Each task's outcome and reason.
fn endings(report: &Value) -> Vec<String> {
    let tasks = report["tasks"]["perTask"].as_array().unwrap().iter();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    tasks
        .map(|task| {
            format!(
                "{}: {}",
                text(&task["paths"][0]["outcome"]),
                text(&task["paths"][0]["reason"])
            )
        })
        .collect()
}

#[test]
fn a_task_is_judged_by_its_goal_whatever_the_path() {
    let table = [
        ("add_item=Tea", TEA, "ok"),
        ("list_items add_usual_items", TEA, "ok"),
        ("add_item add_item=Tea", TEA, "ok"),
        (
            "list_items: You need BREAD, 1 loaf.",
            "answer: [bread, 1]",
            "ok",
        ),
        (
            "add_item=Tea list_items",
            "result: {items: {$contains: Tea}}",
            "ok",
        ),
        (
            "add_item=Tea clear_items",
            TEA,
            "goal_missed: the effect did not come about",
        ),
        (
            "add_item=Tea list_items clear_items",
            "result: {items: {$contains: Tea}}",
            "goal_missed: no result that still stands",
        ),
        (
            "list_items: You need 11.",
            "answer: 1",
            "goal_missed: the answer lacks 1",
        ),
        (
            "list_items: It is bread.</think>No idea.",
            "answer: bread",
            "goal_missed: the answer lacks",
        ),
        (": Done.", TEA, "goal_missed: the model called no tool"),
        (
            "list_items add_item",
            TEA,
            "goal_missed: call 2, of `add_item`, could not be run",
        ),
        (
            "list_items list_items list_items list_items list_items",
            TEA,
            "goal_missed: the turns ran out",
        ),
    ];
    let project = project_with(LIST, &table.map(|(text, goal, _)| (text, goal)));
    let report = run(
        &project,
        "--serve site --max-steps 4 --fail-under 0.9 --out out",
        1,
    );
    for (ending, (text, _, wanted)) in endings(&report).iter().zip(table) {
        assert!(ending.starts_with(wanted), "{text}: {ending}");
    }
    assert_eq!(
        (
            &report["tasks"]["overall"]["ok"],
            &report["tasks"]["overall"]["trials"]
        ),
        (&json!(5), &json!(12))
    );
    assert_eq!(
        (
            &report["controls"],
            &report["invocation"]["overall"]["trials"]
        ),
        (&Value::Null, &json!(0))
    );
    assert!(
        report["gate"]["summary"]
            .as_str()
            .unwrap()
            .starts_with("the rate of the tasks is at 41.")
    );
    assert!(
        project
            .read("out/report.md")
            .replace('\\', "")
            .contains("list_items → add_usual_items")
    );
    assert_eq!(project.read("out/junit.xml").matches("<failure").count(), 8);
}

#[test]
fn a_goal_that_held_at_the_start_is_a_bad_case() {
    let project = project_with(
        LIST,
        &[("add_item=Bread", "effect: {selector: li, text: Bread}")],
    );
    let report = run(&project, "--serve site", 2);
    assert_eq!(report["harnessFailures"][0]["kind"], "bad_case");
    assert_eq!(report["cost"]["requests"], 0);
}

#[test]
fn a_task_that_meets_a_broken_tool_names_it() {
    let page = LIST
        .replace("items.push(title)", "items.all.push(title)")
        .replace(r#"items.push("Tea"); draw();"#, "");
    let project = project_with(
        &page,
        &[("add_item=Tea list_items", TEA), ("add_usual_items", TEA)],
    );
    let report = run(&project, "--serve site", 0);
    let endings = endings(&report);
    assert!(
        endings[0].starts_with("exec_error: call 1, of `add_item`, failed: it threw TypeError"),
        "{endings:?}"
    );
    assert!(
        endings[1].starts_with("goal_missed: call 1, of `add_usual_items`, changed nothing"),
        "{endings:?}"
    );
    let blamed = report["fixes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|fix| &fix["tool"]);
    assert_eq!(Vec::from_iter(blamed), ["add_item", "add_usual_items"]);
}

#[test]
fn tasks_are_reused_and_compared_as_cases_are() {
    let texts = Vec::from_iter((0..8).map(|number| format!("add_item=Tea: Done {number}.")));
    let project = project_with(
        LIST,
        &Vec::from_iter(texts.iter().map(|text| (text.as_str(), TEA))),
    );
    run(&project, "--serve site --out base", 0);
    assert_eq!(
        run(&project, "--serve site --reuse base", 0)["cost"]["requests"],
        0
    );
    project.write(
        "site/index.html",
        LIST.replace("items.push(title)", "items.push('Milk')"),
    );
    run(&project, "--serve site --out head", 0);
    let compared = project.run("compare base head --json").exits(1).json();
    assert_eq!(
        (&compared["tasks"]["difference"], &compared["controls"]),
        (&json!(-1.0), &Value::Null)
    );
    project
        .run("compare base head")
        .mentions("Worse: the tasks.");
}

/// The list, kept on a server. It forgets each write while the flag is set.
fn list_on_a_server(forgets: Arc<Mutex<bool>>) -> (Serving, String, Arc<Mutex<Vec<String>>>) {
    let items = Arc::new(Mutex::new(vec!["Bread".to_owned()]));
    let (read, written) = (items.clone(), items.clone());
    let page = LIST
        .replace("<script>", "<script type=module>")
        .replace(r#"["Bread"]"#, "await (await fetch('/items')).json()")
        .replace(
            "({ title }) => { items.push(title);",
            "async ({ title }) => { if (!(await fetch('/items', { method: 'POST', body: title })).ok) throw Error('no');
             items.splice(0, Infinity, ...await (await fetch('/items')).json());",
        );
    let list = move || std::future::ready(json!(*read.lock().unwrap()).to_string());
    let add = move |title: String| {
        if !*forgets.lock().unwrap() {
            written.lock().unwrap().push(title);
        }
        std::future::ready("{}")
    };
    let routes = axum::Router::new()
        .route("/", get(Html(page)))
        .route("/items", get(list).post(add));
    let (serving, origin) = serve(routes);
    (serving, origin, items)
}

#[test]
fn a_task_writes_to_a_server_only_with_consent() {
    let (_serving, origin, items) = list_on_a_server(Arc::default());
    let project = project_with("", &[("add_item=Tea", TEA)]);
    let report = run(&project, &origin, 2);
    assert_eq!(report["harnessFailures"][0]["kind"], "held_back");
    assert!(
        report["gate"]["summary"]
            .as_str()
            .unwrap()
            .contains("--allow-writes")
    );
    assert_eq!(*items.lock().unwrap(), ["Bread"]);
    assert_eq!(
        endings(&run(
            &project,
            &format!("{origin} --allow-writes --resume"),
            0
        )),
        ["ok: the goal holds"]
    );
}

#[test]
fn a_suite_straight_from_init_catches_a_write_that_does_nothing() {
    let forgets = Arc::new(Mutex::new(false));
    let (_serving, origin, _) = list_on_a_server(forgets.clone());
    let project = Project::new();
    project
        .run(&format!("init {origin} --allow-writes"))
        .exits(0);
    assert!(project.read("suite.yaml").contains("$notEmpty"));
    project.run("smoke --suite suite.yaml").exits(0);
    project.run("smoke --suite suite.yaml").exits(0);
    *forgets.lock().unwrap() = true;
    project
        .run("smoke --suite suite.yaml")
        .exits(1)
        .mentions("failed, in `add_item`");
}

#[test]
fn it_catches_one_that_did_nothing_when_init_ran() {
    let project = Project::new();
    project.write(
        "site/index.html",
        LIST.replace("items.push(title); draw();", ""),
    );
    project.run("init --serve site").exits(0);
    project
        .run("smoke --serve site --suite suite.yaml")
        .exits(1)
        .mentions("failed, in `add_item`");
}

#[test]
fn only_smoke_does_without_a_text_and_it_leaves_tasks_out() {
    let project = project_with(LIST, &[("add_item=Tea", TEA)]);
    let cases = "tools: [{name: list_items, utterances: [{result: {items: {$notEmpty: true}}}]}]\n";
    project.write("suite.yaml", project.read("suite.yaml") + cases);
    project
        .run("smoke --serve site --suite suite.yaml")
        .exits(0)
        .mentions("no tasks");
    project
        .run("run --serve site --suite suite.yaml")
        .exits(2)
        .mentions("`list_items-01` has no `text`");
}

#[test]
fn an_author_drafts_arguments_that_were_said_and_tasks_whose_goal_can_be_traced() {
    let author = ScriptedJudge::new(|asked| {
        let prompt = asked.utterance();
        let reply = if prompt.starts_with("Write tasks") {
            json!({"tasks": [
                {"text": "What is on my list?", "answer": "Bread"},
                {"text": "Put \"Green tea\" on it.", "shows": "Green tea"},
                {"text": "Who is the mayor?", "answer": "Nobody"},
            ]})
        } else if prompt.contains(r#"Target tool: {"description":"add_item""#)
            || prompt.contains(r#"Target tool: {"name":"add_item""#)
        {
            json!({"utterances": [
                {"text": "We need oat milk.", "tag": "plain", "expectedArgs": {}, "exampleArgs": {"title": "Oat milk"}},
                {"text": "Something to drink.", "tag": "plain", "expectedArgs": {"title": "Cola"}},
            ]})
        } else {
            json!({"utterances": [{"text": format!("Request {}", prompt.len()), "tag": if prompt.contains("Target tool") { "plain" } else { "off_topic" }}]})
        };
        says(&reply.to_string())
    });
    let project = Project::new();
    project.write("site/index.html", LIST);
    let words = format!(
        "init --serve site --out suite.json --author scripted --base-url {}",
        author.base_url
    );
    project.run(&words).exits(0).mentions("with 2 tasks");
    let suite = project.json("suite.json");
    assert_eq!(suite["tasks"][0]["answer"], "Bread");
    assert_eq!(
        suite["tasks"][1]["effect"],
        json!([{"selector": "body", "text": "Green tea"}])
    );
    let adds = &suite["tools"]
        .as_array()
        .unwrap()
        .iter()
        .find(|tool| tool["name"] == "add_item")
        .unwrap()["utterances"];
    assert_eq!(
        (&adds[0]["expectedArgs"], &adds[1]["expectedArgs"]),
        (&json!({"title": "Oat milk"}), &Value::Null)
    );
    assert_eq!(adds[0]["effect"], json!([{"shows": "title"}]));
}
