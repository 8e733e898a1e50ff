//! The rules for the instructions.

use std::ops::Range;

use super::inventory::{extension, is_in_skill_folder, is_pattern, is_surely_ours};
use super::{Findings, Inventory};
use crate::fields::is_argument_name;
use crate::lint::Lint;
use crate::markdown::{self, Form};
use crate::placeholders::{SKILL_DIR, braced_name};
use crate::places::paths::normalise;
use crate::sort;
use crate::text::near::nearest_by;
use crate::text::offset_in;

const LINES: usize = 500;

/// Checks the body that starts at `start`. Without `files`, paths are not looked up.
#[inline]
pub fn body(
    source: &str,
    start: usize,
    arguments: &[&str],
    files: Option<&Inventory<'_>>,
    findings: &mut Findings<'_>,
) {
    let body = Body {
        source,
        text: &source[start..],
    };
    body.length(findings);
    body.arguments(arguments, findings);
    if let Some(files) = files {
        super::links::links(source, start, files, findings);
        body.skill_dir_paths(files, findings);
        body.mentions(files, findings);
    }
}

struct Body<'a> {
    source: &'a str,
    text: &'a str,
}

impl Body<'_> {
    #[inline]
    fn span(&self, part: &str) -> Range<usize> {
        let start = offset_in(self.source, part);
        start..start + part.len()
    }

    #[inline]
    fn length(&self, findings: &mut Findings<'_>) {
        let text = self.text.trim();
        if text.is_empty() {
            let end = self.source.trim_end().len();
            let help = "write what the model should do below this line";
            findings.add(
                Lint::EmptyBody,
                end.saturating_sub(3)..end,
                "the skill has no instructions",
                help,
            );
        } else if findings.wants(Lint::LongBody)
            && let Some(first_extra) = text.lines().nth(LINES)
        {
            let message = format!("the instructions are {} lines long", text.lines().count());
            let help =
                format!("keep to {LINES}, and move the detail into files under `references/`");
            findings.add(Lint::LongBody, self.span(first_extra), &message, &help);
        }
    }

    #[inline]
    fn arguments(&self, declared: &[&str], findings: &mut Findings<'_>) {
        if declared.is_empty() || !findings.wants(Lint::UnknownArgument) {
            return;
        }
        let mut known = declared.to_vec();
        sort::by(&mut known, Ord::cmp);
        let code = markdown::code(self.text);
        for (at, _) in self.text.match_indices('{') {
            let is_unknown =
                |name: &&str| is_argument_name(name) && known.binary_search(name).is_err();
            let Some(name) = braced_name(&self.text[at..]).filter(is_unknown) else {
                continue;
            };
            if self.text[..at].ends_with('\\') || markdown::is_in_code(&code, at) {
                continue;
            }
            let near = findings
                .affords_suggestion()
                .then(|| nearest_by(findings.tools.distance, name, &mut declared.iter().copied()));
            let help = match near.flatten() {
                Some(near) => format!("did you mean `{{{{{near}}}}}`?"),
                None => {
                    format!("add `{name}` to `arguments`, or put literal braces in a code span")
                }
            };
            let message = format!("`{name}` is not one of the skill's arguments");
            let span = self.span(&self.text[at..at + name.len() + 4]);
            findings.add(Lint::UnknownArgument, span, &message, &help);
        }
    }

    #[inline]
    fn skill_dir_paths(&self, files: &Inventory<'_>, findings: &mut Findings<'_>) {
        for (at, _) in self.text.match_indices('$') {
            let rest = SKILL_DIR
                .iter()
                .find_map(|variable| self.text[at..].strip_prefix(variable));
            let rest = rest.filter(|_| !self.text[..at].ends_with('\\'));
            let written =
                rest.and_then(|rest| leading_path(rest.trim_start_matches('"').strip_prefix('/')?));
            if let Some(written) = written {
                self.missing(
                    Lint::MissingResource,
                    written,
                    is_surely_ours,
                    files,
                    findings,
                );
            }
        }
    }

    #[inline]
    fn mentions(&self, files: &Inventory<'_>, findings: &mut Findings<'_>) {
        if !findings.wants(Lint::MissingMention) {
            return;
        }
        let counts = |path: &str| is_in_skill_folder(path) && extension(path).is_some();
        let code = markdown::code(self.text);
        for span in code.iter().filter(|stretch| stretch.form == Form::Span) {
            for line in &span.lines {
                for written in line.split_whitespace().filter_map(leading_path) {
                    self.missing(Lint::MissingMention, written, counts, files, findings);
                }
            }
        }
    }

    #[inline]
    fn missing(
        &self,
        lint: Lint,
        written: &str,
        counts: fn(&str) -> bool,
        files: &Inventory<'_>,
        findings: &mut Findings<'_>,
    ) {
        if let Some(path) = normalise(written).filter(|path| counts(path) && files.lacks(path)) {
            let message = format!("`{path}` is not a file of the skill");
            let fix = files.respell(self.source, self.span(written), &path);
            findings.add_with(
                lint,
                self.span(written).into(),
                &message,
                &files.help(&path),
                fix,
            );
        }
    }
}

/// The path that `text` starts with, unless a wildcard or placeholder is part of it.
#[inline]
fn leading_path(text: &str) -> Option<&str> {
    let is_path = |character: char| character.is_alphanumeric() || "/._-+@".contains(character);
    let (path, rest) = text.split_at(
        text.find(|character| !is_path(character))
            .unwrap_or(text.len()),
    );
    // After a whole file name, `*` is emphasis and `<` is markup.
    if is_pattern(path) || rest.starts_with(['{', '$', '…']) {
        return None;
    }
    let path = path.trim_end_matches('.');
    // Some scripts put no blank between a file name and the next word.
    let extension = extension(path)?;
    let ascii = extension.bytes().take_while(u8::is_ascii).count();
    Some(&path[..path.len() - extension.len() + ascii])
}
