//! The part of a request that a replay compares: what the skill's author and the host control.
//!
//! It is taken from the recorded request and from today's alike, so it holds for old recordings too.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::format::{Entry, Terms, Tool};
use super::scrub::{Rules, SHORTEST_CARRIED, rewrite};
use super::tools::{
    ACTIVATE, READ_RESOURCE, RUN_SCRIPT, SKILL_TOOLS, SUBMIT, is_built_in, is_left_by_tool,
};

const CATALOG: &str = "<available_skills>\n";

/// The runtime's list of a skill's files, which follows its instructions.
static LISTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\n\nFiles of skill "[^\n]*": \[[^\n]*\]( and [0-9]+ more)?"#)
        .expect("it is a constant")
});

/// A time of day with any date beside it, a measured duration, or the owner in a line of `ls -l`.
/// A date alone is none, and nor is `3 minutes`: those are more often facts than measurements.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
    let weekday = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?";
    let clock = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: [AP]M)?";
    let zone = r"(?:Z| ?[+-]\d\d:?\d\d| [A-Z]{1,4}T\b| UTC)?";
    let owner = r"[-rwxsStT]{9}[.@+]? +\d+ +[\w.-]+ +[\w.-]+ +";
    let forms = [
        format!(r"\d{{4}}[-/]\d\d[-/]\d\d[T _]{clock}{zone}"),
        format!(
            r"\b{weekday}{month} +\d\d?,?(?: \d{{4}})? +{clock}{zone}(?: \d{{4}}\b(?:\n|$| [+-]\d{{4}}))?"
        ),
        format!(r"\b{weekday}\d\d? {month}(?: \d{{4}})? +{clock}{zone}"),
        format!(r"\b{clock}\b"),
        r"20\d{6}[-_T]\d{6}".to_owned(),
        r"\b(?:\d+h)?(?:\d+m ?)?(?:\d+\.\d+ ?(?:seconds|secs?|s)|\d{1,3}s)\b".to_owned(),
        r"\b\d+(?:\.\d+)? ?(?:ms|µs|us|ns|milliseconds)\b".to_owned(),
        r"\b(?:[Tt]ook|in|after|[Ee]lapsed:?) \d+ (?:seconds?|secs?)\b".to_owned(),
        format!(r"\bd{owner}[\d.]+[KM]?|[-l]{owner}"),
    ];
    Regex::new(&format!("(?-u){}", forms.join("|"))).expect("it is a constant")
});

/// The names in the catalog of a system prompt.
pub(super) fn catalog(system: &str) -> impl Iterator<Item = &str> {
    let names = system.split("\n<skill><name>").skip(1);
    names.filter_map(|rest| Some(rest.split_once("</name>")?.0))
}

pub(super) fn of_terms(terms: &Terms, rules: &Rules) -> Terms {
    let schema = terms.output_schema.as_ref().map(ToString::to_string);
    let asks_for_result = |paragraph: &str| match &schema {
        Some(schema) => paragraph.ends_with(schema),
        None => paragraph.contains(SUBMIT) && paragraph.starts_with("Finish "),
    };
    let paragraphs: Vec<&str> = terms.system.split("\n\n").collect();
    let is_ours = |index: usize| {
        let introduces_catalog =
            (paragraphs.get(index + 1)).is_some_and(|next| next.starts_with(CATALOG));
        introduces_catalog || asks_for_result(paragraphs[index]) || (rules.is_judge && index == 0)
    };
    let theirs = (0..paragraphs.len()).filter(|index| !is_ours(*index));
    let theirs: Vec<&str> = theirs.map(|index| paragraphs[index]).collect();
    let tools = terms.tools.iter();
    let tools = tools.filter(|tool| !SKILL_TOOLS.contains(&&*tool.name));
    let masked = |tool: &Tool| Tool {
        description: rules.mask(&tool.description),
        ..tool.clone()
    };
    Terms {
        system: rules.mask(&theirs.join("\n\n")),
        tools: tools.map(masked).collect(),
        ..terms.clone()
    }
}

