//! Paths that look like the skill's, where more than one sentence shows that they are not: those that
//! its installer makes, and those in a list of commands for the user's project.

use include_skill_format::check::{self, extension};

use super::Subject;
use super::context::is_among;
use super::documents::Document;
use super::mentions::{Mention, Start};

/// How far a list may reach to either side of a path, in bytes.
const REACH: usize = 500;

/// Starts of the words that say of a folder that it is made later.
const MAKING: &str = "clone mkdir makedirs venv virtualenv download fetch curl wget unzip unpack extract \
    install creat generat populat";
/// Words in the name of a script that sets the skill up.
const INSTALLERS: &str = "setup install bootstrap init fetch download build gitignore";
/// Commands that build, test or start a project.
const PROJECT_COMMANDS: &str = "pytest|ruff |mypy|flake8|black |tox|eslint|prettier|tsc|jest|vitest|npm run|npm test|\
    npm start|pnpm |yarn |bun run|bun test|make |just |docker |docker-compose|kubectl |cargo |go test|go build|go vet|\
    mvn |gradle|manage.py|alembic |uvicorn |flask |rails |rake |rspec|composer |dotnet |terraform ";

/// Whether the absence of `path`, which `mention` in `page` is read as, is no fault of the skill.
pub(super) fn explain(
    skill: &Subject<'_>,
    documents: &[Document<'_>],
    page: &Document<'_>,
    mention: &Mention,
    path: &str,
) -> bool {
    is_made_later(skill, documents, path)
        || (mention.start != Start::Skill && is_among_project_commands(skill, page, mention))
}

/// Whether the first folder of the path that the skill lacks is one that it says it makes.
fn is_made_later(skill: &Subject<'_>, documents: &[Document<'_>], path: &str) -> bool {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    let Some(folder) = folders.find(|folder| skill.inventory.lacks(folder)) else {
        return false;
    };
    let name = folder.rsplit('/').next().unwrap_or(folder);
    // These go missing with their last file, and are written beside every kind of word.
    if check::is_in_skill_folder(&format!("{name}/"))
        || is_among(name, "reference templates examples")
    {
        return false;
    }
    let is_edge = |mark: char| !mark.is_alphanumeric() && !"-_.".contains(mark);
    for document in documents {
        if !skill.inventory.affords_search(document.text.len() / 256) {
            return false;
        }
        let mut words = document.path.split(['/', '.', '-', '_']);
        let is_installer = !document.is_markdown && words.any(|word| is_among(word, INSTALLERS));
        for line in document.text.lines().filter(|line| line.contains(name)) {
            // The folder itself, and not a file in it.
            let is_folder =
                |word: &str| word.trim_end_matches(['/', '.']).rsplit('/').next() == Some(name);
            let names_it = line
                .split(|mark| mark != '/' && is_edge(mark))
                .any(is_folder);
            let lower = line.to_ascii_lowercase();
            if names_it && (is_installer || MAKING.split(' ').any(|word| lower.contains(word))) {
                return true;
            }
        }
    }
    false
}

/// Whether a script stands among several commands that work on a project, and none of the skill's.
fn is_among_project_commands(skill: &Subject<'_>, page: &Document<'_>, mention: &Mention) -> bool {
    if extension(&mention.path) == Some("md") {
        return false;
    }
    let (text, at) = (page.text.as_bytes(), mention.span.start);
    let mut reach = at.saturating_sub(REACH)..text.len().min(at + REACH);
    match page
        .code_at(at)
        .filter(|code| code.language.is_some() && text[code.range.clone()].starts_with(b"```"))
    {
        Some(block) => reach = reach.start.max(block.range.start)..reach.end.min(block.range.end),
        None => {
            // A list or a table ends at a blank line.
            let is_blank =
                |at: &usize| matches!(text[*at..], [b'\n', b'\n', ..] | [b'\n', b'\r', b'\n', ..]);
            reach.start = (reach.start..at).rfind(is_blank).unwrap_or(reach.start);
            reach.end = (at..reach.end).find(is_blank).unwrap_or(reach.end);
        }
    }
    let mentions = page.mentions(skill.name);
    let near = &mentions[mentions.partition_point(|other| other.span.start < reach.start)..];
    for other in near.iter().take_while(|other| other.span.start < reach.end) {
        if extension(&other.path).is_some() && !skill.inventory.lacks(&other.path) {
            return false;
        }
    }
    let list = String::from_utf8_lossy(&text[reach]);
    let is_command = |piece: &&str| {
        let mut command = piece.trim_start_matches([' ', '\t', '$']);
        for runner in [
            "uv run ",
            "poetry run ",
            "npx ",
            "python3 ",
            "python ",
            "-m ",
            "bundle exec ",
            "./",
        ] {
            command = command.strip_prefix(runner).unwrap_or(command);
        }
        !command.contains("install")
            && PROJECT_COMMANDS
                .split('|')
                .any(|known| command.starts_with(known))
    };
    list.split(['\n', '`', '&']).filter(is_command).count() >= 2
}
