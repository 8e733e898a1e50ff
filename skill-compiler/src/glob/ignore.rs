//! The lines of a `.gitignore`.

use super::{Glob, syntax};

/// The patterns of one `.gitignore`, or of a list that is written as one.
#[derive(Debug)]
pub struct IgnoreRules(Vec<Rule>);

#[derive(Debug)]
struct Rule {
    glob: Glob,
    is_for_folders: bool,
    takes_back: bool,
}

impl IgnoreRules {
    /// As git does, this passes over a line that is malformed.
    pub fn new(text: &str) -> Self {
        Self(text.lines().filter_map(rule).collect())
    }

    /// Whether the last pattern for this path ignores it or takes it back, if there is one. The path
    /// starts at the folder of the `.gitignore`, and the caller asks of each folder on the way.
    pub fn decide(&self, path: &str, is_folder: bool) -> Option<bool> {
        let applies = |rule: &&Rule| (is_folder || !rule.is_for_folders) && rule.glob.matches(path);
        Some(!self.0.iter().rfind(applies)?.takes_back)
    }
}

fn rule(line: &str) -> Option<Rule> {
    let line = line.trim_start_matches('\u{feff}');
    // Blanks at the end count only after a backslash.
    let trimmed = line.trim_end_matches(' ');
    let escapes = trimmed.len() - trimmed.trim_end_matches('\\').len();
    let line = line.get(..trimmed.len() + escapes % 2)?;
    let pattern = line.strip_prefix('!').unwrap_or(line);
    let name = pattern.strip_suffix('/').unwrap_or(pattern);
    if name.is_empty() || line.starts_with('#') {
        return None;
    }
    // A pattern with no slash but a last one matches at any depth.
    let steps = match name.contains('/') {
        true => syntax::steps(name.strip_prefix('/').unwrap_or(name)),
        false => syntax::steps(&format!("**/{name}")),
    };
    Some(Rule {
        glob: Glob {
            readings: vec![steps.ok()?],
            ignores_case: false,
        },
        is_for_folders: name.len() < pattern.len(),
        takes_back: pattern.len() < line.len(),
    })
}
