//! A person with an assistant, as an agent.

use std::pin::Pin;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};
use tokio::sync::Mutex;

use super::{Agent, AgentTask};

/// Someone at the keyboard, who passes each utterance on to an assistant.
pub struct Person {
    assistant: String,
    prompt: Box<dyn Fn(&str) + Send + Sync>,
    input: Mutex<Lines<BufReader<Stdin>>>,
}

impl Person {
    /// `prompt` shows them what to do. They answer on standard input.
    pub fn new(assistant: String, prompt: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            assistant,
            prompt: Box::new(prompt),
            input: Mutex::new(BufReader::new(tokio::io::stdin()).lines()),
        }
    }
}

impl Agent for Person {
    fn name(&self) -> String {
        self.assistant.clone()
    }

    /// An Enter that came after the next prompt would end that trial.
    fn shutdown_grace(&self) -> Duration {
        Duration::MAX
    }

    fn act(
        &self,
        task: AgentTask,
    ) -> Pin<Box<dyn Future<Output = Result<String, String>> + Send + '_>> {
        Box::pin(async move {
            (self.prompt)(&format!(
                "\nType this into a new conversation with your assistant:\n\n    {}\n\nPress Enter when it has finished, or type s and Enter to skip.",
                task.utterance
            ));
            match self.input.lock().await.next_line().await {
                Ok(Some(answer)) if answer.trim().eq_ignore_ascii_case("s") => {
                    Err("it was skipped".to_owned())
                }
                Ok(Some(_)) => Ok(String::new()),
                _ => Err("the input ended".to_owned()),
            }
        })
    }
}
