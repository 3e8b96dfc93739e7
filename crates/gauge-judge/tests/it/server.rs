//! An HTTP server that follows a script, and can misbehave below the level of HTTP.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

#[derive(Clone)]
pub(crate) enum Act {
    /// A status, header lines and a body.
    Answer(u16, String, Vec<u8>),
    HalfABody,
    HangUp,
    Stall,
    /// Sends spaces for ever.
    Pad,
    /// Waits for a slot, works this long in it, and then acts.
    Work(Arc<Semaphore>, Duration, Box<Act>),
}

impl Act {
    pub(crate) fn ok(body: impl ToString) -> Self {
        Self::status(200, body)
    }

    pub(crate) fn status(status: u16, body: impl ToString) -> Self {
        Self::Answer(status, String::new(), body.to_string().into())
    }

    pub(crate) fn with(mut self, header: &str) -> Self {
        if let Self::Answer(_, headers, _) = &mut self {
            *headers += &format!("{header}\r\n");
        }
        self
    }

    /// Spares a test the backoff.
    pub(crate) fn retry_at_once(self) -> Self {
        self.with("retry-after-ms: 0")
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Seen {
    pub(crate) path: String,
    pub(crate) headers: HashMap<String, String>,
    pub(crate) body: Value,
    pub(crate) connection: usize,
    pub(crate) at: Instant,
}

type Script = dyn Fn(usize, &Seen) -> Act + Send + Sync;

pub(crate) struct Server {
    pub(crate) url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Server {
    /// The last act repeats.
    pub(crate) async fn acting(acts: impl Into<Vec<Act>>) -> Self {
        let acts = acts.into();
        Self::start(move |index, _| acts[index.min(acts.len() - 1)].clone()).await
    }

    pub(crate) async fn start(
        script: impl Fn(usize, &Seen) -> Act + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            seen: Arc::default(),
        };
        let (script, seen): (Arc<Script>, _) = (Arc::new(script), server.seen.clone());
        tokio::spawn(async move {
            for connection in 0.. {
                let (stream, _) = listener.accept().await.unwrap();
                tokio::spawn(serve(stream, connection, script.clone(), seen.clone()));
            }
        });
        server
    }

    pub(crate) fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub(crate) fn body(&self, index: usize) -> Value {
        self.seen()[index].body.clone()
    }
}

async fn serve(
    stream: TcpStream,
    connection: usize,
    script: Arc<Script>,
    seen: Arc<Mutex<Vec<Seen>>>,
) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut stream = BufReader::new(stream);
    loop {
        let request = read(&mut stream, connection).await?;
        let mut act = {
            let mut seen = seen.lock().unwrap();
            seen.push(request.clone());
            script(seen.len() - 1, &request)
        };
        if let Act::Work(slots, time, then) = act {
            let _slot = slots.acquire().await.ok()?;
            tokio::time::sleep(time).await;
            act = *then;
        }
        match act {
            Act::Work(..) => unreachable!("work is not nested"),
            Act::Answer(status, headers, body) => {
                let head = format!(
                    "HTTP/1.1 {status} X\r\n{headers}content-length: {}\r\n\r\n",
                    body.len()
                );
                stream.write_all(head.as_bytes()).await.ok()?;
                stream.write_all(&body).await.ok()?;
            }
            Act::HalfABody => {
                let half = b"HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{\"choices\": [";
                return stream.write_all(half).await.ok();
            }
            Act::HangUp => return None,
            Act::Stall => std::future::pending().await,
            Act::Pad => {
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.ok()?;
                loop {
                    stream.write_all(b" ").await.ok()?;
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
            }
        }
    }
}

async fn read(stream: &mut BufReader<TcpStream>, connection: usize) -> Option<Seen> {
    let mut lines = (&mut *stream).lines();
    let path = lines.next_line().await.ok()??.split(' ').nth(1)?.to_owned();
    let mut headers = HashMap::new();
    while let Some((name, value)) = lines.next_line().await.ok()??.split_once(": ") {
        headers.insert(name.to_lowercase(), value.to_owned());
    }
    let length = headers
        .get("content-length")
        .map_or(Some(0), |length| length.parse().ok())?;
    let mut body = vec![0; length];
    stream.read_exact(&mut body).await.ok()?;
    let body = serde_json::from_slice(&body).unwrap_or_default();
    Some(Seen {
        path,
        headers,
        body,
        connection,
        at: Instant::now(),
    })
}
