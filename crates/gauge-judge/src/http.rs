//! What every HTTP client here has in common.

use std::error::Error;

use url::Url;

pub(crate) fn client(url: &Url) -> reqwest::ClientBuilder {
    // It fails only when a provider is already installed, which serves as well.
    #[allow(
        deprecated,
        reason = "the other provider adds minutes of C to every build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder =
        reqwest::Client::builder().user_agent(concat!("webmcp-gauge/", env!("CARGO_PKG_VERSION")));
    let builder = if is_loopback(url) {
        builder.no_proxy()
    } else {
        builder
    };
    // Reading the system's certificates takes longer than a whole run against a local server.
    if url.scheme() == "http" && is_loopback(url) {
        builder.tls_certs_only([])
    } else {
        builder
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    url.host_str()
        .is_some_and(gauge_taxonomy::page::is_local_host)
}

/// The innermost cause, which names the fault and not the address: an address may hold a key.
pub(crate) fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    std::iter::successors(Some(&error as &dyn Error), |error| (*error).source())
        .last()
        .map(ToString::to_string)
        .unwrap_or_default()
}
