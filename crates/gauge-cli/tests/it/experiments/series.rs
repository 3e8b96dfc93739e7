//! Bugs that show only with one value, one item or one state.

use super::assert_found;
use crate::rule_examples::{check_script, rules_in};

/// Each write stores the time, so the storage changes whatever else happens.
const BOARD: &str = r#"
const columns = ["todo", "doing", "done"];
let cards = [{ id: "c-1", title: "Paint the shed", column: "todo", labels: [] }, { id: "c-2", title: "Fix the gate", column: "todo", labels: [] }, { id: "c-3", title: "Mow the lawn", column: "done", labels: [] }];
const write = (next) => ((cards = next), localStorage.setItem("saved", Date.now()), "OK");
const known = (id) => { if (!cards.some((card) => card.id === id)) throw new Error("Unknown") };
reader("get_board", {}, () => columns.map((name) => ({ name, cards: cards.filter(({ column }) => column === name).map(({ column, ...card }) => card) })));"#;

#[test]
fn a_record_must_end_up_under_the_choice_that_it_was_given() {
    let script = format!(
        r#"{BOARD}
tool("move_card", {{ id: {{ type: "string" }}, to: {{ enum: columns }} }}, ({{ id, to }}) => (known(id), write(cards.map((card) => card.id === id ? {{ ...card, column: to }} : card))));"#
    );
    let healthy = check_script(&script, "");
    assert_eq!(rules_in(&healthy), [""; 0]);
    assert_eq!(healthy["site"]["tools"][1]["status"], "proven");
    let broken = check_script(
        &script.replace("{ ...card, column: to }", "{ column: to, ...card }"),
        "",
    );
    let findings = broken["findings"].to_string();
    assert!(
        findings.contains(r#"`get_board` gives \"todo\" for it"#),
        "{findings}"
    );
}

#[test]
fn a_write_that_changes_every_record_but_its_own_is_wrong() {
    let script = format!(
        r#"{BOARD}
tool("add_label", {{ id: {{ type: "string" }}, label: {{ type: "string" }} }}, ({{ id, label }}) => {{
  known(id);
  return write(cards.map((card) => card.id !== id ? card : {{ ...card, labels: [...card.labels, label] }}));
}});"#
    );
    assert_found(
        &script,
        ["card.id !== id", "card.id === id"],
        "proof/wrong-item",
    );
}

#[test]
fn a_setter_must_take_zero_and_false_as_it_takes_other_values() {
    let script = r#"
const lamp = { brightness: 40, blinks: false };
reader("get_lamp", {}, () => lamp);
tool("set_lamp", { brightness: { type: "integer", minimum: 0, maximum: 100, default: 40 }, blinks: { type: "boolean" } }, ({ brightness, blinks }) => {
  if (brightness !== undefined) lamp.brightness = brightness;
  if (blinks !== undefined) lamp.blinks = blinks;
  return "OK";
});"#;
    assert_found(
        script,
        ["brightness !== undefined", "brightness"],
        "proof/ignored-argument",
    );
}

#[test]
fn a_size_is_not_taken_for_the_position_that_was_written() {
    let script = r#"
const grid = { rows: 16, lit: [] };
reader("get_grid", {}, () => grid);
tool("set_row", { row: { type: "integer", minimum: 0, maximum: 15 } }, ({ row }) => (grid.lit.push(row), "OK"));"#;
    assert_found(
        script,
        ["push(row)", "push(row && 1)"],
        "proof/ignored-argument",
    );
}

const FLIGHTS: &str = r#"
const flights = ["Early", "Noon", "Late"].map((name) => ({ name: `${name} flight`, city: "Lisbon", cabin: name === "Noon" ? "Business" : "Economy" }));
reader("list_flights", { to: { type: "string", examples: ["Lisbon"], default: "" }, cabin: { enum: ["Economy", "Business"], default: undefined } },
  ({ to = "", cabin }) => flights.filter((one) => one.city.includes(to) && (!cabin || one.cabin === cabin)));"#;

#[test]
fn a_filter_that_every_item_passes_is_given_a_text_that_none_does() {
    assert_found(
        FLIGHTS,
        ["one.city.includes(to)", "one.city"],
        "proof/ignored-argument",
    );
}

#[test]
fn a_filter_must_find_an_item_by_the_value_that_it_has() {
    assert_found(
        FLIGHTS,
        ["one.cabin === cabin", "one.cabin === cabin.toLowerCase()"],
        "proof/ignored-argument",
    );
}

#[test]
fn a_figure_that_a_text_keeps_from_its_first_call_is_stale() {
    let script = r#"
const prices = [];
let total;
reader("get_total", {}, () => `Total: ${(total = prices.reduce((sum, price) => sum + price, 0))} for ${prices.length} teas`);
tool("add_tea", {}, () => (prices.push(4), "OK"));"#;
    assert_found(script, ["total = ", "total ??= "], "proof/stale-reader");
}

#[test]
fn a_crash_that_takes_another_tools_write_is_found() {
    let script = r#"
let order = { size: "small" };
tool("add_note", { note: { type: "string" } }, ({ note }) => ((order.note = note), show(note), "OK"));
tool("set_size", { size: { enum: ["large", "small"] } }, ({ size }) => (show(`${size} ${order.note?.trim() ?? ""}`), "OK"));"#;
    assert_found(script, ["note?.trim()", "note?.strip()"], "proof/crash");
}

const GRAPH: &str = r#"
const graph = { nodes: [], edges: [] };
reader("get_graph", {}, () => JSON.stringify({ nodes: graph.nodes.map((node) => ({ ...node })), edges: graph.edges }));
tool("add_node", { label: { type: "string" } }, ({ label }) => (graph.nodes.push({ label }), graph.edges.push({ to: label }), "OK"));
tool("clear_graph", {}, () => (graph.nodes.splice(0), graph.edges.splice(0), "OK"));"#;

#[test]
fn a_list_that_gains_a_null_lacks_a_value() {
    assert_found(GRAPH, ["({ ...node })", "{ node }"], "proof/missing-value");
}

#[test]
fn a_clearing_must_empty_each_list_that_was_filled() {
    assert_found(
        GRAPH,
        ["nodes.splice(0)", "nodes.slice(0)"],
        "proof/no-effect",
    );
}

#[test]
fn a_list_is_also_sent_empty() {
    let script = r#"
tool("set_tags", { tags: { type: "array", items: { enum: ["red", "green"] } } }, ({ tags }) => show(`From ${tags[0]?.toUpperCase() ?? "none"}`));"#;
    assert_found(script, ["?.toUpperCase", ".toUpperCase"], "proof/crash");
}

#[test]
fn a_write_that_is_lost_with_its_document_has_no_effect() {
    let script = r#"
tool("add_pin", { place: { enum: ["Harbour", "Market"] } }, ({ place }) => (show(place), history.pushState(null, "", "/pins"), "OK"));"#;
    assert_found(
        script,
        [
            r#"history.pushState(null, "", "/pins")"#,
            r#"location.assign("/pins")"#,
        ],
        "proof/no-effect",
    );
}

#[test]
fn a_call_must_not_lead_to_a_page_that_does_not_exist() {
    let script = r#"
tool("book_table", {}, () => (show("Booked"), history.pushState(null, "", "/api/thanks"), "OK"));"#;
    assert_found(
        script,
        [r#"history.pushState(null, "", "#, "location.assign("],
        "proof/missing-endpoint",
    );
}

#[test]
fn a_reader_must_not_make_up_an_answer_for_an_unknown_id() {
    let script = r#"
const accounts = [{ id: "a-1", balance: 120 }, { id: "a-2", balance: 75 }];
reader("list_accounts", {}, () => accounts.map(({ id }) => ({ id })));
reader("get_balance", { id: { type: "string" } }, ({ id }) => {
  const account = accounts.find((one) => one.id === id);
  return account ? { success: true, ...account } : { success: false };
});"#;
    assert_found(
        script,
        ["success: false", "success: true, id, balance: 0"],
        "proof/hidden-failure",
    );
}

#[test]
fn a_field_that_a_form_keeps_does_not_make_another_matter() {
    let script = r#"
const inns = [["Thai", "cheap"], ["Greek", "dear"], ["Thai", "dear"]].map(([food, price], index) => ({ name: `Inn ${index}`, food, price }));
const choose = (name, values) => `<select name=${name}><option>any${values.map((value) => `<option>${value}`).join("")}</select>`;
document.body.insertAdjacentHTML("beforeend", `<form toolname=search_inns tooldescription="Searches the inns" toolautosubmit>${choose("food", ["Thai", "Greek"])}${choose("price", ["cheap", "dear"])}<button>Go</button></form>`);
onsubmit = (event) => {
  event.preventDefault();
  const given = new FormData(event.target), fits = (value, wanted) => ["any", null, value].includes(wanted);
  event.respondWith(Promise.resolve(inns.filter((inn) => fits(inn.food, given.get("food")) && fits(inn.price, given.get("price")))));
};"#;
    assert_found(
        script,
        [r#"get("price")"#, r#"get("cost")"#],
        "proof/ignored-argument",
    );
}

#[test]
fn two_ids_of_one_call_are_given_two_values() {
    let script = r#"
const shop = { id: "s-1", menu: [{ id: "d-1", name: "Soup" }, { id: "d-2", name: "Stew" }] };
reader("get_shop_menu", {}, () => ({ menu: shop.menu }));
tool("order_dish", { shopId: { type: "string" }, menuItemId: { type: "string" } }, ({ shopId, menuItemId }) => {
  if (shopId !== shop.id) return { error: `Shop not found: ${shopId}. Available IDs: s-1, s-2` };
  const dish = shop.menu.find(({ id }) => id === menuItemId);
  return dish ? show(dish.name) : { error: `Item not found: ${menuItemId}. Available IDs: d-1, d-2` };
});"#;
    assert_eq!(
        check_script(script, "")["site"]["tools"][1]["status"],
        "proven"
    );
}

#[test]
fn a_list_whose_buttons_call_a_namesake_of_the_tool_is_no_log() {
    let script = r#"
let todos = [{ id: "t-1", title: "Sweep" }, { id: "t-2", title: "Dust" }];
const paint = () => (document.querySelector("output").innerHTML = todos.map(({ id, title }) => `<p>${title}<button onclick="deleteTodo('${id}')">x</button></p>`).join(""));
paint();
reader("listTodos", {}, () => todos);
tool("addTodo", { title: { type: "string" } }, ({ title }) => (todos.push({ id: `n-${todos.length}`, title }), paint(), "OK"));
tool("deleteTodo", { id: { type: "string" } }, ({ id }) => ((todos = todos.filter((todo) => todo.id !== id)), paint(), "OK"));"#;
    assert_found(
        script,
        ["!== id)), paint(),", "!== id)),"],
        "proof/stale-page",
    );
}

#[test]
fn an_argument_that_another_overrules_is_not_unread() {
    let script = r#"
const teas = ["Mint", "Sencha", "Assam"];
tool("show_tea", { index: { type: "integer", minimum: 0, maximum: 2, default: undefined }, name: { enum: teas, default: undefined } },
  (input) => show(teas[input.index] ?? input.name ?? "None"));"#;
    assert_found(script, ["input.name ?? ", ""], "proof/ignored-argument");
}

#[test]
fn a_request_about_the_only_item_whatever_the_id_is_the_wrong_item() {
    let script = r#"
const lines = [{ id: "l-17", tea: "Mint" }];
reader("list_lines", {}, () => lines);
tool("set_amount", { id: { type: "string" }, amount: { type: "integer" } }, async ({ id, amount }) => {
  if (!(await post("/works", { id, amount })).ok) throw new Error("Not saved");
  return show((lines[0].amount = amount));
});"#;
    assert_found(
        script,
        ["{ id, amount })).ok", "{ id: lines[0].id, amount })).ok"],
        "proof/wrong-item",
    );
}

#[test]
fn a_page_that_only_a_reader_brings_up_to_date_is_stale() {
    let script = r#"
let amount = 4;
const total = document.body.appendChild(document.createElement("p"));
const draw = () => total.textContent === `${amount} cups` || (total.textContent = `${amount} cups`);
draw();
reader("get_order", {}, () => (draw(), { amount }));
tool("set_amount", { cups: { enum: [1, 2, 3] } }, async ({ cups }) => {
  if (!(await post("/works", { cups })).ok) throw new Error("Not saved");
  amount = cups; draw();
  return show(`Saved no. ${cups}`);
});"#;
    assert_found(script, ["cups; draw();", "cups;"], "proof/stale-page");
}

#[test]
fn a_reader_that_keeps_its_first_items_is_stale() {
    let script = r#"
const cart = [];
reader("get_cart", {}, () => (cart.length ? { items: cart.slice(), count: cart.length } : "Leer"));
tool("add_to_cart", { tea: { enum: ["Mint", "Sencha"] } }, ({ tea }) => (cart.push({ tea }), show(cart.length), "OK"));"#;
    assert_found(
        script,
        [
            "items: cart.slice()",
            "items: (window.kept ??= cart.slice())",
        ],
        "proof/stale-reader",
    );
}

/// It has no reader of its cart, and a log that names no tool.
const BASKET: &str = r#"{
const goods = [{ id: "kbd-01", name: "Keyboard" }, { id: "cam-02", name: "Camera" }, { id: "mic-03", name: "Microphone" }];
let cart = [];
const [list, notes] = ["ul", "ol"].map((tag) => document.body.appendChild(document.createElement(tag)));
const done = (note) => {
  list.innerHTML = cart.map(({ productId, quantity }) => `<li>${goods.find(({ id }) => id === productId).name}: ${quantity}</li>`).join("");
  notes.insertAdjacentHTML("beforeend", `<li>${note}</li>`);
  return cart;
};
const check = (ok) => { if (!ok) throw new Error("No") };
const [productId, quantity] = [{ type: "string" }, { type: "integer" }];
reader("list_products", {}, () => goods);
tool("add_to_cart", { productId }, ({ productId }) => (check(goods.some(({ id }) => id === productId)), cart.push({ productId, quantity: 2 }), done("Added").at(-1)));
tool("update_quantity", { productId, quantity }, ({ productId, quantity }) => {
  check(cart.some((line) => line.productId === productId) && quantity > 0 && quantity < 10);
  cart = cart.map((line) => (line.productId === productId ? { ...line, quantity } : line));
  return done(`Set to ${quantity}`);
});
tool("remove_from_cart", { productId }, ({ productId }) => {
  check(cart.some((line) => line.productId === productId));
  cart = cart.filter((line) => line.productId !== productId);
  return (done("Removed"), "OK");
});
}"#;

#[test]
fn a_writer_whose_own_answer_keeps_the_old_number_ignores_it() {
    assert_found(
        BASKET,
        ["cart = cart.map", "cart.map"],
        "proof/ignored-argument",
    );
}

#[test]
fn a_removal_that_always_takes_the_last_item_is_found_by_the_names_on_the_page() {
    let removal = "cart = cart.filter((line) => line.productId !== productId)";
    assert_found(BASKET, [removal, "cart.pop()"], "proof/wrong-item");
}

#[test]
fn totals_that_stay_at_zero_beside_a_list_that_grows_are_stale() {
    let script = r#"
const todos = [], count = () => ({ total: todos.length, done: 0 });
reader("list_todos", {}, () => todos);
reader("get_stats", {}, () => count(), { description: "Counts the todos" });
reader("get_late", {}, () => ({ today: 0, earlier: 0 }), { description: "Counts the late todos" });
tool("add_todo", { text: { type: "string" } }, ({ text }) => (todos.push({ text }), show(text), "OK"));"#;
    assert_found(
        script,
        ["() => count()", "Object.bind(null, count())"],
        "proof/stale-reader",
    );
}

#[test]
fn a_line_of_another_kind_is_no_other_item() {
    let script = r#"
let day = 1;
reader("get_info", {}, () => `Calendar\n- Users: Ada (id u-17), Bo (id u-18)\n- Selected: January ${day}, 2027`);
tool("pick_day", { userId: { type: "string" } }, ({ userId }) => (show(`${userId} on day ${++day}`), "OK"));"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}

#[test]
fn a_row_and_a_column_that_are_swapped_change_the_wrong_cell() {
    let script = r#"
const cells = [0, 1, 2].map((row) => [0, 1, 2].map((col) => ({ row, col, flag: false })));
const place = { type: "integer", minimum: 0, maximum: 2 };
reader("get_board", {}, () => ({ cells }));
tool("toggle_flag", { row: place, col: place }, ({ row, col }) => {
  const cell = cells[row][col];
  cell.flag = !cell.flag;
  return (show(JSON.stringify(cells)), "OK");
});"#;
    assert_found(script, ["[row][col]", "[col][row]"], "proof/wrong-item");
}

#[test]
fn a_tool_that_does_not_take_back_what_its_opposite_did_has_no_effect() {
    let script = r#"
const note = { noteId: { type: "string", examples: ["n-1"] } };
const known = (id) => { if (id !== "n-1") throw new Error("Unknown"); return id };
tool("pin_note", note, ({ noteId }) => (localStorage.setItem(known(noteId), 1), "Pinned"));
tool("unpin_note", note, ({ noteId }) => (localStorage.removeItem(known(noteId)), "Unpinned"));"#;
    assert_found(script, ["removeItem", "getItem"], "proof/no-effect");
}

#[test]
fn a_text_that_tells_the_time_since_a_write_is_no_stale_page() {
    let script = r#"
let saved = null;
const render = () => show(saved ? `${saved.text}, saved ${Math.ceil((Date.now() - saved.at - 5) / 1000)} s ago` : "");
tool("save_note", { text: { type: "string" } }, ({ text }) => ((saved = { text, at: Date.now() }), render(), "OK"));"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}

#[test]
fn two_values_are_compared_with_the_same_luck() {
    let script = r#"{
const gains = { sow: 3, water: 5, reap: 9 };
let grain = 0;
reader("get_grain", {}, () => ({ grain }));
tool("work", { task: { enum: Object.keys(gains) } }, ({ task }) => {
  grain += gains[task];
  show(`${Math.floor(Math.random() * 1e6)} birds look on`);
  return "Done";
});
}"#;
    assert_found(
        script,
        ["gains[task]", "gains.sow"],
        "proof/ignored-argument",
    );
}

#[test]
fn a_crash_on_another_choice_is_found_beside_that_of_the_usual_call() {
    let script = r#"
const flags = new Set();
tool("flag_bed", { undo: { type: "boolean", default: false } }, ({ undo }) => {
  if (undo) return (flags.remove(1), show("Unflagged"));
  return askTheNurse();
});"#;
    assert_eq!(
        rules_in(&check_script(script, "")),
        ["call/exec-error", "proof/crash"]
    );
}

#[test]
fn an_argument_that_only_sets_the_odds_is_not_ignored() {
    let script = r#"{
const odds = { shovel: 0.1, drill: 0.4 }, mine = { turns: 0, gold: 0 };
reader("get_mine", {}, () => mine);
tool("dig", { gear: { enum: Object.keys(odds) } }, ({ gear }) => {
  mine.turns += 1;
  mine.gold += Math.random() < odds[gear];
  show(`Turn ${mine.turns}, ${mine.gold} gold`);
  return "Done";
});
}"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}

#[test]
fn an_older_name_of_one_argument_casts_no_doubt_on_a_flag() {
    let script = r#"{
const cart = [];
tool("add_tea", { teaName: { enum: ["Mint", "Sencha"] }, again: { type: "boolean", default: false } }, (given) => {
  const [tea, again] = [given.tea_name ?? given.teaName, given.again];
  if (again || !cart.includes(tea)) cart.push(tea);
  return (show(cart.join()), "OK");
});
}"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}

#[test]
fn a_status_in_a_list_in_words_is_no_name_of_an_item() {
    let script = r#"{
const tasks = [["t-1", "done", "Buy milk"], ["t-2", "open", "Walk the dog"], ["t-3", "open", "Pay rent"]];
document.querySelector("output").innerHTML = tasks.map(([id, state, title]) => `<p><b id=${id}>${state}</b> <span>${title}</span></p>`).join("");
reader("list_tasks", {}, () => tasks.map(([id, state, title]) => `[${id}] ${state}: ${title}`).join("\n"));
tool("complete_task", { id: { type: "string" } }, ({ id }) => {
  const task = tasks.find(([own]) => own === id);
  if (!task) throw new Error("Unknown");
  return (document.getElementById(id).textContent = task[1] = "done");
});
}"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}

/// Its answers are sentences, and its ids are small numbers.
const CHORES: &str = r#"
const chores = [{ id: 1, text: "Water the plants", done: false }];
const paint = () => (document.querySelector("output").innerHTML = chores.map(({ text, done }) => `<li class="${done}"><b>${text}</b></li>`).join(""));
paint();
reader("list_chores", {}, () => chores.map(({ id, text, done }) => `#${id} [${done ? "x" : " "}] ${text}`).join("\n"));
tool("add_chore", { text: { type: "string", minLength: 1 } }, ({ text }) => (chores.push({ id: chores.length + 1, text, done: false }), paint(), `Added #${chores.length}: ${text}`));
tool("complete_chore", { id: { type: "integer" } }, ({ id }) => {
  const chore = chores.find((one) => one.id === id);
  if (!chore || id > chores.length) throw new Error("No such chore");
  chore.done = true;
  paint();
  return `Completed #${id}`;
});"#;

#[test]
fn an_edit_of_a_new_record_has_to_change_that_record() {
    assert_found(CHORES, ["chore.done = true;", ""], "proof/no-effect");
    assert_found(
        CHORES,
        ["one.id === id", "one.id <= id"],
        "proof/wrong-item",
    );
}
