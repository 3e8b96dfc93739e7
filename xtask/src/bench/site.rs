//! Times `check` against `smoke` on the suite that `init` writes, and on ten times the pages.

use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use super::{Rig, arm, machine, summary};
use crate::shell::Result;

/// Each with its name, its site's pages and its command.
const ARMS: [(&str, usize, &str); 3] = [
    ("smoke, 10 pages", 10, "smoke --suite suite.yaml"),
    ("check, 10 pages", 10, "check"),
    ("check, 100 pages", 100, "check --max-pages 100"),
];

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

pub(super) fn measure(rig: &Rig, out: &Path) -> Result {
    let gauge = |pages: usize, words: &str| {
        let mut command = arm::gauge(rig, rig.options.browsers.first());
        command.current_dir(rig.scratch.join(pages.to_string()));
        command
            .args(words.split(' '))
            .args(["--serve", "."])
            .output()
    };
    for pages in [10, 100] {
        write_site(&rig.scratch.join(pages.to_string()), pages)?;
    }
    gauge(10, "init --crawl")?;
    let mut samples = Vec::new();
    for _ in 0..rig.options.runs {
        for (name, pages, words) in ARMS {
            let start = Instant::now();
            let ran = gauge(pages, &format!("{words} --json --out out --overwrite"))?;
            let seconds = start.elapsed().as_secs_f64();
            let report: Value = serde_json::from_slice(&ran.stdout).unwrap_or_default();
            if report["invocation"]["overall"]["ok"] != 3 * pages {
                return Err(format!(
                    "{name}: not every tool passed\n{}",
                    String::from_utf8_lossy(&ran.stderr)
                )
                .into());
            }
            eprintln!("{name}: {seconds:.2} s");
            samples.push(json!({ "arm": name, "seconds": seconds }));
        }
    }
    println!("\n| Arm | Median, s | Range, s | Over the row above |\n|---|---|---|---|");
    let mut above = None;
    for (name, ..) in ARMS {
        let own = samples.iter().filter(|sample| sample["arm"] == name);
        let [least, median, most] = summary::spread(
            own.filter_map(|sample| sample["seconds"].as_f64())
                .collect(),
        );
        let ratio = above
            .replace(median)
            .map(|above: f64| format!("{:.2}", median / above));
        println!(
            "| {name} | {median:.2} | {least:.2} to {most:.2} | {} |",
            ratio.unwrap_or_default()
        );
    }
    out.parent().map(std::fs::create_dir_all).transpose()?;
    let record = json!({ "schema": "webmcp-gauge/site-speed/1", "machine": machine::describe(), "samples": samples });
    Ok(std::fs::write(out, format!("{record:#}\n"))?)
}
