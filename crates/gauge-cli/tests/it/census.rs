//! `census`, on generated sites. Each is a name under `localhost`, and the name says what it does.

use std::collections::HashSet;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect};
use serde_json::{Value, json};

use crate::support::Project;

const MARKUP: &str = "<img src=x onerror=alert(1)>";
const CRASH: &str = "for (const hoard = []; ; ) hoard.push(new Array(1e5).fill(0.5))";
const SMALL_HEAP: &str = "--browser-arg=--js-flags=--max-old-space-size=32";

#[derive(Debug, Clone)]
struct Request {
    host: String,
    path: String,
    user_agent: String,
    at: Instant,
}

struct Web {
    port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
    /// Until it is set, the sites named `gated` do not answer, and those named `flaky` fail.
    is_open: Arc<AtomicBool>,
}

fn tool(name: &str, description: &str) -> String {
    format!(
        "<script>document.modelContext.registerTool({{ name: {name:?}, description: {description:?},
        inputSchema: {{ type: 'object', properties: {{}} }}, annotations: {{ readOnlyHint: true }}, execute: () => fetch('/ran') }})</script>"
    )
}

fn page(kind: &str, path: &str, port: u16, is_open: bool) -> (StatusCode, String) {
    let good = tool(
        "list_teas",
        "Lists every confidential tea on the shelf, with its price and origin.",
    );
    let item = |host: &str| format!("<a class=item href=/about/{host}>About {host}</a>");
    let body = match (kind, path) {
        ("shut", "/robots.txt") => "User-agent: *\nDisallow: /".to_owned(),
        ("picky", "/robots.txt") => {
            "User-agent: *\nDisallow: /\nUser-agent: webmcp-gauge\nDisallow: /private".to_owned()
        }
        ("ailing", "/robots.txt") | ("broken", "/") => {
            return (StatusCode::INTERNAL_SERVER_ERROR, "Sorry".to_owned());
        }
        ("flaky", "/robots.txt") if !is_open => {
            return (StatusCode::BAD_GATEWAY, String::new());
        }
        (_, "/robots.txt") => return (StatusCode::NOT_FOUND, String::new()),
        ("plain", _) => "<p>Tea".to_owned(),
        ("thin", _) => good + &tool("find", MARKUP),
        ("sloppy", _) => {
            good + &tool(
                "brew",
                "Brews one pot of whichever tea the visitor has chosen, and says when it will be ready.",
            )
            .replace("'object'", "'string'")
        }
        ("widget", _) => tool("widget_chat", "Chat."),
        ("embeds" | "both", _) => {
            let own = if kind == "both" { &good } else { "" };
            format!("{own}<iframe allow=tools src=http://widget.localhost:{port}/></iframe>")
        }
        ("old", _) => {
            "<script>navigator.modelContext.provideContext({ tools: [] })</script>".to_owned()
        }
        ("crash", _) => format!("<script>{CRASH}</script>"),
        ("gallery", "/") => item("good1") + &item("nothing") + "<a class=next href=/2>Next</a>",
        ("gallery", "/2") => item("plain1") + "<a class=next href=/>First</a>",
        ("gallery", "/about/nothing") => "<a class=site href=mailto:>Write</a>".to_owned(),
        ("gallery", _) => format!(
            "<a class=site href=http://{}.localhost:{port}/>Try it</a>",
            path.trim_start_matches("/about/")
        ),
        _ => good,
    };
    (StatusCode::OK, body)
}

