//! Bugs and healthy pages that the examples of the rules do not show.

mod answers;
mod buttons;
mod causes;
mod claims;
mod combinations;
mod echoes;
mod failed_calls;
mod figures;
mod filters;
mod guards;
mod idle_writes;
mod languages;
mod lists;
mod ordinary_apps;
mod reach;
mod react;
mod series;
mod surroundings;

use crate::rule_examples::{check_script, rules_in};

const CART: &str = r#"
let cart = [];
const log = (name) => document.body.append(Object.assign(document.createElement("p"), { textContent: `Called ${name}` }));
reader("view_cart", {}, () => (fetch("/api-metrics", { method: "POST" }), cart));
tool("add_to_cart", { item: { enum: ["Mint", "Sencha"] } }, ({ item }) => (log("add_to_cart"), cart.push({ item }), "Added"));
tool("clear_cart", {}, () => (log("clear_cart"), (cart = []), "Cleared"));"#;

const DAYS: &str = r#"
const days = Array.from({ length: 30 }, (_, ahead) => new Date(Date.now() + ahead * 864e5).toISOString().slice(0, 10));
reader("list_free_days", { endDate: { type: "string", format: "date" } }, ({ endDate }) => days.filter((day) => day <= endDate));"#;

const BOOKS: &str = r#"
const books = [{ id: "b-1", author: "Austen" }, { id: "b-2", author: "Woolf" }];
reader("list_books", {}, () => books);
reader("get_author", { id: { type: "string" } }, ({ id }) => {
  try { return books.find((book) => book.id === id).author.trim(); } catch { return "Leider ging etwas schief"; }
});"#;

const BOOKING: &str = r#"
tool("book_room", { room: { type: "string" } }, ({ room }) => show(room.trim()));"#;

/// `healthy` draws nothing, and with `old` replaced by `new` it draws only `rule`.
#[track_caller]
fn assert_found(healthy: &str, [old, new]: [&str; 2], rule: &str) {
    let flags = "--disable call/read-only-writes";
    assert_eq!(
        rules_in(&check_script(healthy, flags)),
        [""; 0],
        "{healthy}"
    );
    assert_eq!(healthy.matches(old).count(), 1, "{old}");
    let broken = healthy.replace(old, new);
    assert_eq!(rules_in(&check_script(&broken, flags)), [rule], "{broken}");
}

#[test]
fn each_bug_is_found_and_its_healthy_twin_draws_nothing() {
    assert_found(CART, ["(cart = []), ", ""], "proof/stale-reader");
    assert_found(
        DAYS,
        ["day <= endDate", "day && endDate"],
        "proof/ignored-argument",
    );
    assert_found(
        BOOKS,
        [".author.trim()", ".writer.trim()"],
        "proof/ignored-argument",
    );
    assert_found(BOOKING, ["room.trim()", "room.strip()"], "call/exec-error");
}

/// Its texts are in German, its state is in a closure, and each write shows a toast that fades.
const PINS: &str = r#"{
const places = [{ id: "p-1", name: "Hafen" }, { id: "p-2", name: "Markt" }, { id: "p-3", name: "Schloss" }];
let pins = [];
const [list, note] = ["ul", "p"].map((tag) => document.body.appendChild(document.createElement(tag)));
const toast = (text) => { note.textContent = text; note.style.opacity = 1; setTimeout(() => (note.style.opacity = 0), 4000); return text };
const renderPins = () => (list.innerHTML = pins.map(({ name }) => `<li>${name}</li>`).join("") || "Leer");
renderPins();
list.onclick = () => ((pins = []), renderPins());
reader("list_places", {}, () => places);
tool("add_pin", { id: { type: "string" } }, ({ id }) => {
  const place = places.find((one) => one.id === id);
  if (!place) return `Kein Ort ${id}`;
  pins.push(place); renderPins();
  return toast(`Ort ${id} gemerkt`);
});
}"#;

#[test]
fn a_toast_is_no_effect() {
    assert_found(
        PINS,
        ["pins.push(place)", "pins.concat(place)"],
        "proof/no-effect",
    );
}

