//! One run in the user's own agent. A replay runs nothing: it grades what was recorded.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use include_skill_core::{Skill, SkillSet};
use serde_json::Value;
use tempfile::TempDir;

use super::catalog::keeping;
use super::done::{Done, Task};
use super::prompt::{Prompt, sorted};
use super::settings::Record;
use crate::agent::driver::Agent;
use crate::agent::log::{Cast, Log};
use crate::error::{Error, ErrorKind};
use crate::grade::trigger;
use crate::recording::difference;
use crate::recording::file::Recording;
use crate::recording::format::{AgentRun, Content, Entry, Lines, Made};
use crate::recording::scrub::{Scrubber, rewrite};
use crate::recording::tape::Tape;
use crate::text::{decode, digest, json_in};
use crate::workspace::{Workspace, is_executable};

/// The most files, and the most bytes of them, that a recording holds.
const FILES: usize = 1000;
const FILE_BYTES: usize = 16 << 20;

/// A workspace as the agent gets it, and what it is told.
struct Scene<'a> {
    folder: TempDir,
    workspace: Workspace,
    prompt: String,
    schema: Option<Value>,
    called: Option<&'a Skill>,
    /// It knows the credentials in the prompt and the inputs.
    scrubber: Scrubber<'a>,
    given: BTreeMap<String, Lines>,
}

pub(super) async fn record(task: &Task<'_>, agent: &Agent) -> Result<Done, Error> {
    let (eval, skills, rules) = (task.eval, &task.skills, &task.rules);
    let failed = |error| {
        task.settings.halt.watch(&error);
        Error::new(ErrorKind::Runtime, rules.mask(&error.to_string()))
    };
    let version = agent.version().await.map_err(failed)?.to_owned();
    let mut scene = Scene::new(task)?;
    let mut installed = [skills.own.as_slice(), &skills.beside].concat();
    // A catalog may be large, and a trigger's run ends before any file of a skill is needed.
    installed.extend(skills.offered.iter().map(|skill| match eval.is_trigger() {
        true => keeping(skill, |path| path.starts_with("agents/")),
        false => skill.clone(),
    }));
    let cast = Cast {
        tested: eval.skill(),
        installed: &installed,
        called: scene.called,
    };
    let is_enough = |log: &Log| {
        let has_chosen = || {
            installed
                .iter()
                .any(|skill| log.loaded.iter().any(|name| name == skill.name()))
        };
        eval.is_trigger() && (log.call_count() >= trigger::CALLS || has_chosen())
    };
    let log = agent
        .run(&cast, &mut scene.workspace, &scene.prompt, is_enough)
        .await?;
    let mut log = log.map_err(failed)?;
    scene
        .workspace
        .take_stock(scene.workspace.root().to_owned())?;

    let files = scene.files();
    log.entries.insert(0, Entry::User(scene.prompt.clone()));
    let entries = log
        .entries
        .into_iter()
        .map(|entry| scene.entry(entry))
        .collect();
    let model = log.model.as_deref().unwrap_or(agent.name());
    let mut recording = Recording::new(model, Tape::whole(model, entries, log.usage));
    recording.agent = Some(AgentRun {
        name: agent.name().to_owned(),
        version,
        args: agent.args.iter().map(|arg| rules.mask(arg)).collect(),
        loaded: log.loaded.iter().map(|name| rules.mask(name)).collect(),
        refused: BTreeSet::from_iter(log.refused).into_iter().collect(),
        failure: log.ending.and_then(Result::err).map(|why| scene.keep(&why)),
        files,
        removed: scene.workspace.removed(),
        given: scene.given,
    });
    // It is graded as a replay will be, so that the two agree.
    restore(Scene::new(task)?, recording)
}

pub(super) fn replay(task: &Task<'_>, recording: Recording) -> Result<Done, Error> {
    let scene = Scene::new(task)?;
    let change = recording.agent.as_ref().and_then(|run| {
        let agent = task.settings.agent.as_ref();
        let args =
            agent.map(|agent| Vec::from_iter(agent.args.iter().map(|arg| task.rules.mask(arg))));
        let args = args.filter(|args| !args.is_empty() || task.settings.record != Record::Never);
        let of_args = args.and_then(|args| {
            difference::setting(
                "the list of the agent's arguments",
                Some(&run.args),
                Some(&args),
            )
        });
        of_args.or_else(|| change(&run.given, &scene.given, &recording.exchanges))
    });
    match change {
        Some(change) => Err(Error::new(ErrorKind::Stale, change)),
        None => restore(scene, recording),
    }
}

