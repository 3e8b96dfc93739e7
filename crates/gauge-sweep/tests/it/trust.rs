//! Which settings need trust, and what is remembered.

use std::path::{Path, PathBuf};

use gauge_sweep::trust::{Setting, Trust};
use tempfile::TempDir;

const OURS: &str = "WEBMCP_GAUGE_JUDGE_API_KEY";

/// A settings file's path, and a folder for the store.
fn places() -> (TempDir, PathBuf, PathBuf) {
    let root = tempfile::tempdir().unwrap();
    let (file, store) = (root.path().join("gauge.toml"), root.path().join("store"));
    (root, file, store)
}

fn only_record(store: &Path) -> PathBuf {
    let mut records: Vec<_> = std::fs::read_dir(store).unwrap().collect();
    assert_eq!(records.len(), 1);
    records.remove(0).unwrap().path()
}

#[test]
fn a_program_needs_trust_only_when_a_file_names_it() {
    let (_root, file, store) = places();
    let allows = |setting| Trust::at(&store).allows_program(&setting).unwrap();
    for name in [
        "browser",
        "browser-arg",
        "agent-cmd",
        "reset",
        "WEBMCP_GAUGE_CHROME",
    ] {
        assert!(allows(Setting::new(name, "x")), "{name}");
        assert!(!allows(Setting::new(name, "x").in_file(&file)), "{name}");
    }
    assert!(allows(Setting::new("suite", "x").in_file(&file)));
}

#[test]
fn an_address_needs_trust_when_the_key_is_from_elsewhere_and_the_host_is_not_its_providers() {
    let (root, file, store) = places();
    let other = root.path().join(".env");
    for (url, name, key_file, is_allowed) in [
        ("https://llm.test/v1", OURS, None, false),
        ("http://localhost:11434/v1", OURS, None, false),
        ("https://llm.test/v1", OURS, Some(&other), false),
        ("https://llm.test/v1", OURS, Some(&file), true),
        ("https://api.openai.com/v1", OURS, None, true),
        ("https://API.anthropic.com:443", OURS, None, true),
        ("https://api.openai.com/v1", "OPENAI_API_KEY", None, true),
        (
            "https://api.openai.com/v1",
            "ANTHROPIC_API_KEY",
            None,
            false,
        ),
        ("http://api.openai.com/v1", OURS, None, false),
        ("https://api.openai.com:8443/v1", OURS, None, false),
        ("https://api.openai.com.llm.test/v1", OURS, None, false),
        ("https://api.openai.com@llm.test/v1", OURS, None, false),
        ("api.openai.com", OURS, None, false),
        (
            "https://openrouter.ai/api/v1",
            "OPENROUTER_API_KEY",
            None,
            true,
        ),
        (
            "https://openrouter.ai/api/v1",
            "GEMINI_API_KEY",
            None,
            false,
        ),
        (
            "https://api.openai.com/v1",
            "AZURE_OPENAI_API_KEY",
            None,
            false,
        ),
        (
            "https://anyone.openai.azure.com",
            "AZURE_OPENAI_API_KEY",
            None,
            false,
        ),
    ] {
        let key = Setting::new(name, "sk-tea");
        let key = key_file.map_or(key.clone(), |file| key.in_file(file));
        let allows = |address| Trust::at(&store).allows_address(&address, &key).unwrap();
        let address = Setting::new("base-url", url);
        assert!(allows(address.clone()));
        assert_eq!(allows(address.in_file(&file)), is_allowed, "{url} {key:?}");
    }
}

#[test]
fn trust_is_remembered_for_a_path_a_name_and_a_value() {
    let (root, file, store) = places();
    let agent = |command: &str| Setting::new("agent-cmd", command).in_file(&file);
    let allows = |setting| Trust::at(&store).allows_program(&setting).unwrap();
    Trust::at(&store).accept(&file, &[agent("one")]).unwrap();
    assert!(allows(agent("one")));
    assert!(!allows(agent("two")));
    assert!(!allows(Setting::new("reset", "one").in_file(&file)));

    std::fs::create_dir(root.path().join("src")).unwrap();
    assert!(allows(
        agent("one").in_file(root.path().join("src/../gauge.toml"))
    ));
    let copy = root.path().join("src/gauge.toml");
    #[cfg(unix)]
    {
        std::fs::write(&file, "").unwrap();
        std::os::unix::fs::symlink(&file, &copy).unwrap();
    }
    assert!(!allows(agent("one").in_file(copy)));

    Trust::at(&store).accept(&file, &[agent("two")]).unwrap();
    assert!(allows(agent("two")) && !allows(agent("one")));
}

#[test]
fn the_store_has_a_version_and_no_values() {
    let (_root, file, store) = places();
    let reset = Setting::new("reset", "seed --password hunter2").in_file(&file);
    let key = Setting::new(OURS, "hunter2").in_file(&file);
    Trust::at(&store)
        .accept(&file, &[reset.clone(), key])
        .unwrap();
    let path = only_record(&store);
    let text = std::fs::read_to_string(&path).unwrap();
    let record: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(record["format"], "webmcp-gauge/trust/1");
    assert_eq!(record["accepted"].as_array().unwrap().len(), 1);
    assert!(!format!("{text} {reset:?}").contains("hunter2"));

    std::fs::write(&path, text.replace("trust/1", "trust/2")).unwrap();
    let refusal = Trust::at(&store).allows_program(&reset).unwrap_err();
    assert!(refusal.to_string().contains("upgrade"), "{refusal}");
    std::fs::write(&path, &text[..text.len() / 2]).unwrap();
    assert!(!Trust::at(&store).allows_program(&reset).unwrap());
}

#[test]
fn what_cannot_be_remembered_is_accepted_once() {
    let (_root, file, store) = places();
    std::fs::write(&store, "a file, where a folder should be").unwrap();
    let settings = [Setting::new("browser", "./chrome").in_file(&file)];
    let mut trust = Trust::at(&store);
    assert!(trust.accept(&file, &settings).is_err());
    assert!(trust.allows_program(&settings[0]).unwrap());
    assert!(!Trust::at(&store).allows_program(&settings[0]).unwrap());
}

#[test]
fn a_summary_shows_an_address_without_its_credentials() {
    let address = Setting::new("base-url", "https://me:hunter2@llm.test:81/v1?key=hunter2");
    assert_eq!(address.summary(), "base-url = https://llm.test:81/v1");
}

#[test]
fn a_summary_shows_ollamas_bare_host_and_only_the_names_of_headers() {
    let summary = |name, value| Setting::new(name, value).summary();
    assert_eq!(
        summary("OLLAMA_HOST", "box:81"),
        "OLLAMA_HOST = http://box:81/"
    );
    assert_eq!(
        summary("judge-header", r#"["X-Key: hunter2", "hunter2"]"#),
        "judge-header = X-Key: …, …"
    );
}

#[test]
fn every_providers_key_is_kept_from_programs_and_its_address_may_need_trust() {
    for provider in gauge_judge::Provider::ALL {
        let mut keys = provider.key_variables().iter();
        assert!(keys.all(|key| gauge_taxonomy::secrets::KEY_VARIABLES.contains(key)));
        let address = Setting::new(provider.address_variable(), "https://llm.test");
        assert!(address.in_file(".env").may_need_trust());
    }
}
