//! Walks a paged gallery into a list of sites.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use gauge_cdp::Page;
use gauge_taxonomy::census::ListedSite;
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Cause, Unmeasured};
use serde::Deserialize;
use serde_json::{Value, json};

use super::crawler::{Crawler, Manners, Miss, Pages};
use super::hosts::host_of;
use super::targets::{address, distinct};
use crate::Error;
use crate::schedule::Stop;

const LINKS: &str = include_str!("links.js");
const TRIES: usize = 3;
const POLL: Duration = Duration::from_millis(250);
/// For a script to draw the first link.
const PATIENCE: Duration = Duration::from_secs(5);
const CODE_HOSTS: [&str; 4] = ["github.com", "gitlab.com", "bitbucket.org", "codeberg.org"];
/// Where a project is shown or discussed, and does not run.
const MEDIA_HOSTS: [&str; 11] = [
    "youtube.com",
    "youtu.be",
    "vimeo.com",
    "loom.com",
    "x.com",
    "twitter.com",
    "linkedin.com",
    "discord.gg",
    "docs.google.com",
    "drive.google.com",
    "npmjs.com",
];

/// A gallery, and how to read it.
#[derive(Debug)]
pub struct Harvest {
    crawler: Crawler,
    url: String,
    items: String,
    detail: Option<String>,
    next_page: Option<String>,
    max_pages: u32,
}

/// What a harvest found, also when it stopped early.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Harvested {
    /// In the gallery's order.
    pub sites: Vec<ListedSite>,
    /// The address of each item that gave no site, and why.
    pub skipped: Vec<(String, String)>,
    /// Pages of the gallery that were read.
    pub pages: u32,
    /// The first page of the gallery that was not read to its end, if any.
    pub unread: Option<String>,
    /// Why it stopped short of both the gallery's end and the limit on pages.
    pub stop: Option<Stop>,
}

