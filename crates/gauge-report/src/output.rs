//! A result in each format, and its files.

use gauge_bench::ablate::Ablation;
use gauge_taxonomy::run::Run;

use crate::{Document, Report, Reportable, Terminal, pretty_json};

/// How a result is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// For a terminal.
    Text,
    /// For programs.
    Json,
    /// For a pull request.
    #[strum(serialize = "markdown", serialize = "md")]
    Markdown,
    /// One page that needs no other file.
    Html,
}

/// A result, ready to be shown or stored.
pub struct Output {
    /// The name of its files.
    pub name: &'static str,
    /// As people read it.
    pub document: Document,
    json: String,
}

impl Output {
    /// Any data, with the document that shows it.
    pub fn new(name: &'static str, data: &impl serde::Serialize, document: Document) -> Self {
        Self {
            name,
            document,
            json: pretty_json(data),
        }
    }

    /// A result with a document of its own.
    pub fn of<R: Reportable>(result: &R) -> Self {
        Self::new(R::NAME, result, result.document())
    }

    /// A check that is held to another one's baseline, as the files of a comparison.
    pub fn of_checks(head: &Report) -> Self {
        Self {
            name: "compare",
            document: head.overview(),
            json: head.json(),
        }
    }

    /// The verdicts on a run of several arms, as a curve if that has a title. `None` for a plain run, a shard, or a run with gaps.
    ///
    /// # Errors
    /// When its arms cannot be compared.
    pub fn of_experiment(
        run: &Run,
        curve: Option<&str>,
    ) -> Result<Option<Self>, gauge_bench::Error> {
        let plan = &run.header().plan;
        if plan.arms.len() < 2 || plan.shard.is_some() || run.coverage().outstanding() > 0 {
            return Ok(None);
        }
        let ablation = Ablation::of(run)?;
        let document = match curve {
            Some(title) => Document::of_ablation_as_curve(title, &ablation),
            None => ablation.document(),
        };
        Ok(Some(Self::new(Ablation::NAME, &ablation, document)))
    }

    /// In one format.
    pub fn show(&self, format: Format, terminal: &Terminal) -> String {
        match format {
            Format::Text => self.document.text(terminal),
            Format::Json => self.json.clone(),
            Format::Markdown => self.document.markdown(),
            Format::Html => self.document.html(),
        }
    }

    /// `NAME.json`, `NAME.md` and `NAME.html`.
    pub fn files(&self) -> [(String, String); 3] {
        [
            ("json", Format::Json),
            ("md", Format::Markdown),
            ("html", Format::Html),
        ]
        .map(|(kind, format)| {
            (
                format!("{}.{kind}", self.name),
                self.show(format, &Terminal::default()),
            )
        })
    }
}

impl Report<'_> {
    /// In one format, at the length that suits it.
    pub fn show(&self, format: Format, terminal: &Terminal) -> String {
        match format {
            Format::Text => self.summary().text(terminal),
            Format::Json => self.json(),
            Format::Markdown => self.overview().markdown(),
            Format::Html => self.document().html(),
        }
    }
}
