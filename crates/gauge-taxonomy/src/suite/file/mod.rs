//! Suite files. Their formats are told apart by content.

mod check;
mod evals;
mod freeze;
mod reader;
mod sequence;
mod table;
mod tasks;
mod tree;
mod utterances;
mod write;

use std::collections::HashMap;

use crate::page::Manifest;
use crate::suite::Suite;
use crate::text::decode_text;
use crate::{Error, ErrorKind};
use reader::Reader;
use table::TableHeader;
use tree::{Node, Syntax};

pub use write::suite_schema;

const MAX_CASES: usize = 100_000;
const PROBLEMS_SHOWN: usize = 20;

/// The format of a suite file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum SuiteFormat {
    /// Utterances grouped by tool, in JSON or YAML.
    Utterances,
    /// The `evals.json` of `webmcp-evals`.
    Evals,
    /// CSV or TSV.
    Table,
}

/// Something wrong, or worth a look, in a suite file.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Problem {
    /// Counts from 1.
    pub line: u64,
    /// What is wrong, and the fix.
    pub message: String,
    /// Whether the suite is unusable until it is fixed.
    pub is_error: bool,
}

/// A suite as read from a file, with every problem found in it.
#[derive(Debug, Clone)]
pub struct SuiteFile {
    text: String,
    syntax: Option<Syntax>,
    format: SuiteFormat,
    suite: Suite,
    problems: Vec<Problem>,
    case_lines: Vec<u64>,
    revisions: usize,
}

impl Suite {
    /// Reads a suite from its text: YAML, or any other format that [`SuiteFile`] reads.
    ///
    /// # Errors
    /// With the first few faults, each with its line.
    pub fn from_yaml(text: &str) -> Result<Self, Error> {
        SuiteFile::parse(text.as_bytes())?.into_suite()
    }
}

