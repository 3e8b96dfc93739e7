//! How a tool behaves when its write fails, when it is cancelled or the view changes, and what it gives away.

use gauge_taxonomy::site::SymptomKind;

use crate::rule::{Check, Example};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[
    &HIDDEN_FAILURE,
    &FAILURE_WITH_EFFECT,
    &ERROR_ON_PAGE,
    &IGNORES_CANCEL,
    &NEEDS_SECOND_ARGUMENT,
    &TOOL_LOST,
    &TOOL_OUTLIVES_VIEW,
    &REGISTERED_AGAIN,
    &SECRET,
    &UNMARKED_TEXT,
];

static HIDDEN_FAILURE: RuleInfo = RuleInfo {
    id: "proof/hidden-failure",
    severity: Severity::Warning,
    summary: "The tool answers as on success when we answer its write with a 500, when we make its only storage write throw, or when it does nothing because an id names nothing, a value is out of range, or no call has prepared what it submits. Or a reader says that it has succeeded for an id that names nothing.",
    evidence: "On the day that the server fails, the agent tells its user that the work is done.",
    fix: "await the response, check `response.ok`, and throw when it fails",
    check: Check::Symptom(
        SymptomKind::HiddenFailure,
        Example {
            bad: r#"
tool("save_draft", {}, async () => {
  await post("/works");
  return show("Saved");
});"#,
            good: r#"
tool("save_draft", {}, async () => {
  if (!(await post("/works")).ok) throw new Error("The draft was not saved");
  return show("Saved");
});"#,
        },
    ),
};

static FAILURE_WITH_EFFECT: RuleInfo = RuleInfo {
    id: "proof/failure-with-effect",
    severity: Severity::Warning,
    summary: "The tool refuses an id as it does one that names nothing, and changes that item all the same. Or it crashes on a value that it should refuse, and from then on crashes on a call that had worked.",
    evidence: "The agent takes a failed call to have done nothing, and makes it again.",
    fix: "check the arguments before changing anything, and decide the answer from the state that the call found",
    check: Check::Symptom(
        SymptomKind::FailureWithEffect,
        Example {
            bad: r#"
let notes = [{ id: "n-1", text: "Milk" }, { id: "n-2", text: "Bread" }];
const update = (change) => setTimeout(() => show((notes = change(notes)).length));
reader("list_notes", {}, () => notes);
tool("delete_note", { id: { type: "string" } }, async ({ id }) => {
  let isFound = false;
  update((all) => ((isFound = all.some((note) => note.id === id)), all.filter((note) => note.id !== id)));
  if (!isFound) throw new Error(`No note ${id}`);
  return (await sleep(0), "Deleted");
});"#,
            good: r#"
let notes = [{ id: "n-1", text: "Milk" }, { id: "n-2", text: "Bread" }];
const update = (change) => setTimeout(() => show((notes = change(notes)).length));
reader("list_notes", {}, () => notes);
tool("delete_note", { id: { type: "string" } }, async ({ id }) => {
  if (!notes.some((note) => note.id === id)) throw new Error(`No note ${id}`);
  update((all) => all.filter((note) => note.id !== id));
  return (await sleep(0), "Deleted");
});"#,
        },
    ),
};

static ERROR_ON_PAGE: RuleInfo = RuleInfo {
    id: "proof/error-on-page",
    severity: Severity::Warning,
    summary: "The page catches an exception and shows its message to the user, while the tool answers as on success.",
    evidence: "The user and the agent are told opposite things.",
    fix: "call the action itself, and not the button's wrapper that catches its errors",
    check: Check::Symptom(
        SymptomKind::ErrorOnPage,
        Example {
            bad: r#"
const pinsLeft = 0;
async function pin() {
  if (pinsLeft === 0) throw new Error("You have no pins left");
  show("Pinned");
}
tool("pin_note", {}, () => pin().catch((error) => show(error.message)).then(() => "Done"));"#,
            good: r#"
const pinsLeft = 3;
async function pin() {
  if (pinsLeft === 0) throw new Error("You have no pins left");
  show("Pinned");
}
tool("pin_note", {}, () => pin().catch((error) => show(error.message)).then(() => "Done"));"#,
        },
    ),
};

