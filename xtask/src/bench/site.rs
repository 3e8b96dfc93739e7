//! Times `check` against `smoke` on the suite that `init` writes, and on ten times the pages.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use super::{Rig, arm, machine, summary};
use crate::shell::{self, Result};

/// One command to time, on a site of `pages` pages.
struct Arm<'a> {
    name: &'a str,
    binary: &'a Path,
    pages: usize,
    words: &'a str,
}

/// A list, a tool that takes an id from it, and one with an example.
const TOOLS: &str = r#"<script>
const add = (name, description, execute, properties = {}, annotations = {}) => document.modelContext.registerTool(
  { name, description, execute, annotations, inputSchema: { type: "object", properties, required: Object.keys(properties) } });
add("list_NAME", "Lists the stock of NAME.", () => [{ NAMEId: "x-17" }], {}, { readOnlyHint: true });
add("pick_NAME", "Puts one into the basket.", ({ NAMEId }) => NAMEId === "x-17" ? document.title = "Picked" : { error: "Not found" }, { NAMEId: { type: "string" } });
add("get_NAME_price", "What a size costs.", ({ size }) => size.length, { size: { type: "string", examples: ["large"] } }, { readOnlyHint: true });
</script>"#;

fn write_site(folder: &Path, pages: usize) -> Result {
    let name = |page: usize| {
        String::from_iter([
            'q',
            (b'a' + (page / 10) as u8) as char,
            (b'a' + (page % 10) as u8) as char,
        ])
    };
    let links =
        String::from_iter((1..pages).map(|page| format!("<a href={0}.html>{0}</a>", name(page))));
    std::fs::create_dir_all(folder)?;
    for page in 0..pages {
        let file = if page == 0 {
            "index".to_owned()
        } else {
            name(page)
        };
        let html = format!(
            "<!doctype html>{links}{}",
            TOOLS.replace("NAME", &name(page))
        );
        std::fs::write(folder.join(file + ".html"), html)?;
    }
    Ok(())
}

fn arms(rig: &Rig) -> Vec<Arm<'_>> {
    let arm = |name, binary, pages, words| Arm {
        name,
        binary,
        pages,
        words,
    };
    let mut arms = vec![arm(
        "smoke, 10 pages",
        &rig.gauge,
        10,
        "smoke --suite suite.yaml",
    )];
    if let Some(earlier) = &rig.options.earlier {
        arms.push(arm("the earlier check, 10 pages", earlier, 10, "check"));
    }
    arms.push(arm("check, 10 pages", &rig.gauge, 10, "check"));
    arms.push(arm(
        "check, 100 pages",
        &rig.gauge,
        100,
        "check --max-time 3000",
    ));
    arms
}

impl Arm<'_> {
    fn command(&self, rig: &Rig, words: &str) -> Command {
        let mut command = arm::in_browser(self.binary, rig.options.browsers.first());
        command.current_dir(rig.scratch.join(self.pages.to_string()));
        command.args(words.split(' ')).args(["--serve", "."]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn sample(&self, rig: &Rig) -> Result<Value> {
        let start = Instant::now();
        let child = self
            .command(rig, &format!("{} --json --out out --overwrite", self.words))
            .spawn()?;
        let (ended, megabytes) = machine::with_peak_memory(child.id(), || child.wait_with_output());
        let (ended, seconds) = (ended?, start.elapsed().as_secs_f64());
        let report: Value = serde_json::from_slice(&ended.stdout).unwrap_or_default();
        if report["invocation"]["overall"]["ok"] != 3 * self.pages {
            let said = String::from_utf8_lossy(&ended.stderr);
            return Err(format!("{}: not every tool passed\n{said}", self.name).into());
        }
        shell::remove_folder(&rig.scratch.join(format!("{}/out", self.pages)))?;
        eprintln!("{}: {seconds:.2} s", self.name);
        Ok(json!({ "arm": self.name, "seconds": seconds, "megabytes": megabytes }))
    }
}

pub(super) fn measure(rig: &Rig, out: &Path) -> Result {
    for pages in [10, 100] {
        write_site(&rig.scratch.join(pages.to_string()), pages)?;
    }
    let arms = arms(rig);
    arms[0].command(rig, "init --crawl").output()?;
    let mut samples = Vec::new();
    for _ in 0..rig.options.runs {
        for arm in &arms {
            samples.push(arm.sample(rig)?);
        }
    }
    println!(
        "\n| Arm | Median, s | Range, s | Over the row above | Most memory, MB |\n|---|---|---|---|---|"
    );
    let mut above = None;
    for Arm { name, .. } in arms {
        let figures = |field: &str| {
            let own = samples.iter().filter(|sample| sample["arm"] == name);
            Vec::from_iter(own.filter_map(|sample| sample[field].as_f64()))
        };
        let [least, median, most] = summary::spread(figures("seconds"));
        let ratio = above
            .replace(median)
            .map(|above: f64| format!("{:.2}", median / above));
        let memory = figures("megabytes")
            .into_iter()
            .reduce(f64::max)
            .map(|most| format!("{most:.0}"));
        println!(
            "| {name} | {median:.2} | {least:.2} to {most:.2} | {} | {} |",
            ratio.unwrap_or_default(),
            memory.unwrap_or_default()
        );
    }
    out.parent().map(std::fs::create_dir_all).transpose()?;
    let record = json!({ "schema": "webmcp-gauge/site-speed/1", "machine": machine::describe(), "samples": samples });
    Ok(std::fs::write(out, format!("{record:#}\n"))?)
}
