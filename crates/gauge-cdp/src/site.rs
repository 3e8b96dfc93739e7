//! Which addresses are the page's own, and which a call may write to.

use gauge_taxonomy::page::is_local_host;
use url::Url;

/// Whether an address is a file, or on loopback.
pub fn is_local(address: &str) -> bool {
    Url::parse(address).is_ok_and(|url| is_on_this_machine(&url))
}

fn is_on_this_machine(url: &Url) -> bool {
    url.host_str().map_or(url.scheme() == "file", is_local_host)
}

/// Whether the host of an address is one of `hosts`, which are as [`parse_host`] gives them.
pub fn is_among(address: &str, hosts: &[String]) -> bool {
    Url::parse(address).is_ok_and(|url| {
        let host = url.host_str().unwrap_or_default();
        let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or(0));
        hosts.iter().any(|own| own == host || *own == with_port)
    })
}

/// A host as people write it, in a form that [`crate::PageOptions::allowed_hosts`] takes: `NAME` or `NAME:PORT`.
///
/// # Errors
/// When it is not one host.
pub fn parse_host(text: &str) -> Result<String, crate::Error> {
    let bare = text.trim().rsplit("://").next().unwrap_or_default();
    // This scheme has no usual port, so one that is given is kept.
    let port = Url::parse(&format!("host://{bare}"))
        .ok()
        .and_then(|url| url.port());
    let url = Url::parse(&format!("http://{bare}")).ok();
    match url
        .as_ref()
        .filter(|url| url.path() == "/")
        .and_then(Url::host_str)
    {
        Some(host) if !host.contains(['*', ',']) => {
            Ok(port.map_or(host.to_owned(), |port| format!("{host}:{port}")))
        }
        _ => Err(crate::Error::new(
            crate::ErrorKind::Invalid,
            "write one host with no path or wildcard, such as api.example.com or api.example.com:8443",
        )),
    }
}

/// The site of the page under test.
#[derive(Debug, Default, Clone)]
pub(crate) struct Site {
    domain: Option<String>,
    allowed_hosts: Vec<String>,
}

pub(crate) fn domain_of(url: &Url) -> Option<String> {
    let registered = url.domain().and_then(psl::domain_str);
    registered.or(url.host_str()).map(str::to_owned)
}

impl Site {
    pub(crate) fn of(address: &str, allowed_hosts: &[String]) -> Self {
        Self {
            domain: Url::parse(address).ok().as_ref().and_then(domain_of),
            allowed_hosts: allowed_hosts.to_vec(),
        }
    }

    /// Any loopback port is the page's own, and so is a host that it may write to.
    pub(crate) fn holds(&self, address: &str) -> bool {
        let address = address.trim_start_matches("blob:");
        let is_on_the_web = ["http", "ws", "chrome-extension"]
            .iter()
            .any(|scheme| address.starts_with(scheme));
        !is_on_the_web
            || is_local(address)
            || is_among(address, &self.allowed_hosts)
            || Url::parse(address).is_ok_and(|url| domain_of(&url) == self.domain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_its_registered_domain_loopback_and_what_is_allowed() {
        let site = Site::of(
            "https://www.garden.co.uk/",
            &["pay.example:8443".to_owned()],
        );
        for (address, is_own, is_permitted) in [
            ("https://api.garden.co.uk/v1", true, false),
            ("https://other.co.uk/", false, false),
            ("http://127.0.0.1:9/", true, true),
            ("ws://app.localhost/", true, true),
            ("https://pay.example:8443/", true, true),
            ("https://pay.example/", false, false),
            ("https://localhost.example/", false, false),
            ("webpack-internal:///./app.js", true, false),
        ] {
            assert_eq!(
                (
                    site.holds(address),
                    is_local(address) || is_among(address, &site.allowed_hosts)
                ),
                (is_own, is_permitted),
                "{address}"
            );
        }
    }

    #[test]
    fn a_host_may_be_written_as_an_address() {
        assert_eq!(
            parse_host("https://API.example.com/").unwrap(),
            "api.example.com"
        );
        assert_eq!(
            parse_host("api.example.com:80").unwrap(),
            "api.example.com:80"
        );
        for wrong in ["*.example.com", "example.com/v1", "", "a.com,b.com"] {
            assert!(parse_host(wrong).is_err(), "{wrong}");
        }
    }
}