#[test]
fn a_page_that_its_own_function_would_draw_otherwise_is_stale() {
    assert_found(
        PINS,
        ["pins.push(place); renderPins();", "pins.push(place);"],
        "proof/stale-page",
    );
}

#[test]
fn success_for_an_id_that_names_nothing_is_a_hidden_failure() {
    assert_found(
        PINS,
        ["`Kein Ort ${id}`", "`Ort ${id} gemerkt`"],
        "proof/hidden-failure",
    );
}

#[test]
fn a_write_that_always_takes_the_first_item_is_found_on_the_page() {
    assert_found(
        PINS,
        ["pins.push(place)", "pins.push(places[0])"],
        "proof/ignored-argument",
    );
    assert_found(
        PINS,
        [
            "pins.push(place)",
            "pins.push(places[(places.indexOf(place) + 1) % 3])",
        ],
        "proof/wrong-item",
    );
}

#[test]
fn a_crash_on_the_last_item_of_a_list_is_found() {
    let script = r#"
const books = [..."abcdefg"].map((letter) => ({ id: `b-${letter}`, tags: [`Shelf ${letter}`] }));
reader("list_books", {}, () => books.map(({ id }) => ({ id })));
reader("get_book", { id: { type: "string" } }, ({ id }) => books.find((book) => book.id === id)?.tags[0].trim() ?? { error: "Unknown" });"#;
    assert_found(
        script,
        [
            r#"reader("list_books""#,
            r#"books[6].tags = []; reader("list_books""#,
        ],
        "proof/crash",
    );
}

#[test]
fn a_deletion_is_tried_among_other_items() {
    let script = r#"
let notes = [];
const draw = () => (document.querySelector("output").innerHTML = notes.map(({ text }) => `<p>${text}</p>`).join(""));
tool("add_note", { text: { type: "string" } }, ({ text }) => (notes.push({ id: `n-${notes.length}`, text }), draw(), { id: notes.at(-1).id }));
tool("delete_note", { id: { type: "string" } }, ({ id }) => ((notes = notes.filter((note) => note.id !== id)), draw(), "OK"));"#;
    assert_found(
        script,
        [
            "notes.filter((note) => note.id !== id)",
            "notes.slice(id ? 1 : 0)",
        ],
        "proof/wrong-item",
    );
}

#[test]
fn a_reader_that_keeps_its_first_answer_is_stale() {
    let script = r#"
let litres = 0, cached;
reader("wasserstand", {}, () => ({ litres, full: false }));
tool("giessen", { litres: { type: "integer" } }, (input) => ((litres += input.litres), show(`Gegossen: ${input.litres}`)));"#;
    assert_found(
        script,
        [
            "() => ({ litres, full: false })",
            "() => (cached ??= { litres, full: false })",
        ],
        "proof/stale-reader",
    );
}

#[test]
fn a_search_is_asked_for_an_item_that_it_has_passed_over() {
    let script = r#"
const teas = [{ name: "Gyokuro" }, { name: "Rooibos" }];
reader("search_teas", { query: { type: "string" } }, ({ query }) => teas.filter((tea) => tea.name === query));"#;
    assert_found(
        script,
        ["tea.name === query", "tea.title === query"],
        "proof/always-empty",
    );
    assert_eq!(
        check_script(script, "")["site"]["tools"][0]["status"],
        "proven"
    );
}

#[test]
fn a_field_that_is_read_from_a_promise_lacks_an_await() {
    let script = r#"
const load = async () => ({ opens: "9:00", closes: "17:00" });
const logged = (result) => (result.opens, result);
reader("get_hours", {}, async () => ({ shop: "Quay Street", opens: (await logged(load())).opens }));"#;
    assert_found(
        script,
        ["(await logged(load()))", "load()"],
        "proof/missing-value",
    );
}

#[test]
fn a_log_of_the_input_hides_no_misnamed_argument() {
    let script = r#"
tool("set_cups", { cups: { type: "integer" } }, (input) => (console.log(JSON.stringify(input)), show(`${input.cups ?? 1} cups`)));
tool("set_tea", { tea: { enum: ["Mint", "Sencha"] } }, (input) => show(JSON.parse(JSON.stringify(input)).tea));"#;
    assert_found(
        script,
        ["input.cups", "input.count"],
        "proof/misnamed-argument",
    );
}

