//! Any bytes as a recording: no panic, whether a request is in it or not.
#![no_main]

use std::task::{Context, Poll, Waker};

use include_skill_eval::Recorder;
use include_skill_runtime::model::{Message, Model, Request, ToolResult};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let Ok(recorder) = Recorder::replay(&file) else {
        return;
    };
    let mut messages = vec![Message::User("a".to_owned())];
    for _ in 0..4 {
        let request = Request::new("a/b", messages.clone());
        let polled =
            (recorder.complete(&request).as_mut()).poll(&mut Context::from_waker(Waker::noop()));
        let Poll::Ready(outcome) = polled else {
            panic!("a replay waits for nothing");
        };
        let Ok(response) = outcome else { break };
        let calls = response.tool_calls().iter();
        let results: Vec<_> = calls
            .map(|call| Message::Tool(ToolResult::new(call, "a")))
            .collect();
        messages.push(Message::Assistant(response));
        messages.extend(results);
    }
    if let Err(error) = recorder.finish() {
        assert!(!error.to_string().contains('\u{1b}'));
    }
});
