//! Drafts a suite for a site.

use std::collections::{BTreeSet, HashMap};

use gauge_judge::Author;
use gauge_taxonomy::Hint;
use gauge_taxonomy::suite::Suite;

use super::{Check, Goal};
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
        let held = survey.explorer.held_back().into_iter();
        let held = held.filter(|(_, request)| request.consent_needed() == Hint::AllowWrites);
        let left =
            BTreeSet::from_iter(survey.site.left_behind.iter().map(|left| left.tool.clone()));
        Ok(SuiteDraft {
            unproven: Some(unproven.collect()),
            held_back: held.map(|(tool, _)| tool.to_owned()).collect(),
            left_behind: left.into_iter().collect(),
            ..self.draft_of(Suite::starter_of(
                results.into_iter().map(|result| result.case).collect(),
            ))?
        })
    }

    /// A model-labelled suite, as far as `author` has written it when `interrupt` resolves. No tool is called.
    ///
    /// # Errors
    /// As [`Check::starter`].
    pub async fn authored(
        &self,
        author: &Author<'_>,
        observer: &dyn Observer,
        interrupt: impl Future<Output = ()>,
    ) -> Result<SuiteDraft, Error> {
        let (mut manifest, urls) = match self.max_pages {
            1 => (self.page.tools().await?, HashMap::new()),
            _ => self.finished(Goal::Pages, observer).await?.site.tools(),
        };
        manifest.tools.retain(|tool| !tool.is_for_debugging());
        if manifest.tools.is_empty() {
            return Err(Error::invalid(
                "no page has tools for agents; a lint of the same pages says why",
            ));
        }
        observer.notice(Event::Planned(manifest.tools.len() as u64 + 1));
        let on_part = || observer.notice(Event::Drafted);
        let (mut suite, dropped, failure) = author.draft_suite(&manifest, on_part, interrupt).await;
        for case in &mut suite.cases {
            case.url = case.tool().and_then(|tool| urls.get(tool)).cloned();
        }
        Ok(SuiteDraft {
            dropped,
            failure,
            ..self.draft_of(suite)?
        })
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
