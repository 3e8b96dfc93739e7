//! Posts one request, and gives back whatever came, unread.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use async_openai::config::Config;
use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use gauge_taxonomy::secrets::Secrets;
use gauge_taxonomy::text::{is_shallow, parse_foreign_json};
use reqwest::header::{
    AUTHORIZATION, CONTENT_LENGTH, HeaderMap, HeaderName, HeaderValue, TRANSFER_ENCODING,
};
use secrecy::SecretString;
use serde_json::Value;
use url::Url;

use super::{Endpoint, Shape};
use crate::{Error, ErrorKind, http};

const LONGEST_BODY: usize = 16 << 20;

#[derive(Debug, Clone)]
pub(super) struct Response {
    pub(super) status: u16,
    pub(super) headers: HeaderMap,
    pub(super) body: String,
    /// The body, if async-openai has parsed it and nothing in it had to be masked.
    pub(super) json: Option<Value>,
}

impl Response {
    pub(super) fn mask(&mut self, secrets: &Secrets) {
        if let Cow::Owned(masked) = secrets.redact(&self.body) {
            (self.body, self.json) = (masked, None);
        }
    }

    /// Null when the body is no JSON.
    pub(super) fn take_json(&mut self) -> Value {
        let parsed = self.json.take().filter(is_shallow);
        parsed
            .or_else(|| parse_foreign_json(&self.body))
            .unwrap_or_default()
    }
}

pub(super) struct Outgoing {
    pub(super) body: Value,
    pub(super) anthropic_beta: Option<&'static str>,
}

/// Our own configuration: the library's default sends `OPENAI_API_KEY` to any address.
#[derive(Clone)]
struct Address {
    url: Url,
    headers: HeaderMap,
    no_key: Arc<SecretString>,
}

impl Config for Address {
    fn headers(&self) -> HeaderMap {
        self.headers.clone()
    }

    fn url(&self, _path: &str) -> String {
        self.url.to_string()
    }

    fn query(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    fn api_base(&self) -> &str {
        self.url.as_str()
    }

    fn api_key(&self) -> &SecretString {
        &self.no_key
    }
}

pub(super) struct Transport {
    address: Address,
    shape: Shape,
    client: Mutex<reqwest::Client>,
}

impl Transport {
    pub(super) fn new(endpoint: &Endpoint, url: Url) -> Result<Self, Error> {
        let headers = headers(endpoint, &url)?;
        let client = new_client(&url).map_err(|error| {
            Error::new(
                ErrorKind::Invalid,
                format!("cannot set up HTTPS: {}", http::describe(error)),
            )
        })?;
        Ok(Self {
            address: Address {
                url,
                headers,
                no_key: Arc::default(),
            },
            shape: endpoint.shape,
            client: Mutex::new(client),
        })
    }

    pub(super) fn reconnect(&self) {
        if let Ok(client) = new_client(&self.address.url) {
            *self.client.lock().unwrap_or_else(PoisonError::into_inner) = client;
        }
    }

