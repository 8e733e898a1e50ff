//! The parts of the docs that are made from the code.

use include_skill_format::lint::{Group, Lint};
use include_skill_format::places::paths::slashed;

const INTRODUCTION: &str = "\
# Lints

<!-- Made from skill-format/src/lint. To write it again: UPDATE_DOCS=1 cargo test docs -->

```sh
include-skill check skills -D strict -A outside_link -W pedantic
include-skill explain outside_link    # prints its entry of this page
```

Set levels with `-A`, `-W` and `-D`, with `allow(..)`, `warn(..)` and `deny(..)` in the macros or on a `Loader`, or
in the [package's settings][checking#package-settings]. Each takes a lint or a group, and a lint's own level beats
its group's. What counts “only by name” is reported where a level is set for that very lint.

Two more names stand for whatever would warn:

| Level | Fails on |
|---|---|
| `deny(strict)` | Every warning, those of future lints too. Use it for your own skills |
| `deny(warnings)` | The warnings of `correctness`, `suspicious` and `pedantic`. Those groups gain no lints, so an update never breaks such a build |

`allow(warnings)` silences every warning.

## Allowing one finding

A comment allows a lint on its own line or, if it stands alone, on the next line or fenced block:

```markdown
<!-- include-skill: allow(outside_link) -->
The [contributing guide](../../CONTRIBUTING.md) has the rules for this repository.
```

In a script or in the frontmatter, write `# include-skill: allow(..)` or `// include-skill: allow(..)`.
No comment allows hidden text, an invalid field or an error of the group `fatal`.
";

#[test]
fn the_lints_page_is_current() {
    let mut page = INTRODUCTION.to_owned();
    for group in Group::ALL {
        page += &format!(
            "\n## `{}`: {}\n\n| Lint | When | Fix |\n|---|---|---|\n",
            group.name(),
            group.default_text()
        );
        for lint in Lint::ALL.iter().filter(|it| it.group() == group) {
            page += &format!(
                "| `{}` | {} | {} |\n",
                lint.name(),
                lint.reason(),
                lint.fix()
            );
        }
    }
    page += "\n[checking#package-settings]: checking.md#package-settings\n";
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write("docs/lints.md", &page).unwrap();
    }
    assert!(
        std::fs::read_to_string("docs/lints.md").unwrap() == page,
        "run `UPDATE_DOCS=1 cargo test docs`"
    );
}

#[test]
fn the_readme_shows_a_real_skill_and_its_real_error() {
    let read = |path: &str| std::fs::read_to_string(path).unwrap();
    let readme = read("README.md");
    assert!(readme.contains(&read("tests/fixtures/readme/release-notes/SKILL.md")));
    let report = include_skill::Loader::new().check("tests/fixtures/readme/release-notes");
    let error = report.diagnostics()[0]
        .to_string()
        .replace("tests/fixtures/readme", "skills");
    // rustc writes the level itself, and indents what follows.
    let error = error
        .replacen("error[dead_link]:", "error: [dead_link]", 1)
        .replace('\n', "\n       ");
    assert!(readme.contains(&error), "{error}");
}

/// The first fence of `page` that has this label.
fn fence<'a>(page: &'a str, label: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("```{label}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

/// The error once `tally count --distinct` has been renamed, as a page shows it.
fn drift(skills: &std::path::Path) -> String {
    use clap::{Command, arg};
    let count = Command::new("count").args([arg!(<text>), arg!(--"distinct-only")]);
    let program = Command::new("tally").subcommand(count);
    let verifier = include_skill::verify::Verifier::load(skills).unwrap();
    let error = verifier.command(program).check().unwrap_err().to_string();
    let error = error.replace(&slashed(skills), "skills");
    format!("```text\n{error}\n```")
}

#[test]
fn the_readme_shows_the_real_error_of_a_renamed_flag() {
    let readme = std::fs::read_to_string("README.md").unwrap();
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("tally")).unwrap();
    std::fs::write(
        root.path().join("tally/SKILL.md"),
        fence(&readme, "markdown"),
    )
    .unwrap();
    let error = drift(root.path());
    assert!(readme.contains(&error), "{error}");
}

#[test]
fn the_tutorial_shows_real_errors_and_ends_with_a_clean_skill() {
    let page = std::fs::read_to_string("docs/tutorial.md").unwrap();
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("tally");
    let write = |path: &str, text: &str| {
        std::fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.join(path), text).unwrap();
    };

    write("SKILL.md", fence(&page, "markdown"));
    let report = include_skill::Loader::new().check(&folder);
    let error = report.diagnostics()[0].to_string();
    let error = error.replace(&slashed(root.path()), "skills");
    assert_eq!(error.replace('\\', "/"), fence(&page, "text").trim_end());

    write("references/words.md", "A word is any text between blanks.");
    write("evals/evals.json", fence(&page, "json"));
    let report = include_skill::Loader::new().check(&folder);
    assert!(report.diagnostics().is_empty(), "{report:?}");
    let error = drift(root.path());
    assert!(page.contains(&error), "{error}");
}
