//! The report's page: one file, with no script and nothing to fetch.

use std::collections::BTreeSet;

use super::html::Html;
use super::summary::Summary;
use crate::grade::earlier::Earlier;
use crate::outcome::{Graded, Outcome, Run, Shown, Status};
use crate::recording::format::{Call, Entry};
use crate::recording::scrub::{Rules, rewrite};
use crate::text::count;

pub(super) fn render(summary: &Summary, outcomes: &[Outcome], rules: &Rules) -> String {
    let mut page = Html {
        out: String::new(),
        rules,
    };
    page.markup(include_str!("head.html"))
        .markup("<div class=wide><table class=figures>\n");
    for (index, row) in summary.rows().iter().enumerate() {
        page.markup("<tr>");
        for cell in row {
            page.markup(if index == 0 { "<th>" } else { "<td>" })
                .text(cell);
        }
        page.markup("\n");
    }
    page.markup("</table></div>\n");
    for line in summary.conclusion().lines() {
        page.markup("<p>").text(line).markup("</p>\n");
    }
    page.markup("<label><input type=checkbox id=failures> Show only failures</label>\n");
    outcomes.iter().for_each(|outcome| eval(&mut page, outcome));
    page.out
}

fn eval(page: &mut Html<'_>, outcome: &Outcome) {
    let has_passed = outcome.status() == Status::Passed;
    page.markup("<article")
        .markup_if(has_passed, " class=fine")
        .markup("><h2>");
    verdict(page, has_passed, &outcome.status().to_string());
    page.text(&outcome.eval.name())
        .markup("</h2>\n<blockquote class=prompt>");
    page.text(outcome.eval.prompt()).markup("</blockquote>\n");
    grades(page, outcome);
    for note in outcome.notes() {
        page.markup("<p><small>")
            .text(&note)
            .markup("</small></p>\n");
    }
    let numbers: BTreeSet<_> = outcome.runs.iter().map(|run| run.slot.number).collect();
    for number in numbers {
        let runs = || outcome.runs.iter().filter(|run| run.slot.number == number);
        let is_fine = runs().all(|run| {
            run.status() == Status::Passed || (run.slot.is_baseline && run.result.is_ok())
        });
        page.markup(if is_fine {
            "<div class=\"sides fine\">\n"
        } else {
            "<div class=sides>\n"
        });
        runs().for_each(|run| side(page, outcome, run));
        for (run, earlier) in runs().filter_map(last_recorded) {
            page.markup("<section><h3>")
                .text(&title(outcome, run, true))
                .markup("</h3><small>");
            page.text(&earlier.maker).markup("</small>\n");
            answer(page, earlier.answer.as_deref().ok_or(""));
            page.markup("</section>\n");
        }
        page.markup("</div>\n");
    }
    page.markup("</article>\n");
}

fn last_recorded(run: &Run) -> Option<(&Run, &Earlier)> {
    Some((run, run.earlier.as_ref().filter(|_| !run.slot.is_baseline)?))
}

fn title(outcome: &Outcome, run: &Run, is_earlier: bool) -> String {
    let side = match run.slot.is_baseline {
        _ if is_earlier => "As last recorded",
        true => "Without the skill",
        false => "With the skill",
    };
    match outcome.runs.iter().any(|run| run.slot.number > 1) {
        true => format!("{side}, run {}", run.slot.number),
        false => side.to_owned(),
    }
}

fn verdict(page: &mut Html<'_>, is_good: bool, word: &str) {
    page.markup(if is_good {
        "<b class=good>"
    } else {
        "<b class=bad>"
    });
    page.text(word).markup("</b> ");
}

fn word(has_passed: bool) -> &'static str {
    if has_passed { "passed" } else { "failed" }
}

