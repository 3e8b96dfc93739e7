//! Bugs and healthy pages that the examples of the rules do not show.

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

#[test]
fn each_bug_is_found_and_its_healthy_twin_draws_nothing() {
    for (healthy, old, new, rule) in [
        (CART, "(cart = []), ", "", "proof/stale-reader"),
        (
            DAYS,
            "day <= endDate",
            "day && endDate",
            "proof/ignored-argument",
        ),
        (
            BOOKS,
            ".author.trim()",
            ".writer.trim()",
            "proof/ignored-argument",
        ),
        (BOOKING, "room.trim()", "room.strip()", "call/exec-error"),
    ] {
        let flags = "--disable call/read-only-writes";
        assert_eq!(
            rules_in(&check_script(healthy, flags)),
            [""; 0],
            "{healthy}"
        );
        assert_eq!(
            rules_in(&check_script(&healthy.replace(old, new), flags)),
            [rule],
            "{healthy}"
        );
    }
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
