//! `include_markdown!`.

use std::path::Path;
use std::{env, fs};

use include_skill_compiler::source::{exact_path, nearest_path};
use include_skill_format::places::paths::slashed;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::LitStr;

use crate::resolve::path_literal;

/// The limit on a whole SKILL.md, of which this text is to be a part.
const BYTES: u64 = 4 << 20;

/// An expression that `concat!` takes for a string literal, and that rebuilds when the file changes.
pub(crate) fn literal(path: &Path, span: Span) -> syn::Result<TokenStream> {
    let text = read(path).map_err(|message| syn::Error::new(span, message))?;
    let path = path_literal(path, span)?;
    if !text.starts_with('\u{feff}') && !text.contains('\r') {
        return Ok(quote!(::core::include_str!(#path)));
    }
    let clean = text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    Ok(tracked(&clean, &path))
}

/// `text` as a literal that rebuilds when the file at `path` changes.
fn tracked(text: &str, path: &LitStr) -> TokenStream {
    // A literal can hold no item that would tell Cargo of the file. `env!` reads its second
    // argument, a message that it then has no use for, and an empty variable adds no text.
    let is_empty = |name: &&str| env::var_os(name).is_some_and(|value| value.is_empty());
    let variables = [
        "CARGO_PKG_LICENSE_FILE",
        "CARGO_PKG_LICENSE",
        "CARGO_PKG_VERSION_PRE",
        "CARGO_PKG_HOMEPAGE",
    ];
    match variables.into_iter().find(is_empty) {
        Some(empty) => {
            quote!(::core::concat!(::core::env!(#empty, ::core::include_str!(#path)), #text))
        }
        None => quote!(#text),
    }
}

pub(crate) fn read(path: &Path) -> Result<String, String> {
    let shown = slashed(path);
    let metadata =
        exact_path(path)
            .and_then(fs::metadata)
            .map_err(|error| match nearest_path(path) {
                Some(near) if near != path => format!(
                    "there is no file `{shown}`; did you mean `{}`?",
                    slashed(&near)
                ),
                _ => format!("cannot read `{shown}`: {error}"),
            })?;
    if !metadata.is_file() {
        return Err(format!("`{shown}` is not a regular file"));
    }
    if metadata.len() > BYTES {
        return Err(format!(
            "`{shown}` is {} bytes, and the limit is 4 MiB",
            metadata.len()
        ));
    }
    let bytes = fs::read(path).map_err(|error| format!("cannot read `{shown}`: {error}"))?;
    let text = String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'));
    text.ok_or_else(|| format!("`{shown}` is not UTF-8 text; save it as UTF-8"))
}
