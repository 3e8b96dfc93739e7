//! What counts as a change, and what does not.

use gauge_taxonomy::suite::ToolCall;
use serde_json::Value;

use crate::harness::{Rig, call, kinds};

const STAGE: &str = r#"
    <p id=text>Before</p><input id=field><input id=box type=checkbox><div id=host></div>
    <div id=parsed><template shadowrootmode=open><b>Inside</b></template></div>
    <div id=pane style="height: 40px; overflow: auto"><div style="height: 900px"></div></div>
    <iframe id=frame srcdoc="<p>Framed</p>"></iframe><div style="height: 5000px"></div>
    <script>host.attachShadow({ mode: "open" })</script>"#;

/// A page with a tool for each script, named by its index. None returns anything.
async fn stage(extra: &str, scripts: impl IntoIterator<Item = &str>) -> Rig {
    let tools: String = scripts
        .into_iter()
        .enumerate()
        .map(|(index, script)| format!("tool('{index}', async () => {{ {script} }});\n"))
        .collect();
    Rig::new(&format!("{STAGE}<script>{extra}\n{tools}</script>")).await
}

#[tokio::test]
async fn every_kind_of_change_is_seen() {
    let cases = [
        ("dom", "text.textContent = 'After'"),
        ("dom", "text.firstChild.data = 'After'"),
        ("dom", "text.hidden = true"),
        ("dom", "text.remove()"),
        ("dom", "host.shadowRoot.append('New')"),
        ("dom", "parsed.shadowRoot.append('New')"),
        ("dom", "frame.contentDocument.body.append('New')"),
        ("dom", "setTimeout(() => text.append('!'), 900)"),
        (
            "dom",
            "fetch('data?delay=900').then(() => text.append('!'))",
        ),
        ("dom", "requestAnimationFrame(() => text.append('!'))"),
        ("form", "field.value = 'typed'"),
        ("form", "box.checked = true"),
        ("focus", "field.focus()"),
        ("scroll", "scrollTo(0, 700)"),
        ("scroll", "pane.scrollTop = 300"),
        ("url", "history.pushState(null, '', '?page=2')"),
        ("url", "location.hash = 'part'"),
        ("storage", "localStorage.note = 'secret'"),
        ("storage", "sessionStorage.note = 'secret'"),
        (
            "storage",
            "indexedDB.open('db').onupgradeneeded = ({ target }) => target.result.createObjectStore('notes').put('secret', 1)",
        ),
        (
            "storage",
            "await (await caches.open('c')).put('/note', new Response('secret'))",
        ),
        ("cookies", "document.cookie = 'note=secret'"),
        (
            "cookies",
            "await fetch('data?header=set-cookie:id=secret;HttpOnly')",
        ),
        ("tools", "tool('another')"),
        (
            "download",
            "Object.assign(document.createElement('a'), { href: 'data:text/plain,x', download: 'x.txt' }).click()",
        ),
        ("request", "fetch('data?key=secret', { method: 'POST' })"),
        (
            "request",
            "fetch('data', { method: 'PUT', body: 'secret' })",
        ),
    ];
    let rig = stage("", cases.map(|(_, script)| script)).await;
    let mut wrong = Vec::new();
    for (index, (kind, script)) in cases.into_iter().enumerate() {
        let execution = rig.trial(&index.to_string()).await;
        if kinds(&execution) != [kind] || format!("{execution:?}").contains("secret") {
            wrong.push((script, execution.changes));
        }
    }
    assert_eq!(wrong, []);
}

#[tokio::test]
async fn what_leaves_the_page_as_it_was_is_no_change() {
    let scripts = [
        "",
        "await fetch('data')",
        "text.innerHTML = 'Before'",
        "text.hidden = true; text.hidden = false",
    ];
    let rig = stage("", scripts).await;
    let mut page = rig.page().await;
    for (index, script) in scripts.into_iter().enumerate() {
        assert_eq!(
            call(&mut page, &index.to_string()).await.changes,
            [],
            "{script}"
        );
    }
}