#[test]
fn an_argument_that_only_the_memory_keeps_is_not_ignored() {
    let script = r#"
const trip = {};
tool("open_search", { pets: { type: "integer" } }, ({ pets }) => ((trip.pets = pets), (document.title = "Results"), "OK"));"#;
    assert_found(
        script,
        ["trip.pets = pets", "trip.pets = 0"],
        "proof/ignored-argument",
    );
}

#[test]
fn a_filter_that_keeps_what_it_should_leave_out_is_found() {
    let script = r#"
const teas = [["Sencha", "green", 12], ["Assam", "black", 8], ["Matcha", "green", 30], ["Keemun", "black", 9]].map(([name, kind, price]) => ({ name, kind, price }));
reader("list_teas", { kind: { enum: ["green", "black"] } }, ({ kind }) => teas.filter((tea) => tea.kind === kind));"#;
    assert_found(
        script,
        ["tea.kind === kind", "tea.kind !== kind"],
        "proof/ignored-argument",
    );
}

#[test]
fn a_tool_is_tried_again_once_the_writer_that_it_needs_works() {
    let script = r#"
const cart = [];
const log = (result) => (document.body.append(document.createElement("hr")), result);
const text = { type: "string" };
reader("get_menu", {}, () => log([..."abcd"].map((letter) => ({ id: `m-${letter}`, name: `Soup ${letter}` }))));
reader("get_cart", {}, () => log(cart));
tool("add_to_cart", { itemId: text }, ({ itemId }) => (cart.push({ itemId }), show(itemId)));
tool("place_order", { customerName: text, phoneNumber: text, address: text }, () => (cart.length ? absent : { success: false, error: "Leer" }));"#;
    assert_eq!(
        check_script(script, "")["findings"][0]["tools"][0],
        "place_order"
    );
}

#[test]
fn a_stale_reader_of_a_list_of_lists_is_found() {
    let script = r#"
let lanes = ["Planned", "Started", "Shipped"].map((name) => ({ name, cards: [{ title: `First ${name}` }, { title: `Second ${name}` }] }));
const atLoad = lanes;
const draw = () => (document.querySelector("output").innerHTML = lanes.map(({ cards }) => `<ul class=lane>${cards.map(({ title }) => `<li>${title}</li>`).join("")}</ul>`).join(""));
draw();
reader("get_board", {}, () => lanes.map(({ cards }) => ({ cards })));
tool("add_card", { title: { type: "string" } }, ({ title }) => ((lanes = lanes.map((lane) => ({ cards: [...lane.cards, { title }] }))), draw(), "OK"));"#;
    assert_found(
        script,
        ["() => lanes.map(", "() => atLoad.map("],
        "proof/stale-reader",
    );
}

