//! Pages that cannot be measured, and pages that are denied WebMCP.

use std::time::Duration;

use gauge_cdp::ErrorKind;
use gauge_taxonomy::page::Support;

use crate::harness::{INSECURE_HOST, Rig, browser_without_webmcp, call, names};

const PAGE: &str = "<script>tool('search')</script>";

#[tokio::test]
async fn a_page_that_does_not_load_is_an_error_with_its_cause() {
    let rig = Rig::new(PAGE).await;
    // Bound and not listening: it refuses, and no other test can take its port.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    for (url, cause) in [
        (
            format!("http://{}/", closed.local_addr().unwrap()),
            "ERR_CONNECTION_REFUSED",
        ),
        (rig.site.url("?status=404"), "HTTP 404"),
        (rig.site.url("empty?status=404"), "HTTP 404"),
        (rig.site.url("?status=500"), "HTTP 500"),
        (rig.site.url("?status=403"), "SignIn"),
        (
            rig.site.url("?status=401&header=www-authenticate:Basic"),
            "SignIn",
        ),
        (
            rig.site.url("?header=content-disposition:attachment"),
            "download",
        ),
        ("no address".to_owned(), "did not load"),
    ] {
        let error = rig.browser.open(&url, &rig.options).await.expect_err(&url);
        assert!(
            error.kind() == ErrorKind::Page
                && format!("{error} {:?}", error.hint()).contains(cause),
            "{url}: {error}"
        );
    }
}

#[tokio::test]
async fn a_silent_server_and_a_spinning_script_meet_the_deadline() {
    let rig = Rig::with(&[("", PAGE), ("spin", "<script>for (;;);</script>")]).await;
    let mut hasty = rig.options.clone();
    hasty.load_timeout = Duration::from_millis(700);
    for path in ["?delay=600000", "spin"] {
        let error = rig
            .browser
            .open(&rig.site.url(path), &hasty)
            .await
            .unwrap_err();
        assert_eq!(
            error.hint(),
            Some(gauge_taxonomy::Hint::RaiseLoadTimeout),
            "{error}"
        );
    }
    assert_eq!(rig.trial("search").await.normalised(), "search");
}

#[tokio::test]
async fn a_page_that_goes_on_to_an_error_is_not_an_empty_page() {
    let rig = Rig::with(&[
        (
            "",
            "<script>setTimeout(() => (location = 'gone?status=404'), 200)</script>",
        ),
        ("gone", "Gone"),
    ])
    .await;
    let settled = async {
        rig.browser
            .open(&rig.site.url(""), &rig.options)
            .await?
            .settle(&[])
            .await
    };
    let error = settled.await.unwrap_err();
    assert!(error.to_string().contains("HTTP 404"), "{error}");
}

#[tokio::test]
async fn a_header_or_an_insecure_origin_denies_webmcp() {
    let rig = Rig::new(PAGE).await;
    let blocked = rig.capture("?header=permissions-policy:tools=()").await;
    assert!(
        matches!(&blocked.support, Support::Blocked(why) if why.contains("NotAllowedError")),
        "{blocked:?}"
    );
    let mut page = rig
        .browser
        .open(&rig.site.origin(INSECURE_HOST), &rig.options)
        .await
        .unwrap();
    let insecure = page.settle(&["search".to_owned()]).await.unwrap();
    assert_eq!(insecure.capture().support, Support::InsecureOrigin);
}

#[tokio::test]
async fn a_browser_without_webmcp_is_never_the_pages_fault() {
    let site = crate::site::Site::new(&[("", PAGE)]).await;
    let browser = browser_without_webmcp().await;
    for url in [site.url(""), site.origin(INSECURE_HOST)] {
        let mut page = browser.open(&url, &Default::default()).await.unwrap();
        assert_eq!(
            page.settle(&[]).await.unwrap_err().kind(),
            ErrorKind::NoWebmcp,
            "{url}"
        );
    }
}

#[tokio::test]
async fn a_strict_content_security_policy_does_not_hinder_us() {
    let rig = Rig::new(PAGE).await;
    let policy =
        "default-src 'none'; script-src 'unsafe-inline'; require-trusted-types-for 'script'";
    let mut page = rig
        .open(&format!("?header=content-security-policy:{policy}"))
        .await;
    page.settle(&[]).await.unwrap();
    assert_eq!(call(&mut page, "search").await.normalised(), "search");
}

#[tokio::test]
async fn a_file_is_a_page() {
    let rig = Rig::new("").await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    let page = "<script>document.modelContext.registerTool({ name: 'local', description: 'Local.', execute() {} })</script>";
    std::fs::write(&file, page).unwrap();
    let url = url::Url::from_file_path(file).unwrap();
    let mut page = rig.browser.open(url.as_str(), &rig.options).await.unwrap();
    let settled = page.settle(&[]).await.unwrap();
    assert_eq!(names(settled.capture()), ["local"]);
    assert_eq!(
        settled.capture().manifest.tools[0].origin.as_deref(),
        Some("file://")
    );
}

#[tokio::test]
async fn a_browser_that_fails_to_list_tools_is_not_a_header_that_blocks_them() {
    let mut rig = Rig::new(PAGE).await;
    let fail = "ModelContext.prototype.getTools = async () => { throw new DOMException('lost', 'UnknownError') }";
    rig.options.preload = Some(fail.to_owned());
    let error = rig.open("").await.settle(&[]).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsettled, "{error}");
}
