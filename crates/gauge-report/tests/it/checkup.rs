//! What the checks of a set-up come to.

use gauge_report::Checkup;

#[test]
fn only_a_needed_check_decides_and_an_open_one_is_never_a_pass() {
    let (yes, no, open) = (Some(true), Some(false), None);
    for (needed, further, code, is_complete) in [
        ([yes, yes], no, 0, true),
        ([yes, yes], open, 0, false),
        ([yes, open], yes, 2, false),
        ([no, open], open, 1, true),
    ] {
        let checks = needed.map(|answer| (true, answer));
        let checkup = Checkup::new(checks.into_iter().chain([(false, further)]));
        assert_eq!(
            (checkup.exit_code(), checkup.is_complete()),
            (code, is_complete),
            "{needed:?}, {further:?}"
        );
    }
}
