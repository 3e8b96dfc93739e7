//! What only a live page shows.

use gauge_taxonomy::page::FormFaultKind;

use crate::harness::{Rig, names};

#[tokio::test]
async fn refused_registrations_are_recorded_with_their_line() {
    let rig = Rig::new(r#"<script>
        const define = (name) => ({ name, description: "Works.", execute() {} });
        document.modelContext.registerTool(define("search"));
        document.modelContext.registerTool(define("search")).catch(() => {});
        const seen = document.modelContext.registerTool(define("add item")).catch((error) => error.name);
        const mount = new AbortController();
        document.modelContext.registerTool(define("remounted"), { signal: mount.signal }).catch(() => {});
        mount.abort();
        document.modelContext.registerTool(define("remounted"));
    </script><form toolname=bare><button>Go</button></form>"#).await;
    let mut page = rig.open("").await;
    let settled = page.settle(&[]).await.unwrap();
    let capture = settled.capture();
    assert_eq!(names(capture), ["remounted", "search"]);
    let refused: Vec<_> = capture
        .rejections
        .iter()
        .map(|refusal| {
            (
                refusal.tool.as_str(),
                refusal.source.as_ref().map(|source| source.line),
            )
        })
        .collect();
    assert_eq!(
        refused,
        [
            ("search", Some(4)),
            ("add item", Some(5)),
            ("bare", Some(10))
        ]
    );
    assert!(
        capture.rejections[0].error.contains("Duplicate"),
        "{:?}",
        capture.rejections
    );
    let source = capture
        .manifest
        .tool("search")
        .unwrap()
        .source
        .clone()
        .unwrap();
    assert_eq!((source.url, source.line), (rig.site.url(""), 3));
    assert_eq!(page.evaluate("seen").await.unwrap(), "InvalidStateError");
    assert!(
        capture.removed_apis.is_empty() && !capture.stand_in && capture.origin_trial.is_none(),
        "{capture:?}"
    );
}

#[tokio::test]
async fn removed_apis_are_recorded_and_stay_absent() {
    let rig = Rig::new(
        r#"<script>
        const found = "modelContext" in navigator;
        document.modelContext.provideContext?.({ tools: [] });
    </script>"#,
    )
    .await;
    let mut page = rig.open("").await;
    let settled = page.settle(&[]).await.unwrap();
    let uses: Vec<_> = settled
        .capture()
        .removed_apis
        .iter()
        .map(|used| (used.api.as_str(), used.source.as_ref().unwrap().line))
        .collect();
    assert_eq!(
        uses,
        [
            ("navigator.modelContext", 2),
            ("modelContext.provideContext", 3)
        ]
    );
    assert_eq!(page.evaluate("!found && navigator instanceof Navigator && document.modelContext instanceof EventTarget").await.unwrap(), true);
}

#[tokio::test]
async fn a_stand_in_hides_its_tools_from_the_browser() {
    let rig = Rig::new(r#"<script>
        const kept = [];
        Object.defineProperty(document, "modelContext", { value: { registerTool: (one) => kept.push(one), getTools: () => kept } });
        tool("hidden");
    </script>"#).await;
    let known = rig
        .open("")
        .await
        .settle(&["hidden".to_owned()])
        .await
        .unwrap();
    let again = rig.open("").await.settle_like(&known).await.unwrap();
    for capture in [known.capture(), &again] {
        assert!(
            capture.stand_in && capture.stand_in_lists && capture.manifest.tools.is_empty(),
            "{capture:?}"
        );
        assert_eq!(capture.page_only[0].name, "hidden");
    }
}

#[tokio::test]
async fn an_unreadable_origin_trial_token_is_reported() {
    let rig = Rig::new("<script>tool('search')</script>").await;
    assert_eq!(
        rig.capture("?header=origin-trial:bm9uc2Vuc2U")
            .await
            .origin_trial
            .as_deref(),
        Some("Malformed")
    );
}

#[tokio::test]
async fn a_fallback_is_told_from_a_use_that_loses_tools() {
    let define = "const define = (name) => ({ name, description: 'Works.', execute() {} });";
    let cases = [
        (
            "tool('kept'); navigator.modelContext?.registerTool(define('lost'))",
            false,
            vec!["lost"],
        ),
        (
            "document.modelContext.provideContext?.({ tools: [define('a'), define('b')] })",
            false,
            vec!["a", "b"],
        ),
        (
            "navigator.modelContext = { registerTool() {} }; navigator.modelContext.registerTool(define('own'))",
            false,
            vec!["own"],
        ),
        (
            "Object.defineProperty(navigator, 'modelContext', { value: {} })",
            false,
            vec![],
        ),
        (
            "const api = navigator.modelContext ?? document.modelContext; fetch('/tools?status=503')",
            true,
            vec![],
        ),
    ];
    let pages = cases
        .each_ref()
        .map(|(code, ..)| format!("<script>{define} {code}</script>"));
    let paths = ["0", "1", "2", "3", "4"];
    let mut rig = Rig::with(&Vec::from_iter(
        paths.into_iter().zip(pages.iter().map(String::as_str)),
    ))
    .await;
    let captures = futures_util::future::join_all(paths.map(|path| rig.capture(path))).await;
    for ((code, is_fallback, lost), capture) in cases.iter().zip(&captures) {
        assert_eq!(capture.lost_tools, *lost, "{code}");
        assert_eq!(capture.removed_apis[0].is_fallback, *is_fallback, "{code}");
    }
    assert_eq!(
        captures[4].why_no_tools().unwrap(),
        "the page has no tools: GET /tools got 503"
    );
    rig.options.investigate = false;
    rig.capture("0").await;
    assert_eq!(rig.site.requests("0").len(), 3);
}

#[tokio::test]
async fn faults_in_forms_are_found_with_their_line() {
    let rig = Rig::new(r#"<form><input required></form>
        <form tooldescription="Has no name."><input name=a></form>
        <form toolname=fields tooldescription=Books.><label>Day <input required></label><input id=note><input id=mended></form>
        <form toolname=silent tooldescription=Books. onsubmit="event.preventDefault(); out(event.target)"></form>
        <form toolname=answers tooldescription=Books. onsubmit="event.preventDefault(); event.respondWith(1)"></form>
        <form toolname=delegates tooldescription=Books. onsubmit="event.preventDefault(); finish(event)"></form>
        <form toolname=validates tooldescription=Books. onsubmit="if (!this.a) event.preventDefault()"></form>
        <script>setTimeout(() => (mended.name = "mended"), 100)</script>"#).await;
    let capture = rig.capture("").await;
    let faults = capture.form_faults.iter();
    let mut faults = Vec::from_iter(faults.map(|fault| {
        (
            fault.source.as_ref().unwrap().line,
            &*fault.form,
            &*fault.field,
            fault.kind,
        )
    }));
    faults.sort_by_key(|(line, _, field, _)| (*line, *field));
    assert_eq!(
        faults,
        [
            (2, "Has no name.", "", FormFaultKind::NoToolName),
            (3, "fields", "Day", FormFaultKind::UnnamedRequiredField),
            (3, "fields", "note", FormFaultKind::UnnamedField),
            (4, "silent", "", FormFaultKind::NoResponse),
        ]
    );
    assert_eq!(rig.site.requests("").len(), 1);
}

#[tokio::test]
async fn keys_that_the_browser_passes_over_are_recorded() {
    let rig = Rig::new(r#"<script>
        tool("lost", undefined, { parameters: { properties: { a: {} } }, annotations: { destructiveHint: true, consequentialHint: false, readOnlyHint: true } });
        tool("nothing_lost", undefined, { parameters: { type: "object", properties: {} } });
    </script>"#).await;
    let tools = &rig.capture("").await.manifest.tools;
    assert_eq!(
        tools[0].dropped_keys,
        [
            "annotations.destructiveHint",
            "annotations.consequentialHint",
            "parameters"
        ]
    );
    assert_eq!(tools[1].dropped_keys, [""; 0]);
}
