//! The badge, as a Shields endpoint and as a picture.

use askama::Template;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::{Metric, Report};
use crate::words::{one_line, percent, pretty_json};

const COLOURS: [(f64, &str, &str); 5] = [
    (0.95, "brightgreen", "#3c9f12"),
    (0.85, "green", "#6f9a00"),
    (0.70, "yellowgreen", "#8f911a"),
    (0.50, "yellow", "#b58f00"),
    (0.0, "red", "#d6492f"),
];

#[derive(Template)]
#[template(path = "badge.svg", escape = "html")]
pub(super) struct Badge {
    label: String,
    message: String,
    colour: &'static str,
    fill: &'static str,
    is_error: bool,
    left: usize,
    right: usize,
}

impl Report<'_> {
    pub(super) fn badge(&self) -> Badge {
        let (header, coverage) = (self.run.header(), self.run.coverage());
        let (overall, word) = match &self.tasks {
            Some(tasks) if self.invocation.per_tool.is_empty() => (&tasks.overall, "tasks"),
            _ => (&self.invocation.overall, self.metric.word()),
        };
        let custom = header.settings.badge_label.as_deref().map(one_line);
        // A label of the user's own must not hide that this is no invocation rate.
        let metric = if custom.is_some() && word != Metric::Invocation.word() {
            format!(" {word}")
        } else {
            String::new()
        };
        let label = custom.unwrap_or_else(|| format!("webmcp {word}"));
        let figure = match (overall.rate, &header.plan.shard) {
            _ if self.lacks_trials() => Err(format!(
                "incomplete ({}/{})",
                coverage.measured, coverage.expected
            )),
            (_, Some(shard)) => Err(format!("shard {shard}")),
            (None, _) => Err("no trials".to_owned()),
            (Some(rate), _) => Ok((
                rate,
                format!("{}{metric} (n={})", percent(rate), overall.trials),
            )),
        };
        let shade = figure
            .as_ref()
            .ok()
            .and_then(|(rate, _)| COLOURS.iter().find(|(floor, ..)| rate + 1e-12 >= *floor));
        let (colour, fill) = shade.map_or(("lightgrey", "#7d7d7d"), |(_, colour, fill)| {
            (*colour, *fill)
        });
        let message = figure.map_or_else(|why| why, |(_, message)| message);
        let pixels = |text: &str| text.width() * 7 + 12;
        Badge {
            left: pixels(&label),
            right: pixels(&message),
            label,
            message,
            colour,
            fill,
            is_error: shade.is_none(),
        }
    }
}

impl Badge {
    pub(super) fn json(&self) -> String {
        let mut badge = json!({"schemaVersion": 1, "label": self.label, "message": self.message, "color": self.colour});
        if self.is_error {
            badge["isError"] = true.into();
        }
        pretty_json(&badge)
    }

    pub(super) fn svg(&self) -> String {
        self.render().expect("the template only formats text") + "\n"
    }
}
