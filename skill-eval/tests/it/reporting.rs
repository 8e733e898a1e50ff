//! Baselines, repeated runs and the report.

use std::sync::atomic::{AtomicU32, Ordering};

use include_skill_eval::{Record, Status};
use include_skill_runtime::model::{Response, Usage};
use include_skill_runtime::testing::{ScriptedModel, Turn};
use serde_json::json;

use crate::harness::{Skills, contains, expect, offline, runs_script, verdicts};

#[tokio::test]
async fn the_report_compares_runs_with_and_without_the_skill() {
    let checks = ["3", "minutes"].map(|text| json!({ "type": "contains", "value": text }));
    let skills = Skills::tea(json!({ "assertions": checks }));
    let guesses = AtomicU32::new(0);
    let model = ScriptedModel::from_fn(move |request| {
        let (text, tokens) = match request.messages()[0].text() {
            "How long?" if guesses.fetch_add(1, Ordering::Relaxed) == 0 => ("Hours.", 10),
            "How long?" => ("Some minutes.", 30),
            _ => ("3 minutes.", 100),
        };
        Response::new(text)
            .with_usage(Usage::new(tokens - 5, 5))
            .into()
    });
    for _ in 0..2 {
        expect(
            &skills
                .first(skills.recorder(&model).baseline().runs(2))
                .await,
            Status::Passed,
            &[],
        );
    }
    assert_eq!(
        model.requests().len(),
        4,
        "a baseline that fails is not recorded again"
    );
    assert!(!model.requests()[2].system().contains("tea"));

    let runner = skills
        .runner(offline())
        .baseline()
        .runs(2)
        .report(skills.path("out"));
    let summary = runner.summarize(&skills.all(&runner).await).unwrap();
    assert!(summary.has_passed());
    assert_eq!(
        summary.to_string(),
        "skill  passed  pass rate  without  difference  tokens  without  difference\n\
         tea       1/1       100%      25%        +75%     100       20         +80\n\n\
         1 passed; runs: 4 replayed, 0 recorded; model: test/scripted"
    );
    let figures = &skills.json("out/tea/benchmark.json")["run_summary"];
    assert_eq!(
        figures["with_skill"]["pass_rate"],
        json!({ "mean": 1.0, "stddev": 0.0 })
    );
    assert_eq!(
        figures["without_skill"]["tokens"],
        json!({ "mean": 20.0, "stddev": 14.1421 })
    );
    assert_eq!(
        (&figures["delta"]["pass_rate"], &figures["delta"]["tokens"]),
        (&json!(0.75), &json!(80.0))
    );
    let grading = skills.json("out/tea/eval-1/without_skill/run-2/grading.json");
    assert_eq!(
        grading["summary"],
        json!({ "passed": 1, "failed": 1, "total": 2, "pass_rate": 0.5 })
    );
    assert_eq!(
        grading["assertion_results"][1]["evidence"],
        "the answer has \"minutes\""
    );
    assert_eq!(
        skills.read("out/report.html").matches("<section>").count(),
        4
    );

    let more = skills.runner(offline()).runs(3);
    expect(
        &skills.first(more).await,
        Status::Missing,
        &["run 3", "1.3.recording.json"],
    );
}

#[tokio::test]
async fn one_failed_run_of_several_fails_the_eval() {
    let skills = Skills::tea(contains("3"));
    let model = ScriptedModel::new(["3", "4", "3"].map(Turn::text));
    expect(
        &skills.first(skills.recorder(&model).runs(3)).await,
        Status::Failed,
        &["run 2: not met"],
    );
}

