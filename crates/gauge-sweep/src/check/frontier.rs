//! Which links a walk follows, and in what order.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use gauge_cdp::Link;

use gauge_taxonomy::site::LeftOut;
use gauge_taxonomy::text::matches_glob;

use gauge_taxonomy::words::Harm;
use url::{Position, Url};

/// More named siblings than this are items of one kind, as articles are, once [`SAMPLE`] of them have the same tools.
const LARGEST_FAMILY: usize = 20;
const SAMPLE: usize = 5;
const PAGE_ENDINGS: [&str; 9] = [
    "html", "htm", "xhtml", "php", "asp", "aspx", "jsp", "cfm", "do",
];
const FILE_ENDINGS: &str = "pdf zip gz tar png jpg jpeg gif svg webp avif ico mp3 mp4 webm wav css js mjs json xml rss txt md csv \
    doc docx xls xlsx ics exe dmg apk woff woff2 map yaml yml webmanifest";

/// Why a link is not followed.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Omission {
    SamePattern,
    MayAct,
    Skipped,
    NeedsConsent,

    OverLimit,
}

impl Omission {
    fn of_link(self, url: String) -> LeftOut {
        let why = match self {
            Self::SamePattern => "a page of its pattern was checked",
            Self::MayAct => "it may sign out, delete or otherwise act",
            Self::Skipped => "it is skipped, as asked",
            Self::NeedsConsent => "the check is signed in, and a link can act",
            Self::OverLimit => "the limit on pages was reached",
        };
        let mut left_out = LeftOut::new(url, why);
        left_out.needs_consent = self == Self::NeedsConsent;
        left_out.over_limit = self == Self::OverLimit;
        left_out
    }
}

/// A page to load.
#[derive(Debug, Clone)]
pub(super) struct Stop {
    pub(super) url: Url,
    /// A page that loads by itself, and leads to this one.
    pub(super) from: String,
    /// Whether the user named it.
    pub(super) is_given: bool,
}

pub(super) struct Frontier {
    home: Url,
    /// The origin that is walked: the home's, or that of its `www` twin if it went there.
    site: Url,
    pages_left: usize,
    waiting: Vec<Stop>,
    seen: HashSet<String>,
    avoided: BTreeMap<String, Url>,
    patterns: HashSet<String>,
    /// For each family, the tools of those of its pages that were loaded.
    families: HashMap<String, Vec<BTreeSet<String>>>,
    home_tools: Option<BTreeSet<String>>,
    skipped: Vec<String>,
    /// Each with the group of addresses that it stands for.
    left_out: Vec<(Omission, String, LeftOut)>,
    /// The patterns of the links that were not followed for want of consent.
    without_consent: HashSet<String>,
    /// While it is set, no link is followed but those to these pages.
    shortcut: Option<HashSet<String>>,
}

impl Frontier {
    /// `home` counts as loaded.
    pub(super) fn new(home: Url, max_pages: usize, skipped: &[String]) -> Self {
        Self {
            skipped: skipped.to_vec(),
            without_consent: HashSet::new(),
            shortcut: None,
            seen: HashSet::from([identity(&home)]),
            patterns: HashSet::from([pattern(&home)]),
            site: home.clone(),
            home,
            pages_left: max_pages.saturating_sub(1),
            waiting: Vec::new(),
            avoided: BTreeMap::new(),
            families: HashMap::new(),
            home_tools: None,
            left_out: Vec::new(),
        }
    }

    pub(super) fn holds(&self, url: &Url) -> bool {
        match self.site.scheme() {
            "file" => self
                .site
                .join(".")
                .is_ok_and(|folder| url.as_str().starts_with(folder.as_str())),
            _ => url.origin() == self.site.origin() && url.scheme() == self.site.scheme(),
        }
    }

