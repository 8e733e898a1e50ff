//! Reads in a tool's output what the sandbox withheld. The kernel tells only the process.

use std::env;
use std::path::{Path, PathBuf};

use include_skill_runtime::Hint;

use super::guess::{NETWORK, SERVERS};
use crate::run::flags;
use crate::run::powers::Powers;

/// Each list has a `|` between its entries, and is in lower case.
const NO_NAMES: &str = "could not resolve|unable to resolve|failure in name resolution|name or service not known|\
                        eai_again|enotfound|getaddrinfo|dns error|err_name_not_resolved|err_internet_disconnected|\
                        network is unreachable|enetunreach|error connecting to|dial udp";
const NO_CONNECTION: &str = "failed to connect|couldn't connect|could not connect|failed to establish a new connection|\
                             connect eperm|listen eperm|socket: operation not permitted|urlopen error|err_access_denied|dial tcp|\
                             (from versions: none)|fetch failed";
const LOCAL: &str = "localhost|127.0.0.1|0.0.0.0|[::1]";
const SERVING: &str = "listen|bind(|server_bind|socketserver|http.server";
const CREATING: &str = "create|touch|mkdir|writ";
const UNSET: &str = "not set|unset|missing|required|keyerror|unbound|must be set|not found";

/// Each problem that the `output` of a call with this `input` shows, with its advice.
pub(super) fn read(
    input: &str,
    output: &str,
    is_error: bool,
    powers: &Powers,
) -> Vec<(String, String)> {
    let mut found = Vec::new();
    let is_of_process = ["exit code ", "timed out", "killed by "]
        .iter()
        .any(|start| output.starts_with(start));
    if is_of_process {
        found.extend(network(input, output, is_error, powers));
    }
    for line in output
        .lines()
        .filter(|_| is_of_process || output.starts_with("no file "))
    {
        found.extend(workspace(line, powers).or_else(|| folder(line, powers)));
        found.extend(program(line).or_else(|| variable(line, powers)));
    }
    found
}

fn has(text: &str, signs: &str) -> bool {
    let text = text.to_lowercase();
    signs.split('|').any(|sign| text.contains(sign))
}

fn network(input: &str, output: &str, is_error: bool, powers: &Powers) -> Option<(String, String)> {
    // Many programs hide why they could not fetch an address.
    let is_refused = (is_error && has(input, "http://|https://"))
        || (output.starts_with("timed out") && (has(input, NETWORK) || has(input, SERVERS)))
        || has(output, NO_CONNECTION)
        || (has(output, "operation not permitted") && has(output, "socket"));
    let either = |signs| has(input, signs) || has(output, signs);
    let (problem, advice) = match (has(output, NO_NAMES), is_refused) {
        _ if powers.network || powers.no_sandbox => return None,
        (false, false) => return None,
        (false, true) if either(SERVING) && !powers.loopback => {
            ("start a local server", "add `--loopback`")
        }
        (false, true) if either(LOCAL) && !powers.loopback => (
            "reach localhost",
            "add `--loopback` for a server that it starts, or `--network` for one of yours",
        ),
        (false, true) if either(LOCAL) => (
            "reach localhost",
            "if the server is one of yours, add `--network`",
        ),
        _ => ("reach the network", "add `--network`"),
    };
    Some((format!("a process could not {problem}"), advice.to_owned()))
}

/// The words of a message that may be paths. A quoted one may hold blanks.
fn names(line: &str) -> impl Iterator<Item = &str> {
    let quoted = line.split(['\'', '"', '‘', '’']).skip(1).step_by(2);
    let words = line.split([' ', ':', ',', '\'', '"', '‘', '’']);
    // A message starts with the program's own name.
    quoted
        .chain(words.skip(1))
        .filter(|name| name.contains(char::is_alphanumeric))
}

