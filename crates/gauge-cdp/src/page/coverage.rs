//! Tells from V8's block coverage that a call has answered from a guard, and has skipped its work. That holds in any language of the answer.

use gauge_taxonomy::trial::Execution;
use serde::Deserialize;
use serde_json::json;

use super::Page;
use super::state::text;

/// So many bytes of an answer are in a function's source only if that function has written them.
const QUOTED_BYTES: usize = 12;
const LONGEST_ANSWER: usize = 300;
const MOST_SCRIPTS: usize = 12;
const MOST_BLOCKS: usize = 40;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CoveredScript {
    script_id: String,
    url: String,
    functions: Vec<CoveredFunction>,
}

#[derive(Deserialize)]
struct CoveredFunction {
    /// The whole function, and then each block in it that has run more or less often.
    ranges: Vec<Range>,
}

/// The offsets count UTF-16 units.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Range {
    start_offset: usize,
    end_offset: usize,
    count: u64,
}

impl CoveredFunction {
    fn skipped_blocks(&self) -> impl Iterator<Item = &Range> {
        self.ranges.iter().skip(1).filter(|block| block.count == 0)
    }

    fn has_returned_early(&self, answer: &str, source: &[u16]) -> bool {
        let code =
            |start, end| String::from_utf16_lossy(source.get(start..end).unwrap_or_default());
        let mut start = self.ranges.first().map_or(0, |whole| whole.start_offset);
        let mut ran = String::new();
        self.skipped_blocks().take(MOST_BLOCKS).any(|block| {
            ran += &code(start, block.start_offset);
            start = block.end_offset;
            ends_in_a_guard(&ran, &code(block.start_offset, block.end_offset), answer)
        })
    }
}

/// True if the code that `ran` ends in an `if` that returns `answer`, and the `skipped` code after it does the greater work.
/// In `if (item) { …; return "Done" } return "Unknown"` it does not.
fn ends_in_a_guard(ran: &str, skipped: &str, answer: &str) -> bool {
    let Some(start) = ran.rfind("if (").max(ran.rfind("if(")) else {
        return false;
    };
    if !quotes(&ran[start..], answer) {
        return false;
    }
    let [ran, guard, skipped] = [ran, &ran[start..], skipped].map(bare_code);
    let work_of = |code: &str| code.rfind("return");
    only_returns(&guard)
        && (skipped.len() > ran.len() || work_of(&skipped) > work_of(&guard))
        && !is_another_branch(&guard, &skipped)
}

/// True if the `if` that `guard` starts with does nothing before it returns, but to log or show a text.
fn only_returns(guard: &str) -> bool {
    let mut depth = 0;
    let end_of_condition = guard.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ')' && depth == 0
    });
    let body = end_of_condition.and_then(|end| guard[end + 1..].split_once("return"));
    let has_a_text = |statement: &str| statement.contains(['"', '\'', '`']);
    body.is_some_and(|(before, _)| {
        let mut statements = before.trim_start_matches('{').split_terminator(';');
        statements.all(has_a_text)
    })
}

fn quotes(code: &str, answer: &str) -> bool {
    let length = QUOTED_BYTES.min(answer.len());
    let starts = answer.char_indices().take(LONGEST_ANSWER);
    let mut pieces = starts.filter_map(|(start, _)| answer.get(start..start + length));
    pieces.any(|piece| code.contains(piece))
}

/// Without its strings and its white space, which are no work.
fn bare_code(code: &str) -> String {
    let mut open_quote = None;
    let is_code = |letter: &char| {
        let was_code = open_quote.is_none();
        if open_quote == Some(*letter) {
            open_quote = None;
        } else if was_code && "\"'`".contains(*letter) {
            open_quote = Some(*letter);
        }
        was_code && !letter.is_whitespace()
    };
    code.chars().filter(is_code).collect()
}

/// True if `skipped` goes on with a `switch`, with a `catch`, or with a chain of `if`s that compare the same variable as `guard` does.
fn is_another_branch(guard: &str, skipped: &str) -> bool {
    let skipped = skipped.trim_start_matches([';', '}']);
    let skipped = skipped.strip_prefix("else").unwrap_or(skipped);
    let mut keywords = ["case", "default:", "catch"].into_iter();
    keywords.any(|keyword| skipped.starts_with(keyword))
        || guard
            .split_once("==")
            .is_some_and(|(opening, _)| skipped.starts_with(&format!("{opening}==")))
}

