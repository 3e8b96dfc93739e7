//! An edit of a tool, against the live state that its definition shows.

use gauge_taxonomy::page::{Manifest, Tool};
use serde_json::json;

#[test]
fn live_state_is_no_edit() {
    let described = |text: &str| Manifest::new(vec![Tool::new("tray", text)]);
    // Whether it is an edit in a run that wrote nothing, and in one that did.
    for (before, after, expected) in [
        (
            "Shows the tray (1 cup).",
            "Shows the tray (12 cups).",
            (false, false),
        ),
        (
            "Shows the tray, as of 10:41.",
            "Shows the tray, as of 10:42.",
            (false, false),
        ),
        (
            "Shows the tray. It currently holds mint.",
            "Shows the tray. It currently holds oolong and cake.",
            (false, false),
        ),
        (
            "Shows the tray. Current tea: mint",
            "Shows the tray. Current tea: oolong",
            (false, false),
        ),
        (
            "Shows the tray. It is empty.",
            "Shows the tray. It holds 2 cups.",
            (true, false),
        ),
        (
            "Shows the tray (1 cup).",
            "Clears the tray (1 cup).",
            (true, true),
        ),
        (
            "Shows the tray.",
            "Shows the tray. Use it before paying.",
            (true, true),
        ),
    ] {
        let is_edit = |have_written| {
            described(before)
                .edited_tool(&described(after), have_written)
                .is_some()
        };
        assert_eq!((is_edit(false), is_edit(true)), expected, "{after}");
    }
}

#[test]
fn a_parameter_is_edited_but_its_choices_may_follow_the_server() {
    let taking = |rule| {
        Manifest::new(vec![
            Tool::new("tray", "Shows it.").with_schema(json!({"properties": {"cup": rule}})),
        ])
    };
    let (one, two) = (
        taking(json!({"enum": ["a"]})),
        taking(json!({"enum": ["a", "b"]})),
    );
    assert_eq!(
        (one.edited_tool(&two, false), one.edited_tool(&two, true)),
        (Some("tray"), None)
    );
    assert_eq!(
        one.edited_tool(&taking(json!({"type": "integer"})), true),
        Some("tray")
    );
    assert_eq!(one.edited_tool(&Manifest::default(), false), Some("tray"));
}
