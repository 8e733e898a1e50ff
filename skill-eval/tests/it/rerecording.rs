//! Tries, falls, gates, jobs, and errors that stop everything.

use std::sync::Arc;

use include_skill_eval::{Model, Record, Status};
use include_skill_runtime::model::{ModelError, ModelErrorKind, ModelFuture, Request, Response};
use include_skill_runtime::testing::{ScriptedModel, Turn};
use serde_json::json;
use tokio::sync::Barrier;

use crate::harness::{RECORDING, Skills, contains, expect, offline, runs_script, verdicts, with};

const NEWER: &str = "tea/evals/recordings/1.new.recording.json";

fn several(count: u32) -> Skills {
    let skills = Skills::tea(json!({}));
    let eval = |id| json!({ "id": id, "prompt": "How?", "assertions": [{ "type": "contains", "value": "3" }] });
    skills.write(
        "tea/evals/evals.json",
        json!(Vec::from_iter((1..=count).map(eval))).to_string(),
    );
    skills
}

#[tokio::test]
async fn tries_are_counted_until_the_skill_changes() {
    let skills = Skills::tea(contains("3"));
    for answer in ["1", "2", "3"] {
        skills.record([Turn::text(answer)]).await;
    }
    let (runner, outcome) = (skills.runner(offline()), skills.replay().await);
    expect(&outcome, Status::Passed, &["this took 3 tries"]);
    assert_eq!(outcome.to_json()["runs"][0]["tries"], 3);
    assert!(
        runner
            .summarize(&[outcome])
            .unwrap()
            .to_string()
            .contains("3 tries for 1 run")
    );

    skills.skill("tea", "", "Say 3.");
    assert_eq!(
        skills.record([Turn::text("3")]).await.to_json()["runs"][0]["tries"],
        1
    );
}

#[tokio::test]
#[cfg_attr(not(unix), ignore = "needs a shell")]
async fn a_worse_run_waits_until_it_is_accepted() {
    let assertions = json!([{ "type": "contains", "value": "3" }, { "type": "file_exists", "value": "cup" }, "Is kind"]);
    let skills = Skills::tea(json!({ "assertions": assertions }));
    skills.write("tea/pour.sh", "touch cup");
    skills
        .record([
            runs_script("pour.sh", &[]),
            Turn::text("**3** minutes"),
            verdicts(&[true]),
        ])
        .await;
    let good = skills.read(RECORDING);

    let model = ScriptedModel::new([Turn::text("3"), verdicts(&[false])]);
    let worse = skills
        .runner(with(&model).model("test/worse"))
        .record(Record::Needed)
        .report(skills.path("out"));
    let outcomes = skills.all(&worse).await;
    expect(
        &outcomes[0],
        Status::Failed,
        &["100% before, 33% now", "is kept"],
    );
    worse.summarize(&outcomes).unwrap();
    let page = skills.read("out/report.html");
    assert!(page.contains("As last recorded") && page.contains("<strong>3</strong> minutes"));
    assert_eq!(skills.read(RECORDING), good);
    expect(&skills.replay().await, Status::Passed, &["is kept"]);

    let accepted = skills.first(skills.runner(offline()).accept()).await;
    expect(&accepted, Status::Failed, &["33% now"]);
    assert!(skills.read(RECORDING).contains("test/worse") && !skills.path(NEWER).exists());
}

#[tokio::test]
async fn the_tries_that_were_held_back_count_too() {
    let skills = Skills::tea(contains("3"));
    skills.record([Turn::text("3")]).await;
    skills.skill("tea", "", "Guess.");
    expect(
        &skills.record([Turn::text("4")]).await,
        Status::Failed,
        &["is kept"],
    );
    expect(
        &skills.record([Turn::text("3")]).await,
        Status::Passed,
        &["2 tries"],
    );
    assert!(!skills.path(NEWER).exists());
}

#[tokio::test]
async fn a_recording_that_changes_during_the_run_is_left() {
    let skills = Skills::tea(contains("3"));
    skills.record([Turn::text("3")]).await;
    let path = skills.path(RECORDING);
    let model = ScriptedModel::from_fn(move |_| {
        std::fs::write(&path, "from git").unwrap();
        Turn::text("3 again")
    });
    let outcome = skills
        .first(skills.recorder(&model).record(Record::All))
        .await;
    expect(&outcome, Status::Error, &["changed after it was read"]);
    assert_eq!(skills.read(RECORDING), "from git");
    assert!(skills.read(NEWER).contains("3 again"));
}

