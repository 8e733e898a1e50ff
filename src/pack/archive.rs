//! Zip files that depend on nothing but the files in them.

use std::io::{Cursor, Write};

use include_skill_format::error::caused;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use crate::{Error, ErrorKind, Resource};

/// A zip of `files`, each with `prefix` before its path.
pub(super) fn zip(prefix: &str, files: &[Resource]) -> Result<Vec<u8>, Error> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::default())
        // Unpackers read the mode only from an entry that says it was made on Unix.
        .system(System::Unix);
    let write = || -> ZipResult<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for file in files {
            let mode = if file.is_executable() { 0o755 } else { 0o644 };
            zip.start_file(
                format!("{prefix}{}", file.path()),
                options.unix_permissions(mode),
            )?;
            zip.write_all(file.bytes())?;
        }
        Ok(zip.finish()?.into_inner())
    };
    write().map_err(|cause| {
        caused(
            ErrorKind::Invalid,
            format!("cannot make a zip: {cause}"),
            cause,
        )
    })
}
