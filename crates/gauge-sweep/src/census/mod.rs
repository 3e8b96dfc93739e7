//! Captures many sites: several at once, one at a time for each host, and never a call of a tool.

mod crawler;
mod harvest;
mod hosts;
mod robots;
mod snapshot;
mod targets;

use std::time::Instant;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use gauge_taxonomy::census::Visit;
use gauge_taxonomy::run::Shard;
use gauge_taxonomy::trial::{Cause, Unmeasured};

use crate::Error;
use crate::schedule::{Event, Observer, Stop};
use crawler::{Miss, Pages};
use hosts::{Host, Rota};

pub use crawler::Crawler;
pub use harvest::{Harvest, Harvested};
pub use snapshot::Snapshot;
pub use targets::read_targets;

/// So many sites in a row, and the fault is the browser's.
const FEWEST_FOR_AN_OUTAGE: usize = 10;

/// A crawler, ready to fill a snapshot.
#[derive(Debug)]
pub struct Census {
    crawler: Crawler,
    concurrency: usize,
    shard: Option<Shard>,
}

impl Census {
    /// A census of the whole list, four hosts at a time.
    pub fn new(crawler: Crawler) -> Self {
        Self {
            crawler,
            concurrency: 4,
            shard: None,
        }
    }

    /// Visits so many hosts at a time.
    #[must_use]
    pub fn concurrency(mut self, hosts: usize) -> Self {
        self.concurrency = hosts.max(1);
        self
    }

    /// Takes just this part of the list. A host falls to one shard, so that no two machines visit it.
    #[must_use]
    pub fn shard(mut self, shard: impl Into<Option<Shard>>) -> Self {
        self.shard = shard.into();
        self
    }

    /// How many sites of its part `snapshot` still lacks.
    pub fn missing(&self, snapshot: &Snapshot) -> u64 {
        self.rota(snapshot).sites()
    }

    /// Visits the sites that `snapshot` lacks, until `interrupt` resolves.
    ///
    /// # Errors
    /// When the snapshot cannot be written.
    pub async fn run(
        &self,
        snapshot: &mut Snapshot,
        observer: &dyn Observer,
        interrupt: impl Future<Output = ()>,
    ) -> Result<Option<Stop>, Error> {
        let pages = Pages::new(&self.crawler);
        let stopped = tokio::select! {
            biased;
            () = interrupt => Some(Stop::Interrupted),
            failure = self.visits(&pages, snapshot, observer) => failure?.map(Stop::Failed),
        };
        snapshot.finish().map(|()| stopped)
    }

    fn rota(&self, snapshot: &Snapshot) -> Rota {
        Rota::new(snapshot.lacking(), self.shard)
    }

    async fn visits(
        &self,
        pages: &Pages<'_>,
        snapshot: &mut Snapshot,
        observer: &dyn Observer,
    ) -> Result<Option<Unmeasured>, Error> {
        let mut rota = self.rota(snapshot);
        observer.notice(Event::Planned(rota.sites()));
        let visit = async |mut host: Host| {
            let site = host.sites.pop_front().unwrap_or_default();
            let read = async |page: &mut gauge_cdp::Page| {
                let capture = page.settle(&[]).await?.capture().as_ref().clone();
                Ok((capture, page.browser().stamp().build.clone()))
            };
            let seen = pages.visit(&site.url, &mut host.manners, read).await;
            (host, site, seen)
        };
        let (mut in_flight, mut stop, mut outage) = (FuturesUnordered::new(), None, 0);
        loop {
            while stop.is_none()
                && in_flight.len() < self.concurrency
                && let Some(host) = rota.next(Instant::now())
            {
                in_flight.push(visit(host));
            }
            let Some((host, site, seen)) = in_flight.next().await else {
                return Ok(stop);
            };
            rota.put_back(host);
            let mut record = snapshot.record(site, Visit::Captured);
            match seen {
                Ok((capture, browser)) => {
                    (record.capture, record.browser, outage) = (Some(capture), Some(browser), 0)
                }
                Err(Miss::Disallowed(why)) => {
                    (record.visit, record.error) = (Visit::Disallowed, Some(why))
                }
                Err(Miss::Unreachable(why)) => {
                    (record.visit, record.error) = (Visit::Unreachable, Some(why))
                }
                Err(Miss::Lost(why)) => {
                    outage += 1;
                    if outage >= FEWEST_FOR_AN_OUTAGE {
                        stop.get_or_insert(Unmeasured::new(Cause::BrowserLost, &why));
                    }
                    (record.visit, record.error) = (Visit::NotMeasured, Some(why));
                }
                Err(Miss::Fatal(failure)) => {
                    stop.get_or_insert(failure);
                    continue;
                }
            }
            snapshot.append(&record)?;
            if let (Visit::NotMeasured, Some(why)) = (record.visit, &record.error) {
                let failure = Unmeasured::new(Cause::BrowserLost, why);
                observer.notice(Event::NotMeasured(&record.site.url, &failure));
            }
            observer.notice(Event::Site(&record));
        }
    }
}
