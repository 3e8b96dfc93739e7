//! Reads addresses that a browser has normalised. Without the `url` crate, so that lint stays small.

use std::net::IpAddr;

/// An address's host with its port, and all that follows it. `None` for a path.
pub(crate) fn split_address(address: &str) -> Option<(&str, &str)> {
    let (_, rest) = address.split_once("://")?;
    Some(rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len())))
}

/// Whether a host, written as in an address, is this machine to a browser.
pub fn is_local_host(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address.is_ipv4() && address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

/// Whether an address's host is this machine.
pub fn has_local_host(address: &str) -> bool {
    split_address(address).is_some_and(|(authority, _)| match authority.rsplit_once(':') {
        Some((host, port)) if port.parse::<u16>().is_ok() => is_local_host(host),
        _ => is_local_host(authority),
    })
}