#[tokio::test]
async fn text_stays_text_in_the_page_and_on_a_terminal() {
    let hostile = "</pre><script>alert(1)</script><img src=x>\u{1b}[2J\u{202e}";
    let mut keys = contains(&format!("{hostile}?"));
    keys["prompt"] = json!(hostile);
    keys["assertions"][0]["text"] = json!(hostile);
    let skills = Skills::tea(keys);
    let model = ScriptedModel::new([
        Turn::call(hostile, json!({ hostile: hostile })),
        Turn::text(hostile),
    ]);
    let runner = skills.recorder(&model).report(skills.path("out"));
    let outcomes = skills.all(&runner).await;
    assert!(!runner.summarize(&outcomes).unwrap().has_passed());

    let page = skills.read("out/report.html");
    assert!(page.contains("&lt;script&gt;alert(1)"));
    for raw in ["<script", "<img", "\u{1b}", "\u{202e}", "://"] {
        assert!(!page.contains(raw), "{raw}");
    }
    assert!(!outcomes[0].to_string().contains(['\u{1b}', '\u{202e}']));
}

#[tokio::test]
async fn no_line_is_a_command_for_a_ci_runner() {
    let skills = Skills::tea(json!({ "assertions": ["Is kind"] }));
    let evidence = "No.\n::error::a\n\t\u{a0}::stop-commands::b\rc ##[error]d";
    let verdict = Turn::call(
        "submit_result",
        json!({ "1": { "evidence": evidence, "passed": false } }),
    );
    let shown = skills.record([Turn::text("3"), verdict]).await.to_string();
    assert!(
        shown.contains("error::a") && !shown.contains("##["),
        "{shown}"
    );
    assert!(
        !shown
            .split(['\n', '\r'])
            .any(|line| line.trim_start().starts_with("::")),
        "{shown}"
    );
}

#[tokio::test]
#[cfg_attr(not(unix), ignore = "needs a shell")]
async fn the_page_has_verdicts_then_answers_then_transcripts_and_outputs_spare_a_users_file() {
    let skills = Skills::tea(json!({ "assertions": ["Is kind", "Is short"] }));
    skills.write("tea/pour.sh", "echo poured > \"$1\"");
    let answer = "# Tea\n\n| a |\n|---|\n| `b` |\n\n[c](javascript:d) ![e](f.png) <b onclick=g>";
    for file in ["old.txt", "cup.txt"] {
        let model = ScriptedModel::new([
            runs_script("pour.sh", &[file]),
            Turn::text(answer),
            verdicts(&[true, true]),
        ]);
        let runner = skills
            .recorder(&model)
            .judge("test/judge")
            .record(Record::All)
            .report(skills.path("out"));
        runner.summarize(&skills.all(&runner).await).unwrap();
        skills.write("out/tea/eval-1/with_skill/outputs/mine.txt", "mine");
    }
    let has = |file| {
        skills
            .path("out/tea/eval-1/with_skill/outputs")
            .join(file)
            .exists()
    };
    assert_eq!(
        ["old.txt", "cup.txt", "mine.txt"].map(has),
        [false, true, true]
    );

    let page = skills.read("out/report.html");
    let parts = [
        "Is short",
        "<h5>Tea</h5>",
        "<code>b</code>",
        "<figcaption>cup.txt",
        "<details><summary>Transcript",
        "Steep for",
    ];
    assert!(parts.map(|part| page.find(part).expect(part)).is_sorted());
    assert_eq!(page.matches("test/judge").count(), 1);
    assert!(
        !["<a ", "<img", "<b onclick"]
            .iter()
            .any(|raw| page.contains(raw))
    );
}

#[tokio::test]
async fn a_report_replaces_no_file_of_the_users() {
    let skills = Skills::tea(contains("3"));
    skills.write("tea/benchmark.json", "{}");
    let runner = skills.runner(offline()).report(skills.root());
    let error = runner.summarize(&skills.all(&runner).await).unwrap_err();
    assert!(error.to_string().contains("is no report's"), "{error}");
    assert_eq!(skills.read("tea/benchmark.json"), "{}");
}

#[tokio::test]
async fn the_host_words_the_hint_of_a_recording_without_a_model() {
    let skills = Skills::tea(contains("3"));
    let runner = skills
        .runner(include_skill_runtime::Runtime::builder())
        .record(Record::Needed);
    let runner = runner.explain_with(|problem, hint| format!("{problem}: {hint:?}"));
    expect(
        &skills.first(runner).await,
        Status::Error,
        &["recording needs a model: Some(Model)"],
    );
}
