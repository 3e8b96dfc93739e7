//! What a rule is, and how it reports.

use gauge_taxonomy::page::{Capture, SchemaWire, Source, Tool};
use gauge_taxonomy::text::abbreviate;

use crate::config::Threshold;
use crate::{Config, Diagnostic, Position, Severity, finding_id};

const NAMES_SHOWN: usize = 6;

/// A rule: what it finds, why that matters, and the fix.
#[derive(Debug)]
pub struct RuleInfo {
    pub(crate) id: &'static str,
    pub(crate) severity: Severity,
    pub(crate) summary: &'static str,
    pub(crate) evidence: &'static str,
    pub(crate) fix: &'static str,
    pub(crate) check: Check,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Check {
    EachTool(fn(&Tool, &mut Findings)),
    AllTools(fn(&[Tool], &mut Findings)),
    Page(fn(&Capture, &mut Findings)),
    /// On what a check saw of one tool.
    #[cfg(feature = "calls")]
    Call(
        fn(&crate::check::CheckedTool) -> Vec<crate::check::Remark>,
        Option<Example>,
    ),
    /// On what a check saw of the site.
    #[cfg(feature = "calls")]
    Site(
        fn(&crate::check::CheckedSite) -> Vec<crate::check::Remark>,
        Option<Example>,
    ),
    /// For each symptom of this kind that an experiment has found.
    #[cfg(feature = "calls")]
    Symptom(gauge_taxonomy::site::SymptomKind, Example),
    /// On one tool of the baseline. Its good example is the page that the baseline was taken of.
    #[cfg(feature = "calls")]
    Baseline(
        fn(&crate::check::Since) -> Option<crate::check::Remark>,
        Example,
    ),
    /// On the settings. The engine itself finds it.
    #[cfg(feature = "calls")]
    Settings,
}

/// The script of a page on which a rule of `check` fires, and of its healthy twin. The tests run both in a browser.
#[cfg(feature = "calls")]
#[derive(Debug, Clone, Copy)]
pub(crate) struct Example {
    pub(crate) bad: &'static str,
    pub(crate) good: &'static str,
}

impl RuleInfo {
    /// Such as `name/duplicate`.
    pub fn id(&self) -> &'static str {
        self.id
    }

    /// Its usual level in the default preset.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// When it fires.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Why it exists.
    pub fn evidence(&self) -> &'static str {
        self.evidence
    }

    /// How to fix a finding.
    pub fn fix(&self) -> &'static str {
        self.fix
    }

    /// Whether it needs a live page.
    pub fn needs_page(&self) -> bool {
        !matches!(self.check, Check::EachTool(_) | Check::AllTools(_))
    }

    /// For a rule of `check`: the script of a page on which it fires, and that of a healthy twin.
    #[cfg(feature = "calls")]
    pub fn examples(&self) -> Option<(&'static str, &'static str)> {
        match self.check {
            Check::Call(_, example) | Check::Site(_, example) => {
                example.map(|example| (example.bad.trim(), example.good.trim()))
            }
            Check::Symptom(_, example) | Check::Baseline(_, example) => {
                Some((example.bad.trim(), example.good.trim()))
            }
            _ => None,
        }
    }

    /// Its level in the preset `classic`, and when it fires there. `None` when that preset lacks it.
    pub fn in_classic(&self) -> Option<(Severity, &'static str)> {
        crate::rules::classic::RULES
            .iter()
            .find(|rule| rule.rule.id == self.id)
            .map(|rule| (rule.severity, rule.trigger))
    }
}

/// Its section of the manual, in Markdown that reads well as text too.
impl std::fmt::Display for RuleInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let scope = match self.check {
            Check::EachTool(_) | Check::AllTools(_) => "",
            Check::Page(_) => ", on a live page only",
            #[cfg(feature = "calls")]
            Check::Call(..) | Check::Site(..) | Check::Symptom(..) | Check::Settings => {
                ", in `check` only"
            }
            #[cfg(feature = "calls")]
            Check::Baseline(..) => {
                ", in `check` only, against a baseline such as that of the good example"
            }
        };
        writeln!(f, "## {}\n\n{}\n", self.id, self.summary)?;
        writeln!(f, "- Level: {}{scope}.", self.severity)?;
        writeln!(f, "- Fix: {}.\n- Evidence: {}", self.fix, self.evidence)?;
        self.in_classic().map_or(Ok(()), |(severity, trigger)| {
            writeln!(f, "- In the preset `classic` ({severity}): {trigger}")
        })
    }
}

