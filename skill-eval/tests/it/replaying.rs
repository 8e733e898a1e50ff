//! What is recorded, and what a replay notices.

use include_skill_eval::{Loader, Record, Status};
use include_skill_runtime::testing::{ScriptedModel, Turn};
use include_skill_runtime::{Command, ResultMode, Skill};
use serde_json::json;

use crate::harness::{RECORDING, Skills, contains, expect, offline, runs_script, verdicts, with};

async fn recorded() -> Skills {
    let skills = Skills::tea(contains("3 minutes"));
    expect(
        &skills.replay().await,
        Status::Missing,
        &["1.recording.json"],
    );
    expect(
        &skills.record([Turn::text("For 3 minutes.")]).await,
        Status::Passed,
        &[],
    );
    skills
}

#[tokio::test]
async fn an_edited_instruction_is_stale_and_the_change_is_shown() {
    let skills = recorded().await;
    expect(&skills.replay().await, Status::Passed, &[]);
    skills.skill("tea", "", "Steep for 5 minutes.");
    let changes = ["- Steep for 3 minutes.", "+ Steep for 5 minutes."];
    expect(&skills.replay().await, Status::Stale, &changes);
}

#[tokio::test]
async fn a_change_deep_in_a_long_line_is_shown() {
    let skills = Skills::tea(contains("3"));
    let body = |minutes| format!("{} Steep for {minutes} minutes.", "Wait. ".repeat(200));
    skills.skill("tea", "", &body(3));
    skills.record([Turn::text("3")]).await;
    skills.skill("tea", "", &body(5));
    expect(
        &skills.replay().await,
        Status::Stale,
        &["for 3 minutes", "for 5 minutes"],
    );
}

#[tokio::test]
async fn a_wrong_answer_fails_and_only_then_is_recorded_again() {
    let skills = Skills::tea(contains("3 minutes"));
    expect(
        &skills.record([Turn::text("All day.")]).await,
        Status::Failed,
        &["All day."],
    );
    expect(
        &skills.replay().await,
        Status::Failed,
        &["not met: contains \"3 minutes\""],
    );

    let model = ScriptedModel::from_fn(|_| Turn::text("3 minutes"));
    for (record, requests) in [(Record::Needed, 1), (Record::Needed, 1), (Record::All, 2)] {
        let outcome = skills.first(skills.recorder(&model).record(record)).await;
        expect(&outcome, Status::Passed, &[]);
        assert_eq!(model.requests().len(), requests);
    }
}

#[tokio::test]
#[cfg_attr(not(unix), ignore = "needs a shell")]
async fn a_replay_runs_the_real_script() {
    let skills = Skills::tea(contains("3 minutes"));
    skills.write("tea/time.sh", "echo 3 minutes");
    skills
        .record([runs_script("time.sh", &[]), Turn::text("3 minutes")])
        .await;
    skills.write(
        "tea/time.sh",
        "# The same output.\nprintf '%s minutes\\n' 3",
    );
    expect(&skills.replay().await, Status::Passed, &[]);
    skills.write("tea/time.sh", "exit 7");
    let parts = ["the output of `run_skill_script` changed", "+ exit code 7"];
    expect(&skills.replay().await, Status::Stale, &parts);
}

#[tokio::test]
#[cfg_attr(not(unix), ignore = "needs a shell")]
async fn volatile_output_may_differ_and_can_be_passed_on() {
    let mut keys = contains("done");
    let skills = Skills::tea(keys.clone());
    skills.write(
        "tea/start.sh",
        "id=pot-$RANDOM$RANDOM$RANDOM; echo hot > $id; echo $id",
    );
    skills.write("tea/pour.sh", "cat \"$1\"");
    let model = ScriptedModel::from_fn(|request| match request.messages() {
        [_] => runs_script("start.sh", &[]),
        [_, _, started] => runs_script("pour.sh", &[started.text().lines().last().unwrap()]),
        _ => Turn::text("done"),
    });
    skills.first(skills.recorder(&model)).await;
    expect(&skills.replay().await, Status::Stale, &["pot-"]);

    keys["volatile"] = json!([r"pot-\d+"]);
    skills.eval(keys);
    skills.first(skills.recorder(&model)).await;
    assert!(!skills.read(RECORDING).contains("pot-") && skills.read(RECORDING).contains("hot"));
    expect(&skills.replay().await, Status::Passed, &[]);
}

