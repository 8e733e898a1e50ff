//! Prints a skill from memory, for an agent that may have only its stub.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use include_skill_format::error::error;
use include_skill_format::text::printable;

use crate::disk::cannot;
use crate::install::record::Record;
use crate::install::siblings::choose_from;
use crate::install::stub::lost;
use crate::install::upkeep::agents_folders;
use crate::{Error, ErrorKind, Resource, Skill};

/// `words` are those that this was called by, such as `mytool skills show`.
pub(super) fn show(skill: &Skill, file: Option<&str>, words: &str) -> Result<(), Error> {
    let path = file.unwrap_or("SKILL.md");
    let bytes = bytes_in(skill, path)?;
    ensure_no_stale_stub(skill, words)?;
    let mut stdout = io::stdout().lock();
    let written = match (stdout.is_terminal(), str::from_utf8(bytes)) {
        (false, _) => stdout.write_all(bytes),
        (true, Ok(text)) => text
            .lines()
            .try_for_each(|line| writeln!(stdout, "{}", printable(line))),
        (true, Err(_)) => Err(io::Error::other("it is not text, so redirect the output")),
    };
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        written => written.map_err(cannot("print", Path::new(path)))?,
    }
    if file.is_none() {
        // Standard output is the file and nothing else. With stderr closed there is no other place.
        let _ = io::stderr().write_all(other_files(skill, words).as_bytes());
    }
    Ok(())
}

fn bytes_in<'a>(skill: &'a Skill, file: &str) -> Result<&'a [u8], Error> {
    match file.replace('\\', "/").trim_start_matches("./") {
        "SKILL.md" => Ok(skill.source().as_bytes()),
        path => skill.resource(path).map(Resource::bytes).ok_or_else(|| {
            let files = skill.resources().iter().map(Resource::path);
            let missing = format!("{:?} has no file {file:?}", skill.name());
            choose_from(&missing, ["SKILL.md"].into_iter().chain(files))
        }),
    }
}

/// An agent that came from an older release's stub would follow the skill without its guards.
fn ensure_no_stale_stub(skill: &Skill, words: &str) -> Result<(), Error> {
    let (name, lost) = (skill.name(), lost(skill));
    if lost.is_empty() {
        return Ok(());
    }
    let leads_here = |record: Record| record.stub.as_deref() == Some(words);
    for folder in agents_folders() {
        let record = Record::read(&Record::path(&folder, name)).ok().flatten();
        if record.is_some_and(leads_here) && folder.join(name).exists() {
            let message = format!(
                "{:?} is a stub, which loses the skill's `{}`; install the skill again without `--stub`",
                folder.join(name),
                lost.join("`, `")
            );
            return Err(error(ErrorKind::Conflict, message));
        }
    }
    Ok(())
}

fn other_files(skill: &Skill, words: &str) -> String {
    let (words, name) = (printable(words), printable(skill.name()));
    let mut text = String::new();
    if !skill.resources().is_empty() {
        text += &format!("\nThis skill has other files. Print one with `{words} {name} FILE`:\n");
    }
    for file in skill.resources() {
        let hint = match (file.is_executable(), file.text()) {
            (true, _) => " (executable: save it to a file to run it)",
            (false, None) => " (not text: save it to a file)",
            (false, Some(_)) => "",
        };
        text += &format!("  {}{hint}\n", printable(file.path()));
    }
    for sibling in skill.dependencies().into_iter().map(printable) {
        text += &format!("\nPrint `../{sibling}/FILE` with `{words} {sibling} FILE`.\n");
    }
    text
}
