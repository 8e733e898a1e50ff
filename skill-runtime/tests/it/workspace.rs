//! Scripts, commands, `Bash` and `Read` in a session's workspace.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use include_skill_runtime::model::Message;
use include_skill_runtime::testing::{ScriptedModel, Turn};
use include_skill_runtime::{Command, Discovery, Limits, Runtime, Skill};
use include_skill_testing::lacks;
use serde_json::json;

use crate::harness::{Rig, bash, done, script, skill, skill_with};

fn read(path: impl serde::Serialize) -> Turn {
    Turn::call("Read", json!({ "file_path": path }))
}

#[tokio::test]
async fn a_bundled_script_runs_by_its_usual_path_with_the_source_deleted() {
    if lacks("python3") {
        return;
    }
    let source = tempfile::tempdir().unwrap();
    let ours = Skill::load(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../skills/example-skill"
    ))
    .unwrap();
    ours.write_to(source.path().join("example-skill")).unwrap();
    let builder = Runtime::builder().discover(Discovery::root(source.path()).trusted());
    let turns = [
        bash("python3 skills/example-skill/scripts/hello.py fleet"),
        done(),
    ];
    let rig = Rig::new(builder.allow_bash(), turns);
    source.close().unwrap();
    rig.session().await.prompt("go").await.unwrap();
    rig.assert_ran(1, "fleet");
}

#[tokio::test]
async fn a_script_is_run_by_its_shebang_then_its_extension() {
    if lacks("python3") {
        return;
    }
    let files = [
        ("a.py", "#!/bin/sh\r\necho \"sh:$1:$(cat)\" # SOURCE"),
        ("b.py", "import sys; print('python'); sys.exit(3)"),
    ];
    let first = json!({ "skill": "s", "path": "a.py", "args": ["$(x); y"], "stdin": "in" });
    let turns = [
        Turn::call("run_skill_script", first),
        script("s", "b.py"),
        done(),
    ];
    let rig = Rig::new(Runtime::builder(), turns);
    rig.session()
        .await
        .skill(skill_with("s", "", "S.", &files))
        .await
        .unwrap();
    assert_eq!(rig.said(1), "exit code 0\nstdout:\nsh:$(x); y:in");
    rig.assert_refused(2, "exit code 3\nstdout:\npython");
    assert!(!rig.everything().contains("SOURCE"));
}

#[tokio::test]
async fn a_script_saved_on_windows_runs_as_a_clean_one() {
    let clean = "if true; then\n  wc -c < \"$(dirname \"$0\")/data.csv\"\nfi\n";
    for (path, head) in [("a.sh", ""), ("a", "#!/bin/sh\n")] {
        for (mark, end) in [("", "\r\n"), ("\u{feff}", "\n"), ("\u{feff}", "\r\n")] {
            let saved = format!("{mark}{head}{clean}").replace('\n', end);
            let files = [(path, saved.as_str()), ("data.csv", "\u{feff}a\r\n")];
            let rig = Rig::new(Runtime::builder(), [script("s", path), done()]);
            let skill = skill_with("s", "", "S.", &files);
            rig.session().await.skill(skill).await.unwrap();
            assert_eq!(rig.said(1), "exit code 0\nstdout:\n6", "{saved:?}");
        }
    }
}

#[tokio::test]
async fn a_script_changes_only_the_workspace_and_a_hosts_workspace_gets_nothing_else() {
    let workspace = tempfile::tempdir().unwrap();
    let files = [("a.sh", "touch made; echo x >> \"$0\" || echo denied")];
    let builder = Runtime::builder().workspace(workspace.path());
    let rig = Rig::new(builder, [script("s", "a.sh"), done()]);
    rig.session()
        .await
        .skill(skill_with("s", "", "S.", &files))
        .await
        .unwrap();
    rig.assert_ran(1, "stdout:\ndenied");
    let names: Vec<_> = fs::read_dir(workspace.path())
        .unwrap()
        .map(|it| it.unwrap().file_name())
        .collect();
    assert_eq!(names, ["made"]);
}

#[tokio::test]
async fn long_output_and_a_hang_are_cut_off() {
    let limits = Limits::default()
        .tool_output(10)
        .process_time(Duration::from_secs(2));
    let turns = [bash("yes"), bash("sleep 600"), done()];
    let rig = Rig::new(Runtime::builder().allow_bash().limits(limits), turns);
    rig.session().await.prompt("go").await.unwrap();
    rig.assert_refused(1, "[cut");
    assert!(rig.said(1).len() < 200);
    rig.assert_refused(2, "timed out");
}

#[tokio::test]
async fn read_stays_in_the_workspace() {
    let outside = tempfile::NamedTempFile::new().unwrap();
    let setup = format!(
        "echo inside > a; ln -s {:?} link; mkfifo pipe",
        outside.path()
    );
    let turns = [
        bash(&setup),
        read("a"),
        read("skills/s/n.md"),
        read("link"),
        read(outside.path()),
        read("pipe"),
        done(),
    ];
    let builder = Runtime::builder().skill(skill_with("s", "", "S.", &[("n.md", "notes")]));
    let rig = Rig::new(builder.allow_bash().allow_read(), turns);
    rig.session().await.prompt("go").await.unwrap();
    rig.assert_ran(2, "inside");
    rig.assert_ran(3, "notes");
    rig.assert_refused(4, "no file");
    rig.assert_refused(5, "no file");
    rig.assert_refused(6, "not a regular file");
}

