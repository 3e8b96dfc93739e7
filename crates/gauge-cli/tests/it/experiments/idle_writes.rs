//! A write with no effect, by a tool whose name does not say that it edits.

use super::assert_found;
use crate::rule_examples::{check_script, rules_in};

/// Draws the app's `guests` anew each time.
const GUESTS: &str = r#"
const guests = [{ name: "Ada", isAway: false }, { name: "Linus", isAway: false }, { name: "Grace", isAway: false }];
const paint = () => (document.querySelector("output").innerHTML = guests.map(({ name, isAway }) => `<p>${name} ${isAway ? "away" : "here"}</p>`).join(""));
const guest = (name) => guests.find((one) => one.name === name) ?? (() => { throw new Error("No such guest"); })();
paint();"#;
const READER: &str = r#"reader("list_guests", {}, () => guests);"#;

#[test]
fn a_tool_that_draws_the_page_again_as_it_was_has_no_effect() {
    let script = format!(
        r#"{GUESTS} {READER}
tool("dismiss_guest", {{ name: {{ type: "string" }} }}, ({{ name }}) => (guests.splice(guests.indexOf(guest(name)), 1), paint(), `${{name}} has left`));"#
    );
    assert_found(&script, ["splice", "slice"], "proof/no-effect");
}

#[test]
fn it_has_none_although_another_writer_cannot_be_called_before_it() {
    let script = format!(
        r#"{GUESTS} {READER}
tool("dismiss_guest", {{ name: {{ type: "string" }} }}, ({{ name }}) => (guest(name), paint(), `${{name}} has left`));
let hasRung = false;
const ring = (name) => tool(name, {{}}, () => {{
  if (hasRung) throw new Error("A bell has rung already");
  hasRung = true;
  document.body.append("Ding");
  return "Rung";
}});
ring("ring_bell");
ring("sound_gong");"#
    );
    assert_eq!(rules_in(&check_script(&script, "")), ["proof/no-effect"]);
}

#[test]
fn a_tool_whose_description_says_that_it_edits_has_to_have_an_effect() {
    let script = r#"
let volume = 60;
reader("get_player", {}, () => ({ volume, track: "So What" }));
tool("tune", { level: { type: "integer" } }, ({ level }) => ((volume = level), "Done"), { description: "Set the volume." });"#;
    assert_found(
        script,
        ["volume = level", "volume == level"],
        "proof/no-effect",
    );
}

#[test]
fn a_tool_that_draws_the_same_page_may_be_right_to() {
    for tools in [
        // It has something to do for only one item.
        format!(
            r#"guests[2].isAway = true; paint(); {READER}
tool("recall_guest", {{ name: {{ type: "string" }} }}, ({{ name }}) => ((guest(name).isAway = false), paint(), "Back"));"#
        ),
        // Only the app's memory has its change.
        format!(
            r#"let pen = 0; {READER}
tool("pick_pen", {{ width: {{ type: "integer" }} }}, ({{ width }}) => ((pen = width), paint(), "Picked"));"#
        ),
        // Every tool draws the page.
        r#"reader("list_guests", {}, () => (paint(), guests));
tool("welcome", { name: { type: "string" } }, ({ name }) => (paint(), `Welcome, ${name}`));"#
            .to_owned(),
    ] {
        let report = check_script(&format!("{GUESTS} {tools}"), "");
        assert_eq!(rules_in(&report), [""; 0], "{tools}");
    }
}

/// Its panel is drawn a moment after each write, with the time of day.
const DIARY: &str = r#"{
const diary = { mood: "calm", chores: ["Dust"] };
const updatePanel = () => setTimeout(() => {
  document.querySelector("output").innerHTML = `<p>${diary.mood}<p>${diary.chores}<p>As of ${new Date().toLocaleTimeString("en-US")}`;
}, 150);
updatePanel();
reader("ping", {}, () => "pong");
tool("set_mood", { mood: { enum: ["merry", "tired"] } }, ({ mood }) => ((diary.mood = mood), updatePanel(), "Noted"));
tool("add_chore", { item: { type: "string" } }, async ({ item }) => {
  if (!item) throw new Error("No chore");
  await sleep(1000);
  diary.chores.push(item);
  updatePanel();
  return "Added";
});
}"#;

#[test]
fn the_time_of_the_last_drawing_is_no_effect() {
    assert_found(DIARY, ["push(item)", "concat(item)"], "proof/no-effect");
}

#[test]
fn a_drawing_function_may_draw_on_a_timer() {
    let bug = ["mood), updatePanel(),", "mood),"];
    assert_found(DIARY, bug, "proof/stale-page");
}

