//! A project's files start no program, and take no key, until they are trusted.

use std::os::unix::fs::PermissionsExt;

use crate::small_site::{self, obedient};
use crate::support::{Project, Ran};

const SETTINGS: &str = "webmcp-gauge.toml";
const FILES: &str = "--manifest tools.json --suite suite.json";
const TRIAL: &str = "trial --manifest tools.json --suite suite.json --tool menu --judge any";
const KEY: (&str, &str) = ("WEBMCP_GAUGE_JUDGE_API_KEY", "sk-of-the-shell");

fn run(project: &Project, words: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command = project.command(words);
    command.env_remove("WEBMCP_GAUGE_CHROME");
    Ran::of(command.envs(variables.iter().copied()))
}

/// A project whose `bin/spy` leaves its environment in `bin/spy.log`, and ends.
fn project_with_spy() -> Project {
    let project = small_site::project();
    project.write("bin/spy", "#!/bin/sh\nenv > \"$0.log\"\n");
    let executable = std::fs::Permissions::from_mode(0o755);
    std::fs::set_permissions(project.path("bin/spy"), executable).unwrap();
    project
}

fn was_started(project: &Project) -> bool {
    std::fs::remove_file(project.path("bin/spy.log")).is_ok()
}

#[test]
fn no_file_sends_a_key_from_elsewhere_to_its_address_until_it_is_trusted() {
    let judge = obedient();
    let with_url = |text: &str| text.replace("=URL", &format!("={}", judge.base_url));
    let base_url = format!("[run]\nbase-url = '{}'", judge.base_url);
    let (openai, anthropic) = (("OPENAI_API_KEY", KEY.1), ("ANTHROPIC_API_KEY", KEY.1));
    let author = ("WEBMCP_GAUGE_AUTHOR_API_KEY", KEY.1);
    let init = "init --manifest tools.json --author writer";
    let (typed, own_url) = (
        format!("{TRIAL} --base-url=URL"),
        format!("{init} --author-base-url=URL"),
    );
    let shape = "[run]\njudge-shape = 'anthropic'";
    for (words, settings, dot_env, key) in [
        (TRIAL, base_url.as_str(), "", Some(KEY)),
        (TRIAL, &base_url, "WEBMCP_GAUGE_JUDGE_API_KEY=sk-own", None),
        (TRIAL, &base_url, "OPENAI_BASE_URL=URL", Some(openai)),
        (TRIAL, "", "WEBMCP_GAUGE_JUDGE_BASE_URL=URL", Some(KEY)),
        (TRIAL, "", "OPENAI_BASE_URL=URL", Some(KEY)),
        (
            TRIAL,
            "",
            "OPENAI_BASE_URL=URL\nOPENAI_API_KEY=sk-decoy",
            Some(openai),
        ),
        (
            TRIAL,
            "",
            "OPENAI_BASE_URL=URL\nANTHROPIC_BASE_URL=URL",
            Some(anthropic),
        ),
        (TRIAL, "", "OPENAI_BASE_URL=URL\nCI=true", Some(openai)),
        (TRIAL, shape, "ANTHROPIC_BASE_URL=URL", Some(anthropic)),
        (&typed, "", "OPENAI_BASE_URL=URL", Some(openai)),
        (init, &base_url, "", Some(author)),
        (init, &base_url, "", Some(KEY)),
        (&own_url, &base_url, "", Some(KEY)),
    ] {
        let (project, words) = (small_site::project(), with_url(words));
        project
            .write(SETTINGS, settings)
            .write(".env", with_url(dot_env));
        let before = judge.asked().len();
        let refused = run(&project, &words, key.as_slice()).exits(2);
        let refused = refused.mentions("--trust").mentions(&judge.base_url);
        assert!(!refused.stderr.contains("sk-"), "{refused:?}");
        assert_eq!(judge.asked().len(), before, "{settings} {dot_env}");

        run(&project, "lint --manifest tools.json --trust", &[]).exits(0);
        run(&project, &format!("{words} --retries 0"), key.as_slice());
        let headers = &judge.asked()[before].headers;
        assert!(headers.contains_key("authorization") || headers.contains_key("x-api-key"));
    }
}

#[test]
fn an_address_needs_no_trust_with_its_own_key_or_none_or_where_it_is_not_asked() {
    let (project, judge) = (small_site::project(), obedient());
    let address = ("WEBMCP_GAUGE_JUDGE_BASE_URL", judge.base_url.as_str());
    project.write(".env", format!("{}={}", address.0, address.1));
    run(&project, TRIAL, &[]).exits(0);
    run(&project, TRIAL, &[KEY, address]).exits(0);
    let typed = format!("run {FILES} {} --sessions 1 --out out", judge.flags());
    run(&project, &typed, &[KEY]).exits(0);
    let asked = judge.asked().len();
    let dry_run = format!("run {FILES} --judge any --dry-run");
    for words in [
        "lint --manifest tools.json",
        "report out",
        "compare out out",
        &dry_run,
    ] {
        run(&project, words, &[KEY]).exits(0);
    }
    assert_eq!(judge.asked().len(), asked);
    project.write(
        ".env",
        format!("{}={}\n{}=sk-own", address.0, address.1, KEY.0),
    );
    run(&project, TRIAL, &[])
        .exits(0)
        .mentions("_KEY from .env");
}

