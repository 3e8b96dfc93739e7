//! The parts of a request that depend on earlier requests, or on why the server refused this one.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use serde_json::{Value, json};

use super::failure::is_too_long;
use super::transport::Outgoing;
use super::{Endpoint, Shape};

const SMALLEST_CONTEXT: u64 = 8192;
const ROOM_FOR_A_REPLY: u64 = 4096;
/// Fewer than in prose, since schemas and results are dense.
const BYTES_PER_TOKEN: u64 = 3;
const THINKING_BINDING_BETA: &str = "thinking-binding-controls-2026-08-01";

#[derive(Debug, Default)]
pub(super) struct Adjustments {
    /// It never shrinks, since Ollama loads the model again whenever it changes.
    context: AtomicU64,
    refuses_encrypted_reasoning: AtomicBool,
}

impl Adjustments {
    /// Brings a request in line with what is known, just before it is sent.
    pub(super) fn apply(&self, outgoing: &mut Outgoing, endpoint: &Endpoint) {
        if sets_context(endpoint) {
            let needed = context_for(&outgoing.body, endpoint);
            let context = self.context.fetch_max(needed, Relaxed).max(needed);
            outgoing.body["options"]["num_ctx"] = context.into();
        }
        if self.refuses_encrypted_reasoning.load(Relaxed)
            && let Some(fields) = outgoing.body.as_object_mut()
        {
            fields.remove("include");
        }
    }

    /// Whether the request, refused with these words, is now worth sending again.
    /// A feature is dropped after the provider refuses it, and not by a list of models, which would soon be out of date.
    pub(super) fn learn(
        &self,
        refusal: &str,
        outgoing: &mut Outgoing,
        endpoint: &Endpoint,
    ) -> bool {
        let refusal = refusal.to_lowercase();
        match endpoint.shape {
            Shape::Ollama if sets_context(endpoint) && is_too_long(&refusal) => {
                let doubled = context_for(&outgoing.body, endpoint).saturating_mul(2);
                self.context.fetch_max(doubled, Relaxed);
                outgoing.body["options"]["num_ctx"].as_u64() < Some(doubled)
            }
            // A model that does not reason.
            Shape::Responses if refusal.contains("encrypted content is not supported") => {
                self.refuses_encrypted_reasoning.store(true, Relaxed);
                true
            }
            // The page's tools changed after the model thought. Older models refuse this setting.
            Shape::Anthropic
                if refusal.contains("bound to a different conversation")
                    || refusal.contains("block_binding") =>
            {
                let thinking = &mut outgoing.body["thinking"];
                if !thinking.is_object() {
                    *thinking = json!({ "type": "adaptive" });
                }
                thinking["block_binding"] = json!({ "prefix_mismatch_behavior": "drop_block" });
                outgoing.anthropic_beta = Some(THINKING_BINDING_BETA);
                true
            }
            _ => false,
        }
    }
}

fn sets_context(endpoint: &Endpoint) -> bool {
    let is_given = |options: &Value| options.get("num_ctx").is_some();
    endpoint.shape == Shape::Ollama && !endpoint.extra.get("options").is_some_and(is_given)
}

/// A power of two, so that requests of about one size share it.
fn context_for(body: &Value, endpoint: &Endpoint) -> u64 {
    let bytes = body["messages"].to_string().len() + body["tools"].to_string().len();
    let reply = endpoint.max_tokens.unwrap_or(ROOM_FOR_A_REPLY);
    let tokens = (bytes as u64 / BYTES_PER_TOKEN).saturating_add(reply);
    tokens.clamp(SMALLEST_CONTEXT, 1 << 30).next_power_of_two()
}
