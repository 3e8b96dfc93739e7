//! `--start` and `login`.
#![cfg(unix)]

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::mpsc;

use axum::http::{HeaderMap, header};
use axum::response::Html;
use axum::routing::get;

use crate::support::{Project, Ran, serve};

const TOOL: &str = "<script>document.modelContext.registerTool({ name: 'hello', description: 'Greets.', execute: () => 'Hello' })</script>";

fn is_running(id: &str) -> bool {
    let state = std::process::Command::new("ps")
        .args(["-o", "stat=", "-p", id.trim()])
        .output()
        .unwrap();
    state
        .stdout
        .trim_ascii()
        .first()
        .is_some_and(|state| *state != b'Z')
}

#[test]
fn a_server_is_started_only_if_needed_and_leaves_nothing_behind() {
    let project = Project::new();
    let with = |words: &str, script: &str| {
        project.write("dev.sh", format!("sleep 300 & echo $! > child\n{script}"));
        let ran = Ran::of(project.command(words).args(["--start", "sh dev.sh"]));
        assert!(!is_running(&project.read("child")), "{script}");
        ran
    };
    let server = format!(
        "const server = require('http').createServer((_, answer) => answer.end({:?})).listen(0, '127.0.0.1',
           () => console.log(`Local: \\x1b[36mhttp://127.0.0.1:\\x1b[1m${{server.address().port}}\\x1b[22m/`))",
        format!("<!doctype html>{TOOL}")
    );
    project.write("server.js", server);
    with("check", "node server.js")
        .exits(0)
        .mentions("PASS: 0 of 1 tool proven to work");
    with("check", "echo 'Cannot find module vite' >&2; exit 3")
        .exits(2)
        .mentions("Cannot find module vite");
    with("lint --start-timeout 1", "echo Compiling; wait")
        .exits(2)
        .mentions("Compiling")
        .mentions("--start-timeout");

    let (_serving, origin) = serve(axum::Router::new().fallback(async || Html(TOOL)));
    let beside_another = |flag: &str| {
        Ran::of(
            project
                .command(&format!("manifest {origin} {flag}"))
                .args(["--start", "touch started"]),
        )
    };
    beside_another("").exits(2).mentions("--reuse-server");
    beside_another("--reuse-server").exits(0);
    project.write("webmcp-gauge.toml", "[run]\nstart = 'touch started'");
    project.run("check").exits(2).mentions("--trust");
    assert!(!project.path("started").exists());
}

/// Serves `TOOL`, and takes a second to clean up.
fn careful_server() -> String {
    format!(
"const server = require('http').createServer((_, answer) => answer.end({TOOL:?})).listen(0, '127.0.0.1',
  () => console.log(`http://127.0.0.1:${{server.address().port}}/`));
process.on('SIGTERM', () => setTimeout(() => (console.log('Bye'), require('fs').writeFileSync('clean', ''), process.exit()), 1000))"
)
}

#[test]
fn another_apps_address_in_the_log_is_never_asked() {
    let (_serving, other, asked) =
        crate::check::site(|_| axum::response::IntoResponse::into_response(Html(TOOL)));
    let project = Project::new();
    project.write("server.js", careful_server());
    let start = format!("echo Proxy created: {other}; sleep 1; node server.js");
    Ran::of(project.command("check").args(["--start", &start])).exits(0);
    assert_eq!(*asked.lock().unwrap(), [""; 0]);
}

#[test]
fn a_server_gets_time_to_clean_up() {
    let project = Project::new();
    project.write("server.js", careful_server());
    Ran::of(
        project
            .command("manifest")
            .args(["--start", "node server.js; true"]),
    )
    .exits(0);
    assert!(project.path("clean").exists());
}

#[test]
fn the_text_of_a_command_is_in_no_output() {
    let project = Project::new();
    project.write("server.js", careful_server());
    let mut check = project.command("check --out out");
    check.args([
        "--start",
        "DB=postgres://app:Hx2Lm9Qa1@localhost/shop node server.js",
    ]);
    check.args(["--reset", "sh -c 'echo mysql -pPg7Wv0 >&2; exit 1'"]);
    let ran = Ran::of(&mut check).exits(2).mentions("the reset failed");
    let all = format!("{ran:?}{:?}", crate::small_site::files(&project, "out"));
    assert!(
        !all.contains("Hx2Lm9Qa1") && !all.contains("Pg7Wv0") && !all.contains("server.js"),
        "{all}"
    );
}

#[test]
fn a_check_that_overwrites_leaves_no_earlier_verdict_when_it_is_killed() {
    let project = Project::new();
    project
        .write("index.html", TOOL)
        .run("check --serve . --out out")
        .exits(0);
    let killed = Ran::of(
        project
            .command("check --out out --overwrite")
            .args(["--start", "kill -9 $PPID"]),
    );
    assert_eq!(killed.code, None);
    assert!(!project.path("out/report.json").exists());
    project.run("report out").exits(2);
}

#[test]
fn a_sign_in_is_saved_for_its_owner_alone_and_is_not_ended_by_a_check() {
    let (signed_in, has_signed_in) = mpsc::channel();
    let sign_in = "<script>localStorage.token = 'stored-0123456789'; const opening = indexedDB.open('auth');
        opening.onupgradeneeded = () => opening.result.createObjectStore('users').put({ name: 'Ada' }, 'me');
        opening.onsuccess = () => fetch('/done')</script>";
    let account = async |headers: HeaderMap| {
        let has_cookie = headers
            .get(header::COOKIE)
            .is_some_and(|cookie| cookie == "session=cookie-0123456789");
        Html(format!(
            "<script>const opening = indexedDB.open('auth');
             opening.onsuccess = () => {has_cookie} && localStorage.token && opening.result.objectStoreNames.length && ['who_am_i', 'sign_out'].map((name) =>
               document.modelContext.registerTool({{ name, description: name, execute: () => localStorage.token }}))</script>"
        ))
    };
    let routes = axum::Router::new()
        .route(
            "/login",
            get(move || {
                std::future::ready((
                    [(header::SET_COOKIE, "session=cookie-0123456789; HttpOnly")],
                    Html(sign_in),
                ))
            }),
        )
        .route(
            "/done",
            get(move || std::future::ready(signed_in.send(()).map_or("Late", |()| "Done"))),
        )
        .route("/", get(account));
    let (_serving, origin) = serve(routes);
    let project = Project::new();
    let words = format!("login {origin}/login --browser-arg=--headless");
    project
        .write("notes.txt", "Mine")
        .run(&format!("{words} --out notes.txt"))
        .exits(2)
        .mentions("never replaced");
    let mut login = project
        .command(&words)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    has_signed_in
        .recv_timeout(std::time::Duration::from_secs(60))
        .unwrap();
    login.stdin.take().unwrap().write_all(b"\n").unwrap();
    Ran::from(login.wait_with_output().unwrap()).exits(0);
    assert_eq!(
        project
            .path("storage-state.json")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );

    let checked = project
        .run(&format!(
            "check {origin} --storage-state storage-state.json --json --out out"
        ))
        .exits(1)
        .mentions("holds the session's token");
    assert!(
        crate::check::outcomes(&checked.json())
            .into_iter()
            .eq([("sign_out", "held_back"), ("who_am_i", "ok")])
    );
    assert!(!(checked.stdout + &project.read("out/sweep.jsonl")).contains("0123456789"));
}
