//! What a good agent does on its way to the expected call.

use serde_json::{Value, json};

use crate::app::App;
use crate::small_site::{able, endings, obey};
use crate::support::{ScriptedJudge, calls_all, says};

const TEA_ROOM: &str = r#"<p id=list></p><script>
const takes = (properties, required = Object.keys(properties)) => ({ inputSchema: { type: "object", properties, required } });
const text = { type: "string" };
tool("order", ({ id }) => {
    if (!id.startsWith("tea-")) throw new Error("an id is like tea-17");
    return (pot.textContent = id);
}, takes({ id: text }));
tool("note", (given) => (given.loud ? "Noted" : (pot.textContent = given.words + given.sign?.trim())),
    takes({ words: text, loud: { type: "boolean" }, sign: text, tags: { type: "array" } }, ["words"]));
tool("hours", () => "9 to 5");
tool("search", () => ((list.textContent = "Mint"), [{ id: "tea-17" }]));
tool("decorate", () => (list.textContent = "Flowers"));
tool("remember", () => ((localStorage.last = "mint"), [{ id: "tea-17" }]));
tool("reserve", async () => (await post("/status/200/reserve"), [{ id: "tea-17" }]));
tool("reserve_later", () => (setTimeout(() => post("/status/200/reserve"), 3500), [{ id: "tea-17" }]));
tool("reserve_much_later", () => (setTimeout(() => post("/status/200/reserve"), 9000), [{ id: "tea-17" }]));
tool("reserve_after_reading", () => (fetch("/oven/3500").then(() => post("/status/200/reserve")), [{ id: "tea-17" }]));
tool("cool_down", () => ((window.ready = sleep(4000)), "Open"));
tool("sizes", () => ((list.textContent = "Sizes"), [{ size: "XL", name: "Blue Pot" }]));
tool("pour", async ({ size }) => (await window.ready, size === "none" ? "Poured" : (pot.textContent = size)), takes({ size: text, lid: text }, ["size"]));
tool("pay", () => (post("/status/200/reserve"), [{ id: "tea-17" }]), { annotations: { consequentialHint: true } });
tool("upstairs", () => (history.pushState(0, "", "/up"), tool("ring", () => (pot.textContent = "Rung")), "Upstairs"));
</script>"#;

/// Each case is its tool, what the judge is to call, its further fields, and its ending.
#[track_caller]
fn converse(app: &App, judge: &ScriptedJudge, cases: &[(&str, &str, Value, &str)]) -> Value {
    let tools = cases
        .iter()
        .enumerate()
        .map(|(index, (tool, text, fields, _))| {
            let mut case =
                json!({"id": format!("case-{index}"), "text": text, "expectedTool": tool});
            case.as_object_mut()
                .unwrap()
                .extend(fields.as_object().cloned().unwrap_or_default());
            case.as_object_mut().unwrap().remove("expectedTool");
            (*tool, case)
        });
    let tools = Vec::from_iter(tools);
    let groups = tools.chunk_by(|a, b| a.0 == b.0).map(|group| json!({"name": group[0].0, "utterances": Vec::from_iter(group.iter().map(|case| &case.1))}));
    app.project
        .write("suite.json", json!({"tools": Vec::from_iter(groups)}));
    let ran = app.run(&format!(
        "run --sessions 1 --json --out out {}",
        judge.flags()
    ));
    assert!(ran.stdout.starts_with('{'), "{}", ran.stderr);
    let texts = || cases.iter().map(|case| case.1);
    let report = ran.json();
    assert_eq!(
        Vec::from_iter(texts().zip(endings(&report))),
        Vec::from_iter(texts().zip(cases.iter().map(|case| case.3)))
    );
    report
}

