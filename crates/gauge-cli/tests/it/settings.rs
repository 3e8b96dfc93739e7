//! Where `webmcp-gauge.toml` and `.env` are found, and how `.env` is read.

use crate::small_site::{self, obedient};
use crate::support::{Project, Ran};

const TRIAL: &str = "trial --manifest tools.json --suite suite.json --tool menu";

fn run_in(project: &Project, folder: &str, words: &str) -> Ran {
    std::fs::create_dir_all(project.path(folder)).unwrap();
    Ran::of(project.command(words).current_dir(project.path(folder)))
}

#[test]
fn the_nearest_settings_file_above_applies_with_paths_relative_to_it() {
    let project = small_site::project();
    project.write("webmcp-gauge.toml", "[run]\nmanifest = 'tools.json'\n");
    let ran = run_in(&project, "app/src", "lint --json").exits(0);
    assert_eq!(ran.json()["subject"], "../../tools.json");
    ran.mentions("Using the settings in ../../webmcp-gauge.toml.");
    project.write("app/webmcp-gauge.toml", "[run]\nmanifest = 'gone.json'\n");
    let ran = run_in(&project, "app/src", "lint").exits(2);
    ran.mentions("../gone.json");
}

#[test]
fn a_page_that_is_a_file_is_relative_to_the_settings_unless_a_folder_is_served() {
    let project = small_site::project();
    project
        .write(
            "index.html",
            small_site::page("<script>tool('beside', () => 1)</script>"),
        )
        .write("webmcp-gauge.toml", "[run]\nurl = 'index.html'\n");
    run_in(&project, "app", "manifest")
        .exits(0)
        .mentions("beside");
    let served = run_in(&project, "app", "manifest --serve ../site");
    served.exits(0).mentions("brew");
}

#[test]
fn dot_env_is_read_beside_the_settings_and_that_of_the_working_folder_comes_first() {
    let (project, judge) = (small_site::project(), obedient());
    let settings = format!(
        "[run]\nmanifest = '../tools.json'\nsuite = '../suite.json'\nbase-url = '{}'\njudge = 'settings'\n",
        judge.base_url
    );
    project
        .write("app/webmcp-gauge.toml", settings)
        .write("app/.env", "WEBMCP_GAUGE_JUDGE_MODEL=beside")
        .write("app/web/.env", "WEBMCP_GAUGE_JUDGE_MODEL=nearer")
        .write("app/api/.env", "PORT=3000\nWEBMCP_GAUGE_JUDGE_MODEL=");
    for folder in ["app/src", "app/web", "app/api"] {
        run_in(&project, folder, "trial --tool menu").exits(0);
    }
    let named = project.run("trial --tool menu --config app/webmcp-gauge.toml");
    named.exits(0);
    let asked = judge.asked();
    let models: Vec<_> = asked.iter().map(|asked| &asked.body["model"]).collect();
    assert_eq!(models, ["beside", "nearer", "beside", "beside"]);
}

#[test]
fn dot_env_fills_in_its_own_variables_and_none_from_the_shell() {
    let (project, judge) = (small_site::project(), obedient());
    for (written, sent, warns) in [
        ("$CLOUD", "$CLOUD", true),
        ("\"a-${CLOUD}\"", "a-${CLOUD}", true),
        ("${CLOUD", "${CLOUD", true),
        ("${OWN_KEY}-2", "sk-own-2", false),
        ("$OWN_KEY-2 # $CLOUD", "sk-own-2", false),
        ("'$OWN_KEY'", "$OWN_KEY", false),
        ("a\\$CLOUD", "a$CLOUD", false),
    ] {
        let lines = format!("OWN_KEY=sk-own\nOTHER=$CLOUD\nWEBMCP_GAUGE_JUDGE_API_KEY={written}");
        project.write(".env", lines);
        let mut command = project.command(&format!("{TRIAL} {}", judge.flags()));
        command.envs([("CLOUD", "from-the-shell"), ("OWN_KEY", "from-the-shell")]);
        let ran = Ran::of(&mut command).exits(0);
        let headers = judge.asked().pop().unwrap().headers;
        assert_eq!(headers["authorization"], format!("Bearer {sent}"));
        assert_eq!(ran.stderr.contains("warning"), warns, "{written}: {ran:?}");
    }
}

#[test]
fn a_dot_env_that_is_not_ours_stops_nothing() {
    let project = small_site::project();
    let doubling = format!("A=tea\n{}", "A=$A$A\n".repeat(64));
    for theirs in [
        &b"# Caf\xE9\nSHOP=Th\xE9\n"[..],
        b"OPENAI_ORG_NAME=Tea room\n",
        doubling.as_bytes(),
    ] {
        std::fs::write(project.path(".env"), theirs).unwrap();
        let ran = project.run("lint --manifest tools.json").exits(0);
        assert_eq!(ran.stderr, "");
    }
}

#[test]
fn our_dot_env_in_a_legacy_encoding_is_refused_with_its_line() {
    let project = small_site::project();
    std::fs::write(project.path(".env"), b"CDP_PORT=9222\r\n# Caf\xE9\r\n").unwrap();
    let ran = project.run("lint --manifest tools.json").exits(2);
    ran.mentions(".env: line 2: the text is not UTF-8; save the file as UTF-8");
}

