//! A frozen suite carries the digest of its cases, and how many revisions it had when that was taken.

use jsonc_parser::common::Ranged;
use serde_json::{Value, json};

use super::reader::Reader;
use super::tree::{Node, Syntax, parse_json};
use super::{SuiteFile, SuiteFormat};
use crate::Error;

/// Reports an edit that has no revision. Returns the number of revisions.
pub(super) fn verify(root: &Node, reader: &mut Reader) -> usize {
    let revisions = reader.list(root, "revisions").len();
    let is_whole = !reader.problems.iter().any(|problem| problem.is_error);
    let Some(digest) = root
        .get("digest")
        .filter(|_| reader.suite.frozen && is_whole)
    else {
        return revisions;
    };
    if digest.value() != stamp(&reader.suite) {
        let recorded = root
            .get("digestRevision")
            .and_then(|count| count.value().as_u64())
            .unwrap_or(0);
        if revisions as u64 > recorded {
            reader.warn(digest.line, "the suite was revised since it was frozen; run `webmcp-gauge suite freeze` to record the new digest");
        } else {
            reader.error(
                digest.line,
                "the suite is frozen, and its cases were edited; undo the edit, or add an entry {version, date, change, reason} to `revisions`",
            );
        }
    }
    revisions
}

fn stamp(suite: &crate::suite::Suite) -> String {
    format!("sha256:{}", suite.digest())
}

impl SuiteFile {
    /// The file's text with `frozen`, `digest` and `digestRevision` set. Comments and layout stay.
    ///
    /// # Errors
    /// When the suite has errors, or its format has no place for a digest.
    pub fn frozen_text(&self) -> Result<String, Error> {
        self.refuse_errors()?;
        let fields = [
            ("frozen", json!(true)),
            ("digest", json!(stamp(&self.suite))),
            ("digestRevision", json!(self.revisions)),
        ];
        let mut text = self.text.clone();
        for (key, value) in fields.iter().rev() {
            match (self.format, self.syntax) {
                (SuiteFormat::Utterances, Some(Syntax::Json)) => {
                    set_in_json(&mut text, key, value)?
                }
                (SuiteFormat::Utterances, _) => set_in_yaml(&mut text, key, value)?,
                _ => {
                    return Err(Error::invalid(
                        "only an utterance file in JSON or YAML has a place for a digest; every run still records the digest of its suite",
                    ));
                }
            }
        }
        match Self::parse(text.as_bytes()).and_then(Self::into_suite) {
            Ok(suite) if suite.frozen && suite.cases == self.suite.cases => Ok(text),
            _ => Err(Error::invalid(format!(
                "the file's layout cannot be edited safely; add these keys by hand: {}",
                Value::from_iter(fields)
            ))),
        }
    }
}

fn set_in_json(text: &mut String, key: &str, value: &Value) -> Result<(), Error> {
    let fixed = crate::json::fix_surrogates(text);
    let root = parse_json(&fixed)?;
    let properties = root
        .as_object()
        .map(|object| object.properties.as_slice())
        .unwrap_or_default();
    if let Some(property) = properties
        .iter()
        .find(|property| property.name.as_str() == key)
    {
        text.replace_range(
            property.value.start()..property.value.end(),
            &value.to_string(),
        );
    } else if let Some(first) = properties.first() {
        let gap = fixed[..first.start()]
            .rsplit_once('\n')
            .filter(|(_, indent)| indent.trim().is_empty());
        let gap = gap.map_or(" ".to_owned(), |(_, indent)| format!("\n{indent}"));
        text.insert_str(first.start(), &format!("\"{key}\": {value},{gap}"));
    }
    Ok(())
}

fn set_in_yaml(text: &mut String, key: &str, value: &Value) -> Result<(), Error> {
    let root = Node::parse(text, Syntax::Yaml)?;
    let fields = root.fields().unwrap_or_default();
    let own = fields.iter().find(|field| field.key == key);
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    if let Some(index) = own
        .or(fields.first())
        .map(|field| (field.line as usize).saturating_sub(1))
        .filter(|index| *index < lines.len())
    {
        let indent = lines[index].len() - lines[index].trim_start().len();
        lines.splice(
            index..index + usize::from(own.is_some()),
            [format!("{:indent$}{key}: {value}", "")],
        );
    }
    *text = lines.join("\n") + "\n";
    Ok(())
}
