//! What the paths in a hook mean. A hook runs in the user's project, and yet `./x` is the skill's
//! file if it stands as the program or if the skill has that file. So `./guard.sh` is the skill's,
//! and the last word of `go vet ./...` is the project's.

use crate::Data;
use crate::places::plugin::{self, Lead, PLUGIN_ROOT_VARIABLE};

/// The variables that hold the skill's folder while one of its processes runs.
pub const SKILL_DIR_VARIABLES: [&str; 2] = ["SKILL_DIR", "CLAUDE_SKILL_DIR"];

/// Words after which comes something to run, less any version number.
const RUNNERS: &str = "bash sh zsh source python node deno bun ruby perl php pwsh uv npx tsx \
                       exec env if then else do";

/// A path in a shell command that starts with `./` or with the skill's folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HookPath<'a> {
    /// Where it starts in the command.
    pub at: usize,
    /// Whether it starts with `./`, and not with a variable.
    pub is_relative: bool,
    /// What the command does with it.
    pub role: Role,
    /// The quote that it stands in.
    pub quote: Option<char>,
    /// The path up to the first blank or operator.
    pub word: &'a str,
    /// The path up to the closing quote, which may hold blanks.
    pub quoted: Option<&'a str>,
}

/// The place of a word in its command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is run.
    Program,
    /// Another program, such as an interpreter, runs it.
    Script,
    /// It is any other word.
    Argument,
}

impl HookPath<'_> {
    /// Whether it names one thing, and is no pattern.
    #[inline]
    pub fn is_literal(&self) -> bool {
        !self.word.is_empty()
            && !self.word.contains(['*', '?', '$', '[', '{', '\\'])
            && !self.word.contains("...")
    }

    /// Whether the skill has it.
    #[inline]
    pub fn is_in(&self, skill: Data<'_>) -> bool {
        skill.holds(self.word) || self.quoted.is_some_and(|path| skill.holds(path))
    }

    /// Whether it is `./x` and means the skill's file, which other agents would not find.
    #[inline]
    pub fn needs_anchor(&self, skill: Data<'_>) -> bool {
        self.is_relative && (self.role == Role::Program || self.is_in(skill))
    }

    /// Whether the command runs it from the skill, and the skill lacks it.
    #[inline]
    pub fn is_missing(&self, skill: Data<'_>) -> bool {
        let is_run = match self.role {
            Role::Program => self.is_relative || self.is_literal(),
            Role::Script => !self.is_relative && self.is_literal(),
            Role::Argument => false,
        };
        is_run && !self.is_in(skill)
    }
}

/// Each such path in a shell command, in order.
#[inline]
pub fn find(command: &str) -> Vec<HookPath<'_>> {
    let mut paths = Vec::new();
    let (mut quote, mut escaped, mut starts_word) = (None, false, true);
    let (mut role, mut word_start) = (Role::Program, None);
    for (at, c) in command.char_indices() {
        if starts_word {
            let is_value = command[..at].trim_end_matches(['"', '\'']).ends_with('=');
            let role = if is_value { Role::Argument } else { role };
            paths.extend(path_at(command, at, role, quote));
        }
        let is_bare = quote.is_none() && !escaped;
        starts_word = is_bare && (ends_word(c) || c == '=');
        if is_bare && ";&|(`\n".contains(c) {
            (role, word_start) = (Role::Program, None);
        } else if is_bare && "<>".contains(c) {
            role = Role::Argument;
        } else if is_bare && c.is_whitespace() {
            role = word_start
                .take()
                .map_or(role, |start| role_after(role, &command[start..at]));
        } else {
            word_start.get_or_insert(at);
        }
        match c {
            _ if escaped => escaped = false,
            '\\' if quote != Some('\'') => escaped = true,
            '"' | '\'' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
    }
    paths
}

#[inline]
fn role_after(role: Role, word: &str) -> Role {
    let program = word.rsplit('/').next().unwrap_or(word);
    let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_runner = RUNNERS.split(' ').any(|runner| runner == unversioned);
    match role {
        Role::Program | Role::Script if is_runner || word.contains('=') => Role::Script,
        Role::Script if word.starts_with('-') || word == "run" => Role::Script,
        _ => Role::Argument,
    }
}

