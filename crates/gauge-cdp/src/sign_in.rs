//! Cookies, storage and headers that make a page signed in.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Error, ErrorKind, Result};
use crate::options::origin_of;

/// What makes a page signed in. Its `Debug` form shows no value.
#[derive(Clone, Default)]
pub struct SignIn {
    pub(crate) cookies: Vec<Value>,
    pub(crate) origins: Vec<OriginState>,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) origin: Option<String>,
}

#[derive(Deserialize)]
struct StorageState {
    cookies: Option<Vec<Cookie>>,
    origins: Option<Vec<OriginState>>,
    #[serde(default)]
    credentials: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cookie {
    name: String,
    value: String,
    domain: Option<String>,
    url: Option<String>,
    path: Option<String>,
    expires: Option<f64>,
    http_only: Option<bool>,
    secure: Option<bool>,
    same_site: Option<String>,
    /// Playwright writes the top-level site, and DevTools an object.
    partition_key: Option<Value>,
    #[serde(rename = "_crHasCrossSiteAncestor")]
    has_cross_site_ancestor: Option<bool>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OriginState {
    pub(crate) origin: String,
    #[serde(default)]
    pub(crate) local_storage: Vec<Item>,
    #[serde(default, rename = "indexedDB")]
    pub(crate) indexed_db: Vec<Value>,
    /// The files and folders of its private file system.
    #[serde(default)]
    pub(crate) opfs: Vec<Value>,
}

#[derive(Clone, Deserialize, serde::Serialize)]
pub(crate) struct Item {
    name: String,
    value: String,
}

impl SignIn {
    /// Adds the cookies, local storage, IndexedDB and private files of a Playwright storage-state file.
    ///
    /// # Errors
    /// When the text is not such a file. The message quotes nothing from it.
    pub fn add_storage_state(&mut self, json: &str) -> Result<()> {
        let invalid = |why: String| {
            let shape = r#"{"cookies": [{name, value, domain, path}], "origins": [{origin, localStorage: [{name, value}]}]}"#;
            Error::new(
                ErrorKind::Invalid,
                format!(
                    "{why}; a storage state is {shape}, as `npx playwright open --save-storage` writes it"
                ),
            )
        };
        let state: StorageState = serde_json::from_str(json).map_err(|error| {
            invalid(format!(
                "line {}, column {} is not valid",
                error.line(),
                error.column()
            ))
        })?;
        if state.cookies.is_none() && state.origins.is_none() {
            return Err(invalid("it has neither `cookies` nor `origins`".to_owned()));
        }
        if !state.credentials.is_empty() {
            tracing::warn!(
                "the storage state has passkeys (`credentials`), which are not restored"
            );
        }
        for cookie in state.cookies.into_iter().flatten() {
            if cookie.domain.is_none() && cookie.url.is_none() {
                return Err(invalid(format!(
                    "the cookie `{}` has no `domain`",
                    cookie.name
                )));
            }
            let secure = cookie.secure.unwrap_or(false);
            let partition_key = cookie.partition_key.map(|key| match key.is_string() {
                true => json!({ "topLevelSite": key, "hasCrossSiteAncestor": cookie.has_cross_site_ancestor.unwrap_or(true) }),
                false => key,
            });
            let mut fields = json!({
                "partitionKey": partition_key,
                "name": cookie.name, "value": cookie.value, "domain": cookie.domain, "url": cookie.url, "secure": secure,
                "path": cookie.path.unwrap_or_else(|| "/".to_owned()), "httpOnly": cookie.http_only,
                "expires": cookie.expires.filter(|time| *time > 0.0),
                // Chromium drops a `None` cookie that is not secure; other browsers export such cookies.
                "sameSite": cookie.same_site.filter(|rule| rule != "None" || secure),
            });
            fields
                .as_object_mut()
                .into_iter()
                .for_each(|fields| fields.retain(|_, value| !value.is_null()));
            self.cookies.push(fields);
        }
        for mut stored in state.origins.into_iter().flatten().filter(|stored| {
            !stored.local_storage.is_empty()
                || !stored.indexed_db.is_empty()
                || !stored.opfs.is_empty()
        }) {
            stored.origin = origin_of(&stored.origin)
                .ok_or_else(|| invalid("an `origin` is not an http or https address".to_owned()))?;
            self.origins.push(stored);
        }
        Ok(())
    }

    /// Adds a header, written `Name: value`, for requests to the page's origin.
    ///
    /// # Errors
    /// When it is not a header. The message quotes nothing from it.
    pub fn add_header(&mut self, line: &str) -> Result<()> {
        let is_name = |name: &str| {
            !name.is_empty()
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
        };
        let (name, value) = line
            .split_once(':')
            .map(|(name, value)| (name.trim(), value.trim()))
            .filter(|(name, value)| is_name(name) && !value.contains(char::is_control))
            .ok_or_else(|| {
                Error::new(
                    ErrorKind::Invalid,
                    "write a header on one line, as 'Name: value'",
                )
            })?;
        // The shell has split an unquoted header, or a variable in it is not set.
        if value.is_empty() {
            let fix = "a header has no value; put it all in quotes, as 'Name: value'";
            return Err(Error::new(ErrorKind::Invalid, fix));
        }
        self.headers.push((name.to_owned(), value.to_owned()));
        Ok(())
    }

    /// Sends the headers to this address's origin only, whichever page is opened.
    pub fn confine_to(&mut self, url: &str) {
        self.origin = Some(origin_of(url).unwrap_or_default());
    }

    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        self.cookies.is_empty() && self.origins.is_empty() && self.headers.is_empty()
    }

    /// The headers, by name and value.
    pub fn headers(&self) -> &[(String, String)] {
        &self.headers
    }

    /// Each cookie, stored value and store of IndexedDB (as JSON), by name and value. Any may hold a token.
    pub fn stored(&self) -> Vec<(String, String)> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let cookies = self
            .cookies
            .iter()
            .map(|cookie| (text(&cookie["name"]), text(&cookie["value"])));
        let items = self.origins.iter().flat_map(|origin| &origin.local_storage);
        let databases = self.origins.iter().flat_map(|origin| &origin.indexed_db);
        let stores = databases
            .filter_map(|database| database["stores"].as_array())
            .flatten();
        cookies
            .chain(items.map(|item| (item.name.clone(), item.value.clone())))
            .chain(stores.map(|store| (text(&store["name"]), store["records"].to_string())))
            .collect()
    }
}

impl std::fmt::Debug for SignIn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SignIn").finish_non_exhaustive()
    }
}