    /// As a suite names it, whatever port the site is served on.
    pub(super) fn relative(&self, url: &Url) -> String {
        let path = &url[Position::BeforePath..];
        let path = path.strip_suffix('?').unwrap_or(path);
        match self.home.make_relative(url) {
            Some(_) if url.scheme() == "file" && self.holds(url) => {
                format!(".{}", &path[self.home.path().rfind('/').unwrap_or(0)..])
            }
            Some(_) if url.scheme() != "file" && !path.starts_with("//") => path.to_owned(),
            _ => url.to_string(),
        }
    }

    /// Takes in a page that was asked for at one address, and ended at another. Says whether it is new.
    pub(super) fn arrive(&mut self, asked: &Url, ended: &Url, tools: BTreeSet<String>) -> bool {
        let bare = |url: &Url| {
            url.host_str()
                .map(|host| host.trim_start_matches("www.").to_owned())
        };
        if self.home_tools.is_none() && bare(asked) == bare(ended) && ended.scheme() != "file" {
            self.site = ended.clone();
        }
        self.home_tools.get_or_insert_with(|| tools.clone());
        self.families
            .entry(family(asked, &self.home))
            .or_default()
            .push(tools);
        self.patterns.insert(pattern(ended));
        self.seen.insert(identity(ended)) || identity(asked) == identity(ended)
    }

    /// Takes in a page that the user named. It is loaded whatever its pattern and the limit.
    pub(super) fn add_given(&mut self, url: Url) {
        if self.seen.insert(identity(&url)) {
            let from = self.relative(&self.home);
            self.waiting.push(Stop {
                url,
                from,
                is_given: true,
            });
        }
    }

    /// Goes only to these pages, which an earlier check has found, until [`Self::leave_shortcut`].
    pub(super) fn take_shortcut(&mut self, urls: Vec<Url>) {
        self.shortcut = Some(urls.iter().map(identity).collect());
        for url in urls {
            if self.holds(&url) && self.seen.insert(identity(&url)) {
                let from = self.relative(&self.home);
                self.waiting.push(Stop {
                    url,
                    from,
                    is_given: false,
                });
            }
        }
    }

    /// Says whether it was on a shortcut.
    pub(super) fn leave_shortcut(&mut self) -> bool {
        self.shortcut.take().is_some()
    }

    pub(super) fn add(&mut self, links: &[Link], from: &str) {
        let harm = |url: &Url, link: &Link| {
            let (steps, parameters) = parts(url);
            let decoded = |step: &String| {
                percent_encoding::percent_decode_str(step)
                    .decode_utf8_lossy()
                    .into_owned()
            };
            let steps = Vec::from_iter(steps.iter().map(decoded));
            let by_markup = if link.acts {
                Harm::Possible
            } else {
                Harm::None
            };
            Harm::of_address(&steps, &parameters)
                .max(Harm::of_label(&link.text))
                .max(by_markup)
        };
        let own = links
            .iter()
            .filter_map(|link| Some((Url::parse(&link.url).ok()?, link)));
        let own = own.filter(|(url, _)| self.holds(url) && !is_a_file(url));
        let mut own = Vec::from_iter(own.map(|(url, link)| (harm(&url, link), url)));
        own.sort_by_key(|(harm, _)| std::cmp::Reverse(*harm));
        for (harm, url) in own {
            let is_waiting = self
                .waiting
                .iter()
                .position(|stop| stop.url == url && harm == Harm::Likely && !stop.is_given);
            if is_waiting.map(|at| self.waiting.remove(at)).is_none()
                && self.seen.contains(&identity(&url))
            {
                continue;
            }
            // What is only possibly harmful may yet be reached by another link.
            self.seen
                .extend((harm != Harm::Possible).then(|| identity(&url)));
            let known = self.avoided.remove(&identity(&url));
            match harm {
                Harm::None => self.waiting.push(Stop {
                    url,
                    from: from.to_owned(),
                    is_given: false,
                }),
                _ => drop(self.avoided.insert(identity(&url), known.unwrap_or(url))),
            }
        }
    }

