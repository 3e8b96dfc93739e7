//! The filters, limits and views of a reader.

use super::assert_found;
use crate::rule_examples::{check_script, rules_in};

const LAMPS: &str = r#"
const lamps = [["l-1", "Arc", true, 1], ["l-2", "Globe", false, 4], ["l-3", "Spot", true, 60], ["l-4", "Tube", true, 70]]
  .map(([id, name, inStock, rating]) => ({ id, name, inStock, rating }));"#;

#[test]
fn a_flag_a_floor_and_a_length_that_filter_nothing_are_found() {
    for (argument, filter) in [
        (
            r#"inStockOnly: { type: "boolean" }"#,
            "(lamp) => !value || lamp.inStock",
        ),
        (
            r#"minRating: { type: "number" }"#,
            "(lamp) => lamp.rating >= value",
        ),
        (
            r#"maxResults: { type: "integer" }"#,
            "(_, index) => index < value",
        ),
    ] {
        let (name, _) = argument.split_once(':').unwrap();
        let script = format!(
            r#"{LAMPS} reader("list_lamps", {{ {argument} }}, ({{ {name}: value }}) => lamps.filter({filter}));"#
        );
        assert_found(&script, [filter, "Boolean"], "proof/ignored-argument");
    }
}

#[test]
fn a_number_that_the_answer_tells_otherwise_from_both_sides_is_ignored() {
    let script = r#"
reader("get_quote", { days: { type: "integer" } }, ({ days }) => {
  const length = days || 7;
  return { days: length, price: 20 * length, extras: ["Towel"] };
});"#;
    assert_found(script, ["days || 7", "7 || days"], "proof/ignored-argument");
}

#[test]
fn a_reader_that_opens_the_view_of_another_item_is_found() {
    let script = format!(
        r#"{LAMPS} reader("list_lamps", {{}}, () => lamps);
reader("view_lamp", {{ id: {{ type: "string" }} }}, ({{ id }}) => {{
  if (!lamps.some((lamp) => lamp.id === id)) throw new Error("Unknown");
  return (show(lamps.find((one) => one.id === id).name), `Opened ${{id}}`);
}});"#
    );
    assert_found(
        &script,
        ["one.id === id", "one.id !== id"],
        "proof/wrong-item",
    );
}

#[test]
fn a_record_of_another_id_is_found_with_no_list_of_the_records() {
    let script = format!(
        r#"{LAMPS} reader("get_lamp", {{ lampId: {{ type: "string", examples: ["l-1"] }} }}, ({{ lampId }}) =>
  lamps.find(({{ id }}) => id === lampId) ?? {{ error: "Unknown" }});
reader("get_maker", {{ lampId: {{ type: "string", examples: ["l-1"] }} }}, ({{ lampId }}) => ({{ id: "m-" + lampId.at(-1), name: "Lux" }}));"#
    );
    assert_found(
        &script,
        ["id === lampId", "id !== lampId"],
        "proof/wrong-item",
    );
}

#[test]
fn a_search_that_finds_nothing_is_given_a_name_that_another_tool_lists() {
    let script = format!(
        r#"{LAMPS} reader("list_lamps", {{}}, () => lamps);
reader("search_lamps", {{ query: {{ type: "string", examples: ["something bright", "for a desk", "cheap"] }} }}, ({{ query }}) =>
  !query ? [] : lamps.filter(({{ name }}) => name === query));"#
    );
    assert_found(&script, ["!query ?", "query ?"], "proof/always-empty");
}

#[test]
fn a_reader_whose_id_comes_of_one_record_is_given_those_of_a_list_too() {
    let script = format!(
        r#"{LAMPS} reader("get_featured_lamp", {{}}, () => lamps[0]);
reader("list_lamps", {{}}, () => lamps);
reader("get_lamp_label", {{ lampId: {{ type: "string" }} }}, ({{ lampId }}) => {{
  const index = lamps.findIndex(({{ id }}) => id === lampId);
  if (index < 0) throw new Error("Unknown");
  return {{ label: lamps[index].name, size: "A6" }};
}}, {{ description: "Gives the label of the lamp from get_featured_lamp" }});"#
    );
    assert_found(
        &script,
        ["lamps[index]", "lamps[(index + 1) % 4]"],
        "proof/wrong-item",
    );
}

