//! Findings in the manner of rustc.

use std::collections::HashSet;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use gauge_lint::Severity;

use super::{Finding, LintReport};
use crate::Terminal;
use crate::words::{counted, one_line};

impl LintReport<'_> {
    /// Each finding with its place and fix, then the totals. A rule's evidence comes once.
    pub fn text(&self, terminal: &Terminal) -> String {
        let renderer = if terminal.colour {
            Renderer::styled()
        } else {
            Renderer::plain()
        }
        .term_width(400);
        let mut explained = HashSet::new();
        let mut text = String::new();
        for finding in &self.findings {
            text += &render(
                &renderer,
                finding,
                explained.insert(finding.diagnostic.rule()),
            );
            text += "\n\n";
        }
        text + &self.totals() + "\n"
    }

    pub(super) fn totals(&self) -> String {
        let subject = one_line(self.subject);
        if let Some(why) = &self.no_answer {
            return format!("No answer for {subject}: {}.", one_line(why));
        }
        let counts = [Severity::Error, Severity::Warning, Severity::Note]
            .map(|severity| counted(self.count(severity), &severity.to_string()));
        format!(
            "{} in {subject}: {}.",
            counted(self.names.len(), "tool"),
            counts.join(", ")
        )
    }
}

fn render(renderer: &Renderer, finding: &Finding, with_evidence: bool) -> String {
    let diagnostic = &finding.diagnostic;
    let level = match diagnostic.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        _ => Level::NOTE,
    };
    let mut group = Group::with_title(
        level
            .primary_title(one_line(&finding.diagnostic.message()))
            .id(diagnostic.rule()),
    );
    let place = &finding.place;
    let origin = Origin::path(one_line(&place.file))
        .line(place.line as usize)
        .char_column(place.column as usize);
    group = group.element(origin);
    if let Some(excerpt) = &finding.excerpt {
        let snippet = Snippet::source(excerpt.text.as_str()).line_start(place.line as usize);
        group =
            group.element(snippet.annotation(AnnotationKind::Primary.span(excerpt.span.clone())));
    }
    group = group.element(Level::HELP.message(diagnostic.fix()));
    if with_evidence {
        group = group.element(
            Level::NOTE
                .with_name("evidence")
                .message(diagnostic.evidence()),
        );
    }
    let rendered = renderer.render(&[group]);
    // The place is set apart from the excerpt, whose columns are not the file's. The renderer then
    // opens the excerpt with a line of its own, or with no excerpt leaves the place unindented.
    let mut lines: Vec<_> = rendered.lines().map(str::to_owned).collect();
    match &finding.excerpt {
        None => lines
            .iter_mut()
            .skip(1)
            .for_each(|line| line.insert(0, ' ')),
        Some(_) if lines.get(3).is_some_and(|line| line.contains(":::")) => drop(lines.remove(3)),
        _ => {}
    }
    lines.join("\n")
}