#[tokio::test]
async fn a_minimum_lets_some_runs_fail_and_tries_none_again() {
    let skills = several(2);
    let model = ScriptedModel::new(["3", "4", "3", "3"].map(Turn::text));
    for (share, has_passed) in [(0.75, true), (0.76, false)] {
        let runner = skills.recorder(&model).runs(2).min_pass_rate(share);
        assert_eq!(
            runner
                .summarize(&skills.all(&runner).await)
                .unwrap()
                .has_passed(),
            has_passed
        );
    }
    assert_eq!(model.requests().len(), 4);
    let lacking = skills.runner(offline()).runs(3).min_pass_rate(0.0);
    assert!(
        !lacking
            .summarize(&skills.all(&lacking).await)
            .unwrap()
            .has_passed()
    );
}

#[tokio::test]
async fn jobs_run_at_once() {
    /// Answers only when three requests are waiting.
    struct Together(Arc<Barrier>);

    impl Model for Together {
        fn complete<'a>(&'a self, _: &'a Request) -> ModelFuture<'a> {
            Box::pin(async {
                self.0.wait().await;
                Ok(Response::new("3"))
            })
        }
    }

    for (evals, runs) in [(3, 1), (1, 3)] {
        let skills = several(evals);
        let builder = offline()
            .model("test/slow")
            .provider(Together(Arc::new(Barrier::new(3))));
        let runner = skills
            .runner(builder)
            .record(Record::All)
            .jobs(3)
            .runs(runs);
        // A host may spawn it, too.
        let all = tokio::spawn(async move { skills.all(&runner).await });
        let outcomes = tokio::time::timeout(std::time::Duration::from_secs(60), all).await;
        for (id, outcome) in (1..).zip(outcomes.unwrap().unwrap()) {
            expect(&outcome, Status::Passed, &[&format!("tea::{id}")]);
        }
    }
}

#[tokio::test]
async fn the_runs_are_counted_first_and_a_refused_key_stops_them() {
    let error = |kind, status| ModelError::new(kind, "no way").with_status(status);
    for (error, requests) in [
        (error(ModelErrorKind::Authentication, 401), 1),
        (error(ModelErrorKind::Rejected, 429), 1),
        (error(ModelErrorKind::Rejected, 400), 5),
    ] {
        let skills = several(3);
        let evals = skills.evals();
        let first = ScriptedModel::new([Turn::text("3")]);
        skills
            .recorder(&first)
            .run(evals.iter().next().unwrap())
            .await;

        let model = ScriptedModel::from_fn(move |_| error.clone().into());
        let runner = skills.recorder(&model).baseline();
        let mut plan = runner.plan(&evals).await;
        assert_eq!(
            (&*plan.to_string(), model.requests().len()),
            ("recording 5 runs with test/scripted", 0)
        );
        while plan.next().await.is_some() {}
        assert_eq!(model.requests().len(), requests);
        let stop = plan.finish().err().map(|error| error.to_string());
        assert_eq!(
            stop.as_deref(),
            (requests == 1).then_some("recording stopped with 2 evals left: no way")
        );
    }
}

#[tokio::test]
async fn a_plan_names_the_tools_that_are_needed_and_what_a_baseline_keeps() {
    let skills = Skills::tea(json!({ "assertions": [
        "Opens it with the Read tool",
        "Write a note, and never use the Task tool",
        { "type": "tool_called", "value": "WebFetch" },
        { "type": "tool_not_called", "value": "Grep" },
    ] }));
    skills.skill(
        "tea",
        "allowed-tools: Bash(ls *) Edit",
        "See ../pot/SKILL.md",
    );
    skills.skill("pot", "", "Pour.");
    let (evals, runner) = (
        skills.evals(),
        skills.runner(offline().allow_bash()).baseline(),
    );
    let plan = runner.plan(&evals).await;
    assert_eq!(
        Vec::from_iter(plan.ungranted().map(|(tool, _)| tool)),
        ["Edit", "Read", "WebFetch"]
    );
    assert!(
        plan.to_string()
            .ends_with("still has the sibling skills: pot"),
        "{plan}"
    );
}

#[tokio::test]
async fn the_verdicts_of_a_harsher_judge_wait_too() {
    let skills = Skills::tea(json!({ "assertions": ["Is kind"] }));
    skills
        .record([Turn::text("Please."), verdicts(&[true])])
        .await;
    let harsh = skills
        .recorder(&ScriptedModel::new([verdicts(&[false])]))
        .judge("test/harsh");
    expect(
        &skills.first(harsh).await,
        Status::Failed,
        &["100% before, 0% now", "is kept"],
    );
    expect(&skills.replay().await, Status::Passed, &[]);
}
