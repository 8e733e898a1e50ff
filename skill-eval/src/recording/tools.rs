//! The tools that come with the runtime.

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
