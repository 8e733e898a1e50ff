//! Every lint, declared once. `explain` and the docs page are made from this table.

mod levels;

use std::fmt;

pub use self::levels::Levels;

/// How severe a [`Diagnostic`](crate::Diagnostic) is.
///
/// ```
/// # use include_skill::{Level, Loader};
/// # let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
/// # let report = Loader::new().check_files("tea", [("SKILL.md", source)]);
/// assert_eq!(report.diagnostics()[0].level(), Level::Error);
/// assert!(Level::Warning < Level::Error);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Level {
    /// The skill is still made.
    Warning,
    /// No skill is made.
    Error,
}

impl fmt::Display for Level {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

const DENY: Option<Level> = Some(Level::Error);
const WARN: Option<Level> = Some(Level::Warning);
const ALLOW: Option<Level> = None;

impl Group {
    /// The default level, in words.
    #[inline]
    pub fn default_text(self) -> &'static str {
        match self.level() {
            _ if self == Self::Fatal => "always an error",
            DENY => "denied by default",
            WARN => "warned by default",
            ALLOW => "allowed by default",
        }
    }

    /// Whether `deny(warnings)` raises its lints. These groups are closed, so that a new release
    /// breaks no build: a new lint goes into another, which only `deny(strict)` raises.
    #[inline]
    pub(crate) fn is_in_warnings(self) -> bool {
        matches!(
            self,
            Self::Fatal | Self::Correctness | Self::Suspicious | Self::Pedantic
        )
    }
}

macro_rules! lints {
    ($(
        $group:ident $group_name:literal $level:ident {
            $($lint:ident $name:literal $reason:literal $fix:literal)*
        }
    )*) => {
        /// The lints that share a default level, and can be set by one name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Group { $(#[doc = $group_name] $group,)* }

        impl Group {
            /// Every group.
            pub const ALL: [Self; [$($group_name),*].len()] = [$(Self::$group),*];

            /// The name that options use.
            #[inline]
            pub fn name(self) -> &'static str {
                match self { $(Self::$group => $group_name,)* }
            }

            /// The default level of its lints, where `None` is allowed.
            #[inline]
            pub fn level(self) -> Option<Level> {
                match self { $(Self::$group => $level,)* }
            }
        }

        /// A rule of the format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Lint { $($(#[doc = $reason] $lint,)*)* }

        impl Lint {
            /// Every lint, by group.
            pub const ALL: &[Self] = &[$($(Self::$lint,)*)*];

            /// The name that options and diagnostics use.
            #[inline]
            pub fn name(self) -> &'static str {
                match self { $($(Self::$lint => $name,)*)* }
            }

            /// The group that gives its default level.
            #[inline]
            pub fn group(self) -> Group {
                match self { $($(Self::$lint => Group::$group,)*)* }
            }

            /// When it fires, and why that matters.
            #[inline]
            pub fn reason(self) -> &'static str {
                match self { $($(Self::$lint => $reason,)*)* }
            }

            /// What to do about it.
            #[inline]
            pub fn fix(self) -> &'static str {
                match self { $($(Self::$lint => $fix,)*)* }
            }
        }
    };
}