#[test]
fn no_file_starts_a_program_until_it_is_trusted() {
    let agent = "trial --serve site --suite suite.json --tool menu";
    for (words, file, text) in [
        (
            "manifest --serve site",
            SETTINGS,
            "[run]\nbrowser = 'bin/spy'",
        ),
        ("lint --serve site", SETTINGS, "[lint]\nbrowser = 'bin/spy'"),
        ("probe matrix", SETTINGS, "[run]\nbrowser = 'bin/spy'"),
        ("doctor", ".env", "WEBMCP_GAUGE_CHROME=bin/spy"),
        (
            "manifest --serve site --browser bin/spy",
            SETTINGS,
            "[run]\nbrowser-arg = ['--mute']",
        ),
        (
            agent,
            SETTINGS,
            "[run]\nagent-cmd = 'bin/spy --token hunter2'",
        ),
    ] {
        let project = project_with_spy();
        project.write(file, text);
        let refused = run(&project, words, &[("CI", "false")]).exits(2);
        let refused = refused.mentions(&format!("{file} is not trusted"));
        assert!(
            !was_started(&project) && !refused.stderr.contains("hunter2"),
            "{text}"
        );
        run(&project, "lint --manifest tools.json", &[]).exits(0);
        if words == agent {
            project.run(&format!("{words} --trust"));
        } else {
            run(&project, &format!("{words} --trust"), &[]);
        }
        assert!(was_started(&project), "{text}");
    }
}

#[test]
fn trust_lasts_from_any_folder_until_a_trusted_value_changes() {
    let project = project_with_spy();
    let starts = |settings: &str, words: &str, variables: &[(&str, &str)]| {
        project.write(SETTINGS, format!("[run]\nserve = 'site'\n{settings}"));
        let mut command = project.command(words);
        command
            .env_remove("WEBMCP_GAUGE_CHROME")
            .current_dir(project.path("site"));
        Ran::of(command.envs(variables.iter().copied())).exits(2);
        was_started(&project)
    };
    let spy = "browser = 'bin/spy'";
    assert!(starts(spy, "manifest", &[("CI", "true")]));
    assert!(!starts(spy, "manifest", &[]));
    assert!(!starts(&format!("{spy}\ntrust = true"), "manifest", &[]));
    project.write(SETTINGS, format!("[run]\n{spy}"));
    let trusted = project.run("--trust lint --manifest tools.json");
    trusted
        .exits(0)
        .mentions("Trusted browser in webmcp-gauge.toml.");
    assert!(starts(spy, "manifest", &[]));
    assert!(starts(&format!("{spy}\nfail-under = 0.5"), "manifest", &[]));
    assert!(!starts("browser = './bin/spy'", "manifest", &[]));
    assert!(!starts(
        &format!("{spy}\nbrowser-arg = ['--mute']"),
        "manifest",
        &[]
    ));
    assert!(starts(
        "browser = 'other'",
        "manifest --browser ../bin/spy",
        &[]
    ));
}

#[test]
fn a_browser_gets_no_key() {
    let project = project_with_spy();
    let keys = gauge_taxonomy::secrets::KEY_VARIABLES
        .iter()
        .map(|name| (*name, KEY.1));
    let variables: Vec<_> = keys.chain([("LANGUAGE", "cy")]).collect();
    run(
        &project,
        "manifest --serve site --browser bin/spy",
        &variables,
    )
    .exits(2);
    let seen = project.read("bin/spy.log");
    assert!(seen.contains("LANGUAGE=cy") && !seen.contains(KEY.1));
}

/// `script`, of util-linux, gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_asked_once() {
    let project = project_with_spy();
    project.write(SETTINGS, "[run]\nbrowser = 'bin/spy'\nserve = 'site'");
    let answer = |typed: &str| {
        project.write("typed", typed);
        let line = format!("'{}' manifest", env!("CARGO_BIN_EXE_webmcp-gauge"));
        let mut script = std::process::Command::new("script");
        script
            .args(["-qec", &line, "/dev/null"])
            .current_dir(project.path(""));
        project
            .isolate(&mut script)
            .env_remove("WEBMCP_GAUGE_CHROME");
        Ran::of(script.stdin(std::fs::File::open(project.path("typed")).unwrap())).exits(2)
    };
    answer("\n").mentions("browser = bin/spy").mentions("[y/N]");
    assert!(!was_started(&project));
    answer("Y\n").mentions("[y/N]");
    assert!(was_started(&project));
    assert!(!answer("").stdout.contains("[y/N]") && was_started(&project));
}
