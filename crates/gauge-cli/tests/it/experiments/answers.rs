//! Bugs that a tool's own answer gives away.

use super::assert_found;
use crate::rule_examples::{check_script, rules_in};

#[test]
fn the_text_beside_structured_content_is_read_too() {
    let script = r#"
const shop = { contact: { phone: "555 0100", town: "Leeds" } };
reader("get_contact", {}, () => ({
  content: [{ type: "text", text: `Phone: ${shop.contact.phone}` }],
  structuredContent: shop.contact,
}));"#;
    let bug = ["shop.contact.phone", "shop.phone"];
    assert_found(script, bug, "proof/missing-value");
}

#[test]
fn a_number_that_the_answer_always_repeats_is_ignored_whatever_its_texts_hold() {
    let script = r#"
const quote = (days) => ({ days, terms: "From 1 to 2 people, 0 pets, 20 or 50 kg", price: 4 * days });
tool("make_quote", { days: { type: "integer", examples: [7] } }, ({ days }) => {
  show(`Quoted for ${days} days`);
  return quote(days);
});"#;
    let bug = ["return quote(days)", "return quote(7)"];
    assert_found(script, bug, "proof/ignored-argument");
}

#[test]
fn a_reader_may_not_answer_an_unknown_id_with_a_listed_item() {
    let script = r#"
const tours = [{ id: "t-1", agency: "Northern Trails" }, { id: "t-2", agency: "Delta Voyages" }];
reader("list_tours", {}, () => tours);
reader("verify_agency", { tourId: { type: "string" } }, ({ tourId }) => {
  const tour = tours.find(({ id }) => id === tourId);
  return tour ? { agency: tour.agency, verified: true } : { verified: false, nearest: tours[0].agency };
});"#;
    let bug = ["=== tourId)", "=== tourId) ?? tours[0]"];
    assert_found(script, bug, "proof/hidden-failure");
}

const CARDS: &str = r#"
let cards = ["Draft", "Review", "Print"].map((title, rank) => ({ id: `c-${rank}`, title, rank }));
const paint = () => show(cards.map(({ title }) => title).join());
paint();
const find = (id) => cards.find((card) => card.id === id) ?? (() => { throw new Error("No such card"); })();
reader("list_cards", {}, () => cards);"#;

#[test]
fn an_edit_may_not_answer_with_another_listed_record() {
    let tool = r#"
tool("update_card", { id: { type: "string" }, title: { type: "string" } }, ({ id, title }) => {
  const old = find(id), card = { ...old, title: title || old.title };
  if (!title) throw new Error("No title");
  cards = cards.map((one) => (one === old ? card : one));
  paint();
  return { card };
});"#;
    let bug = ["...old,", "...cards[(old.rank + 1) % 3],"];
    assert_found(&format!("{CARDS}{tool}"), bug, "proof/wrong-item");
}

#[test]
fn a_removal_of_another_item_is_found_although_the_rest_are_numbered_anew() {
    let tool = r#"
tool("delete_card", { id: { type: "string" } }, ({ id }) => {
  const gone = find(id);
  cards = cards.filter((card) => card !== gone).map((card, rank) => ({ ...card, rank }));
  paint();
  return `Deleted ${id}`;
});"#;
    let bug = [
        "gone = find(id)",
        "gone = cards[(find(id).rank + 1) % cards.length]",
    ];
    assert_found(&format!("{CARDS}{tool}"), bug, "proof/wrong-item");
}

#[test]
fn a_removal_has_to_work_without_its_option() {
    let script = r#"
let cart = [{ sku: "tea-1", units: 3 }, { sku: "tea-2", units: 3 }];
const paint = () => show(JSON.stringify(cart));
paint();
reader("get_cart", {}, () => cart);
tool("remove_from_cart", { sku: { type: "string" }, units: { type: "integer", minimum: 1, default: 99 } }, ({ sku, units }) => {
  const line = cart.find((one) => one.sku === sku);
  if (!line) throw new Error("Not in the cart");
  line.units -= units ?? line.units;
  cart = cart.filter((one) => one.units > 0);
  paint();
  return { success: true, sku };
});"#;
    assert_found(script, ["?? line.units", "?? 0"], "proof/no-effect");
}

const RECIPES: &str = r#"
const recipes = ["Green Curry", "Pasta Bake", "Lentil Soup"].map((name, id) => ({ id, name }));
reader("search_recipes", { query: { type: "string" } }, ({ query }) =>
  recipes.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase())));"#;

