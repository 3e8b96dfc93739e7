//! Turns a plan for one call into a case, with the calls and the pages that must come before it.

use serde_json::Value;

use gauge_taxonomy::suite::{Case, Expectation, ExpectedCall};

use super::{Explorer, Reach};

const MOST_CALLS: usize = 12;

/// One call of a tool.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Plan {
    pub(super) tool: usize,
    /// Which of the places where the tool was seen it is called in.
    pub(super) offer: usize,
    pub(super) arguments: Value,
    /// The tools to call first, each as it is known to work.
    pub(super) needs: Vec<usize>,
    /// The tool that makes the record which this call takes, if that is one of the check's own.
    pub(super) creator: Option<usize>,
}

#[derive(Default)]
struct Route {
    url: Option<String>,
    /// The view that the calls so far end in.
    view: Option<usize>,
    steps: Vec<(usize, ExpectedCall)>,
    sentences: Vec<String>,
}

impl Explorer {
    /// The case, and the tool of each of its calls.
    pub(super) fn case_of(&self, plan: &Plan) -> (Case, Vec<usize>) {
        let mut route = Route::default();
        self.extend(&mut route, plan, None, 0);
        let mut case = Case::control(&self.tools[plan.tool].name, route.sentences.join(" Then: "));
        let (tools, calls): (Vec<_>, Vec<_>) = route.steps.into_iter().unzip();
        case.expected = calls
            .into_iter()
            .map(|call| Expectation::Call(Box::new(call)))
            .collect();
        case.url = route.url;
        (case, tools)
    }

    /// `leads_to` is the view that the call is known to bring about.
    fn extend(&self, route: &mut Route, plan: &Plan, leads_to: Option<usize>, depth: usize) {
        if depth > MOST_CALLS || depth > 0 && route.steps.len() > MOST_CALLS {
            return;
        }
        for need in &plan.needs {
            let is_made = route.steps.iter().any(|(tool, _)| tool == need);
            if let Some(worked) = self.tools[*need].worked.as_ref()
                && !is_made
            {
                self.extend(route, &worked.plan, worked.leads_to, depth + 1);
            }
        }
        let offer = &self.tools[plan.tool].offers[plan.offer];
        let mut call = ExpectedCall::new(&offer.tool.name);
        call.trims = true;
        call.example_arguments = Some(plan.arguments.clone());
        let is_here = |view: usize| match plan.offer {
            0 => self.views[view].tools.contains(&plan.tool),
            _ => view == offer.view,
        };
        if !route.view.is_some_and(is_here) {
            match &self.views[offer.view].reach {
                Reach::After(opener) => self.extend(route, opener, Some(offer.view), depth + 1),
                Reach::Load { url, .. } if route.view.is_some() => call.url = Some(url.clone()),
                Reach::Load {
                    url, through: None, ..
                } => route.url = Some(url.clone()),
                Reach::Load { url, through, .. } => {
                    route.url = through.clone();
                    call.url = Some(url.clone());
                }
            }
            if let Reach::Load { open, .. } = &self.views[offer.view].reach {
                call.open = open.clone();
            }
            route.view = Some(offer.view);
        }
        route.url.take_if(|url| *url == self.start);
        route.view = leads_to.or(route.view);
        route.steps.push((plan.tool, call));
        route.sentences.push(offer.tool.first_sentence());
    }
}
