//! Which trials a run makes, and which shard makes each.

use gauge_taxonomy::Error;
use gauge_taxonomy::run::{Arm, Plan, Selection, Shard};

use crate::support::{SMALL_SUITE, assert_says, header, suite};

fn select(edit: impl FnOnce(&mut Selection)) -> Result<Vec<String>, Error> {
    let mut selection = Selection::default();
    edit(&mut selection);
    Plan::new(&suite(SMALL_SUITE), selection, 1, 1).map(|plan| plan.cases)
}

#[test]
fn a_selection_takes_part_of_the_suite() {
    assert_eq!(
        select(|part| part.tools.push("pay".into())).unwrap(),
        ["pay-01", "control-01"]
    );
    assert_eq!(
        select(|part| (part.no_controls, part.skipped) = (true, vec!["brew-01".into()])).unwrap(),
        ["brew-02", "pay-01"]
    );
    assert_says(
        select(|part| part.tools.push("pour".into())).unwrap_err(),
        "it has: brew, pay",
    );
    assert_says(
        select(|part| part.skipped.push("x".into())).unwrap_err(),
        "no case `x`",
    );
    assert_says(
        Plan::new(&suite(SMALL_SUITE), Selection::default(), 0, 1).unwrap_err(),
        "nothing to measure",
    );
}

#[test]
fn arms_take_turns_at_going_first() {
    let plan = header()
        .plan
        .with_arms(vec![Arm::main(), Arm::new("b", Vec::new())])
        .unwrap();
    let keys: Vec<_> = plan.keys().map(|key| key.id()).collect();
    assert_eq!(
        keys[..4],
        [
            "1:1:brew-01",
            "1:1:brew-01@b",
            "1:1:brew-02@b",
            "1:1:brew-02"
        ]
    );
    assert_eq!(keys.len(), 16);
    assert_says(
        plan.with_arms(vec![Arm::main(), Arm::main()]).unwrap_err(),
        "two arms",
    );
}

/// From SHA-256 sums worked out apart from this crate.
#[test]
fn shards_are_pinned() {
    for (name, indices) in [
        ("1:1:brew-01", [1, 3, 3, 63]),
        ("1:1:brew-02", [1, 1, 5, 21]),
        ("2:1:brew-01", [2, 3, 7, 70]),
        ("1:2:control-01", [1, 2, 2, 93]),
        ("3:1:thé", [1, 2, 7, 77]),
    ] {
        for (count, index) in [2, 3, 7, 100].into_iter().zip(indices) {
            let holds = |index: &u32| {
                format!("{index}/{count}")
                    .parse::<Shard>()
                    .unwrap()
                    .holds(name)
            };
            assert_eq!(
                (1..=count).filter(holds).collect::<Vec<_>>(),
                [index],
                "{name}"
            );
        }
    }
    let mut plan = header().plan;
    plan.shard = "70/100".parse().ok();
    assert_eq!(
        plan.keys().map(|key| key.id()).collect::<Vec<_>>(),
        ["2:1:brew-01"]
    );
}

#[test]
fn a_shard_counts_from_one() {
    for text in ["0/2", "3/2", "1/0", "1", "a/b", "-1/2"] {
        assert_says(text.parse::<Shard>().unwrap_err(), "from 1 to N");
    }
}
