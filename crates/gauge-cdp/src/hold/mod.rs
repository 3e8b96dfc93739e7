//! Keeps a page's writes from reaching a server, beneath the page's JavaScript.
//!
//! | Channel | Held by |
//! |---|---|
//! | HTTP, from any page, frame, popup or worker | `Fetch` on the browser's own session: [`Router`] |
//! | WebSockets | A proxy for each context: [`Proxy`] |
//! | WebTransport, and WebRTC over TCP | The same proxy. Chromium has no WebTransport behind one |
//! | WebRTC over UDP | A switch at launch, or else emulated packet loss |
//! | Background Fetch | A switch at launch, or else its removal from each frame |
//!
//! All of them ask one [`Policy`].

mod answers;
mod outgoing;
mod policy;
mod proxy;
mod route;
mod router;

pub(crate) use answers::{Answers, Reply};
pub(crate) use outgoing::Outgoing;
pub use policy::Consent;
pub(crate) use policy::{Click, Policy, Stage};
pub(crate) use proxy::{OnSend, Proxy};
pub(crate) use route::Route;
pub(crate) use router::{Guarded, Router};
