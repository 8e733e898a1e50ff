//! Text between two markers, which is kept equal to a string.

use std::sync::Arc;

use crate::verify::files::{File, Finding, Region, markers};

pub(crate) fn check(files: &[Arc<File>], name: &str, text: &str) -> Result<Vec<Finding>, String> {
    let marker = |verb| format!("<!-- include-skill: {verb} {name} -->");
    let inner = markers(text);
    if !inner.regions.is_empty() || !inner.loose.is_empty() {
        return Err("its text holds a marker, and regions cannot nest".to_owned());
    }
    let (mut findings, mut exists) = (Vec::new(), false);
    for file in files {
        for loose in file.markers.loose.iter().filter(|it| it.name == name) {
            exists = true;
            let (message, help) = match loose.is_begin {
                true => (
                    "has no end",
                    format!(
                        "add `{}` after its text, and before the next region",
                        marker("end")
                    ),
                ),
                false => (
                    "has no beginning",
                    format!("add `{}` before its text", marker("begin")),
                ),
            };
            let message = format!("the region `{name}` {message}");
            findings.push(Finding::new(file, loose.span.clone(), message, help));
        }
        for region in file
            .markers
            .regions
            .iter()
            .filter(|it| it.begin.name == name)
        {
            exists = true;
            let wanted = fitted(text, region, &file.source);
            if !lines(&wanted).eq(lines(&file.source[region.inside.clone()])) {
                let message = format!("the region `{name}` is out of date");
                let help =
                    "run the test with `INCLUDE_SKILL_UPDATE=1` to write it again".to_owned();
                findings.push(Finding {
                    update: Some((region.inside.clone(), wanted)),
                    ..Finding::new(file, region.begin.span.clone(), message, help)
                });
            }
        }
    }
    exists.then_some(findings).ok_or_else(|| {
        format!(
            "no skill has it; put `{}` and `{}` in a Markdown file, outside any code",
            marker("begin"),
            marker("end")
        )
    })
}

/// Formatters put blank lines next to the markers, and take blanks from the ends of lines.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.trim_end().lines().map(str::trim_end);
    lines.skip_while(|line| line.is_empty())
}

/// The text as it stands between these markers: on their line if they share one with other words,
/// or else on lines of its own, with their margin and the file's line ends.
fn fitted(text: &str, region: &Region, source: &str) -> String {
    let text = text.trim_matches(['\r', '\n']);
    let before = source[..region.begin.span.start].rsplit('\n').next();
    let before = before.unwrap_or_default().trim_start_matches('\u{feff}');
    let is_alone = before.chars().all(|it| matches!(it, ' ' | '\t' | '>'));
    let is_inline = !is_alone && !source[region.inside.clone()].contains('\n');
    if is_inline && !text.contains('\n') {
        return text.to_owned();
    }
    let margin = if is_alone { before } else { "" };
    let rest = &source[region.inside.start..];
    let line = rest
        .split_inclusive('\n')
        .next()
        .filter(|line| line.ends_with('\n'));
    let end = if line.map_or(source.contains("\r\n"), |line| line.ends_with("\r\n")) {
        "\r\n"
    } else {
        "\n"
    };
    let line = |line: &str| match line {
        "" => [margin.trim_end(), end].concat(),
        _ => [margin, line, end].concat(),
    };
    [end, &text.lines().map(line).collect::<String>(), margin].concat()
}
