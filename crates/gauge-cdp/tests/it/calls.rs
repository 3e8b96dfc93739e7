//! Script tools, through the protocol and through the page's API.

use std::time::Duration;

use gauge_cdp::{Browser, ErrorKind};
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::Status;
use serde_json::json;

use crate::harness::{Rig, call, call_with, kinds, launch, names};

const PAGE: &str = r#"<script>
    let runs = 0;
    tool("echo", (input) => ({ input, runs: ++runs }));
    tool("give", ({ value }) => { document.title += "."; return value; });
    tool("torn", () => "a😀".slice(0, 2));
    tool("deep", () => { let nest = []; for (let n = 0; n < 200; n++) nest = [nest]; return nest; });
    tool("huge", () => "x".repeat(20e6));
    tool("throws", () => { runs++; throw new RangeError("out of stock"); });
    tool("hangs", () => new Promise(() => runs++));
    tool("spins", () => { runs++; for (;;); });
    tool("crashes", () => { for (const hoard = []; ; ) hoard.push(new Array(1e5).fill(0.5)); });
    tool("alerts", () => { alert("Hello"); return "shown"; });
    tool("confirms", () => { if (confirm("Delete?")) runs++; });
    tool("prompts", () => prompt("Name?"));
    tool("leaves", () => { location = "next?delay=200"; });
    tool("leaves_and_says", () => { location = "next?delay=200"; return "going"; });
    tool("leaves_pending", () => new Promise(() => (location = "next")));
    tool("leaves_site", () => new Promise(() => (location = `${elsewhere}/next`)));
</script>"#;

async fn rigs() -> [Rig; 2] {
    let pages = [("", PAGE), ("next", "<script>tool('arrived')</script>")];
    let mut rigs = [Rig::with(&pages).await, Rig::with(&pages).await];
    rigs[1].options.page_api_only = true;
    rigs
}

#[tokio::test]
async fn arguments_and_results_pass_unchanged() {
    for rig in rigs().await {
        let mut page = rig.page().await;
        let input = json!({ "text": "'\"\\ é 😀 </script>", "list": [1, null, { "a": 2.5 }] });
        let echo = call_with(&mut page, "echo", input.clone()).await;
        assert_eq!(echo.output, Some(json!({ "input": input, "runs": 1 })));
        for (arguments, is_empty) in [
            (json!({}), true),
            (json!({ "value": null }), true),
            (json!({ "value": "" }), true),
            (json!({ "value": {} }), true),
            (json!({ "value": [] }), false),
            (json!({ "value": 0 }), false),
            (json!({ "value": false }), false),
        ] {
            let given = call_with(&mut page, "give", arguments).await;
            assert_eq!(
                (given.status, given.is_empty()),
                (Status::Completed, is_empty),
                "{given:?}"
            );
        }
    }
}

#[tokio::test]
async fn results_that_strain_the_protocol_arrive() {
    let rig = Rig::new(PAGE).await;
    let mut page = rig.page().await;
    for tool in ["torn", "deep", "huge"] {
        let execution = call(&mut page, tool).await;
        assert_eq!(
            (execution.status, execution.is_empty()),
            (Status::Completed, false),
            "{tool}"
        );
    }
}

#[tokio::test]
async fn a_handler_that_throws_runs_once() {
    for rig in rigs().await {
        let mut page = rig.page().await;
        let execution = call(&mut page, "throws").await;
        assert_eq!(execution.status, Status::Threw);
        if !rig.options.page_api_only {
            assert_eq!(
                execution.error.unwrap(),
                "it threw RangeError: out of stock"
            );
        }
        assert_eq!(page.evaluate("runs").await.unwrap(), 1);
    }
}

#[tokio::test]
async fn a_handler_that_hangs_or_spins_times_out_and_frees_the_page() {
    let checks = rigs().await.map(async |mut rig| {
        rig.options.tool_timeout = Duration::from_secs(3);
        let mut page = rig.page().await;
        for tool in ["hangs", "spins"] {
            assert_eq!(
                call(&mut page, tool).await.status,
                Status::TimedOut,
                "{tool}"
            );
        }
        assert_eq!(call(&mut page, "echo").await.normalised()["runs"], 3);
    });
    futures_util::future::join_all(checks).await;
}

#[tokio::test]
async fn a_crash_costs_one_page() {
    let mut small = launch();
    small
        .arguments
        .push("--js-flags=--max-old-space-size=64".to_owned());
    let rig = Rig::in_browser(Browser::launch(&small).await.unwrap(), &[("", PAGE)]).await;
    let mut bystander = rig.page().await;
    let mut page = rig.page().await;
    assert_eq!(call(&mut page, "crashes").await.status, Status::Crashed);
    assert_eq!(
        page.evaluate("1").await.unwrap_err().kind(),
        ErrorKind::Page
    );
    page.close().await;
    assert_eq!(call(&mut bystander, "echo").await.normalised()["runs"], 1);
}

#[tokio::test]
async fn a_question_to_the_user_is_never_answered_with_yes() {
    for rig in rigs().await {
        let mut page = rig.page().await;
        for tool in ["confirms", "prompts"] {
            assert_eq!(
                call(&mut page, tool).await.status,
                Status::AwaitingUser,
                "{tool}"
            );
        }
        let alerted = call(&mut page, "alerts").await;
        assert_eq!(
            (alerted.status, alerted.output),
            (Status::Completed, Some(json!("shown")))
        );
        assert_eq!(page.evaluate("runs").await.unwrap(), 0);
    }
}

#[tokio::test]
async fn a_tool_that_navigates_completes_and_brings_the_next_pages_tools() {
    for rig in rigs().await {
        for tool in ["leaves", "leaves_and_says", "leaves_pending", "leaves_site"] {
            let mut page = rig.page().await;
            let execution = call(&mut page, tool).await;
            assert_eq!(execution.status, Status::Completed, "{tool}: {execution:?}");
            assert!(kinds(&execution).contains(&"url"), "{tool}: {execution:?}");
            assert_eq!(
                names(&page.settle_again(&[]).await.unwrap()),
                ["arrived"],
                "{tool}"
            );
        }
    }
}

#[tokio::test]
async fn a_tool_that_is_gone_is_not_measured() {
    for rig in rigs().await {
        let error = rig
            .page()
            .await
            .invoke(&ToolCall::new("absent", json!({})), None)
            .await
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsettled, "{error}");
    }
}