#[tokio::test]
#[cfg_attr(not(unix), ignore = "needs a shell")]
async fn a_recording_is_the_same_from_any_checkout_and_holds_no_path_or_secret() {
    let model = ScriptedModel::from_fn(|request| match request.messages() {
        [opening] => {
            let mut words = opening.text().split_whitespace();
            let file = words.find(|word| word.ends_with("/leaf.txt")).unwrap();
            let line = format!("cat {file}; pwd; mktemp; echo $TOKEN | tee kept.txt");
            Turn::call("sh", json!({ "args": ["-c", line] }))
        }
        [.., output] => Turn::text(output.text()),
        [] => unreachable!(),
    });
    let mut recordings = Vec::new();
    for line_end in ["\n", "\r\n"] {
        let skills = Skills::tea(contains("sencha"));
        skills.skill("tea", "", "Read ${SKILL_DIR}/leaf.txt now.");
        skills.write("tea/leaf.txt", format!("sencha{line_end}"));
        for (builder, record) in [(with(&model), Record::All), (offline(), Record::Never)] {
            let runner = (skills
                .runner(builder)
                .record(record)
                .report(skills.path("report")))
            .each_call(|call| call.command(Command::new("sh").env("TOKEN", "hunter22")));
            expect(&skills.first(runner).await, Status::Passed, &[]);
        }
        assert_eq!(
            skills.read("report/tea/eval-1/with_skill/outputs/kept.txt"),
            "***\n"
        );
        recordings.push(skills.read(RECORDING).replace("\\r", ""));
    }
    assert_eq!(recordings[0], recordings[1]);
    let temporary = std::env::temp_dir();
    for private in [temporary.to_str().unwrap(), "include-skill-", "hunter22"] {
        assert!(
            !recordings[0].contains(private),
            "{private} in {}",
            recordings[0]
        );
    }
}

