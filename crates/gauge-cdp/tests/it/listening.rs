//! Calls that another client makes.

use std::time::Duration;

use gauge_cdp::{Browser, ErrorKind, Page};
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::{Cause, Status, Unmeasured};
use serde_json::json;

use crate::harness::{PATIENCE, Rig, call, call_with, kinds};

const PAGE: &str = r#"<script>
    tool("note", ({ text }) => { document.body.append(text); return { saved: text }; });
    tool("fails", () => { throw new Error("no paper"); });
</script>"#;

async fn second_client(rig: &Rig) -> Page {
    let other = Browser::attach(rig.browser.websocket_url(), PATIENCE)
        .await
        .unwrap();
    other.join(&rig.site.url(""), &rig.options).await.unwrap()
}

#[tokio::test]
async fn another_clients_calls_are_heard_in_order_with_their_evidence() {
    let rig = Rig::new(PAGE).await;
    let mut page = rig.page().await;
    page.listen().await.unwrap();
    assert!(page.next_call(Duration::ZERO).await.unwrap().is_none());
    let mut agent = second_client(&rig).await;
    call_with(&mut agent, "note", json!({ "text": "milk" })).await;
    call(&mut agent, "fails").await;

    let observed = page.next_call(PATIENCE).await.unwrap().unwrap();
    assert_eq!(
        observed.call,
        ToolCall::new("note", json!({ "text": "milk" }))
    );
    assert_eq!(observed.offered.tools.len(), 2);
    assert_eq!(
        page.follow(&observed, None).await.unwrap().output,
        Some(json!({ "saved": "milk" }))
    );
    let observed = page.next_call(PATIENCE).await.unwrap().unwrap();
    assert_eq!(
        page.follow(&observed, None).await.unwrap().status,
        Status::Threw
    );
}

#[tokio::test]
async fn a_joined_tab_is_heard_and_outlives_its_listener() {
    let rig = Rig::new(PAGE).await;
    let page = rig.page().await;
    let mut listener = second_client(&rig).await;
    listener.listen().await.unwrap();
    let by_the_page = "document.modelContext.getTools().then((all) => document.modelContext.executeTool(all[1], { text: 'tea' }))";
    page.evaluate(by_the_page).await.unwrap();
    let observed = listener.next_call(PATIENCE).await.unwrap().unwrap();
    assert_eq!(
        kinds(&listener.follow(&observed, None).await.unwrap()),
        ["dom"]
    );
    let error = listener
        .browser()
        .join("/no-such-tab", &rig.options)
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Page);
    listener.close().await;
    assert_eq!(
        page.evaluate("document.body.innerText").await.unwrap(),
        "tea"
    );
}

#[tokio::test]
async fn a_joined_tab_shows_the_tools_of_frames_that_were_already_there() {
    let host = r#"<iframe src="widget?near"></iframe><iframe id=far allow=tools></iframe>
        <script>tool("top"); far.src = `${elsewhere}/widget?far`</script>"#;
    let rig = Rig::with(&[
        ("", host),
        ("widget", "<script>tool(location.search.slice(1))</script>"),
    ])
    .await;
    let _page = rig.page().await;
    let mut joined = second_client(&rig).await;
    let settled = joined.settle(&[]).await.unwrap();
    assert_eq!(
        crate::harness::names(settled.capture()),
        ["far", "near", "top"]
    );
    assert_eq!(settled.capture().page_only, []);
    assert_eq!(call(&mut joined, "near").await.normalised(), "near");
}

#[tokio::test]
async fn a_change_without_a_call_is_seen() {
    let rig = Rig::new(PAGE).await;
    let mut page = rig.page().await;
    page.listen().await.unwrap();
    second_client(&rig)
        .await
        .evaluate("document.body.append('by hand')")
        .await
        .unwrap();
    assert_eq!(page.changes().await.unwrap()[0].kind.as_ref(), "dom");
    assert!(page.next_call(Duration::ZERO).await.unwrap().is_none());
}

#[tokio::test]
async fn a_question_to_the_user_is_not_held_against_later_calls() {
    let rig = Rig::new(&format!(
        "{PAGE}<script>tool('asks', () => confirm('Sure?'))</script>"
    ))
    .await;
    let mut page = rig.page().await;
    page.listen().await.unwrap();
    for (tool, status) in [("asks", Status::AwaitingUser), ("fails", Status::Threw)] {
        page.evaluate(&by_the_page(tool, "")).await.unwrap();
        let observed = page.next_call(PATIENCE).await.unwrap().unwrap();
        assert_eq!(page.follow(&observed, None).await.unwrap().status, status);
    }
}

#[tokio::test]
async fn a_call_that_its_client_cancels_is_no_failure_of_the_tool() {
    let rig = Rig::new("<script>tool('slow', () => new Promise(() => {}))</script>").await;
    let mut page = rig.page().await;
    page.listen().await.unwrap();
    page.evaluate(&by_the_page(
        "slow",
        "signal: (window.client = new AbortController()).signal",
    ))
    .await
    .unwrap();
    let observed = page.next_call(PATIENCE).await.unwrap().unwrap();
    page.evaluate("client.abort()").await.unwrap();
    let failure = Unmeasured::from(page.follow(&observed, None).await.unwrap_err());
    assert_eq!(failure.kind, Cause::AgentFailed);
}

fn by_the_page(tool: &str, options: &str) -> String {
    format!(
        "document.modelContext.getTools().then((all) => void document.modelContext
            .executeTool(all.find((tool) => tool.name === '{tool}'), {{}}, {{ {options} }}).catch(() => {{}}))"
    )
}
