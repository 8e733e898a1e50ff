//! Where each coding agent keeps its skills. The installer writes there, and discovery reads there.

use std::env;
use std::path::{self, Path, PathBuf};

/// The folder that a path of the user's starts from.
#[derive(Clone, Copy, Debug)]
enum Base {
    Home,
    /// `XDG_CONFIG_HOME`, or `~/.config`.
    Config,
    /// The folder that a variable names or, without it, one in the home folder.
    Variable(&'static str, &'static str),
}

use Base::{Config, Home, Variable};

impl Base {
    #[inline]
    fn join(self, path: &str) -> Option<PathBuf> {
        let home = || env::home_dir().filter(|home| home.is_absolute());
        let variable = |name| env::var_os(name).map(PathBuf::from);
        let base = match self {
            Home => home()?,
            // The XDG specification has a relative path ignored.
            Config => match variable("XDG_CONFIG_HOME").filter(|path| path.is_absolute()) {
                Some(folder) => folder,
                None => home()?.join(".config"),
            },
            // An empty path cannot be made absolute, so an empty variable counts as unset.
            Variable(name, default) => match variable(name).map(path::absolute) {
                Some(Ok(folder)) => folder,
                _ => home()?.join(default),
            },
        };
        Some(base.join(path))
    }
}

/// One agent's folders.
#[derive(Clone, Copy, Debug)]
pub struct Folders {
    project: &'static str,
    user: (Base, &'static str),
    /// What a project holds if the agent is used in it.
    project_marks: &'static [&'static str],
    /// What the agent creates on a machine where it has run.
    user_mark: (Base, &'static str),
}

impl Folders {
    /// The folder of skills in the project at `root`.
    #[inline]
    pub fn in_project(&self, root: &Path) -> PathBuf {
        root.join(self.project)
    }

    /// The user's own folder of skills, unless it needs a home folder and there is none.
    #[inline]
    pub fn of_user(&self) -> Option<PathBuf> {
        self.user.0.join(self.user.1)
    }

    /// The folder of the agent's own settings on this machine.
    #[inline]
    pub fn own_folder(&self) -> Option<PathBuf> {
        self.user_mark.0.join(self.user_mark.1)
    }

    /// Whether the agent has left its settings on this machine, or in the project at `root`.
    #[inline]
    pub fn is_present(&self, root: &Path) -> bool {
        let in_project = self.project_marks.iter().map(|mark| root.join(mark));
        let mut marks = in_project.chain(self.own_folder());
        marks.any(|mark| mark.exists())
    }
}

macro_rules! agents {
    ($($name:ident $project:literal $user:expr, $project_marks:expr, $user_mark:expr;)*) => {
        $(
            #[allow(missing_docs)]
            pub const $name: Folders = Folders {
                project: $project,
                user: $user,
                project_marks: &$project_marks,
                user_mark: $user_mark,
            };
        )*

        /// Every agent, in the order that discovery reads their folders. An earlier folder wins a
        /// clash of names, so a new agent goes last.
        pub const ALL: &[Folders] = &[$($name),*];
    };
}

/// The file in which a skill tells Codex how to treat it.
pub const CODEX_SETTINGS: &str = "agents/openai.yaml";

const CLAUDE_HOME: Base = Variable("CLAUDE_CONFIG_DIR", ".claude");
const CODEX_HOME: Base = Variable("CODEX_HOME", ".codex");
/// Codex reads `~/.agents/skills` and `$CODEX_HOME/skills`. Only the second keeps two of its homes apart.
const CODEX_SKILLS: Base = Variable("CODEX_HOME", ".agents");

// Skills in a project, the user's skills, marks in a project, and the mark on a machine.
agents! {
    SHARED ".agents/skills" (Home, ".agents/skills"), [".agents"], (Home, ".agents");
    CLAUDE ".claude/skills" (CLAUDE_HOME, "skills"), [".claude", "CLAUDE.md"], (CLAUDE_HOME, "");
    FABRIC_HARNESS ".fabricharness/skills" (Home, ".fabricharness/skills"), [".fabricharness"], (Home, ".fabricharness");
    AMPLIFIER ".amplifier/skills" (Home, ".amplifier/skills"), [".amplifier"], (Home, ".amplifier");
    CODEX ".agents/skills" (CODEX_SKILLS, "skills"), [".codex"], (CODEX_HOME, "");
    COPILOT ".github/skills" (Home, ".copilot/skills"), [".github/skills", ".github/copilot-instructions.md"], (Home, ".copilot");
    GEMINI ".gemini/skills" (Home, ".gemini/skills"), [".gemini", "GEMINI.md"], (Home, ".gemini");
    OPENCODE ".opencode/skills" (Config, "opencode/skills"), [".opencode", "opencode.json"], (Config, "opencode");
    AMP ".agents/skills" (Config, "agents/skills"), [".amp"], (Config, "amp");
    ANTIGRAVITY ".agents/skills" (Home, ".gemini/antigravity/skills"), [], (Home, ".gemini/antigravity");
    CLINE ".agents/skills" (Home, ".agents/skills"), [".cline", ".clinerules"], (Home, ".cline");
    CURSOR ".agents/skills" (Home, ".cursor/skills"), [".cursor", ".cursorrules"], (Home, ".cursor");
    DROID ".agents/skills" (Home, ".factory/skills"), [".factory"], (Home, ".factory");
    GOOSE ".goose/skills" (Config, "goose/skills"), [".goose", ".goosehints"], (Config, "goose");
    JUNIE ".junie/skills" (Home, ".junie/skills"), [".junie"], (Home, ".junie");
    KILO ".agents/skills" (Home, ".kilo/skills"), [".kilo", ".kilocode"], (Home, ".kilo");
    KIRO ".kiro/skills" (Home, ".kiro/skills"), [".kiro"], (Home, ".kiro");
    QWEN ".qwen/skills" (Home, ".qwen/skills"), [".qwen"], (Home, ".qwen");
    ROO ".roo/skills" (Home, ".roo/skills"), [".roo"], (Home, ".roo");
    TRAE ".trae/skills" (Home, ".trae/skills"), [".trae"], (Home, ".trae");
    WINDSURF ".windsurf/skills" (Home, ".codeium/windsurf/skills"), [".windsurf"], (Home, ".codeium/windsurf");
    ZED ".agents/skills" (Home, ".agents/skills"), [".zed"], (Config, "zed");
}
