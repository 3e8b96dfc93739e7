//! A document as one HTML file.

use askama::Template;

use super::{Cell, Document, Part, Table, cell::Span, spans};
use crate::words::one_line;

#[derive(Template)]
#[template(path = "document.html")]
struct Page<'a> {
    document: &'a Document,
    style: &'static str,
    trials_script: &'static str,
}

impl Document {
    /// The document as one HTML file that needs no network.
    pub fn html(&self) -> String {
        let page = Page {
            document: self,
            style: include_str!("../../templates/document.css"),
            trials_script: include_str!("../../templates/trials.js"),
        };
        page.render().expect("the template only formats text")
    }
}

impl Page<'_> {
    fn line(&self, text: &str) -> String {
        one_line(text)
    }

    /// A narrow screen shows it beside each cell.
    fn title(&self, table: &Table, column: usize) -> String {
        table
            .head
            .get(column)
            .map(|title| one_line(title))
            .unwrap_or_default()
    }

    fn spans(&self, text: &str) -> Vec<(bool, String)> {
        spans(text)
    }

    /// `<` only occurs inside JSON's strings, where its escape means the same.
    fn embedded(&self, json: &str) -> String {
        crate::words::printable_json(json).replace('<', "\\u003c")
    }

    fn headings(&self) -> Vec<(usize, &str)> {
        let parts = self.document.parts.iter().enumerate();
        parts
            .filter_map(|(index, part)| match part {
                Part::Heading(text) => Some((index, text.as_str())),
                Part::Trials(_) => Some((index, "Trials")),
                _ => None,
            })
            .collect()
    }
}

impl Span {
    /// Its place on an axis that runs from `floor` to 1, as CSS variables.
    fn style(&self, floor: f64) -> String {
        let [at, low, high] =
            [self.at, self.low, self.high].map(|value| (value - floor) / (1.0 - floor) * 100.0);
        format!("--at:{at:.1}%;--low:{low:.1}%;--high:{high:.1}%")
    }
}
