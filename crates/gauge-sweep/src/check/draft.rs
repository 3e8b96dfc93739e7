//! Drafts a suite for a site.

use std::collections::{BTreeSet, HashMap};

use gauge_judge::{Author, Sample};
use gauge_taxonomy::Hint;
use gauge_taxonomy::page::Tool;
use gauge_taxonomy::suite::{Effect, Expectation, Suite};

use super::{Check, Goal, Survey};
use crate::schedule::{Event, Observer};
use crate::{Error, clock};

/// A first suite, for a person to read and edit. It holds no address with a token in it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SuiteDraft {
    /// The suite.
    pub suite: Suite,
    /// The tools for which no call was seen to work. `None` when none was tried.
    pub unproven: Option<Vec<String>>,
    /// Those of them whose writes were held back for want of consent.
    pub held_back: Vec<String>,
    /// The tools whose writes are still on a server.
    pub left_behind: Vec<String>,
    /// How many of an author's utterances were duplicates, gave away a tool's name or broke its schema.
    pub dropped: usize,
    /// Why an author did not finish. What it wrote before that has been paid for, and is in the suite.
    pub failure: Option<gauge_judge::Error>,
}

impl SuiteDraft {
    fn note_writes(&mut self, survey: &Survey) {
        let held = survey.explorer.held_back().into_iter();
        let held = held.filter(|(_, request)| request.consent_needed() == Hint::AllowWrites);
        self.held_back = held.map(|(tool, _)| tool.to_owned()).collect();
        let left = survey.site.left_behind.iter().map(|left| left.tool.clone());
        self.left_behind = BTreeSet::from_iter(left).into_iter().collect();
    }
}

/// What the page's readers answered, for an author to write about things that exist. A signed-in user's data stays here.
fn samples(survey: &Survey) -> Vec<Sample> {
    if survey.settings.hides_results() {
        return Vec::new();
    }
    let results = survey.explorer.results();
    let reads = results
        .iter()
        .filter(|result| result.record.passes() && result.record.mark.is_none());
    let last_calls = reads.filter_map(|result| {
        Some((
            result.record.made().next_back()?,
            result.record.manifest.as_ref()?,
        ))
    });
    last_calls
        .filter(|(made, tools)| tools.tool(&made.call.tool).is_some_and(Tool::is_a_reader))
        .filter_map(|(made, _)| Some((made.call.clone(), made.execution.as_ref()?.normalised())))
        .collect()
}

impl Check {
    /// A starter suite, with the calls that were found to work. For a manifest, the arguments are made up.
    ///
    /// # Errors
    /// When the first page does not load, or there are no tools.
    pub async fn starter(&self, observer: &dyn Observer) -> Result<SuiteDraft, Error> {
        if self.page.live().is_none() {
            return self.draft_of(Suite::starter(
                &self.page.tools().await?,
                &clock::tomorrow(),
            ));
        }
        let survey = self.finished(Goal::Calls, observer).await?;
        let results = survey.explorer.results();
        if results.is_empty() {
            return Err(self.page.lacks_tools(&survey.site.pages[0].capture));
        }
        let failed = results.iter().filter(|result| !result.record.passes());
        let unproven = failed.filter_map(|result| result.case.tool().map(str::to_owned));
        let mut draft = SuiteDraft {
            unproven: Some(unproven.collect()),
            ..self.draft_of(Suite::starter_of(
                results
                    .into_iter()
                    .map(|result| survey.case_of(result))
                    .collect(),
            ))?
        };
        draft.note_writes(&survey);
        Ok(draft)
    }

    /// A model-labelled suite, as far as `author` has written it when `interrupt` resolves.
    /// The tools are first called as for a [starter](Check::starter), so that it can write about what the page holds.
    ///
    /// # Errors
    /// As [`Check::starter`].
    pub async fn authored(
        &self,
        author: &Author<'_>,
        observer: &dyn Observer,
        interrupt: impl Future<Output = ()>,
    ) -> Result<SuiteDraft, Error> {
        let mut survey = None;
        if self.page.live().is_some() {
            survey = Some(self.finished(Goal::Calls, observer).await?);
        }
        let (mut manifest, urls) = match &survey {
            Some(survey) => survey.site.tools(),
            None => (self.page.tools().await?, HashMap::new()),
        };
        manifest.tools.retain(|tool| !tool.is_for_debugging());
        if manifest.tools.is_empty() {
            return Err(Error::invalid(
                "no page has tools for agents; a lint of the same pages says why",
            ));
        }
        let samples = self.secrets.redacted(&survey.as_ref().map(samples));
        let samples = samples.map_err(|error| Error::invalid(error.to_string()))?;
        let parts = manifest.tools.len() + 1 + usize::from(samples.is_some());
        observer.notice(Event::Planned(parts as u64));
        let author = author.with_samples(samples.as_deref());
        let on_part = || observer.notice(Event::Drafted);
        let (mut suite, dropped, failure) = author.draft_suite(&manifest, on_part, interrupt).await;
        for case in &mut suite.cases {
            case.url = case.tool().and_then(|tool| urls.get(tool)).cloned();
            if let Some((survey, Expectation::Call(call))) =
                survey.as_ref().zip(case.expected.last_mut())
            {
                call.effect = survey
                    .shown_arguments
                    .get(&call.tool)
                    .map(|argument| Effect::showing(argument));
            }
        }
        let mut draft = SuiteDraft {
            dropped,
            failure,
            ..self.draft_of(suite)?
        };
        survey.iter().for_each(|survey| draft.note_writes(survey));
        Ok(draft)
    }

    fn draft_of(&self, mut suite: Suite) -> Result<SuiteDraft, Error> {
        self.secrets.extend(self.page.secrets());
        let subject = self.page.subject()?;
        let can_be_committed =
            self.page.live().is_some() && self.secrets.redact(&subject.url) == subject.url;
        suite.name = self.page.name.clone();
        suite.url = can_be_committed.then_some(subject.url);
        Ok(SuiteDraft {
            suite,
            ..SuiteDraft::default()
        })
    }
}
