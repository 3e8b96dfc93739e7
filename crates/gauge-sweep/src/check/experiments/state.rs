//! What the readers and the page around a write show: whether it did anything, and whether either failed to follow it.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::words::{Intent, Vocabulary, stems};

use super::Experiments;
use super::answer::{Answer, Leaf, as_text, is_telling, leaves, occurrences, steady};
use super::around_write::{Around, Reading};
use super::wrong_item::Named;
use crate::check::plan::Subject;

/// The words of a tool's name that say what it is about, the main one last: `cart` for `add_item_to_cart`.
pub(super) fn nouns_of(name: &str) -> Vec<String> {
    let is_a_noun = |word: &String| {
        Intent::of_name(word).is_none()
            && !Vocabulary::Editing.has(word)
            && !Vocabulary::Filler.has(word)
            && !["from", "in", "on", "all", "current", "my"].contains(&word.as_str())
    };
    let mut nouns = Vec::from_iter(stems(name).into_iter().filter(is_a_noun));
    // `get_cart_items` is about the cart.
    if nouns.len() > 1
        && nouns
            .last()
            .is_some_and(|last| ["item", "content", "state"].contains(&last.as_str()))
    {
        nouns.pop();
    }
    nouns
}

impl Around {
    pub(super) fn named_item(&self) -> Option<Named<'_>> {
        Named::by(
            &self.write.call,
            self.readings
                .iter()
                .map(|reading| &reading.before)
                .chain(&self.earlier_answers),
        )
    }

    /// The texts that the write was given, and the names of the item that it names.
    fn written(&self) -> Vec<String> {
        let given = leaves(&self.write.call.arguments)
            .into_iter()
            .filter(|leaf| !leaf.is_an_id());
        let mut texts = Vec::from_iter(given.filter_map(|leaf| leaf.telling().map(str::to_owned)));
        texts.extend(
            self.named_item()
                .into_iter()
                .flat_map(|named| named.names_of(named.item)),
        );
        texts
    }

    /// The text of the part of the page that showed the values of the reading at `index`, before and after.
    fn region(&self, index: usize) -> Option<(&str, &str)> {
        Some((
            self.before.regions.get(index)?.as_deref()?,
            self.after.regions.get(index)?.as_deref()?,
        ))
    }

    /// A sentence for each observation that shows the write at work, with the reader that it shows at work too.
    pub(super) fn evidence(&self) -> Vec<(String, Option<usize>)> {
        let mut evidence = Vec::new();
        let written = self.written();
        // Other experiments may have changed what a reader of another page gets from the server.
        let is_ours = |reading: &&Reading| {
            !self.write.execution.has_written()
                || written.iter().any(|text| {
                    reading
                        .after
                        .as_ref()
                        .is_some_and(|after| after.holds(text))
                })
        };
        for reading in self
            .readings
            .iter()
            .chain(self.elsewhere.iter().filter(is_ours))
            .filter(|reading| reading.has_changed())
        {
            evidence.push((
                format!(
                    "Its change is seen in the answer of `{}`.",
                    reading.call.tool
                ),
                Some(reading.tool),
            ));
        }
        if self.has_changed_the_page() && !self.is_only_logged() {
            evidence.push(("Its change is seen on the page.".to_owned(), None));
        }
        let shows_it = |text: &String| {
            self.reloaded.as_ref().is_some_and(|page| {
                occurrences(&page.text, text) > occurrences(&self.before.text, text)
            })
        };
        if written.iter().any(shows_it) {
            evidence.push(("Its change is seen after a reload.".to_owned(), None));
        }
        evidence
    }

    /// Why the reading at `index` is stale, if it is.
    fn stale_reader(&self, writer: &Subject, index: usize) -> Option<String> {
        let reading = &self.readings[index];
        let after = reading
            .after
            .as_ref()
            .filter(|after| after.is_like(&reading.before))?;
        let written = self.written();
        let lacking = Vec::from_iter(written.iter().filter(|text| !after.holds(text)));
        if let Some(reloaded) = reading
            .reloaded
            .as_ref()
            .filter(|reloaded| !reloaded.is_like(after))
            && (self.is_on_a_clean_page
                && !self
                    .write
                    .execution
                    .has_changed(&gauge_taxonomy::trial::ChangeKind::Url)
                || lacking.iter().any(|text| reloaded.holds(text)))
        {
            return Some("and answers otherwise after a reload".to_owned());
        }
        if let Some(other) = self.reader_that_has_followed(reading) {
            return Some(format!(
                "though `{other}`, which agreed with it on that item, has followed"
            ));
        }
        let (was, is) = self.region(index)?;
        // A reader that is asked for another item rightly answers as before.
        let given = leaves(&self.write.call.arguments);
        let takes_a_filter = leaves(&reading.call.arguments)
            .iter()
            .any(|leaf| !leaf.is_an_id() || given.iter().all(|own| own.value != leaf.value));
        let edits = Vocabulary::Editing.is_in(&stems(&writer.tool.name))
            || Intent::of_name(&writer.tool.name).is_none();
        if takes_a_filter || !edits || self.write.execution.navigated {
            return None;
        }
        if lacking
            .iter()
            .any(|text| occurrences(is, text) > occurrences(was, text))
        {
            return Some(
                "though the part of the page that showed its values shows what was written"
                    .to_owned(),
            );
        }
        let is_gone = |text: &String| {
            after.holds(text)
                && occurrences(was, text) > 0
                && occurrences(&self.after.text, text) == 0
        };
        let is_about_it = nouns_of(&writer.tool.name).last() == nouns_of(&reading.call.tool).last();
        ((is_about_it || Intent::of(&writer.tool) == Intent::Undoes) && written.iter().any(is_gone))
            .then(|| "though the item is gone from the page".to_owned())
    }

    /// Another reader in which a text of the named item has changed, and which had the same text there as `stale` still has.
    fn reader_that_has_followed(&self, stale: &Reading) -> Option<&str> {
        let call = &self.write.call;
        let own = Named::by(call, [&stale.before])?.item.as_object()?;
        let has_followed = |other: &&Reading| {
            let Some((was, is)) =
                Named::by(call, [&other.before]).zip(Named::by(call, &other.after))
            else {
                return false;
            };
            own.iter().any(|(key, value)| {
                value.as_str().is_some_and(is_telling)
                    && was.item[key] == *value
                    && is.item[key].is_string()
                    && is.item[key] != *value
            })
        };
        self.readings
            .iter()
            .find(has_followed)
            .map(|other| other.call.tool.as_str())
    }

    /// Why the page is stale, if it is.
    fn stale_page(&self) -> Option<String> {
        let written = self.written();
        let never_showed = |text: &&String| occurrences(&self.after.text, text) == 0;
        if let Some(reloaded) = &self.reloaded
            && written
                .iter()
                .filter(never_showed)
                .any(|text| occurrences(&reloaded.text, text) > 0)
        {
            return Some("the page shows it only after a reload".to_owned());
        }
        if self.shows_a_new_value_only_after_a_reload() {
            return Some("the page shows its change only after a reload".to_owned());
        }
        for (index, reading) in self
            .readings
            .iter()
            .enumerate()
            .filter(|(_, reading)| reading.has_changed())
        {
            let Some(((was, is), after)) = self.region(index).zip(reading.after.as_ref()) else {
                continue;
            };
            if was == is && self.should_have_shown(was, &reading.before, after) {
                return Some(format!(
                    "`{}` answers otherwise, and the part of the page that showed its values is as it was",
                    reading.call.tool
                ));
            }
        }
        None
    }

    /// True if a reader has a new value that the page shows more often after a reload, and the write has changed no line that had the old one.
    fn shows_a_new_value_only_after_a_reload(&self) -> bool {
        let Some(reloaded) = self
            .reloaded
            .as_ref()
            .filter(|page| page.address == self.after.address && self.is_on_a_clean_page)
        else {
            return false;
        };
        let lines_of = |text: &'_ str| {
            std::collections::BTreeSet::from_iter(text.lines().map(|line| steady(line.trim())))
        };
        let (before, after, reloaded) = (
            lines_of(&self.before.text),
            lines_of(&self.after.text),
            lines_of(&reloaded.text),
        );
        let has_left_the_page_alone = before.is_subset(&after);
        let (gained, lost) = (
            Vec::from_iter(reloaded.difference(&after)),
            Vec::from_iter(before.difference(&reloaded)),
        );
        let is_in = |lines: &[&String], leaf: &Leaf| {
            !leaf.is_an_id()
                && lines
                    .iter()
                    .any(|line| occurrences(line, &as_text(leaf.value)) > 0)
        };
        has_left_the_page_alone
            && self.readings.iter().any(|reading| {
                let (old, new) = (
                    reading.before.leaves(),
                    reading
                        .after
                        .as_ref()
                        .map(Answer::leaves)
                        .unwrap_or_default(),
                );
                old.len() == new.len()
                    && old
                        .iter()
                        .zip(&new)
                        .any(|(old, new)| old != new && is_in(&lost, old) && is_in(&gained, new))
            })
    }

    /// True if a field whose values `region` showed has gained or lost a value, and the page has not followed.
    fn should_have_shown(&self, region: &str, before: &Answer, after: &Answer) -> bool {
        let (before, after) = (before.leaves(), after.leaves());
        let is_shown = |field: &str| {
            let own = Vec::from_iter(before.iter().filter(|leaf| leaf.field == field));
            let is_plain = |leaf: &&Leaf| {
                leaf.telling().is_some()
                    || leaf.value.is_number() && !self.has_changed_the_page_for_good()
            };
            // "Service" is on the page as a part of the label "Auth Service", and not as the kind `service`.
            let is_within_another = |leaf: &&Leaf| {
                let mut others = before
                    .iter()
                    .filter(|other| other.field != leaf.field)
                    .filter_map(Leaf::telling);
                leaf.telling()
                    .is_some_and(|text| others.any(|other| occurrences(other, text) > 0))
            };
            !own.is_empty()
                && !own.iter().all(is_within_another)
                && own.iter().all(|leaf| {
                    !leaf.is_an_id()
                        && is_plain(leaf)
                        && occurrences(region, &as_text(leaf.value)) > 0
                })
        };
        let mut gained = after
            .iter()
            .filter(|leaf| !before.contains(leaf) && is_shown(&leaf.field));
        let mut lost = before.iter().filter(|leaf| {
            !after.contains(leaf) && leaf.telling().is_some() && is_shown(&leaf.field)
        });
        // A catalogue shows the items of a cart too, and rightly stays as it is.
        let shows_only_these = || {
            region.lines().filter(|line| is_telling(line)).count()
                <= 3 * before.iter().filter(|leaf| is_shown(&leaf.field)).count()
        };
        gained.any(|leaf| {
            occurrences(region, &as_text(leaf.value)) == 0
                && !self.page_gained(&as_text(leaf.value))
                || leaf.value.is_number() && !self.has_changed_the_page_for_good()
        }) || !self.has_changed_the_page_for_good() && lost.next().is_some() && shows_only_these()
    }

    /// A write of the set-up that changed nothing on the page, and whose text the page shows only now.
    fn shown_late(&self) -> Option<&gauge_taxonomy::suite::ToolCall> {
        if !Vocabulary::Editing.is_in(&stems(&self.write.call.tool)) {
            return None;
        }
        let own = self.write.call.arguments.to_string();
        self.silent_writes.iter().find(|call| {
            let mut texts = leaves(&call.arguments)
                .into_iter()
                .filter(|leaf| !leaf.is_an_id());
            texts.any(|leaf| {
                leaf.telling().is_some_and(|text| {
                    !own.contains(text)
                        && !self.write.answer.holds(text)
                        && occurrences(&self.before.text, text) == 0
                        && self.page_gained(text)
                })
            })
        })
    }

    /// True if the server has taken a new record with the very fields of this reader's items, and neither shows it. That needs no name in English.
    fn should_be_listed_by(&self, reading: &Reading) -> bool {
        let (arguments, fields) = (leaves(&self.write.call.arguments), reading.before.leaves());
        let is_a_field = |argument: &Leaf| {
            !argument.is_an_id()
                && fields
                    .iter()
                    .any(|field| field.is_in_a_list() && field.key == argument.key)
        };
        let is_nowhere = |text: &String| !reading.before.holds(text) && !self.page_gained(text);
        self.write.execution.has_written()
            && reading.is_unchanged()
            && leaves(&reading.call.arguments).is_empty()
            && arguments.len() >= 2
            && arguments.iter().all(is_a_field)
            && self.written().iter().any(is_nowhere)
    }

    /// A reader of another page that is named for what `writer` adds to, and is empty afterwards.
    pub(super) fn empty_reader_elsewhere(&self, writer: &Subject) -> Option<&Reading> {
        let name = stems(&writer.tool.name);
        if !Vocabulary::Creating.is_in(&name)
            || !Vocabulary::Editing.is_in(&name)
            || !self.is_lasting()
        {
            return None;
        }
        let is_empty = |reading: &&Reading| {
            leaves(&reading.call.arguments).is_empty()
                && reading.after.as_ref().is_some_and(Answer::is_empty)
        };
        self.elsewhere.iter().find(is_empty)
    }

    /// The reader that is named for what `writer` edits, or has a field for its argument, and that should have changed.
    pub(super) fn expecting_reader(&self, writer: &Subject) -> Option<&Reading> {
        let name = stems(&writer.tool.name);
        if !Vocabulary::Editing.is_in(&name) {
            return self
                .readings
                .iter()
                .find(|reading| self.should_be_listed_by(reading));
        }
        let arguments = leaves(&self.write.call.arguments);
        let undoes = Intent::of(&writer.tool) == Intent::Undoes;
        let named = self.named_item();
        self.readings
            .iter()
            .filter(|reading| reading.is_unchanged())
            .find(|reading| {
                let answer = &reading.before;
                if leaves(&reading.call.arguments)
                    .iter()
                    .any(|leaf| !leaf.is_an_id())
                {
                    return false;
                }
                let own_item = named
                    .as_ref()
                    .filter(|named| answer.lists().iter().any(|list| list.contains(named.item)));
                let fields = own_item.map_or_else(
                    || {
                        Vec::from_iter(
                            answer
                                .leaves()
                                .into_iter()
                                .filter(|leaf| !leaf.is_in_a_list()),
                        )
                    },
                    |named| leaves(named.item),
                );
                let is_about_it = nouns_of(&reading.call.tool)
                    .last()
                    .is_some_and(|noun| nouns_of(&writer.tool.name).contains(noun));
                let has_other_value = arguments
                    .iter()
                    .filter(|argument| !argument.is_an_id())
                    .any(|argument| {
                        let names_it = name.contains(&stems(argument.key).concat())
                            || own_item.is_some()
                                && is_about_it
                                && !Vocabulary::Creating.is_in(&name);
                        names_it
                            && fields.iter().any(|field| {
                                field.key == argument.key
                                    && as_text(field.value).to_lowercase()
                                        != as_text(argument.value).to_lowercase()
                            })
                    });
                let noun = nouns_of(&writer.tool.name).pop();
                let mut lists = answer
                    .0
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter(|(_, field)| field.is_array());
                // `get_graph` has the `nodes` of `add_node`. The `products` of a catalogue are not those of `add_product`.
                let has_their_list =
                    answer.is_empty() && lists.any(|(key, _)| stems(key).pop() == noun);
                let lists_them = noun.is_some()
                    && (has_their_list
                        || nouns_of(&reading.call.tool).pop() == noun
                            && !answer.lists().is_empty());
                let holds_it = arguments.iter().any(|leaf| {
                    (leaf.is_an_id() || leaf.telling().is_some())
                        && answer.holds(&as_text(leaf.value))
                });
                let should_change = if undoes {
                    holds_it || arguments.is_empty() && name.len() == 2 && answer.items() > 0
                } else {
                    Vocabulary::Creating.is_in(&name) && !holds_it && !arguments.is_empty()
                };
                has_other_value || lists_them && should_change
            })
    }
}

