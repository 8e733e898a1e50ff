//! What tools give back, and how it is fitted to what a model should get at once.

use std::fmt::Write;

use include_skill_core::Resource;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::limits::{boundary, clip};
use crate::model::{Image, ImageError};
use crate::process::Output;
use crate::skills::Activation;
use crate::workspace::Workspace;
use include_skill_sandbox::Secrets;

/// The most bytes in one page of a file.
const PAGE: usize = 32 * 1024;

/// What a tool made, whole and unmasked, or what it asks the session to do.
pub(crate) enum ToolOutput {
    Text(String),
    /// A text, and pictures to go with it.
    Pictures(String, Vec<Image>),
    Page(Page),
    Process(Output),
    /// Give the model this skill's instructions, or run it as a fork.
    Activate(Activation),
    /// Run this prompt as a fork.
    Delegate(String),
    /// End the call with this result.
    Submit(Value),
    /// End the call with no result, for this reason.
    GiveUp(String),
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub(crate) struct Paging {
    /// The byte to start at.
    offset: Option<usize>,
    /// The most bytes to return.
    limit: Option<usize>,
    /// The line to start at, from 1, in place of `offset`. The lines are then numbered.
    start_line: Option<usize>,
    /// The last line to return.
    end_line: Option<usize>,
}

impl Paging {
    /// Four bytes hold any character, so a page is never empty before the end.
    fn size(self) -> usize {
        self.limit.unwrap_or(PAGE).clamp(4, PAGE)
    }

    /// As many whole lines as fit in a page, each after its number.
    fn lines(self, text: &str) -> Result<String, String> {
        let (first, last) = (
            self.start_line.unwrap_or(1).max(1),
            self.end_line.unwrap_or(usize::MAX),
        );
        let count = text.lines().count();
        if self.offset.is_some_and(|offset| offset > 0) {
            return Err("give either offset or line numbers".to_owned());
        } else if last < first {
            return Err("end_line is before start_line".to_owned());
        } else if first > count.max(1) {
            return Err(format!(
                "line {first} is past the end: the file has {count} lines"
            ));
        }
        let mut page = String::new();
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..=last);
        for (line, number) in lines.skip(first - 1) {
            if !page.is_empty() && page.len() + line.len() > self.size() {
                return Ok(format!(
                    "{page}[of {count} lines; continue with start_line {number}]"
                ));
            }
            let _ = writeln!(page, "{number}\t{}", clip(line, self.size()));
        }
        page.pop();
        Ok(page)
    }

    pub(super) fn of(self, file: Resource) -> Page {
        Page { file, paging: self }
    }
}

/// A part of a file. It holds the whole, since a page may end in the middle of a secret.
pub(crate) struct Page {
    file: Resource,
    paging: Paging,
}

impl Page {
    /// The picture, if the file is one.
    pub(crate) fn image(&self, secrets: &Secrets) -> Result<Option<Image>, String> {
        let bytes = self.file.bytes();
        let is_text = self.file.text().is_some_and(|text| !text.contains('\0'));
        // No need to copy more than shows that it is too large.
        match Image::new(&bytes[..bytes.len().min(Image::MAX_BYTES + 1)]) {
            _ if is_text => Ok(None),
            Err(ImageError::UnknownFormat) => Ok(None),
            Err(error) => Err(format!("{error}; make a smaller copy")),
            Ok(_) if secrets.mask_bytes(bytes, false) != String::from_utf8_lossy(bytes) => {
                Err("the image holds a secret".to_owned())
            }
            Ok(image) => Ok(Some(image)),
        }
    }

    /// The part that was asked for and where the next starts, or a note that the file is not text.
    pub(crate) fn text(&self, secrets: &Secrets) -> Result<String, String> {
        let Some(text) = self.file.text().filter(|text| !text.contains('\0')) else {
            let kind = mime_guess::from_path(self.file.path()).first_or_octet_stream();
            return Ok(format!(
                "[binary file: {} bytes, {kind}]",
                self.file.bytes().len()
            ));
        };
        let text = secrets.mask(text);
        if self.paging.start_line.or(self.paging.end_line).is_some() {
            return self.paging.lines(&text);
        }
        let (offset, size) = (self.paging.offset.unwrap_or(0), text.len());
        if offset > size {
            return Err(format!(
                "offset {offset} is past the end: the file has {size} bytes"
            ));
        }
        let start = boundary(&text, offset);
        let end = boundary(&text, start + self.paging.size());
        let mut page = text[start..end].to_owned();
        if end < size {
            let _ = write!(
                page,
                "\n[bytes {start} to {end} of {size}; continue with offset {end}]"
            );
        }
        Ok(page)
    }
}

/// How a process ended and what it printed.
pub(crate) fn report(output: &Output, workspace: &Workspace) -> String {
    let mut report = output.exit().to_string();
    for (name, text) in [("stdout", output.stdout()), ("stderr", output.stderr())] {
        if !text.is_empty() {
            let text = workspace.for_model(text.trim_end_matches('\n'));
            let _ = write!(report, "\n{name}:\n{text}");
        }
    }
    if output.is_cut() {
        report.push_str("\n[cut: the process printed more than was kept]");
    }
    report
}