fn workspace(line: &str, powers: &Powers) -> Option<(String, String)> {
    let is_here = |name: &str| {
        Path::new(name).is_relative() && name.contains(['.', '/']) && Path::new(name).exists()
    };
    let wants_ours = has(line, "not a git repository")
        || (has(line, "no such file|no file ") && names(line).any(is_here));
    let problem = "it works in an empty temporary folder, and looked for your files";
    (wants_ours && powers.workspace.is_none())
        .then(|| (problem.to_owned(), "add `--workspace .`".to_owned()))
}

fn folder(line: &str, powers: &Powers) -> Option<(String, String)> {
    let is_read_only = has(line, "read-only file system");
    let is_denied = is_read_only || has(line, "no such file or directory|permission denied");
    if powers.no_sandbox {
        return None;
    }
    if has(line, ".git/config|.git/hooks") && (is_read_only || has(line, "resource busy")) {
        let problem = "git's hooks and settings are read-only".to_owned();
        return Some((problem, flags::advice(&Hint::GitConfig)?));
    }
    let path = names(line)
        .filter(|_| is_denied)
        .find_map(|name| outside(name, powers))?;
    let hint = |path: &Path| path.to_string_lossy().into_owned();
    if is_read_only || has(line, CREATING) {
        let advice = flags::advice(&Hint::Writable(hint(to_grant(&path)?)))?;
        return Some((format!("a process could not write {path:?}"), advice));
    }
    let advice = flags::advice(&Hint::Readable(hint(&path)))?;
    path.exists()
        .then(|| (format!("a process could not read {path:?}"), advice))
}

/// Where a process's `name` is for the user, if that is outside the workspace and the session's folders.
fn outside(name: &str, powers: &Powers) -> Option<PathBuf> {
    let workspace = powers
        .workspace
        .as_ref()
        .and_then(|folder| folder.canonicalize().ok());
    let in_session = name
        .split_once("/include-skill-")
        .and_then(|(_, rest)| rest.split_once('/'));
    let path = match in_session {
        Some((_, rest)) => env::home_dir()?.join(rest.strip_prefix("home/")?),
        None if name.starts_with('/') => PathBuf::from(name),
        None => workspace.as_ref()?.join(name),
    };
    let existing = path.ancestors().find(|step| step.exists())?;
    let real: PathBuf = existing
        .canonicalize()
        .ok()?
        .join(path.strip_prefix(existing).ok()?)
        .components()
        .collect();
    let system = ["/proc", "/dev", "/sys", "/usr", "/bin", "/lib"].map(Path::new);
    let is_known = system
        .into_iter()
        .chain(workspace.as_deref())
        .any(|folder| real.starts_with(folder));
    (!is_known).then_some(real)
}

/// The least that must be writable for `path` to be made. `--writable` creates a missing folder.
fn to_grant(path: &Path) -> Option<&Path> {
    let first_missing = path.ancestors().take_while(|step| !step.exists()).last();
    match first_missing {
        Some(folder) if folder != path => Some(folder),
        _ if path.is_dir() => Some(path),
        _ => path
            .parent()
            .filter(|parent| parent.parent().is_some())
            .or(Some(path)),
    }
}

fn program(line: &str) -> Option<(String, String)> {
    let name = line
        .strip_suffix(": command not found")?
        .rsplit(' ')
        .next()?;
    let advice = format!("install {name:?}, or put it on your PATH");
    Some(("a program was not found".to_owned(), advice))
}

/// A variable that the user has, and that a process says it has not.
fn variable(line: &str, powers: &Powers) -> Option<(String, String)> {
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let is_withheld = |name: &&str| {
        let is_name = name.contains('_') && name.len() > 3 && !name.contains(char::is_lowercase);
        is_name && env::var_os(name).is_some() && powers.env.iter().all(|(given, _)| given != name)
    };
    let name = words.find(is_withheld).filter(|_| has(line, UNSET))?;
    Some((
        format!("a process did not get your {name}"),
        format!("add `--env {name}`"),
    ))
}
