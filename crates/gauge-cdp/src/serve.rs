//! Serves a folder, or files held in memory, on loopback.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::serve::ListenerExt;
use percent_encoding::percent_decode_str;

use crate::error::{Error, ErrorKind, Result};

/// A static server on a free loopback port. It stops when dropped.
#[derive(Debug)]
pub struct Server {
    port: u16,
    task: tokio::task::JoinHandle<()>,
}

enum Files {
    Folder(PathBuf),
    Memory(HashMap<String, Vec<u8>>),
}

impl Server {
    /// Serves `folder`: nothing outside it, and no dotfiles.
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
        Self::start(Files::Folder(root)).await
    }

    /// Serves these contents under these paths.
    ///
    /// # Errors
    /// When no port is free.
    pub async fn memory(
        files: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>,
    ) -> Result<Self> {
        Self::start(Files::Memory(
            files
                .into_iter()
                .map(|(path, content)| (path.into(), content.into()))
                .collect(),
        ))
        .await
    }

    async fn start(files: Files) -> Result<Self> {
        let failed = |error| {
            Error::new(
                ErrorKind::Invalid,
                format!("cannot listen on 127.0.0.1: {error}"),
            )
        };
        let listener = tokio::net::TcpListener::bind(("127.0.0.1", 0))
            .await
            .map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let routes = axum::Router::new()
            .fallback(answer)
            .with_state(Arc::new(files));
        Ok(Self {
            port,
            task: tokio::spawn(async move { drop(axum::serve(listener, routes).await) }),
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

async fn answer(State(files): State<Arc<Files>>, uri: Uri, headers: HeaderMap) -> Response {
    let mut path = percent_decode_str(uri.path())
        .decode_utf8_lossy()
        .trim_start_matches('/')
        .to_owned();
    if path.split(['/', '\\']).any(|part| part.starts_with('.')) {
        return (StatusCode::FORBIDDEN, "Forbidden").into_response();
    }
    if path.is_empty() || path.ends_with('/') {
        path.push_str("index.html");
    }
    let content = match &*files {
        Files::Memory(files) => files.get(&path).cloned(),
        Files::Folder(root) => match root.join(&path).canonicalize() {
            Ok(file) if !is_public(root, &file) => {
                return (StatusCode::FORBIDDEN, "Forbidden").into_response();
            }
            Ok(file) if file.is_dir() => {
                let query = uri
                    .query()
                    .map(|query| format!("?{query}"))
                    .unwrap_or_default();
                return Redirect::temporary(&format!("/{}/{query}", uri.path().trim_matches('/')))
                    .into_response();
            }
            Ok(file) if file.is_file() => tokio::fs::read(file).await.ok(),
            _ => None,
        },
    };
    let Some(content) = content else {
        // An empty answer spares the browser a page that nobody sees.
        let is_page = headers
            .get(header::ACCEPT)
            .is_some_and(|accepted| accepted.as_bytes().starts_with(b"text/html"));
        return (
            StatusCode::NOT_FOUND,
            if is_page { "Not found" } else { "" },
        )
            .into_response();
    };
    let kind = mime_guess::from_path(&path).first_or_octet_stream();
    let charset = if kind.type_() == "text" && std::str::from_utf8(&content).is_ok() {
        "; charset=utf-8"
    } else {
        ""
    };
    (
        [
            (header::CONTENT_TYPE, format!("{kind}{charset}")),
            (header::CACHE_CONTROL, "no-store".to_owned()),
        ],
        content,
    )
        .into_response()
}

/// Judges the file that links lead to.
fn is_public(root: &Path, file: &Path) -> bool {
    file.strip_prefix(root).is_ok_and(|inside| {
        inside
            .iter()
            .all(|part| !part.to_string_lossy().starts_with('.'))
    })
}