#[test]
fn an_optional_text_that_is_dropped_is_an_ignored_argument() {
    let script = r#"
const tasks = [];
reader("list_tasks", {}, () => tasks);
tool("add_task", { title: { type: "string" }, note: { type: "string", default: "" } }, ({ title, note }) => (tasks.push({ title, note: note ?? "" }), show(title)));"#;
    assert_found(
        script,
        [r#"note: note ?? """#, r#"note: """#],
        "proof/ignored-argument",
    );
}

#[test]
fn a_tool_that_is_gone_on_the_way_back_from_a_call_is_lost() {
    let script = r#"
let view;
function render() {
  const isFirst = !view;
  view?.abort();
  view = new AbortController();
  show(location.hash || "Home");
  if (!location.hash && (isFirst || true)) reader("get_hours", {}, () => "9 to 5", view);
}
onpopstate = render;
render();
tool("open_map", {}, () => (history.pushState(null, "", `#map`), render(), "OK"));"#;
    assert_found(script, [" || true", ""], "proof/tool-lost");
}

#[test]
fn a_tool_that_is_gone_on_the_way_back_from_a_tab_is_lost() {
    let script = r#"
document.body.insertAdjacentHTML("beforeend", "<div role=tablist><button role=tab>Hours</button><button role=tab>Map</button></div>");
const tabs = [...document.querySelectorAll("button")];
let view;
function select(tab) {
  const isFirst = !view;
  view?.abort();
  view = new AbortController();
  for (const other of tabs) other.setAttribute("aria-selected", other === tab);
  if (tab === tabs[0] && (isFirst || true)) reader("get_hours", {}, () => "9 to 5", view);
}
onclick = ({ target }) => select(target);
select(tabs[0]);"#;
    assert_found(script, [" || true", ""], "proof/tool-lost");
}

/// It starts with no card. Its input is copied, as a validator does, so no key is seen to be unread.
const BOARD: &str = r#"
const cards = [], text = { type: "string" };
const paint = (all) => (document.querySelector("output").innerHTML = all.map((card) => `<p>${card.title}: ${card.size}</p>`).join(""));
reader("list_cards", {}, () => cards);
reader("search_cards", { query: text }, ({ query }) => cards.filter((card) => card.title.includes(query)));
tool("add_card", { title: text }, ({ title }) => (cards.push({ id: `c-${cards.length}`, title, size: "small" }), paint(cards), { id: cards.at(-1).id }));
tool("update_card", { id: text, title: { ...text, default: undefined }, size: { enum: ["big", "huge"], default: undefined } }, (input) => {
  const { id, title, size } = { ...input }, card = cards.find((one) => one.id === id);
  if (!card) throw new Error("Unknown");
  Object.assign(card, { title: title ?? card.title, size: size ?? card.size });
  return paint(cards), "OK";
});"#;

#[test]
fn a_search_of_an_app_that_starts_empty_is_tried_on_items() {
    assert_found(
        BOARD,
        ["card.title.includes(query)", "card.archived === query"],
        "proof/always-empty",
    );
}

#[test]
fn a_crash_that_needs_the_added_items_is_found() {
    let sorted = r#"reader("find_cards", { order: { enum: ["old", "new"] } }, ({ order }) => cards.map((card) => (order === "old" ? card.id : card.title.trim())));"#;
    assert_found(
        &format!("{BOARD}{sorted}"),
        ["card.title.trim()", "card.name.trim()"],
        "proof/crash",
    );
}

#[test]
fn an_edit_that_leaves_its_field_as_it_was_ignores_that_argument() {
    assert_found(
        BOARD,
        ["{ id, title, size } =", "{ id, name: title, size } ="],
        "proof/ignored-argument",
    );
}

#[test]
fn a_page_that_follows_one_writer_should_follow_another_of_the_same_data() {
    let script = r#"
const lamp = { colour: "white" };
reader("get_lamp", {}, () => lamp);
tool("set_colour", { colour: { enum: ["red", "green"] } }, ({ colour }) => ((lamp.colour = colour), (document.body.className = colour), "OK"));
tool("set_mood", { mood: { enum: ["calm", "wild"] } }, ({ mood }) => ((lamp.colour = mood === "calm" ? "blue" : "pink"), (document.body.className = lamp.colour), "OK"));"#;
    assert_found(
        script,
        ["(document.body.className = lamp.colour), ", ""],
        "proof/stale-page",
    );
}

#[test]
fn a_reader_that_does_not_follow_another_on_the_same_item_is_stale() {
    let script = r#"
const seed = () => [{ id: "c-1", lane: "open", owner: "Ada" }, { id: "c-2", lane: "open", owner: "Grace" }];
const cards = seed();
reader("get_board", {}, () => cards);
reader("get_lane", { lane: { enum: ["open", "done"] } }, ({ lane }) => cards.filter((card) => card.lane === lane));
tool("assign_card", { id: { type: "string" }, owner: { enum: ["Edsger", "Barbara"] } }, ({ id, owner }) => (cards.find((card) => card.id === id).owner = owner));"#;
    assert_found(
        script,
        ["cards.filter(", "seed().filter("],
        "proof/stale-reader",
    );
}

#[test]
fn a_tool_that_is_gone_after_a_reload_or_a_jump_is_lost() {
    let script = r#"
const life = new AbortController();
if (!sessionStorage.seen || true) reader("get_hours", {}, () => "9 to 5", life);
sessionStorage.seen = 1;
onhashchange = () => {};"#;
    assert_found(script, [" || true", ""], "proof/tool-lost");
    assert_found(
        script,
        ["() => {};", "() => life.abort();"],
        "proof/tool-lost",
    );
}

/// Each call is logged, and counted beside the log.
const DOORS: &str = r#"
document.body.insertAdjacentHTML("beforeend", "<p>Line</p>".repeat(8) + "<aside><header><b id=calls>0</b></header><ol id=log></ol></aside>");
const logged = (name) => (log.append(Object.assign(document.createElement("li"), { textContent: name })), calls.textContent++, "OK");
const doors = { front: "locked", back: "locked" };
const paint = () => show(JSON.stringify(doors));
paint();
tool("set_door", { door: { enum: ["front", "back"] }, state: { enum: ["locked", "open"] } }, ({ door, state }) => {
  doors[door] = state; paint();
  return logged("set_door");
});"#;

#[test]
fn a_count_of_the_logs_entries_is_no_effect() {
    assert_found(
        DOORS,
        ["doors[door] = state;", "doors[door] == state;"],
        "proof/no-effect",
    );
}

#[test]
fn two_values_are_compared_in_a_call_that_does_something() {
    assert_found(
        DOORS,
        ["doors[door] =", "doors.front ="],
        "proof/ignored-argument",
    );
}

#[test]
fn an_answer_that_follows_an_argument_does_not_show_that_the_write_does() {
    let script = r#"{
const prices = { mint: "3 euros", assam: "4 euros" }, cart = [];
tool("add_tea", { kind: { enum: ["mint", "assam"] } }, ({ kind }) => (cart.push(prices[kind]), show(`${cart.length} in the cart`), `That is ${prices[kind]}`));
}"#;
    assert_found(
        script,
        ["push(prices[kind])", "push(prices.mint)"],
        "proof/ignored-argument",
    );
}

