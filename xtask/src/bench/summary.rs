//! The result as two Markdown tables.

use serde_json::Value;

use super::arm::Arm;

pub(super) fn text(record: &Value, arms: &[Arm]) -> String {
    let list = |name: &str| record[name].as_array().map_or(&[][..], Vec::as_slice);
    let mut text = "\n| Arm | Median, s | Range, s | Peak memory, MB | Processors busy |\n|---|---|---|---|---|\n".to_owned();
    for arm in arms {
        let [least, median, most] = spread(arm.figures(list("samples"), "seconds"));
        let [.., peak] = spread(arm.figures(list("samples"), "peakMegabytes"));
        let [_, busy, _] = spread(arm.figures(list("samples"), "busyDuring"));
        text += &format!(
            "| {} | {median:.2} | {least:.2} to {most:.2} | {peak:.0} | {:.0}% |\n",
            arm.name,
            100.0 * busy
        );
    }
    if !list("comparisons").is_empty() {
        text +=
            "\n| Arm | Against | Times faster | 95% interval | Verdict |\n|---|---|---|---|---|\n";
    }
    for comparison in list("comparisons") {
        let [arm, against, verdict] = ["candidate", "baseline", "verdict"]
            .map(|name| comparison[name].as_str().unwrap_or_default());
        let bench = &comparison["bench"];
        let [ratio, low, high] = [&bench["ratio"], &bench["ci95"][0], &bench["ci95"][1]]
            .map(|figure| figure.as_f64().unwrap_or(f64::NAN));
        text +=
            &format!("| {arm} | {against} | {ratio:.2} | {low:.2} to {high:.2} | {verdict} |\n");
    }
    if record["quiet"] != true {
        text += "\nINCONCLUSIVE: the machine was busy, or its load could not be read.\n";
    }
    text.replace("NaN to NaN", "none").replace("NaN", "unknown")
}

/// The least, the median and the most.
pub(super) fn spread(mut figures: Vec<f64>) -> [f64; 3] {
    figures.sort_by(f64::total_cmp);
    match figures.len() {
        0 => [f64::NAN; 3],
        count => [
            figures[0],
            figures[(count - 1) / 2].midpoint(figures[count / 2]),
            figures[count - 1],
        ],
    }
}
