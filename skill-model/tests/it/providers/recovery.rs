//! Sessions that get past a failure by changing the conversation.

use include_skill_model::{Image, ModelErrorKind};
use include_skill_runtime::{ErrorKind, Runtime, Session, Tool};
use serde_json::{Value, json};

use super::protocol::{Ending, PROTOCOLS, Protocol, Turn};
use super::server::{Server, Step};

/// How the picture starts in Base64.
const SHOWN: &str = "R0lGOD";

fn picture() -> Image {
    Image::new(*b"GIF89a\x01\0\x01\0\0\0\0;").unwrap()
}

fn snap() -> Step {
    Turn::calls([["c1", "camera", "{}"]]).into()
}

fn says(text: &'static str) -> Step {
    Turn::text(text).into()
}

async fn start<const N: usize>(protocol: Protocol, steps: [Step; N]) -> (Session, Server) {
    let server = Server::start(protocol, steps);
    let camera = Tool::with_images("camera", "Takes a picture.", |_: Value| async {
        Ok::<_, String>(("Click.", vec![picture()]))
    });
    let builder = Runtime::builder().model(protocol.model()).tool(camera);
    let runtime = builder.provider(server.providers()).build().unwrap();
    (runtime.session().await.unwrap(), server)
}

/// How often each request held `text`.
fn counts(server: &Server, text: &str) -> Vec<usize> {
    let bodies = server.received().into_iter().map(|it| it.body.to_string());
    bodies.map(|body| body.matches(text).count()).collect()
}

#[tokio::test]
async fn a_tools_image_that_is_refused_gives_way_to_a_note() {
    for protocol in PROTOCOLS {
        for status in [400, 404] {
            let steps = [snap(), Step::status(status), says("Blind."), says("Yes.")];
            let (mut session, server) = start(protocol, steps).await;
            assert_eq!(session.prompt("Look.").await.unwrap().text(), "Blind.");
            assert_eq!(session.prompt("There?").await.unwrap().text(), "Yes.");
            assert_eq!(counts(&server, SHOWN), [0, 1, 0, 0]);
            assert_eq!(counts(&server, "Click.\\n[An image was left"), [0, 0, 1, 1]);
        }
    }
}

#[tokio::test]
async fn images_that_were_accepted_or_not_at_fault_stay() {
    let no = || Step::status(400);
    let steps = [snap(), snap(), no(), no(), says("Two.")];
    let (mut session, server) = start(Protocol::Anthropic, steps).await;
    session.prompt("Look twice.").await.unwrap_err();
    session.prompt("How many?").await.unwrap();
    assert_eq!(counts(&server, SHOWN), [0, 1, 2, 1, 2]);
}

#[tokio::test]
async fn a_users_image_is_left_out_only_once_it_is_history() {
    let no = || Step::status(400);
    let steps = [no(), says("A dot."), no(), says("Yes.")];
    let (mut session, server) = start(Protocol::ChatCompletions, steps).await;
    session.prompt("What?").image(picture()).await.unwrap_err();
    session.prompt("What?").image(picture()).await.unwrap();
    session.prompt("There?").await.unwrap();
    assert_eq!(counts(&server, SHOWN), [1, 1, 1, 0]);
}

#[tokio::test]
async fn a_slip_gets_two_more_turns_and_runs_no_tool() {
    let stopped = |reason| {
        Step::Answer(Turn {
            ending: Ending::Other(reason),
            ..Turn::calls([["c1", "camera", "{}"]])
        })
    };
    let groq = json!({"error": {"code": "tool_use_failed", "type": "invalid_request_error"}});
    for (protocol, slip) in [
        (Protocol::Gemini, stopped("MALFORMED_FUNCTION_CALL")),
        (Protocol::Gemini, stopped("UNEXPECTED_TOOL_CALL")),
        (Protocol::Anthropic, stopped("schema_enforcement_failed")),
        (Protocol::ChatCompletions, Step::Json(400, groq.clone())),
        (Protocol::ChatCompletions, Step::Json(200, groq)),
    ] {
        let slip = || slip.clone();
        let steps = [slip(), slip(), slip(), slip(), slip(), says("Done.")];
        let (mut session, server) = start(protocol, steps).await;
        let kind = session.prompt("Go.").await.unwrap_err().kind();
        assert_eq!(kind, ErrorKind::Model(ModelErrorKind::InvalidResponse));
        assert_eq!(session.transcript(), []);
        assert_eq!(session.prompt("Go.").await.unwrap().text(), "Done.");
        assert_eq!(counts(&server, "was discarded"), [0, 1, 1, 0, 1, 1]);
        assert_eq!(counts(&server, "Click."), [0; 6]);
    }
}
