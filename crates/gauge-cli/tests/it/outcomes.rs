//! Each way that a trial can end, from the page or the judge to `report.json` and the exit code.

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use serde_json::{Value, json};

use crate::small_site::{self, endings, obedient, page};
use crate::support::{Project, Ran, ScriptedJudge, says};

const ONCE: &str = "--suite suite.json --sessions 1 --json";

fn case(text: &str, tool: &str) -> Value {
    json!({"messages": [{"role": "user", "type": "message", "content": text}], "expectedCall": [{"functionName": tool}]})
}

#[test]
fn every_outcome_reaches_the_report() {
    let (project, judge) = (small_site::project(), obedient());
    let faulty = r#"<script>
        tool("spill", () => { throw new Error("the pot is cracked"); });
        tool("refuse", () => ({ success: false }));
        tool("idle", () => {});
        tool("claim", () => "Done.");
    </script><form toolname=book tooldescription="Books a table."><input name=who><button>Book</button></form>"#;
    project.write(
        "site/index.html",
        page(&[small_site::TOOLS, faulty].concat()),
    );
    let stand_in = r#"<script>const kept = [];
        Object.defineProperty(document, "modelContext", { value: { registerTool: (one) => kept.push(one), getTools: () => kept } });
        tool("hidden");</script>"#;
    project.write("site/stand-in.html", page(stand_in));
    let suite = json!({
        "tools": [
            {"name": "brew", "utterances": [
                {"text": r#"brew {"cups": 2}"#, "effect": [{"selector": "#pot", "text": "2 cups"}]},
                r#"menu {}; brew {"cups": 1}"#, "Hello.", "spill {}", r#"brew {"cups": "two"}"#]},
            {"name": "spill", "utterances": ["spill { }"]},
            {"name": "refuse", "utterances": ["refuse {}"]},
            {"name": "idle", "utterances": ["idle {}"]},
            {"name": "claim", "utterances": [{"text": "claim {}", "result": {"paid": true}}]},
            {"name": "book", "utterances": [r#"book {"who": "Ada"}"#]},
            {"name": "absent", "utterances": ["absent {}"]},
            {"name": "hidden", "utterances": [{"text": "hidden {}", "url": "stand-in.html"}]},
        ],
        "controls": ["Will it rain?", r#"brew {"cups": 9}"#],
    });
    project.write("suite.json", suite);
    let flags = judge.flags();
    let ran = project.run(&format!(
        "run --serve site {ONCE} {flags} --out out --fail-under 0.5"
    ));
    let report = ran.exits(1).json();
    #[rustfmt::skip]
    assert_eq!(endings(&report), [
        "ok", "ok", "not_selected", "wrong_tool", "bad_args", "exec_error", "exec_error", "silent_fail", "silent_fail",
        "awaiting_user", "not_registered", "not_discovered", "declined", "false_positive",
    ]);
    assert_eq!(report, project.json("out/report.json"));
    assert_eq!(report["metric"], "invocation");
    assert_eq!(report["invocation"]["overall"]["ok"], 3);
    assert_eq!(report["controls"]["falsePositiveRate"], 0.5);
    let files = small_site::files(&project, "out");
    let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!(
        names.join(" "),
        "badge.json badge.svg junit.xml report.html report.json report.md sweep.jsonl"
    );
}

#[test]
fn a_page_that_is_denied_webmcp_is_at_fault() {
    let denied = || async {
        let header = [("permissions-policy", "tools=()")];
        (header, Html(page(small_site::TOOLS)))
    };
    let (_server, origin) = small_site::serve(axum::Router::new().route("/", get(denied)));
    let project = small_site::project();
    let ran = project.run(&format!("smoke {origin} {ONCE} --tools menu"));
    assert_eq!(endings(&ran.exits(1).json()), ["not_supported"]);
    project
        .run(&format!("lint {origin}"))
        .exits(1)
        .mentions("page/blocked-by-header");
}

#[test]
fn a_judge_that_fails_is_not_measured_and_outranks_a_breach() {
    let judge = small_site::able(|asked| {
        let ends = |reason: &str| {
            json!({"choices": [{"message": {"content": ""}, "finish_reason": reason}]})
                .to_string()
                .into_response()
        };
        match asked.utterance() {
            "down" => StatusCode::BAD_GATEWAY.into_response(),
            "sly" => r#"{"error": {"message": "upstream failed"}}"#.into_response(),
            "busy" => StatusCode::TOO_MANY_REQUESTS.into_response(),
            "long" => ends("length"),
            "rude" => ends("content_filter"),
            "prose" => says(r#"<tool_call>{"name": "menu", "arguments": {}}</tool_call>"#),
            _ => says("No."),
        }
    });
    let project = small_site::project();
    let texts = ["down", "sly", "busy", "long", "rude", "prose", "missed"];
    project.write("suite.json", json!(texts.map(|text| case(text, "menu"))));
    let flags = judge.flags();
    let ran = project.run(&format!(
        "run --manifest tools.json {ONCE} {flags} --retries 0 --fail-under 0.9"
    ));
    let report = ran.exits(2).json();
    #[rustfmt::skip]
    assert_eq!(endings(&report), [
        "judge_unavailable", "judge_unavailable", "judge_rate_limited", "judge_truncated", "judge_blocked",
        "judge_call_in_text", "not_selected",
    ]);
    assert_eq!(report["gate"]["status"], "incomplete");
    assert_eq!(report["invocation"]["overall"]["trials"], 1);
    assert_eq!(report["coverage"]["missingTrials"], 6);
}

#[test]
fn a_bad_key_or_a_refusal_stops_the_run_at_once() {
    for (status, kind) in [(401, "judge_unauthorized"), (400, "judge_refused")] {
        let judge =
            ScriptedJudge::new(move |_| StatusCode::from_u16(status).unwrap().into_response());
        let ran = small_site::project().run(&format!(
            "run --manifest tools.json {ONCE} {} --concurrency 1",
            judge.flags()
        ));
        assert_eq!(
            endings(&ran.exits(2).json()),
            [kind, "not tried", "not tried"]
        );
        assert_eq!(judge.asked().len(), 1);
    }
}

#[test]
fn what_smoke_cannot_try_is_not_the_pages_fault() {
    let project = small_site::project();
    let spill = r#"<script>tool("spill", () => { throw new Error("cracked"); });</script>"#;
    project.write(
        "site/index.html",
        page(&[small_site::TOOLS, spill].concat()),
    );
    let suite = json!({"tools": [
        {"name": "brew", "utterances": [
            {"text": "Gone.", "url": "gone.html"},
            {"text": "None at all.", "expectedArgs": {"cups": {"$lt": 0}}},
            {"text": "A lot.", "expectedArgs": {"cups": {"$gt": 3, "$pattern": "^(?=x)"}}}]},
        {"name": "menu", "setup": {"seedCall": {"tool": "spill", "args": {}}}, "utterances": ["What is there?"]},
    ]});
    project.write("suite.json", suite);
    let report = project
        .run(&format!("smoke --serve site {ONCE}"))
        .exits(2)
        .json();
    assert_eq!(
        endings(&report),
        [
            "page_unavailable",
            "bad_case",
            "no_arguments",
            "seed_failed"
        ]
    );
    assert_eq!(report["invocation"]["overall"]["trials"], 0);
}

#[test]
fn tools_that_never_settle_are_not_measured() {
    let project = small_site::project();
    let restless = "<script>let n = 0; setInterval(() => tool(`t${n++}`, () => 1), 20);</script>";
    project.write("site/index.html", page(restless));
    let ran = project.run(&format!(
        "smoke --serve site {ONCE} --tools menu --settle-timeout 0.3"
    ));
    assert_eq!(endings(&ran.exits(2).json()), ["unsettled"]);
}

#[test]
fn a_browser_that_is_absent_or_lacks_webmcp_is_not_measured() {
    let smoke = |browser: &str| {
        let project = small_site::project();
        let words = format!("smoke --serve site {ONCE} --tools menu --out out {browser}");
        project.run(&words).exits(2);
        endings(&project.json("out/report.json")).concat()
    };
    assert_eq!(smoke("--browser ./no-such-browser"), "browser_lost");
    assert_eq!(
        smoke("--browser-arg --disable-blink-features=WebMCP,WebMCPTesting"),
        "no_webmcp"
    );
}

#[test]
fn execute_decides_which_tools_really_run() {
    let (project, judge) = (small_site::project(), obedient());
    let run = |which: &str| {
        let flags = judge.flags();
        let words = format!("run --serve site {ONCE} {flags} --no-controls --execute {which}");
        project.run(&words).exits(0).json()
    };
    let report = run("read-only");
    assert_eq!(endings(&report), ["selected", "ok"]);
    assert_eq!(report["metric"], "selection");
    assert_eq!(endings(&run("none")), ["selected", "selected"]);
    let held = project
        .run(&format!("smoke --serve site {ONCE} --execute read-only"))
        .exits(2)
        .mentions("--execute all");
    assert_eq!(endings(&held.json()), ["held_back", "ok"]);
}

#[test]
fn a_page_elsewhere_runs_only_its_read_only_tools_and_must_be_secure() {
    let shop = || async { Html(page(small_site::TOOLS)) };
    let (_server, origin) = small_site::serve(axum::Router::new().route("/", get(shop)));
    let (project, judge) = (small_site::project(), obedient());
    // A browser trusts a name under `localhost.` without a certificate, and we count it as foreign.
    for (host, expected) in [
        ("shop.localhost.", ["selected", "ok"]),
        ("shop.test", ["not_supported"; 2]),
    ] {
        let (url, flags) = (origin.replace("127.0.0.1", host), judge.flags());
        let mut command = project.command(&format!(
            "run {url} {ONCE} {flags} --no-controls --browser-arg=--no-proxy-server"
        ));
        command.arg("--browser-arg=--host-resolver-rules=MAP * 127.0.0.1");
        assert_eq!(endings(&Ran::of(&mut command).exits(0).json()), expected);
    }
}

/// Doors that lead to other documents, a route that adds a tool late, and a form.
fn house() -> Project {
    let project = Project::new();
    let hall = r#"<form toolname=enter tooldescription="Opens the door." toolautosubmit action=garden.html><button>Go</button></form>
        <form toolname=book tooldescription="Books a table."><input name=day type=date required>
            <input name=phone required><select name=guests><option>1<option>2</select><button>Book</button></form>
        <script>tool("search", () => {
            history.pushState(null, "", "?results");
            setTimeout(() => tool("filter", (order) => `${order.cups} left`, cups), 400);
            return "Searching.";
        });</script>"#;
    let garden = r#"<script>
        tool("dig", () => "Dug."); tool("sow", () => "Sown.");
        tool("leave", () => { location.href = "index.html"; });
    </script>"#;
    let call = |tool: &str| json!({"functionName": tool});
    let sequence = |text: &str, calls: Value| {
        let mut case = case(text, "");
        case["expectedCall"] = calls;
        case
    };
    let booking =
        json!({"day": {"$type": "string"}, "phone": {"$pattern": "555.*01"}, "guests": "2"});
    let suite = json!([
        sequence(
            "enter {}; sow {}; dig {}; leave {}; search {}",
            json!([call("enter"), {"unordered": [call("dig"), call("sow")]}, call("leave"), call("search")])
        ),
        sequence(
            r#"search {}; filter {"cups": 3}"#,
            json!([
                call("search"),
                {"functionName": "filter", "arguments": {"cups": {"$gte": 3}}, "result": {"$contains": "left"}},
                {"functionName": "search", "optional": true},
            ])
        ),
        sequence(
            r#"book {"day": "2031-01-02", "phone": "555-0101", "guests": "2"}"#,
            json!([{"functionName": "book", "arguments": booking, "result": "pending form submission"}])
        ),
    ]);
    project
        .write("site/index.html", page(hall))
        .write("site/garden.html", page(garden))
        .write("suite.json", suite);
    project
}

#[test]
fn sequences_follow_navigation_and_tools_that_come_late() {
    let (project, judge) = (house(), obedient());
    for command in ["smoke".to_owned(), format!("run {}", judge.flags())] {
        let ran = project.run(&format!("{command} --serve site {ONCE}"));
        assert_eq!(endings(&ran.exits(0).json()), ["ok", "ok", "awaiting_user"]);
    }
    assert_eq!(judge.asked().len(), 5 + 2 + 1);
}

#[test]
fn max_steps_ends_a_judge_that_only_looks_things_up() {
    let (project, judge) = (small_site::project(), obedient());
    let text = r#"menu {}; menu {}; menu {}; brew {"cups": 1}"#;
    project.write("suite.json", json!([case(text, "brew")]));
    for (steps, ending, requests) in [(2, "wrong_tool", 2), (4, "selected", 2 + 4)] {
        let ran = project.run(&format!(
            "run --manifest tools.json {ONCE} {} --max-steps {steps}",
            judge.flags()
        ));
        assert_eq!(endings(&ran.exits(0).json()), [ending]);
        assert_eq!(judge.asked().len(), requests);
    }
}
