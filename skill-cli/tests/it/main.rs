//! The command, run as a user would run it.

mod adopting;
mod authoring;
mod checking;
mod command;
#[cfg(feature = "run")]
mod conversation;
#[cfg(feature = "run")]
mod eval;
mod files;
mod installing;
#[cfg(all(feature = "run", target_os = "linux"))]
mod missing;
#[cfg(feature = "run")]
mod own_skills;
mod packing;
#[cfg(all(feature = "run", target_os = "linux"))]
mod powers;
mod publishing;
#[cfg(feature = "run")]
mod run;
mod scripts;
#[cfg(feature = "serve")]
mod serve;
#[cfg(all(feature = "run", target_os = "linux"))]
mod signals;
mod updating;
