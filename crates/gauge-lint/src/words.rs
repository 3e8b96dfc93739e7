//! Words of names and descriptions, in any case style and any script.

/// Scripts that put no spaces between words: Thai to Myanmar, Khmer, kana and Han.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{0E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{20000}'..='\u{2FFFF}')
}

/// Letters, and the marks that join them in Latin and Indic scripts.
fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric()
        || matches!(letter, '\u{0300}'..='\u{036F}' | '\u{0900}'..='\u{0963}' | '\u{0966}'..='\u{0E4E}')
}

/// In lower case. `getHTTPStatus` is three words, and unspaced text is its pairs of characters.
pub(crate) fn words(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let mut words = Vec::new();
    for run in letters
        .chunk_by(|a, b| is_in_word(*a) && is_in_word(*b) && is_unspaced(*a) == is_unspaced(*b))
        .filter(|run| is_in_word(run[0]))
    {
        if is_unspaced(run[0]) {
            words.extend(run.windows(2.min(run.len())).map(String::from_iter));
            continue;
        }
        let starts_word = |at: usize| {
            run[at].is_uppercase()
                && (!run[at - 1].is_uppercase()
                    || run
                        .get(at + 1)
                        .is_some_and(|next| next.is_lowercase() && at + 2 < run.len()))
        };
        let mut start = 0;
        for end in (1..run.len())
            .filter(|at| starts_word(*at))
            .chain([run.len()])
        {
            words.push(String::from_iter(&run[start..end]).to_lowercase());
            start = end;
        }
    }
    words
}

/// Crude, but `category`, `categories` and `categorised` agree.
pub(crate) fn stem(word: &str) -> String {
    let bare = ["ing", "ies", "ed", "es", "s", "e", "y"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|rest| rest.len() >= 3));
    bare.unwrap_or(word).chars().take(6).collect()
}

/// Whether a space-separated `list` has the word.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
