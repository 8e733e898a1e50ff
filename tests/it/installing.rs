//! The installer: statuses, refusals, the record, and what a kill leaves behind.

use std::fs;
use std::path::{Path, PathBuf};

use include_skill::install::{Installer, Status};
use include_skill::{ErrorKind, Loader, Resource, Skill};

use crate::scratch::source;

/// As version 1 was first written, of `tea("Boil.")`. It must open in every release: never edit it.
const RECORD_1: &str = r#"{
  "version": 1,
  "source": "kettle",
  "files": {
    "SKILL.md": {
      "sha256": "33cce356f1e81996fd152af35cd809fea3d7154447ea37403432655ae07b767b",
      "executable": false
    },
    "scripts/brew.sh": {
      "sha256": "0ce7142f87ac2434cd3326f4895558574678bc554bc5d7bacbe5be73617b1fea",
      "executable": true
    }
  }
}
"#;

pub(crate) fn tea(body: &str) -> Skill {
    let script = Resource::new("scripts/brew.sh", b"#!/bin/sh\r\n\xff").executable(true);
    Skill::from_files([Resource::new("SKILL.md", source("", body)), script]).unwrap()
}

pub(crate) struct Site {
    root: tempfile::TempDir,
    pub(crate) installer: Installer,
}

impl Site {
    pub(crate) fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let installer = Installer::new(root.path().join("skills")).source("kettle");
        Self { root, installer }
    }

    pub(crate) fn with_tea() -> Self {
        let site = Self::new();
        assert_eq!(
            site.installer.install(&tea("Boil.")).unwrap(),
            Status::Missing
        );
        site
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub(crate) fn forced(&self) -> Installer {
        self.installer.clone().force(true)
    }

    pub(crate) fn copy(&self) -> Skill {
        Skill::load(self.path("skills/tea")).unwrap()
    }

    /// Both installing and uninstalling fail, and say why.
    #[track_caller]
    pub(crate) fn refuses(&self, installer: &Installer, kind: ErrorKind, why: &str) {
        let installed = installer.install(&tea("Steep.")).unwrap_err();
        for error in [installed, installer.uninstall("tea").unwrap_err()] {
            assert_eq!(error.kind(), kind, "{error}");
            assert!(error.to_string().contains(why), "{error}");
        }
    }
}

pub(crate) fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries
        .map(|it| it.unwrap().file_name().into_string().unwrap())
        .filter(|it| it != ".include-skill.lock")
        .collect();
    names.sort();
    names
}

#[test]
fn a_copy_is_exact_and_is_updated_and_removed_without_a_trace() {
    let site = Site::with_tea();
    assert_eq!(site.copy(), tea("Boil."));
    assert_eq!(
        site.installer.install(&tea("Boil.")).unwrap(),
        Status::Current
    );

    let smaller = Skill::from_files([("SKILL.md", source("", "Steep."))]).unwrap();
    assert_eq!(site.installer.status(&smaller).unwrap(), Status::Outdated);
    assert_eq!(site.installer.install(&smaller).unwrap(), Status::Outdated);
    assert_eq!(site.copy(), smaller);
    assert_eq!(names(&site.path("skills/tea")), ["SKILL.md"]);

    assert!(site.installer.uninstall("tea").unwrap());
    assert!(!site.installer.uninstall("tea").unwrap());
    assert_eq!(names(&site.path("skills")), [""; 0]);
}

#[test]
fn looking_creates_nothing() {
    let site = Site::new();
    assert_eq!(
        site.installer.status(&tea("Boil.")).unwrap(),
        Status::Missing
    );
    assert!(!site.installer.uninstall("tea").unwrap());
    assert_eq!(names(site.root.path()), [""; 0]);
}

