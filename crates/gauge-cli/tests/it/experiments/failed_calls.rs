//! Calls that fail, and change the app's data all the same.

use super::assert_found;
use crate::rule_examples::{check_script, rules_in};

#[test]
fn a_crash_on_an_unknown_id_that_breaks_later_calls_is_found() {
    let script = r#"
const teas = [{ id: "t-1", name: "Sencha" }, { id: "t-2", name: "Assam" }], cart = [];
const find = (id) => teas.find((tea) => tea.id === id);
reader("list_teas", {}, () => teas);
tool("add_to_cart", { teaId: { type: "string" } }, ({ teaId }) => {
  if (!find(teaId)) throw new Error("No such tea");
  cart.push(teaId);
  return (show(cart.map((id) => find(id).name)), "Added");
});"#;
    let guard = r#"if (!find(teaId)) throw new Error("No such tea");"#;
    assert_found(script, [guard, ""], "proof/failure-with-effect");
    let crashes_first = script.replace(guard, "find(teaId).name;");
    assert_eq!(rules_in(&check_script(&crashes_first, "")), [""; 0]);
}

#[test]
fn a_refusal_in_its_own_words_may_mark_its_item() {
    let script = r#"
const orders = [{ id: "o-1", state: "open" }, { id: "o-2", state: "open" }];
reader("list_orders", {}, () => orders);
tool("ship_order", { orderId: { type: "string" } }, ({ orderId }) => {
  const order = orders.find((one) => one.id === orderId);
  if (!order) throw new Error("No such order");
  order.state = "declined";
  throw new Error("The carrier has declined it");
});"#;
    assert_eq!(rules_in(&check_script(script, "")), ["call/no-arguments"]);
}

#[test]
fn a_handler_that_gives_up_on_a_text_of_ours_has_not_ignored_the_rest() {
    let script = r#"
const sizes = { Meter: 1, Elle: 0.6 };
reader("convert", { from: { type: "string" }, amount: { type: "number" } }, (input) =>
  sizes[input.from] ? { meter: input.amount * sizes[input.from] } : { stand: "Gibt es hier so nie", einheiten: 2 });"#;
    let report = check_script(script, "");
    assert_eq!(rules_in(&report), [""; 0]);
    assert_eq!(report["site"]["tools"][0]["status"], "unproven");
}

#[test]
fn a_form_that_is_reset_before_it_answers_is_a_fault() {
    let script = r#"
document.body.insertAdjacentHTML("beforeend", `<form toolname=add_link tooldescription="Adds a link" toolautosubmit><input name=title required toolparamdescription="Its title"><button>Add</button></form>`);
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  show(event.target.elements.title.value);
  event.respondWith(Promise.resolve("Added"));
};"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
    let broken = script.replace(
        "event.respondWith(",
        "event.target.reset(); event.respondWith(",
    );
    let report = check_script(&broken, "");
    assert_eq!(rules_in(&report), ["call/exec-error"]);
    let fix = report["findings"][0]["fix"].as_str().unwrap();
    assert!(fix.contains("reset the form only after"), "{fix}");
}

#[test]
fn success_for_a_title_that_names_nothing_is_a_hidden_failure() {
    let script = r#"
let talks = [];
tool("add_talk", { title: { type: "string" } }, ({ title }) => (talks.push(title), show(talks.join(", ")), "OK"));
tool("remove_talk", { title: { type: "string" } }, ({ title }) => {
  if (title && !talks.includes(title)) return { error: "Unknown" };
  if (!title) return { error: "No title" };
  show((talks = talks.filter((talk) => talk !== title)).join(", "));
  return `Removed ${title}`;
});"#;
    assert_found(
        script,
        [r#"{ error: "Unknown" }"#, "`Removed ${title}`"],
        "proof/hidden-failure",
    );
}

#[test]
fn a_misnamed_option_is_found_in_a_tool_that_refuses_every_call() {
    let script = r#"
reader("get_clearance", { fitness: { enum: ["low", "high"], default: undefined } }, (given) =>
  given.fitness ? { level: given.fitness.length } : { error: "No profile" });"#;
    let broken = script.replace("given.fitness ?", "given.fitnessLevel ?");
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
    assert!(rules_in(&check_script(&broken, "")).contains(&"proof/misnamed-argument"));
}

const PLANTS: &str = r#"
const plants = [{ id: "p-1", name: "Fern", isWet: false }, { id: "p-2", name: "Palm", isWet: false }], bin = [];
const found = (plant) => { if (!plant) throw new Error("Plant not found"); return plant };
reader("list_plants", {}, () => plants);
reader("get_plant", { id: { type: "string" } }, ({ id }) => found(plants.find((plant) => plant.id === id)));
tool("toggle_plant", { plantId: { type: "string" } }, ({ plantId }) => {
  const plant = found(plants.find(({ id }) => id === plantId));
  return (show(`${plant.name} ${(plant.isWet = !plant.isWet)}`), "OK");
});"#;

#[test]
fn a_tool_that_does_not_know_the_id_which_its_list_gives_is_found() {
    let by_place = ["plants.find(({ id }) => id === plantId)", "plants[plantId]"];
    assert_found(PLANTS, by_place, "proof/wrong-item");
    let report = check_script(&PLANTS.replace("plant.id === id", "plant.key === id"), "");
    assert_eq!(rules_in(&report), ["call/no-arguments", "proof/wrong-item"]);
}

#[test]
fn a_tool_for_other_items_or_for_another_user_may_refuse_a_listed_id() {
    let more = r#"
tool("restore_plant", { id: { type: "string" } }, ({ id }) => found(bin.find((plant) => plant.id === id)));
reader("get_binned_plant", { id: { type: "string" } }, ({ id }) => found(bin.find((plant) => plant.id === id)));
tool("delete_plant", { id: { type: "string" } }, ({ id }) => { throw new Error("Nur für Gärtner") });"#;
    let report = check_script(&format!("{PLANTS}{more}"), "");
    assert_eq!(rules_in(&report), ["call/no-arguments"; 3]);
}
