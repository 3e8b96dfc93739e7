//! Tells an edit of a page's tools from the live state that their definitions show.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::page::{Manifest, Tool};
use crate::run::Run;
use crate::text::words;
use crate::trial::TrialRecord;

/// Keywords whose values may follow the server's data.
const LIVE: [&str; 7] = [
    "enum", "const", "default", "examples", "minimum", "maximum", "maxItems",
];

impl Manifest {
    /// The first tool that was edited between this and `later`. Numbers in text are live state. Where trials
    /// `have_written` to the server, so are the set of tools, their choices and remarks on how full something is.
    pub fn edited_tool<'a>(&'a self, later: &'a Self, have_written: bool) -> Option<&'a str> {
        let by_name = |manifest: &'a Self| {
            BTreeMap::from_iter(manifest.tools.iter().map(|tool| (tool.name.as_str(), tool)))
        };
        let (before, after) = (by_name(self), by_name(later));
        let mut names = before.keys().chain(after.keys());
        let edited = names.find(|name| match (before.get(*name), after.get(*name)) {
            (Some(one), Some(other)) => !is_same_tool(one, other, have_written),
            _ => !have_written,
        });
        edited.copied()
    }
}

impl Tool {
    /// Whether both have one definition, but for numbers in its text and what it says holds now.
    pub fn is_alike(&self, other: &Self) -> bool {
        self.name == other.name && is_same_tool(self, other, false)
    }
}

fn is_same_tool(one: &Tool, other: &Tool, have_written: bool) -> bool {
    let [one_schema, other_schema] =
        [one, other].map(|tool| tool.input_schema.as_ref().unwrap_or(&Value::Null));
    one.hints() == other.hints()
        && is_same_text(&one.description, &other.description, have_written)
        && is_same_schema(one_schema, other_schema, have_written)
}

fn is_same_schema(one: &Value, other: &Value, have_written: bool) -> bool {
    match (one, other) {
        (Value::String(one), Value::String(other)) => is_same_text(one, other, have_written),
        (Value::Array(one), Value::Array(other)) => {
            // Chromium lists a `<select>`'s options so.
            let lasts = |item: &&Value| !(have_written && item.get("const").is_some());
            let [one, other] = [one, other].map(|items| Vec::from_iter(items.iter().filter(lasts)));
            one.len() == other.len()
                && one
                    .iter()
                    .zip(other)
                    .all(|(one, other)| is_same_schema(one, other, have_written))
        }
        (Value::Object(own), Value::Object(theirs)) => own
            .keys()
            .chain(theirs.keys().filter(|key| !own.contains_key(*key)))
            .all(|key| {
                let is_live = have_written
                    && LIVE.contains(&key.as_str())
                    && !one[key].is_object()
                    && !other[key].is_object();
                is_live || is_same_schema(&one[key], &other[key], have_written)
            }),
        _ => one == other,
    }
}

fn is_same_text(one: &str, other: &str, have_written: bool) -> bool {
    let lasting = |text| lasting_words(text, have_written);
    let shows_state = |text| lasting(text).len() < words(text).len();
    let stems = |text| {
        let words = lasting(text)
            .into_iter()
            .filter(|word| !["is", "are"].contains(&word.as_str()));
        Vec::from_iter(words.map(|word| word.trim_end_matches(['s', 'e', 'i', 'y']).to_owned()))
    };
    one == other || (shows_state(one) || shows_state(other)) && stems(one) == stems(other)
}

/// The words, less numbers and what is said to hold now.
fn lasting_words(text: &str, have_written: bool) -> Vec<String> {
    let is_number = |word: &String| word.contains(char::is_numeric);
    let mut kept = Vec::new();
    for sentence in text
        .split(['\n', '(', ')'])
        .flat_map(|part| part.split(". "))
    {
        // The first sentence says what the tool does.
        let is_a_remark = !kept.is_empty();
        let label = sentence.split_once(": ").map(|(label, _)| words(label));
        let is_now = |word: &String| ["current", "currently", "now"].contains(&word.as_str());
        let words = label
            .filter(|label| label.iter().any(is_now))
            .unwrap_or_else(|| words(sentence));
        let is_amount =
            |word: &String| is_number(word) || ["empty", "no", "none"].contains(&word.as_str());
        if !(have_written && is_a_remark && words.iter().any(is_amount)) {
            let lasting = words
                .into_iter()
                .take_while(|word| !(is_a_remark && word == "currently"));
            kept.extend(lasting.filter(|word| !is_number(word)));
        }
    }
    kept
}

impl Run {
    /// A tool whose definition was one thing early in the run and another late, so that its rates mix two pages.
    /// A definition that comes and goes is the page's own doing.
    pub fn edited_tool(&self) -> Option<&str> {
        if self.manifests().len() < 2 {
            return None;
        }
        let pages: BTreeMap<_, _> = self
            .cases()
            .into_iter()
            .map(|case| (&case.id, &case.url))
            .collect();
        let mut seen: BTreeMap<_, Vec<(&TrialRecord, &Manifest)>> = BTreeMap::new();
        for record in self.records().filter(|record| record.ending.is_ok()) {
            let manifest = record
                .manifest_digest
                .as_ref()
                .and_then(|digest| self.manifests().get(digest));
            let page = seen.entry(pages.get(&record.key.case)).or_default();
            page.extend(manifest.map(|manifest| (record, manifest)));
        }
        let have_written = self.has_written();
        seen.into_values().find_map(|mut trials| {
            // Trials in flight together load in any order.
            trials.sort_by_key(|(record, _)| &record.started_at);
            let first = trials.first()?.1;
            let mut known = BTreeMap::new();
            let edits: Vec<_> = trials
                .iter()
                .map(|(record, manifest)| {
                    *known
                        .entry(&record.manifest_digest)
                        .or_insert_with(|| first.edited_tool(manifest, have_written))
                })
                .collect();
            let switch = edits.iter().position(Option::is_some)?;
            let in_flight = self.header().settings.concurrency.max(1) as usize;
            let comes_back = edits.iter().skip(switch + in_flight).any(Option::is_none);
            edits[switch].filter(|_| !comes_back)
        })
    }
}
