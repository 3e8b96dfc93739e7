//! A model may not judge its own suite.

use gauge_taxonomy::run::{Header, JudgeKind, JudgeStamp};

use crate::support::{assert_says, header};

fn begin(author: &str, kind: JudgeKind, judge: &str) -> Result<Header, gauge_taxonomy::Error> {
    let mut old = header();
    old.suite.author = Some(author.into());
    Header::new(
        old.subject,
        JudgeStamp::new(kind, judge),
        old.settings,
        old.plan,
        old.suite,
    )
}

fn same_model(author: &str, judge: &str) -> bool {
    begin(author, JudgeKind::Model, judge).is_err()
}

#[test]
fn spellings_of_one_model_agree_and_other_models_do_not() {
    let models: [&[&str]; 10] = [
        &[
            "gpt-5",
            "openai/gpt-5",
            "GPT 5",
            "gpt5",
            "gpt-5-2025-08-07",
            "OpenAI GPT-5 (high)",
        ],
        &["gpt-5-mini"],
        &["gpt-5.1"],
        &["gpt-4", "gpt-4-0613"],
        &["gpt-4o"],
        &[
            "claude-opus-4",
            "claude-4-opus",
            "claude-opus-4@20250514",
            "us.anthropic.claude-opus-4-20250514-v1:0",
        ],
        &["claude-opus-4-1", "Claude Opus 4.1"],
        &["llama3.1", "llama3.1:latest", "meta-llama/Llama-3.1:free"],
        &["qwen3:8b", "Qwen/Qwen3-8B"],
        &["qwen3:32b"],
    ];
    let names = || {
        models
            .iter()
            .enumerate()
            .flat_map(|(model, names)| names.iter().map(move |name| (model, name)))
    };
    for (model, name) in names() {
        for (other_model, other) in names() {
            assert_eq!(
                same_model(name, other),
                model == other_model,
                "{name} and {other}"
            );
        }
    }
    assert!(!same_model("", ""));
}

#[test]
fn a_run_judged_by_the_author_is_refused() {
    let begin = |kind| begin("GPT 5", kind, "openai/gpt-5");
    assert_says(begin(JudgeKind::Model).unwrap_err(), "wrote the suite");
    assert!(begin(JudgeKind::Smoke).is_ok());
}
