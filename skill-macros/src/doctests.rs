//! The `doctests` option: each `rust` fence of a skill becomes a test that rustdoc runs.

use std::path::Path;

use include_skill_compiler::{Checked, Content};
use include_skill_format::markdown::{Code, Form, code};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Error, LitStr, Result};

use crate::problems::Problems;
use crate::{idents, markdown, resolve};

/// Items that exist only while rustdoc collects tests. `span` is in the caller's own source.
pub(crate) fn items(report: &Checked, span: Span, problems: &mut Problems) -> TokenStream {
    let resources = report.files.iter().filter_map(|file| match &file.content {
        Content::Disk(disk) if is_markdown(&file.path) => {
            Some((file.path.as_str(), disk.as_path()))
        }
        _ => None,
    });
    let files = [("SKILL.md", &*report.path)].into_iter().chain(resources);
    let skill = report.name().unwrap_or_default();
    files
        .filter_map(|(path, disk)| problems.take(item(&format!("{skill}/{path}"), disk, span)))
        .collect()
}

fn is_markdown(path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default();
    ["md", "markdown", "mdx"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// Including the file as docs would test its unlabelled blocks too. So the docs are its Rust fences
/// alone, each on its own line, and then the whole file inside a `text` fence. Where docs come
/// partly from the caller's source and partly from a macro, rustdoc names a test after the file of
/// the macro's part, which is the Markdown.
fn item(name: &str, disk: &Path, span: Span) -> Result<TokenStream> {
    let text = markdown::read(disk).map_err(|message| Error::new(span, message))?;
    let mut examples = examples(text.trim_start_matches('\u{feff}'));
    if examples.is_empty() {
        return Ok(TokenStream::new());
    }
    examples += &format!("{}text", fence_around(&text));
    let examples = LitStr::new(&examples, span);
    let examples = quote_spanned!(span=> #[doc = #examples]);
    let (path, name) = (resolve::path_literal(disk, span)?, idents::file(name));
    Ok(quote! {
        #[cfg(doctest)]
        const _: () = {
            #examples
            #[doc = ::core::include_str!(#path)]
            mod #name {}
        };
    })
}

/// The Rust fences of `text`, each on the lines that it has there.
fn examples(text: &str) -> String {
    let mut examples = String::new();
    if !["rust", "Rust"].iter().any(|label| text.contains(label)) {
        return examples;
    }
    // How many lines end before `counted` in the text, and how many have been written.
    let (mut counted, mut lines, mut written) = (0, 0, 0);
    for Code {
        range,
        lines: code,
        form,
    } in code(text)
    {
        let Form::Fence { info, .. } = form else {
            continue;
        };
        let Some(attributes) = rust_attributes(info) else {
            continue;
        };
        lines += text[counted..range.start].matches('\n').count();
        counted = range.start;
        let code: String = code.iter().flat_map(|line| [line, "\n"]).collect();
        // Not blank lines, which rustdoc would trim from the start.
        let padding = ".\n".repeat(lines.saturating_sub(written));
        let fence = fence_around(&code);
        let example = format!("{padding}{fence}{attributes}\n{code}{fence}\n");
        written += example.matches('\n').count();
        examples += &example;
    }
    examples
}

/// `rust,no_run` for the info string `rust no_run title="main.rs"`, whose last part rustdoc refuses.
fn rust_attributes(info: &str) -> Option<String> {
    let unquoted: String = info.split('"').step_by(2).collect();
    let is_word = |word: &&str| {
        let is_letter = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        word.starts_with(char::is_alphabetic) && word.chars().all(is_letter)
    };
    let words = unquoted.split([',', ' ', '\t']).filter(is_word);
    let (labels, attributes): (Vec<&str>, Vec<&str>) =
        words.partition(|word| matches!(*word, "rust" | "Rust"));
    (!labels.is_empty()).then(|| [&["rust"], &attributes[..]].concat().join(","))
}

/// A fence that nothing in `text` can close.
fn fence_around(text: &str) -> String {
    let runs = text.split(|character| character != '`').map(str::len);
    "`".repeat(runs.max().unwrap_or(0).max(2) + 1)
}
