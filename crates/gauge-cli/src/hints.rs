//! The libraries' hints, in the words of our options.

use gauge_taxonomy::Hint;

/// An error with its sources, and what would help.
pub(crate) fn explain(error: &anyhow::Error) -> String {
    let hint = error.chain().find_map(|error| {
        None.or_else(|| error.downcast_ref::<gauge_sweep::Error>()?.hint())
            .or_else(|| error.downcast_ref::<gauge_taxonomy::Error>()?.hint())
            .or_else(|| error.downcast_ref::<gauge_judge::Error>()?.hint())
            .or_else(|| error.downcast_ref::<gauge_cdp::Error>()?.hint())
            .or_else(|| error.downcast_ref::<gauge_bench::Error>()?.hint())
    });
    let advice = hint.map_or(String::new(), |hint| format!("; {}", with_flags(hint)));
    let folder = match error.downcast_ref() {
        Some(gauge_sweep::Error::Complete { folder }) => &folder.display().to_string(),
        Some(gauge_sweep::Error::PageIsAFolder(folder)) => folder,
        _ => "DIR",
    };
    format!("{error:#}{}", advice.replace("DIR", folder))
}

#[rustfmt::skip]
pub(crate) fn with_flags(hint: Hint) -> &'static str {
    match hint {
        Hint::AllowHost => "pass --allow-host HOST to let writes through",
        Hint::AllowWrites => "pass --allow-writes to let them through",
        Hint::CheckEndpoint => "check --base-url, --judge and --judge-shape",
        Hint::CheckJudge => "check --judge, and its provider's key and address (docs/judges.md lists them)",
        Hint::ChooseFolder => "choose another --out",
        Hint::ChooseJudge => "choose another --judge",
        Hint::Complete => "add --resume",
        Hint::Crawl => "name the pages to check, or pass --crawl to follow links",
        Hint::DisableSandbox => "or, for pages that you trust, pass --browser-arg=--no-sandbox",
        Hint::DropVariant => "leave out --variant",
        Hint::ExecuteAll => "pass --execute all to allow that",
        Hint::FewerTrials => "lower --sessions or --repeats",
        Hint::FixThenResume => "fix the cause, then add --resume",
        Hint::FreeSpace => "free some space and try again, or choose another --out",
        Hint::FreeSpaceAndResume => "free some space and --resume, or choose another --out",
        Hint::GateBaseline => "run with --judge MODEL, or with --judge embedded to gate the baseline",
        Hint::LowerConcurrency => "lower --concurrency",
        Hint::MoreSessions => "raise --sessions",
        Hint::NameAllJudges => "name it too, pass --overwrite, or choose another --out",
        Hint::NameBrowser => "if it is installed elsewhere, name it with --browser or WEBMCP_GAUGE_CHROME",
        Hint::NameEndpoint => "or pass --base-url URL, or set WEBMCP_GAUGE_JUDGE_BASE_URL, to send that name as it is to another server",
        Hint::NameLivePage => "name the page with --url or --serve",
        Hint::NameModelFolder => "name that folder with --model-dir, or set --judge",
        Hint::NameWorkspace => "pass --judge-header 'anthropic-workspace-id: ID'",
        Hint::NoPairs => "pass --no-pairs",
        Hint::OneAtATime => "pass --concurrency 1",
        Hint::Overwrite => "add --overwrite to replace it, or choose another --out",
        Hint::PickVariant => "pick one with --variant",
        Hint::RaiseJudgeTimeout => "raise --judge-timeout if it is only slow",
        Hint::RaiseLoadTimeout => "raise --load-timeout if it is only slow",
        Hint::RaiseMaxRequests => "raise --max-requests to go on",
        Hint::RaiseMaxTokens => "raise --max-tokens",
        Hint::RaiseMaxTokensTotal => "raise --max-tokens-total to go on",
        Hint::RaiseSettleTimeout => "raise --settle-timeout if it is only slow",
        Hint::RaiseToolTimeout => "raise --tool-timeout if it is only slow",
        Hint::RaiseStartTimeout => "raise --start-timeout if it is only slow",
        Hint::ReportOrOverwrite => "`webmcp-gauge report DIR` gives its verdict, and --overwrite in the place of --resume measures again",
        Hint::RaiseMaxPages => "raise --max-pages, or leave pages out with --skip-page",
        Hint::RaiseMaxTime => "raise --max-time, or check less with --tools or --skip-page",
        Hint::Reset => "pass --reset to restore the server before each trial",
        Hint::Resume => "add --resume to go on with it, or choose another --out",
        Hint::ResumeOrOverwrite => "add --resume to go on with it or --overwrite to replace it, or choose another --out",
        Hint::ResumeTomorrow => "the day's quota is used up, so add --resume once it is renewed",
        Hint::ReuseAgain => "the run that is resumed reused it, so pass --reuse with its place now, or with --out's folder to ask the model for the rest",
        Hint::ReuseAnother => "name another run with --reuse, or leave it out to ask the model afresh",
        Hint::ReuseServer => "end it, or pass --reuse-server to measure it",
        Hint::SendLess => "one request is more than the account may send, so offer fewer tools or lower --max-tokens",
        Hint::ServeFolder => "to serve a folder, pass --serve DIR",
        Hint::SetJudge => "set --judge MODEL",
        Hint::SetGate => "pass --fail-under or --max-false-positive-rate, or leave out --fail-fast",
        Hint::ShowResults => "--show-results shows them",
        Hint::SignIn => "sign in with `webmcp-gauge login URL` and pass its file as --storage-state, or pass --header",
        Hint::SkipCase => "leave it out with --skip-case",
        Hint::SkipTool => "leave it out with --skip-tool",
        Hint::StartOver => "to start again, pass --overwrite in the place of --resume, or another --out",
        Hint::StrongerAuthor => "choose a stronger --author",
        Hint::TrustCertificate => "trust its certificate, or pass --browser-arg=--ignore-certificate-errors",
        Hint::TryHeadful => "or try --headful: some sites show a headless browser nothing",
        Hint::UseAsManifest => "pass it as --manifest, and draft a suite with `webmcp-gauge init`",
        Hint::UseAsSuite => "pass it as --suite",
        Hint::UseJsonMode => "choose a model and a server with tool calling, or pass --judge-mode json",
        Hint::UseOllamaApi => "for Ollama, use --judge ollama/MODEL with no --base-url",
        Hint::UseResponses => "this model needs --judge-shape responses",
        other => other.text(),
    }
}
