//! One DevTools connection: commands with deadlines, and events routed by session.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::conn::Connection;
use chromiumoxide::error::CdpError;
use chromiumoxide::types::{CallId, Message, Response};
use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::error::{Error, ErrorKind, Result};
pub(crate) use crate::event::Event;

/// For commands that the browser answers by itself, whatever a page is doing.
const BROWSER_DEADLINE: Duration = Duration::from_secs(30);
const METHOD_NOT_FOUND: i64 = -32601;

/// Is told of a session's events, and of its children's, before any later reply is delivered.
pub(crate) trait Listener: Send + Sync {
    fn handle(&self, event: &Event);
    /// The error for a command of a session whose renderer has died.
    fn crash(&self) -> Error;
    fn disconnected(&self);
}

enum Request {
    Command {
        session: String,
        method: &'static str,
        params: Value,
        reply: Option<oneshot::Sender<Result<Value>>>,
    },
    Listen(String, Arc<dyn Listener>),
    Forget(Arc<dyn Listener>),
    Close,
}

#[derive(Debug, Clone)]
pub(crate) struct Wire {
    requests: mpsc::UnboundedSender<Request>,
}

/// The session of the browser itself.
pub(crate) const BROWSER: &str = "";

impl Wire {
    pub(crate) async fn connect(url: &str) -> std::result::Result<Self, CdpError> {
        let connection = Connection::<Event>::connect(url).await?;
        let (requests, inbox) = mpsc::unbounded_channel();
        tokio::spawn(
            Driver {
                connection,
                waiting: HashMap::new(),
                listeners: HashMap::new(),
                crashes: HashMap::new(),
            }
            .run(inbox),
        );
        Ok(Self { requests })
    }

    pub(crate) fn is_open(&self) -> bool {
        !self.requests.is_closed()
    }

    /// Sends at once, so that several commands can be in flight before any is awaited.
    pub(crate) fn call(
        &self,
        session: &str,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let (reply, answer) = oneshot::channel();
        self.request(Request::Command {
            session: session.to_owned(),
            method,
            params,
            reply: Some(reply),
        });
        async move { answer.await.unwrap_or_else(|_| Err(Error::lost())) }
    }

    /// A browser that misses the deadline is given up.
    pub(crate) async fn ask_browser(&self, method: &'static str, params: Value) -> Result<Value> {
        tokio::time::timeout(BROWSER_DEADLINE, self.call(BROWSER, method, params))
            .await
            .unwrap_or_else(|_| {
                self.close();
                Err(Error::new(
                    ErrorKind::Lost,
                    format!("the browser did not answer {method} in 30 s"),
                ))
            })
    }

    pub(crate) fn send(&self, session: &str, method: &'static str, params: Value) {
        self.request(Request::Command {
            session: session.to_owned(),
            method,
            params,
            reply: None,
        });
    }

    pub(crate) fn listen(&self, session: &str, listener: Arc<dyn Listener>) {
        self.request(Request::Listen(session.to_owned(), listener));
    }

    pub(crate) fn forget(&self, listener: Arc<dyn Listener>) {
        self.request(Request::Forget(listener));
    }

    pub(crate) fn close(&self) {
        self.request(Request::Close);
    }

    fn request(&self, request: Request) {
        // A closed connection drops the request, and with it the reply that a caller waits for.
        let _ = self.requests.send(request);
    }
}

struct Waiting {
    session: String,
    method: &'static str,
    reply: oneshot::Sender<Result<Value>>,
}

struct Driver {
    connection: Connection<Event>,
    waiting: HashMap<CallId, Waiting>,
    listeners: HashMap<String, Arc<dyn Listener>>,
    /// Each is held until the browser has answered one more command, as its reason comes after it.
    crashes: HashMap<CallId, Event>,
}

