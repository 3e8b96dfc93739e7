//! How the browser would have reached a host by itself, so that our proxy goes the same way.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use gauge_taxonomy::text::matches_glob;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use super::proxy::read_head;
use crate::site::is_local;

/// The browser's `--host-resolver-rules`, and the proxy that it was given or that the system has.
#[derive(Debug)]
pub(crate) struct Route {
    /// Each pattern, with the host that takes its place.
    mapped: Vec<(String, String)>,
    excluded: Vec<String>,
    upstream: Matcher,
    /// The hosts that are reached without that proxy.
    direct_hosts: Vec<String>,
}

impl Route {
    /// `switches` are those that the user started the browser with.
    pub(crate) fn of(switches: &[String]) -> Self {
        let switch = |name: &str| switches.iter().rev().find_map(|any| any.strip_prefix(name));
        let variable = |name: &str| std::env::var(name).ok();
        let (upstream, direct_hosts) = if switch("--no-proxy-server").is_some() {
            (Matcher::builder().build(), String::new())
        } else if let Some(proxy) = switch("--proxy-server=") {
            let direct = switch("--proxy-bypass-list=").unwrap_or_default();
            let direct = direct.replace(';', ",");
            let for_matcher = direct.replace("*.", ".");
            (
                Matcher::builder().all(proxy).no(for_matcher).build(),
                direct,
            )
        } else {
            let direct = variable("no_proxy").or_else(|| variable("NO_PROXY"));
            (Matcher::from_system(), direct.unwrap_or_default())
        };
        let mut route = Self {
            mapped: Vec::new(),
            excluded: Vec::new(),
            upstream,
            direct_hosts: Vec::from_iter(
                direct_hosts.split(',').map(|host| host.trim().to_owned()),
            ),
        };
        route.direct_hosts.retain(|host| !host.is_empty());
        let rules = switch("--host-resolver-rules=").unwrap_or_default();
        for rule in rules.to_lowercase().split(',') {
            match Vec::from_iter(rule.split_whitespace())[..] {
                ["map", pattern, host] => route.mapped.push((pattern.into(), host.into())),
                ["exclude", pattern] => route.excluded.push(pattern.into()),
                _ => {}
            }
        }
        route
    }

    /// The user's own proxy for `scheme`, as Chromium's proxy rules write it.
    pub(super) fn upstream_for(&self, scheme: &str) -> Option<String> {
        let proxy = self.proxy_for(&format!("{scheme}://any.invalid"))?;
        let kind = proxy.uri().scheme_str()?.trim_end_matches('h');
        Some(format!("{kind}://{}", proxy.uri().authority()?))
    }

    pub(super) fn direct_hosts(&self) -> &[String] {
        &self.direct_hosts
    }

    fn proxy_for(&self, url: &str) -> Option<Intercept> {
        self.upstream.intercept(&url.parse().ok()?)
    }

    /// `address` is `HOST:PORT`.
    pub(super) async fn connect(&self, address: &str) -> io::Result<TcpStream> {
        let url = format!("https://{address}");
        match self.proxy_for(&url) {
            Some(proxy) if !is_local(&url) && proxy.uri().scheme_str() == Some("http") => {
                self.tunnel(&proxy, address).await
            }
            _ => self.dial(address).await,
        }
    }

    async fn tunnel(&self, proxy: &Intercept, address: &str) -> io::Result<TcpStream> {
        let host = proxy.uri().host().unwrap_or_default();
        let port = proxy.uri().port_u16().unwrap_or(80);
        let mut stream = self.dial(&format!("{host}:{port}")).await?;
        let mut request = format!("CONNECT {address} HTTP/1.1\r\nHost: {address}\r\n");
        if let Some(credentials) = proxy.basic_auth().and_then(|value| value.to_str().ok()) {
            request += &format!("Proxy-Authorization: {credentials}\r\n");
        }
        stream
            .write_all(format!("{request}\r\n").as_bytes())
            .await?;
        match read_head(&mut stream).await?.split(' ').nth(1) {
            Some("200") => Ok(stream),
            status => Err(io::Error::other(format!(
                "the proxy {host} answered {}",
                status.unwrap_or("nothing")
            ))),
        }
    }

    async fn dial(&self, address: &str) -> io::Result<TcpStream> {
        let (host, port) = self.resolved(address)?;
        // Browsers take every name under `localhost` for loopback, and not every system does.
        let stream = if host == "localhost" || host.ends_with(".localhost") {
            let loopback: [SocketAddr; 2] = [
                (Ipv4Addr::LOCALHOST, port).into(),
                (Ipv6Addr::LOCALHOST, port).into(),
            ];
            TcpStream::connect(&loopback[..]).await?
        } else {
            TcpStream::connect((host.trim_matches(['[', ']']), port)).await?
        };
        stream.set_nodelay(true)?;
        Ok(stream)
    }

    /// The host and the port to connect to, after the resolver's rules.
    fn resolved<'a>(&'a self, address: &'a str) -> io::Result<(&'a str, u16)> {
        let split = |address: &'a str| {
            let (host, port) = address.rsplit_once(':')?;
            Some((host, port.parse().ok()?))
        };
        let (host, port) = split(address).ok_or(io::ErrorKind::InvalidInput)?;
        let bare = host.trim_matches(['[', ']']);
        let is_excluded = |pattern: &String| matches_glob(pattern, bare);
        let is_mapped = |(pattern, _): &&(String, String)| {
            matches_glob(pattern, bare) || matches_glob(pattern, address)
        };
        match self.mapped.iter().find(is_mapped) {
            _ if self.excluded.iter().any(is_excluded) => Ok((host, port)),
            None => Ok((host, port)),
            Some((_, other)) if other.ends_with("notfound") => {
                Err(io::Error::other("net::ERR_NAME_NOT_RESOLVED"))
            }
            Some((_, other)) => Ok(split(other).unwrap_or((other, port))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_mapped_as_the_browser_maps_it() {
        let rules = "--host-resolver-rules=MAP *.test 127.0.0.1, MAP a.example:443 [::1]:8443, MAP * ~NOTFOUND, EXCLUDE localhost";
        let route = Route::of(&[rules.to_owned()]);
        let resolved = |address| route.resolved(address).ok();
        assert_eq!(resolved("api.test:81"), Some(("127.0.0.1", 81)));
        assert_eq!(resolved("a.example:443"), Some(("[::1]", 8443)));
        assert_eq!(resolved("localhost:3000"), Some(("localhost", 3000)));
        assert_eq!(resolved("a.example:80"), None);
    }
}