static IGNORES_CANCEL: RuleInfo = RuleInfo {
    id: "proof/ignores-cancel",
    severity: Severity::Warning,
    summary: "A call that is still pending after 200 ms is cancelled, and then begins a write to its server or to storage.",
    evidence: "The user has stopped the agent, and the write is made all the same.",
    fix: "check `signal.aborted` after each wait, and pass the signal to `fetch`",
    check: Check::Symptom(
        SymptomKind::IgnoresCancel,
        Example {
            bad: r#"
tool("save_draft", {}, async (input, options) => {
  await sleep(600);
  localStorage.setItem("draft", "Dear all");
  return show("Saved");
});"#,
            good: r#"
tool("save_draft", {}, async (input, options) => {
  await sleep(600);
  options?.signal.throwIfAborted();
  localStorage.setItem("draft", "Dear all");
  return show("Saved");
});"#,
        },
    ),
};

static NEEDS_SECOND_ARGUMENT: RuleInfo = RuleInfo {
    id: "proof/needs-second-argument",
    severity: Severity::Warning,
    summary: "The handler throws when it is called with no second argument.",
    evidence: "Some hosts and polyfills pass none.",
    fix: "give it a default, as in `(input, { signal } = {})`",
    check: Check::Symptom(
        SymptomKind::NeedsSecondArgument,
        Example {
            bad: r#"
reader("list_teas", {}, async (input, { signal }) => (await fetch("/works", { signal })).json());"#,
            good: r#"
reader("list_teas", {}, async (input, { signal } = {}) => (await fetch("/works", { signal })).json());"#,
        },
    ),
};

static TOOL_LOST: RuleInfo = RuleInfo {
    id: "proof/tool-lost",
    severity: Severity::Error,
    summary: "After a link, a tab, a jump to a fragment or a call and the way back, or after a reload, a tool is gone that a fresh load of that address offers.",
    evidence: "Users and agents move about an app without reloading it.",
    fix: "register a view's tools each time that it is shown",
    check: Check::Symptom(
        SymptomKind::ToolLost,
        Example {
            bad: r#"
document.body.insertAdjacentHTML("beforeend", '<a href="/">Home</a> <a href="/about">About</a>');
onclick = (event) => (event.preventDefault(), history.pushState(null, "", event.target.href), render());
onpopstate = render;
let view;
function render() {
  const isFirst = !view;
  view?.abort();
  view = new AbortController();
  if (isFirst) reader("get_hours", {}, () => "9 to 5", view);
}
render();"#,
            good: r#"
document.body.insertAdjacentHTML("beforeend", '<a href="/">Home</a> <a href="/about">About</a>');
onclick = (event) => (event.preventDefault(), history.pushState(null, "", event.target.href), render());
onpopstate = render;
let view;
function render() {
  const isFirst = !view;
  view?.abort();
  view = new AbortController();
  reader("get_hours", {}, () => "9 to 5", view);
}
render();"#,
        },
    ),
};

