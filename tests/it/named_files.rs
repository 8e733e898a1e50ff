//! Files that a text names without a link, and what only looks like one.

use include_skill::Loader;

use crate::scratch::{Tea, faults, source};

const FILES: [&str; 8] = [
    "config/black.yaml",
    "references/black.md",
    "references/green tea.md",
    "rules/pouring.md",
    "scripts/pour.py",
    "assets/cup.png",
    "serving.md",
    "templates/menu.html",
];

fn with_files(body: &str) -> Tea {
    let tea = Tea::new("", body);
    FILES.iter().fold(tea, |tea, path| tea.file(path, ""))
}

#[test]
fn a_missing_file_is_found_however_it_is_written() {
    for (body, path) in [
        ("Read `references/white.md` first.", "references/white.md"),
        ("- **references/white.md** - times", "references/white.md"),
        (
            "The times are in references/white.md.",
            "references/white.md",
        ),
        ("| White | _references/white.md_ |", "references/white.md"),
        ("@references/white.md", "references/white.md"),
        ("詳細はreferences/white.mdを参照", "references/white.md"),
        ("See `references/白茶.md`.", "references/白茶.md"),
        ("See `references/white tea.md`.", "references/white tea.md"),
        ("See references/white\\_tea.md.", "references/white_tea.md"),
        ("Open `references\\white.md`.", "references/white.md"),
        (
            "Full examples live in `references/white.md`.",
            "references/white.md",
        ),
        ("Copy `assets/pot.png` to the menu.", "assets/pot.png"),
        ("<img src=\"assets/pot.png\">", "assets/pot.png"),
        ("Run `./scripts/boil.sh --now`.", "scripts/boil.sh"),
        ("Run `scripts/boil`.", "scripts/boil"),
        ("Follow `rules/steeping.md`.", "rules/steeping.md"),
        ("Fill in `templates/bill.html`.", "templates/bill.html"),
        ("Run `sh {baseDir}/tools/boil.sh`.", "tools/boil.sh"),
        ("Run `sh \"$SKILL_DIR\"/boil.sh`.", "boil.sh"),
        ("Run `sh ${CLAUDE_SKILL_DIR}/boil.sh`.", "boil.sh"),
        ("Run `python <skill-dir>/boil.py`.", "boil.py"),
        ("Run `sh ~/.claude/skills/tea/boil.sh`.", "boil.sh"),
        ("For the details, see brewing.md.", "brewing.md"),
        ("Load `brewing.md` from this skill.", "brewing.md"),
        (
            "Use `config/white.yaml` or `config/black.yaml`.",
            "config/white.yaml",
        ),
        ("Read `{baseDir}/data/teas.json`.", "data/teas.json"),
        ("Use SERVING.md.", "SERVING.md"),
        ("Run `python pours.py`.", "pours.py"),
    ] {
        let report = with_files(body).check();
        assert_eq!(faults(&report), ["missing_file:5"], "{body}");
        let message = report.diagnostics()[0].message();
        assert!(message.starts_with(&format!("`{path}`")), "{message}");
    }
}

#[test]
fn examples_output_and_the_users_files_are_passed_over() {
    for body in [
        "Edit `src/main.rs`, `Cargo.toml` and `README.md`. See CLAUDE.md.",
        "Fetch https://example.com/scripts/get.sh and example.com/references/a.md.",
        "Read `references/<leaf>.md`, `references/{leaf}.md`, `references/*.md` or `references/a_*.md`.",
        "Name a file, e.g. `references/oolong.md`. For example, `scripts/stir.py`.",
        "Try `scripts/your_script.py` or `references/phaseN.md`.",
        "Write the result to `references/result.md`, and create `scripts/stir.py`.",
        "Run your project's `scripts/build.sh`, or `scripts/test.sh` in the repository.",
        "Read `references/local.md` if it exists.",
        "```yaml\nrun: scripts/deploy.sh\n```",
        "```sh\ngit clone kettle\n./scripts/install.sh\n```",
        "```sh\npython scripts/pour.py --input assets/order.json > assets/bill.txt\n```",
        "**scripts/deploy.sh:**\n\n```sh\necho\n```",
        "Logs go to `{baseDir}/logs/today.txt`, and settings to `.tea-skills/tea/EXTEND.md`.",
        "Read black.md and `references/green tea.md`. We use Node.js.",
        "Run `python SCRIPTS/pour.py` or `python scripts/SCRIPT.py`.",
        "Some examples:\n\n- `scripts/stir.py`\n- `references/oolong.md`",
        "See serving.md.\n\n| Report | `tasting.md` |",
        "Create `plan.md`. Later, see `plan.md`.",
    ] {
        assert_eq!(faults(&with_files(body).check()), [""; 0], "{body}");
    }
}

