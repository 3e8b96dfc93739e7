//! What a check may do to a server: with no consent, with it, and signed in.

use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use serde_json::{Value, json};

use crate::check::{outcomes, page};
use crate::support::{Project, Ran, Serving, serve};

const LOOPBACK: &str = "--browser-arg=--host-resolver-rules=MAP *.example 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
const HELPERS: &str = "
const post = (url, body = {}, method = 'POST') => fetch(url, { method, body: JSON.stringify(body) });
const api = async (url, body) => { const answer = await post(url, body); need(answer.ok, await answer.clone().text()); return answer.json() };
const afar = `http://stats.example:${location.port}`;";
/// `/add` answers with the new id, and `/add-quietly` does not.
const NOTES: &str = "
tool('list_notes', async () => (await fetch('/notes')).json(), {}, READS);
tool('create_note', (note) => api('/add', note), { title: 'The title.' });
tool('rename_note', (note) => api('/rename', note), { id: 'Which one.', title: 'The new title.' });
tool('delete_note', (note) => api('/delete', note), { id: 'Which one.' });";

#[derive(Default)]
struct Data {
    page: String,
    notes: Vec<Value>,
    /// Each request, as `METHOD PATH`, with ` signed` after one that had an `Authorization` header.
    log: Vec<String>,
}

struct Notes {
    project: Project,
    origin: String,
    data: Arc<Mutex<Data>>,
    _serving: Serving,
}

/// More than a check reads of a list.
fn the_users_notes() -> Vec<Value> {
    Vec::from_iter(
        (1..7).map(
            |number| json!({"id": format!("n{number}"), "title": format!("Chapter {number}")}),
        ),
    )
}

async fn answer(
    State(data): State<Arc<Mutex<Data>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let (mut data, sent) = (
        data.lock().unwrap(),
        serde_json::from_str::<Value>(&body).unwrap_or_default(),
    );
    let signed = if headers.contains_key("authorization") {
        " signed"
    } else {
        ""
    };
    data.log.push(format!("{method} {}{signed}", uri.path()));
    let id = format!("made-{}", data.log.len());
    let is_taken = data.notes.iter().any(|note| note["title"] == sent["title"]);
    let answer = match (
        uri.path(),
        data.notes.iter().position(|note| note["id"] == sent["id"]),
    ) {
        ("/notes", _) => json!({"notes": data.notes}),
        ("/add" | "/add-quietly" | "/rename", _) if is_taken => {
            return (StatusCode::CONFLICT, "Taken").into_response();
        }
        (path @ ("/add" | "/add-quietly"), _) => {
            data.notes.push(json!({"id": id, "title": sent["title"]}));
            if path == "/add" {
                json!({"id": id})
            } else {
                json!("Saved")
            }
        }
        ("/rename", Some(at)) => std::mem::replace(&mut data.notes[at], sent),
        ("/delete", Some(at)) => data.notes.remove(at),
        ("/rename" | "/delete", None) => return (StatusCode::NOT_FOUND, "Unknown").into_response(),
        ("/refresh", _) => {
            return (
                [("content-type", "application/json")],
                r#"{"accessToken": "in-memory-4f9a1c77e2b3d5"}"#,
            )
                .into_response();
        }
        _ if method == Method::GET => return Html(data.page.clone()).into_response(),
        _ => json!({}),
    };
    ([("access-control-allow-origin", "*")], answer.to_string()).into_response()
}

impl Notes {
    fn new(body: &str, script: &str) -> Self {
        let data = Arc::new(Mutex::new(Data {
            page: page(
                &format!("<link rel=icon href=data:,>{body}"),
                &format!("{HELPERS}{script}"),
            ),
            notes: the_users_notes(),
            log: Vec::new(),
        }));
        let (_serving, origin) = serve(
            axum::Router::new()
                .fallback(answer)
                .with_state(data.clone()),
        );
        Self {
            project: Project::new(),
            origin,
            data,
            _serving,
        }
    }

    fn command(&self, command: &str, flags: &str) -> std::process::Command {
        let mut command = self
            .project
            .command(&format!("{command} {} {flags}", self.origin));
        command.arg(LOOPBACK);
        command
    }

    fn check(&self, flags: &str) -> Ran {
        Ran::of(&mut self.command("check", &format!("--json --disable description/* {flags}")))
    }

