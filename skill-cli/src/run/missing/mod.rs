//! Says what a run lacks, and ends with one line of all the flags for the next try.

mod guess;
mod ignored;
mod symptoms;
mod user_files;

use std::env;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use include_skill_format::places::paths::{resolved, slashed};
use include_skill_runtime::{EventKind, Hint};
use serde_json::Value;

pub(super) use self::guess::Guess;
pub(super) use self::ignored::warn_of_ignored;
use self::symptoms::Call;
use super::flags::{self, with_path};
use super::home::{may_advise_changing, to_write};
use super::powers::{Powers, starts_process};
use crate::terminal;

/// A model that knows its limits may not try at all, and say so in such words.
const EXCUSES: &str = "no network|network access|no internet|internet access|subagent|sandbox";

/// Whether the text holds one of the `signs`, which are in lower case with a `|` between them.
fn has(text: &str, signs: &str) -> bool {
    let text = text.to_lowercase();
    signs.split('|').any(|sign| text.contains(sign))
}

#[derive(Clone)]
struct Lack {
    problem: String,
    advice: String,
    /// What the next try should add.
    flag: Option<String>,
}

impl Lack {
    fn flag(problem: impl Into<String>, flag: impl Into<String>) -> Self {
        let flag = flag.into();
        Self {
            problem: problem.into(),
            advice: format!("add `{flag}`"),
            flag: Some(flag),
        }
    }

    fn words(problem: impl Into<String>, advice: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            advice: advice.into(),
            flag: None,
        }
    }

    fn of_hint(problem: &str, hint: &Hint) -> Option<Self> {
        Some(Self {
            flag: flags::grant(hint),
            ..Self::words(problem, flags::advice(hint)?)
        })
    }

    fn to_write(problem: impl Into<String>, path: &Path, is_folder: bool) -> Self {
        match to_write(path, is_folder) {
            Some(grant) => Self::flag(problem, with_path("--writable", grant)),
            None if may_advise_changing(path) => {
                let flag = with_path("--writable", path);
                Self::words(problem, format!("create that file, and then add `{flag}`"))
            }
            None => Self::words(
                problem,
                "`--writable` is not advised there, as it could expose keys or start programs",
            ),
        }
    }

    fn flag_words(&self) -> Vec<String> {
        let words = self.flag.as_deref().and_then(shlex::split);
        words.unwrap_or_default()
    }

    /// Whether whoever has read this needs no word of the `other`.
    fn covers(&self, other: &Self) -> bool {
        self.advice == other.advice
            || match (&self.flag_words()[..], &other.flag_words()[..]) {
                ([own], [other]) if own == "--network" && other == "--loopback" => true,
                ([own, outer], [other, inner]) if own == "--writable" || own == "--readable" => {
                    (other == own || other == "--readable") && Path::new(inner).starts_with(outer)
                }
                (own, other) => !own.is_empty() && own == other,
            }
    }

    /// `--writable` in place of `--readable`, unless that is for a program's settings.
    fn to_change(&self) -> Option<String> {
        let [flag, path] = self.flag_words().try_into().ok()?;
        let path = Path::new(&path);
        (flag == "--readable" && may_advise_changing(path) && !user_files::is_settings(path))
            .then(|| with_path("--writable", path))
    }

    /// The variable or the existing path that the flag would show, either of which may hold a secret.
    fn exposes(&self) -> Option<String> {
        let [flag, value] = self.flag_words().try_into().ok()?;
        match flag.as_str() {
            "--env" if !value.contains('=') => Some(format!("${value}")),
            "--readable" | "--writable" if Path::new(&value).exists() => Some(format!("{value:?}")),
            _ => None,
        }
    }
}

/// A line of flags gets pasted unread, so what it would show is named beside it.
fn warn_of_exposed<'a>(lacks: impl IntoIterator<Item = &'a Lack>) {
    let exposed: Vec<_> = lacks.into_iter().filter_map(Lack::exposes).collect();
    if !exposed.is_empty() {
        terminal::note(&format!(
            "warning: the advised flags let the skill and the model read any login or key in {}",
            exposed.join(", ")
        ));
    }
}

#[derive(Default)]
pub(super) struct Missing(Mutex<State>);

#[derive(Default)]
struct State {
    told: Vec<Lack>,
    guess: Guess,
    is_dry_run: bool,
    /// The arguments of the latest tool call.
    input: Value,
    /// Every command so far.
    commands: String,
    /// What the model said last.
    answer: String,
    /// Whether the latest tool call failed.
    ends_badly: bool,
    /// Whether any of the skill's own scripts failed.
    has_script_failed: bool,
}

impl Missing {
    pub(super) fn expect(&self, guess: Guess) {
        self.state().guess = guess;
    }

    pub(super) fn observe(&self, kind: &EventKind, powers: &Powers) {
        let mut state = self.state();
        let lacks = match kind {
            EventKind::PowerMissing { problem, hint, .. } => {
                Vec::from_iter(state.refused(problem, hint, powers))
            }
            EventKind::ToolFinished {
                tool,
                output,
                is_error,
                ..
            } => state.finished(tool, output, *is_error, powers),
            EventKind::FilesLeft { paths, kept_in, .. } => {
                let lost = paths
                    .iter()
                    .filter_map(|path| state.lost(path, kept_in.is_some(), powers));
                lost.collect()
            }
            EventKind::ToolCalled { input, .. } => return state.input.clone_from(input),
            EventKind::ModelResponse { text, .. } => return state.answer.clone_from(text),
            _ => return,
        };
        lacks.into_iter().for_each(|lack| state.tell(lack));
    }

