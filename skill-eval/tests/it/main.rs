//! The one integration test binary. Every model here is scripted.

#[cfg(unix)]
mod agents;
mod grading;
mod harness;
mod reading;
mod recorder;
mod replaying;
mod reporting;
mod rerecording;
mod secrets;
mod staleness;
mod triggers;
