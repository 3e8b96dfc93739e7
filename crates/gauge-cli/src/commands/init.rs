//! `init`.

use std::path::{Path, PathBuf};

use gauge_judge::Author;
use gauge_taxonomy::{Case, Manifest, Suite};

use crate::args::{AuthorArgs, JudgeArgs, PageArgs};
use crate::failure::Result;
use crate::progress::Progress;
use crate::{console, files};

const SCHEMA_FILE: &str = "suite.schema.json";

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// The file to write: YAML, or JSON if it ends in .json
    #[arg(
        long,
        visible_alias = "suite",
        value_name = "FILE",
        default_value = "suite.yaml"
    )]
    out: PathBuf,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    author: AuthorArgs,
    #[command(flatten)]
    endpoint: JudgeArgs,
}

pub(super) async fn run(args: Args) -> Result<u8> {
    files::check_unused(&args.out)?;
    let model = args
        .author
        .remote(&args.endpoint, &args.endpoint.budget(), true)?;
    let page = args.page.resolve(None).await?;
    let mut manifest = page.manifest().await?;
    manifest.tools.retain(|tool| !tool.is_for_debugging());
    let (mut suite, failure) = match &model {
        None => {
            let tomorrow = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24);
            let tomorrow = tomorrow.strftime("%F").to_string();
            (Suite::starter(&manifest, &tomorrow), None)
        }
        Some(model) => {
            let (cases, failure) =
                draft(&Author::new(model, args.author.about.as_deref()), &manifest).await;
            let mut suite = Suite::numbered(cases);
            suite.author = args.author.author.clone();
            suite.labelling = Some("model-labelled".to_owned());
            (suite, failure)
        }
    };
    suite.name = args.page.subject.clone();
    // A suite is committed, so it holds no address with a token in it.
    let has_token = console::masked(&page.subject.url) != page.subject.url;
    suite.url = (args.page.manifest.is_none() && !has_token).then(|| page.subject.url.clone());
    if !suite.cases.is_empty() {
        write(&suite, &args.out)?;
        let tools = suite.tools().len();
        console::print(&console::shown(&format!(
            "Wrote {}: {} cases for {tools} tool{}.\n",
            args.out.display(),
            suite.cases.len(),
            if tools == 1 { "" } else { "s" }
        )))?;
    }
    if let Some(failure) = failure {
        return Err(format!("the draft is not complete: {failure}").into());
    }
    let advice = match model {
        Some(_) => {
            "A model wrote and labelled it: read it, then run it with another model as the judge."
        }
        None => {
            "Its `exampleArgs` are made up: put real values where a tool needs them.\n\
             Its utterances only repeat the descriptions: rewrite them as your visitors talk, or draft them with --author MODEL."
        }
    };
    console::print(&console::shown(&format!(
        "{advice}\nNext:\n  {}{}\n",
        next_command(&args),
        if has_token { " --url URL" } else { "" }
    )))?;
    Ok(0)
}

/// What was drafted before a failure has been paid for, and is kept.
async fn draft(
    author: &Author<'_>,
    manifest: &Manifest,
) -> (Vec<Case>, Option<gauge_judge::Error>) {
    let progress = Progress::new("drafts");
    progress.start(manifest.tools.len() as u64 + 1);
    let (mut cases, mut dropped) = (Vec::new(), 0);
    for tool in manifest.tools.iter().map(Some).chain([None]) {
        let mut draft = match author.draft(manifest, tool).await {
            Ok(draft) => draft,
            Err(failure) => return (cases, Some(failure)),
        };
        draft.drop_duplicates_of(&cases);
        dropped += draft.dropped.len();
        cases.extend(draft.cases);
        progress.advance(1);
    }
    drop(progress);
    if dropped > 0 {
        console::note(&format!(
            "Dropped {dropped} utterances that were duplicates, gave away a tool's name or broke its schema."
        ));
    }
    (cases, None)
}

fn write(suite: &Suite, path: &Path) -> Result<()> {
    let text = match path.extension() {
        Some(extension) if extension == "json" => suite.to_json(Some(&format!("./{SCHEMA_FILE}"))),
        _ => format!(
            "# yaml-language-server: $schema=./{SCHEMA_FILE}\n{}",
            suite.to_yaml()
        ),
    };
    files::write_new(path, &console::masked(&text))?;
    let schema = path.with_file_name(SCHEMA_FILE);
    match files::check_unused(&schema) {
        Ok(()) => files::write(&schema, gauge_taxonomy::suite_schema()),
        Err(_) => Ok(()),
    }
}

fn next_command(args: &Args) -> String {
    let page = &args.page;
    let paths = [
        ("suite", Some(&args.out)),
        ("serve", page.serve.as_ref()),
        ("manifest", page.manifest.as_ref()),
        ("storage-state", page.storage_state.as_ref()),
    ];
    let paths = paths
        .into_iter()
        .filter_map(|(flag, path)| Some((flag, path?.display().to_string())));
    let variant = page.variant.iter().map(|name| ("variant", name.clone()));
    let headers = page.header.iter().map(|header| {
        (
            "header",
            format!("{}: …", header.split(':').next().unwrap_or_default()),
        )
    });
    let options: String = paths
        .chain(variant)
        .chain(headers)
        .map(|(flag, value)| format!(" --{flag} {}", quoted(&value)))
        .collect();
    format!(
        "webmcp-gauge {}{options}",
        if page.manifest.is_some() {
            "run"
        } else {
            "smoke"
        }
    )
}

fn quoted(word: &str) -> String {
    match word
        .chars()
        .all(|character| character.is_alphanumeric() || "/._-".contains(character))
    {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
