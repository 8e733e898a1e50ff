//! Shell lines in a skill's instructions.

use std::fs;

use include_skill_runtime::{Error, ErrorKind, Runtime, Shell};

use crate::harness::{Rig, skill_with};

/// The rendered prompt, and how many files rendering made.
async fn render(mode: Shell, body: &str, text: &str) -> (Result<String, Error>, usize) {
    let workspace = tempfile::tempdir().unwrap();
    let rig = Rig::new(
        Runtime::builder().shell(mode).workspace(workspace.path()),
        [],
    );
    let skill = skill_with("s", "argument-hint: words", body, &[("data", "bundled")]);
    let preview = rig.session().await.skill(skill).text(text).preview().await;
    let prompt = preview.map(|it| it.prompt().split("\n\nFiles of").next().unwrap().to_owned());
    (prompt, fs::read_dir(workspace.path()).unwrap().count())
}

#[tokio::test]
async fn nothing_runs_until_the_host_turns_it_on() {
    let (prompt, files) = render(Shell::default(), "A !`touch x` B", "").await;
    assert_eq!(
        prompt.unwrap(),
        "A [shell command not run: shell preprocessing is off] B"
    );
    assert_eq!(files, 0);
}

#[tokio::test]
async fn lines_run_in_order_in_the_workspace_and_output_is_not_scanned_again() {
    let body = "!`cat ${SKILL_DIR}/data > a` !`cat a`\n\n```!\nprintf '!\\140touch x\\140 $%s' ARGUMENTS\n```";
    let (prompt, files) = render(Shell::On, body, "").await;
    assert_eq!(
        (prompt.unwrap().as_str(), files),
        (" bundled\n\n!`touch x` $ARGUMENTS", 1)
    );
}

#[tokio::test]
async fn an_argument_that_holds_shell_syntax_is_never_executed() {
    for text in [
        "; touch x",
        "$(touch x)",
        "`touch x`",
        "'; touch x; '",
        "\"; touch x; \"",
        "!`touch x`",
        "a\ntouch x",
    ] {
        for body in [
            "!`echo $ARGUMENTS`",
            "!`echo \"$ARGUMENTS\"`",
            "!`echo '$ARGUMENTS'`",
            "$ARGUMENTS",
        ] {
            let (prompt, files) = render(Shell::On, body, text).await;
            assert_eq!((prompt.unwrap().as_str(), files), (text, 0), "{body}");
        }
    }
}

#[tokio::test]
async fn the_hosts_environment_is_not_seen() {
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some());
    assert_eq!(
        render(Shell::On, "!`echo \"[$CARGO_PKG_NAME]\"`", "")
            .await
            .0
            .unwrap(),
        "[]"
    );
}

#[tokio::test]
async fn a_failure_leaves_a_marker_or_ends_the_call() {
    let body = "!`echo oops >&2; exit 3` !`touch x`";
    let (prompt, files) = render(Shell::On, body, "").await;
    assert_eq!(
        (prompt.unwrap().as_str(), files),
        ("[shell command failed: exit code 3: oops] ", 1)
    );
    let (prompt, files) = render(Shell::Strict, body, "").await;
    assert_eq!((prompt.unwrap_err().kind(), files), (ErrorKind::Shell, 0));
}
