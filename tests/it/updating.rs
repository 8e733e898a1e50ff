//! The installer over time: adopting, line ends, pruning, waiting, and edits made during an update.

use std::error::Error as _;
use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use clap::{CommandFactory, Parser};
use include_skill::install::{Agent, Installer, Notice, SkillsSubcommand, Status, project_root};
use include_skill::{ErrorKind, Skill, SkillSet};

use crate::installing::{Site, names, tea};
use crate::scratch::source;

fn named(name: &str) -> Skill {
    Skill::builder(name, "Brews.")
        .instructions("Boil.")
        .build()
        .unwrap()
}

fn listen(installer: &Installer) -> (Installer, Arc<Mutex<Vec<Notice>>>) {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let sink = heard.clone();
    let push = move |notice: &Notice| sink.lock().unwrap().push(notice.clone());
    (installer.clone().on_notice(push), heard)
}

fn replace_in(file: &Path, from: &str, to: &str) {
    fs::write(file, fs::read_to_string(file).unwrap().replace(from, to)).unwrap();
}

#[test]
fn an_equal_copy_of_another_source_is_not_adopted() {
    let site = Site::with_tea();
    let other = site.installer.clone().source("urn");
    assert_eq!(other.install(&tea("Boil.")).unwrap(), Status::Current);
    assert_eq!(other.status(&tea("Steep.")).unwrap(), Status::Foreign);
    assert_eq!(
        site.installer.status(&tea("Steep.")).unwrap(),
        Status::Outdated
    );
}

#[test]
fn line_ends_from_a_checkout_are_no_edit() {
    let site = Site::with_tea();
    let record = site.path("skills/.include-skill/tea.json");
    for file in [&site.path("skills/tea/SKILL.md"), &record] {
        replace_in(file, "\n", "\r\n");
    }
    assert_eq!(
        site.installer.install(&tea("Boil.")).unwrap(),
        Status::Current
    );
    assert!(
        fs::read_to_string(&record).unwrap().contains('\r'),
        "the record was written again"
    );
    assert_eq!(
        site.installer.install(&tea("Steep.")).unwrap(),
        Status::Outdated
    );
    assert_eq!(site.copy(), tea("Steep."));
    assert_eq!(names(&site.path("skills/.include-skill")), ["tea.json"]);

    replace_in(&site.path("skills/tea/SKILL.md"), "\n", "\r\n");
    assert_eq!(
        site.forced().install(&tea("Steep.")).unwrap(),
        Status::Current
    );
    assert_eq!(site.copy(), tea("Steep."));

    replace_in(&site.path("skills/tea/SKILL.md"), "Steep.\n", "Mine.\r\n");
    assert_eq!(
        site.installer.status(&tea("Steep.")).unwrap(),
        Status::Edited
    );
}

#[test]
fn line_ends_count_in_the_skill_itself_and_in_binary_files() {
    let with = |bytes: &[u8]| {
        let skill = Skill::builder("tea", "Brews.").instructions("Boil.");
        skill.resource("cup", bytes).build().unwrap()
    };
    let site = Site::new();
    site.installer.install(&with(b"a\r\n")).unwrap();
    assert_eq!(
        site.installer.status(&with(b"a\n")).unwrap(),
        Status::Outdated
    );

    // Installed on Windows, and checked out elsewhere.
    site.write("skills/tea/cup", "a\n");
    assert_eq!(
        site.installer.install(&with(b"\0\n")).unwrap(),
        Status::Outdated
    );

    site.write("skills/tea/cup", "\0\r\n");
    assert_eq!(
        site.installer.status(&with(b"\0\n")).unwrap(),
        Status::Edited
    );
}

#[test]
fn pruning_takes_only_this_sources_unedited_leftovers() {
    let site = Site::new();
    for name in ["kept", "dropped", "edited", "deleted"] {
        site.installer.install(&named(name)).unwrap();
    }
    site.installer
        .clone()
        .source("urn")
        .install(&named("theirs"))
        .unwrap();
    named("by-hand")
        .write_to(site.path("skills/by-hand"))
        .unwrap();
    site.write("skills/edited/notes.md", "Mine.");
    site.write("skills/.include-skill/damaged.json", "<<<<<<<");
    fs::remove_dir_all(site.path("skills/deleted")).unwrap();

    let now = SkillSet::from(named("kept"));
    assert_eq!(site.installer.dropped(&now).unwrap(), ["dropped", "edited"]);
    assert_eq!(site.forced().prune(&now).unwrap(), ["dropped"]);
    assert_eq!(
        names(&site.path("skills")),
        [".include-skill", "by-hand", "edited", "kept", "theirs"]
    );
    assert!(!site.path("skills/.include-skill/deleted.json").exists());

    let nameless = Installer::new(site.path("skills")).prune(&now).unwrap_err();
    assert!(nameless.to_string().contains("Installer::source"));
}

