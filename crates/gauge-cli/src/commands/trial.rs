//! `trial`.

use gauge_taxonomy::{Case, Plan, Selection};

use crate::args::{AgentArgs, JudgeArgs, PageArgs, TrialArgs};
use crate::console;
use crate::failure::{NO_ANSWER, Result};
use crate::resolve::sweep::Setup;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// The case's id
    #[arg(long, value_name = "ID")]
    utterance: Option<String>,
    /// Take this tool's first case
    #[arg(long, value_name = "NAME", required_unless_present = "utterance")]
    tool: Option<String>,
    /// Accepted for symmetry: the output is always JSON
    #[arg(long, hide = true)]
    json: bool,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    trial: TrialArgs,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    agent: AgentArgs,
}

pub(super) async fn run(args: Args) -> Result<u8> {
    let budget = args.judge.budget();
    let who = args.agent.or_judge(&args.judge, &budget);
    let setup = Setup::resolve(&args.page, &args.trial, who).await?;
    let is_wanted = |case: &&Case| {
        args.utterance.as_ref().is_none_or(|id| *id == case.id)
            && args
                .tool
                .as_deref()
                .is_none_or(|tool| case.tool() == Some(tool))
    };
    let case = setup.suite.cases.iter().find(is_wanted).ok_or_else(|| {
        let wanted: Vec<_> = args
            .utterance
            .iter()
            .chain(&args.tool)
            .map(String::as_str)
            .collect();
        let ids: Vec<_> = setup
            .suite
            .cases
            .iter()
            .take(3)
            .map(|case| case.id.as_str())
            .collect();
        format!(
            "the suite has no case for `{}`; its ids begin {}, and its tools are {}",
            wanted.join("` and `"),
            ids.join(", "),
            gauge_taxonomy::abbreviate(&setup.suite.tools().join(", "), 400)
        )
    })?;
    let plan = Plan::new(
        &setup.suite,
        Selection::within_reach_of(setup.chooser.stamp().kind),
        1,
        1,
    )?;
    if !plan.cases.contains(&case.id) {
        return Err(format!(
            "`{}` needs several calls, and the embedded judge has one turn; pass --judge MODEL",
            case.id
        )
        .into());
    }
    let header = setup.header(plan)?;
    let record = console::redacted(&setup.sweep().trial(&header, case).await)?;
    let mut evidence = serde_json::json!({"schema": "webmcp-gauge/trial/1", "utterance": case.utterance(), "judge": header.judge});
    if let (Some(fields), serde_json::Value::Object(more)) =
        (evidence.as_object_mut(), serde_json::to_value(&record)?)
    {
        fields.extend(more);
    }
    console::print_json(&evidence)?;
    Ok(match &record.ending {
        Ok(verdict) => (!verdict.outcome.passes()).into(),
        Err(failure) => {
            console::error(&format!("not measured: {}", failure.cause));
            NO_ANSWER
        }
    })
}
