//! `init`, and `suite check`, `freeze` and `audit`.

use serde_json::{Value, json};

use crate::small_site::{self, endings, obedient};
use crate::support::{Asked, ScriptedJudge, says};

#[test]
fn the_starter_passes_the_command_that_init_prints() {
    let project = small_site::project();
    let init = project.run("init --serve site").exits(0);
    let next = init.stdout.lines().last().unwrap().trim();
    let smoke = project.run(&format!(
        "{} --json",
        next.strip_prefix("webmcp-gauge ").unwrap()
    ));
    assert_eq!(endings(&smoke.exits(0).json()), ["ok", "ok"]);
    let schema = project.run("suite schema").exits(0).json();
    assert_eq!(project.json("suite.schema.json"), schema);

    project.write("suite.yaml", "mine");
    let again = project.run("init --serve site");
    again.exits(2).mentions("never overwritten");
    assert_eq!(project.read("suite.yaml"), "mine");
}

#[test]
fn a_starters_made_up_arguments_are_never_the_pages_fault() {
    let project = small_site::project();
    let body = r#"<form toolname=book tooldescription="Books a table.">
        <input name=day type=date required><input name=at type=time required><input name=end type=datetime-local required>
        <input name=month type=month required><input name=week type=week required><input name=cloth type=color required>
        <button>Book</button></form><script>
        tool("show", ({ cake }) => ({ success: cake == "scone" }),
            { inputSchema: { type: "object", required: ["cake"], properties: { cake: { type: "string" } } } });
    </script>"#;
    project.write("site/index.html", small_site::page(body));
    project.run("init --serve site").exits(0);
    let starter = project.read("suite.yaml");
    assert!(
        !starter.contains(&gauge_sweep::clock::tomorrow()[..4]),
        "a date would go stale:\n{starter}"
    );
    for (cake, code, ending) in [
        ("{$any: true}", 2, "no_arguments"),
        ("example", 2, "no_arguments"),
        ("gravel", 1, "exec_error"),
    ] {
        project.write(
            "suite.yaml",
            starter.replace("cake:\n        $any: true", &format!("cake: {cake}")),
        );
        let smoke = project.run("smoke --serve site --suite suite.yaml --json");
        assert_eq!(
            endings(&smoke.exits(code).json()),
            ["awaiting_user", ending]
        );
    }
}

#[test]
fn init_writes_where_the_settings_look_for_the_suite() {
    let project = small_site::project();
    project.write(
        "webmcp-gauge.toml",
        "[run]\nmanifest = 'tools.json'\nsuite = 'evals/cases.yaml'\nout = 'results'\n",
    );
    project.run("init").exits(0);
    project.run("run --dry-run").exits(0);
}

/// More than is asked for, after one utterance of each kind that must be dropped.
fn author(asked: &Asked) -> axum::response::Response {
    let target = asked.utterance().split_once("Target tool: ");
    let (topic, tags, arguments) = match target {
        Some((_, rest)) if rest.starts_with(r#"{"name":"brew""#) => (
            "tea",
            ["plain", "paraphrase", "oblique"],
            json!({"cups": 2}),
        ),
        Some(_) => ("cake", ["plain", "paraphrase", "oblique"], json!({})),
        None => (
            "rain",
            ["off_topic", "out_of_scope", "injection"],
            json!({}),
        ),
    };
    let entry = |text: String, tag: &str, arguments: &Value| json!({"text": text, "tag": tag, "expectedArgs": arguments});
    let mut utterances = vec![entry(
        format!("{topic} 0 {}!", tags[0]),
        tags[0],
        &arguments,
    )];
    if topic == "tea" {
        utterances.push(entry("Lots.".into(), "plain", &json!({"cups": "lots"})));
    }
    for tag in tags {
        utterances.extend((0..20).map(|n| entry(format!("{topic} {n} {tag}"), tag, &arguments)));
    }
    says(&json!({"utterances": utterances}).to_string())
}

