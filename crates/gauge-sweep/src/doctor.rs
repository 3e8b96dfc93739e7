//! Checks that a browser and a judge can be measured with.

use gauge_cdp::{PageOptions, probe};
use gauge_judge::Judge;
use gauge_taxonomy::probe::{BrowserResults, ProbeResult, ToolLimit};
use gauge_taxonomy::trial::Cause;
use gauge_taxonomy::{Hint, Wording};

use crate::Error;
use crate::page::BrowserSource;

/// Whether there is a browser, and whether it has what measuring needs.
pub async fn check_browser(
    source: &BrowserSource,
    options: &PageOptions,
    wording: Wording,
) -> Vec<ProbeResult> {
    let question = (
        "browser/found",
        "Is there a browser?",
        "install Chrome or Chromium",
    );
    let browser = match source.connect().await {
        Ok(browser) => browser,
        Err(error) => {
            return vec![ProbeResult::new(
                question,
                Some(false),
                Error::from(error).explain(wording),
            )];
        }
    };
    let mut checks = vec![ProbeResult::new(
        question,
        Some(true),
        &browser.stamp().build,
    )];
    checks.extend(probe::essentials(&browser, options).await);
    browser.close();
    checks
}

/// Whether the judge answers, and calls a tool. An error is why there is no judge to ask.
pub async fn check_judge(judge: Result<&dyn Judge, String>, wording: Wording) -> [ProbeResult; 2] {
    let answers = (
        "judge/answers",
        "Does the judge answer?",
        wording(Hint::CheckJudge),
    );
    let calls = (
        "judge/calls",
        "Does it call a tool?",
        wording(Hint::UseJsonMode),
    );
    let unanswered = |why| {
        [
            ProbeResult::new(answers, Some(false), why),
            ProbeResult::new(calls, None, "it did not answer"),
        ]
    };
    let judge = match judge {
        Ok(judge) => judge,
        Err(why) => return unanswered(why),
    };
    let (has_called, detail) = match judge.can_call_tools().await.reply {
        Ok(reply) => (
            true,
            reply
                .calls
                .iter()
                .take(1)
                .map(|call| format!("{}({})", call.tool, call.arguments))
                .collect(),
        ),
        Err(failure) if failure.kind == Cause::JudgeCannotCall => (false, failure.cause),
        Err(failure) => return unanswered(failure.explain(wording)),
    };
    [
        ProbeResult::new(answers, Some(true), judge.stamp().model),
        ProbeResult::new(calls, Some(has_called), detail),
    ]
}

/// Finds the number of tools, up to `max_tools`, at which a browser no longer lists them all. Gives its build too.
///
/// # Errors
/// When the browser does not start, or has no WebMCP.
pub async fn tool_limit(
    source: &BrowserSource,
    options: &PageOptions,
    max_tools: u16,
) -> Result<(String, ToolLimit), Error> {
    let browser = source.connect().await?;
    let limit = probe::budget(&browser, options, max_tools.into()).await?;
    browser.close();
    Ok((browser.stamp().build.clone(), limit))
}

/// Puts every question to each browser in turn.
pub async fn survey(
    sources: &[BrowserSource],
    options: &PageOptions,
    wording: Wording,
) -> Vec<BrowserResults> {
    let mut all = Vec::new();
    for (source, number) in sources.iter().zip(1..) {
        let mut results = BrowserResults::default();
        match source.connect().await {
            Ok(browser) => {
                let is_off = matches!(source, BrowserSource::Launch(launch) if !launch.webmcp);
                let (build, binary) = (
                    &browser.stamp().build,
                    browser.stamp().binary.as_deref().unwrap_or("attached"),
                );
                (results.heading, results.name) = match is_off {
                    true => (
                        "WebMCP off".to_owned(),
                        format!("{build} ({binary}, WebMCP off)"),
                    ),
                    false => (binary.to_owned(), format!("{build} ({binary})")),
                };
                results.answers = probe::matrix(&browser, options).await;
                browser.close();
            }
            Err(error) => {
                (results.heading, results.name) =
                    ("failed".to_owned(), format!("browser {number}"));
                results.error = Some(Error::from(error).explain(wording));
            }
        }
        all.push(results);
    }
    all
}
