//! An HTTP client that reaches an address as the browser would.

use std::error::Error;

use reqwest::ClientBuilder;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::Url;

pub(crate) fn client(url: &Url) -> ClientBuilder {
    // It fails only when a provider is already installed, which serves as well.
    #[allow(
        deprecated,
        reason = "the other provider adds minutes of C to every build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = ClientBuilder::new();
    match (gauge_cdp::is_local(url.as_str()), url.scheme()) {
        (false, _) => builder,
        // Reading the system's certificates takes longer than a trial.
        (true, "http") => builder
            .no_proxy()
            .dns_resolver(Localhost)
            .tls_certs_only([]),
        (true, _) => builder.no_proxy().dns_resolver(Localhost),
    }
}

/// Browsers take every name under `localhost` for loopback, and not every system does.
struct Localhost;

impl Resolve for Localhost {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let name = if name.as_str().ends_with(".localhost") {
                "localhost"
            } else {
                name.as_str()
            };
            Ok(Box::new(tokio::net::lookup_host((name.to_owned(), 0)).await?) as Addrs)
        })
    }
}

/// It names the fault and not the address, which may hold a key.
pub(crate) fn innermost(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), innermost)
}
