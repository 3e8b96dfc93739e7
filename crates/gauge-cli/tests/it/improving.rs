//! `compare`, `bench`, `ablate` and `repair`.

use axum::response::Response;
use serde_json::{Value, json};

use crate::support::{Asked, Project, ScriptedJudge, calls, says};

const CLEAR: &str = "Books a table.";

fn tools(description: &str) -> String {
    serde_json::to_string_pretty(&json!([{"name": "book", "description": description}, {"name": "menu", "description": "Shows the menu."}])).unwrap()
}

fn restaurant() -> Project {
    let rows = (10..30).map(|n| {
        format!("A table for party {n}.,book\nWhat is dish {n}?,menu\nJoke {n} please.,\n")
    });
    let project = Project::new();
    project.write(
        "suite.csv",
        format!("text,tool\n{}", rows.collect::<String>()),
    );
    project
        .write("clear.json", tools(CLEAR))
        .write("vague.json", tools("Does things."));
    project
}

/// It finds `book` by a clear description, or by one that quotes the very request.
fn choose(asked: &Asked) -> Response {
    let (utterance, offered) = (asked.utterance(), asked.tools());
    let is_found = offered.iter().any(|(name, description)| {
        *name == "book" && (*description == CLEAR || description.contains(utterance))
    });
    match utterance.chars().next() {
        Some('A') if is_found => calls("book", json!({})),
        Some('W') => calls("menu", json!({})),
        _ => says("No."),
    }
}

#[test]
fn compare_gives_its_verdict_in_every_format() {
    let (project, judge) = (restaurant(), ScriptedJudge::new(choose));
    for name in ["clear", "vague"] {
        project
            .run(&format!(
                "run --manifest {name}.json --suite suite.csv --sessions 1 --out {name} {}",
                judge.flags()
            ))
            .exits(0);
    }
    let found = project.run("compare clear vague --json").exits(1).json();
    assert_eq!(
        (
            &found["overall"]["difference"],
            &found["overall"]["verdict"]
        ),
        (&json!(-0.5), &json!("REGRESSION"))
    );
    assert_eq!(
        (
            &found["perTool"][1]["tool"],
            &found["perTool"][1]["verdict"]
        ),
        (&json!("menu"), &json!("INCONCLUSIVE"))
    );
    project
        .run("compare clear vague")
        .exits(1)
        .mentions("Worse: `book`")
        .mentions("+ Does things.")
        .mentions("A table for party 10.");
    project
        .run("compare vague clear --format markdown --out both")
        .exits(0)
        .mentions("> **IMPROVEMENT:**");
    assert!(
        project
            .read("both/compare.html")
            .contains("<ins>Books a table.</ins>")
    );
    let same = project
        .run("compare clear clear")
        .exits(0)
        .mentions("INCONCLUSIVE");
    assert!(!same.stdout.to_lowercase().contains("no change"));
    project
        .run("compare clear clear --tolerance 0.01")
        .exits(2)
        .mentions("would settle it");
    project
        .run("compare clear clear --tolerance 0.2")
        .exits(0)
        .mentions("NON_INFERIOR");
    project
        .run("compare clear nowhere")
        .exits(2)
        .mentions("nowhere");

    project
        .run(&format!(
            "run --manifest vague.json --suite suite.csv --max-requests 5 --out cut {}",
            judge.flags()
        ))
        .exits(2);
    project
        .run("compare clear cut")
        .exits(2)
        .mentions("the head run is incomplete");
}

#[test]
fn bench_exits_by_its_verdict_and_repeats_its_bytes() {
    let samples = |floor: u32| (0..12).map(|n| floor + n % 5).collect::<Vec<_>>();
    let project = Project::new();
    let timings = |direction: &str, order: usize| {
        let order = ["baseline", "candidate"].repeat(order);
        let mut input =
            json!({"direction": direction, "baseline": samples(200), "candidate": samples(100)});
        if !order.is_empty() {
            input["order"] = json!(order);
        }
        project
            .write("timings.json", input)
            .run("bench timings.json --json")
    };
    assert_eq!(
        timings("lower_is_better", 12).exits(0).json()["verdict"],
        "IMPROVEMENT"
    );
    assert_eq!(
        timings("lower_is_better", 12).stdout,
        timings("lower_is_better", 12).stdout
    );
    assert_eq!(
        timings("higher_is_better", 12).exits(1).json()["verdict"],
        "REGRESSION"
    );
    assert_eq!(
        timings("lower_is_better", 0).exits(2).json()["verdict"],
        "INCONCLUSIVE"
    );
    timings("lower", 12)
        .exits(2)
        .mentions("timings.json")
        .mentions("lower_is_better");
}

