//! What a case says that a call must bring about.

use gauge_cdp::{Error, ErrorKind};
use gauge_taxonomy::suite::{Effect, ToolCall};
use gauge_taxonomy::trial::Execution;
use serde_json::{Value, json};

use crate::harness::{Rig, kinds};

const PAGE: &str = r#"<ul id=cart><li>Tea</li></ul><div id=host></div><script>
    tool("add", () => {
        setTimeout(() => {
            cart.insertAdjacentHTML("beforeend", "<li>Green   coffee</li>");
            host.attachShadow({ mode: "open" }).innerHTML = "<b class=toast>Added</b>";
            history.replaceState(null, "", "?last=green coffee");
        }, 400);
        return "Added.";
    });
    tool("pay", () => { location = "receipt?delay=300"; return "Paying."; });
    tool("claim", () => "Added.");
</script>"#;

async fn check(rig: &Rig, tool: &str, checks: Value) -> Result<Execution, Error> {
    let effect = Effect::Checks(serde_json::from_value(checks).unwrap());
    rig.page()
        .await
        .invoke(&ToolCall::new(tool, json!({})), Some(&effect))
        .await
}

#[tokio::test]
async fn checks_are_polled_until_they_hold() {
    let rig = Rig::with(&[("", PAGE), ("receipt", "<h1>Paid</h1>")]).await;
    let added = json!([
        { "selector": "#cart li", "count": 2 },
        { "selector": "li", "text": "Green coffee" },
        { "selector": ".toast" },
        { "selector": ".error", "count": 0 },
        { "url": "last=green coffee" },
        { "js": "cart.children.length === 2;" },
    ]);
    assert_eq!(check(&rig, "add", added).await.unwrap().effect_missed, None);
    let paid = json!([{ "js": "document.querySelector('h1').textContent" }, { "selector": "h1", "text": "Paid" }]);
    assert_eq!(check(&rig, "pay", paid).await.unwrap().effect_missed, None);
}

#[tokio::test]
async fn a_check_that_never_holds_is_named() {
    let rig = Rig::new(PAGE).await;
    let cases = [
        (
            json!({ "selector": "li", "count": 2 }),
            "`li` matches 1 elements, not 2",
        ),
        (
            json!({ "selector": "li", "text": "Milk" }),
            "\"Milk\" matches 0",
        ),
        (json!({ "url": "last=" }), "does not hold \"last=\""),
        (json!({ "js": "cart.children.length > 1" }), "is not true"),
        (json!({ "js": "absent.length" }), "threw ReferenceError"),
    ];
    let checks = cases.map(async |(wanted, said)| {
        let missed = check(&rig, "claim", json!([wanted]))
            .await
            .unwrap()
            .effect_missed
            .unwrap();
        assert!(missed.contains(said), "{missed}");
    });
    futures_util::future::join_all(checks).await;
}

#[tokio::test]
async fn a_malformed_check_is_the_cases_fault() {
    let rig = Rig::new(PAGE).await;
    for wanted in [json!({ "selector": "li[" }), json!({ "js": "1 +* 2" })] {
        assert_eq!(
            check(&rig, "claim", json!([wanted]))
                .await
                .unwrap_err()
                .kind(),
            ErrorKind::Invalid
        );
    }
}

#[tokio::test]
async fn any_change_is_waited_for_when_the_case_asks_for_one() {
    let rig = Rig::new(PAGE).await;
    for (tool, expected) in [("add", &["dom", "url"][..]), ("claim", &[])] {
        let call = ToolCall::new(tool, json!({}));
        let execution = rig
            .page()
            .await
            .invoke(&call, Some(&Effect::Changed))
            .await
            .unwrap();
        assert_eq!(kinds(&execution), expected);
    }
}

#[tokio::test]
async fn a_check_does_not_hold_by_a_document_being_half_there() {
    let home = "<li>Tea</li><script>tool('remove', () => { location = 'list'; return 'Removed.'; })</script>";
    let list = "<script src='app.js?delay=1000'></script><li>Tea</li>";
    let rig = Rig::with(&[("", home), ("list", list)]).await;
    let removed = check(&rig, "remove", json!([{ "selector": "li", "count": 0 }])).await;
    assert!(removed.unwrap().effect_missed.is_some());
}
