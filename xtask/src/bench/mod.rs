//! Times whole processes in turns: ours, the floor and a peer.

mod arm;
mod machine;
mod options;
mod server;
mod shop;
mod site;
mod summary;
mod workload;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::shell::{Result, cargo, command, output, root, run};
use arm::{Arm, Kind};
use options::Options;
use server::Server;
use workload::Workload;

/// What every arm is run with.
struct Rig {
    options: Options,
    gauge: PathBuf,
    floor: PathBuf,
    scratch: PathBuf,
    server: Server,
}

pub(crate) fn main(arguments: &[String]) -> Result {
    if arguments.iter().any(|word| word == "--help") {
        print!("{}", options::HELP);
        return Ok(());
    }
    let options = Options::parse(arguments)?;
    let target = root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    if options.builds {
        crate::setup::compiler()?;
        crate::setup::browser()?;
        run(&mut cargo(
            "build --locked --release -p gauge-cli -p gauge-cdp --bin webmcp-gauge --example floor",
        ))?;
    }
    let program =
        |name: &str| target.join(format!("release/{name}{}", std::env::consts::EXE_SUFFIX));
    let rig = Rig {
        gauge: program("webmcp-gauge"),
        floor: program("examples/floor"),
        scratch: target.join(format!("bench/{}", std::process::id())),
        server: Server::start(options.serve.clone(), options.latency)?,
        options,
    };
    empty(&rig.scratch)?;
    let out = rig.options.out.clone();
    let measure = if rig.options.site {
        site::measure
    } else if rig.options.shop {
        shop::measure
    } else {
        measure
    };
    measure(
        &rig,
        &out.unwrap_or_else(|| target.join("bench/result.json")),
    )?;
    Ok(std::fs::remove_dir_all(&rig.scratch)?)
}

fn measure(rig: &Rig, out: &Path) -> Result {
    let options = &rig.options;
    let workload = Workload::prepare(rig)?;
    rig.server.script(workload.answers());
    let mut arms = Arm::all(options);
    if options.reuses {
        arms[0].sample(rig, &workload)?;
        std::fs::rename(rig.scratch.join("run/out"), rig.scratch.join(arm::BASE))?;
    }
    let mut record = json!({
        "schema": "webmcp-gauge/speed/1",
        "commit": output(&mut command("git", "describe --always --dirty --exclude=*")).ok().as_deref().map(str::trim),
        "versions": versions(rig)?,
        "machine": machine::describe(),
        "page": options.url,
        "mode": if options.manifest { "manifest" } else { "browser" },
        "cases": options.cases,
        "distinctCalls": workload.distinct,
        "latencyMs": options.latency.as_millis() as u64,
    });
    let mut samples = Vec::new();
    out.parent().map(std::fs::create_dir_all).transpose()?;
    for round in 1..=options.runs {
        for arm in &arms {
            let sample = arm.sample(rig, &workload)?;
            eprintln!(
                "{round}/{} {}: {:.2} s",
                options.runs,
                arm.name,
                sample["seconds"].as_f64().unwrap_or_default()
            );
            samples.push(sample);
        }
        // No arm always goes first.
        arms.rotate_left(1);
        // Written after each round, so that a run that is cut short keeps what it has.
        record["quiet"] = machine::was_quiet(&samples).into();
        record["comparisons"] = comparisons(rig, &samples, record["quiet"] == true)?.into();
        record["samples"] = samples.clone().into();
        std::fs::write(out, format!("{record:#}\n"))?;
    }
    print!("{}", summary::text(&record, &Arm::all(options)));
    eprintln!("\nSamples: {}", out.display());
    Ok(())
}

fn versions(rig: &Rig) -> Result<Value> {
    let of = |program: &Path| {
        Some(
            output(&mut command(program, "--version"))
                .ok()?
                .trim()
                .to_owned(),
        )
    };
    let browsers = rig.options.browsers.iter().map(|browser| of(browser));
    let peer = rig
        .options
        .peer
        .as_ref()
        .and_then(|peer| output(arm::peer(peer).arg("--version")).ok());
    Ok(json!({
        "webmcp-gauge": output(&mut command(&rig.gauge, "--version"))?.trim(),
        "rustc": of("rustc".as_ref()),
        "browsers": browsers.collect::<Vec<_>>(),
        "peer": peer.as_deref().map(str::trim),
    }))
}

fn comparisons(rig: &Rig, samples: &[Value], is_quiet: bool) -> Result<Vec<Value>> {
    let arms = Arm::all(&rig.options);
    let pairs = arms
        .iter()
        .flat_map(|one| arms.iter().map(move |other| (one, other)));
    let mut comparisons = Vec::new();
    for (baseline, candidate) in pairs {
        let mut input = match (baseline.kind, candidate.kind) {
            (Kind::Peer, Kind::Ours) => json!({ "target": candidate.target }),
            (Kind::Peer, Kind::Floor | Kind::Reusing) => json!({}),
            (Kind::Earlier, Kind::Ours) if baseline.browser == candidate.browser => json!({}),
            (Kind::Floor, Kind::Ours) if baseline.browser == candidate.browser => {
                json!({ "tolerance": 0.2 })
            }
            _ => continue,
        };
        let side = |sample: &Value| {
            let sides = [(baseline, "baseline"), (candidate, "candidate")];
            sides
                .into_iter()
                .find_map(|(arm, side)| (sample["arm"] == *arm.name).then_some(side))
        };
        input["direction"] = "lower_is_better".into();
        input["baseline"] = baseline.figures(samples, "seconds").into();
        input["candidate"] = candidate.figures(samples, "seconds").into();
        input["order"] = samples.iter().filter_map(side).collect();
        let file = rig.scratch.join("timings.json");
        std::fs::write(&file, input.to_string())?;
        // Its exit code is a verdict, not a failure.
        let judged = command(&rig.gauge, "bench --json").arg(file).output()?;
        let result: Value = serde_json::from_slice(&judged.stdout).map_err(|_| {
            format!(
                "`bench` gave no verdict: {}",
                String::from_utf8_lossy(&judged.stderr)
            )
        })?;
        comparisons.push(json!({
            "baseline": baseline.name,
            "candidate": candidate.name,
            "verdict": verdict(&result, is_quiet),
            "bench": result,
        }));
    }
    Ok(comparisons)
}

/// Against the floor, the question is only whether we stay near it.
fn verdict(result: &Value, is_quiet: bool) -> &str {
    let given = result["guardrail"]["verdict"]
        .as_str()
        .or(result["verdict"].as_str());
    given.filter(|_| is_quiet).unwrap_or("INCONCLUSIVE")
}

fn empty(folder: &Path) -> Result {
    if folder.exists() {
        std::fs::remove_dir_all(folder)?;
    }
    Ok(std::fs::create_dir_all(folder)?)
}

fn read_json(file: &Path) -> Result<Value> {
    let text =
        std::fs::read(file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    Ok(serde_json::from_slice(&text)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_machine_gives_no_verdict_either_way() {
        for given in ["SUPPORTS_TARGET", "REGRESSION"] {
            let result = json!({ "verdict": given });
            assert_eq!(
                (verdict(&result, true), verdict(&result, false)),
                (given, "INCONCLUSIVE")
            );
        }
    }
}
