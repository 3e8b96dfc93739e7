//! What the checks of a set-up come to.

use gauge_report::{Checkup, Matrix, Reportable};
use gauge_taxonomy::probe::{BrowserResults, ProbeResult};

#[test]
fn only_a_needed_check_decides_and_an_open_one_is_never_a_pass() {
    let (yes, no, open) = (Some(true), Some(false), None);
    for (answers, doctor, matrix) in [
        ([yes, yes, no], 0, 0),
        ([yes, yes, open], 0, 2),
        ([yes, open, yes], 2, 2),
        ([no, open, open], 1, 0),
    ] {
        let mut browser = BrowserResults::default();
        browser.answers = answers
            .map(|holds| ProbeResult::new(("id", "Is it?", "fix it"), holds, ""))
            .into();
        browser.answers[2].required = false;
        let checkup = Checkup::new(browser.answers.clone(), Vec::new());
        assert_eq!(
            (checkup.exit_code(), Matrix::new(vec![browser]).exit_code()),
            (doctor, matrix),
            "{answers:?}"
        );
    }
}
