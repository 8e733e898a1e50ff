//! Holds the MCP tools that a skill names, and the arguments in its examples, to a server's list.

mod arguments;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use include_skill_compiler::nearest;
use include_skill_format::text::offset_in;
use serde_json::Value as Json;

use crate::verify::check::{did_you_mean, is_excepted, listing, shown, similar};
use crate::verify::files::{File, Files, Finding};
use crate::verify::find::{Code, Format, Stance};

/// Fences that hold no program, in which a word with the tools' prefix can only be a tool.
const DATA: &[&str] = &[
    "", "json", "json5", "jsonc", "markdown", "md", "text", "txt", "xml", "yaml", "yml",
];

struct Tools<'a> {
    /// Each with its input schema.
    by_name: BTreeMap<&'a str, &'a Json>,
    /// `ctx_`, if nearly all the names start so.
    prefix: Option<&'a str>,
    /// The names of arguments and their listed values, which may have the prefix too.
    other_words: BTreeSet<&'a str>,
}

/// A word that is, or may be meant as, the name of a tool.
struct Mention<'a> {
    file: &'a Arc<File>,
    /// Of the name, without `mcp__server__`.
    span: Range<usize>,
    server: Option<&'a str>,
}

impl<'a> Mention<'a> {
    fn name(&self) -> &'a str {
        &self.file.source[self.span.clone()]
    }
}

pub(crate) fn check(
    files: &Files,
    list: &Json,
    exceptions: &[String],
) -> Result<Vec<Finding>, String> {
    let tools = Tools::new(list)?;
    let markdown = files
        .list
        .iter()
        .filter(|file| file.format == Format::Markdown);
    let mut mentions: Vec<Mention<'_>> = markdown.flat_map(|file| tools.mentions(file)).collect();
    let servers = tools.servers(&mentions, &files.names);
    mentions.retain(|mention| match mention.server {
        Some(server) => servers.contains(server) || tools.has_prefix(mention.name()),
        None => {
            !files.names.iter().any(|skill| skill == mention.name())
                || tools.by_name.contains_key(mention.name())
        }
    });
    if mentions.is_empty() {
        return Err("no skill names any of these tools".to_owned());
    }
    let names: Vec<&str> = tools.by_name.keys().copied().collect();
    let mut findings = Vec::new();
    for mention in &mentions {
        let (file, name) = (mention.file, mention.name());
        let is_warning =
            || mention.span.start >= file.body && file.stance(mention.span.start) == Stance::Warned;
        match tools.by_name.get(name) {
            Some(schema) => {
                let wrong = wrong_arguments(mention, schema, exceptions);
                if !wrong.is_empty() && !is_warning() {
                    findings.extend(wrong);
                }
            }
            None if is_excepted(name, exceptions) || is_warning() => {}
            None => {
                let help = similar(name, &names)
                    .map_or_else(|| listing("tools", "tools/list", &names), did_you_mean);
                let message = format!("the server has no tool `{}`", shown(name));
                let mut finding = Finding::new(file, mention.span.clone(), message, help);
                finding.add_help(&format!(
                    "If it is right, add `.except([{:?}])`",
                    shown(name)
                ));
                findings.push(finding);
            }
        }
    }
    Ok(findings)
}

fn wrong_arguments(mention: &Mention<'_>, schema: &Json, exceptions: &[String]) -> Vec<Finding> {
    let is_open = [
        "$ref",
        "allOf",
        "anyOf",
        "oneOf",
        "patternProperties",
        "additionalProperties",
    ]
    .iter()
    .any(|key| schema.get(key).is_some_and(|value| *value != false));
    if is_open || schema.is_null() {
        return Vec::new();
    }
    let known = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.keys());
    let known: Vec<&str> = known.map(String::as_str).collect();
    let tool = mention.name();
    let finding = |(name, span): (String, Range<usize>)| {
        if known.contains(&name.as_str()) || is_excepted(&format!("{tool} {name}"), exceptions) {
            return None;
        }
        let message = format!("the tool `{tool}` has no argument `{}`", shown(&name));
        let help =
            similar(&name, &known).map_or_else(|| listing("arguments", tool, &known), did_you_mean);
        Some(Finding::new(mention.file, span, message, help))
    };
    let arguments = arguments::of(mention.file, mention.span.clone());
    arguments.into_iter().filter_map(finding).collect()
}

