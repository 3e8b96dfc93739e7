//! What a trial sees of a page: requests, errors, drawing and modals.

use serde_json::json;

use crate::app::{App, assert_endings};
use crate::small_site::{endings, obedient};

#[test]
fn failed_requests_and_errors_fail_a_call_and_are_shown() {
    let app = App::new(
        r#"<script>
        tool("forgets", () => (post("/status/422/pot"), "Brewed"));
        tool("debounced", () => (setTimeout(() => post("/status/502/pot"), 700), (pot.textContent = "Brewed")));
        tool("by_xhr", () => { const r = new XMLHttpRequest(); r.open("GET", "/status/500/teas"); r.send(); return ["mint"]; }, readOnly);
        tool("one_of_two", async () => (await post("/status/500/graphql", "mutation"), await post("/status/200/graphql"), "Brewed"));
        tool("rejects", () => (sleep(50).then(() => kettle.fill()), "Brewed"));
        tool("in_a_frame", () => (requestAnimationFrame(() => null.paint), "Brewed"));
        tool("in_slices", () => {
            const { port1, port2 } = new MessageChannel();
            port1.onmessage = ({ data: left }) => { for (const end = Date.now() + 3; Date.now() < end;); left ? port2.postMessage(left - 1) : null.commit; };
            port2.postMessage(40);
            return (pot.textContent = "Brewed");
        });
        tool("handled_late", () => { const no = Promise.reject(1); setTimeout(() => no.catch(() => {}), 50); return "Brewed"; });
        tool("copies", async () => (await navigator.clipboard.writeText("tea"), "Copied"));
        tool("needs_a_user", () => (Promise.reject(new DOMException("Needs a gesture", "NotAllowedError")), "Brewed"));
        tool("logs", () => (console.error("the lid is loose"), "Brewed"));
        tool("asks_afar", () => (fetch(`${afar}/status/500`), "Brewed"), readOnly);
        tool("typed", () => ({ cups: "two" }), { outputSchema: { properties: { cups: { type: "integer" } } } });
        tool("expired", async () => { throw new Error((await post("/status/401/pot")).status); });
        tool("bounced", async () => (await post("/status/302/pot"), "Brewed"));
        tool("lazy", () => import("/status/503/chunk.js"));
        </script>"#,
    );
    #[rustfmt::skip]
    let ran = assert_endings(&app, "", &[
        ("forgets", "silent_fail"), ("debounced", "silent_fail"), ("by_xhr", "silent_fail"), ("one_of_two", "silent_fail"),
        ("rejects", "exec_error"), ("in_a_frame", "exec_error"), ("in_slices", "exec_error"),
        ("handled_late", "ok"), ("logs", "ok"),
        ("copies", "ok"), ("needs_a_user", "ok"), ("asks_afar", "ok"),
        ("typed", "exec_error"), ("expired", "signed_out"), ("bounced", "signed_out"), ("lazy", "page_unavailable"),
    ]);
    ran.exits(2)
        .mentions("POST /status/422/pot got 422")
        .mentions("kettle is not defined");
    assert!(
        app.project
            .read("out/report.html")
            .contains("console.error the lid is loose")
    );
    let judge = obedient();
    let trial = app
        .run(&format!("trial --tool forgets {}", judge.flags()))
        .exits(1)
        .json();
    assert_eq!(
        trial["steps"][0]["made"][0]["execution"]["requests"][0]["status"],
        422
    );
    assert_eq!(trial["load"]["requests"][0]["status"], 200);
}

#[test]
fn what_an_idle_page_does_too_is_noise() {
    let app = App::new(
        r#"<script>
        const teas = () => fetch("/status/500/teas").then((answer) => (answer.ok ? ["mint"] : []));
        teas();
        setInterval(() => { post("/status/503/beat"); fetch("/status/401/me"); throw new Error(`tick ${Date.now()}`); }, 300);
        tool("slow", async () => (await sleep(700), (pot.textContent = "Brewed")));
        tool("nothing", () => sleep(700));
        tool("lists", () => teas(), readOnly);
        </script>"#,
    );
    assert_endings(
        &app,
        "",
        &[
            ("slow", "ok"),
            ("nothing", "silent_fail"),
            ("lists", "silent_fail"),
        ],
    )
    .exits(1);
}

/// The browser drops a call that meets a pause of the debugger, and we make it again.
#[test]
fn a_call_that_is_made_again_after_a_pause_has_waited_for_its_request() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let app = App::new(&format!(
        r#"<script>
        const teas = () => fetch("/status/500/teas").then(() => []);
        teas();
        setInterval(() => {{ try {{ throw new Error("tick"); }} catch {{}} }}, 1);
        for (const name of {names:?}) tool(name, () => teas(), readOnly);
        </script>"#
    ));
    assert_endings(&app, "", &names.map(|name| (name, "silent_fail"))).exits(1);
}

