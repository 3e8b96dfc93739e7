//! Several judges on one page, side by side.

use gauge_bench::compare::{Compare, Differences};
use serde::Serialize;

use super::Report;
use super::gate::Gate;
use super::rates::{Controls, Effort, Invocation};
use super::tally::Group;
use crate::Document;
use crate::document::{Cell, Part};
use crate::words::counted;

/// The reports of one sweep's judges. Each is compared with the first, utterance by utterance.
#[derive(Serialize)]
pub struct Judges<'a> {
    schema: &'static str,
    code: u8,
    judges: Vec<Column<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Column<'a> {
    /// Its folder, beside this report.
    folder: &'a str,
    model: &'a str,
    gate: &'a Gate,
    invocation: &'a Invocation<'a>,
    controls: &'a Option<Controls<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tasks: &'a Option<super::Tasks<'a>>,
    cost: Effort,
    /// From the first judge. Null for that one, and where a run is incomplete.
    differences: Option<Differences>,
    #[serde(skip)]
    report: &'a Report<'a>,
}

impl<'a> Judges<'a> {
    /// The name and version of its JSON.
    pub const SCHEMA: &'static str = "webmcp-gauge/judges/1";

    /// Takes each report with the name of its folder, which also heads its column.
    pub fn new(reports: &'a [(&'a str, Report<'a>)]) -> Self {
        let column = |(index, (folder, report)): (usize, &'a (&'a str, Report<'a>))| {
            let compared =
                (index > 0).then(|| Compare::new(reports[0].1.run, report.run).evaluate().ok());
            Column {
                folder,
                model: &report.run.header().judge.model,
                gate: &report.gate,
                invocation: &report.invocation,
                controls: &report.controls,
                tasks: &report.tasks,
                cost: Effort::of(&Group(report.tally.cases.iter().collect())),
                differences: compared.flatten().map(|comparison| comparison.differences),
                report,
            }
        };
        Self {
            schema: Self::SCHEMA,
            code: reports
                .iter()
                .map(|(_, report)| report.exit_code())
                .max()
                .unwrap_or(2),
            judges: reports.iter().enumerate().map(column).collect(),
        }
    }
}

impl crate::Reportable for Judges<'_> {
    const NAME: &'static str = "report";

    /// 2 when any judge has no answer; else 1 when any fails a gate; else 0.
    fn exit_code(&self) -> u8 {
        self.code
    }

    /// Tools by judges, the paired differences, each judge's cost, and its verdict.
    fn document(&self) -> Document {
        let Some(first) = self.judges.first() else {
            return Document::new("No judges", "");
        };
        let header = first.report.run.header();
        let mut document = Document::new(
            format!(
                "{}: {}",
                header.subject.name,
                counted(self.judges.len(), "judge")
            ),
            "Rates with their 95% intervals",
        );
        let names = || self.judges.iter().map(|column| column.folder);
        let head = |first| Vec::from_iter([first].into_iter().chain(names()));
        let row = |name: Cell, cell: &dyn Fn(&Column) -> Option<Cell>| {
            let cells = self
                .judges
                .iter()
                .map(|column| cell(column).unwrap_or(Cell::text("")));
            Vec::from_iter([name].into_iter().chain(cells))
        };
        let tools = first.invocation.per_tool.iter().map(|tool| {
            row(Cell::name(tool.tool), &|column| {
                let own = column
                    .invocation
                    .per_tool
                    .iter()
                    .find(|own| own.tool == tool.tool)?;
                Some(column.report.rate_cell(&own.invocation))
            })
        });
        let all = row(Cell::text("all tools"), &|column| {
            Some(column.report.rate_cell(&column.invocation.overall))
        });
        let controls = first.controls.as_ref().map(|_| {
            row(Cell::text("controls declined"), &|column| {
                Some(column.report.rate_cell(&column.report.declined()))
            })
        });
        let tasks = self
            .judges
            .iter()
            .any(|column| column.tasks.is_some())
            .then(|| {
                row(Cell::text("tasks"), &|column| {
                    Some(column.report.rate_cell(&column.tasks.as_ref()?.overall))
                })
            });
        document.table(
            &head("tool"),
            tools.chain([all]).chain(tasks).chain(controls),
        );
        for column in &self.judges[1..] {
            document.section(
                &format!("{} against {}", column.folder, first.folder),
                |section| match &column.differences {
                    Some(differences) => section.paired(differences, [first.folder, column.folder]),
                    None => section.prose("Not compared, as a run is incomplete."),
                },
            );
        }
        document.section("Cost", |section| {
            let count = |name, of: fn(&Effort) -> Option<u64>| {
                row(Cell::text(name), &|column| {
                    Some(Cell::maybe(of(&column.cost).map(|count| count.to_string())))
                })
            };
            let rows = [
                count("requests", |cost| Some(cost.requests)),
                count("tokens in", |cost| cost.input_tokens),
                count("of them cached", |cost| cost.cached_tokens),
                count("tokens out", |cost| cost.output_tokens),
                count("of them reasoning", |cost| cost.reasoning_tokens),
                count("median ms", |cost| {
                    cost.median_judge_ms.map(|time| time as u64)
                }),
            ];
            section.table(&head("cost"), rows);
            let reuse = self.judges.iter().filter_map(|column| {
                let reuse = super::reuse::Reuse::of(column.report.run)?;
                Some(format!("`{}`: {}", column.folder, reuse.sentence()))
            });
            section.list(reuse.collect());
        });
        document.section("Verdicts", |section| {
            for column in &self.judges {
                if let Part::Banner(tone, label, summary) = column.gate.banner() {
                    let baseline = if column.report.metric == super::Metric::Baseline {
                        ", a baseline"
                    } else {
                        ""
                    };
                    section.push(Part::Banner(
                        tone,
                        label,
                        format!("`{}`{baseline}: {summary}", column.folder),
                    ));
                }
            }
            section.prose(format!(
                "Measured by {}. Each judge's folder has its own report.",
                header.written_by
            ));
        });
        document
    }
}
