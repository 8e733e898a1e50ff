//! What a process may do, enforced by the operating system. All `unsafe` in the project is here.
//!
//! On Linux, `linux` turns a process's `grants` into a list of `step`s, which the child takes
//! between `fork` and `exec`. It enters `namespaces`, leaves a `keeper` behind, builds its `view`
//! of the file system, and binds itself with Landlock (`files`), with a seccomp filter for what
//! Landlock does not see (`syscalls`), and with `limits`.
#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod errno;
mod family;
#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod grants;
#[cfg(target_os = "linux")]
mod home;
#[cfg(target_os = "linux")]
mod keeper;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod namespaces;
#[cfg(target_os = "linux")]
mod step;
#[cfg(target_os = "linux")]
mod syscalls;
#[cfg(target_os = "linux")]
mod system;
#[cfg(not(target_os = "linux"))]
mod unsupported;
#[cfg(target_os = "linux")]
mod view;

pub(super) use family::Family;
#[cfg(target_os = "linux")]
pub(super) use linux::{Launch, check, shortcoming};
#[cfg(not(target_os = "linux"))]
pub(super) use unsupported::{Launch, check, shortcoming};
