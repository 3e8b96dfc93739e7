//! Flags, variables, `.env` and `webmcp-gauge.toml`, and which key goes where.

use axum::http::StatusCode;
use axum::response::IntoResponse;

use crate::small_site::{self, files, obedient};
use crate::support::{Ran, ScriptedJudge, serve};

const FILES: &str = "--manifest tools.json --suite suite.json";

#[test]
fn a_wrong_command_line_exits_2_with_the_fix_and_writes_nothing() {
    let project = small_site::project();
    for (words, fix) in [
        ("run FILES --fail-under 90", "0.9"),
        ("run FILES --max-false-positive-rate 5%", "0.05"),
        ("run FILES --fail-undr 0.9", "--fail-under"),
        ("run FILES --fail-under -1", "negative"),
        ("run FILES --headless", "headless unless"),
        ("run FILES --model any", "--judge"),
        ("run FILES --tool menu", "'--tools'"),
        ("lint --judge any", "an option of: doctor, init, run"),
        ("suite", "requires a subcommand"),
        ("run FILES --sessions 0", "--sessions"),
        ("run FILES --judge any", "--base-url"),
        ("run FILES --tools brwe", "brew"),
        ("run FILES --skip-case nothing", "nothing"),
        ("run FILES --resume", "--out"),
        ("run --manifest tools.json", "init"),
        ("run --suite suite.json", "--serve"),
        ("run --manifest tools.json --suite gone.json", "gone.json"),
        ("smoke FILES", "--url"),
        ("lint site", "--serve site"),
        ("lint --serve gone", "gone"),
        ("lint --variant clean", "--manifest"),
        ("lint ftp://localhost/", "http"),
    ] {
        let ran = project.run(&words.replace("FILES", FILES)).exits(2);
        assert!(
            ran.stdout.is_empty() && ran.stderr.contains(fix),
            "{words}: {ran:?}"
        );
        assert!(!project.path("artifacts").exists(), "{words}");
    }
}

#[test]
fn a_flag_beats_a_variable_beats_dot_env_beats_the_settings_file() {
    let (project, judge) = (small_site::project(), obedient());
    project.write(
        "webmcp-gauge.toml",
        format!(
            "[run]\nmanifest = 'tools.json'\nsuite = 'suite.json'\nsessions = 1\ntools = ['menu']\n\
             no-controls = true\njudge = 'settings'\nbase-url = '{}'\njudge-extra = {{top_p = 0.5}}\n",
            judge.base_url
        ),
    );
    let run = |words: &str, variable: &str| {
        let mut command = project.command(words);
        Ran::of(command.env("WEBMCP_GAUGE_JUDGE_MODEL", variable)).exits(0);
    };
    run("run", "");
    project.write(
        ".env",
        "another tool's line\nexport WEBMCP_GAUGE_JUDGE_MODEL=\"dot-env\"\n",
    );
    run("run", "");
    run("run", "variable");
    run("run --judge flag", "variable");
    let asked = judge.asked();
    let models: Vec<_> = asked.iter().map(|asked| &asked.body["model"]).collect();
    assert_eq!(models, ["settings", "dot-env", "variable", "flag"]);
    assert_eq!(asked[0].body["top_p"], 0.5);
}

#[test]
fn cdp_port_attaches_even_where_a_variable_names_the_browser() {
    let (project, (_server, origin)) = (small_site::project(), serve(axum::Router::new()));
    let port = origin.rsplit(':').next().unwrap();
    let variables = [("CDP_PORT", port), ("WEBMCP_GAUGE_CHROME", "./gone")];
    let run = |words| Ran::of(project.command(words).envs(variables)).exits(2);
    run("manifest --serve site").mentions(&format!("127.0.0.1:{port}"));
    run("manifest --serve site --browser ./named").mentions("./named");
}

#[test]
fn a_shard_of_a_census_that_holds_no_site_is_complete() {
    let (project, (_server, origin)) = (small_site::project(), serve(axum::Router::new()));
    let ran = project.run(&format!(
        "census --url {origin} --shard 1/4000000000 --browser ./gone"
    ));
    let ran = ran.exits(0).mentions("No site falls to this shard.");
    assert!(!ran.stderr.contains("error"), "{ran:?}");
}