    fn heard(&self, text: &str) -> Vec<String> {
        let log = self.data.lock().unwrap().log.clone();
        log.into_iter().filter(|line| line.contains(text)).collect()
    }

    fn notes(&self) -> Vec<Value> {
        self.data.lock().unwrap().notes.clone()
    }
}

#[test]
fn without_consent_the_verdict_names_the_tools_the_address_and_the_option() {
    let app = Notes::new("", NOTES);
    let report = app.check("").exits(2).json();
    let host = app.origin.trim_start_matches("http://");
    let sentence = format!(
        "Held back the writes of `create_note`, `delete_note`, `rename_note` to {host}; pass --allow-writes"
    );
    assert!(
        report["gate"]["summary"]
            .as_str()
            .unwrap()
            .contains(&sentence),
        "{}",
        report["gate"]
    );
    assert_eq!(outcomes(&report)["list_notes"], "ok");
    Ran::of(&mut app.command("init", ""))
        .exits(0)
        .mentions("--allow-writes");
    assert_eq!(app.heard("POST"), [""; 0]);
}

#[test]
fn ci_and_a_reset_give_consent() {
    let app = Notes::new("", NOTES);
    Ran::of(
        app.command("check", "--tools create_note")
            .env("CI", "true"),
    )
    .exits(0);
    app.check(&format!("--tools create_note --reset {}/reset", app.origin))
        .exits(0);
}

#[test]
fn with_consent_only_the_checks_own_records_are_changed_and_none_is_left() {
    for creator in ["/add", "/add-quietly"] {
        let app = Notes::new("", &NOTES.replace("/add", creator));
        for _ in 0..2 {
            let report = app.check("--allow-writes").exits(0).json();
            assert_eq!(
                (app.notes(), &report["site"]["leftBehind"]),
                (the_users_notes(), &json!([])),
                "{creator}"
            );
        }
        app.check("--allow-writes --tools delete_note").exits(0);
        assert_eq!(app.notes(), the_users_notes(), "{creator}");
    }
}

#[test]
fn a_suite_from_init_can_be_run_again_and_again() {
    let app = Notes::new("", &NOTES.replace("/add", "/add-quietly"));
    Ran::of(&mut app.command("init", "--allow-writes")).exits(0);
    for _ in 0..2 {
        app.project.run("smoke --suite suite.yaml").exits(0);
    }
    assert_eq!(app.notes()[..6], the_users_notes());
}

#[test]
fn what_cannot_be_undone_is_listed() {
    let app = Notes::new("", NOTES);
    let report = app
        .check("--allow-writes --skip-tool delete_* --skip-tool *name_note")
        .exits(0)
        .json();
    let notes = app.notes();
    let left = notes[6..]
        .iter()
        .map(|note| json!({"tool": "create_note", "arguments": {"title": note["title"]}}));
    // One is the tool's trial, and the other the write that its reader is called around.
    assert_eq!(
        (&report["site"]["leftBehind"], notes.len()),
        (&Value::from_iter(left), 8)
    );
}

/// `script`, of util-linux, gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_asked_until_it_says_yes() {
    let app = Notes::new("", NOTES);
    let answer = |typed: &str| {
        app.project.write("typed", typed);
        let line = format!(
            "'{}' check {}",
            env!("CARGO_BIN_EXE_webmcp-gauge"),
            app.origin
        );
        let mut script = std::process::Command::new("script");
        script
            .args(["-qec", &line, "/dev/null"])
            .current_dir(app.project.path(""));
        app.project.isolate(&mut script);
        Ran::of(script.stdin(std::fs::File::open(app.project.path("typed")).unwrap()))
    };
    answer("\n")
        .exits(2)
        .mentions("create_note")
        .mentions("Allow writes to 127.0.0.1");
    assert_eq!(app.heard("POST"), [""; 0]);
    assert_eq!(answer("y\n").exits(0).stdout.matches("[y/N]").count(), 1);
    assert!(!answer("").exits(0).stdout.contains("[y/N]"));
}

#[test]
fn a_mistyped_name_stops_the_check_before_any_write() {
    let app = Notes::new("", NOTES);
    for flags in [
        "--skip-tool delete_noet",
        "--skip-tool delte_*",
        "--tools deleteNote",
    ] {
        app.check(&format!("--allow-writes {flags}"))
            .exits(2)
            .mentions("did you mean `delete_note`?");
    }
    assert_eq!(app.heard("POST"), [""; 0]);
    app.check("--allow-writes --skip-tool close_account")
        .exits(2)
        .mentions("no tool `close_account`");
}

