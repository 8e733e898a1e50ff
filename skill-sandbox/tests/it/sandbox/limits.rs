//! Limits on memory, processes and file size.

use std::fs;

use include_skill_sandbox::{Executor, Exit, LocalExecutor};
use include_skill_testing::lacks;

use super::isolation::{isolated, works};
use super::{Site, confined};

#[tokio::test]
async fn one_process_is_refused_memory_past_the_limit() {
    if lacks("python3") {
        return;
    }
    let site = Site::new();
    let limited = |script| isolated(site.python(script)).with_memory_limit(200 << 20);
    works(&limited("bytearray(50 << 20)")).await;
    for process in [
        limited("bytearray(300 << 20)"),
        isolated(site.python("bytes(5 << 30)")),
    ] {
        assert!(confined(&process).await.stderr().contains("MemoryError"));
    }
}

#[tokio::test]
async fn the_memory_of_a_family_is_added_up() {
    if lacks("python3") {
        return;
    }
    let site = Site::new();
    let run = |script: &str| {
        let script = format!("import os, time; {script}");
        isolated(site.python(&script)).with_memory_limit(100 << 20)
    };
    let apart = run("os.fork(); os.fork(); data = b'x' * (40 << 20); time.sleep(600)");
    assert_eq!(confined(&apart).await.exit(), Exit::MemoryLimit);
    works(&run(
        "data = b'x' * (40 << 20); os.fork(); os.fork(); time.sleep(0.4)",
    ))
    .await;
}

#[tokio::test]
async fn processes_past_the_limit_fail_to_start_or_end_the_run() {
    let site = Site::new();
    let sleepers = |count, seconds| {
        let script = format!("for _ in $(seq {count}); do sleep {seconds} & done; wait");
        isolated(site.sh(&script)).with_process_limit(10)
    };
    works(&sleepers(5, "0.2")).await;
    for executor in [LocalExecutor::sandboxed(), LocalExecutor::unconfined()] {
        let output = executor.run(&sleepers(30, "600")).await.unwrap();
        let is_refused = output.stderr().contains("fork");
        assert!(
            is_refused || output.exit() == Exit::ProcessLimit,
            "{output:?}"
        );
    }
    let in_turn = "for _ in $(seq 50); do sleep 0; done";
    works(&isolated(site.sh(in_turn)).with_process_limit(10)).await;
}

#[tokio::test]
async fn a_file_stops_growing_at_the_limit() {
    let site = Site::new();
    let process = isolated(site.sh("head -c 9000 /dev/zero > big")).with_file_size_limit(5000);
    assert_ne!(confined(&process).await.exit(), Exit::Code(0));
    assert_eq!(
        fs::metadata(site.path("workspace/big")).unwrap().len(),
        5000
    );
    let by_default = confined(&isolated(site.sh("truncate -s 3G sparse"))).await;
    assert_ne!(by_default.exit(), Exit::Code(0));
}
