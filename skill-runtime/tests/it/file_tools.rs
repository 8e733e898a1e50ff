//! `Write`, `Edit`, `Glob`, `Grep`, reading by lines, and path rules.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use include_skill_runtime::model::ToolResult;
use include_skill_runtime::testing::Turn;
use include_skill_runtime::{Command, Runtime, RuntimeBuilder};
use serde_json::{Value, json};

use crate::harness::{Rig, done, skill};

/// A `workspace` with some files, beside a folder `outside`.
struct Site(tempfile::TempDir);

impl Site {
    fn new(files: &[(&str, &str)]) -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        fs::create_dir(site.path("")).unwrap();
        for (path, text) in files.iter().chain(&[("../outside/file", "private")]) {
            fs::create_dir_all(site.path(path).parent().unwrap()).unwrap();
            fs::write(site.path(path), text).unwrap();
        }
        site
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join("workspace").join(path)
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    fn builder(&self) -> RuntimeBuilder {
        let builder = Runtime::builder().workspace(self.path("")).allow_edit();
        #[cfg(feature = "search")]
        let builder = builder.allow_search();
        builder
    }

    /// The answer to one call, in a skill with these fields.
    async fn under(&self, fields: &str, tool: &str, input: Value) -> ToolResult {
        answer(self.builder(), fields, tool, input).await
    }

    async fn call(&self, tool: &str, input: Value) -> ToolResult {
        self.under("", tool, input).await
    }
}

async fn answer(builder: RuntimeBuilder, fields: &str, tool: &str, input: Value) -> ToolResult {
    let rig = Rig::new(builder, [Turn::call(tool, input), done()]);
    let command = Command::new("true").env("TOKEN", "s3cr3t");
    let mut session = rig.session().await;
    session
        .skill(skill("s", fields, "S."))
        .command(command)
        .await
        .unwrap();
    rig.answer(1)
}

#[cfg(unix)]
fn write(path: impl AsRef<Path>) -> Value {
    json!({ "file_path": path.as_ref(), "content": "new" })
}

fn edit(path: &str, old: &str, new: &str) -> Value {
    json!({ "file_path": path, "old_string": old, "new_string": new })
}

#[track_caller]
fn assert_refused(answer: &ToolResult, reason: &str) {
    assert!(
        answer.is_error() && answer.content().contains(reason),
        "{answer:?}"
    );
}