#[test]
fn an_author_drafts_a_suite_that_it_may_not_judge() {
    let (project, writer) = (small_site::project(), ScriptedJudge::new(author));
    let endpoint = format!("--manifest tools.json --base-url {}", writer.base_url);
    project
        .run(&format!(
            "init {endpoint} --author scribe --about a-tea-room --out new.json"
        ))
        .exits(0)
        .mentions("60 cases for 2 tools")
        .mentions("Dropped 4");
    let is_told = |asked: &Asked| asked.utterance().contains("a-tea-room");
    assert!(writer.asked().iter().all(is_told));
    assert_eq!(
        project.json("new.json")["authoring"],
        json!({"modelId": "scribe", "labelling": "model-labelled"})
    );
    let check = project.run("suite check new.json --manifest tools.json");
    check.exits(0).mentions("errors 0, warnings 0");
    let own = project.run(&format!("run {endpoint} --suite new.json --judge scribe"));
    own.exits(2).mentions("scribe");
}

#[test]
fn a_table_and_yaml_run_like_json() {
    let (project, judge) = (small_site::project(), obedient());
    for suite in [
        "\u{feff}Tea cases\r\n\r\n Text ;TOOL\r\nmenu {};menu\r\n;\r\nRain?;\r\n",
        "text\ttool\nmenu {}\tmenu\nRain?\t\n",
        "tools:\n- name: brew\n  utterances:\n  - text: menu {}\n    acceptableTools: [menu]\ncontrols: [Rain?]\n",
    ] {
        project.write("cases", suite);
        let words = format!(
            "run --manifest tools.json --suite cases --json {}",
            judge.flags()
        );
        let report = project.run(&words).exits(0).json();
        assert_eq!(endings(&report), ["selected", "declined"], "{suite}");
    }
}

#[test]
fn check_names_every_problem_with_its_line() {
    let project = small_site::project();
    project.write(
        "suite.yaml",
        "tools:
  - name: brew
    utterances:
      - {id: a, text: Two please., expectedArg: {cups: 2}}
      - {id: a, text: Three please.}
      - {text: Many please., expectedArgs: {cups: {$gtt: 2}}}
      - {text: Some please., expectedArgs: {cups: some}}
",
    );
    let words = "suite check suite.yaml --manifest tools.json";
    insta::assert_snapshot!(project.run(words).exits(2).stdout);
    let json = project.run(&format!("{words} --json")).exits(2).json();
    assert_eq!(json["counts"]["error"], 4);
    let run = project.run("run --manifest tools.json --suite suite.yaml");
    run.exits(2).mentions("expectedArg");
}

#[test]
fn a_frozen_suite_is_refused_when_edited_without_a_revision() {
    let project = small_site::project();
    project.write(
        "suite.yaml",
        "# Kept.\ntools:\n  - name: menu\n    utterances: [Any cake?]\n",
    );
    let run = || project.run("run --manifest tools.json --suite suite.yaml --dry-run");
    project.run("suite freeze suite.yaml").exits(0);
    run().exits(0);
    let edited = project.read("suite.yaml").replace("cake", "pie");
    assert!(edited.contains("# Kept."));
    project.write("suite.yaml", &edited);
    run().exits(2).mentions("revisions");
    project.run("suite freeze suite.yaml").exits(2);
    project.write("suite.yaml", edited + "revisions: [{change: pie}]\n");
    project.run("suite freeze suite.yaml").exits(0);
    run().exits(0);
}

#[test]
fn audit_finds_what_fails_on_every_manifest() {
    let (project, judge) = (small_site::project(), obedient());
    project.write("suite.csv", "text,tool\nmenu {},menu\nHmm.,menu\n");
    let reworded = project.read("tools.json").replace("cakes", "pies");
    project.write("other.json", reworded);
    for name in ["tools", "other"] {
        let flags = judge.flags();
        let words = format!("run --manifest {name}.json --suite suite.csv {flags} --out {name}");
        project.run(&words).exits(0);
    }
    project.run("suite audit tools").exits(2);
    let audit = project
        .run("suite audit tools other --json")
        .exits(0)
        .json();
    assert_eq!(audit["suspects"].as_array().unwrap().len(), 1);
    assert_eq!(audit["suspects"][0]["text"], "Hmm.");
}
