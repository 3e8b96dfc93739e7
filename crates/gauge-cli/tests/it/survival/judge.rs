//! A judge that is down, stalls, drops connections or sends half a body.

use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::runtime::Runtime;

use super::*;

/// Its first part is a whole call, of the wrong tool.
const HALF: &str =
    r#"{"choices":[{"message":{"tool_calls":[{"function":{"name":"pay","arguments":"{}"}}]"#;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    Unavailable,
    Stalls,
    Drops,
    BreaksOff,
    EndsEarly,
    StallsInTheBody,
}

impl Fault {
    const ALL: [Self; 6] = [
        Self::Unavailable,
        Self::Stalls,
        Self::Drops,
        Self::BreaksOff,
        Self::EndsEarly,
        Self::StallsInTheBody,
    ];

    async fn commit(self, mut stream: TcpStream) -> std::io::Result<()> {
        let reply = match self {
            Self::Unavailable => {
                "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\n\r\n".to_owned()
            }
            Self::Stalls | Self::Drops => String::new(),
            Self::BreaksOff | Self::StallsInTheBody => {
                format!("HTTP/1.1 200 OK\r\ncontent-length: 999\r\n\r\n{HALF}")
            }
            Self::EndsEarly => format!("HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{HALF}"),
        };
        stream.write_all(reply.as_bytes()).await?;
        if !matches!(self, Self::Stalls | Self::StallsInTheBody) {
            stream.shutdown().await?;
        }
        stream.read_to_end(&mut Vec::new()).await.map(drop)
    }
}

/// Stands before a sound judge, and spoils some connections.
struct Relay {
    flags: String,
    to_spoil: Arc<AtomicUsize>,
    judge: ScriptedJudge,
    runtime: Runtime,
    /// Refuses connections until it listens, and keeps its port meanwhile.
    socket: Option<TcpSocket>,
}

impl Relay {
    fn down() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        Self {
            flags: format!(
                "--judge scripted --base-url http://{}/v1",
                socket.local_addr().unwrap()
            ),
            to_spoil: Arc::default(),
            judge: ScriptedJudge::new(choose),
            runtime: Runtime::new().unwrap(),
            socket: Some(socket),
        }
    }

    fn up(mut self, fault: Fault, connections: usize) -> Self {
        self.to_spoil.store(connections, Ordering::SeqCst);
        let listener = {
            let _inside = self.runtime.enter();
            self.socket.take().unwrap().listen(64).unwrap()
        };
        let (to_spoil, sound) = (
            self.to_spoil.clone(),
            self.judge.base_url.split('/').nth(2).unwrap().to_owned(),
        );
        self.runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(relay(stream, fault, to_spoil.clone(), sound.clone()));
            }
        });
        self
    }
}

async fn relay(
    mut stream: TcpStream,
    fault: Fault,
    to_spoil: Arc<AtomicUsize>,
    sound: String,
) -> std::io::Result<()> {
    // A client's pool may open a connection and never use it. Spoiling that one would cause no retry.
    if stream.peek(&mut [0]).await? == 0 {
        return Ok(());
    }
    let one_less = |left: usize| left.checked_sub(1);
    if to_spoil
        .fetch_update(Ordering::SeqCst, Ordering::SeqCst, one_less)
        .is_ok()
    {
        return fault.commit(stream).await;
    }
    let mut judge = TcpStream::connect(sound).await?;
    tokio::io::copy_bidirectional(&mut stream, &mut judge)
        .await
        .map(drop)
}

fn for_each_fault(test: impl Fn(Fault) + Sync) {
    std::thread::scope(|scope| {
        for fault in Fault::ALL {
            let thread = std::thread::Builder::new().name(format!("{fault:?}"));
            let test = &test;
            thread.spawn_scoped(scope, move || test(fault)).unwrap();
        }
    });
}

#[test]
fn a_fault_that_passes_is_retried_and_no_rate_moves() {
    let expected = unbroken(&shop(), FILE);
    for_each_fault(|fault| {
        let (project, relay) = (shop(), Relay::down().up(fault, 3));
        project
            .run(&format!(
                "{FILE} {} --judge-timeout 2 --out run",
                relay.flags
            ))
            .exits(0);
        assert_eq!(findings(&project, "run"), expected);
        assert!(project.json("run/report.json")["cost"]["retries"].as_u64() >= Some(3));
    });
}

#[test]
fn a_fault_that_lasts_measures_nothing_and_a_resume_fills_it() {
    let expected = super::unbroken_and_gated(&shop());
    for_each_fault(|fault| {
        let (project, relay) = (shop(), Relay::down().up(fault, usize::MAX));
        let run = format!("{FILE} {} --out run", relay.flags);
        project
            .run(&format!(
                "{run} --judge-timeout 0.3 --retries 0 --fail-under 0.9"
            ))
            .exits(2);
        let report = project.json("run/report.json");
        assert_eq!(report["coverage"]["measuredTrials"], 0);
        assert_eq!(report["gate"]["breaches"], json!([]));
        assert!(
            project
                .read("run/sweep.jsonl")
                .contains("judge_unavailable")
        );

        relay.to_spoil.store(0, Ordering::SeqCst);
        project.run(&format!("{run} --resume")).exits(1);
        assert_eq!(findings(&project, "run"), expected);
    });
}

#[test]
fn a_judge_that_is_down_stops_the_run_early_and_says_how_to_go_on() {
    let (project, relay) = (shop(), Relay::down());
    let plan = format!("{FILE} --repeats 20");
    let run = format!(
        "{plan} {} --concurrency 2 --retries 0 --out run",
        relay.flags
    );
    project
        .run(&run)
        .exits(2)
        .mentions("error: stopped")
        .mentions("--resume");
    assert!(project.read("run/sweep.jsonl").lines().count() < 20);

    let _relay = relay.up(Fault::Drops, 0);
    project.run(&format!("{run} --resume")).exits(0);
    assert_eq!(findings(&project, "run"), unbroken(&project, &plan));
}