impl Driver {
    async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Request>) {
        loop {
            tokio::select! {
                biased;
                request = inbox.recv() => match request {
                    None | Some(Request::Close) => break,
                    Some(request) => self.take(request),
                },
                message = self.connection.next() => match message {
                    Some(Ok(message)) => self.receive(message),
                    Some(Err(CdpError::InvalidMessage(text, _))) => {
                        let fixed = gauge_taxonomy::text::parse_foreign_json(&text).and_then(|value| serde_json::from_value(value).ok());
                        fixed.into_iter().for_each(|message| self.receive(message));
                    }
                    Some(Err(_)) | None => break,
                },
            }
        }
        inbox.close();
        while let Ok(request) = inbox.try_recv() {
            self.take(request);
        }
        self.listeners
            .values()
            .for_each(|listener| listener.disconnected());
    }

    fn take(&mut self, request: Request) {
        match request {
            Request::Command {
                session,
                method,
                params,
                reply,
            } => {
                let target = (!session.is_empty()).then(|| session.clone().into());
                if let (Ok(id), Some(reply)) = (
                    self.connection
                        .submit_command(method.into(), target, params),
                    reply,
                ) {
                    self.waiting.insert(
                        id,
                        Waiting {
                            session,
                            method,
                            reply,
                        },
                    );
                }
            }
            Request::Listen(session, listener) => drop(self.listeners.insert(session, listener)),
            Request::Forget(listener) => {
                let own = self
                    .listeners
                    .extract_if(|_, other| Arc::ptr_eq(other, &listener));
                for session in own.map(|(session, _)| session).collect::<Vec<_>>() {
                    self.abandon(&session, &Error::closed());
                }
            }
            Request::Close => {}
        }
    }

    fn receive(&mut self, message: Message<Event>) {
        match message {
            Message::Event(event) if event.method == "Inspector.targetCrashed" => {
                let method = "Browser.getVersion".into();
                match self.connection.submit_command(method, None, json!({})) {
                    Ok(id) => drop(self.crashes.insert(id, event)),
                    Err(_) => self.deliver(&event),
                }
            }
            // It names a target and no session, so each page looks whether it is meant.
            Message::Event(event) if event.method == "Target.targetCrashed" => {
                self.listeners.values().for_each(|page| page.handle(&event))
            }
            Message::Event(event) => self.deliver(&event),
            Message::Response(response) => match self.crashes.remove(&response.id) {
                Some(crash) => self.deliver(&crash),
                None => self.answer(response),
            },
        }
    }

    fn answer(&mut self, response: Response) {
        let Entry::Occupied(waiting) = self.waiting.entry(response.id) else {
            return;
        };
        let is_own = |crash: &Event| crash.session == waiting.get().session;
        if self.crashes.values().any(is_own) {
            return;
        }
        let Waiting { method, reply, .. } = waiting.remove();
        let answer = match response.error {
            None => Ok(response.result.unwrap_or_default()),
            Some(error) if error.code == METHOD_NOT_FOUND => Err(Error::new(
                ErrorKind::Unsupported,
                format!("the browser lacks {method}"),
            )),
            Some(error) => Err(Error::new(
                ErrorKind::Refused,
                format!("{method}: {}", error.message),
            )),
        };
        let _ = reply.send(answer);
    }

    fn deliver(&mut self, event: &Event) {
        let child = event.params["sessionId"].as_str().unwrap_or_default();
        let is_detachment = event.method == "Target.detachedFromTarget";
        let listener = if is_detachment {
            self.listeners.remove(child)
        } else {
            self.listeners.get(&event.session).cloned()
        };
        if let Some(listener) = listener {
            listener.handle(event);
            if event.method == "Target.attachedToTarget" {
                self.listeners.insert(child.to_owned(), listener);
            } else if event.method == "Inspector.targetCrashed" {
                self.abandon(&event.session, &listener.crash());
            }
        }
        if is_detachment {
            self.abandon(child, &Error::closed());
        }
    }

    /// The browser never answers commands of a session that has crashed or closed.
    fn abandon(&mut self, session: &str, why: &Error) {
        for (_, waiting) in self
            .waiting
            .extract_if(|_, waiting| waiting.session == session)
        {
            let _ = waiting.reply.send(Err(why.clone()));
        }
    }
}