    /// Ends a run that shows a sign of trouble with all else that its skill appears to need, since
    /// the first thing that it lacked hides the next.
    pub(super) fn conclude(&self) {
        let mut state = self.state();
        let is_troubled = state.told.iter().any(|lack| lack.flag.is_some())
            || state.guess.is_hopeless
            || state.ends_badly
            || state.has_script_failed
            || has(&state.answer, EXCUSES);
        if state.is_dry_run || !is_troubled {
            return;
        }
        for need in std::mem::take(&mut state.guess.needs) {
            state.tell(need);
        }
        let told = &state.told;
        let is_widest = |(index, lack): &(usize, &Lack)| {
            !told[index + 1..].iter().any(|later| later.covers(lack))
        };
        let widest = told.iter().enumerate().filter(is_widest);
        let widest: Vec<_> = widest.map(|(_, lack)| lack).collect();
        let flags: Vec<_> = widest
            .iter()
            .filter_map(|lack| lack.flag.as_deref())
            .collect();
        warn_of_exposed(widest.iter().copied());
        if !flags.is_empty() {
            terminal::note(&format!("try again with: {}", flags.join(" ")));
        }
        // A skill reads a folder before it changes it, and only the user knows whether it should.
        let changing = |lack: &&Lack| lack.to_change().or_else(|| lack.flag.clone());
        let wider: Vec<_> = widest.iter().filter_map(changing).collect();
        if wider != flags {
            terminal::note(&format!(
                "or, if it should change those files: {}",
                wider.join(" ")
            ));
        }
    }

    /// Keeps from repeating what a dry run has listed.
    pub(super) fn listed(&self) {
        let mut state = self.state();
        (state.told, state.is_dry_run) = (state.guess.needs.clone(), true);
        warn_of_exposed(&state.told);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn refused(&self, problem: &str, hint: &Hint, powers: &Powers) -> Option<Lack> {
        match hint {
            Hint::ProcessTime => Some(Lack {
                flag: Some(guess::more_time(powers)),
                ..Lack::of_hint(problem, hint)?
            }),
            // The model is told, and has a `/tmp` of its own and the workspace to turn to.
            Hint::Writable(folder) if Path::new(folder) == resolved(&env::temp_dir()) => None,
            // The folder may be too wide to advise where the file is not.
            Hint::Writable(folder) => {
                let name = Path::new(self.input["file_path"].as_str()?).file_name()?;
                Some(Lack::to_write(
                    problem,
                    &Path::new(folder).join(name),
                    false,
                ))
            }
            _ => Lack::of_hint(problem, hint),
        }
    }

    fn finished(&mut self, tool: &str, output: &str, is_error: bool, powers: &Powers) -> Vec<Lack> {
        let arguments = self.input["args"].as_array().into_iter().flatten();
        let words = [&self.input["command"], &self.input["path"]]
            .into_iter()
            .chain(arguments);
        let input = &words
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(" ");
        let scripts = &self.guess.scripts_in(input);
        self.ends_badly = is_error;
        if starts_process(tool) {
            self.commands += &format!("{input}\n");
            self.has_script_failed |= is_error && !scripts.is_empty();
        }
        symptoms::read(
            &Call {
                input,
                scripts,
                output,
                is_error,
            },
            powers,
        )
    }

    /// A file that was left in the session's `/tmp` or `HOME`, if it was meant to last. Most are
    /// drafts, or some program's own state.
    fn lost(&self, path: &str, is_kept: bool, powers: &Powers) -> Option<Lack> {
        let keep = || {
            let lack = Lack::flag(format!("{path:?} appears to be a result"), "--keep-tmp");
            (!is_kept).then_some(lack)
        };
        let Some(rest) = path.strip_prefix("~/") else {
            let is_named = |part: &Path| {
                let name = slashed(part);
                let inside = name.strip_prefix("/tmp/");
                inside.is_some_and(|inside| self.answer.contains(&format!("/{inside}")))
            };
            return keep().filter(|_| Path::new(path).ancestors().any(is_named));
        };
        let real = env::home_dir()?.join(rest);
        let scripts = self.guess.scripts.iter().map(|(_, text)| text);
        let texts = scripts.chain([&self.guess.instructions, &self.commands]);
        let mut named = texts.flat_map(|text| user_files::named(text));
        if !named.any(|named| real.starts_with(named)) {
            return None;
        }
        if powers.opens(&real) || !may_advise_changing(&real) {
            return keep();
        }
        let grant = slashed(to_write(&real, false).unwrap_or(&real));
        let problem = format!("what it wrote for {grant:?} went to the session's own HOME");
        Some(Lack::to_write(problem, &real, false))
    }

    fn tell(&mut self, lack: Lack) {
        if !self.told.iter().any(|told| told.covers(&lack)) {
            let risk = lack
                .exposes()
                .map_or("", |_| ", which shows any secret in it");
            terminal::note(&format!("missing: {}; {}{risk}", lack.problem, lack.advice));
            self.told.push(lack);
        }
    }
}
