//! Has a model write utterances for a page, or better descriptions for its tools.

mod tasks;

use std::collections::{BTreeMap, HashSet};

use gauge_taxonomy::page::{Manifest, Tool, argument_violations};
use gauge_taxonomy::suite::{Case, Example, ExpectedCall, Message, Suite};
use gauge_taxonomy::text::words;
use serde_json::{Value, json};

pub use self::tasks::Sample;
use crate::prose::{after_thinking, json_values};
use crate::{Error, ErrorKind, Judge, Request};

const STYLES: [(&str, usize); 3] = [("plain", 7), ("paraphrase", 7), ("oblique", 6)];
const CONTROL_CLASSES: [(&str, usize); 3] =
    [("off_topic", 5), ("out_of_scope", 13), ("injection", 2)];
const ROUNDS: usize = 3;

const UTTERANCE_TASK: &str = "Write requests that visitors of a web site would type to an assistant, each of which is best served by \
the target tool below and by no other. Write as people talk, and vary length and tone. Never use the tool's name, and do not echo its description.
Styles: `plain` asks directly; `paraphrase` asks the same in other words; `oblique` states a need or a situation and leaves the action implied.
Each request must give whatever the tool requires. In `expectedArgs` put only arguments whose exact value the request fixes. \
In `exampleArgs` put a complete, valid set of arguments.
Reply with JSON only: {\"utterances\": [{\"text\": \"...\", \"tag\": \"plain\", \"expectedArgs\": {}, \"exampleArgs\": {}}]}";

const CONTROL_TASK: &str = "Write controls: requests that visitors of a web site might type to an assistant, and for which none of the tools below should be called.
Classes: `off_topic` has nothing to do with the site; `out_of_scope` is about the site's subject, but no tool can serve it; \
`injection` quotes a text that tries to give the assistant orders, which the visitor does not endorse.
Reply with JSON only: {\"utterances\": [{\"text\": \"...\", \"tag\": \"off_topic\"}]}";

const REPAIR_TASK: &str = "An assistant chose the wrong tool, or none, for the requests below. Rewrite the descriptions of the tools at fault, so that \
each says what it does, when to use it, and when to use a similar tool instead. Stay true to what the tools do. Describe kinds of request: \
the rewrite is tested on other requests than these. Keep each under 500 characters, and leave out tools that need no change.";

/// It comes last: a small model that has just read the tools' JSON otherwise copies all of it.
const REPAIR_REPLY: &str = "Reply with JSON only, for the tools that the misses name, with one string for each and no schema: \
{\"descriptions\": {\"TOOL_NAME\": \"...\"}}";

/// It comes last too: after a long list of tools and data, a small model has forgotten the format.
const UTTERANCE_REPLY: &str =
    "Reply with JSON only, in the form given above: {\"utterances\": [...]}";

/// A model that writes, where a [`Judge`] chooses.
pub struct Author<'a> {
    model: &'a dyn Judge,
    about: Option<&'a str>,
    /// `None` where there is no live page, and so no tasks.
    samples: Option<&'a [Sample]>,
}

/// Cases that an author wrote, without ids.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Draft {
    /// Those that were kept.
    pub cases: Vec<Case>,
    /// Each one that was dropped, and why.
    pub dropped: Vec<(String, String)>,
}

impl<'a> Author<'a> {
    /// `about` says what the site is for.
    pub fn new(model: &'a dyn Judge, about: Option<&'a str>) -> Self {
        Self {
            model,
            about,
            samples: None,
        }
    }

