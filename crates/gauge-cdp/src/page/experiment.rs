//! What the experiments of a check do to a page: calls under an instrument, writes that we answer, snapshots and reloads.

use std::time::{Duration, Instant};

use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::{Execution, RequestKind, ResponseBody};
use serde::Deserialize;
use serde_json::json;

use super::Page;
use super::repeat::Action;
use crate::error::Result;
use crate::hold::{Answers, Click, Policy, Reply, Stage};

pub(super) const HOOK: &str = "globalThis[Symbol.for('webmcp-gauge instrument')]";
const SNAPSHOT: &str = concat!(
    include_str!("scripts/edits.js"),
    include_str!("scripts/snapshot.js")
);
/// A request that is sent this soon after a cancel was on its way already.
const IN_FLIGHT: Duration = Duration::from_millis(50);
const LATE_WORK: Duration = Duration::from_secs(1);

/// What to do to one call. All but `is_brief` and `cancels` need [`crate::PageOptions::instruments`], and a tool in the top frame.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Instrument {
    /// Notes which keys of its input the handler reads, and what it does with promises and lists. A `Proxy` does that, which `structuredClone` refuses.
    pub watches_input: bool,
    /// Gives the handler no second argument.
    pub omits_options: bool,
    /// Makes the handler's writes to local and session storage throw.
    pub breaks_storage: bool,
    /// Calls that have the same seed get the same numbers from `Math.random`, and so does their page until its next call.
    pub random_seed: Option<u32>,
    /// Cancels the call after the first duration, and then watches the page for the second.
    pub cancels: Option<(Duration, Duration)>,
    /// Tools to call as soon as it has returned, and again once the page is quiet.
    pub readers: Vec<ToolCall>,
    /// Waits only a moment for the timers that the call leaves behind.
    pub is_brief: bool,
}

/// What was seen inside a call.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Watched {
    /// The keys of its input that the handler read, in order. `None` if that was not watched.
    pub keys_read: Option<Vec<String>>,
    /// Whether it turned its whole input into JSON, which counts as reading no key.
    pub serialised_input: bool,
    /// The fields that it read from a promise which it never awaited. `toJSON` stands for the whole value.
    pub read_from_promises: Vec<String>,
    /// The last list that it left nothing of.
    pub emptied_list: Option<EmptiedList>,
    /// Whether it wrote to local or session storage, if only what was there.
    pub has_stored: bool,
    /// Whether it waited until we had accepted a dialog or a modal in the user's place.
    pub has_asked_the_user: bool,
    /// Whether it read anything of its second argument.
    pub used_options: bool,
    /// Whether it called `Math.random` for more than an id.
    pub used_randomness: bool,
    /// What JSON loses of its result, such as "`result.price` is a promise".
    pub oddities: Vec<String>,
    /// The key of the storage write that was made to throw.
    pub refused_key: Option<String>,
    /// The key of a storage write that came after the cancel.
    pub stored_after_cancel: Option<String>,
    /// The method and the address of each write that began after the cancel.
    pub sent_after_cancel: Vec<(String, String)>,
    /// The readers that answered as before the call when it had just returned, and otherwise once the page was quiet.
    pub late_readers: Vec<String>,
    /// The address and the body of each request and message of the call.
    pub sent: Vec<String>,
    /// Whether one of those bodies is cut, or was not seen.
    pub is_sent_in_part: bool,
    /// The bodies of the responses of its own server.
    pub received: Vec<String>,
}

/// A list with items, of which a handler has kept none.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct EmptiedList {
    /// Its first items.
    pub items: Vec<serde_json::Value>,
    /// True if it was cut to no length, and false if it was filtered.
    pub is_cut: bool,
}

/// An element that a page has gained or lost. One that has changed is both.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Edit {
    /// True if it was gained.
    pub is_new: bool,
    /// The path of the nearest element that was there before and after.
    pub place: String,
    /// The id of that element or of one around it, if one has an id with no digit.
    pub part: Option<String>,
    /// Its own text, or the value of a field.
    pub text: String,
    /// Its tag, its attributes and that text.
    pub markup: String,
}

