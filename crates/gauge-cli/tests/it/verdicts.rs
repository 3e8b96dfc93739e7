//! Structure and experiment decide a call, in a real browser. No text here is English.

use crate::check::outcomes;
use crate::rule_examples::check_script;

#[track_caller]
fn assert_outcomes(table: &[(&str, &str, &str)]) {
    let register = |(index, (kind, body, _)): (usize, &(&str, &str, &str))| {
        format!("{kind}('t{index}', {{}}, async () => {{ {body} }});\n")
    };
    let report = check_script(
        &String::from_iter(table.iter().enumerate().map(register)),
        "",
    );
    let found = outcomes(&report);
    let wrong = table
        .iter()
        .enumerate()
        .filter_map(|(index, (_, body, outcome))| {
            let got = found[&*format!("t{index}")];
            (got != *outcome).then(|| format!("{body}: {got}"))
        });
    assert_eq!(Vec::from_iter(wrong), [""; 0]);
}

#[test]
fn an_engine_error_is_a_fault_even_when_it_is_caught() {
    #[rustfmt::skip]
    assert_outcomes(&[
        ("reader", "try { return window.korb.zeilen } catch (e) { return 'Ошибка: ' + e.message }", "exec_error"),
        ("reader", "try { return window.korb.summe } catch (e) { throw new Error('Упс ' + e.message) }", "exec_error"),
        ("tool", "try { window.korb.zeilen.push(1) } catch {} return '追加しました'", "exec_error"),
        ("tool", "try { window.zaehler.plus() } catch {} return show('追加しました')", "ok"),
        ("reader", "try { return JSON.parse(null).zeilen } catch { return [] }", "ok"),
        ("tool", "throw new TypeError('Корзина пуста')", "no_arguments"),
        ("tool", "try { throw new TypeError('Корзина пуста') } catch (e) { return { error: e.message } }", "no_arguments"),
    ]);
}

#[test]
fn junk_in_a_result_is_a_fault() {
    #[rustfmt::skip]
    assert_outcomes(&[
        ("reader", "return 'Корзина: ' + {}", "exec_error"),
        ("reader", "return { цена: `${sleep(1)}` }", "exec_error"),
        ("reader", "return (await fetch('/api/tees')).text()", "exec_error"),
        ("reader", "return (await fetch('/tees.json')).text()", "exec_error"),
        ("reader", "return (await fetch('/')).text()", "ok"),
    ]);
}

#[test]
fn a_tool_may_pass_a_refusal_on_but_may_not_hide_it() {
    #[rustfmt::skip]
    assert_outcomes(&[
        ("tool", "await post('/refuses'); return show('Сохранено ' + Date.now())", "silent_fail"),
        ("tool", "await post('/says-no'); return show('Сохранено')", "silent_fail"),
        ("tool", "await post('/action'); return show('Сохранено')", "silent_fail"),
        ("reader", "return (await (await post('/graphql')).json()).data.teas?.length ?? 0", "silent_fail"),
        ("tool", "return (await post('/refuses')).ok ? 'Сохранено' : 'Нельзя'", "no_arguments"),
        ("tool", "return (await (await post('/says-no')).json()).grund ?? 'Сохранено'", "no_arguments"),
        ("tool", "return (await (await post('/action')).text()).includes('false') ? 'Нельзя' : 'Сохранено'", "no_arguments"),
        ("tool", "if (!(await post('/refuses')).ok) await post('/works'); return show('Сохранено')", "ok"),
        ("tool", "await post('/refuses'); await post('/works'); return show('Сохранено')", "silent_fail"),
        ("tool", "if ((await post('/refuses')).ok) return 'Сохранено'; await post('/works'); return 'Нельзя'", "no_arguments"),
        ("reader", "return { есть: (await post('/api/coupon')).ok }", "ok"),
    ]);
}

#[test]
fn only_a_request_that_the_call_depends_on_fails_it() {
    #[rustfmt::skip]
    assert_outcomes(&[
        ("tool", "post('/fails'); await sleep(100); await post('/works'); return show('Сохранено')", "ok"),
        ("tool", "await post('/fails'); await post('/works'); return show('Сохранено')", "silent_fail"),
        ("tool", "post('/fails'); return show('Сохранено')", "silent_fail"),
        ("reader", "return (await (await fetch('/fails')).json()).fehler", "silent_fail"),
        ("tool", "post('/fails'); return (await post('/refuses')).ok ? 'Сохранено' : 'Нельзя'", "no_arguments"),
    ]);
}

#[test]
fn a_form_that_comes_back_invalid_has_refused() {
    let form = |name: &str, on_submit: &str| {
        format!(
        "document.body.insertAdjacentHTML('beforeend', '<form toolname={name} tooldescription={name} toolautosubmit><input name=comment required><p></p></form>');
        document.body.lastChild.onsubmit = (event) => {{ const form = event.target; event.preventDefault(); {on_submit}; event.respondWith(Promise.resolve('Готово')) }};"
    )
    };
    let script = [
        form("marked", "form.comment.ariaInvalid = true"),
        form(
            "alerted",
            "Object.assign(form.lastChild, { role: 'alert', textContent: 'Слишком коротко' })",
        ),
        form(
            "toasted",
            "localStorage.comment = form.comment.value; Object.assign(form.lastChild, { role: 'alert', textContent: 'Спасибо' })",
        ),
    ];
    let report = check_script(&script.concat(), "");
    assert_eq!(
        Vec::from_iter(outcomes(&report)),
        [
            ("alerted", "no_arguments"),
            ("marked", "no_arguments"),
            ("toasted", "ok")
        ]
    );
}

#[test]
fn a_finding_has_the_line_that_threw_and_one_cause_is_one_finding() {
    let script = "const total = () => window.korb.summe;\n\nreader('get_total', {}, total);\nreader('get_tax', {}, () => total() / 5)";
    let report = check_script(script, "");
    let [finding] = &report["findings"].as_array().unwrap()[..] else {
        panic!("{}", report["findings"])
    };
    assert_eq!(
        finding["tools"],
        serde_json::json!(["get_tax", "get_total"])
    );
    assert!(
        finding["code"]
            .as_str()
            .unwrap()
            .ends_with("const total = () => window.korb.summe;"),
        "{finding}"
    );
}

#[test]
fn a_tool_is_called_on_other_pages_that_offer_it() {
    let script = "reader('get_heading', {}, () => location.pathname === '/' ? 'Start' : window.seite.titel); document.body.innerHTML += '<a href=/shop>Laden</a>'";
    assert_eq!(check_script(script, "")["findings"][0]["page"], "/shop");
    assert_eq!(check_script(script, "--skip-page /sh*")["gate"]["code"], 0);
    assert_eq!(check_script(script, "--max-pages 1")["gate"]["code"], 2);
}

#[test]
fn a_refused_form_in_a_shadow_root_is_reported() {
    let script = "reader('get_hours', {}, () => 9);
        document.body.appendChild(document.createElement('div')).attachShadow({ mode: 'open' }).innerHTML = '<form toolname=\"bad name\" tooldescription=x></form>'";
    assert_eq!(
        check_script(script, "")["findings"][0]["rule"],
        "page/rejected-registration"
    );
}
