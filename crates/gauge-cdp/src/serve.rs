//! Serves a folder on loopback.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use percent_encoding::percent_decode_str;
use tempfile::TempDir;
use tower_http::services::ServeDir;

use crate::error::{Error, ErrorKind, Result};

/// A static server on a free loopback port. It stops when dropped.
#[derive(Debug)]
pub struct Server {
    port: u16,
    task: tokio::task::JoinHandle<()>,
    _copies: Option<TempDir>,
}

impl Server {
    /// Serves `folder`: nothing outside it, and no dotfiles. A navigation to a path with no extension and no file gets its `index.html`.
    ///
    /// # Errors
    /// When it is not a folder.
    pub async fn folder(folder: &Path) -> Result<Self> {
        let root = folder.canonicalize().ok().filter(|root| root.is_dir());
        let root = root.ok_or_else(|| {
            Error::new(
                ErrorKind::Invalid,
                format!("cannot serve {}: it is not a folder", folder.display()),
            )
        })?;
        Self::start(root).await
    }

    /// Serves these contents under these paths.
    ///
    /// # Errors
    /// When no port is free, or the temporary folder cannot be written.
    pub async fn memory(
        files: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>,
    ) -> Result<Self> {
        let write = || {
            let folder = tempfile::tempdir()?;
            for (path, content) in files {
                let file = folder.path().join(path.into());
                file.parent().map(std::fs::create_dir_all).transpose()?;
                std::fs::write(file, content.into())?;
            }
            Ok(folder)
        };
        let folder = write().map_err(|error: std::io::Error| {
            Error::new(ErrorKind::Invalid, "cannot write a page to TMPDIR").caused_by(error)
        })?;
        let mut server = Self::folder(folder.path()).await?;
        server._copies = Some(folder);
        Ok(server)
    }

    async fn start(root: PathBuf) -> Result<Self> {
        let failed =
            |error| Error::new(ErrorKind::Invalid, "cannot listen on 127.0.0.1").caused_by(error);
        let listener = tokio::net::TcpListener::bind(("127.0.0.1", 0))
            .await
            .map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let routes = axum::Router::new()
            .fallback(answer)
            .with_state(Arc::new(root));
        Ok(Self {
            port,
            task: tokio::spawn(async move { drop(axum::serve(listener, routes).await) }),
            _copies: None,
        })
    }

    /// The address of a path and query.
    pub fn url(&self, path: &str) -> String {
        format!(
            "http://127.0.0.1:{}/{}",
            self.port,
            path.trim_start_matches("./").trim_start_matches('/')
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn answer(State(root): State<Arc<PathBuf>>, request: Request) -> Response {
    let path = percent_decode_str(request.uri().path()).decode_utf8_lossy();
    // On Windows such a path would take the root's place, and could name another host.
    if cfg!(windows) && path.contains(['\\', ':']) {
        return (StatusCode::FORBIDDEN, "Forbidden").into_response();
    }
    let mut file = root.join(path.trim_start_matches('/'));
    if path.ends_with('/') {
        file.push("index.html");
    }
    let file = file.canonicalize().ok();
    if path.split(['/', '\\']).any(|part| part.starts_with('.'))
        || file.as_ref().is_some_and(|file| !is_public(&root, file))
    {
        return (StatusCode::FORBIDDEN, "Forbidden").into_response();
    }
    let data = file.and_then(|file| file.metadata().ok());
    let data = data.filter(|data| data.is_file() || data.is_dir() && !path.ends_with('/'));
    if data.as_ref().is_some_and(|data| {
        data.modified()
            .is_ok_and(|time| time < std::time::UNIX_EPOCH)
    }) {
        // `ServeDir` would panic.
        return (
            StatusCode::INTERNAL_SERVER_ERROR,
            "This file is dated before 1970; touch it",
        )
            .into_response();
    }
    // Every method gets the file, as a static page's form may post to one. A redirect from `//name` would lead to another host.
    let place = request
        .uri()
        .path_and_query()
        .map_or("", |place| place.as_str());
    let mut plain = Request::new(Body::empty());
    *plain.uri_mut() = format!("/{}", place.trim_start_matches('/'))
        .parse()
        .unwrap_or_default();
    plain.headers_mut().extend(
        request
            .headers()
            .get(header::RANGE)
            .map(|range| (header::RANGE, range.clone())),
    );
    let accepted = request.headers().get(header::ACCEPT);
    let is_page = accepted.is_some_and(|accepted| accepted.as_bytes().starts_with(b"text/html"));
    // A single-page app has one file for all its routes.
    let is_a_route = is_page
        && data.is_none()
        && request.method() == axum::http::Method::GET
        && !path.rsplit('/').next().unwrap_or_default().contains('.')
        && root
            .join("index.html")
            .canonicalize()
            .is_ok_and(|index| is_public(&root, &index));
    if is_a_route {
        *plain.uri_mut() = axum::http::Uri::from_static("/index.html");
    }
    if (data.is_some() || is_a_route)
        && let Ok(found) = ServeDir::new(&*root).try_call(plain).await
    {
        return labelled(found.map(Body::new)).await;
    }
    // An empty answer spares the browser a page that nobody sees.
    (
        StatusCode::NOT_FOUND,
        if is_page { "Not found" } else { "" },
    )
        .into_response()
}

/// Keeps a file from the cache, and names its encoding, which a browser would otherwise guess.
async fn labelled(response: Response) -> Response {
    let (mut head, body) = response.into_parts();
    head.headers
        .insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    let kind = head
        .headers
        .get(header::CONTENT_TYPE)
        .and_then(|kind| kind.to_str().ok());
    let Some(kind) = kind.filter(|kind| kind.starts_with("text/")) else {
        return Response::from_parts(head, body);
    };
    let content = axum::body::to_bytes(body, usize::MAX)
        .await
        .unwrap_or_default();
    if let (Ok(_), Ok(kind)) = (
        std::str::from_utf8(&content),
        format!("{kind}; charset=utf-8").parse(),
    ) {
        head.headers.insert(header::CONTENT_TYPE, kind);
    }
    Response::from_parts(head, content.into())
}

/// Judges the file that links lead to.
fn is_public(root: &Path, file: &Path) -> bool {
    file.strip_prefix(root).is_ok_and(|inside| {
        inside
            .iter()
            .all(|part| !part.to_string_lossy().starts_with('.'))
    })
}
