//! The input file.

use std::fmt;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::check::invalid;
use super::{Bench, Budget, Direction, ErrorRates, OfferedLoad, Samples, Side};
use crate::{Error, ErrorKind};

const SCHEMA: &str = "webmcp-gauge/bench-input/1";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct File {
    schema: Option<String>,
    direction: Option<String>,
    baseline: Option<Vec<Sample>>,
    candidate: Option<Vec<Sample>>,
    order: Option<Vec<Side>>,
    target: Option<f64>,
    materiality: Option<f64>,
    resolution: Option<f64>,
    resamples: Option<usize>,
    seed: Option<u64>,
    quantile: Option<f64>,
    requests_per_invocation: Option<u64>,
    tolerance: Option<f64>,
    budget: Option<Budget>,
    error_rates: Option<ErrorRates>,
    load: Option<Loads>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Loads {
    baseline: OfferedLoad,
    candidate: OfferedLoad,
}

impl Bench {
    /// Reads the JSON input of `webmcp-gauge bench`. An unknown key is refused as a typo.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let file = parse(text)?;
        if let Some(schema) = file.schema.filter(|schema| schema != SCHEMA) {
            return Err(invalid(
                "schema",
                format_args!("\"{schema}\" is not a format that this version reads"),
            ));
        }
        let direction = match file.direction.as_deref() {
            Some("lower_is_better") => Direction::LowerIsBetter,
            Some("higher_is_better") => Direction::HigherIsBetter,
            Some(other) => {
                return Err(invalid(
                    "direction",
                    format_args!("\"{other}\" is not a direction"),
                ));
            }
            None => return Err(invalid("direction", "missing")),
        };
        let defaults = Self::new(
            direction,
            samples("baseline", file.baseline)?,
            samples("candidate", file.candidate)?,
        );
        let bench = Self {
            order: file.order,
            target: file.target.unwrap_or(defaults.target),
            materiality: file.materiality.unwrap_or(defaults.materiality),
            resolution: file.resolution.unwrap_or(defaults.resolution),
            resamples: file.resamples.unwrap_or(defaults.resamples),
            seed: file.seed.unwrap_or(defaults.seed),
            quantile: file.quantile,
            requests_per_invocation: file.requests_per_invocation,
            tolerance: file.tolerance,
            budget: file.budget,
            error_rates: file.error_rates,
            load: file.load.map(|load| [load.baseline, load.candidate]),
            ..defaults
        };
        bench.check()?;
        Ok(bench)
    }
}

fn parse(text: &str) -> Result<File, Error> {
    let syntax = |error: &serde_json::Error| {
        Error::new(
            ErrorKind::Syntax,
            format!(
                "the input is not JSON: {error}. Correct it there; JSON has no comments, trailing commas or NaN"
            ),
        )
    };
    // Serde would read a list as the fields in order.
    if text.trim_start().starts_with('[') {
        return Err(invalid("", "it is a list"));
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    let file = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        if !error.inner().is_data() {
            return syntax(error.inner());
        }
        invalid(
            error.path().to_string().trim_start_matches('.'),
            error.inner(),
        )
    })?;
    reader.end().map_err(|error| syntax(&error))?;
    Ok(file)
}

fn samples(name: &str, entries: Option<Vec<Sample>>) -> Result<Samples, Error> {
    let (mut figures, mut lists) = (Vec::new(), Vec::new());
    for (index, entry) in entries
        .ok_or_else(|| invalid(name, "missing"))?
        .into_iter()
        .enumerate()
    {
        match entry {
            Sample::Figure(figure) => figures.push(figure),
            Sample::List(list) => lists.push(list),
        }
        if !figures.is_empty() && !lists.is_empty() {
            return Err(invalid(
                &format!("{name}[{index}]"),
                "numbers and lists are mixed in one arm",
            ));
        }
    }
    Ok(if lists.is_empty() {
        figures.into()
    } else {
        lists.into()
    })
}

enum Sample {
    Figure(f64),
    List(Vec<f64>),
}

/// Written out because an untagged enum would lose the place of a fault inside a list.
impl<'de> Deserialize<'de> for Sample {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl<'de> Visitor<'de> for Either {
            type Value = Sample;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number or a list of numbers")
            }

            fn visit_f64<E: de::Error>(self, figure: f64) -> Result<Sample, E> {
                Ok(Sample::Figure(figure))
            }

            fn visit_u64<E: de::Error>(self, figure: u64) -> Result<Sample, E> {
                self.visit_f64(figure as f64)
            }

            fn visit_i64<E: de::Error>(self, figure: i64) -> Result<Sample, E> {
                self.visit_f64(figure as f64)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Sample, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Sample::List)
            }
        }

        deserializer.deserialize_any(Either)
    }
}
