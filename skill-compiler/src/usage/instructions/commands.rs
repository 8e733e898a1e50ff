//! Commands of the instructions that no `Bash` rule of `allowed-tools` covers.

use std::ops::Range;

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;
use include_skill_format::markdown::{self, Form};
use include_skill_format::placeholders::shell_spans;
use include_skill_format::rule::Rule;

use super::script_calls::is_runner;
use super::sentence::Sentence;
use crate::content::context::is_among;
use crate::content::documents::Document;
use crate::matching;
use crate::usage::Subject;

/// Claude Code runs these without a rule, or they only shape the output of another.
const HARMLESS: &str = "ls cat echo printf pwd head tail grep find wc which diff stat du cd test [ \
    true false date sort uniq cut tr sleep export set source . exit command basename dirname wait unset \
    jq sed awk rg";
const READING_GIT: &str = "status diff log show branch rev-parse ls-files remote describe blame \
    merge-base rev-list shortlog tag config version reflog worktree";
/// What a person does once, before the skill is of use.
const SETTING_UP: &str = "install i login sudo brew apt apt-get winget";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It runs when the skill is loaded.
    ShellLine,
    /// The model is told in so many words to run it.
    Order,
    /// It is part of some order, and counts if it runs a script of the skill or a program that has rules.
    Step,
    /// It may be for reference or for the user, and counts if it runs a script of the skill.
    Example,
}

struct Rules<'a> {
    skill: &'a Subject<'a>,
    patterns: Vec<Vec<String>>,
    /// The programs that have been reported.
    reported: Vec<String>,
}