    /// The pages to load next, side by side. Empty when the walk is over.
    pub(super) fn next(&mut self, most: usize) -> Vec<Stop> {
        let mut sizes: HashMap<String, usize> = HashMap::new();
        let waiting = std::mem::take(&mut self.waiting).into_iter();
        let mut waiting = Vec::from_iter(waiting.map(|stop| (family(&stop.url, &self.home), stop)));
        waiting
            .iter()
            .for_each(|(family, _)| *sizes.entry(family.clone()).or_default() += 1);
        // Where pages must be left out, let them be the siblings of those that had no tools of their own.
        waiting.sort_by_key(|(family, _)| {
            self.families
                .get(family)
                .is_some_and(|seen| seen.len() > 1 && seen.iter().all(|tools| self.is_plain(tools)))
        });
        let mut batch: Vec<(String, Stop)> = Vec::new();
        for (family, stop) in waiting {
            let seen = self.families.get(&family).map_or(&[][..], Vec::as_slice);
            let is_large = sizes[&family] + seen.len() > LARGEST_FAMILY;
            let is_one_kind = is_large
                && seen
                    .iter()
                    .any(|tools| seen.iter().filter(|other| *other == tools).count() >= SAMPLE);
            let is_being_sampled =
                is_large && batch.iter().filter(|(other, _)| *other == family).count() >= SAMPLE;
            if stop.is_given {
                self.pages_left = self.pages_left.saturating_sub(1);
                self.patterns.insert(pattern(&stop.url));
                batch.push((family, stop));
            } else if self
                .shortcut
                .as_ref()
                .is_some_and(|pages| !pages.contains(&identity(&stop.url)))
            {
                self.waiting.push(stop);
            } else if self.is_skipped(&stop.url) {
                self.leave_out(&stop.url, Omission::Skipped, String::new());
            } else if self.without_consent.contains(&pattern(&stop.url)) {
                self.leave_for_consent(&stop.url);
            } else if self.patterns.contains(&pattern(&stop.url)) {
                self.leave_out(&stop.url, Omission::SamePattern, pattern(&stop.url));
            } else if is_one_kind {
                self.leave_out(&stop.url, Omission::SamePattern, family);
            } else if self.pages_left == 0 {
                self.leave_out(&stop.url, Omission::OverLimit, String::new());
            } else if batch.len() >= most || is_being_sampled {
                self.waiting.push(stop);
            } else {
                self.pages_left -= 1;
                self.patterns.insert(pattern(&stop.url));
                batch.push((family, stop));
            }
        }
        batch.into_iter().map(|(_, stop)| stop).collect()
    }

    /// Takes in a link that loads a document, which a signed-in check follows only with consent.
    pub(super) fn leave_for_consent(&mut self, url: &Url) {
        self.without_consent.insert(pattern(url));
        self.leave_out(url, Omission::NeedsConsent, pattern(url));
    }

    fn is_plain(&self, tools: &BTreeSet<String>) -> bool {
        self.home_tools
            .as_ref()
            .is_some_and(|home| tools.is_subset(home))
    }

    /// A glob matches a path with or without its query, or a route in its fragment.
    fn is_skipped(&self, url: &Url) -> bool {
        let route = url.fragment().unwrap_or_default().trim_start_matches('!');
        let texts = [
            url.path(),
            &url[Position::BeforePath..],
            route,
            url.as_str(),
        ];
        self.skipped
            .iter()
            .any(|glob| texts.iter().any(|text| matches_glob(glob, text)))
    }

    /// Those of one `group` and reason are counted, not listed.
    fn leave_out(&mut self, url: &Url, why: Omission, group: String) {
        match self
            .left_out
            .iter_mut()
            .find(|(known_why, known, _)| *known_why == why && *known == group)
        {
            Some((.., first)) => first.more += 1,
            None => self
                .left_out
                .push((why, group, why.of_link(self.relative(url)))),
        }
    }

