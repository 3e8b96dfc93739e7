//! Whether what an earlier release's manual shows still works, or else has its upgrade step in the changelog.

use std::collections::BTreeSet;

use crate::graph;
use crate::shell::{Result, cargo, command, output, remove_folder, root, run, target_folder};

pub(crate) fn check(revision: &str) -> Result {
    let changelog = std::fs::read_to_string(root().join("CHANGELOG.md"))?;
    let released = |path: &str| output(command("git", "show").arg(format!("{revision}:{path}")));
    let pages =
        output(command("git", "ls-tree -r --name-only").args([revision, "README.md", "docs"]))?;
    let pages = pages.lines().filter(|path| path.ends_with(".md"));
    let manual = pages.map(released).collect::<Result<String>>()?;
    let program = target_folder()?.join("debug/webmcp-gauge");
    for (words, flag) in options_shown(&manual) {
        let help = output(&mut command(&program, &format!("help {words}"))).unwrap_or_default();
        let is_known = help.split([' ', ',', ']', '\n']).any(|word| word == flag);
        if !is_known && !changelog.contains(&format!("`{words} {flag}`")) {
            return Err(format!("the manual of {revision} shows `{words} {flag}`; keep it, or put it in the changelog").into());
        }
    }
    let package = target_folder()?.join("released-examples");
    remove_folder(&package.join("src"))?;
    std::fs::create_dir_all(package.join("src"))?;
    let mut manifest = "[package]\nname = 'released-examples'\nedition = '2024'\n[workspace]\n[dependencies]\n\
        serde_json = '1'\ntempfile = '3'\ntokio = { version = '1', features = ['macros', 'rt-multi-thread'] }\n".to_owned();
    let mut source = String::new();
    for library in graph::libraries() {
        manifest += &format!(
            "{library} = {{ path = '{}' }}\n",
            root().join("crates").join(&library).display()
        );
        if !changelog.contains(&format!("The example of `{library}`")) {
            let (name, readme) = (
                library.replace('-', "_"),
                released(&format!("crates/{library}/README.md"))?,
            );
            std::fs::write(package.join(format!("src/{name}.md")), readme)?;
            source +=
                &format!("#[doc = include_str!(\"{name}.md\")]\npub mod {name}_readme {{}}\n");
        }
    }
    std::fs::write(
        package.join("Cargo.toml"),
        manifest + "[profile.dev]\ndebug = false\n",
    )?;
    std::fs::write(package.join("src/lib.rs"), source)?;
    std::fs::copy(root().join("Cargo.lock"), package.join("Cargo.lock"))?;
    run(cargo("test --doc --target-dir")
        .arg(target_folder()?)
        .current_dir(package))
}

/// Each command, such as `suite check`, with each option that a line of the manual gives it.
fn options_shown(manual: &str) -> BTreeSet<(String, String)> {
    let mut shown = BTreeSet::new();
    for line in manual.split("webmcp-gauge ").skip(1) {
        let words = Vec::from_iter(
            line.split(['\n', '`', '|', '\''])
                .next()
                .unwrap_or_default()
                .split(' '),
        );
        let length = match words[..] {
            ["suite" | "probe", _, ..] | ["census", "harvest", ..] => 2,
            _ => 1,
        };
        let flags = words
            .iter()
            .filter(|word| word.starts_with("--") && !words[0].starts_with('-'));
        for flag in flags.filter_map(|flag| flag.split('=').next()) {
            shown.insert((words[..length].join(" "), flag.to_owned()));
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    #[test]
    fn options_are_found_with_their_command() {
        let manual = "webmcp-gauge suite check s.yaml --json | jq --raw\n`webmcp-gauge run --browser-arg=--x` and --not\nwebmcp-gauge --help";
        let shown = super::options_shown(manual)
            .into_iter()
            .map(|(words, flag)| format!("{words} {flag}"));
        assert_eq!(
            Vec::from_iter(shown),
            ["run --browser-arg", "suite check --json"]
        );
    }
}
