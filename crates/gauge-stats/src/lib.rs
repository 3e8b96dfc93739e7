#![doc = include_str!("../README.md")]

mod bootstrap;
mod confidence;
mod correlation;
mod interval;
mod mann_whitney;
mod paired;
mod proportion;
mod quantile;
mod rank;
mod spread;

pub use bootstrap::Bootstrap;
pub use confidence::Confidence;
pub use correlation::{Correlation, pearson};
pub use interval::Interval;
pub use paired::{PairedDifference, paired_difference, pairs_to_settle};
pub use proportion::{ClusteredRate, clustered_rate, newcombe, pass_hat_k, wilson};
pub use quantile::{QuantileBounds, mean, median, quantile, quantile_bounds, samples_to_bound};
pub use rank::{HodgesLehmann, MAX_PAIRS, hodges_lehmann};
pub use spread::{BetweenSessions, WithinSessions, between_sessions, within_sessions};
