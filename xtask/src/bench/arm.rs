//! Runs one arm once, and checks that it did all of its work.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use super::options::Options;
use super::workload::{EVALS, TOOLS, Workload};
use super::{Rig, empty, machine, read_json};
use crate::shell::Result;

/// The run whose replies are reused.
pub(super) const BASE: &str = "base";
const BROWSER: &str = "WEBMCP_GAUGE_CHROME";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Ours,
    Reusing,
    Earlier,
    Floor,
    Peer,
}

pub(super) struct Arm {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) browser: Option<PathBuf>,
    /// How many times faster than the peer it should be.
    pub(super) target: f64,
}

impl Arm {
    pub(super) fn all(options: &Options) -> Vec<Self> {
        let named = options.browsers.iter().filter(|_| !options.manifest);
        let mut browsers: Vec<_> = named.map(Some).collect();
        browsers.resize(browsers.len().max(1), None);
        let mut arms = Vec::new();
        for (index, browser) in browsers.into_iter().enumerate() {
            let floor = (options.has_floor && !options.manifest).then_some(("floor", Kind::Floor));
            let reusing = options.reuses.then_some(("ours, reusing", Kind::Reusing));
            let earlier = options.earlier.as_ref().map(|_| ("earlier", Kind::Earlier));
            for (name, kind) in [Some(("ours", Kind::Ours)), reusing, earlier, floor]
                .into_iter()
                .flatten()
            {
                let mut name = match browser.and_then(|browser| browser.file_name()) {
                    Some(browser) => format!("{name}, {}", browser.display()),
                    None => name.to_owned(),
                };
                if arms.iter().any(|arm: &Self| arm.name == name) {
                    name += &format!(" {}", index + 1);
                }
                let target = options.targets.get(index).copied().unwrap_or(1.0);
                arms.push(Self {
                    name,
                    kind,
                    browser: browser.cloned(),
                    target,
                });
            }
        }
        arms.extend(options.peer.iter().map(|_| Self {
            name: "webmcp-evals".to_owned(),
            kind: Kind::Peer,
            browser: None,
            target: 1.0,
        }));
        arms
    }

    /// One field of each of this arm's samples.
    pub(super) fn figures(&self, samples: &[Value], field: &str) -> Vec<f64> {
        let own = samples.iter().filter(|sample| sample["arm"] == *self.name);
        own.filter_map(|sample| sample[field].as_f64()).collect()
    }

    pub(super) fn sample(&self, rig: &Rig, workload: &Workload) -> Result<Value> {
        let folder = rig.scratch.join("run");
        empty(&folder)?;
        let log = File::create(folder.join("output.txt"))?;
        let mut command = self.command(rig, workload);
        command
            .current_dir(&folder)
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log);
        let (busy_before, load) = (machine::busy_share(), machine::load());
        rig.server.take_traffic();
        let (cpu, start) = (machine::Cpu::now(), Instant::now());
        let mut child = command
            .spawn()
            .map_err(|error| format!("cannot start {}: {error}", self.name))?;
        let (ended, peak) = machine::with_peak_memory(child.id(), || {
            child.wait().map(|status| (status, start.elapsed()))
        });
        let (status, elapsed) = ended?;
        let used = cpu.and_then(machine::Cpu::since);
        let traffic = rig.server.take_traffic();

