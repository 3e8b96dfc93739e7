//! The proxy of one context. It carries the WebSockets, and stops what the page sends on one while that is held.
//!
//! It also carries HTTPS unread, which `Fetch` filters. That cuts WebTransport, which Chromium refuses behind a
//! proxy, and brings WebRTC's TCP connections here. What is withheld ends with the proxy, however we end.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};

use super::{Consent, Policy, Route};
use crate::PageOptions;

const LONGEST_HEAD: usize = 256 << 10;
/// Chromium's bypass rules for this machine.
const LOOPBACK: [&str; 4] = ["localhost", "*.localhost", "127.0.0.1", "[::1]"];
/// Nothing listens there, on whichever machine the browser runs.
const NOWHERE: &str = "http://127.0.0.1:1";

/// Is told the `ws://HOST:PORT` and the length of what a page sends on a socket, before it is let through or held.
pub(crate) type OnSend = Box<dyn Fn(&str, usize) + Send + Sync>;

pub(crate) struct Proxy {
    sockets: String,
    web: String,
    shared: Arc<Shared>,
    _listeners: JoinSet<()>,
}

struct Shared {
    policy: watch::Receiver<Policy>,
    route: Arc<Route>,
    on_send: OnSend,
    /// Each socket's `HOST:PORT`, and the task that carries it.
    open: Mutex<Vec<(String, AbortHandle)>>,
    /// The last host that could not be reached, and why. The browser would only say that a tunnel failed.
    failure: Mutex<Option<(String, String)>>,
}

/// Which of the two ports a connection came to.
#[derive(Clone, Copy, PartialEq)]
enum Port {
    Sockets,
    Web,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Proxy {
    pub(crate) async fn start(
        policy: watch::Receiver<Policy>,
        route: Arc<Route>,
        on_send: OnSend,
    ) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            policy,
            route,
            on_send,
            open: Mutex::default(),
            failure: Mutex::default(),
        });
        let mut listeners = JoinSet::new();
        let mut listen = async |port| {
            let listener = TcpListener::bind(("127.0.0.1", 0)).await?;
            let address = format!("http://{}", listener.local_addr()?);
            listeners.spawn(shared.clone().accept(listener, port));
            io::Result::Ok(address)
        };
        Ok(Self {
            sockets: listen(Port::Sockets).await?,
            web: listen(Port::Web).await?,
            shared,
            _listeners: listeners,
        })
    }

    /// The `proxyServer` and `proxyBypassList` of a context. Without a proxy that the browser can reach, its sockets are cut.
    pub(crate) fn rules(own: Option<&Self>, route: &Route, options: &PageOptions) -> [String; 2] {
        let theirs = |scheme| route.upstream_for(scheme);
        let direct = || "direct://".to_owned();
        let can_chain = theirs("https").is_none_or(|proxy| proxy.starts_with("http://"));
        let https = match own {
            Some(own) if can_chain && options.consent != Consent::AnyHost => own.web.clone(),
            _ => theirs("https").unwrap_or_else(direct),
        };
        let http = theirs("http").unwrap_or_else(direct);
        // Chromium sends WebSockets to the proxy that is listed under `socks`, whatever its protocol.
        let sockets = own.map_or(NOWHERE, |own| &own.sockets);

        // Chromium ignores the scheme of a rule for a block of addresses, which would let its sockets past us.
        let direct_hosts = route.direct_hosts().iter().map(String::as_str);
        let direct_hosts = direct_hosts.filter(|host| !host.contains(['/', '<', ';']));
        let direct_hosts = Vec::from_iter(LOOPBACK.into_iter().chain(direct_hosts));
        let mut bypass = vec!["<-loopback>".to_owned()];
        bypass.extend(direct_hosts.iter().map(|host| format!("http://{host}")));
        if own.is_none_or(|own| https != own.web) {
            bypass.extend(direct_hosts.iter().map(|host| format!("https://{host}")));
        }
        [
            format!("http={http};https={https};socks={sockets}"),
            bypass.join(";"),
        ]
    }

    /// Closes the sockets to `HOST:PORT`, so that what they hold is never sent.
    pub(crate) fn cut(&self, address: &str) {
        let open = locked(&self.shared.open);
        for (_, task) in open.iter().filter(|(own, _)| own == address) {
            task.abort();
        }
    }

    /// Why `host` could not be reached, if it was the last that failed.
    pub(crate) fn failure_of(&self, host: &str) -> Option<String> {
        let (address, why) = locked(&self.shared.failure).clone()?;
        address.starts_with(&format!("{host}:")).then_some(why)
    }
}

