//! Findings as SARIF 2.1.0.

use gauge_lint::{Linter, RuleInfo};
use serde_json::{Value, json};

use super::{Finding, LintReport};
use crate::words::one_line;

impl LintReport<'_> {
    /// The findings as SARIF 2.1.0, for code scanning.
    pub fn sarif(&self) -> String {
        let notifications = self
            .no_answer
            .iter()
            .map(|why| json!({"level": "error", "message": message(why)}));
        crate::words::pretty_json(&json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {
                    "name": "webmcp-gauge",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": Linter::rules().map(rule).collect::<Vec<_>>(),
                }},
                "columnKind": "unicodeCodePoints",
                "invocations": [{
                    "executionSuccessful": self.no_answer.is_none(),
                    "toolExecutionNotifications": notifications.collect::<Vec<_>>(),
                }],
                "results": self.findings.iter().map(|finding| self.result(finding)).collect::<Vec<_>>(),
            }],
        }))
    }

    fn result(&self, finding: &Finding) -> Value {
        let place = finding.place.as_ref();
        let mut location = json!({"artifactLocation": {"uri": uri(place.map_or(self.origin, |place| &place.file))}});
        if let Some(place) = place {
            location["region"] =
                json!({"startLine": place.line.max(1), "startColumn": place.column.max(1)});
        }
        json!({
            "ruleId": finding.diagnostic.rule(),
            "level": finding.diagnostic.severity().to_string(),
            "message": message(&format!("{} (fix: {})", finding.diagnostic.message(), finding.diagnostic.fix())),
            "locations": [{"physicalLocation": location}],
        })
    }
}

fn rule(rule: &RuleInfo) -> Value {
    json!({
        "id": rule.id(),
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": rule.evidence()},
        "help": {"text": rule.fix()},
        "defaultConfiguration": {"level": rule.severity().to_string()},
    })
}

/// In SARIF, `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({"text": one_line(text).replace("](", "] (")})
}

fn uri(path: &str) -> String {
    let is_address = path.contains("://");
    let byte = |byte: u8| match byte {
        b'\\' => "/".to_owned(),
        b':' | b'?' | b'&' | b'=' | b'%' if is_address => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(byte).collect()
}
