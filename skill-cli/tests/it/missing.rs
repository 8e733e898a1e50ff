//! A run that lacks something says which flag gives it, and then works with that flag.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::command::Project;
use crate::own_skills::tool_results;
use crate::powers::{bash, manifest};
use crate::run::{Server, calls, says};

/// What the model gets for one tool call, and what the user is told.
fn attempt(project: &Project, line: &str, call: Value) -> (String, String) {
    let server = Server::start([call, says("done")]);
    let ran = server.run(project, line);
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    (tool_results(&server, 2).remove(0), ran.stderr)
}

/// The flags of the line that ends a run.
fn next_flags(told: &str) -> &str {
    let mut lines = told.lines();
    lines
        .find_map(|line| line.strip_prefix("try again with: "))
        .unwrap_or_default()
}

#[test]
fn the_second_try_works_with_what_the_first_one_said() {
    let fields = "---\nname: narrow\ndescription: N.\nallowed-tools: Bash(pwd)\n---\nN.";
    let write = calls(
        "Write",
        json!({ "file_path": "../out/a.md", "content": "fine" }),
    );
    let serve = "python3 -c 'import socket; socket.socket().bind((\"127.0.0.1\", 0))'";
    for (line, call, flag) in [
        ("ask go", bash("true"), "--bash"),
        ("ask go --bash", bash("cat data/table"), "--workspace"),
        (
            "ask go --bash --workspace work",
            bash("cat ../data/table"),
            "--readable",
        ),
        (
            "ask go --bash --workspace work",
            calls("Read", json!({ "file_path": "../data/table" })),
            "--readable",
        ),
        (
            "ask go --bash --workspace work",
            bash("git worktree add ../beside && cd ../beside && git commit --allow-empty -m b"),
            "--writable",
        ),
        ("ask go --edit --workspace work", write, "--writable"),
        (
            "ask go --bash --workspace work",
            bash("git config a.b c"),
            "--allow-git-config",
        ),
        ("ask go --bash", bash(serve), "--loopback"),
        (
            "ask go --bash",
            bash(": ${CARGO_PKG_NAME:?is not set}"),
            "--env",
        ),
        (
            "run ./narrow --bash",
            bash("true"),
            "--allow-unlisted-tools",
        ),
    ] {
        let project = Project::new()
            .file("data/table", "fine")
            .file("narrow/SKILL.md", fields)
            .file("work/a", "");
        let start = "git init -q && git config user.name A && git config user.email a@b.test && git commit -q --allow-empty -m a";
        assert!(
            Command::new("sh")
                .args(["-c", start])
                .current_dir(project.path().join("work"))
                .status()
                .unwrap()
                .success()
        );

        let (_, first) = attempt(&project, line, call.clone());
        let told: Vec<_> = first
            .lines()
            .filter(|line| line.starts_with("missing: "))
            .collect();
        let advice = told
            .first()
            .and_then(|line| line.rsplit('`').nth(1))
            .unwrap_or_default();
        assert!(
            told.len() == 1 && advice.starts_with(flag),
            "{flag}: {first}"
        );
        let (_, second) = attempt(&project, &format!("{line} {advice}"), call);
        assert!(
            !second.contains("missing: ") && !second.contains("tool failed"),
            "{second}"
        );
    }
}

#[test]
fn a_failed_look_up_names_the_network_unless_it_was_granted() {
    let call = || bash("echo 'curl: (6) Could not resolve host: docs.test' >&2; exit 6");
    for (line, count) in [("ask go --bash", 1), ("ask go --bash --network", 0)] {
        let (_, told) = attempt(&Project::new(), line, call());
        assert_eq!(told.matches("add `--network`").count(), count, "{told}");
    }
}

#[test]
fn a_skill_that_got_no_tools_is_not_passed_over_in_silence() {
    let body = "Run `git diff --staged`, commit, and `git push`.";
    let project = Project::new()
        .file("commit/SKILL.md", &manifest("commit", body))
        .file("poem/SKILL.md", &manifest("poem", "Rhyme."));
    let ran = Server::start([says("I cannot.")]).run(&project, "run ./commit");
    for flag in ["--bash", "--workspace .", "--network"] {
        let advice = format!("add `{flag}`");
        assert_eq!(ran.stderr.matches(&advice).count(), 1, "{}", ran.stderr);
    }
    let ran = project.run(&["run", "./commit", "--dry-run", "--bash"]);
    assert!(
        ran.stdout
            .contains("\nappears to need: --workspace . --network\n"),
        "{}",
        ran.stdout
    );
    for line in [
        "run ./commit --bash --workspace commit --network",
        "run ./poem",
    ] {
        let ran = Server::start([says("Done.")]).run(&project, line);
        assert!(!ran.stderr.contains("missing"), "{}", ran.stderr);
    }
}