#[test]
fn an_optional_text_with_an_example_has_to_leave_a_trace() {
    let script = r##"{
const lamp = { level: 10, colour: "#ffffff" };
const colour = { type: "string", default: "#ffffff", description: "Such as '#ff6b35' or '#00ff88'" };
tool("set_lamp", { level: { type: "integer", minimum: 0, maximum: 100 }, colour }, ({ level, colour }) => {
  lamp.level = level;
  if (colour) lamp.colour = colour;
  show(`${lamp.level}% in ${lamp.colour}`);
  return "Set";
});
}"##;
    let bug = ["if (colour)", "if (colour && !lamp.colour)"];
    assert_found(script, bug, "proof/ignored-argument");
}

#[test]
fn a_writer_is_not_blamed_for_what_a_reader_has_left_undrawn() {
    let script = r#"{
const films = [{ title: "Night Train", genre: "horror" }, { title: "Two Aunts", genre: "comedy" }];
let genre, city = "Leeds";
const shown = () => films.filter((film) => !genre || film.genre === genre);
const label = document.body.appendChild(document.createElement("p"));
const renderFilms = () => show(`${shown().length} films: ${shown().map(({ title }) => title)}`);
renderFilms();
reader("query_films", { genre: { enum: ["horror", "comedy"] } }, (input) => ((genre = input.genre), shown()));
tool("set_city", { city: { enum: ["York", "Bath"] } }, (input) => ((label.textContent = city = input.city), "Set"));
label.onclick = () => renderFilms();
}"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}

#[test]
fn pages_with_random_uuids_start_alike() {
    let script = r#"{
const stores = ["Corner Shop", "Market Hall"].map((name) => ({ id: crypto.randomUUID(), name }));
const trip = { stops: [] };
const find = (id) => stores.find((store) => store.id === id) ?? (() => { throw new Error("No such store"); })();
reader("list_stores", {}, () => stores);
tool("add_stop", { store_id: { type: "string" } }, ({ store_id }) => {
  const store = find(store_id);
  trip.stops.push(store);
  show(`${trip.stops.length} stops`);
  return `Going to ${store.name}`;
});
}"#;
    let bug = ["push(store)", "push(stores[0])"];
    assert_found(script, bug, "proof/ignored-argument");
}

#[test]
fn a_removal_of_a_choice_may_not_take_the_last_item() {
    let script = r#"{
const toppings = [], topping = { enum: ["olive", "basil", "onion"] };
const paint = () => (document.querySelector("output").innerHTML = toppings.map((one) => `<p>${one}`).join(""));
tool("add_topping", { topping }, ({ topping }) => (toppings.push(topping), paint(), "Added"));
tool("remove_topping", { topping }, ({ topping }) => {
  if (!toppings.includes(topping)) return "Topping not found";
  toppings.splice(toppings.indexOf(topping), 1);
  paint();
  return "Removed";
});
}"#;
    assert_found(
        script,
        ["toppings.indexOf(topping)", "-1"],
        "proof/wrong-item",
    );
}

#[test]
fn a_page_that_shows_only_some_choices_follows_their_writer() {
    let script = r#"{
const job = { title: "Paint", status: "open" }, status = { enum: ["open", "started", "waiting", "done"] };
const paint = () => show(`${job.title}${job.status === "done" ? " ✓" : ""}`);
paint();
reader("get_stats", {}, () => ({ open: +(job.status === "open"), other: +(job.status !== "open") }));
tool("set_status", { status }, (input) => ((job.status = input.status), paint(), "Set"));
tool("restart_job", { title: { type: "string" } }, ({ title }) => {
  if (!title) throw new Error("No title");
  Object.assign(job, { title, status: "started" });
  paint();
  return "Restarted";
});
}"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}

#[test]
fn a_submit_does_not_leave_the_reset_of_its_form_with_nothing_to_do() {
    let script = r#"{
let draft = "", sent = 0;
const paint = () => show(`Draft: ${draft}. Sent: ${sent}`);
paint();
tool("add_form_tag", { tag: { enum: ["urgent", "private"] } }, ({ tag }) => (document.body.append(`#${tag} `), "Added"));
tool("fill_form", { message: { type: "string" } }, ({ message }) => ((draft = message), paint(), "Filled"));
tool("submit_form", {}, () => (sent++, (draft = ""), paint(), "Sent"));
tool("clear_form", {}, () => ((draft = ""), paint(), "Cleared"));
}"#;
    let bug = [
        r#"() => ((draft = ""), paint(), "Cleared")"#,
        r#"() => "Cleared""#,
    ];
    assert_found(script, bug, "proof/no-effect");
}

#[test]
fn an_alert_may_be_all_that_shows_an_argument() {
    let script = r#"
tool("finish_tour", { message: { type: "string" } }, ({ message }) => (alert(`Done: ${message}`), "The tour has ended"));"#;
    let bug = ["${message}", "${message && 'bye'}"];
    assert_found(script, bug, "proof/ignored-argument");
}
