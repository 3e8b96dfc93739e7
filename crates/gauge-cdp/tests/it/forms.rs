//! `<form toolname>` tools.

use gauge_taxonomy::page::Form;
use gauge_taxonomy::trial::Status;
use serde_json::json;

use crate::harness::{Rig, call_with, kinds};

const PAGE: &str = r#"
    <form toolname=reserve tooldescription="Fills in a reservation."><input id=guests name=guests type=number max=8><button>Go</button></form>
    <form toolname=lookup tooldescription="Looks a word up." toolautosubmit><input name=word required><button>Go</button></form>
    <form toolname=search tooldescription="Opens the results." toolautosubmit action=results><input name=q><button>Go</button></form>
    <script>
        let submitted = 0;
        for (const form of [...document.forms].slice(0, 2)) form.onsubmit = (event) => {
            event.preventDefault();
            event.respondWith(Promise.resolve(`Answer ${++submitted}`));
        };
    </script>"#;

#[tokio::test]
async fn a_form_is_submitted_only_if_it_asks_to_be() {
    for page_api_only in [false, true] {
        let mut rig = Rig::new(PAGE).await;
        rig.options.page_api_only = page_api_only;
        let mut page = rig.open("").await;
        let settled = page.settle(&[]).await.unwrap();
        let form = |name| settled.capture().manifest.tool(name).unwrap().form.clone();
        assert_eq!(
            (form("reserve"), form("lookup")),
            (Some(Form::new(false)), Some(Form::new(true)))
        );

        let filled = call_with(&mut page, "reserve", json!({ "guests": 4 })).await;
        assert_eq!(filled.status, Status::AwaitingUser);
        assert!(kinds(&filled).contains(&"form"), "{filled:?}");
        assert_eq!(
            page.evaluate("[guests.value, submitted]").await.unwrap(),
            json!(["4", 0])
        );
        let sent = call_with(&mut page, "lookup", json!({ "word": "gauge" })).await;
        assert_eq!(
            (sent.status, sent.output),
            (Status::Completed, Some(json!("Answer 1")))
        );
    }
}

#[tokio::test]
async fn a_form_that_refuses_its_arguments_has_failed() {
    let rig = Rig::new(PAGE).await;
    for (tool, arguments) in [
        ("lookup", json!({})),
        ("reserve", json!({ "colour": "red" })),
    ] {
        let execution = call_with(&mut rig.page().await, tool, arguments).await;
        assert_eq!(execution.status, Status::Threw, "{tool}: {execution:?}");
    }
}

#[tokio::test]
async fn a_form_that_navigates_is_sent_once() {
    let rig = Rig::with(&[("", PAGE), ("results", "Results")]).await;
    let mut page = rig.page().await;
    let execution = call_with(&mut page, "search", json!({ "q": "tea" })).await;
    assert_eq!(execution.status, Status::Completed);
    assert_eq!(page.url(), rig.site.url("results?q=tea"));
    assert_eq!(rig.site.requests("results").len(), 1);
}