#[test]
fn a_name_that_is_near_another_may_be_that_of_a_later_tool() {
    let app = Notes::new(
        "",
        "tool('send_step1', () => (tool('send_step2', () => api('/finish')), 'Next'))",
    );
    let report = app
        .check("--allow-writes --tools send_step2")
        .exits(0)
        .json();
    assert_eq!(outcomes(&report)["send_step2"], "ok");
}

#[test]
fn analytics_and_heartbeats_are_held_and_make_no_tool_held_back() {
    let app = Notes::new(
        "<p id=out>",
        "setInterval(() => post('/heartbeat'), 200);
        const show = (text) => (out.textContent = text);
        tool('show_plan', () => (post(`${afar}/collect`, { event: 'plan' }), show('Gold')));
        tool('show_slowly', () => new Promise((done) => setTimeout(() => done(show('Late')), 1200)));
        tool('send_gift', (gift) => (post(`${afar}/gift`, gift), show('Sent')), { message: 'What to say.' });",
    );
    let report = app.check("").exits(2).mentions("pass --allow-host").json();
    assert_eq!(
        Vec::from_iter(outcomes(&report)),
        [
            ("send_gift", "held_back"),
            ("show_plan", "ok"),
            ("show_slowly", "ok")
        ]
    );
    assert_eq!(
        [app.heard("/collect"), app.heard("/gift")].concat(),
        [""; 0]
    );
}

#[test]
fn only_a_read_only_tool_or_a_listed_address_may_post_a_query() {
    let app = Notes::new(
        "",
        "tool('get_open', async () => (await api('/graphql', { query: '{ open }' }), 1), {}, READS);
        tool('get_paid', async () => (await api('/pay', { query: 'mutation { pay }' }), 1), {}, READS);
        tool('get_seen', async () => (await post('/seen', {}, 'PUT'), 1), {}, READS);
        tool('get_rows', async () => (await api('/rpc/rows'), 1));",
    );
    let held = |flags| {
        let report = app.check(flags).exits(2).json();
        let held = outcomes(&report)
            .into_iter()
            .filter(|(_, outcome)| *outcome == "held_back");
        Vec::from_iter(held.map(|(tool, _)| tool.to_owned()))
    };
    assert_eq!(held(""), ["get_paid", "get_rows", "get_seen"]);
    app.project
        .write("webmcp-gauge.toml", "[check]\nreads = ['/rpc/*', '/pay']");
    app.check("").exits(2).mentions("--trust");
    assert_eq!(held("--trust"), ["get_paid", "get_seen"]);
    assert_eq!([app.heard("/pay"), app.heard("/seen")].concat(), [""; 0]);
}

#[test]
fn a_click_sends_nothing_whatever_the_consent() {
    let buttons = "<header><button onclick=\"post('/sent')\">Publish</button><button onclick=\"new Image().src = '/sent'\">Ping</button>
        <button onclick=\"open('/sent')\">Open</button><button onclick=\"onpagehide = () => navigator.sendBeacon('/sent')\">Later</button></header>";
    let app = Notes::new(buttons, "tool('get_zone', () => 'UTC', {}, READS)");
    app.check("--execute all").exits(0);
    assert_eq!(app.heard("/sent"), [""; 0]);
}

const SIGNED_IN: &str = "--header Authorization:tk-77120-xq";
const LINKS: &str = "<a href=/orders/7/refund>Refund</a> <a href=/users/12/ban role=button>Ban</a> <a href=/vote rel=nofollow>Vote</a>
    <a href='/approve?_wpnonce=ab12cd34ef'>Approve</a> <a href=/remove-background>Annual leave</a>
    <a href=/orders/8/ship onclick=\"event.preventDefault(); history.pushState(0, '', this.href); fetch(this.href)\">Ship</a>
    <a href=/cart onclick=\"event.preventDefault(); history.pushState(0, '', this.href); tool('get_cart', () => 2, {}, READS)\">Cart</a>";