pub(super) fn check(
    skill: &Subject<'_>,
    allowed: Option<&[Rule<'_>]>,
    document: &Document<'_>,
    findings: &mut Findings<'_>,
) {
    if (allowed.is_none() && !skill.is_for_claude_code()) || !findings.wants(Lint::UnlistedCommand)
    {
        return;
    }
    let mut patterns = Vec::new();
    for rule in allowed
        .unwrap_or_default()
        .iter()
        .filter(|rule| matching::names(rule, "Bash"))
    {
        // A rule that cannot be read may cover anything, as a bare `Bash` does.
        let is_list = rule.specifier.is_some_and(|it| it.contains("*, "));
        let Some(pattern) = matching::command_pattern(rule).filter(|_| !is_list) else {
            return;
        };
        // `git :*` is meant as `git *`, whatever an agent makes of it.
        let words = pattern
            .iter()
            .map(|word| plain(if word == ":*" { "*" } else { word }));
        patterns.push(words.collect());
    }
    let mut rules = Rules {
        skill,
        patterns,
        reported: Vec::new(),
    };
    let (text, start) = (&*document.text, document.body);
    let shift = |range: &Range<usize>| start + range.start..start + range.end;
    // Claude Code gives up on the whole skill at such a line. Our runtime holds it to no rule.
    for line in shell_spans(&text[start..]) {
        if skill.is_for_claude_code()
            && !line.escaped
            && !line.command.starts_with('<')
            && let Some(command) = rules.uncovered(&line.command, Kind::ShellLine)
        {
            report(&command, shift(&line.range), findings);
        }
    }
    if allowed.is_none() {
        return;
    }
    for code in markdown::code(&text[start..]) {
        let range = shift(&code.range);
        let is_span = match code.form {
            Form::Span if text[..range.start].ends_with('!') => continue,
            Form::Span if text[range.clone()].contains([' ', '/']) => true,
            Form::Fence { info, .. } if is_among(info, " bash sh shell zsh") => false,
            _ => continue,
        };
        let sentence = match is_span {
            true => Sentence::around(text, range.clone()),
            false => Sentence::above(text, range.start),
        };
        let is_announced = !is_span && sentence.follows(1, "this following command");
        let is_run =
            sentence.orders("run execute") && (is_announced || sentence.follows(1, "run execute"));
        // A block that opens the instructions has no words to order it.
        let counts_bare = skill.options.levels.is_named(Lint::UnlistedCommand)
            || text[start..range.start].trim_start().is_empty();
        let mut kind = match is_span {
            true if is_run && sentence.is_unconditional() => Kind::Order,
            true if is_run => Kind::Step,
            // Authors leave the riskier commands of a program out on purpose, and still show them.
            false if is_run || (counts_bare && sentence.is_firm()) => Kind::Step,
            // A path alone may be a file to read.
            true if sentence.is_order() && text[range.clone()].contains(' ') => Kind::Example,
            false if sentence.is_firm() && !sentence.follows(6, "user users") => Kind::Example,
            _ => continue,
        };
        let (mut whole, mut first) = (String::new(), None);
        for line in &code.lines {
            let span = first.get_or_insert(document.span(line.trim())).clone();
            whole += line.trim_end().trim_end_matches('\\');
            if line.trim_end().ends_with('\\') && whole.len() < 2000 {
                continue;
            }
            let line = std::mem::take(&mut whole);
            first = None;
            if let Some(command) = rules.uncovered(&line, kind) {
                report(&command, span, findings);
            }
            // The lead-in orders the first command, and a crib of others may follow.
            if !counts_bare && !line.trim().is_empty() {
                kind = Kind::Example;
            }
            // What follows may be a here-document or the rest of a quotation.
            if line.contains("<<")
                || line.matches(['"', '\'']).count() % 2 == 1 && !line.contains('#')
            {
                break;
            }
        }
    }
}

fn report(command: &str, span: Range<usize>, findings: &mut Findings<'_>) {
    let message = format!("no rule of `allowed-tools` covers `{command}`");
    let help = format!("add `Bash({command} *)` there, or write the command as its rule has it");
    findings.add(Lint::UnlistedCommand, span, &message, &help);
}

impl Rules<'_> {
    /// The start of the first command of a line that is not covered and not yet reported.
    fn uncovered(&mut self, line: &str, kind: Kind) -> Option<String> {
        let line = line.trim().trim_start_matches("$ ");
        let line = plain(line.split(" #").next().filter(|it| it.len() < 4000)?);
        // The matcher refuses substitutions and redirections, so what is before them is judged. In an
        // example, a bar may be a choice, and what follows a pipe is the model's to vary.
        let stops = ["$(", " >", " <", "|"];
        let ends = stops[..if kind == Kind::ShellLine { 3 } else { 4 }]
            .iter()
            .filter_map(|it| line.find(it));
        for words in matching::split(&line[..ends.min().unwrap_or(line.len())]).ok()? {
            let has_folder = words.get(1).is_some_and(|it| it == "-C");
            let verb = words.get(if has_folder { 3 } else { 1 });
            let (program, verb) = (&words[0], verb.map_or("", String::as_str));
            let is_harmless =
                is_among(program, HARMLESS) || (program == "git" && is_among(verb, READING_GIT));
            if is_harmless
                || (verb == "_" && kind != Kind::ShellLine)
                || self
                    .patterns
                    .iter()
                    .any(|rule| matching::allows(rule, &words))
            {
                continue;
            }
            // The model can put an interpreter that it may use before a script's bare path.
            let has_runner = self
                .patterns
                .iter()
                .any(|rule| is_runner(&rule[0]) && rule.len() <= 2 && rule.concat().ends_with('*'));
            let files = &self.skill.inventory.paths;
            let script = words
                .iter()
                .take(3)
                .position(|it| files.binary_search(&it.as_str()).is_ok());
            let script = script.filter(|at| {
                at.checked_sub(1)
                    .map_or(!has_runner && !self.patterns.is_empty(), |at| {
                        is_runner(&words[at])
                    })
            });
            // A rule may find a script by a pattern, wherever the skill is installed.
            let is_found = |path: &String| {
                let mut words = self.patterns.iter().flatten();
                path.contains('/') && words.any(|word| word.contains("*/") && word.contains(path))
            };
            if words.iter().take(3).any(is_found) {
                continue;
            }
            let is_ruled = self.patterns.iter().any(|rule| rule[0] == *program);
            let is_setup = words.iter().take(4).any(|word| is_among(word, SETTING_UP))
                || (program != "git" && is_among(verb, "add dev"));
            let is_ordered = kind == Kind::Order
                && program.starts_with(char::is_lowercase)
                && !program.contains(['/', '.']);
            let is_example = !is_setup
                && (script.is_some() || (is_ruled && kind != Kind::Example) || is_ordered);
            let length = script.unwrap_or(usize::from(is_ruled && words.len() > 1)) + 1;
            let command = words[..length].join(" ");
            if (kind == Kind::ShellLine || is_example)
                && self.reported.len() < 100
                && !self.reported.contains(&command)
            {
                self.reported.push(command.clone());
                return Some(command);
            }
        }
        None
    }
}

/// A command or a rule without what stands for the skill's folder, and with a plain word for each
/// other placeholder. The model writes those out before any rule sees them.
fn plain(text: &str) -> String {
    let mut text = text.to_owned();
    while let Some(folder) = matching::placeholder_in(&text) {
        text = text.replace(&format!("{folder}/"), "").replace(folder, ".");
    }
    let (mut plain, mut rest) = (String::new(), text.strip_prefix("./").unwrap_or(&text));
    while let Some(at) = rest.find(['$', '<']) {
        let is_name = |letter: char| letter.is_alphanumeric() || "_-{}".contains(letter);
        let after = rest[at + 1..].trim_start_matches(is_name);
        let is_placeholder = after.len() < rest.len() - at - 1
            && (rest[at..].starts_with('$') || after.starts_with('>'));
        let end = if is_placeholder { at } else { at + 1 };
        plain += &rest[..end];
        if is_placeholder {
            plain.push('_');
        }
        rest = match is_placeholder {
            true => after.strip_prefix('>').unwrap_or(after),
            false => &rest[end..],
        };
    }
    (plain + rest).replace(" ./", " ")
}