#[test]
fn only_a_copy_that_install_would_update_is_outdated() {
    let site = Site::new();
    let outdated = |skill: Skill| site.installer.outdated(&skill.into()).unwrap().len();
    assert_eq!(outdated(tea("Boil.")), 0);
    assert_eq!(names(&site.path("")), [""; 0]);
    site.installer.install(&tea("Boil.")).unwrap();
    assert_eq!((outdated(tea("Boil.")), outdated(tea("Steep."))), (0, 1));
    site.write("skills/tea/notes.md", "Mine.");
    assert_eq!(outdated(tea("Steep.")), 0);
}

#[test]
fn errors_name_methods_and_have_their_cause() {
    let site = Site::with_tea();
    site.write("skills/tea/notes.md", "Mine.");
    site.refuses(&site.installer, ErrorKind::Conflict, "`Installer::force`");

    site.write("skills/.include-skill/tea.json", "{");
    let damaged = site.installer.status(&tea("Boil.")).unwrap_err();
    assert!(damaged.source().unwrap().is::<serde_json::Error>());

    let missing = Installer::project(site.path("absent"), Agent::Shared).unwrap_err();
    let cause = missing.source().unwrap().downcast_ref::<std::io::Error>();
    assert_eq!(cause.unwrap().kind(), std::io::ErrorKind::NotFound);
}

#[test]
fn the_public_types_keep_their_auto_traits() {
    fn holds<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    holds::<Installer>();
    holds::<include_skill::Error>();
}

#[test]
fn a_run_that_has_to_wait_says_so() {
    let site = Site::with_tea();
    let lock = include_skill_disk::Lock::folder(&site.path("skills"), || ()).unwrap();
    let (sender, receiver) = std::sync::mpsc::channel();
    let tell = move |notice: &Notice| sender.send(notice.clone()).unwrap();
    let installer = site.installer.clone().on_notice(tell);
    let run = std::thread::spawn(move || installer.install(&tea("Steep.")));

    assert_eq!(
        receiver.recv().unwrap(),
        Notice::Waiting(site.path("skills"))
    );
    assert_eq!(site.copy(), tea("Boil."));
    drop(lock);
    assert_eq!(run.join().unwrap().unwrap(), Status::Outdated);
}

#[test]
fn an_edit_saved_during_an_update_is_kept() {
    let files = (0..300).map(|index| (format!("{index}.txt"), ""));
    let large = Skill::builder("tea", "Brews.").instructions("Steep.");
    let large = large.resources(files).build().unwrap();
    for file in ["SKILL.md", "notes.md"] {
        // An edit that misses the update proves nothing, so it is tried until one lands inside.
        let lands_inside = |_| {
            let site = Site::with_tea();
            let staged = site.path("skills/.include-skill/.scratch/new");
            let outcome = std::thread::scope(|scope| {
                let run = scope.spawn(|| site.installer.install(&large));
                while !staged.exists() && !run.is_finished() {
                    std::thread::yield_now();
                }
                site.write(&format!("skills/tea/{file}"), "Mine.");
                run.join().unwrap()
            });
            let Err(error) = outcome else { return false };
            assert_eq!(error.kind(), ErrorKind::Conflict, "{error}");
            let saved = fs::read_to_string(site.path("skills/tea").join(file));
            assert_eq!(saved.unwrap(), "Mine.");
            assert_eq!(site.installer.status(&large).unwrap(), Status::Edited);
            site.path("skills/tea/scripts/brew.sh").exists()
        };
        assert!(
            (0..100).any(lands_inside),
            "no edit of {file} stopped an update"
        );
    }
}

/// A site as a run leaves it if it is killed just after it took out an old copy with `notes.md`.
fn killed_with_an_edit_in(place: &str) -> Site {
    let site = Site::with_tea();
    let old = format!("skills/.include-skill/.scratch/{place}/tea");
    tea("Boil.").write_to(site.path(&old)).unwrap();
    site.write(&format!("{old}/notes.md"), "Mine.");
    site
}