#[test]
fn a_search_finds_a_name_as_its_own_answer_spells_it() {
    let bug = ["query.toLowerCase()", "query"];
    assert_found(RECIPES, bug, "proof/ignored-argument");
}

#[test]
fn a_bracket_in_a_query_is_no_pattern() {
    assert_found(RECIPES, [".includes(", ".match("], "proof/crash");
    let patterns = RECIPES.replace(".includes(", ".match(").replace(
        r#"type: "string""#,
        r#"type: "string", description: "A regular expression""#,
    );
    let report = check_script(&patterns, "");
    assert_eq!(rules_in(&report), [""; 0]);
}

#[test]
fn a_reader_may_not_repeat_one_number_whatever_it_is_given() {
    let script = r#"
const quote = (days) => ({ id: Math.random().toString(36), trip: { days }, plans: [{ price: 4 * days }] });
reader("get_quote", { days: { type: "integer", examples: [7] } }, ({ days }) => ({ ...quote(days), note: `For ${days > 9 ? "long" : "short"} trips` }));"#;
    let bug = ["...quote(days)", "...quote(7)"];
    assert_found(script, bug, "proof/ignored-argument");
}

#[test]
fn a_refusal_may_quote_the_argument_that_the_handler_has_misnamed() {
    let script = r#"
const shops = [{ id: "s-1", name: "Corner Shop" }, { id: "s-2", name: "Market Hall" }];
reader("list_stores", {}, () => shops);
reader("get_stock", { store_id: { type: "string" } }, (input) => {
  const shop = shops.find(({ id }) => id === input.store_id);
  return shop ? { name: shop.name, stock: ["Tea"] } : `Error: Store ${input.store_id} not found`;
});"#;
    let broken = script.replace("=== input.store_id", "=== input.storeId");
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
    assert!(rules_in(&check_script(&broken, "")).contains(&"proof/misnamed-argument"));
}

#[test]
fn a_list_in_words_has_more_than_its_separators_on_a_page_that_logs_its_calls() {
    let script = r#"
const guests = ["Asha", "Bo"];
show(guests);
tool("add_person", { name: { type: "string" } }, ({ name }) => {
  if (!name) throw new Error("No name");
  guests.push(name);
  show(guests);
  return "Added";
});
reader("get_balances", {}, () => {
  document.body.appendChild(document.createElement("p")).textContent = "Called get_balances";
  return guests.map((name) => { return `${name} owes nothing` }).join("\n");
});"#;
    assert_found(
        script,
        ["return `${name}", "`${name}"],
        "proof/always-empty",
    );
}

const TASKS: &str = r#"
let tasks = [], last = 0;
const paint = (fresh) => (document.querySelector("output").innerHTML = tasks.map(({ id, text }) => `<p class="${id === fresh ? "fresh" : ""}">${text}`).join(""));
const find = (id) => tasks.find((task) => task.id === id) ?? (() => { throw new Error(`No task found with ID ${id}`); })();
reader("get_tasks", {}, () => ({ tasks }));
tool("add_task", { text: { type: "string" } }, ({ text }) => {
  if (!text) throw new Error("No text");
  tasks.push({ id: ++last, text, completed: false });
  paint(last);
  return { message: `Added task (ID: ${last}).` };
});"#;

#[test]
fn an_id_in_a_message_is_the_creators_own() {
    let tool = r#"
tool("delete_task", { id: { type: "number" } }, ({ id }) => {
  if (!tasks.splice(tasks.indexOf(find(id)), 1).length) throw new Error(`No task found with ID ${id}`);
  paint();
  return "Deleted";
});"#;
    let script = format!("{TASKS}{tool}");
    let broken = script.replace("tasks.indexOf(find(id))", "id");
    assert_eq!(rules_in(&check_script(&script, "")), [""; 0]);
    assert!(rules_in(&check_script(&broken, "")).contains(&"proof/wrong-item"));
}

#[test]
fn an_item_that_is_reported_as_cleared_is_listed_no_more() {
    let tools = r#"
tool("update_task", { id: { type: "number" }, completed: { type: "boolean" } }, ({ id, completed }) => ((find(id).completed = completed), paint(id), "Updated"));
tool("clear_completed_tasks", {}, () => {
  const cleared_tasks = tasks.filter((task) => task.completed);
  tasks = tasks.filter((task) => !task.completed);
  paint();
  return { cleared_tasks };
});"#;
    let bug = [
        "tasks = tasks.filter((task) => !",
        "tasks.filter((task) => !",
    ];
    assert_found(&format!("{TASKS}{tools}"), bug, "proof/stale-reader");
}
