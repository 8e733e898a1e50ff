//! A ban is never weaker than in Claude Code. Most cases are the examples of its manual.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use include_skill_compiler::matching::{allows, catches, command_pattern, split};
use include_skill_format::rule::Rule;
use include_skill_runtime::testing::Turn;
use include_skill_runtime::{Runtime, RuntimeBuilder, Tool};
use serde_json::{Value, json};

use crate::harness::{Rig, bash, done, skill};

/// Whether the rule allows the line, and whether it lets the line by as a ban.
fn verdicts(rule: &str, line: &str) -> (bool, bool) {
    let pattern = command_pattern(&Rule::parse(rule).unwrap()).unwrap();
    split(line).map_or((false, false), |commands| {
        (
            commands.iter().all(|command| allows(&pattern, command)),
            !commands.iter().any(|command| catches(&pattern, command)),
        )
    })
}

#[test]
fn a_rule_sees_through_wrappers_and_harmless_redirections() {
    let fitting = "timeout 5 rm x|timeout -s KILL -k5 5 rm x|timeout --sig KILL -- 5 rm x|nice rm x|\
        nice -n 5 rm x|nice -5 rm x|nohup rm x|stdbuf -oL -e 0 rm x|command -p rm x|time -p rm x|\
        builtin command rm x|xargs rm|nohup nice timeout 1 rm x|rm x 2>&1|rm x 2>/dev/null|\
        rm x > /dev/null 2>&1|rm x &>/dev/null|2>/dev/null rm x </dev/null";
    for line in fitting.split('|') {
        assert_eq!(verdicts("Bash(rm *)", line), (true, false), "{line}");
    }
    let only_banned = "xargs -n1 rm|xargs -0rI {} rm {}|/usr/bin/timeout 5 /bin/rm x|env A=1 rm x|\
        env -u A -i rm x|env -S 'rm x'|exec rm x|sudo -u me rm x|flock -w 1 lock rm x|watch 'rm x'|\
        \\time -o log rm x|time ! rm x|time A=1 rm x|timeout 5 r? x|timeout *|FOO=bar rm -rf tmp/|\
        rm x >y|rm x 2>/dev/null/../y|rm x 2>&1y|rm x {PATH}>/dev/null|ls 2>&1; rm x";
    for line in only_banned.split('|') {
        assert_eq!(verdicts("Bash(rm *)", line), (false, false), "{line}");
    }
    for line in
        "timeout 5 echo rm x|command -v rm|xargs grep rm|nice|git rm x|rmdir x 2>&1".split('|')
    {
        assert_eq!(verdicts("Bash(rm *)", line), (false, true), "{line}");
    }
    for (rule, line, expected) in [
        ("Bash(git * main)", "git log --oneline main", (true, false)),
        ("Bash(* --help *)", "cargo --help me", (true, false)),
        ("Bash(ls*)", "lsof", (true, false)),
        ("Bash(ls *)", "lsof", (false, true)),
        ("Bash(git:* push)", "git push", (false, true)),
        ("Bash(git status)", "xargs git status", (false, false)),
        (
            "Bash(echo 'a b' \"c\\\"\")",
            "echo a\\ b 'c\"'",
            (true, false),
        ),
        (
            "Bash(*DROP TABLE*)",
            "psql -c 'DROP TABLE x'",
            (false, false),
        ),
    ] {
        assert_eq!(verdicts(rule, line), expected, "{rule} {line}");
    }
}

async fn answer(builder: RuntimeBuilder, fields: &str, turn: Turn) -> String {
    let rig = Rig::new(builder, [turn, done()]);
    rig.session()
        .await
        .skill(skill("s", fields, "S."))
        .await
        .unwrap();
    rig.said(1)
}

/// Each file holds `hidden`. `door` leads to the folder itself.
fn site() -> tempfile::TempDir {
    let site = tempfile::tempdir().unwrap();
    for file in "secrets/k vendor/secrets/k src/parts/k vendor/src/parts/k real/k prod .env.local"
        .split(' ')
    {
        let path = site.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "hidden").unwrap();
    }
    for (link, target) in [
        (".env", "prod"),
        ("src/.env", "../real/k"),
        ("alias", "src/.env"),
        ("src/private", "../real"),
        ("door", "."),
    ] {
        symlink(target, site.path().join(link)).unwrap();
    }
    site
}

async fn is_stopped(site: &Path, ban: &str, turn: Turn) -> bool {
    let builder = Runtime::builder().workspace(site).allow_bash().allow_edit();
    #[cfg(feature = "search")]
    let builder = builder.allow_search();
    let answer = answer(builder, &format!("disallowed-tools: {ban}"), turn).await;
    answer.ends_with("is disallowed") || answer.starts_with("No ")
}

