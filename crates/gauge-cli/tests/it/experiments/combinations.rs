//! Fields inside an argument, and bugs that take two arguments to reach.

use super::assert_found;
use crate::rule_examples::{check_in, check_script, rules_in};
use crate::support::Project;

/// The first dish on the menu comes in one size.
const ORDER: &str = r#"
const dishes = [{ id: "d-1", name: "Lemonade" }, { id: "d-2", name: "Margherita", sizes: { small: 7, large: 11 } }];
const line = { type: "object", required: ["dishId", "quantity"], properties: { dishId: { type: "string" }, quantity: { type: "integer", minimum: 1 }, size: { enum: ["small", "large"] } } };
let order = [];
reader("list_dishes", {}, () => dishes.map(({ id, name }) => ({ id, name })));
reader("get_order", {}, () => order);
tool("set_order", { lines: { type: "array", minItems: 1, items: line } }, ({ lines }) => {
  order = lines.map(({ dishId, quantity, size = "small" }) => {
    const dish = dishes.find(({ id }) => id === dishId);
    if (!dish) throw new Error("No such dish");
    return { dishId, name: dish.name, quantity, price: dish.sizes ? dish.sizes[size] : 3 };
  });
  show(order.map(({ name, quantity, price }) => `${quantity} ${name} at ${price}`).join());
  return "Saved";
});"#;

#[test]
fn each_field_of_a_listed_object_has_to_matter() {
    for bug in [
        ["dish.sizes[size]", "dish.sizes.small"],
        ["dish.name, quantity,", "dish.name, quantity: 1,"],
    ] {
        assert_found(ORDER, bug, "proof/ignored-argument");
    }
}

#[test]
fn an_optional_field_of_a_listed_object_is_sent() {
    let crash = r#"if (size === "large") dish.extras.sort(); return { dishId"#;
    let report = check_script(&ORDER.replace("return { dishId", crash), "");
    assert!(rules_in(&report).contains(&"proof/crash"), "{report}");
}

#[test]
fn an_optional_list_of_objects_is_sent() {
    let script = r#"
const guest = { type: "object", required: ["name", "age"], properties: { name: { type: "string" }, age: { type: "integer" } } };
tool("book_room", { room: { enum: ["hall", "attic"] }, guests: { type: "array", items: guest, default: [] } }, ({ room, guests = [] }) =>
  show(`${room} for ${guests.map((guest) => `${guest.name.trim()}, ${guest.age}`).join() || "you"}`));"#;
    assert_found(
        script,
        ["guest.name.trim()", "guest.name.strip()"],
        "proof/crash",
    );
}

const PLAYER: &str = r#"
const player = { state: "paused", volume: 30 };
const paint = () => show(`${player.state} at ${player.volume}`);
paint();
tool("control_player", { action: { enum: ["play", "pause", "adjust"] }, volume: { type: "integer", minimum: 0, maximum: 100, default: 30 } }, ({ action, volume }) => {
  if (action !== "adjust") player.state = action === "play" ? "playing" : "paused";
  else if (volume !== undefined) player.volume = Math.round(volume);
  paint();
  return "OK";
});"#;

#[test]
fn a_choice_is_sent_with_the_options_that_it_needs() {
    let report = check_script(PLAYER, "");
    assert_eq!(rules_in(&report), [""; 0]);
    let broken = PLAYER.replace("Math.round(volume)", "volume.round()");
    assert!(rules_in(&check_script(&broken, "")).contains(&"proof/crash"));
}

