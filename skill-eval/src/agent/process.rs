//! Starts an agent, follows its events, and leaves none of its processes behind.

use std::process::Stdio;
use std::time::{Duration, Instant};

use include_skill_runtime::model::{ModelError, ModelErrorKind};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

use super::log::Log;

/// The most bytes of events.
const EVENTS: u64 = 256 << 20;
/// How much of the end of its stderr explains a failure.
const COMPLAINT: usize = 2000;
/// How long it gets to end the commands that it started.
const GRACE: Duration = Duration::from_secs(2);

/// Gives the agent its prompt, and passes each event to `follow` until that returns `false`.
pub(super) async fn converse(
    mut command: Command,
    prompt: &str,
    time: Duration,
    mut follow: impl FnMut(&mut Log, &Value) -> bool,
) -> Result<Log, ModelError> {
    let failed = |why: String| ModelError::new(ModelErrorKind::Unavailable, why);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    #[cfg(unix)]
    command.process_group(0);
    let mut child = command.spawn().map_err(not_started)?;
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let mut running = Running {
        id: child.id(),
        child,
    };
    let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else {
        return Err(failed("it has no pipes".to_owned()));
    };
    let prompt = prompt.to_owned();
    tokio::spawn(async move { stdin.write_all(prompt.as_bytes()).await });
    let complaint = tokio::spawn(tail(stderr));

    let mut log = Log::default();
    let mut lines = BufReader::new(stdout.take(EVENTS)).split(b'\n');
    let read = async {
        while let Ok(Some(line)) = lines.next_segment().await {
            let event = serde_json::from_slice(&line).unwrap_or_default();
            if !follow(&mut log, &event) || log.fault.is_some() {
                log.ending.get_or_insert(Ok(()));
                return None;
            }
        }
        tokio::time::timeout(GRACE, running.child.wait())
            .await
            .ok()?
            .ok()
    };
    let status = tokio::time::timeout(time, read).await.unwrap_or_else(|_| {
        log.ending
            .get_or_insert(Err(format!("it ran out of time after {time:?}")));
        None
    });
    drop(running);
    if let Some(fault) = log.fault.take() {
        return Err(fault);
    }
    // With nothing said in all that time, it never reached its model.
    if log
        .ending
        .as_ref()
        .is_none_or(|ending| ending.is_err() && log.entries.is_empty())
    {
        let complaint = tokio::time::timeout(GRACE, complaint).await;
        let complaint = complaint.ok().and_then(Result::ok).unwrap_or_default();
        let how = match (log.ending, status) {
            (Some(Err(why)), _) => why,
            (_, Some(status)) => format!("it ended with no result ({status})"),
            (_, None) => "its events ended with no result".to_owned(),
        };
        return Err(failed(format!("{how}\n{complaint}").trim_end().to_owned()));
    }
    Ok(log)
}

pub(super) fn not_started(error: std::io::Error) -> ModelError {
    let message = format!("it cannot be started; is it installed, and on the PATH? {error}");
    ModelError::new(ModelErrorKind::Configuration, message)
}

async fn tail(mut pipe: impl AsyncRead + Unpin) -> String {
    let mut bytes = Vec::new();
    while pipe.read_buf(&mut bytes).await.is_ok_and(|count| count > 0) {
        bytes.drain(..bytes.len().saturating_sub(COMPLAINT));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// An agent that is stopped when this is dropped, as it is on a signal.
struct Running {
    child: Child,
    #[cfg_attr(not(unix), expect(dead_code))]
    id: Option<u32>,
}

impl Drop for Running {
    fn drop(&mut self) {
        // Its commands may have groups of their own, which only it knows.
        self.signal(false);
        let started = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && started.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(5));
        }
        self.signal(true);
    }
}

impl Running {
    #[cfg(unix)]
    fn signal(&mut self, is_final: bool) {
        use rustix::process::{Pid, Signal, kill_process_group};

        if let Some(group) = self.id.and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = kill_process_group(group, if is_final { Signal::KILL } else { Signal::TERM });
        }
    }

    #[cfg(not(unix))]
    fn signal(&mut self, _is_final: bool) {
        let _ = self.child.start_kill();
    }
}
