//! Offers a tool that has refused every call the views that the buttons of its page lead to.

use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::Assessment;

use super::attempts::Choice;
use super::{Explorer, Known, Offer, PageView, Reach, View};

const MOST_PAGES: usize = 3;

impl Known {
    fn has_refused_every_call(&self) -> bool {
        let standing = self.standing();
        !self.is_settled && standing.is_some_and(|tried| tried.assessment == Assessment::Refused)
    }

    /// Its calls after each click, with its likeliest values and then with the next.
    pub(super) fn choices_after_a_click(&self) -> Vec<Choice> {
        let mut choices = Vec::new();
        for pick in 0..2 {
            choices.extend(self.offers_after_a_click.iter().map(|offer| Choice {
                offer: *offer,
                pick,
                ..Choice::default()
            }));
        }
        choices
    }
}

impl Explorer {
    /// The address of a page whose buttons are yet to be tried, and what its tools have complained of.
    pub(in crate::check) fn next_page_to_click(&mut self) -> Option<(String, String)> {
        if self.clicked_pages.len() >= MOST_PAGES {
            return None;
        }
        let mut pages = self
            .tools
            .iter()
            .filter_map(|known| self.page_that_refuses(known));
        let url = pages.find(|url| !self.clicked_pages.iter().any(|clicked| clicked == url))?;
        let refused = self
            .tools
            .iter()
            .filter(|known| self.page_that_refuses(known) == Some(url));
        let complaints = refused.filter_map(|known| Some(known.standing()?.complaint.as_str()));
        let next = (url.to_owned(), Vec::from_iter(complaints).join(" "));
        self.clicked_pages.push(next.0.clone());
        Some(next)
    }

    /// Takes in the page at `url` as it is after a click on `selector`.
    pub(in crate::check) fn add_click(&mut self, url: &str, selector: String, page: PageView) {
        let view = self.views.len();
        let mut tools = Vec::new();
        for index in 0..self.tools.len() {
            let known = &self.tools[index];
            // A click may change a tool's definition, as one that names whose turn it is.
            let is_of_this_page = known
                .offers
                .iter()
                .any(|offer| self.address_of(offer.view) == Some(url));
            if !is_of_this_page {
                continue;
            }
            let Some(tool) = page.manifest.tool(&known.name) else {
                continue;
            };
            tools.push(index);
            if self.page_that_refuses(known) == Some(url) {
                let known = &mut self.tools[index];
                known.offers_after_a_click.push(known.offers.len());
                let (tool, slots) = (tool.clone(), Slot::all_of(tool));
                known.offers.push(Offer { tool, slots, view });
            }
        }
        let reach = Reach::Load {
            url: url.to_owned(),
            through: None,
            open: vec![selector],
        };
        self.views
            .push(View::new(reach, tools, page, self.keeps_sign_in));
    }

    fn page_that_refuses(&self, known: &Known) -> Option<&str> {
        let view = known.offers[known.named_offer.unwrap_or(0)].view;
        let is_loaded = matches!(self.views[view].reach, Reach::Load { through: None, .. });
        let counts = self.options.covers(&known.name) && known.has_refused_every_call();
        if !is_loaded || !counts {
            return None;
        }
        self.address_of(view)
    }
}