    pub(super) async fn post(&self, outgoing: &Outgoing) -> Result<Response, String> {
        let body = &outgoing.body;
        let client = self
            .client
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        if matches!(self.shape, Shape::Anthropic | Shape::Ollama) {
            let mut headers = self.address.headers();
            if let Some(beta) = outgoing.anthropic_beta {
                headers.append("anthropic-beta", HeaderValue::from_static(beta));
            }
            let request = client.post(self.address.url.clone()).headers(headers);
            return read(request.json(body).send().await).await;
        }
        // The library's own layer would retry unseen. This one only notes the response, since the
        // library's errors lack its status and headers, and its JSON parser refuses what some servers send.
        let noted = Arc::new(OnceLock::new());
        let (sender, note) = (client.clone(), noted.clone());
        let service = tower::service_fn(move |factory: HttpRequestFactory| {
            let (sender, note) = (sender.clone(), note.clone());
            async move {
                let response = read(sender.execute(factory.build().await?).await).await;
                let (status, body) = note
                    .get_or_init(|| response)
                    .as_ref()
                    .map_or((502, String::new()), |response| {
                        (response.status, response.body.clone())
                    });
                let mut passed_on = ::http::Response::new(body);
                *passed_on.status_mut() = status.try_into().unwrap_or_default();
                Ok::<_, OpenAIError>(reqwest::Response::from(passed_on))
            }
        });
        let openai =
            async_openai::Client::build(client, self.address.clone()).with_http_service(service);
        let parsed = match self.shape {
            Shape::Responses => openai.responses().create_byot::<_, Value>(body).await,
            _ => openai.chat().create_byot::<_, Value>(body).await,
        };
        match (noted.get().cloned(), parsed) {
            (Some(response), parsed) => response.map(|response| Response {
                json: parsed.ok(),
                ..response
            }),
            (None, Err(OpenAIError::Reqwest(error))) => Err(http::describe(error)),
            (None, other) => Err(format!("the request was not sent: {other:?}")),
        }
    }
}

fn headers(endpoint: &Endpoint, url: &Url) -> Result<HeaderMap, Error> {
    let invalid = |why: String| Error::new(ErrorKind::Invalid, why);
    let secret = |name: &str, text: &str| {
        let mut value = HeaderValue::from_str(text.trim())
            .map_err(|_| invalid(format!("the header `{name}` holds a control character")))?;
        value.set_sensitive(true);
        Ok::<_, Error>(value)
    };
    let mut headers = HeaderMap::new();
    if let Some(key) = &endpoint.key {
        let is_anthropics = endpoint.shape == Shape::Anthropic;
        if is_anthropics {
            headers.insert("x-api-key", secret("x-api-key", key)?);
        }
        // An Entra ID token, which is a JWT, is only ever a bearer token.
        if endpoint.is_azure(url) && key.split('.').count() != 3 {
            headers.insert("api-key", secret("api-key", key)?);
        }
        // Relays of Anthropic's shape want a bearer token; Anthropic itself does not.
        if !is_anthropics || url.host_str() != Some("api.anthropic.com") {
            let bearer = secret("authorization", &format!("Bearer {key}"))?;
            headers.insert(AUTHORIZATION, bearer);
        }
    }
    if endpoint.shape == Shape::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    let mut given = HeaderMap::new();
    for (name, value) in &endpoint.headers {
        // What is no name may be part of a value, and is not quoted.
        let name = HeaderName::try_from(name.trim()).map_err(|_| {
            invalid(
                "a header for the judge has no valid name; write it as 'Name: value'".to_owned(),
            )
        })?;
        if [CONTENT_LENGTH, TRANSFER_ENCODING].contains(&name) {
            return Err(invalid(format!(
                "a header for the judge may not set `{name}`"
            )));
        }
        let value = secret(name.as_str(), value)?;
        given.append(name, value);
    }
    headers.extend(given);
    Ok(headers)
}

/// A redirect would carry the key to another host.
pub(super) fn new_client(url: &Url) -> reqwest::Result<reqwest::Client> {
    http::client(url)
        .redirect(reqwest::redirect::Policy::none())
        .build()
}

pub(super) async fn read(sent: reqwest::Result<reqwest::Response>) -> Result<Response, String> {
    let mut response = sent.map_err(http::describe)?;
    let mut body = Vec::new();
    while let Some(chunk) = response
        .chunk()
        .await
        .map_err(|error| format!("the reply broke off: {}", http::describe(error)))?
    {
        body.extend_from_slice(&chunk);
        if body.len() > LONGEST_BODY {
            return Err("the reply is over 16 MiB".to_owned());
        }
    }
    let body = String::from_utf8_lossy(&body)
        .trim()
        .trim_start_matches('\u{FEFF}')
        .to_owned();
    Ok(Response {
        status: response.status().as_u16(),
        headers: std::mem::take(response.headers_mut()),
        body,
        json: None,
    })
}
