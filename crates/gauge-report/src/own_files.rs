//! Tells the files that we wrote from others of the same name.

/// The first of `names` that holds somebody else's file, and so must not be replaced.
///
/// `names` are written together. `read` gives a file's text, or `None` if there is none.
pub fn foreign_file<'a>(
    names: &[&'a str],
    read: impl Fn(&str) -> Option<String>,
) -> Option<&'a str> {
    let is_own = |name: &str, text: &str| match name.rsplit_once('.') {
        Some(("badge", _)) => None,
        Some(("report", "md")) => Some(text.contains("Measured by")),
        Some((_, "html")) => Some(text.contains("· webmcp-gauge</title>")),
        Some((_, "xml")) => Some(text.contains(r#"<testsuite name="gate""#)),
        Some((_, "json" | "sarif")) => Some(text.contains(r#""webmcp-gauge"#)),
        _ => None,
    };
    let marks: Vec<_> = names
        .iter()
        .filter_map(|name| {
            Some((
                *name,
                is_own(name, &read(name).filter(|text| !text.is_empty())?),
            ))
        })
        .collect();
    // A file with no mark of its own is known by those that it came with.
    let has_own_company = marks.iter().any(|(_, is_own)| *is_own == Some(true));
    marks
        .into_iter()
        .find(|(_, is_own)| !is_own.unwrap_or(has_own_company))
        .map(|(name, _)| name)
}