impl Harvested {
    /// A file that [`read_targets`](crate::read_targets) reads.
    pub fn to_json(&self) -> Value {
        let skipped = self
            .skipped
            .iter()
            .map(|(url, reason)| json!({ "url": url, "reason": reason }));
        json!({
            "format": "webmcp-gauge/targets/1",
            "pages": self.pages,
            "unread": self.unread,
            "targets": self.sites,
            "skipped": Value::from_iter(skipped),
        })
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
struct Link {
    url: String,
    text: String,
}

/// Why a walk ended early.
enum Halt {
    Selector(String),
    Miss(Miss),
}

impl Harvest {
    /// The links that the CSS selector `items` names at `url`, on one page.
    pub fn new(crawler: Crawler, url: impl Into<String>, items: impl Into<String>) -> Self {
        Self {
            crawler,
            url: url.into(),
            items: items.into(),
            detail: None,
            next_page: None,
            max_pages: 40,
        }
    }

    /// Items lead to pages about them, where this selector names their links. The first that is
    /// neither code nor media is the site.
    #[must_use]
    pub fn detail(mut self, selector: impl Into<Option<String>>) -> Self {
        self.detail = selector.into();
        self
    }

    /// Goes on by the link that this selector names.
    #[must_use]
    pub fn next_page(mut self, selector: impl Into<Option<String>>) -> Self {
        self.next_page = selector.into();
        self
    }

    /// Reads at most so many pages of the gallery. The default is 40.
    #[must_use]
    pub fn max_pages(mut self, pages: u32) -> Self {
        self.max_pages = pages;
        self
    }

    /// Walks the gallery until `interrupt` resolves. `progress` sees what has been found after each item.
    ///
    /// # Errors
    /// When the address or a selector is not valid, or the first page has no items.
    pub async fn run(
        &self,
        progress: impl FnMut(&Harvested),
        interrupt: impl Future<Output = ()>,
    ) -> Result<Harvested, Error> {
        let mut found = Harvested {
            unread: Some(address(&self.url).map_err(Error::invalid)?),
            ..Harvested::default()
        };
        let mut reader = Reader {
            pages: Pages::new(&self.crawler),
            hosts: HashMap::new(),
            patience: PATIENCE.min(self.crawler.options.settle_timeout),
        };
        found.stop = tokio::select! {
            biased;
            () = interrupt => Some(Stop::Interrupted),
            walked = self.walk(&mut reader, &mut found, progress) => match walked {
                Ok(()) => None,
                Err(Halt::Selector(why)) => return Err(Error::hinted(why, gauge_taxonomy::Hint::TryHeadful)),
                Err(Halt::Miss(miss)) => Some(Stop::Failed(failure(miss))),
            },
        };
        found.sites = distinct(found.sites);
        Ok(found)
    }

    async fn walk(
        &self,
        reader: &mut Reader<'_>,
        found: &mut Harvested,
        mut progress: impl FnMut(&Harvested),
    ) -> Result<(), Halt> {
        let (mut read, mut listed) = (HashSet::new(), HashSet::new());
        while let Some(url) = found
            .unread
            .clone()
            .filter(|_| found.pages < self.max_pages)
        {
            let (items, next) = reader
                .links(&url, &self.items, self.next_page.as_deref())
                .await?;
            if items.is_empty() && found.pages == 0 {
                return Err(Halt::Selector(format!(
                    "`{}` names no link on {url}; check the selector",
                    self.items
                )));
            }
            found.pages += 1;
            for item in items
                .into_iter()
                .filter(|item| listed.insert(item.url.clone()))
            {
                match self.site(reader, &item).await? {
                    Ok(site) => found.sites.push(site),
                    Err(why) => found.skipped.push((item.url, why)),
                }
                progress(found);
            }
            read.insert(url);
            found.unread = next
                .iter()
                .find_map(|link| address(&link.url).ok())
                .filter(|next| !read.contains(next));
        }
        Ok(())
    }

    async fn site(
        &self,
        reader: &mut Reader<'_>,
        item: &Link,
    ) -> Result<Result<ListedSite, String>, Halt> {
        let site = match (address(&item.url), &self.detail) {
            (Ok(url), Some(selector)) => match reader.links(&url, selector, None).await {
                Ok((links, _)) => site_among(&links),
                Err(Halt::Miss(
                    Miss::Disallowed(why) | Miss::Unreachable(why) | Miss::Lost(why),
                )) => Err(why),
                Err(halt) => return Err(halt),
            },
            (url, _) => url.map(ListedSite::new),
        };
        Ok(site.map(|mut site| {
            site.project = Some(abbreviate(&item.text, 200)).filter(|name| !name.is_empty());
            site
        }))
    }
}

fn site_among(links: &[Link]) -> Result<ListedSite, String> {
    let is_on = |url: &str, hosts: &[&str]| {
        hosts
            .iter()
            .any(|host| format!(".{}", host_of(url)).ends_with(&format!(".{host}")))
    };
    let (code, others): (Vec<_>, Vec<_>) = links
        .iter()
        .filter_map(|link| address(&link.url).ok())
        .partition(|url| is_on(url, &CODE_HOSTS));
    let url = others.into_iter().find(|url| !is_on(url, &MEDIA_HOSTS));
    let mut site = ListedSite::new(url.ok_or("its page links to no site")?);
    site.repo = code.into_iter().next();
    Ok(site)
}

fn failure(miss: Miss) -> Unmeasured {
    match miss {
        Miss::Disallowed(why) | Miss::Unreachable(why) => Unmeasured::new(
            Cause::PageUnavailable,
            format!("a page of the gallery was not read: {why}"),
        ),
        Miss::Lost(why) => Unmeasured::new(Cause::BrowserLost, why),
        Miss::Fatal(failure) => failure,
    }
}

struct Reader<'a> {
    pages: Pages<'a>,
    hosts: HashMap<String, Manners>,
    patience: Duration,
}

impl Reader<'_> {
    /// The links that `selector` names once they have stopped changing, and then those of `also`.
    async fn links(
        &mut self,
        url: &str,
        selector: &str,
        also: Option<&str>,
    ) -> Result<(Vec<Link>, Vec<Link>), Halt> {
        let patience = self.patience;
        let read = async |page: &mut Page| {
            let (started, mut links) = (Instant::now(), select(page, selector).await?);
            while links.is_ok() {
                tokio::time::sleep(POLL).await;
                let earlier = std::mem::replace(&mut links, select(page, selector).await?);
                if started.elapsed() >= patience || earlier == links && earlier != Ok(Vec::new()) {
                    break;
                }
            }
            let others = match also {
                Some(also) => select(page, also).await?,
                None => Ok(Vec::new()),
            };
            Ok(links.and_then(|links| Ok((links, others?))))
        };
        let manners = self.hosts.entry(host_of(url)).or_default();
        let mut seen = self.pages.visit(url, manners, &read).await;
        for _ in 1..TRIES {
            if let Err(Miss::Unreachable(_)) = seen {
                seen = self.pages.visit(url, manners, &read).await;
            }
        }
        seen.map_err(Halt::Miss)?.map_err(Halt::Selector)
    }
}

async fn select(
    page: &Page,
    selector: &str,
) -> Result<Result<Vec<Link>, String>, gauge_cdp::Error> {
    let links = page
        .evaluate(&format!("({LINKS})({})", json!(selector)))
        .await?;
    Ok(serde_json::from_value(links).map_err(|_| format!("`{selector}` is not a CSS selector")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn among(urls: &[&str]) -> Result<ListedSite, String> {
        site_among(&Vec::from_iter(urls.iter().map(|url| Link {
            url: url.to_string(),
            text: String::new(),
        })))
    }

    #[test]
    fn the_site_is_the_first_link_that_is_neither_code_nor_media() {
        let others = [
            "mailto:me@a.test",
            "https://www.youtube.com/watch",
            "https://github.com/me/app",
        ];
        assert!(among(&others).is_err());
        let site =
            among(&[&others[..], &["https://xbox.com.test/", "https://b.test/"]].concat()).unwrap();
        assert_eq!(
            (site.url.as_str(), site.repo.as_deref()),
            ("https://xbox.com.test/", Some(others[2]))
        );
    }

    #[test]
    fn what_is_harvested_reads_back_as_a_list() {
        let mut site = among(&["https://a.test/", "https://gitlab.com/a"]).unwrap();
        (site.project, site.aliases) = (Some("A".into()), vec!["B".into()]);
        let found = Harvested {
            sites: vec![site],
            ..Harvested::default()
        };
        assert_eq!(
            crate::read_targets(found.to_json().to_string().as_bytes()).unwrap(),
            found.sites
        );
    }
}
