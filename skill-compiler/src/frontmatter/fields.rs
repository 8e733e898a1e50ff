//! Checks each field of the frontmatter.

use std::ops::Range;

use include_skill_format::check::{self, Findings};
use include_skill_format::diagnostic::Detail;
use include_skill_format::lint::Lint;
use include_skill_format::text::offset_in;
use include_skill_format::value::scalar;
use include_skill_format::{Value, fields as read, rule};

use super::known::{FIELDS, OPEN_FIELDS, Shape, known_field, lookup};
use super::quotes::{odd_blank, quote_it, quoted};
use super::yaml::Node;
use crate::libraries::same_text;

/// Folders that say what kind of file they hold, and so would make a poor name for a skill.
const NO_SKILLS_NAME: &str = "agent agents assets build content data dist doc docs example examples files \
    fixtures lib prompts public resources sample samples skills src static template templates";

pub(crate) struct Context<'a> {
    pub(crate) source: &'a str,
    pub(crate) folder_name: Option<&'a str>,
}

/// Returns the skill's name and its span, if it has one.
pub(crate) fn check(
    tree: &Node,
    context: &Context<'_>,
    findings: &mut Findings<'_>,
) -> Option<(String, Range<usize>)> {
    let mut present: Vec<&str> = tree
        .entries()
        .filter_map(|(key, _)| known_field(key.text()))
        .collect();
    for (key, value) in tree.entries() {
        match lookup(key.text()) {
            Some((field, shape)) => {
                known(field, shape, key, value, findings);
                // One that is set under both spellings has its own error.
                if field != key.text() && present.iter().filter(|name| **name == field).count() == 1
                {
                    spelling(field, key, findings);
                }
            }
            None => misspelled(key, &mut present, findings),
        }
        outside_open_format(key, value, findings);
    }
    if let Some(flag) = tree.get("auto_load")
        && read::flag(flag.value()) == Some(true)
        && tree
            .get("hooks")
            .is_none_or(|hooks| hooks.children.is_empty())
    {
        let message = "`auto_load` arms a skill's hooks, and this one has none";
        findings.add(
            Lint::IneffectiveField,
            flag.span.clone(),
            message,
            "remove `auto_load`, or add `hooks`",
        );
    }
    if let Some((text, span)) = required(tree, "description", context.source, findings) {
        check::length("description", text, span.clone(), findings);
        truncated(context.source, text, span, findings);
    }
    let (name, span) = required(tree, "name", context.source, findings)?;
    check::name(name, span.clone(), findings);
    if let Some(folder) = context
        .folder_name
        .filter(|folder| !same_text(folder, name))
    {
        let message = format!("the skill is named `{name}`, but its folder is `{folder}`");
        let help = match check::name_fault(folder) {
            _ if NO_SKILLS_NAME.split(' ').any(|word| word == folder) => format!(
                "move it into a folder named `{name}`; if it is only a template, leave it out with `skip`"
            ),
            None => format!("write `name: {folder}`, or rename the folder"),
            Some(_) => format!("rename the folder to `{name}`"),
        };
        findings.add(Lint::NameMismatch, span.clone(), &message, &help);
    }
    Some((name.to_owned(), span))
}

fn required<'a>(
    tree: &'a Node,
    field: &str,
    source: &str,
    findings: &mut Findings<'_>,
) -> Option<(&'a str, Range<usize>)> {
    let (fault, span) = match tree.entries().find(|(key, _)| key.text() == field) {
        None => {
            let blank = odd_blank(source, tree.span.clone());
            if let Some(blank) = blank.filter(|blank| {
                source[..blank.span.start]
                    .trim_end_matches(':')
                    .ends_with(field)
            }) {
                blank.report(Lint::MissingField, findings);
                return None;
            }
            ("is missing", 0..tree.span.start)
        }
        Some((key, value)) => match read::text(value.value()) {
            None => ("must be text, not a list or a map", value.span.clone()),
            Some("") => {
                if let Some(comment) = comment_after(source, key) {
                    let message = format!("`{field}` is empty, because `#` starts a comment");
                    let start = offset_in(source, comment);
                    let fix = Detail::Replace(start..start + comment.len(), quoted(comment));
                    let (place, help) = (key.span.clone().into(), quote_it(field, comment));
                    findings.add_with(Lint::MissingField, place, &message, &help, fix);
                    return None;
                }
                ("is empty", key.span.clone())
            }
            Some(text) => return Some((text, value.span.clone())),
        },
    };
    check::missing_field(field, fault, span, findings);
    None
}

