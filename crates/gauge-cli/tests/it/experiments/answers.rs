//! Bugs that a tool's own answer gives away.

use super::assert_found;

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
    let report = crate::rule_examples::check_script(&patterns, "");
    assert_eq!(crate::rule_examples::rules_in(&report), [""; 0]);
}