impl Web {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let web = Self {
            port,
            requests: Arc::default(),
            is_open: Arc::default(),
        };
        let (requests, is_open) = (web.requests.clone(), web.is_open.clone());
        let answer = async move |headers: HeaderMap, uri: Uri| {
            let header = |name| headers[name].to_str().unwrap().to_owned();
            let host = header("host").split('.').next().unwrap().to_owned();
            let (kind, path) = (
                host.trim_end_matches(char::is_numeric).to_owned(),
                uri.path(),
            );
            let request = Request {
                host,
                path: path.to_owned(),
                user_agent: header("user-agent"),
                at: Instant::now(),
            };
            requests.lock().unwrap().push(request);
            while path == "/"
                && (kind == "slow" || kind == "gated" && !is_open.load(Ordering::SeqCst))
            {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            if let Some((host, path)) = path.strip_prefix("/to/").and_then(|to| to.split_once('/'))
            {
                return Redirect::to(&format!("http://{host}.localhost:{port}/{path}"))
                    .into_response();
            }
            let (status, body) = page(&kind, path, port, is_open.load(Ordering::SeqCst));
            let title = if path == "/robots.txt" {
                ""
            } else {
                "<title>A confidential title</title>"
            };
            (status, Html(format!("{title}{body}"))).into_response()
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
        web
    }

    fn url(&self, site: &str) -> String {
        let (host, path) = site.split_once('/').unwrap_or((site, ""));
        format!("http://{host}.localhost:{}/{path}", self.port)
    }

    fn project(&self, sites: &str) -> Project {
        let project = Project::new();
        project.write(
            "sites.txt",
            Vec::from_iter(sites.split_whitespace().map(|site| self.url(site))).join("\n"),
        );
        project
    }

    fn requests(&self, wanted: impl Fn(&Request) -> bool) -> Vec<Request> {
        self.requests
            .lock()
            .unwrap()
            .iter()
            .filter(|request| wanted(request))
            .cloned()
            .collect()
    }
}

#[track_caller]
fn assert_counts(summary: &Value, counts: Value) {
    for (name, count) in counts.as_object().unwrap() {
        assert_eq!(&summary[name], count, "{name} in {summary}");
    }
}

const CENSUS: &str = "census --targets sites.txt --delay 0 --concurrency 4 --json";

#[tokio::test(flavor = "multi_thread")]
async fn generated_sites_give_their_known_counts() {
    let web = Web::start().await;
    let project = web.project(
        "good1 good2 good3 good4 good5 good6 thin1 thin2 sloppy1 plain1 plain2 plain3 embeds1 embeds2 both1 old1
         shut1 shut2 picky1 picky1/private broken1 ailing1 crash1",
    );
    // Bound and not listening, so that it refuses and no other test can take it.
    let dead = tokio::net::TcpSocket::new_v4().unwrap();
    dead.bind(([127, 0, 0, 1], 0).into()).unwrap();
    project.write(
        "sites.txt",
        format!(
            "{}\nhttp://{}/",
            project.read("sites.txt"),
            dead.local_addr().unwrap()
        ),
    );
    let summary = project
        .run(&format!(
            "{CENSUS} --out all {SMALL_HEAP} --contact https://example.org/why"
        ))
        .exits(0)
        .json();
    assert_counts(
        &summary,
        json!({
            "targets": 24, "notMeasured": 0, "disallowed": 3, "unreachable": 4, "reachable": 17, "usingWebmcp": 11,
            "tools": 14, "medianTools": 1, "maxTools": 2, "clean": 10,
            "withThirdPartyTools": 3, "onlyThirdPartyTools": 2, "onlyRemovedApi": 1,
        }),
    );
    assert_eq!(summary, project.json("all/summary.json"));
    // Wilson's interval for 11 of 17.
    let percent = |bound: &str| (summary["adoption"][bound].as_f64().unwrap() * 100.0).round();
    assert_eq!([percent("low"), percent("high")], [41.0, 83.0]);
    let thin = summary["rules"]
        .as_array()
        .unwrap()
        .iter()
        .find(|rule| rule["rule"] == "description/thin");
    assert_counts(&thin.unwrap()["share"], json!({"sites": 2, "of": 11}));

    assert!(project.read("all/snapshot.jsonl").contains("crashed"));

    let forbidden = web.requests(|request| {
        let is_closed = request.host.starts_with("shut") || request.host == "ailing1";
        ["/ran", "/private"].contains(&request.path.as_str())
            || is_closed && request.path != "/robots.txt"
    });
    assert!(forbidden.is_empty(), "{forbidden:?}");
    let unsigned = web.requests(|request| {
        !request.user_agent.contains("webmcp-gauge/")
            || !request.user_agent.ends_with("(+https://example.org/why)")
    });
    assert!(unsigned.is_empty(), "{unsigned:?}");

    let public = project.read("all/publishable.json");
    assert_eq!(
        project.json("all/publishable.json")["sites"]
            .as_array()
            .unwrap()
            .len(),
        24
    );
    assert!(
        public.contains("list_teas") && project.read("all/snapshot.jsonl").contains("confidential")
    );
    for private in ["confidential", "onerror", "widget"] {
        assert!(
            !public.contains(private) && !project.read("all/summary.html").contains(private),
            "{private}"
        );
    }
    assert_eq!(
        std::fs::read_dir(project.path("all/scorecards"))
            .unwrap()
            .count(),
        12
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_site_that_never_answers_costs_one_record() {
    let web = Web::start().await;
    let project = web.project("slow1");
    let summary = project
        .run(&format!("{CENSUS} --out all --load-timeout 1"))
        .exits(0)
        .json();
    assert_counts(
        &summary,
        json!({"targets": 1, "unreachable": 1, "reachable": 0}),
    );
    assert_eq!(summary["adoption"]["rate"], Value::Null);
    assert!(project.read("all/summary.html").contains("NO SITE REACHED"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_browser_without_webmcp_gives_no_figures() {
    let (web, browser) = (Web::start().await, crate::client::launch(false).await);
    let project = web.project("good1 plain1");
    let ran = project.run(&format!(
        "{CENSUS} --out all --cdp-url {}",
        browser.websocket_url()
    ));
    assert_eq!(ran.exits(2).mentions("WebMCP").stdout, "");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_host_gets_one_visit_at_a_time_and_its_delay() {
    let web = Web::start().await;
    let project = web.project("good1/a good1/b good1/c");
    project
        .run("census --targets sites.txt --concurrency 8 --delay 400")
        .exits(0);
    let visits = web.requests(|request| request.path.len() == 2);
    assert_eq!(visits.len(), 3);
    assert!(
        visits
            .windows(2)
            .all(|pair| pair[1].at - pair[0].at >= Duration::from_millis(400)),
        "{visits:?}"
    );
    assert_eq!(
        web.requests(|request| request.path == "/robots.txt").len(),
        1
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_killed_census_is_resumed_with_no_site_visited_twice() {
    let web = Web::start().await;
    let project = web.project("good1 plain1 shut1 gated1");
    let words = format!("{CENSUS} --out all --load-timeout 600");
    let mut child = project
        .command(&words)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while std::fs::read_to_string(project.path("all/snapshot.jsonl"))
        .unwrap_or_default()
        .matches('\n')
        .count()
        < 3
    {
        assert_eq!(child.try_wait().unwrap(), None);
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    child.kill().unwrap();
    child.wait().unwrap();
    project.write(
        "all/snapshot.jsonl",
        project.read("all/snapshot.jsonl") + r#"{"torn": "#,
    );
    project
        .run("report all")
        .exits(2)
        .mentions("1 site not measured");
    project.run(&words).exits(2).mentions("--resume");

    web.is_open.store(true, Ordering::SeqCst);
    let summary = project.run(&format!("{words} --resume")).exits(0).json();
    assert_counts(
        &summary,
        json!({"notMeasured": 0, "reachable": 3, "usingWebmcp": 2, "disallowed": 1}),
    );
    assert_eq!(
        web.requests(|request| request.path == "/" && request.host != "gated1")
            .len(),
        2
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_resume_tries_unreachable_sites_again_and_counts_each_once() {
    let web = Web::start().await;
    let project = web.project("flaky1 ailing1 shut1");
    let words = format!("{CENSUS} --out all");
    assert_counts(
        &project.run(&words).exits(0).json(),
        json!({"unreachable": 2}),
    );

    web.is_open.store(true, Ordering::SeqCst);
    let summary = project.run(&format!("{words} --resume")).exits(0).json();
    assert_counts(
        &summary,
        json!({"notMeasured": 0, "unreachable": 1, "usingWebmcp": 1, "disallowed": 1}),
    );
    assert_eq!(project.read("all/snapshot.jsonl").lines().count(), 3);
    assert_eq!(web.requests(|request| request.host == "shut1").len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_kept_of_a_page_that_is_closed_to_robots_behind_a_redirect() {
    let web = Web::start().await;
    let project =
        web.project("good1/to/shut1/ picky1/to/picky1/private good2/to/ailing1/ good3/to/plain1/");
    let summary = project.run(&format!("{CENSUS} --out all")).exits(0).json();
    assert_counts(
        &summary,
        json!({"disallowed": 2, "unreachable": 1, "reachable": 1, "tools": 0}),
    );
    assert!(!project.read("all/snapshot.jsonl").contains("list_teas"));
}

#[tokio::test(flavor = "multi_thread")]
async fn shards_merge_into_the_whole() {
    let web = Web::start().await;
    // Hosts fall to shards by a hash, and these cost no page.
    let closed: String = (1..=30).map(|number| format!(" shut{number}")).collect();
    let project = web.project(&format!("good1 thin1 plain1 {closed}"));
    for shard in [1, 2] {
        project
            .run(&format!("{CENSUS} --shard {shard}/2 --out part{shard}"))
            .exits(0);
    }
    let visits = web.requests(|request| request.path == "/robots.txt");
    assert_eq!(
        (
            visits.len(),
            HashSet::<_>::from_iter(visits.iter().map(|visit| &visit.host)).len()
        ),
        (33, 33)
    );
    project
        .run("merge part1 --out half")
        .exits(2)
        .mentions("INCOMPLETE");
    let summary = project
        .run("merge part2 part1 --out all --json")
        .exits(0)
        .json();
    assert_counts(
        &summary,
        json!({"targets": 33, "notMeasured": 0, "disallowed": 30, "usingWebmcp": 2, "tools": 3}),
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_scorecard_gives_fixes_and_keeps_markup_as_text() {
    let (web, project) = (Web::start().await, Project::new());
    project.write(
        "sites.csv",
        format!("name,url\n../{MARKUP},{}", web.url("thin1")),
    );
    project.run("census --targets sites.csv --out all").exits(0);
    let file = std::fs::read_dir(project.path("all/scorecards"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    let card = std::fs::read_to_string(file.path()).unwrap();
    assert!(
        ["description/thin", "Fix", "onerror"]
            .iter()
            .all(|text| card.contains(text)),
        "{card}"
    );
    assert!(!card.replace("\\<", "").contains("<img"), "{card}");
    project
        .run("report all --disable description/thin")
        .exits(0);
    assert!(
        !std::fs::read_to_string(file.path())
            .unwrap()
            .contains("description/thin")
    );
    let edited = format!("Dear owner,\n{card}");
    std::fs::write(file.path(), &edited).unwrap();
    project.run("report all").exits(0).mentions("was edited");
    assert_eq!(std::fs::read_to_string(file.path()).unwrap(), edited);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_gallery_is_harvested_into_a_list_for_a_census() {
    let (web, project) = (Web::start().await, Project::new());
    let words = format!(
        "census harvest {} --delay 0 --settle-timeout 5 --next a.next --detail a.site",
        web.url("gallery")
    );
    project
        .run(&format!("{words} --item a["))
        .exits(2)
        .mentions("not a CSS selector");
    project
        .run(&format!("{words} --item a.item"))
        .exits(0)
        .mentions("sites 2, items skipped 1, pages 2");
    assert_counts(
        &project.json("targets.json")["targets"][0],
        json!({"url": web.url("good1"), "project": "About good1"}),
    );
    project
        .run(&format!("{words} --item a.item"))
        .exits(2)
        .mentions("targets.json");
    let summary = project
        .run("census --targets targets.json --json")
        .exits(0)
        .json();
    assert_counts(&summary, json!({"reachable": 2, "usingWebmcp": 1}));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_that_is_not_ours_stops_a_census_before_any_visit() {
    let web = Web::start().await;
    for name in ["out/publishable.json", "out/summary.md"] {
        let project = web.project("plain");
        project.write(name, "[1, 2]");
        let ran = project.run("census --targets sites.txt --delay 0 --out out");
        ran.exits(2).mentions(name);
        assert_eq!(project.read(name), "[1, 2]");
    }
    assert!(web.requests(|_| true).is_empty());
}
