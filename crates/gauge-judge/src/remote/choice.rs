//! Turns a model's name into an endpoint, and decides which key goes with it.

use gauge_taxonomy::Hint;
use url::Url;

use super::variables::{Variables, is_same_origin, value};
use super::{Endpoint, Shape};
use crate::{Error, ErrorKind, Provider};

/// A model as a user names it. Its `Debug` form leaves out the address and the headers.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ModelChoice {
    /// `PROVIDER/MODEL`; or, with a base URL, the name to send as it is.
    pub name: String,
    /// An endpoint other than a provider's.
    pub base_url: Option<String>,
    /// An API other than the endpoint's usual one.
    pub shape: Option<Shape>,
    /// More headers, by name and value.
    pub headers: Vec<(String, String)>,
}

impl ModelChoice {
    /// The variable with the key of a judge's base URL.
    pub const JUDGE_KEY: &str = "WEBMCP_GAUGE_JUDGE_API_KEY";
    /// The variable with the key of an author's base URL.
    pub const AUTHOR_KEY: &str = "WEBMCP_GAUGE_AUTHOR_API_KEY";

    /// A model by its name alone.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// A model with the base URL and the shape that a judge's variables name.
    ///
    /// # Errors
    /// When the shape is unknown.
    pub fn from_variables(name: &str, variables: Variables) -> Result<Self, Error> {
        const SHAPE: &str = "WEBMCP_GAUGE_JUDGE_SHAPE";
        let shape = value(variables, SHAPE)
            .map(|shape| shape.parse())
            .transpose();
        let unknown = |_| {
            Error::new(
                ErrorKind::Invalid,
                format!("{SHAPE} must be one of {}", Shape::NAMES.join(", ")),
            )
        };
        Ok(Self {
            base_url: value(variables, "WEBMCP_GAUGE_JUDGE_BASE_URL"),
            shape: shape.map_err(unknown)?,
            ..Self::new(name)
        })
    }

    /// The endpoint of this model as a judge, which is told today's date.
    ///
    /// # Errors
    /// When the provider is unknown, or its key or address is missing.
    pub fn judge(&self, variables: Variables) -> Result<Endpoint, Error> {
        let mut endpoint = self.endpoint(&[Self::JUDGE_KEY], variables)?;
        endpoint.today = Some(jiff::Timestamp::now().strftime("%F").to_string());
        Ok(endpoint)
    }

    /// The endpoint of this model as an author. It takes the base URL and the shape of `judge`
    /// where it has none, and the key and the headers of `judge` only at the same origin.
    /// `judge` has no name when there is only an author.
    ///
    /// # Errors
    /// When the provider is unknown, or its key or address is missing.
    pub fn author(&self, judge: &Self, variables: Variables) -> Result<Endpoint, Error> {
        let mut author = self.clone();
        author.base_url = self.base_url.clone().or(judge.base_url.clone());
        if author.provider().is_none() {
            author.shape = self.shape.or(judge.shape);
        }
        let is_at_judges_address = match (&author.base_url, &judge.base_url) {
            (Some(own), Some(judges)) => is_same_origin(own, judges),
            (Some(_), None) => false,
            (None, _) => author.default_provider() == judge.default_provider(),
        };
        let keys: &[_] = if is_at_judges_address {
            &[Self::AUTHOR_KEY, Self::JUDGE_KEY]
        } else {
            &[Self::AUTHOR_KEY]
        };
        let mut endpoint = author.endpoint(keys, variables)?;
        let shares_headers = match &judge.base_url {
            Some(_) => is_at_judges_address,
            None if judge.name.is_empty() => true,
            None => judge
                .judge(variables)
                .is_ok_and(|judge| is_same_origin(&judge.base_url, &endpoint.base_url)),
        };
        if shares_headers {
            endpoint.headers.splice(..0, judge.headers.iter().cloned());
        }
        Ok(endpoint)
    }

    fn provider(&self) -> Option<(Provider, &str)> {
        match self.base_url {
            Some(_) => None,
            None => Provider::split(&self.name),
        }
    }

    /// Whose variables serve a name that has no provider in it.
    fn default_provider(&self) -> Provider {
        match self.shape {
            Some(Shape::Anthropic) => Provider::Anthropic,
            Some(Shape::Ollama) => Provider::Ollama,
            _ => Provider::OpenAi,
        }
    }