fn costly(ablation: &Value) -> Vec<&str> {
    let arms = ablation["arms"].as_array().unwrap().iter();
    arms.filter(|arm| arm["verdict"] == "REGRESSION")
        .map(|arm| arm["arm"].as_str().unwrap())
        .collect()
}

#[test]
fn ablate_derives_its_arms_interleaves_them_and_resumes() {
    let (project, judge) = (restaurant(), ScriptedJudge::new(choose));
    project.write(
        "other.json",
        tools("Does things.").replace("Shows the menu.", "Shows the dishes."),
    );
    let ablate = format!(
        "ablate --manifest clear.json --against other.json --suite suite.csv --sessions 1 --concurrency 1 --out out {}",
        judge.flags()
    );
    project
        .run(&format!("{ablate} --max-requests 30"))
        .exits(2)
        .mentions("INCOMPLETE");
    let first: Vec<_> = judge.asked()[..4]
        .iter()
        .map(|asked| asked.utterance().to_owned())
        .collect();
    assert_eq!(first, ["A table for party 10."; 4]);

    project
        .run(&format!("{ablate} --resume"))
        .exits(0)
        .mentions("Alone: `book:description`.");
    assert_eq!(judge.asked().len(), 4 * 60);
    let ablation = project.json("out/ablation.json");
    assert_eq!(
        costly(&ablation),
        ["book:description", "book:description + menu:description"]
    );
    assert_eq!(project.run("report out --json").exits(0).json(), ablation);
}

#[test]
fn ablate_patches_a_live_page_without_editing_it() {
    let judge = ScriptedJudge::new(|asked| {
        let has = |wanted: &str| asked.tools().iter().any(|(name, _)| *name == wanted);
        calls(
            ["rival", "overview", "describe_dataset"]
                .into_iter()
                .find(|name| has(name))
                .unwrap_or("top_expenses"),
            json!({}),
        )
    });
    let project = Project::new();
    project.write("suite.csv", "text,tool\nWhat is in here?,describe_dataset\n").write(
        "arms.json",
        json!({"arms": [
            {"name": "renamed", "patches": [{"tool": "describe_dataset", "rename": "overview"}]},
            {"name": "rivalled", "patches": [{"tool": "rival", "add": true, "description": "Describes."}]},
        ]}),
    );
    let ablate = "ablate --serve TWIN --url index.html?variant=clean --arms arms.json --suite suite.csv --sessions 1 --json";
    let ablation = project
        .run(&format!("{ablate} {}", judge.flags()))
        .exits(0)
        .json();
    let rates = |arm: usize| {
        ["base", "head"].map(|side| ablation["arms"][arm]["overall"][side].as_f64().unwrap())
    };
    assert_eq!([rates(0), rates(1)], [[1.0, 1.0], [1.0, 0.0]]);
}

#[test]
fn ablate_names_what_costs_the_embedded_judge_on_the_twin() {
    let ablate = "ablate --manifest TWIN/manifests.json --variant clean --against-variant degraded --suite TWIN/suite.json --no-pairs --json";
    let ablation = Project::new().run(ablate).exits(0).json();
    assert!(
        costly(&ablation).contains(&"find_anomalies:description"),
        "{:?}",
        costly(&ablation)
    );
    assert_eq!(ablation["baseline"], true);
}

/// One endpoint is both judge and author. The author is told of misses in its prompt.
fn with_author(rewrite: fn(&str) -> String) -> ScriptedJudge {
    ScriptedJudge::new(move |asked| match asked.body["model"].as_str() {
        Some("writer") => {
            says(&json!({"descriptions": {"book": rewrite(asked.utterance())}}).to_string())
        }
        _ => choose(asked),
    })
}

fn repair(judge: &ScriptedJudge) -> String {
    format!(
        "repair --manifest vague.json --suite suite.csv --sessions 1 --author writer --candidates 2 --out out {}",
        judge.flags()
    )
}

