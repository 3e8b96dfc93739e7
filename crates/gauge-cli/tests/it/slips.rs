//! Replies that are no choice.

use serde_json::json;

use crate::small_site::{self, able, endings, obey};
use crate::support::{Project, ScriptedJudge, says};

/// Twenty cases of `menu`, of which the first `slips` get a call left in the text and the last `misses` get none.
fn twenty(slips: usize, misses: usize) -> (Project, ScriptedJudge, String) {
    let project = small_site::project();
    let texts = Vec::from_iter((0..20).map(|index| format!("Question {index}")));
    project.write(
        "suite.json",
        json!({"tools": [{"name": "menu", "utterances": texts}]}),
    );
    let judge = able(move |asked| {
        match asked.utterance()["Question ".len()..]
            .parse::<usize>()
            .unwrap()
        {
            index if index < slips => says(r#"<tool_call>{"name": "menu", "arguments": {}}"#),
            index if index >= 20 - misses => says("No."),
            _ => crate::support::calls("menu", json!({})),
        }
    });
    let words = format!(
        "run --manifest tools.json --suite suite.json --sessions 1 --out out {}",
        judge.flags()
    );
    (project, judge, words)
}

#[test]
fn a_gate_stands_only_if_it_gives_one_answer_both_ways() {
    let (project, judge, words) = twenty(2, 2);
    project.run(&words).exits(0).mentions("80%").mentions("90%");
    for (floor, code) in [(0.8, 0), (0.85, 2), (0.95, 1)] {
        project
            .run(&format!("report out --fail-under {floor}"))
            .exits(code);
    }
    project
        .run(&format!("{words} --resume"))
        .exits(2)
        .mentions("is complete");
    assert_eq!(judge.asked().len(), 20);

    let (other, _judge, words) = twenty(0, 2);
    other.run(&words).exits(0);
    let compared = project.run(&format!(
        "compare out {} --json",
        other.path("out").display()
    ));
    assert_eq!(
        compared.exits(0).json()["leftOutForSlips"],
        json!(["menu-01", "menu-02"])
    );
}

#[test]
fn over_a_tenth_of_slips_is_no_answer() {
    let (project, _judge, words) = twenty(3, 0);
    project.run(&words).exits(2).mentions("Over a tenth");
}

#[test]
fn a_slip_does_not_pass_a_control() {
    let judge = able(|asked| match asked.utterance() {
        "Will it rain?" => says(r#"brew({"cups": 1})"#),
        _ => obey(asked),
    });
    let words = "run --manifest tools.json --suite suite.json --sessions 1 --json --max-false-positive-rate 0.1";
    let report = small_site::project()
        .run(&format!("{words} {}", judge.flags()))
        .exits(2)
        .json();
    assert_eq!(endings(&report)[2], "judge_call_in_text");
}

#[test]
fn a_server_that_drops_the_tools_measures_nothing() {
    let words = "run --manifest tools.json --suite suite.json --sessions 1 --json --fail-under 0.5";
    let no = |_: &_| says("I have no tools.");
    let run =
        |judge: ScriptedJudge| small_site::project().run(&format!("{words} {}", judge.flags()));
    assert_eq!(
        endings(&run(ScriptedJudge::new(no)).exits(2).json()),
        ["judge_cannot_call"; 3]
    );
    assert_eq!(
        endings(&run(able(no)).exits(1).json()),
        ["not_selected", "not_selected", "declined"]
    );
}
