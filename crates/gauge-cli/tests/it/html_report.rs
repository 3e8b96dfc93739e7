//! `report.html`, opened in a real browser.

use gauge_cdp::{Browser, Launch, Page, PageOptions, Server};
use serde_json::{Value, json};

use crate::support::{Project, ScriptedJudge, calls};

const MARKUP: &str = "</script><img src=x onerror=\"window.ran=true\">\u{202e}";

async fn ask(page: &Page, expression: &str) -> Value {
    page.evaluate(expression).await.unwrap()
}

async fn open(project: &Project) -> (Server, Browser, Page) {
    let phone =
        r#"<iframe src="report.html" style="width: 360px; height: 700px; border: 0"></iframe>"#;
    let server = Server::memory([
        ("report.html", project.read("out/report.html")),
        ("phone.html", phone.to_owned()),
    ])
    .await
    .unwrap();
    let mut launch = Launch::default();
    launch.program = std::env::var_os("WEBMCP_GAUGE_CHROME").map(Into::into);
    let browser = Browser::launch(&launch).await.unwrap();
    let page = browser
        .open(&server.url("report.html"), &PageOptions::default())
        .await
        .unwrap();
    (server, browser, page)
}

fn swept(repeats: u32) -> Project {
    let schema = json!({"type": "object", "properties": {"city": {"type": "string"}, "days": {"type": "number"}}});
    let utterances = json!([
        {"id": "right", "text": "Oslo, two days", "expectedArgs": {"city": "Oslo", "days": 2}},
        {"id": "wrong", "text": MARKUP, "expectedArgs": {"city": "Rome", "days": 2}},
    ]);
    let project = Project::new();
    project.write(
        "tools.json",
        json!([{"name": "forecast", "description": MARKUP, "inputSchema": schema}]),
    );
    project.write("suite.json", json!({"subject": {"name": MARKUP}, "tools": [{"name": "forecast", "utterances": utterances}]}));
    let judge = ScriptedJudge::new(|_| calls("forecast", json!({"city": "Oslo", "days": 2})));
    project.run(&format!("run --manifest tools.json --suite suite.json --sessions 1 --repeats {repeats} --out out {}", judge.flags())).exits(0);
    project
}

#[test]
fn a_trial_opens_to_its_evidence_and_markup_stays_text() {
    let project = swept(60);
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let (server, browser, page) = open(&project).await;
        let rows = "document.querySelectorAll('#trials details').length";
        assert_eq!(ask(&page, rows).await, 50);
        assert_eq!(ask(&page, &format!("document.getElementById('more').click(), {rows}")).await, 100);

        let opened = "new Promise((resolve) => {
            const first = document.querySelector('#trials details');
            first.addEventListener('toggle', () => resolve([...first.querySelectorAll('.said, mark')].map((one) => one.textContent)));
            first.querySelector('summary').click();
        })";
        assert_eq!(ask(&page, opened).await, json!([MARKUP.replace('\u{202e}', "U+202E"), "city: \"Rome\"", "city: \"Oslo\""]));

        let filtered = "(() => {
            const { outcome } = document.getElementById('filters').elements;
            outcome.value = 'selected';
            outcome.dispatchEvent(new Event('input', { bubbles: true }));
            return [document.querySelector('output').textContent, document.querySelector('.said').textContent];
        })()";
        assert_eq!(ask(&page, filtered).await, json!(["60 of 120, failures first", "Oslo, two days"]));
        let foreign = "[window.ran ?? false, document.images.length, performance.getEntriesByType('resource').length]";
        assert_eq!(ask(&page, foreign).await, json!([false, 0, 0]));

        let page = browser.open(&server.url("phone.html"), &PageOptions::default()).await.unwrap();
        let overflow = "(async () => {
            while (!frames[0]?.document.querySelector('#trials details')) await new Promise((resolve) => setTimeout(resolve, 20));
            const { scrollWidth, clientWidth } = frames[0].document.documentElement;
            return scrollWidth - clientWidth;
        })()";
        assert_eq!(ask(&page, overflow).await, 0);
        browser.close();
    });
}

#[test]
fn report_renders_the_same_bytes_again_and_takes_a_new_gate() {
    let project = swept(1);
    project.run("report out --out again").exits(0);
    for name in [
        "report.json",
        "report.md",
        "report.html",
        "junit.xml",
        "badge.json",
        "badge.svg",
    ] {
        assert_eq!(
            project.read(&format!("out/{name}")),
            project.read(&format!("again/{name}")),
            "{name}"
        );
    }
    project
        .run("report out/sweep.jsonl --fail-under 0.9")
        .exits(1)
        .mentions("FAIL");
}