#[test]
fn a_run_names_its_endpoint_without_credentials() {
    let (project, judge) = (small_site::project(), obedient());
    let address = judge.base_url.replace("://", "://me:hunter2@") + "?key=hunter3";
    let mut command = project.command(&format!("{TRIAL} --judge big --base-url {address}"));
    let ran = Ran::of(command.env("WEBMCP_GAUGE_JUDGE_API_KEY", "hunter4")).exits(0);
    let line = format!(
        "The judge is big at {}, with WEBMCP_GAUGE_JUDGE_API_KEY from the shell.\n",
        judge.base_url
    );
    assert_eq!(ran.stderr, line);
}

#[test]
fn a_no_break_space_in_the_settings_is_named() {
    let project = small_site::project();
    project.write("webmcp-gauge.toml", "[run]\nsessions =\u{A0}2\n");
    let ran = project.run("lint --manifest tools.json").exits(2);
    ran.mentions("webmcp-gauge.toml:2")
        .mentions("no-break space");
}

#[test]
fn what_the_command_line_names_wins_over_the_file() {
    let project = crate::small_site::project();
    let page = std::fs::read_to_string(project.path("site/index.html")).unwrap();
    project.write("other/index.html", &page);
    let (_server, origin) = crate::support::serve(axum::Router::new().fallback(async || "Other"));
    let subject =
        |words: &str| project.run(&format!("lint --json {words}")).json()["subject"].take();
    project.write(
        "webmcp-gauge.toml",
        "[run]\nserve = 'site'\nsuite = 'suite.json'\n",
    );
    let bare = origin.replace("http://127.0.0.1", "localhost");
    assert_eq!(subject(&bare), format!("http://{bare}/"));
    assert_eq!(subject("index.html?size=2"), "index.html?size=2");
    assert!(
        subject("other/index.html")
            .as_str()
            .unwrap()
            .starts_with("file://")
    );
    let search = project
        .run("probe budget --max-tools 2 --json")
        .exits(0)
        .json();
    assert_eq!(search["budget"]["largest"], 2);
    let curve = project.run("probe budget --fillers 2 --judge embedded --dry-run --json");
    assert_eq!(curve.exits(0).json()["arms"], 2);
    project.write("webmcp-gauge.toml", format!("[run]\nurl = '{origin}'\n"));
    assert_eq!(subject("--serve other"), "index.html");
}

#[test]
fn the_log_says_what_was_decided_and_holds_no_secret() {
    const TOKEN: &str = "Zq81mmWv0pL3xT7";
    let (project, asked) = (
        crate::small_site::project(),
        std::sync::atomic::AtomicU32::new(0),
    );
    let judge = crate::support::ScriptedJudge::new(move |_| {
        match asked.fetch_add(1, std::sync::atomic::Ordering::SeqCst) {
            0 => axum::response::IntoResponse::into_response((
                axum::http::StatusCode::BAD_GATEWAY,
                format!("no {TOKEN}"),
            )),
            _ => crate::support::says("No."),
        }
    });
    project.write(
        "webmcp-gauge.toml",
        format!("[run]\nserve = 'site'\nheader = 'X-Token: {TOKEN}'\n"),
    );
    let words = format!("trial --suite suite.json --tool menu {}", judge.flags());
    let ran = project.run(&format!("{words} --verbose")).exits(1);
    for line in [
        "serve is from webmcp-gauge.toml, `serve` under [run]",
        "suite is from the command line",
        "the page has settled with",
        "HTTP 502: no [redacted]",
    ] {
        assert!(
            ran.stderr.contains(line) && !ran.stderr.contains(TOKEN),
            "{line}: {ran:?}"
        );
    }
    let only_pages =
        crate::support::Ran::of(project.command(&words).env("RUST_LOG", "gauge_cdp=debug"));
    assert!(only_pages.stderr.contains("has settled") && !only_pages.stderr.contains("is from"));
    assert!(!project.run(&words).stderr.contains("DEBUG"));
}

#[test]
fn an_empty_list_needs_no_trust_and_a_key_in_the_judges_address_is_masked() {
    const KEY: &str = "sk-Zq81mmWv0pL3xT7";
    let (project, judge) = (crate::small_site::project(), crate::small_site::obedient());
    project.write(
        "webmcp-gauge.toml",
        "[run]\nbrowser-arg = []\nurl = 'localhost:9'\n",
    );
    project.run("manifest --serve site").exits(0);
    project.write(".env", format!("WEBMCP_GAUGE_JUDGE_API_KEY={KEY}"));
    let options = format!(
        "--manifest tools.json --suite suite.json --judge m --retries 0 --base-url {}/{KEY} --judge-extra {{\"user\":\"{KEY}\"}}",
        judge.base_url
    );
    let run = project.run(&format!("run {options} --json --out out"));
    let trial = project.run(&format!("trial {options} --tool menu"));
    let all = format!(
        "{:?}",
        (run, trial, crate::small_site::files(&project, "out"))
    );
    assert!(
        all.contains("/v1/[redacted]") && !all.contains(KEY),
        "{all}"
    );
}