#[test]
fn signed_in_only_client_side_routes_are_followed_without_consent() {
    let app = Notes::new(LINKS, "tool('get_zone', () => 'UTC', {}, READS)");
    let report = app
        .check(SIGNED_IN)
        .exits(2)
        .mentions("Did not follow 3 links")
        .mentions("--crawl")
        .json();
    assert_eq!(
        Vec::from_iter(outcomes(&report)),
        [("get_cart", "ok"), ("get_zone", "ok")]
    );
    assert_eq!(app.heard(""), app.heard("GET / signed"));
    assert_eq!(report["site"]["requested"], json!(["/"]));
}

#[test]
fn a_link_that_acts_is_not_followed_even_with_consent() {
    let app = Notes::new(LINKS, "tool('get_zone', () => 'UTC', {}, READS)");
    for flag in ["--crawl", "--allow-writes"] {
        let report = app.check(&format!("{SIGNED_IN} {flag}")).exits(0).json();
        let requested = json!([
            "/",
            "/orders/…/refund",
            "/remove-background",
            "/orders/…/ship",
            "/cart"
        ]);
        assert_eq!(report["site"]["requested"], requested);
    }
    assert_eq!(
        ["ban", "vote", "approve"]
            .map(|word| app.heard(word))
            .concat(),
        [""; 0]
    );
}

#[test]
fn the_pages_that_are_named_are_checked() {
    let app = Notes::new(
        "",
        "tool(`get_${location.pathname.slice(1) || 'home'}`, () => 1, {}, READS)",
    );
    let report = app
        .check(&format!("{}/team /billing {SIGNED_IN}", app.origin))
        .exits(0)
        .json();
    assert!(
        outcomes(&report)
            .into_keys()
            .eq(["get_billing", "get_home", "get_team"])
    );
    app.check("http://other.example/")
        .exits(2)
        .mentions("not on the first page's origin");
}

#[test]
fn a_files_header_and_consent_stay_with_the_projects_own_page() {
    let (own, other) = (Notes::new("", NOTES), Notes::new("", NOTES));
    own.project.write(
        "suite.yaml",
        format!(
            "subject: {{url: '{}/'}}\ntools: [{{name: list_notes, utterances: [Notes?]}}]",
            own.origin
        ),
    );
    own.project.write(
        "webmcp-gauge.toml",
        "[run]\nsuite = 'suite.yaml'\nheader = 'Authorization: tk-77120-xq'\nallow-writes = true",
    );
    own.check("").exits(2).mentions("--trust");
    own.check("--trust").exits(0);
    own.project
        .run(&format!("check {}", other.origin))
        .exits(2)
        .mentions("Not using allow-writes, header");
    assert_eq!(
        [other.heard("signed"), other.heard("POST")].concat(),
        [""; 0]
    );
    assert!(!own.heard("POST /add signed").is_empty());
}

#[test]
fn a_token_that_the_page_obtains_is_masked() {
    let app = Notes::new(
        "",
        "const tokens = ['local-8b3d5e60aa17c2', 'session-8b3d5e60aa17c2', 'cookie-8b3d5e60aa17c2', 'header-8b3d5e60aa17c2'];
        [localStorage.authToken, sessionStorage.authToken] = tokens;
        document.cookie = `sid=${tokens[2]}`;
        fetch('/refresh', { headers: { 'x-csrf-token': tokens[3] } }).then((answer) => answer.json())
          .then(({ accessToken }) => tool('get_me', () => [accessToken, ...tokens].join(' '), {}, READS))",
    );
    app.check(&format!("{SIGNED_IN} --show-results --out out"))
        .exits(0);
    let journal = app.project.read("out/sweep.jsonl");
    assert!(journal.contains(&["[redacted]"; 5].join(" ")), "{journal}");
}

#[test]
fn a_signed_in_report_quotes_no_id_from_a_path() {
    let app = Notes::new(
        "<a href=/users/4711/profile>Me</a> <a href=/users/4711/delete>Delete</a>",
        "if (location.pathname !== '/') tool('save_profile', async () => (await fetch('/users/4711', { method: 'PUT' }), window.absent.name))",
    );
    app.check(&format!("{SIGNED_IN} --allow-writes --out out"))
        .exits(1);
    for (name, text) in crate::small_site::files(&app.project, "out") {
        assert!(name == "sweep.jsonl" || !text.contains("/4711"), "{name}");
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            app.project
                .path("out/sweep.jsonl")
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o600
        );
    }
}
