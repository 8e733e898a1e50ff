//! Reads in a tool's output what the sandbox withheld. The kernel tells only the process.

use std::env;
use std::path::{Path, PathBuf};

use include_skill_format::places::paths::slashed;
use include_skill_runtime::Hint;

use super::guess::{FETCHES, INSTALLS, NPM_PREFIX, SERVERS, installs_globally};
use super::{Lack, has, user_files};
use crate::run::home::may_advise;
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
const NO_PACKAGE: &str = "modulenotfounderror|cannot find package|err_module_not_found";
const SYSTEM_INSTALLS: &str = "apt install|apt-get install|apt-get update|apt update|dnf install|yum install|apk add|brew install|\
                               gem install|conda install";
const GRUMBLING: &str = "error|fail|warn|unable|could not|unavailable|no result|offline";

/// A tool call that has ended.
pub(super) struct Call<'a> {
    /// The command, or the other text in its arguments.
    pub(super) input: &'a str,
    /// The text of the skill's scripts that it names.
    pub(super) scripts: &'a [&'a str],
    pub(super) output: &'a str,
    pub(super) is_error: bool,
}

/// Each problem that a call shows.
pub(super) fn read(call: &Call<'_>, powers: &Powers) -> Vec<Lack> {
    let (mut found, output) = (Vec::new(), call.output);
    let is_of_process = ["exit code ", "timed out", "killed by "]
        .iter()
        .any(|start| output.starts_with(start));
    if is_of_process {
        found.extend(network(call, powers));
        found.extend(installation(call, powers));
    }
    for line in output
        .lines()
        .filter(|_| is_of_process || output.starts_with("no file "))
    {
        found.extend(workspace(line, powers).or_else(|| folder(line, call.input, powers)));
        found.extend(program(line, powers).or_else(|| variable(line, powers)));
    }
    if is_of_process {
        // A program that finds no settings seldom says where it looked.
        let code = [&[call.input], call.scripts].concat();
        found.extend(user_files::hidden(&code, &code, powers));
    }
    found
}

fn network(call: &Call<'_>, powers: &Powers) -> Option<Lack> {
    let Call {
        input,
        output,
        is_error,
        ..
    } = *call;
    let does = |signs| has(input, signs) || call.scripts.iter().any(|script| has(script, signs));
    // Many programs hide why they could not fetch an address, and some exit with 0.
    let is_unwell = is_error || has(output, GRUMBLING);
    let is_refused = (is_error && has(input, "http://|https://"))
        || (is_unwell && does(FETCHES) && !has(input, "<<"))
        || (output == "exit code 0" && has(input, FETCHES) && !has(input, "<<"))
        || (is_error && has(input, INSTALLS) && !has(output, "stdout:"))
        || (output.starts_with("timed out") && (does(INSTALLS) || does(SERVERS)))
        || has(output, NO_CONNECTION)
        || (has(output, "operation not permitted") && has(output, "socket"));
    let either = |signs| has(input, signs) || has(output, signs);
    let lack =
        |problem: &str, flag: &str| Lack::flag(format!("a process could not {problem}"), flag);
    Some(match (has(output, NO_NAMES), is_refused) {
        _ if powers.has_network() => return None,
        (false, _) if output.starts_with("exit code 127") => return None,
        (false, false) if is_error && has(output, NO_PACKAGE) => {
            lack("find a package, and none can be installed", "--network")
        }
        (false, false) => return None,
        (false, true) if either(SERVING) && !powers.loopback => {
            lack("start a local server", "--loopback")
        }
        (false, true) if either(LOCAL) && !powers.loopback => Lack {
            advice: "add `--loopback` for a server that it starts, or `--network` for one of yours"
                .to_owned(),
            ..lack("reach localhost", "--loopback")
        },
        (false, true) if either(LOCAL) => Lack {
            advice: "if the server is one of yours, add `--network`".to_owned(),
            ..lack("reach localhost", "--network")
        },
        _ => lack("reach the network", "--network"),
    })
}