#[test]
fn a_baseline_keeps_what_a_choice_does_with_its_options() {
    let project = Project::new();
    check_in(&project, PLAYER, "--update-baseline").exits(0);
    check_in(&project, PLAYER, "").exits(0);
    let stale = PLAYER.replace("  paint();", r#"  if (action !== "adjust") paint();"#);
    let report = check_in(&project, &stale, "--disable proof/*")
        .exits(1)
        .json();
    assert!(report.to_string().contains("and its optional arguments"));
}

#[test]
fn a_choice_is_sent_without_the_options_that_another_needs() {
    let script = r#"
tool("set_shipping", { method: { enum: ["delivery", "pickup"] }, address: { type: "string", default: "" } }, ({ method, address }) => {
  if (method === "delivery" && !address) throw new Error("`address` is required for a delivery");
  return show(`${method} ${address?.trim() ?? "at the shop"}`);
});"#;
    assert_found(script, ["address?.trim()", "address.trim()"], "proof/crash");
}

#[test]
fn an_option_of_a_reader_may_count_for_only_some_items() {
    let script = r#"
const dishes = [{ id: "d-1", name: "Lemonade" }, { id: "d-2", name: "Margherita", sizes: { small: 7, large: 11 } }];
reader("list_dishes", {}, () => dishes.map(({ id, name }) => ({ id, name })));
reader("get_price", { dishId: { type: "string" }, portion: { enum: ["small", "large"], default: "small" } }, ({ dishId, portion = "small" }) => {
  const dish = dishes.find(({ id }) => id === dishId);
  return dish ? { name: dish.name, price: dish.sizes?.[portion] ?? 3 } : { error: "No such dish" };
});"#;
    assert_found(script, ["?.[portion]", "?.small"], "proof/ignored-argument");
}

#[test]
fn a_field_is_compared_beside_the_option_that_its_call_needs() {
    let script = r#"
const pizza = { type: "object", required: ["kind"], properties: { kind: { enum: ["Margherita", "Funghi"] }, crust: { enum: ["thin", "deep"] }, toppings: { type: "array", items: { type: "string" } } } };
let order = {};
reader("get_order", {}, () => order);
tool("set_order", { pizza, address: { type: "string", default: "" } }, ({ pizza: { kind, crust = "thin", toppings = [] }, address }) => {
  if (!address) throw new Error("`address` is required");
  order = { kind, crust, address, toppings: toppings.filter((topping) => topping === "t-olives") };
  show(`${order.kind}, ${order.crust}, to ${address}`);
  return "Saved";
});"#;
    assert_found(
        script,
        [
            "{ kind, crust, address",
            r#"{ kind, crust: "thin", address"#,
        ],
        "proof/ignored-argument",
    );
}

#[test]
fn each_branch_of_a_union_is_sent() {
    let script = r#"
const branch = (kind, ...sizes) => ({ type: "object", required: ["kind", ...sizes], properties: { kind: { const: kind }, ...Object.fromEntries(sizes.map((size) => [size, { type: "number" }])) } });
reader("get_area", { shape: { oneOf: [branch("circle", "radius"), branch("box", "width", "height")] } }, ({ shape }) =>
  ({ area: shape.kind === "circle" ? Math.PI * shape.radius ** 2 : shape.width * shape.height }));"#;
    assert_found(script, ["shape.width", "shape.size.width"], "proof/crash");
}

#[test]
fn another_choice_excuses_no_filter_that_works_backwards() {
    let script = r#"
const teas = [["Sencha", "green"], ["Matcha", "green"], ["Assam", "black"], ["Ceylon", "black"]].map(([name, kind]) => ({ name, kind }));
reader("list_teas", { order: { enum: ["up", "down"] }, kind: { enum: ["green", "black"], default: "green" } }, ({ order, kind }) => {
  const found = teas.filter((tea) => !kind || tea.kind === kind);
  return order === "up" ? found : found.reverse();
});"#;
    assert_found(
        script,
        ["tea.kind === kind", "tea.kind !== kind"],
        "proof/ignored-argument",
    );
}

#[test]
fn no_other_action_of_a_tool_that_lists_reaches_the_server_with_an_id() {
    let script = r#"
const rows = [{ id: "r-1", text: "Rent" }, { id: "r-2", text: "Food" }];
const act = async ({ action, id }) => {
  if (action === "list") return rows;
  if (!id) throw new Error("Name a row");
  return (await post("/works", { id })).ok;
};
const branch = (action, more) => ({ type: "object", required: ["action", ...Object.keys(more)], properties: { action: { const: action }, ...more } });
reader("list_rows", {}, () => rows);
tool("manage_rows", { action: { enum: ["list", "weg"] }, id: { type: "string", default: "" } }, act);
tool("run_command", { command: { oneOf: [branch("list", {}), branch("weg", { id: { type: "string" } })] } }, ({ command }) => act(command));"#;
    let report = check_script(script, "");
    assert_eq!(report["site"]["leftBehind"][0], serde_json::Value::Null);
    assert_eq!(rules_in(&report), ["proof/refused-value"]);
}

#[test]
fn an_optional_id_reaches_no_server_through_a_tool_that_has_not_written() {
    let script = r#"
const rows = [{ id: "r-1", text: "Rent" }, { id: "r-2", text: "Food" }];
const tidy = async (id) => (id && (await post("/works", { id })), rows);
const listed = { type: "object", required: ["rowId"], properties: { rowId: { type: "string" }, why: { enum: ["old"] } } };
reader("list_rows", {}, () => rows);
tool("review_rows", { sheet: { enum: ["all"] }, rowId: { type: "string", default: "" } }, ({ rowId }) => tidy(rowId));
tool("tidy_rows", { sheet: { enum: ["all"] }, drop: { type: "array", items: listed, default: [] } }, ({ drop }) => tidy(drop?.[0]?.rowId));"#;
    let report = check_script(script, "");
    assert_eq!(report["site"]["leftBehind"][0], serde_json::Value::Null);
    assert_eq!(rules_in(&report), [""; 0]);
}

#[test]
fn a_write_that_a_held_call_has_put_off_stays_held() {
    let script = r#"
const rows = [{ id: "r-1", text: "Rent" }, { id: "r-2", text: "Food" }];
let outbox = [];
reader("list_rows", {}, () => rows);
tool("set_sheet", { sheet: { enum: ["all", "open"] }, rowId: { type: "string", default: "" } }, async ({ sheet, rowId }) => {
  if (rowId) outbox.push(rowId);
  else if (outbox.length > 0) await post("/works", outbox.splice(0));
  return show(sheet);
});"#;
    let report = check_script(script, "");
    assert_eq!(report["site"]["leftBehind"][0], serde_json::Value::Null);
}

#[test]
fn one_of_two_options_may_overrule_the_other_although_the_tool_needs_either() {
    let script = r#"
const properties = { size: { enum: ["small", "large"] }, guests: { type: "number" } };
document.modelContext.registerTool({ name: "set_size", description: "Sets the size", inputSchema: { type: "object", properties }, execute({ size, guests }) {
  const chosen = size ?? (guests && (guests > 4 ? "large" : "small"));
  if (!chosen) return "Could not tell a size. Please give one";
  show(`Size: ${chosen}`);
  return `Set to ${chosen}${guests ? ` for ${guests}` : ""}`;
} });"#;
    assert_eq!(rules_in(&check_script(script, "")), [""; 0]);
}
