//! Finds where the user's own source defines each tool.
//!
//! The stack of `registerTool` often does not say: it may hold only a shared helper, a loop, or a hook library's effect.
//! So the tool's name is looked for in the scripts too.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use gauge_taxonomy::page::{Capture, Source};
use serde_json::json;

use super::scripts::{Script, is_library, source};
use crate::Page;
use crate::page::view::list;

/// Bytes that are read of a call's arguments, and to either side of a name.
const LONGEST_CALL: usize = 3_000;
const NEARBY: usize = 300;
/// A short name may be quoted all over a bundle.
const MOST_MENTIONS: usize = 200;

/// Something that needs a place: a tool, a refusal, a form, or a use of a removed API, which has no name.
struct Subject {
    name: String,
    stack: Vec<Source>,
}

/// A script's index, and a byte in it.
type Spot = (usize, usize);

/// Each place where one of `names` is a whole string, or a form's `toolname` without quotes.
fn mentions<'a>(scripts: &[Script], names: &HashSet<&'a str>) -> HashMap<&'a str, Vec<Spot>> {
    let longest = names
        .iter()
        .map(|name| name.len())
        .max()
        .unwrap_or(0)
        .min(NEARBY);
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    for (index, Script { text, .. }) in scripts.iter().enumerate() {
        let quoted = text
            .match_indices(['"', '\'', '`'])
            .map(|(at, quote)| (at, 1, quote));
        let bare = text
            .match_indices("toolname=")
            .map(|(at, key)| (at + key.len(), 0, " \r\n>"));
        for (at, opening, closers) in quoted.chain(bare) {
            let rest = &text[at + opening..];
            let end = rest
                .bytes()
                .take(longest + 1)
                .position(|byte| closers.as_bytes().contains(&byte));
            if let Some(name) = end.and_then(|end| names.get(&rest[..end])) {
                found.entry(*name).or_default().push((index, at));
            }
        }
    }
    found
}

/// How much a mention looks like a definition: whether it follows `name:` or the like, and whether a description is near.
fn likeness(text: &str, at: usize) -> (bool, bool) {
    let (from, to) = (
        text.ceil_char_boundary(at.saturating_sub(NEARBY)),
        text.floor_char_boundary(at + NEARBY),
    );
    let before =
        text[from..at].trim_end_matches(|c: char| c.is_whitespace() || "\"'`:=,".contains(c));
    let is_named = ["name", "Name", "NAME"]
        .iter()
        .any(|key| before.ends_with(key));
    (is_named, text[from..to].contains("description"))
}

/// The bytes between the parentheses of the call at `at`.
fn arguments(text: &str, at: usize) -> std::ops::Range<usize> {
    let (mut depth, mut start) = (0, None);
    for (index, byte) in text.bytes().enumerate().skip(at).take(LONGEST_CALL) {
        match byte {
            b'(' => (depth, start) = (depth + 1, start.or(Some(index))),
            b')' if depth <= 1 => return start.unwrap_or(index)..index,
            b')' => depth -= 1,
            _ => {}
        }
    }
    start.map_or(0..0, |start| start..at + LONGEST_CALL)
}

/// The spots that could be each subject's place, the best first.
fn candidates(subjects: &[Subject], scripts: &[Script]) -> Vec<Vec<Spot>> {
    let names = subjects
        .iter()
        .map(|subject| &*subject.name)
        .filter(|name| !name.is_empty());
    let mentions = mentions(scripts, &names.collect());
    let mut by_url: HashMap<_, Vec<_>> = HashMap::new();
    let mut passers: HashMap<_, HashSet<_>> = HashMap::new();
    for (index, script) in scripts.iter().enumerate() {
        by_url.entry(&*script.url).or_default().push(index);
    }
    for subject in subjects {
        for frame in &subject.stack {
            passers
                .entry((&frame.url, frame.line, frame.column))
                .or_default()
                .insert(&subject.name);
        }
    }
    let of = |subject: &Subject| {
        let named = mentions.get(&*subject.name).map_or(&[][..], Vec::as_slice);
        let mut ranked = Vec::new();
        for frame in &subject.stack {
            let mut holders = by_url.get(&*frame.url).into_iter().flatten().rev();
            let Some((index, at)) =
                holders.find_map(|index| Some((*index, scripts[*index].offset_of(frame)?)))
            else {
                continue;
            };
            let is_shared = passers[&(&frame.url, frame.line, frame.column)].len() > 1;
            let names_it = || {
                let inside = arguments(&scripts[index].text, at);
                named
                    .iter()
                    .any(|(other, at)| *other == index && inside.contains(at))
            };
            let rank = match is_shared {
                false if names_it() => 6,
                false => 3,
                true => 0,
            };
            ranked.push((rank, true, (index, at)));
        }
        let on_stack: HashSet<_> = ranked.iter().map(|(.., (index, _))| *index).collect();
        for &(index, at) in named.iter().take(MOST_MENTIONS) {
            let rank = match likeness(&scripts[index].text, at) {
                (true, true) => 5,
                (true, false) => 4,
                (false, true) => 2,
                (false, false) => 1,
            };
            ranked.push((rank, on_stack.contains(&index), (index, at)));
        }
        ranked.sort_by_key(|(rank, is_on_stack, _)| Reverse((*rank, *is_on_stack)));
        ranked.into_iter().map(|(.., spot)| spot).collect()
    };
    subjects.iter().map(of).collect()
}

