//! A loopback site that can misbehave, and remembers what it was asked.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::State;
use axum::http::{HeaderMap, HeaderName, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};

/// On one line, so that a page's own lines keep their numbers.
const PRELUDE: &str = "<!doctype html><link rel=icon href=data:,><script>\
    const tool = (name, execute = () => name, more, options) => document.modelContext.registerTool(\
      { name, description: `Does ${name}.`, execute, ...more }, options);\
    const elsewhere = `http://localhost:${location.port}`;</script><body>";

#[derive(Default)]
struct Shared {
    pages: HashMap<String, String>,
    requests: Mutex<Vec<(String, HeaderMap)>>,
}

/// Any path takes `?status=N`, `?delay=MS`, `?once` and `?header=NAME:VALUE`.
pub(crate) struct Site {
    port: u16,
    shared: Arc<Shared>,
}

impl Site {
    pub(crate) async fn new(pages: &[(&str, &str)]) -> Self {
        let pages = pages.iter().map(|(path, body)| {
            let prelude = if path.contains(".js") { "" } else { PRELUDE };
            (format!("/{path}"), format!("{prelude}{body}"))
        });
        let shared = Arc::new(Shared {
            pages: pages.collect(),
            ..Shared::default()
        });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let routes = axum::Router::new()
            .fallback(answer)
            .with_state(shared.clone());
        tokio::spawn(async { axum::serve(listener, routes).await });
        Self { port, shared }
    }

    pub(crate) fn origin(&self, host: &str) -> String {
        format!("http://{host}:{}", self.port)
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.origin("127.0.0.1"))
    }

    /// The headers of each request for a path.
    pub(crate) fn requests(&self, path: &str) -> Vec<HeaderMap> {
        let requests = self.shared.requests.lock().unwrap();
        let matching = requests.iter().filter(|(asked, _)| asked[1..] == *path);
        matching.map(|(_, headers)| headers.clone()).collect()
    }
}

async fn answer(State(shared): State<Arc<Shared>>, uri: Uri, headers: HeaderMap) -> Response {
    let is_repeat = {
        let mut requests = shared.requests.lock().unwrap();
        let is_repeat = requests.iter().any(|(path, _)| path == uri.path());
        requests.push((uri.path().to_owned(), headers));
        is_repeat
    };
    let mut response =
        Html(shared.pages.get(uri.path()).cloned().unwrap_or_default()).into_response();
    for (key, value) in url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()) {
        match &*key {
            "status" => *response.status_mut() = value.parse::<StatusCode>().unwrap(),
            "delay" => tokio::time::sleep(Duration::from_millis(value.parse().unwrap())).await,
            "once" if is_repeat => *response.status_mut() = StatusCode::GONE,
            "header" => {
                let (name, value) = value.split_once(':').unwrap();
                response
                    .headers_mut()
                    .insert(name.parse::<HeaderName>().unwrap(), value.parse().unwrap());
            }
            _ => {}
        }
    }
    response
}