#[test]
fn a_form_that_lacks_an_element_is_a_fault_whatever_was_typed() {
    let script = r#"
document.body.insertAdjacentHTML("beforeend", "<form toolname=join tooldescription=Joins toolautosubmit><input name=guild required></form><p id=note></p>");
onsubmit = (event) => {
  event.preventDefault();
  document.getElementById("note").textContent.trim();
  event.respondWith(Promise.resolve(show(event.target.guild.value)));
};"#;
    assert_found(script, ["<p id=note></p>", ""], "call/exec-error");
}

#[test]
fn a_page_that_shows_another_choice_than_was_asked_for_is_wrong() {
    let script = r#"
tool("open_chart", { metric: { enum: ["revenue", "orders"] } }, ({ metric }) => ((document.body.className = metric), show(`Chart of ${metric}`), "OK"));"#;
    assert_found(script, ["${metric}", "revenue"], "proof/wrong-item");
}

#[test]
fn a_reader_that_is_given_a_name_must_answer_about_that_item() {
    let script = r#"
const accounts = [{ id: "a-1", name: "Daily Savings" }, { id: "a-2", name: "Holiday Fund" }, { id: "a-3", name: "Pension" }];
reader("list_accounts", {}, () => accounts);
reader("get_balance", { account: { type: "string", description: "For example 'Savings', 'Holiday' or 'Pension'" } },
  ({ account }) => accounts.find(({ name }) => name.includes(account)) ?? { error: "Unknown" });"#;
    assert_found(
        script,
        ["name.includes(", "!name.includes("],
        "proof/wrong-item",
    );
}

#[test]
fn a_reader_of_the_same_items_as_another_must_follow_with_it() {
    let script = r#"
const seed = () => [{ id: "c-1", lane: "open" }, { id: "c-2", lane: "open" }];
const cards = seed();
const toast = (value) => { const note = document.body.appendChild(document.createElement("p")); note.append("Read"); setTimeout(() => note.remove(), 3000); return value };
reader("get_board", {}, () => cards);
reader("get_lane", { lane: { enum: ["open", "done"] } }, ({ lane }) => toast(cards.filter((card) => card.lane === lane)));
tool("add_card", {}, () => (cards.push({ id: `c-${cards.length + 1}`, lane: "open" }), "OK"));"#;
    assert_found(
        script,
        ["cards.filter(", "seed().filter("],
        "proof/stale-reader",
    );
}

