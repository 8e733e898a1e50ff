//! What tools leave in a folder for themselves. It is no part of a skill, and nobody's edit of one.

/// A folder that holds this file is a cache, as Cargo's `target` is.
pub const CACHE_TAG: &str = "CACHEDIR.TAG";

/// The folders of version control. They are junk to a skill, and yet hold somebody's work.
pub const VERSION_CONTROL: [&str; 3] = [".git", ".hg", ".svn"];

/// The folders of installed packages, which a skill's scripts may need where they lie.
pub const PACKAGES: [&str; 2] = ["node_modules", ".venv"];

const CACHES: [&str; 4] = ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];

/// Whether a file or folder of this name is junk. Letter case is ignored, as on Windows and macOS.
#[inline]
pub fn is_junk(name: &str, is_folder: bool) -> bool {
    let name = name.to_ascii_lowercase();
    let name = name.as_str();
    if is_folder {
        return VERSION_CONTROL.contains(&name)
            || PACKAGES.contains(&name)
            || CACHES.contains(&name);
    }
    // In a submodule or a worktree, `.git` is a file that holds a path of this machine.
    matches!(
        name,
        ".ds_store" | "thumbs.db" | "desktop.ini" | ".coverage" | ".git"
    ) || [".pyc", ".swp", ".swo", "~"]
        .iter()
        .any(|end| name.ends_with(end))
}

/// Whether the file at this path, which has `/` separators, is junk or lies in a folder that is.
#[inline]
pub fn is_in_junk(path: &str) -> bool {
    let mut names = path.rsplit('/').enumerate();
    names.any(|(index, name)| is_junk(name, index > 0))
}

/// Whether an editor, a merge or macOS leaves such a file behind. An author may still want one.
#[inline]
pub fn is_litter(name: &str) -> bool {
    let is_autosave = name.len() > 2 && name.starts_with('#') && name.ends_with('#');
    is_autosave
        || [".#", "._", ".~lock.", "~$"]
            .iter()
            .any(|start| name.starts_with(start))
        || [".orig", ".rej"].iter().any(|end| name.ends_with(end))
}
