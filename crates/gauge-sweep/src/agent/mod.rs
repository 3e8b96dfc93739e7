//! Real agents, which act on a page by themselves.

mod command;
mod person;
mod relay;
mod score;

use std::pin::Pin;
use std::time::Duration;

pub use command::CommandAgent;
pub use person::Person;
pub(crate) use score::score;

/// For an agent to end by itself once its trial is decided.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// What an agent is to do, and where.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct AgentTask {
    /// What the user says.
    pub utterance: String,
    /// The browser's DevTools WebSocket, for this task. If the browser was launched for the run
    /// and the agent neither connects here nor calls a tool, the trial is not measured.
    pub cdp_url: String,
    /// The address of the page, which is open.
    pub page_url: String,
}

/// Something that acts on a page by itself: a program, or a person with an assistant.
pub trait Agent: Send + Sync {
    /// Its name in reports.
    fn name(&self) -> String;

    /// How long it may go on once its trial is decided.
    fn shutdown_grace(&self) -> Duration {
        SHUTDOWN_GRACE
    }

    /// What it may echo, and no output may show.
    fn secrets(&self) -> Vec<String> {
        Vec::new()
    }

    /// Resolves when it has finished, with what it said or why it failed. Dropping the future ends it.
    fn act(
        &self,
        task: AgentTask,
    ) -> Pin<Box<dyn Future<Output = Result<String, String>> + Send + '_>>;
}
