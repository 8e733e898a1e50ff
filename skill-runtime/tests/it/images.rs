//! Pictures from files, from host tools and from the caller.

use include_skill_core::Resource;
use include_skill_runtime::model::{Image, Message};
use include_skill_runtime::testing::Turn;
use include_skill_runtime::{Runtime, Skill, Tool};
use serde_json::{Value, json};

use crate::harness::{Rig, done, skill};

const GIF: &[u8] = b"GIF89a\x01\0\x01\0\0\0\0;";

fn picture() -> Image {
    Image::new(GIF).unwrap()
}

#[tokio::test]
async fn both_readers_and_a_host_tool_show_a_picture() {
    let workspace = tempfile::tempdir().unwrap();
    std::fs::write(workspace.path().join("misnamed.png"), GIF).unwrap();
    std::fs::write(
        workspace.path().join("huge.gif"),
        [GIF, &vec![0; Image::MAX_BYTES]].concat(),
    )
    .unwrap();
    let source = "---\nname: s\ndescription: About s.\n---\nSee [it](a.gif).";
    let files = [
        Resource::new("SKILL.md", source),
        Resource::new("a.gif", GIF),
    ];
    let camera = Tool::with_images("camera", "Take a picture.", |_: Value| async {
        Ok::<_, String>(("taken", vec![picture()]))
    });
    let turns = [
        Turn::call("Read", json!({ "file_path": "misnamed.png" })),
        Turn::call(
            "read_skill_resource",
            json!({ "skill": "s", "path": "a.gif" }),
        ),
        Turn::call("camera", json!({})),
        Turn::call("Read", json!({ "file_path": "huge.gif" })),
        done(),
    ];
    let builder = Runtime::builder().workspace(workspace.path()).allow_read();
    let rig = Rig::new(builder.tool(camera), turns);

    rig.session()
        .await
        .skill(Skill::from_files(files).unwrap())
        .await
        .unwrap();

    for request in 1..=3 {
        assert_eq!(rig.answer(request).images(), [picture()]);
    }
    rig.assert_ran(3, "taken");
    rig.assert_refused(4, "larger than 5 MiB");
}

#[tokio::test]
async fn a_call_attaches_a_picture_even_for_a_fork() {
    for fields in ["", "context: fork"] {
        let rig = Rig::new(Runtime::builder(), [done()]);
        let mut session = rig.session().await;
        session
            .skill(skill("s", fields, "Look."))
            .image(picture())
            .await
            .unwrap();
        let expected = [Message::Image(picture()), Message::User("Look.".into())];
        assert_eq!(rig.request(0).messages(), expected);
    }
}