        let cases = rig.options.cases;
        let loaded_at = traffic.loads.get(&rig.options.url);
        let loaded_at = loaded_at.map_or(&[][..], Vec::as_slice);
        let loads = loaded_at.len();
        // The judge is asked ahead of the pages, which would make the first quarter look fast.
        let trials_began_at = match self.kind != Kind::Peer && !rig.options.manifest {
            true => &loaded_at[loads.saturating_sub(cases)..],
            false => &traffic.asked_at,
        };
        let shortfall = match self.passes(&folder, rig.options.manifest) {
            _ if !status.success() => Some(format!("it ended with {status}")),
            passes if passes != Some(cases as u64) => {
                Some(format!("{} cases passed", passes.unwrap_or(0)))
            }
            _ if self.kind == Kind::Reusing && traffic.requests > 0 => {
                Some("it asked the judge".to_owned())
            }
            _ if ![Kind::Floor, Kind::Reusing].contains(&self.kind)
                && traffic.asked_at.len() != cases =>
            {
                Some(format!("the judge saw {} cases", traffic.asked_at.len()))
            }
            // The peer's trials share one cache.
            _ if self.kind != Kind::Peer && !rig.options.manifest && loads < cases => {
                Some(format!("the page was loaded {loads} times"))
            }
            _ => None,
        };
        if let Some(why) = shortfall {
            return Err(format!(
                "{} did not make its {cases} trials: {why}; see {}",
                self.name,
                folder.display()
            )
            .into());
        }
        Ok(json!({
            "arm": self.name,
            "seconds": elapsed.as_micros() as f64 / 1e6,
            "peakMegabytes": peak,
            "msPerTrialByQuarter": pace_by_quarter(trials_began_at),
            "judgeRequests": traffic.requests,
            "pageLoads": loads,
            "loadBefore": load,
            "busyBefore": busy_before,
            "busyDuring": used.map(|used| used.busy),
            "stolenDuring": used.map(|used| used.stolen),
        }))
    }

    fn command(&self, rig: &Rig, workload: &Workload) -> Command {
        let (page, judge) = (rig.server.url(&rig.options.url), rig.server.url("v1"));
        let (evals, tools) = (rig.scratch.join(EVALS), rig.scratch.join(TOOLS));
        let mut command;
        match (self.kind, &rig.options.peer) {
            (Kind::Peer, Some(words)) => {
                command = peer(words);
                command
                    .env("OPENAI_BASE_URL", judge)
                    .env("OPENAI_API_KEY", "scripted");
                match rig.options.manifest {
                    true => command.args(["local", "--tools"]).arg(tools),
                    false => command.args(["browser", "--url", &page]),
                };
                command.arg("--evals").arg(evals);
                command.args(
                    "--model openai:scripted --output-dir out --reporter console html json"
                        .split(' '),
                );
            }
            (Kind::Floor, _) => {
                command = in_browser(&rig.floor, self.browser.as_ref());
                command.arg(page).arg(evals).arg(workload.tools.to_string());
            }
            _ => {
                let earlier = rig
                    .options
                    .earlier
                    .as_ref()
                    .filter(|_| self.kind == Kind::Earlier);
                command = in_browser(earlier.unwrap_or(&rig.gauge), self.browser.as_ref());
                command.args("run --sessions 1 --out out --judge scripted --base-url".split(' '));
                command.arg(judge).arg("--suite").arg(evals);
                if self.kind == Kind::Reusing {
                    command.arg("--reuse").arg(rig.scratch.join(BASE));
                }
                match rig.options.manifest {
                    true => command.arg("--manifest").arg(tools),
                    false => command.args(["--url", &page]),
                };
            }
        }
        command
    }

    /// How many cases passed, by the arm's own account.
    fn passes(&self, folder: &Path, is_manifest: bool) -> Option<u64> {
        match self.kind {
            Kind::Ours | Kind::Reusing | Kind::Earlier => {
                let report = read_json(&folder.join("out/report.json")).ok()?;
                let outcome = if is_manifest { "selected" } else { "ok" };
                let cases = report["cases"].as_array()?.iter();
                cases
                    .map(|case| case["outcomes"][outcome].as_u64().or(Some(0)))
                    .sum()
            }
            Kind::Floor => read_json(&folder.join("output.txt")).ok()?.as_u64(),
            Kind::Peer => {
                let mut files = folder
                    .join("out")
                    .read_dir()
                    .ok()?
                    .flatten()
                    .map(|entry| entry.path());
                let report =
                    files.find(|file| file.extension().is_some_and(|end| end == "json"))?;
                read_json(&report).ok()?["results"]["passCount"].as_u64()
            }
        }
    }
}

/// The binary, with none of the user's settings but the browser.
pub(super) fn gauge(rig: &Rig, browser: Option<&PathBuf>) -> Command {
    in_browser(&rig.gauge, browser)
}

pub(super) fn in_browser(program: &Path, browser: Option<&PathBuf>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("WEBMCP_GAUGE_JUDGE_") || text == "CDP_PORT" {
            command.env_remove(&name);
        }
    }
    command.envs(browser.map(|browser| (BROWSER, browser)));
    command
}

pub(super) fn peer(words: &str) -> Command {
    let mut words = words.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}

/// Milliseconds between two trials in each quarter of a run.
fn pace_by_quarter(times: &[Instant]) -> Vec<f64> {
    let quarters = times.chunks_exact((times.len() / 4).max(2)).take(4);
    let pace =
        |part: &[Instant]| (part[part.len() - 1] - part[0]).as_micros() / (part.len() as u128 - 1);
    quarters.map(|part| pace(part) as f64 / 1000.0).collect()
}
