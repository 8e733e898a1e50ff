//! What Cargo says of a package: the files that it would publish, and the paths that rebuild it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::{env, fs, path};

use anyhow::{Context, ensure};
use cargo_metadata::MetadataCommand;
use include_skill_format::places::paths::slashed;

pub(crate) struct Package {
    pub(crate) name: String,
    /// With every link resolved.
    root: PathBuf,
    /// From the root, as are the watched paths.
    pub(crate) files: BTreeSet<PathBuf>,
    watched: Vec<PathBuf>,
}

/// The manifest that `path` is checked against: the nearest one above it.
///
/// A path that leaves the current folder's package, as `../skills` does, is checked against that one.
pub(crate) fn manifest_for(path: &Path) -> anyhow::Result<Option<PathBuf>> {
    let nearest = |start: &Path| {
        let manifests = start.ancestors().map(|up| up.join("Cargo.toml"));
        let all: Vec<_> = manifests.filter(|manifest| manifest.is_file()).collect();
        // A manifest beside a SKILL.md is that skill's resource, if there is another above it.
        let is_own = |manifest: &&PathBuf| !manifest.with_file_name("SKILL.md").is_file();
        all.iter().find(is_own).or(all.first()).cloned()
    };
    let (here, path) = (env::current_dir()?, path::absolute(path)?);
    if path.strip_prefix(&here).is_ok_and(is_plain) {
        return Ok(nearest(&path));
    }
    Ok(nearest(&here).or_else(|| nearest(&fs::canonicalize(path).ok()?)))
}

impl Package {
    /// `None` for the manifest of a workspace that is no package itself.
    pub(crate) fn read(manifest: &Path) -> anyhow::Result<Option<Self>> {
        let metadata = MetadataCommand::new()
            .manifest_path(manifest)
            .no_deps()
            .exec()?;
        let real = fs::canonicalize(manifest)?;
        let is_meant = |path: &Path| fs::canonicalize(path).is_ok_and(|path| path == real);
        let mut packages = metadata.packages.iter();
        let Some(package) = packages.find(|package| is_meant(package.manifest_path.as_ref()))
        else {
            return Ok(None);
        };
        let watched = match package
            .targets
            .iter()
            .find(|target| target.is_custom_build())
        {
            Some(script) => {
                let path = &script.src_path;
                watched(
                    &fs::read_to_string(path)
                        .with_context(|| format!("cannot read {:?}", slashed(path.as_ref())))?,
                )
            }
            None => Vec::new(),
        };
        Ok(Some(Self {
            name: package.name.to_string(),
            root: fs::canonicalize(package.manifest_path.with_file_name(""))?,
            files: list(manifest, &package.name)?,
            watched,
        }))
    }

    /// Where a folder is in the package. Cargo follows links, so the way through one counts.
    pub(crate) fn relative(&self, folder: &Path) -> Option<PathBuf> {
        let written = path::absolute(Path::new(".").join(folder)).ok()?;
        let is_root = |up: &&Path| fs::canonicalize(up).is_ok_and(|up| up == self.root);
        let inside = written.ancestors().find(is_root);
        match inside.and_then(|root| written.strip_prefix(root).ok()) {
            Some(relative) if is_plain(relative) => Some(relative.to_owned()),
            _ => Some(
                fs::canonicalize(written)
                    .ok()?
                    .strip_prefix(&self.root)
                    .ok()?
                    .to_owned(),
            ),
        }
    }

    pub(crate) fn files_under<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        let files = self.files.range(folder.to_owned()..);
        files.map_while(move |file| file.strip_prefix(folder).ok())
    }

    pub(crate) fn watches(&self, folder: &Path) -> bool {
        self.watched
            .iter()
            .any(|watched| folder.starts_with(watched))
    }
}

fn is_plain(path: &Path) -> bool {
    path.components().all(|step| step != Component::ParentDir)
}

fn list(manifest: &Path, name: &str) -> anyhow::Result<BTreeSet<PathBuf>> {
    let output = Command::new(env::var_os("CARGO").unwrap_or_else(|| OsString::from("cargo")))
        .args(["package", "--list", "--allow-dirty", "--package", name])
        .arg("--manifest-path")
        .arg(manifest)
        .output()
        .context("cannot run `cargo package --list`")?;
    ensure!(
        output.status.success(),
        "`cargo package --list` failed:\n{}",
        String::from_utf8_lossy(&output.stderr).trim_end()
    );
    let files = String::from_utf8(output.stdout)?;
    Ok(files.lines().map(PathBuf::from).collect())
}

/// The paths that a build script names literally. It is read and never run.
fn watched(script: &str) -> Vec<PathBuf> {
    let code = script.lines().filter_map(|line| line.split("//").next());
    let code = code.collect::<Vec<_>>().join("\n");
    if !code.contains("rerun-if-") {
        // Cargo then watches the whole package.
        return vec![PathBuf::new()];
    }
    let rests = code.split("rerun-if-changed=").skip(1);
    let paths = rests.filter_map(|rest| rest.split(['"', '\\']).next());
    let steps = |path| {
        Path::new(path)
            .components()
            .filter(|step| *step != Component::CurDir)
    };
    paths
        .filter(|path| !path.is_empty())
        .map(|path| steps(path).collect())
        .collect()
}
