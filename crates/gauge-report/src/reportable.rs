//! Results that are shown both as JSON and as a document.

use gauge_bench::ablate::Ablation;
use gauge_bench::audit::Audit;
use gauge_bench::compare::Comparison;
use gauge_bench::repair::RepairResult;

use crate::Document;

/// A result with files of its own: `NAME.json`, `NAME.md` and `NAME.html`.
pub trait Reportable: serde::Serialize {
    /// The name of its files.
    const NAME: &'static str;

    /// As people read it.
    fn document(&self) -> Document;

    /// 0 for a pass, 1 for a fault, 2 for no answer.
    fn exit_code(&self) -> u8 {
        0
    }
}

impl Reportable for Comparison {
    const NAME: &'static str = "compare";

    fn document(&self) -> Document {
        Document::of_comparison(self)
    }

    fn exit_code(&self) -> u8 {
        Comparison::exit_code(self)
    }
}

impl Reportable for Ablation {
    const NAME: &'static str = "ablation";

    fn document(&self) -> Document {
        Document::of_ablation(self)
    }
}

impl Reportable for RepairResult {
    const NAME: &'static str = "repair";

    fn document(&self) -> Document {
        Document::of_repair(self)
    }
}

impl Reportable for Audit {
    const NAME: &'static str = "audit";

    fn document(&self) -> Document {
        Document::of_audit(self)
    }

    fn exit_code(&self) -> u8 {
        if self.is_conclusive() { 0 } else { 2 }
    }
}
