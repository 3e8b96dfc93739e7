//! Each rule of `check` fires on the bad example that the manual shows, and its healthy twin draws no finding at all.

use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse};
use gauge_lint::{Linter, RuleInfo};
use serde_json::{Value, json};

use crate::support::{Project, Ran, serve};

/// What `docs/rules/README.md` says that the examples may use.
const HELPERS: &str = r#"<!doctype html><meta charset=utf-8><title>Example</title><body><output></output><script>
const register = (annotations) => (name, properties, execute, options) => document.modelContext.registerTool({
  name, execute, description: options?.description ?? name.replaceAll("_", " "), annotations: { ...annotations, ...options?.annotations },
  inputSchema: { type: "object", properties, required: Object.keys(properties).filter((key) => !("default" in properties[key])) },
}, options);
const tool = register({}), reader = register({ readOnlyHint: true });
const show = (text) => (document.querySelector("output").textContent = text);
const post = (path, body = {}) => fetch(path, { method: "POST", body: JSON.stringify(body) });
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
</script>"#;

/// The report of a check, with consent, of a site that has this script on every page.
pub(crate) fn check_script(script: &str, more: &str) -> Value {
    check_in(&Project::new(), script, more).json()
}

/// Each call has a server of its own, on another port.
pub(crate) fn check_in(project: &Project, script: &str, more: &str) -> Ran {
    let page = format!("{HELPERS}<script>{script}</script>");
    let (_serving, origin) = serve(axum::Router::new().fallback(move |uri: Uri| {
        let json = |status, body: Value| {
            (
                status,
                [
                    ("cache-control", "no-store"),
                    ("content-type", "application/json"),
                ],
                body.to_string(),
            )
                .into_response()
        };
        std::future::ready(match uri.path() {
            "/works" => json(StatusCode::OK, json!({"teas": ["mint"]})),
            "/later" => json(StatusCode::ACCEPTED, json!({})),
            "/refuses" => json(
                StatusCode::CONFLICT,
                json!({"fehler": "Die Frist ist abgelaufen"}),
            ),
            "/fails" => json(
                StatusCode::INTERNAL_SERVER_ERROR,
                json!({"fehler": "Datenbankfehler"}),
            ),
            "/says-no" => json(
                StatusCode::OK,
                json!({"success": false, "grund": "Gesperrt"}),
            ),
            "/graphql" => json(
                StatusCode::OK,
                json!({"errors": [{"message": "Interner Fehler"}], "data": {"teas": null}}),
            ),
            "/action" => (
                [("content-type", "text/x-component")],
                "0:{\"a\":\"$@1\"}\n1:{\"ok\":false}\n",
            )
                .into_response(),
            path if path.starts_with("/api/") => {
                (StatusCode::NOT_FOUND, Html("<h1>No such route</h1>")).into_response()
            }
            _ => Html(page.clone()).into_response(),
        })
    }));
    let lint = "--disable description/* --disable schema/* --disable hints/* --disable name/*";
    project.run(&format!(
        "check {origin} --allow-writes --json {lint} {more}"
    ))
}

/// A rule on the baseline has that of its good example.
fn check_example(rule: &RuleInfo, script: &str) -> Value {
    let project = Project::new();
    if rule.id().starts_with("baseline/") {
        check_in(&project, rule.examples().unwrap().1, "--update-baseline").exits(0);
    }
    check_in(&project, script, "").json()
}

pub(crate) fn rules_in(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| finding["rule"].as_str().unwrap())
        .collect()
}

#[test]
fn each_rule_fires_on_its_bad_example() {
    let mut missed = Vec::new();
    for rule in Linter::check_rules() {
        let Some((bad, _)) = rule.examples() else {
            continue;
        };
        let report = check_example(rule, bad);
        if !rules_in(&report).contains(&rule.id()) {
            missed.push(format!("{}: {:?}", rule.id(), rules_in(&report)));
        }
    }
    assert_eq!(missed, [""; 0]);
}

#[test]
fn no_rule_fires_on_a_good_example() {
    let mut alarms = Vec::new();
    for rule in Linter::check_rules() {
        let Some((_, good)) = rule.examples() else {
            continue;
        };
        let report = check_example(rule, good);
        if report["gate"]["code"] != 0 || !rules_in(&report).is_empty() {
            alarms.push(format!("{}: {}", rule.id(), report["findings"]));
        }
    }
    assert_eq!(alarms, [""; 0]);
}

#[test]
fn a_rule_of_check_can_be_disabled() {
    let report = check_script(
        "reader('get_cart', {}, () => absent)",
        "--disable call/exec-error",
    );
    assert_eq!(
        (&report["gate"]["code"], rules_in(&report)),
        (&json!(0), vec![])
    );
}
