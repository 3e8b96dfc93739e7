//! `demo`, in a real browser with the embedded judge.

use crate::support::Project;

#[test]
fn the_degraded_twin_regresses_and_the_clean_one_does_not() {
    let project = Project::new();
    let comparison = project.run("demo --out demo --json").exits(0).json();
    assert_eq!(comparison["verdict"], "REGRESSION");
    assert!(comparison["overall"]["high"].as_f64().unwrap() < 0.0);

    let clean = project.json("demo/clean/report.json");
    assert_eq!(clean["metric"], "baseline");
    assert_eq!(clean["coverage"]["measuredTrials"], 160);
    for tool in clean["invocation"]["perTool"].as_array().unwrap() {
        assert!(tool["outcomes"]["ok"].as_u64().unwrap() > 0, "{tool}");
        assert!(
            tool["outcomes"]["exec_error"].is_null() && tool["outcomes"]["silent_fail"].is_null(),
            "{tool}"
        );
    }
    assert!(
        !project
            .read("demo/clean/report.md")
            .contains("invocation rate")
    );

    project
        .run("compare demo/clean demo/degraded")
        .exits(1)
        .mentions("summarise_by_category");
    project
        .run("compare demo/clean demo/clean")
        .exits(0)
        .mentions("INCONCLUSIVE");
}
