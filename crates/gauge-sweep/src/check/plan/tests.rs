//! The planner's choices, for sites that are only described.

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::TrialKey;
use gauge_taxonomy::site::Options;
use gauge_taxonomy::suite::Example;
use gauge_taxonomy::trial::{Call, CallRecord, Execution, Role, Step, TrialRecord};
use serde_json::{Value, json};

use super::{Attempt, Explorer, PageView};

const TOMORROW: &str = "2030-01-02";

/// A tool's name, its required parameters, and its handler. A name that ends in `_form` is a form's.
type Described = (&'static str, Value, fn(&Value) -> Value);

fn trial(attempt: &Attempt, manifest: &Manifest, site: &[Described]) -> TrialRecord {
    let mut made: Vec<CallRecord> = Vec::new();
    let mut ending = None;
    for expected in attempt.case.calls() {
        let tool = manifest.tool(&expected.tool).unwrap();
        let expected = expected
            .with_results(&Vec::from_iter(&made), "marked")
            .unwrap();
        let call = Example::make(&expected, tool, "", TOMORROW).unwrap().call;
        let (.., handler) = site.iter().find(|(name, ..)| *name == tool.name).unwrap();
        let execution = Execution::returned(handler(&call.arguments));
        ending = Some(Call::new(&call, Some(tool), &execution).ending());
        made.push(CallRecord::new(call, Role::Expected, Some(execution)));
    }
    let mut record = TrialRecord::new(
        TrialKey::new("main", 1, 1, ""),
        attempt.case.tool(),
        ending.unwrap(),
    );
    let mut step = Step::new(Default::default());
    step.made = made;
    record.steps.push(step);
    record
}

/// The last call of each attempt, in the order in which they are made.
fn calls_on(site: &[Described], options: Value) -> Vec<String> {
    let tools = site.iter().map(|(name, properties, _)| {
        let required = Vec::from_iter(properties.as_object().unwrap().keys());
        let form = name.ends_with("_form").then(|| json!({"autoSubmit": true}));
        json!({"name": name, "form": form, "inputSchema": {"type": "object", "properties": properties, "required": required}})
    });
    let manifest = Manifest::from_json(&Value::from_iter(tools).to_string()).unwrap();
    let options: Options = serde_json::from_value(options).unwrap();
    let mut explorer = Explorer::new("/", TOMORROW, &options, false);
    explorer.add_page("/", None, Vec::new(), PageView::new(&manifest, &[]));
    let mut calls = Vec::new();
    loop {
        let round = explorer.next_round();
        if round.is_empty() {
            return calls;
        }
        for attempt in round {
            let record = trial(&attempt, &manifest, site);
            let last = &record.made().next_back().unwrap().call;
            calls.push(format!("{} {}", last.tool, last.arguments));
            explorer.learn(attempt, record, None);
        }
    }
}

fn library() -> [Described; 3] {
    let id = || json!({"bookId": {"type": "string"}});
    [
        ("remove_book", id(), |_| json!("Removed")),
        (
            "get_book",
            id(),
            |given| json!({"id": given["bookId"], "title": "Tides"}),
        ),
        ("list_books", json!({}), |_| json!([{"id": "b-7"}])),
    ]
}

#[test]
fn what_is_read_feeds_the_other_calls_and_what_undoes_goes_last() {
    let (list, get, remove) = (
        "list_books {}",
        r#"get_book {"bookId":"b-7"}"#,
        r#"remove_book {"bookId":"b-7"}"#,
    );
    for (options, calls) in [
        (json!({}), vec![list, get, remove]),
        (json!({"skippedTools": ["remove_*"]}), vec![list, get]),
        (json!({"tools": ["get_book"]}), vec![list, get]),
        (
            json!({"tools": ["get_book"], "arguments": {"get_book": {"bookId": "b-9"}}}),
            vec![list, r#"get_book {"bookId":"b-9"}"#],
        ),
    ] {
        assert_eq!(calls_on(&library(), options.clone()), calls, "{options}");
    }
}

#[test]
fn a_value_that_a_refusal_offers_is_tried_next() {
    let site: [Described; 1] = [("get_room", json!({"room": {"type": "string"}}), |given| {
        if given["room"] == "hall" {
            json!({"seats": 40})
        } else {
            json!({"error": "Valid rooms: hall, attic"})
        }
    })];
    assert_eq!(
        calls_on(&site, json!({}))[1..],
        [r#"get_room {"room":"hall"}"#]
    );
}

#[test]
fn a_tool_that_refuses_everything_is_given_up() {
    let site: [Described; 1] = [(
        "get_room",
        json!({"floor": {"type": "integer"}}),
        |_| json!({"error": "No"}),
    )];
    assert!((2..=10).contains(&calls_on(&site, json!({})).len()));
}

#[test]
fn an_edit_waits_for_a_form_that_adds_a_record_to_a_chosen_store() {
    let site: [Described; 3] = [
        ("update_item", json!({"itemId": {"type": "string"}}), |_| {
            json!("Saved")
        }),
        (
            "add_item_form",
            json!({"storeId": {"type": "string", "enum": ["s-1", "s-2"]}}),
            |_| json!("Added"),
        ),
        (
            "list_items",
            json!({}),
            |_| json!([{"id": "i-7", "storeId": "s-1"}]),
        ),
    ];
    let calls = calls_on(&site, json!({}));
    let tools = Vec::from_iter(calls.iter().filter_map(|call| call.split(' ').next()));
    assert_eq!(tools, ["list_items", "add_item_form", "update_item"]);
}
