//! Notices that a server cut a prompt to fit its context, and still answered.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use gauge_taxonomy::trial::{Cause, Unmeasured};

use super::failure::Failure;
use super::openai;
use super::prompt::Offer;

/// One count may be chance. So many in a row mean that the tools do not fit.
const CUTS_THAT_STOP_A_RUN: u32 = 5;
const SMALLEST_WINDOW: u64 = 512;
const SMALLEST_WINDOW_HALF: u64 = 1000;

#[derive(Debug, Default)]
pub(super) struct CutPrompts {
    in_a_row: AtomicU32,
}

impl CutPrompts {
    /// `read` is the server's count of the prompt's tokens.
    pub(super) fn check(&self, read: u64, offer: &Offer) -> Result<(), Failure> {
        if !was_cut(read, offer) {
            self.in_a_row.store(0, Relaxed);
            return Ok(());
        }
        let cut = Unmeasured::new(
            Cause::JudgePromptCut,
            format!(
                "the judge read only {read} tokens, too few for these tools; raise its context length"
            ),
        ).with_hint(gauge_taxonomy::Hint::UseOllamaApi);
        if self.in_a_row.fetch_add(1, Relaxed) >= CUTS_THAT_STOP_A_RUN - 1 {
            Err(Failure::Refused(cut))
        } else {
            Err(Failure::Final(cut))
        }
    }
}

/// No tokenizer packs eight bytes of prose into a token. Less is proof enough when the count is
/// exactly a window, or is near half of one, which is what Ollama keeps.
fn was_cut(read: u64, offer: &Offer) -> bool {
    let tools = || offer.tools.iter();
    let prose: usize = tools()
        .map(|(name, tool)| name.len() + tool.description.len())
        .sum();
    let schemas = || -> usize {
        tools()
            .filter_map(|(_, tool)| tool.input_schema.as_ref())
            .map(|schema| schema.to_string().len())
            .sum()
    };
    let definitions = || -> usize {
        let definitions = offer.functions("parameters").map(openai::tool);
        definitions.map(|tool| tool.to_string().len()).sum()
    };
    let packs_over = |per_token: u64, bytes: usize| bytes as u64 > read.saturating_mul(per_token);
    let is_a_window = read >= SMALLEST_WINDOW && read.is_power_of_two();
    let is_near_a_window = (11..=17).any(|power| read.abs_diff(1 << power) <= 8);
    is_a_window && packs_over(5, definitions())
        || is_near_a_window && packs_over(6, prose + schemas())
        || read >= SMALLEST_WINDOW_HALF && packs_over(8, prose)
}
