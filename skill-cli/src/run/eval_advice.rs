//! The commands that `eval` suggests: the one that was typed, with what it lacked.

use std::collections::BTreeSet;

use include_skill_eval::{Eval, Outcome, Status, Value};

use crate::terminal;

#[derive(Default)]
pub(super) struct Advice {
    to_replay: BTreeSet<String>,
    to_record: BTreeSet<String>,
    to_accept: Option<String>,
}

impl Advice {
    pub(super) fn add(&mut self, outcome: &Outcome) {
        let json = outcome.to_json();
        if json["awaits_accept"] == true {
            self.to_accept = Some(Line::typed().with(["--accept".to_owned()]).to_string());
        }
        if matches!(outcome.status(), Status::Passed | Status::Error) {
            return;
        }
        let mut line = Line::typed();
        let tools: Vec<&str> = items(&json["runs"])
            .flat_map(|run| items(&run["missing_tools"]))
            .filter_map(Value::as_str)
            .collect();
        let mut grants: BTreeSet<_> = tools
            .iter()
            .filter(|tool| **tool != "Read")
            .map(|tool| grant(tool))
            .collect();
        if tools.contains(&"Read") && !grants.contains("--edit") {
            grants.insert(grant("Read"));
        }
        grants.retain(|flag| !line.0.contains(flag));
        if !grants.is_empty() {
            line = line.with(grants);
            self.to_replay.insert(line.to_string());
        }
        self.to_record
            .insert(line.recording(&outcome.eval().to_json()).to_string());
    }

    pub(super) fn print(self, has_passed: bool) {
        let to_record = self.to_record.into_iter().filter(|_| !has_passed);
        let to_replay = self.to_replay.into_iter();
        let lines = (to_replay
            .map(|line| format!("to replay with the tools that were recorded: {line}")))
        .chain(
            self.to_accept
                .map(|line| format!("to accept the newer runs: {line}")),
        )
        .chain(to_record.map(|line| format!("to record again: {line}")));
        lines.for_each(|line| terminal::note(&line));
    }
}

/// The flag that grants a tool.
fn grant(tool: &str) -> String {
    match tool {
        "Bash" | "Read" => "--bash".to_owned(),
        "Write" | "Edit" | "Glob" | "Grep" => "--edit".to_owned(),
        "Task" => "--task".to_owned(),
        program => format!("--command={program}"),
    }
}

pub(super) fn ungranted(tool: &str, evals: &[&Eval]) -> String {
    let first = evals.first().map(|eval| eval.name()).unwrap_or_default();
    let who = match evals.len() {
        1 => format!("{first} needs"),
        count => format!(
            "{first} and {} need",
            terminal::count(count - 1, "other eval")
        ),
    };
    let way = match grant(tool) {
        _ if tool == "Read" => "add --bash or --edit".to_owned(),
        flag if flag.starts_with("--command") => {
            "record with --agent, or grant a program with --command".to_owned()
        }
        flag => format!("add {flag}"),
    };
    format!("warning: {who} the tool `{tool}`, which is not granted; {way}")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The words of a command, after its program.
struct Line(Vec<String>);

impl Line {
    /// This command, as a replay.
    fn typed() -> Self {
        let given = std::env::args_os().skip(1);
        let mut words: Vec<String> = given.map(|word| word.to_string_lossy().into()).collect();
        words.retain(|word| {
            !matches!(
                &**word,
                "--dry-run" | "--record" | "--all" | "--force" | "--accept"
            )
        });
        Self(words)
    }

    fn has(&self, flag: &str) -> bool {
        self.0
            .iter()
            .any(|word| word.split('=').next() == Some(flag))
    }

    fn with(mut self, flags: impl IntoIterator<Item = String>) -> Self {
        let end = self
            .0
            .iter()
            .position(|word| word == "--")
            .unwrap_or(self.0.len());
        self.0.splice(end..end, flags);
        self
    }

    /// With `--record`, and with what it left to the recording of `eval`.
    fn recording(self, eval: &Value) -> Self {
        let mut added = vec!["--record".to_owned()];
        if self.has("--model") || self.has("--agent") {
            return self.with(added);
        }
        let options = &eval["recorded_options"];
        let maker = match (&options["agent"], &eval["recorded_with"]) {
            (Value::Null, Value::Null) => ("--model", &Value::from("PROVIDER/MODEL")),
            (Value::Null, model) => ("--model", model),
            (agent, _) => ("--agent", agent),
        };
        let mut flags = vec![maker];
        flags.extend(items(&options["agent_args"]).map(|arg| ("--agent-arg", arg)));
        flags.extend([
            ("--temperature", &options["temperature"]),
            ("--max-tokens", &options["max_tokens"]),
        ]);
        flags.extend(
            (options["result_mode"] != "tool").then(|| ("--result-mode", &options["result_mode"])),
        );
        flags.extend((options["judge"] != *maker.1).then(|| ("--judge", &options["judge"])));
        for (flag, value) in flags.into_iter().filter(|(flag, _)| !self.has(flag)) {
            let number = value.as_f64().map(|number| number.to_string());
            if let Some(value) = value.as_str().map(str::to_owned).or(number) {
                added.extend([flag.to_owned(), value]);
            }
        }
        self.with(added)
    }
}

impl std::fmt::Display for Line {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let quoted = shlex::try_join(self.0.iter().map(String::as_str));
        write!(f, "include-skill {}", quoted.unwrap_or_default())
    }
}