#[test]
fn a_hidden_home_is_named_by_its_narrowest_folder_and_never_by_a_secret_one() {
    let body = "Read `~/.claude/tea/cookie` and ~/.local/share/pot/<name>.session. Not ~/absent/a, ~/, \
                ~/.config, ~/.config/*, ~/.ssh/config, ~/.aws, $HOME/.gnupg/a, ~/keys or ~/.claude/../.ssh.";
    let mut project = Project::new()
        .file("a/SKILL.md", &manifest("a", body))
        .file(
            "a/go.sh",
            "if ! gh auth status; then git log \"${HOME}/.tearc\"; fi",
        )
        .file("a/go.py", "Path.home() / '.cup' / 'size'");
    let files = ".claude/tea/cookie .local/share/pot/a.session .config/gh/hosts .tearc .cup/size \
                 .config/git/config .config/other/a .ssh/config .aws/config .gnupg/a";
    for file in files.split(' ') {
        project = project.file(&format!("home/{file}"), "fine");
    }
    let home = project.path().join("home");
    symlink(".ssh", home.join("keys")).unwrap();
    let flags = [
        ".claude/tea",
        ".config/gh",
        ".cup",
        ".local/share/pot",
        ".tearc",
    ]
    .map(|name| format!("--readable {}", home.join(name).display()));
    let ran = project.run(&["run", "./a", "--dry-run"]);
    assert!(
        ran.stdout
            .contains(&format!("appears to need: {}\n", flags.join(" "))),
        "{}",
        ran.stdout
    );

    let call = || bash("cat ~/.claude/tea/cookie 2>/dev/null; true");
    let (result, told) = attempt(&project, "run ./a --bash", call());
    assert!(
        !result.contains("fine") && told.contains("HOME, which is hidden"),
        "{told}"
    );
    assert!(flags.iter().all(|flag| told.contains(flag)), "{told}");
    let (result, told) = attempt(
        &project,
        &format!("run ./a --bash {}", flags.join(" ")),
        call(),
    );
    assert!(
        result.contains("fine") && !told.contains("missing"),
        "{told}"
    );
    let (_, told) = attempt(&project, "ask go --bash", bash("cat ~/.ssh/config"));
    assert!(!told.contains("--readable"), "{told}");
}

#[test]
fn advice_that_could_show_a_secret_says_so() {
    let project = Project::new()
        .file("a/SKILL.md", &manifest("a", "Run `gh auth status`."))
        .file("home/.config/gh/hosts.yml", "token")
        .file("beside/.env", "A=b");
    let call = bash("echo CARGO_PKG_NAME is not set; cat ../beside/.env");
    let (_, told) = attempt(&project, "run ./a --bash --workspace a", call);
    let login = project.path().join("home/.config/gh");
    let warning = format!("any login or key in $CARGO_PKG_NAME, {login:?}\ntry again with: ");
    assert!(told.contains(&warning), "{told}");
    assert_eq!(told.matches("shows any secret").count(), 2, "{told}");
    assert!(!next_flags(&told).contains("beside"), "{told}");

    let ran = project.run(&["run", "./a", "--dry-run"]);
    assert!(ran.stderr.contains("any login or key"), "{}", ran.stderr);
}

#[test]
fn a_folder_of_programs_is_never_advised_as_writable() {
    let body = "Lists `~/.local/bin`, `~/bin` and `~/.cargo` into `~/.pots`.";
    let project = Project::new()
        .file("a/SKILL.md", &manifest("a", body))
        .file("a/go.sh", "mkdir ~/.pots; ls ~/.local/bin ~/bin ~/.cargo");
    let call = bash("mkdir ~/bin; echo a > ~/bin/ls; false");
    let (_, told) = attempt(&project, "run ./a --bash --keep-tmp", call);
    let store = project.path().join("home/.pots");
    assert_eq!(next_flags(&told), format!("--writable {}", store.display()));
}

