//! How a system call fails.

use std::io;

/// Turns a system call's return value into a result, without allocating.
pub(super) fn outcome(returned: impl Into<i64>) -> io::Result<()> {
    if returned.into() < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}