impl Experiments<'_> {
    /// Notes what one write and its readers show.
    pub(super) fn judge_state(&self, writer: &Subject, around: &Around) {
        let (name, write) = (&writer.tool.name, self.say(&around.write.call));
        let mut log = self.log();
        for (sentence, reader) in around.evidence() {
            log.note_evidence(writer, sentence);
            if let Some(reader) = reader.and_then(|reader| self.subject(reader)) {
                log.note_evidence(reader, format!("Its answer follows a write of `{name}`."));
                log.of(reader)
                    .proof
                    .behaviour
                    .witnesses
                    .insert(name.clone());
                log.of(writer)
                    .proof
                    .behaviour
                    .witnesses
                    .insert(reader.tool.name.clone());
            }
        }
        let unmoved = around
            .readings
            .iter()
            .filter(|reading| reading.is_unchanged());
        log.of(writer)
            .proof
            .unmoved_readers
            .extend(unmoved.map(|reading| reading.call.tool.clone()));
        for (index, reading) in around.readings.iter().enumerate() {
            let reader = &reading.call.tool;
            if let Some(why) = around.stale_reader(writer, index) {
                let message = format!(
                    "`{reader}` still answers {} after {write}, {why}",
                    self.quote(&reading.before)
                );
                log.suspect(
                    writer,
                    "",
                    Symptom::new(SymptomKind::StaleReader, reader, message),
                );
            }
        }
        if let Some(why) = around.stale_page() {
            log.suspect(
                writer,
                "",
                Symptom::new(
                    SymptomKind::StalePage,
                    name,
                    format!("The page does not follow {write}: {why}"),
                ),
            );
        }
        if let Some(earlier) = around.shown_late() {
            let message = format!(
                "The page does not follow {}: it shows that only once `{name}` has drawn it again",
                self.say(earlier)
            );
            log.suspect(
                writer,
                "",
                Symptom::new(SymptomKind::StalePage, &earlier.tool, message),
            );
        }
        if let Some(reader) = around.write.watched.late_readers.first() {
            let message = format!(
                "{write} returns before its work is done: `{reader}` answers as before at first, and otherwise a moment later"
            );
            log.suspect(
                writer,
                "",
                Symptom::new(SymptomKind::ReturnsEarly, name, message),
            );
        }
        drop(log);
        super::wrong_item::judge_writer(self, writer, around);
    }
}
