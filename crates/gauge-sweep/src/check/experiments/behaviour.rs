//! What a tool's calls have in common, which is what a baseline keeps of them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use gauge_taxonomy::page::without_ids;
use gauge_taxonomy::site::Proof;
use gauge_taxonomy::trial::{ChangeKind, Execution, Request};
use gauge_taxonomy::words::looks_like_analytics;
use serde_json::Value;

use super::answer::{Answer, as_text, leaves};

const ROOT: &str = "result";
const DEEPEST: usize = 5;
const MOST_PLACES: usize = 200;

/// One place in a tool's results, such as `result.items[].name`.
#[derive(Default)]
struct Place {
    parent: String,
    /// How often it was there. The items of one list count once.
    times: usize,
    /// How often it held a value, counting each item of a list.
    values: usize,
    types: BTreeSet<&'static str>,
}

/// The calls of one tool that have worked.
#[derive(Default)]
pub(super) struct Calls {
    count: usize,
    empty: usize,
    places: BTreeMap<String, Place>,
    /// How many of the calls made each kind of change.
    changes: BTreeMap<&'static str, usize>,
    /// How many of the calls made each request.
    requests: BTreeMap<String, usize>,
}

impl Calls {
    pub(super) fn add(&mut self, arguments: &Value, execution: &Execution, answer: &Answer) {
        self.count += 1;
        self.empty += usize::from(answer.is_empty());
        // The browser answers in the place of a tool that leaves its page, and a long answer is cut.
        if !execution.navigated && !answer.is_cut() {
            self.add_values(ROOT.to_owned(), "", &[&answer.0], 0);
        }
        let changes = execution.changes.iter();
        for change in BTreeSet::from_iter(changes.filter_map(|change| name_of(&change.kind))) {
            *self.changes.entry(change).or_default() += 1;
        }
        let own = execution.activity.requests.iter().filter(|request| {
            request.is_to_own_server() && !request.idle && !looks_like_analytics(&request.url)
        });
        for route in BTreeSet::from_iter(own.map(|request| route_of(request, arguments))) {
            *self.requests.entry(route).or_default() += 1;
        }
    }

    fn add_values(&mut self, path: String, parent: &str, values: &[&Value], depth: usize) {
        let is_full = self.places.len() >= MOST_PLACES && !self.places.contains_key(&path);
        if values.is_empty() || depth > DEEPEST || is_full {
            return;
        }
        let place = self.places.entry(path.clone()).or_default();
        place.parent = parent.to_owned();
        place.times += 1;
        place.values += values.len();
        place
            .types
            .extend(values.iter().map(|value| type_of(value)));
        for value in values {
            match value {
                Value::Array(items) => self.add_values(
                    format!("{path}[]"),
                    &path,
                    &Vec::from_iter(items),
                    depth + 1,
                ),
                Value::Object(fields) if fields.keys().all(|key| is_a_field_name(key)) => {
                    for (key, field) in fields {
                        self.add_values(format!("{path}.{key}"), &path, &[field], depth + 1);
                    }
                }
                Value::Object(map) => self.add_values(
                    format!("{path}[]"),
                    &path,
                    &Vec::from_iter(map.values()),
                    depth + 1,
                ),
                _ => {}
            }
        }
    }

    /// True if every result had this place. The outermost list need only have had items once, as a search may find nothing.
    fn is_always_there(&self, path: &str) -> bool {
        let place = &self.places[path];
        let Some(parent) = self.places.get(&place.parent) else {
            return true;
        };
        let is_an_outermost_item = path.ends_with("[]") && !place.parent.contains("[]");
        (is_an_outermost_item || place.times == parent.values)
            && self.is_always_there(&place.parent)
    }

    /// `data` has the texts in the site's lists. A key that is one of them is data too, as in a count for each category.
    pub(super) fn describe(self, proof: &mut Proof, data: &HashSet<String>) {
        for (path, place) in &self.places {
            let kind = match Vec::from_iter(&place.types)[..] {
                [only] if *only != "null" => only,
                _ => "any",
            };
            let mut keys = path
                .split('.')
                .skip(1)
                .map(|key| key.trim_end_matches("[]"));
            let is_a_field = !keys.any(|key| data.contains(&key.to_lowercase()));
            let behaviour = if is_a_field && self.is_always_there(path) {
                &mut proof.behaviour
            } else {
                &mut proof.at_times
            };
            behaviour.result.insert(path.clone(), kind.to_owned());
        }
        for (route, times) in self.requests {
            let behaviour = if times == self.count {
                &mut proof.behaviour
            } else {
                &mut proof.at_times
            };
            behaviour.requests.insert(route);
        }
        proof.behaviour.empty = self.count > 0 && self.empty == self.count;
        for (change, times) in self.changes {
            // A page that has only just loaded may change by itself during one call.
            let behaviour = if times > 1 || self.count == 1 {
                &mut proof.behaviour
            } else {
                &mut proof.at_times
            };
            behaviour.changes.insert(change.to_owned());
        }
    }
}