#[tokio::test]
async fn a_path_ban_holds_at_any_depth_through_links_and_for_every_file_tool() {
    let site = site();
    let through_link = format!("Read(/{}/door/real/**)", site.path().display());
    let read = |path: &str| Turn::call("Read", json!({ "file_path": path }));
    let write = |path: &str| Turn::call("Write", json!({ "file_path": path, "content": "" }));
    let edit = Turn::call(
        "Edit",
        json!({ "file_path": ".env", "old_string": "h", "new_string": "H" }),
    );
    for (ban, turn, expected) in [
        ("Read(secrets/**)", read("vendor/secrets/k"), true),
        ("Read(/secrets/**)", read("vendor/secrets/k"), false),
        ("Read(src/parts/**)", read("vendor/src/parts/k"), false),
        ("Read(.env)", edit, true),
        ("Read(.env)", write("new/.env"), true),
        ("Read(.env)", write("other"), false),
        ("Read(.env)", read("alias"), true),
        ("Read(//**/.env)", read("src/.env"), true),
        (&through_link, read("real/k"), true),
        (&through_link, read("prod"), false),
        #[cfg(feature = "search")]
        (
            "Read(.env)",
            Turn::call("Grep", json!({ "pattern": "hid", "path": "src/.env" })),
            true,
        ),
        #[cfg(feature = "search")]
        (
            "Read(private/**)",
            Turn::call("Glob", json!({ "pattern": "src/private/*" })),
            true,
        ),
        #[cfg(feature = "search")]
        (
            "Read(private/**)",
            Turn::call("Grep", json!({ "pattern": "hid", "path": "src/private" })),
            true,
        ),
        #[cfg(feature = "search")]
        (
            "Read(other/**)",
            Turn::call("Glob", json!({ "pattern": "src/private/*" })),
            false,
        ),
    ] {
        let shown = format!("{ban} {turn:?}");
        assert_eq!(
            is_stopped(site.path(), ban, turn).await,
            expected,
            "{shown}"
        );
    }
}

#[tokio::test]
async fn a_path_ban_holds_for_the_file_commands_of_a_line() {
    let site = site();
    for (ban, line, expected) in [
        ("Read(.env)", "cat .env", true),
        ("Read(.env)", "ls && timeout 5 head -n 1 ./.env", true),
        ("Read(.env)", "echo \"$(sed -n 1p '.env')\"", true),
        ("Read(.env)", "tr a b <.env", true),
        ("Read(.env.local)", "tail .env.*", true),
        ("Read(/secrets/**)", "cd secrets; cat k", true),
        ("Edit(prod)", "echo x >>prod", true),
        ("Edit(prod)", "sed -i s/a/b/ prod", true),
        ("Edit(prod)", "cat prod > copy", false),
        ("Read(.env)", "grep .env secrets/k; echo .env $(ls)", false),
    ] {
        assert_eq!(
            is_stopped(site.path(), ban, bash(line)).await,
            expected,
            "{line}"
        );
    }
    assert_eq!(
        fs::read_to_string(site.path().join("prod")).unwrap(),
        "hidden"
    );
}

#[tokio::test]
async fn a_ban_may_name_a_server_or_a_parameter() {
    let tool = |name: &str| {
        let run = |_: Value, _| async { Ok::<_, String>("ran") };
        Tool::dynamic(name, "A tool.", json!({ "type": "object" }), run).unwrap()
    };
    let background = json!({ "command": "true", "run_in_background": true });
    for (ban, name, input, is_banned) in [
        ("mcp__db", "mcp__db__drop", json!({}), true),
        ("mcp__db", "mcp__db2__drop", json!({}), false),
        ("mcp__*", "mcp__db2__drop", json!({}), true),
        ("Bash(run_in_background:true)", "Bash", background, true),
        (
            "Bash(run_in_background:true)",
            "Bash",
            json!({ "command": "true" }),
            false,
        ),
    ] {
        let builder = Runtime::builder()
            .allow_bash()
            .tool(tool("mcp__db__drop"))
            .tool(tool("mcp__db2__drop"));
        let said = answer(
            builder,
            &format!("disallowed-tools: {ban}"),
            Turn::call(name, input),
        )
        .await;
        assert_eq!(
            said.starts_with("outside the tool scope"),
            is_banned,
            "{ban}: {said}"
        );
    }
}

#[tokio::test]
async fn where_allowed_tools_only_approves_bans_still_hold() {
    let fields = "allowed-tools: Bash(git status)\ndisallowed-tools: Bash(rm *)";
    let builder = || Runtime::builder().allow_bash().allow_unlisted_tools();
    assert_eq!(answer(builder(), fields, bash("true")).await, "exit code 0");
    assert!(
        answer(builder(), fields, bash("nice rm x"))
            .await
            .ends_with("is disallowed")
    );

    let rig = Rig::new(
        Runtime::builder().allow_bash(),
        [bash("rm x"), bash("true"), done()],
    );
    rig.session()
        .await
        .skill(skill("s", fields, "S."))
        .await
        .unwrap();
    let missing = rig.events("power:missing");
    assert!(
        missing.len() == 1 && missing[0]["hint"] == "unlisted_tools",
        "{missing:?}"
    );
}