/// The `#word ..` that stands where this key's value should.
fn comment_after<'a>(source: &'a str, key: &Node) -> Option<&'a str> {
    let line = source.get(key.span.end..)?.lines().next()?;
    Some(line.strip_prefix(':')?.trim()).filter(|value| starts_with_hash_word(value))
}

fn starts_with_hash_word(text: &str) -> bool {
    text.strip_prefix('#')
        .is_some_and(|rest| rest.starts_with(|first: char| !first.is_whitespace()))
}

fn known(field: &str, shape: Shape, key: &Node, node: &Node, findings: &mut Findings<'_>) {
    let (written, value) = (key.text(), node.value());
    if read::is_unset(value) {
        return;
    }
    if matches!(shape, Shape::Tools) && value.as_list().is_some() {
        node.children
            .iter()
            .for_each(|item| joined_tools(item, findings));
    }
    if let (Shape::Text, Some(text)) = (shape, read::text(value)) {
        check::length(field, text, node.span.clone(), findings);
    }
    if let Some((expected, example)) = mismatch(shape, value) {
        let (message, help) = (
            format!("`{written}` must be {expected}"),
            format!("write `{written}: {example}`"),
        );
        findings.add(Lint::InvalidField, node.span.clone(), &message, &help);
    }
}

fn spelling(field: &str, key: &Node, findings: &mut Findings<'_>) {
    let written = key.text();
    if field.contains('-') || field == "when_to_use" {
        let message = format!("other agents ignore `{written}`, and know only `{field}`");
        let fix = Detail::Replace(key.span.clone(), field.to_owned());
        let help = format!("write `{field}`");
        findings.add_with(
            Lint::FieldSpelling,
            key.span.clone().into(),
            &message,
            &help,
            fix,
        );
    }
}

fn joined_tools(item: &Node, findings: &mut Findings<'_>) {
    let tools = rule::entries_of_item(item.text()).unwrap_or_default();
    let is_joined = |pair: &[&str]| {
        let [end, start] = [(pair[0], pair[0].len()), (pair[1], 0)]
            .map(|(tool, at)| offset_in(item.text(), tool) + at);
        !item.text()[end..start].contains(',')
    };
    if tools.windows(2).any(is_joined) {
        let message = format!("this one item names {} tools", tools.len());
        let help = format!(
            "make each an item of its own, as in `[{}]`",
            tools.join(", ")
        );
        findings.add(Lint::JoinedTools, item.span.clone(), &message, &help);
    }
}

/// What was expected, and an example of it.
fn mismatch(shape: Shape, value: Value<'_>) -> Option<(&'static str, &'static str)> {
    let (fits, expected, example) = match shape {
        Shape::Required | Shape::Hooks => return None,
        Shape::Text => (read::text(value).is_some(), "text", "\"...\""),
        Shape::Flag => (read::flag(value).is_some(), "true or false", "true"),
        Shape::Map => (value.as_map().is_some(), "a map", "{key: value}"),
        Shape::Fork => (
            read::text(value) == Some("fork"),
            "`fork`, or left out",
            "fork",
        ),
        Shape::Roles => (
            read::roles(value).is_some(),
            "a role or a list of roles",
            "[critique, general]",
        ),
        Shape::Tools => (
            read::tools(value).is_some(),
            "a list of `Tool` or `Tool(specifier)`, with each parenthesis closed",
            "Read, Bash(git diff:*)",
        ),
        Shape::Preferences => (
            read::preferences(value).is_some(),
            "a list of maps, each with a `provider` and a `model`",
            "[{provider: anthropic, model: \"claude-*\"}]",
        ),
        Shape::Arguments => (
            read::arguments(value).is_some(),
            "distinct names made of letters, digits, `_` and `-`",
            "[issue_number, repository]",
        ),
    };
    (!fits).then_some((expected, example))
}

