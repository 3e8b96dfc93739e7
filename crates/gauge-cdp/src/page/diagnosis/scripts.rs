//! The text of a page's scripts, and their source maps.

use std::sync::OnceLock;

use futures_util::future::join_all;
use gauge_taxonomy::page::Source;
use line_index::{LineIndex, WideEncoding, WideLineCol};
use serde_json::{Value, json};
use sourcemap::DecodedMap;
use url::Url;

use super::PATIENCE;
use crate::Page;
use crate::options::origin_of;
use crate::page::state::{place, text};
use crate::page::tab::script_call;
use crate::page::view::list;

const MOST_SCRIPTS: usize = 5_000;
const LARGEST_SCRIPT: u64 = 32 << 20;
/// Where package managers and bundlers keep code that is not the user's.
const LIBRARY_FOLDERS: [&str; 6] = [
    "node_modules",
    "/.vite/",
    "/.angular/",
    "/@vite/",
    "/webpack/bootstrap",
    "/webpack/runtime/",
];

pub(in crate::page) fn is_library(address: &str) -> bool {
    LIBRARY_FOLDERS
        .iter()
        .any(|folder| address.contains(folder))
}

/// Without the query, which may hold a secret, or a dev server's stamp.
pub(super) fn source(address: &str, line: u64, column: u64) -> Source {
    Source::new(
        address.split(['?', '#']).next().unwrap_or_default(),
        line,
        column,
    )
}

/// A script, or the HTML of a document.
#[derive(Default)]
pub(super) struct Script {
    pub(super) url: String,
    pub(super) text: String,
    /// The line and column of its start in its document, from 0.
    start: (u64, u64),
    lines: OnceLock<LineIndex>,
    map_url: String,
    linked_map: Option<String>,
    map: OnceLock<Option<DecodedMap>>,
}

impl Script {
    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    /// The byte at which a frame of a stack is, if it is in this script.
    pub(super) fn offset_of(&self, frame: &Source) -> Option<usize> {
        let line = frame.line.checked_sub(1 + self.start.0)?;
        let column = frame
            .column
            .checked_sub(1 + if line == 0 { self.start.1 } else { 0 })?;
        let wide = WideLineCol {
            line: line.try_into().ok()?,
            col: column.try_into().ok()?,
        };
        let offset = self
            .lines()
            .offset(self.lines().to_utf8(WideEncoding::Utf16, wide)?)?
            .into();
        (offset < self.text.len() && self.text.is_char_boundary(offset)).then_some(offset)
    }

    /// Where the byte at `offset` was written. `None` in a library.
    pub(super) fn source_of(&self, offset: usize) -> Option<Source> {
        let narrow = self.lines().try_line_col(offset.try_into().ok()?)?;
        let WideLineCol { line, col } = self.lines().to_wide(WideEncoding::Utf16, narrow)?;
        // The nearest token may be on an earlier line, which says nothing of this one. An index map counts lines by section.
        let token = self.map().and_then(|map| {
            let token = map.lookup_token(line, col)?;
            (token.get_dst_line() == line || matches!(map, DecodedMap::Index(_))).then_some(token)
        });
        let Some((token, file)) = token.and_then(|token| Some((token, token.get_source()?))) else {
            let column = u64::from(col) + if line == 0 { self.start.1 } else { 0 };
            return Some(source(
                &self.url,
                self.start.0 + u64::from(line) + 1,
                column + 1,
            ));
        };
        let is_ignored = token
            .sourcemap()
            .ignore_list()
            .any(|id| *id == token.get_src_id());
        let base = self.map_address().or_else(|| Url::parse(&self.url).ok())?;
        let address = base
            .join(file)
            .map_or_else(|_| file.to_owned(), String::from);
        let (line, column) = token.get_src();
        (!is_ignored && !is_library(&address))
            .then(|| source(&address, u64::from(line) + 1, u64::from(column) + 1))
    }

