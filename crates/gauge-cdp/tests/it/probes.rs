//! Each probe, on a healthy browser and on ones that are broken in its own way.

use std::time::Duration;

use gauge_cdp::probe;
use gauge_cdp::{Browser, ErrorKind, PageOptions};
use gauge_taxonomy::probe::{Holds, ProbeResult};
use serde_json::json;

use crate::builds::{AS_IN_151, AS_IN_152};
use crate::harness::{PATIENCE, browser, browser_without_webmcp};

const ALWAYS_NO: [&str; 11] = [
    "api/navigator",
    "api/testing",
    "method/unregister-tool",
    "method/provide-context",
    "call/text",
    "name/space",
    "name/slash",
    "name/non-ascii",
    "name/129-characters",
    "name/duplicate",
    "frame/cross-origin-plain",
];

fn ids(answers: &[ProbeResult], verdict: Holds) -> Vec<&'static str> {
    answers
        .iter()
        .filter(|answer| answer.verdict == verdict)
        .map(|answer| answer.id)
        .collect()
}

fn preloaded(script: &str) -> PageOptions {
    let mut options = PageOptions::default();
    options.preload = Some(script.to_owned());
    options
}

/// Runs `guard`, which sees `tool` and the `count` of calls so far, before each registration.
fn guarded(guard: &str) -> PageOptions {
    preloaded(&format!(
        "{{ const {{ registerTool }} = ModelContext.prototype; let count = 0;
        ModelContext.prototype.registerTool = async function (tool) {{ count++; {guard}; return registerTool.call(this, tool); }} }}"
    ))
}

#[tokio::test]
async fn a_healthy_browser_gives_the_known_matrix_launched_or_attached() {
    let launched = browser().await;
    let attached = Browser::attach(launched.websocket_url(), PATIENCE)
        .await
        .unwrap();
    let options = PageOptions::default();
    let matrix = probe::matrix(&launched, &options).await;
    assert_eq!(ids(&matrix, Holds::CouldNotMeasure), [""; 0], "{matrix:#?}");
    assert_eq!(ids(&matrix, Holds::No), ALWAYS_NO);
    assert!(
        matrix
            .iter()
            .all(|answer| answer.fix.is_some() == (answer.verdict == Holds::No))
    );
    let essentials = probe::essentials(&attached, &options).await;
    assert_eq!(essentials, matrix[..15]);
    let required: Vec<_> = matrix
        .iter()
        .filter(|answer| answer.required)
        .map(|answer| answer.id)
        .collect();
    assert_eq!(
        required,
        [
            "api/present",
            "method/register-tool",
            "tool/discovered",
            "tool/called"
        ]
    );
    assert_eq!(
        json!(essentials[0]),
        json!({ "id": "api/present", "question": "Does it have WebMCP?", "required": true, "verdict": "yes", "detail": "on document", "fix": null })
    );
}

#[tokio::test]
async fn without_the_feature_nothing_is_there_and_the_rest_is_not_measured() {
    let (browser, options) = (browser_without_webmcp().await, PageOptions::default());
    let matrix = probe::matrix(&browser, &options).await;
    for answer in &matrix {
        let is_presence = answer.id.starts_with("api/") || answer.id.starts_with("method/");
        assert_eq!(
            answer.verdict,
            if is_presence {
                Holds::No
            } else {
                Holds::CouldNotMeasure
            },
            "{answer:?}"
        );
    }
    assert!(matrix[0].fix.unwrap().contains("--enable-features=WebMCP"));
    assert_eq!(
        probe::budget(&browser, &options, 10)
            .await
            .unwrap_err()
            .kind(),
        ErrorKind::NoWebmcp
    );
    browser.close();
    assert_eq!(
        ids(
            &probe::matrix(&browser, &options).await,
            Holds::CouldNotMeasure
        )
        .len(),
        matrix.len()
    );
}

