//! Whose turn it is. A host is out of the rota while one of its sites is visited.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use gauge_taxonomy::census::ListedSite;
use gauge_taxonomy::run::Shard;
use url::{Position, Url};

use super::crawler::Manners;

#[derive(Default)]
pub(super) struct Host {
    pub(super) sites: VecDeque<ListedSite>,
    pub(super) manners: Manners,
}

pub(super) struct Rota {
    fresh: VecDeque<Host>,
    /// In the order in which their delays end.
    resting: VecDeque<Host>,
}

/// The name, and the port unless it is the scheme's own.
pub(super) fn host_of(address: &str) -> String {
    Url::parse(address).map_or_else(
        |_| String::new(),
        |url| url[Position::BeforeHost..Position::AfterPort].to_owned(),
    )
}

impl Rota {
    pub(super) fn new<'a>(
        sites: impl Iterator<Item = &'a ListedSite>,
        shard: Option<Shard>,
    ) -> Self {
        let mut hosts: BTreeMap<String, Host> = BTreeMap::new();
        for site in sites {
            let name = host_of(&site.url);
            if shard.is_none_or(|shard| shard.holds(&name)) {
                hosts.entry(name).or_default().sites.push_back(site.clone());
            }
        }
        let mut fresh: Vec<_> = hosts.into_values().collect();
        // The host with the most sites decides when the census ends.
        fresh.sort_by_key(|host| std::cmp::Reverse(host.sites.len()));
        Self {
            fresh: fresh.into(),
            resting: VecDeque::new(),
        }
    }

    pub(super) fn sites(&self) -> u64 {
        self.fresh
            .iter()
            .chain(&self.resting)
            .map(|host| host.sites.len() as u64)
            .sum()
    }

    /// A host that need not be waited for, while there is one.
    pub(super) fn next(&mut self, now: Instant) -> Option<Host> {
        self.resting
            .pop_front_if(|host| host.manners.not_before.is_none_or(|due| due <= now))
            .or_else(|| self.fresh.pop_front())
            .or_else(|| self.resting.pop_front())
    }

    pub(super) fn put_back(&mut self, host: Host) {
        if !host.sites.is_empty() {
            self.resting.push_back(host);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn sites() -> [ListedSite; 5] {
        [
            "https://a.test/",
            "https://b.test/1",
            "http://b.test/2",
            "https://b.test/3",
            "https://b.test:8443/",
        ]
        .map(ListedSite::new)
    }

    #[test]
    fn a_host_is_handed_out_once_at_a_time_and_others_fill_its_delay() {
        let (mut rota, start) = (Rota::new(sites().iter(), None), Instant::now());
        let later = start + Duration::from_secs(2);
        let mut visit = |now| {
            let mut host = rota.next(now)?;
            let site = host.sites.pop_front()?;
            assert!(
                rota.fresh
                    .iter()
                    .chain(&rota.resting)
                    .flat_map(|other| &other.sites)
                    .all(|other| host_of(&other.url) != host_of(&site.url))
            );
            host.manners.not_before = Some(now + Duration::from_secs(2));
            rota.put_back(host);
            Some(site.url)
        };
        let order: Vec<_> = [start, start, later, later, later, later]
            .into_iter()
            .filter_map(&mut visit)
            .collect();
        assert_eq!(
            order,
            [
                "https://b.test/1",
                "https://a.test/",
                "http://b.test/2",
                "https://b.test:8443/",
                "https://b.test/3"
            ]
        );
    }

    #[test]
    fn shards_share_the_list_and_never_a_host() {
        let shards =
            ["1/3", "2/3", "3/3"].map(|shard| Rota::new(sites().iter(), shard.parse().ok()));
        assert_eq!(shards.iter().map(Rota::sites).sum::<u64>(), 5);
        assert_eq!(shards.iter().map(|rota| rota.fresh.len()).sum::<usize>(), 3);
    }
}
