//! `manifest`.

use crate::args::PageArgs;
use crate::console;
use crate::failure::Result;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// Accepted for symmetry: the output is always JSON
    #[arg(long, hide = true)]
    json: bool,
    #[command(flatten)]
    page: PageArgs,
}

pub(super) async fn run(args: Args) -> Result<u8> {
    let page = args.page.resolve(None).await?;
    let mut manifest = page.manifest().await?;
    // The server's port is new each time, and would make two prints of one page differ.
    if page.subject.served_from.is_some() {
        for tool in &mut manifest.tools {
            tool.origin.take_if(|_| !tool.embedded);
            if let Some(source) = &mut tool.source {
                source.url = page.file_of(&source.url);
            }
        }
    }
    console::print_json(&console::redacted(&manifest)?)?;
    Ok(0)
}
