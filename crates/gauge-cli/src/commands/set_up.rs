//! `model`, `completions` and `man`.

use std::path::Path;

use anyhow::{Context as _, Result};
use clap::Command;
use clap_complete::Shell;

use crate::args::ModelArgs;
use crate::context::{Context, Exit};

pub(super) async fn model(args: &ModelArgs, cx: &Context) -> Result<Exit> {
    let files = cx.fetch_model(args).await?;
    cx.console.say(&files.folder().display().to_string())?;
    Ok(Exit::Pass)
}

pub(super) fn completions(mut all: Command, shell: Shell, cx: &Context) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut all, "webmcp-gauge", &mut script);
    cx.console.print(&String::from_utf8(script)?)?;
    Ok(Exit::Pass)
}

pub(super) fn man(all: Command, folder: Option<&Path>, cx: &Context) -> Result<Exit> {
    if let Some(folder) = folder {
        let written =
            std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(all, folder));
        written.context(format!("cannot write in {}", folder.display()))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(all).render(&mut page)?;
        cx.console.print(&String::from_utf8(page)?)?;
    }
    Ok(Exit::Pass)
}
