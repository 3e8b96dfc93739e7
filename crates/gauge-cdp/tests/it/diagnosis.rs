//! What only a live page shows.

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
        [("search", Some(4)), ("add item", Some(5)), ("bare", None)]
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
            capture.stand_in && capture.manifest.tools.is_empty(),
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