#[test]
fn a_reader_of_what_is_shown_must_follow_a_filter() {
    let script = r#"
const teas = [{ name: "Sencha", kind: "green" }, { name: "Assam", kind: "black" }, { name: "Ceylon", kind: "black" }];
let shown = teas;
const paint = () => (document.querySelector("output").innerHTML = shown.map(({ name }) => `<li>${name}</li>`).join(""));
paint();
reader("get_menu", {}, () => teas);
reader("get_results", {}, () => shown, { description: "Gives the teas that are visible." });
tool("filter_by_kind", { kind: { enum: ["green", "black"] } }, ({ kind }) => ((shown = teas.filter((tea) => tea.kind === kind)), paint(), "OK"));"#;
    assert_found(
        script,
        ["() => shown,", "() => teas,"],
        "proof/stale-reader",
    );
}

#[test]
fn a_reader_that_follows_none_of_the_writers_of_its_subject_is_stale() {
    let script = r##"
const dots = [0, 0, 0], about = { description: "Changes the grid." }, place = { type: "integer", minimum: 0, maximum: 2 };
const paint = () => ((document.body.className = dots.join("")), "OK");
reader("get_grid", {}, () => dots.map((dot) => (dot ? "#" : ".")).join("") + "|");
tool("set_dot", { place }, ({ place }) => { if (!(place in dots)) throw new Error("Outside"); return (dots[place] = 1), paint() }, about);
tool("toggle_dots", {}, () => (dots.forEach((dot, index) => (dots[index] = 1 - dot)), paint()), about);"##;
    assert_found(
        script,
        ["() => dots.map(", "() => [].map("],
        "proof/stale-reader",
    );
}

const ORDER: &str = r#"
let address = null;
tool("set_address", { street: { type: "string" } }, ({ street }) => { if (!street) throw new Error("Empty"); return (address = street), show(street), "OK" });
tool("confirm_order", {}, () => {
  if (!address) throw new Error("Call set_address first");
  show(`Sent to ${address}`);
  return "Ordered";
});"#;

#[test]
fn success_for_an_order_that_nothing_has_prepared_is_a_hidden_failure() {
    assert_found(
        ORDER,
        [
            r#"throw new Error("Call set_address first")"#,
            r#"return "Ordered""#,
        ],
        "proof/hidden-failure",
    );
}

#[test]
fn a_tool_that_waits_for_its_set_up_must_then_do_something() {
    assert_found(
        ORDER,
        ["show(`Sent to ${address}`);", ""],
        "proof/no-effect",
    );
}

#[test]
fn a_tool_that_only_changes_the_memory_is_no_reader() {
    let report = check_script(
        r#"
const pizza = { size: "medium", dough: "classic" };
reader("get_pizza", {}, () => pizza);
tool("configure", { doughId: { type: "string", description: "One of thin, stuffed, classic" } }, ({ doughId }) => Object.assign(pizza, { dough: doughId }));"#,
        "",
    );
    assert_eq!(rules_in(&report), [""; 0]);
    assert_eq!(report["site"]["tools"][0]["status"], "proven");
    assert_eq!(report["site"]["tools"][1]["status"], "proven");
}

