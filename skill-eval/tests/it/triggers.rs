//! Evals of which skill a model picks.

use include_skill_eval::Status;
use include_skill_runtime::model::{Response, StopReason};
use include_skill_runtime::testing::{ScriptedModel, Turn};
use serde_json::json;

use crate::harness::{RECORDING, Skills, expect, offline};

fn menu(should_trigger: bool) -> Skills {
    let skills = Skills::tea(json!({ "should_trigger": should_trigger }));
    skills.skill("toast", "", "Toast.");
    skills
}

fn picks(skill: &str) -> Turn {
    Turn::call("activate_skill", json!({ "name": skill }))
}

#[tokio::test]
async fn the_skill_that_took_the_query_is_named() {
    let silent = || Turn::from(Response::new("").with_stop_reason(StopReason::Truncated));
    for (should_trigger, turn, status, evidence) in [
        (true, picks("tea"), Status::Passed, ""),
        (
            true,
            picks("toast"),
            Status::Failed,
            "toast took it instead",
        ),
        (
            true,
            Turn::text("No idea."),
            Status::Failed,
            "no skill took it",
        ),
        (false, picks("tea"), Status::Failed, "tea took it"),
        (false, picks("toast"), Status::Passed, ""),
        (false, Turn::text("No idea."), Status::Passed, ""),
        (false, silent(), Status::Failed, "token limit"),
    ] {
        let skills = menu(should_trigger);
        expect(&skills.record([turn]).await, status, &[evidence]);
        expect(&skills.replay().await, status, &[evidence]);
    }
}

#[tokio::test]
async fn the_whole_catalog_is_offered_so_any_description_counts() {
    let skills = menu(true);
    skills.record([picks("tea")]).await;
    skills.skill("tea", "", "Other instructions.");
    expect(&skills.replay().await, Status::Passed, &[]);
    skills.write(
        "toast/SKILL.md",
        "---\nname: toast\ndescription: Also makes tea.\n---\nToast.",
    );
    expect(
        &skills.replay().await,
        Status::Stale,
        &["the system prompt", "Also makes tea."],
    );
}

#[tokio::test]
async fn most_runs_of_a_trigger_must_pass_and_it_has_no_baseline() {
    let skills = menu(true);
    let model = ScriptedModel::new([picks("toast"), picks("tea"), picks("tea")]);
    for _ in 0..2 {
        let outcome = skills
            .first(skills.recorder(&model).runs(3).baseline())
            .await;
        expect(&outcome, Status::Passed, &[]);
        assert_eq!(outcome.to_json()["runs"][0]["taken_by"], json!(["toast"]));
    }
    assert_eq!(model.requests().len(), 3);
    let half = skills.runner(offline()).runs(2);
    expect(
        &skills.first(half).await,
        Status::Failed,
        &["run 1: not met"],
    );
}

#[tokio::test]
async fn a_trigger_with_assertions_runs_to_its_end() {
    let check = json!({ "type": "contains", "value": "3" });
    let skills = Skills::tea(json!({ "should_trigger": true, "assertions": [check] }));
    expect(
        &skills.record([Turn::text("3")]).await,
        Status::Failed,
        &["no skill took it"],
    );
    expect(
        &skills.record([picks("tea"), Turn::text("3")]).await,
        Status::Passed,
        &[],
    );
}

#[tokio::test]
async fn a_model_may_look_around_before_it_chooses() {
    let looks = || Turn::call("Read", json!({ "file_path": "notes.txt" }));
    let skills = menu(true);
    expect(
        &skills.record([looks(), picks("none"), picks("tea")]).await,
        Status::Passed,
        &[],
    );
    expect(&skills.replay().await, Status::Passed, &[]);

    let (skills, model) = (menu(false), ScriptedModel::from_fn(move |_| looks()));
    expect(
        &skills.first(skills.recorder(&model)).await,
        Status::Passed,
        &[],
    );
    assert_eq!(model.requests().len(), 10);

    // The first recordings of triggers held one turn.
    let mut recording = skills.json(RECORDING);
    recording["exchanges"].as_array_mut().unwrap().truncate(1);
    skills.write(RECORDING, recording.to_string());
    expect(&skills.replay().await, Status::Passed, &[]);
}
