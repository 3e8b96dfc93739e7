//! Dates and times, in UTC.

use jiff::{SignedDuration, Timestamp};

/// Tomorrow, as `YYYY-MM-DD`.
pub fn tomorrow() -> String {
    (Timestamp::now() + SignedDuration::from_hours(24))
        .strftime("%F")
        .to_string()
}

pub(crate) fn today() -> String {
    Timestamp::now().strftime("%F").to_string()
}

/// In RFC 3339 with a fixed width, so that times sort as text.
pub(crate) fn now() -> String {
    format!("{:.3}", Timestamp::now())
}