#[test]
fn a_program_that_is_linked_out_of_sight_runs_at_the_second_try() {
    let project = Project::new()
        .file(
            "opt/pot/bin/pot",
            "#!/bin/sh\ncat $(dirname $(realpath $0))/../leaves",
        )
        .file("opt/pot/leaves", "oolong")
        .file("links/a", "");
    let root = project.path();
    let program = root.join("opt/pot/bin/pot");
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    symlink(program, root.join("links/pot")).unwrap();
    let attempt = |flags: &str| {
        let server = Server::start([bash("pot # go get"), says("done")]);
        let line = format!("ask go --bash {flags}");
        let mut command = project.command(&server.flags(line.trim()));
        let path = format!("{}/links:/usr/bin:/bin", root.display());
        let told = command.env("PATH", path).output().unwrap().stderr;
        let flags = next_flags(&String::from_utf8_lossy(&told)).to_owned();
        (tool_results(&server, 2).remove(0), flags)
    };
    let (_, flags) = attempt("");
    assert_eq!(flags, format!("--readable {}/opt/pot", root.display()));
    assert!(attempt(&flags).0.ends_with("oolong"));
}

#[test]
fn a_skill_with_no_files_sees_the_scripts_of_its_plugin() {
    let project = Project::new()
        .file("pot/.claude-plugin/plugin.json", r#"{"name": "pot"}"#)
        .file("pot/scripts/go.sh", "echo oolong")
        .file("pot/.env", "A=secret")
        .file("pot/skills/a/SKILL.md", &manifest("a", "Run the script."));
    let call = bash("cd $CLAUDE_PLUGIN_ROOT; sh scripts/go.sh; cat .env");
    let (result, _) = attempt(&project, "run pot/skills/a --bash", call);
    assert!(
        result.contains("oolong") && !result.contains("secret"),
        "{result}"
    );
}

#[test]
fn a_folder_that_is_read_first_can_be_changed_at_the_second_try() {
    let project = Project::new()
        .file("home/notes/a", "old")
        .file("home/.config/tea/a", "old");
    let call = || bash("cat ~/.config/tea/a ~/notes/a && sed -i s/old/new/ ~/notes/a");
    let (_, told) = attempt(&project, "ask go --bash", call());
    let (_, flags) = told.split_once("should change those files: ").unwrap();
    assert!(!next_flags(&told).contains("--writable"), "{told}");
    assert_eq!(flags.matches("--writable").count(), 1, "{told}");

    attempt(&project, &format!("ask go --bash {}", flags.trim()), call());
    let note = fs::read_to_string(project.path().join("home/notes/a"));
    assert_eq!(note.unwrap(), "new");
}

#[test]
fn a_store_is_found_though_one_script_names_it_and_another_makes_it() {
    let project = Project::new()
        .file("a/SKILL.md", &manifest("a", "It keeps `~/.pots`."))
        .file("a/paths.py", "STORE = Path.home() / '.pots'")
        .file("a/save.py", "paths.STORE.mkdir()");
    let said = project.run(&["run", "./a", "--dry-run"]).stdout;
    let store = project.path().join("home/.pots");
    assert!(
        said.contains(&format!("--writable {}", store.display())),
        "{said}"
    );
}

#[test]
fn a_need_is_named_though_no_tool_failed() {
    let project = Project::new().file(
        "a/SKILL.md",
        &manifest("a", "Have a subagent use curl on it."),
    );
    let told = Server::start([says("I have no network.")])
        .run(&project, "run ./a --bash")
        .stderr;
    assert_eq!(next_flags(&told), "--task --network");
    let (_, told) = attempt(&project, "ask go --bash", bash("echo fetch failed"));
    assert!(told.contains("`--network`"), "{told}");

    let project = Project::new()
        .file("p/.claude-plugin/plugin.json", "{}")
        .file(
            "p/skills/a/SKILL.md",
            &manifest("a", "Run ${CLAUDE_PLUGIN_ROOT}/get.py now."),
        )
        .file("p/get.py", "urlopen(address)");
    let (_, told) = attempt(
        &project,
        "run p/skills/a --bash",
        bash("echo get.py: no results"),
    );
    assert!(told.contains("`--network`"), "{told}");
}

#[test]
fn a_time_out_names_the_missing_connection_too() {
    let project = Project::new().file("a/SKILL.md", &manifest("a", "Serve localhost:80."));
    for (line, script, flag) in [
        ("run ./a", "sleep 20", "--loopback"),
        ("ask go", "sleep 20 # npm install", "--network"),
    ] {
        let line = format!("{line} --bash --process-timeout 0.05");
        let (_, told) = attempt(&project, &line, bash(script));
        let flags = next_flags(&told);
        assert!(
            flags.contains(flag) && flags.contains("--process-timeout 300"),
            "{told}"
        );
    }
}

#[test]
fn the_first_failure_hides_no_other_need_and_a_good_run_gets_no_advice() {
    let body = "Have a subagent run `npm install -g tea`, and then `npx husky init`.";
    let project = Project::new()
        .file("a/SKILL.md", &manifest("a", body))
        .file(
            "a/scripts/package.json",
            r#"{"dependencies": {"tea": "1"}}"#,
        );
    let (_, told) = attempt(&project, "run ./a --bash", bash("echo EAI_AGAIN; false"));
    assert_eq!(
        next_flags(&told),
        "--network --task --process-timeout 300 --env 'NPM_CONFIG_PREFIX=~/.npm' --allow-git-config"
    );
    assert!(
        told.contains("first run `npm install --ignore-scripts --prefix "),
        "{told}"
    );

    let server = Server::start([
        bash("grep absent /dev/null"),
        bash("echo fine"),
        says("Done."),
    ]);
    let told = server.run(&project, "run ./a --bash").stderr;
    assert!(!told.contains("--"), "{told}");
}

#[test]
fn a_file_in_the_users_home_is_read_or_written_at_the_second_try() {
    let write = |path: &str| calls("Write", json!({ "file_path": path, "content": "new" }));
    let (config, notes) = (".kube/config", ".claude/CLAUDE.md");
    for (call, flag, granted) in [
        (
            bash("test -f ~/.kube/config && cat ~/.kube/config || :"),
            "--readable",
            ".kube",
        ),
        (
            bash("kubectl() { cat $HOME/.ku*/c* 2>&-; }; kubectl get pods"),
            "--readable",
            ".kube",
        ),
        (
            calls("Read", json!({ "file_path": "~/.kube/config" })),
            "--readable",
            config,
        ),
        (bash("echo new > ~/.claude/CLAUDE.md"), "--writable", notes),
        (
            bash("mkdir -p ~/.claude; echo new > ~/.claude/CLAUDE.md"),
            "--writable",
            notes,
        ),
        (write("~/.claude/CLAUDE.md"), "--writable", notes),
    ] {
        let project = Project::new()
            .file("home/.kube/config", "old")
            .file("home/.claude/CLAUDE.md", "old");
        let (line, home) = ("ask go --bash --edit", project.path().join("home"));
        let (result, told) = attempt(&project, line, call.clone());
        let flags = format!("{flag} {}", home.join(granted).display());
        assert!(
            next_flags(&told) == flags && !result.contains("\nold"),
            "{told}"
        );

        let (result, told) = attempt(&project, &format!("{line} {flags}"), call);
        let is_written = fs::read_to_string(home.join(notes)).unwrap().trim() == "new";
        assert!(result.ends_with("old") || is_written, "{result}");
        assert!(!told.contains("missing"), "{told}");
    }

    // `--writable` would make a folder of a missing file, and must not open what starts programs.
    for (path, advice) in [
        ("~/.tearc", "create that file"),
        ("~/.bashrc", "is not advised"),
    ] {
        let (_, told) = attempt(
            &Project::new().file("home/a", ""),
            "ask go --edit",
            write(path),
        );
        assert!(
            told.contains(advice) && next_flags(&told).is_empty(),
            "{told}"
        );
    }
}

#[test]
fn a_skills_store_in_the_home_is_advised_and_a_programs_own_state_is_not() {
    let project = Project::new()
        .file(
            "a/SKILL.md",
            &manifest("a", "Clones go to `~/.cache/pots/<name>`."),
        )
        .file("a/go.sh", "mkdir -p $HOME/.cache/pots; git clone $1");
    let script =
        "cd; mkdir -p .local/share/uv; echo a > .local/share/uv/a; echo 'uv: dns error'; false";
    let (_, told) = attempt(&project, "run ./a --bash --workspace a", bash(script));
    let store = project.path().join("home/.cache/pots");
    assert_eq!(
        next_flags(&told),
        format!("--network --writable {}", store.display())
    );
}

#[test]
fn the_file_tools_change_what_a_process_made_in_tmp_and_follow_no_link_out() {
    let project = Project::new().file("outside/a", "old");
    let out = project.path().join("outside");
    let write = |path: &str| calls("Write", json!({ "file_path": path, "content": "new" }));
    let server = Server::start([
        bash(&format!(
            "cd $TMPDIR; mkdir pot; echo old > pot/a; ln -s {} pot/out",
            out.display()
        )),
        write("/tmp/pot/a"),
        write("/tmp/pot/b"),
        write("/tmp/pot/out/a"),
        bash("cat $TMPDIR/pot/[ab]"),
        says("done"),
    ]);
    server.run(&project, "ask go --bash --edit");
    assert!(tool_results(&server, 6)[4].ends_with("newnew"));
    assert_eq!(fs::read_to_string(out.join("a")).unwrap(), "old");
}

#[test]
fn the_sessions_home_is_never_advised_since_the_next_run_has_another() {
    let mut turn = 0;
    let server = include_skill_testing::Server::start(move |exchange| {
        let last = exchange.request.body["messages"]
            .as_array()
            .unwrap()
            .last()
            .unwrap();
        let home = last["content"].as_str().unwrap().lines().last().unwrap();
        turn += 1;
        let message = match turn {
            1 => bash("echo $HOME"),
            2 => calls(
                "Write",
                json!({ "file_path": format!("{home}/tea/a"), "content": "a" }),
            ),
            _ => says("done"),
        };
        let choice = json!({ "message": message, "finish_reason": "stop" });
        exchange.json(200, "", &json!({ "model": "m", "choices": [choice] }));
    });
    let project = Project::new().file("home/a", "");
    let line = format!(
        "ask go --bash --edit --model openai/m --base-url {}",
        server.url()
    );
    let flags = format!("--writable {}", project.path().join("home/tea").display());
    assert_eq!(next_flags(&project.line(&line).stderr), flags);
}

#[test]
fn what_is_installed_for_the_session_runs_and_other_installs_get_advice() {
    let script = "for place in ~/.local ~/.npm; do mkdir -p $place/bin $place/lib; echo a > $place/lib/a; done
        echo 'echo tea' > ~/.local/bin/own-tea; echo 'echo pot' > ~/.npm/bin/own-pot; chmod +x ~/.[ln]*/bin/*
        mkdir $TMPDIR/v; echo a > $TMPDIR/v/pyvenv.cfg; own-tea; own-pot";
    let (result, told) = attempt(&Project::new(), "ask go --bash", bash(script));
    assert!(
        result.ends_with("tea\npot") && !told.contains("deleted"),
        "{result}{told}"
    );

    let project = Project::new()
        .file("a/SKILL.md", &manifest("a", "A."))
        .file("a/b", "");
    for (script, advice) in [
        ("false # npm install -g tea", "NPM_CONFIG_PREFIX"),
        ("false # apt-get install tea", "install them yourself"),
        ("mkdir $SKILL_DIR/.venv", "the skill's folder is read-only"),
    ] {
        let (_, told) = attempt(&project, "run ./a --bash --network", bash(script));
        assert!(
            told.contains(advice) && !told.contains("--writable"),
            "{told}"
        );
    }
}

#[test]
fn the_network_comes_with_the_certificates_that_the_user_trusts() {
    let project = Project::new().file("authority", "trusted");
    for (line, has_them) in [("ask go --bash", false), ("ask go --bash --network", true)] {
        let server = Server::start([bash("cat $NODE_EXTRA_CA_CERTS"), says("done")]);
        let mut command = project.command(&server.flags(line));
        command
            .env("NODE_EXTRA_CA_CERTS", project.path().join("authority"))
            .output()
            .unwrap();
        assert_eq!(tool_results(&server, 2)[0].contains("trusted"), has_them);
    }
}

#[test]
fn advice_is_short_and_narrow() {
    let script = "git init -q ~/clone; mkdir -p ~/.config/tea; echo a > ~/.config/tea/a";
    let (_, told) = attempt(&Project::new(), "ask go --bash", bash(script));
    assert!(
        told.contains(": ~/.config/tea/a, ~/clone/.git/") && told.matches(".git/").count() == 1,
        "{told}"
    );
    assert!(told.contains("home/.config/tea`"), "{told}");

    let project = Project::new().file("a/SKILL.md", &manifest("a", "!`date` and !`pwd`"));
    let ran = Server::start([says("done")]).run(&project, "run ./a");
    assert_eq!(ran.stderr.matches("not run").count(), 1, "{}", ran.stderr);
    let ran = project.run(&["run", "./a", "--dry-run"]);
    assert_eq!((ran.stdout + &ran.stderr).matches("model: ").count(), 1);
}

#[test]
fn the_model_knows_the_limits_and_the_user_hears_of_each_once() {
    let short = calls("Bash", json!({ "command": "sleep 20", "timeout": 50 }));
    let (result, told) = attempt(&Project::new(), "ask go --bash", short);
    assert!(
        result.ends_with("timed out") && !told.contains("missing"),
        "{told}"
    );

    let long = || calls("Bash", json!({ "command": "sleep 20", "timeout": 600_000 }));
    let server = Server::start([long(), long(), says("done")]);
    let ran = server.run(&Project::new(), "ask go --bash --process-timeout 0.05");
    assert!(
        server
            .request()
            .to_string()
            .contains("killed after 50ms, and what it started ends with it. It has no network")
    );
    assert_eq!(ran.stderr.matches("`--process-timeout`").count(), 1);

    let ran = Server::start([long()]).run(&Project::new(), "ask go --bash --timeout 0.3");
    assert!(
        ran.code == 1 && ran.stderr.contains("raise `--timeout`"),
        "{}",
        ran.stderr
    );
}

#[test]
fn files_in_tmp_and_home_are_named_and_can_be_kept() {
    let project = Project::new().file("tmp/keep", "");
    let run = |flags: &str| {
        let server = Server::start([
            bash("mkdir ~/.cache ~/tool; echo made | tee $TMPDIR/report.md ~/.cache/x ~/tool/note"),
            says("done"),
        ]);
        let line = format!("ask go --bash{flags}");
        let output = project
            .command(&server.flags(&line))
            .env("TMPDIR", project.path().join("tmp"))
            .output();
        String::from_utf8(output.unwrap().stderr).unwrap()
    };
    let told = run("");
    assert!(
        told.contains(": /tmp/report.md, ~/tool/note; ")
            && told.contains("`--keep-tmp`")
            && told.contains("home/tool`"),
        "{told}"
    );
    let told = run(" --keep-tmp");
    let folder = told
        .split("are kept in ")
        .nth(1)
        .unwrap()
        .split(',')
        .next()
        .unwrap();
    assert_eq!(
        fs::read_to_string(format!("{folder}/tmp/report.md")).unwrap(),
        "made\n"
    );
}

#[test]
fn a_path_loads_leniently_and_what_is_ignored_is_named() {
    let project = Project::new()
        .file(
            "plugin/skills/a/SKILL.md",
            &manifest("other", "See [it](gone.md)."),
        )
        .file("plugin/hooks/hooks.json", "{}")
        .file(".claude/agents/critic.md", "")
        .file(
            "loose/SKILL.md",
            "---\nname: loose\ndescription: L.\nallowed-tool: Read\n---\nL.",
        );
    let ran = project.run(&["run", "plugin/skills/a", "--dry-run"]);
    assert!(
        ran.code == 0 && ran.stderr.lines().count() == 3,
        "{}",
        ran.stderr
    );
    for part in ["2 lint warnings", "hooks/hooks.json", "agents/critic.md"] {
        assert!(ran.stderr.contains(part), "{}", ran.stderr);
    }
    let ran = project.run(&["run", "./loose", "--dry-run"]);
    assert!(
        ran.code == 1 && ran.stderr.contains("without that restriction"),
        "{}",
        ran.stderr
    );
}

#[test]
fn installed_packages_are_seen_read_only_and_a_linked_program_runs() {
    let project = Project::new()
        .file("a/SKILL.md", &manifest("a", "A."))
        .file(
            "a/scripts/go.sh",
            "cat $SKILL_DIR/scripts/node_modules/m; own; linked; touch $SKILL_DIR/.venv/x",
        )
        .file("a/scripts/node_modules/m", "module\n")
        .file("a/.venv/bin/own", "#!/bin/sh\necho own")
        .file(
            "global/node_modules/p/cli",
            "#!/bin/sh\ncat $(dirname $(readlink -f $0))/../q/lib",
        )
        .file("global/node_modules/q/lib", "linked")
        .file("programs/keep", "");
    for program in ["a/.venv/bin/own", "global/node_modules/p/cli"] {
        fs::set_permissions(
            project.path().join(program),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
    }
    symlink(
        "../global/node_modules/p/cli",
        project.path().join("programs/linked"),
    )
    .unwrap();
    let server = Server::start([
        calls(
            "run_skill_script",
            json!({ "skill": "a", "path": "scripts/go.sh" }),
        ),
        says("done"),
    ]);
    let path = format!("{}/programs:/usr/bin:/bin", project.path().display());
    project
        .command(&server.flags("run ./a"))
        .env("PATH", path)
        .output()
        .unwrap();
    assert!(!server.request().to_string().contains("node_modules"));
    let result = tool_results(&server, 1).remove(0);
    assert!(
        result.starts_with("Error: exit code 1\nstdout:\nmodule\nown\nlinked\n"),
        "{result}"
    );
    assert!(!project.path().join("a/.venv/x").exists());
}

#[test]
fn git_gets_the_users_name_and_nothing_else_of_their_settings() {
    let settings = "[user]\nname = \"A \\\"B\\\" C\"\nemail = a@b.test\nsigningkey = K\n[commit]\ngpgsign = true\n";
    let project = Project::new().file("home/.gitconfig", settings);
    let script = "git init -q; git commit -q --allow-empty -m a; git log --format='%an %ce'; git config user.signingkey";
    let (result, _) = attempt(&project, "ask go --bash", bash(script));
    assert!(
        result.starts_with("Error: exit code 1\nstdout:\nA \"B\" C a@b.test"),
        "{result}"
    );
}

#[test]
fn a_resumed_session_says_which_flags_it_had_and_gains_none() {
    let project = Project::new()
        .file("a/SKILL.md", &manifest("a", "A."))
        .file("work/keep", "");
    let first = "run ./a --session s.json --bash --workspace work --env PLAIN=hunter2";
    Server::start([says("one")]).run(&project, first);
    assert!(
        !Server::start([says("two")])
            .run(&project, first)
            .stderr
            .contains("the session had")
    );
    assert!(
        !fs::read_to_string(project.path().join("s.json"))
            .unwrap()
            .contains("hunter2")
    );

    let (result, told) = attempt(&project, "ask go --session s.json", bash("true"));
    let root = project.path().canonicalize().unwrap();
    let had = format!(
        "had `--bash --workspace {0}/work --env PLAIN --skills {0}/a`",
        root.display()
    );
    assert!(
        told.contains(&had) && result.contains("no tool named"),
        "{told}"
    );
}

fn with_input(mut command: Command, input: &str) {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_dash_reads_the_prompt_and_a_terminal_can_be_asked() {
    let (project, server) = (Project::new(), Server::start([says("done")]));
    with_input(
        project.command(&server.flags("ask -")),
        "\u{feff}From a pipe.\r\n",
    );
    let request = server.request();
    assert_eq!(request["messages"][0]["content"], "From a pipe.");
    assert!(!request.to_string().contains("AskUserQuestion"));

    let options = json!([{ "label": "Green" }, { "label": "Black" }]);
    let questions = json!([{ "question": "Tea?", "header": "Tea", "options": options }, { "question": "Milk?", "options": options }]);
    let server = Server::start([
        calls("AskUserQuestion", json!({ "questions": questions })),
        says("done"),
    ]);
    let mut terminal = Command::new("python3");
    terminal.args([
        "-c",
        "import pty, sys; sys.exit(pty.spawn(sys.argv[1:]))",
        env!("CARGO_BIN_EXE_include-skill"),
    ]);
    terminal
        .args(server.flags("ask go --no-stream"))
        .current_dir(project.path())
        .env("HOME", project.path());
    with_input(terminal, "2\noat\n");
    assert_eq!(
        tool_results(&server, 2),
        ["\"Tea?\": Black\n\"Milk?\": oat"]
    );
}
