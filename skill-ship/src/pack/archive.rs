//! Zip files that depend on nothing but the files in them.

use std::io::{Cursor, Write};
use std::path::Path;

use include_skill_format::error::caused;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use super::output::{self, Plan};
use crate::digest::sha256;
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

/// Each upload replaces the one of its name that an earlier pack made.
pub(super) fn plan(folder: &Path, uploads: &[Resource]) -> Plan {
    let parts: Vec<_> = uploads.iter().map(|file| file.path().to_owned()).collect();
    let earlier = parts.iter().filter_map(|part| {
        let bytes = output::read(&folder.join(part))?;
        let (name, _) = part.rsplit_once('.')?;
        is_ours(&bytes, &format!("{name}/")).then(|| (part.clone(), sha256(&bytes)))
    });
    Plan {
        files: uploads.to_vec(),
        earlier: earlier.collect(),
        parts,
    }
}

/// An upload has no record beside it. But another program dates each file that it adds to a zip.
fn is_ours(bytes: &[u8], prefix: &str) -> bool {
    let Ok(mut zip) = ZipArchive::new(Cursor::new(bytes)) else {
        return false;
    };
    zip.index_for_name(&format!("{prefix}SKILL.md")) == Some(0)
        && (0..zip.len()).all(|index| {
            let entry = zip.by_index_raw(index);
            entry.is_ok_and(|entry| entry.last_modified() == Some(DateTime::default()))
        })
}
