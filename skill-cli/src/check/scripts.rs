//! `check --scripts`: the interpreters parse each script.
//!
//! A script reaches its interpreter on standard input, and only to be parsed, so nothing of the skill
//! is run or imported and no cache is written.

use std::io::{self, Write};
use std::ops::Range;
use std::process::{Command, Stdio};

use anyhow::{Context, bail};
use include_skill::Report;
use include_skill_compiler::{Language, scripts};
use include_skill_core::inner;
use include_skill_format::lint::Lint;
use include_skill_format::places::paths::slashed;
use include_skill_format::text::offset_in;

use crate::terminal;

/// Prints a fault as `LINE:COLUMN:MESSAGE`. It compiles bytes, so that a coding line counts.
const PYTHON: &str = "\
import sys
try:
    compile(sys.stdin.buffer.read(), '<script>', 'exec', dont_inherit=True)
except SyntaxError as error:
    sys.exit('%d:%d:%s' % (error.lineno or 1, error.offset or 0, error.msg))
";

/// Where an interpreter stopped.
struct Fault {
    /// From 1.
    line: usize,
    /// In characters from 1, or 0 for the whole line.
    column: usize,
    message: String,
}

pub(super) fn check(reports: &mut [Report]) -> anyhow::Result<()> {
    let mut missing = Vec::new();
    for report in reports {
        let skill = inner::checked_mut(report);
        for (path, language, text) in scripts(&skill.files) {
            let (interpreter, parsed) = match language {
                Language::Python => ("python", python(&text)),
                Language::Shell => ("bash", bash(&text)),
                Language::JavaScript => ("node", node(&path, &text)),
                Language::TypeScript => continue,
            };
            match parsed {
                Ok(None) => {}
                Ok(Some(fault)) => skill.find(&path, &text, |findings| {
                    let message = format!("`{interpreter}` cannot parse this: {}", fault.message);
                    let help = "correct the script, or check it with a newer interpreter";
                    findings.add(Lint::ScriptSyntax, fault.span(&text), &message, help);
                }),
                Err(error) if is_missing(&error) => missing.push(interpreter),
                Err(error) => {
                    let file = skill.path.with_file_name(path);
                    bail!("`{interpreter}` failed on `{}`: {error:#}", slashed(&file))
                }
            }
        }
    }
    missing.sort_unstable();
    for same in missing.chunk_by(|a, b| a == b) {
        let (name, scripts) = (same[0], terminal::count(same.len(), "script"));
        terminal::note(&format!(
            "`{name}` is missing from PATH, which leaves {scripts} unchecked"
        ));
    }
    Ok(())
}

fn is_missing(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::NotFound)
}

fn python(text: &str) -> anyhow::Result<Option<Fault>> {
    let read = |said: &str| {
        let (line, rest) = said.lines().last()?.split_once(':')?;
        let (column, message) = rest.split_once(':')?;
        Fault::new(line, column.parse().unwrap_or(0), message)
    };
    let arguments = ["-I", "-S", "-B", "-c", PYTHON];
    // On Windows, `python3` may be only a pointer to the store.
    let [first, second] = match cfg!(windows) {
        true => ["python", "python3"],
        false => ["python3", "python"],
    };
    match parse(first, &arguments, text, read) {
        Err(error) if is_missing(&error) => parse(second, &arguments, text, read),
        parsed => parsed,
    }
}

fn bash(text: &str) -> anyhow::Result<Option<Fault>> {
    let read = |said: &str| {
        let first = said.lines().find(|line| !line.contains(": warning: "))?;
        let (line, message) = first.split_once(": line ")?.1.split_once(": ")?;
        Fault::new(line, 0, message)
    };
    // A script can turn `extglob` on only by running.
    parse("bash", &["--norc", "-n", "-O", "extglob"], text, read)
}

fn node(path: &str, text: &str) -> anyhow::Result<Option<Fault>> {
    // The place, the line of the script, carets under it, and later the message.
    fn read(said: &str) -> Option<Fault> {
        let mut lines = said
            .lines()
            .skip_while(|line| !line.starts_with("[stdin]:"));
        let (_, line) = lines.next()?.split_once(':')?;
        let column = lines.nth(1)?.find('^').map_or(0, |at| at + 1);
        let message = lines.find_map(|line| line.strip_prefix("SyntaxError: "))?;
        Fault::new(line, column, message)
    }
    let text = text.trim_start_matches('\u{feff}');
    let parse_as = |kind| parse("node", &["--check", "--input-type", kind], text, read);
    if path.ends_with(".mjs") {
        return parse_as("module");
    }
    match parse_as("commonjs")? {
        // It may be either kind of module, and is the one as which more of it parses.
        Some(first) if !path.ends_with(".cjs") => {
            let further = |second: Fault| {
                if second.line < first.line {
                    first
                } else {
                    second
                }
            };
            Ok(parse_as("module")?.map(further))
        }
        parsed => Ok(parsed),
    }
}

/// `read` finds the fault in what a failing interpreter has said.
fn parse(
    program: &str,
    arguments: &[&str],
    text: &str,
    read: fn(&str) -> Option<Fault>,
) -> anyhow::Result<Option<Fault>> {
    let mut child = Command::new(program)
        .args(arguments)
        // These name code to run first.
        .env_remove("BASH_ENV")
        .env_remove("NODE_OPTIONS")
        .env("LC_ALL", "C")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut input = child.stdin.take().context("it takes no input")?;
    let output = std::thread::scope(|scope| {
        // bash stops reading at the first fault.
        scope.spawn(move || input.write_all(text.as_bytes()));
        child.wait_with_output()
    })?;
    if output.status.success() {
        return Ok(None);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let last = said.lines().last().unwrap_or_default();
    read(&said)
        .map(Some)
        .with_context(|| format!("{}: {last}", output.status))
}

impl Fault {
    fn new(line: &str, column: usize, message: &str) -> Option<Self> {
        Some(Self {
            line: line.parse().ok()?,
            column,
            message: message.trim_end().to_owned(),
        })
    }

    /// A fault at the end of the input is shown on the last line.
    fn span(&self, text: &str) -> Range<usize> {
        let lines = text.trim_start_matches('\u{feff}').trim_end().lines();
        let line = lines.take(self.line.max(1)).last().unwrap_or(text);
        let letter = self
            .column
            .checked_sub(1)
            .and_then(|at| line.char_indices().nth(at));
        let marked = letter.map_or(line.trim(), |(at, it)| &line[at..at + it.len_utf8()]);
        let start = offset_in(text, marked);
        start..start + marked.len()
    }
}