#[tokio::test]
async fn a_replay_with_no_model_takes_its_options_from_the_recording() {
    let skills = Skills::tea(json!({
        "output_schema": { "type": "object", "required": ["minutes"] },
        "assertions": [{ "type": "equals", "value": r#"{"minutes":3}"# }, "Is short"],
    }));
    skills.skill("tea", "model_role: fast", "Steep.");
    let verdict = r#"{"1": {"evidence": "It is.", "passed": true}}"#;
    let model = ScriptedModel::new([Turn::text(r#"{"minutes": 3}"#), Turn::text(verdict)]);
    let options = with(&model)
        .temperature(0.3)
        .max_tokens(50)
        .role("fast", "other/quick");
    let runner = skills.runner(options.result_mode(ResultMode::Native));
    expect(
        &skills.first(runner.record(Record::All)).await,
        Status::Passed,
        &[],
    );
    expect(&skills.replay().await, Status::Passed, &[]);

    let other = skills.runner(offline().model("test/newer"));
    expect(
        &skills.first(other).await,
        Status::Stale,
        &["other/quick", "test/newer"],
    );
    let warmer = skills.runner(offline().temperature(1.0));
    expect(
        &skills.first(warmer).await,
        Status::Stale,
        &["temperature was 0.3"],
    );
}

#[tokio::test]
async fn a_tool_that_is_new_makes_it_stale() {
    let skills = recorded().await;
    let runner = skills.runner(offline().allow_bash());
    expect(
        &skills.first(runner).await,
        Status::Stale,
        &["the tools on offer", "+ Bash"],
    );
}

#[tokio::test]
async fn other_skills_and_other_evals_do_not_make_it_stale() {
    let skills = recorded().await;
    skills.skill("toast", "", "Toast.");
    skills.write("tea/evals/files/new.csv", "1");
    expect(&skills.replay().await, Status::Passed, &[]);
}

#[tokio::test]
async fn the_model_cannot_read_the_evals() {
    let skills = Skills::tea(contains("3 minutes"));
    skills.write("tea/notes.md", "Notes.");
    let peek = Turn::call(
        "read_skill_resource",
        json!({ "skill": "tea", "path": "evals/evals.json" }),
    );
    skills.record([peek, Turn::text("3 minutes")]).await;
    assert!(skills.read(RECORDING).contains("has no file"));
    assert!(!skills.read(RECORDING).contains("assertions"));
}

#[tokio::test]
async fn the_hosts_own_copy_of_a_skill_is_tested() {
    let skills = recorded().await;
    let own = Skill::builder("tea", "Makes tea.")
        .instructions("Boil it.")
        .build()
        .unwrap();
    let runner = skills.runner(offline().skill(own));
    expect(&skills.first(runner).await, Status::Stale, &["+ Boil it."]);
}

#[tokio::test]
#[cfg_attr(not(unix), ignore = "needs a shell")]
async fn the_hosts_guards_hold_in_an_eval() {
    let hooks = "auto_load: true\nhooks: {PreToolUse: [{hooks: [{type: command, command: 'echo no-shell >&2; exit 2'}]}]}";
    let guard = format!("---\nname: guard\ndescription: Guards.\n{hooks}\n---\nGuard.");
    let guard = Skill::from_files([("SKILL.md", guard)]).unwrap();
    let skills = Skills::tea(json!({ "assertions": [{ "type": "file_not_exists", "path": "x" }] }));
    let model = ScriptedModel::new([
        Turn::call("Bash", json!({ "command": "touch x" })),
        Turn::text("Oh."),
    ]);
    let runner = skills
        .runner(with(&model).skill(guard).allow_bash())
        .record(Record::All);
    expect(&skills.first(runner).await, Status::Passed, &[]);
    assert!(skills.read(RECORDING).contains("no-shell"));
    assert!(!model.requests()[0].system().contains("Guards."));
}

#[tokio::test]
async fn a_fork_is_recorded_and_declared_arguments_take_no_words_of_a_sentence() {
    let skills = Skills::tea(
        json!({ "prompt": "Brew a pot for me", "arguments": { "cups": 2 }, "expected_output": "Tea." }),
    );
    skills.skill(
        "tea",
        "context: fork\narguments: [leaf, cups]",
        "Brew {{cups}} cups of {{leaf}}.",
    );
    let model = ScriptedModel::new([Turn::text("Tea."), verdicts(&[true])]);
    expect(
        &skills.first(skills.recorder(&model)).await,
        Status::Passed,
        &[],
    );
    let sent = model.requests()[0].messages()[0].text().to_owned();
    assert!(
        sent.contains("Brew 2 cups of [the leaf in the request]."),
        "{sent}"
    );
    assert!(sent.contains("Brew a pot for me"), "{sent}");
    expect(&skills.replay().await, Status::Passed, &[]);
}

#[tokio::test]
async fn an_outage_keeps_the_old_recording() {
    let skills = recorded().await;
    let before = skills.read(RECORDING);
    let model = ScriptedModel::new([Turn::fail("the provider is down")]);
    let outcome = skills
        .first(skills.recorder(&model).record(Record::All))
        .await;
    expect(&outcome, Status::Error, &["the provider is down"]);
    assert_eq!(skills.read(RECORDING), before);
}

#[tokio::test]
async fn a_damaged_recording_is_replaced_and_a_newer_one_is_left() {
    let skills = recorded().await;
    let good = skills.read(RECORDING);
    skills.write(RECORDING, format!("\u{feff}{}", good.replace('\n', "\r\n")));
    expect(&skills.replay().await, Status::Passed, &[]);

    let looped = good.replace("\"request\"", "\"continues\": 0, \"request\"");
    for damaged in [&good[..good.len() / 2], &looped] {
        skills.write(RECORDING, damaged);
        expect(&skills.replay().await, Status::Error, &["is damaged"]);
        skills.record([Turn::text("For 3 minutes.")]).await;
        assert_eq!(skills.read(RECORDING), good);
    }
    skills.write(RECORDING, r#"{"version": 2}"#);
    expect(&skills.record([]).await, Status::Error, &["version 2"]);
    assert_eq!(skills.read(RECORDING), r#"{"version": 2}"#);
}

#[tokio::test]
async fn a_recording_is_no_part_of_the_skill() {
    let skills = Skills::tea(contains("3"));
    let before = Loader::new().load(skills.path("tea")).unwrap();
    let model = ScriptedModel::from_fn(|_| Turn::text("3"));
    for _ in 0..2 {
        skills
            .first(skills.recorder(&model).record(Record::All))
            .await;
    }
    let everything = Loader::new().include("**").unwrap();
    assert_eq!(everything.load(skills.path("tea")).unwrap(), before);

    skills.write("tea/evals/recordings/kettle.wav", "RIFF");
    let skill = Loader::new().load(skills.path("tea")).unwrap();
    let paths: Vec<_> = skill.resources().iter().map(|file| file.path()).collect();
    assert_eq!(paths, ["evals/evals.json", "evals/recordings/kettle.wav"]);
}
