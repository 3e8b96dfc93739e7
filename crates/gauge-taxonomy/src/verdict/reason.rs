//! Why a trial ended as it did: each reason with its outcome and its advice.

use serde::{Deserialize, Serialize};

use crate::trial::{Outcome, Verdict};

/// The rule that decided a trial. Code tests this, and never the words of [`Verdict::reason`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// A header or an insecure origin denies the page WebMCP.
    WebmcpDenied,
    /// The page does not offer the tool.
    ToolMissing,
    /// The tool is missing, and a script threw as the page loaded.
    ThrewAtLoad,
    /// The page lists the tool, and the browser does not.
    HiddenByStandIn,
    /// The tool is marked `debugging`.
    MarkedDebugging,
    /// The judge called nothing.
    NoCall,
    /// An agent changed the page without calling a tool.
    Bypassed,
    /// The judge called another of the page's tools.
    OtherTool,
    /// The judge called a tool that does not exist.
    InventedTool,
    /// The arguments break the schema, or miss the case.
    WrongArguments,
    /// The judge called a tool on a control.
    CalledOnControl,
    /// The judge rightly called nothing.
    Declined,
    /// The call is right, and was not run or had its write held back.
    NotRun,
    /// The call waits for the user.
    AwaitingUser,
    /// The call worked.
    Worked,
    /// The handler ended with an error that the engine or the browser raised.
    EngineError,
    /// The handler caught an engine error, and returned its message or did nothing.
    CaughtEngineError,
    /// The call set off an exception that nothing caught.
    UncaughtError,
    /// The call crashed the page.
    PageCrashed,
    /// The call did not return.
    TimedOut,
    /// A request that the call depends on got a 5xx or no answer, and the tool says that it failed.
    ServerFailure,
    /// The same, and the tool answers as if nothing had happened.
    HiddenServerFailure,
    /// The server refused a request, and the tool answers as it does on success.
    HiddenRefusal,
    /// The tool, its form or its server turned the call down on purpose.
    Refused,
    /// The result holds `[object Object]` or the like.
    ObjectAsText,
    /// The result is the server's error page, or the app's own HTML.
    PageAsResult,
    /// The result breaks the tool's `outputSchema`.
    BreaksOutputSchema,
    /// The case's `effect` or `result` did not come about.
    ExpectationMissed,
    /// The result is empty, and nothing changed.
    EmptyResult,
    /// A task's goal does not hold in the end.
    GoalMissed,
    /// The same, after a tool that acts has reported success and changed nothing.
    GoalMissedAfterNoChange,
    /// A reason of a later release.
    #[serde(other)]
    Unknown,
}

/// What to tell the page's developer of a failure.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// What is wrong, in a few words that name the tool.
    pub title: String,
    /// What to do, as a clause in lower case.
    pub fix: String,
}

impl Reason {
    /// The outcome of a trial that ends for this reason.
    pub fn outcome(self) -> Outcome {
        self.row().0
    }

