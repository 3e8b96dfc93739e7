//! Lists that lack an item, lists in sentences, items that are named by their place, and searches that find little.

use super::assert_found;
use crate::rule_examples::{check_script, rules_in};

#[test]
fn a_list_that_grows_has_to_gain_the_new_item() {
    let script = r#"
const movies = [{ id: "m-1", title: "Metropolis" }, { id: "m-2", title: "Nosferatu" }];
const paint = () => show(movies.map(({ title }) => title).join());
paint();
reader("list_movies", {}, () => movies.slice(0));
tool("add_movie", { title: { type: "string" } }, ({ title }) => (movies.push({ id: `m-${movies.length + 1}`, title }), paint(), "Added"));"#;
    assert_found(script, ["slice(0)", "slice(0, -1)"], "proof/stale-reader");
}

const NOTES: &str = r#"
const notes = [], paint = () => show(notes.map(({ text }) => text).join());
reader("list_notes", {}, () => [`${notes.length} on the board:`, ...notes.map(({ id, text }) => `#${id}: ${text}`)].join("\n"));
tool("add_note", { text: { type: "string" } }, ({ text }) => (notes.push({ id: notes.length + 1, text }), paint(), `Made note #${notes.length}`));
tool("edit_note", { id: { type: "string" }, text: { type: "string" } }, ({ id, text }) => {
  const note = notes.find((one) => one.id === Number(id));
  if (!note) return `Error: note #${id} not found.`;
  note.text = text;
  paint();
  return `Changed note #${id}`;
});"#;

#[test]
fn a_list_in_words_has_to_gain_more_than_a_count() {
    let bug = [
        "...notes.map",
        "...notes.filter(({ pinned }) => pinned).map",
    ];
    assert_found(NOTES, bug, "proof/stale-reader");
}

#[test]
fn an_id_in_a_creators_sentence_has_to_be_known() {
    let script = NOTES.replace("one.id === Number(id)", "one.id === id");
    let report = check_script(&script, "");
    let rules = rules_in(&report);
    assert!(rules.contains(&"proof/wrong-item"), "{rules:?}");
}

const TODOS: &str = r#"
const todos = ["Buy milk", "Post letter"], paint = () => show(todos.join());
paint();
const toast = (text) => {
  const line = document.body.appendChild(Object.assign(document.createElement("p"), { textContent: text }));
  setTimeout(() => line.remove(), 3000);
};
tool("get_todos", {}, () => (toast("Reading"), `Todos: ${JSON.stringify(todos)}`));
tool("add_todo", { text: { type: "string" } }, ({ text }) => (todos.push(text), paint(), "Added"));"#;

#[test]
fn an_empty_list_in_a_sentence_is_a_list() {
    let bug = [
        "stringify(todos)",
        "stringify(todos.filter((one) => one.text))",
    ];
    assert_found(TODOS, bug, "proof/stale-reader");
}

#[test]
fn a_missing_value_for_one_choice_is_looked_for_again() {
    let script = r#"
const names = { s: "Small", m: "Medium", l: "Large" };
tool("set_size", { size: { enum: ["s", "m", "l"] } }, ({ size }) => (show(`Size ${size}`), `Chose ${names[size]}`));"#;
    assert_found(script, ["l: ", "xl: "], "proof/missing-value");
}

#[test]
fn a_limit_is_tried_on_a_search_that_finds_much() {
    let script = r#"
const goods = ["Cordless drill", "Tape measure", "Wrench set", "Level", "Safety vest"].map((name, id) => ({ id, name }));
const query = { type: "string", examples: ["drill"] };
reader("search_goods", { query, limit: { type: "integer", minimum: 1, maximum: 10, default: 5 } }, ({ query, limit = 5 }) =>
  goods.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase())).slice(0, limit));"#;
    assert_found(script, ["0, limit", "0, 5"], "proof/ignored-argument");
}

#[test]
fn a_position_has_to_name_the_item_that_stands_there() {
    let script = |reader: &str, first: u8| {
        format!(
            r#"const songs = ["Teardrop", "So What", "Hyperballad", "Roads", "Glory Box"], paint = () => show(songs.join());
paint();
reader("list_songs", {{}}, () => {reader});
tool("drop_song", {{ position: {{ type: "integer", minimum: {first} }} }}, ({{ position }}) => {{
  const index = position - {first};
  if (!songs[index]) throw new Error("No such song");
  songs.splice(index, 1);
  paint();
  return "Dropped";
}});"#
        )
    };
    let numbered = r#"songs.map((song, index) => `${index + 1}. ${song}`).join("\n")"#;
    for (script, bug) in [
        (script(numbered, 1), "splice(position, 1)"),
        (script("songs", 1), "splice(position, 1)"),
        (
            script("songs.map((title, position) => ({ position, title }))", 0),
            "pop()",
        ),
    ] {
        assert_found(&script, ["splice(index, 1)", bug], "proof/wrong-item");
    }
}

