//! `Edit`, named and shaped as skills and hooks expect it.

use std::io;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::ToolDefinition;
use crate::policy::FileRule;
use crate::skills::VisibleSkills;
use crate::tools::{Access, Context, Failure, ToolHandler, ToolOutput};
use crate::workspace::files;
use include_skill_sandbox::Secrets;

pub(crate) struct Edit;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    file_path: String,
    /// The exact text to replace, without line numbers. It must occur once.
    old_string: String,
    new_string: String,
    /// Replace it wherever it occurs.
    replace_all: Option<bool>,
}

impl ToolHandler for Edit {
    type Input = Input;
    const FILES: Option<FileRule> = Some(FileRule::Edit);

    fn definition(&self) -> ToolDefinition {
        Self::define(
            "Edit",
            "Replace a piece of text in a file of the workspace.",
        )
    }

    fn access(&self, input: &Input, _: VisibleSkills<'_>) -> Result<Access, Failure> {
        Ok(Access::file(&input.file_path))
    }

    async fn run(&self, input: Input, context: Context<'_>) -> Result<ToolOutput, Failure> {
        let path = context.file(&input.file_path)?;
        let shown = context.workspace.display(path);
        let count = (input.apply(path, &context.workspace.secrets))
            .map_err(|Failure(why)| format!("cannot edit {shown:?}: {why}"))?;
        let plural = if count == 1 { "" } else { "s" };
        Ok(ToolOutput::Text(format!(
            "made {count} replacement{plural} in {shown:?}"
        )))
    }
}

impl Input {
    /// Returns the number of replacements.
    fn apply(&self, path: &Path, secrets: &Secrets) -> Result<usize, Failure> {
        if self.old_string == self.new_string {
            return Err("old_string and new_string are the same".into());
        }
        let bytes = match files::read(path) {
            // An empty `old_string` is how a model asks for a new file.
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.old_string.is_empty() => {
                Vec::new()
            }
            outcome => outcome?,
        };
        let text = String::from_utf8(bytes).map_err(|_| "it is not UTF-8 text")?;
        // An edit could split the secret, which would then no longer be masked.
        if secrets.mask(&text) != text {
            return Err("it holds a secret".into());
        }
        if self.old_string.is_empty() && !text.is_empty() {
            return Err("old_string is empty, and the file is not".into());
        }
        let (old, new) = self.with_line_ends_of(&text);
        let count = text.matches(&old).count();
        // Occurrences that overlap count once above, and are still ambiguous.
        let is_ambiguous = text.find(&old) != text.rfind(&old);
        if count == 0 {
            return Err("old_string does not occur in it".into());
        }
        if is_ambiguous && self.replace_all != Some(true) {
            let advice = "give more of the text around it, or set replace_all";
            return Err(format!("old_string occurs {} times; {advice}", count.max(2)).into());
        }
        files::check_size(
            (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len())),
        )?;
        files::write(path, text.replace(&old, &new).as_bytes())?;
        Ok(count)
    }

    /// Models write `\n`, even for a file that was saved on Windows.
    fn with_line_ends_of(&self, text: &str) -> (String, String) {
        let crlf = |text: &str| text.replace("\r\n", "\n").replace('\n', "\r\n");
        let windows_lines = text.matches("\r\n").count();
        let is_all_crlf = windows_lines > 0 && windows_lines == text.matches('\n').count();
        if is_all_crlf || (windows_lines > 0 && !text.contains(&self.old_string)) {
            (crlf(&self.old_string), crlf(&self.new_string))
        } else {
            (self.old_string.clone(), self.new_string.clone())
        }
    }
}
