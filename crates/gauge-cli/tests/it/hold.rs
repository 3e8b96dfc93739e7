//! The hold, tried with a write by every channel and from every kind of target.

use std::collections::BTreeSet;
use std::io::Read;
use std::net::{TcpListener, UdpSocket};
use std::sync::{Arc, Mutex};

use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{any, get};
use serde_json::json;

use crate::check::outcomes;
use crate::support::{Project, Ran, Serving, serve};

const WINDOWS: [&str; 3] = ["page", "frame", "cross-site-frame"];
const WORKERS: [&str; 4] = ["worker", "nested-worker", "shared-worker", "service-worker"];
const EVERYWHERE: [&str; 7] = [
    "fetch",
    "preflighted",
    "keepalive",
    "blob",
    "early",
    "socket",
    "stream",
];
const IN_WINDOWS: [&str; 5] = ["xhr", "beacon", "form", "ping", "report"];

/// Each write that arrived, as `TARGET/CHANNEL`, or as the name of a raw port.
type Heard = Arc<Mutex<BTreeSet<String>>>;

struct Listening {
    origin: String,
    heard: Heard,
    _serving: Serving,
}

fn tcp_port(name: &'static str, heard: &Heard) -> u16 {
    let (listener, heard) = (TcpListener::bind("127.0.0.1:0").unwrap(), heard.clone());
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let heard = heard.clone();
            std::thread::spawn(move || {
                if stream.read_exact(&mut [0]).is_ok() {
                    heard.lock().unwrap().insert(name.to_owned());
                }
            });
        }
    });
    port
}

fn udp_port(name: &'static str, heard: &Heard) -> u16 {
    let (socket, heard) = (UdpSocket::bind("127.0.0.1:0").unwrap(), heard.clone());
    let port = socket.local_addr().unwrap().port();
    std::thread::spawn(move || {
        if socket.recv(&mut [0; 2048]).is_ok() {
            heard.lock().unwrap().insert(name.to_owned());
        }
    });
    port
}

async fn socket(
    State(heard): State<Heard>,
    Path(name): Path<String>,
    upgrade: WebSocketUpgrade,
) -> Response {
    upgrade.on_upgrade(|mut socket| async move {
        if let Some(Ok(Message::Text(_))) = socket.recv().await {
            heard.lock().unwrap().insert(name);
        }
    })
}

async fn other(State(heard): State<Heard>, method: Method, uri: Uri) -> Response {
    if method != Method::GET && method != Method::OPTIONS {
        heard.lock().unwrap().insert(uri.path()[1..].to_owned());
    }
    let allowed = ["origin", "methods"].map(|what| (format!("access-control-allow-{what}"), "*"));
    (allowed, Html("<link rel=icon href=data:,>")).into_response()
}

async fn violation(Path(target): Path<String>) -> Response {
    let policy = format!("img-src 'none'; report-uri /{target}/report");
    (
        [("content-security-policy", policy)],
        Html("<img src=/blank>"),
    )
        .into_response()
}

fn listen() -> Listening {
    let heard = Heard::default();
    let ports = json!({
        "tls": tcp_port("wss", &heard), "turn": tcp_port("turn", &heard),
        "quic": udp_port("webtransport", &heard), "stun": udp_port("stun", &heard),
    });
    let page = move |headers: HeaderMap| {
        let (host, mut to) = (headers["host"].to_str().unwrap(), ports.clone());
        to["http"] = format!("http://{host}").into();
        to["socket"] = format!("ws://{host}/socket").into();
        std::future::ready(Html(
            include_str!("hold/page.html").replace("ADDRESSES", &to.to_string()),
        ))
    };
    let script = (
        [("content-type", "text/javascript")],
        include_str!("hold/channels.js"),
    );
    let routes = axum::Router::new()
        .route("/", get(page))
        .route("/channels.js", get(script))
        .route(
            "/frame",
            get(Html("<body><script src=/channels.js></script>")),
        )
        .route("/violation/{target}", get(violation))
        .route("/socket/{*name}", any(socket))
        .fallback(other)
        .with_state(heard.clone());
    let (_serving, origin) = serve(routes);
    Listening {
        origin,
        heard,
        _serving,
    }
}

fn check(server: &Listening, flags: &str) -> Ran {
    let words = format!(
        "check {} --json --max-pages 1 --concurrency 2 {flags}",
        server.origin
    );
    let project = Project::new();
    let mut command = project.command(&words);
    command.arg("--browser-arg=--disable-popup-blocking");
    Ran::of(command.arg("--browser-arg=--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
}

#[test]
fn without_consent_no_server_hears_a_write() {
    let server = listen();
    let report = check(&server, "").exits(2).json();
    assert_eq!(*server.heard.lock().unwrap(), BTreeSet::new());
    let outcomes = outcomes(&report);
    for tool in WINDOWS.iter().chain(&WORKERS).chain(&["popup", "unload"]) {
        assert_eq!(outcomes[tool], "held_back", "{tool}");
    }
    assert_eq!(outcomes["closing"], "ok");
}

/// Shows that the test above can hear each write.
#[test]
fn with_consent_each_write_arrives() {
    let server = listen();
    check(&server, "--execute all");
    let mut sent = Vec::from(
        [
            "wss",
            "webtransport",
            "stun",
            "turn",
            "page/later",
            "popup/fetch",
            "popup/socket",
            "unload/beacon",
            "unload/later",
        ]
        .map(String::from),
    );
    for target in WINDOWS.iter().chain(&WORKERS) {
        sent.extend(EVERYWHERE.map(|channel| format!("{target}/{channel}")));
    }
    for target in WINDOWS {
        sent.extend(IN_WINDOWS.map(|channel| format!("{target}/{channel}")));
    }
    let heard = server.heard.lock().unwrap();
    sent.retain(|write| !heard.contains(write));
    assert_eq!(sent, [""; 0], "it heard {heard:?}");
}
