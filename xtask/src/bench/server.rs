//! One loopback server for every arm: the site, and a judge that always makes the expected call.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub(super) struct Server(Arc<Shared>, SocketAddr);

struct Shared {
    folder: PathBuf,
    latency: Duration,
    answers: OnceLock<HashMap<String, Value>>,
    traffic: Mutex<Traffic>,
}

/// What an arm really asked for.
#[derive(Default)]
pub(super) struct Traffic {
    /// When each file was loaded, by path and query.
    pub(super) loads: HashMap<String, Vec<Instant>>,
    pub(super) requests: usize,
    /// When each case was first put to the judge.
    pub(super) asked_at: Vec<Instant>,
    asked: HashSet<String>,
}

impl Server {
    pub(super) fn start(folder: PathBuf, latency: Duration) -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let shared = Arc::new(Shared {
            folder,
            latency,
            answers: OnceLock::new(),
            traffic: Mutex::default(),
        });
        let server = Self(shared.clone(), listener.local_addr()?);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || shared.converse(&stream));
            }
        });
        Ok(server)
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.1)
    }

    /// The call to make for each utterance.
    pub(super) fn script(&self, answers: HashMap<String, Value>) {
        self.0.answers.get_or_init(|| answers);
    }

    pub(super) fn take_traffic(&self) -> Traffic {
        std::mem::take(&mut self.0.traffic())
    }
}

impl Shared {
    fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.traffic.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn converse(&self, mut stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(stream);
        loop {
            let lines = reader.by_ref().lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else {
                return Ok(());
            };
            let length = head.iter().find_map(|line| {
                line.to_lowercase()
                    .strip_prefix("content-length:")?
                    .trim()
                    .parse()
                    .ok()
            });
            let mut body = Vec::new();
            reader
                .by_ref()
                .take(length.unwrap_or(0))
                .read_to_end(&mut body)?;
            let answer = match target {
                "/v1/chat/completions" => self.judge(&body),
                _ => self.file(target.trim_start_matches('/')),
            };
            let status = if answer.is_some() {
                "200 OK"
            } else {
                "404 Not Found"
            };
            let (kind, body) = answer.unwrap_or(("text/plain", Vec::new()));
            let head = format!(
                "HTTP/1.1 {status}\r\ncontent-type: {kind}\r\ncontent-length: {}\r\n\r\n",
                body.len()
            );
            stream.write_all(&[head.as_bytes(), &body].concat())?;
        }
    }

    fn file(&self, target: &str) -> Option<(&'static str, Vec<u8>)> {
        self.traffic()
            .loads
            .entry(target.to_owned())
            .or_default()
            .push(Instant::now());
        let path = target.split('?').next()?;
        if path.contains(['\\', ':']) || path.split('/').any(|part| part.starts_with('.')) {
            return None;
        }
        let mut file = self.folder.join(path);
        if file.is_dir() {
            file.push("index.html");
        }
        let kind = match file.extension()?.to_str()? {
            "html" => "text/html; charset=utf-8",
            "js" | "mjs" => "text/javascript; charset=utf-8",
            "css" => "text/css",
            "json" => "application/json",
            "svg" => "image/svg+xml",
            _ => "application/octet-stream",
        };
        Some((kind, std::fs::read(file).ok()?))
    }

    fn judge(&self, body: &[u8]) -> Option<(&'static str, Vec<u8>)> {
        let request: Value = serde_json::from_slice(body).ok()?;
        let last = request["messages"].as_array()?.last()?;
        self.traffic().requests += 1;
        let (message, reason) = if last["role"] == "user" {
            let text = last["content"]
                .as_str()
                .or(last["content"][0]["text"].as_str())?;
            let call = self.answers.get()?.get(text)?;
            let mut tools = request["tools"].as_array()?.iter();
            tools.find(|tool| tool["function"]["name"] == call["tool"])?;
            let mut traffic = self.traffic();
            if traffic.asked.insert(text.to_owned()) {
                traffic.asked_at.push(Instant::now());
            }
            let function =
                json!({ "name": call["tool"], "arguments": call["arguments"].to_string() });
            let call = json!({ "id": "call_1", "type": "function", "function": function });
            (
                json!({ "role": "assistant", "content": null, "tool_calls": [call] }),
                "tool_calls",
            )
        } else {
            (json!({ "role": "assistant", "content": "Done." }), "stop")
        };
        std::thread::sleep(self.latency);
        let reply = json!({
            "id": "scripted", "object": "chat.completion", "created": 0, "model": "scripted",
            "choices": [{ "index": 0, "message": message, "finish_reason": reason }],
            "usage": { "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110 },
        });
        Some(("application/json", reply.to_string().into_bytes()))
    }
}