/// The part of a tool that a finding points at.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Whole,
    Name,
    Description,
    Annotations,
    /// With a JSON Pointer into the schema.
    Schema(&'a str),
}

/// Collects one rule's findings.
pub(crate) struct Findings<'a> {
    pub(crate) config: &'a Config,
    pub(crate) rule: &'static RuleInfo,
    pub(crate) severity: Severity,
    pub(crate) found: &'a mut Vec<Diagnostic>,
}

impl Findings<'_> {
    pub(crate) fn limit(&self, threshold: Threshold) -> f64 {
        self.config.get(threshold)
    }

    /// For a rule that lists tools which are each at fault, so that excusing one does not excuse the rest.
    pub(crate) fn is_on_for(&self, tool: &Tool) -> bool {
        !self.config.is_off(self.rule.id, Some(&tool.name))
    }

    pub(crate) fn add(&mut self, tool: &Tool, part: Part, detail: String) {
        self.add_as(self.severity, &[tool], part, detail);
    }

    /// The finding points at the first of `tools`. It is dropped when the rule is off for all of
    /// them, or for all but one of a group.
    pub(crate) fn add_as(
        &mut self,
        severity: Severity,
        tools: &[&Tool],
        part: Part,
        detail: String,
    ) {
        if tools.iter().filter(|tool| self.is_on_for(tool)).count() < tools.len().min(2) {
            return;
        }
        let source = tools.first().and_then(|tool| tool.source.clone());
        let names: Vec<_> = tools.iter().map(|tool| tool.name.clone()).collect();
        let inside = match part {
            Part::Schema(pointer) => pointer,
            _ => "",
        };
        self.found.push(Diagnostic {
            id: finding_id(self.rule.id, &names, inside),
            position: source.as_ref().map(|source| Position {
                line: source.line,
                column: source.column,
                span: None,
            }),
            rule: self.rule,
            severity,
            tools: names,
            detail,
            pointer: tools.first().and_then(|tool| pointer(tool, part)),
            source,
        });
    }

    pub(crate) fn add_group(&mut self, tools: &[&Tool], part: Part, detail: String) {
        self.add_as(self.severity, tools, part, detail);
    }

    /// A finding on the page or the manifest as a whole, or on a tool that it failed to register.
    pub(crate) fn add_general(
        &mut self,
        tool: Option<&str>,
        source: Option<&Source>,
        detail: String,
    ) {
        let named = crate::rules::tool_at(tool.unwrap_or_default(), source);
        let count = self.found.len();
        self.add(&named, Part::Whole, detail);
        self.found[count..]
            .iter_mut()
            .filter(|_| tool.is_none())
            .for_each(|finding| finding.tools.clear());
    }
}

fn pointer(tool: &Tool, part: Part) -> Option<String> {
    let declared = tool.declaration.as_ref()?;
    Some(match part {
        Part::Whole => declared.pointer.clone(),
        Part::Name => format!("{}/name", declared.pointer),
        Part::Description => format!("{}/description", declared.pointer),
        Part::Annotations => format!("{}/annotations", declared.pointer),
        Part::Schema(inside) => format!(
            "{}/{}{}",
            declared.pointer,
            declared.schema_key,
            if tool.input_schema_wire == SchemaWire::Object {
                inside
            } else {
                ""
            }
        ),
    })
}

pub(crate) fn quoted(name: &str) -> String {
    if name.is_empty() {
        "a tool with no name".to_owned()
    } else {
        format!("`{}`", abbreviate(name, 80))
    }
}

/// Such as "`a`, `b` and `c`".
pub(crate) fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names
        .by_ref()
        .take(NAMES_SHOWN)
        .map(|name| quoted(name.as_ref()))
        .collect();
    let last = match names.count() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() {
        last
    } else {
        format!("{} and {last}", shown.join(", "))
    }
}

pub(crate) fn names(tools: &[&Tool]) -> String {
    listed(tools.iter().map(|tool| &tool.name))
}
