//! Reads every result for what should not be in one.

use gauge_cdp::Watched;
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::{Assessment, Execution, Fate, Request, RequestKind};
use gauge_taxonomy::words::{self, Vocabulary, stems};

use super::Experiments;
use super::answer::{Answer, Leaf, as_text, occurrences};
use super::around::Around;
use super::lab::Observed;
use crate::check::plan::Subject;

const MISSING_VALUES: [&str; 3] = ["undefined", "NaN", "Invalid Date"];
const SHORTEST_TOKEN: usize = 16;

/// The first of [`MISSING_VALUES`] that `text` holds more often than `known` does.
fn missing_value_in(text: &str, known: &str) -> Option<&'static str> {
    MISSING_VALUES
        .into_iter()
        .find(|word| text.contains(word) && occurrences(text, word) > occurrences(known, word))
}

/// What kind of secret a value is, if its form shows that it is one.
fn secret_in(leaf: &Leaf, tokens: &[String]) -> Option<&'static str> {
    let text = leaf.value.as_str()?;
    let is_a_hash = |word: &str| {
        let is_bcrypt = ["$2a$", "$2b$", "$2y$"]
            .iter()
            .any(|start| word.starts_with(start))
            && word.len() == 60;
        let starts = [
            "$argon2",
            "$scrypt$",
            "$pbkdf2",
            "pbkdf2_sha",
            "pbkdf2:sha",
            "scrypt:",
            "argon2$",
            "$6$",
            "$5$",
            "$y$",
        ];
        is_bcrypt
            || word.len() >= 48
                && word.matches('$').count() >= 2
                && starts.iter().any(|start| word.starts_with(start))
    };
    let is_a_digest = text.len() >= 32
        && text
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || byte == b':');
    let key_has_a_body = text
        .split_once("PRIVATE KEY-----")
        .is_some_and(|(start, body)| start.contains("-----BEGIN") && body.len() > 60);
    if text.split([' ', '"', '\n']).any(is_a_hash)
        || is_a_digest && stems(leaf.key).iter().any(|word| word == "password")
    {
        Some("a password hash")
    } else if key_has_a_body {
        Some("a private key")
    } else if tokens
        .iter()
        .any(|token| token.len() >= SHORTEST_TOKEN && text.contains(token.as_str()))
    {
        Some("the session's token")
    } else {
        None
    }
}

/// A GET that found nothing, although it asked for nothing in particular.
fn missing_endpoint(execution: &Execution) -> Option<&Request> {
    let is_lost = |request: &&Request| {
        request.status == Some(404)
            && request.kind == RequestKind::Data
            && request.awaited
            && !request.carries_arguments
    };
    let has_other_source =
        execution.activity.requests.iter().any(|request| {
            request.is_to_own_server() && request.has_succeeded() && request.awaited
        });
    if has_other_source {
        return None;
    }
    execution
        .activity
        .own_failures()
        .find(|request| !request.is_write() && is_lost(request))
}

