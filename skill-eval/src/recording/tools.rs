//! The tools that come with the runtime, and what programs leave behind.

use include_skill_format::places::junk::is_in_junk;

pub(crate) const ACTIVATE: &str = "activate_skill";
pub(crate) const READ_RESOURCE: &str = "read_skill_resource";
pub(crate) const RUN_SCRIPT: &str = "run_skill_script";
pub(super) const SUBMIT: &str = "submit_result";
pub(super) const GIVE_UP: &str = "give_up";
/// The runtime offers these when a skill has files or others are beside it, with no grant.
pub(crate) const SKILL_TOOLS: [&str; 3] = [ACTIVATE, READ_RESOURCE, RUN_SCRIPT];
/// The runtime's tools that a host grants.
pub(crate) const GRANTED_TOOLS: [&str; 7] =
    ["Bash", "Read", "Write", "Edit", "Glob", "Grep", "Task"];

/// Whether the runtime wrote the tool's description, as it does for a `Command`.
pub(super) fn is_built_in(name: &str, description: &str) -> bool {
    SKILL_TOOLS.contains(&name)
        || GRANTED_TOOLS.contains(&name)
        || [SUBMIT, GIVE_UP].contains(&name)
        || description.starts_with(&format!("Run `{name}` and get its exit code"))
}

/// Whether a file in a workspace is some program's own, and no result of the run.
pub(crate) fn is_left_by_tool(path: &str) -> bool {
    is_in_junk(path) || path.split('/').any(|name| name == ".cache")
}
