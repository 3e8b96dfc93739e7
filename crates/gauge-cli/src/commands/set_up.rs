//! `model`, `completions` and `man`.

use std::path::Path;

use crate::args::{self, ModelArgs};
use crate::failure::{At, Result};
use crate::{console, files};

pub(super) async fn model(args: &ModelArgs) -> Result<u8> {
    console::print(&format!("{}\n", args.fetch().await?.folder().display()))?;
    Ok(0)
}

pub(super) fn completions(shell: clap_complete::Shell) -> Result<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut args::command(), "webmcp-gauge", &mut script);
    console::print(&String::from_utf8(script)?)?;
    Ok(0)
}

pub(super) fn man(folder: Option<&Path>) -> Result<u8> {
    if let Some(folder) = folder {
        files::make_folder(folder)?;
        clap_mangen::generate_to(args::command(), folder)
            .at(format!("cannot write in {}", folder.display()))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(args::command()).render(&mut page)?;
        console::print(&String::from_utf8(page)?)?;
    }
    Ok(0)
}
