//! Utterances that name the tool that they expect.

use crate::Case;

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

fn words(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let continues = |a: &char, b: &char| {
        a.is_alphanumeric() && b.is_alphanumeric() && !(a.is_lowercase() && b.is_uppercase())
    };
    characters
        .chunk_by(continues)
        .filter(|run| run[0].is_alphanumeric())
        .map(|run| String::from_iter(run).to_lowercase())
        .collect()
}
