//! The catalog, the tools over a skill's files, host tools and approval.

use include_skill_runtime::model::{Response, ToolCall};
use include_skill_runtime::testing::Turn;
use include_skill_runtime::{Runtime, Skill, Tool};
use serde_json::json;

use crate::harness::{Rig, activate, done, script, skill, skill_with};

fn guide() -> Skill {
    skill_with(
        "guide",
        "",
        "The body. $ARGUMENTS",
        &[("notes.md", "añb notes"), ("logo.png", "\0PNG")],
    )
}

fn read(skill: &str, path: &str) -> Turn {
    Turn::call(
        "read_skill_resource",
        json!({ "skill": skill, "path": path }),
    )
}

#[tokio::test]
async fn each_level_is_disclosed_only_when_it_is_asked_for() {
    let other = Turn::call(
        "activate_skill",
        json!({ "name": "guide", "arguments": "more" }),
    );
    let turns = [
        activate("guide"),
        activate("guide"),
        other,
        read("guide", "notes.md"),
        read("guide", "logo.png"),
        done(),
    ];
    let rig = Rig::new(Runtime::builder().skill(guide()), turns);
    rig.session().await.prompt("go").await.unwrap();
    assert!(rig.request(0).system().contains("About guide."));
    assert!(!format!("{:?}", rig.request(0)).contains("The body"));
    assert_eq!(rig.tools(0), ["activate_skill", "read_skill_resource"]);
    rig.assert_ran(1, "The body.");
    rig.assert_ran(1, r#"["logo.png","notes.md"]"#);
    rig.assert_ran(2, "active already");
    rig.assert_ran(3, "The body. more");
    assert!(!format!("{:?}", rig.request(3)).contains("añb"));
    rig.assert_ran(4, "añb notes");
    rig.assert_ran(5, "4 bytes, image/png");
    assert_eq!(rig.request(0).system(), rig.request(5).system());
    assert_eq!(rig.events("skill:loaded").len(), 1);
}

#[tokio::test]
async fn pages_never_split_a_character() {
    let page = |offset: u64, limit: u64| {
        Turn::call(
            "read_skill_resource",
            json!({ "skill": "s", "path": "a", "offset": offset, "limit": limit }),
        )
    };
    let turns = [
        page(0, 5),
        page(4, u64::MAX),
        page(1, 0),
        page(99, 1),
        done(),
    ];
    let rig = Rig::new(
        Runtime::builder().skill(skill_with("s", "", "S.", &[("a", "ñññ")])),
        turns,
    );
    rig.session().await.prompt("go").await.unwrap();
    assert_eq!(
        rig.said(1),
        "ññ\n[bytes 0 to 4 of 6; continue with offset 4]"
    );
    assert_eq!(rig.said(2), "ñ");
    assert_eq!(rig.said(3), rig.said(1));
    rig.assert_refused(4, "past the end");
}

#[tokio::test]
async fn paths_that_leave_the_skill_are_refused() {
    let paths = [
        "../guide/notes.md",
        "a/../notes.md",
        "/notes.md",
        "..\\notes.md",
    ];
    let turns = paths
        .iter()
        .flat_map(|path| [read("guide", path), script("guide", path)]);
    let rig = Rig::new(Runtime::builder().skill(guide()), turns.chain([done()]));
    rig.session().await.prompt("go").await.unwrap();
    (1..=8).for_each(|index| rig.assert_refused(index, "is refused"));
}

#[tokio::test]
async fn a_hidden_skill_is_refused_to_the_model_until_a_user_calls_it() {
    let hidden = skill_with(
        "deploy",
        "disable-model-invocation: true",
        "Ship.",
        &[("a.md", "steps")],
    );
    let turns = [
        activate("deploy"),
        read("deploy", "a.md"),
        done(),
        read("deploy", "a.md"),
        done(),
    ];
    let rig = Rig::new(Runtime::builder().skills([hidden, guide()]), turns);
    let mut session = rig.session().await;
    session.prompt("go").await.unwrap();
    assert!(!rig.request(0).system().contains("deploy"));
    rig.assert_refused(1, "no skill named");
    rig.assert_refused(2, "no skill named");
    session.prompt("/deploy").await.unwrap();
    rig.assert_ran(4, "steps");
}

#[tokio::test]
async fn a_bad_tool_call_goes_back_to_the_model() {
    let cases = [
        (
            Turn::call("Bash", json!({ "command": "true" })),
            "no tool named",
        ),
        (Turn::call("submit_result", json!({})), "no tool named"),
        (
            Turn::call("activate_skill", json!({})),
            "missing field `name`",
        ),
        (
            Turn::call("activate_skill", json!(["guide", null])),
            "expected a JSON object",
        ),
        (
            Response::new("")
                .with_tool_call(ToolCall::malformed("1", "activate_skill", "{"))
                .into(),
            "not JSON",
        ),
        (activate("giude"), r#"did you mean "guide""#),
        (activate("needy"), "topic"),
        (read("guide", "note.md"), r#"did you mean "notes.md""#),
        (script("guide", "notes.md"), "not a script"),
    ];
    for (turn, reason) in cases {
        let skills = [guide(), skill("needy", "arguments: topic", "On {{topic}}.")];
        let rig = Rig::new(Runtime::builder().skills(skills), [turn, done()]);
        rig.session().await.prompt("go").await.unwrap();
        rig.assert_refused(1, reason);
    }
}

#[tokio::test]
async fn host_tools_are_typed_and_approval_can_refuse_them() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Input {
        text: String,
    }
    let parse = Tool::new("parse", "Parse.", |input: Input| async move {
        input.text.parse::<u8>()
    });
    let builder = Runtime::builder().tool(parse).approve(|call| async move {
        if call.arguments().unwrap()["text"] == "13" {
            Err("unlucky".to_owned())
        } else {
            Ok(())
        }
    });
    let turns = [json!("7"), json!("x"), json!(7), json!("13")]
        .map(|it| Turn::call("parse", json!({ "text": it })));
    let rig = Rig::new(builder, turns.into_iter().chain([done()]));
    rig.session().await.prompt("go").await.unwrap();
    assert_eq!(
        rig.request(0).tools()[0].schema()["required"],
        json!(["text"])
    );
    assert_eq!(rig.said(1), "7");
    rig.assert_refused(2, "invalid digit");
    rig.assert_refused(3, "invalid arguments");
    rig.assert_refused(4, "unlucky");
}

#[tokio::test]
async fn the_tools_work_in_another_loop_with_no_model() {
    let runtime = Runtime::builder().skill(guide()).build().unwrap();
    let mut session = runtime.session().await.unwrap();
    assert!(session.system_prompt().contains("About guide."));
    assert_eq!(session.tools()[0].name(), "activate_skill");
    let call = ToolCall::new("1", "activate_skill", json!({ "name": "guide" }));
    assert!(
        session
            .call_tool(&call)
            .await
            .content()
            .starts_with("The body.")
    );
    assert!(
        session
            .prompt("go")
            .await
            .unwrap_err()
            .to_string()
            .contains("no model is set")
    );
}