/// The transcript does not show what a script read, so any file of the skill counts. Only one that is
/// new, or is for people, must be named somewhere to count.
fn change(
    then: &BTreeMap<String, Lines>,
    now: &BTreeMap<String, Lines>,
    tape: &Tape,
) -> Option<String> {
    let is_named = |name: &str| {
        tape.calls()
            .any(|call| call.arguments.to_string().contains(name))
            || now.values().any(|Lines(text)| text.contains(name))
    };
    let keys: BTreeSet<_> = then.keys().chain(now.keys()).collect();
    keys.into_iter().find_map(|key| {
        let (then, now) = (then.get(key), now.get(key));
        let name = key.rsplit('/').next().unwrap_or(key);
        let is_for_people = ["README", "CHANGELOG", "LICENSE"]
            .iter()
            .any(|start| name.to_uppercase().starts_with(start));
        let is_minor =
            key.starts_with("skills/") && name != "SKILL.md" && (then.is_none() || is_for_people);
        match (then, now) {
            _ if then == now || (is_minor && !is_named(name)) => None,
            (None, _) => Some(format!("{key} is new")),
            (_, None) => Some(format!("{key} is gone")),
            (Some(Lines(then)), _) if then.starts_with("sha256:") => Some(format!("{key} changed")),
            (Some(Lines(then)), Some(Lines(now))) => difference::text(key, then, now),
        }
    })
}

/// Leaves the workspace as the agent did.
fn restore(mut scene: Scene<'_>, recording: Recording) -> Result<Done, Error> {
    let damaged = || {
        Error::new(
            ErrorKind::Damaged,
            "the recording is damaged: it is no agent's",
        )
    };
    let run = recording.agent.as_ref().ok_or_else(damaged)?;
    for place in &run.removed {
        scene.workspace.remove(place.as_ref())?;
    }
    for (place, made) in &run.files {
        let bytes = match &made.content {
            Content::Text(text) => Ok(scene.scrubber.fill(text).into_bytes()),
            Content::Base64(code) => BASE64_STANDARD
                .decode(code)
                .map_err(|error| error.to_string()),
            Content::LeftOut(why) => Err(why.clone()),
        };
        scene.workspace.restore(place, bytes, made.executable)?;
    }
    let words = scene
        .scrubber
        .fill(&recording.exchanges.answer().unwrap_or_default());
    Ok(Done {
        answer: match (&run.failure, &scene.schema) {
            (Some(why), _) => Err(why.clone()),
            (None, Some(schema)) => typed(&words, schema)?,
            (None, None) => Ok(words),
        },
        loaded: run.loaded.clone(),
        credentials: scene.scrubber.credentials,
        recording,
        workspace: scene.workspace,
        session: None,
        _folder: Some(scene.folder),
    })
}

fn typed(words: &str, schema: &Value) -> Result<Result<String, String>, Error> {
    let validator = jsonschema::validator_for(schema);
    let validator = validator.map_err(|error| {
        Error::caused(
            ErrorKind::Invalid,
            "invalid `output_schema`",
            error.to_string(),
        )
    })?;
    let value = json_in(words).map_err(|error| format!("the result is not JSON: {error}"));
    Ok(value.and_then(|value| {
        let fault = validator
            .validate(&value)
            .err()
            .map(|error| error.masked_with("a value").to_string());
        fault.map_or_else(
            || Ok(sorted(value).to_string()),
            |fault| Err(format!("the result does not fit the schema: {fault}")),
        )
    }))
}

