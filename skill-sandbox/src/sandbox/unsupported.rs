//! Systems other than Linux, where a process runs unconfined or not at all.

use std::io;
use std::path::Path;

use tokio::process::Command;

use crate::{Exit, Process, Scratch};

pub(crate) fn check() -> Result<(), String> {
    Err("the sandbox needs Linux".into())
}

pub(crate) fn shortcoming() -> Option<String> {
    None
}

pub(crate) struct Launch;

impl Launch {
    pub(crate) fn unconfined(_: &mut Command, process: &Process) -> io::Result<Self> {
        let sizes = process.memory_limit().or(process.file_size_limit());
        if sizes.is_some() || process.process_limit().is_some() {
            let message = "limits on memory, processes and file size need Linux";
            return Err(io::Error::new(io::ErrorKind::Unsupported, message));
        }
        Ok(Self)
    }

    pub(crate) fn confined(
        _: &mut Command,
        _: &Process,
        _: &Path,
        _: &Scratch,
        _: &Path,
    ) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn explain(&self, error: io::Error) -> io::Error {
        error
    }

    pub(crate) async fn exceeded(&self, _: u32) -> Exit {
        std::future::pending().await
    }
}