#[tokio::test]
async fn what_changes_without_the_call_is_no_change() {
    let noise = r#"
        setInterval(() => (text.textContent = new Date().toISOString()), 30);
        setInterval(() => { localStorage.seen = Date.now(); fetch(`beat/${Date.now()}`, { method: "POST" }); }, 200);
        (function turn(time) { pane.style.opacity = (time % 1000) / 1000; requestAnimationFrame(turn); })(0);"#;
    let rig = stage(
        noise,
        [
            "",
            "field.value = 'typed'",
            "setTimeout(() => host.append('Late'), 400)",
            "scrollTo(0, 700)",
        ],
    )
    .await;
    for (tool, expected) in [
        ("0", &[][..]),
        ("1", &["form"]),
        ("2", &["dom"]),
        ("3", &["scroll"]),
        ("0", &[]),
    ] {
        let execution = rig.trial(tool).await;
        assert_eq!(kinds(&execution), expected, "{tool}: {execution:?}");
    }
}

#[tokio::test]
async fn a_clock_is_not_credited_to_a_tool_that_only_claims_to_act() {
    let rig = Rig::new(
        r#"<p id=clock></p><script>
        setInterval(() => (clock.textContent = performance.now()), 5);
        tool("claims", () => new Promise((done) => setTimeout(done, 50, "Saved")));
    </script>"#,
    )
    .await;
    assert_eq!(rig.trial("claims").await.changes, []);
}

#[tokio::test]
async fn a_clock_that_an_earlier_call_started_is_no_change() {
    let rig = stage(
        "",
        [
            "setInterval(() => (text.textContent = performance.now()), 30)",
            "await new Promise((done) => setTimeout(done, 80))",
        ],
    )
    .await;
    let mut page = rig.page().await;
    assert_eq!(kinds(&call(&mut page, "0").await), ["dom"]);
    assert_eq!(call(&mut page, "1").await.changes, []);
}

#[tokio::test]
async fn a_failure_to_learn_the_noise_is_not_the_tools_fault() {
    let rig = stage("", ["text.remove()"]).await;
    let mut page = rig.open("?once").await;
    page.settle(&[]).await.unwrap();
    let error = page
        .invoke(&ToolCall::new("0", Value::Null), None)
        .await
        .unwrap_err();
    assert!(error.to_string().contains("HTTP 410"), "{error}");
}

#[tokio::test]
async fn what_a_later_call_keeps_changing_is_its_own_change() {
    let rig = stage(
        "setInterval(() => {}, 10)",
        [
            "field.focus()",
            "setInterval(() => (text.textContent = performance.now()), 30)",
        ],
    )
    .await;
    let mut page = rig.page().await;
    call(&mut page, "0").await;
    assert_eq!(kinds(&call(&mut page, "1").await), ["dom"]);
}

#[tokio::test]
async fn a_figure_that_is_drawn_once_at_the_start_hides_no_other_figure_there() {
    let start = "setTimeout(() => (text.textContent = 'Total: 0'), 1000)";
    let rig = stage(start, ["text.textContent = 'Total: 5'", ""]).await;
    assert_eq!(kinds(&rig.trial("0").await), ["dom"]);
    assert_eq!(rig.trial("1").await.changes, []);
}

#[tokio::test]
async fn a_page_may_have_its_own_map_and_node() {
    let own = "function Map() {} function Set() {} var Node = 1, Element = 2;";
    let rig = stage(own, ["text.remove()"]).await;
    assert_eq!(kinds(&rig.trial("0").await), ["dom"]);
}

#[tokio::test]
async fn a_page_that_cannot_be_watched_is_not_a_page_that_did_not_change() {
    let rig = stage("", ["text.remove()"]).await;
    let mut page = rig.page().await;
    let spoil = "void (document.querySelectorAll = () => { throw new Error('not here') })";
    page.evaluate(spoil).await.unwrap();
    let call = ToolCall::new("0", serde_json::json!({}));
    let error = page.invoke(&call, None).await.unwrap_err();
    assert!(error.to_string().contains("not here"), "{error}");
}
