//! The folder that a process has as its `HOME`.
//!
//! The real one will not do: git and many others stop at a settings file that exists but cannot be
//! read, while rustup and Python look for their installations under `HOME`.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{self, Mode, OFlags};

use super::grants::Grants;
use crate::Process;

/// Git would leave its session to tidy up, which fails without a process namespace and is cut
/// short, with locks held, inside one.
const GIT_SETTINGS: &str = "[gc]\nautoDetach = false\n[maintenance]\nautoDetach = false\n";

const FOLDER: OFlags = OFlags::PATH
    .union(OFlags::DIRECTORY)
    .union(OFlags::NOFOLLOW)
    .union(OFlags::CLOEXEC);

/// Links what is granted of the host's home into `home`, and gives git its settings.
///
/// An earlier process may have left anything there. That stays, and no link of its is followed.
pub(super) fn furnish(
    home: &Path,
    grants: &Grants,
    author: Option<(&str, &str)>,
) -> io::Result<()> {
    if let Some(host_home) = env::home_dir() {
        let mut inside: Vec<_> = (grants.all())
            .filter_map(|path| path.strip_prefix(&host_home).ok())
            .filter(|path| !path.iter().any(|part| part == ".."))
            .collect();
        // The link to a folder comes first, and stands for all that is below it.
        inside.sort();
        for path in inside {
            if let (Some(Ok(folder)), Some(name)) = (
                path.parent().map(|parent| open(home, parent)),
                path.file_name(),
            ) {
                let _ = fs::symlinkat(host_home.join(path), folder, name);
            }
        }
    }
    let Ok(mut settings) = File::create_new(home.join(".gitconfig")) else {
        return Ok(());
    };
    settings.write_all(GIT_SETTINGS.as_bytes())?;
    author.map_or(Ok(()), |(name, address)| {
        writeln!(
            settings,
            "[user]\nname = {}\nemail = {}",
            quoted(name),
            quoted(address)
        )
    })
}

/// The host's `PATH`, and after it the folders in a shared `home` where pip, pipx and uv put
/// programs, and npm does if its prefix is `~/.npm`. Coming last, none can replace the host's.
pub(super) fn path_with_installed(home: &Path, process: &Process) -> Option<OsString> {
    let path = env::var_os("PATH").filter(|_| process.shares_home())?;
    let installed = [".local/bin", ".npm/bin"].map(|programs| home.join(programs));
    env::join_paths(env::split_paths(&path).chain(installed)).ok()
}

/// Opens a folder under `home`, which is made if need be.
fn open(home: &Path, inside: &Path) -> rustix::io::Result<OwnedFd> {
    inside
        .iter()
        .try_fold(fs::open(home, FOLDER, Mode::empty())?, |folder, name| {
            let _ = fs::mkdirat(&folder, name, Mode::RWXU);
            fs::openat(&folder, name, FOLDER, Mode::empty())
        })
}

/// A value as git's settings hold it.
fn quoted(value: &str) -> String {
    let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace(char::is_control, " "))
}