#[tokio::test]
#[cfg(unix)]
async fn write_creates_folders_and_replaces_a_file_in_one_step() {
    let site = Site::new(&[("run.sh", "old")]);
    fs::set_permissions(site.path("run.sh"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::hard_link(site.path("run.sh"), site.path("../outside/twin")).unwrap();

    site.call("Write", write("a/b/c")).await;
    site.call("Write", write(site.path("run.sh"))).await;

    let texts = ["a/b/c", "run.sh", "../outside/twin"].map(|path| site.text(path));
    assert_eq!(texts, ["new", "new", "old"]);
    let mode = fs::metadata(site.path("run.sh"))
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o750);
    assert_eq!(fs::read_dir(site.path("")).unwrap().count(), 2);
}

#[tokio::test]
#[cfg(unix)]
async fn nothing_is_written_outside_the_workspace_or_to_gits_settings() {
    let site = Site::new(&[(".git/config", ""), ("folder/file", "")]);
    symlink("../outside", site.path("link")).unwrap();
    symlink("../outside/new", site.path("dangling")).unwrap();
    for (path, reason) in [
        ("../outside/file", "outside the workspace"),
        ("link/file", "outside the workspace"),
        ("link/new/file", "outside the workspace"),
        ("missing/../../outside/new", "outside the workspace"),
        ("dangling", "not a regular file"),
        ("dangling/file", "cannot write"),
        ("folder", "not a regular file"),
        ("", "not a regular file"),
        ("a\0b", "cannot write"),
        (".git/config", "read-only"),
        (".git/hooks/pre-commit", "read-only"),
    ] {
        assert_refused(&site.call("Write", write(path)).await, reason);
    }
    assert_eq!(site.text("../outside/file"), "private");
    assert_eq!(fs::read_dir(site.path("../outside")).unwrap().count(), 1);
    answer(
        site.builder().allow_git_config(),
        "",
        "Write",
        write(".git/config"),
    )
    .await;
    assert_eq!(site.text(".git/config"), "new");
}

#[tokio::test]
#[cfg(unix)]
async fn a_link_that_is_swapped_in_after_the_checks_leads_nowhere() {
    for (tool, input) in [
        ("Read", json!({ "file_path": "folder/file" })),
        ("Write", write("folder/file")),
        ("Edit", edit("folder/file", "private", "new")),
    ] {
        for (swapped, target) in [
            ("folder", "../outside"),
            ("folder/file", "../../outside/file"),
        ] {
            let site = Site::new(&[("folder/file", "public")]);
            let (place, aside) = (site.path(swapped), site.path("aside"));
            let builder = site.builder().approve(move |_| {
                fs::rename(&place, &aside).unwrap();
                symlink(target, &place).unwrap();
                async { Ok(()) }
            });
            assert_refused(&answer(builder, "", tool, input.clone()).await, "cannot");
            assert_eq!(site.text("../outside/file"), "private");
        }
    }
}

#[tokio::test]
async fn edit_replaces_one_certain_place_and_keeps_the_files_form() {
    for (before, old, new, outcome) in [
        ("a b", "b", "c", Ok("a c")),
        (
            "\u{feff}a\r\nb\r\n",
            "a\nb",
            "x\ny",
            Ok("\u{feff}x\r\ny\r\n"),
        ),
        ("a\r\n", "a", "a\nb", Ok("a\r\nb\r\n")),
        ("", "", "first", Ok("first")),
        ("a", "", "x", Err("old_string is empty")),
        ("a a", "a", "b", Err("occurs 2 times")),
        ("aaa", "aa", "b", Err("occurs 2 times")),
        ("a", "b", "c", Err("does not occur")),
        ("a", "a", "a", Err("the same")),
        ("key=s3cr3t", "cr", "c r", Err("holds a secret")),
    ] {
        let site = Site::new(&[("f", before)]);
        let answer = site.call("Edit", edit("f", old, new)).await;
        assert_eq!(site.text("f"), outcome.unwrap_or(before));
        if let Err(reason) = outcome {
            assert_refused(&answer, reason);
        }
    }
    let site = Site::new(&[("f", "a a"), ("big", &"a".repeat(1 << 20))]);
    let all = |path, new: &str| json!({ "file_path": path, "old_string": "a", "new_string": new, "replace_all": true });
    site.call("Edit", all("f", "b")).await;
    assert_eq!(site.text("f"), "b b");
    assert_refused(
        &site.call("Edit", all("big", &"b".repeat(1 << 20))).await,
        "16 MiB",
    );
}

#[tokio::test]
async fn read_takes_lines_and_offset_still_counts_bytes() {
    let site = Site::new(&[("f", "one\r\ntwo\r\nthree\r\n")]);
    for (mut input, expected) in [
        (json!({ "offset": 10 }), "three\r\n"),
        (json!({ "start_line": 2 }), "2\ttwo\n3\tthree"),
        (json!({ "start_line": 2, "end_line": 2 }), "2\ttwo"),
        (
            json!({ "end_line": 9, "limit": 8 }),
            "1\tone\n[of 3 lines; continue with start_line 2]",
        ),
        (
            json!({ "start_line": 4 }),
            "line 4 is past the end: the file has 3 lines",
        ),
        (
            json!({ "start_line": 3, "end_line": 2 }),
            "end_line is before start_line",
        ),
        (
            json!({ "start_line": 1, "offset": 2 }),
            "give either offset or line numbers",
        ),
    ] {
        input["file_path"] = json!("f");
        assert_eq!(site.call("Read", input).await.content(), expected);
    }
}

#[tokio::test]
#[cfg(unix)]
async fn path_rules_bind_the_real_path() {
    let site = Site::new(&[("docs/a.md", ""), ("src/a.rs", "")]);
    symlink("../src", site.path("docs/code")).unwrap();
    let (allow, ban) = ("allowed-tools", "disallowed-tools");
    let absolute = format!("Edit(/{}**)", site.path("docs/").display());
    for (field, rule, path, is_allowed) in [
        (allow, "Edit(docs/**)", "docs/new/b.md", true),
        (allow, "Edit(docs/**)", "src/b.rs", false),
        (allow, "Edit(docs/**)", "docs/../src/b.rs", false),
        (allow, "Edit(docs/**)", "docs/code/b.rs", false),
        (allow, "Edit(docs/**)", "src/docs/b.md", false),
        (allow, "Edit(./docs/*.md)", "docs/new/c.md", false),
        (allow, "Write(/docs)", "docs/b.md", true),
        (allow, "Edit(*.{md,txt})", "src/b.txt", true),
        (
            allow,
            "Edit(${CLAUDE_PROJECT_DIR}/docs/**)",
            "docs/b.md",
            true,
        ),
        (allow, &absolute, "docs/b.md", true),
        (allow, "Read(docs/**)", "docs/b.md", false),
        (allow, "Edit(docs/[)", "docs/b.md", false),
        (ban, "Edit(src/**)", "docs/b.md", true),
        (ban, "Edit(src/**)", "docs/code/b.rs", false),
        (ban, "Edit(docs/code)", "docs/code/b.rs", false),
        (ban, "Write(.env)", "src/.ENV", false),
        (ban, "Edit(src/[)", "docs/b.md", false),
        (ban, "Edit", "docs/b.md", false),
    ] {
        let answer = site
            .under(&format!("{field}: ['{rule}']"), "Write", write(path))
            .await;
        let is_refused = answer.content().contains("outside the tool scope");
        assert_eq!(
            (answer.is_error(), is_refused),
            (!is_allowed, !is_allowed),
            "{field} {rule} {path}"
        );
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_guard_on_write_and_edit_sees_the_absolute_real_path() {
    let site = Site::new(&[(".env", "old")]);
    symlink(".env", site.path("alias")).unwrap();
    let guard = |condition: &str, command: &str| {
        let hook = json!({ "type": "command", "command": command, "if": condition });
        format!(
            "hooks: {}",
            json!({ "PreToolUse": [{ "matcher": "Write|Edit", "hooks": [hook] }] })
        )
    };
    let by_path = guard("*", "grep -q 'workspace/.env\"' && exit 2; true");
    for fields in [by_path, guard("Edit(.env)", "exit 2")] {
        assert_refused(
            &site.under(&fields, "Write", write("alias")).await,
            "blocked",
        );
        assert_refused(
            &site.under(&fields, "Edit", edit(".env", "old", "x")).await,
            "blocked",
        );
        assert!(
            !site
                .under(&fields, "Write", write("other"))
                .await
                .is_error()
        );
    }
    assert_eq!(site.text(".env"), "old");
}

#[cfg(feature = "search")]
fn project() -> Site {
    let site = Site::new(&[
        (".gitignore", "target\n"),
        (".git/config", "needle"),
        ("a.md", "Needle\r\nhay\r\n"),
        ("src/a.rs", "one\nneedle 1\nthree\nfour\nneedle 2\n"),
        ("src/deep/b.rs", "key=s3cr3t"),
        ("src/deep/binary", "needle\0"),
        ("target/c.rs", "needle"),
    ]);
    #[cfg(unix)]
    for (link, target) in [("link", "../outside"), ("src/.gitignore", "/dev/zero")] {
        symlink(target, site.path(link)).unwrap();
    }
    site
}

#[cfg(feature = "search")]
#[tokio::test]
async fn glob_lists_the_newest_first_and_stays_inside() {
    let site = project();
    for (path, seconds) in [("src/a.rs", 1), ("src/deep/b.rs", 3), ("target/c.rs", 2)] {
        let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds);
        let file = fs::File::options().write(true).open(site.path(path));
        file.unwrap().set_modified(time).unwrap();
    }
    for (input, expected) in [
        (
            json!({ "pattern": "**/*.rs" }),
            "src/deep/b.rs\ntarget/c.rs\nsrc/a.rs",
        ),
        (json!({ "pattern": "*.{md,rs}" }), "a.md"),
        (
            json!({ "pattern": "./*/b.rs", "path": "src" }),
            "src/deep/b.rs",
        ),
        (json!({ "pattern": site.path("src/a.*") }), "src/a.rs"),
        (json!({ "pattern": "**/{file,config}" }), "No files found"),
        (
            json!({ "pattern": "../outside/*" }),
            "\"../outside/\" is outside the workspace",
        ),
        #[cfg(unix)]
        (
            json!({ "pattern": "link/*" }),
            "\"link/\" is outside the workspace",
        ),
        (
            json!({ "pattern": "*", "path": ".." }),
            "no file or folder \"..\" in the workspace",
        ),
    ] {
        assert_eq!(site.call("Glob", input).await.content(), expected);
    }
}

#[cfg(feature = "search")]
#[tokio::test]
async fn grep_has_ripgreps_modes_and_finds_nothing_that_is_hidden() {
    let site = project();
    let none = "No matches found";
    for (pattern, mut input, expected) in [
        ("needle", json!({}), "src/a.rs"),
        ("needle$", json!({ "-i": true }), "a.md"),
        ("needle", json!({ "-i": true, "type": "md" }), "a.md"),
        (
            "needle",
            json!({ "-i": true, "glob": "*.txt,*.rs" }),
            "src/a.rs",
        ),
        ("needle", json!({ "path": "target" }), "target/c.rs"),
        ("needle", json!({ "output_mode": "count" }), "src/a.rs:2"),
        (
            "needle",
            json!({ "output_mode": "content", "-B": 1 }),
            "src/a.rs-1-one\nsrc/a.rs:2:needle 1\n--\nsrc/a.rs-4-four\nsrc/a.rs:5:needle 2",
        ),
        (
            r"\d$",
            json!({ "output_mode": "content", "-o": true, "-n": false, "head_limit": 1 }),
            "src/a.rs:1\n[there is more; continue with offset 1]",
        ),
        (
            "needle",
            json!({ "output_mode": "content", "offset": 1 }),
            "src/a.rs:5:needle 2",
        ),
        ("one.needle", json!({ "multiline": true }), "src/a.rs"),
        ("private|s3c", json!({}), none),
    ] {
        input["pattern"] = json!(pattern);
        assert_eq!(
            site.call("Grep", input.clone()).await.content(),
            expected,
            "{input}"
        );
    }
    assert_refused(
        &site.call("Grep", json!({ "pattern": "(" })).await,
        "unclosed",
    );
    assert_refused(
        &site
            .call("Grep", json!({ "pattern": "p", "path": "link" }))
            .await,
        "no file",
    );
}

#[cfg(feature = "search")]
#[tokio::test]
async fn rules_about_read_bind_searches_too() {
    let site = project();
    for fields in [
        "disallowed-tools: Read(src/**) Read(target)",
        "allowed-tools: Read(*.md)",
    ] {
        let found = site
            .under(fields, "Grep", json!({ "pattern": "(?i)needle" }))
            .await;
        let listed = site
            .under(fields, "Glob", json!({ "pattern": "**/*.{rs,md}" }))
            .await;
        assert_eq!([found.content(), listed.content()], ["a.md"; 2]);
        let read = site
            .under(fields, "Read", json!({ "file_path": "src/a.rs" }))
            .await;
        assert_refused(&read, "outside the tool scope");
    }
}

#[cfg(feature = "search")]
#[tokio::test]
async fn a_search_that_takes_too_long_is_stopped() {
    let site = Site::new(&[("long", &format!("{}\n", "a".repeat(4000)).repeat(1000))]);
    for (pattern, why) in [
        ("(a{1000}){1000}", "size limit"),
        ("(a{100}){100}[^a]", "timed out"),
    ] {
        let builder = site
            .builder()
            .process_timeout(std::time::Duration::from_millis(1));
        let answer = answer(builder, "", "Grep", json!({ "pattern": pattern })).await;
        assert!(
            answer.is_error() && answer.content().contains(why),
            "{answer:?}"
        );
    }
}
