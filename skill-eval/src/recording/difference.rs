//! Compares a request with a recorded one, and says what changed.

use std::fmt::Debug;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::format::{Entry, Terms, Tool};
use super::tools::{ACTIVATE, GIVE_UP, READ_RESOURCE, SUBMIT};
use crate::text::clip;

/// The most lines of a diff, and the most bytes of each.
const LINES: usize = 24;
const WIDTH: usize = 240;

/// Whether two messages are the same. The arguments of an earlier call came from the recording,
/// and only their placeholders could differ.
pub(super) fn is_same(recorded: &Entry, now: &Entry) -> bool {
    let (
        Entry::Assistant { text, calls },
        Entry::Assistant {
            text: text_now,
            calls: calls_now,
        },
    ) = (recorded, now)
    else {
        return recorded == now;
    };
    let names = calls.iter().map(|call| &call.name);
    text == text_now && names.eq(calls_now.iter().map(|call| &call.name))
}

/// What changed in the terms of a request, if anything did.
pub(super) fn of_terms(recorded: &Terms, now: &Terms) -> Option<String> {
    setting("the model", Some(&recorded.model), Some(&now.model))
        .or_else(|| setting("the temperature", recorded.temperature, now.temperature))
        .or_else(|| setting("the limit on tokens", recorded.max_tokens, now.max_tokens))
        .or_else(|| text("the system prompt", &recorded.system, &now.system))
        .or_else(|| of_tools(recorded, now))
        .or_else(|| setting("the tool choice", recorded.tool_choice, now.tool_choice))
        .or_else(|| {
            json(
                "the output schema",
                &recorded.output_schema,
                &now.output_schema,
            )
        })
}

/// The tools that were granted for the recording and are not now.
pub(super) fn lost_tools(recorded: &Terms, now: &Terms) -> Vec<String> {
    let names = recorded.tools.iter().map(|tool| tool.name.clone());
    let is_lost = |name: &String| {
        ![SUBMIT, GIVE_UP].contains(&&**name) && now.tools.iter().all(|tool| tool.name != *name)
    };
    names.filter(is_lost).collect()
}

fn of_tools(recorded: &Terms, now: &Terms) -> Option<String> {
    let lost = lost_tools(recorded, now).join(", ");
    if !lost.is_empty() {
        return Some(format!(
            "the tools on offer now lack what it was recorded with: {lost}"
        ));
    }
    let names = |terms: &Terms| {
        let names = terms.tools.iter().map(|tool| format!("{}\n", tool.name));
        names.collect::<String>()
    };
    let of_tool = |(recorded, now): (&Tool, &Tool)| {
        let what = format!("the tool `{}`", now.name);
        match (&*now.description, &now.schema) {
            ("", Value::Null) => None,
            ("", schema) => json(&what, &recorded.schema, schema),
            _ => json(&what, recorded, now),
        }
    };
    text("the tools on offer", &names(recorded), &names(now))
        .or_else(|| recorded.tools.iter().zip(&now.tools).find_map(of_tool))
}

/// The lines of a message that tell one change from another, without those around them.
pub(crate) fn gist(message: &str) -> String {
    let lines = message.lines();
    lines
        .filter(|line| !line.is_empty() && !line.starts_with(' '))
        .collect()
}

/// What changed in the messages of a request, if anything did.
pub(super) fn of_messages(recorded: &[&Entry], now: &[Entry]) -> Option<String> {
    let mut pairs = recorded.iter().zip(now).enumerate();
    let Some((index, (before, after))) = pairs.find(|(_, (before, after))| !is_same(before, after))
    else {
        return setting(
            "the number of messages",
            Some(recorded.len()),
            Some(now.len()),
        );
    };
    let message = format!("message {}", index + 1);
    match (before, after) {
        (Entry::User(before), Entry::User(after)) if index == 0 => {
            text("the instructions or the prompt", before, after)
        }
        (Entry::User(before), Entry::User(after)) => text(&message, before, after),
        (Entry::Tool { output: before, .. }, Entry::Tool { name, output, .. }) => {
            let advice = match &**name {
                ACTIVATE | READ_RESOURCE => "",
                _ => "\nif this differs from run to run, add a pattern for it to `volatile`",
            };
            text(&format!("the output of `{name}`"), before, output).map(|diff| diff + advice)
        }
        _ => None,
    }
    .or_else(|| json(&message, *before, after))
}

pub(crate) fn setting<T: Debug + PartialEq>(
    what: &str,
    before: Option<T>,
    now: Option<T>,
) -> Option<String> {
    let shown = |value: Option<T>| value.map_or("not set".to_owned(), |value| format!("{value:?}"));
    (before != now).then(|| format!("{what} was {}, and is now {}", shown(before), shown(now)))
}

fn json<T: PartialEq + Serialize>(what: &str, before: &T, now: &T) -> Option<String> {
    let pretty = |value| serde_json::to_string_pretty(value).unwrap_or_default();
    (before != now).then(|| changed(what, &pretty(before), &pretty(now)))
}

pub(crate) fn text(what: &str, before: &str, now: &str) -> Option<String> {
    (before != now).then(|| changed(what, before, now))
}

fn changed(what: &str, before: &str, now: &str) -> String {
    // Lines are cut when they are shown, so a long one must start near the change.
    let pairs = before.bytes().zip(now.bytes());
    let first = before.floor_char_boundary(pairs.take_while(|(old, new)| old == new).count());
    let line_start = before[..first].rfind('\n').map_or(0, |at| at + 1);
    let start = match first - line_start {
        column if column < WIDTH / 2 => 0,
        _ => before.floor_char_boundary(first - WIDTH / 4),
    };
    let (before, now) = (
        before[start..].to_owned() + "\n",
        now[start..].to_owned() + "\n",
    );
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(&before, &now);
    let groups = diff.grouped_ops(1);
    let mut lines = groups.iter().flatten().flat_map(|op| diff.iter_changes(op));
    let mut shown = format!("{what} changed (- recorded, + now):");
    for line in lines.by_ref().take(LINES) {
        let sign = match line.tag() {
            ChangeTag::Equal => ' ',
            ChangeTag::Delete => '-',
            ChangeTag::Insert => '+',
        };
        let line = format!(
            "\n{sign} {}",
            clip(line.value().trim_end_matches('\n'), WIDTH)
        );
        shown += line.trim_end_matches(' ');
    }
    shown + lines.next().map_or("", |_| "\n  ...")
}