#[test]
fn asides_plans_and_files_that_the_user_makes_are_passed_over() {
    for body in [
        "Times vary (they came from `references/white.md`).",
        "Planned:\n\n- `references/white.md`",
        "It was ported from the shop's own `scripts/stir.py`.",
        "Read `config/pot.yaml`, beside `config/black.yaml`.",
        "Orders are kept in `{baseDir}/scripts/orders.db`.",
        "Read MENU.md, and then serving.md.",
    ] {
        let tea = with_files(body).file("config/pot.example.yaml", "");
        assert_eq!(faults(&tea.check()), [""; 0], "{body}");
    }
    for body in [
        "See tasting-notes.md.",
        "The shop is stocked by `scripts/stock.py`.",
        "Edit `src/menu.rs`, and run `scripts/stock.py`.",
        "- `assets/logo.png`",
    ] {
        assert_eq!(faults(&Tea::new("", body).check()), [""; 0], "{body}");
    }
}

#[test]
fn a_reference_counts_only_where_it_sends_the_reader_into_the_skills_folders() {
    let check = |text| faults(&with_files("Boil.").file("references/a.md", text).check());
    for text in ["Follow `rules/steeping.md`.", "Run `sh scripts/boil.sh`."] {
        assert_eq!(check(text), ["missing_file:1"], "{text}");
    }
    for text in [
        "A shop might keep `rules/steeping.md`.",
        "See `workflows/steeping.md`.",
        "See steeping.md.",
        "```sh\nsh scripts/boil.sh\n```",
    ] {
        assert_eq!(check(text), [""; 0], "{text}");
    }
}

#[test]
fn comments_and_the_projects_commands_are_passed_over() {
    let with_script = |around: &str, script| with_files(&around.replace("SCRIPT", script)).check();
    for around in [
        "<!-- Made by SCRIPT -->",
        "<!--\nRun\n\n`SCRIPT` after an edit.\n-->",
        "[//]: # (run SCRIPT again)",
        "```sh\n# The list comes from SCRIPT\nls # as SCRIPT does\n```",
        "```sh\nnpm test\npython SCRIPT\ndocker compose up\n```",
        "- `make lint`\n- `uv run pytest`\n- `python SCRIPT`",
    ] {
        assert_eq!(
            faults(&with_script(around, "scripts/stir.py")),
            [""; 0],
            "{around}"
        );
    }
    for around in [
        "<!-- a --> Run `SCRIPT`. <!-- b -->",
        "Start with `<!--`, and run `SCRIPT`. -->",
        "```sh\nnpm test\npython scripts/pour.py\npython SCRIPT\nmake all\n```",
        "```sh\npnpm install\nmake install\npython SCRIPT\n```",
        "- `make lint`\n- `pytest`\n\nRun `python SCRIPT`.",
    ] {
        assert_eq!(
            faults(&with_script(around, "scripts/stir.py")).len(),
            1,
            "{around}"
        );
    }
}

#[test]
fn a_folder_that_the_skill_makes_is_not_missing() {
    let tea = || with_files("Run `sh {baseDir}/driver/bin/test.sh`.");
    assert_eq!(faults(&tea().check()), ["missing_file:5"]);
    for (path, text) in [
        ("scripts/setup.py", "TARGET = HERE / 'driver'"),
        ("scripts/first.sh", "git clone \"$URL\" \"$HERE/driver\""),
        ("references/start.md", "Download it into `driver/`."),
    ] {
        assert_eq!(faults(&tea().file(path, text).check()), [""; 0], "{text}");
    }
}

#[test]
fn a_script_of_the_repository_is_not_missing_and_the_help_says_who_else_has_a_file() {
    let helps = |tea: &Tea| {
        Vec::from_iter(
            tea.check()
                .diagnostics()
                .iter()
                .map(|it| it.help().to_owned()),
        )
    };
    let tea = with_files(
        "Run `sh scripts/boil.sh`, `sh {baseDir}/scripts/boil.sh` and `sh scripts/rinse.sh`.",
    )
    .file("../scripts/boil.sh", "");
    assert_eq!(helps(&tea).len(), 3);
    let tea = tea.file("../.git/HEAD", "").file("../cups/SKILL.md", "");
    let [above, beside] = &helps(&tea.file("../cups/scripts/rinse.sh", ""))[..] else {
        panic!("two findings are left");
    };
    assert!(above.contains("`../scripts/boil.sh`"), "{above}");
    assert!(beside.starts_with("the sibling `cups` has it"), "{beside}");
}

#[test]
fn a_file_may_go_with_its_folder() {
    for body in [
        "Times are in `references/times.md`.",
        "Run `sh scripts/boil.sh`.",
        "See `templates/menu.md`.",
    ] {
        assert_eq!(
            faults(&Tea::new("", body).check()),
            ["missing_file:5"],
            "{body}"
        );
    }
    let upstream = "Clone the kettle repository, and run `scripts/boil.sh`.";
    assert_eq!(faults(&Tea::new("", upstream).check()), [""; 0]);
}