pub(super) fn of_entry(entry: &Entry, rules: &Rules) -> Entry {
    let mut entry = entry.clone();
    match &mut entry {
        Entry::User(text) if rules.is_judge => *text = of_work(text, rules),
        Entry::User(text) => *text = rules.mask(&LISTING.replace_all(text, "")),
        Entry::Assistant { text, .. } => *text = rules.mask_all_alike(text),
        Entry::Tool {
            name,
            output,
            is_error,
            ..
        } => {
            let is_process = ["Bash", RUN_SCRIPT].contains(&&**name);
            let is_our_refusal =
                *is_error && is_built_in(name, "") && !is_process && !output.contains(" hook");
            *output = match &**name {
                _ if is_our_refusal => "[an error]".to_owned(),
                ACTIVATE => rules.mask(&LISTING.replace_all(output, "")),
                READ_RESOURCE => rules.mask(output),
                _ => timeless(&rules.mask(output)).into_owned(),
            };
        }
        Entry::Image(_) => {}
    }
    entry
}

/// The judge's message is JSON. A message that asks it to try again is not, and is all ours.
fn of_work(json: &str, rules: &Rules) -> String {
    let mut work: Value = serde_json::from_str(json).unwrap_or_default();
    if let Some(Value::Array(files)) = work.get_mut("files") {
        files.retain(|file| {
            let file = file.as_str().unwrap_or_default();
            let path = file
                .split_once(" holds: ")
                .or(file.split_once(" is not text"));
            path.is_none_or(|(path, _)| !is_left_by_tool(path))
        });
    }
    let work = rewrite(&work, &mut |text| timeless(&rules.mask(text)).into_owned());
    format!("{work:#}")
}

fn timeless(text: &str) -> Cow<'_, str> {
    TIME.replace_all(text, |found: &Captures<'_>| {
        match found[0].ends_with('\n') {
            true => "<time>\n",
            false => "<time>",
        }
    })
}

/// Today's value for each time that a tool gave when it was recorded.
pub(super) struct Times<'a>(HashMap<&'a str, &'a str>);

impl<'a> Times<'a> {
    pub(super) fn of(pairs: impl Iterator<Item = (&'a Entry, &'a Entry)>) -> Self {
        let mut times = HashMap::new();
        for pair in pairs {
            if let (Entry::Tool { output: then, .. }, Entry::Tool { output: now, .. }) = pair
                && then != now
            {
                let of = |text| TIME.find_iter(text).map(|found| found.as_str().trim_end());
                let both = of(then).zip(of(now));
                times.extend(both.filter(|(then, _)| then.len() >= SHORTEST_CARRIED));
            }
        }
        Self(times)
    }

    /// A model may pass a time on, as in the name of a file.
    pub(super) fn update(&self, text: &str) -> String {
        if self.0.is_empty() {
            return text.to_owned();
        }
        let updated = TIME.replace_all(text, |found: &Captures<'_>| {
            let then = found[0].trim_end();
            found[0].replacen(then, self.0.get(then).unwrap_or(&then), 1)
        });
        updated.into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::timeless;

    #[test]
    fn times_and_durations_may_differ_and_facts_may_not() {
        for (then, now) in [
            ("Ran 3 tests in 0.002s", "Ran 3 tests in 1.250s"),
            ("1 passed in 0.01 seconds", "1 passed in 12.50 seconds"),
            ("real\t0m0.003s", "real\t1m12.100s"),
            ("Time: 812 ms", "Time: 1.2 s"),
            ("took 2 seconds", "took 11 seconds"),
            (
                "Tue Dec 29 05:16:15 UTC 2026\nok",
                "Fri Jan  1 17:00:01 CET 2027\nok",
            ),
            (
                "Tue, 29 Dec 2026 05:16:15 +0000",
                "Fri, 1 Jan 2027 17:00:01 GMT",
            ),
            (
                "at 2026-12-29T05:16:15.12Z.",
                "at 2027-01-01T17:00:01+01:00.",
            ),
            ("[9:59:58] ok", "[10:00:01] ok"),
            (
                "drwx------ 3 root root 4096 Dec 29 05:18 .\n-rw-r--r-- 1 root root    5 Dec 29 05:18 a",
                "drwx------ 12 ci staff 96 Jan  1 17:00 .\n-rw-r--r--@ 1 ci staff  5 Jan  1 17:00 a",
            ),
        ] {
            assert_eq!(timeless(then), timeless(now), "{then}");
        }
        for fact in [
            "3 minutes",
            "30 seconds",
            "2026-12-29",
            "the 1990s",
            "v1.2.3",
            "5 tests",
        ] {
            assert_eq!(timeless(fact), fact);
        }
    }
}
