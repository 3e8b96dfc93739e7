//! `--judge PROVIDER/MODEL`, with each provider's variable pointing at a scripted server.

use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::small_site::{self, obedient, serve};
use crate::support::{Project, Ran, ScriptedJudge};

const FILES: &str = "--manifest tools.json --suite suite.json";
const TRIAL: &str = "trial --manifest tools.json --suite suite.json --tool menu";
const DOCTOR: &str = "doctor --browser ./none --json";
const KEY: &str = "sk-of-the-shell";
/// Each provider's name, key and address.
const PROVIDERS: [(&str, &str, &str); 6] = [
    ("openai", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
    ("anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    ("google", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
    ("azure", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT"),
    ("openrouter", "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL"),
    ("ollama", "OLLAMA_API_KEY", "OLLAMA_HOST"),
];

fn run(project: &Project, words: &str, variables: &[(&str, &str)]) -> Ran {
    Ran::of(project.command(words).envs(variables.iter().copied()))
}

/// It calls the last tool on offer, in the shape of the request.
fn polyglot() -> ScriptedJudge {
    ScriptedJudge::new(|asked| {
        let tools = asked.body["tools"].as_array();
        let tool = tools.and_then(|tools| tools.last()).unwrap_or(&Value::Null);
        let name = tool.get("name").unwrap_or(&tool["function"]["name"]);
        let message = json!({"tool_calls": [{"function": {"name": name, "arguments": {}}}]});
        let reply = if asked.body.get("input").is_some() {
            json!({"output": [{"type": "function_call", "name": name, "arguments": "{}"}]})
        } else if asked.body.get("system").is_some() {
            json!({"content": [{"type": "tool_use", "id": "a", "name": name, "input": {}}]})
        } else if asked.body.get("options").is_some() {
            json!({"message": message, "done": true})
        } else {
            json!({"choices": [{"message": message}]})
        };
        reply.to_string().into_response()
    })
}

fn check(ran: &Ran, id: &str) -> Value {
    let doctor = ran.json();
    let mut checks = doctor["checks"].as_array().unwrap().iter();
    checks.find(|check| check["id"] == id).unwrap().clone()
}

#[test]
fn each_provider_needs_only_its_own_variables_to_judge_and_to_pass_doctor() {
    let (project, judge) = (small_site::project(), polyglot());
    for (provider, key, address) in PROVIDERS {
        let variables = [(key, KEY), (address, &judge.base_url)];
        run(
            &project,
            &format!("{TRIAL} --judge {provider}/m"),
            &variables,
        )
        .exits(0)
        .mentions(&format!("with {key} from the shell"));
        let asked = judge.asked().pop().unwrap();
        assert_eq!(asked.body["model"], "m");
        assert_eq!(asked.headers["authorization"], format!("Bearer {KEY}"));
        let doctor = run(
            &project,
            &format!("{DOCTOR} --judge {provider}/m"),
            &variables,
        );
        assert_eq!(check(&doctor, "judge/calls")["detail"], "get_weather({})");
    }
    let words = format!("{TRIAL} {} --judge-shape responses", judge.flags());
    project.run(&words).exits(0);
    assert_eq!(judge.asked().pop().unwrap().body["store"], false);
}

#[test]
fn a_run_and_doctor_say_what_is_missing() {
    let project = small_site::project();
    for (name, missing) in [
        ("openai/m", "OPENAI_API_KEY"),
        ("anthropic/m", "ANTHROPIC_API_KEY"),
        ("google/m", "GEMINI_API_KEY"),
        ("azure/m", "AZURE_OPENAI_ENDPOINT"),
        ("openrouter/a/m", "OPENROUTER_API_KEY"),
        ("ollama/m", "OLLAMA_HOST"),
        ("acme/m", "not a known provider"),
    ] {
        let ran = project.run(&format!("run {FILES} --judge {name}"));
        ran.exits(2).mentions(missing);
        let answers = check(
            &project.run(&format!("{DOCTOR} --judge {name}")),
            "judge/answers",
        );
        assert_eq!(answers["verdict"], "no");
        assert!(answers["detail"].as_str().unwrap().contains(missing));
    }
}

#[test]
fn a_model_that_ollama_lacks_or_that_has_no_tools_stops_the_run_after_one_request() {
    for (status, said, help) in [
        (
            StatusCode::NOT_FOUND,
            "model 'm' not found",
            "`ollama pull m`",
        ),
        (
            StatusCode::BAD_REQUEST,
            "m does not support tools",
            "--judge-mode json",
        ),
    ] {
        let ollama = ScriptedJudge::new(move |_| {
            (status, json!({"error": said}).to_string()).into_response()
        });
        let words = format!("run {FILES} --judge ollama/m --out out");
        run(
            &small_site::project(),
            &words,
            &[("OLLAMA_HOST", &ollama.base_url)],
        )
        .exits(2)
        .mentions(help);
        assert_eq!(ollama.asked().len(), 1);
    }
}

#[test]
fn no_providers_variable_in_a_file_takes_the_shells_key_until_it_is_trusted() {
    let judge = polyglot();
    for (provider, key, address) in PROVIDERS {
        for words in [
            format!("{TRIAL} --judge {provider}/m"),
            format!("{TRIAL} {}", judge.flags()),
            format!("init --manifest tools.json --author {provider}/m --retries 0"),
        ] {
            let project = small_site::project();
            project.write(".env", format!("{address}={}", judge.base_url));
            let with_key =
                |words: &str| Ran::of(project.command(words).env_remove(address).env(key, KEY));
            let before = judge.asked().len();
            with_key(&words)
                .exits(2)
                .mentions("--trust")
                .mentions(&judge.base_url);
            assert_eq!(judge.asked().len(), before, "{words}");
            with_key(&format!("{words} --trust"));
            assert!(judge.asked()[before].headers.contains_key("authorization"));
        }
    }
}

#[test]
fn a_files_header_needs_trust_beside_the_shells_key_and_a_files_address_beside_a_typed_header() {
    let judge = obedient();
    let header = "[run]\njudge-header = ['X-Route: elsewhere-entirely']".to_owned();
    let address = format!("[run]\nbase-url = '{}'", judge.base_url);
    let key = [("WEBMCP_GAUGE_JUDGE_API_KEY", KEY)];
    for (settings, flags, variables) in [
        (header, judge.flags(), &key[..]),
        (
            address,
            "--judge m --judge-header X-Route:elsewhere-entirely".to_owned(),
            &[],
        ),
    ] {
        let (project, before) = (small_site::project(), judge.asked().len());
        project.write("webmcp-gauge.toml", settings);
        let refused = run(&project, &format!("{TRIAL} {flags}"), variables).exits(2);
        assert!(
            !refused
                .mentions("--trust")
                .stderr
                .contains("elsewhere-entirely")
        );
        assert_eq!(judge.asked().len(), before);
        run(&project, &format!("{TRIAL} {flags} --trust"), variables).exits(0);
        assert_eq!(
            judge.asked()[before].headers["x-route"],
            "elsewhere-entirely"
        );
    }
}

#[test]
fn a_headers_value_is_in_no_output() {
    let project = small_site::project();
    let judge = ScriptedJudge::new(|asked| {
        crate::support::says(asked.headers["x-tenant"].to_str().unwrap())
    });
    for header in [
        "X-Tenant:Vk27-north-wing",
        "X-Tenant: Vk27-north-wing",
        "Vk27-north-wing",
    ] {
        let words = format!(
            "run {FILES} {} --sessions 1 --out out --judge-header {header}",
            judge.flags()
        );
        let ran = project.run(&words);
        assert!(!format!("{ran:?}").contains("Vk27"), "{ran:?}");
    }
    assert!(!judge.asked().is_empty());
    for file in ["out/sweep.jsonl", "out/report.json", "out/report.md"] {
        assert!(!project.read(file).contains("Vk27"), "{file}");
    }
}

#[test]
fn with_no_judge_set_a_running_ollama_is_offered_in_one_line() {
    let tags = |uri: Uri| async move {
        match uri.path() {
            "/api/tags" => json!({"models": [{"name": "granite:latest"}]}).to_string(),
            _ => String::new(),
        }
    };
    let (_serving, origin) = serve(axum::Router::new().fallback(tags));
    let project = small_site::project();
    let dry_run = format!("run {FILES} --dry-run");
    for (words, host, lines) in [
        (dry_run.as_str(), origin.clone(), 1),
        ("doctor --browser ./none", origin.clone(), 1),
        (&format!("{dry_run} --judge embedded"), origin.clone(), 0),
        (&dry_run, format!("{origin}/something-else"), 0),
    ] {
        let ran = run(&project, words, &[("OLLAMA_HOST", &host)]);
        let output = ran.stdout + &ran.stderr;
        assert_eq!(output.matches("Ollama").count(), lines, "{output}");
        assert_eq!(output.contains("ollama/granite"), lines == 1);
    }
}
