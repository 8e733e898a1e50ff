//! `AskUserQuestion`, which skills written for Claude Code call to let the user choose.

use std::io::{self, IsTerminal};
use std::thread;

use include_skill_runtime::Tool;
use include_skill_runtime::schemars::{self, JsonSchema};
use serde::Deserialize;
use tokio::sync::oneshot;

use crate::terminal;

#[derive(Deserialize, JsonSchema)]
struct Input {
    questions: Vec<Question>,
}

#[derive(Deserialize, JsonSchema)]
struct Question {
    question: String,
    /// The user may also answer in their own words.
    #[serde(default)]
    options: Vec<Choice>,
    /// Whether several options may be chosen.
    #[serde(default, rename = "multiSelect")]
    takes_several: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Choice {
    label: String,
    #[serde(default)]
    description: String,
}

/// The tool, if someone is there to answer.
pub(super) fn tool() -> Option<Tool> {
    let description = "Ask the user questions, each with a few options, and get the answers.";
    (io::stdin().is_terminal() && io::stderr().is_terminal())
        .then(|| Tool::new("AskUserQuestion", description, ask))
}

async fn ask(input: Input) -> io::Result<String> {
    let mut answers = Vec::new();
    for question in input.questions {
        terminal::note(&question.text());
        let answer = question.meaning(read_line().await?.trim());
        answers.push(format!("{:?}: {answer}", question.question));
    }
    Ok(answers.join("\n"))
}

/// It reads on a thread of its own, so that a signal still ends the command.
async fn read_line() -> io::Result<String> {
    let (sender, line) = oneshot::channel();
    thread::Builder::new().spawn(move || sender.send(io::stdin().lines().next()))?;
    let line = line.await.ok().flatten();
    line.unwrap_or_else(|| Err(io::Error::other("the user gave no answer")))
}

impl Question {
    fn text(&self) -> String {
        let mut text = format!("\n{}\n", self.question);
        for (number, Choice { label, description }) in (1..).zip(&self.options) {
            let colon = if description.is_empty() { "" } else { ": " };
            text += &format!("  {number}. {label}{colon}{description}\n");
        }
        text + match (self.options.is_empty(), self.takes_several) {
            (true, _) => "Type your answer:",
            (false, false) => "Type a number, or an answer of your own:",
            (false, true) => "Type one or more numbers, or an answer of your own:",
        }
    }

    /// The labels that the typed numbers stand for, or else the text as it is.
    fn meaning(&self, typed: &str) -> String {
        let label = |word: &str| {
            Some(
                &*self
                    .options
                    .get(word.parse::<usize>().ok()?.checked_sub(1)?)?
                    .label,
            )
        };
        let words = typed.split([' ', ',']).filter(|word| !word.is_empty());
        match words.map(label).collect::<Option<Vec<_>>>() {
            Some(labels) if labels.is_empty() => "(no answer)".to_owned(),
            Some(labels) => labels.join(", "),
            None => typed.to_owned(),
        }
    }
}
