//! The procedural macros behind `include-skill`: arguments in, tokens out.
//!
//! Depend on `include-skill`, whose macros call these with the path of that crate first.

mod doctests;
mod emit;
mod forbid;
mod idents;
mod input;
mod markdown;
mod module;
mod options;
mod package;
mod problems;
mod resolve;
mod rustc;

use proc_macro::TokenStream;
use quote::quote;
use syn::{LitStr, parse_macro_input};

use crate::input::{Invocation, LonePath, Module, ModuleRequest, Request};
use crate::options::Options;
use crate::problems::Problems;

#[doc(hidden)]
#[proc_macro]
pub fn include_skill(tokens: TokenStream) -> TokenStream {
    let Invocation { krate, arguments } = parse_macro_input!(tokens);
    let mut problems = Problems::default();
    let skill = one_skill(arguments, &mut problems).unwrap_or_else(emit::placeholder);
    let (watch, problems) = (package::watch(), problems.report());
    quote!({
        use #krate::__private as __p;
        #watch
        #problems
        const SKILL: __p::Skill = #skill;
        SKILL
    })
    .into()
}

fn one_skill(
    arguments: proc_macro2::TokenStream,
    problems: &mut Problems,
) -> Option<proc_macro2::TokenStream> {
    let Request { path, options } = problems.take(syn::parse2(arguments))?;
    let options = Options::read(&options, problems)?;
    let report = package::settle(options.request).one(&resolve::path(&path, problems)?);
    problems.diagnostics(&report, path.span());
    emit::skill(&report, &options.extras, path.span(), problems)
}

#[doc(hidden)]
#[proc_macro]
pub fn include_skills(tokens: TokenStream) -> TokenStream {
    let Invocation { krate, arguments } = parse_macro_input!(tokens);
    let module: Module = match syn::parse2(arguments) {
        Ok(module) => module,
        Err(error) => return error.into_compile_error().into(),
    };
    let header = module::header(&module);
    let mut problems = Problems::default();
    let items = all_skills(module, &mut problems).unwrap_or_else(|| module::all(&[]));
    let (watch, problems) = (package::watch(), problems.report());
    quote! {
        #header {
            use #krate::__private as __p;
            #watch
            #problems
            #items
        }
    }
    .into()
}

fn all_skills(module: Module, problems: &mut Problems) -> Option<proc_macro2::TokenStream> {
    let ModuleRequest { path, options } = problems.take(syn::parse2(module.request))?;
    let options = Options::read(&options, problems)?;
    let span = path.as_ref().map_or(module.name.span(), LitStr::span);
    let folder = match path {
        Some(path) => resolve::path(&path, problems)?,
        None => problems.take(package::skills_folder(span))?,
    };
    let reports = package::settle(options.request)
        .all(&[&folder])
        .swap_remove(0);
    Some(module::items(reports, &options.extras, span, problems))
}

#[doc(hidden)]
#[proc_macro]
pub fn include_markdown(tokens: TokenStream) -> TokenStream {
    let LonePath(path) = parse_macro_input!(tokens);
    let mut problems = Problems::default();
    let literal = resolve::path(&path, &mut problems)
        .and_then(|file| problems.take(markdown::literal(&file, path.span())));
    literal.unwrap_or_else(|| problems.into_literal()).into()
}
