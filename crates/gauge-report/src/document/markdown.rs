//! A document as GitHub's Markdown.

use super::{Cell, Document, Part, Table, spans};
use crate::words::one_line;

impl Document {
    /// The document as Markdown, fit for a pull request or a job summary.
    pub fn markdown(&self) -> String {
        let head = [format!("# {}", escape(&self.title)), prose(&self.subtitle)];
        let blocks = head.into_iter().chain(self.parts.iter().map(block));
        blocks
            .filter(|block| !block.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n")
            + "\n"
    }
}

fn block(part: &Part) -> String {
    match part {
        Part::Banner(_, label, text) => format!("> **{label}:** {}", prose(text)),
        Part::Heading(text) => format!("## {}", escape(text)),
        Part::Prose(text) => prose(text),
        Part::List(items) => bullets(items.iter().map(|item| prose(item))),
        Part::Cards(cards) => bullets(cards.iter().map(|card| {
            format!(
                "**{}.** {} For example: “{}”",
                prose(&card.title),
                prose(&card.text),
                escape(&card.quote)
            )
        })),
        Part::Issues(issues) => bullets(issues.iter().map(|issue| {
            let command = issue
                .command
                .iter()
                .map(|command| format!("\n  - Repeat: {}", name(&one_line(command))));
            format!(
                "**{}** ({}): {}\n  - At: {}\n  - Fix: {}{}",
                issue.label,
                name(&issue.rule),
                prose(&issue.title),
                name(&one_line(&issue.place)),
                prose(&issue.fix),
                String::from_iter(command)
            )
        })),
        Part::Facts(facts) => bullets(
            facts
                .iter()
                .map(|(name, value)| format!("{name}: {}", prose(value))),
        ),
        Part::Table(cells) => table(cells),
        Part::Diff(diff) => {
            let sides = [("Before", &diff.before), ("After", &diff.after)].into_iter();
            let sides = sides.filter_map(|(side, text)| {
                Some(format!("\n  - {side}: {}", escape(text.as_ref()?)))
            });
            format!("- {}{}", prose(&diff.title), sides.collect::<String>())
        }
        Part::Trials(_) => String::new(),
    }
}

fn bullets(items: impl Iterator<Item = String>) -> String {
    items
        .map(|item| format!("- {item}"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let head = table.head.iter().map(|title| escape(title)).collect();
    let rule = (0..table.head.len()).map(|column| {
        if table.is_numeric(column) {
            "--:"
        } else {
            "---"
        }
        .to_owned()
    });
    let cell = |cell: &Cell| match cell {
        Cell::Name(text) => name(&one_line(text)),
        Cell::Notes(notes) => prose(&notes.join(" ")),
        _ => escape(&cell.plain()),
    };
    let body = table
        .rows
        .iter()
        .map(|cells| row(cells.iter().map(cell).collect()));
    [row(head), row(rule.collect())]
        .into_iter()
        .chain(body)
        .collect::<Vec<_>>()
        .join("\n")
}

fn prose(text: &str) -> String {
    let piece = |(is_name, piece): (bool, String)| {
        if is_name {
            name(&piece)
        } else {
            escape(&piece)
        }
    };
    spans(text).into_iter().map(piece).collect()
}

/// Nothing can be escaped inside a code span, so only a harmless name gets one.
fn name(text: &str) -> String {
    let is_harmless =
        |character: char| character.is_alphanumeric() || "_-./:= +".contains(character);
    if !text.trim().is_empty() && text.chars().all(is_harmless) {
        format!("`{text}`")
    } else {
        escape(text)
    }
}

fn escape(text: &str) -> String {
    let characters: Vec<char> = one_line(text).chars().collect();
    let mut escaped = String::new();
    for (index, character) in characters.iter().enumerate() {
        let (before, after) = (&characters[..index], characters.get(index + 1));
        let is_in_word = before
            .last()
            .zip(after)
            .is_some_and(|(a, b)| a.is_alphanumeric() && b.is_alphanumeric());
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // GitHub finds mentions after it has read the escapes; a joiner breaks the name.
            '@' => escaped.push_str("@&#8288;"),
            '_' if is_in_word => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => {
                escaped.extend(['\\', *character])
            }
            // A CI runner takes a line that begins with `::` as a command.
            ':' if after == Some(&'/')
                || (after == Some(&':') && before.iter().all(|c| *c == ' ')) =>
            {
                escaped.push_str("\\:")
            }
            '.' if before.ends_with(&['w', 'w', 'w']) => escaped.push_str("\\."),
            _ => escaped.push(*character),
        }
    }
    escaped
}
