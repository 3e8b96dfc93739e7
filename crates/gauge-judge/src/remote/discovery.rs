//! Looks for a model that is ready to be a judge.

use std::time::Duration;

use serde_json::Value;

use super::{Shape, Variables, transport};
use crate::Provider;

/// A run that has no use for Ollama waits this long at most.
const PATIENCE: Duration = Duration::from_millis(400);

/// The models that may call tools on the Ollama at `OLLAMA_HOST`, or else at its usual address.
/// `None` when no Ollama answers there at once. No key is sent.
pub fn ollama_models(
    variables: Variables,
) -> impl Future<Output = Option<Vec<String>>> + Send + use<> {
    let address = Provider::Ollama.address(variables).ok().flatten();
    async move {
        let mut url = address?;
        url.set_path(&format!("{}/api/tags", Shape::Ollama.base(url.path())));
        let request = transport::new_client(&url).ok()?.get(url).timeout(PATIENCE);
        let response = transport::read(request.send().await).await.ok()?;
        let listing: Value = serde_json::from_str(&response.body).ok()?;
        let models = listing["models"].as_array()?.iter();
        Some(models.filter_map(usable_name).map(str::to_owned).collect())
    }
}

fn usable_name(model: &Value) -> Option<&str> {
    let name = model["name"].as_str()?;
    let may_call_tools = match model["capabilities"].as_array() {
        Some(capabilities) => capabilities.iter().any(|any| any == "tools"),
        None => !name.contains("embed"),
    };
    // The name is offered as part of a command.
    let is_plain = name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "._-:/".contains(c));
    (may_call_tools && is_plain).then(|| name.trim_end_matches(":latest"))
}
