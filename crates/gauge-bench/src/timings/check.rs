//! Refuses impossible input, whether it came from a file or from code.

use gauge_stats::Bootstrap;

use super::input::Shape;
use super::{Bench, Samples, Side};
use crate::{Error, ErrorKind};

const FEWEST_RESAMPLES: usize = 100;

/// Samples times resamples: about half a minute of work.
const MOST_DRAWS: usize = 2_000_000_000;

/// An error that names the place, the problem and what belongs there.
pub(super) fn invalid(place: &str, problem: impl std::fmt::Display) -> Error {
    let name = if place.is_empty() { "the input" } else { place };
    Error::new(
        ErrorKind::Invalid,
        format!("{name}: {problem}. {}", fix(place)),
    )
}

fn fix(place: &str) -> &'static str {
    match place.split(['.', '[']).next().unwrap_or_default() {
        "direction" => {
            r#"Write exactly "lower_is_better" (times, sizes) or "higher_is_better" (throughput)"#
        }
        "baseline" | "candidate" => {
            "Give one number per invocation or, with `quantile`, one list of latencies per invocation"
        }
        "order" => r#"List "baseline" or "candidate" once per sample, in the order they were run"#,
        "target" | "materiality" => {
            "Give a ratio of at least 1 in either direction, such as 1.25 for 1.25 times better"
        }
        "resolution" => "Give the clock's step in the unit of the samples, 0 or more",
        "resamples" => "Give a whole number from 100 to 1000000",
        "seed" => "Give a whole number, 0 or more",
        "quantile" => "Give a fraction between 0 and 1, such as 0.99 for p99",
        "requests_per_invocation" => "Give the number of requests that each invocation made",
        "tolerance" => "Give a fraction, 0 or more, such as 0.05 for 5% worse",
        "budget" => {
            r#"Write it as {"value": 250, "quantile": 0.95, "deterministic": false}; only `value` is required"#
        }
        "error_rates" => {
            r#"Write it as {"baseline": [0.01, ...], "candidate": [0.02, ...], "tolerance": 0.005, "requests": 1000}, with one rate from 0 to 1 per invocation, and the requests of one invocation"#
        }
        "load" => {
            r#"Write it as {"baseline": {"offered": 1000, "completed": 998}, "candidate": {"offered": 1000, "completed": 1000}}"#
        }
        "schema" => r#"Write "webmcp-gauge/bench-input/1", or leave it out"#,
        _ => {
            "The input is an object with `direction`, `baseline`, `candidate` and `order`; check the spelling of its keys"
        }
    }
}

pub(super) fn in_range(place: &str, value: f64, allowed: bool) -> Result<(), Error> {
    if value.is_finite() && allowed {
        return Ok(());
    }
    Err(invalid(place, format_args!("{value} is out of range")))
}

pub(super) fn open_fraction(place: &str, value: f64) -> Result<(), Error> {
    in_range(place, value, value > 0.0 && value < 1.0)
}

fn finite_list(place: &str, values: &[f64]) -> Result<(), Error> {
    if values.is_empty() {
        return Err(invalid(place, "the list is empty"));
    }
    match values.iter().position(|value| !value.is_finite()) {
        Some(index) => Err(invalid(&format!("{place}[{index}]"), "not a finite number")),
        None => Ok(()),
    }
}

impl Bench {
    pub(super) fn check(&self) -> Result<(), Error> {
        in_range("target", self.target, self.target >= 1.0)?;
        in_range("materiality", self.materiality, self.materiality >= 1.0)?;
        in_range("resolution", self.resolution, self.resolution >= 0.0)?;
        let resamples = FEWEST_RESAMPLES..=Bootstrap::MAX_RESAMPLES;
        in_range(
            "resamples",
            self.resamples as f64,
            resamples.contains(&self.resamples),
        )?;
        if let Some(quantile) = self.quantile {
            open_fraction("quantile", quantile)?;
        }
        if let Some(tolerance) = self.tolerance {
            in_range("tolerance", tolerance, tolerance >= 0.0)?;
        }
        if let Some(requests) = self.requests_per_invocation {
            in_range("requests_per_invocation", requests as f64, requests > 0)?;
        }
        for (name, samples) in self.arms() {
            self.check_samples(name, samples)?;
        }
        self.check_order()?;
        if let Some(budget) = &self.budget {
            budget.check()?;
        }
        if let Some(rates) = &self.error_rates {
            rates.check(self.requests_per_invocation)?;
        }
        for ((name, _), load) in self.arms().into_iter().zip(self.load.iter().flatten()) {
            in_range(
                &format!("load.{name}.offered"),
                load.offered,
                load.offered > 0.0,
            )?;
            in_range(
                &format!("load.{name}.completed"),
                load.completed,
                load.completed >= 0.0,
            )?;
        }
        self.check_size()
    }

    fn check_samples(&self, name: &str, samples: &Samples) -> Result<(), Error> {
        match &samples.0 {
            Shape::Figures(_)
                if self.quantile.is_some() && self.requests_per_invocation.is_none() =>
            {
                Err(invalid(
                    "requests_per_invocation",
                    format_args!("missing, and {name} holds ready-made quantiles"),
                ))
            }
            Shape::Figures(figures) => finite_list(name, figures),
            Shape::Lists(lists) if lists.is_empty() => finite_list(name, &[]),
            Shape::Lists(_) if self.quantile.is_none() => Err(invalid(
                "quantile",
                format_args!("missing, and {name} holds lists of latencies"),
            )),
            Shape::Lists(lists) => (lists.iter().enumerate())
                .try_for_each(|(index, list)| finite_list(&format!("{name}[{index}]"), list)),
        }
    }

    fn check_order(&self) -> Result<(), Error> {
        let Some(order) = &self.order else {
            return Ok(());
        };
        for ((name, samples), side) in self
            .arms()
            .into_iter()
            .zip([Side::Baseline, Side::Candidate])
        {
            let listed = order.iter().filter(|&&entry| entry == side).count();
            if listed != samples.len() {
                let problem = format!(
                    "its count of \"{name}\" is {listed}, and that of the samples {}",
                    samples.len()
                );
                return Err(invalid("order", problem));
            }
        }
        Ok(())
    }

    fn check_size(&self) -> Result<(), Error> {
        let rates = self.error_rates.as_ref().map_or(0, |rates| rates.len());
        let samples = self.baseline.len() + self.candidate.len() + rates;
        if samples.saturating_mul(self.resamples) <= MOST_DRAWS {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::Limit,
            format!(
                "resamples: {} of {samples} samples is past the limit of {MOST_DRAWS} draws. Lower `resamples`, or give one sample per invocation, not one per request",
                self.resamples
            ),
        ))
    }
}
