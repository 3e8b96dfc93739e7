//! Reads a provider's key and address from the environment, as its own SDK does.

use std::net::Ipv4Addr;

use url::{Host, Url};

use super::Shape;
use crate::{Error, ErrorKind, Provider};

const OLLAMA_PORT: u16 = 11434;

/// Looks up an environment variable.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Provider {
    /// The provider that a name begins with, and the model after it.
    pub(super) fn split(name: &str) -> Option<(Self, &str)> {
        let (prefix, model) = name.split_once('/')?;
        let provider = Self::ALL.iter().find(|any| any.name() == prefix)?;
        Some((*provider, model))
    }

    /// Its key, and the variable that holds it.
    pub(super) fn key(self, variables: Variables) -> Option<(&'static str, String)> {
        let mut names = self.key_variables().iter();
        names.find_map(|name| Some((*name, value(variables, name)?)))
    }

    pub(super) fn is_at_home(self, base_url: &str) -> bool {
        self.home()
            .is_some_and(|home| is_same_origin(home, base_url))
    }

    /// Whether its key may go to this address.
    pub(super) fn owns(self, base_url: &str, variables: Variables) -> bool {
        let named = self.named_address(variables).ok().flatten();
        self.is_at_home(base_url) || named.is_some_and(|url| is_same_origin(url.as_str(), base_url))
    }

    /// The address in its variable.
    pub(super) fn named_address(self, variables: Variables) -> Result<Option<Url>, Error> {
        let name = self.address_variable();
        let Some(text) = value(variables, name) else {
            return Ok(None);
        };
        let url = match self {
            Self::Ollama => ollama_host(&text),
            _ => Url::parse(&text).ok(),
        };
        match url.filter(|url| matches!(url.scheme(), "http" | "https")) {
            Some(url) => Ok(Some(url)),
            None => Err(Error::new(
                ErrorKind::Invalid,
                format!("{name} is not an http:// or https:// address"),
            )),
        }
    }

    /// Where it is asked: at the address in its variable, or else at its usual one.
    pub(super) fn address(self, variables: Variables) -> Result<Option<Url>, Error> {
        let usual = || match self {
            Self::Ollama => ollama_host("127.0.0.1"),
            _ => Url::parse(self.home()?).ok(),
        };
        Ok(self.named_address(variables)?.or_else(usual))
    }

    /// The API that it is asked in, unless told otherwise.
    pub(super) fn shape(self, address: &Url) -> Shape {
        match self {
            // Azure serves the Responses API only outside a deployment's own path.
            Self::Azure if address.path().contains("/deployments/") => Shape::OpenAi,
            Self::OpenAi | Self::Azure => Shape::Responses,
            Self::Anthropic => Shape::Anthropic,
            Self::Ollama => Shape::Ollama,
            _ => Shape::OpenAi,
        }
    }

    /// Adds the path that the provider's own SDK would add to the address.
    pub(super) fn base_url(self, mut address: Url, shape: Shape) -> String {
        let path = address.path().trim_end_matches('/');
        let is_openais = matches!(shape, Shape::OpenAi | Shape::Responses);
        let path = match self {
            Self::Azure if !path.contains("/openai/") => {
                format!("{}/openai/v1", path.trim_end_matches("/openai"))
            }
            Self::Google if !path.ends_with("/openai") => {
                format!("{}/v1beta/openai", path.trim_end_matches("/v1beta"))
            }
            Self::Anthropic | Self::Ollama if is_openais => {
                format!("{}/v1", path.trim_end_matches("/v1"))
            }
            _ => path.to_owned(),
        };
        address.set_path(&path);
        address.into()
    }
}

/// A blank variable is not set.
pub(super) fn value(variables: Variables, name: &str) -> Option<String> {
    let value = variables(name)?.trim().to_owned();
    (!value.is_empty()).then_some(value)
}

pub(super) fn is_same_origin(one: &str, other: &str) -> bool {
    match (Url::parse(one), Url::parse(other)) {
        (Ok(one), Ok(other)) => one.origin() == other.origin(),
        _ => false,
    }
}

/// `OLLAMA_HOST` also tells the server where to listen, so it may lack a scheme, a host or a port.
fn ollama_host(text: &str) -> Option<Url> {
    let mut url = if text.contains("://") {
        Url::parse(text).ok()?
    } else {
        let host = if text.starts_with(':') { "0.0.0.0" } else { "" };
        let mut url = Url::parse(&format!("http://{host}{text}")).ok()?;
        let names_port_80 = text.split('/').next()?.ends_with(":80");
        if url.port().is_none() && !names_port_80 {
            url.set_port(Some(OLLAMA_PORT)).ok()?;
        }
        url
    };
    let is_every_interface = match url.host()? {
        Host::Ipv4(address) => address.is_unspecified(),
        Host::Ipv6(address) => address.is_unspecified(),
        Host::Domain(_) => false,
    };
    if is_every_interface {
        url.set_ip_host(Ipv4Addr::LOCALHOST.into()).ok()?;
    }
    Some(url)
}