impl Experiments<'_> {
    /// Takes in the trial of a tool, as the first of its calls.
    pub(super) fn note_trial(&self, subject: &Subject) {
        let Some((made, execution)) = subject.record.made().next_back().zip(subject.execution())
        else {
            return;
        };
        let answer = Answer::of(execution);
        if subject.works() {
            self.log()
                .note_answer(subject, &made.call.arguments, execution, &answer);
            self.note_secrets(subject, &answer);
        }
        self.note_missing_endpoint(subject, subject, execution, &answer);
    }

    pub(super) fn note_call(&self, subject: &Subject, observed: &Observed) {
        self.note_call_by(subject, subject, observed);
    }

    /// Takes in a call of `subject` that the experiments on `seen_by` have made.
    pub(super) fn note_call_by(&self, seen_by: &Subject, subject: &Subject, observed: &Observed) {
        let Observed {
            call,
            answer,
            watched,
            ..
        } = observed;
        self.note_missing_endpoint(seen_by, subject, &observed.execution, answer);
        self.note_missing_await(subject, observed);
        if !observed.has_worked() {
            return;
        }
        if !subject.has_a_longer_set_up {
            self.log()
                .note_answer(subject, &call.arguments, &observed.execution, answer);
        }
        self.note_secrets(subject, answer);
        if let Some(what) = oddity(observed, watched) {
            let message = format!(
                "{} answers {}, in which {what}",
                self.say(call),
                self.quote(answer)
            );
            self.log().suspect(
                seen_by,
                "",
                Symptom::new(SymptomKind::MissingValue, &subject.tool.name, message),
            );
        }
    }

    pub(super) fn note_missing_await(&self, subject: &Subject, observed: &Observed) {
        let Some(field) = observed.watched.read_from_promises.first() else {
            return;
        };
        let call = self.say(&observed.call);
        let message = match field.as_str() {
            "toJSON" => {
                format!("{call} turns a promise into JSON, which gives `{{}}`, and never awaits it")
            }
            field => format!(
                "{call} reads `{field}` from a promise, which gives `undefined`, and never awaits it"
            ),
        };
        let mut symptom = Symptom::new(SymptomKind::MissingValue, &subject.tool.name, message);
        symptom.fix = Some("`await` the promise".to_owned());
        self.log().confirm("", symptom);
    }

    pub(super) fn note_missing_endpoint(
        &self,
        seen_by: &Subject,
        subject: &Subject,
        execution: &Execution,
        answer: &Answer,
    ) {
        let has_nothing = answer.is_empty() || !answer.is_data() || execution.failure().is_some();
        if let Some(request) = missing_endpoint(execution)
            && subject.only_reads()
            && has_nothing
            && subject.assessment != Assessment::Broken
        {
            let message = format!(
                "`{}` has nothing to answer with, as {}, an address that holds no argument",
                subject.tool.name,
                self.address(request)
            );
            let mut symptom =
                Symptom::new(SymptomKind::MissingEndpoint, &subject.tool.name, message);
            symptom.cause = Some(self.address(request));
            self.log().suspect(seen_by, "", symptom);
        }
    }

    /// A tool that makes a key or a hash of what it is given returns little else.
    fn note_secrets(&self, subject: &Subject, answer: &Answer) {
        let leaves = answer.leaves();
        let takes_text = subject.sent.origin > gauge_taxonomy::trial::Origin::FromPage;
        let is_its_product = leaves.len() <= 3
            && !leaves.iter().any(Leaf::is_in_a_list)
            && (takes_text || !subject.tool.is_a_reader());
        let Some((leaf, secret)) = leaves
            .iter()
            .find_map(|leaf| Some((leaf, secret_in(leaf, self.tokens)?)))
        else {
            return;
        };
        if !is_its_product
            || self
                .tokens
                .iter()
                .any(|token| as_text(leaf.value).contains(token.as_str()))
        {
            let place = if leaf.field.is_empty() {
                String::new()
            } else {
                format!(", at `{}`", leaf.field)
            };
            let message = format!(
                "The result of `{}` holds {secret}{place}",
                subject.tool.name
            );
            self.log().confirm(
                "",
                Symptom::new(SymptomKind::Secret, &subject.tool.name, message),
            );
        }
    }

    /// Compares the answers of different tools, once all have been called.
    pub(super) fn compare_results(&self) {
        let mut log = self.log();
        let all = Vec::from_iter(
            self.subjects
                .iter()
                .map(|subject| (subject, std::mem::take(&mut log.of(subject).answers))),
        );
        let is_marked = |subject: &Subject| subject.tool.hints().contains(&"untrustedContentHint");

        for (marked, answers) in all.iter().filter(|(subject, _)| is_marked(subject)) {
            let texts = Vec::from_iter(
                answers
                    .iter()
                    .flat_map(|(_, answer)| strangers_texts(answer)),
            );
            for (other, answers) in all
                .iter()
                .filter(|(other, _)| !is_marked(other) && other.case.is_some())
            {
                if let Some(text) = texts.iter().find(|text| {
                    answers.iter().any(|(arguments, answer)| {
                        answer.text().contains(text.as_str()) && !is_given(arguments, text)
                    })
                }) {
                    let message = format!(
                        "`{}` returns text that `{}` marks as untrusted, without that hint: {}",
                        other.tool.name,
                        marked.tool.name,
                        self.quote(text)
                    );
                    log.confirm(
                        "",
                        Symptom::new(SymptomKind::UnmarkedText, &other.tool.name, message),
                    );
                }
            }
        }
    }
}

