//! An HTTP request that the browser is about to send, and whether it can write.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use serde_json::Value;

/// A request, as `Fetch.requestPaused` describes it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Outgoing {
    pub(crate) method: String,
    pub(crate) url: String,
    /// The protocol's name for what it loads, such as `XHR` or `Document`.
    pub(crate) resource: String,
    /// `None` when the browser does not show it, as with a stream or a file.
    pub(crate) body: Option<String>,
    headers: Value,
}

impl Outgoing {
    pub(crate) fn of(paused: &Value) -> Self {
        let request = &paused["request"];
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Self {
            method: text(&request["method"]),
            url: text(&request["url"]),
            resource: text(&paused["resourceType"]),
            body: body_of(request),
            headers: request["headers"].clone(),
        }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.as_object()?.iter();
        let (_, value) = headers.find(|(own, _)| own.eq_ignore_ascii_case(name))?;
        value.as_str()
    }

    /// For a CORS preflight, the request that it announces.
    pub(crate) fn announced(&self) -> Option<Self> {
        Some(Self {
            method: self.header("access-control-request-method")?.to_owned(),
            ..self.clone()
        })
    }

    /// True if HTTP promises that the request changes nothing, and nothing in it says otherwise.
    pub(crate) fn is_read(&self) -> bool {
        let query = self.url.split_once('?').map_or("", |(_, query)| query);
        ["GET", "HEAD", "OPTIONS"].contains(&self.method.as_str()) && !self.declares_a_write(query)
    }

    /// True for a POST that could be a query: its sender can read the answer, and its body is no mutation.
    pub(crate) fn may_be_a_query(&self) -> bool {
        let query = self.url.split_once('?').map_or("", |(_, query)| query);
        let Some(body) = &self.body else {
            return false;
        };
        self.method == "POST"
            && ["XHR", "Fetch", "Document"].contains(&self.resource.as_str())
            && !self.declares_a_write(query)
            && !self.declares_a_write(body)
    }

    /// True if a header or `fields`, which is a query string or a body, overrides the method or holds a GraphQL mutation.
    fn declares_a_write(&self, fields: &str) -> bool {
        let in_fields = fields
            .split('&')
            .find_map(|field| field.strip_prefix("_method="));
        let overridden = in_fields.or_else(|| self.header("x-http-method-override"));
        overridden.is_some_and(|method| !method.eq_ignore_ascii_case("GET")) || has_mutation(fields)
    }
}

fn body_of(request: &Value) -> Option<String> {
    let Some(entries) = request["postDataEntries"].as_array() else {
        let is_hidden = request["hasPostData"] == true;
        return if is_hidden { None } else { Some(String::new()) };
    };
    let mut bytes = Vec::new();
    for entry in entries {
        STANDARD
            .decode_vec(entry["bytes"].as_str()?, &mut bytes)
            .ok()?;
    }
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// True if `mutation` opens an operation anywhere in `text`, which may be JSON, a form, multipart or plain GraphQL.
/// A field that is named so counts too, since holding a query by mistake harms nobody.
fn has_mutation(text: &str) -> bool {
    if !text.contains("mutation") {
        return false;
    }
    let mut text = percent_decode_str(text).decode_utf8_lossy().into_owned();
    for space in ["\\n", "\\r", "\\t", "+", ","] {
        text = text.replace(space, " ");
    }
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices("mutation").any(|(start, keyword)| {
        let rest = &text[start + keyword.len()..];
        let after_name = rest.trim_start().trim_start_matches(is_in_name);
        !text[..start].ends_with(is_in_name)
            && !rest.starts_with(is_in_name)
            && after_name.trim_start().starts_with(['{', '(', '@', '#'])
    })
}

#[cfg(test)]
impl Outgoing {
    pub(super) fn fetch(method: &str, url: &str, body: &str) -> Self {
        Self {
            method: method.to_owned(),
            url: url.to_owned(),
            resource: "XHR".to_owned(),
            body: Some(body.to_owned()),
            headers: Value::Null,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_post_is_no_query_when_its_body_declares_a_write() {
        for (body, may_be_a_query) in [
            (r#"{"query":"{ orders { id } }"}"#, true),
            (r#"{"query":"gene mutation"}"#, true),
            (
                r#"{"query":"{ mutations { id } permutation { id } }"}"#,
                true,
            ),
            (r#"{"query":"mutation { pay }"}"#, false),
            (
                r#"[{"query":"fragment A on B { c }\nmutation\tPay($a: ID) { pay }"}]"#,
                false,
            ),
            ("query=mutation+Pay%7Bpay%7D", false),
            ("mutation # pays\n { pay }", false),
            ("id=7&_method=delete", false),
        ] {
            let request = Outgoing::fetch("POST", "https://a.example/graphql", body);
            assert_eq!(request.may_be_a_query(), may_be_a_query, "{body}");
        }
    }

    #[test]
    fn a_body_that_cannot_be_seen_is_no_query() {
        let paused = serde_json::json!({"resourceType": "XHR", "request": {"method": "POST", "hasPostData": true}});
        assert!(!Outgoing::of(&paused).may_be_a_query());
    }

    #[test]
    fn a_get_that_declares_a_write_is_no_read() {
        let is_read = |url| Outgoing::fetch("GET", url, "").is_read();
        assert!(is_read("https://a.example/?query=%7Borders%7D"));
        assert!(!is_read("https://a.example/?query=mutation%7Bpay%7D"));
        assert!(!is_read("https://a.example/notes/7?_method=DELETE"));
    }
}