#[test]
fn a_crash_on_an_id_that_the_tool_knows_is_a_fault() {
    let script = r#"
const films = [{ id: "101", times: ["noon"] }, { id: "102", times: ["dusk"] }];
reader("query_content", {}, () => ({ results: films }));
tool("pick", { movie_id: { type: "string" } }, ({ movie_id }) => {
  const film = films.find(({ id }) => id === movie_id);
  if (!film) throw new Error("Unknown");
  return show(film.times.join());
});"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
    let broken = script.replace("film.times", "film.Times");
    assert_eq!(
        rules_in(&check_script(&broken, "")),
        ["proof/crash", "call/no-arguments"]
    );
    crate::rule_examples::check_in(
        &crate::support::Project::new(),
        &broken,
        "--disable proof/crash",
    )
    .exits(2);
    let takes_other_ids = script
        .replace("films.find(", "[].find(")
        .replace(r#"if (!film) throw new Error("Unknown");"#, "");
    assert_eq!(
        rules_in(&check_script(&takes_other_ids, "")),
        ["call/no-arguments"]
    );
}

const NOTES: &str = r#"
const notes = [], text = { type: "string" }, paint = () => show(notes.map(({ name }) => name).join(", "));
const named = (name) => notes.find((note) => note.name === name);
reader("list_notes", {}, () => (notes.length ? [...notes] : []));
tool("add_note", { text }, ({ text }) => { if (!text) throw new Error("Empty"); return notes.push({ name: text }), paint(), { name: text } });"#;

#[test]
fn a_reader_that_keeps_its_first_item_is_stale() {
    assert_found(
        NOTES,
        ["[...notes]", "(window.kept ??= [...notes])"],
        "proof/stale-reader",
    );
}

#[test]
fn a_rename_is_given_a_name_that_its_item_lacks() {
    let rename = r#"tool("update_note", { old_name: text, new_name: text }, ({ old_name, new_name }) => {
  if (!named(old_name) || !new_name) return "No such note";
  return (named(old_name).name = new_name), paint(), "Renamed";
});"#;
    assert_found(
        &format!("{NOTES}{rename}"),
        ["No such note", "Renamed"],
        "proof/hidden-failure",
    );
}

const ROWS: &str = r#"
const rows = [{ day: "2020-01-02", kind: "food" }, { day: "2020-01-03", kind: "rent" }], optional = { default: undefined };
tool("filter_rows", { from: { type: "string", format: "date", ...optional }, kind: { enum: ["food", "rent"], ...optional } }, ({ from = "", kind }) => {
  const matches = rows.filter((row) => row.day >= from && (!kind || row.kind === kind));
  return show(`Marked ${matches.map(({ day }) => day)}`), { rows: matches };
}, { description: "Highlights each row that matches." });
tool("clear_highlights", {}, () => (show(""), "OK"));"#;

#[test]
fn a_filter_that_matches_nothing_does_not_hide_another() {
    assert_found(
        ROWS,
        [" && (!kind || row.kind === kind)", ""],
        "proof/ignored-argument",
    );
}