impl Page {
    /// Points each tool and fault of a capture of this page at the user's own source, through source maps.
    /// [`Page::settle`] does so by itself on a page that is diagnosed.
    pub async fn locate_sources(&self, capture: &mut Capture) {
        let has_forms = !capture.form_faults.is_empty()
            || capture
                .manifest
                .tools
                .iter()
                .any(|tool| tool.form.is_some())
            || capture
                .rejections
                .iter()
                .any(|refused| refused.source.is_none());
        let (subjects, places): (Vec<_>, Vec<_>) = self.subjects(capture).await.into_iter().unzip();
        if subjects.is_empty() {
            return;
        }
        let site = self.tab.state().network.site.clone();
        let frames = subjects.iter().flat_map(|subject| &subject.stack);
        let on_stacks: HashSet<_> = frames.map(|frame| &*frame.url).collect();
        let is_wanted = |url: &str| {
            url.contains("://") && !is_library(url) && (site.holds(url) || on_stacks.contains(url))
        };
        let mut scripts = if has_forms {
            self.documents().await
        } else {
            Vec::new()
        };
        scripts.extend(self.scripts(is_wanted).await);
        let mut candidates = candidates(&subjects, &scripts);
        // Another site's script is the place only of a tool that the page's own never touch.
        let is_foreign = Vec::from_iter(scripts.iter().map(|script| !site.holds(&script.url)));
        candidates
            .iter_mut()
            .for_each(|spots| spots.sort_by_key(|(index, _)| is_foreign[*index]));
        let needed: HashSet<_> = candidates
            .iter()
            .flatten()
            .map(|(index, _)| *index)
            .collect();
        let needed = scripts
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| needed.contains(index));
        futures_util::future::join_all(Vec::from_iter(
            needed.map(|(_, script)| self.fetch_map(script)),
        ))
        .await;
        // The browser forgets a script that has left no function behind.
        let unread = |(subject, spots): (&Subject, &Vec<Spot>)| {
            let frame = subject
                .stack
                .iter()
                .find(|frame| spots.is_empty() && !is_library(&frame.url))?;
            Some(source(&frame.url, frame.line, frame.column))
        };
        let unread = Vec::from_iter(subjects.iter().zip(&candidates).map(unread));
        // A large map takes long enough to decode to stall other pages.
        let found = tokio::task::spawn_blocking(move || {
            let best = |spots: Vec<Spot>| {
                spots
                    .into_iter()
                    .find_map(|(index, at)| scripts[index].source_of(at))
            };
            Vec::from_iter(candidates.into_iter().map(best))
        });
        for ((place, found), unread) in places
            .into_iter()
            .zip(found.await.unwrap_or_default())
            .zip(unread)
        {
            *place = found.or(unread);
        }
    }

    async fn subjects<'a>(
        &self,
        capture: &'a mut Capture,
    ) -> Vec<(Subject, &'a mut Option<Source>)> {
        let records = self.records().await;
        let subject = |name: &str, stack: Vec<Source>, source: &'a mut Option<Source>| {
            let stack = if stack.is_empty() {
                source.iter().cloned().collect()
            } else {
                stack
            };
            (
                Subject {
                    name: name.to_owned(),
                    stack,
                },
                source,
            )
        };
        let recorded = |kind: &str, key: &str, value: &str, source: &Option<Source>| {
            let mut entries = records.iter().flat_map(|record| list(record, kind));
            let entry =
                entries.find(|entry| entry[key] == value && entry["source"] == json!(source));
            entry
                .and_then(|entry| serde_json::from_value(entry["stack"].clone()).ok())
                .unwrap_or_default()
        };
        let (state, mut subjects) = (self.tab.state(), Vec::new());
        for tool in capture
            .manifest
            .tools
            .iter_mut()
            .chain(&mut capture.page_only)
        {
            let known = state.named(&tool.name).find(|known| {
                (known.tool.embedded, &known.tool.origin) == (tool.embedded, &tool.origin)
            });
            let stack = known.map(|known| known.stack);
            subjects.push(subject(
                &tool.name,
                stack.unwrap_or_default(),
                &mut tool.source,
            ));
        }
        for refused in &mut capture.rejections {
            let stack = recorded("rejections", "tool", &refused.tool, &refused.source);
            subjects.push(subject(&refused.tool, stack, &mut refused.source));
        }
        for used in &mut capture.removed_apis {
            let stack = recorded("removedApis", "api", &used.api, &used.source);
            subjects.push(subject("", stack, &mut used.source));
        }
        let faults = capture.form_faults.iter_mut();
        subjects.extend(faults.map(|fault| subject(&fault.form, Vec::new(), &mut fault.source)));
        subjects
    }
}
