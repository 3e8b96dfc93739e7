//! Where a tool is said to be defined.

use gauge_taxonomy::page::Capture;
use serde_json::json;

use crate::harness::{Rig, call};

/// As `name file:line`, with the site's address left out.
fn places(rig: &Rig, capture: &Capture) -> Vec<String> {
    let place = |tool: &gauge_taxonomy::page::Tool| match &tool.source {
        Some(source) => format!(
            "{} {}:{}",
            tool.name,
            source.url.replace(&rig.site.url(""), ""),
            source.line
        ),
        None => format!("{} nowhere", tool.name),
    };
    capture.manifest.tools.iter().map(place).collect()
}

#[tokio::test]
async fn a_helper_a_loop_or_a_library_is_not_the_place() {
    let app = r#"const routes = ["looped"];
        const add = (one) => document.modelContext.registerTool({ execute() {}, ...one });
        add({ description: "Works.", name: "helped" });
        [
            { name: "looped", description: "Works." },
        ].forEach(add);
        useTool({
            name: "hooked", description: "Works." });
        add({ name: "com" + "puted", description: "Works." });
        setTimeout(() => { debugger; });"#;
    let hook = "const useTool = (one) => setTimeout(() => document.modelContext.registerTool({ execute() {}, ...one }));
        useTool({ name: 'bundled', description: 'Works.' });";
    let home = "<script src=node_modules/hook.js></script><script src=app.js?t=1></script>";
    let rig = Rig::with(&[("", home), ("app.js", app), ("node_modules/hook.js", hook)]).await;
    assert_eq!(
        places(&rig, &*rig.capture("").await),
        [
            "bundled nowhere",
            "computed app.js:9",
            "helped app.js:3",
            "hooked app.js:8",
            "looped app.js:5"
        ]
    );
}

/// A library on its first line, and on its second the user's call, which comes from line 8.
fn bundle(name: &str, map: &str) -> String {
    format!(
        "window.{name} = (one) => document.modelContext.registerTool(one);\n\
        {name}({{ name: '{name}', description: 'Works.', execute() {{}} }});\n//# sourceMappingURL={map}"
    )
}

#[tokio::test]
async fn source_maps_lead_to_the_users_own_file() {
    let map = json!({ "version": 3, "sources": ["../node_modules/lib.js", "../src/cart.ts"], "mappings": "AAAA;ACOA" });
    // The same, with the sources `webpack://shop/./node_modules/lib.js` and `webpack://shop/./src/pay.ts`.
    let inline = "data:application/json;charset=utf-8;base64,eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbIndlYnBhY2s6Ly9zaG9wLy4vbm9kZV9tb2R1bGVzL2xpYi5qcyIsIndlYnBhY2s6Ly9zaG9wLy4vc3JjL3BheS50cyJdLCJtYXBwaW5ncyI6IkFBQUE7QUNPQSJ9";
    let home = ["linked", "inline", "gone", "foreign"]
        .map(|name| format!("<script src=assets/{name}.js></script>"));
    let mut rig = Rig::with(&[
        ("", &home.concat()),
        ("assets/linked.js", &bundle("linked", "linked.js.map")),
        ("assets/linked.js.map", &map.to_string()),
        ("assets/inline.js", &bundle("inline", inline)),
        ("assets/gone.js", &bundle("gone", "gone.js.map?status=404")),
        (
            "assets/foreign.js",
            &bundle("foreign", "http://insecure.test/foreign.js.map"),
        ),
    ])
    .await;
    let mut page = rig.open("").await;
    assert_eq!(
        places(&rig, page.settle(&[]).await.unwrap().capture()),
        [
            "foreign assets/foreign.js:2",
            "gone assets/gone.js:2",
            "inline webpack://shop/src/pay.ts:8",
            "linked src/cart.ts:8"
        ]
    );
    assert!(
        page.load()
            .activity
            .requests
            .iter()
            .all(|request| !request.url.contains(".map"))
    );
    rig.options.investigate = false;
    rig.capture("").await;
    assert_eq!(rig.site.requests("assets/linked.js.map").len(), 1);
}

#[tokio::test]
async fn a_tool_that_comes_after_a_call_is_located_on_request() {
    let mut rig = Rig::new("<script>tool('open', () => {\n tool('later'); })</script>").await;
    rig.options.diagnose = false;
    let mut page = rig.page().await;
    call(&mut page, "open").await;
    let mut capture = Capture::clone(&page.settle_again(&["later".to_owned()]).await.unwrap());
    page.locate_sources(&mut capture).await;
    assert_eq!(places(&rig, &capture), ["later :2", "open :1"]);
}
