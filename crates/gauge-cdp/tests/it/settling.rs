//! Tools that come late, change or never hold still.

use std::time::Duration;

use gauge_cdp::ErrorKind;

use crate::harness::{Rig, call, names};

#[tokio::test]
async fn tools_behind_a_timer_and_a_request_are_waited_for() {
    let rig = Rig::new(r#"<script>
        tool("early").then(() => (location.hash = "/home"));
        setTimeout(async () => { await tool("timer"); await fetch("data?delay=900"); tool("request"); }, 1200);
    </script>"#).await;
    let known = rig.open("").await.settle(&[]).await.unwrap();
    assert_eq!(names(known.capture()), ["early", "request", "timer"]);
    let mut again = rig.open("").await;
    assert_eq!(
        names(&again.settle_like(&known).await.unwrap()),
        ["early", "request", "timer"]
    );
    assert_eq!(call(&mut again, "request").await.normalised(), "request");
}

#[tokio::test]
async fn an_expected_tool_is_waited_for_when_nothing_announces_it() {
    let rig = Rig::new(
        r#"<script>AbortSignal.timeout(1500).onabort = () => tool("unannounced")</script>"#,
    )
    .await;
    let settled = rig
        .open("")
        .await
        .settle(&["unannounced".to_owned()])
        .await
        .unwrap();
    assert_eq!(names(settled.capture()), ["unannounced"]);
}

#[tokio::test]
async fn a_stalled_image_a_long_poll_and_a_timer_loop_do_not_prevent_settling() {
    let rig = Rig::new(
        r#"<img src="image?delay=600000"><script>
        tool("ready");
        fetch("poll?delay=600000");
        (function again() { setTimeout(again, 200); })();
    </script>"#,
    )
    .await;
    for _ in 0..2 {
        assert_eq!(rig.trial("ready").await.normalised(), "ready");
    }
}

#[tokio::test]
async fn tools_that_keep_changing_are_unsettled() {
    let mut rig = Rig::new(
        "<script>let n = 0; tool('first'); setInterval(() => tool(`t${n++}`), 10)</script>",
    )
    .await;
    rig.options.settle_timeout = Duration::from_secs(2);
    let error = rig.open("").await.settle(&[]).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsettled, "{error}");
}

#[tokio::test]
async fn a_load_that_differs_from_the_known_one_gives_its_own_tools() {
    let rig = Rig::new(
        "<script>tool('search', () => 1, { description: `Searches ${location.search}` })</script>",
    )
    .await;
    let known = rig.open("?a").await.settle(&[]).await.unwrap();
    let capture = rig.open("?b").await.settle_like(&known).await.unwrap();
    assert_eq!(capture.manifest.tools[0].description, "Searches ?b");
}

#[tokio::test]
async fn tools_settle_again_after_a_step() {
    let rig = Rig::new(r#"<script>
        const step = new AbortController();
        tool("begin", () => { setTimeout(() => { step.abort(); tool("finish"); }, 400); return "begun"; }, {}, { signal: step.signal });
    </script>"#).await;
    let mut page = rig.page().await;
    call(&mut page, "begin").await;
    assert_eq!(
        names(&page.settle_again(&["finish".to_owned()]).await.unwrap()),
        ["finish"]
    );
}

#[tokio::test]
async fn a_redirect_by_script_leaves_only_the_last_pages_tools() {
    let rig = Rig::with(&[
        ("", "<script>tool('old'); setTimeout(() => location.replace(`${elsewhere}/next`), 100)</script>"),
        ("next", "<script>tool('new')</script>"),
    ]).await;
    let capture = rig.capture("").await;
    assert_eq!(names(&capture), ["new"]);
    assert_eq!(capture.url, rig.site.origin("localhost") + "/next");
}

#[tokio::test]
async fn a_definition_is_captured_whole() {
    let rig = Rig::new(r#"<script>
        const inputSchema = { type: "object", properties: { zebra: { type: "string" }, ant: { type: "number" } } };
        tool("find", () => 1, { title: "Find", inputSchema, annotations: { readOnlyHint: true } });
        tool("torn", () => 1, { description: "a😀".slice(0, 2) });
    </script>"#).await;
    let capture = rig.capture("").await;
    assert_eq!(names(&capture), ["find", "torn"]);
    let find = &capture.manifest.tools[0];
    assert_eq!(
        (find.title.as_deref(), find.hints()),
        (Some("Find"), vec!["readOnlyHint"])
    );
    assert_eq!(
        find.input_schema.as_ref().unwrap()["properties"].to_string(),
        r#"{"zebra":{"type":"string"},"ant":{"type":"number"}}"#
    );
    assert!(
        capture.browser_view && capture.forced && capture.settled && capture.page_only.is_empty()
    );
}

#[tokio::test]
async fn workers_run_and_their_tools_are_found() {
    let home = r#"<script>
        const script = (name) => `${name}.js?header=content-type:text/javascript`;
        new Worker(script("worker")).onmessage = ({ data }) => tool(data);
        navigator.serviceWorker.register(script("service"));
        navigator.serviceWorker.ready.then(() => tool("offline"));
    </script>"#;
    let rig = Rig::with(&[
        ("", home),
        ("worker.js", "postMessage('computed')"),
        ("service.js", ""),
    ])
    .await;
    let wanted = ["computed", "offline"].map(str::to_owned);
    let settled = rig.open("").await.settle(&wanted).await.unwrap();
    assert_eq!(names(settled.capture()), wanted);
}

#[tokio::test]
async fn an_expected_tool_is_waited_for_while_a_slow_request_lasts() {
    let rig = Rig::new("<script>fetch('data?delay=7000').then(() => tool('slow'))</script>").await;
    let settled = rig.open("").await.settle(&["slow".to_owned()]).await;
    assert_eq!(names(settled.unwrap().capture()), ["slow"]);
}

#[tokio::test]
async fn a_tool_is_missing_beside_a_long_poll_but_not_while_a_script_is_on_its_way() {
    let mut rig = Rig::with(&[
        ("poll", "<script>fetch('data?delay=600000')</script>"),
        (
            "script",
            "<script async src='app.js?delay=600000'></script>",
        ),
    ])
    .await;
    rig.options.settle_timeout = Duration::from_secs(2);
    let wanted = ["absent".to_owned()];
    let settled = rig.open("poll").await.settle(&wanted).await.unwrap();
    assert_eq!(settled.capture().manifest.tools, []);
    let error = rig.open("script").await.settle(&wanted).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsettled);
    assert!(error.to_string().contains("/app.js"), "{error}");
}

#[tokio::test]
async fn a_step_that_lands_on_an_error_page_does_not_show_that_tools_are_missing() {
    let home = "<script>tool('go', () => void (location = 'busy?status=429'))</script>";
    let rig = Rig::with(&[("", home), ("busy", "Try again later.")]).await;
    let mut page = rig.page().await;
    call(&mut page, "go").await;
    let error = page.settle_again(&["next".to_owned()]).await.unwrap_err();
    assert!(error.to_string().contains("HTTP 429"), "{error}");
}
