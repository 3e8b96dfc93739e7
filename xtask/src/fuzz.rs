//! Feeds damaged input to the readers, through the targets in `fuzz/`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::shell::{Result, cargo, on_path, root, run, target_folder};

const USAGE: &str = "usage: cargo xtask fuzz [suite|manifest|journal|reply] [--seconds N]";

/// Each target, and the folder under `crates/` whose string literals are its dictionary.
const TARGETS: [(&str, &str); 4] = [
    ("suite", "gauge-taxonomy/src/suite/file"),
    ("manifest", "gauge-lint/src"),
    ("journal", "gauge-taxonomy/src"),
    ("reply", "gauge-judge/src/remote"),
];

pub(crate) fn main(arguments: &[String]) -> Result {
    let (targets, seconds) = chosen(arguments).ok_or(USAGE)?;
    if !on_path("c++") {
        return Err("libFuzzer needs a C++ compiler. Install g++ or clang.".into());
    }
    if !on_path("cargo-fuzz") {
        run(&mut cargo("install --locked cargo-fuzz"))?;
    }
    for (target, sources) in targets {
        seed(target)?;
        let dictionary = format!("fuzz/corpus/{target}.dict");
        let words = words(&root().join("crates").join(sources))?;
        let lines: String = words.iter().map(|word| format!("\"{word}\"\n")).collect();
        fs::write(root().join(&dictionary), lines)?;
        // The sanitizers need a nightly compiler, and the workspace has no unsafe code.
        run(&mut cargo(&format!(
            "fuzz run --dev --sanitizer none {target} -- -dict={dictionary} \
             -max_total_time={seconds} -max_len=8192 -timeout=20 -print_final_stats=1"
        )))?;
    }
    Ok(())
}

/// Checks the targets' format and lints, which the workspace's own checks do not reach.
pub(crate) fn check() -> Result {
    run(&mut cargo("fmt --manifest-path fuzz/Cargo.toml --check"))?;
    run(
        cargo("clippy --locked --manifest-path fuzz/Cargo.toml --no-default-features --target-dir")
            .arg(target_folder()?)
            .args(["--", "-D", "warnings"]),
    )
}

fn chosen(arguments: &[String]) -> Option<(Vec<(&'static str, &'static str)>, u32)> {
    let (names, seconds) = match arguments {
        // To libFuzzer, no seconds mean for ever.
        [names @ .., flag, seconds] if flag == "--seconds" => {
            (names, seconds.parse().ok().filter(|seconds| *seconds > 0)?)
        }
        names => (names, 600),
    };
    let targets = match names {
        [] => TARGETS.to_vec(),
        [name] => vec![TARGETS.into_iter().find(|(target, _)| target == name)?],
        _ => return None,
    };
    Some((targets, seconds))
}

fn seed(target: &str) -> Result {
    let corpus = root().join("fuzz/corpus").join(target);
    fs::create_dir_all(&corpus)?;
    for (number, seed) in seeds(target)?.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed)?;
    }
    Ok(())
}

fn seeds(target: &str) -> Result<Vec<Vec<u8>>> {
    let fixtures = root().join("fixtures");
    let released = |name| fs::read_to_string(fixtures.join("compat/1.0.0").join(name));
    let journal = released("sweep.jsonl")?;
    let (header, records) = journal.split_once('\n').ok_or("the journal is empty")?;
    let raw_reply = |record| {
        let record: Value = serde_json::from_str(record).ok()?;
        Some(record["steps"][0]["reply"]["raw"].as_str()?.to_owned())
    };
    let texts = match target {
        "suite" => vec![released("suite.yaml")?],
        "manifest" => vec![released("tools.json")?],
        "reply" => records.lines().filter_map(raw_reply).collect(),
        _ => (records.lines().chain([header]))
            .map(|line| format!("{header}\n{line}\n"))
            .collect(),
    };
    let mut seeds: Vec<_> = texts.into_iter().map(String::into_bytes).collect();
    for file in fs::read_dir(fixtures.join("seeds").join(target))
        .into_iter()
        .flatten()
    {
        seeds.push(fs::read(file?.path())?);
    }
    Ok(seeds)
}

/// The quoted words in a folder of sources: the keys and marks that a reader looks for.
fn words(folder: &Path) -> Result<BTreeSet<String>> {
    let is_word = |text: &&str| {
        (2..=32).contains(&text.len())
            && text.contains(char::is_alphabetic)
            && text.bytes().all(|b| b.is_ascii_graphic() && b != b'\\')
    };
    let mut found = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(words(&path)?);
        } else {
            let source = fs::read_to_string(path)?;
            found.extend(source.split('"').filter(is_word).map(str::to_owned));
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_has_a_program_seeds_and_words() {
        for (target, sources) in TARGETS {
            assert!(root().join(format!("fuzz/targets/{target}.rs")).is_file());
            assert!(seeds(target).unwrap().len() > 3, "{target}");
            assert!(words(&root().join("crates").join(sources)).unwrap().len() > 20);
        }
    }

    #[test]
    fn arguments_choose_targets_and_time() {
        let read = |line: &str| {
            let arguments: Vec<_> = line.split_whitespace().map(str::to_owned).collect();
            chosen(&arguments).map(|(targets, seconds)| (targets.len(), seconds))
        };
        assert_eq!(read(""), Some((4, 600)));
        assert_eq!(read("reply --seconds 5"), Some((1, 5)));
        for wrong in ["replies", "--seconds", "--seconds 0", "suite reply"] {
            assert_eq!(read(wrong), None, "{wrong}");
        }
    }
}
