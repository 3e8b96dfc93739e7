//! The embedded judge: picks the tool whose text is most like the utterance.

mod encoder;
mod files;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use gauge_taxonomy::page::Tool;
use gauge_taxonomy::run::{JudgeKind, JudgeStamp};
use gauge_taxonomy::suite::{Message, ToolCall};
use gauge_taxonomy::trial::{Cause, Reply, Unmeasured};
use serde_json::{Value, json};

use crate::{Answer, Error, ErrorKind, Judge, Request};
use encoder::Encoder;

pub use files::ModelFiles;

/// Below this cosine it calls nothing.
const THRESHOLD: f32 = 0.20;

/// A similarity baseline that needs no key. It selects a tool, and gives no arguments.
pub struct Embedded(Arc<Mutex<Embeddings>>);

struct Embeddings {
    encoder: Encoder,
    known: HashMap<String, Vec<f32>>,
}

impl Embedded {
    /// Reads the model, and checks it.
    ///
    /// # Errors
    /// When a file is missing, or is not the expected one.
    pub fn load(files: &ModelFiles) -> Result<Self, Error> {
        let encoder = Encoder::new(
            &files.read(&files::TOKENIZER)?,
            &files.read(&files::WEIGHTS)?,
        );
        let encoder = encoder.map_err(|error| {
            Error::new(ErrorKind::Model, "cannot load the embedded judge").caused_by(error)
        })?;
        Ok(Self(Arc::new(Mutex::new(Embeddings {
            encoder,
            known: HashMap::new(),
        }))))
    }
}

impl Embeddings {
    fn of(&mut self, text: &str) -> candle_core::Result<&[f32]> {
        if !self.known.contains_key(text) {
            self.known
                .insert(text.to_owned(), self.encoder.embed(text)?);
        }
        Ok(&self.known[text])
    }

    /// `tools` are names with their texts. Of two that are as alike, the first wins.
    fn choose(
        &mut self,
        utterance: &str,
        tools: Vec<(String, String)>,
    ) -> candle_core::Result<Reply> {
        let started = Instant::now();
        let asked = self.of(utterance)?.to_vec();
        let mut ranked = Vec::new();
        for (name, text) in tools {
            ranked.push((
                name,
                self.of(&text)?
                    .iter()
                    .zip(&asked)
                    .map(|(a, b)| a * b)
                    .sum::<f32>(),
            ));
        }
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.truncate(3);
        let chosen = ranked
            .first()
            .filter(|(_, similarity)| *similarity >= THRESHOLD);
        let mut reply = Reply::calling(
            chosen
                .map(|(name, _)| ToolCall::new(name, Value::Null))
                .into_iter()
                .collect(),
        );
        let shown: Vec<_> = ranked
            .iter()
            .map(|(name, similarity)| format!("{name} {similarity:.3}"))
            .collect();
        reply.text = format!("similarity: {}", shown.join(", "));
        reply.elapsed_ms = started.elapsed().as_micros() as f64 / 1000.0;
        Ok(reply)
    }
}

/// The name in words and the description, then each parameter's name, description and choices.
fn tool_text(tool: &Tool) -> String {
    let mut text = format!("{}: {}", in_words(&tool.name), tool.description);
    let properties = tool
        .input_schema
        .as_ref()
        .and_then(|schema| schema["properties"].as_object());
    for (name, property) in properties.into_iter().flatten() {
        text += &format!(
            " {}: {}",
            in_words(name),
            property["description"].as_str().unwrap_or_default()
        );
        for choice in property["enum"].as_array().into_iter().flatten() {
            text += &format!(
                " {}",
                choice
                    .as_str()
                    .map_or_else(|| choice.to_string(), str::to_owned)
            );
        }
    }
    text
}

fn in_words(name: &str) -> String {
    gauge_taxonomy::text::words(name).join(" ")
}

impl Judge for Embedded {
    fn stamp(&self) -> JudgeStamp {
        let mut stamp = JudgeStamp::new(JudgeKind::Embedded, "embedded");
        stamp.prompt = Some("1".to_owned());
        stamp.sampling = json!({ "model": files::MODEL, "threshold": 0.2 });
        stamp
    }

    fn ask<'a>(
        &'a self,
        request: Request<'a>,
    ) -> std::pin::Pin<Box<dyn Future<Output = Answer> + Send + 'a>> {
        let spoken = request.messages.iter().rev().find_map(|message| {
            if let Message::User(text) = message {
                Some(text.clone())
            } else {
                None
            }
        });
        let tools = request
            .tools
            .tools
            .iter()
            .map(|tool| (tool.name.clone(), tool_text(tool)))
            .collect();
        let embeddings = self.0.clone();
        Box::pin(async move {
            let choose = move || {
                embeddings
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .choose(&spoken.unwrap_or_default(), tools)
                    .map_err(|error| error.to_string())
            };
            let chosen = tokio::task::spawn_blocking(choose)
                .await
                .unwrap_or_else(|error| Err(error.to_string()));
            Answer::new(chosen.map_err(|why| {
                Unmeasured::new(
                    Cause::JudgeUnavailable,
                    format!("the embedded judge failed: {why}"),
                )
            }))
        })
    }
}

impl std::fmt::Debug for Embedded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Embedded").finish_non_exhaustive()
    }
}