/// A row for each assertion, and a column for each run.
fn grades(page: &mut Html<'_>, outcome: &Outcome) {
    let Some(first) = outcome.graded(false).next() else {
        return;
    };
    let earlier = || outcome.runs.iter().filter_map(last_recorded);
    page.markup("<div class=wide><table class=grades>\n<tr><th>Assertion");
    let titles = outcome.runs.iter().map(|run| title(outcome, run, false));
    for title in titles.chain(earlier().map(|(run, _)| title(outcome, run, true))) {
        page.markup("<th>").text(&title);
    }
    for (row, assertion) in first.grades.iter().enumerate() {
        let is_fine = outcome.graded(false).all(|run| run.grades[row].passed);
        page.markup("\n<tr")
            .markup_if(is_fine, " class=fine")
            .markup("><td>")
            .text(&assertion.text);
        page.markup_if(assertion.model_graded, " <i>(model-graded)</i>");
        for run in &outcome.runs {
            // A baseline has no grade for a trigger, which is the first row.
            let grades = run.result.as_ref().map_or(&[][..], |run| &run.grades);
            let index = (row + grades.len()).checked_sub(first.grades.len());
            let Some(grade) = index.and_then(|index| grades.get(index)) else {
                page.markup("<td>–");
                continue;
            };
            page.markup("<td><details><summary>");
            verdict(page, grade.passed, word(grade.passed));
            page.markup("</summary><small>")
                .text(&grade.evidence)
                .markup("</small></details>");
        }
        for (_, earlier) in earlier() {
            match earlier.verdicts.get(row).copied().flatten() {
                Some(has_passed) => verdict(page.markup("<td>"), has_passed, word(has_passed)),
                None => _ = page.markup("<td>–"),
            }
        }
    }
    page.markup("\n</table></div>\n");
}

fn side(page: &mut Html<'_>, outcome: &Outcome, run: &Run) {
    page.markup("<section><h3>")
        .text(&title(outcome, run, false))
        .markup("</h3>\n");
    match &run.result {
        Err(error) => {
            _ = page
                .markup("<h4>")
                .text(&run.status().to_string())
                .markup("</h4>")
                .code(&error.to_string())
        }
        Ok(graded) => {
            let facts = format!("{}, {} tokens", graded.recording.maker(), graded.tokens());
            page.markup("<small>").text(&facts).markup("</small>\n");
            answer(page, graded.answer.as_deref().map_err(String::as_str));
            graded
                .files
                .iter()
                .for_each(|(path, shown)| file(page, path, shown));
            transcript(page, graded);
        }
    }
    page.markup("</section>\n");
}

fn answer(page: &mut Html<'_>, answer: Result<&str, &str>) {
    match answer.map(|text| (text, serde_json::from_str::<serde_json::Value>(text))) {
        Ok((_, Ok(json))) if json.is_object() || json.is_array() => {
            page.code(&pretty(page.rules, &json))
        }
        Ok((text, _)) => page.markup("<div>").markdown(text).markup("</div>\n"),
        Err(why) => page
            .markup("<p><i>There is no answer.</i> ")
            .text(why)
            .markup("</p>\n"),
    };
}

/// It is masked first, as an escape in JSON could disguise a secret.
fn pretty(rules: &Rules, json: &serde_json::Value) -> String {
    format!("{:#}", rewrite(json, &mut |text| rules.mask(text)))
}

fn file(page: &mut Html<'_>, path: &str, shown: &Shown) {
    page.markup("<figure><figcaption>")
        .text(path)
        .markup("</figcaption>");
    match shown {
        Shown::Text(text) => page.code(text),
        Shown::Picture(media_type, bytes) => page.picture(media_type, bytes),
    };
    page.markup("</figure>\n");
}

fn transcript(page: &mut Html<'_>, graded: &Graded) {
    let tape = &graded.recording.exchanges;
    let calls = count(tape.calls().count(), "tool call");
    page.markup("<details><summary>Transcript, with ")
        .text(&calls)
        .markup("</summary>\n");
    for entry in tape.transcript() {
        match entry {
            Entry::User(text) => block(page, "User", text),
            Entry::Image(digest) => block(page, "Image", digest),
            Entry::Assistant { text, calls } => {
                if !text.is_empty() {
                    block(page, "Model", text);
                }
                calls.iter().for_each(|made| call(page, made));
            }
            Entry::Tool {
                name,
                output,
                is_error,
                ..
            } => {
                let verb = if *is_error { "fails" } else { "returns" };
                block(page, &format!("{name} {verb}"), output);
            }
        }
    }
    page.markup("</details>\n");
}

fn call(page: &mut Html<'_>, call: &Call) {
    page.markup("<h4>Model calls ")
        .text(&call.name)
        .markup("</h4>");
    match (
        call.arguments["file_path"].as_str(),
        call.arguments["content"].as_str(),
    ) {
        (Some(path), Some(content)) => file(page, path, &Shown::Text(content.to_owned())),
        _ => _ = page.code(&pretty(page.rules, &call.arguments)),
    }
}

fn block(page: &mut Html<'_>, heading: &str, text: &str) {
    page.markup("<h4>").text(heading).markup("</h4>").code(text);
}
