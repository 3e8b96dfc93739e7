//! From `PROVIDER/MODEL` to an address, an API and a key. Hosted addresses are never asked.

use gauge_judge::{Endpoint, Judge, ModelChoice, Provider, Remote, Shape};
use serde_json::json;

use crate::fixtures::*;
use crate::server::{Act, Server};

/// Each key's value is the name of its variable.
const KEYS: [(&str, &str); 7] = [
    ("OPENAI_API_KEY", "OPENAI_API_KEY"),
    ("ANTHROPIC_API_KEY", "ANTHROPIC_API_KEY"),
    ("GEMINI_API_KEY", "GEMINI_API_KEY"),
    ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_API_KEY"),
    ("OPENROUTER_API_KEY", "OPENROUTER_API_KEY"),
    ("OLLAMA_API_KEY", "OLLAMA_API_KEY"),
    (ModelChoice::JUDGE_KEY, ModelChoice::JUDGE_KEY),
];

fn resolved(name: &str, set: &[(&str, &str)]) -> Endpoint {
    ModelChoice::new(name).judge(&variables(set)).unwrap()
}

fn at(name: &str, base_url: &str) -> ModelChoice {
    let mut choice = ModelChoice::new(name);
    choice.base_url = Some(base_url.to_owned());
    choice
}

#[test]
fn each_provider_has_its_usual_address_its_api_and_its_own_key() {
    let set = [
        &KEYS[..],
        &[("AZURE_OPENAI_ENDPOINT", "https://acme.openai.azure.com/")],
    ]
    .concat();
    for (name, model, base_url, shape, key) in [
        (
            "openai/gpt-6",
            "gpt-6",
            "https://api.openai.com/v1",
            "responses",
            Some("OPENAI_API_KEY"),
        ),
        (
            "anthropic/claude",
            "claude",
            "https://api.anthropic.com",
            "anthropic",
            Some("ANTHROPIC_API_KEY"),
        ),
        (
            "google/gemini-3",
            "gemini-3",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "openai",
            Some("GEMINI_API_KEY"),
        ),
        (
            "azure/prod",
            "prod",
            "https://acme.openai.azure.com/openai/v1",
            "responses",
            Some("AZURE_OPENAI_API_KEY"),
        ),
        (
            "openrouter/openai/gpt-6",
            "openai/gpt-6",
            "https://openrouter.ai/api/v1",
            "openai",
            Some("OPENROUTER_API_KEY"),
        ),
        (
            "ollama/hf.co/a/b:Q4",
            "hf.co/a/b:Q4",
            "http://127.0.0.1:11434",
            "ollama",
            None,
        ),
    ] {
        let endpoint = resolved(name, &set);
        assert_eq!(endpoint.key.as_deref(), key, "{name}");
        assert!(endpoint.today.is_some());
        let stamp = Remote::new(endpoint).unwrap().stamp();
        assert_eq!(
            [stamp.model, stamp.base_url.unwrap(), stamp.shape.unwrap()],
            [model, base_url, shape]
        );
    }
}

#[tokio::test]
async fn a_providers_variable_moves_it_and_only_its_own_key_follows() {
    let server = Server::acting([Act::status(401, "")]).await;
    for (provider, path, key) in [
        (Provider::OpenAi, "/responses", "OPENAI_API_KEY"),
        (Provider::Anthropic, "/v1/messages", "ANTHROPIC_API_KEY"),
        (
            Provider::Google,
            "/v1beta/openai/chat/completions",
            "GEMINI_API_KEY",
        ),
        (
            Provider::Azure,
            "/openai/v1/responses",
            "AZURE_OPENAI_API_KEY",
        ),
        (
            Provider::OpenRouter,
            "/chat/completions",
            "OPENROUTER_API_KEY",
        ),
        (Provider::Ollama, "/api/chat", "OLLAMA_API_KEY"),
    ] {
        let name = format!("{}/m", provider.name());
        let address = [(provider.address_variable(), server.url.as_str())];
        let answer = ask(&named(&name, &[&KEYS[..], &address].concat())).await;
        let seen = server.seen().pop().unwrap();
        assert_eq!(
            (seen.path.as_str(), &seen.body["model"]),
            (path, &json!("m"))
        );
        assert_eq!(seen.headers["authorization"], format!("Bearer {key}"));
        let mut sent = seen.headers.values().filter(|any| any.contains("_KEY"));
        assert!(sent.all(|any| any.ends_with(key)), "{seen:?}");
        assert!(answer.is_fatal && why(&answer).ends_with(&format!("check {key}")));
        let keyless = ask(&named(&name, &address)).await;
        assert!(why(&keyless).ends_with(&format!("set {key}")));
    }
}