static TOOL_OUTLIVES_VIEW: RuleInfo = RuleInfo {
    id: "proof/tool-outlives-view",
    severity: Severity::Warning,
    summary: "After a link or a step back with no reload, a tool is still offered that a fresh load of that address does not offer.",
    evidence: "It acts on a view that is gone, and crowds the agent's choice.",
    fix: "pass `{ signal }` to `registerTool`, and abort it when the view goes",
    check: Check::Symptom(
        SymptomKind::ToolOutlivesView,
        Example {
            bad: r#"
document.body.insertAdjacentHTML("beforeend", '<a href="/">Home</a> <a href="/about">About</a>');
onclick = (event) => (event.preventDefault(), history.pushState(null, "", event.target.href), render());
onpopstate = render;
let view;
function render() {
  if (location.pathname === "/" && !view) reader("get_hours", {}, () => "9 to 5", (view = new AbortController()));
}
render();"#,
            good: r#"
document.body.insertAdjacentHTML("beforeend", '<a href="/">Home</a> <a href="/about">About</a>');
onclick = (event) => (event.preventDefault(), history.pushState(null, "", event.target.href), render());
onpopstate = render;
let view;
function render() {
  view = view?.abort();
  if (location.pathname === "/" && !view) reader("get_hours", {}, () => "9 to 5", (view = new AbortController()));
}
render();"#,
        },
    ),
};

static REGISTERED_AGAIN: RuleInfo = RuleInfo {
    id: "proof/registered-again",
    severity: Severity::Warning,
    summary: "Coming back to a view registers its tool again, and the browser refuses the duplicate.",
    evidence: "The first handler is the one that runs, with the state of a view that is gone.",
    fix: "pass `{ signal }` to `registerTool`, and abort it when the view goes",
    check: Check::Symptom(
        SymptomKind::RegisteredAgain,
        Example {
            bad: r#"
document.body.insertAdjacentHTML("beforeend", '<a href="/">Home</a> <a href="/about">About</a>');
onclick = (event) => (event.preventDefault(), history.pushState(null, "", event.target.href), render());
onpopstate = render;
let view;
function render() {
  reader("get_hours", {}, () => "9 to 5", (view = new AbortController())).catch(() => {});
}
render();"#,
            good: r#"
document.body.insertAdjacentHTML("beforeend", '<a href="/">Home</a> <a href="/about">About</a>');
onclick = (event) => (event.preventDefault(), history.pushState(null, "", event.target.href), render());
onpopstate = render;
let view;
function render() {
  view?.abort();
  reader("get_hours", {}, () => "9 to 5", (view = new AbortController())).catch(() => {});
}
render();"#,
        },
    ),
};

static SECRET: RuleInfo = RuleInfo {
    id: "proof/secret",
    severity: Severity::Error,
    summary: "A result holds a password hash, a private key or the token of the signed-in session.",
    evidence: "A result goes to the model, its provider and their logs.",
    fix: "return the fields that the agent needs, and not the whole record",
    check: Check::Symptom(
        SymptomKind::Secret,
        Example {
            bad: r#"
const members = [{ id: 1, name: "Ada", passwordHash: "5f".repeat(32) }];
reader("list_members", {}, () => members);"#,
            good: r#"
const members = [{ id: 1, name: "Ada", passwordHash: "5f".repeat(32) }];
reader("list_members", {}, () => members.map(({ id, name }) => ({ id, name })));"#,
        },
    ),
};

static UNMARKED_TEXT: RuleInfo = RuleInfo {
    id: "proof/unmarked-text",
    severity: Severity::Warning,
    summary: "A tool returns text that another tool marks as untrusted, and lacks `untrustedContentHint` itself.",
    evidence: "The hint tells an agent not to take a stranger's text for an instruction.",
    fix: "set `annotations: { untrustedContentHint: true }` on this tool too",
    check: Check::Symptom(
        SymptomKind::UnmarkedText,
        Example {
            bad: r#"
const reviews = [{ text: "The best tea that I have had in years" }];
const untrusted = { annotations: { untrustedContentHint: true } };
reader("list_reviews", {}, () => reviews, untrusted);
reader("get_top_review", {}, () => reviews[0]);"#,
            good: r#"
const reviews = [{ text: "The best tea that I have had in years" }];
const untrusted = { annotations: { untrustedContentHint: true } };
reader("list_reviews", {}, () => reviews, untrusted);
reader("get_top_review", {}, () => reviews[0], untrusted);"#,
        },
    ),
};