lints! {
    Fatal "fatal" DENY {
        SkillNotFound "skill_not_found"
        "The path leads to no `SKILL.md`. Letter case counts on every system."
        "Correct the path, or rename the file to `SKILL.md`."

        UnreadableFile "unreadable_file"
        "A file cannot be embedded: a dangling link, a loop of links, a FIFO or device, no read \
         permission, or a name that is not UTF-8."
        "Mend, remove or `exclude` the file."

        InvalidEncoding "invalid_encoding"
        "`SKILL.md` is not UTF-8. A byte order mark and CRLF line ends are fine."
        "Save it as UTF-8."

        MissingFrontmatter "missing_frontmatter"
        "The frontmatter is absent, is never closed, or starts below line 1."
        "Start the file with the fields between two `---` lines."

        InvalidYaml "invalid_yaml"
        "The frontmatter is not a YAML map."
        "Write one `key: value` a line, indent with spaces, and quote values with punctuation."

        DuplicateField "duplicate_field"
        "A key appears twice in one map, and loaders disagree on which wins. A known field is the same \
         with hyphens or underscores."
        "Keep one."

        MissingField "missing_field"
        "`name` or `description` is absent, empty or not text."
        "Add the field."

        InvalidHook "invalid_hook"
        "`hooks` has the wrong shape, or a matcher is not a regex. A hook may be a guard, so none is \
         dropped silently."
        "Give each event a list of `{matcher, hooks: [{type, command, timeout}]}`."

        DuplicateSkill "duplicate_skill"
        "Two skills of one folder have the same name or Rust item. Equal copies count as one, and \
         `check` lets each plugin have its own names."
        "Rename or remove one."

        LimitExceeded "limit_exceeded"
        "The skill is past a limit that bounds a build's time and memory."
        "Move text into resources, or `exclude` large files."

        InvalidSetting "invalid_setting"
        "A value in `[package.metadata.include-skill]` has the wrong type, names no lint, or is no \
         glob. Or the baseline cannot be read."
        "Correct `Cargo.toml`."
    }
    Correctness "correctness" DENY {
        UnquotedValue "unquoted_value"
        "A top-level value on one line needs quotes: it holds `: `, starts with a backtick or `@`, or \
         looks like `[a] [b]`. Strict loaders drop the skill. If allowed, the rest of the line is the \
         value."
        "Put it in double quotes."

        TruncatedValue "truncated_value"
        "An unquoted description holds ` #word` or starts with `!word`, which YAML drops as a comment \
         or a tag."
        "Put it in double quotes."

        InvalidName "invalid_name"
        "A name is not 1 to 64 lowercase letters of any script, digits and single inner hyphens."
        "Rename the skill and its folder."

        NameMismatch "name_mismatch"
        "`name` differs from the folder's name. Some agents refuse such a skill, and others know it by \
         the folder."
        "Rename either."

        FieldTooLong "field_too_long"
        "`description` is over 1,024 characters, or `compatibility` is over 500."
        "Move the detail into the instructions."

        InvalidField "invalid_field"
        "A known optional field has the wrong type or value. If allowed, it is unset, but an invalid \
         tool list allows no tool."
        "Write it as the diagnostic shows."

        MisspelledField "misspelled_field"
        "An unknown field differs from an absent known one by letter case or, from seven letters on, by \
         one edit. `version` and `when_to_use` are not checked."
        "Correct the spelling."

        DeadLink "dead_link"
        "A link or image in `SKILL.md` names a missing Markdown file, or one under `scripts/`, \
         `references/` or `assets/`."
        "Correct the link, or add the file."

        MissingResource "missing_resource"
        "A missing file is named after `./` in a hook, or after `${SKILL_DIR}/` in the instructions, \
         where only the kinds that `dead_link` covers count."
        "Correct the path, or add the file."

        UnknownArgument "unknown_argument"
        "A `{{name}}` outside code is not among the `arguments` that the skill declares."
        "Declare or correct it. Put literal braces in a code span."

        HiddenText "hidden_text"
        "`SKILL.md` holds bidirectional overrides or isolates, or tag characters outside a flag emoji, \
         so a model reads other text than a person sees."
        "Delete the characters."

        CaseCollision "case_collision"
        "Two paths differ only by letter case, which Windows and macOS ignore."
        "Rename one."

        OutsideSymlink "outside_symlink"
        "A symbolic link leads out of the skill's folder. It is left out even if the lint is allowed."
        "Copy the file in, or name the link with `include` or `exclude`."

        UnpackagedFile "unpackaged_file"
        "From `check --package`: `cargo package` would leave out a file of the skill."
        "Cover it with Cargo's `include`, and keep it from `exclude`, `.gitignore` and any folder with \
         a `Cargo.toml`."

        PackagedSecret "packaged_secret"
        "From `check --package`: `cargo package` would publish a file among the skills whose name \
         usually holds credentials. The macros keep it only out of the program."
        "Move it away, or name it in Cargo's `exclude`."

        OutsidePackage "outside_package"
        "From `check --package`: the skill is outside the package's folder, so it is not published."
        "Move it in, or name the right package with `--manifest-path`."
    }
    Suspicious "suspicious" WARN {
        OutsideLink "outside_link"
        "A link in `SKILL.md` leaves the skill's folder, and its target is missing or does not travel \
         with the skill."
        "Move the file into the skill, or link to a URL."

        DoubtfulLink "doubtful_link"
        "A link names a missing file of a kind that may be the user's."
        "Add the file, or write the path as a code span."

        SecretFile "secret_file"
        "A file or folder has a name that usually holds credentials. It is left out even if the \
         lint is allowed."
        "Move it away or `exclude` it. If it is no secret, `include` it."

        NestedManifest "nested_manifest"
        "The skill holds a `Cargo.toml`, and `cargo package` silently drops a folder that has one."
        "Rename it, as to `Cargo.toml.template`."

        UnsupportedHook "unsupported_hook"
        "A hook has an event or handler type that the runtime does not run."
        "Use a `command` handler on a supported event, or allow it for another agent."

        IneffectiveField "ineffective_field"
        "`auto_load`, which only arms hooks, is set on a skill with none."
        "Remove the field, or add hooks."

        EmptyBody "empty_body"
        "Nothing follows the frontmatter."
        "Write instructions below the closing `---`."

        LargeSkill "large_skill"
        "The skill has over 512 files or 16 MiB, which MCP hosts may refuse."
        "`exclude` what the model does not need."

        UnwatchedFolder "unwatched_folder"
        "From `check --package`: no build script names the skills' folder, so adding a file or a \
         skill does not rebuild the crate."
        "Print `cargo::rerun-if-changed=skills` from `build.rs`."
    }
    Pedantic "pedantic" ALLOW {
        NonSpecField "non_spec_field"
        "A field is outside the open Agent Skills format, or `metadata` is nested. Some upload services \
         refuse that."
        "Keep to `name`, `description`, `license`, `compatibility`, `allowed-tools` and a flat \
         `metadata`."

        MissingMention "missing_mention"
        "A code span names a missing file under `scripts/`, `references/` or `assets/`. Many are only \
         examples."
        "Correct the path, or add the file."

        LongBody "long_body"
        "The instructions are over 500 lines, all of which enter the model's context."
        "Move detail into files under `references/`."
    }
    Evals "evals" WARN {
        InvalidEvals "invalid_evals"
        "`evals/evals.json`, or a list of triggers beside it, is no JSON list of evals, or an eval has \
         no prompt or nothing to check."
        "Correct the file, or `exclude` it if it is another tool's."

        MissingEvalFile "missing_eval_file"
        "An eval names an input, a script or a schema that the skill lacks."
        "Add the file under `evals/files/`, or correct the path."
    }

    Recordings "recordings" WARN {
        RecordedSecret "recorded_secret"
        "From the command `check`: an eval's recording holds a private key or a provider's token."
        "Revoke it, and record the eval again, which masks it."
    }
    Paths "paths" WARN {
        MissingFile "missing_file"
        "A Markdown file names a missing file of the skill, without a link. Comments, examples, output \
         and the project's files are passed over."
        "Correct the path, or add the file."

        BrokenLink "broken_link"
        "A link outside `SKILL.md` leads to no file, from its own folder or the skill's. Or any link \
         leads to a missing folder."
        "Correct the link, or add the file."

        EscapingLink "escaping_link"
        "As `outside_link`, in another Markdown file."
        "Move the file into the skill, or link to a URL."

        DeadAnchor "dead_anchor"
        "A link's `#anchor` is no heading of its target, as GitHub spells them, and no `id` or `name` \
         there."
        "Correct the anchor."
    }
    Damage "damage" WARN {
        UnclosedFence "unclosed_fence"
        "A fenced block is never closed, so what follows reads as code."
        "Close it. To show a fence inside one, give the outer more backticks."

        NotUtf8 "not_utf8"
        "A Markdown file other than `SKILL.md` is not UTF-8."
        "Save it as UTF-8."

        ConflictMarker "conflict_marker"
        "A text file holds the markers of a merge conflict, other than as code in a text about merging."
        "Resolve the conflict."

        LfsPointer "lfs_pointer"
        "A file is a Git LFS pointer."
        "Run `git lfs pull`. Cargo does not for a git dependency."

        FlattenedSymlink "flattened_symlink"
        "A file holds only a path, as git writes a symbolic link where it may not make one."
        "Set `core.symlinks` and check out again, or copy the target in."

        NotExecutable "not_executable"
        "A command or a hook runs a script that is not executable. Prose outside `SKILL.md` counts only \
         by name."
        "Run `chmod +x`, or name its interpreter."

        CrlfShebang "crlf_shebang"
        "A `#!` line ends in a carriage return, so Unix finds no such interpreter."
        "Save it with LF, and keep that with `eol=lf` in `.gitattributes`."

        WindowsName "windows_name"
        "Windows refuses a file's name, such as `aux.md` or `why?.md`."
        "Rename the file."
    }
    Exposure "exposure" WARN {
        HiddenCharacter "hidden_character"
        "As `hidden_text`, in another text file."
        "Delete the characters."

        EmbeddedSecret "embedded_secret"
        "A text file holds a private key or a provider's token that does not look made up. No \
         diagnostic shows it."
        "Revoke it, and read it from an environment variable."

        HomePath "home_path"
        "A script or a command relies on one person's home folder. Other such paths in Markdown count \
         only by name."
        "Name the skill's own files from its folder, and others from `~`."
    }
    Unused "unused" ALLOW {
        UnnamedFile "unnamed_file"
        "No text of the skill names a file or its folder."
        "Say when to use it, or remove it."
    }
    Ineffective "ineffective" WARN {
        FieldSpelling "field_spelling"
        "A field has underscores for hyphens, or the reverse. It works here, but Claude Code ignores \
         it."
        "Use the usual spelling, such as `allowed-tools`."

        JoinedTools "joined_tools"
        "One item of a list names several tools, as in `[Read Bash]`. Other agents may take them for \
         one."
        "Put commas between the tools."

        UnknownHookKey "unknown_hook_key"
        "A hook or its entry has a key that no agent reads."
        "Correct or remove it."

        IdleMatcher "idle_matcher"
        "Nothing can meet a hook's `matcher` or `if`, as with `matcher: Bash(git *)` or `mcp__server`, \
         or its event has nothing to match."
        "Match tools by name, and put conditions on their input under `if`."

        UnknownSetting "unknown_setting"
        "`[package.metadata.include-skill]` has a key that this release does not read."
        "Correct or remove it."

        UnusedGlob "unused_glob"
        "An `exclude`, `include` or `skip` glob matches nothing. The first two start at each skill's \
         folder, and `*` stays within one folder."
        "Correct or remove it."

        MisnamedManifest "misnamed_manifest"
        "A folder has a `SKILLS.md`, a `SKILL.md.txt` or the like, and no `SKILL.md`, so every agent \
         passes it over."
        "Rename the file to `SKILL.md`."
    }
    Baseline "baseline" WARN {
        StaleBaseline "stale_baseline"
        "An entry of the baseline matches no finding. `strict` does not raise this lint."
        "Delete the entry, or run `check --save-baseline` again."
    }
    Drift "drift" DENY {
        CommandDrift "command_drift"
        "From `verify::commands` or a `Verifier`: a skill says something untrue of a program, such as a \
         command that it does not take. No level changes it."
        "Correct the skill, or allow the example with a comment."
    }
    Refused "refused" DENY {
        RefusedField "refused_field"
        "With a target: it takes only the six fields of the open format."
        "Remove the field, or allow the lint and upload what `pack` makes without it."

        RefusedText "refused_text"
        "With a target: it would refuse the name or the description, for a reserved word, an angle \
         bracket, a letter outside ASCII, or length."
        "Rename the skill, or reword the description."

        RefusedFiles "refused_files"
        "With a target: it would refuse the files, for their number, size or names, or a second \
         `SKILL.md`."
        "Rename or `exclude` them."

        ByteOrderMark "byte_order_mark"
        "With a target: it finds no frontmatter after a byte order mark."
        "Save `SKILL.md` without one, as `pack` does."
    }
    Portability "portability" WARN {
        RewrittenText "rewritten_text"
        "With a target: it changes the text. Claude Code puts an argument in place of `$1`, even in a \
         price or in awk, and cuts long listings."
        "Write `\\$1` in prose, `$(1)` in awk and `${1}` in a shell, or shorten the text."

        UnfilledPlaceholder "unfilled_placeholder"
        "With a target: it does not fill in one of our placeholders."
        "Write `${CLAUDE_SKILL_DIR}` for `${SKILL_DIR}`, and `$name` for `{{name}}`."

        IgnoredRestriction "ignored_restriction"
        "With a target: a restriction or a hook would have no effect there."
        "Say it in the target's way, as the diagnostic shows."

        LargeUpload "large_upload"
        "With a target: the files are larger than its limit for a zip."
        "Run `pack`, which fails if they do not compress enough."
    }
    Instructions "instructions" WARN {
        ScriptArgument "script_argument"
        "A command gives a script of the skill a flag or a verb that is nowhere in it or its imports."
        "Correct the command, or the script."

        MissingSkill "missing_skill"
        "The model is sent to a skill that is not among those checked, and one of their names starts \
         alike."
        "Correct the name, or say where to install it from."

        UserOnlySkill "user_only_skill"
        "`SKILL.md` orders a call of a skill that has `disable-model-invocation`."
        "Have the user call it, or remove the field."

        BrokenContinuation "broken_continuation"
        "A comment or a blank follows the `\\` that should continue a shell command."
        "Move the comment above the command."

        OverBudget "over_budget"
        "The instructions have more characters than the package's `budget` setting."
        "Move detail into files under `references/`."
    }
    Tools "tools" WARN {
        UnlistedTool "unlisted_tool"
        "A plain order uses a tool that `allowed-tools` leaves out, or that `disallowed-tools` bans."
        "List the tool, or reword the step."

        UnlistedCommand "unlisted_command"
        "No `Bash` rule of `allowed-tools` covers a shell line, an ordered command or a script of the \
         skill. Other examples count only by name."
        "Add a rule, or write the command as its rule has it."

        MisspelledTool "misspelled_tool"
        "A name in a tool list is a slip away from a well-known tool's."
        "Correct the name."

        ToolsField "tools_field"
        "Tools are listed under `tools`, which is a subagent's field and has no effect in a skill."
        "Write `allowed-tools`."
    }
    Shipped "shipped" WARN {
        ModuleType "module_type"
        "Neither its name nor a `package.json` of the skill gives a script's module type, so the user's \
         project decides. A plugin's count only by name."
        "End its name in `.cjs` or `.mjs`."

        ScriptSyntax "script_syntax"
        "From `check --scripts`: its interpreter cannot parse a script."
        "Correct the script."

        InvalidData "invalid_data"
        "A JSON, YAML or TOML file of up to 64 KiB does not parse. Templates are passed over."
        "Correct the file."

        GarbledText "garbled_text"
        "A Markdown file holds U+FFFD, or UTF-8 that was once read as Windows-1252."
        "Type the characters again."

        StrayTag "stray_tag"
        "A Markdown file has a tag such as `</content>` that closes nothing."
        "Delete it."

        SecondFrontmatter "second_frontmatter"
        "Fields stand between `---` lines below the frontmatter, where they are only prose."
        "Move them into the frontmatter."
    }
    Agents "agents" WARN {
        BuiltinName "builtin_name"
        "With a target: Claude Code or Gemini CLI has a command of the skill's name. A plugin's skills, \
         and hidden copies, count only by name."
        "Rename the skill."

        ForkAsks "fork_asks"
        "With a target: a skill with `context: fork` orders a question to the user, which Claude Code's \
         subagents cannot ask."
        "Remove the field, or take the answer as an argument."

        InstallPath "install_path"
        "With a target: a file of the skill is named under `.claude/skills`, where the target does not \
         install it. Other agents' folders count only by name."
        "Name the file from the skill's folder."

        CodexSettings "codex_settings"
        "With a target: Codex cannot use a key or a value of `agents/openai.yaml`."
        "Correct it, as the diagnostic shows."

        NestedArchive "nested_archive"
        "With a target: the skill holds a zip, which claude.ai refuses."
        "Unpack or `exclude` it."
    }
    Hints "hints" ALLOW {
        UnknownSkill "unknown_skill"
        "As `missing_skill`, for a name like none in the set. Many are other collections' skills."
        "Correct the name, or say where to install it from."

        MaintainerNotes "maintainer_notes"
        "An `AGENTS.md`, `CLAUDE.md` or `GEMINI.md` ships, and the instructions do not name it."
        "Leave it out with `exclude`."
    }
}

impl Lint {
    /// Whether a comment can allow it. The skill's own text cannot vouch for hidden text, nor for a
    /// field that a host relies on.
    #[inline]
    pub(crate) fn is_allowable_in_place(self) -> bool {
        match self {
            Self::DeadLink | Self::DoubtfulLink | Self::OutsideLink | Self::LongBody => true,
            Self::MissingResource | Self::MissingMention | Self::UnknownArgument => true,
            Self::HiddenCharacter => false,
            _ => !self.group().is_in_warnings(),
        }
    }
}
