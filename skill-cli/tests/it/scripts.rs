//! `check --scripts`, with the real interpreters.

use include_skill_testing::lacks;

use crate::command::Project;

fn lacks_interpreters() -> bool {
    lacks("python3") || lacks("bash") || lacks("node")
}

fn project(scripts: &[(&str, &str)]) -> Project {
    let manifest = "---\nname: tea\ndescription: Brews tea.\n---\nBoil.\n";
    let project = Project::new().file("tea/SKILL.md", manifest);
    let add =
        |project: Project, (path, text): &(&str, &str)| project.file(&format!("tea/{path}"), text);
    scripts.iter().fold(project, add)
}

#[test]
fn each_interpreter_gives_the_place_of_its_fault() {
    if lacks_interpreters() {
        return;
    }
    let project = project(&[
        ("a.py", "é = 1\r\nif é = 2:\r\n    pass\r\n"),
        ("b.sh", "echo on\n  done\n"),
        ("c.js", "import os from 'os';\nconst a = = 1;\n"),
        ("d", "#!/usr/bin/env bash\nif true; then\n"),
        ("e.cjs", "let a = 1;\nexport default a;\n"),
    ]);
    let ran = project.run(&["check", "--scripts", "--format", "json", "tea"]);
    let place = |it: &serde_json::Value| {
        let file = it["file"].as_str().unwrap();
        format!(
            "{} {file}:{}:{}",
            it["rule"].as_str().unwrap(),
            it["line"],
            it["column"]
        )
    };
    let rows = ran.rows();
    let found: Vec<_> = rows[0]["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(place)
        .collect();
    let places = ["a.py:2:4", "b.sh:2:3", "c.js:2:11", "d:2:1", "e.cjs:2:1"];
    assert_eq!(
        found,
        places.map(|place| format!("script_syntax tea/{place}"))
    );
    assert_eq!(project.run(&["check", "-D", "strict", "tea"]).code, 0);
    assert_eq!(
        project
            .run(&["check", "-D", "strict", "--scripts", "tea"])
            .code,
        1
    );
}

#[test]
fn no_script_runs_and_nothing_is_written() {
    if lacks_interpreters() {
        return;
    }
    let project = project(&[
        ("a.py", "\u{feff}open('ran', 'w')\n"),
        ("b.sh", "shopt -s extglob\ntouch ran !(x)\n"),
        ("c.js", "require('fs').writeFileSync('ran', '');\n"),
        ("d.js", "await import('./c.js');\n"),
        ("templates/e.py", "{{ body }} =\n"),
    ]);
    let mut command = project.command(&["check", "--scripts", "-D", "strict", "tea"]);
    command
        .env("BASH_ENV", "tea/b.sh")
        .env("NODE_OPTIONS", "--require ./tea/c.js");
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let count = |folder| {
        std::fs::read_dir(project.path().join(folder))
            .unwrap()
            .count()
    };
    assert_eq!((count(""), count("tea")), (1, 6));
}

#[test]
fn a_missing_interpreter_is_named() {
    let project = project(&[("a.py", "("), ("b.py", ""), ("c.mjs", "(")]);
    let mut command = project.command(&["check", "--scripts", "tea"]);
    let output = command.env("PATH", project.path()).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        said.contains("`python` is missing from PATH, which leaves 2 scripts unchecked"),
        "{said}"
    );
    assert!(
        said.contains("`node` is missing") && !said.contains("bash"),
        "{said}"
    );
}
