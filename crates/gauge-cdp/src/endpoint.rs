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
        if let Some(found) = advertised(&String::from_utf8_lossy(&answer)) {
            let peer = stream
                .peer_addr()
                .map_or(authority, |peer| peer.to_string());
            return Ok(format!(
                "ws://{peer}{}",
                &found[url::Position::BeforePath..]
            ));
        }
    }
    Err("what answers there is not a DevTools endpoint".to_owned())
}

fn advertised(answer: &str) -> Option<Url> {
    let body: serde_json::Value =
        serde_json::from_str(answer.get(answer.find('{')?..=answer.rfind('}')?)?).ok()?;
    Url::parse(body["webSocketDebuggerUrl"].as_str()?).ok()
}