#[test]
fn a_tool_must_undo_what_another_says_that_it_does() {
    assert_found(ROWS, [r#"show(""), "#, ""], "proof/no-effect");
}

#[test]
fn a_crash_that_takes_a_second_call_is_found() {
    let script = r#"
const cart = new Map();
tool("add_tea", { kind: { enum: ["mint", "assam"] } }, ({ kind }) => {
  const line = cart.get(kind);
  if (line) line.cups += 1; else cart.set(kind, { cups: 1 });
  return show(JSON.stringify([...cart]));
});"#;
    assert_found(script, ["line.cups +=", "item.cups +="], "proof/crash");
}

const FLIGHTS: &str = r#"
const flights = ["Oslo", "Rome", "Riga"].map((city) => ({ id: crypto.randomUUID(), destination: city }));
reader("list_flights", { to: { type: "string", description: "For example 'Oslo' or 'Rome'", default: undefined } },
  ({ to }) => flights.filter(({ destination }) => !to || destination === to));
tool("show_flights", { flightIds: { type: "array", items: { type: "string" } } }, ({ flightIds }) => {
  show(flights.filter(({ id }) => flightIds.includes(id)).map(({ destination }) => destination).join());
  return { shown: flightIds.length, flightIds };
});"#;

#[test]
fn a_filter_is_told_by_its_values_where_no_field_has_its_name() {
    assert_found(
        FLIGHTS,
        ["destination === to", "destination"],
        "proof/ignored-argument",
    );
}

#[test]
fn each_id_of_a_call_is_given_another_value() {
    let script = r#"
const trains = [{ id: "t-1", classes: [{ id: "t-1-low", name: "Economy" }, { id: "t-1-top", name: "First" }] }, { id: "t-2", classes: [{ id: "t-1-low", name: "Economy" }] }];
reader("list_trains", {}, () => trains);
tool("book", { train_id: { type: "string" }, class_id: { type: "string" } }, ({ train_id, class_id }) => {
  const train = trains.find(({ id }) => id === train_id), seat = train?.classes.find(({ id }) => id === class_id);
  if (!seat) throw new Error("Unknown");
  return show(`${train.id} in ${seat.id}`), "OK";
});"#;
    assert_found(
        script,
        ["${seat.id}", "${train.classes[0].id}"],
        "proof/ignored-argument",
    );
}

#[test]
fn a_new_item_is_not_taken_for_an_older_one_with_a_like_name() {
    let script = r#"
const todos = [{ id: "t-1", title: "Buy milk", state: "done" }, { id: "t-2", title: "Call Ada", state: "open" }];
reader("list_todos", {}, () => todos);
tool("add_todo", { title: { type: "string", examples: ["milk"] } }, ({ title }) => (todos.push({ id: `t-${todos.length + 1}`, title, state: "open" }), "OK"));"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}

#[test]
fn parsing_an_input_that_is_an_object_already_is_a_fault() {
    let script = r#"tool("set_cups", { cups: { type: "integer" } }, (input) => show(`${(input).cups} cups`));"#;
    assert_found(
        script,
        ["(input).cups", "JSON.parse(input).cups"],
        "call/exec-error",
    );
}

#[test]
fn a_hint_beside_an_empty_search_and_an_example_that_names_a_tool_draw_nothing() {
    let script = r#"
const topics = [{ id: "t-1", title: "Delivery" }, { id: "t-2", title: "Returns" }];
reader("ask_site", { query: { type: "string" } }, ({ query }) => ({ results: query === "refund" ? ["In 14 days"] : [], covered: ["Shipping", "Paying"] }));
reader("list_topics", {}, () => topics);
reader("get_topic", { topicId: { type: "string", description: "An id, e.g. from list_topics" } }, ({ topicId }) => topics.find(({ id }) => id === topicId) ?? { error: "Not found" });"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}

#[test]
fn a_reader_that_leaves_the_page_is_not_taken_for_its_namesake_that_stays() {
    let page = |description: &str, more: &str| {
        let specs = format!(
            "{{ name: 'get_specs', description: '{description}', execute() {{ {more}; return {{ height: 12, width: 9 }}; }} }}"
        );
        format!(
            "<a href=specs.html>Specs</a><p id=bag></p><script>document.modelContext.registerTool({specs});"
        )
    };
    let add = "document.modelContext.registerTool({ name: 'add_to_bag', description: 'Adds.', execute: () => (bag.textContent = 'One item') });";
    let project = crate::support::Project::new();
    project
        .write(
            "site/index.html",
            page("Opens the specs.", "location = 'specs.html'") + add + "</script>",
        )
        .write(
            "site/specs.html",
            page("Gives the specs.", "") + "</script>",
        );
    let report = project.run("check --serve site --json").exits(0).json();
    let tools = report["site"]["tools"].as_array().unwrap();
    let added = tools
        .iter()
        .find(|tool| tool["name"] == "add_to_bag")
        .unwrap();
    assert_eq!(added["status"], "proven");
}

#[test]
fn a_line_in_the_pages_log_proves_nothing() {
    let report = check_script("tool('ring_bell', {}, () => show('Called ring_bell'))", "");
    assert_eq!(report["site"]["tools"][0]["status"], "unproven");
}

#[test]
fn a_tool_behind_a_disclosure_is_found_and_called() {
    let script = r#"
reader("get_hours", {}, () => "9 to 5");
const more = document.body.appendChild(document.createElement("details"));
more.innerHTML = "<summary>Members</summary>";
more.addEventListener("toggle", () => tool("invite_member", {}, () => absent), { once: true });"#;
    assert_eq!(
        check_script(script, "")["findings"][0]["tools"][0],
        "invite_member"
    );
}

#[test]
fn a_check_that_runs_out_of_time_has_no_answer() {
    let report = check_script(
        "reader('get_hours', {}, () => new Promise(() => {}))",
        "--max-time 3",
    );
    assert_eq!(report["gate"]["code"], 2);
    assert!(
        report["gate"]["summary"]
            .as_str()
            .unwrap()
            .contains("--max-time")
    );
}
