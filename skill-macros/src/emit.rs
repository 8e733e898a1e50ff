//! Writes a skill as Rust. The output names this project's types through `__p`, which the caller
//! of these functions imports.

use include_skill_compiler::frontmatter::stamped;
use include_skill_compiler::{Checked, Content, File};
use include_skill_format::text::printable;
use include_skill_format::{Contents, Data};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Result};

use crate::doctests;
use crate::options::Extras;
use crate::problems::Problems;
use crate::resolve::path_literal;

/// Stands for a skill that has errors, so that no further error follows from them.
pub(crate) fn placeholder() -> TokenStream {
    quote!(__p::PLACEHOLDER)
}

/// A constant expression of type `Skill`, unless the skill has errors.
pub(crate) fn skill(
    report: &Checked,
    extras: &Extras,
    span: Span,
    problems: &mut Problems,
) -> Option<TokenStream> {
    let outline = report.data().filter(|_| !report.has_errors())?;
    let data = problems.take(data(outline, report, extras, span))?;
    let doctests = extras
        .doctests
        .map(|option| doctests::items(report, option, problems));
    // The bytes of a `const` would be copied into every crate that uses it.
    Some(quote!({
        #doctests
        static DATA: __p::Data<'static> = #data;
        __p::Skill { __handle: __p::Handle::Static(&DATA) }
    }))
}

fn data(outline: Data<'_>, report: &Checked, extras: &Extras, span: Span) -> Result<TokenStream> {
    let path = path_literal(&report.path, span)?;
    let stamp = |version| stamped(outline, version).ok_or_else(|| cannot_stamp(outline, span));
    let stamped = extras.version.as_deref().map(stamp).transpose()?;
    let skill = stamped.as_ref().map_or(outline, Contents::data);
    let source = match stamped.as_ref().map(|_| skill.source) {
        None => quote!(::core::include_str!(#path)),
        // The unused constant makes an edit rebuild the crate.
        Some(text) => quote!({
            const _: &str = ::core::include_str!(#path);
            #text
        }),
    };
    // No `..` here, so that a new field cannot be forgotten. Two are written from their files.
    let Data {
        source: _,
        fields,
        name,
        description,
        body,
        clean_body,
        resources: _,
        dependencies,
    } = skill;
    let [name, description, body] =
        [name, description, body].map(|(start, end)| quote!((#start, #end)));
    let resources = report.files.iter().map(|file| resource(file, span));
    let resources = resources.collect::<Result<Vec<_>>>()?;
    Ok(quote! {
        __p::Data {
            source: #source,
            fields: #fields,
            name: #name,
            description: #description,
            body: #body,
            clean_body: #clean_body,
            resources: &[#(#resources),*],
            dependencies: #dependencies,
        }
    })
}

fn cannot_stamp(skill: Data<'_>, span: Span) -> Error {
    let message = format!(
        "cannot stamp the version into `{}`; write its `metadata` as a map that no YAML alias shares",
        printable(skill.name())
    );
    Error::new(span, message)
}

/// `include_bytes!` is cheaper than a literal, and tells Cargo to rebuild when the file changes.
fn resource(file: &File, span: Span) -> Result<TokenStream> {
    let File {
        path,
        size: _,
        executable,
        content,
    } = file;
    let Content::Disk(disk) = content else {
        return Err(Error::new(span, format!("{path:?} is not on disk")));
    };
    let disk = path_literal(disk, span)?;
    Ok(quote! {
        __p::Resource {
            __stored: __p::Stored::Static(#path, ::core::include_bytes!(#disk)),
            __executable: #executable,
        }
    })
}
