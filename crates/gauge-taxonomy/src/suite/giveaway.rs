//! Utterances that name the tool that they expect.

use crate::suite::Case;
use crate::text::words;

impl Case {
    /// Whether the utterance holds the name of the expected tool, as written or with spaces.
    /// A name of one word is ordinary language, and does not count.
    pub fn gives_away_its_tool(&self) -> bool {
        let name = words(self.tool().unwrap_or_default());
        name.len() > 1
            && words(self.utterance())
                .windows(name.len())
                .any(|run| run == name)
    }
}