fn name_of(change: &ChangeKind) -> Option<&'static str> {
    match change {
        ChangeKind::Dom | ChangeKind::Url | ChangeKind::Canvas | ChangeKind::Style => Some("page"),
        ChangeKind::Storage => Some("storage"),
        ChangeKind::Download => Some("download"),
        _ => None,
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// False for a key that is more likely an id, a date or a title.
pub(super) fn is_a_field_name(key: &str) -> bool {
    let is_plain = key
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || "_$@".contains(letter));
    is_plain && key.matches(char::is_numeric).count() <= 1 && !key.starts_with(char::is_numeric)
}

/// Such as `PUT /api/notes/…`, with no id and no argument in it.
fn route_of(request: &Request, arguments: &Value) -> String {
    let address = url::Url::parse(&request.url).ok();
    let path = address.as_ref().map_or("/", url::Url::path);
    let given = Vec::from_iter(
        leaves(arguments)
            .into_iter()
            .map(|leaf| as_text(leaf.value)),
    );
    let steps = path.split('/').map(|step| {
        if !step.is_empty() && given.iter().any(|value| value == step) {
            "…"
        } else {
            step
        }
    });
    without_ids(&format!(
        "{} {}",
        request.method,
        Vec::from_iter(steps).join("/")
    ))
}

#[cfg(test)]
mod tests {
    use gauge_taxonomy::trial::Change;
    use serde_json::json;

    use super::*;

    fn fields_of(results: &[Value]) -> Vec<String> {
        let (mut calls, mut proof) = (Calls::default(), Proof::default());
        for result in results {
            let execution = Execution::returned(result.clone());
            calls.add(&json!({}), &execution, &Answer::of(&execution));
        }
        calls.describe(&mut proof, &HashSet::from(["kitchen".to_owned()]));
        proof.behaviour.result.into_keys().skip(1).collect()
    }

    #[test]
    fn only_what_every_result_has_is_kept_and_no_key_that_is_data() {
        for (results, fields) in [
            (
                vec![json!([{"id": 1, "note": "x"}, {"id": 2}]), json!([])],
                "result[] result[].id",
            ),
            (
                vec![json!({"a": 1, "b": 2}), json!({"a": null})],
                "result.a",
            ),
            (
                vec![json!([{"tags": ["x"]}, {"tags": []}])],
                "result[] result[].tags",
            ),
            (
                vec![json!({"g-1": {"count": 2}})],
                "result[] result[].count",
            ),
            (vec![json!({"kitchen": 2, "total": 2})], "result.total"),
        ] {
            assert_eq!(fields_of(&results).join(" "), fields);
        }
    }

    #[test]
    fn a_change_that_only_one_of_several_calls_has_met_is_not_kept() {
        let mut changing = Execution::returned(json!("OK"));
        changing
            .changes
            .push(Change::new(ChangeKind::Dom, "the feed"));
        let still = Execution::returned(json!("OK"));
        for (executions, is_kept) in [
            (vec![&changing], true),
            (vec![&changing, &still], false),
            (vec![&changing, &still, &changing], true),
        ] {
            let (mut calls, mut proof) = (Calls::default(), Proof::default());
            for execution in executions {
                calls.add(&json!({}), execution, &Answer::of(execution));
            }
            calls.describe(&mut proof, &HashSet::new());
            assert_eq!(proof.behaviour.changes.contains("page"), is_kept);
            assert_eq!(proof.at_times.changes.contains("page"), !is_kept);
        }
    }

    #[test]
    fn a_route_holds_no_origin_no_id_and_no_argument() {
        let request = Request::new("PUT", "http://localhost:3000/api/lists/71/items/blue-ink");
        assert_eq!(
            route_of(&request, &json!({"item": "blue-ink"})),
            "PUT /api/lists/…/items/…"
        );
    }
}