impl SuiteFile {
    /// Reads a suite in any format, as [`decode_text`] reads text.
    ///
    /// # Errors
    /// When the file cannot be parsed at all, or is past a limit. Lesser faults are [`SuiteFile::problems`].
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let text = decode_text(bytes)?;
        if text.trim().is_empty() {
            return Err(Error::invalid(
                "the file is empty; `webmcp-gauge init URL` drafts a suite",
            ));
        }
        if text.trim_start().starts_with("```") && text.trim_end().ends_with("\n```") {
            return Err(Error::invalid(
                "the suite is inside a Markdown code block; delete the two lines that start with ```",
            ));
        }
        let syntax = Syntax::of(&text);
        let mut reader = Reader::default();
        let content = tree_or_table(&text, syntax)?;
        let format = match &content {
            Content::Table(header) => {
                table::read(&text, header, &mut reader)?;
                SuiteFormat::Table
            }
            Content::Tree(root) if root.items().is_some() => {
                refuse_manifest(root.items().unwrap_or_default())?;
                evals::read(root, &mut reader);
                SuiteFormat::Evals
            }
            Content::Tree(root) if root.fields().is_some() => {
                utterances::read(root, &mut reader)?;
                SuiteFormat::Utterances
            }
            Content::Tree(_) => {
                let fix = "this is no suite: write JSON or YAML with `tools`, an evals.json list, or CSV with the columns `text` and `tool`";
                return Err(Error::invalid(fix));
            }
        };
        if reader.suite.cases.len() > MAX_CASES {
            let message = format!(
                "{} cases is over the limit of 100,000; split the suite",
                reader.suite.cases.len()
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        reader.name_cases();
        if reader.suite.cases.is_empty() && !reader.problems.iter().any(|problem| problem.is_error)
        {
            reader.error(
                1,
                "the suite has no cases; add some, or draft them with `webmcp-gauge init URL`",
            );
        }
        let (revisions, syntax) = match &content {
            Content::Tree(root) => (freeze::verify(root, &mut reader), Some(syntax)),
            Content::Table(_) => (0, None),
        };
        let Reader {
            suite,
            mut problems,
            case_lines,
        } = reader;
        problems.sort_by_key(|problem| problem.line);
        Ok(Self {
            syntax,
            text,
            format,
            suite,
            problems,
            case_lines,
            revisions,
        })
    }

    /// What could be read, whatever the problems.
    pub fn suite(&self) -> &Suite {
        &self.suite
    }

    /// Problems that the file shows by itself, by line.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Those problems, with advice on the wording and with what a page's tools reveal, by line.
    pub fn review(&self, manifest: Option<&Manifest>) -> Vec<Problem> {
        self.review_on(&Vec::from_iter(manifest.map(|manifest| (None, manifest))))
    }

    /// The same, with the tools of several pages, each by its `url` in the suite. `None` is the run's own page.
    pub fn review_on(&self, pages: &[(Option<&str>, &Manifest)]) -> Vec<Problem> {
        let mut problems = self.problems.clone();
        // Advice on a line that is misread would only follow from the error.
        let errors = self.problems.iter().filter(|problem| problem.is_error);
        let misread: std::collections::HashSet<_> = errors.map(|problem| problem.line).collect();
        let reviewed = check::review(&self.suite, &self.case_lines, pages).into_iter();
        problems.extend(reviewed.filter(|problem| {
            problem.is_error || problem.line == 1 || !misread.contains(&problem.line)
        }));
        problems.sort_by_key(|problem| problem.line);
        problems
    }

    /// The suite, if it is fit to run.
    ///
    /// # Errors
    /// With the problems that are errors.
    pub fn into_suite(self) -> Result<Suite, Error> {
        self.refuse_errors().map(|()| self.suite)
    }

    fn refuse_errors(&self) -> Result<(), Error> {
        let errors: Vec<_> = self
            .problems
            .iter()
            .filter(|problem| problem.is_error)
            .collect();
        let mut lines: Vec<_> = errors
            .iter()
            .take(PROBLEMS_SHOWN)
            .map(|problem| format!("line {}: {}", problem.line, problem.message))
            .collect();
        if errors.len() > PROBLEMS_SHOWN {
            lines.push(format!(
                "and {} more; `webmcp-gauge suite check` lists them all",
                errors.len() - PROBLEMS_SHOWN
            ));
        }
        if lines.is_empty() {
            Ok(())
        } else {
            Err(Error::invalid(lines.join("\n")))
        }
    }
}

enum Content {
    Tree(Node),
    Table(TableHeader),
}

/// A line of JSON or YAML may read like a table's header, and a table's title like JSON or YAML.
fn tree_or_table(text: &str, syntax: Syntax) -> Result<Content, Error> {
    let header = table::find_header(text);
    let has_tools = || {
        text.lines()
            .any(|line| line.trim_start().starts_with("tools:") || line.starts_with("tasks:"))
    };
    let is_tree = syntax == Syntax::Json || has_tools();
    let tree = || Node::parse(text, syntax);
    match header {
        None if is_tree => tree().map(Content::Tree),
        None => table::missing_header(text).map_or_else(|| tree().map(Content::Tree), Err),
        Some(_)
            if is_tree
                && let Ok(root) = tree()
                && root.scalar().is_none() =>
        {
            Ok(Content::Tree(root))
        }
        Some(header) => Ok(Content::Table(header)),
    }
}

fn refuse_manifest(entries: &[Node]) -> Result<(), Error> {
    let is_tool =
        |entry: &Node| entry.get("utterances").is_none() && entry.get("inputSchema").is_some();
    if entries.is_empty() || !entries.iter().all(is_tool) {
        return Ok(());
    }
    Err(Error::invalid("this is a manifest, not a suite").with_hint(crate::Hint::UseAsManifest))
}

impl Reader {
    /// Gives each case without an id the next free one for its tool, and reports ids that are taken.
    fn name_cases(&mut self) {
        let mut taken: HashMap<String, u64> = HashMap::new();
        let mut duplicates = Vec::new();
        for (case, line) in self
            .suite
            .cases
            .iter()
            .zip(&self.case_lines)
            .filter(|(case, _)| !case.id.is_empty())
        {
            if let Some(first) = taken.insert(case.id.clone(), *line) {
                duplicates.push((
                    *line,
                    format!(
                        "duplicate id `{}`, also on line {first}; give each case its own",
                        case.id
                    ),
                ));
            }
        }
        duplicates
            .into_iter()
            .for_each(|(line, message)| self.error(line, message));
        let mut counts: HashMap<String, usize> = HashMap::new();
        for case in &mut self.suite.cases {
            let stem = case.id_stem().to_owned();
            let count = counts.entry(stem.clone()).or_default();
            *count += 1;
            while case.id.is_empty() {
                let id = format!("{stem}-{count:02}");
                if taken.insert(id.clone(), 0).is_none() {
                    case.id = id;
                } else {
                    *count += 1;
                }
            }
        }
    }
}
