//! A page with three tools, and a second DevTools client that uses it as an agent would.

use std::time::Duration;

use gauge_cdp::{Browser, Launch, Page, PageOptions, Server};
use gauge_taxonomy::suite::ToolCall;
use serde_json::{Value, json};

pub(crate) const PAGE: &str = r#"<!doctype html><title>Tea room</title><p id=pot></p><script>
const tool = (name, description, execute, more) => document.modelContext.registerTool({ name, description, execute, ...more });
tool("list_teas", "Lists the teas on the shelf.", () => ["oolong"], { annotations: { readOnlyHint: true } });
tool("empty_pot", "Pours the pot away.", () => pot.textContent = "empty");
tool("brew_tea", "Brews a pot of tea.", ({ tea }) => {
    if (tea == "mud") throw new Error("that is no tea");
    pot.textContent = tea;
    return { brewed: tea };
}, { inputSchema: { type: "object", properties: { tea: { type: "string" } }, required: ["tea"] } });
</script>"#;

pub(crate) async fn serve() -> Server {
    let pages = ["shop", "shop-admin", "till"].map(|name| (format!("{name}/index.html"), PAGE));
    Server::memory(pages).await.unwrap()
}

pub(crate) async fn launch(webmcp: bool) -> Browser {
    let mut launch = Launch::default();
    launch.webmcp = webmcp;
    Browser::launch(&launch).await.unwrap()
}

pub(crate) async fn open(browser: &Browser, url: &str) -> Page {
    let mut page = browser.open(url, &PageOptions::default()).await.unwrap();
    page.settle(&[]).await.unwrap();
    page
}

pub(crate) async fn join(cdp_url: &str, url: &str) -> Page {
    let browser = Browser::attach(cdp_url, Duration::from_secs(60)).await;
    let options = PageOptions::default();
    let mut page = browser.unwrap().join(url, &options).await.unwrap();
    page.settle(&[]).await.unwrap();
    page
}

/// The tab may be closed as soon as the call is scored, so only the score says how it went.
pub(crate) async fn call(page: &mut Page, tool: &str, arguments: Value) {
    let _ = page.invoke(&ToolCall::new(tool, arguments), None).await;
}

pub(crate) async fn brew(page: &mut Page, tea: &str) {
    call(page, "brew_tea", json!({ "tea": tea })).await;
}

/// Each case's one outcome in a report, or `unmeasured`.
pub(crate) fn outcomes(report: &Value) -> Value {
    let outcome = |case: &Value| {
        let first = case["outcomes"].as_object().unwrap().keys().next().cloned();
        (
            case["id"].as_str().unwrap().to_owned(),
            first.unwrap_or("unmeasured".to_owned()),
        )
    };
    report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(outcome)
        .collect()
}

/// Cases whose ids are their texts.
pub(crate) fn cases(texts: &[&str]) -> Value {
    texts
        .iter()
        .map(|text| json!({"id": text, "text": text}))
        .collect()
}
