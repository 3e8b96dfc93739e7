//! Every question, with its experiment and its fix.

use super::experiment::Experiment::{self, Call, Discovery, Domain, Frame, Name, Presence, Script};
use super::experiment::Path;

pub(super) struct Question {
    pub(super) id: &'static str,
    pub(super) text: &'static str,
    pub(super) experiment: Experiment,
    pub(super) fix: &'static str,
    pub(super) required: bool,
}

const fn ask(
    id: &'static str,
    text: &'static str,
    experiment: Experiment,
    fix: &'static str,
) -> Question {
    Question {
        id,
        text,
        experiment,
        fix,
        required: false,
    }
}

const fn require(
    id: &'static str,
    text: &'static str,
    experiment: Experiment,
    fix: &'static str,
) -> Question {
    Question {
        required: true,
        ..ask(id, text, experiment, fix)
    }
}

const SWITCH_ON: &str = "use Chrome, Chromium, Edge or Brave, version 151 or later; start one that you attach to with --enable-features=WebMCP";
const UPDATE: &str =
    "update the browser, and turn off any extension or policy that replaces modelContext";
const PLAIN_NAMES: &str = "name tools with ASCII letters, digits and underscores, a letter first";
const SHORT_NAMES: &str = "keep tool names to 64 characters";
const TOP_FRAME: &str = "register the tools in the top frame";
const NEEDS_DOMAIN: &str =
    "calls go through the page's API instead; `watch` and real agents need a newer browser";

pub(super) const ESSENTIALS: &[Question] = &[
    require(
        "api/present",
        "Does it have WebMCP?",
        Presence("probe.api()"),
        SWITCH_ON,
    ),
    ask(
        "api/document",
        "Is it on document.modelContext?",
        Presence("probe.object('document', 'modelContext')"),
        "pages must fall back on navigator.modelContext",
    ),
    ask(
        "api/navigator",
        "Is it on navigator.modelContext?",
        Presence("probe.object('navigator', 'modelContext')"),
        "pages must use document.modelContext",
    ),
    ask(
        "api/testing",
        "Is there a navigator.modelContextTesting?",
        Presence("probe.object('navigator', 'modelContextTesting')"),
        "use getTools() and executeTool() of modelContext",
    ),
    require(
        "method/register-tool",
        "Does it have registerTool()?",
        Presence("probe.method('registerTool')"),
        SWITCH_ON,
    ),
    ask(
        "method/get-tools",
        "Does it have getTools()?",
        Presence("probe.method('getTools')"),
        "use listTools() of navigator.modelContextTesting, or a newer browser",
    ),
    ask(
        "method/execute-tool",
        "Does it have executeTool()?",
        Presence("probe.method('executeTool')"),
        "use executeTool() of navigator.modelContextTesting, or a newer browser",
    ),
    ask(
        "method/unregister-tool",
        "Does it have unregisterTool()?",
        Presence("probe.method('unregisterTool')"),
        "pass a signal to registerTool(), and abort it",
    ),
    ask(
        "method/provide-context",
        "Does it have provideContext()?",
        Presence("probe.method('provideContext')"),
        "call registerTool() for each tool",
    ),
    ask(
        "schema/object",
        "Does a page get inputSchema back as an object?",
        Script("probe.schemaIsObject('echo')"),
        "parse inputSchema when it is a string",
    ),
    ask(
        "call/object",
        "Does executeTool() take arguments as an object?",
        Script("probe.callTakes('echo', 'object')"),
        "pass the arguments as JSON text",
    ),
    ask(
        "call/text",
        "Does executeTool() take arguments as JSON text?",
        Script("probe.callTakes('echo', 'text')"),
        "pass the arguments as an object",
    ),
    ask(
        "protocol/domain",
        "Does the WebMCP DevTools domain report tools?",
        Domain,
        NEEDS_DOMAIN,
    ),
    require(
        "tool/discovered",
        "Is a registered tool found, with its schema?",
        Discovery,
        UPDATE,
    ),
    require(
        "tool/called",
        "Can that tool be called?",
        Call(Path::Either),
        UPDATE,
    ),
];

pub(super) const FURTHER: &[Question] = &[
    ask(
        "name/dot",
        "May a name hold a dot?",
        Name("cart.add", 1),
        PLAIN_NAMES,
    ),
    ask(
        "name/hyphen",
        "May a name hold a hyphen?",
        Name("cart-add", 1),
        PLAIN_NAMES,
    ),
    ask(
        "name/leading-digit",
        "May a name begin with a digit?",
        Name("3d_view", 1),
        PLAIN_NAMES,
    ),
    ask(
        "name/space",
        "May a name hold a space?",
        Name("cart add", 1),
        PLAIN_NAMES,
    ),
    ask(
        "name/slash",
        "May a name hold a slash?",
        Name("cart/add", 1),
        PLAIN_NAMES,
    ),
    ask(
        "name/non-ascii",
        "May a name hold a letter outside ASCII?",
        Name("café", 1),
        PLAIN_NAMES,
    ),
    ask(
        "name/128-characters",
        "May a name have 128 characters?",
        Name("a", 128),
        SHORT_NAMES,
    ),
    ask(
        "name/129-characters",
        "May a name have 129 characters?",
        Name("a", 129),
        SHORT_NAMES,
    ),
    ask(
        "name/duplicate",
        "May a name be registered twice?",
        Name("echo", 1),
        "remove a tool before its name is registered again",
    ),
    ask(
        "frame/same-origin",
        "Are the tools of a same-origin frame offered?",
        Frame {
            tool: "frame_same",
            host: "localhost",
            allow: "",
        },
        TOP_FRAME,
    ),
    ask(
        "frame/cross-origin-allowed",
        "Are those of a cross-origin frame with allow=\"tools\"?",
        Frame {
            tool: "frame_allowed",
            host: "127.0.0.1",
            allow: "tools",
        },
        TOP_FRAME,
    ),
    ask(
        "frame/cross-origin-plain",
        "Are those of a cross-origin frame without it?",
        Frame {
            tool: "frame_plain",
            host: "127.0.0.1",
            allow: "",
        },
        "give the iframe allow=\"tools\"",
    ),
    ask(
        "invoke/protocol",
        "Does a call through WebMCP.invokeTool work?",
        Call(Path::Protocol),
        NEEDS_DOMAIN,
    ),
    ask(
        "invoke/page",
        "Does a call through the page's API work?",
        Call(Path::Page),
        "call tools through the DevTools protocol",
    ),
];
