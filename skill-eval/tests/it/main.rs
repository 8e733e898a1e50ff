//! The one integration test binary. Every model here is scripted.

mod grading;
mod harness;
mod reading;
mod recorder;
mod replaying;
mod reporting;
mod triggers;
