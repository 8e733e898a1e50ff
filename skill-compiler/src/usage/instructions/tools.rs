//! Tools that the instructions call for, and that the model will not have.

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;
use include_skill_format::rule::Rule;

use super::sentence::Sentence;
use super::tool_lists::{known_tools, rules};
use crate::content::context::is_among;
use crate::content::documents::Document;
use crate::frontmatter::yaml::Node;
use crate::matching;
use crate::usage::{Subject, near};

const USING: &str = "use using call calling invoke invoking via with through run launch";
/// Activating a skill takes no rule, nor does looking for a tool, asking or keeping a plan.
const FREE: &str = "Skill SlashCommand ToolSearch AskUserQuestion TodoWrite TaskCreate TaskUpdate \
    TaskList TaskGet EnterPlanMode ExitPlanMode";

pub(super) fn check(
    skill: &Subject<'_>,
    tree: &Node,
    allowed: Option<&[Rule<'_>]>,
    document: &Document<'_>,
    findings: &mut Findings<'_>,
) {
    let banned = rules(tree, "disallowed-tools").unwrap_or_default();
    let is_fork =
        skill.is_for_claude_code() && tree.get("context").is_some_and(|it| it.text() == "fork");
    if allowed.is_none() && banned.is_empty() && !is_fork {
        return;
    }
    let (text, known) = (&*document.text, known_tools());
    let (mut reported, mut at) = (Vec::new(), document.body);
    while at < text.len() && reported.len() < 100 {
        // Macros run unoptimised, where this loop is several times faster than an iterator.
        let (start, mut rest) = (at, &text.as_bytes()[at..]);
        while let [
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-',
            next @ ..,
        ] = rest
        {
            (rest, at) = (next, at + 1);
        }
        let (word, span) = (&text.as_bytes()[start..at], start..at);
        at += 1;
        if !matches!(
            word,
            [b'A'..=b'Z', _, _, ..] | b"ask" | [b'm', b'c', b'p', b'_', b'_', ..]
        ) {
            continue;
        }
        let (word, after) = (&text[span.clone()], &text[span.end..]);
        let is_known = known.contains(&word) || (word.starts_with('m') && !word.ends_with('_'));
        let is_asking = is_fork && word.eq_ignore_ascii_case("ask");
        if !(is_known || is_asking) || reported.contains(&word) {
            continue;
        }
        let is_banned = banned
            .iter()
            .any(|it| it.specifier.is_none() && matching::names(it, word));
        // A list that names no server's tool leaves those to whoever sets up the servers.
        let is_listed = |rules: &[Rule<'_>]| {
            rules.iter().any(|rule| grants(rule, word))
                || (word.starts_with("mcp__")
                    && !rules.iter().any(|it| it.tool.starts_with("mcp__")))
        };
        let (lint, message, help) = if is_asking || (is_fork && word == "AskUserQuestion") {
            let help = "remove `context: fork`, or take the answer as an argument";
            (
                Lint::ForkAsks,
                "a fork cannot ask the user".to_owned(),
                help,
            )
        } else if is_banned {
            let message = format!("`disallowed-tools` bans `{word}`");
            (
                Lint::UnlistedTool,
                message,
                "lift the ban, or reword the step",
            )
        } else if !allowed.is_none_or(is_listed) {
            let message = format!("`allowed-tools` does not list `{word}`");
            (
                Lint::UnlistedTool,
                message,
                "add it there, or reword the step",
            )
        } else {
            continue;
        };
        // `Read` and `Task` are plain words too, and `WebFetch` is not.
        let is_plain = word == "PowerShell"
            || !word[1..].contains(|letter: char| letter.is_uppercase() || letter == '_');
        let noun = after.trim_start_matches(['`', '*']);
        let is_tool = noun.starts_with(" tool") && !noun.starts_with(" tooling");
        if is_plain && !is_tool && !after.starts_with('`') && !is_asking {
            continue;
        }
        // "Ask" is the verb of its order, and a tool comes after that.
        let place = if is_asking {
            at - 1..at - 1
        } else {
            span.clone()
        };
        let sentence = Sentence::around(text, place);
        let is_told = match word {
            // A fork that lacks something can stop and say so, and its caller then asks.
            _ if is_asking => {
                sentence.orders("ask")
                    && sentence.is_unconditional()
                    && sentence.precedes(2, "user")
                    && !sentence.precedes(3, "to")
            }
            _ if is_plain && !is_tool => sentence.follows(1, "use using"),
            _ => sentence.follows(3, USING),
        };
        // What a subagent is to use is not this skill's to list.
        let (body, place) = (&text[document.body..], start - document.body);
        let delegates = allowed.is_some_and(|rules| rules.iter().any(|it| grants(it, "Agent")));
        let is_others = !is_among(word, "Task Agent")
            && (sentence.follows(8, "agent agents subagent subagents")
                || (delegates && near(body, place..place, 2000).0.contains("gent")));
        let is_choice = sentence.precedes(2, "or") || sentence.follows(2, "or");
        if is_told
            && sentence.is_order()
            && !is_choice
            && !is_others
            && !document.is_in_block(start)
        {
            reported.push(word);
            findings.add(lint, span, &message, help);
        }
    }
}

/// Whether the rule allows some use of the tool.
fn grants(rule: &Rule<'_>, tool: &str) -> bool {
    let other_name = match (tool, rule.specifier) {
        ("Task", _) => "Agent",
        ("Agent", _) => "Task",
        ("Write", Some(_)) => "Edit",
        ("Glob" | "Grep", Some(_)) => "Read",
        _ => tool,
    };
    is_among(tool, FREE) || matching::names(rule, tool) || matching::names(rule, other_name)
}
