//! All output. Results go to stdout and the rest to stderr, and no control character goes raw.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use include_skill::Diagnostic;
use include_skill_format::diagnostic::Abridged;
use include_skill_format::text::{for_log, printable};

#[cfg(feature = "run")]
use crate::signals::interruptible;

/// Only a run watches for signals.
#[cfg(not(feature = "run"))]
fn interruptible(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    write()
}

/// Prints a result. When the reader has gone, as `head` does, the command goes on to its exit code.
pub(crate) fn print(text: &str) -> io::Result<()> {
    write_line(&lines(text))
}

/// Prints a part of a result at once, with no line break after it.
#[cfg(feature = "run")]
pub(crate) fn print_piece(text: &str) -> io::Result<()> {
    write(lines(text))
}

/// As [`print`], but a CRLF stays one, so that a diff still applies.
pub(crate) fn print_with_line_ends(text: &str) -> io::Result<()> {
    let ended = format!("{text}\n");
    let parts: Vec<String> = ended.split("\r\n").map(lines).collect();
    let whole = parts.join("\r\n");
    write_line(&whole[..whole.len() - 1])
}

/// Prints one line of JSON. JSON would let C1 controls and bidirectional overrides stand raw.
pub(crate) fn print_json(json: &impl Display) -> io::Result<()> {
    let mut line = String::new();
    for character in json.to_string().chars() {
        if matches!(character, ' '..='~')
            || printable(character.encode_utf8(&mut [0; 4])).starts_with(character)
        {
            line.push(character);
        } else {
            line.extend(
                character
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .map(|unit| format!("\\u{unit:04x}")),
            );
        }
    }
    // GitHub's runner obeys this anywhere in a line, and JSON has it only in a string.
    write_line(&line.replace("##[", "##\\u005b"))
}

fn write_line(line: &str) -> io::Result<()> {
    write(format!("{line}\n"))
}

fn write(text: String) -> io::Result<()> {
    let write = move || {
        let mut stdout = io::stdout().lock();
        stdout.write_all(text.as_bytes())?;
        stdout.flush()
    };
    match interruptible(write) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Prints progress or a summary.
pub(crate) fn note(text: &str) {
    to_stderr(&text.split('\n').map(for_log).collect::<Vec<_>>().join("\n"));
}

/// Prints up to 100 diagnostics, and how many more there are.
pub(crate) fn diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let abridged = Abridged::new(diagnostics);
    for diagnostic in &abridged.shown {
        to_stderr(&format!("{diagnostic:#}\n"));
    }
    abridged.left_out().inspect(|rest| to_stderr(rest));
}

/// Prints the error that ends a command, and returns its exit code.
pub(crate) fn fail(error: &anyhow::Error) -> ExitCode {
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        note(usage.to_string().trim_end());
        return ExitCode::from(2);
    }
    match error
        .downcast_ref::<include_skill::Error>()
        .map(include_skill::Error::diagnostics)
    {
        Some(found) if !found.is_empty() => diagnostics(found),
        _ => {
            let red = Style::new()
                .bold()
                .fg_color(Some(AnsiColor::BrightRed.into()));
            to_stderr(&format!(
                "{red}error{red:#}: {}",
                lines(&with_causes(error))
            ));
        }
    }
    ExitCode::FAILURE
}

/// The error and its causes on one line, without the causes that a message has named already.
fn with_causes(error: &anyhow::Error) -> String {
    let mut text = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}

/// An error in how the command was called, which exits with 2.
pub(crate) fn usage(message: impl Display) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::InvalidValue, message).into()
}

/// `1 skill`, `2 skills`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The stream drops colours unless it is a terminal that wants them.
fn to_stderr(text: &str) {
    // With stderr closed there is nowhere left to report to.
    let text = text.to_owned();
    let _ = interruptible(move || writeln!(anstream::stderr().lock(), "{text}"));
}

fn lines(text: &str) -> String {
    text.split('\n')
        .map(printable)
        .collect::<Vec<_>>()
        .join("\n")
}
