//! The commands in a skill's fields: tool rules, hooks, and code spans in the description.

use std::ops::Range;

use include_skill_compiler::frontmatter::Spans;
use include_skill_compiler::matching;
use include_skill_core::inner;
use include_skill_format::rule::Rule;

use super::{Kind, Origin, Snippet, Stance, code};
use crate::{Skill, Value};

pub(crate) fn snippets(skill: &Skill) -> Vec<Snippet> {
    let mut fields = Fields {
        source: skill.source(),
        spans: Spans::new(inner::data(skill)),
        after: 0,
        snippets: Vec::new(),
    };
    for prose in [skill.description()].into_iter().chain(skill.when_to_use()) {
        for span in super::snippets(prose, &code(prose, 0)) {
            fields.add(span.text, (span.kind, None), &[prose]);
        }
    }
    for entry in skill.allowed_tools().unwrap_or_default() {
        fields.rule(entry, Stance::Named);
    }
    for entry in skill.disallowed_tools() {
        fields.rule(entry, Stance::Warned);
    }
    for handler in skill
        .frontmatter()
        .get("hooks")
        .into_iter()
        .flat_map(handlers)
    {
        fields.hook(handler);
    }
    fields.snippets
}

struct Fields<'a> {
    source: &'a str,
    spans: Spans<'a>,
    /// Where the last snippet ended, so that equal ones in one value get places of their own.
    after: usize,
    snippets: Vec<Snippet>,
}

impl Fields<'_> {
    fn rule(&mut self, entry: &str, stance: Stance) {
        let rule = Rule::parse(entry)
            .filter(|rule| matching::names(rule, "Bash") || matching::names(rule, "PowerShell"));
        if let Some(command) = rule.and_then(|rule| rule.specifier) {
            self.add(
                command.trim_end_matches(":*").to_owned(),
                (Kind::Rule, Some(stance)),
                &[entry],
            );
        }
    }

    fn hook(&mut self, handler: Value<'_>) {
        if let Some(rule) = handler.get("if").and_then(Value::as_str) {
            self.rule(rule, Stance::Warned);
        }
        let Some(command) = handler.get("command").and_then(Value::as_str) else {
            return;
        };
        let script = (Kind::Script, Some(Stance::Run));
        match handler.get("args").and_then(Value::as_list) {
            Some(arguments) => {
                let arguments = arguments.filter_map(Value::as_str);
                let words: Vec<&str> = [command].into_iter().chain(arguments).collect();
                let line: Vec<String> = words.iter().copied().map(quoted).collect();
                self.add(line.join(" "), script, &words);
            }
            None => self.add(command.to_owned(), script, &[command]),
        }
    }

    /// `values` are the skill's own strings that the text was made of.
    fn add(&mut self, text: String, (kind, stance): (Kind, Option<Stance>), values: &[&str]) {
        let spans = values.iter().filter_map(|value| self.spans.of(value));
        let whole = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let mut range: Range<usize> = whole.unwrap_or_default();
        if range.contains(&self.after) {
            range.start = self.after;
        }
        let origin = match self
            .source
            .get(range.clone())
            .and_then(|value| value.find(&text))
        {
            Some(at) => {
                self.after = range.start + at + text.len();
                Origin::At(range.start + at)
            }
            None => Origin::Within(range),
        };
        self.snippets.push(Snippet {
            text,
            kind,
            stance,
            origin,
        });
    }
}

/// Those of every event, whether or not our runtime has it.
fn handlers(hooks: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let events = hooks.as_map().into_iter().flatten();
    events
        .filter_map(|(_, groups)| groups.as_list())
        .flatten()
        .filter_map(|group| group.get("hooks")?.as_list())
        .flatten()
}

/// One word of a hook that runs with no shell, as a shell would take it. Variables stay variables.
fn quoted(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "-_=.,/:".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    let escaped = word.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('`', "\\`").replace("$(", "\\$("))
}
