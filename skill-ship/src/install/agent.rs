//! The coding agents that skills can be installed for.

use std::path::Path;

use include_skill_format::places::agents::{self, Folders};

macro_rules! agents {
    ($($(#[$attribute:meta])* $agent:ident = $folders:ident,)*) => {
        /// A coding agent, which stands for its folder of skills in a project and in the home folder.
        ///
        /// Of the user's folders, `CLAUDE_CONFIG_DIR` moves Claude Code's, `CODEX_HOME` moves
        /// Codex's, and `XDG_CONFIG_HOME` moves those under `~/.config`.
        ///
        /// ```
        /// use include_skill::install::{Agent, Installer};
        ///
        /// let installer = Installer::project(".", Agent::Claude)?;
        /// assert!(installer.folder().ends_with(".claude/skills"));
        /// # Ok::<(), include_skill::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "subcommand", derive(clap::ValueEnum), value(rename_all = "lower"))]
        #[non_exhaustive]
        pub enum Agent {
            $($(#[$attribute])* $agent,)*
        }

        impl Agent {
            /// Every agent. Later releases may add more.
            pub const ALL: &[Self] = &[$(Self::$agent),*];

            pub(super) fn folders(self) -> &'static Folders {
                match self {
                    $(Self::$agent => &agents::$folders,)*
                }
            }
        }
    };
}

agents! {
    /// `.agents/skills`, which several agents read
    #[default]
    Shared = SHARED,
    /// `.amplifier/skills`
    Amplifier = AMPLIFIER,
    /// `.claude/skills`, for Claude Code
    #[cfg_attr(feature = "subcommand", value(alias = "claude-code"))]
    Claude = CLAUDE,
    /// `.agents/skills`
    Codex = CODEX,
    /// `.github/skills`, or `~/.copilot/skills`
    #[cfg_attr(feature = "subcommand", value(alias = "github-copilot"))]
    Copilot = COPILOT,
    /// `.gemini/skills`, for Gemini CLI
    #[cfg_attr(feature = "subcommand", value(alias = "gemini-cli"))]
    Gemini = GEMINI,
    /// `.opencode/skills`, or `~/.config/opencode/skills`
    OpenCode = OPENCODE,
    /// `.agents/skills`, or `~/.config/agents/skills`
    Amp = AMP,
    /// `.agents/skills`, or `~/.gemini/antigravity/skills`
    Antigravity = ANTIGRAVITY,
    /// `.agents/skills`
    Cline = CLINE,
    /// `.agents/skills`, or `~/.cursor/skills`
    Cursor = CURSOR,
    /// `.agents/skills`, or `~/.factory/skills`
    Droid = DROID,
    /// `.goose/skills`, or `~/.config/goose/skills`
    Goose = GOOSE,
    /// `.junie/skills`
    Junie = JUNIE,
    /// `.agents/skills`, or `~/.kilo/skills`
    Kilo = KILO,
    /// `.kiro/skills`
    Kiro = KIRO,
    /// `.qwen/skills`, for Qwen Code
    Qwen = QWEN,
    /// `.roo/skills`, for Roo Code
    Roo = ROO,
    /// `.trae/skills`
    Trae = TRAE,
    /// `.windsurf/skills`, or `~/.codeium/windsurf/skills`
    Windsurf = WINDSURF,
    /// `.agents/skills`
    Zed = ZED,
}

impl Agent {
    /// The agents that have left their settings on this machine, or in the project at `root`.
    ///
    /// ```
    /// use include_skill::install::Agent;
    ///
    /// # let project = tempfile::tempdir()?;
    /// std::fs::create_dir(project.path().join(".cursor"))?;
    /// assert!(Agent::detected(&project).contains(&Agent::Cursor));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn detected(root: impl AsRef<Path>) -> Vec<Self> {
        let is_present = |agent: &Self| agent.folders().is_present(root.as_ref());
        Self::ALL.iter().copied().filter(is_present).collect()
    }
}