#[test]
fn an_edit_that_a_killed_run_took_out_is_put_back() {
    for place in ["held", "aside"] {
        let site = killed_with_an_edit_in(place);
        site.refuses(&site.installer, ErrorKind::Conflict, "notes.md");
        assert_eq!(names(&site.path("skills/.include-skill")), ["tea.json"]);
    }
}

#[test]
fn an_edit_that_cannot_go_back_is_set_aside_and_named() {
    for place in ["held", "spent"] {
        let site = killed_with_an_edit_in(place);
        site.write("skills/tea/later.md", "Also mine.");
        let (installer, heard) = listen(&site.installer);
        installer.uninstall("coffee").unwrap();

        let kept = site.path("skills/.include-skill/kept-1/tea");
        assert_eq!(fs::read_to_string(kept.join("notes.md")).unwrap(), "Mine.");
        assert_eq!(*heard.lock().unwrap(), [Notice::Kept(kept)]);
        assert!(site.path("skills/tea/later.md").exists());
        assert_eq!(SkillSet::load(site.path("skills")).unwrap().len(), 1);
    }
}

#[test]
#[cfg(unix)]
fn agents_whose_folders_are_linked_get_one_installer() {
    let site = Site::new();
    site.write("project/.agents/settings", "");
    std::os::unix::fs::symlink(".agents", site.path("project/.claude")).unwrap();
    let agents = [Agent::Cursor, Agent::Claude, Agent::Codex, Agent::Gemini];
    let installers = Installer::projects(site.path("project"), &agents).unwrap();
    let folders: Vec<_> = installers.iter().map(Installer::folder).collect();
    let expected = ["project/.agents/skills", "project/.gemini/skills"];
    assert_eq!(folders, expected.map(|path| site.path(path)));
}

#[test]
fn the_root_is_the_repository_or_else_the_workspace_or_else_the_package() {
    let site = Site::new();
    site.write("repository/workspace/member/src/lib.rs", "");
    for (file, text) in [
        ("repository/workspace/member/Cargo.toml", "[package]"),
        ("repository/workspace/Cargo.toml", "\u{feff}[workspace]\r\n"),
        ("repository/.git", "gitdir: elsewhere"),
    ] {
        site.write(file, text);
        let root = project_root(site.path("repository/workspace/member/src"));
        let expected = site.path(file).parent().unwrap().canonicalize();
        assert_eq!(root.unwrap(), expected.unwrap());
    }
}

#[test]
fn a_programs_verbs_bring_siblings_and_leave_its_own_help_alone() {
    /// Makes drinks.
    #[derive(Parser)]
    enum Cli {
        Brew,
        #[command(flatten)]
        Skills(SkillsSubcommand),
    }
    Cli::command().debug_assert();
    assert_eq!(
        Cli::command().get_about().unwrap().to_string(),
        "Makes drinks"
    );

    let site = Site::new();
    site.write(
        "own/tea/SKILL.md",
        &source("", "Boil [water](../water/SKILL.md)."),
    );
    for name in ["water", "coffee"] {
        named(name).write_to(site.path("own").join(name)).unwrap();
    }
    let (skills, folder) = (
        SkillSet::load(site.path("own")).unwrap(),
        site.path("skills"),
    );
    let run =
        |verb| match Cli::parse_from(["kettle", verb, "tea", "--to", folder.to_str().unwrap()]) {
            Cli::Skills(verb) => assert_eq!(verb.run("kettle", &skills), ExitCode::SUCCESS),
            Cli::Brew => unreachable!(),
        };
    run("install");
    assert_eq!(names(&folder), [".include-skill", "tea", "water"]);
    run("uninstall");
    assert_eq!(names(&folder), [".include-skill", "water"]);
}

#[test]
fn our_newer_flags_give_way_to_a_programs_global_ones() {
    #[derive(Parser)]
    struct Cli {
        #[arg(long, global = true, default_value = "table")]
        format: String,
        #[arg(long = "project-root", global = true)]
        root: Option<String>,
        #[arg(long, global = true)]
        prune: Option<u8>,
        #[command(subcommand)]
        verb: SkillsSubcommand,
    }
    Cli::command().debug_assert();
    for (verb, own) in [
        ("list", "--skills-project-root"),
        ("status", "--skills-format=json"),
        ("install", "--skills-prune"),
    ] {
        let cli = Cli::parse_from(["kettle", verb, own, "--project-root=here", "--prune=3"]);
        assert_eq!(
            (&*cli.format, cli.root.as_deref(), cli.prune),
            ("table", Some("here"), Some(3))
        );
    }
}
