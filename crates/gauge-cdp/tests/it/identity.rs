//! What a context starts with, and who is told.

use std::sync::Arc;

use gauge_cdp::{ErrorKind, SignIn};
use serde_json::json;

use crate::harness::{Rig, call};

#[tokio::test]
async fn nothing_leaks_from_one_context_to_the_next() {
    let rig = Rig::new(r#"<script>
        tool("visit", async () => {
            const files = await navigator.storage.getDirectory();
            const found = {
                local: localStorage.length, session: sessionStorage.length, cookie: document.cookie.length, name: name.length,
                databases: (await indexedDB.databases()).length, caches: (await caches.keys()).length,
                files: (await Array.fromAsync(files.keys())).length,
            };
            localStorage.a = sessionStorage.a = document.cookie = window.name = "a=1";
            await new Promise((done) => (indexedDB.open("a").onsuccess = done));
            await caches.open("a");
            await files.getFileHandle("a", { create: true });
            await (await fetch("cached?header=cache-control:max-age=600")).text();
            return Object.values(found).filter(Boolean).length;
        });
    </script>"#).await;
    let mut first = rig.page().await;
    assert_eq!(call(&mut first, "visit").await.normalised(), 0);
    assert_eq!(call(&mut first, "visit").await.normalised(), 7);
    assert_eq!(rig.trial("visit").await.normalised(), 0);
    assert_eq!(rig.site.requests("cached").len(), 2);
}

#[tokio::test]
async fn a_storage_state_is_in_place_before_the_page_runs_and_only_at_its_origin() {
    let mut rig =
        Rig::new("<script>const seen = [localStorage.token, document.cookie].join('|')</script>")
            .await;
    let state = json!({
        "cookies": [
            { "name": "theme", "value": "dark", "domain": "127.0.0.1", "path": "/", "expires": -1, "sameSite": "None" },
            { "name": "sid", "value": "s3cret", "domain": "127.0.0.1", "httpOnly": true },
        ],
        "origins": [{ "origin": rig.site.origin("127.0.0.1"), "localStorage": [{ "name": "token", "value": "t'\"1" }] }],
    });
    Arc::make_mut(&mut rig.options.sign_in)
        .add_storage_state(&state.to_string())
        .unwrap();
    assert_eq!(
        rig.open("").await.evaluate("seen").await.unwrap(),
        "t'\"1|theme=dark"
    );
    assert!(
        rig.site.requests("")[0]["cookie"]
            .to_str()
            .unwrap()
            .contains("sid=s3cret")
    );
    let other = rig
        .browser
        .open(&rig.site.origin("localhost"), &rig.options)
        .await
        .unwrap();
    assert_eq!(other.evaluate("seen").await.unwrap(), "|");
    assert_eq!(rig.site.requests(".webmcp-gauge-blank").len(), 0);
}

#[tokio::test]
async fn a_storage_states_private_files_are_restored() {
    let mut rig = Rig::new("").await;
    let files = json!([{ "path": "keys/session", "type": "file", "base64": "dGVh" }]);
    let state = json!({ "cookies": [], "origins": [{ "origin": rig.site.origin("127.0.0.1"), "localStorage": [], "opfs": files }] });
    Arc::make_mut(&mut rig.options.sign_in)
        .add_storage_state(&state.to_string())
        .unwrap();
    let read = "navigator.storage.getDirectory().then((root) => root.getDirectoryHandle('keys'))
        .then((keys) => keys.getFileHandle('session')).then((file) => file.getFile()).then((file) => file.text())";
    assert_eq!(rig.open("").await.evaluate(read).await.unwrap(), "tea");
}

#[tokio::test]
async fn headers_go_to_the_pages_origin_only() {
    let mut rig = Rig::with(&[
        ("", r#"<script>
            const done = Promise.all([
                fetch("own"),
                fetch(`${elsewhere}/foreign`, { mode: "no-cors" }),
                fetch(`hop?status=302&header=location:${elsewhere}/redirected`, { mode: "no-cors" }),
                new Promise((onload) => document.body.append(Object.assign(document.createElement("iframe"), { onload, src: `${elsewhere}/frame` }))),
            ]);
        </script>"#),
        ("frame", "Framed"),
    ]).await;
    Arc::make_mut(&mut rig.options.sign_in)
        .add_header("X-Token: abc")
        .unwrap();
    rig.options.user_agent_suffix = Some("gauge-test/1".to_owned());
    rig.open("")
        .await
        .evaluate("done.then(() => 1)")
        .await
        .unwrap();
    for (path, is_sent) in [
        ("", true),
        ("own", true),
        ("hop", true),
        ("foreign", false),
        ("redirected", false),
        ("frame", false),
    ] {
        let headers = &rig.site.requests(path)[0];
        assert_eq!(
            headers.get("x-token").is_some_and(|token| token == "abc"),
            is_sent,
            "/{path}"
        );
        assert!(
            headers["user-agent"]
                .to_str()
                .unwrap()
                .ends_with(" gauge-test/1"),
            "/{path}"
        );
    }

    Arc::make_mut(&mut rig.options.sign_in).confine_to(&rig.site.url(""));
    rig.browser
        .open(&(rig.site.origin("localhost") + "/frame"), &rig.options)
        .await
        .unwrap();
    assert!(!rig.site.requests("frame")[1].contains_key("x-token"));
}

#[test]
fn a_refusal_quotes_no_secret() {
    let mut sign_in = SignIn::default();
    for error in [
        sign_in.add_header("s3cret"),
        sign_in.add_header("X-Token: s3cret\r\nOther: 1"),
        sign_in.add_storage_state(r#"{"cookies": "s3cret"}"#),
        sign_in.add_storage_state(r#"{"token": "s3cret"}"#),
        sign_in.add_storage_state(r#"{"cookies": [{"name": "sid", "value": "s3cret"}]}"#),
    ]
    .map(Result::unwrap_err)
    {
        assert!(
            error.kind() == ErrorKind::Invalid && !error.to_string().contains("s3cret"),
            "{error}"
        );
    }
    sign_in.add_header("Authorization: Bearer s3cret").unwrap();
    assert_eq!(sign_in.headers()[0].1, "Bearer s3cret");
    assert!(!format!("{sign_in:?}").contains("s3cret"));
}