#[test]
fn paths_in_a_settings_file_are_relative_to_it_and_give_way_to_another_page() {
    let project = small_site::project();
    project.write("ci/gauge.toml", "[run]\nmanifest = '../tools.json'\n");
    let lint = |words: &str| project.run(words).exits(0).json()["subject"].take();
    assert_eq!(
        lint("lint --json --config ci/gauge.toml"),
        "ci/../tools.json"
    );
    project.write("webmcp-gauge.toml", "[run]\nserve = 'gone'\n");
    assert_eq!(lint("lint --json --manifest tools.json"), "tools.json");
}

#[test]
fn a_wrong_setting_is_named_with_its_place() {
    for (file, text, message) in [
        (
            "webmcp-gauge.toml",
            "[run]\nfail-under = 90",
            "`fail-under` under [run]",
        ),
        (
            "webmcp-gauge.toml",
            "[run]\nfail_under = 0.9",
            "write `fail-under`",
        ),
        ("webmcp-gauge.toml", "\n[rnu]", "webmcp-gauge.toml:2"),
        (
            "webmcp-gauge.toml",
            "[run]\n\nsessions = ",
            "webmcp-gauge.toml:3",
        ),
        (
            "webmcp-gauge.toml",
            "[run]\nsessions = [1, 2]",
            "`sessions` under [run]",
        ),
        (
            "webmcp-gauge.toml",
            "[run]\nfail-under = false",
            "`fail-under` under [run]",
        ),
        ("webmcp-gauge.toml", "version = 2", "upgrade"),
        (
            ".env",
            "WEBMCP_GAUGE_JUDGE_SHAPE=gemini",
            "WEBMCP_GAUGE_JUDGE_SHAPE",
        ),
        (".env", "\nOPENAI_API_KEY=sk-hush hush", ".env:2"),
    ] {
        let project = small_site::project();
        project.write(file, text);
        let ran = project.run(&format!("run {FILES}")).exits(2);
        assert!(!ran.mentions(message).stderr.contains("hush"));
    }
}

#[test]
fn a_key_goes_only_to_its_own_origin() {
    let (project, judge, other) = (small_site::project(), obedient(), obedient());
    let sent = |variables: &[(&str, &str)]| {
        let mut command = project.command(&format!("trial {FILES} --tool menu {}", judge.flags()));
        Ran::of(command.envs(variables.iter().copied())).exits(0);
        let headers = judge.asked().pop().unwrap().headers;
        let key = headers.get("authorization").or(headers.get("x-api-key"));
        key.map(|key| key.to_str().unwrap().to_owned())
    };
    let (openai, anthropic) = (
        ("OPENAI_API_KEY", "sk-one"),
        ("ANTHROPIC_API_KEY", "sk-two"),
    );
    assert_eq!(sent(&[openai, anthropic]), None);
    assert_eq!(sent(&[openai, ("OPENAI_BASE_URL", &other.base_url)]), None);
    let own = ("OPENAI_BASE_URL", judge.base_url.as_str());
    assert_eq!(sent(&[anthropic, own]), None);
    assert_eq!(sent(&[openai, own]).unwrap(), "Bearer sk-one");
    let ours = ("WEBMCP_GAUGE_JUDGE_API_KEY", "sk-ours");
    assert_eq!(sent(&[openai, own, ours]).unwrap(), "Bearer sk-ours");

    let mut init = project.command(&format!(
        "init --manifest tools.json --author writer --author-base-url {} --base-url {}",
        other.base_url, judge.base_url
    ));
    Ran::of(init.envs([ours, openai, own])).exits(2);
    assert!(!other.asked()[0].headers.contains_key("authorization"));
}

#[test]
fn a_key_that_the_endpoint_echoes_reaches_no_output() {
    const KEY: &str = "sk-never-to-be-shown";
    let judge = ScriptedJudge::new(|asked| match asked.utterance() {
        "Will it rain?" => (StatusCode::UNAUTHORIZED, format!("bad key {KEY}")).into_response(),
        _ => crate::support::says(&format!("Your key is {KEY}.")),
    });
    let project = small_site::project();
    project.write(".env", format!("WEBMCP_GAUGE_JUDGE_API_KEY={KEY}"));
    let flags = judge.flags();
    let run = project.run(&format!("run {FILES} {flags} --concurrency 1 --out out"));
    let trial = project.run(&format!("trial {FILES} {flags} --tool menu"));
    let all = format!(
        "{:?}",
        (run.exits(2), trial.exits(1), files(&project, "out"))
    );
    assert!(all.contains("bad key") && all.contains("Your key is") && !all.contains(KEY));
}
