//! `watch`, on a browser that the test runs.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStderr, Stdio};
use std::time::Duration;

use gauge_cdp::Browser;
use serde_json::json;

use crate::client::{self, brew, cases, outcomes};
use crate::support::{Project, Ran};

struct Watching(Child, Lines<BufReader<ChildStderr>>);

impl Watching {
    fn start(project: &Project, browser: &Browser, words: &str) -> Self {
        let port = url::Url::parse(browser.websocket_url())
            .unwrap()
            .port()
            .unwrap();
        let mut command = project.command(&format!("watch --port {port} {words}"));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let notes = BufReader::new(child.stderr.take().unwrap()).lines();
        Self(child, notes)
    }

    #[track_caller]
    fn says(&mut self, text: &str) {
        let mut seen = String::new();
        while !seen.contains(text) {
            seen += &self
                .1
                .next()
                .unwrap_or_else(|| panic!("no {text:?} in {seen}"))
                .unwrap();
        }
    }

    fn enter(&mut self, text: &str) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{text}").unwrap();
    }

    fn end(self) -> Ran {
        self.0.wait_with_output().unwrap().into()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn only_the_named_page_is_heard() {
    let (project, server, browser) = (
        Project::new(),
        client::serve().await,
        client::launch(true).await,
    );
    let mut other = client::open(&browser, &server.url("shop-admin/")).await;
    let words = format!("--url {} --duration 600 --calls 2", server.url("shop"));
    let absent = format!(
        "watch --cdp-url {} --url {} --duration 1",
        browser.websocket_url(),
        server.url("shop")
    );
    project
        .run(&absent)
        .exits(2)
        .mentions("open it there first");

    let mut page = client::open(&browser, &server.url("shop/?table=4")).await;
    let mut watchers = ["", "--json"]
        .map(|format| Watching::start(&project, &browser, &format!("{words} {format}")));
    watchers
        .iter_mut()
        .for_each(|watcher| watcher.says("Listening to"));
    brew(&mut other, "private").await;
    page.go_to(&server.url("shop/").replace("127.0.0.1", "localhost"))
        .await
        .unwrap();
    page.settle(&[]).await.unwrap();
    brew(&mut page, "elsewhere").await;
    watchers
        .iter_mut()
        .for_each(|watcher| watcher.says("not shown"));
    page.go_to(&server.url("shop/")).await.unwrap();
    page.settle(&[]).await.unwrap();
    brew(&mut page, "oolong").await;
    brew(&mut page, "mud").await;
    let [text, json] = watchers.map(|watcher| watcher.end().exits(0));
    text.mentions(r#"Z brew_tea({"tea":"oolong"}) → {"brewed":"oolong"} in "#)
        .mentions("that is no tea");
    let observed: Vec<serde_json::Value> = json
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        Vec::from_iter(
            observed
                .iter()
                .map(|line| &line["call"]["arguments"]["tea"])
        ),
        ["oolong", "mud"]
    );
    assert_eq!(page.evaluate("pot.textContent").await.unwrap(), "oolong");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_person_is_prompted_at_their_own_pace_and_a_run_is_recorded() {
    let (project, server, browser) = (
        Project::new(),
        client::serve().await,
        client::launch(true).await,
    );
    let utterances = cases(&["first cup", "second cup", "third cup", "fourth cup"]);
    project.write(
        "suite.json",
        json!({"tools": [{"name": "brew_tea", "utterances": utterances}]}),
    );
    let url = server.url("shop/");
    let tab = client::open(&browser, &url).await;
    let words = format!("--url {url} --suite suite.json --agent-name Helper --out run --json");
    let assistant = async || {
        brew(
            &mut client::join(browser.websocket_url(), &url).await,
            "oolong",
        )
        .await
    };
    let mut watching = Watching::start(&project, &browser, &words);

    watching.says("first cup");
    assistant().await;
    // Longer than a program is given to end.
    tokio::time::sleep(Duration::from_secs(3)).await;
    watching.enter("");
    watching.says("second cup");
    assistant().await;
    tab.go_to(&server.url("till/")).await.unwrap();
    watching.enter("");
    watching.says("third cup");
    assert_eq!(tab.url(), url);
    watching.enter("");
    watching.says("fourth cup");
    watching.enter("s");
    let report = watching.end().exits(2).json();
    assert_eq!(
        outcomes(&report),
        json!({"first cup": "ok", "second cup": "ok", "third cup": "not_selected", "fourth cup": "unmeasured"})
    );

    let mut watching = Watching::start(&project, &browser, &format!("{words} --resume"));
    watching.says("fourth cup");
    assistant().await;
    watching.enter("");
    let report = watching.end().exits(0).json();
    assert_eq!(outcomes(&report)["fourth cup"], "ok");
    assert!(report["stamps"]["judge"].to_string().contains("Helper"));
}

#[test]
fn it_needs_a_browser_and_a_page() {
    let project = Project::new();
    project.run("watch --url shop").exits(2).mentions("--port");
    project.run("watch --port 9222").exits(2).mentions("--url");
}