impl Shared {
    async fn accept(self: Arc<Self>, listener: TcpListener, port: Port) {
        let mut tunnels = JoinSet::new();
        while let Ok((browser, _)) = listener.accept().await {
            while tunnels.try_join_next().is_some() {}
            tunnels.spawn(self.clone().serve(browser, port));
        }
    }

    async fn serve(self: Arc<Self>, mut browser: TcpStream, port: Port) -> io::Result<()> {
        browser.set_nodelay(true)?;
        let head = read_head(&mut browser).await?;
        let ["CONNECT", address, ..] = Vec::from_iter(head.split(' '))[..] else {
            return Ok(());
        };
        let address = address.to_owned();
        // A name under `invalid` is never looked up (RFC 6761).
        let connected = if address.contains(".invalid:") {
            Err(io::Error::other("net::ERR_NAME_NOT_RESOLVED"))
        } else {
            self.route.connect(&address).await
        };
        let mut server = match connected {
            Ok(server) => server,
            Err(error) => {
                *locked(&self.failure) = Some((address, error.to_string()));
                return browser.write_all(b"HTTP/1.1 502 Bad Gateway\r\n\r\n").await;
            }
        };
        browser.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        if port == Port::Web && opens_with_https(&browser).await? {
            tokio::io::copy_bidirectional(&mut browser, &mut server).await?;
            return Ok(());
        }
        let mut socket = JoinSet::new();
        let task = socket.spawn(self.clone().carry_socket(browser, server, address.clone()));
        {
            let mut open = locked(&self.open);
            open.retain(|(_, task)| !task.is_finished());
            open.push((address, task));
        }
        socket.join_next().await;
        Ok(())
    }

    /// What the server says always reaches the page.
    async fn carry_socket(
        self: Arc<Self>,
        mut browser: TcpStream,
        mut server: TcpStream,
        address: String,
    ) -> io::Result<()> {
        let url = format!("ws://{address}");
        let mut policy = self.policy.clone();
        // Without TLS the opening handshake can be told from the messages, and it is a GET.
        let mut opening = [0; 4];
        if browser.peek(&mut opening).await? == 4 && &opening == b"GET " {
            let head = read_head(&mut browser).await?;
            let http = format!("http://{address}");
            let allowed = policy.wait_for(|policy| !policy.holds_reads_from(&http));
            drop(allowed.await.map_err(io::Error::other)?);
            server.write_all(head.as_bytes()).await?;
        }
        let (mut from_browser, mut to_browser) = browser.split();
        let (mut from_server, mut to_server) = server.split();
        let sending = async {
            let mut bytes = vec![0; 16 << 10];
            loop {
                let length = from_browser.read(&mut bytes).await?;
                if length == 0 {
                    return Ok(());
                }
                (self.on_send)(&url, length);
                let allowed = policy.wait_for(|policy| !policy.holds_writes_to(&url));
                drop(allowed.await.map_err(io::Error::other)?);
                to_server.write_all(&bytes[..length]).await?;
            }
        };
        tokio::select! {
            sent = sending => sent,
            received = tokio::io::copy(&mut from_server, &mut to_browser) => received.map(drop),
        }
    }
}

/// True if the first bytes are a TLS hello that offers HTTP. WebRTC's are not.
async fn opens_with_https(browser: &TcpStream) -> io::Result<bool> {
    const HANDSHAKE: u8 = 22;
    let mut hello = [0; 8 << 10];
    let length = browser.peek(&mut hello).await?;
    let offers_http = hello[..length].windows(8).any(|part| part == b"http/1.1");
    Ok(hello[0] == HANDSHAKE && offers_http)
}

/// Reads up to the empty line that ends an HTTP head, and not a byte further.
pub(super) async fn read_head(stream: &mut TcpStream) -> io::Result<String> {
    let mut head = Vec::new();
    let mut ahead = [0; 2048];
    while !head.ends_with(b"\r\n\r\n") {
        let length = stream.peek(&mut ahead).await?;
        if length == 0 || head.len() > LONGEST_HEAD {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut taken = 0;
        while taken < length && !head.ends_with(b"\r\n\r\n") {
            head.push(ahead[taken]);
            taken += 1;
        }
        stream.read_exact(&mut ahead[..taken]).await?;
    }
    Ok(String::from_utf8_lossy(&head).into_owned())
}
