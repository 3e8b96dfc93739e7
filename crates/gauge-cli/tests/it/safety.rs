//! What a run must not send, and must not show.

use serde_json::json;

use crate::app::{App, assert_endings};
use crate::small_site::{endings, files, obedient};
use crate::support::Ran;

const WRITERS: &str = r#"<iframe name=side></iframe><script>
    const socket = new WebSocket(`ws://api.tea.example:${location.port}/socket`);
    const opened = new Promise((done) => (socket.onopen = done));
    const worker = new Worker(URL.createObjectURL(new Blob([`onmessage = () => fetch("${afar}/cancel", { method: "POST" })`])));
    const submit = (target) => () => {
      const form = Object.assign(document.createElement("form"), { method: "post", action: `${afar}/cancel`, target });
      document.body.appendChild(form).submit();
      return "Cancelled";
    };
    opened.then(() => {
      tool("awaits", async () => (await fetch(`${afar}/cancel`, { method: "POST" }), "Cancelled"));
      tool("preflighted", async () => (await fetch(`${afar}/cancel`, { method: "PUT", credentials: "include", headers: { "x-why": "late" } }), "Cancelled"));
      tool("later", () => (setTimeout(() => post(`${afar}/cancel`), 400), "Cancelled"));
      tool("beacon", () => { navigator.sendBeacon(`${afar}/cancel`); });
      tool("in_worker", () => (worker.postMessage(0), sleep(1000).then(() => "Cancelled")));
      tool("by_form", submit(""));
      tool("by_popup", submit("_blank"));
      tool("by_socket", () => (socket.send("cancel"), "Cancelled"));
      tool("reports_its_crash", () => { post(`${afar}/cancel`); throw new Error("no kettle"); });
      tool("counts", () => (navigator.sendBeacon(`${afar}/cancel`), (pot.textContent = "Brewed")));
      tool("searches", async () => (await post(`${afar}/search`)).status, readOnly);
    });
</script>"#;

#[test]
fn a_local_page_writes_to_no_other_host_by_any_route() {
    let app = App::new(WRITERS);
    #[rustfmt::skip]
    let ran = assert_endings(&app, "", &[
        ("awaits", "held_back"), ("preflighted", "held_back"), ("later", "held_back"), ("beacon", "held_back"), ("in_worker", "held_back"), ("by_form", "held_back"),
        ("by_popup", "held_back"), ("by_socket", "held_back"), ("reports_its_crash", "exec_error"), ("counts", "ok"), ("searches", "ok"),
    ]);
    ran.exits(2)
        .mentions("its write to api.tea.example")
        .mentions("pass --allow-host");
    assert_eq!(
        [app.received("/cancel"), app.received("SEND")].concat(),
        [""; 0]
    );

    app.cases([("awaits", json!({}))]);
    let judge = obedient();
    let report = app
        .run(&format!("run --sessions 1 --json {}", judge.flags()))
        .exits(0)
        .mentions("api.tea.example")
        .json();
    assert_eq!(
        (endings(&report), &report["metric"]),
        (vec!["selected"], &json!("selection"))
    );

    assert_endings(
        &app,
        "--allow-host API.tea.example",
        &[("awaits", "ok"), ("by_socket", "ok")],
    )
    .exits(0);
    assert_eq!(
        (app.received("/cancel").len(), app.received("SEND").len()),
        (1, 1)
    );
}

#[test]
fn nor_through_its_service_worker() {
    let app = App::new(
        r#"<script>
        navigator.serviceWorker.register("/worker.js");
        navigator.serviceWorker.oncontrollerchange = () => tool("awaits", async () => (await post(`${afar}/cancel`), "Cancelled"));
        </script>"#,
    );
    assert_endings(&app, "--tool-timeout 5", &[("awaits", "held_back")]);
    assert_eq!(app.received("/cancel"), [""; 0]);
}

#[test]
fn a_header_reaches_the_pages_own_sockets_and_no_other() {
    let app = App::new(
        r#"<script>
        const open = (host) => new Promise((done) => (new WebSocket(`ws://${host}:${location.port}/socket`).onopen = done));
        Promise.all([open("a.example"), open("127.0.0.1"), open("b.example"), fetch(`${afar}/ping`)]).then(() => tool("menu", () => "mint", readOnly));
        </script>"#,
    );
    assert_endings(&app, "--header X-Token:hd-77120-xq", &[("menu", "ok")]).exits(0);
    assert_eq!(
        app.received("hd-77120-xq"),
        ["OPEN 127.0.0.1 /socket hd-77120-xq"]
    );
    assert_eq!(app.received(".example").len(), 3);
}