    pub(super) fn left_out(&mut self) -> Vec<LeftOut> {
        for mut url in std::mem::take(&mut self.avoided).into_values() {
            // That of such a link is often a token.
            url.set_query(None);
            self.leave_out(&url, Omission::MayAct, pattern(&url));
        }
        self.left_out
            .drain(..)
            .map(|(.., left_out)| left_out)
            .collect()
    }
}

fn is_a_file(url: &Url) -> bool {
    let ending = url.path().rsplit_once('.').map_or("", |(_, ending)| ending);
    FILE_ENDINGS
        .split_whitespace()
        .any(|known| known.eq_ignore_ascii_case(ending))
}

/// The steps of its path and of its route in the fragment, and its parameters but for those that only track.
fn parts(url: &Url) -> (Vec<String>, Vec<(String, String)>) {
    let fragment = url.fragment().unwrap_or_default().trim_start_matches('!');
    let (route, query) = fragment.split_once('?').unwrap_or((fragment, ""));
    let steps = url
        .path()
        .split('/')
        .filter(|step| !["index.html", "index.htm"].contains(step));
    let steps = steps
        .chain(route.split('/'))
        .filter(|step| !step.is_empty());
    let pairs = url
        .query_pairs()
        .chain(url::form_urlencoded::parse(query.as_bytes()));
    let pairs = pairs.filter(|(key, _)| !key.starts_with("utm_"));
    let mut pairs =
        Vec::from_iter(pairs.map(|(key, value)| (key.into_owned(), value.into_owned())));
    pairs.sort();
    let mark = (!route.trim_matches('/').is_empty()).then(|| ("#".to_owned(), String::new()));
    (
        steps.map(str::to_owned).collect(),
        pairs.into_iter().chain(mark).collect(),
    )
}

fn identity(url: &Url) -> String {
    format!("{:?}", parts(url))
}

/// The same for `/item/7` and `/item/8`, and for each month of a calendar.
fn pattern(url: &Url) -> String {
    let (mut steps, mut pairs) = parts(url);
    let is_a_stage = |word: &str| ["step", "steps", "stage", "tab"].contains(&word);
    let stages = steps
        .iter()
        .position(|step| is_a_stage(step))
        .unwrap_or(usize::MAX);
    for (depth, step) in steps.iter_mut().enumerate().take(stages) {
        let (stem, ending) = step.rsplit_once('.').unwrap_or((step, ""));
        let digits = stem.chars().filter(char::is_ascii_digit).count();
        let is_a_number = digits > 0
            && stem
                .chars()
                .all(|letter| letter.is_ascii_hexdigit() || letter == '-')
            && (digits > 2 || !stem.contains(char::is_alphabetic));
        if is_a_number && (depth > 0 || digits > 2)
            || digits > 2 && depth > 0 && !PAGE_ENDINGS.contains(&ending)
        {
            *step = ":id".to_owned();
        }
    }
    for (key, value) in &mut pairs {
        let is_named_as_one = gauge_taxonomy::words::words(key)
            .last()
            .is_some_and(|word| word == "id");
        let is_an_id = is_named_as_one
            || value.parse::<u8>().is_ok()
            || value.matches(char::is_numeric).count() > 1;
        if is_an_id && !is_a_stage(key) {
            *value = ":id".to_owned();
        }
    }
    format!("{steps:?}{pairs:?}")
}

/// The same for addresses that may be items of one kind, such as `/product/ink` and `/product/pen`.
fn family(url: &Url, home: &Url) -> String {
    let (mut steps, pairs) = parts(url);
    let keys = Vec::from_iter(pairs.iter().map(|(key, _)| key).filter(|key| *key != "#"));
    let top = home.path().matches('/').count();
    if keys.is_empty() && steps.len() > top {
        steps.pop();
        steps.push("*".to_owned());
    }
    format!("{steps:?}{keys:?}").replace(char::is_numeric, "")
}
