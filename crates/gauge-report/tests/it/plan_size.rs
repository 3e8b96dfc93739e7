//! The size of a plan.

use gauge_report::PlanSize;
use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::Header;
use gauge_taxonomy::suite::ToolCall;

use crate::runs::run;

#[test]
fn a_seeded_case_may_be_reused_whatever_the_page_has_before_its_seed() {
    let page = Manifest::default();
    let mut header = run(&[("brew", "oo")], |_| {}).header().clone();
    header.settings.reuses = Some("base".to_owned());
    let least = |header: &Header| {
        let size =
            PlanSize::new(header, None, None).with_requests(|_| &page, |_, _| 100, |_, _, _| false);
        serde_json::to_value(size).unwrap()["minRequests"].take()
    };
    assert_eq!(least(&header), 2);
    header.suite.cases[0].seed = Some(ToolCall::new("open", serde_json::json!({})));
    assert_eq!(least(&header), 0);
}

#[test]
fn only_what_is_still_to_make_costs_requests() {
    let page = Manifest::default();
    let earlier = run(&[("brew", "o?o?"), ("menu", "we??")], |_| {});
    let counts = |earlier_run, session| {
        let size = PlanSize::new(earlier.header(), earlier_run, session).with_requests(
            |_| &page,
            |_, _| 100,
            |_, _, _| false,
        );
        let size = serde_json::to_value(size).unwrap();
        [
            "trials",
            "trialsToMake",
            "minRequests",
            "maxRequests",
            "inputTokens",
        ]
        .map(|field| size[field].as_u64().unwrap())
    };
    assert_eq!(counts(None, None), [8, 8, 8, 24, 800]);
    assert_eq!(counts(Some(&earlier), None), [8, 4, 4, 12, 400]);
    assert_eq!(counts(Some(&earlier), Some(2)), [4, 3, 3, 9, 300]);
}