#[test]
fn an_edit_of_any_kind_is_kept_unless_forced() {
    type Edit = fn(&Path) -> std::io::Result<()>;
    let edits: &[(&str, Edit)] = &[
        ("SKILL.md", |it| fs::write(it, "mine")),
        ("notes.md", |it| fs::write(it, "mine")),
        (".env", |it| fs::write(it, "mine")),
        ("scripts/brew.sh", |it| fs::remove_file(it)),
        #[cfg(unix)]
        ("scripts/brew.sh", |it| {
            fs::set_permissions(it, std::os::unix::fs::PermissionsExt::from_mode(0o644))
        }),
        #[cfg(unix)]
        ("link", |it| std::os::unix::fs::symlink("SKILL.md", it)),
    ];
    for (file, edit) in edits {
        let site = Site::with_tea();
        edit(&site.path("skills/tea").join(file)).unwrap();
        site.refuses(&site.installer, ErrorKind::Conflict, file);
        assert_eq!(
            site.installer.status(&tea("Boil.")).unwrap(),
            Status::Edited
        );
        assert_eq!(
            site.forced().install(&tea("Steep.")).unwrap(),
            Status::Edited
        );
        assert_eq!(
            site.installer.status(&tea("Steep.")).unwrap(),
            Status::Current
        );
    }
}

#[test]
fn what_running_a_script_leaves_is_no_edit() {
    let site = Site::with_tea();
    site.write("skills/tea/scripts/__pycache__/brew.cpython-312.pyc", "");
    assert_eq!(
        site.installer.install(&tea("Steep.")).unwrap(),
        Status::Outdated
    );
}

#[test]
fn a_folder_with_no_record_is_adopted_only_if_it_equals_the_skill() {
    let site = Site::new();
    tea("Boil.").write_to(site.path("skills/tea")).unwrap();
    site.refuses(&site.installer, ErrorKind::Conflict, "has no record");
    assert_eq!(site.copy(), tea("Boil."));
    let install = |body| site.installer.install(&tea(body)).unwrap();
    assert_eq!(install("Boil."), Status::Current);
    assert_eq!(install("Steep."), Status::Outdated);
}

#[test]
fn one_source_leaves_the_skills_of_another_alone() {
    let site = Site::with_tea();
    let other = site.installer.clone().source("urn");
    assert_eq!(other.status(&tea("Steep.")).unwrap(), Status::Foreign);
    site.refuses(&other, ErrorKind::Conflict, "installed from \"kettle\"");
    assert!(
        Installer::new(site.path("skills"))
            .uninstall("tea")
            .unwrap()
    );
}

#[test]
fn a_record_of_version_1_is_written_and_read() {
    let written = fs::read_to_string(Site::with_tea().path("skills/.include-skill/tea.json"));
    assert_eq!(written.unwrap(), RECORD_1);

    let site = Site::new();
    tea("Boil.").write_to(site.path("skills/tea")).unwrap();
    site.write("skills/.include-skill/tea.json", RECORD_1);
    assert_eq!(
        site.installer.status(&tea("Steep.")).unwrap(),
        Status::Outdated
    );
}