/// What a page shows and has stored.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Snapshot {
    /// Its title, its visible text, and the values of its fields but for those of a tool's own form.
    pub text: String,
    /// Its address and its HTML.
    pub markup: String,
    /// Its local and session storage, and its cookies.
    pub stored: String,
    /// Its address.
    pub address: String,
    /// The time of day by its own clock, as `HH:MM:SS`.
    pub time: String,
    /// How it differs from the last snapshot of this document, toasts aside.
    pub edits: Vec<Edit>,
    /// Whether a part of it has since been replaced by new elements that read the same.
    pub is_redrawn: bool,
    /// The texts of the toasts that have come and gone since then, which may still be in `text`.
    pub toasts: Vec<String>,
    /// Whether it has a frame, or a canvas or a closed shadow root that may have changed. Their content is in none of these.
    pub has_unseen_parts: bool,
    /// For each group of values that was asked about, the text of the part of the page that showed them.
    pub regions: Vec<Option<String>>,
}

/// The responses that a page's writes have got, to be given again in their server's place.
#[derive(Debug, Clone)]
pub struct Recording(pub(super) Answers);

impl Recording {
    /// Answers every write with a 200.
    pub fn successes() -> Self {
        Self(Answers {
            expected: Vec::new(),
            otherwise: Reply::success(),
        })
    }

    /// Answers every write with a 500.
    pub fn failures() -> Self {
        let body = ResponseBody::new(
            "application/json",
            r#"{"error": "Internal Server Error", "errors": [{"message": "Internal Server Error"}]}"#,
        );
        Self(Answers {
            expected: Vec::new(),
            otherwise: Reply::With(500, body.into()),
        })
    }
}

impl Page {
    /// Only this first document is seeded, as a later one would draw again the ids that the first has stored.
    pub(super) async fn navigate_with_seed(&self, url: &str) -> Result<()> {
        let Some(seed) = self.tab.options.random_seed else {
            return self.navigate(url).await;
        };
        let (wire, session) = (&self.tab.wire, self.tab.state().session.clone());
        let seeding = json!({ "source": format!("{HOOK}?.seed({seed})") });
        let script = wire
            .call(&session, "Page.addScriptToEvaluateOnNewDocument", seeding)
            .await?;
        self.navigate(url).await?;
        wire.send(&session, "Page.removeScriptToEvaluateOnNewDocument", script);
        Ok(())
    }

    /// Calls a tool under an instrument.
    ///
    /// # Errors
    /// As [`Page::invoke`].
    pub async fn invoke_with(
        &mut self,
        call: &ToolCall,
        instrument: &Instrument,
    ) -> Result<(Execution, Watched)> {
        let readers = instrument
            .readers
            .iter()
            .map(|reader| json!({ "tool": reader.tool, "args": reader.arguments }));
        let orders = json!({
            "tool": call.tool,
            "watchesInput": instrument.watches_input,
            "omitsOptions": instrument.omits_options,
            "breaksStorage": instrument.breaks_storage,
            "randomSeed": instrument.random_seed,
            "readers": Vec::from_iter(readers),
        });
        self.enter(Stage::Call).await?;
        self.evaluate(&format!("{HOOK}?.arm({orders})")).await?;
        self.tab.state().has_accepted = false;
        self.watch.is_brief = instrument.is_brief;
        self.watch.cancels_after = instrument.cancels.map(|(after, _)| after);
        let execution = self.invoke(call, None).await;
        self.watch.is_brief = false;
        self.watch.cancels_after = None;
        let execution = execution?;
        let cancelled_at = self.tab.state().cancelled_at.take();
        if let Some((at, (_, watched_for))) = cancelled_at.zip(instrument.cancels) {
            self.tab.until(at + watched_for, |_| None::<()>).await?;
        }
        // A call that has led to another document has left its instrument behind.
        let seen = self
            .evaluate(&format!("{HOOK}?.disarm()"))
            .await
            .unwrap_or_default();
        let mut watched: Watched = serde_json::from_value(seen).unwrap_or_default();
        watched.has_asked_the_user = self.tab.state().has_accepted;
        self.add_traffic(&mut watched, cancelled_at);
        Ok((execution, watched))
    }

    fn add_traffic(&self, watched: &mut Watched, cancelled_at: Option<Instant>) {
        let state = self.tab.state();
        for exchange in state
            .network
            .exchanges
            .iter()
            .filter(|exchange| Some(exchange.sent) >= self.watch.marked_at)
        {
            let request = &exchange.request;
            if request.kind != RequestKind::Beacon {
                watched.sent.push(format!(
                    "{} {}?{} {}",
                    request.method, request.url, exchange.query, exchange.payload
                ));
                watched.is_sent_in_part |=
                    exchange.has_unseen_body || exchange.payload.ends_with('…');
            }
            watched
                .received
                .extend(exchange.body.as_ref().map(|body| body.text.clone()));
            if request.is_write() && cancelled_at.is_some_and(|at| exchange.sent > at + IN_FLIGHT) {
                watched
                    .sent_after_cancel
                    .push((request.method.clone(), request.url.clone()));
            }
        }
    }

