//! What else a page does, as a clock, a chart or a shuffle, neither hides a bug nor blames a tool that works.

use super::assert_found;
use crate::rule_examples::{check_in, check_script, rules_in};
use crate::support::Project;

const NOTES: &str = r#"
let notes = [];
const paint = () => show(notes.join(", ") || "No notes");
paint();
tool("add_note", { text: { type: "string" } }, ({ text }) => (notes.push(text), paint(), "Added"));
tool("clear_notes", {}, () => ((notes = []), paint(), "Cleared"));"#;

const NO_EFFECT: [&str; 2] = ["notes.push(text)", "notes.concat(text)"];

const CLOCK: &str = r#"
const clock = document.body.appendChild(document.createElement("time"));
setInterval(() => (clock.textContent = new Date().toLocaleTimeString()), 1000);"#;

const CANVAS: &str = r#"
const chart = document.body.appendChild(document.createElement("canvas")).getContext("2d");
chart.fillRect(0, 0, 9, 9);"#;

/// Sends a message back after 700 ms, with no timer of the page.
const WORKER: &str = r#"
const worker = new Worker(URL.createObjectURL(new Blob(["onmessage = ({ data }) => setTimeout(() => postMessage(data), 700)"])));"#;

#[test]
fn a_page_that_draws_itself_on_a_timer_is_not_blamed() {
    let script = NOTES.replace("paint(), ", "") + "setInterval(paint, 1500);";
    assert_eq!(rules_in(&check_script(&script, "")), [""; 0]);
}

#[test]
fn a_page_that_draws_when_its_worker_has_answered_is_not_blamed() {
    let script = NOTES.replace("paint(), ", "worker.postMessage(1), ")
        + WORKER
        + "worker.onmessage = paint;";
    assert_eq!(rules_in(&check_script(&script, "")), [""; 0]);
}

#[test]
fn a_write_may_show_in_a_closed_shadow_root() {
    let root = r#"const root = document.body.appendChild(document.createElement("div")).attachShadow({ mode: "closed" });"#;
    let script = root.to_owned() + &NOTES.replace("show(", "(root.textContent = ");
    assert_eq!(rules_in(&check_script(&script, "")), [""; 0]);
}

#[test]
fn a_clock_is_no_late_drawing_of_a_write() {
    let script = format!("{NOTES}{CLOCK}").replace("(notes = []), ", "");
    assert_eq!(rules_in(&check_script(&script, "")), ["proof/no-effect"]);
}

#[test]
fn a_tool_is_not_blamed_when_a_broken_one_has_left_it_nothing_to_undo() {
    let report = check_script(&NOTES.replace(NO_EFFECT[0], NO_EFFECT[1]), "");
    assert_eq!(rules_in(&report), ["proof/no-effect"]);
    assert_eq!(report["findings"][0]["tools"][0], "add_note");
}

#[test]
fn a_canvas_that_is_not_drawn_on_hides_nothing() {
    assert_found(&format!("{NOTES}{CANVAS}"), NO_EFFECT, "proof/no-effect");
}

#[test]
fn a_write_may_show_on_a_canvas_that_is_always_being_drawn() {
    let script = CANVAS.to_owned()
        + r#"
let label = "";
const paint = () => (chart.fillText(label, 0, 9), requestAnimationFrame(paint));
paint();
tool("set_label", { text: { type: "string" } }, ({ text }) => ((label = text), "OK"));"#;
    assert_eq!(rules_in(&check_script(&script, "")), [""; 0]);
}

#[test]
fn a_canvas_that_is_always_being_drawn_proves_no_write() {
    let script = CANVAS.to_owned()
        + r#"
const paint = () => (chart.fillText("", 0, 9), requestAnimationFrame(paint));
paint();
tool("set_label", { text: { type: "string" } }, async ({ text }) => (await sleep(100), "OK"));"#;
    let report = check_script(&script, "");
    assert_eq!(report["site"]["tools"][0]["status"], "unproven");
}

#[test]
fn a_value_that_an_animation_takes_up_later_is_no_hidden_failure() {
    let script = CANVAS.to_owned()
        + r#"
let fadesAt = Infinity;
const animate = () => (performance.now() > fadesAt && (chart.clearRect(0, 0, 99, 9), (fadesAt = Infinity)), requestAnimationFrame(animate));
animate();
tool("set_label", { text: { type: "string" } }, ({ text }) => (text ? chart.fillText(text, 0, 9) : (fadesAt = performance.now() + 5000), "OK"));"#;
    assert_eq!(rules_in(&check_script(&script, "")), [""; 0]);
}

#[test]
fn a_value_that_is_never_drawn_on_a_still_canvas_is_a_hidden_failure() {
    let script = CANVAS.to_owned()
        + r#"
tool("set_label", { text: { type: "string" } }, ({ text }) => (text && chart.fillText(text, 0, 9), "OK"));"#;
    assert_eq!(
        rules_in(&check_script(&script, "")),
        ["proof/hidden-failure"]
    );
}

