//! A tool that waits for a click of the page's user.

use serde_json::Value;

use super::assert_found;
use crate::rule_examples::check_script;

const GAME: &str = r#"
document.body.insertAdjacentHTML("beforeend", "<button id=rules>Rules</button><button id=deal>Deal</button>");
let hand;
deal.onclick = () => ((hand = []), show("Your turn"));
tool("draw_card", { pile: { enum: ["left", "right"] } }, ({ pile }) => {
  if (!hand) throw new Error("The player has yet to start a round");
  hand.push(pile);
  show(`Drawn: ${hand.join()}`);
  return "Drawn";
});"#;

fn status_in(report: &Value) -> &Value {
    &report["site"]["tools"][0]["status"]
}

#[test]
fn a_tool_that_refuses_every_call_is_tried_after_a_click() {
    assert_eq!(status_in(&check_script(GAME, "")), "proven");
    assert_found(
        GAME,
        ["push(pile)", r#"push(pile && "left")"#],
        "proof/ignored-argument",
    );
}

#[test]
fn a_page_may_poll_while_its_button_is_tried() {
    let poll = r#"const poll = () => fetch("/works"); poll(); setInterval(poll, 700);"#;
    let report = check_script(&format!("{poll} {GAME}"), "");
    assert_eq!(status_in(&report), "proven");
}

#[test]
fn a_button_that_may_act_is_no_step_of_a_call() {
    for [old, new] in [
        ["(hand = []),", r#"(hand = []), fetch("/works"),"#],
        [
            "(hand = []),",
            r#"(hand = []), setTimeout(() => post("/works"), 1500),"#,
        ],
        [">Deal<", ">Delete<"],
    ] {
        let report = check_script(&GAME.replace(old, new), "");
        assert_eq!(status_in(&report), "not_measured", "{new}");
    }
}

#[test]
fn a_button_may_not_ask_an_address_that_the_page_reads_for_something_else() {
    let game = GAME.replace("(hand = []),", r#"(hand = []), fetch("/works?do=deal"),"#);
    let report = check_script(&format!(r#"fetch("/works?do=list"); {game}"#), "");
    assert_eq!(status_in(&report), "not_measured");
}
