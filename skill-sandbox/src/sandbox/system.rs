//! What every process may read: installed programs, and the files that they need in order to run.
//!
//! Every list here names what is let in. `/etc`, `/usr`, `/opt` and a tool's own folder are never
//! granted whole, since keys, tokens and deployed applications live there too.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The parts of an install prefix, such as `/usr` or a virtual environment.
const PREFIX: &str = "bin sbin lib lib32 lib64 libexec include share etc/gitconfig pyvenv.cfg \
                      conda-meta ssl/cacert.pem ssl/cert.pem ssl/openssl.cnf conf/security";

/// What a version manager (pyenv, rbenv, nodenv, asdf, mise) keeps beside its `shims`.
const MANAGER: &str = "bin lib libexec plugins versions version installs pyenv.d rbenv.d nodenv.d";

/// Where the launchers in a folder under the home directory find their programs.
const BEHIND_LAUNCHERS: [(&str, &str); 3] = [
    (".cargo/bin", ".rustup/toolchains .rustup/settings.toml"),
    (".asdf/shims", ".tool-versions"),
    (
        ".local/bin",
        ".local/lib .local/share/uv/python .local/share/uv/tools .local/share/pipx/venvs",
    ),
];

/// Public settings under `/etc`.
const SETTINGS: &str = "alternatives ld.so.cache ld.so.conf ld.so.conf.d passwd group nsswitch.conf \
                        hosts host.conf resolv.conf gai.conf services protocols localtime timezone \
                        locale.alias os-release debian_version mime.types magic fonts terminfo \
                        papersize gitattributes ssl/certs ssl/cert.pem ssl/openssl.cnf \
                        ca-certificates crypto-policies pki/ca-trust pki/tls/certs \
                        pki/tls/openssl.cnf perl R texmf libreoffice chromium chromium.d ghostscript";

/// Settings of interpreters, whose folders under `/etc` carry a version.
const VERSIONED_SETTINGS: [&str; 3] = ["python3", "java", "ImageMagick"];

/// The browsers that Playwright and Puppeteer download, under the home directory.
const BROWSERS: &str = ".cache/ms-playwright .cache/puppeteer";

const ELSEWHERE: &str = "nix/store proc/cpuinfo proc/meminfo proc/stat proc/loadavg proc/uptime \
                         proc/version proc/filesystems sys/devices/system/cpu opt/google/chrome \
                         var/cache/fontconfig var/lib/libreoffice var/spool/libreoffice \
                         var/lib/ghostscript var/lib/texmf";

/// The existing paths to grant, given the host's `PATH` and home, the program to be run, and the
/// real paths of what it may write.
pub(super) fn readable(
    path: &OsStr,
    home: Option<&Path>,
    program: &OsStr,
    writable: &[PathBuf],
) -> Vec<PathBuf> {
    let mut grants: Vec<_> = under(Path::new("/etc"), SETTINGS).collect();
    grants.extend(versioned("/etc", &VERSIONED_SETTINGS));
    grants.extend(versioned("/opt", &["libreoffice"]));
    grants.extend(home.into_iter().flat_map(|home| under(home, BROWSERS)));
    grants.extend(under(Path::new("/"), ELSEWHERE));
    for prefix in ["/", "/usr", "/usr/local"] {
        grants.extend(under(Path::new(prefix), PREFIX));
    }
    let is_writable = |real: PathBuf| writable.iter().any(|folder| real.starts_with(folder));
    let enters_writable = |path: &Path| {
        path.ancestors()
            .any(|step| step.canonicalize().is_ok_and(is_writable))
    };
    for folder in env::split_paths(path).filter(|folder| folder.is_absolute()) {
        grants.extend(installation(&folder, home));
        grants.extend(linked_installations(&folder, home, program));
        if !enters_writable(&folder) {
            grants.extend(linked_packages(&folder));
        }
    }
    grants.sort();
    grants.dedup();

    let real_home = home.and_then(|home| home.canonicalize().ok());
    let holds_home = |real: &Path| {
        real_home
            .as_ref()
            .is_some_and(|home| home.starts_with(real))
    };
    grants.retain(|grant| grant.canonicalize().is_ok_and(|real| !holds_home(&real)));
    // With a workspace's `.venv/bin` on `PATH`, an earlier process could have made `.venv/share`
    // a link to anywhere. What really lies in the workspace needs no second grant.
    grants.retain(|grant| !enters_writable(grant));
    grants
}

fn under<'a>(folder: &'a Path, names: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    names.split_whitespace().map(|name| folder.join(name))
}

fn versioned(folder: &str, names: &[&str]) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        names
            .iter()
            .any(|start| name.starts_with(start))
            .then(|| entry.path())
    })
}

