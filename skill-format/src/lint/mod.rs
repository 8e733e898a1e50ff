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
        "The path leads to no `SKILL.md`. Letter case counts on every system, so that what builds \
         on a laptop also builds on Linux."
        "Correct the path, or rename the file to `SKILL.md`."

        UnreadableFile "unreadable_file"
        "A file of the skill cannot be embedded: a dangling link, a loop of links, a FIFO or \
         device, a file without read permission, or a name that is not UTF-8."
        "Mend or remove the file, or leave it out with `exclude`."

        InvalidEncoding "invalid_encoding"
        "`SKILL.md` is not UTF-8. A byte order mark and CRLF line ends are fine."
        "Save the file as UTF-8."

        MissingFrontmatter "missing_frontmatter"
        "The frontmatter is absent, is never closed, or starts below line 1, where agents do not \
         look for it."
        "Start the file with a `---` line, the fields, and another `---` line."

        InvalidYaml "invalid_yaml"
        "The frontmatter is not a YAML map."
        "Write one `key: value` a line, indent with spaces, and quote values that hold punctuation."

        DuplicateField "duplicate_field"
        "A key appears twice in one map, and loaders disagree on which one wins. The spellings of \
         a known field with hyphens and with underscores count as one."
        "Keep one of them."

        MissingField "missing_field"
        "`name` or `description` is absent, empty or not text. A model chooses a skill by these two."
        "Add the field."

        InvalidHook "invalid_hook"
        "`hooks` has the wrong shape, or a matcher is not a regex. A hook may be a guard, so it is \
         never dropped silently."
        "Give each event a list of `{matcher, hooks: [{type, command, timeout}]}`."

        DuplicateSkill "duplicate_skill"
        "Two different skills of one folder have the same name, or names that give the same Rust \
         item. Equal copies count as one skill, and `check` lets each plugin have its own names."
        "Rename or remove one of them."

        LimitExceeded "limit_exceeded"
        "The skill is past one of the limits that keep a build's time and memory bounded."
        "Move text into resources, or leave large files out with `exclude`."

        InvalidSetting "invalid_setting"
        "A value in `[package.metadata.include-skill]` has the wrong type, names no lint, or is no \
         glob. Or the baseline cannot be read."
        "Correct the value in `Cargo.toml`."
    }
    Correctness "correctness" DENY {
        UnquotedValue "unquoted_value"
        "A top-level value on one line is not YAML until it is quoted: it holds `: `, starts with \
         a backtick or `@`, or looks like `[a] [b]`. Strict loaders drop the whole skill. If \
         allowed, the rest of the line is the value."
        "Put the value in double quotes."

        TruncatedValue "truncated_value"
        "An unquoted description holds ` #word`, or starts with `!word`. YAML takes the one for a \
         comment and the other for a tag, so the model never sees that text."
        "Put the value in double quotes."

        InvalidName "invalid_name"
        "A name is 1 to 64 lowercase letters, digits and single inner hyphens. The letters of any \
         script count."
        "Rename the skill and its folder."

        NameMismatch "name_mismatch"
        "`name` differs from the name of the skill's folder. Some agents refuse such a skill, and \
         others know it by the folder."
        "Rename one to match the other."

        FieldTooLong "field_too_long"
        "`description` is over 1,024 characters, or `compatibility` is over 500."
        "Move the detail into the instructions."

        InvalidField "invalid_field"
        "A known optional field has the wrong type or value. If allowed, the field is unset, except \
         that an invalid tool list allows no tool at all."
        "Write the value in the form that the diagnostic shows."

        MisspelledField "misspelled_field"
        "An unknown field is a slip away from a known one that is absent, so a restriction such as \
         `allowed-tools` may be having no effect. A slip is letter case or, in names of seven or \
         more letters, one edit. `version` and `when_to_use` are not checked."
        "Correct the spelling."

        DeadLink "dead_link"
        "A link or image in `SKILL.md` names a Markdown file, or a file under `scripts/`, \
         `references/` or `assets/`, that the skill does not hold."
        "Correct the link, or add the file."

        MissingResource "missing_resource"
        "The instructions name a file after `${SKILL_DIR}/`, or a hook names one after `./`, that \
         the skill does not hold. In the instructions only Markdown files and those under \
         `scripts/`, `references/` or `assets/` count, since others may be output."
        "Correct the path, or add the file."

        UnknownArgument "unknown_argument"
        "The skill declares `arguments`, and a `{{name}}` outside code is not among them. The \
         model would see the braces."
        "Declare the argument or correct its name. Put literal braces in a code span."

        HiddenText "hidden_text"
        "`SKILL.md` holds bidirectional overrides or isolates, or tag characters outside a flag \
         emoji. With them a model reads other text than a reviewer sees."
        "Delete the characters."

        CaseCollision "case_collision"
        "Two paths differ only by letter case, and are one path on Windows and macOS."
        "Rename one of them."

        OutsideSymlink "outside_symlink"
        "A symbolic link leads out of the skill's folder. It is left out even if the lint is \
         allowed, so that a skill cannot carry off a file of the machine that builds it."
        "Copy the file in, or name the link with `include` or `exclude`."

        UnpackagedFile "unpackaged_file"
        "From `check --package`: `cargo package` would leave out a file of the skill. The published \
         crate may still build, with part of the skill."
        "Cover the file with `include` in `Cargo.toml`, and keep it from `exclude`, from \
         `.gitignore` and from any folder that has a `Cargo.toml`."

        PackagedSecret "packaged_secret"
        "From `check --package`: `cargo package` would publish a file among the skills whose name \
         usually holds credentials. The macros leave it out of the program, but not out of the crate."
        "Move the file away, or name it with `exclude` in `Cargo.toml`."

        OutsidePackage "outside_package"
        "From `check --package`: the skill is not in the package's folder, and a published crate \
         holds nothing else."
        "Move the skill into the package, or name the right package with `--manifest-path`."
    }
    Suspicious "suspicious" WARN {
        OutsideLink "outside_link"
        "A link in `SKILL.md` leaves the skill's folder. Its target does not travel with the skill, \
         unless it is in a sibling or a plugin that is checked with it."
        "Move the file into the skill, or link to a URL."

        DoubtfulLink "doubtful_link"
        "A link names a file that the skill does not hold, of a kind that may belong to the \
         user's project instead."
        "Add the file, or write the path as a code span."

        SecretFile "secret_file"
        "A file or folder has a name that usually holds credentials. It is left out even if the \
         lint is allowed."
        "Move it away, or name it with `exclude`. If it is no secret, name it with `include`."

        NestedManifest "nested_manifest"
        "The skill holds a `Cargo.toml`. `cargo package` silently drops a folder that has one, so a \
         published crate would ship part of the skill."
        "Rename the file, for instance to `Cargo.toml.template`."

        UnsupportedHook "unsupported_hook"
        "A hook has an event or handler type that the runtime does not run."
        "Use a `command` handler on a supported event, or allow the lint if the hook is meant for \
         another agent."

        IneffectiveField "ineffective_field"
        "`auto_load` is set on a skill with no hooks. Arming hooks is all that it does."
        "Remove the field, or add hooks."

        EmptyBody "empty_body"
        "Nothing follows the frontmatter, so activating the skill tells the model nothing."
        "Write instructions below the closing `---`."

        LargeSkill "large_skill"
        "The skill has over 512 files or 16 MiB, which MCP hosts may refuse."
        "Leave out what the model does not need with `exclude`."

        UnwatchedFolder "unwatched_folder"
        "From `check --package`: no build script names the skills' folder, so adding a file or a \
         skill does not rebuild the crate."
        "Print `cargo::rerun-if-changed=skills` from `build.rs`."
    }
    Pedantic "pedantic" ALLOW {
        NonSpecField "non_spec_field"
        "A field is outside the six of the open Agent Skills format, or `metadata` is nested. Some \
         upload services refuse such a skill."
        "Keep to `name`, `description`, `license`, `compatibility`, `allowed-tools` and a flat \
         `metadata`."

        MissingMention "missing_mention"
        "A code span names a file under `scripts/`, `references/` or `assets/` that the skill does \
         not hold. Many such mentions are only examples."
        "Correct the path, or add the file."

        LongBody "long_body"
        "The instructions are over 500 lines, all of which enter the model's context on activation."
        "Move detail into files under `references/`, which the model reads when it needs them."
    }
    Evals "evals" WARN {
        InvalidEvals "invalid_evals"
        "`evals/evals.json`, or a list of triggers beside it, is not JSON or not a list of evals, \
         or one of its evals has no prompt or nothing to check. `include-skill eval` cannot run it."
        "Correct the file. If it is another tool's, leave it out with `exclude`."

        MissingEvalFile "missing_eval_file"
        "An eval names an input, a script or a schema that is not in the skill's folder."
        "Add the file under `evals/files/`, or correct the path."
    }

    Recordings "recordings" WARN {
        RecordedSecret "recorded_secret"
        "From the command `check`: the recording of an eval holds a private key or a provider's \
         token. Recordings are committed, though no build reads them."
        "Revoke it, and record the eval again, which masks it."
    }
    Paths "paths" WARN {
        MissingFile "missing_file"
        "A Markdown file names a file that the skill does not hold: in prose, a code span, a table, \
         a command, or after `{baseDir}/`. Comments, examples, output, and the files of the user's \
         project or of the repository around the skill are passed over."
        "Correct the path, or add the file."

        BrokenLink "broken_link"
        "A link in a Markdown file other than `SKILL.md` leads to no file, from that file's folder \
         or from the skill's. Or a link in any leads to a folder that is not there."
        "Correct the link, or add the file."

        EscapingLink "escaping_link"
        "A link in a Markdown file other than `SKILL.md` leaves the skill's folder, and not for a \
         sibling or a plugin that is checked with it."
        "Move the file into the skill, or link to a URL."

        DeadAnchor "dead_anchor"
        "A link's `#anchor` is none that GitHub makes of the target's headings, and no `id` or \
         `name` there."
        "Correct the anchor."
    }
    Damage "damage" WARN {
        UnclosedFence "unclosed_fence"
        "A fenced block of a Markdown file is never closed, so what follows it reads as code."
        "Close the block. To show a fence inside one, give the outer fence more backticks."

        NotUtf8 "not_utf8"
        "A Markdown file other than `SKILL.md` is not UTF-8, so a model cannot read it as text."
        "Save the file as UTF-8."

        ConflictMarker "conflict_marker"
        "A text file holds the markers of a merge conflict. Code that shows them in a text about \
         merging is passed over."
        "Resolve the conflict."

        LfsPointer "lfs_pointer"
        "A file is a Git LFS pointer, and its content was never fetched."
        "Run `git lfs pull`. Cargo does not fetch LFS files for a git dependency."

        FlattenedSymlink "flattened_symlink"
        "A file holds only a path. Git writes a symbolic link so where it may not make one, as on \
         Windows."
        "Set `core.symlinks` and check out again, or copy the target in."

        NotExecutable "not_executable"
        "A command or a hook runs a script by its path, and the script is not executable."
        "Run `chmod +x` on it, or name its interpreter in the command."

        CrlfShebang "crlf_shebang"
        "A `#!` line ends in a carriage return, so Unix finds no such interpreter."
        "Save the script with LF line ends, and keep them with `eol=lf` in `.gitattributes`."

        WindowsName "windows_name"
        "Windows refuses a file's name, such as `aux.md` or `why?.md`, so the skill cannot be \
         checked out or installed there."
        "Rename the file."
    }
    Exposure "exposure" WARN {
        HiddenCharacter "hidden_character"
        "A text file other than `SKILL.md` holds the characters that `hidden_text` looks for."
        "Delete the characters."

        EmbeddedSecret "embedded_secret"
        "A text file holds a private key or a provider's token, which would be in every copy of the \
         program. No diagnostic shows the value."
        "Revoke it, and have the skill read it from an environment variable."

        HomePath "home_path"
        "A script or a command relies on a path into one person's home folder. Other such paths in \
         Markdown are mostly examples, and count only where an option names this lint."
        "Name the skill's own files from its folder, and others from `~`."
    }
    Unused "unused" ALLOW {
        UnnamedFile "unnamed_file"
        "No text of the skill names a file or a folder that holds it, so a model has no reason to \
         open it."
        "Say in the instructions when to use the file, or remove it."
    }
    Ineffective "ineffective" WARN {
        FieldSpelling "field_spelling"
        "A field is spelt with underscores for hyphens, or the reverse. It works here, but Claude \
         Code ignores it, and with it any restriction."
        "Use the usual spelling, such as `allowed-tools`."

        JoinedTools "joined_tools"
        "One item of a tool list names several tools, as in `[Read Bash]`. They count as several \
         here, but other agents may look for one tool of that name."
        "Put commas between the tools."

        UnknownHookKey "unknown_hook_key"
        "A hook, or the entry that holds it, has a key that no agent reads."
        "Correct the key, or remove it."

        IdleMatcher "idle_matcher"
        "No tool or event can meet a hook's `matcher` or `if`, as with `matcher: Bash(git *)` or \
         `mcp__server`, or the event has nothing to match."
        "Match tools by name, and put conditions on their input under `if`."

        UnknownSetting "unknown_setting"
        "A key of `[package.metadata.include-skill]` is not one that this release reads."
        "Correct the key, or remove it."

        UnusedGlob "unused_glob"
        "An `exclude` or `include` glob matches nothing in any skill that was checked, or a `skip` \
         glob matches no skill. Globs start at each skill's folder, and `*` stays within one folder."
        "Correct the glob, or remove it."

        MisnamedManifest "misnamed_manifest"
        "A folder among the skills has a `SKILLS.md`, a `SKILL.md.txt` or the like, and no \
         `SKILL.md`. It is passed over, here and by every agent."
        "Rename the file to `SKILL.md`."
    }
    Baseline "baseline" WARN {
        StaleBaseline "stale_baseline"
        "An entry of the baseline matches no finding, and would hide the fault if it came back. \
         `strict` does not raise this lint."
        "Delete the entry, or run `check --save-baseline` again."
    }
    Drift "drift" DENY {
        CommandDrift "command_drift"
        "From `verify::commands` or a `Verifier`: a skill shows a command that the program does not \
         take, or says something else of it that is not true. No macro or `check` reports it, and no level changes it."
        "Correct the skill. If the example is wrong on purpose, allow it in place with a comment."
    }
    Refused "refused" DENY {
        RefusedField "refused_field"
        "With a target: it takes only the six fields of the open format, and the skill has another."
        "Remove the field, or allow the lint and upload what `pack` makes, which leaves it out."

        RefusedText "refused_text"
        "With a target: it would refuse the name or the description, for a reserved word, an angle \
         bracket, a letter outside ASCII, or its length."
        "Rename the skill, or reword the description."

        RefusedFiles "refused_files"
        "With a target: it would refuse the files, for their number, their size, a name, or a \
         second `SKILL.md`."
        "Rename the files, or leave them out with `exclude`."

        ByteOrderMark "byte_order_mark"
        "With a target: it finds no frontmatter in a `SKILL.md` that starts with a byte order mark."
        "Save the file as UTF-8 without one. `pack` leaves it out."
    }
    Portability "portability" WARN {
        RewrittenText "rewritten_text"
        "With a target: its model would not see the text as it is written. Claude Code puts an \
         argument in place of `$1`, which may be a price or a column of awk, and cuts long listings."
        "Write `\\$1` in prose, `$(1)` in awk and `${1}` in a shell, or shorten the text."

        UnfilledPlaceholder "unfilled_placeholder"
        "With a target: it does not fill in a placeholder that is filled in here."
        "Write `${CLAUDE_SKILL_DIR}` for `${SKILL_DIR}`, and `$name` for `{{name}}`."

        IgnoredRestriction "ignored_restriction"
        "With a target: a restriction or a hook would have no effect there."
        "Say it in the target's own way, as the diagnostic shows, or do not rely on it there."

        LargeUpload "large_upload"
        "With a target: it limits the size of the zip, and the files are larger than that."
        "Run `pack`, which fails if they do not compress enough."
    }
    Instructions "instructions" WARN {
        ScriptArgument "script_argument"
        "A command gives a script of the skill a flag or a verb that is nowhere in the script or \
         in what it imports."
        "Correct the command, or the script."

        MissingSkill "missing_skill"
        "The model is sent to a skill that is not among those which are checked together, and \
         whose name starts as one of theirs does."
        "Correct the name, or say where to install that skill from."

        UserOnlySkill "user_only_skill"
        "The model is told to call a skill of the set that has `disable-model-invocation`."
        "Have it ask the user to call the skill, or remove the field."

        BrokenContinuation "broken_continuation"
        "A comment or a blank follows the `\\` that should continue a shell command."
        "Move the comment above the command."

        OverBudget "over_budget"
        "The instructions have more characters than the package's `budget` setting."
        "Move detail into files under `references/`."
    }
    Tools "tools" WARN {
        UnlistedTool "unlisted_tool"
        "The instructions call for a tool that `allowed-tools` leaves out, or that \
         `disallowed-tools` bans."
        "List the tool, or reword the step."

        UnlistedCommand "unlisted_command"
        "No `Bash` rule of `allowed-tools` covers a shell line or an example of the instructions."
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
        "A script for Node.js is CommonJS or an ES module, and neither its name nor a \
         `package.json` of the skill says so. The user's project then decides."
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
        "A Markdown file has a tag such as `</content>` that closes nothing, as a model leaves \
         that wrote the file."
        "Delete it."

        SecondFrontmatter "second_frontmatter"
        "Fields stand between `---` lines below the frontmatter, where they are only prose."
        "Move them into the frontmatter."
    }
    Agents "agents" WARN {
        BuiltinName "builtin_name"
        "With a target: Claude Code or Gemini CLI has a command of the skill's name."
        "Rename the skill."

        ForkAsks "fork_asks"
        "With a target: a skill with `context: fork` asks the user, which a subagent of Claude \
         Code cannot."
        "Remove the field, or take the answer as an argument."

        InstallPath "install_path"
        "With a target: a file of the skill is named under a folder such as `~/.claude/skills`, \
         where the target does not install it."
        "Name the file from the skill's folder."

        CodexSettings "codex_settings"
        "With a target: Codex cannot use a key or a value of `agents/openai.yaml`."
        "Correct it, as the diagnostic shows."

        NestedArchive "nested_archive"
        "With a target: the skill holds a zip, and claude.ai refuses an upload that does."
        "Unpack it, or leave it out with `exclude`."
    }
    Hints "hints" ALLOW {
        UnknownSkill "unknown_skill"
        "As `missing_skill`, for a name that is like none in the set. Many are other collections' \
         skills."
        "Correct the name, or say where to install that skill from."

        MaintainerNotes "maintainer_notes"
        "An `AGENTS.md`, `CLAUDE.md` or `GEMINI.md` ships with the skill, and its instructions do \
         not name it."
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
