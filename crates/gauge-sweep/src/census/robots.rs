//! `robots.txt`, by RFC 9309.

use std::cell::OnceCell;
use std::time::Duration;

use gauge_cdp::is_local;
use gauge_taxonomy::trial::{Cause, Unmeasured};
use reqwest::Client;
use texting_robots::Robot;
use url::{Position, Url};

use super::crawler::Miss;
use crate::http::{self, innermost};

/// The name by which a `robots.txt` addresses us.
pub(super) const PRODUCT: &str = "webmcp-gauge";
const LONGEST_FILE: usize = 500 << 10;

/// `None` where a site has no file, and so allows everything.
pub(super) struct Rules(Option<Robot>);

impl Rules {
    fn of(status: u16, mut file: &[u8]) -> Result<Self, Miss> {
        if file.len() > LONGEST_FILE {
            // Half a rule is another rule.
            let end = file[..LONGEST_FILE]
                .iter()
                .rposition(|byte| b"\r\n".contains(byte));
            file = &file[..end.unwrap_or(0)];
        }
        match status {
            200..300 => Robot::new(PRODUCT, file)
                .map(|robot| Self(Some(robot)))
                .map_err(|_| {
                    Miss::Disallowed("its robots.txt has a rule that cannot be read".to_owned())
                }),
            429 | 500.. => Err(unreachable(&format!("HTTP {status}"))),
            _ => Ok(Self(None)),
        }
    }

    pub(super) fn permit(&self, url: &Url) -> Result<(), Miss> {
        match &self.0 {
            Some(robot) if !robot.allowed(&url[..Position::AfterQuery]) => Err(Miss::Disallowed(
                "its robots.txt forbids the visit".to_owned(),
            )),
            _ => Ok(()),
        }
    }
}

fn unreachable(why: &str) -> Miss {
    Miss::Unreachable(format!(
        "its robots.txt is out of reach ({why}), so the page is left out"
    ))
}

pub(super) struct Robots {
    user_agent: String,
    timeout: Duration,
    /// Reading the system's certificates is slow, so remote hosts share a client.
    remote: OnceCell<Result<Client, String>>,
}

impl Robots {
    pub(super) fn new(user_agent: String, timeout: Duration) -> Self {
        Self {
            user_agent,
            timeout,
            remote: OnceCell::new(),
        }
    }

    pub(super) async fn fetch(&self, page: &Url) -> Result<Rules, Miss> {
        let client = self.client(page).map_err(|why| {
            Miss::Fatal(Unmeasured::new(
                Cause::PageUnavailable,
                format!("cannot set up HTTPS: {why}"),
            ))
        })?;
        let fetched = async {
            let mut response = client
                .get(format!(
                    "{}/robots.txt",
                    page.origin().ascii_serialization()
                ))
                .send()
                .await?;
            let mut file = Vec::new();
            while response.status().is_success()
                && file.len() <= LONGEST_FILE
                && let Some(chunk) = response.chunk().await?
            {
                file.extend_from_slice(&chunk);
            }
            Ok::<_, reqwest::Error>((response.status().as_u16(), file))
        };
        match fetched.await {
            Ok((status, file)) => Rules::of(status, &file),
            Err(error) if error.is_redirect() => Ok(Rules(None)),
            Err(error) => Err(unreachable(&innermost(&error))),
        }
    }

    fn client(&self, page: &Url) -> Result<Client, String> {
        let build = || {
            let builder = http::client(page)
                .user_agent(&self.user_agent)
                .timeout(self.timeout);
            builder
                .pool_max_idle_per_host(0)
                .build()
                .map_err(|error| innermost(&error))
        };
        match is_local(page.as_str()) {
            true => build(),
            false => self.remote.get_or_init(build).clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(status: u16, file: &str, path: &str) -> bool {
        let url = Url::parse(&format!("https://site.test{path}")).unwrap();
        Rules::of(status, file.as_bytes())
            .and_then(|rules| rules.permit(&url))
            .is_ok()
    }

    #[test]
    fn our_own_group_stands_over_the_general_one_and_the_longest_rule_wins() {
        let file = "\u{FEFF}User-agent: WebMCP-Gauge\r\nDisallow: /a\r\nAllow: /a/open\r\nDisallow: /*.pdf$\r\nDisallow: /tie\r\nAllow: /tie\r\nDisallow: /*?q=\r\n\r\nUser-agent: *\r\nDisallow: /";
        for path in ["/", "/a/open/1", "/x.pdf.html", "/tie", "/b#?q="] {
            assert!(allows(200, file, path), "{path}");
        }
        for path in ["/a", "/a/shut", "/x.pdf", "/x.pdf#page=2", "/b?q=1"] {
            assert!(!allows(200, file, path), "{path}");
        }
        assert!(!allows(
            200,
            "User-agent: other\nAllow: /\nUser-agent: *\nDisallow: /",
            "/"
        ));
    }

    #[test]
    fn a_file_that_is_absent_allows_all_and_one_that_fails_allows_nothing() {
        for status in [301, 401, 403, 404] {
            assert!(
                allows(status, "User-agent: *\nDisallow: /", "/"),
                "{status}"
            );
        }
        for status in [429, 500, 503] {
            assert!(
                matches!(Rules::of(status, b""), Err(Miss::Unreachable(_))),
                "{status}"
            );
        }
        for file in [
            "",
            "<!doctype html><title>An app</title>",
            "User-agent: *\nDisallow:",
        ] {
            assert!(allows(200, file, "/"), "{file}");
        }
    }

    #[test]
    fn an_overlong_file_is_read_up_to_its_last_whole_line_within_the_limit() {
        let start = "User-agent: *\nDisallow: /early\n#";
        let file = format!(
            "{start}{}\nDisallow: /late",
            "x".repeat(LONGEST_FILE - start.len() - "\nDisallow: /".len())
        );
        assert_eq!(
            ["/early", "/", "/late"].map(|path| allows(200, &file, path)),
            [false, true, true]
        );
    }
}
