//! Addresses as people type them.

use std::path::Path;

use gauge_taxonomy::Hint;
use url::Url;

use crate::Error;

/// The whole address for one that is whole already, a file, or a host with no scheme.
///
/// # Errors
/// When it is none of these.
pub fn parse_address(text: &str) -> Result<String, Error> {
    let host = text.split(['/', '?', '#']).next().unwrap_or_default();
    let file = Path::new(text).canonicalize().ok();
    let is_a_file_name = [".html", ".htm", ".json"]
        .iter()
        .any(|ending| host.ends_with(ending));
    let whole = if text.contains("://") {
        text.to_owned()
    } else if Path::new(text).is_dir() {
        return Err(Error::PageIsAFolder(text.to_owned()));
    } else if let Some(url) = file.and_then(|file| Url::from_file_path(file).ok()) {
        url.into()
    } else if host.starts_with("localhost")
        || gauge_cdp::is_local(&format!("http://{host}"))
            && host.contains(|c: char| !c.is_ascii_digit())
    {
        format!("http://{text}")
    } else if host.trim_matches('.').contains('.') && !is_a_file_name {
        format!("https://{text}")
    } else {
        let why = format!(
            "`{text}` is neither an address nor a file; write it whole, as in http://localhost:3000"
        );
        return Err(Error::hinted(why, Hint::ServeFolder));
    };
    let invalid = |error| {
        Error::invalid(format!(
            "the page's address is not valid ({error}); write it as in http://localhost:3000"
        ))
    };
    let url = Url::parse(&whole).map_err(invalid)?;
    match url.scheme() {
        "http" | "https" | "file" => Ok(url.into()),
        other => Err(Error::invalid(format!(
            "a page is opened by http, https or file, not by {other}"
        ))),
    }
}

/// Whether a header for one of two typed addresses may go to the other. Paths inside a served folder are of one origin.
pub fn is_same_origin(one: &str, other: &str) -> bool {
    let origin = |text| gauge_cdp::origin_of(&parse_address(text).ok()?);
    origin(one) == origin(other)
}

/// Whether a typed address is a file, or on loopback.
pub fn is_on_this_machine(page: &str) -> bool {
    parse_address(page).is_ok_and(|address| gauge_cdp::is_local(&address))
}

/// Whether a typed page is a path in this folder, and not an address or another file.
pub fn is_in_folder(page: &str, folder: &Path) -> bool {
    let path = page.split(['?', '#']).next().unwrap_or_default();
    folder.join(path.trim_start_matches('/')).exists()
        || !page.contains("://") && parse_address(page).is_err()
}
