//! Faults in forms: those that the browser's `Audits` domain reports, and handlers that leave a call unanswered.

use gauge_taxonomy::page::{Capture, FormFault, FormFaultKind};
use serde_json::{Value, json};

use crate::Page;
use crate::page::state::text;
use crate::page::view::list;

const SCRIPT: &str = include_str!("../scripts/forms.js");
const MOST_FAULTS: usize = 200;

fn fault(kind: FormFaultKind, form: &Value, field: &Value) -> FormFault {
    let mut fault = FormFault::default();
    (fault.kind, fault.form, fault.field) = (kind, text(form).to_owned(), text(field).to_owned());
    fault
}

impl Page {
    pub(super) async fn form_faults(
        &self,
        capture: &Capture,
        issues: &[(String, Value)],
    ) -> Vec<FormFault> {
        let mut nodes = Vec::new();
        for (session, event) in issues {
            let details = &event["issue"]["details"]["genericIssueDetails"];
            // Its other two, on missing descriptions, show in the tools themselves.
            let kind = match text(&details["errorType"]) {
                "FormModelContextMissingToolName" => FormFaultKind::NoToolName,
                "FormModelContextParameterMissingName" => FormFaultKind::UnnamedField,
                "FormModelContextRequiredParameterMissingName" => {
                    FormFaultKind::UnnamedRequiredField
                }
                _ => continue,
            };
            // It raises them anew whenever the form changes.
            let node = (kind, session, &details["violatingNodeId"]);
            if nodes.len() < MOST_FAULTS && !nodes.contains(&node) {
                nodes.push(node);
            }
        }
        let described = nodes
            .into_iter()
            .map(|(kind, session, node)| self.describe(kind, session, node));
        let described = futures_util::future::join_all(described).await;
        let mut faults: Vec<_> = described.into_iter().flatten().collect();
        if capture
            .manifest
            .tools
            .iter()
            .any(|tool| tool.form.is_some())
        {
            faults.extend(self.unanswered_forms().await);
        }
        faults
    }

    async fn describe(
        &self,
        kind: FormFaultKind,
        session: &str,
        node: &Value,
    ) -> Option<FormFault> {
        let node = self
            .ask(session, "DOM.resolveNode", json!({ "backendNodeId": node }))
            .await?;
        let function = format!("function () {{ {SCRIPT}; return describeFault(this) }}");
        let call = json!({ "objectId": node["object"]["objectId"], "functionDeclaration": function, "returnByValue": true, "silent": true });
        let answer = self.ask(session, "Runtime.callFunctionOn", call).await?;
        let found = &answer["result"]["value"];
        found
            .is_object()
            .then(|| fault(kind, &found["form"], &found["field"]))
    }

    async fn unanswered_forms(&self) -> Vec<FormFault> {
        let frames = Vec::from_iter(self.tab.state().frames.values().cloned());
        let expression = format!(
            "((listenersOf) => {{ {SCRIPT}; return unansweredForms(listenersOf) }})(getEventListeners)"
        );
        let asked = frames.iter().filter(|frame| frame.context.is_some()).map(|frame| {
            let call = json!({ "expression": expression, "contextId": frame.context, "includeCommandLineAPI": true, "returnByValue": true, "silent": true });
            self.ask(&frame.session, "Runtime.evaluate", call)
        });
        let answers = futures_util::future::join_all(asked).await;
        let names = answers
            .iter()
            .flatten()
            .flat_map(|answer| list(&answer["result"], "value"));
        names
            .map(|name| fault(FormFaultKind::NoResponse, name, &Value::Null))
            .collect()
    }
}
