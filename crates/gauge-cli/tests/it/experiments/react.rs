//! Pages on the shop's copy of React.

use super::assert_found;
use crate::rule_examples::{check_script, rules_in};

/// `app` has React's hooks, `h` for `createElement`, and `mount`. `build` is `development` or `production`.
fn with_react(build: &str, app: &str) -> String {
    let packages = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/shop/node_modules"
    );
    let mut script =
        format!("const modules = {{}}, process = {{ env: {{ NODE_ENV: '{build}' }} }};");
    for (package, file) in [
        ("react", "react"),
        ("scheduler", "scheduler"),
        ("react-dom", "react-dom"),
        ("react-dom", "react-dom-client"),
    ] {
        let source = std::fs::read_to_string(format!("{packages}/{package}/cjs/{file}.{build}.js"))
            .expect("run `npm ci` in fixtures/shop");
        script += &format!(
            "((exports, require) => {{ {source} }})((modules['{file}'] = {{}}), (name) => modules[name]);"
        );
    }
    format!(
        "{script}{{ const {{ createElement: h, useEffect, useRef, useState }} = modules.react;
const mount = (App) => modules['react-dom-client'].createRoot(document.body.appendChild(document.createElement('main'))).render(h(App));
{app} }}"
    )
}

#[test]
fn state_that_is_changed_in_place_is_a_stale_page_although_a_second_call_draws_it() {
    let app = r#"
mount(() => {
  const [cups, setCups] = useState([]);
  const add = (tea) => (known) => {
    if (known.some(({ name }) => name === tea)) return known.map((cup) => ({ ...cup, count: cup.count + Number(cup.name === tea) }));
    return [...known, { name: tea, count: 1 }];
  };
  useEffect(() => void tool("add_cup", { tea: { enum: ["Sencha", "Assam"] } }, ({ tea }) => (setCups(add(tea)), "OK")), []);
  return h("ul", null, cups.map(({ name, count }) => h("li", { key: name }, `${count} ${name}`)));
});"#;
    for build in ["development", "production"] {
        assert_found(
            &with_react(build, app),
            [
                "[...known, { name: tea, count: 1 }]",
                "known.push({ name: tea, count: 1 }), known",
            ],
            "proof/stale-page",
        );
    }
}

#[test]
fn a_page_that_shows_the_last_step_until_its_next_render_is_not_stale() {
    let app = r#"
mount(() => {
  const [count, setCount] = useState(0);
  const previous = useRef(0);
  useEffect(() => void (previous.current = count));
  useEffect(() => void tool("add_cup", {}, () => (setCount((known) => known + 1), "OK")), []);
  return h("p", null, `${count} cups`, count > previous.current && " (one more)");
});"#;
    let report = check_script(&with_react("production", app), "");
    assert_eq!(rules_in(&report), [""; 0]);
}
