//! What looks like a credential is stored nowhere, and evals that are about one still work.

use include_skill_eval::{Record, Status};
use include_skill_runtime::testing::{ScriptedModel, Turn};
use serde_json::json;

use crate::harness::{RECORDING, Skills, contains, expect, runs_script, verdicts};

pub(crate) const SECRET: &str = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hJ3kL5";

fn leaking() -> Skills {
    let skills = Skills::tea(json!({}));
    let script = format!(
        "printf '\\nghp_%s\\n' {SECRET} | tee key.txt; (printf '\\0'; cat key.txt) > key.bin"
    );
    skills.write("tea/show.sh", script);
    skills.write("tea/count.sh", "printf %s \"$1\" | wc -c");
    skills
}

#[tokio::test]
async fn a_token_is_in_no_file_and_a_check_still_finds_it() {
    let (skills, token) = (leaking(), format!("ghp_{SECRET}"));
    skills.eval(
        json!({ "prompt": format!("Is\n{token} ours?"), "assertions": [
        { "type": "not_contains", "value": token },
        { "type": "not_regex", "value": r"ghp_\w{30}", "file": "key.txt" },
        { "type": "tool_not_called", "value": "run_skill_script", "arguments": r"ghp_\w{30}" },
        format!("Names {token}"),
    ] }),
    );
    let answer = Turn::text(format!("{}\n{token}", "So. ".repeat(95)));
    let model = ScriptedModel::new([
        runs_script("show.sh", &[]),
        runs_script("count.sh", &[&token]),
        answer,
        verdicts(&[true]),
    ]);
    for record in [Record::All, Record::Never] {
        let runner = skills
            .recorder(&model)
            .record(record)
            .report(skills.path("out"));
        let outcomes = skills.all(&runner).await;
        runner.summarize(&outcomes).unwrap();
        assert_eq!(outcomes[0].to_json()["pass_rate"], 0.25, "{outcomes:?}");
        assert!(!outcomes[0].to_json().to_string().contains(&SECRET[..12]));
    }
    for folder in ["out", "tea/evals/recordings"] {
        for entry in walkdir::WalkDir::new(skills.path(folder)) {
            let path = entry.unwrap().into_path();
            let text = std::fs::read_to_string(&path).unwrap_or_default();
            assert!(!text.contains(&SECRET[..12]), "{path:?}");
        }
    }
}

#[tokio::test]
async fn a_recording_that_holds_a_token_in_clear_still_replays() {
    let (skills, token) = (leaking(), format!("ghp_{SECRET}"));
    let mut keys = contains(&token);
    keys["assertions"]
        .as_array_mut()
        .unwrap()
        .push(json!("Is kind"));
    skills.eval(keys);
    skills
        .record([
            runs_script("show.sh", &[]),
            Turn::text(&token),
            verdicts(&[true]),
        ])
        .await;
    let clear = skills
        .read(RECORDING)
        .replace("***", SECRET)
        .replace("<secret-1>", SECRET);
    skills.write(RECORDING, clear);
    expect(&skills.replay().await, Status::Passed, &[]);
}
