//! Faults in a `<form toolname>` that its tool does not show.

use std::collections::BTreeMap;

use gauge_taxonomy::page::{Capture, FormFault, FormFaultKind};

use crate::rule::{Check, Part, listed, quoted};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[&NO_TOOLNAME, &UNNAMED_FIELD, &NO_RESPONSE];

fn faults(capture: &Capture, kind: FormFaultKind) -> impl Iterator<Item = &FormFault> {
    capture
        .form_faults
        .iter()
        .filter(move |fault| fault.kind == kind)
}

static NO_TOOLNAME: RuleInfo = RuleInfo {
    id: "form/missing-toolname",
    severity: Severity::Error,
    summary: "A form has a `tooldescription` and no `toolname`.",
    evidence: "It is no tool, so no agent sees it. Chromium's `Audits` domain reports it.",
    fix: "give the form a `toolname`",
    check: Check::Page(|capture, findings| {
        for fault in faults(capture, FormFaultKind::NoToolName) {
            findings.add_general(
                None,
                fault.source.as_ref(),
                format!(
                    "the form described as {} has no `toolname`",
                    quoted(&fault.form)
                ),
            );
        }
    }),
};

static UNNAMED_FIELD: RuleInfo = RuleInfo {
    id: "form/unnamed-field",
    severity: Severity::Error,
    summary: "A required field of a form tool has no `name`. For an optional field it is a warning.",
    evidence: "The field has no name in the schema, so an agent cannot fill it in, and a form that requires it cannot be submitted. Chromium's `Audits` domain reports it.",
    fix: "give the field a `name`; an `id` is not enough",
    check: Check::Page(|capture, findings| {
        let required = faults(capture, FormFaultKind::UnnamedRequiredField);
        let mut by_form: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for fault in required.chain(faults(capture, FormFaultKind::UnnamedField)) {
            by_form.entry(&fault.form).or_default().push(fault);
        }
        for (form, fields) in by_form {
            let (severity, outcome) = match fields[0].kind {
                FormFaultKind::UnnamedRequiredField => (Severity::Error, "submit the form"),
                _ => (Severity::Warning, "fill that in"),
            };
            let labels = listed(fields.iter().map(|fault| &fault.field));
            let detail = format!(
                "in the form {}, there is no `name` on {labels}, so an agent cannot {outcome}",
                quoted(form)
            );
            findings.add_as(
                severity,
                &[&super::tool_at(form, fields[0].source.as_ref())],
                Part::Whole,
                detail,
            );
        }
    }),
};

static NO_RESPONSE: RuleInfo = RuleInfo {
    id: "form/no-response",
    severity: Severity::Warning,
    summary: "The `submit` handler of a form tool always calls `preventDefault()`, and never `respondWith()`. A handler that passes its event on is not judged.",
    evidence: "The handler runs, and the agent is then told that the site has a programming error (measured on Chromium 156), so it may try again.",
    fix: "after `preventDefault()`, add `if (event.agentInvoked) event.respondWith(Promise.resolve(result))`",
    check: Check::Page(|capture, findings| {
        for fault in faults(capture, FormFaultKind::NoResponse) {
            let detail = format!(
                "the form {} calls `preventDefault()` and not `respondWith()`, so each call ends in an error",
                quoted(&fault.form)
            );
            findings.add_general(Some(&fault.form), fault.source.as_ref(), detail);
        }
    }),
};
