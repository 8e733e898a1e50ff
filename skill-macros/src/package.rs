//! The package that calls a macro, and the settings in its manifest.

use std::env;
use std::path::{Path, PathBuf};

use include_skill_compiler::{Request, Settings};
use include_skill_format::Level;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Result};

use crate::{resolve, rustc};

fn manifest() -> Option<PathBuf> {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?);
    Some(resolve::join(&root, Path::new("Cargo.toml"))).filter(|manifest| manifest.is_file())
}

/// The request, with the package's settings under its own options.
pub(crate) fn settle(mut request: Request) -> Request {
    request.settings = manifest().map(|manifest| Settings::read(&manifest).into());
    // Cargo caps the lints of other people's crates, so that a new warning breaks no dependent.
    if rustc::caps_lints() {
        (request.options.levels).set_warnings(true, Some(Level::Warning));
    }
    request
}

/// The folder for a call that names none.
pub(crate) fn skills_folder(span: Span) -> Result<PathBuf> {
    let folder = manifest().and_then(|manifest| Settings::read(&manifest).folder());
    folder.ok_or_else(|| {
        let message = "the package has no `skills` folder; write `mod skills = \"../path\"`, or set \
                       `skills` in `[package.metadata.include-skill]`";
        Error::new(span, message)
    })
}

/// Items that make an edit of the manifest or its baseline rebuild the crate, as Cargo would not.
pub(crate) fn watch() -> Option<TokenStream> {
    let manifest = manifest()?;
    let baseline = Settings::read(&manifest).baseline();
    let files = [Some(manifest), baseline.filter(|file| file.is_file())];
    let mut items = TokenStream::new();
    for file in files.iter().flatten() {
        let file = resolve::path_literal(file, Span::call_site()).ok()?;
        items.extend(quote!(
            const _: &[u8] = ::core::include_bytes!(#file);
        ));
    }
    Some(items)
}
