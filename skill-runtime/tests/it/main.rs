//! Integration tests of the runtime, a module a topic.

mod calls;
mod disclosure;
mod discovery;
mod file_tools;
mod folders;
mod forks;
mod harness;
mod history;
mod host_tools;
mod images;
mod keys;
mod layout;
mod mcp;
mod results;
mod routing;
mod saved;
mod streaming;
mod task;

// These run processes, which only Linux confines.
#[cfg(target_os = "linux")]
mod bans;
#[cfg(target_os = "linux")]
mod hook_keys;
#[cfg(target_os = "linux")]
mod hook_verdicts;
#[cfg(target_os = "linux")]
mod hooks;
#[cfg(target_os = "linux")]
mod scope;
#[cfg(target_os = "linux")]
mod shell;
#[cfg(target_os = "linux")]
mod splitter;
#[cfg(target_os = "linux")]
mod workspace;
