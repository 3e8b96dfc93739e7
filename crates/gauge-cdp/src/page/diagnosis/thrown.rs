//! Finds the line of the user's own source that threw.

use gauge_taxonomy::trial::Fate;

use crate::Page;
use crate::page::exceptions::Raised;

impl Page {
    /// Points the exceptions that may become findings at the user's source, through source maps.
    pub(in crate::page) async fn locate_exceptions(&self, raised: &mut [Raised]) {
        let matters = |raised: &Raised| {
            !raised.stack.is_empty()
                && (raised.thrown.fate == Fate::Uncaught
                    || raised.thrown.is_engine_error() && !raised.thrown.in_library
                    || raised.thrown.fate == Fate::EndedTheCall && raised.thrown.is_engine_error())
        };
        let frames = raised
            .iter()
            .filter(|raised| matters(raised))
            .flat_map(|raised| &raised.stack);
        let addresses = Vec::from_iter(frames.map(|frame| frame.url.clone()));
        if addresses.is_empty() {
            return;
        }
        let mut scripts = self
            .scripts(|url| addresses.iter().any(|address| address == url))
            .await;
        for script in &mut scripts {
            self.fetch_map(script).await;
        }
        for raised in raised.iter_mut().filter(|raised| matters(raised)) {
            let mut places = raised.stack.iter().filter_map(|frame| {
                let mut holders = scripts
                    .iter()
                    .rev()
                    .filter(|script| script.url == frame.url);
                let (script, offset) =
                    holders.find_map(|script| Some((script, script.offset_of(frame)?)))?;
                Some(
                    script
                        .source_of(offset)
                        .map(|place| (place, script.code_at(offset))),
                )
            });
            // A bundle holds packages too, which only its map tells apart.
            let innermost = places.next();
            raised.thrown.in_library |= innermost.as_ref().is_some_and(Option::is_none);
            if let Some((place, code)) = innermost.into_iter().chain(places).flatten().next() {
                raised.thrown.place = Some(place);
                raised.thrown.code = code;
            }
        }
    }
}