#[test]
fn a_page_that_is_random_as_it_loads_has_one_baseline() {
    let script = r#"
const mines = Object.fromEntries([..."abcdefgh"].map((cell) => [cell, Math.random() < 0.5]));
let hits = 0, misses = 0;
reader("get_score", {}, () => ({ hits, misses }));
tool("dig", { cell: { enum: Object.keys(mines) } }, ({ cell }) => (mines[cell] ? hits++ : misses++, show(`Dug at ${cell}`)));"#;
    let project = Project::new();
    check_in(&project, script, "--update-baseline").exits(0);
    let first = project.read("webmcp-gauge.baseline.json");
    check_in(&project, script, "").exits(0);
    check_in(&project, script, "--update-baseline").exits(0);
    assert_eq!(project.read("webmcp-gauge.baseline.json"), first);
}

#[test]
fn a_canvas_may_be_painted_when_a_worker_has_answered() {
    let script = format!(
        r#"{CANVAS}{WORKER}
worker.onmessage = ({{ data }}) => chart.fillText(data, 0, 9);
tool("set_label", {{ label: {{ type: "string" }} }}, ({{ label }}) => (worker.postMessage(label), "OK"));"#
    );
    assert_eq!(rules_in(&check_script(&script, "")), [""; 0]);
}

#[test]
fn one_writer_may_be_drawn_later_than_another() {
    let script = format!(
        r#"{WORKER}{{
const memos = [];
worker.onmessage = ({{ data }}) => show(data);
reader("list_memos", {{}}, () => memos);
tool("add_memo", {{ text: {{ type: "string" }} }}, ({{ text }}) => (memos.push(text), show(memos.join()), "OK"));
tool("import_memo", {{ text: {{ type: "string" }} }}, ({{ text }}) => (memos.push(text), worker.postMessage(memos.join()), "OK"));
}}"#
    );
    assert_eq!(rules_in(&check_script(&script, "")), [""; 0]);
}

#[test]
fn a_reader_that_counts_its_requests_still_shows_a_write() {
    let script = NOTES.to_owned()
        + r#"
let requests = 0;
const atFirst = [...notes];
reader("list_notes", {}, () => ({ request: ++requests, notes }));"#;
    assert_found(
        &script,
        ["++requests, notes", "++requests, notes: atFirst"],
        "proof/stale-reader",
    );
}

#[test]
fn a_list_may_be_drawn_only_while_it_is_in_view() {
    let script = r#"
const notes = ["Buy stamps"];
document.body.insertAdjacentHTML("beforeend", '<div style="height: 3000px"></div><ul><li>Buy stamps</ul><p>&nbsp;</p>');
const [list, end] = document.querySelectorAll("ul, p");
let isInView = false;
function renderNotes() { list.innerHTML = notes.map((note) => `<li>${note}</li>`).join("") }
new IntersectionObserver(() => scrollY && (end.textContent = "That is all")).observe(end);
new IntersectionObserver(([entry]) => (isInView = entry.isIntersecting) && renderNotes()).observe(list);
reader("list_notes", {}, () => notes);
tool("add_note", { text: { type: "string" } }, ({ text }) => (notes.push(text), isInView && renderNotes(), "Added"));"#;
    assert_found(
        script,
        ["(isInView = entry.isIntersecting)", "!entry"],
        "proof/stale-page",
    );
}

#[test]
fn a_server_may_put_its_work_off() {
    let script = r#"
reader("list_exports", {}, async () => (await fetch("/works"), []));
tool("create_export", { title: { type: "string" } }, async (input) => {
  if (!(await post("/works", input)).ok) throw new Error("Not saved");
  return { id: "e-1", state: "done" };
});"#;
    for (old, new) in [(r#"post("/works""#, r#"post("/later""#), ("done", "queued")] {
        assert_found(&script.replace(old, new), [new, old], "proof/stale-reader");
    }
}

#[test]
fn a_frame_hides_no_removal_that_a_reader_contradicts() {
    let script = r#"
let items = [{ id: "i-1", name: "Milk" }, { id: "i-2", name: "Bread" }];
const paint = () => (document.querySelector("output").innerHTML = items.map(({ name }) => `<li>${name}</li>`).join(""));
paint();
reader("list_items", {}, () => ({ items }));
document.body.insertAdjacentHTML("beforeend", '<iframe srcdoc="Offers"></iframe>');
tool("remove_item", { id: { type: "string" } }, ({ id }) => {
  if (!items.some((item) => item.id === id)) throw new Error("No such item");
  items = items.filter((item) => item.id !== id);
  paint();
  return "Removed";
});"#;
    assert_found(
        script,
        ["items = items.filter", "items.filter"],
        "proof/stale-reader",
    );
}

#[test]
fn a_log_of_calls_hides_no_lost_view_from_the_baseline() {
    let script = r#"
const card = document.body.appendChild(document.createElement("section"));
const log = document.body.appendChild(document.createElement("aside")).appendChild(document.createElement("ol"));
reader("get_special", {}, () => {
  const dish = { name: "Margherita", topping: "Fresh basil" };
  log.innerHTML += "<li>get_special</li>";
  card.innerHTML = `<h2>${dish.name}</h2><p>${dish.topping}</p>`;
  return dish;
});"#;
    let project = Project::new();
    check_in(&project, script, "--update-baseline").exits(0);
    check_in(&project, script, "").exits(0);
    let broken = script.replace("card.innerHTML", "card.html");
    let report = check_in(&project, &broken, "").exits(1).json();
    assert!(report.to_string().contains("show its answer on the page"));
}