impl<'a> Scene<'a> {
    fn new(task: &'a Task<'_>) -> Result<Self, Error> {
        let Task {
            settings,
            eval,
            skills,
            rules,
        } = task;
        // The scrubber knows a temporary folder by this name.
        let folder = tempfile::Builder::new().prefix("include-skill-").tempdir();
        let folder = folder
            .map_err(|error| Error::io("create a folder in", &std::env::temp_dir(), error))?;
        let workspace =
            Workspace::prepare_in(folder.path(), settings.defaults.workspace.as_deref(), eval)?;
        let mut asked = Prompt::new(settings, eval, &workspace)?;
        let is_called = eval.case.should_trigger.is_none() || asked.after_call().is_some();
        let called = skills.own.as_ref().filter(|_| is_called);
        let mut prompt = match called {
            Some(skill) => arguments(&mut asked, skill),
            None => asked.plain(asked.after_call().unwrap_or(eval.prompt()).trim_start()),
        };
        if let Some(schema) = &asked.schema {
            prompt += &format!("\n\nReply with only JSON that fits this schema: {schema}");
        }

        let (mut scrubber, mut given) = (Scrubber::new(rules), BTreeMap::new());
        let whole = |text: &str| {
            Lines(rules.mask(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n")))
        };
        let summed = |bytes: &[u8]| {
            let text = decode(bytes).map(|text| text.replace("\r\n", "\n"));
            Lines(digest(text.as_ref().map_or(bytes, |text| text.as_bytes())))
        };
        scrubber.learn(&prompt);
        given.insert("the prompt".to_owned(), whole(&prompt));
        for (place, bytes) in workspace.input_files() {
            scrubber.learn(decode(&bytes).unwrap_or_default());
            given.insert(format!("the input {place}"), summed(&bytes));
        }
        let mut in_use = Vec::from_iter(skills.own.iter().chain(&skills.beside));
        if eval.case.should_trigger.is_some() {
            let all = SkillSet::new(skills.own.iter().chain(&skills.offered));
            let catalog = all
                .map(|all| all.catalog_within(usize::MAX))
                .unwrap_or_default();
            given.insert("the catalog".to_owned(), whole(&catalog));
        } else {
            in_use.extend(&skills.offered);
        }
        for skill in in_use.into_iter().filter(|_| !eval.is_trigger()) {
            let key = |path: &str| format!("skills/{}/{path}", skill.name());
            given.insert(key("SKILL.md"), whole(skill.source()));
            given.extend(
                skill
                    .resources()
                    .iter()
                    .map(|file| (key(file.path()), summed(file.bytes()))),
            );
        }
        Ok(Self {
            folder,
            workspace,
            prompt,
            schema: asked.schema,
            called,
            scrubber,
            given,
        })
    }

    /// `text` without secrets, temporary paths and the user's home folder.
    fn keep(&mut self, text: &str) -> String {
        let text = self.scrubber.written(text);
        let text = self.scrubber.without_paths(&text);
        let home = std::env::home_dir().filter(|home| home.parent().is_some());
        let home = home.map(|home| home.join("").to_string_lossy().into_owned());
        home.iter()
            .fold(text, |text, home| text.replace(home, "~/"))
    }

    fn entry(&mut self, mut entry: Entry) -> Entry {
        match &mut entry {
            Entry::User(text) | Entry::Image(text) | Entry::Tool { output: text, .. } => {
                *text = self.keep(text)
            }
            Entry::Assistant { text, calls } => {
                *text = self.keep(text);
                for call in calls {
                    call.arguments = rewrite(&call.arguments, &mut |text| self.keep(text));
                }
            }
        }
        entry
    }

    fn files(&mut self) -> BTreeMap<String, Made> {
        let (mut files, mut room) = (BTreeMap::new(), FILE_BYTES);
        for place in Vec::from_iter(self.workspace.outputs().map(str::to_owned)) {
            let bytes = (files.len() < FILES)
                .then(|| self.workspace.read(&place).ok())
                .flatten();
            let bytes = bytes.filter(|bytes| bytes.len() <= room);
            room -= bytes.as_ref().map_or(0, Vec::len);
            let content = match bytes.as_deref().map(|bytes| (bytes, str::from_utf8(bytes))) {
                None => {
                    Content::LeftOut("it is past the limit of 1,000 files and 16 MiB".to_owned())
                }
                Some((_, Ok(text))) if !text.contains('\0') => Content::Text(self.keep(text)),
                Some((bytes, _)) if self.scrubber.rules().finds_secret(bytes) => {
                    Content::LeftOut("it holds a secret".to_owned())
                }
                Some((bytes, _)) => Content::Base64(BASE64_STANDARD.encode(bytes)),
            };
            let executable = is_executable(&self.workspace.root().join(&place));
            files.insert(
                self.scrubber.rules().mask(&place),
                Made {
                    content,
                    executable,
                },
            );
        }
        files
    }
}

/// An agent takes a skill's declared arguments from the first words of its text.
fn arguments(asked: &mut Prompt<'_>, skill: &Skill) -> String {
    let text = asked.bind(skill);
    let mut words = Vec::new();
    for name in skill.arguments() {
        let Some(value) = asked.arguments.remove(name) else {
            break;
        };
        let word = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        words.push(shlex::try_quote(&word).unwrap_or_default().into_owned());
    }
    words.push(text.trim_start().to_owned());
    let rest = (!asked.arguments.is_empty())
        .then(|| format!("\n\n{}", sorted(asked.arguments.clone().into())));
    words.join(" ") + &rest.unwrap_or_default()
}
