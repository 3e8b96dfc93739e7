//! What Linux says of the hardware, its load and a process's memory. Elsewhere these are unknown.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// The share of the processors that others may take, on average.
const QUIET: f64 = 0.1;

fn field(file: &str, name: &str) -> Option<String> {
    let text = std::fs::read_to_string(file).ok()?;
    let line = text.lines().find(|line| line.starts_with(name))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

fn megabytes(file: &str, name: &str) -> Option<f64> {
    let kibibytes: f64 = field(file, name)?.strip_suffix(" kB")?.parse().ok()?;
    Some((kibibytes * 1024.0 / 1e5).round() / 10.0)
}

pub(super) fn describe() -> Value {
    json!({
        "system": format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        "processor": field("/proc/cpuinfo", "model name"),
        "cores": std::thread::available_parallelism().map(usize::from).ok(),
        "megabytes": megabytes("/proc/meminfo", "MemTotal"),
    })
}

pub(super) fn load() -> Option<f64> {
    std::fs::read_to_string("/proc/loadavg")
        .ok()?
        .split(' ')
        .next()?
        .parse()
        .ok()
}

/// Ticks of all processors since boot, or their shares of a span.
#[derive(Clone, Copy)]
pub(super) struct Cpu {
    pub(super) busy: f64,
    /// Given to another virtual machine.
    pub(super) stolen: f64,
    all: f64,
}

impl Cpu {
    pub(super) fn now() -> Option<Self> {
        let text = std::fs::read_to_string("/proc/stat").ok()?;
        let ticks: Vec<f64> = text
            .split_whitespace()
            .skip(1)
            .take(8)
            .flat_map(str::parse)
            .collect();
        let [user, nice, system, idle, waiting, irq, soft_irq, stolen] = ticks.try_into().ok()?;
        let busy = user + nice + system + irq + soft_irq;
        Some(Self {
            busy,
            stolen,
            all: busy + idle + waiting + stolen,
        })
    }

    pub(super) fn since(self) -> Option<Self> {
        let now = Self::now()?;
        let share = |ticks: f64| (1000.0 * ticks / (now.all - self.all).max(1.0)).round() / 1000.0;
        Some(Self {
            busy: share(now.busy - self.busy),
            stolen: share(now.stolen - self.stolen),
            all: 1.0,
        })
    }
}

/// How busy the machine is while no arm runs. The load average would count the arm before.
pub(super) fn busy_share() -> Option<f64> {
    std::thread::sleep(Duration::from_millis(100));
    let before = Cpu::now()?;
    std::thread::sleep(Duration::from_millis(200));
    before.since().map(|used| used.busy)
}

/// A machine whose load is unknown is not known to be quiet.
pub(super) fn was_quiet(samples: &[Value]) -> bool {
    let taken =
        |sample: &Value| Some(sample["busyBefore"].as_f64()? + sample["stolenDuring"].as_f64()?);
    let sum: Option<f64> = samples.iter().map(taken).sum();
    sum.is_some_and(|sum| sum <= QUIET * samples.len() as f64)
}

/// Also gives the most memory that the process held, without its children, while `wait` ran.
pub(super) fn with_peak_memory<T>(process: u32, wait: impl FnOnce() -> T) -> (T, Option<f64>) {
    let (running, ended) = channel::<()>();
    let watcher = std::thread::spawn(move || {
        let (file, mut peak) = (format!("/proc/{process}/status"), None);
        while ended.recv_timeout(Duration::from_millis(10)) == Err(RecvTimeoutError::Timeout) {
            peak = megabytes(&file, "VmHWM").or(peak);
        }
        peak
    });
    let result = wait();
    drop(running);
    (result, watcher.join().ok().flatten())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_processes_other_guests_and_an_unknown_load_all_count_as_busy() {
        let sample = |busy: f64, stolen: f64| json!({ "busyBefore": busy, "stolenDuring": stolen });
        assert!(was_quiet(&[sample(0.0, 0.01), sample(0.15, 0.0)]));
        assert!(!was_quiet(&[sample(0.0, 0.0), sample(0.5, 0.0)]));
        assert!(!was_quiet(&[sample(0.0, 0.2)]));
        assert!(!was_quiet(&[json!({})]));
    }
}