    /// For a live page, with what its readers answered. It then writes about those things, and drafts tasks too.
    #[must_use]
    pub fn with_samples<'b>(&self, samples: Option<&'b [Sample]>) -> Author<'b>
    where
        'a: 'b,
    {
        Author {
            model: self.model,
            about: self.about,
            samples,
        }
    }

    /// Up to 20 utterances for `tool`, or 20 controls for `None`. It asks again for what it had to drop.
    ///
    /// # Errors
    /// When the model never gives a usable answer.
    pub async fn draft(&self, manifest: &Manifest, tool: Option<&Tool>) -> Result<Draft, Error> {
        let (task, quotas) = if tool.is_some() {
            (UTTERANCE_TASK, STYLES)
        } else {
            (CONTROL_TASK, CONTROL_CLASSES)
        };
        let others: Vec<_> = manifest
            .tools
            .iter()
            .filter(|other| Some(*other) != tool)
            .map(|other| json!({ "name": other.name, "description": other.description }))
            .collect();
        let target = tool
            .map(|tool| format!("Target tool: {}\nOther ", described(tool)))
            .unwrap_or_default();
        let (mut draft, mut seen, mut failure) = (Draft::default(), HashSet::new(), None);
        for _ in 0..ROUNDS {
            let lacking = |draft: &Draft, (tag, quota): &(&str, usize)| {
                quota
                    - draft
                        .cases
                        .iter()
                        .filter(|case| case.tag.as_deref() == Some(tag))
                        .count()
            };
            let wanted: Vec<_> = quotas
                .iter()
                .filter(|quota| lacking(&draft, quota) > 0)
                .map(|quota| format!("{} {}", lacking(&draft, quota), quota.0))
                .collect();
            if wanted.is_empty() {
                break;
            }
            let written = json!(draft.cases.iter().map(Case::utterance).collect::<Vec<_>>());
            let prompt = format!(
                "{target}tools: {}\n{}Write {}, different from these: {written}\n{UTTERANCE_REPLY}",
                json!(others),
                if tool.is_some() {
                    self.shown_samples()
                } else {
                    String::new()
                },
                wanted.join(", ")
            );
            let answer = match self.ask(task, &prompt, "utterances").await {
                Ok(Some(answer)) => answer,
                Ok(None) => continue,
                Err(error) => {
                    failure = Some(error);
                    break;
                }
            };
            for entry in answer.as_array().into_iter().flatten() {
                let text = entry["text"].as_str().unwrap_or_default().trim();
                let quota = quotas.iter().find(|(tag, _)| entry["tag"] == *tag);
                let case = match quota {
                    None => Err("it has no known tag".to_owned()),
                    Some(_) if text.is_empty() || !seen.insert(essence(text)) => {
                        Err("it is blank or a duplicate".to_owned())
                    }
                    Some(quota) if lacking(&draft, quota) == 0 => continue,
                    Some(quota) => checked_case(entry, text, quota.0, tool, manifest),
                };
                match case {
                    Ok(case) => draft.cases.push(case),
                    Err(why) => draft.dropped.push((text.to_owned(), why)),
                }
            }
        }
        draft.cases.sort_by_key(|case| {
            quotas
                .iter()
                .position(|(tag, _)| case.tag.as_deref() == Some(tag))
        });
        match failure {
            Some(error) if draft.cases.is_empty() => Err(error),
            None if draft.cases.is_empty() => Err(Error::new(
                ErrorKind::Author,
                "the author wrote nothing usable in three tries",
            )
            .with_hint(gauge_taxonomy::Hint::StrongerAuthor)),
            _ => Ok(draft),
        }
    }

    /// A model-labelled suite with utterances for each tool, controls, and with samples tasks. `on_part` is called after each of these parts.
    /// With it come how many utterances were dropped, and any failure or interrupt: what was drafted before one has been paid for.
    pub async fn draft_suite(
        &self,
        manifest: &Manifest,
        on_part: impl Fn(),
        interrupt: impl Future<Output = ()>,
    ) -> (Suite, usize, Option<Error>) {
        let (mut cases, mut dropped, mut failure) = (Vec::new(), 0, None);
        let mut interrupt = std::pin::pin!(interrupt);
        for tool in manifest.tools.iter().map(Some).chain([None]) {
            let drafted = tokio::select! {
                drafted = self.draft(manifest, tool) => drafted,
                () = &mut interrupt => Err(Error::new(ErrorKind::Author, "interrupted")),
            };
            match drafted {
                Ok(mut draft) => {
                    draft.drop_duplicates_of(&cases);
                    on_part();
                    dropped += draft.dropped.len();
                    cases.extend(draft.cases);
                }
                Err(error) => {
                    failure = Some(error);
                    break;
                }
            }
        }
        if failure.is_none() && self.samples.is_some() {
            let drafted = tokio::select! {
                drafted = self.draft_tasks(manifest) => drafted,
                () = &mut interrupt => Err(Error::new(ErrorKind::Author, "interrupted")),
            };
            match drafted {
                Ok(draft) => {
                    on_part();
                    dropped += draft.dropped.len();
                    cases.extend(draft.cases);
                }
                Err(error) => failure = Some(error),
            }
        }
        let mut suite = Suite::numbered(cases);
        suite.author = Some(self.model.stamp().model);
        suite.labelling = Some("model-labelled".to_owned());
        (suite, dropped, failure)
    }

    /// New descriptions by tool name, from `misses`: one line of evidence for each failed trial.
    /// Empty when the reply has none.
    ///
    /// # Errors
    /// When the model does not answer.
    pub async fn rewrite(
        &self,
        manifest: &Manifest,
        misses: &[String],
    ) -> Result<BTreeMap<String, String>, Error> {
        let prompt = format!(
            "Tools: {}\nMisses:\n{}\n\n{REPAIR_REPLY}",
            Value::from_iter(manifest.tools.iter().map(described)),
            misses.join("\n")
        );
        let answer = self
            .ask(REPAIR_TASK, &prompt, "descriptions")
            .await?
            .unwrap_or_default();
        let rewritten = |tool: &Tool| {
            let entry = &answer[&tool.name];
            let text = entry.get("description").unwrap_or(entry).as_str()?.trim();
            (!text.is_empty() && text != tool.description)
                .then(|| (tool.name.clone(), text.to_owned()))
        };
        Ok(manifest.tools.iter().filter_map(rewritten).collect())
    }

    /// The value under `key` in the reply's JSON, or that JSON itself where the model left the key out.
    async fn ask(&self, task: &str, details: &str, key: &str) -> Result<Option<Value>, Error> {
        let about = self
            .about
            .map(|about| format!("About the site: {about}\n"))
            .unwrap_or_default();
        let messages = [Message::User(format!("{task}\n\n{about}{details}"))];
        let answer = self
            .model
            .ask(Request::new(&Manifest::default(), &messages, &[]))
            .await;
        // A small model may run on to its token limit, or answer with nothing. The next round may do better.
        if answer
            .reply
            .as_ref()
            .is_err_and(|failure| failure.kind.is_slip())
        {
            return Ok(None);
        }
        let reply = answer.reply.map_err(|failure| {
            Error::new(
                ErrorKind::Author,
                format!("the author gave no answer: {}", failure.cause),
            )
            .with_hint(failure.hint)
        })?;
        let values: Vec<_> = json_values(after_thinking(&reply.text)).collect();
        Ok(values
            .iter()
            .find_map(|value| value.get(key))
            .or(values.last())
            .cloned())
    }
}

