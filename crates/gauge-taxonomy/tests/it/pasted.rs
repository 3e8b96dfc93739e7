//! Suites as they come out of a chat or a web page.

use crate::support::{assert_says, file, refusal, suite};

#[test]
fn a_code_block_is_named_in_any_format() {
    for (language, text) in [
        ("csv", "text,tool\nTea,brew"),
        ("yaml", "tools:\n- name: brew\n  utterances: [Tea]"),
        ("", r#"[{"messages": [{"content": "Tea"}]}]"#),
    ] {
        assert_says(refusal(format!("```{language}\n{text}\n```\n")), "Markdown");
    }
}

#[test]
fn a_no_break_space_that_breaks_yaml_is_named() {
    for (text, line) in [
        ("tools:\n- name:\u{A0}brew\n  utterances: [Tea]\n", 2),
        (
            "tools:\n- name: brew\n  utterances:\n  -\u{A0}text: Tea\n    tag: plain\n",
            4,
        ),
    ] {
        assert_says(refusal(text), &format!("no-break space on line {line}"));
    }
}

#[test]
fn one_that_makes_a_key_part_of_an_utterance_is_warned_of() {
    let with = |entry: &str| format!("tools:\n- name: brew\n  utterances:\n  - {entry}\n");
    let hidden = file(&with("text:\u{A0}Some tea"));
    assert_eq!(hidden.problems()[0].line, 4);
    assert_says(&hidden.problems()[0].message, "no-break space");
    let meant = with("Prix:\u{A0}3 €");
    assert_eq!(file(&meant).problems(), []);
    assert_eq!(suite(&meant).cases[0].utterance(), "Prix:\u{A0}3 €");
}