    /// `keys` are the variables that may hold the key of an address that the user gave.
    fn endpoint(&self, keys: &[&'static str], variables: Variables) -> Result<Endpoint, Error> {
        let mut endpoint = match self.provider() {
            Some((provider, model)) => self.at_provider(provider, model, variables)?,
            None => self.at_address(keys, variables)?,
        };
        endpoint.headers = self.headers.clone();
        Ok(endpoint)
    }

    fn at_provider(
        &self,
        provider: Provider,
        model: &str,
        variables: Variables,
    ) -> Result<Endpoint, Error> {
        let key_variables = provider.key_variables();
        let missing = |what: String| {
            invalid(format!("`{}` needs {what}", self.name)).with_hint(Hint::NameEndpoint)
        };
        let key = provider.key(variables);
        let a_key = format!("a key in {}", key_variables.join(" or "));
        let Some(address) = provider.address(variables)? else {
            let also = match key {
                Some(_) => String::new(),
                None => format!(", and {a_key}"),
            };
            let variable = provider.address_variable();
            return Err(missing(format!("an address in {variable}{also}")));
        };
        // A relay or a local server may need no key, and a header may hold one.
        if key.is_none() && self.headers.is_empty() && provider.is_at_home(address.as_str()) {
            return Err(missing(a_key));
        }
        let shape = self.shape.unwrap_or(provider.shape(&address));
        let mut endpoint = Endpoint::new(model, provider.base_url(address, shape));
        (endpoint.shape, endpoint.provider) = (shape, Some(provider));
        endpoint.address_variables.push(provider.address_variable());
        endpoint.key_variable = key_variables.last().copied().unwrap_or_default();
        if let Some((variable, key)) = key
            && provider.owns(&endpoint.base_url, variables)
        {
            (endpoint.key_variable, endpoint.key) = (variable, Some(key));
        }
        Ok(endpoint)
    }

    fn at_address(&self, keys: &[&'static str], variables: Variables) -> Result<Endpoint, Error> {
        let key = keys
            .iter()
            .find_map(|name| Some((*name, value(variables, name)?)));
        let provider = self.default_provider();
        let base_url = match &self.base_url {
            Some(base_url) => base_url.clone(),
            None => match provider.named_address(variables)? {
                Some(address) => address.into(),
                None => return self.at_usual_address(key.is_some(), variables),
            },
        };
        let mut endpoint = Endpoint::new(&self.name, &base_url);
        let names_responses = Url::parse(&base_url)
            .is_ok_and(|url| url.path().trim_end_matches('/').ends_with("/responses"));
        endpoint.shape = match self.shape {
            Some(shape) => shape,
            None if names_responses => Shape::Responses,
            None => Shape::OpenAi,
        };
        endpoint.key_variable = keys.first().copied().unwrap_or_default();
        if self.base_url.is_none() {
            endpoint.address_variables.push(provider.address_variable());
        }
        let owners_key = std::iter::once(&provider)
            .chain(Provider::ALL)
            .filter(|any| any.owns(&base_url, variables))
            .find_map(|owner| Some((owner, owner.key(variables)?)));
        if let Some((variable, key)) = key {
            (endpoint.key_variable, endpoint.key) = (variable, Some(key));
        } else if let Some((owner, (variable, key))) = owners_key {
            (endpoint.key_variable, endpoint.key) = (variable, Some(key));
            if !owner.is_at_home(&base_url) {
                endpoint.address_variables.push(owner.address_variable());
            }
        }
        Ok(endpoint)
    }

    /// Only a provider's own key says that its own address is meant.
    fn at_usual_address(
        &self,
        has_other_key: bool,
        variables: Variables,
    ) -> Result<Endpoint, Error> {
        let (name, provider) = (&self.name, self.default_provider());
        let providers: Vec<_> = Provider::ALL.iter().map(|any| any.name()).collect();
        let advice = format!(
            "name it as PROVIDER/MODEL, with one of {}",
            providers.join(", ")
        );
        if let Some((prefix, _)) = name.split_once('/') {
            return Err(invalid(format!(
                "the model `{name}` has no endpoint, since `{prefix}` is not a known provider; {advice}"
            )).with_hint(Hint::NameEndpoint));
        }
        if has_other_key || provider.key(variables).is_none() {
            return Err(
                invalid(format!("the model `{name}` has no endpoint; {advice}"))
                    .with_hint(Hint::NameEndpoint),
            );
        }
        self.at_provider(provider, name, variables)
    }
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

impl std::fmt::Debug for ModelChoice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ModelChoice")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