#[test]
fn changes_outside_the_dom_count() {
    let app = App::new(
        r#"<style>p { color: red }</style><canvas id=chart></canvas><audio id=bell></audio><div id=tip popover>Tip</div><script>
        const [pen, rule] = [chart.getContext("2d"), document.styleSheets[0].cssRules[0]];
        tool("draws", () => { pen.beginPath(); pen.arc(9, 9, 5, 0, 6); pen.stroke(); });
        tool("restyles", () => { rule.style.color = "blue"; });
        tool("adopts", () => { const sheet = new CSSStyleSheet(); document.adoptedStyleSheets = [sheet]; });
        tool("mutes", () => { bell.muted = true; });
        tool("tips", () => { tip.togglePopover(); });
        tool("measures", () => { pen.measureText("tea"); });
        tool("fails_to_write", () => { navigator.sendBeacon("/status/200/stats"); });
        </script>"#,
    );
    #[rustfmt::skip]
    assert_endings(&app, "", &[
        ("draws", "ok"), ("restyles", "ok"), ("adopts", "ok"), ("mutes", "ok"), ("tips", "ok"),
        ("measures", "silent_fail"), ("fails_to_write", "silent_fail"),
    ]).exits(1);
}

#[test]
fn a_call_behind_its_own_modal_waits_for_the_user() {
    let app = App::new(
        r#"<div role=dialog>Cookies? <button>Yes</button></div><script>
        const behind = (html) => () => new Promise(() => document.body.insertAdjacentHTML("beforeend", html));
        tool("overlay", behind(`<div style="position: fixed; inset: 0"><p>Pay?</p><button>Yes</button></div>`));
        tool("declared", behind(`<section><div role=alertdialog>Pay? <button>Yes</button></div></section>`));
        tool("spinner", behind(`<div role=dialog aria-modal=true><progress></progress><button>Cancel</button></div>`));
        tool("stuck", behind(`<p>Soon</p>`));
        </script>"#,
    );
    #[rustfmt::skip]
    assert_endings(&app, "--tool-timeout 4", &[
        ("overlay", "awaiting_user"), ("declared", "awaiting_user"), ("spinner", "exec_error"), ("stuck", "exec_error"),
    ]).exits(1);
}

#[test]
fn a_schema_that_devtools_drops_is_taken_from_the_page() {
    let app = App::new(
        r#"<meta charset=utf-8><script>tool("pay", ({ sum }) => (pot.textContent = sum),
            { inputSchema: { type: "object", required: ["sum"], properties: { sum: { type: "number", description: "In \u00a3" } } } })</script>"#,
    );
    let texts = [
        r#"pay {"sum": 3}"#,
        r#"pay {"sum": 4}"#,
        r#"pay {"sum": "3"}"#,
    ];
    app.project.write(
        "suite.json",
        json!({"tools": [{"name": "pay", "utterances": texts}]}),
    );
    let judge = obedient();
    let report = app
        .run(&format!("run --sessions 1 --json {}", judge.flags()))
        .exits(0)
        .json();
    assert_eq!(endings(&report), ["ok", "ok", "bad_args"]);
    assert!(
        judge
            .asked()
            .iter()
            .all(|asked| asked.body.to_string().contains("In £"))
    );
}

#[test]
fn a_missing_tool_is_blamed_only_on_a_page_that_loaded_soundly() {
    let app = App::new("");
    for (body, expected, said) in [
        (
            "<script>tool('menu'); prefs.load(); tool('brew')</script>",
            "not_registered",
            "prefs is not defined",
        ),
        (
            "<script src=/status/404/app.js></script><input type=password hidden>",
            "not_registered",
            "app.js got 404",
        ),
        (
            "<script type=module>import '/status/429/lib.js'; tool('brew')</script>",
            "page_unavailable",
            "lib.js got 429",
        ),
        (
            "<script>fetch('/status/401/me')</script>",
            "signed_out",
            "--storage-state",
        ),
        (
            "<script>history.replaceState(0, '', '/signin?next=%2F')</script>",
            "signed_out",
            "/signin",
        ),
    ] {
        app.show(body);
        assert_endings(&app, "--settle-timeout 2", &[("brew", expected)]).mentions(said);
    }
}

#[test]
fn advice_names_the_step_that_failed_and_quotes_a_question() {
    let app = App::new(
        r#"<script>tool("fill", () => ({ status: "error", why: "no water" })); tool("brew", () => "Brewed")</script>"#,
    );
    let case = |text: &str, tools: &[&str]| {
        json!({"messages": [{"role": "user", "type": "message", "content": text}],
               "expectedCall": Vec::from_iter(tools.iter().map(|tool| json!({"functionName": tool})))})
    };
    app.project.write(
        "suite.json",
        json!([
            case("fill {}; brew {}", &["fill", "brew"]),
            case("Tea?", &["brew"])
        ]),
    );
    let judge = obedient();
    let ran = app
        .run(&format!("run --sessions 1 --out out {}", judge.flags()))
        .exits(0);
    ran.mentions("`fill`, exec_error: it returned")
        .mentions("no water")
        .mentions("I cannot help with that.");
    let fix = &app.project.json("out/report.json")["fixes"][0];
    assert_eq!(
        (&fix["tool"], &fix["caseTool"], &fix["title"]),
        (
            &json!("fill"),
            &json!("brew"),
            &json!("`fill` refuses the call")
        )
    );
}