/// A folder of programs, and what was installed along with them.
fn installation(folder: &Path, home: Option<&Path>) -> Vec<PathBuf> {
    let mut grants = vec![folder.to_owned()];
    let Some(prefix) = folder.parent() else {
        return Vec::new();
    };
    if let Some(home) = home {
        let launchers = BEHIND_LAUNCHERS
            .iter()
            .filter(|(name, _)| folder == home.join(name));
        grants.extend(launchers.flat_map(|(_, programs)| under(home, programs)));
        // These look like prefixes, but `share` there is the user's data, keyrings included.
        if prefix == home || prefix == home.join(".local") {
            return grants;
        }
    }
    match folder.file_name().and_then(OsStr::to_str) {
        Some("bin" | "sbin") => grants.extend(under(prefix, PREFIX)),
        Some("shims") => grants.extend(under(prefix, MANAGER)),
        _ => {}
    }
    grants
}

/// The installations that links in `folder` lead to, as a virtual environment's Python does.
fn linked_installations(folder: &Path, home: Option<&Path>, program: &OsStr) -> Vec<PathBuf> {
    let by_name = (Path::new(program).file_name() == Some(program)).then_some(program);
    let programs = ["python3", "node"]
        .map(OsStr::new)
        .into_iter()
        .chain(by_name);
    let mut grants = Vec::new();
    for link in programs.map(|name| folder.join(name)) {
        let target = link.canonicalize().unwrap_or_default();
        if let Some(real) = target.parent().filter(|real| real.ends_with("bin")) {
            grants.extend(installation(real, home));
            // With the link itself come the links that it leads through.
            grants.push(link);
        }
    }
    grants
}

/// The `node_modules` folders that links in `folder` lead into. A package finds what it requires
/// anywhere up to the outermost one.
fn linked_packages(folder: &Path) -> Vec<PathBuf> {
    let is_packages = |path: &&Path| path.ends_with("node_modules");
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    let mut grants = Vec::from_iter(folder.parent().filter(is_packages).map(Path::to_owned));
    for link in links.map(|entry| entry.path()) {
        // Most of the hundreds in `/usr/bin` lead to a neighbour or an alternative.
        let is_near = |to: PathBuf| to.iter().count() == 1 || to.starts_with("/etc");
        if link.read_link().is_ok_and(is_near) {
            continue;
        }
        let target = link.canonicalize().unwrap_or_default();
        if let Some(packages) = target.ancestors().skip(1).filter(is_packages).last() {
            grants.extend([packages.to_owned(), link]);
        }
    }
    grants
}

/// The Python that a virtual environment was made from, if `folder` is one.
pub(super) fn base_of_environment(folder: &Path, home: Option<&Path>) -> Vec<PathBuf> {
    if !folder.join("pyvenv.cfg").is_file() {
        return Vec::new();
    }
    let mut grants = linked_installations(&folder.join("bin"), home, OsStr::new("python3"));
    grants.retain(|grant| grant.exists());
    grants
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tools_under_home_are_granted_without_their_credentials() {
        let home = tempfile::tempdir().unwrap();
        let home = home.path();
        let tools = ".cargo/bin/cargo .rustup/toolchains/stable .pyenv/shims/python3 \
                     .pyenv/versions/3.12 .nvm/v22/bin/node .nvm/v22/lib/npm .local/lib/site bin/mine";
        let private = ".cargo/credentials.toml .nvm/v22/etc/npmrc .local/share/keyrings/login \
                       .ssh/id_ed25519 share/notes .netrc";
        for file in under(home, tools).chain(under(home, private)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        let folders = under(
            home,
            ".cargo/bin .pyenv/shims .nvm/v22/bin .local/bin bin . ..",
        );
        let path = env::join_paths(folders).unwrap();

        let grants = readable(&path, Some(home), OsStr::new("sh"), &[]);

        let real: Vec<_> = grants
            .iter()
            .map(|grant| grant.canonicalize().unwrap())
            .collect();
        let granted = |file: &Path| {
            let file = file.canonicalize().unwrap();
            real.iter().any(|grant| file.starts_with(grant))
        };
        under(home, tools).for_each(|file| assert!(granted(&file), "{file:?}"));
        under(home, private).for_each(|file| assert!(!granted(&file), "{file:?}"));
    }

    #[test]
    fn a_link_planted_in_the_workspace_grants_nothing() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path().canonicalize().unwrap();
        let (venv, private) = (root.join("workspace/.venv"), root.join("private"));
        fs::create_dir_all(venv.join("bin")).unwrap();
        fs::create_dir(&private).unwrap();
        std::os::unix::fs::symlink(&private, venv.join("share")).unwrap();

        let reaches_private = |writable: &[PathBuf]| {
            let grants = readable(
                venv.join("bin").as_os_str(),
                None,
                OsStr::new("sh"),
                writable,
            );
            grants
                .iter()
                .any(|grant| grant.canonicalize().unwrap() == private)
        };
        assert!(reaches_private(&[]));
        assert!(!reaches_private(&[root.join("workspace")]));
    }
}
