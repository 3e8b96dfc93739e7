//! `lint` and `manifest`.

use serde_json::{Value, json};

use crate::small_site::{self, endings, obedient, page};
use crate::support::Project;

const LINT: &str = "lint --manifest tools.json";

/// One error, one warning and one note.
fn faulty() -> Project {
    let project = Project::new();
    project.write(
        "tools.json",
        r#"[
  {
    "name": "brew tea",
    "description": "Brews a pot of the chosen tea and brings it to the visitor's table."
  },
  {
    "name": "pay_bill",
    "description": "Pays the bill by card.",
    "annotations": {"consequentialHint": true},
    "inputSchema": {"type": "object", "required": ["tip"], "properties": {"tip": {"type": "number"}}}
  }
]"#,
    );
    project
}

fn rules(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| finding["rule"].as_str().unwrap())
        .collect()
}

#[test]
fn text_points_at_the_fault_as_a_compiler_does() {
    let text = faulty().run(LINT).exits(1).stdout;
    assert!(!text.contains(":::"), "{text}");
    insta::assert_snapshot!(text);
}

#[test]
fn formats_for_machines_give_the_same_place() {
    let project = faulty();
    let lint = |format: &str| project.run(&format!("{LINT} --format {format}")).exits(1);
    let json = lint("json").json();
    assert_eq!(json["counts"], json!({"error": 1, "warning": 1}));
    assert_eq!(
        json["findings"][0]["place"],
        json!({"file": "tools.json", "line": 3, "column": 5})
    );
    assert_eq!(
        lint("sarif").json()["runs"][0]["results"][0]["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "tools.json"}, "region": {"startLine": 3, "startColumn": 5}})
    );
    lint("github")
        .mentions("::error file=tools.json,line=3,col=5,title=name/invalid-characters::the name");
}

#[test]
fn a_file_goes_by_its_path_unless_it_is_given_a_name() {
    let project = faulty();
    let lint = |flags: &str| project.run(&format!("{LINT} --json {flags}")).exits(1);
    assert_eq!(lint("").json()["subject"], "tools.json");
    let named = lint("--subject teahouse").json();
    assert_eq!(named["subject"], "teahouse");
    assert_eq!(named["findings"][0]["place"]["file"], "tools.json");
}

#[test]
fn levels_thresholds_and_rules_are_set_by_flag_or_by_file() {
    let project = faulty();
    let lint = |flags: &str, code| {
        let report = project.run(&format!("{LINT} --json {flags}")).exits(code);
        rules(&report.json()).join(" ")
    };
    let lenient = "--disable name/invalid-characters --min-description 10";
    assert_eq!(lint(lenient, 0), "schema/required-without-description");
    lint(&format!("{lenient} --fail-on warning"), 1);
    assert!(lint("--preset classic", 1).contains("schema/not-object"));
    project.write(
        "webmcp-gauge.toml",
        "[lint]\nmin-description = 10\nfail-on = 'note'\n[lint.tools]\n\
         'brew tea' = ['schema/required-without-description', 'name/invalid-characters']\n",
    );
    assert_eq!(lint("", 1), "schema/required-without-description");
    assert!(lint("--min-description 60 --fail-on error", 0).contains("description/thin"));
    project.write("webmcp-gauge.toml", "[lint]\ndisable = ['name/none']\n");
    let unknown = project.run(LINT).exits(2);
    unknown.mentions("webmcp-gauge.toml").mentions("name/none");
}

#[test]
fn explain_needs_no_page() {
    let project = Project::new();
    let known = project.run("lint --explain description/thin");
    known.exits(0).mentions("when to use it");
    let unknown = project.run("lint --explain thin");
    unknown.exits(2).mentions("description/thin");
}

#[test]
fn the_clean_twin_is_clean_and_the_degraded_one_is_not() {
    let project = Project::new();
    let clean = project.run("lint --serve TWIN --json --fail-on warning");
    assert_eq!(clean.exits(0).json()["manifest"]["toolCount"], 7);
    let degraded = project.run("lint --serve TWIN --url ?variant=degraded --json");
    assert_eq!(
        degraded.exits(1).json()["counts"],
        json!({"error": 2, "warning": 4})
    );
}

#[test]
fn a_live_finding_names_the_script_and_line() {
    let project = Project::new();
    let script = "\ndocument.modelContext.registerTool({ name: 'add item', description: 'Adds.', execute() {} }).catch(() => {});";
    let body = format!("{}<script src=app.js></script>", small_site::TOOLS);
    project
        .write("site/index.html", page(&body))
        .write("site/app.js", script);
    project
        .run("lint --serve site")
        .exits(1)
        .mentions("error[page/rejected-registration]: the browser refused `add item`")
        .mentions("\n --> site/app.js:2:");
}

#[test]
fn an_error_that_explains_a_page_with_no_tools_is_a_verdict() {
    let project = Project::new();
    project.write("site/index.html", "<script>navigator.modelContext?.registerTool({ name: 'brew', description: 'Brews.', execute() {} })</script>");
    let report = project.run("lint --serve site --json").exits(1).json();
    assert_eq!(report["findings"][0]["tools"], json!(["brew"]));
    assert_eq!(report["noAnswer"], Value::Null);
    project.run("lint --serve site --preset classic").exits(2);
}

#[test]
fn a_page_given_by_address_has_paths_in_the_repository() {
    let project = Project::new();
    let script = |name| {
        format!(
            "\ndocument.modelContext.registerTool({{ name: '{name}', description: 'Will {name}.', execute() {{}} }});"
        )
    };
    project
        .write(
            "web/public/index.html",
            "<script src=js/app.js?v=2></script><script src=built.js></script>",
        )
        .write("web/public/js/app.js", script("brew"))
        .write("web/public/built.js", script("steep"))
        .write(".gitignore", "built.js");
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let server = runtime
        .block_on(gauge_cdp::Server::folder(&project.path("web/public")))
        .unwrap();
    let line = format!("lint {} --format sarif", server.url(""));
    let sarif = project.run(&line).exits(0).json();
    let results = sarif["runs"][0]["results"].as_array().unwrap().iter();
    let place = |result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        json!([
            place["artifactLocation"]["uri"],
            place["region"]["startLine"]
        ])
    };
    assert_eq!(
        Value::from_iter(results.map(place)),
        json!([["web/public/js/app.js", 2], ["built.js", 2]])
    );
}

