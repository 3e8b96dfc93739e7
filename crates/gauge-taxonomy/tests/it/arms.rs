//! What a judge sees of a patched page.

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::{Arm, Patch};
use serde_json::Value;

use crate::support::tea_room;

fn patch(tool: &str, edit: impl FnOnce(&mut Patch)) -> Patch {
    let mut patch = Patch::of(tool);
    edit(&mut patch);
    patch
}

fn names(manifest: &Manifest) -> Vec<&str> {
    manifest
        .tools
        .iter()
        .map(|tool| tool.name.as_str())
        .collect()
}

#[test]
fn calls_are_scored_under_the_names_and_hints_of_the_page() {
    let arm = Arm::new(
        "other",
        vec![
            patch("brew", |patch| {
                (patch.rename, patch.input_schema) = (Some("steep".into()), Some(Value::Null))
            }),
            patch("menu", |patch| patch.annotations = Some(Default::default())),
            patch("order", |patch| patch.add = true),
            patch("pay", |patch| patch.remove = true),
        ],
    );
    assert_eq!(
        serde_json::from_value::<Arm>(serde_json::to_value(&arm).unwrap()).unwrap(),
        arm
    );
    let patched = arm.apply(&tea_room().manifest);
    assert_eq!(names(patched.shown()), ["steep", "menu", "order", "pour"]);
    assert_eq!(names(patched.scored()), ["brew", "menu", "order", "pour"]);
    assert_eq!(patched.shown().tools[0].input_schema, None);
    assert!(!patched.shown().tools[1].is_read_only() && patched.scored().tools[1].is_read_only());
    assert_eq!(patched.page_name("steep"), "brew");
    assert_ne!(patched.page_name("brew"), "brew");
}
