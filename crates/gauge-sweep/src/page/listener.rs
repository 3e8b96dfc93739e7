//! Whether the program that listens on a port is one that we started.

use std::collections::HashSet;

/// The ports that were taken before a command started, each with its process.
pub(super) struct Listeners(HashSet<(u16, u32)>);

impl Listeners {
    /// Other users' processes are missing, such as Docker's.
    pub(super) fn now() -> Self {
        let all = listeners::get_all().unwrap_or_default().into_iter();
        let listening = all.filter(|socket| socket.state == listeners::SocketState::Listen);
        Self(
            listening
                .map(|socket| (socket.socket.port(), socket.process.pid))
                .collect(),
        )
    }

    /// True if `port` has been taken since, and only by what the process `command` has started.
    pub(super) fn is_served_by(&self, port: u16, command: u32) -> bool {
        let now = Self::now().0;
        let mut owners = now.iter().filter(|(taken, _)| *taken == port).peekable();
        owners.peek().is_some()
            && owners.all(|owner| !self.0.contains(owner) && descends_from(owner.1, command))
    }
}

/// Only Linux shows a process's parent in a file. Elsewhere it is enough that the listener is new.
fn descends_from(process: u32, command: u32) -> bool {
    if process == command || !cfg!(target_os = "linux") {
        return true;
    }
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    // After the name come the state, the parent and the process group.
    let fields = stat.rsplit_once(')').map_or("", |(_, fields)| fields);
    let ids = Vec::from_iter(
        fields
            .split_whitespace()
            .skip(1)
            .take(2)
            .flat_map(str::parse::<u32>),
    );
    match ids[..] {
        [parent, group] => group == command || descends_from(parent, command),
        _ => false,
    }
}