    /// The responses that the writes of its calls have got so far.
    pub fn recording(&self) -> Recording {
        Recording(self.answers_for(None))
    }

    /// From now on we answer the writes of its calls ourselves, and none reaches a server.
    pub fn answer_writes(&mut self, recording: &Recording) {
        self.answers_itself = true;
        if let Some(hold) = &self.tab.hold {
            hold.answer_with(recording.0.clone());
        } else if self.tab.is_lent {
            let mut policy = Policy::new(&self.tab.options);
            policy.answers = Some(recording.0.clone());
            self.tab.state().stand_in = Some(policy);
        }
    }

    /// Holds the writes of its calls as if there were no consent, or stops doing so. A lent tab has no hold.
    pub fn withhold_writes(&self, is_withholding: bool) {
        if let Some(hold) = &self.tab.hold {
            hold.withhold(is_withholding);
        }
    }

    /// What it shows and has stored now. Given `groups` of values, it finds the part of the page that shows each.
    /// Without, it reads the parts that it found last.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn snapshot(&self, groups: Option<&[Vec<String>]>) -> Result<Snapshot> {
        self.run_script(SNAPSHOT, format!("takeSnapshot({})", json!(groups)))
            .await
    }

    /// The text that it shows now.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn text(&self) -> Result<String> {
        let text = self
            .evaluate("document.body?.innerText.slice(0, 200000)")
            .await?;
        Ok(text.as_str().unwrap_or_default().to_owned())
    }

    /// True if a timer is pending, by which the page may change of itself.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn has_timers(&self) -> Result<bool> {
        Ok(!self.look("timers").await?.longest_timer.is_zero())
    }

    /// Waits until each timer that is pending has had its turn, and a while for work that no timer announces.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn wait_for_late_work(&self) -> Result<()> {
        self.enter(Stage::Call).await?;
        self.wait_for_timers().await
    }

    /// The same after a click, whose requests stay held as they were.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn wait_for_timers(&self) -> Result<()> {
        let longest = self.look("timers").await?.longest_timer;
        let end = Instant::now() + longest.max(LATE_WORK);
        self.tab.until(end, |_| None::<()>).await?;
        self.wait_until_quiet().await
    }

    /// True if neither a timer nor a request is pending.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn is_at_rest(&self) -> Result<bool> {
        let has_requests = !self.tab.state().requests.is_empty();
        Ok(!has_requests && !self.has_timers().await?)
    }

    /// Waits for the frames that its calls have requested, and runs at once the timers that they have left, so that their toasts are gone. What those send is held back. False if there were none.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn run_timers(&self) -> Result<bool> {
        if self.is_lent() || !self.look("afterFrames").await?.has_timers_of_calls {
            return Ok(false);
        }
        self.enter(Stage::Click(Click::Silent)).await?;
        self.look("runTimers").await?;
        Ok(true)
    }

    /// Loads its present address again, in the same context. Settle the page afterwards.
    ///
    /// # Errors
    /// As [`crate::Browser::open`].
    pub async fn reload(&mut self) -> Result<()> {
        self.history.push(Action::Reload);
        self.go_to(&self.url()).await
    }

    /// Goes back in its history, as a click of ours that only reads. Settle the page afterwards.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn go_back(&self) -> Result<()> {
        self.enter(self.reading_click()).await?;
        self.evaluate("history.back()").await.map(drop)
    }

    /// Jumps to a fragment, as a link to a heading does. Settle the page afterwards.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn jump_to_top(&self) -> Result<()> {
        self.enter(self.reading_click()).await?;
        self.evaluate("void (location.hash = 'top')")
            .await
            .map(drop)
    }

    /// How many documents it has loaded. A client-side route adds none.
    pub fn documents_loaded(&self) -> u64 {
        self.tab.state().documents
    }

    /// The tools that the page has registered while they were on offer, since this was last asked.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn take_duplicates(&self) -> Result<Vec<String>> {
        let names = self.evaluate(&format!("{HOOK}?.refused()")).await?;
        Ok(serde_json::from_value(names).unwrap_or_default())
    }
}
