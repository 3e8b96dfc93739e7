//! Tells whether an agent connected. A browser says nothing of its other clients.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};
use url::{Position, Url};

/// A loopback port that leads to a browser, until this is dropped.
pub(super) struct Relay {
    pub(super) url: String,
    was_used: Arc<AtomicBool>,
    serving: JoinHandle<()>,
}

impl Relay {
    pub(super) async fn to(websocket_url: &str) -> io::Result<Self> {
        let url = Url::parse(websocket_url).map_err(io::Error::other)?;
        let browser = url[Position::BeforeHost..Position::AfterPort].to_owned();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let was_used = Arc::<AtomicBool>::default();
        Ok(Self {
            url: format!(
                "ws://{}{}",
                listener.local_addr()?,
                &url[Position::BeforePath..]
            ),
            was_used: was_used.clone(),
            serving: tokio::spawn(async move {
                let mut connections = JoinSet::new();
                while let Ok((agent, _)) = listener.accept().await {
                    connections.spawn(carry(agent, browser.clone(), was_used.clone()));
                }
                // Those that stand outlive a failure to accept another.
                drop(listener);
                connections.join_all().await;
            }),
        })
    }

    pub(super) fn was_used(&self) -> bool {
        self.was_used.load(Ordering::Relaxed)
    }
}

async fn carry(mut agent: TcpStream, browser: String, was_used: Arc<AtomicBool>) -> io::Result<()> {
    let mut browser = TcpStream::connect(browser).await?;
    agent.set_nodelay(true)?;
    browser.set_nodelay(true)?;
    // A check that the port is open sends nothing.
    if agent.peek(&mut [0]).await? > 0 {
        was_used.store(true, Ordering::Relaxed);
    }
    tokio::io::copy_bidirectional(&mut agent, &mut browser)
        .await
        .map(drop)
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.serving.abort();
    }
}