#[test]
fn what_is_missing_is_named() {
    for (name, set, words) in [
        ("openai/m", &KEYS[1..], "OPENAI_API_KEY"),
        (
            "anthropic/m",
            &[("ANTHROPIC_API_KEY", " ")],
            "ANTHROPIC_API_KEY",
        ),
        ("google/m", &[], "GOOGLE_API_KEY or GEMINI_API_KEY"),
        ("azure/m", &KEYS, "AZURE_OPENAI_ENDPOINT"),
        ("azure/m", &[], "AZURE_OPENAI_API_KEY"),
        (
            "azure/m",
            &[("AZURE_OPENAI_ENDPOINT", "acme")],
            "AZURE_OPENAI_ENDPOINT is not",
        ),
        ("openrouter/a/m", &[], "OPENROUTER_API_KEY"),
        (
            "ollama/m",
            &[("OLLAMA_HOST", "ftp://x")],
            "OLLAMA_HOST is not",
        ),
        ("acme/m", &KEYS[..1], "`acme` is not a known provider"),
        (
            "m",
            &[],
            "openai, anthropic, google, azure, openrouter, ollama",
        ),
        ("m", &KEYS, "PROVIDER/MODEL"),
    ] {
        let refusal = ModelChoice::new(name).judge(&variables(set)).unwrap_err();
        assert!(refusal.to_string().contains(words), "{refusal}");
    }
    assert!(Remote::new(resolved("openai/", &KEYS)).is_err());
}

#[test]
fn with_a_base_url_the_name_is_sent_as_it_is_and_a_providers_key_stays_at_home() {
    for (base_url, key) in [
        ("https://relay.example/v1", None),
        ("http://127.0.0.1:11434/v1", None),
        ("https://acme.openai.azure.com/openai/v1", None),
        ("http://api.openai.com/v1", None),
        ("https://api.openai.com/v1", Some("OPENAI_API_KEY")),
        ("https://openrouter.ai/api/v1", Some("OPENROUTER_API_KEY")),
    ] {
        let choice = at("openai/gpt-oss", base_url);
        let endpoint = choice.judge(&variables(&KEYS[..6])).unwrap();
        assert_eq!(
            (
                endpoint.model.as_str(),
                endpoint.shape,
                endpoint.key.as_deref()
            ),
            ("openai/gpt-oss", Shape::OpenAi, key)
        );
        let own = choice.judge(&variables(&KEYS)).unwrap().key;
        assert_eq!(own.as_deref(), Some(ModelChoice::JUDGE_KEY));
    }
}

#[test]
fn a_name_without_a_provider_goes_by_openais_variables() {
    assert_eq!(resolved("gpt-6", &KEYS[..1]).shape, Shape::Responses);
    let relayed = resolved(
        "meta/llama",
        &[KEYS[0], ("OPENAI_BASE_URL", "https://relay.example/v1")],
    );
    assert_eq!(
        (
            relayed.model.as_str(),
            relayed.shape,
            relayed.key.as_deref()
        ),
        ("meta/llama", Shape::OpenAi, Some("OPENAI_API_KEY"))
    );
}

