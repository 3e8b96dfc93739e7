//! Joins the suites of one run.

use std::collections::HashSet;

use crate::Error;
use crate::suite::Suite;

impl Suite {
    /// One suite of all these, each given with the name of its file. A case whose id is taken gets that name before it.
    /// The page is the first suite's, and the cases of a suite for another page start there.
    ///
    /// # Errors
    /// When two models wrote them, since a run can refuse only one as its judge.
    pub fn join(parts: impl IntoIterator<Item = (String, Self)>) -> Result<Self, Error> {
        let mut parts = parts.into_iter();
        let (_, mut whole) = parts.next().unwrap_or_default();
        let mut ids: HashSet<_> = whole.cases.iter().map(|case| case.id.clone()).collect();
        for (name, part) in parts {
            if let Some((one, other)) = whole.author.as_ref().zip(part.author.as_ref())
                && one != other
            {
                return Err(Error::invalid(format!(
                    "`{other}` wrote {name}, and `{one}` an earlier suite; run each author's suites by themselves"
                )));
            }
            let own_page = part.url.as_deref().filter(|_| part.url != whole.url);
            let own_page = own_page.map(without_origin);
            for mut case in part.cases {
                while !ids.insert(case.id.clone()) {
                    case.id = format!("{name}/{}", case.id);
                }
                case.url = case.url.or(own_page.clone());
                whole.cases.push(case);
            }
            whole.frozen &= part.frozen;
            whole.author = whole.author.or(part.author);
            whole.url = whole.url.or(part.url);
            for (own, theirs) in [
                (&mut whole.version, part.version),
                (&mut whole.labelling, part.labelling),
            ] {
                if let Some(theirs) = theirs.filter(|theirs| own.as_ref() != Some(theirs)) {
                    *own = Some(Vec::from_iter(own.take().into_iter().chain([theirs])).join(" + "));
                }
            }
        }
        Ok(whole)
    }
}

/// Without its origin, as the run may be on another deployment than the one that the suite names.
fn without_origin(address: &str) -> String {
    let path = crate::page::split_address(address).map_or(address, |(_, path)| path);
    format!("/{}", path.trim_start_matches("./").trim_start_matches('/'))
}
