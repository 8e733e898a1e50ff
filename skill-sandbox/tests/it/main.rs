//! Integration tests of the sandbox, which only Linux has.
#![cfg(target_os = "linux")]

mod sandbox;
