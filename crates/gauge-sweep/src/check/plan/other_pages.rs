//! Chooses among the pages of a tool that is on offer on many, and may work on only one.

use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::words::stems;

use super::{Explorer, Known, Offer, Reach};

impl Explorer {
    /// Takes in a refusal such as "Go to /forms first". That page may lie past the first few that offer the tool.
    pub(super) fn offer_on_the_named_page(&mut self, tool: usize, complaint: &str) {
        let is_named = |view: &usize| {
            self.views[*view].tools.contains(&tool) && self.is_named_in(*view, complaint)
        };
        let Some(view) = (0..self.views.len()).find(is_named) else {
            return;
        };
        let known = &mut self.tools[tool];
        if known.offers.iter().all(|offer| offer.view != view) {
            let tool = known.offers[0].tool.clone();
            let slots = Slot::all_of(&tool);
            known.offers.push(Offer { tool, slots, view });
        }
        known.named_offer = known.offers.iter().position(|offer| offer.view == view);
    }

    /// Its offers after the first. One whose address has a word of the tool's name, description or refusal is the likeliest, and then the last.
    pub(super) fn other_offers(&self, known: &Known) -> Vec<usize> {
        let complaint = known.tried.first().map_or("", |tried| &tried.complaint);
        let description = known.offers[0].tool.first_sentence();
        let said = stems(&format!("{} {description} {complaint}", known.name));
        let mut others = Vec::from_iter((1..known.offers.len()).rev());
        others.sort_by_key(|offer| {
            let address = stems(
                self.address_of(known.offers[*offer].view)
                    .unwrap_or_default(),
            );
            !address.iter().any(|word| said.contains(word))
        });
        others
    }

    fn is_named_in(&self, view: usize, text: &str) -> bool {
        let is_part_of_a_path = |letter: char| letter.is_alphanumeric() || "/-_.#".contains(letter);
        let words = text.split(|letter| !is_part_of_a_path(letter));
        let mut paths = words.map(|word| word.trim_end_matches('.'));
        self.address_of(view)
            .is_some_and(|address| address != "/" && paths.any(|path| path == address))
    }

    /// `None` for a view that only a click or a call leads to.
    pub(super) fn address_of(&self, view: usize) -> Option<&str> {
        match &self.views[view].reach {
            Reach::Load { url, open, .. } if open.is_empty() => Some(url),
            _ => None,
        }
    }
}