#[test]
fn ollama_host_is_read_in_each_of_its_forms() {
    for (host, base_url) in [
        ("box", "http://box:11434/"),
        ("box:80", "http://box/"),
        ("0.0.0.0", "http://127.0.0.1:11434/"),
        (":8000", "http://127.0.0.1:8000/"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("https://box/ai/", "https://box/ai"),
    ] {
        assert_eq!(
            resolved("ollama/m", &[("OLLAMA_HOST", host)]).base_url,
            base_url
        );
    }
    let mut choice = ModelChoice::new("ollama/m");
    choice.shape = Some(Shape::Responses);
    let endpoint = choice.judge(&variables(&[("OLLAMA_HOST", "box")])).unwrap();
    assert_eq!(endpoint.base_url, "http://box:11434/v1");
}

#[tokio::test]
async fn azure_gets_a_key_as_api_key_and_a_token_as_a_bearer() {
    let server = Server::acting([good()]).await;
    let path = "/openai/deployments/prod/chat/completions?api-version=2024-10-21";
    let address = format!("{}{path}", server.url);
    let endpoint = ("AZURE_OPENAI_ENDPOINT", address.as_str());
    let by_base_url = judge(&server, |endpoint| {
        (endpoint.base_url, endpoint.key) = (address.clone(), Some("k".into()))
    });
    for (judge, api_key) in [
        (
            named("azure/prod", &[endpoint, ("AZURE_OPENAI_API_KEY", "k")]),
            Some("k"),
        ),
        (
            named(
                "azure/prod",
                &[endpoint, ("AZURE_OPENAI_AD_TOKEN", "a.b.c")],
            ),
            None,
        ),
        (by_base_url, Some("k")),
    ] {
        assert_eq!(ask(&judge).await.reply.unwrap().calls, [add_tea()]);
        let seen = server.seen().pop().unwrap();
        assert_eq!(seen.path, path);
        assert_eq!(seen.headers.get("api-key").map(String::as_str), api_key);
        assert!(seen.headers["authorization"].starts_with("Bearer "));
    }
}

#[test]
fn an_author_has_the_judges_key_and_headers_only_at_the_judges_origin() {
    let with_header = |mut judge: ModelChoice| {
        judge.headers.push(("x-team".into(), "blue".into()));
        judge
    };
    let relay = with_header(at("j", "https://relay.example/v1"));
    let hosted = with_header(ModelChoice::new("openai/j"));
    for (author, judge, key, headers) in [
        (
            ModelChoice::new("anthropic/a"),
            &relay,
            Some(ModelChoice::JUDGE_KEY),
            1,
        ),
        (
            at("a", "https://relay.example/v2"),
            &relay,
            Some(ModelChoice::JUDGE_KEY),
            1,
        ),
        (at("a", "https://other.example"), &relay, None, 0),
        (at("a", "https://other.example"), &hosted, None, 0),
        (
            ModelChoice::new("anthropic/a"),
            &hosted,
            Some("ANTHROPIC_API_KEY"),
            0,
        ),
        (
            ModelChoice::new("openai/a"),
            &hosted,
            Some("OPENAI_API_KEY"),
            1,
        ),
    ] {
        let endpoint = author.author(judge, &variables(&KEYS)).unwrap();
        assert_eq!(
            (endpoint.key.as_deref(), endpoint.headers.len()),
            (key, headers),
            "{}",
            endpoint.base_url
        );
    }
}

#[test]
fn a_program_takes_its_judges_address_and_api_from_the_variables_that_the_command_reads() {
    let with_shape = |shape| {
        let set = [
            ("WEBMCP_GAUGE_JUDGE_BASE_URL", "http://127.0.0.1:9"),
            ("WEBMCP_GAUGE_JUDGE_SHAPE", shape),
        ];
        ModelChoice::from_variables("tiny", &variables(&set))
    };
    let choice = with_shape("anthropic").unwrap();
    assert_eq!(
        (choice.base_url.as_deref(), choice.shape),
        (Some("http://127.0.0.1:9"), Some(Shape::Anthropic))
    );
    assert!(
        with_shape("claude")
            .unwrap_err()
            .to_string()
            .contains("one of openai, responses")
    );
}
