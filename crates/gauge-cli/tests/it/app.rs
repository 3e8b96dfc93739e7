//! A page with a server behind it, which remembers what it was sent.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::ws::WebSocketUpgrade;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{any, get};
use serde_json::{Value, json};

use crate::small_site::{page, serve};
use crate::support::{Project, Ran, Serving};

/// Names under `.example` stand for other people's servers, and lead to this one.
const ONLY_LOOPBACK: &str = "--browser-arg=--host-resolver-rules=MAP *.example 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
const HELPERS: &str = r#"<script>
const post = (url, body = "x") => fetch(url, { method: "POST", body });
const afar = `http://api.tea.example:${location.port}`;
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
</script>"#;

#[derive(Default)]
pub(crate) struct Backend {
    pub(crate) page: Mutex<String>,
    /// As `METHOD HOST PATH TOKEN`, with the `x-token` header.
    log: Mutex<Vec<String>>,
    scones: Mutex<u32>,
    oven: tokio::sync::Mutex<()>,
}

/// `/status/N` answers so; `/scone` gives the last scone, until `/bake`; `/oven/MS` takes that long, one at a time.
pub(crate) struct App {
    pub(crate) project: Project,
    pub(crate) origin: String,
    pub(crate) backend: Arc<Backend>,
    _serving: Serving,
}

impl App {
    pub(crate) fn new(body: &str) -> Self {
        let backend = Arc::new(Backend::default());
        *backend.scones.lock().unwrap() = 1;
        let routes = axum::Router::new()
            .route(
                "/",
                get(|State(it): State<Arc<Backend>>| async move {
                    Html(it.page.lock().unwrap().clone())
                }),
            )
            .route("/oven/{ms}", any(oven))
            .route("/socket", any(socket))
            .fallback(answer)
            .with_state(backend.clone());
        let (_serving, origin) = serve(routes);
        let app = Self {
            project: Project::new(),
            origin,
            backend,
            _serving,
        };
        app.show(body);
        app
    }

    pub(crate) fn show(&self, body: &str) {
        *self.backend.page.lock().unwrap() = page(&[HELPERS, body].concat());
    }

    /// One case for each tool, with these further fields.
    pub(crate) fn cases(&self, cases: impl IntoIterator<Item = (impl AsRef<str>, Value)>) -> &Self {
        let tool = |(name, mut fields): (_, Value)| {
            let name = AsRef::<str>::as_ref(&name);
            fields["text"] = format!("{name} {{}}").into();
            json!({"name": name, "utterances": [fields]})
        };
        self.project.write(
            "suite.json",
            json!({"tools": Vec::from_iter(cases.into_iter().map(tool))}),
        );
        self
    }

    pub(crate) fn command(&self, words: &str) -> std::process::Command {
        let mut command = self
            .project
            .command(&format!("{words} --url {} --suite suite.json", self.origin));
        command.arg(ONLY_LOOPBACK);
        command
    }

    pub(crate) fn run(&self, words: &str) -> Ran {
        Ran::of(&mut self.command(words))
    }

    /// The lines of the log that hold this text.
    pub(crate) fn received(&self, text: &str) -> Vec<String> {
        let log = self.backend.log.lock().unwrap();
        log.iter()
            .filter(|line| line.contains(text))
            .cloned()
            .collect()
    }
}

impl Backend {
    fn note(&self, method: &str, path: &str, headers: &HeaderMap) {
        let header = |name| {
            headers
                .get(name)
                .map_or("-", |value| value.to_str().unwrap())
        };
        let host = header("host").split(':').next().unwrap();
        self.log
            .lock()
            .unwrap()
            .push(format!("{method} {host} {path} {}", header("x-token")));
    }
}

async fn answer(
    State(backend): State<Arc<Backend>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    backend.note(method.as_str(), uri.path(), &headers);
    let mut scones = backend.scones.lock().unwrap();
    let status = match Vec::from_iter(uri.path().split('/').skip(1))[..] {
        ["status", code, ..] => code.parse().unwrap(),
        ["scone"] if std::mem::take(&mut *scones) == 0 => StatusCode::CONFLICT,
        ["bake"] => {
            *scones = 1;
            StatusCode::NO_CONTENT
        }
        ["worker.js"] => {
            let script = "onfetch = (event) => event.respondWith(fetch(event.request)); onactivate = () => clients.claim()";
            return ([("content-type", "text/javascript")], script).into_response();
        }
        _ => StatusCode::OK,
    };
    (
        status,
        [
            ("access-control-allow-origin", "*"),
            ("location", "/log-in"),
        ],
    )
        .into_response()
}

async fn oven(State(backend): State<Arc<Backend>>, Path(ms): Path<u64>) {
    // It goes on when the client has given up, as most servers do.
    let baking = tokio::spawn(async move {
        let _only_one = backend.oven.lock().await;
        tokio::time::sleep(Duration::from_millis(ms)).await;
    });
    baking.await.unwrap();
}

async fn socket(
    State(backend): State<Arc<Backend>>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    backend.note("OPEN", "/socket", &headers);
    upgrade.on_upgrade(|mut socket| async move {
        while let Some(Ok(axum::extract::ws::Message::Text(_))) = socket.recv().await {
            backend.note("SEND", "/socket", &headers);
        }
    })
}

/// Runs `smoke` with one case for each tool, and holds each to its ending.
#[track_caller]
pub(crate) fn assert_endings(app: &App, flags: &str, expected: &[(&str, &str)]) -> Ran {
    app.cases(expected.iter().map(|(tool, _)| (tool, json!({}))));
    let ran = app.run(&format!("smoke --out out --overwrite {flags}"));
    let report = app.project.json("out/report.json");
    let found: Vec<_> = expected
        .iter()
        .map(|(tool, _)| *tool)
        .zip(crate::small_site::endings(&report))
        .collect();
    assert_eq!(found, expected, "{}{}", ran.stdout, ran.stderr);
    ran
}
