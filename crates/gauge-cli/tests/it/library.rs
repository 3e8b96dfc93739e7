//! What a Rust program gets from `Sweep` with no setting of its own.

use gauge_judge::{Endpoint, Remote};
use gauge_report::Report;
use gauge_sweep::agent::CommandAgent;
use gauge_sweep::sweep::Existing;
use gauge_sweep::{Error, Page, Suite, Sweep};
use gauge_taxonomy::Hint;

use crate::small_site::{self, obedient};
use crate::support::{Project, ScriptedJudge, says};

fn sweep(project: &Project, judge: &ScriptedJudge) -> Sweep {
    let suite = Suite::from_yaml(&std::fs::read_to_string(project.path("suite.json")).unwrap());
    let endpoint = Endpoint::new("scripted", &judge.base_url);
    Sweep::new(Page::folder(project.path("site")), suite.unwrap())
        .judge(Remote::new(endpoint).unwrap())
}

fn run(sweep: Sweep) -> Result<gauge_taxonomy::Run, Error> {
    tokio::runtime::Runtime::new()
        .unwrap()
        .block_on(sweep.run())
}

#[test]
fn a_folder_a_suite_and_a_judge_give_a_rate() {
    let (project, judge) = (small_site::project(), obedient());
    let run = run(sweep(&project, &judge)).unwrap();
    let report = Report::new(&run);
    assert_eq!(
        (run.header().plan.sessions, run.coverage().missing()),
        (3, 0)
    );
    assert!(
        report
            .tool("menu")
            .is_some_and(|tool| tool.rate() == 1.0 && tool.interval().0 < 1.0),
        "{report}"
    );
    assert!(report.tool("no_such_tool").is_none());
    assert!(!report.to_string().contains(" --"), "{report}");
}

#[test]
fn a_refused_key_is_an_error_and_no_secret_is_stored() {
    const TOKEN: &str = "Zq81mmWv0pL3xT7";
    let project = small_site::project();
    let judge = ScriptedJudge::new(|asked| match asked.utterance() {
        "Will it rain?" => {
            axum::response::IntoResponse::into_response(axum::http::StatusCode::UNAUTHORIZED)
        }
        _ => says(&format!("I saw {TOKEN}.")),
    });
    let suite = sweep(&project, &judge).suite().clone();
    let page = Page::folder(project.path("site")).at(&format!("?token={TOKEN}"));
    let remote = Remote::new(Endpoint::new("scripted", &judge.base_url)).unwrap();
    let sweep = Sweep::new(page, suite)
        .judge(remote)
        .configure(|settings| settings.concurrency = 1);
    let error = run(sweep.out(project.path("out"), Existing::Refuse)).unwrap_err();
    assert!(matches!(error, Error::Stopped(_)), "{error}");
    let journal = std::fs::read_to_string(project.path("out/sweep.jsonl")).unwrap();
    assert!(
        journal.contains("I saw [redacted]") && !journal.contains(TOKEN),
        "{journal}"
    );
}

#[test]
fn an_agent_is_kept_from_a_remote_page() {
    let suite = Suite::from_yaml("tools: [{name: pay, utterances: [Settle up.]}]").unwrap();
    let agent = CommandAgent::new("true", std::time::Duration::ZERO);
    let sweep = Sweep::new(Page::url("shop.example").unwrap(), suite).agent(agent);
    assert_eq!(sweep.start().unwrap_err().hint(), Some(Hint::ExecuteAll));
}