impl Page {
    /// Counts the blocks that run from now on. V8 counts only in functions that it has not yet compiled, as those of a first call.
    pub(super) fn begin_coverage(&mut self, tool: &str) {
        // Somebody else's tab may have a count of its own running, which ours would end.
        if !self.tab.options.covers_calls || self.tab.is_attended {
            return;
        }
        let found = self.tab.state().locate(tool);
        let Some(found) = found.filter(|found| !found.tool.is_a_reader()) else {
            return;
        };
        let wire = &self.tab.wire;
        wire.send(&found.session, "Profiler.enable", json!({}));
        let precision = json!({ "callCount": true, "detailed": true });
        wire.send(&found.session, "Profiler.startPreciseCoverage", precision);
        self.watch.covered_session = Some(found.session);
    }

    /// Ends the count, and says whether the call has returned early. False wherever that cannot be told.
    pub(super) async fn end_coverage(&mut self, execution: &Execution) -> bool {
        let Some(session) = &self.watch.covered_session.take() else {
            return false;
        };
        let has_returned_early = match execution.remark() {
            Some(answer) if !answer.is_empty() && !execution.navigated => {
                self.is_written_in_a_guard(session, &answer).await
            }
            _ => None,
        };
        self.tab.wire.send(session, "Profiler.disable", json!({}));
        has_returned_early == Some(true)
    }

    async fn is_written_in_a_guard(&self, session: &str, answer: &str) -> Option<bool> {
        let mut taken = self
            .ask(session, "Profiler.takePreciseCoverage", json!({}))
            .await?;
        let scripts: Vec<CoveredScript> = serde_json::from_value(taken["result"].take()).ok()?;
        let has_skipped = |script: &&CoveredScript| {
            let mut functions = script.functions.iter();
            !script.url.is_empty()
                && functions.any(|function| function.skipped_blocks().count() > 0)
        };
        for script in Vec::from_iter(scripts.iter().filter(has_skipped).take(MOST_SCRIPTS)) {
            let id = json!({ "scriptId": script.script_id });
            let read = self.ask(session, "Debugger.getScriptSource", id).await?;
            let source = Vec::from_iter(text(&read["scriptSource"]).encode_utf16());
            let mut functions = script.functions.iter();
            if functions.any(|function| function.has_returned_early(answer, &source)) {
                return Some(true);
            }
        }
        Some(false)
    }
}

#[cfg(test)]
mod tests {
    use super::ends_in_a_guard;

    #[test]
    fn only_a_return_that_skips_the_work_is_a_guard() {
        let work = "cart.push(item); drawCart(); return 'Im Korb';";
        let refusal = "if (!item) return 'Den Artikel gibt es nicht';";
        for (ran, skipped, is_a_guard) in [
            (refusal, work, true),
            (
                "if (!has(item)) { log('No'); return 'Den Artikel gibt es nicht' }",
                work,
                true,
            ),
            (
                "if (item) { chosen = item; return 'Den Artikel gibt es nun' }",
                "const names = items.map((one) => one.name).join(); return names;",
                false,
            ),
            (
                &format!(
                    "const item = items.find((one) => one.id === id || one.name === id); {refusal}"
                ),
                work,
                true,
            ),
            (
                "if (item) { cart.concat(item); return 'Den Artikel gibt es nun' }",
                "log('a long line of a log'); return 'Nein';",
                false,
            ),
            (
                "if (kind === 'a') return 'Den Artikel gibt es nicht';",
                &format!("if (kind === 'b') {{ {work} }}"),
                false,
            ),
            (
                &format!("switch (kind) {{ case 'a': {refusal}"),
                &format!("case 'b': {work}"),
                false,
            ),
            (
                "if (!item) note = 'Den Artikel gibt es nicht';",
                work,
                false,
            ),
            ("if (!item) return 'Etwas anderes';", work, false),
        ] {
            assert_eq!(
                ends_in_a_guard(ran, skipped, "Den Artikel gibt es nicht"),
                is_a_guard,
                "{ran}"
            );
        }
    }
}
