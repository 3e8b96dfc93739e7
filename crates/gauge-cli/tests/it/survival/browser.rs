//! A browser that dies, a page that does, and a browser that is not ours.

use axum::http::StatusCode;
use axum::response::Html;
use gauge_cdp::{Browser, Launch};
use rustix::process::{Pid, Signal, getpgid, getpgrp, kill_process};

use super::*;

/// A run whose browsers are known by the folder of their profiles.
pub(super) fn with_own_temp(project: &Project, words: &str) -> Command {
    std::fs::create_dir_all(project.path("t")).unwrap();
    let mut command = project.command(words);
    command.env("TMPDIR", project.path("t"));
    command
}

pub(super) fn profiles(project: &Project) -> usize {
    project.path("t").read_dir().unwrap().count()
}

pub(super) fn browser_processes(project: &Project) -> Vec<(Pid, String)> {
    let mark = format!("--user-data-dir={}", project.path("t").display());
    let own = |(id, words): (String, String)| {
        words
            .contains(&mark)
            .then_some((Pid::from_raw(id.parse().ok()?)?, words))
    };
    processes().into_iter().filter_map(own).collect()
}

fn browsers(project: &Project) -> Vec<Pid> {
    let processes = browser_processes(project).into_iter();
    let main = processes.filter(|(_, words)| !words.contains("--type="));
    main.map(|(id, _)| id).collect()
}

/// A renderer may not name its profile, but is in the process group of its browser.
fn renderers(project: &Project) -> Vec<Pid> {
    let group = |id: Pid| getpgid(Some(id)).ok();
    let groups = Vec::from_iter(browsers(project).into_iter().filter_map(group));
    assert!(
        !groups.contains(&getpgrp()),
        "other tests are in this group"
    );
    let own = |(id, words): (String, String)| {
        let id = Pid::from_raw(id.parse().ok()?)?;
        (words.contains("--type=renderer") && groups.contains(&group(id)?)).then_some(id)
    };
    processes().into_iter().filter_map(own).collect()
}

/// Each id and command line. A slim container has no `ps`.
fn processes() -> Vec<(String, String)> {
    let Ok(entries) = std::fs::read_dir("/proc") else {
        let listed = Ran::of(Command::new("ps").args(["-axww", "-o", "pid=,command="])).stdout;
        let lines = listed
            .lines()
            .filter_map(|line| line.trim().split_once(' '));
        return lines.map(|(id, words)| (id.into(), words.into())).collect();
    };
    let read = |entry: std::fs::DirEntry| {
        let words = std::fs::read_to_string(entry.path().join("cmdline")).ok()?;
        Some((entry.file_name().into_string().ok()?, words))
    };
    entries.flatten().filter_map(read).collect()
}

#[test]
fn a_browser_that_is_killed_in_a_call_is_started_again_and_no_rate_moves() {
    kill_twice(browsers, saving_in_each_call);
}

#[test]
fn a_renderer_that_is_killed_in_a_call_is_no_fault_of_the_page() {
    kill_twice(renderers, saving_in_each_call);
}

#[test]
fn a_renderer_that_is_killed_in_a_load_is_no_fault_of_the_page() {
    kill_twice(renderers, waiting_in_each_load);
}

fn saving_in_each_call(page: &str, fetch: &str) -> String {
    let saving = format!("async () => await {fetch} && (document.body.id = tool.name)");
    page.replace("() => document.body.id = tool.name", &saving)
}

fn waiting_in_each_load(page: &str, fetch: &str) -> String {
    page.replace("<script>", &format!("<script type=module>await {fetch};"))
}