fn misspelled(key: &Node, present: &mut Vec<&str>, findings: &mut Findings<'_>) {
    let fold = |name: &str| name.to_lowercase().replace('_', "-");
    let written = fold(key.text());
    // Real skills have fields of their own that are one edit from these two.
    let is_checked =
        |field: &&str| !matches!(*field, "version" | "when_to_use") && !present.contains(field);
    let is_near = |field: &&str| {
        let edits = usize::from(field.len() >= 7);
        written.chars().count().abs_diff(field.len()) <= edits
            && strsim::osa_distance(&written, &fold(field)) <= edits
    };
    if let Some(field) = FIELDS
        .iter()
        .map(|(name, _)| *name)
        .filter(is_near)
        .find(is_checked)
    {
        let message = format!("`{}` is not a known field", key.text());
        let help = format!("did you mean `{field}`?");
        let fix = Detail::Replace(key.span.clone(), field.to_owned());
        findings.add_with(
            Lint::MisspelledField,
            key.span.clone().into(),
            &message,
            &help,
            fix,
        );
        // Correcting a second slip for it would set the field twice.
        present.push(field);
    }
}

fn outside_open_format(key: &Node, value: &Node, findings: &mut Findings<'_>) {
    if !findings.wants(Lint::NonSpecField) {
        return;
    }
    let name = key.text();
    if !FIELDS[..OPEN_FIELDS]
        .iter()
        .any(|(field, _)| *field == name)
    {
        let message = format!("`{name}` is not a field of the open Agent Skills format");
        findings.add(
            Lint::NonSpecField,
            key.span.clone(),
            &message,
            "move it under `metadata`, or remove it",
        );
    } else if name == "metadata" {
        for (key, _) in value
            .entries()
            .filter(|(_, value)| scalar(value.value()).is_none())
        {
            let message = format!(
                "`{}` nests inside `metadata`, where the open format has only text",
                key.text()
            );
            findings.add(
                Lint::NonSpecField,
                key.span.clone(),
                &message,
                "write the value as one quoted string",
            );
        }
    }
}

fn truncated(source: &str, text: &str, span: Range<usize>, findings: &mut Findings<'_>) {
    let (Some(written), Some(after)) = (source.get(span.clone()), source.get(span.end..)) else {
        return;
    };
    let after = after.lines().next().unwrap_or_default().trim_end();
    let comment = after.trim_start();
    let is_plain = !written.starts_with(['"', '\'', '*']) && !written.ends_with('\n');
    // `!!str` and its like are meant as tags; `!important` is not.
    let before = source[..span.start].trim_end_matches([' ', '\t']);
    let word = before
        .rsplit(char::is_whitespace)
        .next()
        .unwrap_or_default();
    let is_cut = is_plain && starts_with_hash_word(comment);
    let is_tagged = is_plain && word.starts_with('!') && !word.starts_with("!!");
    let start = if is_tagged {
        before.len() - word.len()
    } else {
        span.start
    };
    let end = if is_cut {
        span.end + after.len()
    } else {
        span.end
    };
    let fix = match &source[start..end] {
        whole if whole.contains('\n') => Detail::None,
        whole => Detail::Replace(start..end, quoted(whole)),
    };
    if is_cut {
        let help = quote_it("description", &format!("{text}{after}"));
        let (place, message) = (
            (end - comment.len()..end).into(),
            "the description is cut off at `#`",
        );
        findings.add_with(Lint::TruncatedValue, place, message, &help, fix.clone());
    }
    if is_tagged {
        let message = "the description loses its first word, which YAML takes for a tag";
        let help = quote_it("description", &format!("{word} {text}"));
        findings.add_with(
            Lint::TruncatedValue,
            (start..before.len()).into(),
            message,
            &help,
            fix,
        );
    }
}