#[tokio::test]
async fn each_probe_says_no_to_its_own_defect() {
    let browser = browser().await;
    let mut without_domain = PageOptions::default();
    without_domain.page_api_only = true;
    for (options, expected) in [
        (without_domain, &["protocol/domain", "invoke/protocol"][..]),
        (preloaded(AS_IN_152), &["schema/object", "call/object"]),
        (
            preloaded(AS_IN_151),
            &[
                "api/document",
                "method/get-tools",
                "method/execute-tool",
                "schema/object",
                "call/object",
            ],
        ),
        (
            preloaded("delete ModelContext.prototype.executeTool"),
            &["method/execute-tool", "call/object", "invoke/page"],
        ),
        (
            guarded("if (!/^[a-z_]{1,64}$/.test(tool.name)) throw new Error('bad name')"),
            &[
                "name/dot",
                "name/hyphen",
                "name/leading-digit",
                "name/128-characters",
            ],
        ),
        (
            guarded("if (window !== top) throw new Error('top only')"),
            &["frame/same-origin", "frame/cross-origin-allowed"],
        ),
        (
            guarded("delete tool.inputSchema"),
            &["schema/object", "tool/discovered"],
        ),
        (guarded("throw new Error('never')"), &["tool/discovered"]),
        (
            guarded("tool.execute = () => ({})"),
            &[
                "call/object",
                "tool/called",
                "invoke/protocol",
                "invoke/page",
            ],
        ),
    ] {
        let matrix = probe::matrix(&browser, &options).await;
        let is_unmeasured = |answer: &&ProbeResult| {
            answer.verdict == Holds::CouldNotMeasure && !answer.detail.contains("never")
        };
        assert_eq!(
            matrix.iter().find(is_unmeasured),
            None,
            "{:?}",
            options.preload
        );
        let mut refused = ids(&matrix, Holds::No);
        refused.retain(|id| !ALWAYS_NO.contains(id));
        assert_eq!(refused, expected, "{:?}", options.preload);
    }
    let swallowed = probe::essentials(&browser, &guarded("return")).await;
    assert!(
        ids(&swallowed, Holds::No).ends_with(&[
            "protocol/domain",
            "tool/discovered",
            "tool/called"
        ]),
        "{swallowed:#?}"
    );
}

#[tokio::test]
async fn what_an_older_build_has_is_a_yes() {
    let answers = probe::essentials(&browser().await, &preloaded(AS_IN_151)).await;
    let held = ids(&answers, Holds::Yes);
    for id in [
        "api/navigator",
        "api/testing",
        "method/unregister-tool",
        "method/provide-context",
        "call/text",
        "tool/called",
    ] {
        assert!(held.contains(&id), "{id}: {answers:#?}");
    }
}

#[tokio::test]
async fn the_budget_of_a_healthy_browser_is_the_maximum() {
    let (browser, options) = (browser().await, PageOptions::default());
    let budget = probe::budget(&browser, &options, 300).await.unwrap();
    assert_eq!(
        (budget.largest, budget.breaks_at, budget.complete),
        (300, None, true),
        "{budget:#?}"
    );
    let counts: Vec<_> = budget
        .attempts
        .iter()
        .map(|attempt| attempt.count)
        .collect();
    assert_eq!(counts, [1, 4, 16, 64, 256, 300]);
    assert_eq!(
        (budget.attempts[5].in_page, budget.attempts[5].in_browser),
        (Some(300), Some(300))
    );
    for maximum in [0, 20_001] {
        assert_eq!(
            probe::budget(&browser, &options, maximum)
                .await
                .unwrap_err()
                .kind(),
            ErrorKind::Invalid
        );
    }
}

#[tokio::test]
async fn the_budget_search_finds_each_kind_of_limit_exactly() {
    let browser = browser().await;
    for (guard, largest, said) in [
        ("if (count > 10) throw new Error('full')", 10, "refused"),
        ("if (count > 2) return", 2, "the page lists 2"),
        (
            "if (count > 4) tool.execute = () => {}",
            4,
            "the last one does not work",
        ),
        ("throw new Error('full')", 0, "refused"),
    ] {
        let budget = probe::budget(&browser, &guarded(guard), 16).await.unwrap();
        assert_eq!(
            (budget.largest, budget.breaks_at, budget.complete),
            (largest, Some(largest + 1), true),
            "{guard}"
        );
        assert!(
            budget
                .attempts
                .iter()
                .any(|attempt| attempt.detail.contains(said)),
            "{budget:#?}"
        );
    }
}

#[tokio::test]
async fn a_count_that_runs_out_of_time_is_not_a_limit() {
    let mut options = guarded("await new Promise(() => {})");
    options.tool_timeout = Duration::from_millis(500);
    let budget = probe::budget(&browser().await, &options, 16).await.unwrap();
    assert_eq!(
        (budget.largest, budget.breaks_at, budget.complete),
        (0, None, false)
    );
    assert_eq!(budget.attempts[0].verdict, Holds::CouldNotMeasure);
}
