//! Searches for the number of tools at which discovery breaks.

use std::time::{Duration, Instant};

use gauge_taxonomy::page::MAX_TOOLS;
use gauge_taxonomy::probe::{Holds, ToolCountResult, ToolLimit};

use super::experiment::{Path, call, open_page};
use crate::error::{Error, ErrorKind, Result};
use crate::{Browser, Page, PageOptions};

const PREFIX: &str = "filler_";
const GROWTH: usize = 4;
/// On top of the deadline for a call, because the browser registers tools one by one.
const TIME_PER_TOOL: Duration = Duration::from_millis(10);

/// Raises the count of tools until discovery breaks or `maximum` is reached, then bisects.
///
/// # Errors
/// When `maximum` is not from 1 to 20,000, or the browser has no WebMCP.
pub async fn budget(browser: &Browser, options: &PageOptions, maximum: usize) -> Result<ToolLimit> {
    if !(1..=MAX_TOOLS).contains(&maximum) {
        return Err(Error::new(
            ErrorKind::Invalid,
            format!("the most tools to try must be from 1 to 20,000, not {maximum}"),
        ));
    }
    let mut budget = ToolLimit::default();
    (budget.maximum, budget.complete) = (maximum, true);
    while budget.complete {
        let count = match budget.breaks_at {
            Some(broken) => budget.largest.midpoint(broken),
            None => (GROWTH * budget.largest).clamp(1, maximum),
        };
        if count == budget.largest {
            break;
        }
        let attempt = attempt(browser, options, count).await?;
        match attempt.verdict {
            Holds::Yes => budget.largest = count,
            Holds::No => budget.breaks_at = Some(count),
            _ => budget.complete = false,
        }
        budget.attempts.push(attempt);
    }
    Ok(budget)
}

async fn attempt(
    browser: &Browser,
    options: &PageOptions,
    count: usize,
) -> Result<ToolCountResult> {
    let start = Instant::now();
    let mut attempt = ToolCountResult::default();
    attempt.count = count;
    let mut options = options.clone();
    options.tool_timeout += TIME_PER_TOOL * count as u32;
    let finding = match open_page(browser, &options).await {
        Ok((_, false)) => return Err(browser.lacks_webmcp()),
        Ok((page, true)) => {
            let finding = match flood(&page, &mut attempt).await {
                // The crash of a whole browser also ends its pages, and proves nothing.
                Err(_) if page.has_crashed() && browser.is_alive() => {
                    Ok((false, "the page crashed".to_owned()))
                }
                finding => finding,
            };
            page.close().await;
            finding
        }
        Err(error) => Err(error),
    };
    match finding {
        Ok((holds, detail)) => (attempt.verdict, attempt.detail) = (Some(holds).into(), detail),
        Err(error) => attempt.detail = error.to_string(),
    }
    attempt.elapsed_ms = start.elapsed().as_millis() as u64;
    Ok(attempt)
}

async fn flood(page: &Page, attempt: &mut ToolCountResult) -> Result<(bool, String)> {
    let (count, last) = (attempt.count, format!("{PREFIX}{}", attempt.count));
    let flooded = page
        .evaluate(&format!("probe.flood('{PREFIX}', {count})"))
        .await?;
    attempt.in_page = flooded["listed"].as_u64().map(|listed| listed as usize);
    let has_failed =
        flooded["refused"] != 0 || attempt.in_page.is_some_and(|listed| listed != count);
    let patience = if has_failed {
        Duration::ZERO
    } else {
        Duration::from_secs(2) + TIME_PER_TOOL * count as u32
    };
    attempt.in_browser = page
        .browser_view(&last, patience)
        .await?
        .map(|view| view.tools.len());
    if let Some(refusal) = flooded["refusal"].as_str() {
        return Ok((
            false,
            format!("{} were refused ({refusal})", flooded["refused"]),
        ));
    }
    for (view, listed) in [("page", attempt.in_page), ("browser", attempt.in_browser)] {
        if let Some(listed) = listed.filter(|listed| *listed != count) {
            return Ok((false, format!("the {view} lists {listed} of them")));
        }
    }
    Ok(match call(page, &last, Path::Either).await? {
        (true, _) => (true, "all are listed, and the last one works".to_owned()),
        (false, why) => (false, format!("the last one does not work: {why}")),
    })
}
