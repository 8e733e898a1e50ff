//! What must not make a recording stale.

use include_skill_eval::{Evals, Outcome, Record, Runner, Status};
use include_skill_runtime::testing::{ScriptedModel, Turn};
use include_skill_runtime::{Command, RuntimeBuilder};
use serde_json::json;

use crate::harness::{RECORDING, Skills, contains, expect, offline, runs_script, verdicts, with};

async fn replay_alone(skills: &Skills, folder: &str) -> Outcome {
    let evals = Evals::load(skills.path(folder)).unwrap();
    let runner = Runner::new(&offline().build().unwrap(), evals.clone());
    runner.run(evals.iter().next().unwrap()).await
}

#[tokio::test]
async fn our_own_words_are_not_compared() {
    let skills = Skills::tea(json!({ "should_trigger": true, "assertions": ["Is kind"] }));
    let picks = Turn::call("activate_skill", json!({ "name": "tea" }));
    let model = ScriptedModel::new([picks, Turn::text("Please."), verdicts(&[true])]);
    let granted = |builder: RuntimeBuilder| {
        skills
            .runner(builder.allow_bash())
            .each_call(|call| call.command(Command::new("sh")))
    };
    skills
        .first(granted(with(&model)).record(Record::All))
        .await;
    assert!(!skills.read(RECORDING).contains("\"description\": "));

    let mut recording = skills.read(RECORDING);
    for (ours, other) in [
        ("These skills hold", "Skills have"),
        ("You grade the work", "Grade the work"),
        ("with the result.", "now."),
        (
            r#""name": "Bash""#,
            r#""name": "Bash", "description": "Old.", "schema": {}"#,
        ),
    ] {
        assert!(recording.contains(ours), "{ours}");
        recording = recording.replace(ours, other);
    }
    skills.write(RECORDING, recording);
    expect(&skills.first(granted(offline())).await, Status::Passed, &[]);
    let own_words = granted(offline().system("Be brief."));
    expect(
        &skills.first(own_words).await,
        Status::Stale,
        &["+ Be brief."],
    );
}

#[tokio::test]
async fn a_file_counts_only_if_it_was_read() {
    let skills = Skills::tea(contains("3"));
    skills.record([Turn::text("3")]).await;
    skills.write("tea/README.md", "For people.");
    skills.write("tea/unused.sh", "true");
    expect(&skills.replay().await, Status::Passed, &[]);

    let reads = Turn::call(
        "read_skill_resource",
        json!({ "skill": "tea", "path": "README.md" }),
    );
    let model = ScriptedModel::new([reads, Turn::text("3")]);
    skills.write("tea/README.md", "Wait 30s.");
    skills
        .first(skills.recorder(&model).record(Record::All))
        .await;
    skills.write("tea/README.md", "Wait 45s.");
    expect(&skills.replay().await, Status::Stale, &["+ Wait 45s."]);
}

#[tokio::test]
async fn a_narrower_path_has_the_recorded_catalog() {
    let skills = Skills::tea(json!({ "should_trigger": true }));
    let toast = |description: &str| {
        let source = format!("---\nname: toast\ndescription: {description}\n---\nToast.");
        skills.write("bread/toast/SKILL.md", source);
    };
    toast("Browns bread.");
    skills
        .record([Turn::call("activate_skill", json!({ "name": "tea" }))])
        .await;
    expect(&replay_alone(&skills, "tea").await, Status::Passed, &[]);
    toast("Makes tea too.");
    expect(
        &replay_alone(&skills, "tea").await,
        Status::Stale,
        &["Makes tea too."],
    );
}

#[tokio::test]
#[cfg_attr(not(unix), ignore = "needs a shell")]
async fn a_script_finds_its_siblings_whatever_the_path() {
    let check =
        json!({ "type": "script", "command": "bash \"$SKILL_DIR/scripts/time.sh\" | grep 3" });
    let skills = Skills::tea(json!({ "assertions": [check] }));
    skills.write(
        "tea/scripts/time.sh",
        ". \"$(dirname \"$0\")/../../common/lib.sh\"",
    );
    for (name, script) in [
        (
            "common",
            ". \"$(dirname \"${BASH_SOURCE[0]}\")/../base/lib.sh\"",
        ),
        ("base", "echo 3 minutes"),
    ] {
        skills.skill(name, "", "Shared.");
        skills.write(&format!("{name}/lib.sh"), script);
    }
    let recorded = skills
        .record([runs_script("scripts/time.sh", &[]), Turn::text("Done.")])
        .await;
    expect(&recorded, Status::Passed, &[]);
    assert!(skills.read(RECORDING).contains("3 minutes"));
    expect(&replay_alone(&skills, "tea").await, Status::Passed, &[]);
}

#[tokio::test]
#[cfg_attr(not(unix), ignore = "needs a shell")]
async fn times_may_differ_and_be_passed_on_and_other_output_gets_advice() {
    let skills = Skills::tea(json!({ "assertions": ["Is done"] }));
    let script = |time: &str, count: u32| {
        let line = format!("ran {count} in 0.{}s", &time[9..]);
        skills.write(
            "tea/test.sh",
            format!("echo {line} | tee log-{time}; ls -la"),
        );
    };
    script("20260101-101010", 3);
    skills.write("tea/show.sh", "cat \"$1\"");
    let turns = [
        runs_script("test.sh", &[]),
        runs_script("show.sh", &["log-20260101-101010"]),
        Turn::text("Done."),
        verdicts(&[true]),
    ];
    skills.record(turns).await;
    script("20270202-202020", 3);
    expect(&skills.replay().await, Status::Passed, &[]);
    script("20270202-202020", 4);
    expect(
        &skills.replay().await,
        Status::Stale,
        &["+ ran 4 in <time>", "`volatile`"],
    );
}

#[tokio::test]
async fn one_change_is_displayed_once() {
    let skills = Skills::tea(json!({}));
    let eval = |id| json!({ "id": id, "prompt": id, "assertions": [{ "type": "contains", "value": "3" }] });
    skills.write(
        "tea/evals/evals.json",
        json!([eval("a"), eval("b")]).to_string(),
    );
    skills.skill("tea", "", "Steep.\n$ARGUMENTS");
    let model = ScriptedModel::from_fn(|_| Turn::text("3"));
    skills.all(&skills.recorder(&model).runs(2)).await;
    skills.skill("tea", "", "Stew.\n$ARGUMENTS");
    let outcomes = skills.all(&skills.runner(offline()).runs(2)).await;
    assert_eq!(
        format!("{outcomes:?}").matches("+ Stew.").count(),
        1,
        "{outcomes:?}"
    );
    expect(
        &outcomes[1],
        Status::Stale,
        &["the same change as in tea::a"],
    );
    assert!(outcomes[1].to_json().to_string().contains("+ Stew."));
}