/// Kills while the page, as `rewrite` leaves it, waits for a backend.
fn kill_twice(find: fn(&Project) -> Vec<Pid>, rewrite: fn(&str, &str) -> String) {
    let (project, judge, backend) = (shop(), ScriptedJudge::new(choose), HeldJudge::after(1));
    let body = json!({"messages": [{"role": "user", "content": "save"}]}).to_string();
    let request = json!({"method": "POST", "mode": "no-cors", "body": body});
    let fetch = format!("fetch('{}', {request})", backend.judge.base_url);
    let page = rewrite(&project.read("site/index.html"), &fetch);
    project.write("site/index.html", page);
    let run = format!("{PAGE} {} --concurrency 1 --out run", judge.flags());
    let running = Running::start(&mut with_own_temp(&project, &run));
    for calls in [2, 3] {
        backend.wait_for_requests(calls);
        let victims = find(&project);
        assert!(!victims.is_empty());
        for process in victims {
            let _ = kill_process(process, Signal::KILL);
        }
    }
    backend.release();
    running.end().exits(0).mentions("starting it again");
    assert_eq!(findings(&project, "run"), unbroken(&project, PAGE));
    assert_eq!(profiles(&project), 0);
    wait_until(|| browser_processes(&project).is_empty());
}

#[test]
fn a_page_that_crashes_or_spins_costs_one_trial() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    let page = "<body><script>
        const tool = (name, execute) => document.modelContext.registerTool({ name, description: name, execute });
        tool('crashes', () => { for (const hoard = []; ; ) hoard.push(new Array(1e5).fill(0.5)); });
        tool('spins', () => { for (;;); });
        tool('works', () => (document.body.id = 'done'));
    </script>";
    let suite =
        "id,text,tool\na,crashes,crashes\nb,spins,spins\nc,works once,works\nd,works twice,works\n";
    project
        .write("site/index.html", page)
        .write("suite.csv", suite);
    let small = "--browser-arg=--js-flags=--max-old-space-size=64";
    let run = format!(
        "run --serve site --suite suite.csv --sessions 1 --concurrency 2 --tool-timeout 4 {small} --json"
    );
    let report = project
        .run(&format!("{run} {}", judge.flags()))
        .exits(0)
        .json();
    let outcomes = Value::from_iter(
        report["cases"]
            .as_array()
            .unwrap()
            .iter()
            .map(|case| case["outcomes"].clone()),
    );
    assert_eq!(
        outcomes,
        json!([{"exec_error": 1}, {"exec_error": 1}, {"ok": 1}, {"ok": 1}])
    );
    assert_eq!(judge.asked().len(), 4);
}

#[test]
fn a_browser_at_an_address_is_used_left_running_and_stamped_as_not_isolated() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let mut launch = Launch::default();
    launch.program = std::env::var_os("WEBMCP_GAUGE_CHROME").map(Into::into);
    let browser = runtime.block_on(Browser::launch(&launch)).unwrap();
    let socket = browser.websocket_url().to_owned();
    let http = format!("http://{}", socket.split('/').nth(2).unwrap());
    let run = |address: &str, more: &str| {
        project.run(&format!(
            "{PAGE} {} --cdp-url {address} --out run {more}",
            judge.flags()
        ))
    };

    run(&socket, "--max-requests 2").exits(2);
    assert_eq!(measured(&project, "run"), 2);
    run(&http, "--resume").exits(0);
    assert_eq!(findings(&project, "run"), unbroken(&project, PAGE));
    assert_eq!(
        project.json("run/report.json")["stamps"]["harness"]["isolatedSessions"],
        false
    );
    assert!(browser.is_alive());

    browser.close();
    run(&socket, "--resume --repeats 2")
        .exits(2)
        .mentions("cannot attach");
    assert_eq!(measured(&project, "run"), CASES);
}

#[test]
fn loads_that_fail_while_the_first_one_settles_cost_only_their_own_trials() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    let (page, loads) = (project.read("site/index.html"), Arc::new(Mutex::new(0)));
    let refuse_three = async move || {
        let mut loads = loads.lock().unwrap();
        *loads += 1;
        match *loads {
            2..=4 => (StatusCode::TOO_MANY_REQUESTS, Html(page)),
            _ => (StatusCode::OK, Html(page)),
        }
    };
    let routes = axum::Router::new().route("/", axum::routing::get(refuse_three));
    let (_server, origin) = crate::small_site::serve(routes);
    let plan = "--suite suite.json --sessions 1 --repeats 3 --out run";
    project
        .run(&format!("run --url {origin} {plan} {}", judge.flags()))
        .exits(2);
    assert_eq!(measured(&project, "run"), 3 * CASES - 3);
}
