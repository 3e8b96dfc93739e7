//! The floor of `cargo xtask bench`: bare DevTools loops, side by side, in a browser that is
//! launched as a sweep's is. Prints how many calls completed.
//!
//! Arguments: the page's address, an `evals.json` of one-call cases, and how many tools the page has.

mod bare;

use std::cell::{Cell, RefCell};
use std::time::Duration;

use bare::{Bare, Result};
use gauge_cdp::{Browser, Launch};
use gauge_taxonomy::suite::ToolCall;
use serde_json::Value;

const DEADLINE: Duration = Duration::from_secs(30);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [url, evals, tools] = &arguments[..] else {
        return Err("usage: floor URL EVALS TOOLS".into());
    };
    let tools = tools.parse()?;
    let cases: Vec<Value> = serde_json::from_slice(&std::fs::read(evals)?)?;
    let mut launch = Launch::default();
    launch.program = std::env::var_os("WEBMCP_GAUGE_CHROME").map(Into::into);
    let browser = Browser::launch(&launch).await?;

    let (waiting, completed) = (RefCell::new(cases.iter()), Cell::new(0));
    let next = || waiting.borrow_mut().next();
    let lane = async || -> Result<()> {
        let mut bare = Bare::connect(&browser).await?;
        while let Some(expected) = next().map(|case| &case["expectedCall"][0]) {
            let tool = expected["functionName"]
                .as_str()
                .ok_or("a case expects no call")?;
            let call = ToolCall::new(tool, expected["arguments"].clone());
            tokio::time::timeout(DEADLINE, bare.trial(url, tools, &call)).await??;
            completed.set(completed.get() + 1);
        }
        Ok(())
    };
    let lanes = 2 * std::thread::available_parallelism()?.get();
    futures_util::future::try_join_all((0..lanes).map(|_| lane())).await?;
    println!("{}", completed.get());
    Ok(())
}