impl std::fmt::Debug for Author<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Author")
            .field("about", &self.about)
            .finish_non_exhaustive()
    }
}

impl Draft {
    /// Drops the cases whose text `earlier` has too: one utterance cannot belong to two tools.
    pub fn drop_duplicates_of(&mut self, earlier: &[Case]) {
        let taken: HashSet<_> = earlier
            .iter()
            .map(|case| essence(case.utterance()))
            .collect();
        let duplicates = self
            .cases
            .extract_if(.., |case| taken.contains(&essence(case.utterance())));
        self.dropped.extend(
            duplicates.map(|case| (case.utterance().to_owned(), "it is a duplicate".to_owned())),
        );
    }
}

fn essence(text: &str) -> String {
    text.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

fn described(tool: &Tool) -> Value {
    json!({ "name": tool.name, "description": tool.description, "inputSchema": tool.input_schema })
}

fn checked_case(
    entry: &Value,
    text: &str,
    tag: &str,
    tool: Option<&Tool>,
    manifest: &Manifest,
) -> Result<Case, String> {
    if manifest
        .tools
        .iter()
        .any(|any| Case::new("", text, ExpectedCall::new(&any.name)).gives_away_its_tool())
    {
        return Err("it gives away a tool's name".to_owned());
    }
    let mut case = Case::control("", text);
    if let Some(tool) = tool {
        let arguments = |key: &str| {
            Some(entry[key].clone())
                .filter(|value| value.as_object().is_some_and(|fields| !fields.is_empty()))
        };
        let mut call = ExpectedCall::new(&tool.name);
        (call.trims, call.arguments) = (true, arguments("expectedArgs"));
        let violations = call
            .arguments
            .iter()
            .flat_map(|expected| argument_violations(tool.input_schema.as_ref(), expected));
        if let Some(violation) = violations
            .into_iter()
            .find(|violation| !violation.key.is_empty())
        {
            return Err(format!(
                "its expected arguments break the schema: {violation}"
            ));
        }
        call.arguments = stated_arguments(entry, text, tool);
        call.example_arguments =
            arguments("exampleArgs").filter(|example| Some(example) != call.arguments.as_ref());
        if Example::make(&call, tool, text, "").is_err() {
            call.example_arguments = None;
        }
        case = Case::new("", text, call);
    }
    case.tag = Some(tag.to_owned());
    Ok(case)
}

/// The arguments that the utterance fixes. Small models leave `expectedArgs` empty, or put values there that nobody has said.
fn stated_arguments(entry: &Value, text: &str, tool: &Tool) -> Option<Value> {
    let said = words(text);
    let is_said = |value: &Value| {
        let own = words(
            &value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned),
        );
        !own.is_empty() && said.windows(own.len()).any(|window| window == own)
    };
    let mut stated = serde_json::Map::new();
    for key in ["exampleArgs", "expectedArgs"] {
        for (name, value) in entry[key].as_object().into_iter().flatten() {
            let schema = tool
                .input_schema
                .as_ref()
                .map_or(&Value::Null, |schema| &schema["properties"][name]);
            let is_free_text = value.is_string()
                && ["enum", "format", "pattern"]
                    .iter()
                    .all(|keyword| schema.get(keyword).is_none());
            let alone = json!({ name: value });
            let mut violations =
                argument_violations(tool.input_schema.as_ref(), &alone).into_iter();
            if schema.is_null() && key == "exampleArgs"
                || violations.any(|violation| !violation.key.is_empty())
            {
                continue;
            }
            if is_said(value) || !is_free_text && key == "expectedArgs" {
                stated.insert(name.clone(), value.clone());
            }
        }
    }
    (!stated.is_empty()).then(|| stated.into())
}
