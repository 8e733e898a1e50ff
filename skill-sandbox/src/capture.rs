//! Collecting one output stream, up to a limit, and masking the secrets in it.

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt};

use crate::secrets::Secrets;

/// Why a stream was not read to its end.
pub(super) enum Interruption {
    Full,
    Failed(io::Error),
}

/// The raw bytes of a stream. Masking waits for all of them, so no read can split a secret.
pub(super) struct Capture {
    bytes: Vec<u8>,
    limit: usize,
    cut: bool,
}

impl Capture {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            bytes: Vec::new(),
            limit,
            cut: false,
        }
    }

    pub(super) fn is_cut(&self) -> bool {
        self.cut
    }

    /// Reads `stream` to its end or to the limit. What was read is kept if the future is dropped.
    pub(super) async fn fill(
        &mut self,
        stream: Option<impl AsyncRead + Unpin>,
    ) -> Result<(), Interruption> {
        let Some(stream) = stream else { return Ok(()) };
        let mut stream = stream.take((self.limit as u64).saturating_add(1));
        while stream
            .read_buf(&mut self.bytes)
            .await
            .map_err(Interruption::Failed)?
            > 0
        {}
        if self.bytes.len() > self.limit {
            self.bytes.truncate(self.limit);
            self.cut = true;
            return Err(Interruption::Full);
        }
        Ok(())
    }

    /// The text, masked. If the writer was `killed`, it may have got part of the way through a secret.
    pub(super) fn into_text(self, secrets: &Secrets, killed: bool) -> String {
        secrets
            .mask_bytes(&self.bytes, killed || self.cut)
            .into_owned()
    }
}
