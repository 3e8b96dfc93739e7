//! A page that is not drawn cannot tell.

use gauge_cdp::Browser;

use crate::harness::{PATIENCE, Rig};

const PAGE: &str = r#"<p id=text style="transition: opacity 30ms">Seen</p>
    <div style="height: 9000px"></div><img id=far loading=lazy width=9 height=9 src=far>"#;

const SENSES: &str = "(async () => {
    const inView = (element) => new Promise((done) =>
        new IntersectionObserver(([seen]) => done(seen.isIntersecting)).observe(element));
    const sizes = [innerWidth, innerHeight, outerWidth, outerHeight, screen.width, screen.height,
        devicePixelRatio, visualViewport.width, visualViewport.scale, document.body.clientWidth];
    const before = [await inView(text), await inView(far), far.complete, document.elementFromPoint(20, 20).id];
    await new Promise((done) => { text.ontransitionend = done; text.style.opacity = 0.5; });
    await document.startViewTransition(() => {}).finished;
    await new Promise(requestIdleCallback);
    await new Promise((done) => { far.onerror = done; far.scrollIntoView(); });
    return { sizes, before, after: [await inView(text), await inView(far), scrollY, document.visibilityState] };
})()";

#[tokio::test]
async fn a_page_senses_the_same_whether_or_not_it_is_drawn() {
    let rig = Rig::new(PAGE).await;
    let undrawn = rig.open("").await.evaluate(SENSES).await.unwrap();
    let attached = Browser::attach(rig.browser.websocket_url(), PATIENCE);
    let attached = attached.await.unwrap();
    let drawn = attached
        .open(&rig.site.url(""), &rig.options)
        .await
        .unwrap();
    assert_eq!(undrawn, drawn.evaluate(SENSES).await.unwrap());
    assert_eq!(
        undrawn["before"],
        serde_json::json!([true, false, false, "text"])
    );

    let mut listened_to = rig.open("").await;
    listened_to.listen().await.unwrap();
    assert_eq!(undrawn, listened_to.evaluate(SENSES).await.unwrap());
}