#[inline]
fn path_at(command: &str, at: usize, role: Role, quote: Option<char>) -> Option<HookPath<'_>> {
    let text = &command[at..];
    let relative = text.strip_prefix("./");
    let rest = relative.or_else(|| {
        let mut variables = SKILL_DIR_VARIABLES.iter();
        variables.find_map(|name| under(text, name))
    })?;
    // In `"$SKILL_DIR"/x` the quote is closed before the path begins.
    let is_open = |quote: &char| !text[..text.len() - rest.len()].contains(*quote);
    let end = quote.filter(is_open).and_then(|quote| rest.find(quote));
    Some(HookPath {
        at,
        is_relative: relative.is_some(),
        role,
        quote,
        word: first_word(rest),
        quoted: end.map(|end| &rest[..end]),
    })
}

/// What follows `$NAME/`, `${NAME}/` or `"${NAME}"/` at the start of `text`.
#[inline]
fn under<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let text = text.strip_prefix('$')?;
    let rest = match text.strip_prefix('{') {
        Some(braced) => braced.strip_prefix(name)?.strip_prefix('}')?,
        None => text.strip_prefix(name)?,
    };
    rest.trim_start_matches('"').strip_prefix('/')
}

#[inline]
fn first_word(text: &str) -> &str {
    text.split(ends_word).next().unwrap_or_default()
}

#[inline]
fn ends_word(c: char) -> bool {
    c.is_whitespace() || "\"'`;&|()<>".contains(c)
}

/// The command with `$SKILL_DIR` in place of the dot of each `./x` that means the skill's file.
#[inline]
pub fn anchor(command: &str, skill: Data<'_>) -> String {
    let (mut anchored, mut copied) = (String::new(), 0);
    for path in find(command) {
        if path.needs_anchor(skill) {
            anchored.push_str(&command[copied..path.at]);
            anchored.push_str(match path.quote {
                None => "\"$SKILL_DIR\"",
                Some('"') => "${SKILL_DIR}",
                Some(_) => "'\"$SKILL_DIR\"'",
            });
            copied = path.at + 1;
        }
    }
    anchored + &command[copied..]
}

/// The folder that `${CLAUDE_PLUGIN_ROOT}` stands for. A skill travels without its plugin, so it
/// can only be one through which the skill's own files are reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PluginRoot {
    /// The skill's folder, as in `${CLAUDE_PLUGIN_ROOT}/scripts/guard.py`.
    Skill,
    /// The one above `skills/NAME`, as in `${CLAUDE_PLUGIN_ROOT}/skills/NAME/guard.py`.
    AboveSkills,
}

/// The plugin root that makes every path under it in `text` a file of the skill, if any is named.
///
/// # Errors
///
/// If there is no such folder, or `text` needs something else that only a plugin has.
#[inline]
pub fn plugin_root(text: &str, skill: Data<'_>) -> Result<Option<PluginRoot>, String> {
    let mut of_plugin = ["CLAUDE_PLUGIN_DATA", "${user_config."].into_iter();
    if let Some(name) = of_plugin.find(|name| text.contains(name)) {
        let name = name.trim_matches(['$', '{', '.']);
        return Err(format!("it needs `{name}`, which only a plugin has"));
    }
    let mut chosen = None;
    for after in text.split(PLUGIN_ROOT_VARIABLE).skip(1) {
        // Past the brace of `${NAME}` or `${NAME:-default}`, and a quote that closes there.
        let braced = after
            .split_once('}')
            .filter(|_| after.starts_with(['}', ':', '-']));
        let rest = braced
            .map_or(after, |(_, rest)| rest)
            .trim_start_matches('"');
        let path = first_word(rest.strip_prefix('/').unwrap_or_default());
        let root = match plugin::lead(path, skill) {
            Some(Lead::Own) => Some(PluginRoot::Skill),
            Some(Lead::OwnByName(inner)) if inner.is_empty() || skill.holds(inner) => {
                Some(PluginRoot::AboveSkills)
            }
            _ => None,
        };
        if root.is_none() || chosen.is_some_and(|chosen| Some(chosen) != root) {
            return Err(format!(
                "`${{{PLUGIN_ROOT_VARIABLE}}}/{}` is no file of the skill, and the plugin around it is not \
                 loaded; move the file into the skill and name it with `${{SKILL_DIR}}`",
                path.escape_debug()
            ));
        }
        chosen = root;
    }
    Ok(chosen)
}
