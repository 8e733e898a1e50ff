//! The five levels that choose a skill's model.

use include_skill_runtime::testing::ScriptedModel;
use include_skill_runtime::{RouteLevel, Router, Runtime};

use crate::harness::{Rig, activate, done, skill};

fn router() -> Router {
    let roles = ["fast", "coding", "reasoning", "critique", "general"];
    roles.iter().fold(Router::default(), |router, role| {
        router.role(role, format!("test/{role}"))
    })
}

fn model(router: &Router, fields: &str) -> String {
    router
        .route(&skill("s", fields, "S."), "test/parent")
        .unwrap()
        .model()
        .to_owned()
}

#[tokio::test]
async fn each_level_beats_all_below_it() {
    let levels = [
        (
            "provider_preferences: [{provider: test, model: liked}]",
            "test/liked",
            "provider_preferences",
        ),
        (
            "model_role: [unmapped, critique]",
            "test/critique",
            "model_role",
        ),
        ("model: haiku", "test/fast", "model"),
        ("agent: Plan", "test/reasoning", "agent"),
        ("", "test/default", "inherit"),
    ];
    for set in 0..16 {
        let present = || {
            levels
                .iter()
                .enumerate()
                .filter(|(at, _)| set & (1 << at) == 0)
                .map(|it| it.1)
        };
        let fields: Vec<_> = present().map(|level| level.0).collect();
        let &(_, model, level) = present().next().unwrap();
        let rig = Rig::new(Runtime::builder().router(router()), [done(), done()]);
        let skill = skill("s", &fields.join("\n"), "S.");
        let mut session = rig.session().await;
        let reply = session.skill(&skill).await.unwrap();
        assert_eq!(reply.route().level().to_string(), level);
        assert_eq!(rig.request(0).model(), model);
        assert_eq!(rig.events("model:routed")[0]["level"], level);

        let reply = session.skill(&skill).model("own/choice").await.unwrap();
        assert_eq!(
            (reply.route().level(), rig.request(1).model()),
            (RouteLevel::Call, "own/choice")
        );
    }
}

#[test]
fn hints_and_agents_match_whole_words_and_can_be_overridden() {
    for (fields, role) in [
        ("model: gemini-2.5-pro", "general"),
        ("model: gemini-2.5-flash", "fast"),
        ("model: o4-mini", "fast"),
        ("model: Claude-Sonnet-4", "coding"),
        ("model: opus", "reasoning"),
        ("model: inherit", "parent"),
        ("model: inherit\nagent: Explore", "fast"),
        ("agent: review", "critique"),
        ("agent: Code", "coding"),
        ("agent: general-purpose", "general"),
    ] {
        assert_eq!(model(&router(), fields), format!("test/{role}"), "{fields}");
    }
    let router = router().hint("Opus", "fast").agent("Explore", "coding");
    assert_eq!(
        [
            model(&router, "model: opus"),
            model(&router, "agent: Explore")
        ],
        ["test/fast", "test/coding"]
    );
}

#[test]
fn preferences_take_the_first_entry_that_the_host_can_serve() {
    let fields = "provider_preferences:
  - {provider: absent, model: m}
  - {provider: anthropic, model: claude-opus-*}
  - {provider: anthropic, model: claude-haiku-*}
agent: Plan";
    assert_eq!(
        model(&router().known_model("anthropic/claude-haiku-4"), fields),
        "anthropic/claude-haiku-4"
    );
    assert_eq!(model(&router(), fields), "test/reasoning");
}

#[tokio::test]
async fn an_exact_model_is_used_exactly_once_its_provider_is_allowed() {
    let model = || ScriptedModel::new([done()]);
    for rig in [
        Rig::on(
            Runtime::builder().router(router().allow_provider("openai")),
            model(),
        ),
        Rig::on(Runtime::builder().role("general", "openai/other"), model()),
        Rig::on(Runtime::builder(), model().with_provider("openai")),
    ] {
        rig.session()
            .await
            .skill(skill("s", "model: openai/gpt-5.5", "S."))
            .await
            .unwrap();
        assert_eq!(rig.request(0).model(), "openai/gpt-5.5");
    }
}

#[tokio::test]
async fn an_unmapped_role_inherits_from_the_calling_skill_and_the_event_says_so() {
    let child = skill(
        "child",
        "context: fork\nmodel_role: vision\nmodel: opus",
        "C.",
    );
    let rig = Rig::new(
        Runtime::builder().router(router()).skill(child),
        [activate("child"), done(), done()],
    );
    rig.session()
        .await
        .skill(skill("parent", "model: haiku", "P."))
        .await
        .unwrap();
    assert_eq!(rig.request(1).model(), "test/fast");
    let event = &rig.events("model:routed")[1];
    assert_eq!(event["level"], "inherit");
    assert_eq!(
        event["note"],
        "model_role asks for vision, which is not mapped"
    );
}