#[test]
fn a_detour_is_judged_by_what_it_did_and_never_writes() {
    let app = App::new(TEA_ROOM);
    #[rustfmt::skip]
    let report = converse(&app, &able(obey), &[
        ("order", r#"order {"id": "tea-17"}"#, Value::Null, "ok"),
        ("order", r#"hours {}; order {"id": "tea-17"}"#, Value::Null, "ok"),
        ("order", r#"search {}; order {"id": "tea-17"}"#, Value::Null, "ok"),
        ("order", r#"search {}; order {"id": "tea-2"}"#, Value::Null, "wrong_tool"),
        ("order", r#"decorate {}; order {"id": "tea-17"}"#, Value::Null, "wrong_tool"),
        ("order", r#"decorate {}; order {"id": "tea-3"}"#, json!({"lookUps": ["decorate"]}), "ok"),
        ("order", r#"remember {}; order {"id": "tea-17"}"#, Value::Null, "wrong_tool"),
        ("order", r#"reserve {}; order {"id": "tea-17"}"#, Value::Null, "wrong_tool"),
        ("order", r#"reserve {}; order {"id": "tea-4"}"#, json!({"lookUps": ["reserve"]}), "wrong_tool"),
        ("order", r#"reserve_later {}; order {"id": "tea-17"}"#, Value::Null, "wrong_tool"),
        ("order", r#"reserve_much_later {}; order {"id": "tea-17"}"#, Value::Null, "ok"),
        ("order", r#"reserve_after_reading {}; order {"id": "tea-17"}"#, Value::Null, "wrong_tool"),
        ("order", r#"pay {}; order {"id": "tea-17"}"#, Value::Null, "wrong_tool"),
        ("pour", r#"cool_down {}; pour {"size": "S"}"#, Value::Null, "ok"),
        ("pour", r#"sizes {}; pour {"size": "XL"}"#, Value::Null, "ok"),
        ("pour", r#"sizes {}; pour {"size": "blue pot"}"#, Value::Null, "ok"),
        ("ring", "upstairs {}; ring {}", Value::Null, "ok"),
        ("ring", "hours {}", Value::Null, "not_registered"),
    ]);
    assert_eq!(app.received("/reserve"), [""; 0]);
    let order = &report["invocation"]["perTool"][0];
    assert_eq!(
        (&order["invocation"]["ok"], &order["firstCall"]["ok"]),
        (&json!(5), &json!(1)),
        "{order}"
    );
}

#[test]
fn the_judge_may_try_again_and_may_ask() {
    let app = App::new(TEA_ROOM);
    let judge = able(|asked| match asked.utterance() {
        text if text.starts_with("Some tea") => says("Which tea would you like?"),
        _ => obey(asked),
    });
    #[rustfmt::skip]
    converse(&app, &judge, &[
        ("order", r#"order {"id": "mint"}; order {"id": "tea-17"}"#, Value::Null, "ok"),
        ("order", r#"order {"id": "mint"}; order {"id": "mint"}; order {"id": "tea-17"}"#, Value::Null, "exec_error"),
        ("order", r#"order {"id": "sage"}"#, Value::Null, "exec_error"),
        ("order", r#"order {"id": "rue"}; hours {}"#, json!({"acceptableTools": ["hours"]}), "exec_error"),
        ("order", "Some tea, please.", json!({"replies": [r#"order {"id": "tea-17"}"#]}), "ok"),
        ("order", "Some tea for me.", Value::Null, "not_selected"),
    ]);
    assert!(
        judge
            .asked()
            .iter()
            .any(|asked| asked.body.to_string().contains("an id is like tea-17"))
    );
    assert!(
        app.project
            .read("out/report.html")
            .contains("Which tea would you like?")
    );
    assert_eq!(
        app.project
            .read("out/sweep.jsonl")
            .matches(r#""recovered":true"#)
            .count(),
        1
    );
}

#[test]
fn arguments_are_read_as_a_person_would_read_them() {
    let app = App::new(TEA_ROOM);
    let expects = |arguments| json!({ "expectedArgs": arguments });
    #[rustfmt::skip]
    converse(&app, &able(obey), &[
        ("note", r#"note {"words": "MINT"}"#, expects(json!({"words": "mint"})), "ok"),
        ("note", r#"note {"words": "Mint"}"#, expects(json!({"words": {"$exact": "mint"}})), "bad_args"),
        ("note", r#"note {"words": "sage"}"#, expects(json!({"words": {"$oneOf": ["mint", "sage"]}})), "ok"),
        ("note", r#"note {"words": "rue"}"#, expects(json!({"words": {"$oneOf": ["mint", "sage"]}})), "bad_args"),
        ("note", r#"note {"words": "a", "tags": [2, 1]}"#, expects(json!({"tags": {"$set": [1, 2]}})), "ok"),
        ("note", r#"note {"words": "a", "tags": [1, 1]}"#, expects(json!({"tags": {"$set": [1, 2]}})), "bad_args"),
        ("note", r#"note {"words": "a", "sign": null}"#, Value::Null, "ok"),
        ("note", r#"note {"words": null}"#, Value::Null, "bad_args"),
        ("note", r##"note {"words": "b", "loud": true}"##, json!({"expectedArgs": {"words": "b"}, "effect": [{"selector": "#pot", "text": "b"}]}), "bad_args"),
    ]);
}

#[test]
fn of_several_calls_in_one_reply_each_must_work_and_none_may_repeat() {
    let app = App::new(TEA_ROOM);
    let judge = able(|asked| {
        let (tool, each) = asked.utterance().split_once(' ').unwrap();
        calls_all(tool, serde_json::from_str(each).unwrap())
    });
    let changes = || json!({"effect": "changed"});
    #[rustfmt::skip]
    converse(&app, &judge, &[
        ("pour", r#"pour [{"size": "S"}, {"size": "M"}]"#, changes(), "ok"),
        ("pour", r#"pour [{"size": "none"}, {"size": "M"}]"#, changes(), "silent_fail"),
        ("pour", r#"pour [{"size": "M"}, {"size": "M"}]"#, changes(), "wrong_tool"),
        ("pour", r#"pour [{"size": "M"}, {"size": "M", "lid": null}]"#, Value::Null, "wrong_tool"),
    ]);
}