const RECIPES: &str = r#"
const recipes = [{ name: "Tomato Pasta", stars: 4, tags: ["quick"] }, { name: "Chicken Curry", stars: 5, tags: [] }, { name: "Lentil Soup", stars: 3 }];
const named = (name) => recipes.find((one) => one.name === name) ?? (() => { throw new Error("No such recipe"); })();
const paint = () => show(recipes.map(({ stars }) => "*".repeat(stars)).join());
const recipe = { type: "string" };
reader("find_recipes", {}, () => recipes.map(({ name, stars }) => `* ${name} (${stars}/5)`).join("\n"));
reader("read_recipe", { recipe }, ({ recipe }) => `${recipe}: ${(named(recipe).tags ?? []).length} tags, ${named(recipe).stars} stars`);
tool("rate_recipe", { recipe, stars: { type: "integer", minimum: 1, maximum: 5 } }, ({ recipe, stars }) => ((named(recipe).stars = stars), paint(), "Rated"));"#;

#[test]
fn each_item_of_a_list_in_words_is_tried() {
    assert_found(RECIPES, [".tags ?? []", ".tags"], "proof/crash");
    let always_the_first = [
        "named(recipe).stars =",
        "(named(recipe), recipes[0]).stars =",
    ];
    assert_found(RECIPES, always_the_first, "proof/ignored-argument");
}

#[test]
fn a_tool_that_has_a_record_of_its_own_is_tried_on_older_ones() {
    let script = r#"
const deals = ["Northwind", "Globex", "Initech"].map((company, index) => ({ id: `d-${index}`, company }));
const paint = () => (document.querySelector("output").innerHTML = deals.map(({ company }) => `<p>${company}</p>`).join(""));
paint();
reader("get_pipeline", {}, () => deals);
tool("open_deal", { title: { type: "string" } }, ({ title }) => (deals.push({ id: `n-${deals.length}`, company: title }), paint(), deals.at(-1)));
tool("archive_deal", { dealId: { type: "string" } }, ({ dealId }) => {
  const index = deals.findIndex(({ id }) => id === dealId);
  if (index < 0) throw new Error("No such deal");
  deals.splice(index, 1);
  paint();
  return "Archived";
});"#;
    assert_found(script, ["splice(index, 1)", "pop()"], "proof/wrong-item");
}

#[test]
fn a_crash_on_an_id_of_the_page_is_the_tools_if_it_refuses_another() {
    let script = r#"
document.body.insertAdjacentHTML("beforeend", "<p data-sku=BLT-8>Bolt</p>");
const parts = [{ sku: "BLT-8" }];
tool("retire_part", { sku: { type: "string" } }, ({ sku }) => {
  const part = parts.find((one) => one.sku === sku);
  if (!part) throw new Error("No such part");
  parts.splice(parts.indexOf(part), 1);
  show(`Retired ${sku}`);
  return "Retired";
});"#;
    let report = check_script(&script.replace("indexOf", "findIndex"), "");
    assert_eq!(report["site"]["tools"][0]["status"], "fault");
}

#[test]
fn a_table_in_words_is_no_refusal_for_one_of_its_words() {
    let script = r#"
const plan = ["Monday: Pasta", "Tuesday: nothing", "Wednesday: Lentil soup", "Thursday: nothing"].join("\n");
document.body.insertAdjacentHTML("beforeend", `<pre>${plan}</pre>`);
tool("week_at_a_glance", {}, () => plan);"#;
    let report = check_script(script, "");
    assert_eq!(report["site"]["tools"][0]["status"], "proven");
}

#[test]
fn the_numbers_in_the_lines_of_one_record_are_no_list_of_ids() {
    let script = r#"
const orders = { 12: { customer: 57, state: "packed" } };
reader("get_latest_order", {}, () => "Order #12\nCustomer #57");
reader("track_order", { orderId: { type: "string" } }, ({ orderId }) => `It is ${orders[orderId].state}`);"#;
    let report = check_script(script, "");
    assert!(!rules_in(&report).contains(&"proof/crash"), "{report:#}");
}