#[test]
fn repair_prints_a_proven_patch_with_its_place_and_resumes_at_a_ceiling() {
    let (project, judge) = (restaurant(), with_author(|_| CLEAR.to_owned()));
    let stopped = project
        .run(&format!("{} --max-requests 30", repair(&judge)))
        .exits(2)
        .mentions("--resume");
    assert!(judge.asked().len() == 30 && !stopped.stdout.contains(CLEAR));

    project
        .run(&format!("{} --resume", repair(&judge)))
        .exits(0)
        .mentions("at vague.json:4:5")
        .mentions("+ Books a table.");
    assert_eq!(project.json("out/repair.json")["proven"], true);
    let to_author: Vec<_> = judge
        .asked()
        .into_iter()
        .filter(|asked| asked.body["model"] == "writer")
        .collect();
    assert_eq!(
        (to_author.len(), judge.asked().len()),
        (2, 20 + 2 + 2 * 20 + 2 * 40)
    );
    assert_eq!(
        to_author[0]
            .body
            .to_string()
            .matches("A table for party")
            .count(),
        10
    );
}

#[test]
fn repair_rejects_a_rewrite_that_memorises_what_it_was_shown() {
    let memorise = |prompt: &str| {
        (10..30)
            .map(|n| format!("A table for party {n}."))
            .filter(|text| prompt.contains(text))
            .collect()
    };
    let (project, judge) = (restaurant(), with_author(memorise));
    let ran = project
        .run(&repair(&judge))
        .exits(0)
        .mentions("Nothing was proven")
        .mentions("never saw");
    assert!(!ran.stdout.contains("A table for party"));
    assert_eq!(project.json("out/repair.json")["patch"], json!([]));
}

#[test]
fn repair_keeps_the_drafts_that_it_paid_for_and_needs_one_that_it_can_read() {
    let (project, judge) = (restaurant(), with_author(|_| CLEAR.to_owned()));
    project
        .run(&format!("{} --max-requests 21", repair(&judge)))
        .exits(2);
    project
        .run(&format!("{} --resume", repair(&judge)))
        .exits(0);
    assert_eq!(
        judge
            .asked()
            .iter()
            .filter(|asked| asked.body["model"] == "writer")
            .count(),
        2
    );

    let unwilling = ScriptedJudge::new(choose);
    restaurant()
        .run(&repair(&unwilling))
        .exits(2)
        .mentions("no description");
}

#[test]
fn a_resumed_run_keeps_its_gate_and_its_reports_are_not_overwritten_by_another() {
    let (project, judge) = (restaurant(), ScriptedJudge::new(choose));
    let run = format!(
        r#"run --manifest vague.json --suite suite.csv --sessions 1 --judge-extra {{"api_key":"hunter2hunter2"}} {}"#,
        judge.flags()
    );
    project
        .run(&format!(
            "{run} --out gated --fail-under 0.9 --max-requests 5"
        ))
        .exits(2);
    project
        .run(&format!("{run} --out gated --resume"))
        .exits(1)
        .mentions("FAIL");
    assert!(!project.read("gated/sweep.jsonl").contains("hunter2"));
    project.run(&format!("{run} --out other")).exits(0);
    project
        .run("report other --out gated")
        .exits(2)
        .mentions("another journal");
}

#[test]
fn a_header_stays_with_the_origin_that_it_was_given_for() {
    let project = restaurant();
    let ablate = "ablate --url http://127.0.0.1:9/ --against http://localhost:9/ --header X-Token:abcdef --suite suite.csv";
    project.run(ablate).exits(2).mentions("another origin");
}

#[test]
fn the_embedded_judge_refuses_a_trial_of_several_calls() {
    let calls = json!([{"functionName": "menu"}, {"functionName": "book"}]);
    let case = |name, calls| json!({"name": name, "messages": [{"role": "user", "type": "message", "content": name}], "expectedCall": calls});
    let project = restaurant();
    project.write(
        "evals.json",
        json!([case("both", &calls), case("one", &json!([calls[0]]))]),
    );
    project
        .run("trial --manifest clear.json --suite evals.json --utterance both")
        .exits(2)
        .mentions("one turn");
}
