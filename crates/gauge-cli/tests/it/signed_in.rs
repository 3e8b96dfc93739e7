//! `--storage-state` and `--header`.

use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use serde_json::json;

use crate::small_site::{self, endings, files, obedient, page};
use crate::support::Ran;

const COOKIE: &str = "cookie-4f9a1c77e2";
const HEADER: &str = "header-8b3d5e60aa";
const STORED: &str = "stored-1c2e7d94b5";

/// A page for members only, which repeats all that it is told.
async fn account(headers: HeaderMap) -> axum::response::Response {
    let has = |name: &str, value: &str| {
        let given = headers.get(name);
        given.is_some_and(|given| given.to_str().unwrap().contains(value))
    };
    if !has("cookie", COOKIE) || !has("authorization", HEADER) {
        return StatusCode::UNAUTHORIZED.into_response();
    }
    Html(page(&format!(
        r#"<script>if (localStorage.token) tool("menu", () => `{COOKIE} {HEADER} ${{localStorage.token}}`,
            {{ ...readOnly, description: "Lists cakes for {COOKIE}." }});</script>"#
    )))
    .into_response()
}

#[test]
fn a_signed_in_page_is_measured_and_its_secrets_reach_no_output() {
    let (_server, origin) = small_site::serve(axum::Router::new().route("/", get(account)));
    let (project, judge) = (small_site::project(), obedient());
    let state = json!({
        "cookies": [{"name": "sid", "value": COOKIE, "domain": "127.0.0.1", "path": "/", "httpOnly": true}],
        "origins": [{"origin": origin, "localStorage": [{"name": "token", "value": STORED}]}],
    });
    project.write("state.json", state);
    let signed_out = format!("smoke {origin} --suite suite.json --tools menu --json");
    let report = project.run(&signed_out).exits(2).json();
    assert_eq!(endings(&report), ["signed_out"]);

    let signed_in = |words: &str| {
        let mut command = project.command(&format!("{words} {origin} --storage-state state.json"));
        Ran::of(command.args(["--header", &format!("Authorization: Bearer {HEADER}")])).exits(0)
    };
    let judged = format!("--suite suite.json {}", judge.flags());
    let printed = [
        signed_in(&format!("run {judged} --tools menu --sessions 1 --out out")),
        signed_in(&format!("trial {judged} --tool menu")).mentions("[redacted]"),
        signed_in("manifest"),
        signed_in("init --out new/suite.yaml").mentions("--storage-state state.json"),
    ];
    assert_eq!(endings(&project.json("out/report.json"))[0], "ok");
    let written = [files(&project, "out"), files(&project, "new")];
    let all = format!("{printed:?}{written:?}");
    for secret in [COOKIE, HEADER, STORED] {
        assert!(!all.contains(secret), "{secret}");
    }
}

#[test]
fn a_malformed_header_or_state_is_refused_without_its_value() {
    let project = small_site::project();
    project.write("state.json", format!(r#"{{"cookies": "{COOKIE}"}}"#));
    for (words, secret, place) in [
        (format!("--header {HEADER}"), HEADER, "header"),
        (
            format!("--header Authorization: Bearer {HEADER}"),
            HEADER,
            "error",
        ),
        (
            format!("--header Authorization: {HEADER}"),
            HEADER,
            "--header",
        ),
        (
            "--storage-state state.json".to_owned(),
            COOKIE,
            "state.json",
        ),
    ] {
        let ran = project.run(&format!("lint --serve site {words}")).exits(2);
        assert!(!format!("{:?}", ran.mentions(place)).contains(secret));
    }
}