/// The places of installed programs are read-only, and no flag should open them.
fn installation(call: &Call<'_>, powers: &Powers) -> Option<Lack> {
    let is_refused = !powers.no_sandbox && (call.is_error || has(call.output, GRUMBLING));
    if is_refused && installs_globally(call.input, powers) {
        let problem = "`npm install -g` can install only for the session";
        return Some(Lack::flag(problem, NPM_PREFIX));
    }
    let problem = "a process cannot install programs on your system";
    (is_refused && has(call.input, SYSTEM_INSTALLS))
        .then(|| Lack::words(problem, "install them yourself first"))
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

fn workspace(line: &str, powers: &Powers) -> Option<Lack> {
    let is_here = |name: &str| {
        Path::new(name).is_relative() && name.contains(['.', '/']) && Path::new(name).exists()
    };
    let wants_ours = has(line, "not a git repository")
        || (has(line, "no such file|no file ") && names(line).any(is_here));
    let problem = "it works in an empty temporary folder, and looked for your files";
    (wants_ours && powers.workspace.is_none()).then(|| Lack::flag(problem, "--workspace ."))
}

fn folder(line: &str, input: &str, powers: &Powers) -> Option<Lack> {
    let is_read_only = has(line, "read-only file system");
    let is_denied = is_read_only || has(line, "no such file or directory|permission denied");
    if powers.no_sandbox {
        return None;
    }
    if has(line, ".git/config|.git/hooks") && (is_read_only || has(line, "resource busy")) {
        return Lack::of_hint("git's hooks and settings are read-only", &Hint::GitConfig);
    }
    let is_of_skill =
        |name: &str| in_session(name).is_some_and(|rest| rest.split('/').nth(1) == Some("skills"));
    if (is_read_only || has(line, "mkdir")) && names(line).any(is_of_skill) {
        let advice = "do that step yourself in its real folder, or have it work on a copy";
        return Some(Lack::words("the skill's folder is read-only", advice));
    }
    let path = names(line)
        .filter(|_| is_denied)
        .find_map(|name| outside(name, powers))?;
    // The shell words a failed `>` as it does a failed read.
    let name = path.file_name()?.to_str()?;
    let mut targets = input
        .split('>')
        .skip(1)
        .filter_map(|rest| rest.split_whitespace().next());
    if is_read_only || has(line, CREATING) || targets.any(|target| target.contains(name)) {
        let problem = format!("a process could not write {:?}", slashed(&path));
        return Some(Lack::to_write(
            problem,
            &path,
            has(line, "mkdir|create directory|directories"),
        ));
    }
    let hint = Hint::Readable(slashed(&path));
    Lack::of_hint(
        &format!("a process could not read {:?}", slashed(&path)),
        &hint,
    )
    .filter(|_| path.exists() && !powers.shows(&path))
}

/// The rest of a path that leads into one of the session's private folders.
fn in_session(name: &str) -> Option<&str> {
    Some(name.rsplit_once("/include-skill-")?.1.split_once('/')?.1)
}

/// Where a process's `name` is for the user, if that is outside the workspace and the session's folders.
fn outside(name: &str, powers: &Powers) -> Option<PathBuf> {
    let workspace = powers
        .workspace
        .as_ref()
        .and_then(|folder| folder.canonicalize().ok());
    let path = match in_session(name) {
        Some(rest) => env::home_dir()?.join(rest.strip_prefix("home/")?),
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

fn program(line: &str, powers: &Powers) -> Option<Lack> {
    let name = line
        .strip_suffix(": command not found")?
        .rsplit(' ')
        .next()?;
    if let Some(folder) = installation_of(name).filter(|folder| !powers.shows(folder)) {
        let problem = format!("{name:?} is a link to a folder that processes cannot see");
        return Lack::of_hint(&problem, &Hint::Readable(slashed(&folder)));
    }
    let advice = format!("install {name:?}, or put it on your PATH");
    Some(Lack::words("a program was not found", advice))
}

/// The least that a program on the user's `PATH` needs of the place that it is linked to.
fn installation_of(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let mut links = env::split_paths(&path).map(|folder| folder.join(program));
    let real = links.find(|link| link.is_symlink())?.canonicalize().ok()?;
    let folder = real.parent()?;
    let prefix = folder.parent().filter(|_| folder.ends_with("bin"));
    let mut choices = prefix.into_iter().chain([folder, &real]);
    choices.find(|path| may_advise(path)).map(Path::to_owned)
}

/// A variable that the user has, and that a process says it has not.
fn variable(line: &str, powers: &Powers) -> Option<Lack> {
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let is_withheld = |name: &&str| {
        let is_name = name.contains('_') && name.len() > 3 && !name.contains(char::is_lowercase);
        is_name && env::var_os(name).is_some() && powers.env.iter().all(|(given, _)| given != name)
    };
    let name = words.find(is_withheld).filter(|_| has(line, UNSET))?;
    Some(Lack::flag(
        format!("a process did not get your {name}"),
        format!("--env {name}"),
    ))
}