impl<'a> Tools<'a> {
    fn new(list: &'a Json) -> Result<Self, String> {
        let array = [list, &list["tools"], &list["result"]["tools"]]
            .into_iter()
            .find_map(Json::as_array);
        let tool = |tool: &'a Json| {
            let schema = ["inputSchema", "input_schema"]
                .iter()
                .find_map(|key| tool.get(key));
            Some((tool["name"].as_str()?, schema.unwrap_or(&Json::Null)))
        };
        let by_name: Option<BTreeMap<_, _>> =
            array.and_then(|array| array.iter().map(tool).collect());
        let by_name = by_name.filter(|tools| !tools.is_empty()).ok_or(
            "it needs the array of MCP's `tools/list`, with at least one tool, and a `name` for each",
        )?;
        let starts = by_name
            .keys()
            .filter_map(|name| Some(&name[..=name.find(['_', '-'])?]));
        let count = |start: &str| {
            by_name
                .keys()
                .filter(|name| name.starts_with(start))
                .count()
        };
        // A verb is no mark of one server.
        let is_verb = |start: &str| {
            ["create", "get", "list", "read", "run", "search"].contains(&&start[..start.len() - 1])
        };
        let prefix = starts
            .into_iter()
            .find(|start| 3 * count(start) >= 2 * by_name.len() && !is_verb(start));
        let properties = by_name
            .values()
            .filter_map(|schema| schema["properties"].as_object());
        let other_words = properties.flatten().flat_map(|(name, schema)| {
            let values = schema["enum"].as_array().into_iter().flatten();
            values.filter_map(Json::as_str).chain([name.as_str()])
        });
        Ok(Self {
            other_words: other_words.collect(),
            by_name,
            prefix,
        })
    }

    fn has_prefix(&self, name: &str) -> bool {
        self.prefix
            .is_some_and(|prefix| name.len() > prefix.len() && name.starts_with(prefix))
    }

    fn mentions<'f>(&self, file: &'f Arc<File>) -> Vec<Mention<'f>> {
        let source = file.source.as_str();
        let is_gap = |letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter);
        let mention = |word: &'f str| {
            let word = word.trim_start_matches(['_']);
            let start = offset_in(source, word);
            let (before, after) = (&source[..start], &source[start + word.len()..]);
            // `ctx_*` and `ctx_<name>` stand for many.
            if word.ends_with(['_', '-']) && after.starts_with(['*', '<', '{', '…', '`'])
                || (after.starts_with('*') && word.starts_with("mcp__") && !before.ends_with('*'))
            {
                return None;
            }
            let word = word.trim_end_matches(['_', '-']);
            let end = start + word.len();
            if let Some((server, name)) = word
                .strip_prefix("mcp__")
                .and_then(|it| it.split_once("__"))
            {
                return Some(Mention {
                    file,
                    span: end - name.len()..end,
                    server: Some(server),
                });
            }
            let is_tool = self.by_name.contains_key(word);
            let is_candidate =
                is_tool || (self.has_prefix(word) && !self.other_words.contains(word));
            (is_candidate && is_meant(file, start..end, is_tool)).then_some(Mention {
                file,
                span: start..end,
                server: None,
            })
        };
        source
            .split(is_gap)
            .filter(|word| !word.is_empty())
            .filter_map(mention)
            .collect()
    }

    /// The names that the skills know this server by. A user chooses those, so they are guessed:
    /// one like a skill's name or the prefix, or else the one that has most of the tools.
    fn servers<'m>(&self, mentions: &[Mention<'m>], skills: &[String]) -> BTreeSet<&'m str> {
        let names: Vec<&str> = self.by_name.keys().copied().collect();
        let mut tools: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for mention in mentions {
            if let Some(server) = mention.server {
                let name = self
                    .by_name
                    .get_key_value(mention.name())
                    .map(|(name, _)| *name);
                let near = || nearest(mention.name(), names.iter().copied());
                tools.entry(server).or_default().extend(name.or_else(near));
            }
        }
        let prefix = self.prefix.map(|prefix| &prefix[..prefix.len() - 1]);
        let is_named = |server: &str| {
            let server = server.to_lowercase().replace('_', "-");
            let mut ours = skills.iter().map(String::as_str).chain(prefix);
            ours.any(|name| server == name || server.ends_with(&format!("-{name}")))
        };
        let most = tools.values().map(BTreeSet::len).max().unwrap_or_default();
        let has_named = tools
            .iter()
            .any(|(server, found)| is_named(server) && found.len() == most);
        let is_ours = |(server, found): (&&'m str, &BTreeSet<&str>)| {
            let is_ours = if has_named {
                is_named(server)
            } else {
                most > 0 && found.len() == most
            };
            is_ours.then_some(*server)
        };
        tools.iter().filter_map(is_ours).collect()
    }
}

/// Whether a bare word is written as a tool is, and not as a file, a variable, a key or English.
fn is_meant(file: &File, span: Range<usize>, is_tool: bool) -> bool {
    let (before, after) = (&file.source[..span.start], &file.source[span.end..]);
    let word = &file.source[span.clone()];
    let code = file
        .code
        .get(file.code_from(span.start))
        .filter(|code| code.range.start <= span.start);
    let is_called = after.starts_with('(')
        && !["def ", "fn ", "function "]
            .iter()
            .any(|it| before.ends_with(it));
    let is_extended = after
        .strip_prefix('.')
        .is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let is_other = before.ends_with(['/', '.', '$', '#', '=', '\\'])
        || before.ends_with("${")
        || before.ends_with("::")
        || is_extended
        || ["/", "::", "=", " =", "\":"]
            .iter()
            .any(|mark| after.starts_with(mark));
    let is_first = |code: &Code| code.start == span.start;
    !is_other
        && match code.map(|code| (code, code.language.as_deref())) {
            // `count` and `tally-cli` are ordinary words, unless they start a span.
            Some((code, None)) => word.contains('_') || is_first(code),
            Some((_, Some(language))) => {
                is_called && (word.contains('_') || DATA.contains(&language))
                    || DATA.contains(&language)
                        && (word.contains('_') || before.ends_with('"') && is_tool)
                    || is_tool && word.contains('_')
            }
            None => word.contains('_'),
        }
}
