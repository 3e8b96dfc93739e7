//! Numbers within bounds.

use serde_json::Value;

use super::maker::Maker;
use crate::suite::matcher::bound;

pub(super) fn is_bounded(constraint: &Value) -> bool {
    ["$gt", "$gte", "$lt", "$lte"]
        .iter()
        .any(|operator| constraint.get(operator).is_some())
}

impl<'a> Maker<'a> {
    /// The one nearest to 1.
    pub(super) fn number(&self, constraint: &Value, schema: &'a Value) -> Value {
        let limit = |operator: &str, keyword: &str| {
            [constraint.get(operator), self.keyword(schema, keyword)]
                .into_iter()
                .flatten()
                .filter_map(bound)
        };
        let (above, least) = (
            limit("$gt", "exclusiveMinimum").fold(f64::MIN, f64::max),
            limit("$gte", "minimum").fold(f64::MIN, f64::max),
        );
        let (below, most) = (
            limit("$lt", "exclusiveMaximum").fold(f64::MAX, f64::min),
            limit("$lte", "maximum").fold(f64::MAX, f64::min),
        );
        let step = self
            .keyword(schema, "multipleOf")
            .and_then(Value::as_f64)
            .filter(|step| *step > 0.0)
            .unwrap_or(1.0);
        let (low, high) = (above.max(least), below.min(most));
        let near =
            |value: f64| [0.0, 1.0, -1.0].map(|steps| ((value / step).round() + steps) * step);
        let candidates = [
            near(1.0_f64.max(low).min(high)).as_slice(),
            &[f64::midpoint(low, high)],
        ]
        .concat();
        let fitting = candidates
            .into_iter()
            .find(|value| *value > above && *value >= least && *value < below && *value <= most);
        match fitting {
            Some(whole) if whole.fract() == 0.0 && whole.abs() < 9e15 => (whole as i64).into(),
            other => other.into(),
        }
    }
}
