//! A proven patch, or why there is none.

use gauge_bench::repair::RepairResult;

use super::BASELINE;
use crate::Document;
use crate::document::{Diff, Part, Tone};

impl Document {
    /// How a repair ended.
    pub fn of_repair(repair: &RepairResult) -> Self {
        let split = format!(
            "The author could learn from {} utterances; {} cases were held out",
            repair.shown, repair.held_out
        );
        let mut document = Self::new("Repair", split);
        let (tone, label) = if repair.proven {
            (Tone::Good, "IMPROVEMENT")
        } else {
            (Tone::Unknown, "NO PATCH")
        };
        document.push(Part::Banner(tone, label.to_owned(), repair.summary.clone()));
        document.section("The patch", |section| {
            for rewrite in &repair.patch {
                let place = rewrite
                    .source
                    .as_ref()
                    .map(|place| format!(", at {place}"))
                    .unwrap_or_default();
                section.push(Part::Diff(Diff {
                    title: format!("The description of `{}`{place}", rewrite.tool),
                    before: Some(rewrite.before.clone()),
                    after: Some(rewrite.after.clone()),
                }));
            }
        });
        if let Some(proof) = &repair.proof {
            document.section("On what was held out", |section| {
                section.differences(proof, ["page", "candidate"])
            });
        }
        document.list(Vec::from_iter(repair.baseline.then(|| BASELINE.to_owned())));
        document
    }
}
