//! Tools in frames.

use crate::harness::{Rig, call, kinds, names};

const WIDGET: &str = r#"<script>
    tool(location.search.slice(1), () => location.hostname);
    tool(`${location.search.slice(1)}_draw`, () => void document.body.append("drawn"));
</script>"#;

const EMBED: &str = r#"<script>
    const embed = (more) => document.body.appendChild(Object.assign(document.createElement("iframe"), more));
</script>"#;

async fn host(script: &str) -> Rig {
    let nest = format!(
        "{EMBED}<script>embed({{ src: `http://127.0.0.1:${{location.port}}/widget?deep`, allow: 'tools' }})</script>"
    );
    Rig::with(&[
        ("", &format!("{EMBED}<script>{script}</script>")),
        ("widget", WIDGET),
        ("nest", &nest),
    ])
    .await
}

#[tokio::test]
async fn tools_of_every_permitted_frame_are_listed_called_and_watched() {
    let rig = host(
        r#"
        tool("top");
        embed({ src: "widget?near" });
        embed({ src: `${elsewhere}/widget?far`, allow: "tools" });
        embed({ src: `${elsewhere}/nest`, allow: "tools" });
        embed({ src: `${elsewhere}/widget?denied` });
    "#,
    )
    .await;
    let capture = rig.capture("").await;
    assert_eq!(
        names(&capture),
        [
            "deep",
            "deep_draw",
            "far",
            "far_draw",
            "near",
            "near_draw",
            "top"
        ]
    );
    assert_eq!(capture.page_only, []);
    assert!(!capture.manifest.tool("top").unwrap().embedded);
    for (name, host) in [
        ("near", "127.0.0.1"),
        ("far", "localhost"),
        ("deep", "127.0.0.1"),
    ] {
        let tool = capture.manifest.tool(name).unwrap();
        assert_eq!(
            (tool.embedded, tool.origin.clone()),
            (true, Some(rig.site.origin(host)))
        );
        let mut page = rig.page().await;
        assert_eq!(call(&mut page, name).await.normalised(), host);
        assert_eq!(
            kinds(&call(&mut page, &format!("{name}_draw")).await),
            ["dom"],
            "{name}"
        );
    }
}

#[tokio::test]
async fn of_two_tools_with_one_name_the_top_frames_is_called() {
    let rig = host(
        "tool('same', () => 'top'); embed({ src: `${elsewhere}/widget?same`, allow: 'tools' })",
    )
    .await;
    assert_eq!(
        names(&*rig.capture("").await),
        ["same", "same", "same_draw"]
    );
    assert_eq!(rig.trial("same").await.normalised(), "top");
}

#[tokio::test]
async fn a_frame_takes_its_tools_with_it() {
    let rig = host(r#"
        const frame = embed({ src: `${elsewhere}/widget?far`, allow: "tools *" });
        tool("swap", () => new Promise((done) => Object.assign(frame, { onload: () => done("swapped"), src: "widget?near" })));
        tool("drop", () => frame.remove());
    "#).await;
    let mut page = rig.page().await;
    call(&mut page, "swap").await;
    assert_eq!(
        names(&page.settle_again(&["near".to_owned()]).await.unwrap()),
        ["drop", "near", "near_draw", "swap"]
    );
    let mut page = rig.page().await;
    call(&mut page, "drop").await;
    assert_eq!(
        names(&page.settle_again(&[]).await.unwrap()),
        ["drop", "swap"]
    );
}

#[tokio::test]
async fn a_frame_that_is_touched_before_it_loads_is_listed_and_watched() {
    let mut rig = host("embed({ src: 'widget?near' }).contentWindow.document").await;
    rig.options.page_api_only = true;
    let mut page = rig.page().await;
    assert_eq!(kinds(&call(&mut page, "near_draw").await), ["dom"]);
}

#[tokio::test]
async fn a_page_whose_frame_the_browser_never_answers_is_loaded_again() {
    let mut rig = Rig::with(&[
        ("", "<iframe src='widget?once'></iframe>"),
        ("widget", "<script>tool('near')</script>"),
    ])
    .await;
    let stall_the_first_load = "for (const name of ['getTools', 'registerTool']) {
        const real = ModelContext.prototype[name];
        ModelContext.prototype[name] = function (...given) {
            const isFirst = window !== top && performance.getEntriesByType('navigation')[0].responseStatus === 200;
            return isFirst ? new Promise(() => {}) : real.apply(this, given);
        };
    }";
    rig.options.preload = Some(stall_the_first_load.to_owned());
    assert_eq!(names(&*rig.capture("").await), ["near"]);
}

#[tokio::test]
async fn a_tool_is_not_missing_while_the_browser_never_answers_a_frame() {
    let mut rig = host("embed({ src: 'widget?near' })").await;
    let stall = "if (window !== top) for (const name of ['getTools', 'registerTool'])
        ModelContext.prototype[name] = () => new Promise(() => {})";
    rig.options.preload = Some(stall.to_owned());
    rig.options.settle_timeout = std::time::Duration::from_secs(1);
    let settled = rig.open("").await.settle(&["near".to_owned()]).await;
    assert_eq!(settled.unwrap_err().kind(), gauge_cdp::ErrorKind::Unsettled);
}

#[tokio::test]
async fn a_frame_of_another_site_is_given_animation_frames_and_is_in_view() {
    let rig = Rig::with(&[
        ("", "<iframe id=far allow=tools></iframe><script>far.src = `${elsewhere}/widget`</script>"),
        ("widget", "<p>Widget</p><script>tool('looks', async () => {
            for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
            return new Promise((done) => new IntersectionObserver(([seen]) => done(`in view: ${seen.isIntersecting}`)).observe(document.body));
        })</script>"),
    ]).await;
    assert_eq!(rig.trial("looks").await.normalised(), "in view: true");
}