#[test]
fn a_reference_names_files_from_either_folder() {
    let text = "Run `scripts/pour.py`, and see `black.md`.\nSee `references/white.md`.";
    let report = with_files("Boil.")
        .file("references/green.md", text)
        .check();
    assert_eq!(faults(&report), ["missing_file:2"]);
    assert!(
        report.diagnostics()[0]
            .file()
            .ends_with("references/green.md")
    );
}

#[test]
fn a_siblings_file_is_not_missing_where_the_text_names_the_sibling() {
    let with_water = |body| {
        with_files(body)
            .file("../water/references/hard.md", "")
            .check()
    };
    assert_eq!(
        faults(&with_water("In water, see `references/hard.md`.")),
        [""; 0]
    );
    assert_eq!(
        faults(&with_water("See `references/hard.md` from water.")),
        [""; 0]
    );
    assert_eq!(
        faults(&with_water("See `references/hard.md`.")),
        ["missing_file:5"]
    );
}

#[test]
fn a_mention_gets_one_finding_where_a_stricter_lint_has_it() {
    let tea =
        with_files("[references/a.md](references/a.md)\n${SKILL_DIR}/scripts/a.sh\n`scripts/b.sh`");
    let report = Loader::new().warn("pedantic").unwrap().check(tea.path());
    assert_eq!(
        faults(&report),
        ["dead_link:5", "missing_resource:6", "missing_mention:7"]
    );
}

#[test]
fn the_help_says_when_a_file_is_excluded_or_the_path_starts_at_the_crate() {
    let tea = with_files("See `rules/pouring.md` and [it](skills/tea/serving.md).");
    let report = Loader::new().exclude("rules").unwrap().check(tea.path());
    let [excluded, rooted] = report.diagnostics() else {
        panic!("{:?}", faults(&report));
    };
    assert!(excluded.help().contains("`exclude` leaves it out"));
    assert!(rooted.help().contains("crate's root") && rooted.help().ends_with("`serving.md`"));
}

#[test]
#[cfg(unix)]
fn a_script_needs_its_mode_only_where_it_is_run_directly() {
    let check = |front: &str, body: &str| {
        faults(
            &Tea::new(front, body)
                .file("scripts/boil.sh", "#!/bin/sh\n")
                .check(),
        )
    };
    for body in [
        "Run `./scripts/boil.sh`.",
        "`${SKILL_DIR}/scripts/boil.sh 2`",
        "Run `scripts/boil.sh --now`.",
        "```sh\ncd kitchen && \"$SKILL_DIR\"/scripts/boil.sh\n```",
    ] {
        let line = 5 + usize::from(body.starts_with("```"));
        assert_eq!(
            check("", body),
            [format!("not_executable:{line}")],
            "{body}"
        );
    }
    for body in [
        "Run `sh ./scripts/boil.sh`. It is in `./scripts/boil.sh`.",
        "```sh\nbash \\\n  ./scripts/boil.sh\nBOIL=./scripts/boil.sh\n```",
        "```sh\nchmod +x scripts/boil.sh\n./scripts/boil.sh\n```",
    ] {
        assert_eq!(check("", body), [""; 0], "{body}");
    }
    let hook = |command: &str| format!("hooks: {{Stop: [{{hooks: [{{command: {command}}}]}}]}}");
    assert_eq!(
        check(&hook("./scripts/boil.sh"), "Boil."),
        ["not_executable:4"]
    );
    assert_eq!(check(&hook("sh ./scripts/boil.sh"), "Boil."), [""; 0]);
    assert_eq!(
        check(&hook("sh, args: ['${SKILL_DIR}/gone.sh']"), "Boil."),
        ["missing_file:4"]
    );
}

#[test]
#[cfg(unix)]
fn the_prose_of_a_reference_runs_a_script_only_where_the_lint_is_named() {
    let tea = Tea::plain().file("scripts/boil.sh", "#!/bin/sh\n").file(
        "notes.md",
        "Run `./scripts/boil.sh`.\n\n```sh\n./scripts/boil.sh\n```",
    );
    assert_eq!(faults(&tea.check()), ["not_executable:4"]);
    let named = Loader::new().warn("not_executable").unwrap();
    assert_eq!(faults(&named.check(tea.path())).len(), 2);
}

#[test]
fn a_file_that_nothing_names_is_reported_on_request() {
    let files = [
        (
            "SKILL.md",
            source("", "Run `python scripts/boil.py`, and pick from `assets/`."),
        ),
        ("scripts/boil.py", "import kettle".to_owned()),
        ("scripts/kettle.py", String::new()),
        ("scripts/old.py", "# old.py".to_owned()),
        ("assets/cup.png", String::new()),
        ("LICENSE.txt", String::new()),
    ];
    assert_eq!(
        faults(&Loader::new().check_files("tea", files.clone())),
        [""; 0]
    );
    let report = Loader::new()
        .warn("unused")
        .unwrap()
        .check_files("tea", files);
    assert_eq!(faults(&report), ["unnamed_file:1"]);
    assert!(report.diagnostics()[0].file().ends_with("scripts/old.py"));
}