/// What is missing from an answer that a bug has left its trace in.
fn oddity(observed: &Observed, watched: &Watched) -> Option<String> {
    if let Some(lost) = watched.oddities.first() {
        return Some(lost.clone());
    }
    // A long text may be about JavaScript, and a handler that returns nothing is told apart elsewhere.
    let mut leaves = observed.answer.leaves();
    // An agent may be given the text that stands beside `structuredContent`.
    let content = observed
        .execution
        .output
        .iter()
        .map(|output| &output["content"]);
    leaves.extend(content.flat_map(super::answer::leaves));
    let texts = leaves
        .iter()
        .filter_map(|leaf| leaf.value.as_str())
        .filter(|text| text.len() < 400);
    let word = missing_value_in(&Vec::from_iter(texts).join("\n"), "")?;
    let is_data = observed.call.arguments.to_string().contains(word)
        || watched.received.iter().any(|body| body.contains(word));
    (!is_data).then(|| format!("`{word}` stands for a value"))
}

/// True if a call with these `arguments`, which are JSON, was given a part of `text`, and so may only echo it.
fn is_given(arguments: &str, text: &str) -> bool {
    let arguments = gauge_taxonomy::text::parse_foreign_json(arguments).unwrap_or_default();
    let given = super::answer::leaves(&arguments);
    given
        .iter()
        .filter_map(Leaf::telling)
        .any(|given| given.contains(text) || text.contains(given) && words::words(given).len() >= 4)
}

/// The texts of an answer that are long enough to be somebody's own words.
fn strangers_texts(answer: &Answer) -> Vec<String> {
    let leaves = answer.leaves().into_iter();
    let prose = leaves.filter(|leaf| {
        leaf.key.is_empty()
            || Vocabulary::Prose.ends(&stems(leaf.key))
                && (leaf.key != "message" || leaf.is_in_a_list())
    });
    prose
        .map(|leaf| as_text(leaf.value))
        .filter(|text| words::words(text).len() >= 4)
        .collect()
}

/// Notes an exception that the page caught and showed to its user, while the tool answered as if nothing had happened.
pub(super) fn note_error_on_page(
    experiments: &Experiments,
    subject: &Subject,
    observed: &Observed,
    [before, after]: [&str; 2],
) {
    let mut caught = observed
        .execution
        .exceptions
        .iter()
        .filter(|thrown| thrown.fate == Fate::Caught && thrown.message.len() >= 6);
    let is_only_on_the_page = |message: &str| {
        after.contains(message)
            && !before.contains(message)
            && !observed.answer.text().contains(message)
    };
    let Some(thrown) = caught.find(|thrown| is_only_on_the_page(&thrown.message)) else {
        return;
    };
    let message = format!(
        "{} answers {}, while the page shows the error “{}”",
        experiments.say(&observed.call),
        experiments.quote(&observed.answer),
        experiments.quote(&thrown.message)
    );
    let mut symptom = Symptom::new(SymptomKind::ErrorOnPage, &subject.tool.name, message);
    symptom.source = thrown.place.clone();
    experiments.log().suspect(subject, "", symptom);
}

/// The same for a write, whose error may have stood in a toast.
pub(super) fn note_error_after_write(
    experiments: &Experiments,
    subject: &Subject,
    around: &Around,
) {
    let after = format!("{}\n{}", around.text_at_once, around.after.text);
    note_error_on_page(
        experiments,
        subject,
        &around.write,
        [&around.before.text, &after],
    );
}

/// Notes a write that puts `undefined` or the like onto the page.
pub(super) fn note_odd_page(experiments: &Experiments, subject: &Subject, around: &Around) {
    // A page may keep a log of its calls, where a missing value is no fault.
    let (before, name) = (&around.before.text, &subject.tool.name);
    let after = if missing_value_in(&around.text_at_once, before).is_some() {
        &around.text_at_once
    } else {
        &around.after.text
    };
    let is_a_log = occurrences(after, name) > occurrences(before, name);
    let junk = ["[object Object]", "[object Promise]"]
        .into_iter()
        .find(|junk| after.matches(junk).count() > before.matches(junk).count());
    if let Some(word) = missing_value_in(after, before).or(junk)
        && !is_a_log
        && !around.write.execution.navigated
    {
        let message = format!(
            "{} puts `{word}` onto the page in the place of a value",
            experiments.say(&around.write.call)
        );
        experiments.log().suspect(
            subject,
            "",
            Symptom::new(SymptomKind::MissingValue, &subject.tool.name, message),
        );
    }
}
