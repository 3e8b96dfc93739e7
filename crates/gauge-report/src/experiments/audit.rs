//! Utterances that no manifest rescues.

use gauge_bench::audit::Audit;

use crate::Document;
use crate::document::{Cell, Part, Tone};
use crate::words::counted;

impl Document {
    /// The utterances that failed on every manifest.
    pub fn of_audit(audit: &Audit) -> Self {
        let scope = format!(
            "{} on {}",
            counted(audit.utterances, "utterance"),
            counted(audit.manifests, "manifest")
        );
        let mut document = Self::new("Suite audit", scope);
        let rows = audit.suspects.iter().map(|suspect| {
            vec![
                Cell::name(&suspect.id),
                Cell::number(suspect.trials),
                Cell::text(&suspect.failure),
                Cell::text(&suspect.text),
            ]
        });
        document.table(&["utterance", "trials", "failure", "text"], rows);
        let (tone, label, text) = match audit.suspects.len() {
            _ if !audit.is_conclusive() => (
                Tone::Unknown,
                "NO ANSWER",
                "No utterance was asked on two manifests, so a fault of the suite cannot be told from one of the page. Add a run of another version of the page, or an ablation.".to_owned(),
            ),
            0 => (Tone::Good, "NONE", "No utterance failed on every manifest.".to_owned()),
            count => (
                Tone::Bad,
                "SUSPECT",
                format!("{} failed on every manifest. Reword each, correct what it expects, or give it `acceptableTools`.", counted(count, "utterance")),
            ),
        };
        document.push(Part::Banner(tone, label.to_owned(), text));
        document
    }
}
