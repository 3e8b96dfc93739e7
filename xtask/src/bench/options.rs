//! The options of `cargo xtask bench`.

use std::path::{PathBuf, absolute};
use std::str::FromStr;
use std::time::Duration;

use crate::shell::{Result, root};

pub(super) const HELP: &str = "\
Usage: cargo xtask bench [OPTIONS]

  --serve DIR     The site's folder [default: the twin]
  --url PATH      The page in it [default: index.html]
  --suite FILE    Its passing one-call cases are used [default: the twin's]
  --cases N       Trials in a run; calls repeat when the suite has fewer [default: 40]
  --latency MS    How long the scripted judge takes to answer [default: 0]
  --runs N        Runs of each arm; under 10 is inconclusive [default: 10]
  --browser PATH  Ours and the floor run in it. Can be repeated [default: the first one found]
  --manifest      No browser: the page's tools come from a file
  --peer CMD      How to start webmcp-evals, split at spaces; paths must be absolute
  --target RATIO  How many times faster than the peer to be; one for each --browser
  --reuse         Also time ours with every reply reused, as after the edit of a handler
  --earlier PATH  Also time this earlier build of ours
  --site          In the place of all that: time `check` against `smoke`, on 10 and on 100 pages
  --shop          In the place of all that: time `--tools`, `--watch` and the Playwright fixture on the shop
  --no-floor      Leave the floor out
  --no-build      Use the release build as it is
  --out FILE      The samples and verdicts [default: bench/result.json in the target folder]
";

pub(super) struct Options {
    pub(super) serve: PathBuf,
    pub(super) url: String,
    pub(super) suite: PathBuf,
    pub(super) cases: usize,
    pub(super) latency: Duration,
    pub(super) runs: usize,
    pub(super) browsers: Vec<PathBuf>,
    pub(super) manifest: bool,
    pub(super) peer: Option<String>,
    pub(super) targets: Vec<f64>,
    pub(super) reuses: bool,
    pub(super) earlier: Option<PathBuf>,
    pub(super) site: bool,
    pub(super) shop: bool,
    pub(super) has_floor: bool,
    pub(super) builds: bool,
    pub(super) out: Option<PathBuf>,
}

impl Options {
    pub(super) fn parse(arguments: &[String]) -> Result<Self> {
        let twin = root().join("fixtures/twin");
        let mut options = Self {
            suite: twin.join("suite.json"),
            serve: twin,
            url: "index.html".to_owned(),
            cases: 40,
            latency: Duration::ZERO,
            runs: 10,
            browsers: Vec::new(),
            manifest: false,
            peer: None,
            targets: Vec::new(),
            reuses: false,
            earlier: None,
            site: false,
            shop: false,
            has_floor: true,
            builds: true,
            out: None,
        };
        let mut words = arguments.iter();
        while let Some(flag) = words.next() {
            let mut value = || {
                words
                    .next()
                    .filter(|word| !word.trim().is_empty())
                    .ok_or(format!("{flag} needs a value"))
            };
            match flag.as_str() {
                "--serve" => options.serve = absolute(value()?)?,
                "--url" => options.url = value()?.trim_start_matches('/').to_owned(),
                "--suite" => options.suite = absolute(value()?)?,
                "--cases" => options.cases = number(flag, value()?)?,
                "--latency" => options.latency = Duration::from_millis(number(flag, value()?)?),
                "--runs" => options.runs = number(flag, value()?)?,
                "--browser" => options.browsers.push(program(value()?)?),
                "--manifest" => options.manifest = true,
                "--peer" => options.peer = Some(value()?.clone()),
                "--target" => options.targets.push(number(flag, value()?)?),
                "--reuse" => options.reuses = true,
                "--earlier" => options.earlier = Some(program(value()?)?),
                "--site" => options.site = true,
                "--shop" => options.shop = true,
                "--no-floor" => options.has_floor = false,
                "--no-build" => options.builds = false,
                "--out" => options.out = Some(absolute(value()?)?),
                _ => return Err(format!("there is no option `{flag}`\n\n{HELP}").into()),
            }
        }
        if options.cases == 0 || options.runs == 0 {
            return Err("--cases and --runs must be at least 1".into());
        }
        Ok(options)
    }
}

fn number<T: FromStr>(flag: &str, text: &str) -> Result<T> {
    Ok(text
        .parse()
        .map_err(|_| format!("{flag} takes a number, not `{text}`"))?)
}

/// A bare name is left for `PATH` to find.
fn program(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    Ok(if path.components().count() > 1 {
        absolute(path)?
    } else {
        path
    })
}