#[test]
fn indexed_db_and_partitioned_cookies_are_restored_and_masked() {
    let app = App::new(
        r#"<script>
        const read = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
        tool("who", async () => {
          const users = (await read(indexedDB.open("auth"))).transaction("users").objectStore("users");
          const [{ token }, { since, tags }, { since: earlier }] = await read(users.getAll());
          const { partitioned } = await cookieStore.get("part");
          return { token, years: [since.getUTCFullYear(), earlier.getUTCFullYear()], tags: tags.has("tea"), partitioned };
        }, readOnly);
        </script>"#,
    );
    let records = json!([
        {"value": {"id": 1, "token": "idb-5531-kk"}},
        {"valueEncoded": ["o", "id", 2, "since", {"d": "2021-06-01T00:00:00Z"}, "tags", ["s", "tea"]]},
        {"valueEncoded": {"o": [{"k": "id", "v": 3}, {"k": "since", "v": {"d": "2019-06-01T00:00:00Z"}}], "id": 1}},
    ]);
    let store = json!({"name": "users", "autoIncrement": false, "keyPath": "id", "indexes": [], "records": records});
    let cookie = json!({"name": "part", "value": "1", "domain": "127.0.0.1", "path": "/", "secure": true, "sameSite": "None",
        "partitionKey": "http://127.0.0.1", "_crHasCrossSiteAncestor": false});
    let origin = json!({"origin": app.origin, "localStorage": [], "indexedDB": [{"name": "auth", "version": 2, "stores": [store]}]});
    app.project.write(
        "state.json",
        json!({"cookies": [cookie], "origins": [origin]}),
    );
    app.cases([("who", json!({"result": {"token": {"$pattern": "^idb-"}, "years": [2021, 2019], "tags": true, "partitioned": true}}))]);
    app.run("smoke --storage-state state.json --out out")
        .exits(0);
    assert!(!format!("{:?}", files(&app.project, "out")).contains("idb-5531-kk"));
}

#[test]
fn a_signed_in_pages_reports_hold_neither_its_results_nor_the_token_in_its_address() {
    let app = App::new(
        r#"<script>
        tool("orders", () => "14 Mill Lane", readOnly);
        tool("cancel", () => ({ error: "14 Mill Lane is too far", from: location.href }));
        </script>"#,
    );
    app.cases([("orders", json!({})), ("cancel", json!({}))]);
    let run = |words: &str| {
        Ran::of(
            &mut app
                .project
                .command(&format!("{words} {}/?api_key=qk-20417", app.origin)),
        )
    };
    let printed = [
        run("smoke --suite suite.json --out out")
            .exits(1)
            .mentions("--show-results"),
        run("lint --json").exits(0),
        run("init").exits(0),
    ];
    let written = files(&app.project, "out");
    assert!(
        !format!("{printed:?}{written:?}{}", app.project.read("suite.yaml")).contains("qk-20417")
    );
    let holding: Vec<_> = written
        .iter()
        .filter(|(_, text)| text.contains("Mill Lane"))
        .map(|(name, _)| name)
        .collect();
    assert_eq!(
        (holding, format!("{printed:?}").contains("Mill Lane")),
        (vec![&"sweep.jsonl".to_owned()], false)
    );
    app.project
        .run("report out --show-results")
        .exits(1)
        .mentions("Mill Lane");
}

#[test]
fn masking_changes_no_finding() {
    let app = App::new(r#"<script>tool("tab_2024_orders", () => "none", readOnly)</script>"#);
    let stored = json!([{"name": "lastTool", "value": "tab_2024_orders"}]);
    app.project.write(
        "state.json",
        json!({"origins": [{"origin": app.origin, "localStorage": stored}]}),
    );
    let counts =
        |flags: &str| app.run(&format!("lint --json {flags}")).exits(0).json()["counts"].clone();
    assert_eq!(counts("--storage-state state.json"), counts(""));
    let ran = assert_endings(
        &app,
        "--storage-state state.json",
        &[("tab_2024_orders", "ok")],
    )
    .exits(0);
    assert!(!ran.stdout.contains("no cases"), "{}", ran.stdout);
}
