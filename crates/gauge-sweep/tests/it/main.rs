//! Sweeps of a manifest under a scripted judge.

mod fixtures;
mod journal;
mod reuse;
mod schedule;
mod secrets;
mod survival;
mod trial;
mod trust;
