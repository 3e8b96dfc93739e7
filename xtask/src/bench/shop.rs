//! Times a developer's loop on a copy of the shop: one tool again, an edit under `--watch`, and a call in a Playwright test.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Rig, arm, machine, summary};
use crate::node::NPM;
use crate::shell::{Result, command, output, root, run};

const TOOL: &str = "list_orders";
const FILE: &str = "src/pages/Account.tsx";
const EDIT: (&str, &str) = ("all.filter((order)", "all.orders.filter((order)");
const WAITING: &str = "Waiting for an edit";

/// A program whose lines of both streams are read, and which ends with this.
struct Running {
    child: Child,
    lines: std::io::Lines<BufReader<std::io::PipeReader>>,
}

impl Running {
    fn start(mut command: Command) -> Result<Self> {
        let (reader, writer) = std::io::pipe()?;
        let child = command
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        Ok(Self {
            child,
            lines: BufReader::new(reader).lines(),
        })
    }

    fn read_up_to(&mut self, text: &str) -> Result {
        let found = self
            .lines
            .any(|line| line.is_ok_and(|line| line.contains(text)));
        found
            .then_some(())
            .ok_or(format!("a program ended before it said {text:?}").into())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and(self.child.wait().map(drop));
    }
}

pub(super) fn measure(rig: &Rig, out: &Path) -> Result {
    let shop = &rig.scratch.join("shop");
    crate::mutants::copy_folder(&root().join("fixtures/shop"), shop)?;
    // A repository of its own, or `--watch` would pass over it as a part of the ignored target folder.
    run(command("git", "init --quiet").current_dir(shop))?;
    let packages = crate::npm::pack(std::slice::from_ref(&rig.gauge), &rig.scratch.join("npm"))?;
    run(command(NPM, "install --no-audit --no-fund --silent")
        .args(packages)
        .current_dir(shop))?;
    let port = std::net::TcpListener::bind("127.0.0.1:0")?
        .local_addr()?
        .port();
    let mut vite = command(
        "node",
        &format!("node_modules/vite/bin/vite.js --host 127.0.0.1 --strictPort --port {port}"),
    );
    vite.current_dir(shop);
    let mut server = Running::start(vite)?;
    server.read_up_to("ready in")?;
    let check = |options: &str| {
        let mut check = arm::in_browser(&rig.gauge, rig.options.browsers.first());
        let words = format!(
            "check http://127.0.0.1:{port}/ --storage-state signed-in.json --allow-writes --show-results {options}"
        );
        check.args(words.split_whitespace()).current_dir(shop);
        check
    };
    output(&mut check("--update-baseline"))?;
    let mut rows = Vec::new();
    for (name, options) in [
        ("A whole check", String::new()),
        ("`--tools` with a baseline", format!("--tools {TOOL}")),
    ] {
        let timed = |_| {
            let start = Instant::now();
            output(&mut check(&options)).map(|_| start.elapsed().as_secs_f64())
        };
        rows.push((
            name,
            (0..rig.options.runs)
                .map(timed)
                .collect::<Result<Vec<_>>>()?,
        ));
    }
    rows.push((
        "From an edit to its finding, under `--watch`",
        edits(rig, shop, check("--watch"))?,
    ));
    let calls = calls_in_playwright(rig, shop)?;
    for (name, key) in [
        ("`page.webmcp.callTool`", "playwright"),
        ("`webmcp.call` of a reader", "reader"),
        ("`webmcp.call` of a tool with no hint", "other"),
    ] {
        rows.push((name, serde_json::from_value(calls[key].clone())?));
    }
    println!("\n| Arm | Median, s | Range, s |\n|---|---|---|");
    for (name, seconds) in &rows {
        let [least, median, most] = summary::spread(seconds.clone());
        println!("| {name} | {median:.3} | {least:.3} to {most:.3} |");
    }
    out.parent().map(std::fs::create_dir_all).transpose()?;
    let record = json!({ "schema": "webmcp-gauge/shop-speed/1", "machine": machine::describe(), "seconds": Value::from_iter(rows) });
    Ok(std::fs::write(out, format!("{record:#}\n"))?)
}

fn edits(rig: &Rig, shop: &Path, watch: Command) -> Result<Vec<f64>> {
    let (file, mut watch) = (shop.join(FILE), Running::start(watch)?);
    let original = std::fs::read_to_string(&file)?;
    let mut seconds = Vec::new();
    for _ in 0..rig.options.runs {
        watch.read_up_to(WAITING)?;
        std::thread::sleep(Duration::from_secs(1));
        let start = Instant::now();
        std::fs::write(&file, original.replace(EDIT.0, EDIT.1))?;
        watch.read_up_to("TypeError")?;
        seconds.push(start.elapsed().as_secs_f64());
        watch.read_up_to(WAITING)?;
        std::fs::write(&file, &original)?;
    }
    Ok(seconds)
}

fn calls_in_playwright(rig: &Rig, shop: &Path) -> Result<Value> {
    std::fs::create_dir(shop.join("bench"))?;
    std::fs::copy(
        root().join("xtask/js/call-time.spec.js"),
        shop.join("bench/call-time.spec.js"),
    )?;
    let mut test = command(
        "node",
        "node_modules/@playwright/test/cli.js test bench/call-time",
    );
    test.envs(
        rig.options
            .browsers
            .first()
            .map(|browser| ("WEBMCP_GAUGE_CHROME", browser)),
    );
    run(test.current_dir(shop))?;
    super::read_json(&shop.join("call-time.json"))
}
