//! `fixtures/shop`, under its own dev server.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use gauge_taxonomy::suite::SuiteFile;
use serde_json::Value;

use crate::support::{Project, Ran, ScriptedJudge, calls, says};

const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/shop");

struct DevServer(Child, String);

impl DevServer {
    fn start(faults: &[&str]) -> Self {
        let port = std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let mut child = Command::new("node")
            .args([
                "node_modules/vite/bin/vite.js",
                "--host",
                "127.0.0.1",
                "--strictPort",
                "--port",
                &port.to_string(),
            ])
            .current_dir(SHOP)
            .env("SHOP_FAULTS", faults.join(","))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the shop needs Node");
        let mut lines = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let server = Self(child, format!("http://127.0.0.1:{port}/"));
        assert!(
            lines.any(|line| line.contains("ready in")),
            "run `npm ci` in fixtures/shop"
        );
        std::thread::spawn(move || lines.count());
        server
    }
}

impl Drop for DevServer {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// Each tool's endings, under a judge that always chooses rightly.
fn measure(faults: &[&str], code: i32) -> BTreeMap<String, BTreeSet<String>> {
    let suite = SuiteFile::parse(&std::fs::read(format!("{SHOP}/suite.yaml")).unwrap())
        .unwrap()
        .into_suite()
        .unwrap();
    let judge = ScriptedJudge::new(move |asked| {
        let case = suite
            .cases
            .iter()
            .find(|case| case.utterance() == asked.utterance())
            .unwrap();
        let is_first_turn =
            asked.body["messages"].as_array().unwrap().last().unwrap()["role"] == "user";
        match case.calls().first().filter(|_| is_first_turn) {
            Some(call) => {
                let mut arguments = call.arguments.clone().unwrap_or_default();
                for value in arguments
                    .as_object_mut()
                    .into_iter()
                    .flat_map(|map| map.values_mut())
                {
                    if let Some(choices) = value.get("$oneOf") {
                        *value = choices.as_array().unwrap().last().unwrap().clone();
                    }
                }
                calls(&call.tool, arguments)
            }
            None => says("That is all that I can do."),
        }
    });
    let server = DevServer::start(faults);
    let mut command = Project::new().command(&format!(
        "run --url {} --storage-state signed-in.json --sessions 1 --json {}",
        server.1,
        judge.flags()
    ));
    let out = tempfile::tempdir().unwrap();
    command.current_dir(SHOP).arg("--out").arg(out.path());
    command.arg("--browser-arg=--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    let report = Ran::of(&mut command).exits(code).json();
    let mut tools: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (case, ending) in report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .zip(crate::small_site::endings(&report))
    {
        let tool = case["expectedTool"].as_str().unwrap_or("controls");
        tools
            .entry(tool.to_owned())
            .or_default()
            .insert(ending.to_owned());
    }
    tools
}

#[test]
fn the_shop_passes_and_each_fault_shows_on_its_own_tool() {
    let sound = measure(&[], 0);
    let passes = |ending: &String| ["ok", "awaiting_user", "declined"].contains(&ending.as_str());
    assert!(
        sound.len() == 16 && sound.values().flatten().all(passes),
        "{sound:?}"
    );

    let faults: Vec<Value> =
        serde_json::from_slice(&std::fs::read(format!("{SHOP}/faults.json")).unwrap()).unwrap();
    let text = |fault: &Value, key: &str| fault[key].as_str().unwrap().to_owned();
    // In two halves, so that each tool is also seen to work beside the faults of others.
    for (half, code) in faults.chunks(7).zip([0, 2]) {
        let mut expected = sound.clone();
        expected.extend(half.iter().map(|fault| {
            (
                text(fault, "tool"),
                BTreeSet::from([text(fault, "outcome")]),
            )
        }));
        let names: Vec<_> = half
            .iter()
            .map(|fault| fault["name"].as_str().unwrap())
            .collect();
        assert_eq!(measure(&names, code), expected);
    }
}

/// The report of a check that starts the shop.
fn check(faults: &[&str], language: &str) -> Value {
    let out = tempfile::tempdir().unwrap();
    let mut command = Project::new().command("check --allow-writes --show-results --json");
    command
        .args([
            "--start",
            "npm run dev -- --host 127.0.0.1 --port 0",
            "--out",
        ])
        .arg(out.path());
    command.arg("--browser-arg=--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    command
        .current_dir(SHOP)
        .env("SHOP_FAULTS", faults.join(","))
        .env("SHOP_LANGUAGE", language);
    Ran::of(&mut command).json()
}

/// The rule and the tools of each finding that is no note, and is not about wording, a schema or the machine's speed.
fn findings(report: &Value) -> BTreeSet<String> {
    let all = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["severity"] != "note" && finding["rule"] != "call/slow");
    let named =
        all.map(|finding| format!("{} {}", finding["rule"].as_str().unwrap(), finding["tools"]));
    named
        .filter(|finding| !finding.starts_with("description/") && !finding.starts_with("schema/"))
        .collect()
}

#[test]
fn a_check_passes_the_sound_shop_in_both_languages() {
    let [english, russian] = ["en", "ru"].map(|language| check(&[], language));
    assert_eq!(
        (&english["gate"]["code"], findings(&english)),
        (&0.into(), BTreeSet::new())
    );
    assert_eq!(crate::check::outcomes(&english).len(), 15);
    assert_eq!(
        crate::check::outcomes(&russian),
        crate::check::outcomes(&english)
    );
    assert_eq!(findings(&russian), findings(&english));
}

#[test]
fn a_check_finds_each_fault_in_both_languages() {
    let faults: Vec<Value> =
        serde_json::from_slice(&std::fs::read(format!("{SHOP}/faults.json")).unwrap()).unwrap();
    let names = Vec::from_iter(faults.iter().map(|fault| fault["name"].as_str().unwrap()));
    let [english, russian] = ["en", "ru"].map(|language| check(&names, language));
    let expected = faults.iter().filter_map(|fault| {
        let outcome = match (fault["name"].as_str()?, fault["outcome"].as_str()?) {
            (_, "not_registered" | "page_unavailable") => return None,
            (_, "selected") => "held_back",
            // With no suite to say that the values are right, an error on purpose may be a fair refusal.
            ("status-error", _) => "no_arguments",
            (_, outcome) => outcome,
        };
        Some((fault["tool"].as_str()?, outcome))
    });
    assert_eq!(english["gate"]["code"], 1);
    assert_eq!(
        crate::check::outcomes(&english),
        expected.chain([("place_order", "ok")]).collect()
    );
    for finding in [
        "page/rejected-registration [\"preview engraving\"]",
        "page/not-measured []",
    ] {
        assert!(findings(&english).contains(finding), "{finding}");
    }
    assert!(
        russian["findings"]
            .to_string()
            .contains("Не удалось применить купон")
    );
    assert_eq!(
        crate::check::outcomes(&russian),
        crate::check::outcomes(&english)
    );
    assert_eq!(findings(&russian), findings(&english));
}
