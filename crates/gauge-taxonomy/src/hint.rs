//! What to do about a failure.

use serde::{Deserialize, Serialize};

/// Puts a [`Hint`] in the words of a program's own options. [`Hint::text`] is the one that names none.
pub type Wording = fn(Hint) -> &'static str;

macro_rules! hints {
    ($($name:ident = $text:literal,)*) => {
        /// A change of a setting that would help. Libraries give the change, and a program words it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Hint {
            $(#[doc = $text] $name,)*
            /// One that a later release stored.
            #[serde(other)]
            Unknown,
        }

        impl Hint {
            /// Every hint of this release.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// In words that name no option.
            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                    Self::Unknown => "a later release has advice on this",
                }
            }
        }
    };
}

hints! {
    AllowHost = "allow that host to let writes through",
    AllowWrites = "consent to writes to servers on this machine",
    CheckEndpoint = "check the judge's address, name and API",
    CheckJudge = "check the judge's name, and its provider's key and address",
    ChooseFolder = "choose another folder",
    ChooseJudge = "choose another judge",
    Complete = "resume it",
    Crawl = "have the check follow links although it is signed in",
    DisableSandbox = "for pages that you trust, start the browser without its sandbox",
    DropVariant = "ask for no variant",
    ExecuteAll = "let all tools execute to allow that",
    FewerTrials = "plan fewer sessions or repeats",
    FixThenResume = "fix the cause, then resume the run",
    FixThenStartOver = "fix the cause, then start a new run",
    FreeSpace = "free some space and try again, or choose another folder",
    FreeSpaceAndResume = "free some space and resume, or choose another folder",
    GateBaseline = "set a model as the judge, or name the embedded one to gate the baseline",
    LowerConcurrency = "make fewer trials at once",
    MoreSessions = "plan more sessions",
    NameAllJudges = "name that judge too, overwrite the run, or choose another folder",
    NameBrowser = "name the browser's program if it is installed elsewhere",
    NameEndpoint = "or give a base URL, which is sent the name as it is",
    NameLivePage = "name the page itself",
    NameModelFolder = "or name a folder that holds them, or set another judge",
    NameWorkspace = "send the header `anthropic-workspace-id` with the key",
    NoPairs = "try each change alone",
    OneAtATime = "make one trial at a time",
    Overwrite = "overwrite it, or choose another folder",
    PickVariant = "pick one",
    RaiseJudgeTimeout = "raise the judge's timeout if it is only slow",
    RaiseLoadTimeout = "raise the load timeout if it is only slow",
    RaiseMaxPages = "raise that limit, or leave pages out",
    RaiseMaxRequests = "raise it to go on",
    RaiseMaxTime = "raise that limit, or check fewer tools or pages",
    RaiseMaxTokens = "raise that limit",
    RaiseMaxTokensTotal = "raise it to go on",
    RaiseSettleTimeout = "raise the settle timeout if it is only slow",
    RaiseToolTimeout = "raise the tool timeout if it is only slow",
    RaiseStartTimeout = "raise the start timeout if it is only slow",
    ReportOrOverwrite = "report it as it is, or overwrite it",
    Reset = "reset the server before each trial",
    Resume = "resume it, or choose another folder",
    ResumeOrOverwrite = "resume or overwrite it, or choose another folder",
    ResumeTomorrow = "the day's quota is used up, so resume the run once it is renewed",
    ReuseAgain = "the run that is resumed reused it, so name it where it is now, or reuse the resumed run itself to ask the model for the rest",
    ReuseAnother = "reuse another run, or none",
    ReuseServer = "end that server, or say that it is the one to measure",
    SendLess = "one request is more than the account may send, so offer fewer tools or lower the token limit",
    ServeFolder = "serve its folder",
    SetJudge = "set a model as the judge",
    SetGate = "set a gate",
    ShowResults = "ask for results to see them",
    SignIn = "sign in, and give the new storage state or a header",
    SkipCase = "leave the case out",
    SkipTool = "leave the tool out",
    StartOver = "to start again, overwrite it or choose another folder",
    StrongerAuthor = "choose a stronger author",
    TrustCertificate = "trust its certificate, or have the browser ignore certificate errors",
    TryHeadful = "or show the browser's window: some sites show a headless one nothing",
    UseAsManifest = "give it as the manifest",
    UseAsSuite = "give it as the suite",
    UseJsonMode = "choose a model and a server with tool calling, or ask for JSON in text",
    UseOllamaApi = "for Ollama, name the judge `ollama/MODEL`, with no base URL",
    UseResponses = "ask it through the Responses API",
}
