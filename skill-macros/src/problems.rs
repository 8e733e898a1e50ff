//! Errors and warnings, as tokens that make rustc print them.

use std::cell::LazyCell;
use std::fmt::Display;
use std::io::{self, Write};

use include_skill_compiler::Checked;
use include_skill_format::diagnostic::{Abridged, parts};
use include_skill_format::{Diagnostic, Level};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Error;

use crate::forbid;

#[derive(Default)]
pub(crate) struct Problems {
    errors: Vec<Error>,
    diagnostics: Vec<Diagnostic>,
    /// Where the diagnostics are shown: at the path in the macro's call.
    span: Option<Span>,
}

impl Problems {
    pub(crate) fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }

    pub(crate) fn error(&mut self, span: Span, message: impl Display) {
        self.errors.push(Error::new(span, message));
    }

    pub(crate) fn take<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    pub(crate) fn diagnostics(&mut self, report: &Checked, span: Span) {
        self.diagnostics.extend_from_slice(&report.diagnostics);
        self.span = Some(span);
    }

    /// The first error, or else an empty literal: `concat!` takes nothing else.
    pub(crate) fn into_literal(self) -> TokenStream {
        let first = self.errors.into_iter().next();
        first.map_or_else(|| quote!(""), Error::into_compile_error)
    }

    /// Items that make rustc print every problem. A warning that rustc would have to fail the build
    /// for, though it is meant only to warn, is printed here instead.
    pub(crate) fn report(self) -> TokenStream {
        let mut tokens = TokenStream::from_iter(self.errors.iter().map(Error::to_compile_error));
        let span = self.span.unwrap_or_else(Span::call_site);
        let is_forbidden = LazyCell::new(|| forbid::applies(span));
        let abridged = Abridged::new(&self.diagnostics);
        for (index, diagnostic) in abridged.shown.iter().enumerate() {
            let mut rendered = diagnostic.to_string();
            if let Some(rest) = abridged
                .left_out()
                .filter(|_| index + 1 == abridged.shown.len())
            {
                rendered = format!("{rendered}\n\n{rest}");
            }
            if parts(diagnostic).is_spared() && *is_forbidden {
                // A warning that nobody can read is no reason to fail.
                let _ = writeln!(io::stderr(), "{rendered}\n");
            } else {
                tokens.extend(item(diagnostic, &rendered, span));
            }
        }
        tokens
    }
}

fn item(diagnostic: &Diagnostic, rendered: &str, span: Span) -> TokenStream {
    // rustc writes the level itself.
    let text = rendered.split_once(": ").map_or(rendered, |(_, text)| text);
    let rule = diagnostic.rule();
    if diagnostic.level() == Level::Error {
        return Error::new(span, format_args!("[{rule}] {text}")).into_compile_error();
    }
    // What `deny(warnings)` spares as an option, it spares as the crate's attribute too.
    let shield = parts(diagnostic)
        .is_spared()
        .then(|| quote!(#[warn(warnings, deprecated)]));
    // Stable macros cannot warn, and what they print reaches dependents too. Cargo shows a
    // deprecation only to the crate that owns the skill.
    let rule = Ident::new(rule, span);
    quote_spanned! {span=>
        #shield
        const _: () = {
            #[deprecated = #text]
            const fn #rule() {}
            #rule()
        };
    }
}
