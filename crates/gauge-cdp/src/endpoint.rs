//! Finds the WebSocket address of a running browser.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use url::Url;

const LONGEST_ANSWER: usize = 1 << 16;

/// `address` is `ws://…`, `http://HOST:PORT` or `HOST:PORT`.
pub(crate) async fn websocket_url(address: &str) -> Result<String, String> {
    let address = if address.contains("://") {
        address.to_owned()
    } else {
        format!("http://{address}")
    };
    let url = Url::parse(&address).map_err(|error| error.to_string())?;
    match url.scheme() {
        "ws" => return Ok(address),
        "http" => {}
        other => {
            return Err(format!(
                "{other}:// is not supported; reach the browser through a tunnel, as ws:// or http://"
            ));
        }
    }
    let authority = format!(
        "{}:{}",
        url.host_str().unwrap_or_default(),
        url.port().unwrap_or(80)
    );
    let mut stream = TcpStream::connect(&authority)
        .await
        .map_err(|error| error.to_string())?;
    // Chromium refuses a Host that is neither an IP address nor localhost.
    let query = url
        .query()
        .map(|query| format!("?{query}"))
        .unwrap_or_default();
    let request = format!(
        "GET /json/version{query} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
    );
    stream
        .write_all(request.as_bytes())
        .await
        .map_err(|error| error.to_string())?;
    let mut answer = Vec::new();
    while answer.len() < LONGEST_ANSWER
        && stream
            .read_buf(&mut answer)
            .await
            .map_err(|error| error.to_string())?
            > 0
    {
        if let Some(path) = path_in(&String::from_utf8_lossy(&answer), &query) {
            let peer = stream
                .peer_addr()
                .map_or(authority, |peer| peer.to_string());
            return Ok(format!("ws://{peer}{path}"));
        }
    }
    Err("what answers there is not a DevTools endpoint".to_owned())
}

fn path_in(answer: &str, query: &str) -> Option<String> {
    // With debugging switched on at chrome://inspect there is no discovery. The user approves each connection, which then needs no id.
    if answer.split(' ').nth(1) == Some("404") {
        return Some(format!("/devtools/browser{query}"));
    }
    let body: serde_json::Value =
        serde_json::from_str(answer.get(answer.find('{')?..=answer.rfind('}')?)?).ok()?;
    let advertised = Url::parse(body["webSocketDebuggerUrl"].as_str()?).ok()?;
    Some(advertised[url::Position::BeforePath..].to_owned())
}