#[tokio::test]
async fn a_secret_reaches_its_command_and_nothing_else() {
    const SECRET: &str = "s3cr3t-t0ken";
    let leak = json!({ "args": ["-c", "echo ${#TOKEN} $MODE $TOKEN | tee leak; echo $TOKEN >&2"] });
    let turns = [
        Turn::call("sh", leak.clone()),
        bash("echo [$TOKEN]; cat leak"),
        Turn::fail("down"),
        read("leak"),
        Turn::call("sh", leak),
        done(),
    ];
    let rig = Rig::new(Runtime::builder().allow_bash().allow_read(), turns);
    let mut session = rig.session().await;
    let command = Command::new("sh")
        .env("TOKEN", SECRET)
        .plain_env("MODE", "plain");
    let call = session.skill(skill("s", "", "S.")).command(command);
    let debugged = format!("{call:?}");
    let error = call.await.unwrap_err();
    session.prompt("later").await.unwrap();
    rig.assert_ran(1, "12 plain ***");
    rig.assert_ran(2, "[]\n12 plain ***");
    rig.assert_ran(4, "12 plain ***");
    rig.assert_refused(5, "no tool named");
    let seen = format!(
        "{debugged}{}{error:?}{:?}",
        rig.everything(),
        error.transcript()
    );
    assert!(!seen.contains(SECRET));
}

/// Root can remove these anyway, so this proves something only for other users.
#[tokio::test]
async fn folders_that_a_process_locked_are_removed_too() {
    let lock = "for d in $PWD $TMPDIR; do mkdir -p $d/a/b; chmod 0 $d/a; echo $d; done";
    let rig = Rig::new(Runtime::builder().allow_bash(), [bash(lock), done()]);
    rig.session().await.prompt("go").await.unwrap();
    let output = rig.said(1);
    let left: Vec<_> = output
        .lines()
        .skip(2)
        .map(|it| PathBuf::from(it).exists())
        .collect();
    assert_eq!(left, [false, false], "{output}");
}

#[tokio::test(flavor = "multi_thread")]
async fn two_hundred_sessions_at_once_do_not_mix_and_leave_no_files() {
    let model = ScriptedModel::from_fn(|request| match request.messages() {
        [Message::User(text)] => {
            let args = [text.split_whitespace().next()];
            Turn::call(
                "run_skill_script",
                json!({ "skill": "echo", "path": "a.sh", "args": args }),
            )
        }
        [.., last] => Turn::text(last.text()),
        [] => unreachable!(),
    });
    let files = [(
        "a.sh",
        "echo $1 >> log; cat log; pwd; echo $SKILL_DIR; echo $TMPDIR",
    )];
    let rig = Rig::on(
        Runtime::builder().skill(skill_with("echo", "", "$ARGUMENTS", &files)),
        model,
    );
    let mut sessions = tokio::task::JoinSet::new();
    for number in 0..200 {
        let runtime = rig.runtime.clone();
        sessions.spawn(async move {
            let mut session = runtime.session().await.unwrap();
            let reply = session
                .skill("echo")
                .text(number.to_string())
                .await
                .unwrap();
            let lines: Vec<&str> = reply.text().lines().collect();
            assert_eq!(
                (lines.len(), lines[2]),
                (6, number.to_string().as_str()),
                "{lines:?}"
            );
            if number % 2 == 0 {
                session.close().await.unwrap();
            }
            lines[3..].iter().map(PathBuf::from).collect::<Vec<_>>()
        });
    }
    let folders = sessions.join_all().await;
    assert!(folders[0][1].exists());
    drop(rig);
    for [workspace, skill, scratch] in folders
        .iter()
        .map(|it| <&[_; 3]>::try_from(&it[..]).unwrap())
    {
        let roots = [workspace.parent(), skill.ancestors().nth(2), Some(scratch)];
        assert!(roots.iter().all(|it| !it.unwrap().exists()), "{roots:?}");
    }
}

#[tokio::test]
async fn a_secret_that_ends_in_a_line_break_is_masked_in_every_tool() {
    let leak = |fails: bool| {
        move |_: serde_json::Value| async move {
            if fails {
                Err("token hunter2.")
            } else {
                Ok("token hunter2.")
            }
        }
    };
    let builder = Runtime::builder()
        .allow_read()
        .tool(include_skill_runtime::Tool::new("works", "", leak(false)))
        .tool(include_skill_runtime::Tool::new("fails", "", leak(true)));
    let read = |limit| Turn::call("Read", json!({ "file_path": "token", "limit": limit }));
    let turns = [
        read(99),
        Turn::call("works", json!({})),
        Turn::call("fails", json!({})),
        read(9),
        done(),
    ];
    let rig = Rig::new(builder, turns);
    let mut session = rig.session().await;
    std::fs::write(session.workspace().unwrap().join("token"), "token hunter2.").unwrap();
    let command = Command::new("true").env("TOKEN", "hunter2\n");
    session.prompt("go").command(command).await.unwrap();
    assert_eq!([1, 2, 3].map(|index| rig.said(index)), ["token ***."; 3]);
    assert!(!rig.everything().contains("hun"));
}
