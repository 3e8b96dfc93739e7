//! Annotations.

use gauge_taxonomy::page::Tool;

use gauge_taxonomy::words::READING_VERBS;

use crate::rule::{Check, Part, listed, names, quoted};
use crate::words::{is_among, stem, words};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[
    &CONTRADICTION,
    &MISSING_READ_ONLY,
    &MISSING_CONSEQUENTIAL,
    &UNKNOWN,
];

/// Verbs that cannot mean a change of view only, as `set`, `clear`, `add` and `update` can.
const ACTING_VERBS: &str = "delete remove destroy erase purge create send submit pay buy purchase cancel transfer publish upload save subscribe unsubscribe refund";
const CHANGING_VERBS: &str = "add update set edit write book place checkout clear reset";

const READING_OPENINGS: &str = "return show retrieve look display report estimate preview the a an";

/// The first word, or the last one of a name like `cart_delete`.
fn verb(tool: &Tool) -> Option<String> {
    let words = words(&tool.name);
    let is_verb = |word: &&String| {
        [ACTING_VERBS, CHANGING_VERBS, READING_VERBS]
            .iter()
            .any(|verbs| is_among(word, verbs))
    };
    let trailing = words.last().filter(|word| {
        is_among(
            word,
            "delete remove create send submit cancel add update get list search",
        )
    });
    words.first().filter(is_verb).or(trailing).cloned()
}

/// What a tool may change and still change only the view.
const VIEW_WORDS: &str = "view filter highlight zoom sort theme display selection focus tab map search query layout panel chart overlay marker scroll";

/// The verb that a description opens with, where it is one of `verbs`: "Deletes the…", or "A tool that permanently deletes…".
fn opening_verb(tool: &Tool, verbs: &'static str) -> Option<&'static str> {
    const FILLERS: &str = "a this tool function that which will to use used it";
    let words = words(&tool.description);
    let at = words
        .iter()
        .position(|word| !is_among(word, FILLERS) && !word.ends_with("ly"))?;
    // In "Purchase history of the user" it is a noun.
    let is_verb = words[..at]
        .last()
        .is_some_and(|word| word.ends_with("ly") || is_among(word, "that which will to"))
        || words
            .get(at + 1)
            .is_some_and(|next| is_among(next, "a an the all every one this your for"));
    verbs.split(' ').find(|verb| {
        is_verb
            && words[at]
                .strip_prefix(verb)
                .is_some_and(|rest| ["", "s", "es"].contains(&rest))
    })
}

fn is_about_the_view(tool: &Tool) -> bool {
    words(&tool.name)
        .iter()
        .any(|word| is_among(word.trim_end_matches('s'), VIEW_WORDS))
}

/// Whether the page has set the hint, to either value. One in the wrong place is another rule's finding.
fn has_decided(tool: &Tool, hint: &str) -> bool {
    tool.annotations.contains_key(hint) || tool.dropped_keys.iter().any(|key| key.ends_with(hint))
}

static CONTRADICTION: RuleInfo = RuleInfo {
    id: "hints/contradiction",
    severity: Severity::Warning,
    summary: "A tool is marked read-only, and also consequential or destructive, or its name or description says that it adds, deletes or pays. Where that may be a change of view only, as in `set_filter`, it is a note.",
    evidence: "Agents run a read-only tool without asking the user, and so does webmcp-gauge on a page that is not local.",
    fix: "remove `readOnlyHint` unless the tool changes nothing",
    check: Check::EachTool(|tool, findings| {
        if !tool.is_read_only() {
            return;
        }
        let opposed = tool
            .hints()
            .into_iter()
            .find(|hint| ["consequentialHint", "destructiveHint"].contains(hint));
        // In `purchase_history` the first word is a noun, and the description shows it.
        let reads = words(&tool.description).first().is_some_and(|first| {
            let mut openings = READING_VERBS.split(' ').chain(READING_OPENINGS.split(' '));
            openings.any(|opening| stem(opening) == stem(first))
        });
        let named = verb(tool).filter(|verb| !reads && !is_among(verb, READING_VERBS));
        let described = opening_verb(
            tool,
            "delete erase destroy purge pay charge buy purchase cancel transfer publish refund",
        );
        let (is_sure, why) = match (opposed, named, described) {
            (Some(hint), ..) => (true, format!("also has `{hint}`")),
            (_, Some(verb), _) => (
                verb != "set" && !is_about_the_view(tool),
                "is named for a change".to_owned(),
            ),
            (.., Some(verb)) => (
                !is_about_the_view(tool),
                format!("its description says `{verb}`"),
            ),
            _ => return,
        };
        let severity = if is_sure {
            Severity::Warning
        } else {
            Severity::Note
        };
        findings.add_as(
            severity,
            &[tool],
            Part::Annotations,
            format!("{} has `readOnlyHint`, but {why}", quoted(&tool.name)),
        );
    }),
};

static MISSING_READ_ONLY: RuleInfo = RuleInfo {
    id: "hints/missing-read-only",
    severity: Severity::Note,
    summary: "A tool is named for reading, such as `get` or `search`, and has no `readOnlyHint`.",
    evidence: "Chrome's guidance advises the hint. Without it an agent may ask the user first, and a look-up with the tool counts as `wrong_tool`.",
    fix: "set `annotations: { readOnlyHint: true }` if the tool changes nothing",
    check: Check::AllTools(|tools, findings| {
        let lacks_it = |tool: &&Tool| {
            findings.is_on_for(tool)
                && tool.form.is_none()
                && !has_decided(tool, "readOnlyHint")
                && verb(tool).is_some_and(|verb| is_among(&verb, READING_VERBS))
        };
        let unmarked: Vec<_> = tools.iter().filter(lacks_it).collect();
        if !unmarked.is_empty() {
            findings.add_group(
                &unmarked,
                Part::Name,
                format!("there is no `readOnlyHint` on {}", names(&unmarked)),
            );
        }
    }),
};

/// What a tool does that cannot be taken back, by its name and its description.
fn consequence(tool: &Tool) -> Option<&'static str> {
    const DEALS: &str = "order booking reservation purchase payment checkout";
    const LASTING: &str = "account user profile file document project record customer database repository order booking reservation subscription";
    let named = words(&tool.name);
    // One word may come first, as the site's name does.
    let does = |verbs| named.iter().take(2).any(|word| is_among(word, verbs));
    let to = |things| {
        named
            .last()
            .is_some_and(|word| is_among(word.trim_end_matches('s'), things))
    };
    let prepares = "start begin open show go goto navigate preview prepare draft fill select estimate calculate check validate can is set toggle";
    if does(READING_VERBS)
        || does(prepares)
        || to("history status policies info detail option method form page list draft")
    {
        return None;
    }
    let said = tool.description.to_lowercase();
    let is_final = [
        "permanent",
        "irreversibl",
        "cannot be undone",
        "can't be undone",
    ]
    .iter()
    .any(|phrase| said.contains(phrase));
    let deletes = does("delete destroy erase purge wipe")
        || opening_verb(tool, "delete destroy erase purge").is_some();
    if does("pay buy purchase refund donate")
        || named == ["checkout"]
        || opening_verb(tool, "pay charge buy purchase").is_some()
        || does("transfer send withdraw") && to("money fund payment")
    {
        Some("moves money")
    } else if does("place submit confirm complete make create") && to(DEALS)
        || does("book reserve") && opening_verb(tool, "book reserve").is_some()
    {
        Some("places an order or a booking")
    } else if does("cancel") && to("order booking reservation subscription appointment") {
        Some("cancels an order or a booking")
    } else if does("send") && to("email mail sms invite invitation invoice newsletter") {
        Some("sends mail")
    } else {
        (deletes && (is_final || to(LASTING) || named.contains(&"all".to_owned())))
            .then_some("deletes for good")
    }
}