#[test]
fn a_dead_or_empty_page_is_no_answer() {
    let project = Project::new();
    project
        .write(
            "site/index.html",
            "<script type=module src=app.js></script>",
        )
        .write("site/app.js", "await 0;\nstart();")
        .write("tools.json", "[]");
    for (words, why) in [
        ("lint --serve site --url gone.html", "404"),
        (
            "lint --serve site --settle-timeout 5",
            "no tools: a script threw ReferenceError: start is not defined (app.js:2)",
        ),
        ("lint --manifest tools.json --format sarif", "no tools"),
        ("manifest --manifest tools.json", "no tools"),
    ] {
        project.run(words).exits(2).mentions(why);
    }
}

#[test]
fn a_printed_manifest_stands_for_its_page() {
    let (project, judge) = (small_site::project(), obedient());
    let printed = project.run("manifest --serve site").exits(0);
    project.write("printed.json", printed.stdout);
    let lint = |page: &str| project.run(&format!("lint {page} --json")).exits(0).json();
    let (live, file) = (
        lint("--serve site --disable page/late-registration"),
        lint("--manifest printed.json"),
    );
    assert_eq!(file["manifest"]["names"], json!(["brew", "menu"]));
    assert_eq!(rules(&file), rules(&live));
    let run = project.run(&format!(
        "run --manifest printed.json --suite suite.json --json {}",
        judge.flags()
    ));
    assert_eq!(
        endings(&run.exits(0).json()),
        ["selected", "selected", "declined"]
    );
}
