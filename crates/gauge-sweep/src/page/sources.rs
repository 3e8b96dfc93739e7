//! The user's files behind a page's addresses.

use std::path::Path;

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::site::find_file;

use super::{LivePage, Page};
use crate::Error;

/// The working folder may be a home folder.
const MOST_FILES: usize = 100_000;

impl Page {
    /// The file behind an address: the one that is served, or else the one most like it under the working folder.
    /// Where none matches, it gives the address.
    pub fn file_of(&self, address: &str) -> String {
        let Some(page) = self.live() else {
            return address.to_owned();
        };
        let served = page.served_file(address).unwrap_or(address.to_owned());
        if Path::new(&served).is_file() {
            return served;
        }
        let files = page.sources.get_or_init(|| files_in(page.project()));
        find_file(&served, files).map_or(served.clone(), str::to_owned)
    }

    /// As [`Page::tools`], with files in the place of our server's addresses, whose port is new each time.
    ///
    /// # Errors
    /// As [`Page::tools`].
    pub async fn tools_to_store(&self) -> Result<Manifest, Error> {
        let mut manifest = self.tools().await?;
        if self.live().is_some_and(|page| page.folder.is_some()) {
            for tool in &mut manifest.tools {
                tool.origin.take_if(|_| !tool.embedded);
                if let Some(source) = &mut tool.source {
                    source.url = self.file_of(&source.url);
                }
            }
        }
        Ok(manifest)
    }
}

impl LivePage {
    fn served_file(&self, address: &str) -> Option<String> {
        let (folder, server) = self.folder.as_ref()?;
        let path = address.strip_prefix(&server.get()?.url(""))?;
        let path = path.split(['?', '#']).next()?;
        let mut file =
            folder.join(&*percent_encoding::percent_decode_str(path).decode_utf8_lossy());
        if file.is_dir() {
            file.push("index.html");
        }
        let file = file.strip_prefix(".").unwrap_or(&file);
        Some(file.display().to_string())
    }

    /// A build's sources lie beside the folder that is served.
    fn project(&self) -> &Path {
        let served = self.folder.as_ref().map(|(folder, _)| folder);
        let outside = served.filter(|folder| folder.is_absolute() || folder.starts_with(".."));
        outside
            .and_then(|folder| folder.parent())
            .unwrap_or(Path::new("."))
    }
}

/// Those that Git would track.
pub(crate) fn files_in(folder: &Path) -> Vec<String> {
    let walk = ignore::WalkBuilder::new(folder)
        .require_git(false)
        .same_file_system(true)
        .filter_entry(|entry| entry.file_name() != "node_modules")
        .build();
    let entries = walk.take(MOST_FILES).flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files
        .map(|file| {
            let path = file.path().strip_prefix(".").unwrap_or(file.path());
            path.to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/")
        })
        .collect()
}