    /// Its outcome, and its advice. `{tool}` is the tool that was expected, and `{chosen}` the one that was called.
    #[rustfmt::skip]
    fn row(self) -> (Outcome, &'static str, &'static str) {
        use Outcome::*;
        match self {
            Self::WebmcpDenied => (NotSupported, "The page is denied WebMCP", "serve it over HTTPS, with no header that blocks tools"),
            Self::ToolMissing => (NotRegistered, "`{tool}` is not on the page", "register it, or correct its name in the suite"),
            Self::ThrewAtLoad => (NotRegistered, "The page throws before it registers `{tool}`", "fix the exception at load, which may have stopped the script that registers it"),
            Self::HiddenByStandIn => (NotDiscovered, "The browser cannot see `{tool}`", "load a polyfill only where `document.modelContext` is missing"),
            Self::MarkedDebugging => (NotDiscovered, "`{tool}` is hidden from agents", "drop its `debugging` mark, or its cases"),
            Self::NoCall => (NotSelected, "`{tool}` is overlooked", "describe it in the words that people use, and make optional what they will not say"),
            Self::Bypassed => (NotSelected, "The agent works the page without `{tool}`", "say in the description that the tool does the whole task"),
            Self::OtherTool => (WrongTool, "`{tool}` loses to `{chosen}`", "set it apart from {chosen}: say in both descriptions when to use which, or keep one if they do one job"),
            Self::InventedTool => (WrongTool, "`{tool}` is passed over for a name that the page lacks", "the judge called {chosen}, which does not exist; name that job in the description"),
            Self::WrongArguments => (BadArgs, "`{tool}` gets wrong arguments", "describe each parameter, with a type, an example, and an enum where the values are few"),
            Self::CalledOnControl => (FalsePositive, "`{chosen}` is called when no tool should be", "say what {chosen} is not for"),
            Self::Declined => (Declined, "", ""),
            Self::NotRun => (Selected, "", ""),
            Self::AwaitingUser => (AwaitingUser, "", ""),
            Self::Worked => (Ok, "", ""),
            Self::EngineError => (ExecError, "`{tool}` crashes", "correct the code that threw, or have the schema require the argument that it takes for granted"),
            Self::CaughtEngineError => (ExecError, "`{tool}` crashes, and catches its own bug", "correct the code that threw; the `catch` around it only hides the bug"),
            Self::UncaughtError => (ExecError, "`{tool}` sets off an error that nothing catches", "correct the code that threw, and await the work that the handler starts so that it can report a failure"),
            Self::PageCrashed => (ExecError, "`{tool}` crashes the page", "look for a loop or a recursion that takes memory without end"),
            Self::TimedOut => (ExecError, "`{tool}` does not return", "settle the handler's promise on every path, and give its requests a deadline"),
            Self::ServerFailure => (ExecError, "A request of `{tool}` fails", "look that request up in the server's log, and correct the request or its endpoint"),
            Self::HiddenServerFailure => (SilentFail, "A request of `{tool}` fails, and its answer is no error", "correct the request or its endpoint; then await it, check `response.ok`, and throw when it fails"),
            Self::HiddenRefusal => (SilentFail, "`{tool}` claims success though its request failed", "await the response, check its status and its body, and throw the server's message when it refuses"),
            Self::Refused => (ExecError, "`{tool}` refuses the call", "have the schema or the description rule out what it refuses, or let the case's `result` expect the refusal"),
            Self::ObjectAsText => (ExecError, "`{tool}` returns an object as text", "return the object itself or `JSON.stringify` it, and `await` a promise first"),
            Self::PageAsResult => (ExecError, "`{tool}` returns a web page in the place of data", "correct the request's address, and check the response's status and type before returning its body"),
            Self::BreaksOutputSchema => (ExecError, "The result of `{tool}` breaks its schema", "return what `outputSchema` promises, or correct the schema"),
            Self::ExpectationMissed => (SilentFail, "`{tool}` runs without doing its job", "finish the work before returning, and see that nothing undoes it afterwards"),
            Self::EmptyResult => (SilentFail, "`{tool}` does nothing and returns nothing", "look for a missing `return` or `await`, and return what was done"),
            Self::GoalMissed => (GoalMissed, "The model does not reach a task's goal", "read where its path ends; say in each description what comes before the tool, and in each error what to do next"),
            Self::GoalMissedAfterNoChange => (GoalMissed, "`{tool}` changes nothing in a task", "see whether it was given the present state or has no effect; `check` tells which"),
            Self::Unknown => (Unknown(String::new()), "`{tool}` fails", "see the reason"),
        }
    }
}

impl Verdict {
    /// What to do about this failure of a case for `tool`.
    pub fn advice(&self, tool: &str) -> Advice {
        let chosen = self.chosen.as_deref().unwrap_or("another tool");
        let (title, fix) = match self.rule.unwrap_or(Reason::Unknown) {
            Reason::OtherTool if self.may_be_a_look_up => (
                Reason::OtherTool.row().1,
                "set it apart from {chosen}; if that only looks things up, give it `readOnlyHint` or list it in the case's `lookUps`",
            ),
            Reason::OtherTool if chosen == tool => (
                "`{tool}` is called at the wrong point",
                "say in the description what comes before it, and how often it is called",
            ),
            reason => {
                let (_, title, fix) = reason.row();
                (title, fix)
            }
        };
        let fill = |text: &str| {
            let parts = text
                .split("{tool}")
                .map(|part| part.replace("{chosen}", chosen));
            Vec::from_iter(parts).join(tool)
        };
        Advice {
            title: fill(title),
            fix: fill(fix),
        }
    }
}

impl Outcome {
    /// The reason to assume where only the outcome is known.
    pub(crate) fn usual_reason(&self) -> Reason {
        match self {
            Self::NotSupported => Reason::WebmcpDenied,
            Self::NotRegistered => Reason::ToolMissing,
            Self::NotDiscovered => Reason::HiddenByStandIn,
            Self::NotSelected => Reason::NoCall,
            Self::WrongTool => Reason::OtherTool,
            Self::BadArgs => Reason::WrongArguments,
            Self::Selected => Reason::NotRun,
            Self::AwaitingUser => Reason::AwaitingUser,
            Self::ExecError => Reason::EngineError,
            Self::SilentFail => Reason::ExpectationMissed,
            Self::GoalMissed => Reason::GoalMissed,
            Self::Ok => Reason::Worked,
            Self::Declined => Reason::Declined,
            Self::FalsePositive => Reason::CalledOnControl,
            Self::Unknown(_) => Reason::Unknown,
        }
    }
}
