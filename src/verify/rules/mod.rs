//! The rules of a `Verifier`, other than a clap definition. Each gives its findings, or else a
//! sentence that says why it could never fail.

pub(super) mod fact;
#[cfg(feature = "schemars")]
pub(super) mod output;
pub(super) mod policy;
pub(super) mod programs;
pub(super) mod region;
mod sample;
pub(super) mod tools;
