//! The macros. Each hands `$crate` to a procedural macro, so a renamed dependency works.

/// Checks a skill's folder at build time, and embeds it as a [`Skill`](crate::Skill).
///
/// The path names a `SKILL.md` or its folder. It is relative to the calling file, as for
/// `include_str!`, or starts with `$CARGO_MANIFEST_DIR` or `$OUT_DIR`. The result is a constant
/// expression.
///
/// ```
/// use include_skill::{Skill, include_skill};
///
/// static EXAMPLE: Skill = include_skill!("../skills/example-skill/SKILL.md");
///
/// let script = EXAMPLE.resource("scripts/hello.py").unwrap();
/// assert!(script.is_executable());
/// ```
///
/// # Options
///
/// | Option | Does |
/// |---|---|
/// | `allow(..)`, `warn(..)`, `deny(..)` | Set the level of lints, of groups, or of every warning: `deny(strict)` |
/// | `exclude("glob", ..)` | Leave out files and folders, by their path in the skill |
/// | `include("glob", ..)` | Keep junk, secrets or outside links, which are otherwise left out |
/// | `target(claude, ..)` | Also report what a store or an agent would refuse or change |
/// | `doctests` | Make each `rust` fence of the skill a doctest of your library |
/// | `stamp_version` | Write your crate's version into the embedded skill's `metadata` |
///
/// ```
/// let skill = include_skill::include_skill!(
///     "../skills/example-skill",
///     deny(long_body),
///     allow(dead_link, missing_resource),
///     exclude("scripts/**"),
/// );
/// assert!(skill.resource("scripts/hello.py").is_none());
/// ```
///
/// Levels and globs can also stand [in `Cargo.toml`](crate::guide::checking#package-settings).
/// `include-skill explain` lists the lints. Warnings appear as uses of a deprecated item, the only
/// way a macro can warn on stable Rust.
///
/// # Rebuilds
///
/// Editing or removing a file of the skill rebuilds the crate. Cargo notices an *added* file only
/// if a `build.rs` prints `cargo::rerun-if-changed=skills`, and never notices a `chmod`. Each
/// rebuild [checks the skill again](crate::guide::macros#rebuilds).
#[macro_export]
macro_rules! include_skill {
    ($($arguments:tt)*) => {
        $crate::__private::include_skill! { $crate $($arguments)* }
    };
}

/// Checks every skill under a folder at build time, and embeds them as a module.
///
/// The module has a constant for each skill, a [`SkillSet`](crate::SkillSet) called `ALL`, and a
/// struct for each skill that declares `arguments`. The path and the options are those of
/// [`include_skill!`], and the options apply to each skill. With no path, as in
/// `include_skills!(pub mod skills)`, the folder is the one that the package's
/// [settings](crate::guide::checking#package-settings) name, which is `skills` by default.
///
/// ```
/// include_skill::include_skills!(pub mod skills = "../skills", deny(warnings));
///
/// # fn main() {
/// assert_eq!(skills::ALL.get("triage-issue"), Some(&skills::TRIAGE_ISSUE));
///
/// let typed = skills::TriageIssue { issue_number: 42, repository: "octo/repo" };
/// let untyped = skills::TRIAGE_ISSUE.call().arg("issue_number", 42).arg("repository", "octo/repo");
/// assert_eq!(typed.call(), untyped);
/// # }
/// ```
///
/// # Item names
///
/// | Skill | Constant | Struct | Rule |
/// |---|---|---|---|
/// | `triage-issue` | `TRIAGE_ISSUE` | `TriageIssue` | |
/// | `type` | `TYPE` | `Type` | |
/// | `2048` | `_2048` | `_2048` | A leading digit gets `_` before it |
/// | `all` | `ALL_` | `All` | A name that is taken gets `_` after it |
/// | `self` | `SELF` | `Self_` | |
/// | `緑茶` | `緑茶` | `緑茶` | Letters of any script stay |
/// | `x²` | `XU00B2` | `XU00B2` | What no identifier can hold becomes its code point |
///
/// An argument's field has `_` for `-`. A keyword is a raw identifier (`r#type`), but for `self`,
/// `Self`, `super` and `crate`, which get `_` after them. Two names that give one item are an error.
#[macro_export]
macro_rules! include_skills {
    ($($arguments:tt)*) => {
        $crate::__private::include_skills! { $crate $($arguments)* }
    };
}

/// Embeds a Markdown file as a string literal, usable in `concat!`.
///
/// The path is as for [`include_skill!`]. Unlike `include_str!`, this drops a byte order mark and
/// gives LF line ends, so a checkout on Windows builds the same prompt.
///
/// ```
/// use include_skill::{Skill, include_markdown};
///
/// let skill = Skill::builder("closure-summary", "Summarize how an incident was closed out.")
///     .instructions(concat!("Three bullets.\n\n", include_markdown!("../skills/severity-triage/rubric.md")))
///     .build()?;
/// assert!(skill.instructions().contains("critical"));
/// # Ok::<(), include_skill::Error>(())
/// ```
#[macro_export]
macro_rules! include_markdown {
    ($($arguments:tt)*) => {
        $crate::__private::include_markdown! { $($arguments)* }
    };
}