    /// The code around the byte at `offset`, as it was written.
    pub(super) fn code_at(&self, offset: usize) -> Option<String> {
        const AROUND: usize = 70;
        let narrow = self.lines().try_line_col(offset.try_into().ok()?)?;
        let WideLineCol { line, col } = self.lines().to_wide(WideEncoding::Utf16, narrow)?;
        let token = self.map().and_then(|map| map.lookup_token(line, col));
        let original = token.and_then(|token| {
            Some((
                token
                    .get_source_view()?
                    .get_line(token.get_src_line())?
                    .to_owned(),
                token.get_src_col(),
            ))
        });
        let (code, column) =
            original.or_else(|| Some((self.text.lines().nth(line as usize)?.to_owned(), col)))?;
        let skipped = if code.trim().len() > 2 * AROUND {
            (column as usize).saturating_sub(AROUND)
        } else {
            0
        };
        let shown = String::from_iter(code.chars().skip(skipped));
        let cut = if skipped > 0 { "…" } else { "" };
        Some(format!(
            "{cut}{}",
            gauge_taxonomy::text::abbreviate(shown.trim(), 2 * AROUND)
        ))
    }

    /// `None` for an inline map.
    fn map_address(&self) -> Option<Url> {
        let is_linked = !self.map_url.is_empty() && !self.map_url.starts_with("data:");
        Url::parse(&self.url)
            .ok()
            .filter(|_| is_linked)?
            .join(&self.map_url)
            .ok()
    }

    fn map(&self) -> Option<&DecodedMap> {
        let decode = || match &self.linked_map {
            Some(json) => sourcemap::decode_slice(json.as_bytes()).ok(),
            None => sourcemap::decode_data_url(&self.map_url).ok(),
        };
        self.map.get_or_init(decode).as_ref()
    }
}

impl Page {
    /// The scripts that `is_wanted` by their address, as the browser holds them. Nothing is fetched.
    pub(super) async fn scripts(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Script> {
        let mut parsed = self.replay("Debugger.enable").await;
        parsed.retain(|(_, script)| {
            is_wanted(text(&script["url"])) && script["length"].as_u64() <= Some(LARGEST_SCRIPT)
        });
        parsed.sort_by_key(|(_, script)| text(&script["scriptId"]).parse::<u64>().ok());
        let read = parsed
            .iter()
            .take(MOST_SCRIPTS)
            .map(async |(session, script)| {
                let id = json!({ "scriptId": script["scriptId"] });
                let answer = self.ask(session, "Debugger.getScriptSource", id).await?;
                let start = |key: &str| script[key].as_u64().unwrap_or(0);
                Some(Script {
                    url: text(&script["url"]).to_owned(),
                    text: text(&answer["scriptSource"]).to_owned(),
                    start: (start("startLine"), start("startColumn")),
                    map_url: text(&script["sourceMapURL"]).to_owned(),
                    ..Script::default()
                })
            });
        let scripts = join_all(Vec::from_iter(read)).await;
        // This also frees a page that has stopped at a `debugger` statement meanwhile.
        self.tell_frames("Debugger.disable");
        scripts.into_iter().flatten().collect()
    }

    /// The HTML of the page and of its frames, as it was served.
    pub(super) async fn documents(&self) -> Vec<Script> {
        let mut documents = Vec::new();
        for session in self.sessions() {
            let tree = self
                .ask(&session, "Page.getFrameTree", json!({}))
                .await
                .unwrap_or_default();
            let mut trees = vec![&tree["frameTree"]];
            while let Some(tree) = trees.pop() {
                trees.extend(list(tree, "childFrames"));
                let request = json!({ "requestId": tree["frame"]["loaderId"] });
                if let Some(answer) = self.ask(&session, "Network.getResponseBody", request).await {
                    documents.push(Script {
                        url: text(&tree["frame"]["url"]).to_owned(),
                        text: text(&answer["body"]).to_owned(),
                        ..Script::default()
                    });
                }
            }
        }
        documents
    }

    /// The page itself fetches the map, with its cookies and under its policies, and only from its own site or from beside the script.
    pub(super) async fn fetch_map(&self, script: &mut Script) {
        let Some(address) = script.map_address().map(String::from) else {
            return;
        };
        let (top, is_own) = {
            let state = self.tab.state();
            (state.top.clone(), state.network.site.holds(&address))
        };
        if self.tab.options.investigate && (is_own || origin_of(&address) == origin_of(&script.url))
        {
            let address = Value::from(address);
            let answer = self
                .tab
                .evaluate(&top, &script_call("download", &address), PATIENCE)
                .await;
            if let Ok(Ok(answer)) = answer {
                script.linked_map = serde_json::from_str(text(&answer)).unwrap_or_default();
            }
            // The request is no evidence on the page.
            let ours = place(&address);
            self.tab
                .state()
                .network
                .exchanges
                .retain(|exchange| exchange.request.url != ours);
        }
    }
}
