//! Reads files within a limit, and fits text to where it is shown.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use include_skill_format::text::for_log;
use sha2::{Digest, Sha256};

/// The bytes of a regular file of at most `limit` bytes.
pub(crate) fn read_within(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // Opening a FIFO would block.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > limit {
        let message = format!("it is over the limit of {} MiB", limit >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of a file that is not binary, without a byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> Option<&str> {
    let text = str::from_utf8(bytes).ok()?;
    (!text.contains('\0')).then(|| text.trim_start_matches('\u{feff}'))
}

/// At most `limit` bytes of `text`, marked if anything is missing.
pub(crate) fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    match text.floor_char_boundary(limit) {
        end if end == text.len() => text.into(),
        end => format!("{} [cut]", &text[..end]).into(),
    }
}

/// The JSON that `text` is, or has in its first code fence, where models put it whatever they are told.
pub(crate) fn json_in(text: &str) -> serde_json::Result<serde_json::Value> {
    let fenced = text.split("```").nth(1);
    let fenced = fenced.map_or(text, |code| code.trim_start_matches("json"));
    serde_json::from_str(text).or_else(|_| serde_json::from_str(fenced))
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    let bytes = Sha256::digest(bytes);
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{hex}")
}

/// `1 run`, `2 runs`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

pub(crate) fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// `text` with its line breaks, and with nothing else that could steer a terminal or a CI runner.
pub(crate) fn for_terminal(text: &str) -> String {
    text.split('\n').map(for_log).collect::<Vec<_>>().join("\n")
}
