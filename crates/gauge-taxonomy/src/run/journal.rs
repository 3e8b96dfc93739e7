//! Reads files of one JSON value a line, whose writer may have been killed.

use std::io::BufRead;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::run::Header;
use crate::run::header::JOURNAL_FORMAT;
use crate::trial::TrialRecord;
use crate::{Error, ErrorKind};

/// One line of a journal.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Entry {
    /// The first line, and a later one wherever a resumed run changed its plan or settings.
    Header(Box<Header>),
    /// One attempt at one trial.
    Record(Box<TrialRecord>),
}

/// Streams a journal or a census. A torn last line is dropped; earlier damage is an error.
#[derive(Debug)]
pub struct Lines<R> {
    reader: R,
    line: Vec<u8>,
    number: u64,
    whole_bytes: u64,
}

#[derive(Deserialize)]
struct Format {
    format: Option<String>,
}

impl<R: BufRead> Lines<R> {
    /// Starts at the reader's position.
    pub fn new(reader: R) -> Self {
        Self {
            reader,
            line: Vec::new(),
            number: 0,
            whole_bytes: 0,
        }
    }

    /// The length of the lines read so far. A writer goes on from here, after a torn line.
    pub fn whole_bytes(&self) -> u64 {
        self.whole_bytes
    }

    /// The next line of a journal.
    ///
    /// # Errors
    /// When the line is damaged, or a later release wrote it.
    pub fn next_entry(&mut self) -> Result<Option<Entry>, Error> {
        Ok(match self.next_format()? {
            None => None,
            Some(None) => Some(Entry::Record(self.parse()?)),
            Some(Some(format)) => {
                self.check_format(&format, JOURNAL_FORMAT)?;
                let header: Box<Header> = self.parse()?;
                header.check().map_err(|why| {
                    Error::new(
                        why.kind(),
                        format!(
                            "line {}: the header was edited ({why}); undo the edit",
                            self.number
                        ),
                    )
                })?;
                Some(Entry::Header(header))
            }
        })
    }

    /// Moves to the next whole line, and gives its `format` field.
    pub(crate) fn next_format(&mut self) -> Result<Option<Option<String>>, Error> {
        loop {
            self.line.clear();
            self.number += 1;
            let length = self
                .reader
                .read_until(b'\n', &mut self.line)
                .map_err(|error| Error::new(ErrorKind::Io, "it cannot be read").caused_by(error))?;
            let is_ended = self.line.ends_with(b"\n");
            if self.line.starts_with(b"\xEF\xBB\xBF") {
                self.line.drain(..3);
            }
            let parsed = match self.parse::<Format>() {
                Err(_)
                    if !is_ended
                        && (self.whole_bytes > 0 || self.line.starts_with(b"{") || length == 0) =>
                {
                    return Ok(None);
                }
                Err(_) if self.line.trim_ascii().is_empty() => None,
                parsed => Some(parsed?),
            };
            self.whole_bytes += length as u64;
            if let Some(parsed) = parsed {
                return Ok(Some(parsed.format));
            }
        }
    }

    pub(crate) fn check_format(&self, found: &str, own: &str) -> Result<(), Error> {
        let family = |format: &str| format.rsplit_once('/').map(|(family, _)| family.to_owned());
        let found = crate::text::abbreviate(found, 60);
        if found == own {
            Ok(())
        } else if family(&found) == family(own) {
            Err(Error::new(
                ErrorKind::Version,
                format!("a later release wrote this file ({found}); upgrade webmcp-gauge"),
            ))
        } else {
            Err(Error::invalid(format!(
                "line {}: this is {found}, where {own} was expected",
                self.number
            )))
        }
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_slice(&self.line).map_err(|error| {
            let what = crate::text::abbreviate(
                error
                    .to_string()
                    .split(" at line")
                    .next()
                    .unwrap_or_default(),
                120,
            );
            let fix = if self.number == 1 {
                "webmcp-gauge 1 or later did not write this file"
            } else {
                "delete that line, and resuming the run makes it again"
            };
            Error::new(
                ErrorKind::Syntax,
                format!("line {} is damaged ({what}); {fix}", self.number),
            )
        })
    }
}