#[test]
fn a_reader_with_no_answer_does_not_pass_because_its_page_changed_during_its_trial() {
    // Only a page that is not instrumented, as that of a trial, changes during the call.
    let script = r#"
const isATrial = !(Symbol.for("webmcp-gauge instrument") in window);
reader("get_lamp", {}, () => (isATrial && show("Ready"), { name: "Arc", watts: 40 }));"#;
    assert_found(
        script,
        [r#"name: "Arc", watts: 40"#, ""],
        "proof/always-empty",
    );
}

#[test]
fn a_threshold_is_not_ignored_because_all_items_lie_above_our_numbers() {
    let script = r#"
const houses = [["Mill", 400000], ["Barn", 650000], ["Loft", 900000]];
show("All");
tool("apply_filters", { city: { enum: ["Bern"] }, minPrice: { type: "number", default: 0 } }, ({ city, minPrice = 0 }) => {
  show(city + houses.filter(([, price]) => price >= minPrice).join(" "));
  return "Applied";
});"#;
    assert_found(
        script,
        ["price >= minPrice", "price >= 0 * minPrice"],
        "proof/ignored-argument",
    );
}

#[test]
fn a_reader_with_a_required_limit_may_have_nothing_to_list() {
    let script = r#"{
const tasks = [{ title: "Rent", isLate: false }, { title: "Tax", isLate: false }];
reader("list_overdue", { limit: { type: "integer" } }, ({ limit }) => tasks.filter(({ isLate }) => isLate).slice(0, limit));
}"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}

#[test]
fn a_new_item_may_lie_past_the_end_of_a_full_page() {
    let script = r#"
const tasks = Array.from({ length: 25 }, (_, index) => ({ id: `t-${index}`, title: `Chore ${index}` }));
reader("list_tasks", {}, () => tasks.slice(0, 20));
tool("add_task", { title: { type: "string" } }, ({ title }) => (show(`${tasks.push({ id: "t-new", title })} tasks`), "Added"));"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}

#[test]
fn a_floor_of_zero_must_leave_something() {
    let script = format!(
        r#"{LAMPS}
reader("summarize_lamps", {{ minRating: {{ type: "number", default: undefined }} }}, ({{ minRating }}) => {{
  const found = minRating == null ? lamps : lamps.filter((lamp) => lamp.rating >= minRating);
  return found.length ? {{ lamps: found.length, best: found.at(-1).name, rating: found.at(-1).rating }} : {{ summary: "Keine Treffer" }};
}});"#
    );
    assert_found(
        &script,
        ["lamp.rating >=", "lamp.stars >="],
        "proof/ignored-argument",
    );
    let below_zero = script.replace("inStock, rating })", "inStock, rating: -rating })");
    assert_eq!(rules_in(&check_script(&below_zero, "")), [""; 0]);
}

#[test]
fn a_floor_that_lies_below_every_item_finds_them_all() {
    let script = r#"
const prices = [300000, 380000];
reader("get_price_stats", { minPrice: { type: "number", default: undefined } }, ({ minPrice = 0 }) => {
  const found = prices.filter((price) => price >= minPrice);
  return { count: found.length, lowestPrice: found[0], outliers: [] };
});"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}

#[test]
fn a_duration_or_a_counter_beside_the_list_hides_no_idle_filter() {
    for figure in ["tookMs: performance.now()", "request: `r-${++requests}`"] {
        let script = format!(
            r#"{LAMPS} let requests = 0;
reader("list_lamps", {{ inStock: {{ type: "boolean" }} }}, ({{ inStock }}) => ({{ {figure}, lamps: lamps.filter((lamp) => lamp.inStock === inStock) }}));"#
        );
        let report = check_script(&script, "");
        assert_eq!(report["site"]["tools"][0]["status"], "proven", "{figure}");
        assert_found(
            &script,
            ["lamp.inStock === inStock", "lamp"],
            "proof/ignored-argument",
        );
    }
}

#[test]
fn an_argument_may_bear_only_on_a_figure_that_varies() {
    let script = r#"
reader("roll_die", { die: { enum: ["d6", "d20"] } }, ({ die }) => ({ roll: Math.ceil(Math.random() * die.slice(1)), dice: ["d6", "d20"] }));"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}