#[test]
fn a_newer_or_damaged_record_is_refused_even_by_force() {
    for (record, why) in [
        (r#"{"version": 2, "files": 7}"#, "version 2"),
        (r#"{"version": 1}"#, "damaged"),
        ("<<<<<<< HEAD", "damaged"),
    ] {
        let site = Site::with_tea();
        site.write("skills/.include-skill/tea.json", record);
        site.refuses(&site.forced(), ErrorKind::InvalidRecord, why);
        assert_eq!(site.copy(), tea("Boil."));
    }
}

#[test]
fn a_kill_between_the_renames_of_a_system_that_cannot_exchange_is_mended() {
    let site = Site::with_tea();
    let scratch = site.path("skills/.include-skill/.scratch");
    tea("Steep.").write_to(scratch.join("new")).unwrap();
    fs::create_dir(scratch.join("aside")).unwrap();
    fs::rename(site.path("skills/tea"), scratch.join("aside/tea")).unwrap();

    assert!(!site.installer.uninstall("coffee").unwrap());
    assert_eq!(site.copy(), tea("Boil."));
    assert!(!scratch.exists());
}

#[test]
fn a_kill_between_the_record_and_the_swap_does_not_look_like_an_edit() {
    let site = Site::with_tea();
    let mut record: serde_json::Value = serde_json::from_str(RECORD_1).unwrap();
    record["previous"] = record["files"].clone();
    record["files"]["SKILL.md"]["sha256"] = "0".repeat(64).into();
    site.write("skills/.include-skill/tea.json", &record.to_string());
    assert_eq!(
        site.installer.install(&tea("Pour.")).unwrap(),
        Status::Outdated
    );
}

#[test]
fn threads_that_install_at_once_take_turns() {
    let site = Site::with_tea();
    let versions = ["One.", "Two.", "Three.", "Four."].map(tea);
    std::thread::scope(|scope| {
        for skill in &versions {
            scope.spawn(|| (0..25).for_each(|_| _ = site.installer.install(skill).unwrap()));
        }
    });
    assert!(versions.contains(&site.copy()));
    assert_eq!(names(&site.path("skills/.include-skill")), ["tea.json"]);
}

#[test]
fn a_name_that_is_a_path_writes_nothing() {
    let site = Site::new();
    let absolute = site.path("x").to_str().unwrap().to_owned();
    let long = "x".repeat(300);
    for name in [
        "../x",
        "..",
        ".",
        "a/b",
        "..\\x",
        "C:x",
        ".include-skill",
        "a\u{1b}b",
        &absolute,
        &long,
    ] {
        let text = format!(
            "---\nname: {}\ndescription: x\n---\nx",
            serde_json::json!(name)
        );
        let skill = Loader::lenient()
            .check_files("", [("SKILL.md", text)])
            .load()
            .unwrap();
        assert_eq!(
            site.forced().install(&skill).unwrap_err().kind(),
            ErrorKind::Invalid
        );
        assert_eq!(
            site.forced().uninstall(name).unwrap_err().kind(),
            ErrorKind::Invalid
        );
    }
    assert_eq!(names(site.root.path()), [""; 0]);
}

#[test]
#[cfg(unix)]
fn no_link_leads_a_write_elsewhere() {
    for link in [
        "tea",
        "tea/scripts",
        ".include-skill",
        ".include-skill/tea.json",
        ".include-skill/.scratch",
        ".include-skill/.scratch/aside",
    ] {
        let site = Site::new();
        site.write("elsewhere/aside/kept", "");
        let path = site.path("skills").join(link);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(site.path("elsewhere"), path).unwrap();

        let refused = [".include-skill", ".include-skill/tea.json"].contains(&link);
        assert_eq!(
            site.forced().install(&tea("Boil.")).is_err(),
            refused,
            "{link}"
        );
        assert_eq!(site.forced().uninstall("tea").is_err(), refused, "{link}");
        assert_eq!(names(&site.path("elsewhere")), ["aside"], "{link}");
        assert_eq!(names(&site.path("elsewhere/aside")), ["kept"], "{link}");
    }
}

#[test]
#[cfg(unix)]
fn an_agents_folder_may_be_a_link_within_the_project_only() {
    use include_skill::install::Agent;

    let site = Site::new();
    site.write("project/.agents/skills/kept", "");
    std::os::unix::fs::symlink(".agents", site.path("project/.claude")).unwrap();
    std::os::unix::fs::symlink("..", site.path("project/.gemini")).unwrap();
    let project = |agent| Installer::project(site.path("project"), agent);

    project(Agent::Claude)
        .unwrap()
        .install(&tea("Boil."))
        .unwrap();
    assert!(site.path("project/.agents/skills/tea").is_dir());
    assert_eq!(
        project(Agent::Gemini).unwrap_err().kind(),
        ErrorKind::Conflict
    );
}
