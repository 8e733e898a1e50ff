//! What an installer has to say beside its results.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;

use include_skill_format::places::paths::slashed;

/// Something that a person should hear of, and that is no failure. `Display` gives a sentence.
///
/// See [`Installer::on_notice`](super::Installer::on_notice).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// Another run is at work in this folder of skills, and this one now waits for it.
    Waiting(PathBuf),
    /// A copy that was replaced or removed held files that no install wrote. They are now in this folder.
    Kept(PathBuf),
    /// The remains of an old copy cannot be deleted, and are now in this folder.
    Undeleted(PathBuf),
    /// A skill was installed for Claude Code, where one of its hooks will not work as it does here.
    #[non_exhaustive]
    WeakHook {
        /// The skill's name.
        skill: String,
        /// What Claude Code does instead.
        reason: String,
    },
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waiting(folder) => write!(
                f,
                "waiting for the lock on {:?}, which another run holds",
                slashed(folder)
            ),
            Self::Kept(folder) => write!(
                f,
                "an old copy held files that no install wrote; they are kept in {:?}",
                slashed(folder)
            ),
            Self::Undeleted(folder) => write!(
                f,
                "the remains of an old copy cannot be deleted; they are in {:?}",
                slashed(folder)
            ),
            Self::WeakHook { skill, reason } => write!(
                f,
                "a hook of {skill} will not work as meant in Claude Code, where {reason}"
            ),
        }
    }
}

type Callback = Box<dyn Fn(&Notice) + Send + Sync>;

/// Whoever hears the notices. The assertion keeps `Installer` usable across `catch_unwind`.
#[derive(Clone, Default)]
pub(super) struct Listener(Option<Arc<AssertUnwindSafe<Callback>>>);

impl Listener {
    pub(super) fn new(callback: Callback) -> Self {
        Self(Some(Arc::new(AssertUnwindSafe(callback))))
    }

    pub(super) fn tell(&self, notice: &Notice) {
        if let Some(callback) = &self.0 {
            (callback.0)(notice);
        }
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listener").finish_non_exhaustive()
    }
}
