//! The rule for files, piece by piece. The command's tests hold it as a whole.

mod folders;
mod snapshots;
