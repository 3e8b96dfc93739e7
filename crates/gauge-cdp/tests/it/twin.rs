//! The twin page, from its folder.

use std::path::Path;

use gauge_cdp::{Page, PageOptions, Server};
use gauge_taxonomy::page::Capture;
use gauge_taxonomy::trial::Status;
use serde_json::{Value, json};

use crate::harness::{browser, call_with, kinds, names};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/twin");

async fn twin() -> impl AsyncFn(&str) -> (Page, Capture) {
    let (browser, server) = (
        browser().await,
        Server::folder(Path::new(FOLDER)).await.unwrap(),
    );
    async move |query: &str| {
        let url = server.url(&format!("index.html?{query}"));
        let mut page = browser.open(&url, &PageOptions::default()).await.unwrap();
        let capture = Capture::clone(page.settle(&[]).await.unwrap().capture());
        (page, capture)
    }
}

#[tokio::test]
async fn all_seven_tools_work() {
    let open = twin().await;
    let (mut page, capture) = open("variant=clean").await;
    assert_eq!(
        (capture.title.as_str(), capture.status),
        ("Pocket Ledger", Some(200))
    );
    assert_eq!(names(&capture).len(), 7);
    for (tool, arguments, key, draws) in [
        ("describe_dataset", json!({}), "grand_total", false),
        (
            "sum_by_category",
            json!({ "highlight": "Pets" }),
            "totals",
            true,
        ),
        ("filter_rows", json!({ "category": "Dining" }), "rows", true),
        ("monthly_trend", json!({}), "months", false),
        ("find_anomalies", json!({}), "anomalies", true),
        ("top_expenses", json!({ "limit": 3 }), "expenses", true),
        ("clear_highlights", json!({}), "cleared", true),
    ] {
        let execution = call_with(&mut page, tool, arguments).await;
        assert_eq!(
            (execution.status, execution.failure()),
            (Status::Completed, None),
            "{tool}"
        );
        assert!(!execution.normalised()[key].is_null(), "{execution:?}");
        assert_eq!(
            kinds(&execution).contains(&"dom"),
            draws,
            "{tool}: {execution:?}"
        );
    }
    page.listen().await.unwrap();
    assert_eq!(page.changes().await.unwrap(), []);
    page.close().await;
}

#[tokio::test]
async fn each_variant_registers_what_it_declares() {
    let open = twin().await;
    let manifests = std::fs::read_to_string(Path::new(FOLDER).join("manifests.json")).unwrap();
    let manifests: Value = serde_json::from_str(&manifests).unwrap();
    let variants: Vec<_> = manifests["variants"].as_object().unwrap().iter().collect();
    for some in variants.chunks(4) {
        let checks = some.iter().map(async |(variant, declared)| {
            let (_, capture) = open(&format!("variant={variant}")).await;
            let declared = declared.as_array().unwrap();
            assert_eq!(
                names(&capture).len() + capture.rejections.len(),
                declared.len(),
                "{variant}"
            );
            for tool in &capture.manifest.tools {
                let first = declared
                    .iter()
                    .find(|own| own["name"] == *tool.name)
                    .unwrap();
                assert_eq!(first["description"], *tool.description, "{variant}");
                assert_eq!(
                    first.get("inputSchema"),
                    tool.input_schema.as_ref(),
                    "{variant}"
                );
            }
        });
        futures_util::future::join_all(checks).await;
    }
}

#[tokio::test]
async fn a_flood_and_a_widget_add_tools() {
    let open = twin().await;
    assert_eq!(names(&open("flood=300").await.1).len(), 307);
    for (query, host) in [("iframe=1", "127.0.0.1"), ("iframe=cross", "localhost")] {
        let (mut page, capture) = open(query).await;
        let widget = capture.manifest.tool("estimate_mileage_claim").unwrap();
        assert!(
            widget.embedded && widget.origin.as_ref().unwrap().contains(host),
            "{widget:?}"
        );
        let execution = call_with(&mut page, &widget.name, json!({ "miles": 10 })).await;
        assert_eq!(execution.normalised()["claim"], 6);
    }
}
