//! Tells an edit of the page from the time of its last drawing, as in "Updated at 9:41:07".

use gauge_cdp::Edit;
use jiff::civil::Time;

const HALF_A_DAY: i64 = 12 * 60 * 60;
/// No page of an experiment is open for longer.
const OLDEST_SECONDS: i64 = 300;

/// Leaves out each element that has only gone from one recent time of day to another. `now` is that of the page's clock.
pub(super) fn without_the_time(mut edits: Vec<Edit>, now: &str) -> Vec<Edit> {
    let Ok(now) = now.parse() else {
        return edits;
    };
    let stamped = Vec::from_iter(edits.iter().filter_map(|edit| {
        Some((
            edit.is_new,
            edit.place.clone(),
            without_a_recent_time(&edit.markup, now)?,
        ))
    }));
    edits.retain(|edit| {
        without_a_recent_time(&edit.markup, now)
            .is_none_or(|rest| !stamped.contains(&(!edit.is_new, edit.place.clone(), rest)))
    });
    edits
}

/// `None` if `text` has no time with seconds that lies just before `now`, on a clock of 12 or of 24 hours.
fn without_a_recent_time(text: &str, now: Time) -> Option<String> {
    let is_recent = |word: &&str| {
        Time::strptime("%H:%M:%S", word).is_ok_and(|time| {
            now.duration_since(time).as_secs().rem_euclid(HALF_A_DAY) <= OLDEST_SECONDS
        })
    };
    let mut words = text.split(|letter: char| !letter.is_ascii_digit() && letter != ':');
    Some(text.replace(words.find(is_recent)?, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_present_time_is_left_out() {
        for (was, is, is_left_out) in [
            ("As of 9:41:05 PM", "As of 9:41:07 PM", true),
            ("As of 21:40:59", "As of 21:41:07", true),
            ("2 items at 21:41:05", "3 items at 21:41:07", false),
            ("Timer 00:05:00", "Timer 00:00:00", false),
            ("Alarm 07:00:00", "Alarm 21:41:07", false),
        ] {
            let edits = [(false, was), (true, is)].map(|(is_new, markup)| {
                let mut edit = Edit::default();
                (edit.is_new, edit.markup) = (is_new, markup.to_owned());
                edit
            });
            let left = without_the_time(edits.into(), "21:41:08");
            assert_eq!(left.is_empty(), is_left_out, "{is}");
        }
    }
}
