//! Follows a number that a reader gives and the page shows under the same label. If they agreed before a write and only one has moved, the other is stale.

use gauge_taxonomy::words::{Vocabulary, stems};

use super::answer::{Answer, leaves, steady, steady_lines};
use super::around::{Around, Reading};
use super::nouns::nouns_of;

/// "count" is a label of `counter`, and "to" is none of `total`.
const SHORTEST_LABEL: usize = 4;
/// A longer line is prose, which may have any word and any number.
const MOST_WORDS_OF_A_LINE: usize = 8;

/// A number of an answer, outside its lists.
struct Figure {
    /// Its field, or the words of its clause.
    place: String,
    /// A line that shows it has all the words of one of these.
    labels: Vec<Vec<String>>,
    number: f64,
}

impl Figure {
    fn is_shown_in(&self, line: &str) -> bool {
        let words = labelling_words(line);
        let has = |label: &String| {
            let mut words = words.iter();
            words.any(|word| label.starts_with(word) || word.starts_with(label))
        };
        let is_labelled = |label: &Vec<String>| !label.is_empty() && label.iter().all(has);
        stems(line).len() <= MOST_WORDS_OF_A_LINE
            && self.labels.iter().any(is_labelled)
            && numbers_in(line).contains(&self.number)
    }

    fn number_in(&self, figures: &[Self]) -> Option<f64> {
        let mut same = figures.iter().filter(|other| other.place == self.place);
        match (same.next(), same.next()) {
            (Some(only), None) => Some(only.number),
            _ => None,
        }
    }
}

fn labelling_words(text: &str) -> Vec<String> {
    let mut words = stems(text);
    words.retain(|word| {
        word.len() >= SHORTEST_LABEL
            && word.chars().all(char::is_alphabetic)
            && !Vocabulary::Filler.has(word)
    });
    words
}

fn numbers_in(text: &str) -> Vec<f64> {
    let runs = text.split(|letter: char| !letter.is_ascii_digit() && !".,".contains(letter));
    runs.filter_map(|run| run.trim_matches(['.', ',']).replace(',', "").parse().ok())
        .collect()
}

/// An only figure may also be labelled by what its `reader` is named for.
fn figures_of(answer: &Answer, reader: &str) -> Vec<Figure> {
    let mut figures = Vec::new();
    if let Some(text) = answer.0.as_str() {
        for clause in steady(text).lines().flat_map(|line| line.split(", ")) {
            if let [number] = numbers_in(clause)[..] {
                let words = labelling_words(clause);
                figures.push(Figure {
                    place: words.join(" "),
                    labels: words.into_iter().map(|word| vec![word]).collect(),
                    number,
                });
            }
        }
    }
    for leaf in answer.leaves() {
        if let Some(number) = leaf.value.as_f64()
            && !leaf.is_in_a_list()
            && !leaf.is_an_id()
        {
            figures.push(Figure {
                labels: vec![labelling_words(leaf.key)],
                place: leaf.field,
                number,
            });
        }
    }
    if let [only] = &mut figures[..]
        && answer.lists().is_empty()
    {
        only.labels
            .push(labelling_words(&nouns_of(reader).join(" ")));
    }
    figures
}

/// The lines of a page. A number on a line of its own gets the line above for its label.
fn labelled_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in steady_lines(text) {
        match lines.last_mut() {
            Some(above) if !line.contains(char::is_alphabetic) && numbers_in(above).is_empty() => {
                *above += &format!(" {line}");
            }
            _ => lines.push(line),
        }
    }
    lines
}

impl Around {
    /// The line of a page that has not changed at all, with a number that has changed in `reading`.
    pub(super) fn line_with_a_stale_figure(&self, reading: &Reading) -> Option<String> {
        if self.before.text != self.after.text
            || self.has_changed_the_page_for_good()
            || self.after.has_unseen_parts
        {
            return None;
        }
        let reader = &reading.call.tool;
        let later = figures_of(reading.after.as_ref()?, reader);
        let lines = labelled_lines(&self.after.text);
        figures_of(&reading.before, reader)
            .iter()
            .find_map(|figure| {
                let new = figure
                    .number_in(&later)
                    .filter(|new| *new != figure.number)?;
                // A label such as "Volume from 0 to 100" rightly stays.
                let is_stale =
                    |line: &&String| figure.is_shown_in(line) && numbers_in(line).len() == 1;
                if lines.iter().any(|line| numbers_in(line).contains(&new)) {
                    return None;
                }
                lines.iter().find(is_stale).cloned()
            })
    }

    /// The line in which the page has replaced a number that `reading` still gives.
    pub(super) fn line_ahead_of(&self, reading: &Reading) -> Option<String> {
        let (reader, after) = (&reading.call.tool, reading.after.as_ref()?);
        if !leaves(&reading.call.arguments).is_empty() || self.write.execution.navigated {
            return None;
        }
        let is_about_the_write =
            reading.has_changed() || nouns_of(reader) == nouns_of(&self.write.call.tool);
        let given = numbers_in(&self.write.call.arguments.to_string());
        let told = numbers_in(&after.text());
        // A filter rightly makes the page count fewer items than a reader of all does.
        let is_news = |number: &f64| {
            !told.contains(number) && (self.adds_or_removes() || given.contains(number))
        };
        let later = figures_of(after, reader);
        let [was, is] = [&self.before, &self.after].map(|page| labelled_lines(&page.text));
        let has_stayed = |figure: &Figure| {
            figure.number_in(&later) == Some(figure.number)
                && !is.iter().any(|line| figure.is_shown_in(line))
        };
        let mut figures = figures_of(&reading.before, reader);
        figures.retain(|figure| is_about_the_write && has_stayed(figure));
        let is_stuck = |line: &&String| figures.iter().any(|figure| figure.is_shown_in(line));
        was.iter().filter(is_stuck).find_map(|old| {
            let replaces_it = |new: &&String| {
                !was.contains(new)
                    && labelling_words(new) == labelling_words(old)
                    && matches!(&numbers_in(new)[..], [only] if is_news(only))
            };
            is.iter().find(replaces_it).cloned()
        })
    }
}