static MISSING_CONSEQUENTIAL: RuleInfo = RuleInfo {
    id: "hints/missing-consequential",
    severity: Severity::Warning,
    summary: "A tool pays, orders, books, sends mail or deletes for good, and has no `consequentialHint`. Only English names are known.",
    evidence: "The specification has this hint for acts that are significant or cannot be undone. Without it, nothing tells an agent to ask the user first.",
    fix: "set `annotations: { consequentialHint: true }`, or `false` if the page itself asks the user before it acts",
    check: Check::EachTool(|tool, findings| {
        let is_open =
            tool.form.is_none() && !tool.is_read_only() && !has_decided(tool, "consequentialHint");
        if let Some(act) = consequence(tool)
            && is_open
        {
            findings.add(
                tool,
                Part::Annotations,
                format!(
                    "{} {act}, and has no `consequentialHint`",
                    quoted(&tool.name)
                ),
            );
        }
    }),
};

static UNKNOWN: RuleInfo = RuleInfo {
    id: "hints/unknown",
    severity: Severity::Note,
    summary: "An annotation is not one that the browser keeps.",
    evidence: "Chromium 156 passes on `readOnlyHint`, `untrustedContentHint`, `consequentialHint` and `debugging`, and drops the rest, `destructiveHint` among them.",
    fix: "check the spelling; for a destructive tool, use `consequentialHint`",
    check: Check::EachTool(|tool, findings| {
        let dropped: Vec<_> = tool
            .annotations
            .keys()
            .map(String::as_str)
            .chain(
                tool.dropped_keys
                    .iter()
                    .filter_map(|key| key.strip_prefix("annotations.")),
            )
            .filter(|hint| {
                !is_among(
                    hint,
                    "readOnlyHint untrustedContentHint consequentialHint debugging title",
                )
            })
            .collect();
        if !dropped.is_empty() {
            findings.add(
                tool,
                Part::Annotations,
                format!(
                    "the browser drops {} from {}",
                    listed(dropped),
                    quoted(&tool.name)
                ),
            );
        }
    }),
};
